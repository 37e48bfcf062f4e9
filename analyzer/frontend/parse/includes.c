#include "analyzer/frontend/parse/includes.h"

#include "analyzer/frontend/lexer.h"

#include <string.h>

// Old copies of the C++ bindings use macros that OpenCL's C headers no longer have.
#define RETIRED_MACROS(version)                                                                              \
    "#define CL_EXT_PREFIX__VERSION_" version "_DEPRECATED\n"                                                \
    "#define CL_EXT_SUFFIX__VERSION_" version "_DEPRECATED\n"                                                \
    "#define CL_EXT_SUFFIX__VERSION_" version "\n"

static const char retired_macros[] =
    RETIRED_MACROS("1_0") RETIRED_MACROS("1_1") RETIRED_MACROS("1_2") RETIRED_MACROS("2_0");

// `cl.hpp` is gone from the distributions. Its successor can be asked to stand in for it.
static const char old_bindings[] = "#pragma once\n"
                                   "#ifdef __CL_ENABLE_EXCEPTIONS\n"
                                   "#define CL_HPP_ENABLE_EXCEPTIONS\n"
                                   "#endif\n"
                                   "#undef CL_TARGET_OPENCL_VERSION\n"
                                   "#define CL_HPP_MINIMUM_OPENCL_VERSION 100\n"
                                   "#define CL_HPP_TARGET_OPENCL_VERSION 120\n"
                                   "#define CL_HPP_ENABLE_PROGRAM_CONSTRUCTION_FROM_ARRAY_COMPATIBILITY\n"
                                   "#define CL_HPP_ENABLE_SIZE_T_COMPATIBILITY\n"
                                   "#define VECTOR_CLASS std::vector\n"
                                   "#include <CL/opencl.hpp>\n"
                                   "namespace cl {\n"
                                   "using compatibility::make_kernel;\n"
                                   "typedef std::string STRING_CLASS;\n"
                                   "LocalSpaceArg __local(::size_t size);\n"
                                   "}\n";

static const struct {
    const char *name, *text;
} forwarders[] = {
    {"CL/cl.hpp", old_bindings},
    {"cl.hpp", "#include <CL/cl.hpp>\n"},
    {"OpenCL/cl.hpp", "#include <CL/cl.hpp>\n"},
    {"CL/cl2.hpp", "#include <CL/opencl.hpp>\n"},
    {"cl2.hpp", "#include <CL/opencl.hpp>\n"},
    {"OpenCL/cl2.hpp", "#include <CL/opencl.hpp>\n"},
    {"OpenCL/opencl.hpp", "#include <CL/opencl.hpp>\n"},
    {"OpenCL/opencl.h", "#include <CL/opencl.h>\n"},
    {"OpenCL/OpenCL.h", "#include <CL/opencl.h>\n"},
    {"OpenCL/cl.h", "#include <CL/cl.h>\n"},
    {"cl.h", "#include <CL/cl.h>\n"},
};

static void supply(GArray *files, const char *path, const char *text) {
    const struct CXUnsavedFile file = {path, text, strlen(text)};
    g_array_append_val(files, file);
}

const GArray *includes_supplied(Arena *arena, const char *prelude) {
    GArray *files = arena_array(arena, sizeof(struct CXUnsavedFile));
    supply(files, PRELUDE_PATH, arena_printf(arena, "%s%s", retired_macros, prelude));
    for (size_t i = 0; i < G_N_ELEMENTS(forwarders); i++)
        supply(files, arena_printf(arena, SUPPLIED_FOLDER "/%s", forwarders[i].name), forwarders[i].text);
    return files;
}

// Finding the project's headers. The text is searched, since asking clang would cost a parse for each level.

typedef struct {
    Arena *arena;
    const FrontendOptions *options;
    const char *const *headers; // NULL until one is needed.
    GHashTable *visited;        // Of paths.
    GPtrArray *folders;
} HeaderSearch;

static size_t shared_length(const char *a, const char *b) {
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

// The header whose path ends in `name` and has most in common with `includer`; NULL if there is none.
static const char *nearest_header(HeaderSearch *search, const char *includer, const char *name) {
    if (!search->headers)
        search->headers = search->options->list_headers(search->options->headers_data);
    g_autofree char *suffix = g_strconcat("/", name, NULL);
    const char *nearest = NULL;
    size_t most_shared = 0;
    for (const char *const *header = search->headers; header && *header; header++) {
        if (!g_str_has_suffix(*header, suffix) && !g_str_equal(*header, name))
            continue;
        const char *path = arena_own(search->arena, g_canonicalize_filename(*header, NULL), g_free);
        if (shared_length(path, includer) > most_shared) {
            nearest = path;
            most_shared = shared_length(path, includer);
        }
    }
    return nearest;
}

static bool is_at_hand(const char *name) {
    static const char *const folders[] = {"/usr/include", CLCHECK_CLANG_RESOURCE_DIR "/include"};
    bool is_found = !strchr(name, '.') || g_str_has_prefix(name, "sys/");
    for (size_t i = 0; i < G_N_ELEMENTS(forwarders); i++)
        is_found |= g_str_equal(name, forwarders[i].name);
    for (size_t i = 0; i < G_N_ELEMENTS(folders) && !is_found; i++) {
        g_autofree char *path = g_build_filename(folders[i], name, NULL);
        is_found = g_file_test(path, G_FILE_TEST_EXISTS);
    }
    return is_found;
}

static void search_text(HeaderSearch *search, const char *path, const char *text);

static void follow_include(HeaderSearch *search, const char *includer, const char *name, bool is_quoted) {
    g_autofree char *folder = g_path_get_dirname(includer);
    const char *path = arena_own(search->arena, g_canonicalize_filename(name, folder), g_free);
    if (!is_quoted || !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        path = is_at_hand(name) ? NULL : nearest_header(search, includer, name);
        if (!path || !g_str_has_suffix(path, name))
            return;
        char *base = arena_strndup(search->arena, path, strlen(path) - strlen(name));
        if (!g_ptr_array_find_with_equal_func(search->folders, base, g_str_equal, NULL))
            g_ptr_array_add(search->folders, base);
    }
    if (!g_hash_table_add(search->visited, (char *)path))
        return;
    g_autoptr(Arena) scratch = arena_new();
    const Source *header = source_load(scratch, path, NULL);
    if (header)
        search_text(search, path, header->text);
}

static void search_text(HeaderSearch *search, const char *path, const char *text) {
    bool is_quoted = false;
    Token token = lex_first(text, LANGUAGE_CXX);
    for (char *name; (name = lex_find_include(&token, &is_quoted)); g_free(name))
        follow_include(search, path, name, is_quoted);
}

const GPtrArray *includes_find_folders(Arena *arena, const Source *source, const FrontendOptions *options) {
    GPtrArray *folders = arena_ptr_array(arena);
    if (!options->list_headers)
        return folders;
    g_autofree char *path = g_canonicalize_filename(source->path, NULL);
    HeaderSearch search = {.arena = arena,
                           .options = options,
                           .visited = arena_hash_table(arena, g_str_hash, g_str_equal),
                           .folders = folders};
    search_text(&search, path, source->text);
    return folders;
}
