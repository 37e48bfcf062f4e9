// Finds the file that a host means by a path. Neither the folder in which it runs is known, nor, at times,
// the start of the path.
#include "analyzer/host/interp/machine.h"

#include <glib/gstdio.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FILE_BYTES = 8 << 20, // A larger file holds data.
    MAX_FOLDERS_UP = 4,
    STEPS_PER_SEARCH = 128,
};

static bool is_inside(const char *path, const char *root) {
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *real_root = realpath(root, NULL);
    if (!real || !real_root || !g_str_has_prefix(real, real_root))
        return false;
    const size_t length = strlen(real_root);
    return real[length] == '/' || real[length] == '\0' || length == 1;
}

// Checking a stranger's code must not bring this machine's other files into a report.
static bool may_read(const char *path, const char *root) {
    g_autofree char *real = realpath(path, NULL);
    GStatBuf status;
    return g_stat(path, &status) == 0 && real && S_ISREG(status.st_mode) &&
           status.st_size <= MAX_FILE_BYTES && (is_inside(real, root) || g_str_has_suffix(real, ".cl"));
}

// The one kernel file of the project whose path ends with `tail`, or NULL.
static const char *only_file_ending_in(const Machine *machine, const char *tail) {
    g_autofree char *suffix = g_strconcat("/", tail, NULL);
    const char *found = NULL;
    for (const char *const *path = host_kernel_files(machine->options); *path; path++) {
        if (!g_str_has_suffix(*path, suffix) && !g_str_equal(*path, tail))
            continue;
        if (found)
            return NULL;
        found = *path;
    }
    return found;
}

// `path` without its first folder, or NULL if it has none.
static const char *after_folder(const char *path) {
    const char *slash = strchr(path, '/');
    return slash ? slash + 1 : NULL;
}

// Hosts are run from their own folder, or from one a little above it.
static char *find_near(const char *folder, const char *path, const char *root, unsigned levels) {
    g_autofree char *tried = g_build_filename(folder, path, NULL);
    if (may_read(tried, root))
        return g_steal_pointer(&tried);
    g_autofree char *above = g_build_filename(folder, "..", NULL);
    return levels > 0 && is_inside(above, root) ? find_near(above, path, root, levels - 1) : NULL;
}

static char *find_file(const Machine *machine, const char *path) {
    const char *hole = strrchr(path, TEXT_HOLE[0]);
    g_autofree char *beside_host = g_path_get_dirname(machine->unit->source->path);
    const char *root = machine->options->project_root ? machine->options->project_root : beside_host;
    char *found = NULL;
    if (!hole && g_path_is_absolute(path))
        found = may_read(path, root) ? g_strdup(path) : NULL;
    else if (!hole && !(found = find_near(beside_host, path, root, MAX_FOLDERS_UP)))
        found = find_near(root, path, root, 0);
    for (const char *tail = hole ? after_folder(hole) : path; tail && !found; tail = after_folder(tail)) {
        found = g_strdup(only_file_ending_in(machine, tail));
        if (!found && g_str_has_suffix(tail, ".cl"))
            found = find_near(beside_host, tail, root, 0);
    }
    return found;
}

const Text *machine_file(Machine *machine, Value path) {
    g_auto(TextBuilder) name = text_builder();
    memory_read_string(&machine->memory, path, UNBOUNDED, &name);
    return machine_read_file(machine, name.bytes->str);
}

const Text *machine_read_file(Machine *machine, const char *path) {
    if (strnlen(path, PATH_MAX) == PATH_MAX)
        return NULL;
    g_autofree char *name = g_strdelimit(g_strdup(path), "\\", '/');
    void *text = NULL;
    if (g_hash_table_lookup_extended(machine->files, name, NULL, &text))
        return text;
    g_autofree char *found = find_file(machine, name);
    g_autofree char *shown = found ? source_display_path(found) : NULL;
    const Source *source = shown ? stand_ins_load(machine->options->stand_ins, machine->arena, shown) : NULL;
    machine->memory.steps += STEPS_PER_SEARCH;
    machine->memory.spent_bytes +=
        source ? source->length + source->line_count * sizeof *source->line_starts : 0;
    const Text *contents = source ? text_of_source(machine->memory.arena, source) : NULL;
    g_hash_table_insert(machine->files, arena_strdup(machine->memory.arena, name), (Text *)contents);
    return contents;
}
