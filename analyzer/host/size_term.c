// Terms are compared by evaluating them, so that each overrun comes with values that have it, and so that
// division, remainders and masks need no algebra.
#include "analyzer/host/size_term.h"

#include "analyzer/ir/eval.h"

#include <inttypes.h>

enum { MAX_SYMBOLS = 6, TRIAL_VALUES = 5 };

#define LARGEST_VALUE ((int64_t)1 << 48)

// A host may guard against any of these, so an overrun must hold for them all. An offset may well be 0.
static const int64_t any_values[TRIAL_VALUES] = {1, 0, 2, 64, INT32_MAX};
// Rounding up provides for sizes that are above a group's, and are no multiple of anything.
static const int64_t awkward_values[TRIAL_VALUES] = {263, 0, 1031, 4099, INT32_MAX};

typedef enum { BITWISE = 1, SUM, PRODUCT } SizePrecedence;

typedef struct {
    const char *text;
    SizePrecedence precedence;
} SizeOperator;

static const SizeOperator operators[] = {
    [BINARY_AND] = {"&", BITWISE}, [BINARY_SHL] = {"<<", BITWISE}, [BINARY_SHR] = {">>", BITWISE},
    [BINARY_ADD] = {"+", SUM},     [BINARY_SUB] = {"-", SUM},      [BINARY_MUL] = {"*", PRODUCT},
    [BINARY_DIV] = {"/", PRODUCT}, [BINARY_REM] = {"%", PRODUCT},
};

bool size_term_has_operator(BinaryOp op) {
    return op < G_N_ELEMENTS(operators) && operators[op].text;
}

static const char *name_of(const SizeTerm *symbol) {
    return symbol->name ? symbol->name : "size";
}

static void print(GString *out, const SizeTerm *term, unsigned outer_precedence) {
    switch (term->kind) {
    case SIZE_CONSTANT:
        if (term->constant > INT32_MAX && term->constant <= UINT32_MAX)
            g_string_append_printf(out, "%#" PRIx64, (uint64_t)term->constant); // A mask.
        else
            g_string_append_printf(out, "%" PRId64, term->constant);
        break;
    case SIZE_SYMBOL:
        g_string_append(out, name_of(term));
        break;
    case SIZE_OPERATION: {
        const SizeOperator *op = &operators[term->operation.op];
        const bool needs_brackets = op->precedence < outer_precedence;
        g_string_append(out, needs_brackets ? "(" : "");
        // Few readers know that `+` binds more tightly than `&`.
        print(out, term->operation.lhs, op->precedence < SUM ? PRODUCT : op->precedence);
        g_string_append_printf(out, " %s ", op->text);
        print(out, term->operation.rhs, op->precedence + 1);
        g_string_append(out, needs_brackets ? ")" : "");
        break;
    }
    }
}

char *size_term_text(const SizeTerm *term) {
    GString *out = g_string_new(NULL);
    print(out, term, 0);
    return g_string_free(out, FALSE);
}

typedef struct {
    const SizeTerm *symbols[MAX_SYMBOLS];
    int64_t values[MAX_SYMBOLS];
    unsigned count;
} Valuation;

// `valuation->count` if it is not there.
static unsigned position_of(const Valuation *valuation, const SizeTerm *symbol) {
    unsigned position = 0;
    while (position < valuation->count && valuation->symbols[position]->symbol != symbol->symbol)
        position++;
    return position;
}

// False if there are too many.
static bool add_symbols(Valuation *valuation, const SizeTerm *term) {
    if (term->kind == SIZE_OPERATION)
        return add_symbols(valuation, term->operation.lhs) && add_symbols(valuation, term->operation.rhs);
    if (term->kind == SIZE_CONSTANT || position_of(valuation, term) < valuation->count)
        return true;
    if (valuation->count == MAX_SYMBOLS)
        return false;
    valuation->symbols[valuation->count++] = term;
    return true;
}

// Adds the steps that sizes are rounded to.
static bool add_divisors(Valuation *valuation, const SizeTerm *term) {
    if (term->kind != SIZE_OPERATION)
        return true;
    const bool divides = term->operation.op == BINARY_DIV || term->operation.op == BINARY_REM;
    return add_divisors(valuation, term->operation.lhs) &&
           (divides ? add_symbols : add_divisors)(valuation, term->operation.rhs);
}

static bool is_sum(const SizeTerm *term) {
    return term->kind == SIZE_OPERATION &&
           (term->operation.op == BINARY_ADD || term->operation.op == BINARY_SUB);
}

// As `(n + 63) / 64`, `(n + 63) & ~63`, `n / 64 + 1` and `n + 64 - n % 64` do. `n / 4` provides for nothing.
static bool rounds_up(const SizeTerm *term, bool is_in_sum) {
    if (term->kind != SIZE_OPERATION)
        return false;
    const BinaryOp op = term->operation.op;
    const bool drops_digits = op == BINARY_DIV || op == BINARY_REM || op == BINARY_SHR || op == BINARY_AND;
    return (drops_digits && (is_in_sum || is_sum(term->operation.lhs))) ||
           rounds_up(term->operation.lhs, is_sum(term)) || rounds_up(term->operation.rhs, is_sum(term));
}

// False for a negative or a huge value, where the host's types, which are not kept, would matter.
static bool evaluate(const SizeTerm *term, const Valuation *valuation, int64_t *value) {
    if (term->kind != SIZE_OPERATION) {
        *value =
            term->kind == SIZE_CONSTANT ? term->constant : valuation->values[position_of(valuation, term)];
        return true;
    }
    Scalar lhs = {0}, rhs = {0}, result = {0};
    if (!evaluate(term->operation.lhs, valuation, &lhs.i) ||
        !evaluate(term->operation.rhs, valuation, &rhs.i) ||
        (term->operation.op == BINARY_MUL && __builtin_mul_overflow(lhs.i, rhs.i, value)) ||
        !eval_binary(term->operation.op, type_int(sizeof(int64_t), true), lhs, rhs, &result))
        return false;
    *value = result.i;
    return result.i >= 0 && result.i <= LARGEST_VALUE;
}

static char *describe(const Valuation *valuation) {
    GString *out = g_string_new(NULL);
    for (unsigned i = 0; i < valuation->count; i++)
        g_string_append_printf(out, "%s%s = %" PRId64, i ? ", " : "", name_of(valuation->symbols[i]),
                               valuation->values[i]);
    return g_string_free(out, FALSE);
}

bool size_term_overruns(const SizeTerm *offset, const SizeTerm *size, const SizeTerm *room,
                        SizeWitness *witness) {
    Valuation valuation = {0};
    if (!add_symbols(&valuation, room) || (valuation.count > 0 && !add_divisors(&valuation, size)))
        return false;
    const unsigned known_to_room = valuation.count;
    if (!add_symbols(&valuation, size) || !add_symbols(&valuation, offset))
        return false;
    // A size that the room does not follow may be small, however it is rounded.
    const bool is_rounded =
        valuation.count == known_to_room && (rounds_up(size, false) || rounds_up(room, false));
    const int64_t *values = is_rounded ? awkward_values : any_values;

    unsigned trial_count = 1;
    for (unsigned i = 0; i < valuation.count; i++)
        trial_count *= TRIAL_VALUES;
    Valuation first = {0};
    for (unsigned trial = 0; trial < trial_count; trial++) {
        bool is_tried = true;
        for (unsigned i = 0, digits = trial; i < valuation.count; i++, digits /= TRIAL_VALUES) {
            valuation.values[i] = values[digits % TRIAL_VALUES];
            // One size may be the step that another is rounded to, and is then no multiple of it.
            for (unsigned j = 0; is_rounded && j < i; j++)
                is_tried &= valuation.values[i] == 0 || valuation.values[i] != valuation.values[j];
        }
        int64_t start = 0, bytes = 0, available = 0;
        // No buffer and no transfer may be empty.
        if (!is_tried || !evaluate(offset, &valuation, &start) || !evaluate(size, &valuation, &bytes) ||
            !evaluate(room, &valuation, &available) || bytes <= 0 || available <= 0)
            continue;
        if (start + bytes <= available)
            return false;
        if (first.count == 0) {
            first = valuation;
            *witness = (SizeWitness){.end = start + bytes, .room = available};
        }
    }
    witness->values = first.count > 0 ? describe(&first) : NULL;
    return witness->values;
}
