#include "rules/host/example.h"
#include "rules/host/finding.h"

// `set_at` is the call that made it an argument of the kernel being launched, or NULL.
static void check_object(RuleContext *ctx, const ApiEvent *event, const HostObject *object,
                         const CallSite *site, const CallSite *set_at) {
    if (!object_is_released(object, event))
        return;
    // A query of a live object gives the handles that it keeps alive, and those may be retained.
    const bool is_release = event->call->action == API_RELEASE || event->call->action == API_SVM_FREE ||
                            event->call->action == API_QUEUED_FREE;
    if (object->dependents > 0 && (event->call->action == API_RETAIN || (object->was_queried && !is_release)))
        return;
    if (!host_is_new_cause(ctx, object->counted.site))
        return;
    Finding *finding =
        host_report(ctx, event, site, 0, "the %s is %s after its last release", object_noun(object),
                    set_at       ? "used by this launch"
                    : is_release ? "released again"
                                 : "used");
    host_relate(ctx, finding, object->counted.site, "it is released here");
    host_relate(ctx, finding, set_at, "it is made an argument here, which does not retain it");
    host_relate_creation(ctx, finding, object);
    rule_help(ctx, finding, "release it only after its last use, or retain it for each owner");
}

static Handle handle_in(const Operand *operand, Role role) {
    if (operand->kind != OPERAND_MEMORY)
        return operand_handle(operand);
    return role == ROLE_VALUE ? operand->memory.handle : operand->memory.address;
}

// In a run, any other memory may be given the address that a shared allocation had.
static bool must_be_shared(const ApiEvent *event, Role role) {
    return role == ROLE_POINTER && !(event->call->action == API_UNMAP && event_has(event, ROLE_SUBJECT));
}

static void check_operand(RuleContext *ctx, const HostModel *model, const ApiEvent *event,
                          const Operand *operand, Role role) {
    const bool is_address = operand->kind == OPERAND_MEMORY && role != ROLE_VALUE;
    if (is_address && host_model_options(model)->is_live && !must_be_shared(event, role))
        return;
    for (unsigned i = 0; operand->kind == OPERAND_LIST && i < operand->list.count; i++)
        check_operand(ctx, model, event, &operand->list.items[i], role);
    const HostObject *object =
        host_model_object(model, handle_in(operand, role), is_address ? OBJECT_SVM : OBJECT_NONE);
    if (object)
        check_object(ctx, event, object, event_site_of(event, role), NULL);
}

static void check_arguments(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    const HostObject *kernel = host_model_operand(model, event, ROLE_SUBJECT, OBJECT_KERNEL);
    for (unsigned i = 0; kernel && i < kernel->kernel.args->len; i++) {
        const KernelArg *arg = object_arg(kernel, i, event);
        if (arg)
            check_object(ctx, event, host_model_object(model, arg->object, OBJECT_NONE), event->site,
                         arg->written_in);
    }
}

static void check(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    if (!api_is_call(event->call))
        return;
    for (unsigned i = 0; i < API_MAX_PARAMS && event->call->params[i] != ROLE_END; i++)
        check_operand(ctx, model, event, &event->operands[i], event->call->params[i]);
    if (event->call->action == API_LAUNCH)
        check_arguments(ctx, model, event);
}

// clang-format off
#define EXAMPLE(first, second) HOST_EXAMPLE( \
    WITH_QUEUE("0") \
    CALL(first "(queue)") \
    CALL(second "(queue)"))
// clang-format on

const Rule rule_use_after_release = {
    .id = "use-after-release",
    .severity = SEVERITY_ERROR,
    .check_host = check,
    .summary = "a handle is used after its last release",
    .explanation =
        "After its last release a handle is a dangling pointer: a call on it may fail, crash, or reach a newer object. Setting a buffer as an argument does not retain it, so it must live until the launch is enqueued. A C++ wrapper that is made from a raw handle takes over its reference, unless it is told to retain it.",
    .bad = EXAMPLE("clReleaseCommandQueue", "clFinish"),
    .good = EXAMPLE("clFinish", "clReleaseCommandQueue"),
    .example_language = LANGUAGE_C,
};
