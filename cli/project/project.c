#include "cli/project/project.h"

#include "analyzer/core/source.h"

#include <stdlib.h>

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
    return find_upwards(folder, (const char *const[]){".git", CONFIG_NAME, NULL});
}
