#include "cli/findings/sift.h"

#include "cli/findings/collate.h"
#include "cli/findings/ignores.h"

static bool is_left_out(const JobContext *context, const char *file) {
    return g_hash_table_contains(context->elsewhere, file) ||
           (context->options->command == COMMAND_CHECK && settings_excluder(context->settings, file));
}

static void drop_left_out(const JobContext *context, Report *report) {
    for (unsigned i = report->findings->len; i-- > 0;)
        if (is_left_out(context, ((const Finding *)report->findings->pdata[i])->position.file))
            g_ptr_array_remove_index(report->findings, i);
    for (unsigned i = report->kernels->len; i-- > 0;)
        if (is_left_out(context, ((const KernelResult *)report->kernels->pdata[i])->file))
            g_ptr_array_remove_index(report->kernels, i);
}

// What a header draws depends on the file that includes it, and only a walk has met all of those.
static bool is_fully_checked(const JobContext *context, const char *file) {
    if (g_hash_table_contains(context->asked, file))
        return true;
    if (context->options->shard.count > 1 || is_left_out(context, file))
        return false;
    for (unsigned i = 0; i < context->inputs->len; i++) {
        const Input *input = context->inputs->pdata[i];
        g_autofree char *folder = project_absolute_path(input->folder);
        g_autofree char *way = project_path_from(folder, file);
        if (!input->is_named && !input->is_partner && !g_str_has_prefix(way, "../"))
            return true;
    }
    return false;
}

// Only if a finding would have been reported, had there been one.
static bool is_needless(const char *file, const char *name, const void *data) {
    const JobContext *context = data;
    const Options *options = settings_options(context->settings, file);
    size_t count = 0;
    for (const RuleEntry *entry = rules_all(&count); count--; entry++) {
        const bool is_looked_for =
            selection_wants(&options->selection, entry) && !g_str_equal(entry->group, "run");
        if (!is_looked_for && (selection_names(name, entry) || entry->rule == &rule_unused_ignore))
            return false;
    }
    return is_fully_checked(context, file);
}

void sift_report(const JobContext *context, Report *ignores, Report *report) {
    const Options *options = context->options;
    const bool has_seen_all = options->command == COMMAND_CHECK && !options->kernel && !options->dumps_ir &&
                              report->failures->len == 0;
    ignores_apply(ignores, has_seen_all ? &(IgnoreJudge){is_needless, context} : NULL, report);
    drop_left_out(context, report);
    collate_order(report);
}
