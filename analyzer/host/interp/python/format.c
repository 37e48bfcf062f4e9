// Python's four ways to fill a string in. What is not known, or not understood, leaves a hole.
#include "analyzer/host/interp/python/python.h"

#include <stdlib.h>

enum { STEPS_PER_PATTERN = 16 };

static void append_here(Python *python, const char *bytes, TextBuilder *builder) {
    text_append_computed(builder, bytes, strlen(bytes), python->call->site->loc);
}

// The shortest digits that read back as `real`, where Python writes them with no exponent.
static char *shortest(double real) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE * 2];
    const double size = ABS(real);
    for (int precision = 1; precision <= 20 && size < 1e16 && (size >= 1e-4 || size == 0); precision++) {
        g_autofree char *format = g_strdup_printf("%%.%df", precision);
        if (g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, format, real), NULL) == real)
            return g_strdup(digits);
    }
    return NULL;
}

static char *format_number(const Python *python, Value value, const char *specification) {
    const PyObject *number = py_exactly(python, value);
    int64_t integer = 0;
    const bool is_whole = py_integer(python, value, &integer);
    if (!number->has_number)
        return NULL;
    if (!*specification && number->sort == SORT_BOOL)
        return g_strdup(integer ? "True" : "False");
    if (is_whole && (!*specification || g_str_equal(specification, "d")))
        return g_strdup_printf("%" G_GINT64_FORMAT, integer);
    if (!*specification)
        return number->sort == SORT_FLOAT ? shortest(number->real) : NULL;
    if (!g_regex_match_simple("^(\\.\\d\\d?)?[feg]$", specification, 0, 0))
        return NULL;
    char digits[512];
    g_autofree char *format = g_strconcat("%", specification, NULL);
    return g_strdup(g_ascii_formatd(digits, sizeof digits, format, number->real));
}

void py_append_formatted(Python *python, Value value, const char *specification, TextBuilder *builder) {
    const PyObject *object = py_exactly(python, value);
    g_autofree char *number = specification ? format_number(python, value, specification) : NULL;
    const bool is_plain = specification && (!*specification || g_str_equal(specification, "s"));
    py_host_access(python, object, &api_host_read);
    if (number)
        append_here(python, number, builder);
    else if (is_plain && (object->sort == SORT_STR || object->sort == SORT_PATH))
        text_append_all(builder, object->text);
    else
        text_append_hole(builder);
}

typedef struct {
    Python *python;
    PyArgs args;
    Value mapping;
    unsigned next; // The position of the argument that an unnamed field takes.
    TextBuilder builder;
} Formatter;

// Copies `format`, but has `fill` replace each match of `pattern`. A match that is a doubled character, as
// `%%` is, stands for that character.
static Value fill_in(Formatter formatter, const Text *format, const char *pattern,
                     void (*fill)(Formatter *, const GMatchInfo *)) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    formatter.builder = text_builder();
    formatter.python->machine->memory.steps += STEPS_PER_PATTERN;
    int copied = 0;
    g_regex_match_full(regex, format->bytes, (gssize)format->length, 0, 0, &match, NULL);
    for (; g_match_info_matches(match) && machine_step(formatter.python->machine);
         g_match_info_next(match, NULL)) {
        int begin = 0, end = 0;
        g_match_info_fetch_pos(match, 0, &begin, &end);
        const bool is_doubled = end - begin == 2 && format->bytes[begin] == format->bytes[begin + 1];
        text_append(&formatter.builder, format, (size_t)copied, (size_t)(begin + is_doubled - copied));
        if (!is_doubled)
            fill(&formatter, match);
        copied = end;
    }
    text_append(&formatter.builder, format, (size_t)copied, format->length - (size_t)copied);
    const Value result = py_built(formatter.python, &formatter.builder);
    text_builder_clear(&formatter.builder);
    return result;
}

// Empty if the group took no part in the match.
static const char *group(const Formatter *formatter, const GMatchInfo *match, int number) {
    char *text = g_match_info_fetch(match, number);
    return text ? arena_own(formatter->python->arena, text, g_free) : "";
}

static Value named_value(Formatter *formatter, const char *name) {
    const Value keyword = py_keyword(&formatter->args, name);
    return py_is_absent(keyword)
               ? py_lookup(formatter->python, formatter->mapping, py_str(formatter->python, name))
               : keyword;
}

static void fill_percent(Formatter *formatter, const GMatchInfo *match) {
    const char *name = group(formatter, match, 1);
    const char *specification = group(formatter, match, 2);
    const Value value =
        *name ? named_value(formatter, name) : py_arg(&formatter->args, formatter->next++, NULL);
    if (strchr(specification, '*'))
        formatter->args = (PyArgs){0};
    if (g_str_equal(specification, "i") || g_str_equal(specification, "u"))
        specification = "d";
    py_append_formatted(formatter->python, value, g_str_equal(specification, "s") ? "" : specification,
                        &formatter->builder);
}

Value py_percent(Python *python, const Text *format, Value operand) {
    const PyObject *object = py_object(python, operand);
    Formatter formatter = {.python = python, .mapping = operand};
    // A hole may hide a field, and so shift all that follow.
    if (text_is_complete(format))
        formatter.args.positional =
            object->sort == SORT_TUPLE ? object->items : (PyItems){&operand, 1, false};
    return fill_in(formatter, format, "%(?:\\(([^)]*)\\))?([-#0 +*.\\d]*[hlL]?.)", fill_percent);
}

static void fill_braces(Formatter *formatter, const GMatchInfo *match) {
    const char *name = group(formatter, match, 1);
    const char *rest = group(formatter, match, 2);
    Value value = py_keyword(&formatter->args, name);
    if (!*name || g_ascii_isdigit(*name))
        value = py_arg(&formatter->args, *name ? (unsigned)strtoul(name, NULL, 10) : formatter->next++, NULL);
    if (strchr(rest, '{'))
        formatter->args = (PyArgs){0};
    py_append_formatted(formatter->python, value, *rest == ':' ? rest + 1 : rest, &formatter->builder);
}

Value py_str_format(Python *python, const PyArgs *args) {
    const Formatter formatter = {.python = python, .args = py_args_after(args, 1)};
    return fill_in(formatter, py_text(python, py_first(args)),
                   "\\{\\{|\\}\\}|\\{(\\w*)((?:[^{}]|\\{[^{}]*\\})*)\\}", fill_braces);
}

static void fill_dollar(Formatter *formatter, const GMatchInfo *match) {
    py_append_formatted(formatter->python, named_value(formatter, group(formatter, match, 1)), "",
                        &formatter->builder);
}

Value py_substitute(Python *python, const PyArgs *args) {
    const Formatter formatter = {.python = python, .args = *args, .mapping = py_arg(args, 1, NULL)};
    return fill_in(formatter, py_text(python, py_first(args)), "\\$\\$|\\$(?|(\\w+)|\\{(\\w+)\\})",
                   fill_dollar);
}
