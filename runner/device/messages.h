// runner/device/messages.h: makes the steps of a plan, and reads the worker's records.
#pragma once

#include "analyzer/core/arena.h"
#include "runner/worker/protocol.h"

// A step with one part, or with two unless `second` is NULL.
Message step_of(StepKind kind, unsigned slot, const void *first, size_t first_size, const void *second,
                size_t second_size);

// An empty one for message_read, whose parts end with the arena.
Message *record_new(Arena *arena);
// One that no worker wrote. `text` is not copied.
const Message *record_synthetic(Arena *arena, RecordKind kind, const char *text);

// Whether the worker has ended with it.
static inline bool record_is_fatal(const Message *record) {
    return record->header.kind == RECORD_CRASHED || record->header.kind == RECORD_TIMED_OUT;
}

static inline bool record_is_done(const Message *record) {
    return record->header.kind == RECORD_DONE;
}

// A part as valid UTF-8, with no space at its ends.
const char *record_text(Arena *arena, const Message *record, unsigned part);
// The line of a failed build's record that says most.
const char *record_first_error(Arena *arena, const Message *record);
