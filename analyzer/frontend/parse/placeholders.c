#include "analyzer/frontend/parse/placeholders.h"

#include "analyzer/frontend/lexer.h"
#include "analyzer/frontend/parse/includes.h"
#include "analyzer/frontend/parse/name_uses.h"

#include <string.h>

struct Placeholders {
    Arena *arena;
    const Source *source;
    bool is_cxx, is_for_windows;
    bool has_read_text;
    unsigned libraries;   // A bit for each row of `libraries` that is included.
    bool has_new_library; // Since the last parse.
    GHashTable *by_name;  // To its NameGuess.
    GPtrArray *uses;      // The same, in the order in which they were met.
};

#define C_HEADERS                                                                                             \
    "#include <assert.h>\n#include <math.h>\n#include <stdbool.h>\n#include <stdint.h>\n#include <stdio.h>\n" \
    "#include <stdarg.h>\n#include <stdlib.h>\n#include <string.h>\n"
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
    {"^(NULL|FILE|size_t|va_list|bool|true|false|u?int\\d+_t|stderr|EXIT_FAILURE|s?n?printf|malloc|exit|strlen|assert)$",
     C_HEADERS, false},
    {"^std(::.*)?$", CXX_HEADERS, true},
    {"^" CXX_NAMES "$", CXX_HEADERS "using namespace std;\n", true},
};

// The types whose sizes GLib, JNI, OpenGL, Qt and Windows fix in their manuals.
static const struct {
    const char *type;
    const char *names;
    const char *on_windows; // Other libraries have these names too, for other types.
} known_types[] = {
    {"char", "gchar GLchar", "CHAR"},
    {"signed char", "gint8 jbyte GLbyte qint8", "INT8"},
    {"unsigned char", "guchar guint8 jboolean GLubyte GLboolean quint8", "BYTE UCHAR UINT8 BOOLEAN"},
    {"short", "gshort gint16 jshort GLshort qint16", "SHORT INT16"},
    {"unsigned short", "gushort guint16 jchar GLushort quint16", "WORD USHORT UINT16"},
    {"int", "gint gint32 gboolean jint jsize GLint GLsizei qint32", "INT INT32 LONG BOOL HRESULT __int32"},
    {"unsigned", "guint guint32 GLuint GLenum quint32", "UINT UINT32 ULONG DWORD"},
    {"long", "glong gssize gint64 jlong", "INT_PTR LONG_PTR"},
    {"unsigned long", "gulong gsize guint64", "SIZE_T UINT_PTR ULONG_PTR DWORD_PTR"},
    {"long long", "qint64 __int64", "INT64 LONGLONG"},
    {"unsigned long long", "quint64", "UINT64 ULONGLONG DWORD64"},
    {"float", "gfloat jfloat GLfloat", "FLOAT"},
    {"double", "gdouble jdouble GLdouble", "DOUBLE"},
    {"void *", "gpointer", "HANDLE LPVOID PVOID HMODULE HINSTANCE HWND"},
    {"const void *", "gconstpointer", "LPCVOID"},
    {"char *", "", "LPSTR"},
    {"const char *", "", "LPCSTR"},
    {"void", "GLvoid", "VOID"},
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

Placeholders *placeholders_new(Arena *arena, const Source *source, Language language, bool is_for_windows) {
    Placeholders *placeholders = ARENA_NEW(arena, Placeholders);
    *placeholders = (Placeholders){
        .arena = arena,
        .source = source,
        .is_cxx = language == LANGUAGE_CXX,
        .is_for_windows = is_for_windows,
        .by_name = arena_hash_table(arena, g_str_hash, g_str_equal),
        .uses = arena_ptr_array(arena),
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
        {"no template named '", NAME_TEMPLATE, ""},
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
    // A namespace that is there may have more members in a header that is not.
    const char *space = strstr(message, "' in namespace '");
    if (space && lex_is_word_char(*at) && g_str_has_suffix(message, "'") && !strchr(space, ';') &&
        !strstr(space, "'std::") && !strchr(space, '(')) {
        space += strlen("' in namespace '");
        *kind = g_str_has_prefix(message, "no type named") ? NAME_TYPE : kind_by_use(loc);
        return arena_printf(parse_arena(parse), "%.*s::%.*s", (int)strlen(space) - 1, space,
                            (int)(lex_skip_word(at) - at), at);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(messages) && lex_is_word_char(*at); i++) {
        if (!g_str_has_prefix(message, messages[i].message))
            continue;
        *kind = messages[i].kind == NAME_VARIABLE ? kind_by_use(loc) : messages[i].kind;
        return arena_printf(parse_arena(parse), "%s%.*s", messages[i].prefix, (int)(skip_name(at) - at), at);
    }
    return NULL;
}

// Whether one of the libraries declares it. That one is then included.
static bool ask_libraries(Placeholders *placeholders, const char *name) {
    static GRegex *patterns[G_N_ELEMENTS(libraries)];
    bool is_declared = false;
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
        if (!patterns[i])
            patterns[i] = g_regex_new(libraries[i].names, G_REGEX_RAW, 0, NULL);
        if ((placeholders->libraries & 1U << i) || (libraries[i].is_cxx && !placeholders->is_cxx) ||
            !g_regex_match(patterns[i], name, 0, NULL))
            continue;
        placeholders->libraries |= 1U << i;
        placeholders->has_new_library = is_declared = true;
    }
    return is_declared;
}

// True if that is news.
static bool declare(Placeholders *placeholders, NameGuess use) {
    NameGuess *known = g_hash_table_lookup(placeholders->by_name, use.name);
    if (!known) {
        known = ARENA_NEW(placeholders->arena, NameGuess);
        known->name = arena_strdup(placeholders->arena, use.name);
        g_hash_table_insert(placeholders->by_name, (char *)known->name, known);
        g_ptr_array_add(placeholders->uses, known);
    }
    const bool is_news = use.kind > known->kind;
    known->kind = MAX(known->kind, use.kind);
    known->type_arguments |= use.type_arguments;
    return is_news;
}

// Which names a library declares shows only in the next parse. These are surely none of them.
static bool is_foreign_to_libraries(NameGuess use) {
    const char *name = use.name;
    if (g_str_has_prefix(name, "cl") || g_str_has_prefix(name, "CL_") || g_str_has_prefix(name, "std") ||
        name[0] == '_')
        return use.kind >= NAME_STATEMENT;
    if (use.kind >= NAME_STATEMENT || use.type_arguments)
        return true;
    if (strpbrk(name, G_CSET_A_2_Z))
        return !g_str_equal(name, "FILE");
    return use.kind == NAME_TYPE ? name[0] == 'g'
                                 : use.kind == NAME_VARIABLE && strchr(name, '_') &&
                                       !g_str_has_suffix(name, "_t") && !g_str_has_prefix(name, "va_");
}

// True if that is news. Those that are `declared`, which may be NULL, need no placeholder.
static bool declare_all(Placeholders *placeholders, const GArray *uses, GHashTable *declared) {
    bool has_news = false;
    for (unsigned i = 0; i < uses->len; i++) {
        const NameGuess use = g_array_index(uses, NameGuess, i);
        const bool is_surely_macro = use.kind >= NAME_STATEMENT && !strpbrk(use.name, G_CSET_a_2_z);
        if ((is_surely_macro || !declared || !g_hash_table_contains(declared, use.name)) &&
            (!placeholders->has_new_library || is_foreign_to_libraries(use)))
            has_news |= declare(placeholders, use);
    }
    return has_news;
}

static bool is_assigned_in(const Source *source, const char *name) {
    g_autofree char *assignment = g_strconcat(name, " = ", NULL);
    const char *at = strstr(source->text, assignment);
    return at && at > source->text && !lex_is_word_char(at[-1]);
}

// Whether each error is of a variable that the text sets. It is then declared in an arm that is not taken.
static bool lacks_only_own_variables(const Placeholders *placeholders, Parse *parse) {
    CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(parse_translation_unit(parse));
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(diagnostics); i++) {
        NameKind kind = NAME_NONE;
        const char *name = undeclared_name(parse, clang_getDiagnosticInSet(diagnostics, i), &kind);
        if (!name || kind != NAME_VARIABLE || !is_assigned_in(placeholders->source, name))
            return false;
    }
    return true;
}

bool placeholders_extend(Placeholders *placeholders, Parse *parse) {
    if (lacks_only_own_variables(placeholders, parse))
        return false;
    // The text is read once. In that first parse, clang also misses names whose declarations a macro spoils.
    g_autoptr(Arena) scratch = arena_new();
    NameGuesses written = {0};
    if (!placeholders->has_read_text && parse_syntax_errors(parse)->len > 0) {
        written = name_uses_read(scratch, parse, placeholders->source,
                                 placeholders->is_cxx ? LANGUAGE_CXX : LANGUAGE_C);
        placeholders->has_read_text = true;
    }

    GArray *uses = arena_array(scratch, sizeof(NameGuess));
    CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(parse_translation_unit(parse));
    placeholders->has_new_library = false;
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(diagnostics); i++) {
        NameGuess use = {0};
        use.name = undeclared_name(parse, clang_getDiagnosticInSet(diagnostics, i), &use.kind);
        if (!use.name)
            continue;
        // `cl_err` is the user's, and its declaration did not compile.
        const bool is_users = (use.kind == NAME_VARIABLE && g_str_has_prefix(use.name, "cl_")) ||
                              (written.declared && g_hash_table_contains(written.declared, use.name));
        if (is_users || !ask_libraries(placeholders, use.name))
            g_array_append_val(uses, use);
    }
    bool has_news = declare_all(placeholders, uses, written.declared);
    has_news |= written.uses && declare_all(placeholders, written.uses, written.declared);
    return has_news || placeholders->has_new_library || declare_all(placeholders, uses, NULL);
}

static const char *known_type(const Placeholders *placeholders, const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(known_types); i++)
        if (*lex_find_word(known_types[i].names, name) ||
            (placeholders->is_for_windows && *lex_find_word(known_types[i].on_windows, name)))
            return known_types[i].type;
    return NULL;
}

// A macro that passes on all the arguments but the types.
static void append_type_filter(NameGuess use, GString *text) {
    g_autoptr(GString) kept = g_string_new("0");
    g_string_append_printf(text, "#define %s(", use.name);
    for (unsigned i = 0; use.type_arguments >> i; i++) {
        g_string_append_printf(text, "a%u, ", i);
        if (!(use.type_arguments >> i & 1))
            g_string_append_printf(kept, ", a%u", i);
    }
    g_string_append_printf(text, "...) %s(%s, ##__VA_ARGS__)\n", use.name, kept->str);
}

static void append_declaration_of(const Placeholders *placeholders, NameGuess use, GString *text) {
    const char *name = use.name, *colon = strchr(name, ':');
    if (colon) {
        if (!placeholders->is_cxx)
            return;
        g_string_append_printf(text, "namespace %.*s {\n", (int)(colon - name), name);
        append_declaration_of(placeholders, (NameGuess){colon + 2, use.kind, 0}, text);
        g_string_append(text, "}\n");
        return;
    }
    const char *type = known_type(placeholders, name);
    g_string_append_printf(text, "#ifndef %s\n", name);
    const NameKind kind = type ? NAME_TYPE : use.kind;
    switch (kind) {
    case NAME_NONE:
        break;
    case NAME_VARIABLE:
        if (g_str_equal(name, "TRUE") || g_str_equal(name, "FALSE"))
            g_string_append_printf(text, "#define %s %d\n", name, *name == 'T');
        else
            g_string_append_printf(text, "extern " UNKNOWN_TYPE " %s;\n", name);
        break;
    case NAME_FUNCTION:
        g_string_append_printf(text, "%s" UNKNOWN_TYPE " %s(%s);\n",
                               placeholders->is_cxx ? "template <class... T> " : "", name,
                               placeholders->is_cxx ? "T &&..." : "");
        if (use.type_arguments)
            append_type_filter(use, text);
        break;
    case NAME_TYPE:
        g_string_append_printf(text, "typedef %s %s;\n", type ? type : UNKNOWN_TYPE, name);
        break;
    case NAME_TEMPLATE:
        g_string_append_printf(text, "template <class...> using %s = " UNKNOWN_TYPE ";\n", name);
        break;
    case NAME_STATEMENT:
        g_string_append_printf(text, "extern " UNKNOWN_TYPE " %s;\n#define %s %s;\n", name, name, name);
        break;
    case NAME_ATTRIBUTE:
        g_string_append_printf(text, "#define %s\n", name);
        break;
    case NAME_ATTRIBUTE_CALL:
        g_string_append_printf(text, "#define %s(...)\n", name);
        break;
    case NAME_TYPE_CALL:
        g_string_append_printf(text, "#define %s(...) " UNKNOWN_TYPE "\n", name);
        break;
    case NAME_FUNCTION_HEAD:
        g_string_append_printf(text, "#define %s(...) static void __clcheck_join(%s_, __COUNTER__)(void)\n",
                               name, name);
        break;
    }
    g_string_append(text, "#endif\n");
}

const char *placeholders_text(const Placeholders *placeholders) {
    g_autoptr(GString) text = g_string_new(
        "#define __clcheck_paste(a, b) a##b\n#define __clcheck_join(a, b) __clcheck_paste(a, b)\n");
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
        if (placeholders->libraries & 1U << i)
            g_string_append(text, libraries[i].text);
    g_string_append(text, placeholders->is_cxx ? unknown_class : "typedef long " UNKNOWN_TYPE ";\n");
    for (unsigned i = 0; i < placeholders->uses->len; i++)
        append_declaration_of(placeholders, *(const NameGuess *)placeholders->uses->pdata[i], text);
    return arena_strdup(placeholders->arena, text->str);
}

// A real header may bring errors to light that the lack of it hid. So may a statement that is kept.
bool placeholders_helped(const Placeholders *placeholders, const Parse *parse, const Parse *before) {
    return placeholders->has_new_library ||
           parse_syntax_errors(parse)->len <= parse_syntax_errors(before)->len;
}

bool placeholder_declares(CXCursor declaration) {
    CXFile file = NULL;
    clang_getFileLocation(clang_getCursorLocation(declaration), &file, NULL, NULL, NULL);
    const CXString path = clang_getFileName(file);
    const bool is_ours = g_strcmp0(clang_getCString(path), PRELUDE_PATH) == 0;
    clang_disposeString(path);
    return is_ours;
}
