#include "rules/host/finding.h"

// Declares `message`, made from the variadic arguments that follow `format`.
#define FORMAT_MESSAGE(format)                                                                               \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    g_autofree char *message = g_strdup_vprintf(format, arguments);                                          \
    va_end(arguments)

const CallSite *in_users_code(const CallSite *site) {
    while (!site->loc.source && site->caller)
        site = site->caller;
    return site;
}

// A site with no place in any file is known by its address.
static void append_site(GByteArray *key, const CallSite *site) {
    const uint64_t place[] = {site->loc.source ? (uintptr_t)site->loc.source : (uintptr_t)site,
                              site->loc.begin};
    g_byte_array_append(key, (const uint8_t *)place, sizeof place);
}

// Consumes `key`.
static bool is_first(RuleContext *ctx, GByteArray *key) {
    if (ctx->model)
        host_model_blame(ctx->model);
    if (!ctx->reported) {
        GHashTable *reported =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
        ctx->reported = arena_own(ctx->arena, reported, (GDestroyNotify)g_hash_table_unref);
    }
    return g_hash_table_add(ctx->reported, g_byte_array_free_to_bytes(key));
}

bool host_is_new_cause(RuleContext *ctx, const CallSite *cause) {
    GByteArray *key = g_byte_array_new();
    append_site(key, in_users_code(cause));
    for (const CallSite *site = in_users_code(cause)->caller; site; site = site->caller)
        if (site->loc.source)
            append_site(key, site);
    return is_first(ctx, key);
}

static bool is_new_place(RuleContext *ctx, const CallSite *site, uint64_t subject) {
    GByteArray *key = g_byte_array_new();
    append_site(key, in_users_code(site));
    return is_first(ctx, g_byte_array_append(key, (const uint8_t *)&subject, sizeof subject));
}

static bool names_place(RuleContext *ctx, const Finding *finding, Loc loc) {
    const Position place = report_position(ctx->report, loc);
    for (unsigned i = 0; i <= finding->related->len; i++) {
        const Position *named =
            i == 0 ? &finding->position : &g_array_index(finding->related, Related, i - 1).position;
        if (named->line == place.line && named->column == place.column &&
            g_strcmp0(named->file, place.file) == 0)
            return true;
    }
    return false;
}

static void relate_call(RuleContext *ctx, Finding *finding, const CallSite *site) {
    if (site->loc.source && !names_place(ctx, finding, site->loc))
        finding_relate(ctx->report, finding, site->loc, "%s is called here", site->callee);
}

Finding *host_report(RuleContext *ctx, const ApiEvent *event, const CallSite *site, uint64_t subject,
                     const char *format, ...) {
    if (!is_new_place(ctx, site, subject))
        return NULL;
    FORMAT_MESSAGE(format);
    Finding *finding = rule_report(ctx, in_users_code(site)->loc, "%s", message);
    for (site = event->site; site; site = site->caller) {
        if (site->macro)
            finding_relate(ctx->report, finding, *site->macro, "this macro calls %s", site->callee);
        relate_call(ctx, finding, site);
    }
    return finding;
}

void host_relate(RuleContext *ctx, Finding *finding, const CallSite *site, const char *format, ...) {
    if (!finding || !site || !(site = in_users_code(site))->loc.source)
        return;
    FORMAT_MESSAGE(format);
    finding_relate(ctx->report, finding, site->loc, "%s", message);
    while ((site = site->caller))
        relate_call(ctx, finding, site);
}

void host_relate_creation(RuleContext *ctx, Finding *finding, const HostObject *object) {
    host_relate(ctx, finding, object->created.site, "the %s is created here", object_noun(object));
}

static void relate_declaration(RuleContext *ctx, Finding *finding, const Function *kernel, const char *name,
                               Loc loc) {
    if (!finding)
        return;
    finding->kernel = arena_strdup(ctx->report->arena, kernel->name);
    if (loc.source)
        finding_relate(ctx->report, finding, loc, "'%s' is declared here", name);
}

void host_relate_kernel(RuleContext *ctx, Finding *finding, const Function *kernel) {
    relate_declaration(ctx, finding, kernel, kernel->name, kernel->loc);
}

void host_relate_param(RuleContext *ctx, Finding *finding, const Function *kernel, unsigned index) {
    relate_declaration(ctx, finding, kernel, kernel->variables[index]->name, kernel->variables[index]->loc);
}

void host_help(RuleContext *ctx, Finding *finding, const char *format, ...) {
    if (!finding)
        return;
    FORMAT_MESSAGE(format);
    finding_set_help(ctx->report, finding, "%s", message);
}
