#include "cli/check/unused_entries.h"

#include "cli/config/config.h"

static bool is_wholly_walked(const Options *options, const Config *config) {
    for (unsigned i = 0; i < options->operands->len; i++) {
        g_autofree char *operand = project_absolute_path(options->operands->pdata[i]);
        g_autofree char *way = project_path_from(operand, config->path);
        if (!g_str_has_prefix(way, "../") && g_file_test(operand, G_FILE_TEST_IS_DIR))
            return true;
    }
    return false;
}

// Nothing is known of the parameters of a kernel that was not compiled.
static bool may_be_for_unchecked_kernel(const FlagDirective *directive, const Report *report) {
    for (unsigned i = 0; i < report->kernels->len; i++) {
        const KernelResult *kernel = report->kernels->pdata[i];
        if (!kernel->is_checked && flag_directive_is_for(directive, kernel->name))
            return true;
    }
    return false;
}

static void report_entry(const Config *config, const KernelEntry *entry, GHashTable *applied,
                         Report *report) {
    g_autoptr(GPtrArray) unused = g_ptr_array_new();
    for (unsigned i = 0; i < entry->directives->len; i++) {
        FlagDirective *directive = &g_array_index(entry->directives, FlagDirective, i);
        if (!g_hash_table_contains(applied, directive->origin) &&
            !may_be_for_unchecked_kernel(directive, report))
            g_ptr_array_add(unused, directive);
    }
    if (unused->len == entry->directives->len) {
        report_add_notice(report, config->path,
                          arena_printf(report->arena,
                                       "%s: this entry of `kernels` applies to no kernel: none both matches "
                                       "its patterns and has the names that it uses",
                                       entry->position));
        return;
    }
    for (unsigned i = 0; i < unused->len; i++) {
        const FlagDirective *directive = unused->pdata[i];
        report_add_notice(report, config->path,
                          arena_printf(report->arena,
                                       "%s: '%s' applies to no kernel: none that its entry matches has the "
                                       "names that it uses",
                                       directive->origin, directive->text));
    }
}

void unused_entries_report(const JobContext *context, const Outcome *outcomes, Report *report) {
    const Options *options = context->options;
    if (options->command != COMMAND_CHECK || options->kernel || options->dumps || options->shard.count > 1 ||
        report->failures->len > 0)
        return;
    g_autoptr(GHashTable) applied = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < context->inputs->len; i++)
        for (unsigned j = 0; j < outcomes[i].applied->len; j++)
            g_hash_table_add(applied, outcomes[i].applied->pdata[j]);

    const GPtrArray *configs = settings_configs(context->settings);
    for (unsigned i = 0; i < configs->len; i++) {
        const Config *config = configs->pdata[i];
        for (unsigned j = 0; j < config->kernels->len && is_wholly_walked(options, config); j++)
            report_entry(config, config->kernels->pdata[j], applied, report);
    }
}
