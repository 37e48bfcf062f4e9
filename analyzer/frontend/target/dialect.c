#include "analyzer/frontend/target/dialect.h"

DialectScan dialect_scan_start(const char *text) {
    DialectScan scan = {.token = lex_first("", LANGUAGE_OPENCL), .next = lex_first(text, LANGUAGE_OPENCL)};
    dialect_scan_step(&scan);
    return scan;
}

void dialect_scan_step(DialectScan *scan) {
    scan->previous = scan->token;
    const Token token = scan->token = scan->next;
    scan->next = lex_next(token);
    if (token.starts_line)
        scan->is_in_directive = token_starts_directive(token);
    if (scan->is_in_directive)
        return;
    if (token.kind == TOKEN_IDENTIFIER) {
        scan->opens_struct |= (*token.begin == 's' && token_is(token, "struct")) ||
                              (*token.begin == 'u' && token_is(token, "union"));
    } else if (token.kind == TOKEN_PUNCTUATOR) {
        const char mark = *token.begin;
        scan->braces = MAX(scan->braces + (mark == '{') - (mark == '}'), 0);
        scan->brackets = MAX(scan->brackets + (mark == '(') - (mark == ')'), 0);
        if (mark == '{' && scan->opens_struct && !scan->members_at)
            scan->members_at = scan->braces;
        if (scan->braces < scan->members_at)
            scan->members_at = 0;
        scan->opens_struct = false;
    }
}

// Nowhere else does a parenthesis follow a string.
const char *dialect_constraint(const DialectScan *scan) {
    if (scan->token.kind != TOKEN_STRING || *scan->token.begin != '"' || *scan->next.begin != '(')
        return NULL;
    const char *letter = scan->token.begin + 1 + strspn(scan->token.begin + 1, "=+&");
    return g_ascii_islower(*letter) && letter[1] == '"' ? letter : NULL;
}

// A type and a name follow it, whereas a `channel` of the program's own has only a name after it.
const char *dialect_keyword(const DialectScan *scan) {
    if (scan->braces > 0 || scan->brackets > 0 || scan->next.kind != TOKEN_IDENTIFIER ||
        !(token_is(scan->token, "channel") || token_is(scan->token, "pipe")) ||
        (scan->previous.kind == TOKEN_IDENTIFIER && !scan->token.starts_line) || scan->is_in_directive ||
        lex_next(scan->next).kind != TOKEN_IDENTIFIER)
        return NULL;
    const char *word = *scan->token.begin == 'c' ? WORD_CHANNEL : WORD_PROGRAM_PIPE;
    return (size_t)(scan->token.end - scan->token.begin) == strlen(word) ? word : NULL;
}

bool dialect_may_declare(const DialectScan *scan) {
    if (scan->is_in_directive)
        return token_is(scan->previous, "define");
    return scan->brackets == 0 && (scan->braces == 0 || scan->members_at) &&
           scan->next.kind == TOKEN_PUNCTUATOR && strchr("(;,[=", *scan->next.begin);
}

bool dialect_is_bare_use(const DialectScan *scan) {
    return !scan->is_in_directive && scan->braces == 0 && scan->brackets == 0 && scan->token.starts_line &&
           g_ascii_isupper(*scan->token.begin) && (*scan->next.begin == '(' || *scan->next.begin == ';');
}

static bool is_high_lane(const DialectScan *scan, const ProgramWords *words) {
    const char *name = scan->token.begin;
    return scan->token.end - name == 2 && name[0] == 's' && name[1] >= 'g' && name[1] <= 'v' &&
           token_is(scan->previous, ".") &&
           !g_hash_table_contains(words->declared, (char[]){name[0], name[1], '\0'});
}

const char *dialect_respell(Arena *arena, const Dialect *dialect, const char *text, size_t length) {
    const Target *target = dialect->target;
    const ProgramWords *words = dialect->words;
    const bool has_lanes = program_has_word(words, WORD_WIDE_VECTORS) &&
                           target_has_extension(target, "cl_qcom_extra_vector_types");
    const bool has_channels =
        (program_has_word(words, WORD_CHANNEL) || program_has_word(words, WORD_PROGRAM_PIPE)) &&
        target_has_extension(target, "cl_intel_channels");
    if (!has_lanes && !has_channels && !strpbrk(words->constraints, target->asm_constraints))
        return text;
    char *respelt = arena_copy(arena, text, length + 1, 1);
    for (DialectScan scan = dialect_scan_start(text); scan.token.kind != TOKEN_END;
         dialect_scan_step(&scan)) {
        const char *constraint = dialect_constraint(&scan);
        if (constraint && strchr(target->asm_constraints, *constraint))
            respelt[constraint - text] = 'r';
        else if ((has_lanes && is_high_lane(&scan, words)) || (has_channels && dialect_keyword(&scan)))
            respelt[scan.token.begin - text] = '$';
    }
    return memcmp(respelt, text, length) == 0 ? text : respelt;
}
