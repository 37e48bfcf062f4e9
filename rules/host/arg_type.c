#include "rules/host/argument.h"
#include "rules/host/contents.h"
#include "rules/host/example.h"

static void check(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    ArgumentMatch argument;
    contents_check(ctx, model, event, LAYOUT_SCALARS_DIFFER);
    if (!argument_has_fault(model, event, ARGUMENT_TYPE, &argument))
        return;
    const HostMemory *value = event_memory(event, ROLE_VALUE);
    const char *wanted = argument.param->type->spelling;
    Finding *finding =
        value->unpassable ? argument_report(ctx, &argument, "is %s, but is given %s, which has no fixed size",
                                            wanted, value->unpassable)
                          : argument_report(ctx, &argument, "is %s, but is given the bytes of %s", wanted,
                                            value->type->spelling);
    argument_help_convert(ctx, finding, &argument);
}

// clang-format off
#define EXAMPLE(type) HOST_EXAMPLE( \
    WITH_KERNEL("set", "kernel void set(float x, global float *out) { out[get_global_id(0)] = x; }") \
    "    " type " x = 3;\n" \
    CALL("clSetKernelArg(kernel, 0, sizeof x, &x)"))
// clang-format on

const Rule rule_arg_type = {
    .id = "arg-type",
    .severity = SEVERITY_ERROR,
    .check_host = check,
    .summary = "the host and the kernel read the same bytes as different numbers",
    .explanation =
        "Arguments and buffers are copied byte for byte. No call fails when an int is passed for a float, or an array of double for a buffer of float; the kernel simply computes with nonsense. Keep the host's data in the kernel's type. A difference in sign alone is not reported, and bytes match anything.",
    .bad = EXAMPLE("cl_int"),
    .good = EXAMPLE("cl_float"),
    .example_language = LANGUAGE_C,
};
