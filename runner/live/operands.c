#include "runner/live/operands.h"

#include "runner/layer/pointee.h"
#include "runner/layer/recording.h"

#include <string.h>

struct OperandBuffer {
    const HostModel *model;
    Operand operands[API_MAX_PARAMS];
    GArray *items[API_MAX_PARAMS]; // Of Operand.
    GString *strings[API_MAX_PARAMS];
    Text texts[API_MAX_PARAMS];
    uint64_t value_address, value_size;
};

static void free_string(void *string) {
    g_string_free(string, TRUE);
}

OperandBuffer *operands_new(Arena *arena, const HostModel *model) {
    OperandBuffer *operands = ARENA_NEW(arena, OperandBuffer);
    operands->model = model;
    for (unsigned i = 0; i < API_MAX_PARAMS; i++) {
        operands->items[i] = arena_array(arena, sizeof(Operand));
        operands->strings[i] = arena_own(arena, g_string_new(NULL), free_string);
    }
    return operands;
}

static Operand plain_operand(Role role, uint64_t word) {
    if (role == ROLE_OTHER || role == ROLE_SOURCE_LENGTHS)
        return (Operand){.kind = OPERAND_UNKNOWN};
    if (role_is_handle(role))
        return operand_of_handle(word);
    if (role_is_number(role))
        return operand_of_number(role == ROLE_EXECUTION_STATUS ? (uint64_t)(int32_t)word : word);
    return (Operand){.kind = word ? OPERAND_MEMORY : OPERAND_NULL, .memory.address = word};
}

static Operand text_operand(OperandBuffer *operands, unsigned position, Blob blob) {
    GString *string = g_string_truncate(operands->strings[position], 0);
    // A length often takes in the NUL, and compilers stop there.
    g_string_append_len(string, (const char *)blob.bytes,
                        (gssize)strnlen((const char *)blob.bytes, blob.size));
    // Nothing is unknown in a real string, whatever bytes it holds.
    g_strdelimit(string->str, TEXT_HOLE, ' ');
    operands->texts[position] = (Text){.bytes = string->str, .length = string->len};
    return operand_of_text(&operands->texts[position]);
}

static Operand list_operand(OperandBuffer *operands, unsigned position, Role role, uint64_t address,
                            Blob blob) {
    const PointeeKind kind = pointee_of(role).kind;
    const size_t width = kind == POINTEE_FORMAT ? sizeof(uint32_t) : sizeof(uint64_t);
    GArray *items = g_array_set_size(operands->items[position], (unsigned)(blob.size / width));
    for (unsigned i = 0; i < items->len; i++) {
        uint64_t item = 0;
        const bool is_desc = role == ROLE_IMAGE_DESC;
        memcpy(&item, blob.bytes + i * width, is_desc && image_desc_is_narrow(i) ? sizeof(uint32_t) : width);
        const bool is_handle = kind == POINTEE_HANDLES || (is_desc && i == IMAGE_DESC_MEMORY);
        g_array_index(items, Operand, i) = is_handle ? operand_of_handle(item) : operand_of_number(item);
    }
    return (Operand){
        .kind = OPERAND_LIST,
        .list = {.items = (const Operand *)(void *)items->data, .count = items->len, .address = address}};
}

// Only the model can tell a handle from a number of the same width.
static const HostObject *object_held(const OperandBuffer *operands, Blob value) {
    Handle handle = 0;
    if (value.size < sizeof handle || operands->value_size < sizeof handle)
        return NULL;
    memcpy(&handle, value.bytes, sizeof handle);
    const HostObject *object = host_model_object(operands->model, handle, OBJECT_NONE);
    return object && object->kind != OBJECT_SVM &&
                   !host_model_may_be_replaced(operands->model, object, OBJECT_NONE)
               ? object
               : NULL;
}

static bool is_handle_itself(const OperandBuffer *operands) {
    const HostObject *object = host_model_object(operands->model, operands->value_address, OBJECT_NONE);
    return object && object->references > 0 && object->kind != OBJECT_SVM;
}

static void read_value(const OperandBuffer *operands, Operand *operand, Blob value) {
    const HostObject *held = object_held(operands, value);
    if (is_handle_itself(operands))
        *operand = operand_of_handle(operands->value_address);
    else
        *operand = (Operand){.kind = OPERAND_MEMORY,
                             .memory = {.address = operands->value_address,
                                        .holds = held ? held->kind : OBJECT_NONE,
                                        .handle = held ? held->handle : 0,
                                        .bytes = value.size == operands->value_size ? value.bytes : NULL}};
}

bool operands_renew_value(OperandBuffer *operands, const ApiCall *call, Blob value) {
    Operand *operand = &operands->operands[api_position(call, ROLE_VALUE)];
    if (operand->kind == OPERAND_NULL)
        return false;
    const HostObject *held = object_held(operands, value);
    const bool is_alike = operand->kind == OPERAND_MEMORY && operand->memory.bytes &&
                          operand->memory.handle == (held ? held->handle : 0) &&
                          operand->memory.holds == (held ? held->kind : OBJECT_NONE);
    if (is_alike)
        operand->memory.bytes = value.bytes;
    else
        read_value(operands, operand, value);
    return !is_alike;
}

const Operand *operands_read(OperandBuffer *operands, const ApiCall *call, RecordCursor *cursor) {
    const unsigned count = api_param_count(call);
    uint64_t words[API_MAX_PARAMS] = {0};
    for (unsigned i = 0; i < count; i++)
        words[i] = cursor_word(cursor);
    if (call->action == API_SET_ARG) {
        operands->value_address = words[api_position(call, ROLE_VALUE)];
        operands->value_size = words[api_position(call, ROLE_SIZE)];
    }
    for (unsigned i = 0; i < count; i++) {
        const Role role = call->params[i];
        const PointeeKind kind = pointee_of(role).kind;
        const Blob blob = kind == POINTEE_NONE ? (Blob){0} : cursor_blob(cursor);
        Operand *operand = &operands->operands[i];
        if (kind == POINTEE_NONE || words[i] == 0)
            *operand = plain_operand(role, words[i]);
        else if (kind == POINTEE_PROPERTIES && words[i] < LOWEST_MAPPING)
            *operand = operand_of_number(words[i]);
        else if (!blob.bytes)
            *operand = (Operand){.kind = OPERAND_UNKNOWN};
        else if (kind == POINTEE_TEXT || kind == POINTEE_SOURCE || kind == POINTEE_LINES)
            *operand = text_operand(operands, i, blob);
        else if (kind == POINTEE_VALUE)
            read_value(operands, operand, blob);
        else
            *operand = list_operand(operands, i, role, words[i], blob);
    }
    return operands->operands;
}
