#include "cli/fix/arms.h"

#include "analyzer/frontend/lexer.h"

// Each arm costs two analyses for each fix.
enum { MAX_COMBINATIONS = 32, MAX_ARMS = 64 };

// A macro that conditionals test.
typedef struct {
    const char *name;
    GArray *values; // Of int64_t: 1, and those at and beside the numbers that it is compared with.
    bool is_in_body;
} MacroSwitch;

static MacroSwitch *switch_named(Arena *arena, GPtrArray *switches, const char *name) {
    for (unsigned i = 0; i < switches->len; i++)
        if (g_str_equal(((const MacroSwitch *)switches->pdata[i])->name, name))
            return switches->pdata[i];
    const MacroSwitch added = {arena_strdup(arena, name), arena_array(arena, sizeof(int64_t)), false};
    g_array_append_vals(added.values, &(int64_t){1}, 1);
    g_ptr_array_add(switches, arena_copy(arena, &added, 1, sizeof added));
    return switches->pdata[switches->len - 1];
}

static void add_value(MacroSwitch *macro, int64_t value) {
    for (unsigned i = 0; i < macro->values->len; i++)
        if (g_array_index(macro->values, int64_t, i) == value)
            return;
    g_array_append_val(macro->values, value);
}

// `#ifndef N` and `#define N` guard a header or give a default, and choose between no code.
static bool gives_default(Token directive, GString *buffer) {
    const Token name = lex_next(directive), define = lex_next(lex_next(name));
    return token_is(directive, "ifndef") && token_is(define, "define") &&
           token_is(lex_next(define), token_spelling(name, buffer));
}

static void read_condition(Arena *arena, GPtrArray *switches, Token directive, bool is_in_body,
                           GString *buffer) {
    for (Token name = lex_next(directive); token_continues_line(name); name = lex_next(name)) {
        if (name.kind != TOKEN_IDENTIFIER || token_is(name, "defined"))
            continue;
        MacroSwitch *macro = switch_named(arena, switches, token_spelling(name, buffer));
        macro->is_in_body |= is_in_body;
        if (token_is(directive, "if") || token_is(directive, "elif"))
            add_value(macro, 0);
        for (Token number = lex_next(directive); token_continues_line(number); number = lex_next(number)) {
            if (number.kind != TOKEN_NUMBER)
                continue;
            const int64_t value = MIN(g_ascii_strtoll(token_spelling(number, buffer), NULL, 0), INT32_MAX);
            add_value(macro, value);
            add_value(macro, value + 1);
        }
    }
}

static GPtrArray *find_switches(Arena *arena, const GPtrArray *sources) {
    static const char *const conditionals[] = {"if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", NULL};
    GPtrArray *switches = arena_ptr_array(arena);
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (unsigned i = 0; i < sources->len; i++) {
        int depth = 0;
        for (Token token = lex_first(((const Source *)sources->pdata[i])->text, LANGUAGE_OPENCL);
             token.kind != TOKEN_END; token = lex_next(token)) {
            depth += token_nesting(token);
            if (!token_starts_directive(token))
                continue;
            const Token directive = lex_next(token);
            if (g_strv_contains(conditionals, token_spelling(directive, buffer)) &&
                !gives_default(directive, buffer))
                read_condition(arena, switches, directive, depth > 0, buffer);
            token = lex_last_on_line(token);
        }
    }
    return switches;
}

// `choices` has one for each switch: 0 leaves it as the build has it, 1 undefines it, and the rest are its
// values.
static void add_arm(Arena *arena, GArray *arms, const GPtrArray *switches, const unsigned *choices) {
    GPtrArray *flags = arena_ptr_array(arena);
    bool changes_body = false;
    for (unsigned i = 0; i < switches->len; i++) {
        const MacroSwitch *macro = switches->pdata[i];
        changes_body |= choices[i] && macro->is_in_body;
        if (choices[i])
            g_ptr_array_add(flags, arena_printf(arena, "-U%s", macro->name));
        if (choices[i] > 1)
            g_ptr_array_add(flags, arena_printf(arena, "-D%s=%" G_GINT64_FORMAT, macro->name,
                                                g_array_index(macro->values, int64_t, choices[i] - 2)));
    }
    g_ptr_array_add(flags, NULL);
    g_array_append_val(arms, ((Arm){(const char *const *)flags->pdata, changes_body}));
}

static unsigned choice_count(const GPtrArray *switches, unsigned index) {
    return ((const MacroSwitch *)switches->pdata[index])->values->len + 1;
}

GArray *arms_list(Arena *arena, const GPtrArray *sources) {
    const GPtrArray *switches = find_switches(arena, sources);
    GArray *arms = arena_array(arena, sizeof(Arm));
    unsigned *choices = ARENA_ARRAY(arena, unsigned, switches->len);
    uint64_t combinations = switches->len > 0;
    for (unsigned i = 0; i < switches->len; i++)
        combinations = MIN(combinations * choice_count(switches, i), MAX_COMBINATIONS + 1);

    // Every combination, if they are few.
    for (uint64_t number = 0; combinations <= MAX_COMBINATIONS && number < combinations; number++) {
        uint64_t rest = number;
        for (unsigned i = 0; i < switches->len; rest /= choice_count(switches, i++))
            choices[i] = (unsigned)(rest % choice_count(switches, i)) + 1;
        add_arm(arena, arms, switches, choices);
    }
    if (combinations <= MAX_COMBINATIONS)
        return arms;

    // Else each setting alone, and for nested conditionals all the switches on at once.
    for (unsigned i = 0; i < switches->len; choices[i++] = 0)
        for (choices[i] = 1; choices[i] <= choice_count(switches, i); choices[i]++) {
            if (arms->len == MAX_ARMS)
                return NULL;
            add_arm(arena, arms, switches, choices);
        }
    for (unsigned i = 0; i < switches->len; i++)
        choices[i] = 2;
    add_arm(arena, arms, switches, choices);
    return arms;
}
