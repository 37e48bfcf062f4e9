#include "rules/host/example.h"
#include "rules/host/finding.h"

static void check(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    (void)model;
    if (event->call->action != API_DROP_STATUS)
        return;
    const CallSite *site = in_users_code(event->site);
    // Once a function. A place that no call has stands for it: its file, and a hash of its name.
    const CallSite function = {.loc = {site->loc.source, g_str_hash(site->function ? site->function : "")}};
    if (!site->loc.source || !host_is_new_cause(ctx, &function))
        return;
    const Operand *name = event_operand(event, ROLE_NAME);
    Finding *finding = host_report(ctx, event, site, 0, "the status of %s is never tested",
                                   name->kind == OPERAND_TEXT ? name->text->bytes : site->callee);
    rule_help(
        ctx, finding,
        "compare it with CL_SUCCESS before it is overwritten; only the first in each function is reported");
}

// clang-format off
#define EXAMPLE(build) HOST_EXAMPLE( \
    "    const char *source = \"kernel void idle(void) {}\";\n" \
    "    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);\n" \
    "    CHECK(program);\n" \
    "    cl_int status = clBuildProgram(program, 0, NULL, NULL, NULL, NULL);\n" \
    build)
// clang-format on

const Rule rule_unchecked_error = {
    .id = "unchecked-error",
    .severity = SEVERITY_WARNING,
    .check_host = check,
    .summary = "the status of a create, a build, a transfer or a launch is lost",
    .explanation =
        "OpenCL reports failure only through a status. If nothing tests it, a kernel that did not build or a launch that was refused shows up later as an unrelated error, or as stale results. Test each status before it is overwritten. Testing the handle that a create returns will do as well.",
    .bad = EXAMPLE(""),
    .good = EXAMPLE("    CHECK(status == CL_SUCCESS);\n"),
    .example_language = LANGUAGE_C,
};
