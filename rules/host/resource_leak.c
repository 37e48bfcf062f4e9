#include "rules/host/example.h"
#include "rules/host/finding.h"

static bool is_leaked(const HostObject *object, const ApiEvent *event) {
    return object_is_held(object, event) && event_is_traced(event) && !object->is_managed && !object->is_lost;
}

static void report_loss(RuleContext *ctx, const ApiEvent *event, const HostObject *object) {
    const CallSite *made = object->created.site;
    Finding *finding = host_report_earlier(ctx, made, made, 0,
                                           "this %s is never released, and the last handle to it is lost",
                                           object_noun(object));
    host_relate(ctx, finding, event->site, "the handle is overwritten or goes out of scope here");
    host_relate(ctx, finding, object->counted.site, "this leaves it with %u reference%s", object->references,
                plural(object->references));
    rule_help(ctx, finding, "release it before that, once for its creation and once for each retain");
}

// In a run, what one call stack made again and again, and left, was lost on the way.
static void report_unreleased(RuleContext *ctx, const HostObject *object, unsigned alike) {
    const CallSite *made = object->created.site;
    const bool accumulates = alike > 1 && host_model_options(ctx->model)->is_live && !made->is_ambiguous;
    Finding *finding =
        host_report_earlier(ctx, made, made, accumulates, "this %s is still unreleased when the program ends",
                            object_noun(object));
    if (finding && !accumulates)
        finding->severity = SEVERITY_NOTE;
    if (accumulates)
        rule_help(ctx, finding, "release each one before the next is made");
}

static unsigned count_at(GHashTable *counts, const CallSite *site) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, site));
}

static void report_all_unreleased(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    g_autoptr(GPtrArray) objects = host_model_objects(model);
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL); // From a site to how many it has left.
    for (unsigned i = 0; i < objects->len; i++) {
        const HostObject *object = objects->pdata[i];
        const CallSite *made = object->created.site;
        if (is_leaked(object, event))
            g_hash_table_insert(counts, (void *)made, GUINT_TO_POINTER(count_at(counts, made) + 1));
    }
    for (unsigned i = 0; i < objects->len; i++) {
        const HostObject *object = objects->pdata[i];
        if (is_leaked(object, event))
            report_unreleased(ctx, object, count_at(counts, object->created.site));
    }
}

static void check(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    if (event->call->action == API_LOSE) {
        const HostObject *object = host_model_operand(model, event, ROLE_SUBJECT, OBJECT_NONE);
        if (is_leaked(object, event))
            report_loss(ctx, event, object);
    } else if (event->call->action == API_END) {
        report_all_unreleased(ctx, model, event);
    }
}

// clang-format off
#define EXAMPLE(release) HOST_EXAMPLE( \
    "    for (int pass = 0; pass < 3; pass++) {\n" \
    "        cl_mem scratch = clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, NULL, NULL);\n" \
    "        CHECK(scratch);\n" \
    release \
    "    }\n")
// clang-format on

const Rule rule_resource_leak = {
    .id = "resource-leak",
    .severity = SEVERITY_WARNING,
    .check_host = check,
    .summary = "an object is never released",
    .explanation =
        "An object lives until each of its references is released. Once its last handle is overwritten or goes out of scope, nothing can release it, and in a loop or a long-lived program the device runs out of memory. Events count too: each command that returns one makes a new object. What is only left until the program ends is a note, unless a run shows one call leaving several.",
    .bad = EXAMPLE(""),
    .good = EXAMPLE("        clReleaseMemObject(scratch);\n"),
    .example_language = LANGUAGE_C,
};
