#include "runner/rig.h"

#include "runner/program.h"

#include <string.h>

// A binary holds every kernel of its program, compiled, which is too dear for a large file.
enum { MAX_CACHED_KERNELS = 4 };

Rig rig_new(Arena *arena, const Unit *unit, const char *path, const RunOptions *options, Report *report) {
    return (Rig){
        .arena = arena,
        .report = report,
        .unit = unit,
        .options = options,
        .path = path,
        .checked = arena_hash_table(arena, g_str_hash, g_str_equal),
        .cache_entries = arena_ptr_array(arena),
    };
}

bool rig_open(Rig *rig, GError **error) {
    if (rig->device && !device_is_lost(rig->device))
        return true;
    device_close(rig->device);
    rig->plain_build = NULL;
    g_ptr_array_set_size(rig->cache_entries, 0);
    GHashTableIter programs;
    g_hash_table_iter_init(&programs, rig->checked);
    for (void *program; g_hash_table_iter_next(&programs, NULL, &program);)
        ((CheckedProgram *)program)->is_built = false;
    rig->device = device_open(rig->options, rig->path, error);
    return rig->device != NULL;
}

bool rig_close(Rig *rig, GError **error) {
    if (!rig->device)
        return true;
    for (unsigned i = 0; i < rig->cache_entries->len && !device_is_lost(rig->device); i++)
        cache_update(rig->cache_entries->pdata[i], rig->device);
    const char *plan = device_plan_path(rig->device);
    const bool is_finished = device_finish(rig->device, error);
    if (plan && is_finished)
        rig_notice(rig, "wrote %s", plan);
    device_close(g_steal_pointer(&rig->device));
    return is_finished;
}

static const Message *build(Rig *rig, Message step, bool may_cache) {
    CacheEntry *entry = may_cache ? cache_consult(rig->arena, rig->device, &step) : NULL;
    const Message *record = device_step(rig->device, rig->arena, step);
    if (entry && record_is_done(record))
        g_ptr_array_add(rig->cache_entries, entry);
    return record;
}

static unsigned count_kernels(const Unit *unit) {
    unsigned count = 0;
    for (unsigned i = 0; i < unit->functions->len; i++)
        count += ((const Function *)unit->functions->pdata[i])->is_kernel;
    return count;
}

const Message *rig_build_plain(Rig *rig) {
    if (rig->plain_build)
        return rig->plain_build;
    device_announce(rig->device, "building %s", rig->unit->source->path);
    PlainProgram program = program_prepare(rig->device, rig->arena, rig->unit, rig->options->build_flags);
    program.build.header.slot = PLAIN_PROGRAM;
    const bool may_cache = program.is_self_contained && count_kernels(rig->unit) <= MAX_CACHED_KERNELS;
    return rig->plain_build = program.failure ? program.failure : build(rig, program.build, may_cache);
}

static CheckedProgram *instrument(Rig *rig, const char *name) {
    CheckedProgram *program = ARENA_NEW(rig->arena, CheckedProgram);
    for (unsigned i = 0; i < rig->unit->functions->len; i++) {
        const Function *function = rig->unit->functions->pdata[i];
        program->slot += function->is_kernel;
        if (function->body && g_str_equal(function->name, name)) {
            program->instrumented = instrument_kernel(rig->arena, rig->unit, function);
            break;
        }
    }
    g_assert(program->instrumented);
    program->obstacle =
        program->slot < SLOT_COUNT ? program->instrumented->obstacle : "its file has too many kernels";
    if (!program->obstacle && program->instrumented->needs_int64_atomics &&
        device_lacks(rig->device, "cl_khr_int64_base_atomics"))
        program->obstacle = "the device lacks cl_khr_int64_base_atomics";
    return program;
}

const CheckedProgram *rig_build_checked(Rig *rig, const Function *kernel) {
    CheckedProgram *program = g_hash_table_lookup(rig->checked, kernel->name);
    if (!program) {
        program = instrument(rig, kernel->name);
        g_hash_table_insert(rig->checked, (void *)kernel->name, program);
    }
    if (program->obstacle || program->is_built)
        return program;
    device_announce(rig->device, "building the checks of '%s'", kernel->name);
    const char *source = instrument_source(rig->arena, &program->instrumented, 1);
    const Message *record =
        build(rig, step_of(STEP_BUILD, program->slot, source, strlen(source), NULL, 0), true);
    program->is_built = record_is_done(record);
    if (record->header.kind == RECORD_ABSENT)
        program->obstacle = record_text(rig->arena, record, 0);
    else if (!program->is_built)
        program->obstacle = arena_printf(rig->arena, "its instrumented form does not build on %s: %s",
                                         device_name(rig->device), record_first_error(rig->arena, record));
    return program;
}

void rig_notice(const Rig *rig, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    for (unsigned i = 0; i < rig->report->notices->len; i++)
        if (g_str_equal(((const Remark *)rig->report->notices->pdata[i])->message, message))
            return;
    report_add_notice(rig->report, rig->path, message);
}

void rig_fail_at(const Rig *rig, Loc loc, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const Position at = report_position(rig->report, loc);
    report_add_failure(rig->report, at.file,
                       arena_printf(rig->arena, "%s:%u:%u: %s", at.file, at.line, at.column, cause));
}
