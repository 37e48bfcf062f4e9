// analyzer/host/needed_programs.h: which of a host's programs can bear on the findings in some kernel files.
// Those are the programs that hold or may include one of the files, and those whose kernels share memory with
// theirs, since one kernel's use of a buffer is held against the next one's.
#pragma once

#include "analyzer/host/event_log.h"

typedef struct NeededPrograms NeededPrograms;

// `paths` is a set of the files' paths.
NeededPrograms *needed_programs_find(Arena *arena, const EventLog *log, GHashTable *paths);
// Sends `event` on, but without the source or the name of a program or kernel that is not needed. The model
// then has nothing to compile for it.
void needed_programs_filter(const NeededPrograms *needed, const ApiEvent *event, ApiSink sink);
