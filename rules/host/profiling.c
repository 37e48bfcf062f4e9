#include "analyzer/host/constants.h"
#include "rules/host/example.h"
#include "rules/host/finding.h"

static void check(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    uint64_t query = 0;
    if (!event_number(event, ROLE_QUERY, &query) || query < OCL_PROFILING_COMMAND_QUEUED ||
        query > OCL_PROFILING_COMMAND_COMPLETE)
        return;
    const HostObject *object = host_model_operand(model, event, ROLE_SUBJECT, OBJECT_EVENT);
    if (!object || object_is_released(object, event))
        return;
    const EventObject *asked = &object->event;
    const CallSite *site = event_site_of(event, ROLE_SUBJECT);
    if (asked->command == 0 && host_is_new_cause(ctx, object->created.site)) {
        host_relate_creation(ctx, host_report(ctx, event, site, 0, "a user event has no times"), object);
    } else if (asked->plain_queue && host_is_new_cause(ctx, asked->plain_queue)) {
        Finding *finding =
            host_report(ctx, event, site, 0, "times are asked of a command whose queue does not record them");
        host_relate(ctx, finding, asked->plain_queue, "the queue is created here");
        rule_help(ctx, finding, "create the queue with CL_QUEUE_PROFILING_ENABLE");
    } else if (!asked->plain_queue && order_running(host_model_order(model), asked->command, event) &&
               host_is_new_cause(ctx, object->created.site)) {
        Finding *finding =
            host_report(ctx, event, site, 0, "times are asked of a command that may not be complete");
        host_relate(ctx, finding, object->created.site, "the command is enqueued here");
        rule_help(ctx, finding, "wait for its event first; neither this query nor a flush waits");
    }
}

// clang-format off
#define EXAMPLE(properties) HOST_EXAMPLE( \
    WITH_QUEUE(properties) \
    "    cl_event done;\n" \
    "    cl_ulong end;\n" \
    CALL("clEnqueueMarkerWithWaitList(queue, 0, NULL, &done)") \
    CALL("clWaitForEvents(1, &done)") \
    CALL("clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL)"))
// clang-format on

const Rule rule_profiling = {
    .id = "profiling",
    .severity = SEVERITY_ERROR,
    .check_host = check,
    .summary = "a command's times are asked for too early, or were never recorded",
    .explanation =
        "clGetEventProfilingInfo does not wait. It fails with CL_PROFILING_INFO_NOT_AVAILABLE unless the command is complete and its queue was created with CL_QUEUE_PROFILING_ENABLE, and a program that ignores this prints whatever its variables held.",
    .bad = EXAMPLE("0"),
    .good = EXAMPLE("CL_QUEUE_PROFILING_ENABLE"),
    .example_language = LANGUAGE_C,
};
