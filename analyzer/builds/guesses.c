#include "analyzer/builds/guesses.h"

// A size that groups and tiles commonly have comes first.
#define NUMBERS "16 4 256 8 2 1 64 1024"
#define TYPES "float int float4 int4 float2 uint"

typedef struct {
    Arena *arena;
    const char *name;
    GArray *guesses;
} GuessList;

static void add(const GuessList *list, const char *parameters, const char *value, GuessKind kind) {
    const MacroGuess guess = {arena_printf(list->arena, "%s%s=%s", list->name, parameters, value), kind};
    g_array_append_val(list->guesses, guess);
}

static void add_words(const GuessList *list, const char *words, GuessKind kind) {
    g_auto(GStrv) values = g_strsplit(words, " ", -1);
    for (char **value = values; *value; value++)
        add(list, "", *value, kind);
}

typedef struct {
    Token before, after;
} MacroUse;

// The first use in code, or else in the body of a macro.
static MacroUse find_use(const ProgramText *program, const char *name) {
    MacroUse in_macro = {0};
    for (unsigned i = program->files->len; i-- > 0;) {
        const KernelText *file = program->files->pdata[i];
        Token before = {0}, directive = {0};
        for (Token token = lex_first(g_hash_table_contains(file->words, name) ? file->source->text : "",
                                     LANGUAGE_OPENCL);
             token.kind != TOKEN_END; before = token, token = lex_next(token)) {
            if (token.starts_line)
                directive = token_starts_directive(token) ? lex_next(token) : (Token){0};
            if (token.kind != TOKEN_IDENTIFIER || !token_is(token, name))
                continue;
            if (directive.kind == TOKEN_END)
                return (MacroUse){before, lex_next(token)};
            if (token_is(directive, "define") && before.begin != directive.begin &&
                in_macro.before.kind == TOKEN_END)
                in_macro =
                    (MacroUse){before, token_continues_line(lex_next(token)) ? lex_next(token) : (Token){0}};
        }
    }
    return in_macro;
}

static bool is_one_of(Token token, const char *const *words) {
    while (*words && !(token.kind != TOKEN_END && token_is(token, *words)))
        words++;
    return *words;
}

#define IS_ONE_OF(token, ...) is_one_of(token, (const char *const[]){__VA_ARGS__, NULL})

static bool is_used_as_type(MacroUse use) {
    const Token next = use.after.kind != TOKEN_END ? lex_next(use.after) : use.after;
    const bool is_cast = IS_ONE_OF(use.before, "(") && IS_ONE_OF(use.after, ")") &&
                         (next.kind == TOKEN_IDENTIFIER || next.kind == TOKEN_NUMBER || IS_ONE_OF(next, "("));
    return use.after.kind == TOKEN_IDENTIFIER || is_cast ||
           (IS_ONE_OF(use.after, "*") && IS_ONE_OF(next, ")")) ||
           IS_ONE_OF(use.before, "global", "__global", "local", "__local", "constant", "__constant", "const",
                     "private", "__private", "typedef");
}

static void add_bodies(const GuessList *list, Token open) {
    g_autoptr(GString) parameters = g_string_new("(");
    unsigned count = !token_is(lex_next(open), ")");
    int depth = 0;
    for (Token token = open; token.kind != TOKEN_END && (depth += token_nesting(token)) > 0;
         token = lex_next(token))
        count += depth == 1 && token_is(token, ",");
    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(parameters, "%sx%u", i ? "," : "", i);
    g_string_append_c(parameters, ')');
    if (count > 0)
        add(list, parameters->str, "(x0)", GUESS_BODY);
    add(list, parameters->str, "0", GUESS_BODY);
    add(list, parameters->str, "", GUESS_BODY);
}

// `real4` is likely a vector of four.
static void add_types(const GuessList *list) {
    const char *digits = list->name + strlen(list->name);
    while (digits > list->name && g_ascii_isdigit(digits[-1]))
        digits--;
    if (g_strv_contains((const char *const[]){"2", "3", "4", "8", "16", NULL}, digits))
        add(list, "", arena_printf(list->arena, "float%s", digits), GUESS_TEXT);
    // Most code would compile with a float index too, and mean something else.
    if (g_regex_match_simple("(?i)index|idx|size|dim|count|offset|(^|_)u?int", list->name, G_REGEX_RAW, 0))
        add(list, "", "int", GUESS_TEXT);
    add_words(list, TYPES, GUESS_TEXT);
}

static void add_pasted(const GuessList *list, const char *pasted) {
    g_autofree char *stem = g_strndup(pasted, strstr(pasted, list->name) - pasted);
    if (g_str_has_suffix(stem, "_image"))
        add_words(list, "f i ui", GUESS_TEXT);
    else if (*stem && !g_str_has_suffix(stem, "_"))
        add_words(list, "4 2 8 16", GUESS_TEXT); // The width of a vector.
    add_words(list, "float int uint", GUESS_TEXT);
}

GArray *guesses_for(Arena *arena, const ProgramText *program, const char *name, const char *pasted,
                    unsigned ordinal) {
    const GuessList list = {arena, name, arena_array(arena, sizeof(MacroGuess))};
    const MacroUse use = find_use(program, name);
    if (pasted) {
        add_pasted(&list, pasted);
    } else if (IS_ONE_OF(use.after, "(")) {
        add_bodies(&list, use.after);
    } else if (IS_ONE_OF(use.before, "case")) {
        add(&list, "", arena_printf(arena, "%u", 1000 + ordinal), GUESS_NUMBER);
    } else if (is_used_as_type(use)) {
        add_types(&list);
        add(&list, "", "", GUESS_TEXT); // A qualifier, such as `inline`.
        add_words(&list, "16", GUESS_NUMBER);
    } else {
        add_words(&list, NUMBERS, GUESS_NUMBER);
        if (IS_ONE_OF(use.before, "="))
            g_array_insert_val(
                list.guesses, 1,
                ((MacroGuess){arena_printf(arena, "%s={1,1,1,1,1,1,1,1}", name), GUESS_NUMBER}));
        add_words(&list, "float", GUESS_TEXT);
        if (IS_ONE_OF(use.before, "(", ","))
            g_array_insert_val(list.guesses, 1,
                               ((MacroGuess){arena_printf(arena, "%s=(float4)(1)", name), GUESS_NUMBER}));
    }
    return list.guesses;
}
