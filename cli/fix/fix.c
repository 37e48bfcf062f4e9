#include "cli/fix/fix.h"

#include "analyzer/core/pool.h"
#include "cli/check/job_context.h"
#include "cli/fix/search.h"

#define MEND_TYPE "(aua(uus))"

// A kernel file with findings that may have a fix.
typedef struct {
    const Input *input;
    GPtrArray *findings;
    FileFix fix;
} Patient;

typedef struct {
    const JobContext *context;
    Report *report;
    GPtrArray *patients;
} Round;

bool fixes_are_wanted(const Options *options) {
    return options->command == COMMAND_CHECK && !options->dumps_ir &&
           (options->applies_fixes || options->shows_diff || options->format == FORMAT_SARIF);
}

static GVariant *pack_mend(const Mend *mend) {
    GVariantBuilder edits = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(uus)"));
    for (unsigned i = 0; i < mend->edits->len; i++) {
        const Edit *edit = &g_array_index(mend->edits, Edit, i);
        g_variant_builder_add(&edits, "(uus)", edit->begin, edit->end, edit->text);
    }
    GVariant *findings = g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, mend->findings->data,
                                                   mend->findings->len, sizeof(uint32_t));
    return g_variant_new("(**)", findings, g_variant_builder_end(&edits));
}

static GVariant *search_for_mends(size_t index, void *data) {
    const Round *round = data;
    const Patient *patient = round->patients->pdata[index];
    g_autoptr(Arena) arena = arena_new();
    const JobContext context = job_context_for(round->context, patient->input);
    const Job job = {
        .context = &context, .options = context.options, .input = patient->input, .arena = arena};
    const GArray *mends = fix_search(&job, patient->fix.source, patient->findings);
    GVariantBuilder packed = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" MEND_TYPE));
    for (unsigned i = 0; i < mends->len; i++)
        g_variant_builder_add_value(&packed, pack_mend(&g_array_index(mends, Mend, i)));
    return g_variant_builder_end(&packed);
}

static void take_mend(Report *report, Patient *patient, GVariantIter *findings, GVariantIter *packed_edits) {
    GArray *edits = edits_new(report->arena), *replacements = arena_array(report->arena, sizeof(Replacement));
    for (Edit edit; g_variant_iter_next(packed_edits, "(uu&s)", &edit.begin, &edit.end, &edit.text);) {
        edit.text = arena_strdup(report->arena, edit.text);
        g_array_append_val(edits, edit);
        const Replacement replacement = {
            report_position(report, (Loc){patient->fix.source, edit.begin, edit.end}), edit.text};
        g_array_append_val(replacements, replacement);
    }
    patient->fix.edits = edits_merge(report->arena, patient->fix.edits, edits);
    for (uint32_t index = 0; g_variant_iter_next(findings, "u", &index); patient->fix.finding_count++)
        ((Finding *)patient->findings->pdata[index])->fix = replacements;
}

static void take_mends(size_t index, GVariant *result, void *data) {
    const Round *round = data;
    for (size_t i = 0; i < g_variant_n_children(result); i++) {
        g_autoptr(GVariantIter) findings = NULL;
        g_autoptr(GVariantIter) edits = NULL;
        g_variant_get_child(result, i, MEND_TYPE, &findings, &edits);
        take_mend(round->report, round->patients->pdata[index], findings, edits);
    }
}

static void take_failure(size_t index, const char *cause, void *data) {
    const Round *round = data;
    const char *path = ((const Patient *)round->patients->pdata[index])->input->path;
    g_autofree char *message = g_strdup_printf("%s: the search for fixes did not finish: %s", path, cause);
    report_add_notice(round->report, path, message);
}

// A host's mistake is no fault of the kernel that it names.
static bool touches(const Finding *finding, const char *path) {
    if (file_is_host(file_kind(finding->position.file)))
        return false;
    bool is_in_file = g_str_equal(finding->position.file, path);
    for (unsigned i = 0; i < finding->related->len; i++)
        is_in_file |= g_str_equal(g_array_index(finding->related, Related, i).position.file, path);
    return is_in_file;
}

// A change to it would reach code that its own analysis does not cover.
static bool is_included(const JobContext *context, const Outcome *outcomes, const char *path) {
    for (unsigned i = 0; i < context->builds->len; i++) {
        const FileBuild *build = &g_array_index(context->builds, FileBuild, i);
        if (build->is_part && g_str_equal(build->path, path))
            return true;
    }
    for (unsigned i = 0; i < context->inputs->len; i++)
        if (g_ptr_array_find_with_equal_func(outcomes[i].headers, path, g_str_equal, NULL))
            return true;
    return false;
}

static void admit(const Round *round, const Outcome *outcomes, const Input *input) {
    Arena *arena = round->report->arena;
    Patient patient = {input, arena_ptr_array(arena), {.edits = edits_new(arena)}};
    bool has_hope = false;
    for (unsigned i = 0; i < round->report->findings->len; i++) {
        Finding *finding = round->report->findings->pdata[i];
        if (!touches(finding, input->path))
            continue;
        g_ptr_array_add(patient.findings, finding);
        const RuleEntry *entry = rules_find(finding->rule);
        has_hope |= entry && entry->rule->proposes_fixes;
    }
    if (!has_hope || is_included(round->context, outcomes, input->path))
        return;
    patient.fix.source = source_load(arena, input->path, NULL);
    if (patient.fix.source)
        g_ptr_array_add(round->patients, arena_copy(arena, &patient, 1, sizeof patient));
}

GPtrArray *fixes_find(const JobContext *context, const Outcome *outcomes, Report *report) {
    Round round = {context, report, arena_ptr_array(context->arena)};
    for (unsigned i = 0; i < context->inputs->len; i++) {
        const Input *input = context->inputs->pdata[i];
        if (input->kind == FILE_KERNEL && !input->is_partner)
            admit(&round, outcomes, input);
    }
    const PoolTask task = {
        .work = search_for_mends, .on_result = take_mends, .on_loss = take_failure, .data = &round};
    pool_run(&task, round.patients->len, context->options->jobs);

    GPtrArray *fixes = arena_ptr_array(report->arena);
    for (unsigned i = 0; i < round.patients->len; i++) {
        Patient *patient = round.patients->pdata[i];
        if (patient->fix.finding_count > 0)
            g_ptr_array_add(fixes, &patient->fix);
    }
    return fixes;
}
