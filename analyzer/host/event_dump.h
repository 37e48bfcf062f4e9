// analyzer/host/event_dump.h: a host's events as text, one a line, for `--dump=events`. docs/host-code.md
// describes the line. Objects and the host's memory are numbered as they are met, so every run gives the
// same.
#pragma once

#include "analyzer/host/event.h"
#include "analyzer/ir/unit.h"

typedef struct EventDump EventDump;

EventDump *event_dump_new(Arena *arena, Language language);
void event_dump_add(EventDump *dump, const ApiEvent *event);
const char *event_dump_text(const EventDump *dump);
