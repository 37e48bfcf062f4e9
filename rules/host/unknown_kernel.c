#include "analyzer/core/spelling.h"
#include "rules/host/example.h"
#include "rules/host/finding.h"

#include <string.h>

static const Function *function_named(const GPtrArray *functions, const char *name) {
    for (unsigned i = 0; name && i < functions->len; i++)
        if (g_str_equal(((const Function *)functions->pdata[i])->name, name))
            return functions->pdata[i];
    return NULL;
}

// An option may define a name in capitals as any other.
static bool may_be_renamed(const Build *build) {
    for (unsigned i = 0; !build->is_exact && i < build->unit->kernels->len; i++)
        if (!strpbrk(((const Function *)build->unit->kernels->pdata[i])->name, "abcdefghijklmnopqrstuvwxyz"))
            return true;
    return false;
}

static bool surely_lacks(const Build *build, const char *name) {
    const Unit *unit = build->unit;
    if (!unit || unit->has_errors || function_named(unit->kernels, name) || may_be_renamed(build))
        return false;
    // The device's macros can hide a kernel, but not make up its name.
    return build->is_fixed || (build->is_exact && unit->headers->len == 0 &&
                               !strstr(build->source->text, name) && !strstr(build->source->text, "##"));
}

static void explain(RuleContext *ctx, Finding *finding, const Unit *unit, const char *name) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (unsigned i = 0; i < unit->kernels->len; i++)
        g_ptr_array_add(names, (char *)((const Function *)unit->kernels->pdata[i])->name);
    g_ptr_array_add(names, NULL);
    const Function *helper = function_named(unit->functions, name);
    const Function *nearest =
        function_named(unit->kernels, spelling_nearest(name, (const char *const *)names->pdata));
    const Function *shown = helper    ? helper
                            : nearest ? nearest
                                      : function_named(unit->kernels, names->pdata[0]);
    if (shown && shown->loc.source)
        finding_relate(ctx->report, finding, shown->loc, "'%s' is declared here", shown->name);

    g_autofree char *all = g_strjoinv(", ", (char **)names->pdata);
    if (helper)
        rule_help(ctx, finding,
                  "'%s' is an ordinary function; only one that is marked `kernel` can be launched", name);
    else if (nearest)
        rule_help(ctx, finding, "did you mean '%s'?", nearest->name);
    else if (*all)
        rule_help(ctx, finding, "with these build options, its kernels are: %s", all);
}

static void check(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    if (event->call->makes != OBJECT_KERNEL)
        return;
    const HostObject *program = host_model_operand(model, event, ROLE_PARENT, OBJECT_PROGRAM);
    const Operand *name = event_operand(event, ROLE_NAME);
    if (!program || program->has_escaped || program->program.builds->len == 0 || name->kind != OPERAND_TEXT ||
        !text_is_complete(name->text))
        return;
    const GPtrArray *builds = program->program.builds;
    for (unsigned i = 0; i < builds->len; i++)
        if (!surely_lacks(builds->pdata[i], name->text->bytes))
            return;

    g_autofree char *shown = g_strescape(name->text->bytes, NULL);
    Finding *finding = host_report(ctx, event, event_site_of(event, ROLE_NAME), g_str_hash(shown),
                                   "the program has no kernel named '%s'", shown);
    if (finding)
        explain(ctx, finding, ((const Build *)builds->pdata[0])->unit, name->text->bytes);
}

// clang-format off
#define EXAMPLE(name) HOST_EXAMPLE( \
    WITH_KERNEL(name, "kernel void clear(global int *out) { out[get_global_id(0)] = 0; }"))
// clang-format on

const Rule rule_unknown_kernel = {
    .id = "unknown-kernel",
    .severity = SEVERITY_ERROR,
    .check_host = check,
    .summary = "the host asks for a kernel that the program does not have",
    .explanation =
        "clCreateKernel fails with CL_INVALID_KERNEL_NAME. The name is misspelt, or belongs to a function that is not marked `kernel`, or to a kernel that the build options leave out.",
    .bad = EXAMPLE("claer"),
    .good = EXAMPLE("clear"),
    .example_language = LANGUAGE_C,
};
