#include "rules/host/argument.h"
#include "rules/host/example.h"

#include <inttypes.h>

static void check(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    ArgumentMatch argument;
    if (!argument_has_fault(model, event, ARGUMENT_SIZE, &argument))
        return;
    if (argument.wanted == PASSED_LOCAL) {
        rule_help(ctx, argument_report(ctx, &argument, "is given 0 bytes of local memory"),
                  "pass the number of bytes that one work-group needs");
        return;
    }
    const bool is_narrow = argument.size == argument.wanted_size;
    const uint64_t size = is_narrow ? argument.available : argument.size;
    g_autofree char *takes = argument.wanted == PASSED_VALUE
                                 ? g_strdup_printf("its type, %s, takes", argument.param->type->spelling)
                                 : g_strdup("a handle takes");
    Finding *finding = argument_report(ctx, &argument, "is %s %" PRIu64 " byte%s, but %s %" PRIu64,
                                       is_narrow ? "read from a variable of" : "set with", size, plural(size),
                                       takes, argument.wanted_size);
    argument_help_convert(ctx, finding, &argument);
}

// clang-format off
#define EXAMPLE(type) HOST_EXAMPLE( \
    WITH_KERNEL("clear", "kernel void clear(int count, global int *out) { out[count] = 0; }") \
    "    " type " count = 64;\n" \
    CALL("clSetKernelArg(kernel, 0, sizeof count, &count)"))
// clang-format on

const Rule rule_arg_size = {
    .id = "arg-size",
    .severity = SEVERITY_ERROR,
    .check_host = check,
    .summary = "a kernel argument is set with the wrong size",
    .explanation =
        "clSetKernelArg copies bytes and converts nothing, so the size must be that of the kernel's parameter. With any other size the call fails with CL_INVALID_ARG_SIZE, or a lenient driver hands the kernel a garbled value. Keep each scalar in a variable of the matching cl_ type. For a buffer or an image pass sizeof(cl_mem), however much data it holds.",
    .bad = EXAMPLE("size_t"),
    .good = EXAMPLE("cl_int"),
    .example_language = LANGUAGE_C,
};
