#include "runner/layer/capture.h"

#include "runner/layer/writer.h"

#define UNW_LOCAL_ONLY
#include <errno.h>
#include <libunwind.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    PAGE_BYTES = 4096,
    LOWEST_MAPPING = 1 << 16,
    MAX_HANDLES = 1 << 16,
    MAX_DIMENSIONS = 3,
    SEEN_ADDRESSES = 251
};

static Word argument(const ApiCall *call, const Word *args, Role role) {
    const int position = api_position(call, role);
    if (position < 0)
        return 0;
    return role_is_32_bit(role) ? (uint32_t)args[position] : args[position];
}

// The driver may refuse a call for its size without reading, so a wrong size must not make the layer crash.
static void record_memory(Record *record, Word address, size_t size) {
    uint8_t probe = 0;
    const bool is_plain = address >= LOWEST_MAPPING && address % PAGE_BYTES + size <= PAGE_BYTES;
    if (address && size && !is_plain) {
        const int saved = errno;
        const struct iovec last = {word_pointer(address + size - 1), 1};
        if (process_vm_readv(getpid(), &(struct iovec){&probe, 1}, 1, &last, 1, 0) < 0 && errno == EFAULT)
            size = 0;
        errno = saved;
    }
    uint8_t *room = record_reserve_blob(record, address ? size : 0);
    // Not memcpy, which a program built with AddressSanitizer would check.
    const volatile uint8_t *bytes = word_pointer(address);
    for (size_t i = 0; room && address && i < size; i++)
        room[i] = bytes[i];
}

static void record_source(Record *record, const char *const *strings, const size_t *lengths, size_t count) {
    size_t total = 0;
    for (size_t i = 0; strings && i < count && strings[i]; i++)
        total += lengths && lengths[i] ? lengths[i] : strlen(strings[i]);
    uint8_t *room = record_reserve_blob(record, total);
    for (size_t i = 0; room && strings && i < count && strings[i]; i++)
        room = mempcpy(room, strings[i], lengths && lengths[i] ? lengths[i] : strlen(strings[i]));
}

static size_t property_count(const uint64_t *properties) {
    size_t count = 0;
    while (properties && count < MAX_PROPERTIES && properties[count])
        count += 2;
    return count;
}

static void record_contents(Record *record, const ApiCall *call, const Word *args, unsigned position) {
    const Contents contents = contents_of(call->params[position]);
    const size_t count = contents.count == ROLE_END ? contents.length : argument(call, args, contents.count);
    const void *pointer = word_pointer(args[position]);
    switch (contents.kind) {
    case CONTENTS_NONE:
        break;
    case CONTENTS_TEXT:
        record_blob(record, pointer, pointer ? strlen(pointer) : 0);
        break;
    case CONTENTS_SOURCE:
        record_source(record, (const char *const *)pointer,
                      word_pointer(argument(call, args, ROLE_SOURCE_LENGTHS)), count);
        break;
    case CONTENTS_VALUE:
        record_memory(record, args[position], count <= MAX_VALUE_BYTES ? count : sizeof(Word));
        break;
    case CONTENTS_HANDLES:
        record_memory(record, args[position], count <= MAX_HANDLES ? count * sizeof(Word) : 0);
        break;
    case CONTENTS_NUMBERS:
        record_memory(record, args[position],
                      contents.length || count <= MAX_DIMENSIONS ? count * sizeof(size_t) : 0);
        break;
    case CONTENTS_PROPERTIES:
        record_blob(record, pointer, property_count(pointer) * sizeof(uint64_t));
        break;
    case CONTENTS_FORMAT:
        record_memory(record, args[position], count * sizeof(uint32_t));
        break;
    }
}

// Asking the dynamic loader takes its lock, so that is done only for an address not seen lately.
static bool has_new_caller(void *const *frames, int depth) {
    static _Thread_local const void *seen[SEEN_ADDRESSES];
    static _Thread_local unsigned generation;
    if (generation != writer_generation()) {
        generation = writer_generation();
        memset((void *)seen, 0, sizeof seen);
    }
    bool has_new = false;
    for (int i = 0; i < depth; i++) {
        const void **slot = &seen[(Word)frames[i] % SEEN_ADDRESSES];
        has_new |= *slot != frames[i];
        *slot = frames[i];
    }
    return has_new;
}

void capture_call(const ApiCall *call, unsigned index, const Word *args) {
    const int saved = errno;
    void *frames[MAX_FRAMES];
    const int depth = unw_backtrace(frames, MAX_FRAMES);
    errno = saved;
    if (has_new_caller(frames, depth))
        writer_note_modules();

    Record record;
    record_begin(&record, RECORD_CALL, index);
    record_blob(&record, (void *)frames, depth > 0 ? (size_t)depth * sizeof(void *) : 0);
    const unsigned count = api_param_count(call);
    for (unsigned i = 0; i < count; i++)
        record_word(&record, role_is_32_bit(call->params[i]) ? (uint32_t)args[i] : args[i]);
    for (unsigned i = 0; i < count; i++)
        record_contents(&record, call, args, i);
    record_send(&record);
}

void capture_return(int32_t status, Word value, Word event) {
    Record record;
    record_begin(&record, RECORD_RETURN, 0);
    record_word(&record, (uint32_t)status);
    record_word(&record, value);
    record_word(&record, event);
    record_send(&record);
}
