#include "cli/project/file_kind.h"

#include <string.h>

static const struct {
    const char *extension;
    FileKind kind;
} extensions[] = {
    {".cl", FILE_KERNEL},  {".ocl", FILE_KERNEL}, {".clc", FILE_KERNEL}, {".opencl", FILE_KERNEL},
    {".c", FILE_C},        {".cc", FILE_CXX},     {".cpp", FILE_CXX},    {".cxx", FILE_CXX},
    {".c++", FILE_CXX},    {".py", FILE_PYTHON},  {".h", FILE_HEADER},   {".hh", FILE_HEADER},
    {".hpp", FILE_HEADER}, {".hxx", FILE_HEADER}, {".clh", FILE_HEADER}, {".inl", FILE_HEADER},
    {".mk", FILE_BUILD},   {".mak", FILE_BUILD},  {".am", FILE_BUILD},   {".cmake", FILE_BUILD},
    {".sh", FILE_BUILD},   {".bzl", FILE_BUILD},
};

FileKind file_kind(const char *path) {
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < G_N_ELEMENTS(extensions); i++)
        if (g_ascii_strcasecmp(extension, extensions[i].extension) == 0)
            return extensions[i].kind;
    static const char *const build_files[] = {"Makefile",       "makefile",    "GNUmakefile", "Makefile.in",
                                              "CMakeLists.txt", "meson.build", "SConstruct",  "SConscript",
                                              "BUILD.bazel",    NULL};
    const char *slash = strrchr(path, '/');
    return g_strv_contains(build_files, slash ? slash + 1 : path) ? FILE_BUILD : FILE_OTHER;
}

bool file_is_host(FileKind kind) {
    return FILE_SET(kind) & HOST_FILES;
}

Language file_language(FileKind kind) {
    if (kind == FILE_KERNEL || kind == FILE_PYTHON)
        return kind == FILE_KERNEL ? LANGUAGE_OPENCL : LANGUAGE_PYTHON;
    return kind == FILE_CXX ? LANGUAGE_CXX : LANGUAGE_C;
}

// With the standard library and `opencl.hpp`, a C++ file takes a second or two, and a C file a tenth of that.
unsigned file_parse_cost(FileKind kind) {
    return kind == FILE_CXX ? 10 : 1;
}

bool file_may_be_opencl_c(const Source *source) {
    static const char *const lisp_openings[] = {"(", ";", "#|", "#!", "#+", "#-"};
    const char *opening = source->text + strspn(source->text, " \t\r\n\f");
    for (size_t i = 0; i < G_N_ELEMENTS(lisp_openings); i++)
        if (g_str_has_prefix(opening, lisp_openings[i]))
            return false;

    if (g_regex_match_simple(
            "kernel\\s+(void|__attribute)|get_(global|local)_id|#\\s*(include|define|pragma)\\b", opening,
            G_REGEX_RAW, 0))
        return true;

    // A file of helpers has no kernel, and a macro may spell one, so any declaration will do.
    // The search looks far ahead from each word, which would be slow in a huge text that has none.
    enum { SEARCHED_BYTES = 256 << 10 };
    g_autofree char *start = g_strndup(opening, strnlen(opening, SEARCHED_BYTES));
    return g_regex_match_simple(
        "\\b(void|u?(char|short|int|long)|half|float|double|struct|typedef)\\d*\\b[^;{]{0,999}+[;{]", start,
        G_REGEX_RAW, 0);
}
