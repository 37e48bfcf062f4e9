// analyzer/core/dump.h: the text that each stage writes for `--dump`. It speaks in the source's names, and is
// the same on every run: no address, hash order or time goes into it. The stream is the process's own, like a
// log, so that no stage has to pass it on.
#pragma once

#include "analyzer/core/source.h"

typedef enum {
    DUMP_IR,
    DUMP_BUILDS,
    DUMP_LAUNCHES,
    DUMP_ACCESSES,
    DUMP_QUERIES,
    DUMP_TRIAGE,
    DUMP_WITNESSES,
    DUMP_EVENTS
} DumpStage;

// Indexed by DumpStage. Ends with NULL.
extern const char *const dump_stage_names[];

// Collects `stages`, a bit for each, in `out` from now on. With none, nothing is collected.
void dump_collect(unsigned stages, GString *out);

// Where `stage` writes, or NULL if it is not wanted.
GString *dump_stream(DumpStage stage);

// As dump_stream, having written the heading `STAGE of SUBJECT:`.
GString *dump_section(DumpStage stage, const char *subject);
// The text since the latest heading.
const char *dump_current_section(void);

// Appends `LINE:COLUMN`.
void dump_position(GString *out, Loc loc);
