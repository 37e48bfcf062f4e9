// `std::string`. Each change gives it new characters, so paths that disagree on them know nothing.
#include "analyzer/host/interp/c/libc.h"
#include "analyzer/host/interp/cxx/library.h"

#include <string.h>

static bool is_characters(const Type *type) {
    return (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY) && type->element->size == 1;
}

static void read_counted(Machine *machine, Value data, Value count, TextBuilder *builder) {
    if (data.may_be_null) // It is empty on some paths.
        text_append_hole(builder);
    else if (!value_is_zero(count))
        memory_read_string(&machine->memory, data, value_count(count), builder);
}

void string_read(Machine *machine, CxxArgument string, TextBuilder *builder) {
    const Value value = string.type->kind == TYPE_RECORD ? string.value : argument_value(machine, string);
    if (is_class(string.type, STRINGS)) {
        read_counted(machine, word_get(machine, value, 0), word_get(machine, value, 1), builder);
    } else if (is_characters(string.type)) {
        memory_read_string(&machine->memory, value, UNBOUNDED, builder);
    } else if (string.type->size == 1 && value.kind == VALUE_NUMBER) {
        const char character = (char)value.number.u;
        text_append_computed(builder, &character, character != '\0', (Loc){0});
    } else {
        text_append_hole(builder);
    }
}

void string_set(Machine *machine, Value string, const TextBuilder *builder) {
    const Text *text = memory_keep_text(&machine->memory, builder);
    const Value data = memory_allocate(&machine->memory, UNBOUNDED, value_unknown());
    memory_write_string(&machine->memory, data, text);
    sequence_set(machine, string, data, libc_length(builder));
}

void string_print_number(const CxxCall *cxx, CxxArgument number, TextBuilder *builder) {
    const Value value = argument_value(cxx->machine, number);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (value.kind != VALUE_NUMBER || !type_is_number(number.type)) {
        text_append_hole(builder);
        return;
    }
    if (number.type->kind == TYPE_FLOAT)
        g_ascii_formatd(digits, sizeof digits, is_member(cxx, "to_string") ? "%f" : "%g", value.number.f);
    else if (number.type->is_signed)
        g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, value.number.i);
    else
        g_snprintf(digits, sizeof digits, "%" G_GUINT64_FORMAT, value.number.u);
    text_append_computed(builder, digits, strlen(digits), cxx->call->site->loc);
}

// The text that a constructor, `assign` or `append` is given.
static void read_operands(const CxxCall *cxx, TextBuilder *builder) {
    Machine *machine = cxx->machine;
    const CxxArgument first = cxx->args[1];
    const CxxArgument second = cxx_argument(cxx, 2);
    if (cxx->count == 2)
        string_read(machine, first, builder);
    else if (is_class(first.type, "std::istreambuf_iterator"))
        stream_read_rest(machine, word_get(machine, first.value, 0), builder);
    else if (is_characters(first.type) && type_is_integer(second.type))
        read_counted(machine, cxx_value(cxx, 1), cxx_value(cxx, 2), builder);
    else if (is_characters(first.type) && is_characters(second.type))
        read_counted(machine, cxx_value(cxx, 1),
                     value_binary(BINARY_SUB, first.type, cxx_value(cxx, 2), cxx_value(cxx, 1)), builder);
    else
        text_append_hole(builder);
}

// Room that is about to be filled, as by reading a file.
static bool make_room(const CxxCall *cxx, Value *result) {
    Machine *machine = cxx->machine;
    const Value count = cxx_value(cxx, 1);
    const Value old = word_get(machine, cxx->args[0].value, 0);
    const int64_t kept = is_member(cxx, "resize")
                             ? MIN(value_count(word_get(machine, cxx->args[0].value, 1)), value_count(count))
                             : 0;
    const Value data = memory_allocate(&machine->memory, UNBOUNDED, value_unknown());
    if (value_count(count) < UNBOUNDED) {
        if (value_is_zero(cxx_value(cxx, 2)))
            memory_write(&machine->memory, data, count.number.i, value_integer(0));
        memory_write(&machine->memory, data, kept, memory_read(&machine->memory, old, kept));
        memory_write(&machine->memory, value_advance(data, count, 1), 1, value_integer(0));
    }
    sequence_set(machine, cxx->args[0].value, data, count);
    return give_first(cxx, result);
}

static bool change(const CxxCall *cxx, Value *result) {
    const bool appends = is_member(cxx, "append,operator+=,push_back");
    if (!appends && cxx->count == 3 && type_is_integer(cxx->args[1].type))
        return make_room(cxx, result);
    g_auto(TextBuilder) builder = text_builder();
    if (appends)
        string_read(cxx->machine, cxx->args[0], &builder);
    read_operands(cxx, &builder);
    string_set(cxx->machine, cxx->args[0].value, &builder);
    return give_first(cxx, result);
}

bool string_give(const CxxCall *cxx, const TextBuilder *builder, Value *result) {
    if (!is_class(cxx->result, STRINGS))
        return false;
    const Value storage = result_storage(cxx);
    string_set(cxx->machine, storage, builder);
    *result = result_in(cxx, storage);
    return true;
}

static bool concatenate(const CxxCall *cxx, Value *result) {
    g_auto(TextBuilder) builder = text_builder();
    for (unsigned i = 0; i < cxx->count; i++)
        string_read(cxx->machine, cxx->args[i], &builder);
    return string_give(cxx, &builder, result);
}

static bool to_string(const CxxCall *cxx, Value *result) {
    g_auto(TextBuilder) builder = text_builder();
    string_print_number(cxx, cxx->args[0], &builder);
    return string_give(cxx, &builder, result);
}

static bool stream_contents(const CxxCall *cxx, Value *result) {
    g_auto(TextBuilder) builder = text_builder();
    const Value stream = cxx->args[0].value;
    if (cxx->count > 1)
        return stream_open_string(cxx, result);
    read_counted(cxx->machine, word_get(cxx->machine, stream, 0), word_get(cxx->machine, stream, 1),
                 &builder);
    return string_give(cxx, &builder, result);
}

static bool compare(const CxxCall *cxx, Value *result) {
    if (cxx->count != 2 || (!is_class(cxx->args[0].type, STRINGS) && !is_class(cxx->args[1].type, STRINGS)))
        return give_unknown(cxx, result);
    g_auto(TextBuilder) first = text_builder();
    g_auto(TextBuilder) second = text_builder();
    string_read(cxx->machine, cxx->args[0], &first);
    string_read(cxx->machine, cxx->args[1], &second);
    if (libc_length(&first).kind != VALUE_NUMBER || libc_length(&second).kind != VALUE_NUMBER)
        return give_unknown(cxx, result);
    memory_examine(&cxx->machine->memory, first.bytes->str, first.bytes->len);
    memory_examine(&cxx->machine->memory, second.bytes->str, second.bytes->len);
    const int order = strcmp(first.bytes->str, second.bytes->str);
    *result = value_integer(is_member(cxx, "compare") ? order : (order == 0) == is_member(cxx, "operator=="));
    return true;
}

// An empty string has no memory until it is asked for.
Value string_characters(Machine *machine, Value string) {
    if (value_is_zero(word_get(machine, string, 0)))
        word_set(machine, string, 0, memory_allocate(&machine->memory, 1, value_integer(0)));
    const Value data = word_get(machine, string, 0);
    return data.may_be_null ? value_unknown() : data;
}

static bool characters(const CxxCall *cxx, Value *result) {
    *result = string_characters(cxx->machine, cxx->args[0].value);
    return true;
}

const CxxRow cxx_string_rows[] = {
    {STRINGS, CONSTRUCTOR ",operator=,assign,append,operator+=,push_back", 2, change},
    {STRINGS, "resize", 2, make_room},
    {STRINGS, "c_str,data", 1, characters},
    {STRINGS, "operator basic_string_view", 1, concatenate},
    {STRINGS, "compare", 2, compare},
    {STRINGS, "reserve,find*", 1, give_unknown},
    {"std", "operator==,operator!=", 2, compare},
    {"std", "operator+", 2, concatenate},
    {"std", "to_string", 1, to_string},
    {"std", "stoi,stol,stoul,stof,stod", 1, give_unknown},
    {STRING_STREAMS, "str", 1, stream_contents},
    {0},
};
