// A declaration has one type and one name. So of the words that stand in a row, any others are macros.
// A word is taken for a macro only where clang found an error, which rules out those that it could expand.
#include "analyzer/frontend/parse/name_uses.h"

#include "analyzer/frontend/lexer.h"

enum {
    MAX_WORDS = 8,        // In the head of a declaration.
    MAX_LOOK_AHEAD = 256, // In tokens, for a closing bracket. It keeps the reading linear.
};

typedef enum {
    WORD_UNKNOWN,
    WORD_VALUE, // Declared as something other than a type.
    WORD_TYPE,
    WORD_BUILTIN, // Several of these make one type.
    WORD_TAG,
    WORD_QUALIFIER,
    WORD_KEYWORD,
} WordClass;

static const struct {
    WordClass word_class;
    const char *of_c, *of_cxx;
} keywords[] = {
    {WORD_BUILTIN, "void char short int long float double signed unsigned _Bool bool auto",
     "wchar_t char8_t char16_t char32_t"},
    {WORD_TAG, "struct union enum", "class typename"},
    {WORD_QUALIFIER,
     "const volatile restrict static extern inline typedef register __restrict __restrict__ __inline __inline__ __stdcall __cdecl",
     "virtual explicit friend constexpr mutable thread_local"},
    {WORD_KEYWORD,
     "if else for while do switch case default break continue return goto sizeof typeof asm defined offsetof va_arg alignof alignas static_assert",
     "new delete throw try catch operator using namespace template public protected private this true false nullptr noexcept override final decltype typeid "
     "static_cast dynamic_cast const_cast reinterpret_cast and or not xor requires concept co_await co_return co_yield"},
};

typedef enum { SCOPE_DECLARATIONS, SCOPE_ENUMERATORS, SCOPE_STATEMENTS } BraceScope;

typedef struct {
    Arena *arena;
    Parse *parse;
    Language language;
    GHashTable *classes;   // From a name to its WordClass.
    GHashTable *aliases;   // From a macro to the one word that it stands for.
    GHashTable *types;     // The undeclared names that are used as types.
    GHashTable *variables; // Those that are used as values.
    GArray *calls;         // Of Token: undeclared names before a bracket.
    NameGuesses found;

    // Of the file in hand.
    GArray *errors; // Of pointers into its text, in order.
    GString *word;
} NameReader;

static const char *spelling_of(const NameReader *reader, Token token) {
    return g_string_append_len(g_string_truncate(reader->word, 0), token.begin, token.end - token.begin)->str;
}

static WordClass class_of(const NameReader *reader, Token token) {
    if (token.kind != TOKEN_IDENTIFIER)
        return WORD_KEYWORD;
    const WordClass known =
        GPOINTER_TO_UINT(g_hash_table_lookup(reader->classes, spelling_of(reader, token)));
    return known == WORD_UNKNOWN && lex_starts_with(token.begin, "__") ? WORD_VALUE : known;
}

static bool is_undeclared(const NameReader *reader, Token token) {
    return class_of(reader, token) == WORD_UNKNOWN &&
           !parse_may_be_macro(reader->parse, spelling_of(reader, token));
}

static bool is_upper_case(Token token) {
    for (const char *at = token.begin; at < token.end; at++)
        if (g_ascii_islower(*at))
            return false;
    return token.kind == TOKEN_IDENTIFIER;
}

static bool has_part(Token token, const char *const *parts) {
    for (; *parts; parts++)
        if (g_strstr_len(token.begin, token.end - token.begin, *parts))
            return true;
    return false;
}

static bool sounds_like_attribute(Token token) {
    static const char *const parts[] = {"API",    "CALL",  "EXPORT", "IMPORT", "EXTERN",   "INLINE", "DECL",
                                        "PUBLIC", "ENTRY", "UNUSED", "DLL",    "_stdcall", "_cdecl", NULL};
    return has_part(token, parts);
}

static bool is_any(Token token, const char *punctuators) {
    return token.kind == TOKEN_PUNCTUATOR && token.end == token.begin + 1 &&
           strchr(punctuators, *token.begin);
}

static void add_use(NameReader *reader, const char *name, NameKind kind, uint8_t type_arguments) {
    const NameGuess use = {arena_strdup(reader->arena, name), kind, type_arguments};
    g_array_append_val(reader->found.uses, use);
    if (kind == NAME_VARIABLE)
        g_hash_table_add(reader->variables, (char *)use.name);
    // A macro's parameter may share its name with a variable, which must not be taken for a type.
    if (kind == NAME_TYPE && (g_ascii_isupper(*name) || *name == 'g' || g_str_has_suffix(name, "_t")))
        g_hash_table_add(reader->types, (char *)use.name);
}

// The token after the bracket that closes `open`, which may be a `<`. TOKEN_END if that is not in sight.
static Token after_group(Token open) {
    const bool is_angle = token_is(open, "<");
    Token token = open;
    for (int depth = 0, i = 0; i < MAX_LOOK_AHEAD && !(is_angle && is_any(token, ";{}=")); i++) {
        depth += is_angle ? token_is(token, "<") - token_is(token, ">") - 2 * token_is(token, ">>")
                          : token_nesting(token);
        token = lex_next(token);
        if (depth <= 0)
            return token;
    }
    return (Token){.begin = "", .end = "", .kind = TOKEN_END};
}

// ---- Macros

// Whether clang found an error from `start` to the end of its statement or of its function's head.
static bool has_error_from(const NameReader *reader, Token start) {
    unsigned low = 0, high = reader->errors->len;
    while (low < high) {
        const unsigned middle = low + (high - low) / 2;
        if (g_array_index(reader->errors, const char *, middle) < start.begin)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == reader->errors->len)
        return false;
    Token end = start;
    for (unsigned i = 0; i < MAX_LOOK_AHEAD && end.kind != TOKEN_END && !is_any(end, ";{"); i++)
        end = lex_next(end);
    return g_array_index(reader->errors, const char *, low) <= end.end;
}

static void add_macro(NameReader *reader, Token start, Token macro, NameKind kind) {
    const WordClass word_class = class_of(reader, macro);
    // Clang may have taken a macro's use for the declaration of a function or a variable.
    if (word_class > WORD_VALUE || (word_class == WORD_VALUE && !is_upper_case(macro)) ||
        !has_error_from(reader, start))
        return;
    const char *name = spelling_of(reader, macro), *alias = g_hash_table_lookup(reader->aliases, name);
    if (alias && !g_hash_table_contains(reader->classes, alias))
        name = alias;
    if (!parse_may_be_macro(reader->parse, name))
        add_use(reader, name, kind, 0);
}

// A word with a line to itself, which is no type of what follows.
static bool stands_alone(Token word, BraceScope scope) {
    static const char *const parts[] = {"_BEGIN", "BEGIN_", "_END", "END_", NULL};
    const Token next = lex_next(word);
    if (!word.starts_line || token_continues_line(next) || !is_upper_case(word))
        return false;
    if (next.kind == TOKEN_END || is_any(next, "#}") || token_is(lex_next(next), ":"))
        return true;
    return next.kind == TOKEN_IDENTIFIER && (scope == SCOPE_STATEMENTS || has_part(word, parts));
}

// `word(...)` starts a declaration or a statement. Gives the token after it, or `word` if it is no macro.
static Token read_leading_call(NameReader *reader, Token word, BraceScope scope) {
    const Token open = lex_next(word), next = after_group(open), second = lex_next(next);
    const bool shares_line = next.kind == TOKEN_IDENTIFIER && token_continues_line(next);
    const bool declares = (shares_line && class_of(reader, next) <= WORD_VALUE && is_any(second, "(=;,["));
    if (class_of(reader, word) > WORD_VALUE || is_any(next, "(:") || !*next.begin ||
        (scope == SCOPE_STATEMENTS && !declares))
        return word;
    add_macro(reader, word, word,
              declares              ? NAME_TYPE_CALL
              : token_is(next, "{") ? NAME_FUNCTION_HEAD
                                    : NAME_ATTRIBUTE_CALL);
    return declares ? word : next;
}

// `void log(const char *format, ...) PRINTF_LIKE(1, 2);`
static void read_trailing_macros(NameReader *reader, Token start, Token parameters) {
    Token token = after_group(parameters);
    for (unsigned i = 0; i < MAX_WORDS && token.kind == TOKEN_IDENTIFIER; i++) {
        const Token next = lex_next(token);
        const bool is_call = token_is(next, "(");
        if (is_upper_case(token))
            add_macro(reader, start, token, is_call ? NAME_ATTRIBUTE_CALL : NAME_ATTRIBUTE);
        else if (class_of(reader, token) < WORD_QUALIFIER)
            return;
        token = is_call ? after_group(next) : next;
    }
}

// ---- Declarations

typedef struct {
    Token token;
    bool is_type;  // Beyond doubt.
    bool is_plain; // One word, with no `::` or `<>`.
    bool precedes_star;
} HeadWord;

// The words up to a declaration's name, but for its qualifiers.
typedef struct {
    HeadWord words[MAX_WORDS];
    unsigned count;
    bool has_tag;
    bool has_neighbours; // Two words with nothing between them, which no expression has.
    Token end;
} WordRun;

static Token after_qualified_name(const NameReader *reader, Token token) {
    for (unsigned i = 0; i < MAX_WORDS; i++) {
        token = lex_next(token);
        if (reader->language != LANGUAGE_CXX)
            break;
        if (token_is(token, "<") && *after_group(token).begin)
            token = after_group(token);
        if (!token_is(token, "::") || lex_next(token).kind != TOKEN_IDENTIFIER)
            break;
        token = lex_next(token);
    }
    return token;
}

static WordRun read_head(const NameReader *reader, Token token) {
    WordRun head = {0};
    bool follows_word = false, follows_builtin = false, follows_tag = false;
    for (unsigned i = 0; i < 2 * MAX_WORDS && head.count < MAX_WORDS; i++) {
        const WordClass word_class = class_of(reader, token);
        const bool is_star = head.count > 0 && is_any(token, "*&");
        if (word_class == WORD_KEYWORD && !is_star)
            break;
        const Token next = word_class <= WORD_TYPE ? after_qualified_name(reader, token) : lex_next(token);
        if (is_star)
            head.words[head.count - 1].precedes_star = true;
        else if (word_class <= WORD_TYPE || (word_class == WORD_BUILTIN && !follows_builtin))
            head.words[head.count++] = (HeadWord){token, follows_tag || word_class >= WORD_TYPE,
                                                  !follows_tag && next.begin == lex_next(token).begin, false};
        head.has_neighbours |= follows_word && !is_star;
        head.has_tag |= follows_tag = word_class == WORD_TAG;
        follows_builtin |= word_class == WORD_BUILTIN;
        follows_word = !is_star;
        token = next;
    }
    head.end = token;
    return head;
}

static int likeness_to_type(HeadWord word) {
    if (word.is_type || !word.is_plain)
        return 4;
    return sounds_like_attribute(word.token) ? 0 : 1 + word.precedes_star + !is_upper_case(word.token);
}

static void add_type(NameReader *reader, HeadWord word) {
    if (word.is_plain && is_undeclared(reader, word.token))
        add_use(reader, spelling_of(reader, word.token), NAME_TYPE, 0);
}

// `start` may begin a declaration, a parameter or a cast.
static void read_declaration(NameReader *reader, Token start, BraceScope scope, bool is_bracketed) {
    const WordRun head = read_head(reader, start);
    const HeadWord *words = head.words;
    if (head.count == 1 && (words[0].precedes_star || token_is(start, "const")) && is_any(head.end, "),"))
        add_type(reader, words[0]);
    if (head.count < 2 || !is_any(head.end, "(=;,[){:"))
        return;
    // `class EXPORT Name {`
    if (head.has_tag && head.count == 2 && is_any(head.end, "{:") && is_upper_case(words[0].token)) {
        if (has_error_from(reader, start) &&
            !parse_may_be_macro(reader->parse, spelling_of(reader, words[0].token)))
            add_use(reader, spelling_of(reader, words[0].token), NAME_ATTRIBUTE, 0);
        g_hash_table_add(reader->found.declared,
                         arena_strdup(reader->arena, spelling_of(reader, words[1].token)));
        return;
    }
    // `(CALLBACK *pointer)(...)`
    if (is_bracketed && token_is(head.end, ")") && token_is(lex_next(head.end), "(") &&
        sounds_like_attribute(words[0].token)) {
        add_macro(reader, start, words[0].token, NAME_ATTRIBUTE);
        return;
    }
    if (!head.has_neighbours && (head.count > 2 || (is_bracketed && scope != SCOPE_DECLARATIONS)))
        return; // A product.

    unsigned name = head.count - 1, type = 0;
    while (name > 1 && is_upper_case(words[name].token) && !is_upper_case(words[name - 1].token) &&
           !words[name - 1].is_type && !words[name - 1].precedes_star)
        name--;
    for (unsigned i = 1; i < name; i++)
        if (likeness_to_type(words[i]) >= likeness_to_type(words[type]))
            type = i;
    add_type(reader, words[type]);
    for (unsigned i = 0; i < head.count; i++)
        if (i != type && i != name && words[i].is_plain)
            add_macro(reader, start, words[i].token,
                      i + 1 == head.count && token_is(head.end, "(") ? NAME_ATTRIBUTE_CALL : NAME_ATTRIBUTE);
    if (scope == SCOPE_DECLARATIONS && !is_bracketed && token_is(head.end, "("))
        read_trailing_macros(reader, start, head.end);
}

// ---- Files

static void read_word(NameReader *reader, Token before, Token word, BraceScope scope, bool is_bracketed) {
    const Token next = lex_next(word);
    const bool follows_type = before.kind == TOKEN_IDENTIFIER || is_any(before, "*&}>,");
    const bool is_result = token_is(next, "(") && token_is(lex_next(next), "*"); // `Type (*pointer)(...)`
    const bool is_declarator =
        is_bracketed ? token_is(before, "*") && token_is(next, ")") && token_is(lex_next(next), "(")
                     : follows_type && !is_result &&
                           (is_any(next, ";,=[({:") ||
                            (is_upper_case(next) && !is_upper_case(word) && token_is(lex_next(next), ";")));
    if (scope == SCOPE_ENUMERATORS ? is_any(before, "{,") : scope == SCOPE_DECLARATIONS && is_declarator) {
        g_hash_table_add(reader->found.declared, arena_strdup(reader->arena, spelling_of(reader, word)));
        return;
    }
    if (is_any(before, ".#") || token_is(before, "->") || token_is(before, "::") || token_is(next, "::") ||
        !is_undeclared(reader, word))
        return;
    // A short word in lower case is most often a local variable, or one of the C library's names.
    if (is_result && scope == SCOPE_DECLARATIONS)
        add_use(reader, spelling_of(reader, word), NAME_TYPE, 0);
    else if (token_is(next, "("))
        g_array_append_val(reader->calls, word);
    else if ((g_ascii_isupper(*word.begin) || memchr(word.begin, '_', word.end - word.begin)) &&
             !token_is(next, "<") && scope == SCOPE_STATEMENTS)
        add_use(reader, spelling_of(reader, word), NAME_VARIABLE, 0);
}

// `name` is that of a macro that is being defined.
static void read_macro_body(NameReader *reader, Token name) {
    const Token first = lex_next(name);
    if (first.kind == TOKEN_IDENTIFIER && token_continues_line(first) &&
        !token_continues_line(lex_next(first)) && *first.begin != '_')
        g_hash_table_insert(reader->aliases, arena_strndup(reader->arena, name.begin, name.end - name.begin),
                            arena_strdup(reader->arena, spelling_of(reader, first)));
    for (Token before = name, token = first; token_continues_line(token);
         before = token, token = lex_next(token)) {
        if (token.kind != TOKEN_IDENTIFIER)
            continue;
        if (is_any(before, "(;{"))
            read_declaration(reader, token, SCOPE_STATEMENTS, token_is(before, "("));
        read_word(reader, before, token, SCOPE_STATEMENTS, true);
    }
}

typedef struct {
    BraceScope scope;
    BraceScope opens;  // What a `{` would start here.
    unsigned brackets; // How many are open since the last `{`.
} BraceLevel;

static void follow_braces(GArray *levels, Token token) {
    BraceLevel *level = &g_array_index(levels, BraceLevel, levels->len - 1);
    if (token_is(token, "{")) {
        const BraceLevel inner = {level->opens, SCOPE_STATEMENTS, 0};
        level->opens = SCOPE_STATEMENTS;
        g_array_append_val(levels, inner);
    } else if (token_is(token, "}")) {
        g_array_set_size(levels, MAX(levels->len - 1, 1));
    } else if (token.kind == TOKEN_PUNCTUATOR) {
        level->brackets += token_nesting(token) > 0;
        level->brackets -= token_nesting(token) < 0 && level->brackets > 0;
        if (is_any(token, ";=)"))
            level->opens = SCOPE_STATEMENTS;
    } else if (token_is(token, "enum")) {
        level->opens = SCOPE_ENUMERATORS;
    } else if (level->opens != SCOPE_ENUMERATORS &&
               (token_is(token, "struct") || token_is(token, "union") || token_is(token, "class") ||
                token_is(token, "namespace") || token_is(token, "extern"))) {
        level->opens = SCOPE_DECLARATIONS;
    }
}

// Each arm of an `#if` may open the same brace.
static void follow_directive(NameReader *reader, Token name, GArray *levels, GArray *depths) {
    if (token_is(name, "define"))
        read_macro_body(reader, lex_next(name));
    else if (lex_starts_with(name.begin, "if"))
        g_array_append_val(depths, levels->len);
    else if (lex_starts_with(name.begin, "el") && depths->len > 0)
        g_array_set_size(levels, MIN(levels->len, g_array_index(depths, unsigned, depths->len - 1)));
    else if (token_is(name, "endif") && depths->len > 0)
        g_array_set_size(depths, depths->len - 1);
}

static int compare_places(const void *a, const void *b) {
    return (*(const char *const *)a > *(const char *const *)b) -
           (*(const char *const *)a < *(const char *const *)b);
}

static void read_file(NameReader *reader, const Source *source) {
    const GArray *errors = parse_errors(reader->parse);
    g_array_set_size(reader->errors, 0);
    for (unsigned i = 0; i < errors->len; i++) {
        const Loc error = g_array_index(errors, Loc, i);
        if (error.source == source)
            g_array_append_vals(reader->errors, &(const char *){source->text + error.begin}, 1);
    }
    g_array_sort(reader->errors, compare_places);

    g_autoptr(GArray) levels = g_array_new(false, false, sizeof(BraceLevel));
    g_autoptr(GArray) depths = g_array_new(false, false, sizeof(unsigned));
    g_array_append_val(levels, ((BraceLevel){SCOPE_DECLARATIONS, SCOPE_STATEMENTS, 0}));
    Token before = {.begin = "", .end = ""};
    const char *start = source->text; // A declaration or a statement starts at the first token from here on.
    for (Token token = lex_first(source->text, reader->language); token.kind != TOKEN_END;
         token = lex_next(token)) {
        if (token_starts_directive(token)) {
            follow_directive(reader, lex_next(token), levels, depths);
            token = lex_last_on_line(token);
            continue;
        }
        const BraceLevel level = g_array_index(levels, BraceLevel, levels->len - 1);
        const bool is_start = start && start <= token.begin;
        if (is_start)
            start = NULL;
        if (token.kind == TOKEN_IDENTIFIER) {
            if (is_start && level.scope != SCOPE_ENUMERATORS && stands_alone(token, level.scope)) {
                add_macro(reader, token, token,
                          level.scope == SCOPE_STATEMENTS ? NAME_STATEMENT : NAME_ATTRIBUTE);
                start = token.end;
                continue;
            }
            const Token next = is_start && level.scope != SCOPE_ENUMERATORS && token_is(lex_next(token), "(")
                                   ? read_leading_call(reader, token, level.scope)
                                   : token;
            if (next.begin != token.begin)
                start = next.begin;
            else if (!start && (is_start || is_any(before, "(,") || before.kind == TOKEN_STRING))
                read_declaration(reader, token, level.scope, level.brackets > 0);
            if (!start)
                read_word(reader, before, token, level.scope, level.brackets > 0);
        } else if (!start && (is_any(token, ";{}") ||
                              (token_is(token, ":") && class_of(reader, before) == WORD_KEYWORD &&
                               before.kind == TOKEN_IDENTIFIER))) {
            start = token.end;
        }
        follow_braces(levels, token);
        before = token;
    }
}

// Which of the arguments are types shows only when all the text has been read.
static void add_call(NameReader *reader, Token callee) {
    uint8_t type_arguments = 0;
    Token token = lex_next(callee);
    for (unsigned position = 0; position < CHAR_BIT && is_any(token, "(,"); position++) {
        token = lex_next(token);
        const WordRun head = read_head(reader, token);
        if (head.count == 1 && is_any(head.end, ",)") &&
            ((head.words[0].is_type && (head.words[0].is_plain || head.has_tag)) ||
             g_hash_table_contains(reader->types, spelling_of(reader, head.words[0].token))))
            type_arguments |= (uint8_t)(1U << position);
        for (unsigned i = 0; i < MAX_LOOK_AHEAD && token.kind != TOKEN_END && !is_any(token, ",);"); i++)
            token = token_nesting(token) > 0 ? after_group(token) : lex_next(token);
    }
    // C declares a function by its call. In C++ a word in lower case is most often a local object.
    const char *name = spelling_of(reader, callee);
    if (type_arguments || g_hash_table_contains(reader->variables, name) ||
        (reader->language == LANGUAGE_CXX && strpbrk(name, G_CSET_A_2_Z "_")))
        add_use(reader, name, NAME_FUNCTION, type_arguments);
}

static enum CXChildVisitResult note_declared(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                             CXClientData data) {
    NameReader *reader = data;
    if (!clang_isDeclaration(cursor.kind))
        return CXChildVisit_Continue;
    const bool is_record = cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_UnionDecl ||
                           cursor.kind == CXCursor_ClassDecl || cursor.kind == CXCursor_ClassTemplate;
    const bool is_tag = is_record || cursor.kind == CXCursor_EnumDecl;
    const bool is_type =
        is_tag || cursor.kind == CXCursor_TypedefDecl || cursor.kind == CXCursor_TypeAliasDecl;
    const CXString spelling = clang_getCursorSpelling(cursor);
    const char *name = clang_getCString(spelling);
    const WordClass word_class = is_type ? WORD_TYPE : WORD_VALUE;
    if ((!is_tag || reader->language == LANGUAGE_CXX) &&
        GPOINTER_TO_UINT(g_hash_table_lookup(reader->classes, name)) < word_class)
        g_hash_table_insert(reader->classes, arena_strdup(reader->arena, name), GUINT_TO_POINTER(word_class));
    clang_disposeString(spelling);
    const bool holds_more = cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec ||
                            cursor.kind == CXCursor_UnexposedDecl || cursor.kind == CXCursor_EnumDecl;
    return holds_more ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

static void add_keywords(NameReader *reader, const char *list, WordClass word_class) {
    char **words = arena_own(reader->arena, g_strsplit(list, " ", -1), (GDestroyNotify)g_strfreev);
    for (; *words; words++)
        g_hash_table_insert(reader->classes, *words, GUINT_TO_POINTER(word_class));
}

NameGuesses name_uses_read(Arena *arena, Parse *parse, const Source *source, Language language) {
    g_autoptr(GString) word = g_string_new(NULL);
    NameReader reader = {
        .arena = arena,
        .parse = parse,
        .language = language,
        .classes = arena_hash_table(arena, g_str_hash, g_str_equal),
        .aliases = arena_hash_table(arena, g_str_hash, g_str_equal),
        .types = arena_hash_table(arena, g_str_hash, g_str_equal),
        .variables = arena_hash_table(arena, g_str_hash, g_str_equal),
        .calls = arena_array(arena, sizeof(Token)),
        .found = {arena_array(arena, sizeof(NameGuess)), arena_hash_table(arena, g_str_hash, g_str_equal)},
        .errors = arena_array(arena, sizeof(const char *)),
        .word = word,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++) {
        add_keywords(&reader, keywords[i].of_c, keywords[i].word_class);
        if (language == LANGUAGE_CXX)
            add_keywords(&reader, keywords[i].of_cxx, keywords[i].word_class);
    }
    clang_visitChildren(clang_getTranslationUnitCursor(parse_translation_unit(parse)), note_declared,
                        &reader);
    const GPtrArray *headers = parse_headers(parse);
    for (unsigned i = 0; i < headers->len; i++)
        read_file(&reader, headers->pdata[i]);
    read_file(&reader, source);
    for (unsigned i = 0; i < reader.calls->len; i++)
        add_call(&reader, g_array_index(reader.calls, Token, i));
    return reader.found;
}
