// Streams that read files, and that read or write strings. A stream starts as a string does, with its text.
// One that writes to a file or a terminal is never known.
#include "analyzer/host/interp/c/libc.h"
#include "analyzer/host/interp/cxx/library.h"

#include <string.h>

enum {
    STREAM_TEXT,
    STREAM_LENGTH,
    STREAM_POSITION,
    STREAM_HAS_FAILED,
    STREAM_IS_AT_END,
    STREAM_LAST_COUNT,
    STREAM_FILE
};

// libstdc++'s values of `std::ios::ate`, `cur` and `end`.
enum { OPEN_AT_END = 2, SEEK_FROM_HERE = 1, SEEK_FROM_END = 2 };

#define FILE_STREAMS "std::basic_ifstream,std::basic_fstream"
#define STREAMS                                                                                              \
    FILE_STREAMS                                                                                             \
    "," STRING_STREAMS                                                                                       \
    ",std::basic_istream,std::basic_ostream,std::basic_iostream,std::basic_ofstream,std::basic_ios"

static Value state_of(const CxxCall *cxx, int64_t slot) {
    return word_get(cxx->machine, cxx->args[0].value, slot);
}

static void set_state(const CxxCall *cxx, int64_t slot, Value value) {
    word_set(cxx->machine, cxx->args[0].value, slot, value);
}

static bool forget(const CxxCall *cxx, Value *result) {
    for (int64_t slot = STREAM_TEXT; slot <= STREAM_FILE; slot++)
        set_state(cxx, slot, value_unknown());
    return give_first(cxx, result);
}

static bool open_file(const CxxCall *cxx, Value *result) {
    Machine *machine = cxx->machine;
    const CxxArgument name = cxx->args[1];
    const Value path = is_class(name.type, STRINGS) ? sequence_data(machine, name) : cxx_value(cxx, 1);
    const Value file = libc_open_to_read(machine, path);
    const Value mode = cxx_value(cxx, 2);
    if (!value_is_address(file) || !file.pointer.block->text || mode.kind != VALUE_NUMBER)
        return forget(cxx, result);
    g_auto(TextBuilder) builder = text_builder();
    text_append_all(&builder, file.pointer.block->text);
    for (int64_t slot = STREAM_POSITION; slot <= STREAM_FILE; slot++)
        set_state(cxx, slot, value_integer(0));
    string_set(machine, cxx->args[0].value, &builder);
    set_state(cxx, STREAM_FILE, file);
    if (mode.number.u & OPEN_AT_END)
        set_state(cxx, STREAM_POSITION, state_of(cxx, STREAM_LENGTH));
    return true;
}

// Writing to a stream that has a text overwrites it, which is not followed.
bool stream_open_string(const CxxCall *cxx, Value *result) {
    g_auto(TextBuilder) builder = text_builder();
    if (!type_is_integer(cxx->args[1].type))
        string_read(cxx->machine, cxx->args[1], &builder);
    if (builder.bytes->len > 0 && is_class(cxx->args[0].type, "std::basic_ostringstream"))
        return forget(cxx, result);
    string_set(cxx->machine, cxx->args[0].value, &builder);
    set_state(cxx, STREAM_POSITION, value_integer(0));
    return true;
}

static Value read_position(Machine *machine, Value stream) {
    return value_advance(word_get(machine, stream, STREAM_TEXT), word_get(machine, stream, STREAM_POSITION),
                         1);
}

void stream_read_rest(Machine *machine, Value stream, TextBuilder *builder) {
    memory_read_string(&machine->memory, read_position(machine, stream), UNBOUNDED, builder);
    word_set(machine, stream, STREAM_POSITION, word_get(machine, stream, STREAM_LENGTH));
}

// False for a manipulator, which may change how all the rest is printed.
static bool print(const CxxCall *cxx, TextBuilder *builder) {
    const CxxArgument item = cxx->args[1];
    const Value value = item.type->kind == TYPE_RECORD ? item.value : cxx_value(cxx, 1);
    if (value.kind == VALUE_FUNCTION) {
        text_append_computed(builder, "\n", 1, cxx->call->site->loc);
        return g_str_equal(value.function->name, "std::endl");
    }
    if (item.type->kind == TYPE_POINTER && is_class(item.type->element, "std::basic_*"))
        stream_read_rest(cxx->machine, value, builder);
    else if (type_is_number(item.type) && (item.type->size > 1 || item.type->kind == TYPE_BOOL))
        string_print_number(cxx, item, builder);
    else
        string_read(cxx->machine, item, builder);
    return item.type->kind != TYPE_RECORD || is_class(item.type, STRINGS);
}

static bool insert(const CxxCall *cxx, Value *result) {
    Machine *machine = cxx->machine;
    const Value text = state_of(cxx, STREAM_TEXT);
    if (!value_is_zero(text) && text.kind != VALUE_POINTER)
        return give_first(cxx, result);
    g_auto(TextBuilder) builder = text_builder();
    if (text.may_be_null)
        text_append_hole(&builder);
    else if (!value_is_zero(text))
        memory_read_string(&machine->memory, text, UNBOUNDED, &builder);
    if (!print(cxx, &builder))
        return forget(cxx, result);
    string_set(machine, cxx->args[0].value, &builder);
    return give_first(cxx, result);
}

static bool read_block(const CxxCall *cxx, Value *result) {
    Memory *memory = &cxx->machine->memory;
    const int64_t wanted = value_count(cxx_value(cxx, 2));
    const int64_t left = value_count(
        word_arithmetic(BINARY_SUB, state_of(cxx, STREAM_LENGTH), state_of(cxx, STREAM_POSITION)));
    if (wanted == UNBOUNDED || left == UNBOUNDED || value_is_zero(state_of(cxx, STREAM_TEXT))) {
        memory_write(memory, cxx_value(cxx, 1), wanted, value_unknown());
        return forget(cxx, result);
    }
    const int64_t count = MIN(wanted, left);
    memory_write(memory, cxx_value(cxx, 1), count,
                 memory_read(memory, read_position(cxx->machine, cxx->args[0].value), count));
    set_state(cxx, STREAM_POSITION,
              word_arithmetic(BINARY_ADD, state_of(cxx, STREAM_POSITION), value_integer(count)));
    set_state(cxx, STREAM_LAST_COUNT, value_integer(count));
    set_state(cxx, STREAM_HAS_FAILED, value_integer(count < wanted));
    set_state(cxx, STREAM_IS_AT_END, value_integer(count < wanted));
    return give_first(cxx, result);
}

static bool get_line(const CxxCall *cxx, Value *result) {
    Machine *machine = cxx->machine;
    g_auto(TextBuilder) rest = text_builder();
    memory_read_string(&machine->memory, read_position(machine, cxx->args[0].value), UNBOUNDED, &rest);
    const Text text = text_view(&rest);
    const Value delimiter = cxx->count > 2 ? cxx_value(cxx, 2) : value_integer('\n');
    if (!text_is_complete(&text) || delimiter.kind != VALUE_NUMBER) {
        sequence_set(machine, cxx->args[1].value, value_unknown(), value_unknown());
        return forget(cxx, result);
    }
    const size_t length = strcspn(text.bytes, (char[]){(char)delimiter.number.u, '\0'});
    // Up to a NUL is a way to read all of a file.
    memory_examine(&machine->memory, text.bytes, value_is_zero(delimiter) ? 0 : length);
    g_auto(TextBuilder) line = text_builder();
    text_append(&line, &text, 0, length);
    string_set(machine, cxx->args[1].value, &line);
    const int64_t taken = (int64_t)MIN(length + 1, text.length);
    set_state(cxx, STREAM_POSITION,
              word_arithmetic(BINARY_ADD, state_of(cxx, STREAM_POSITION), value_integer(taken)));
    set_state(cxx, STREAM_HAS_FAILED, value_integer(taken == 0));
    set_state(cxx, STREAM_IS_AT_END, value_integer(length == text.length));
    if (taken > 0 && state_of(cxx, STREAM_FILE).kind == VALUE_POINTER)
        libc_credit_steps(machine, state_of(cxx, STREAM_FILE), value_count(state_of(cxx, STREAM_POSITION)));
    return give_first(cxx, result);
}

static Value offset_in(const CxxCall *cxx, unsigned position) {
    const CxxArgument offset = cxx_argument(cxx, position);
    return offset.type->kind == TYPE_RECORD ? word_get(cxx->machine, offset.value, 0)
                                            : cxx_value(cxx, position);
}

static bool seek(const CxxCall *cxx, Value *result) {
    Value base = cxx_value(cxx, 2);
    if (value_count(base) == SEEK_FROM_END)
        base = state_of(cxx, STREAM_LENGTH);
    else if (value_count(base) == SEEK_FROM_HERE)
        base = state_of(cxx, STREAM_POSITION);
    set_state(cxx, STREAM_POSITION, word_arithmetic(BINARY_ADD, base, offset_in(cxx, 1)));
    return give_first(cxx, result);
}

static bool tell(const CxxCall *cxx, Value *result) {
    *result = result_of_word(cxx, state_of(cxx, STREAM_POSITION));
    return true;
}

static bool ask_state(const CxxCall *cxx, Value *result) {
    const Value at_end = state_of(cxx, STREAM_IS_AT_END);
    const Value failed = state_of(cxx, STREAM_HAS_FAILED);
    if (is_member(cxx, "gcount"))
        *result = state_of(cxx, STREAM_LAST_COUNT);
    else if (is_member(cxx, "eof"))
        *result = at_end;
    else if (is_member(cxx, "fail,operator!"))
        *result = failed;
    else if (is_member(cxx, "is_open"))
        *result = state_of(cxx, STREAM_TEXT).kind == VALUE_POINTER ? value_integer(1) : value_unknown();
    else if (is_member(cxx, "bad"))
        *result = value_integer(0);
    else
        *result = word_arithmetic(
            BINARY_EQ, is_member(cxx, "good") ? word_arithmetic(BINARY_OR, failed, at_end) : failed,
            value_integer(0));
    return true;
}

static bool clear_state(const CxxCall *cxx, Value *result) {
    set_state(cxx, STREAM_HAS_FAILED, cxx_value(cxx, 1));
    set_state(cxx, STREAM_IS_AT_END, cxx_value(cxx, 1));
    return give_unknown(cxx, result);
}

// A position holds its offset, and an iterator the address of its stream or of that stream's buffer.
static bool hold_word(const CxxCall *cxx, Value *result) {
    set_state(cxx, 0, cxx->args[1].type->kind == TYPE_RECORD ? cxx->args[1].value : cxx_value(cxx, 1));
    return give_unknown(cxx, result);
}

static bool measure_position(const CxxCall *cxx, Value *result) {
    *result = word_arithmetic(BINARY_SUB, offset_in(cxx, 0), offset_in(cxx, 1));
    return type_is_integer(cxx->result);
}

const CxxRow cxx_stream_rows[] = {
    {FILE_STREAMS, CONSTRUCTOR ",open", 2, open_file},
    {"std::basic_ofstream", CONSTRUCTOR ",open", 2, forget},
    {STRING_STREAMS, CONSTRUCTOR, 2, stream_open_string},
    {STREAMS ",std", "operator<<", 2, insert},
    {STREAMS, "read", 3, read_block},
    {"std", "getline", 2, get_line},
    {STREAMS, "seekg", 2, seek},
    {STREAMS, "tellg", 1, tell},
    {STREAMS, "operator bool,operator!,good,fail,bad,eof,is_open,gcount", 1, ask_state},
    {STREAMS, "clear", 1, clear_state},
    {STREAMS, "rdbuf,close,flush,exceptions", 1, give_first},
    {"std::fpos,std::istreambuf_iterator", CONSTRUCTOR, 2, hold_word},
    {"std::fpos", "operator long,operator-", 1, measure_position},
    {0},
};
