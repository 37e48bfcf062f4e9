#include "cli/outcome.h"

#include "analyzer/core/transfer.h"

Outcome outcome_new(void) {
    Report *report = report_new();
    return (Outcome){
        .report = report,
        .headers = arena_ptr_array(report->arena),
        .builds = arena_array(report->arena, sizeof(FileBuild)),
        .dump = "",
    };
}

void outcome_add_header(Outcome *outcome, const char *path) {
    g_ptr_array_add(outcome->headers, arena_strdup(outcome->report->arena, path));
}

void outcome_add_build(Outcome *outcome, const char *path, const char *const *flags) {
    Arena *arena = outcome->report->arena;
    const FileBuild build = {
        .path = arena_strdup(arena, path),
        .flags = arena_own(arena, g_strdupv((char **)flags), (GDestroyNotify)g_strfreev),
    };
    g_array_append_val(outcome->builds, build);
}

GVariant *outcome_pack(const Outcome *outcome) {
    GVariant *headers =
        g_variant_new_bytestring_array((const char *const *)outcome->headers->pdata, outcome->headers->len);
    GVariantBuilder builds = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayaay)"));
    for (unsigned i = 0; i < outcome->builds->len; i++) {
        const FileBuild *build = &g_array_index(outcome->builds, FileBuild, i);
        g_variant_builder_add(&builds, "(^ay^aay)", build->path, build->flags);
    }
    return g_variant_new("(***^aybb)", report_pack(outcome->report), headers, g_variant_builder_end(&builds),
                         outcome->dump, outcome->has_opencl, outcome->has_errors);
}

void outcome_unpack(Outcome *outcome, GVariant *packed) {
    g_autoptr(GVariant) report = NULL;
    g_autofree const char **headers = NULL;
    g_autoptr(GVariantIter) builds = NULL;
    const char *dump = NULL;
    gboolean has_opencl = FALSE;
    gboolean has_errors = FALSE;
    g_variant_get(packed, "(*^a&aya*^&aybb)", &report, &headers, &builds, &dump, &has_opencl, &has_errors);

    report_unpack(outcome->report, report);
    for (const char **header = headers; *header; header++)
        outcome_add_header(outcome, *header);
    const char *path = NULL;
    const char **flags = NULL;
    while (g_variant_iter_next(builds, "(^&ay^a&ay)", &path, &flags)) {
        outcome_add_build(outcome, path, flags);
        g_free(flags);
    }
    outcome->dump = arena_strdup(outcome->report->arena, dump);
    outcome->has_opencl = has_opencl;
    outcome->has_errors = has_errors;
}
