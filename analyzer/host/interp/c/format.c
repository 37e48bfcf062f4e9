// `printf` formats. What is not known, or not understood, becomes a hole.
#include "analyzer/host/interp/c/libc.h"
#include "analyzer/ir/eval.h"

#include <string.h>

enum { MAX_NUMBER_LENGTH = 128, MAX_OPTIONS_LENGTH = 6 };

typedef struct {
    const char *options; // Flags, width and precision.
    size_t options_length;
    char letter;
    const char *end;
} Conversion;

static Conversion read_conversion(const char *percent) {
    Conversion conversion = {.options = percent + 1,
                             .options_length = strspn(percent + 1, "-+ #0123456789.")};
    const char *letter = conversion.options + conversion.options_length;
    letter += strspn(letter, "hlLjzt");
    conversion.letter = *letter;
    conversion.end = *letter ? letter + 1 : letter;
    return conversion;
}

// The C library takes as long as a width or a precision asks, however little room it is given.
static bool has_small_width(const Conversion *conversion) {
    for (size_t i = 0; i < conversion->options_length; i++)
        if (g_ascii_isdigit(conversion->options[i]) &&
            g_ascii_strtoull(conversion->options + i, NULL, 10) >= MAX_NUMBER_LENGTH)
            return false;
    return true;
}

// The format that reaches the C library is built here, from a checked letter and nothing but flags and
// digits.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
static bool print_number(char *buffer, const Conversion *conversion, const Type *type, Scalar number) {
    const bool is_real = strchr("feEgG", conversion->letter);
    const bool is_signed = strchr("di", conversion->letter);
    if (conversion->options_length > MAX_OPTIONS_LENGTH || !has_small_width(conversion) ||
        !arithmetic_type(type) || is_real != (type->kind == TYPE_FLOAT))
        return false;
    g_autofree char *format = g_strdup_printf("%%%.*s%s%c", (int)conversion->options_length,
                                              conversion->options, is_real ? "" : "ll", conversion->letter);
    int length = -1;
    if (is_real)
        length = g_snprintf(buffer, MAX_NUMBER_LENGTH, format, number.f);
    else if (is_signed || strchr("uxXo", conversion->letter))
        length = g_snprintf(buffer, MAX_NUMBER_LENGTH, format,
                            (long long)scalar_normalize(type_int(type->size, is_signed), number).i);
    return length >= 0 && length < MAX_NUMBER_LENGTH;
}
#pragma GCC diagnostic pop

static void append_argument(Machine *machine, const Call *call, unsigned position,
                            const Conversion *conversion, TextBuilder *builder) {
    const Value value = call->args[position];
    const Expr *expr = call->expr->call.args[position];
    const bool is_number = value.kind == VALUE_NUMBER;
    char buffer[MAX_NUMBER_LENGTH] = {0};
    if (conversion->letter == 's' && conversion->options_length == 0) {
        memory_read_string(&machine->memory, value, UNBOUNDED, builder);
    } else if (conversion->letter == 'c' && conversion->options_length == 0 && is_number) {
        buffer[0] = (char)value.number.u;
        text_append_computed(builder, buffer, 1, expr->loc);
    } else if (is_number && print_number(buffer, conversion, expr->type, value.number)) {
        text_append_computed(builder, buffer, strlen(buffer), expr->loc);
    } else {
        text_append_hole(builder);
    }
}

void libc_format(Machine *machine, const Call *call, unsigned position, TextBuilder *builder) {
    g_auto(TextBuilder) format_builder = text_builder();
    memory_read_string(&machine->memory, call->args[position++], UNBOUNDED, &format_builder);
    const Text format = text_view(&format_builder);
    memory_examine(&machine->memory, format.bytes, format.length);
    for (const char *at = format.bytes; *at;) {
        const size_t plain = strcspn(at, "%" TEXT_HOLE);
        text_append(builder, &format, (size_t)(at - format.bytes), plain);
        at += plain;
        if (!*at)
            return;
        const Conversion conversion = read_conversion(at);
        if (*at == '%' && conversion.letter == '%') {
            text_append(builder, &format, (size_t)(at - format.bytes), 1);
        } else if (*at == '%' && g_ascii_isalpha(conversion.letter) && position < call->count) {
            append_argument(machine, call, position++, &conversion, builder);
        } else {
            text_append_hole(builder); // From here on, the arguments cannot be paired with conversions.
            return;
        }
        at = conversion.end;
    }
}
