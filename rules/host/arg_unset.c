#include "rules/host/example.h"
#include "rules/host/finding.h"

static bool is_unset(const KernelObject *kernel, unsigned index) {
    return index >= kernel->args->len || g_array_index(kernel->args, KernelArg, index).state == ARG_UNSET;
}

// How many parameters it has at least, whatever the build options are.
static unsigned sure_param_count(const Signature *signature) {
    unsigned count = signature->kernel->param_count;
    while (!signature->has_stable_count && count > 0 && !signature->is_stable[count - 1])
        count--;
    return count;
}

// The one with the fewest parameters; NULL if there is none.
static const Signature *shortest(const GPtrArray *signatures) {
    const Signature *found = NULL;
    for (unsigned i = 0; i < signatures->len; i++)
        if (!found || sure_param_count(signatures->pdata[i]) < sure_param_count(found))
            found = signatures->pdata[i];
    return found;
}

static void report(RuleContext *ctx, const CallSite *launch, const CallSite *site, const HostObject *object,
                   const Function *kernel, unsigned index, unsigned others) {
    const RepeatedArg *repeated = &object->kernel.repeated;
    g_autofree char *more = others ? g_strdup_printf(", and %u more", others) : g_strdup("");
    Finding *finding = host_report_earlier(ctx, launch, site, (uintptr_t)kernel,
                                           "'%s' is launched without argument %u, '%s'%s", kernel->name,
                                           index, kernel->variables[index]->name, more);
    host_relate_param(ctx, finding, kernel, index);
    host_relate(ctx, finding, repeated->first, "argument %u is set here", repeated->index);
    host_relate(ctx, finding, repeated->second, "argument %u is set again here", repeated->index);
    if (repeated->first) {
        rule_help(ctx, finding, "one of the two calls that set argument %u should probably set %u",
                  repeated->index, index);
    } else {
        host_relate_creation(ctx, finding, object);
        rule_help(ctx, finding,
                  "set every parameter on this kernel object before its first launch, local memory included");
    }
}

// At a launch, it goes by the calls so far on this object. Once the kernel is settled, it goes by all calls.
static void check(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    const bool is_settled = event->call->action == API_SETTLE;
    if (event->call->action != API_LAUNCH && !is_settled)
        return;
    const HostObject *object = host_model_operand(model, event, ROLE_SUBJECT, OBJECT_KERNEL);
    if (!object || object->kernel.has_unknown_index || object->kernel.has_faulty_call ||
        object->kernel.is_miscounted || (is_settled && !object->kernel.launched))
        return;
    unsigned cursor = 0;
    for (const GPtrArray *set = NULL; (set = host_model_candidates(model, object, &cursor));) {
        const Signature *signature = shortest(set);
        unsigned first = 0, count = 0;
        for (unsigned i = signature ? sure_param_count(signature) : 0; i-- > 0;) {
            if (is_settled ? host_model_never_sets(model, object, i) : is_unset(&object->kernel, i)) {
                first = i;
                count++;
            }
        }
        // Code out of sight may set any argument, but not as the odd one out beside an index that is set
        // twice.
        const bool may_have_missed = !is_settled && (object->has_escaped || !event_is_traced(event));
        const bool is_odd_one_out = count == 1 && object->kernel.repeated.first;
        if (count == 0 || (may_have_missed && !is_odd_one_out))
            continue;
        report(ctx, is_settled ? object->kernel.launched : event->site,
               is_settled ? object->kernel.launched_in : event_site_of(event, ROLE_SUBJECT), object,
               signature->kernel, first, count - 1);
        return;
    }
}

// clang-format off
#define EXAMPLE(set) HOST_EXAMPLE( \
    WITH_KERNEL("clear", "kernel void clear(local int *tile) { tile[get_local_id(0)] = 0; }") \
    WITH_QUEUE("0") \
    "    size_t size = 64;\n" \
    set \
    CALL("clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &size, 0, NULL, NULL)"))
// clang-format on

const Rule rule_arg_unset = {
    .id = "arg-unset",
    .severity = SEVERITY_ERROR,
    .check_host = check,
    .summary = "a kernel is launched with an argument that was never set",
    .explanation =
        "The launch fails with CL_INVALID_KERNEL_ARGS. Every parameter needs its clSetKernelArg, local memory too, and on the very kernel object that is launched: each clCreateKernel, and each program.name in PyOpenCL, makes a new one. The usual cause is a copied line whose index was not changed.",
    .bad = EXAMPLE(""),
    .good = EXAMPLE(CALL("clSetKernelArg(kernel, 0, size * sizeof(cl_int), NULL)")),
    .example_language = LANGUAGE_C,
};
