#include "analyzer/frontend/python/imports.h"

#include <string.h>

enum {
    MAX_FOLDERS_UP = 4, // Scripts, tests and examples lie a few folders below the package that they use.
    // A host uses a launcher, which may use a wrapper of PyOpenCL. Code further off passes no kernel
    // arguments.
    MAX_IMPORT_DISTANCE = 2,
};

static bool has_entry(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool is_package(const char *folder) {
    return !g_str_equal(folder, "/") && has_entry(folder, "__init__.py");
}

static char *folder_of(const char *file) {
    g_autofree char *absolute = g_canonicalize_filename(file, NULL);
    return g_path_get_dirname(absolute);
}

static void go_up(char **folder) {
    g_autofree char *below = *folder;
    *folder = g_path_get_dirname(below);
}

char *python_module_file(const char *stem) {
    char *file =
        is_package(stem) ? g_build_filename(stem, "__init__.py", NULL) : g_strconcat(stem, ".py", NULL);
    if (!g_file_test(file, G_FILE_TEST_IS_REGULAR))
        g_clear_pointer(&file, g_free);
    return file;
}

char *python_module_stem(const char *file) {
    char *stem = g_canonicalize_filename(file, NULL);
    if (g_str_has_suffix(stem, "/__init__.py"))
        go_up(&stem);
    else if (g_str_has_suffix(stem, ".py"))
        *strrchr(stem, '.') = '\0';
    return stem;
}

char *python_top_folder(const char *file) {
    char *top = folder_of(file);
    for (;;) {
        g_autofree char *above = g_path_get_dirname(top);
        if (!is_package(top) || !is_package(above))
            return top;
        go_up(&top);
    }
}

static char *find_in(const char *folder, const char *name, bool takes_namespace) {
    g_autofree char *relative = g_strdelimit(g_strdup(name), ".", '/');
    g_autofree char *stem = g_build_filename(folder, relative, NULL);
    g_autofree char *file = python_module_file(stem);
    return file || (takes_namespace && g_file_test(stem, G_FILE_TEST_IS_DIR)) ? g_steal_pointer(&stem) : NULL;
}

char *python_find_submodule(const char *stem, const char *name) {
    return find_in(stem, name, true);
}

// The folders that are likely to be on `sys.path`, nearest first.
static GPtrArray *search_path(const char *importer) {
    static const char *const layouts[] = {"", "src", "python", "lib"};
    GPtrArray *roots = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = python_top_folder(importer);
    if (is_package(folder))
        go_up(&folder);
    for (unsigned level = 0; level <= MAX_FOLDERS_UP; level++) {
        for (size_t i = is_package(folder) ? G_N_ELEMENTS(layouts) : 0; i < G_N_ELEMENTS(layouts); i++)
            if (i == 0 || has_entry(folder, layouts[i]))
                g_ptr_array_add(roots, g_build_filename(folder, layouts[i], NULL));
        if (has_entry(folder, ".git"))
            break;
        go_up(&folder);
    }
    g_ptr_array_add(roots, folder_of(importer)); // A package's file may be run as a script.
    return roots;
}

// A project's file of such a name lies in a package, where it hides nothing.
static bool is_well_known(const char *name) {
    static const char *const libraries[] = {
        "pyopencl", "numpy",     "os",      "sys",         "io",          "math",      "time",
        "string",   "logging",   "pathlib", "collections", "functools",   "importlib", "textwrap",
        "typing",   "itertools", "codecs",  "pkgutil",     "dataclasses", "abc",       NULL};
    g_autofree char *package = g_strndup(name, strcspn(name, "."));
    return g_strv_contains(libraries, package);
}

// `*roots` is the importer's search path, which is worked out when it is first needed.
static char *find_module(const char *importer, const char *name, GPtrArray **roots) {
    const size_t level = strspn(name, ".");
    if (level > 0) {
        g_autofree char *folder = folder_of(importer);
        for (size_t i = 1; i < level; i++)
            go_up(&folder);
        return find_in(folder, name + level, true);
    }
    if (!*name || is_well_known(name))
        return NULL;
    if (!*roots)
        *roots = search_path(importer);
    // As in Python, a namespace package gives way to a module anywhere on the path.
    const unsigned count = (*roots)->len;
    char *stem = NULL;
    for (unsigned i = 0; i < 2 * count && !stem; i++)
        stem = find_in((*roots)->pdata[i % count], name, i >= count);
    return stem;
}

char *python_find_module(const char *importer, const char *name) {
    g_autoptr(GPtrArray) roots = NULL;
    return find_module(importer, name, &roots);
}

typedef struct {
    Arena *arena;
    const Source *start;
    GRegex *statement, *launch_words;
    GHashTable *asked; // The questions that have been put, so that a cycle of imports ends.
} ImportSearch;

// Code that hands a launch on shows one of these, or is not worth reading its imports for.
static const char launch_words[] =
    "(?i:kernel|queue|launch|program|gpu|device)|(?:int|float)(?:16|32|64)\\(|\\.cl\\b";

static bool source_leads(ImportSearch *search, const Source *source, const char *wanted, unsigned distance);

static bool module_leads(ImportSearch *search, const char *stem, const char *wanted, unsigned distance) {
    g_autofree char *file = stem ? python_module_file(stem) : NULL;
    if (!file)
        return false;
    // A package's own file only hands names on, so only the one that is wanted is followed through it.
    const bool hands_on = is_package(stem);
    wanted = hands_on ? wanted : NULL;
    const char *question = arena_printf(search->arena, "%s:%s:%u", stem, wanted ? wanted : "", distance);
    const Source *source =
        g_hash_table_add(search->asked, (char *)question) ? source_load(search->arena, file, NULL) : NULL;
    return source && source_leads(search, source, wanted, distance + !hands_on);
}

// `item` is one of those that a statement lists, as in `name as alias`. `from` is empty for a plain `import`.
static bool item_leads(ImportSearch *search, const Source *source, GPtrArray **roots, const char *from,
                       const char *item, const char *wanted, unsigned distance) {
    g_autofree char *name = g_strndup(item, strcspn(item, " "));
    const char *bound = strrchr(item, ' ') ? strrchr(item, ' ') + 1 : item;
    const bool is_star = g_str_equal(name, "*");
    if (!*name || (wanted && !is_star && !g_str_equal(bound, wanted)))
        return false;
    g_autofree char *stem = find_module(source->path, *from ? from : name, roots);
    g_autofree char *inner = stem && *from && !is_star ? python_find_submodule(stem, name) : NULL;
    return module_leads(search, inner, NULL, distance) ||
           module_leads(search, stem, is_star || !*from ? wanted : name, distance);
}

static bool source_leads(ImportSearch *search, const Source *source, const char *wanted, unsigned distance) {
    if (strstr(source->text, "import pyopencl") || strstr(source->text, "from pyopencl") ||
        strstr(source->text, "pyopencl.Program"))
        return true;
    const bool is_always_read = source == search->start || g_str_has_suffix(source->path, "__init__.py");
    if (distance >= MAX_IMPORT_DISTANCE ||
        (!is_always_read && !g_regex_match(search->launch_words, source->text, 0, NULL)))
        return false;
    g_autoptr(GPtrArray) roots = NULL;
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(search->statement, source->text, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *from = g_match_info_fetch(match, 1);
        g_autofree char *list = g_match_info_fetch(match, 2);
        g_auto(GStrv) items = g_strsplit_set(g_strdelimit(list, "()\\\t\r", ' '), ",\n", -1);
        for (char **item = items; *item; item++)
            if (item_leads(search, source, &roots, from, g_strstrip(*item), wanted, distance))
                return true;
    }
    return false;
}

bool python_leads_to_opencl(const Source *source) {
    static const char import_statement[] = "^[ \\t]*+(?:from[ \\t]+([\\w.]+)[ \\t]+)?import\\b[ \\t]*"
                                           "(\\([^()]*+\\)|(?:[\\w., \\t*]++|\\\\\\r?\\n)*+)";
    const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_OPTIMIZE;
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(GRegex) statement = g_regex_new(import_statement, flags, 0, NULL);
    g_autoptr(GRegex) words = g_regex_new(launch_words, flags, 0, NULL);
    ImportSearch search = {scratch, source, statement, words,
                           arena_hash_table(scratch, g_str_hash, g_str_equal)};
    // A file with no sign of a launch gets only a look at what it imports itself.
    return source_leads(&search, source, NULL, g_regex_match(words, source->text, 0, NULL) ? 0 : 1);
}
