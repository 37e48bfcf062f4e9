#include "rules/host/finding.h"

// A site with no place in any file is known by its address.
static bool is_first_report(RuleContext *ctx, const CallSite *site, uint64_t subject) {
    const uint64_t key[] = {site->loc.source ? (uintptr_t)site->loc.source : (uintptr_t)site, site->loc.begin,
                            subject};
    if (!ctx->reported) {
        GHashTable *reported =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
        ctx->reported = arena_own(ctx->arena, reported, (GDestroyNotify)g_hash_table_unref);
    }
    return g_hash_table_add(ctx->reported, g_bytes_new(key, sizeof key));
}

static void relate_stack(RuleContext *ctx, Finding *finding, const ApiEvent *event, const CallSite *main) {
    for (const CallSite *site = event->site; site; site = site->caller) {
        if (site->macro)
            finding_relate(ctx->report, finding, *site->macro, "this macro calls %s", site->callee);
        if (site != main && site->loc.source)
            finding_relate(ctx->report, finding, site->loc, "%s is called here", site->callee);
    }
}

Finding *host_report(RuleContext *ctx, const ApiEvent *event, const CallSite *site, uint64_t subject,
                     const char *format, ...) {
    while (!site->loc.source && site->caller)
        site = site->caller; // Out of a library's header.
    if (!is_first_report(ctx, site, subject))
        return NULL;

    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    Finding *finding = rule_report(ctx, site->loc, "%s", message);
    relate_stack(ctx, finding, event, site);
    return finding;
}
