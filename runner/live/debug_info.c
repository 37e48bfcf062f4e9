#include "runner/live/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdbool.h>
#include <stdlib.h>

enum { MAX_LINE = 1 << 22 };

struct DebugInfo {
    Arena *arena;
    Dwfl_Module *module;
};

DebugInfo *debug_info_open(Arena *arena, const char *path, uint64_t bias) {
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo};
    // libdw would otherwise ask the servers that this names for every library's debug information.
    g_unsetenv("DEBUGINFOD_URLS");
    DebugInfo *info = ARENA_NEW(arena, DebugInfo);
    info->arena = arena;
    Dwfl *session = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? dwfl_begin(&callbacks) : NULL;
    if (session) {
        arena_own(arena, session, (GDestroyNotify)dwfl_end);
        info->module = dwfl_report_elf(session, path, path, -1, bias, true);
        dwfl_report_end(session, NULL, NULL);
    }
    return info;
}

// Clang leaves out the table that dwfl_module_addrdie looks in.
static Dwarf_Die *unit_at(Dwfl_Module *module, uint64_t address, Dwarf_Addr *bias) {
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    unit = dwfl_module_nextcu(module, NULL, bias);
    while (unit && dwarf_haspc(unit, address - *bias) <= 0)
        unit = dwfl_module_nextcu(module, unit, bias);
    return unit;
}

static uint32_t number_of(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &value) == 0 ? (uint32_t)value : 0;
}

static const char *full_path(const DebugInfo *info, Dwarf_Die *unit, const char *file) {
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    if (!file)
        return NULL;
    return arena_own(info->arena,
                     g_canonicalize_filename(file, folder && g_path_is_absolute(folder) ? folder : NULL),
                     g_free);
}

static void add_frame(GArray *frames, DebugFrame frame) {
    if (frame.file && frame.line > 0 && frame.line < MAX_LINE)
        g_array_append_val(frames, frame);
}

// The scopes around the code as it was inlined, innermost first. The caller frees them.
static int scopes_at(Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Die **scopes) {
    Dwarf_Die *written = NULL;
    const int count = dwarf_getscopes(unit, address, &written) > 0 ? dwarf_getscopes_die(written, scopes) : 0;
    free(written);
    return count;
}

GArray *debug_info_frames(DebugInfo *info, uint64_t address) {
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(DebugFrame));
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = info->module ? unit_at(info->module, address, &bias) : NULL;
    Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    Dwarf_Files *files = NULL;
    int line = 0, column = 0;
    if (!row || dwarf_lineno(row, &line) || dwarf_linecol(row, &column) ||
        dwarf_getsrcfiles(unit, &files, NULL))
        return frames;

    DebugFrame frame = {full_path(info, unit, dwarf_linesrc(row, NULL, NULL)), (uint32_t)line,
                        (uint32_t)column, NULL};
    Dwarf_Die *scopes = NULL;
    const int count = scopes_at(unit, address - bias, &scopes);
    for (int i = 0; i < count; i++) {
        const int tag = dwarf_tag(&scopes[i]);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
            frame.function = dwarf_diename(&scopes[i]);
        if (tag == DW_TAG_subprogram)
            break;
        if (tag != DW_TAG_inlined_subroutine)
            continue;
        add_frame(frames, frame);
        const char *file = dwarf_filesrc(files, number_of(&scopes[i], DW_AT_call_file), NULL, NULL);
        frame = (DebugFrame){full_path(info, unit, file), number_of(&scopes[i], DW_AT_call_line),
                             number_of(&scopes[i], DW_AT_call_column), NULL};
    }
    free(scopes);
    add_frame(frames, frame);
    return frames;
}
