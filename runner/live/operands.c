#include "runner/live/operands.h"

#include "runner/layer/contents.h"
#include "runner/layer/recording.h"

#include <string.h>

struct Operands {
    const HostModel *model;
    Operand operands[API_MAX_PARAMS];
    GArray *items[API_MAX_PARAMS]; // Of Operand.
    GString *strings[API_MAX_PARAMS];
    Text texts[API_MAX_PARAMS];
};

uint64_t reading_word(Reading *reading) {
    uint64_t word = 0;
    if ((size_t)(reading->end - reading->at) >= sizeof word) {
        memcpy(&word, reading->at, sizeof word);
        reading->at += sizeof word;
    }
    return word;
}

Blob reading_blob(Reading *reading) {
    const bool has_size = (size_t)(reading->end - reading->at) >= sizeof(uint64_t);
    const uint64_t size = reading_word(reading);
    if (!has_size || size > MAX_RECORD_BYTES || padded_size(size) > (size_t)(reading->end - reading->at)) {
        reading->at = reading->end;
        return (Blob){0};
    }
    reading->at += padded_size(size);
    return (Blob){reading->at - padded_size(size), size};
}

static void free_string(void *string) {
    g_string_free(string, TRUE);
}

Operands *operands_new(Arena *arena, const HostModel *model) {
    Operands *operands = ARENA_NEW(arena, Operands);
    operands->model = model;
    for (unsigned i = 0; i < API_MAX_PARAMS; i++) {
        operands->items[i] = arena_array(arena, sizeof(Operand));
        operands->strings[i] = arena_own(arena, g_string_new(NULL), free_string);
    }
    return operands;
}

static Operand handle_operand(Handle handle) {
    return (Operand){.kind = handle ? OPERAND_HANDLE : OPERAND_NULL, .handle = handle};
}

static Operand plain_operand(Role role, uint64_t word) {
    if (role == ROLE_OTHER || role == ROLE_SOURCE_LENGTHS)
        return (Operand){.kind = OPERAND_UNKNOWN};
    if (role <= ROLE_TARGET)
        return handle_operand(word);
    if (role <= ROLE_EXECUTION_STATUS)
        return (Operand){.kind = OPERAND_NUMBER,
                         .number = role == ROLE_EXECUTION_STATUS ? (uint64_t)(int32_t)word : word};
    return (Operand){.kind = word ? OPERAND_MEMORY : OPERAND_NULL, .memory.address = word};
}

static Operand text_operand(Operands *operands, unsigned position, Blob blob) {
    GString *string = g_string_truncate(operands->strings[position], 0);
    // A length often takes in the NUL, and compilers stop there.
    g_string_append_len(string, (const char *)blob.bytes,
                        (gssize)strnlen((const char *)blob.bytes, blob.size));
    // Nothing is unknown in a real string, whatever bytes it holds.
    g_strdelimit(string->str, TEXT_HOLE, ' ');
    operands->texts[position] = (Text){.bytes = string->str, .length = string->len};
    return (Operand){.kind = OPERAND_TEXT, .text = &operands->texts[position]};
}

static Operand list_operand(Operands *operands, unsigned position, Role role, Blob blob) {
    const ContentsKind kind = contents_of(role).kind;
    const size_t width = kind == CONTENTS_FORMAT ? sizeof(uint32_t) : sizeof(uint64_t);
    GArray *items = g_array_set_size(operands->items[position], (unsigned)(blob.size / width));
    for (unsigned i = 0; i < items->len; i++) {
        uint64_t item = 0;
        // An image's type is 32 bits wide, with padding after it.
        memcpy(&item, blob.bytes + i * width,
               role == ROLE_SHAPE && i == SHAPE_TYPE ? sizeof(uint32_t) : width);
        g_array_index(items, Operand, i) = kind == CONTENTS_HANDLES
                                               ? handle_operand(item)
                                               : (Operand){.kind = OPERAND_NUMBER, .number = item};
    }
    return (Operand){.kind = OPERAND_LIST,
                     .list = {.items = (const Operand *)(void *)items->data, .count = items->len}};
}

// Only the model can tell a handle from a number of the same width.
static Operand value_operand(const Operands *operands, uint64_t address, uint64_t size, Blob blob) {
    const HostObject *itself = host_model_object(operands->model, address, OBJECT_NONE);
    if (itself && itself->references > 0 && itself->kind != OBJECT_SVM)
        return handle_operand(address);
    Operand operand = {.kind = OPERAND_MEMORY,
                       .memory = {.address = address, .bytes = blob.size == size ? blob.bytes : NULL}};
    Handle handle = 0;
    if (blob.size >= sizeof handle && size >= sizeof handle)
        memcpy(&handle, blob.bytes, sizeof handle);
    const HostObject *object = host_model_object(operands->model, handle, OBJECT_NONE);
    if (object && object->kind != OBJECT_SVM) {
        operand.memory.holds = object->kind;
        operand.memory.handle = handle;
    }
    return operand;
}

const Operand *operands_read(Operands *operands, const ApiCall *call, Reading *reading) {
    const unsigned count = api_param_count(call);
    uint64_t words[API_MAX_PARAMS] = {0};
    for (unsigned i = 0; i < count; i++)
        words[i] = reading_word(reading);
    for (unsigned i = 0; i < count; i++) {
        const Role role = call->params[i];
        const ContentsKind kind = contents_of(role).kind;
        const Blob blob = kind == CONTENTS_NONE ? (Blob){0} : reading_blob(reading);
        Operand *operand = &operands->operands[i];
        if (kind == CONTENTS_NONE || words[i] == 0)
            *operand = plain_operand(role, words[i]);
        else if (!blob.bytes)
            *operand = (Operand){.kind = OPERAND_UNKNOWN};
        else if (kind == CONTENTS_TEXT || kind == CONTENTS_SOURCE)
            *operand = text_operand(operands, i, blob);
        else if (kind == CONTENTS_VALUE)
            *operand = value_operand(operands, words[i], words[api_position(call, ROLE_SIZE)], blob);
        else
            *operand = list_operand(operands, i, role, blob);
    }
    return operands->operands;
}
