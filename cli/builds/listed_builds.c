#include "cli/builds/listed_builds.h"

#include "analyzer/targets/target.h"

#include <string.h>

// A reason is the names of its macros, or its one other flag, and then a colon and the evidence.
static const char *evidence_of_flag(const InferredBuild *build, const char *flag) {
    const bool is_macro = g_str_has_prefix(flag, "-D");
    g_autofree char *subject = g_strndup(flag, is_macro ? strcspn(flag, "=(") : strlen(flag));
    for (const char *const *reason = build->reasons; *reason; reason++) {
        for (const char *at = *reason; (at = strstr(at, subject)); at++) {
            const char *end = at + strlen(subject), *colon = strstr(end, ": ");
            if (colon && (at == *reason || at[-1] == ' ') && (end == colon || *end == ' ') &&
                !g_strstr_len(*reason, at - *reason, ": "))
                return colon + strlen(": ");
        }
    }
    return "";
}

void listed_build_add(const Job *job, const char *path, const InferredBuild *build, bool is_traced) {
    if (!job->options->lists_builds)
        return;
    const char *const *given = (const char *const *)job->options->kernel_flags->pdata;
    GVariantBuilder flags = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayayb)"));
    for (const char *const *word = build->flags; *word; word++) {
        g_autofree char *flag = g_str_equal(*word, "-include") && word[1]
                                    ? g_strconcat("-include ", *++word, NULL)
                                    : g_strdup(*word);
        if (g_str_has_prefix(flag, TARGET_FLAG) && job->options->targets->len > 0)
            continue;
        // A later `variants` takes the place of an earlier one, so it must repeat it.
        if (job->options->is_variant || !g_strv_contains(given, *word))
            g_variant_builder_add(&flags, "(^ay^ayb)", flag, evidence_of_flag(build, flag),
                                  build->guesses && g_strv_contains(build->guesses, flag));
    }
    outcome_list_build(job->outcome,
                       g_variant_new("(^ayb*)", path, is_traced, g_variant_builder_end(&flags)));
}

ListedBuild listed_build_unpack(Arena *arena, GVariant *packed) {
    ListedBuild build = {.flags = arena_array(arena, sizeof(ListedFlag))};
    g_autoptr(GVariantIter) flags = NULL;
    gboolean truth = FALSE;
    g_variant_get(packed, "(^&ayba(ayayb))", &build.path, &truth, &flags);
    build.is_traced = truth;
    for (ListedFlag flag; g_variant_iter_next(flags, "(^&ay^&ayb)", &flag.flag, &flag.evidence, &truth);) {
        flag.is_guess = truth;
        g_array_append_val(build.flags, flag);
    }
    return build;
}
