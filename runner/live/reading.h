// runner/live/reading.h: takes words and blobs from a record, which the program may have damaged.
#pragma once

#include "runner/layer/recording.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct {
    const uint8_t *at, *end;
} Reading;

typedef struct {
    const uint8_t *bytes; // NULL if the record ends before it.
    size_t size;
} Blob;

// 0 past the end.
static inline uint64_t reading_word(Reading *reading) {
    uint64_t word = 0;
    if ((size_t)(reading->end - reading->at) >= sizeof word) {
        memcpy(&word, reading->at, sizeof word);
        reading->at += sizeof word;
    }
    return word;
}

static inline Blob reading_blob(Reading *reading) {
    const bool has_size = (size_t)(reading->end - reading->at) >= sizeof(uint64_t);
    const uint64_t size = reading_word(reading);
    if (!has_size || size > MAX_RECORD_BYTES || padded_size(size) > (size_t)(reading->end - reading->at)) {
        reading->at = reading->end;
        return (Blob){0};
    }
    reading->at += padded_size(size);
    return (Blob){reading->at - padded_size(size), size};
}
