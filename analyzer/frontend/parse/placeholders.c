#include "analyzer/frontend/parse/placeholders.h"

#include "analyzer/frontend/lexer.h"
#include "analyzer/frontend/parse/includes.h"

#include <string.h>

// Where a name is used in several ways, the later one wins.
typedef enum { NAME_NONE, NAME_VARIABLE, NAME_FUNCTION, NAME_TYPE } NameKind;

struct Placeholders {
    Arena *arena;
    bool is_cxx;
    unsigned libraries;   // A bit for each row of `libraries` that is included.
    bool has_new_library; // Since the last parse.
    GHashTable *kinds;    // From a name to its NameKind.
    GPtrArray *names;     // In the order in which they were met.
};

#define C_HEADERS                                                                                             \
    "#include <assert.h>\n#include <math.h>\n#include <stdbool.h>\n#include <stdint.h>\n#include <stdio.h>\n" \
    "#include <stdlib.h>\n#include <string.h>\n"
#define CXX_HEADERS                                                                                          \
    "#include <algorithm>\n#include <fstream>\n#include <iostream>\n#include <map>\n#include <memory>\n"     \
    "#include <sstream>\n#include <stdexcept>\n#include <string>\n#include <vector>\n"
#define CXX_NAMES "(string|vector|map|cout|cerr|endl|[io]?fstream|[io]?stringstream)"

static const struct {
    const char *names; // A pattern for those that call for it.
    const char *text;
    bool is_cxx;
} libraries[] = {
    {"^cl(::.*)?$", "#include <CL/cl.hpp>\n", true},
    {"^(cl_[a-z]|CL_[A-Z]|cl(Create|Set|Enqueue|Release|Get|Build)[A-Z])", "#include <CL/opencl.h>\n", false},
    {"^(NULL|FILE|size_t|bool|true|false|u?int\\d+_t|stderr|EXIT_FAILURE|s?n?printf|malloc|exit|strlen|assert)$",
     C_HEADERS, false},
    {"^std(::.*)?$", CXX_HEADERS, true},
    {"^" CXX_NAMES "$", CXX_HEADERS "using namespace std;\n", true},
};

// In C++ it converts to and from anything, and takes part in any arithmetic.
static const char unknown_class[] =
    "struct " UNKNOWN_TYPE " {\n"
    "    typedef " UNKNOWN_TYPE " U;\n"
    "    template <class... T> " UNKNOWN_TYPE "(const T &...);\n"
    "    template <class T> operator T *() const;\n"
    "    template <class T, class = typename T::traits_type> operator T() const;\n"
    "    operator long() const;\n"
    "    template <class T> U &operator[](const T &) const;\n"
    "    template <class... T> U &operator()(T &&...) const;\n"
    "    template <class T> U &operator<<(const T &) const;\n"
    "    template <class T> U &operator+=(const T &);\n"
    "    template <class T> U &operator|=(const T &);\n"
    "    U &operator++(), &operator++(int);\n"
    "};\n";

Placeholders *placeholders_new(Arena *arena, Language language) {
    Placeholders *placeholders = ARENA_NEW(arena, Placeholders);
    *placeholders = (Placeholders){
        .arena = arena,
        .is_cxx = language == LANGUAGE_CXX,
        .kinds = arena_hash_table(arena, g_str_hash, g_str_equal),
        .names = arena_ptr_array(arena),
    };
    return placeholders;
}

static bool starts_statement(Loc name) {
    const char *text = name.source->text;
    uint32_t at = name.begin;
    while (at > 0 && (text[at - 1] == ' ' || text[at - 1] == '\t'))
        at--;
    return at == 0 || strchr("\n;{}", text[at - 1]);
}

// A word, or two with `::` between them.
static const char *skip_name(const char *at) {
    at = lex_skip_word(at);
    return at[0] == ':' && at[1] == ':' && lex_is_word_char(at[2]) ? lex_skip_word(at + 2) : at;
}

// What the text around an undeclared name takes it for.
static NameKind kind_by_use(Loc name) {
    const char *start = name.source->text + name.begin;
    const char *next = lex_skip_blanks(skip_name(start));
    const char *after_stars = next + strspn(next, "*& ");
    if (*next == '(')
        return NAME_FUNCTION;
    if (next[0] == ':' && next[1] == ':')
        return NAME_NONE;
    const bool is_cast = name.begin > 0 && start[-1] == '(' && *next == ')' && lex_is_word_char(next[1]);
    const bool is_argument = name.begin > 0 && start[-1] == '<' && *after_stars == '>';
    const bool is_type = is_cast || is_argument || lex_is_word_char(*next) ||
                         (after_stars > next && (*after_stars == ')' || starts_statement(name)));
    return is_type ? NAME_TYPE : NAME_VARIABLE;
}

// The name that a diagnostic finds undeclared, or NULL.
static const char *undeclared_name(Parse *parse, CXDiagnostic diagnostic, NameKind *kind) {
    static const struct {
        const char *message; // Its start, up to the name if it has one.
        NameKind kind;
        const char *prefix;
    } messages[] = {
        {"use of undeclared identifier '", NAME_VARIABLE, ""},
        {"unknown type name '", NAME_TYPE, ""},
        {"expected class name", NAME_TYPE, ""},
        {"no template named '", NAME_NONE, ""},
        {"implicit instantiation of undefined template 'std::", NAME_NONE, "std::"},
    };
    const char *message = parse_string(parse, clang_getDiagnosticSpelling(diagnostic));
    const Loc loc = parse_spelling(parse, clang_getDiagnosticLocation(diagnostic));
    if (!loc.source)
        return NULL;
    *kind = NAME_NONE;
    if (g_str_has_suffix(message, "in namespace 'std'"))
        return "std";
    const char *at = loc.source->text + loc.begin;
    for (size_t i = 0; i < G_N_ELEMENTS(messages) && lex_is_word_char(*at); i++) {
        if (!g_str_has_prefix(message, messages[i].message))
            continue;
        *kind = messages[i].kind == NAME_VARIABLE ? kind_by_use(loc) : messages[i].kind;
        return arena_printf(parse_arena(parse), "%s%.*s", messages[i].prefix, (int)(skip_name(at) - at), at);
    }
    return NULL;
}

static void ask_libraries(Placeholders *placeholders, const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
        if ((placeholders->libraries & 1U << i) || (libraries[i].is_cxx && !placeholders->is_cxx) ||
            !g_regex_match_simple(libraries[i].names, name, 0, 0))
            continue;
        placeholders->libraries |= 1U << i;
        placeholders->has_new_library = true;
    }
}

static NameKind kind_of(const Placeholders *placeholders, const char *name) {
    return (NameKind)GPOINTER_TO_UINT(g_hash_table_lookup(placeholders->kinds, name));
}

// True if that is news.
static bool declare(Placeholders *placeholders, const char *name, NameKind kind) {
    const NameKind known = kind_of(placeholders, name);
    if (kind <= known)
        return false;
    if (known == NAME_NONE)
        g_ptr_array_add(placeholders->names, (char *)name);
    g_hash_table_insert(placeholders->kinds, (char *)name, GUINT_TO_POINTER(kind));
    return true;
}

typedef struct {
    const char *name;
    NameKind kind;
} UndeclaredUse;

bool placeholders_extend(Placeholders *placeholders, Parse *parse) {
    g_autoptr(GArray) uses = g_array_new(false, false, sizeof(UndeclaredUse));
    g_autoptr(GHashTable) asked = g_hash_table_new(g_str_hash, g_str_equal);
    CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(parse_translation_unit(parse));
    placeholders->has_new_library = false;
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(diagnostics); i++) {
        UndeclaredUse use = {0};
        use.name = undeclared_name(parse, clang_getDiagnosticInSet(diagnostics, i), &use.kind);
        if (!use.name)
            continue;
        g_array_append_val(uses, use);
        if (g_hash_table_add(asked, (char *)use.name))
            ask_libraries(placeholders, use.name);
    }
    // Which names a library declares shows only in the next parse.
    if (placeholders->has_new_library)
        return true;

    bool has_new_name = false;
    for (unsigned i = 0; i < uses->len; i++)
        has_new_name |= declare(placeholders, g_array_index(uses, UndeclaredUse, i).name,
                                g_array_index(uses, UndeclaredUse, i).kind);
    return has_new_name;
}

static void append_declaration_of(const Placeholders *placeholders, const char *name, NameKind kind,
                                  GString *text) {
    const char *colon = strchr(name, ':');
    if (colon) {
        if (!placeholders->is_cxx)
            return;
        g_string_append_printf(text, "namespace %.*s {\n", (int)(colon - name), name);
        append_declaration_of(placeholders, colon + 2, kind, text);
        g_string_append(text, "}\n");
        return;
    }
    switch (kind) {
    case NAME_NONE:
        break;
    case NAME_VARIABLE:
        g_string_append_printf(text, "extern " UNKNOWN_TYPE " %s;\n", name);
        break;
    case NAME_FUNCTION:
        g_string_append_printf(text, "%s" UNKNOWN_TYPE " %s(%s);\n",
                               placeholders->is_cxx ? "template <class... T> " : "", name,
                               placeholders->is_cxx ? "T &&..." : "");
        break;
    case NAME_TYPE:
        g_string_append_printf(text, "typedef " UNKNOWN_TYPE " %s;\n", name);
        break;
    }
}

const char *placeholders_text(const Placeholders *placeholders) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
        if (placeholders->libraries & 1U << i)
            g_string_append(text, libraries[i].text);
    g_string_append(text, placeholders->is_cxx ? unknown_class : "typedef long " UNKNOWN_TYPE ";\n");
    for (unsigned i = 0; i < placeholders->names->len; i++)
        append_declaration_of(placeholders, placeholders->names->pdata[i],
                              kind_of(placeholders, placeholders->names->pdata[i]), text);
    return arena_strdup(placeholders->arena, text->str);
}

// A real header may bring errors to light that the lack of it hid.
unsigned placeholders_error_limit(const Placeholders *placeholders, unsigned errors) {
    return placeholders->has_new_library ? UINT_MAX : errors + 1;
}

bool placeholder_declares(CXCursor declaration) {
    CXFile file = NULL;
    clang_getFileLocation(clang_getCursorLocation(declaration), &file, NULL, NULL, NULL);
    const CXString path = clang_getFileName(file);
    const bool is_ours = g_strcmp0(clang_getCString(path), PRELUDE_PATH) == 0;
    clang_disposeString(path);
    return is_ours;
}
