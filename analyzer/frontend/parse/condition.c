// Precedence climbing, over the operators that conditions use. Any other operator ends the expression.
#include "analyzer/frontend/parse/condition.h"

#include "analyzer/ir/eval.h"

enum { MAX_DEPTH = 256 }; // Clang's own limit on brackets.

typedef struct {
    Token token;
    const ConditionMacros *macros;
    unsigned depth;
    unsigned skipping; // How many operators around have no need of this operand.
} ConditionReader;

typedef struct {
    int64_t value;
    Token undefined; // The macro that it is, if that is not defined. Else TOKEN_END.
} ConditionValue;

static bool accept(ConditionReader *reader, const char *spelling) {
    const bool is_there = token_continues_line(reader->token) && token_is(reader->token, spelling);
    if (is_there)
        reader->token = lex_next(reader->token);
    return is_there;
}

static void suggest(const ConditionReader *reader, Token macro, int64_t value) {
    if (macro.kind == TOKEN_END || reader->skipping)
        return;
    g_autofree char *name = g_strndup(macro.begin, macro.end - macro.begin);
    reader->macros->suggest(name, value, reader->macros->data);
}

static ConditionValue read_macro(ConditionReader *reader) {
    const Token macro = reader->token;
    reader->token = lex_next(macro);
    g_autofree char *name = g_strndup(macro.begin, macro.end - macro.begin);
    int64_t value = 0;
    if (reader->macros->look_up(name, &value, reader->macros->data))
        return (ConditionValue){.value = value};
    suggest(reader, macro, 1);
    return (ConditionValue){.undefined = macro};
}

static bool read_defined(ConditionReader *reader) {
    const bool has_brackets = accept(reader, "(");
    const bool is_defined =
        token_continues_line(reader->token) && read_macro(reader).undefined.kind == TOKEN_END;
    if (has_brackets)
        accept(reader, ")");
    return is_defined;
}

static ConditionValue read_expression(ConditionReader *reader, int least_precedence);

static ConditionValue read_operand(ConditionReader *reader) {
    bool is_negated = false, is_truth = false;
    for (; accept(reader, "!"); is_truth = true)
        is_negated = !is_negated;
    const Token first = reader->token;
    ConditionValue result = {0};
    if (!token_continues_line(first) || reader->depth >= MAX_DEPTH)
        return result;
    if (accept(reader, "(")) {
        reader->depth++;
        result = read_expression(reader, 0);
        reader->depth--;
        accept(reader, ")");
    } else if (accept(reader, "defined")) {
        result.value = read_defined(reader);
    } else if (first.kind != TOKEN_IDENTIFIER) {
        result.value = g_ascii_strtoll(first.begin, NULL, 0);
        reader->token = lex_next(first);
    } else if (token_is(lex_next(first), "(") && token_continues_line(lex_next(first))) {
        reader->token = lex_next(first);
        for (int open = 0; token_continues_line(reader->token) && !result.value;
             reader->token = lex_next(reader->token))
            result.value = (open += token_nesting(reader->token)) == 0;
    } else {
        result = read_macro(reader);
    }
    return is_truth ? (ConditionValue){.value = (result.value != 0) != is_negated} : result;
}

static ConditionValue read_expression(ConditionReader *reader, int least_precedence) {
    enum { OR = 1, AND, BITS, EQUALITY, ORDER, SHIFT, SUM, PRODUCT };
    static const struct {
        const char *spelling;
        int precedence;
        BinaryOp op;
    } operators[] = {
        {"||", OR, BINARY_LOGICAL_OR}, {"&&", AND, BINARY_LOGICAL_AND}, {"|", BITS, BINARY_OR},
        {"&", BITS, BINARY_AND},       {"==", EQUALITY, BINARY_EQ},     {"!=", EQUALITY, BINARY_NE},
        {"<", ORDER, BINARY_LT},       {"<=", ORDER, BINARY_LE},        {">", ORDER, BINARY_GT},
        {">=", ORDER, BINARY_GE},      {"<<", SHIFT, BINARY_SHL},       {">>", SHIFT, BINARY_SHR},
        {"+", SUM, BINARY_ADD},        {"-", SUM, BINARY_SUB},          {"*", PRODUCT, BINARY_MUL},
        {"/", PRODUCT, BINARY_DIV},    {"%", PRODUCT, BINARY_REM},
    };
    ConditionValue left = read_operand(reader);
    for (;;) {
        size_t i = 0;
        while (i < G_N_ELEMENTS(operators) &&
               (operators[i].precedence < least_precedence || !accept(reader, operators[i].spelling)))
            i++;
        if (i == G_N_ELEMENTS(operators))
            return left;
        const int precedence = operators[i].precedence;
        const bool is_settled = precedence <= AND && (left.value != 0) == (precedence == OR);
        reader->skipping += is_settled;
        const int64_t right = read_expression(reader, precedence + 1).value;
        reader->skipping -= is_settled;
        if (precedence <= AND) {
            left = (ConditionValue){.value = (is_settled ? left.value : right) != 0};
            continue;
        }
        const BinaryOp op = operators[i].op;
        const bool is_strict = op == BINARY_NE || op == BINARY_LT || op == BINARY_GT;
        if (binary_is_comparison(op))
            suggest(reader, left.undefined, right + (is_strict && right < INT64_MAX));
        Scalar result = {0};
        eval_binary(op, type_int(sizeof(int64_t), true), (Scalar){.i = left.value}, (Scalar){.i = right},
                    &result);
        left = (ConditionValue){.value = result.i};
    }
}

int64_t condition_value_after(Token token, const ConditionMacros *macros) {
    ConditionReader reader = {.token = lex_next(token), .macros = macros, .skipping = 1};
    return token_continues_line(reader.token) ? read_expression(&reader, 0).value : 1;
}

bool condition_holds(Token directive, const ConditionMacros *macros) {
    ConditionReader reader = {.token = lex_next(directive), .macros = macros};
    if (token_is(directive, "else"))
        return true;
    if (token_is(directive, "if") || token_is(directive, "elif"))
        return read_expression(&reader, 0).value != 0;
    return read_defined(&reader) == (token_is(directive, "ifdef") || token_is(directive, "elifdef"));
}
