// runner/layer/writer.h: puts records into this process's ring, from any thread, in the program's own
// process. It leaves errno and the program's file descriptors as they were. If there is no ring, it does
// nothing.
#pragma once

#include "runner/layer/recording.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
    bool is_lost; // It grew too large.
    _Alignas(8) uint8_t first[1024];
} Record;

// False if clcheck is not listening.
bool writer_open(void);

void record_begin(Record *record, RecordKind kind, unsigned call);
void record_word(Record *record, uint64_t word);
void record_blob(Record *record, const void *bytes, size_t size);
// Room for a blob, to be filled in at once; NULL if there is none.
uint8_t *record_reserve_blob(Record *record, size_t size);
// Also frees it.
void record_send(Record *record);

// Changes when the records begin to go to a new ring, after a fork.
unsigned writer_generation(void);
// Sends the files that have been loaded, if there are new ones.
void writer_note_modules(void);
