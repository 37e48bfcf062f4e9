// Search and replace in a `std::string`. What is kept of a text keeps its origins, so findings in a source
// that was edited point to where it is written.
#include "analyzer/host/interp/c/libc.h"
#include "analyzer/host/interp/cxx/library.h"
#include "analyzer/host/text_edit.h"
#include "analyzer/ir/walk.h"

#include <string.h>

#define NO_POSITION UINT64_MAX // `npos`.

// False if a part of it is not known, and so no position in it is.
static bool read_whole(const CxxCall *cxx, unsigned position, TextBuilder *builder) {
    string_read(cxx->machine, cxx->args[position], builder);
    const Text text = text_view(builder);
    if (!text_is_complete(&text))
        return false;
    memory_examine(&cxx->machine->memory, text.bytes, text.length);
    return true;
}

// Leaves `number` as it is if the call has no such argument.
static bool read_position(const CxxCall *cxx, unsigned position, uint64_t *number) {
    if (position >= cxx->count)
        return true;
    const Value value = cxx_value(cxx, position);
    *number = value.number.u;
    return type_is_integer(cxx->args[position].type) && value.kind == VALUE_NUMBER;
}

static bool find(const CxxCall *cxx, Value *result) {
    g_auto(TextBuilder) text = text_builder();
    g_auto(TextBuilder) wanted = text_builder();
    const bool is_backward = is_member(cxx, "rfind");
    uint64_t start = is_backward ? NO_POSITION : 0;
    if (cxx->count > 3 || !read_position(cxx, 2, &start) || !read_whole(cxx, 1, &wanted) ||
        wanted.bytes->len == 0 || !read_whole(cxx, 0, &text))
        return give_unknown(cxx, result);
    const char *bytes = text.bytes->str;
    const size_t from = MIN(start, text.bytes->len);
    const char *found = is_backward
                            ? g_strrstr_len(bytes, (gssize)(from + wanted.bytes->len), wanted.bytes->str)
                            : strstr(bytes + from, wanted.bytes->str);
    *result = value_integer(found ? found - bytes : (int64_t)NO_POSITION);
    return true;
}

// Reads the string, and the range that the next two arguments name in it, or with `is_point` the next one.
static bool read_range(const CxxCall *cxx, bool is_point, TextBuilder *text, uint64_t *start,
                       uint64_t *length) {
    *start = 0;
    *length = is_point ? 0 : NO_POSITION;
    if (!read_position(cxx, 1, start) || (!is_point && !read_position(cxx, 2, length)) ||
        !read_whole(cxx, 0, text) || *start > text->bytes->len)
        return false;
    *length = MIN(*length, text->bytes->len - *start);
    return true;
}

static bool substring(const CxxCall *cxx, Value *result) {
    g_auto(TextBuilder) whole = text_builder();
    g_auto(TextBuilder) part = text_builder();
    uint64_t start = 0, length = 0;
    if (!read_range(cxx, false, &whole, &start, &length))
        return give_unknown(cxx, result);
    const Text text = text_view(&whole);
    text_append(&part, &text, start, length);
    return string_give(cxx, &part, result);
}

static bool splice(const CxxCall *cxx, Value *result) {
    const bool inserts = is_member(cxx, "insert"), erases = is_member(cxx, "erase");
    g_auto(TextBuilder) whole = text_builder();
    g_auto(TextBuilder) edited = text_builder();
    uint64_t start = 0, length = 0;
    if ((!erases && cxx->count != (inserts ? 3 : 4)) || !read_range(cxx, inserts, &whole, &start, &length))
        return false;
    const Text text = text_view(&whole);
    text_append(&edited, &text, 0, start);
    if (!erases)
        string_read(cxx->machine, cxx->args[cxx->count - 1], &edited);
    text_append(&edited, &text, start + length, text.length - start - length);
    string_set(cxx->machine, cxx->args[0].value, &edited);
    return give_first(cxx, result);
}

// The values of the flags differ between libraries, so their names are compared.
static bool is_default(const CxxCall *cxx, unsigned position, const char *name) {
    const Expr *flags = cxx->args[position].expr ? expr_without_casts(cxx->args[position].expr) : NULL;
    flags = flags && flags->kind == EXPR_LOAD ? flags->operand : flags;
    return flags && flags->kind == EXPR_VARIABLE && g_str_has_suffix(flags->variable->name, name);
}

// A `std::regex` is kept as the string of its pattern.
static bool new_regex(const CxxCall *cxx, Value *result) {
    g_auto(TextBuilder) pattern = text_builder();
    if (cxx->count == 3 && is_default(cxx, 2, "ECMAScript"))
        string_read(cxx->machine, cxx->args[1], &pattern);
    else
        text_append_hole(&pattern); // Other flags may choose another grammar.
    string_set(cxx->machine, cxx->args[0].value, &pattern);
    return give_first(cxx, result);
}

// The first argument, with the third in place of each match.
static bool replace_matches(const CxxCall *cxx, const char *pattern, bool is_format, TextBuilder *out) {
    g_auto(TextBuilder) subject = text_builder();
    g_auto(TextBuilder) replacement = text_builder();
    string_read(cxx->machine, cxx->args[0], &subject);
    string_read(cxx->machine, cxx->args[2], &replacement);
    const Text text = text_view(&subject), format = text_view(&replacement);
    memory_examine(&cxx->machine->memory, text.bytes, text.length);
    memory_examine(&cxx->machine->memory, pattern, strlen(pattern));
    memory_examine(&cxx->machine->memory, format.bytes, is_format ? format.length : 0);
    return text_append_replaced(out, &text, pattern, &format, is_format);
}

static bool regex_replace(const CxxCall *cxx, Value *result) {
    g_auto(TextBuilder) pattern = text_builder();
    g_auto(TextBuilder) edited = text_builder();
    if (cxx->count != 4 || !is_class(cxx->args[1].type, "std::basic_regex") ||
        !is_default(cxx, 3, "match_default"))
        return false;
    memory_read_string(&cxx->machine->memory, word_get(cxx->machine, cxx->args[1].value, 0), UNBOUNDED,
                       &pattern);
    return replace_matches(cxx, pattern.bytes->str, true, &edited) && string_give(cxx, &edited, result);
}

static bool replace_all(const CxxCall *cxx, Value *result) {
    g_auto(TextBuilder) wanted = text_builder();
    g_auto(TextBuilder) edited = text_builder();
    if (!is_class(cxx->args[0].type, STRINGS) || !read_whole(cxx, 1, &wanted))
        return false;
    g_autofree char *pattern = g_regex_escape_string(wanted.bytes->str, -1);
    if (!replace_matches(cxx, pattern, false, &edited))
        return false;
    if (is_member(cxx, "replace_all_copy"))
        return string_give(cxx, &edited, result);
    string_set(cxx->machine, cxx->args[0].value, &edited);
    return true;
}

const CxxRow cxx_string_edit_rows[] = {
    {STRINGS, "find,rfind", 2, find},
    {STRINGS, "substr", 1, substring},
    {STRINGS, "replace,insert,erase", 2, splice},
    {"std::basic_regex", CONSTRUCTOR, 2, new_regex},
    {"std", "regex_replace", 3, regex_replace},
    {"boost::algorithm", "replace_all,replace_all_copy", 3, replace_all},
    {0},
};
