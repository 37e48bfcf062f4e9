#include "cli/project/project.h"

#include "cli/project/gitignore.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *extension;
    FileKind kind;
} extensions[] = {
    {".cl", FILE_KERNEL},  {".ocl", FILE_KERNEL}, {".clc", FILE_KERNEL}, {".opencl", FILE_KERNEL},
    {".c", FILE_C},        {".cc", FILE_CXX},     {".cpp", FILE_CXX},    {".cxx", FILE_CXX},
    {".c++", FILE_CXX},    {".py", FILE_PYTHON},  {".h", FILE_HEADER},   {".hh", FILE_HEADER},
    {".hpp", FILE_HEADER}, {".hxx", FILE_HEADER}, {".clh", FILE_HEADER}, {".inl", FILE_HEADER},
};

FileKind file_kind(const char *path) {
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < G_N_ELEMENTS(extensions); i++)
        if (g_ascii_strcasecmp(extension, extensions[i].extension) == 0)
            return extensions[i].kind;
    return FILE_OTHER;
}

bool file_is_host(FileKind kind) {
    return FILE_SET(kind) & HOST_FILES;
}

Language file_language(FileKind kind) {
    if (kind == FILE_KERNEL || kind == FILE_PYTHON)
        return kind == FILE_KERNEL ? LANGUAGE_OPENCL : LANGUAGE_PYTHON;
    return kind == FILE_CXX ? LANGUAGE_CXX : LANGUAGE_C;
}

bool file_may_be_opencl_c(const Source *source) {
    static const char *const lisp_openings[] = {"(", ";", "#|", "#!", "#+", "#-"};
    const char *opening = source->text + strspn(source->text, " \t\r\n\f");
    for (size_t i = 0; i < G_N_ELEMENTS(lisp_openings); i++)
        if (g_str_has_prefix(opening, lisp_openings[i]))
            return false;

    // A file of helpers has no kernel, and a macro may spell one, so any sign of C will do.
    static const char signs_of_c[] =
        "kernel\\s+(void|__attribute)|get_(global|local)_id|#\\s*(include|define|pragma)\\b|"
        "\\b(void|u?(char|short|int|long)|half|float|double|struct|typedef)\\d*\\b[^;{]{0,999}[;{]";
    return g_regex_match_simple(signs_of_c, opening, G_REGEX_RAW, 0);
}

char *project_absolute_path(const char *path) {
    g_autofree char *working_directory = realpath(".", NULL);
    g_autofree char *shown = source_display_path(path);
    return g_canonicalize_filename(shown, working_directory);
}

char *project_path_from(const char *folder, const char *path) {
    g_autofree char *absolute = project_absolute_path(path);
    return source_relative_path(absolute, folder);
}

static bool folder_holds(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static char *find_upwards(const char *start, const char *const *markers) {
    char *folder = realpath(start, NULL);
    while (folder) {
        for (const char *const *marker = markers; *marker; marker++)
            if (folder_holds(folder, *marker))
                return folder;
        char *parent = g_str_equal(folder, "/") ? NULL : g_path_get_dirname(folder);
        g_free(folder);
        folder = parent;
    }
    return NULL;
}

char *project_find_repository(const char *folder) {
    return find_upwards(folder, (const char *const[]){".git", NULL});
}

char *project_find_root(const char *folder) {
    return find_upwards(folder, (const char *const[]){".git", ".clcheck.yaml", NULL});
}

// How many names a search around a file looks at.
enum { MAX_SEARCHED_NAMES = 5000 };

typedef struct {
    Arena *arena;
    Report *report;
    const FileSearch *search;
    size_t names_left;
    const char *root;     // Absolute: the highest folder whose `.gitignore` counts.
    Gitignore *gitignore; // NULL until there is something to ask, since starting git takes time.
    bool has_met_gitignore, has_started_git;
} Walk;

static void look_for_gitignore(Walk *walk, const char *folder) {
    walk->has_met_gitignore = walk->has_met_gitignore || folder_holds(folder, ".gitignore");
}

static void start_git(Walk *walk) {
    walk->has_started_git = true;
    g_autoptr(GError) error = NULL;
    walk->gitignore = gitignore_open(walk->root, &error);
    if (!walk->gitignore)
        report_add_notice(walk->report, "",
                          arena_printf(walk->arena, ".gitignore is not read: %s", error->message));
}

static bool is_excluded(Walk *walk, const char *absolute) {
    if (walk->has_met_gitignore && !walk->has_started_git)
        start_git(walk);
    if (!walk->gitignore)
        return false;
    g_autofree char *relative = source_relative_path(absolute, walk->root);
    return gitignore_excludes(walk->gitignore, relative);
}

static bool is_real_folder(const struct dirent *entry, const char *path) {
    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

static void walk_folder(Walk *walk, const char *absolute, const char *shown);

// Takes the entry only if it is a folder, or only if it is not.
static void walk_entry(Walk *walk, const char *folder, const char *shown_folder, const struct dirent *entry,
                       bool takes_folder) {
    const FileSearch *search = walk->search;
    g_autofree char *absolute = g_build_filename(folder, entry->d_name, NULL);
    if (is_real_folder(entry, absolute) != takes_folder)
        return;
    walk->names_left--;
    if ((!takes_folder && !(search->kinds & FILE_SET(file_kind(entry->d_name)))) ||
        is_excluded(walk, absolute))
        return;
    g_autofree char *shown = g_str_equal(shown_folder, ".")
                                 ? g_strdup(entry->d_name)
                                 : g_build_filename(shown_folder, entry->d_name, NULL);
    if (takes_folder)
        walk_folder(walk, absolute, shown);
    else if (!g_file_test(absolute, G_FILE_TEST_IS_DIR) && !search->visit(shown, search->data))
        walk->names_left = 0;
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

// A folder's own files come before those of its folders.
static void walk_folder(Walk *walk, const char *absolute, const char *shown) {
    if (!g_hash_table_add(walk->search->searched, arena_strdup(walk->arena, absolute)))
        return;
    g_autofree struct dirent **entries = NULL;
    const int count = scandir(absolute, &entries, is_visible, alphasort);
    if (count < 0)
        report_add_failure(walk->report, shown, arena_printf(walk->arena, "%s: %s", shown, strerror(errno)));
    look_for_gitignore(walk, absolute);
    for (int i = 0; i < 2 * count && walk->names_left > 0; i++)
        walk_entry(walk, absolute, shown, entries[i % count], i >= count);
    for (int i = 0; i < count; i++)
        free(entries[i]);
}

// Outside a project, the working directory's `.gitignore` holds for the folders below it.
static char *find_walk_root(const char *absolute) {
    char *root = project_find_repository(absolute);
    if (!root)
        root = project_find_root(absolute);
    if (root)
        return root;
    g_autofree char *shown = source_display_path(absolute);
    return g_str_has_prefix(shown, "..") ? g_strdup(absolute) : realpath(".", NULL);
}

static void look_for_gitignore_above(Walk *walk, const char *absolute) {
    if (strlen(absolute) <= strlen(walk->root))
        return;
    g_autofree char *parent = g_path_get_dirname(absolute);
    look_for_gitignore(walk, parent);
    look_for_gitignore_above(walk, parent);
}

static const char *absolute_folder(Arena *arena, const char *folder) {
    char *real = realpath(folder, NULL);
    return arena_own(arena, real ? real : g_canonicalize_filename(folder, NULL), g_free);
}

static Walk begin_walk(Arena *arena, const char *absolute, const FileSearch *search, Report *report) {
    char *root = find_walk_root(absolute);
    const Walk fresh = {
        .arena = arena, .report = report, .search = search, .names_left = SIZE_MAX, .root = absolute};
    Walk walk = fresh;
    if (root)
        walk.root = arena_own(arena, root, g_free);
    look_for_gitignore_above(&walk, absolute);
    if (!is_excluded(&walk, absolute))
        return walk;
    // Whoever names an excluded folder wants it all the same.
    gitignore_close(walk.gitignore);
    return fresh;
}

typedef struct {
    Arena *arena;
    GPtrArray *files;
} Listing;

static bool add_file(const char *path, void *data) {
    Listing *listing = data;
    g_ptr_array_add(listing->files, arena_strdup(listing->arena, path));
    return true;
}

GPtrArray *project_list_files(Arena *arena, const char *folder, unsigned kinds, Report *report) {
    Listing listing = {arena, arena_ptr_array(arena)};
    const FileSearch search = {kinds, add_file, &listing, arena_hash_table(arena, g_str_hash, g_str_equal)};
    const char *absolute = absolute_folder(arena, folder);
    Walk walk = begin_walk(arena, absolute, &search, report);
    g_autofree char *shown = source_display_path(folder);
    walk_folder(&walk, absolute, shown);
    gitignore_close(walk.gitignore);
    return listing.files;
}

void project_search_around(Arena *arena, const char *path, const char *root, const FileSearch *search) {
    // A folder that was not asked about fails nothing by being unreadable.
    g_autoptr(Report) unheard = report_new();
    const char *top = absolute_folder(arena, root);
    Walk walk = begin_walk(arena, top, search, unheard);
    walk.names_left = MAX_SEARCHED_NAMES;
    const char *folder = absolute_folder(arena, arena_own(arena, g_path_get_dirname(path), g_free));
    look_for_gitignore_above(&walk, folder);
    while (walk.names_left > 0) {
        g_autofree char *shown = source_display_path(folder);
        walk_folder(&walk, folder, shown);
        if (strlen(folder) <= strlen(top))
            break;
        folder = arena_own(arena, g_path_get_dirname(folder), g_free);
    }
    gitignore_close(walk.gitignore);
}

GPtrArray *project_list_around(Arena *arena, const char *path, const char *root, unsigned kinds) {
    Listing listing = {arena, arena_ptr_array(arena)};
    const FileSearch search = {kinds, add_file, &listing, arena_hash_table(arena, g_str_hash, g_str_equal)};
    project_search_around(arena, path, root, &search);
    return listing.files;
}
