// runner/live/cursor.h: takes words and blobs from a record, which the program may have damaged.
#pragma once

#include "runner/layer/recording.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct {
    const uint8_t *at, *end;
} RecordCursor;

typedef struct {
    const uint8_t *bytes; // NULL if the record ends before it.
    size_t size;
} Blob;

// 0 past the end.
static inline uint64_t cursor_word(RecordCursor *cursor) {
    uint64_t word = 0;
    if ((size_t)(cursor->end - cursor->at) >= sizeof word) {
        memcpy(&word, cursor->at, sizeof word);
        cursor->at += sizeof word;
    }
    return word;
}

static inline Blob cursor_blob(RecordCursor *cursor) {
    const bool has_size = (size_t)(cursor->end - cursor->at) >= sizeof(uint64_t);
    const uint64_t size = cursor_word(cursor);
    if (!has_size || size > MAX_RECORD_BYTES || padded_size(size) > (size_t)(cursor->end - cursor->at)) {
        cursor->at = cursor->end;
        return (Blob){0};
    }
    cursor->at += padded_size(size);
    return (Blob){cursor->at - padded_size(size), size};
}
