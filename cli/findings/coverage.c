#include "cli/findings/coverage.h"

#include "cli/findings/retain.h"
#include "cli/findings/severity.h"
#include "cli/output/printer.h"
#include "cli/project/file_kind.h"
#include "rules/coverage/coverage.h"

// A message names this many kernels. JSON and `--verdicts` list them all.
enum { MAX_NAMED_KERNELS = 3 };

static bool is_wanted(Settings *settings, const char *file, const Rule *rule) {
    return selection_wants(&settings_options(settings, file)->selection, rules_find(rule->id));
}

static Finding *add_gap_finding(Report *report, const Position *position, const Gap *gap) {
    Finding *finding = not_checked_report(report, (Loc){0}, gap->help, "%s", gap->cause);
    finding->position = *position;
    finding->gap = gap;
    return finding;
}

static const Gap *gap_to_show(Report *report, const KernelResult *kernel) {
    Gap *gap = arena_copy(report->arena, kernel->gap, 1, sizeof *gap);
    if (kernel->is_checked_in_some_build)
        gap->cause = arena_printf(report->arena, "in one of the builds, %s", gap->cause);
    return gap;
}

void coverage_add_findings(Report *report, Settings *settings) {
    for (unsigned i = 0; i < report->kernels->len; i++) {
        const KernelResult *kernel = report->kernels->pdata[i];
        if (kernel->gap && is_wanted(settings, kernel->file, &rule_not_checked))
            add_gap_finding(report, &kernel->position, gap_to_show(report, kernel))->kernel = kernel->name;
        // A run gives no verdicts.
        if (settings_options(settings, kernel->file)->command != COMMAND_RUN &&
            is_wanted(settings, kernel->file, &rule_unproved))
            unproved_report(report, kernel);
    }
    for (unsigned i = 0; i < report->host_lines->len; i++) {
        const HostLine *line = report->host_lines->pdata[i];
        if (line->gap && is_wanted(settings, line->position.file, &rule_not_checked))
            add_gap_finding(report, &line->position, line->gap)->calls = line->calls - line->checked;
    }
}

// ---- One finding for each cause

typedef struct {
    Arena *arena;
    GHashTable *groups; // From a file and a cause to an array of Finding.
} CauseGroups;

static bool is_first_of_cause(const void *item, void *data) {
    const Finding *finding = item;
    const CauseGroups *causes = data;
    if (!finding->gap)
        return true;
    char *key = arena_printf(causes->arena, "%d %s\n%s", finding->kernel != NULL, finding->position.file,
                             finding->gap->cause);
    if (!g_hash_table_contains(causes->groups, key))
        g_hash_table_insert(causes->groups, key, arena_ptr_array(causes->arena));
    GPtrArray *group = g_hash_table_lookup(causes->groups, key);
    g_ptr_array_add(group, (Finding *)finding);
    return group->len == 1;
}

static void name_kernels(GString *text, const GPtrArray *group) {
    g_string_append_printf(text, "kernel%s ", plural_ending(group->len));
    for (unsigned i = 0; i < MIN(group->len, MAX_NAMED_KERNELS); i++) {
        const char *separator = i + 1 < group->len ? ", " : " and ";
        g_string_append_printf(text, "%s'%s'", i > 0 ? separator : "",
                               ((const Finding *)group->pdata[i])->kernel);
    }
    if (group->len > MAX_NAMED_KERNELS)
        g_string_append_printf(text, " and %u more", group->len - MAX_NAMED_KERNELS);
}

// Makes the first finding speak for the whole group.
static void describe_group(Report *report, const GPtrArray *group) {
    Finding *first = group->pdata[0];
    unsigned count = 0;
    for (unsigned i = 0; i < group->len; i++)
        count += first->kernel ? 1 : ((const Finding *)group->pdata[i])->calls;

    g_autoptr(GString) subject = g_string_new(NULL);
    if (first->kernel)
        name_kernels(subject, group);
    else if (count == 1)
        g_string_append(subject, "this host call");
    else
        g_string_append_printf(subject, "this host call and %u more", count - 1);
    first->message = arena_printf(report->arena, "%s %s not checked: %s", subject->str,
                                  count == 1 ? "is" : "are", first->gap->cause);
    first->kernel = NULL;
    if (first->gap->evidence.message)
        g_array_append_val(first->related, first->gap->evidence);
}

static void merge_by_cause(Report *report, Arena *arena) {
    CauseGroups causes = {arena, arena_hash_table(arena, g_str_hash, g_str_equal)};
    retain_items(report->findings, is_first_of_cause, &causes);
    GHashTableIter groups;
    g_hash_table_iter_init(&groups, causes.groups);
    for (void *group = NULL; g_hash_table_iter_next(&groups, NULL, &group);)
        describe_group(report, group);
}

// ---- Notes and warnings

// The kernel files that have kernels, of which none was checked.
static GHashTable *unchecked_files(Arena *arena, const Report *report) {
    GHashTable *files = arena_hash_table(arena, g_str_hash, g_str_equal);
    for (unsigned i = 0; i < report->kernels->len; i++) {
        const KernelResult *kernel = report->kernels->pdata[i];
        if (file_kind(kernel->file) == FILE_KERNEL)
            g_hash_table_add(files, (char *)kernel->file);
    }
    for (unsigned i = 0; i < report->kernels->len; i++) {
        const KernelResult *kernel = report->kernels->pdata[i];
        if (kernel->is_checked || kernel->is_checked_in_some_build)
            g_hash_table_remove(files, kernel->file);
    }
    return files;
}

// Whether the findings of this rule say that code does not compile.
static bool is_refusal(const char *rule) {
    const RuleEntry *entry = rules_find(rule);
    return entry && g_str_equal(entry->group, "language") && entry->rule->severity == SEVERITY_ERROR;
}

static GHashTable *refused_files(Arena *arena, const Report *report) {
    GHashTable *files = arena_hash_table(arena, g_str_hash, g_str_equal);
    for (unsigned i = 0; i < report->findings->len; i++) {
        const Finding *finding = report->findings->pdata[i];
        if (is_refusal(finding->rule))
            g_hash_table_add(files, (char *)finding->position.file);
    }
    return files;
}

// The baseline is asked too, since it may hold an error whose rule is not selected.
static bool is_refused(const char *file, GHashTable *refused, const Baseline *baseline) {
    return g_hash_table_contains(refused, file) ||
           (baseline && baseline_has_rule(baseline, file, is_refusal));
}

void coverage_settle_findings(Report *report, Settings *settings, const Baseline *baseline) {
    g_autoptr(Arena) arena = arena_new();
    merge_by_cause(report, arena);
    GHashTable *unchecked = unchecked_files(arena, report), *refused = refused_files(arena, report);
    for (unsigned i = 0; i < report->findings->len; i++) {
        Finding *finding = report->findings->pdata[i];
        if (!g_str_equal(finding->rule, rule_not_checked.id))
            continue;
        const char *file = finding->position.file;
        const Related *evidence = finding->related->len ? &g_array_index(finding->related, Related, 0) : NULL;
        // A run that only saves a plan is not meant to check anything yet.
        if (g_hash_table_contains(unchecked, file) && !settings_options(settings, file)->plan_folder &&
            !is_refused(file, refused, baseline) &&
            !(evidence && is_refused(evidence->position.file, refused, baseline)))
            finding->severity = SEVERITY_WARNING;
        severity_configure(finding, settings);
    }
}

void coverage_count(Report *report) {
    CoverageCounts *counts = &report->counts;
    counts->kernels = report->kernels->len;
    for (unsigned i = 0; i < report->kernels->len; i++) {
        const KernelResult *kernel = report->kernels->pdata[i];
        counts->kernels_checked += kernel->is_checked;
        counts->kernels_proved += kernel->verdict == VERDICT_SAFE;
        counts->kernels_conditional += kernel->verdict == VERDICT_CONDITIONAL;
    }
    for (unsigned i = 0; i < report->host_lines->len; i++) {
        const HostLine *line = report->host_lines->pdata[i];
        counts->host_calls += line->calls;
        counts->host_calls_checked += line->checked;
    }
}
