#include "rules/host/example.h"
#include "rules/host/finding.h"

#include <inttypes.h>

static bool is_past_end(uint64_t index, unsigned count) {
    return index >= count;
}

static bool is_other_count(uint64_t given, unsigned count) {
    return given != count;
}

// The first of the kernels, if the index is wrong for all of them.
static const Function *first_if_all_refuse(const GPtrArray *signatures, uint64_t index,
                                           bool (*is_wrong)(uint64_t, unsigned)) {
    const Signature *signature = NULL;
    for (unsigned i = signatures->len; i-- > 0;) {
        signature = signatures->pdata[i];
        if (!signature->has_stable_count || !is_wrong(index, signature->kernel->param_count))
            return NULL;
    }
    return signature ? signature->kernel : NULL;
}

static const Function *refusing_kernel(const HostModel *model, const ApiEvent *event,
                                       bool (*is_wrong)(uint64_t, unsigned)) {
    const HostObject *object = host_model_operand(model, event, ROLE_SUBJECT, OBJECT_KERNEL);
    uint64_t index = 0;
    if (!object || object->kernel.is_miscounted || !event_number(event, ROLE_INDEX, &index))
        return NULL;
    const Function *kernel = NULL;
    unsigned cursor = 0;
    for (const GPtrArray *set = NULL; !kernel && (set = host_model_candidates(model, object, &cursor));)
        kernel = first_if_all_refuse(set, index, is_wrong);
    return kernel;
}

static void check(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    const ApiAction action = event->call->action;
    if (action != API_SET_ARG && action != API_SET_SVM_ARG && action != API_COUNT_ARGS)
        return;
    const Function *kernel =
        refusing_kernel(model, event, action == API_COUNT_ARGS ? is_other_count : is_past_end);
    if (!kernel)
        return;
    const uint64_t index = event_operand(event, ROLE_INDEX)->number;
    const unsigned count = kernel->param_count;
    const CallSite *site = event_site_of(event, ROLE_INDEX);
    Finding *finding =
        action == API_COUNT_ARGS
            ? host_report(ctx, event, site, 0, "'%s' has %u parameter%s, but is given %" PRIu64 " argument%s",
                          kernel->name, count, plural(count), index, plural(index))
            : host_report(ctx, event, site, 0,
                          "argument %" PRIu64 " is set, but '%s' has only %u parameter%s", index,
                          kernel->name, count, plural(count));
    host_relate_kernel(ctx, finding, kernel);
    rule_help(ctx, finding, "%s; check too that no build option adds or removes a parameter",
              action == API_COUNT_ARGS ? "pass one argument for each parameter, local memory included"
                                       : "indices count from 0");
}

// clang-format off
#define EXAMPLE(index) HOST_EXAMPLE( \
    WITH_KERNEL("clear", "kernel void clear(global int *out, int count) { out[count] = 0; }") \
    "    cl_int count = 64;\n" \
    CALL("clSetKernelArg(kernel, " index ", sizeof count, &count)"))
// clang-format on

const Rule rule_arg_index = {
    .id = "arg-index",
    .severity = SEVERITY_ERROR,
    .check_host = check,
    .summary = "the host sets an argument that the kernel does not have",
    .explanation =
        "An index past the last parameter fails with CL_INVALID_ARG_INDEX, and the parameter that was meant keeps its old value or none. Indices count from 0. It also happens when a parameter is removed from the kernel, or exists only under a build option that the host does not pass.",
    .bad = EXAMPLE("2"),
    .good = EXAMPLE("1"),
    .example_language = LANGUAGE_C,
};
