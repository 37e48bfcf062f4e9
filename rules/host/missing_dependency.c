#include "rules/host/example.h"
#include "rules/host/finding.h"

static bool is_used_in_parts(const HostModel *model, const CommandAccess *access) {
    const HostObject *object = host_model_object(model, access->object, OBJECT_MEM);
    return !object || object->mem.is_used_in_parts;
}

// Which bytes a kernel uses is not known, so a transfer must take in all of them, or be the only kind there
// is.
static bool meets_kernel(const HostModel *model, const CommandAccess *transfer, const CommandAccess *kernel) {
    if (transfer->span.begin <= kernel->span.begin && transfer->span.end >= kernel->span.end &&
        kernel->span.end - kernel->span.begin > 1)
        return true;
    return transfer->object == kernel->object && transfer->span.begin == kernel->span.begin &&
           !is_used_in_parts(model, kernel);
}

// Launches that share out one buffer between them are common, and right.
static bool kernels_meet(const HostModel *model, const QueuedCommand *first, const CommandAccess *a,
                         const QueuedCommand *second, const CommandAccess *b) {
    if (first->has_offset || second->has_offset || is_used_in_parts(model, a) || is_used_in_parts(model, b))
        return false;
    if (a->kernel == b->kernel && a->param == b->param)
        return first->digest && first->digest == second->digest;
    KernelUsage *usage = host_model_kernel_usage(model);
    return kernel_usage_buffer(usage, a->kernel, a->param)->read ||
           kernel_usage_buffer(usage, b->kernel, b->param)->read;
}

static bool conflict(const HostModel *model, const QueuedCommand *first, const CommandAccess *a,
                     const QueuedCommand *second, const CommandAccess *b) {
    if (a->root != b->root || !byte_ranges_overlap(a->span, b->span))
        return false;
    const MemoryUse earlier = host_model_use(model, a);
    const MemoryUse later = host_model_use(model, b);
    if (earlier == USE_NONE || later == USE_NONE || (earlier != USE_WRITE && later != USE_WRITE))
        return false;
    if (a->kernel && b->kernel)
        return kernels_meet(model, first, a, second, b);
    if (a->kernel || b->kernel)
        return a->kernel ? meets_kernel(model, b, a) : meets_kernel(model, a, b);
    return true;
}

static char *name_user(const CommandAccess *access, const char *otherwise) {
    return access->kernel ? g_strdup_printf("'%s'", access->kernel->name) : g_strdup(otherwise);
}

static void report(RuleContext *ctx, const HostModel *model, const ApiEvent *event,
                   const QueuedCommand *first, const CommandAccess *a, const CommandAccess *b) {
    if (!host_is_new_cause(ctx, first->made.site))
        return;
    const HostObject *object = host_model_object(model, b->object, OBJECT_MEM);
    const bool is_same_queue = first->queue == event_handle(event, ROLE_QUEUE);
    g_autofree char *earlier = name_user(a, "an earlier command");
    g_autofree char *later = name_user(b, "this command");
    Finding *finding = host_report(ctx, event, event_site_of(event, ROLE_QUEUE), 0,
                                   "%s %s the %s while %s on %s queue may still be %s it", later,
                                   host_model_use(model, b) == USE_WRITE ? "writes" : "reads",
                                   object ? object_noun(object) : "host's memory", earlier,
                                   is_same_queue ? "the same out-of-order" : "another",
                                   host_model_use(model, a) == USE_WRITE ? "writing" : "reading");
    host_relate(ctx, finding, first->made.site, "that command is enqueued here");
    rule_help(ctx, finding, "put that command's event in this one's wait list, or %s between them",
              is_same_queue ? "a barrier" : "finish its queue");
}

static bool check_pair(RuleContext *ctx, const HostModel *model, const ApiEvent *event,
                       const QueuedCommand *first, const QueuedCommand *second) {
    for (unsigned i = 0; i < first->accesses->len; i++) {
        for (unsigned j = 0; j < second->accesses->len; j++) {
            const CommandAccess *a = &g_array_index(first->accesses, CommandAccess, i);
            const CommandAccess *b = &g_array_index(second->accesses, CommandAccess, j);
            if (conflict(model, first, a, second, b)) {
                report(ctx, model, event, first, a, b);
                return true;
            }
        }
    }
    return false;
}

static void check(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    const CommandOrder *order = host_model_order(model);
    const QueuedCommand *next = order_next(order);
    // A wait list that is at fault was no doubt meant to give the order.
    if (!api_is_command(event->call) || next->is_gated || host_model_is_faulty(model))
        return;
    for (const QueuedCommand *earlier = NULL; (earlier = order_each_unordered(order, earlier, event));)
        if (!earlier->is_gated && check_pair(ctx, model, event, earlier, next))
            return;
}

// clang-format off
#define EXAMPLE(list) HOST_EXAMPLE( \
    WITH_QUEUE("CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE") \
    WITH_BUFFER("CL_MEM_READ_WRITE", "4") \
    "    static cl_int in = 7, out;\n" \
    "    cl_event written;\n" \
    CALL("clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 4, &in, 0, NULL, &written)") \
    CALL("clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &out, " list ", NULL)"))
// clang-format on

const Rule rule_missing_dependency = {
    .id = "missing-dependency",
    .severity = SEVERITY_ERROR,
    .check_host = check,
    .summary = "two commands use the same memory with no order between them",
    .explanation =
        "Only an in-order queue runs commands one after another. On two queues, or on an out-of-order one, a command that needs another's result must wait for its event, or come after a barrier or after the host has waited. clFlush and a marker order nothing.",
    .bad = EXAMPLE("0, NULL"),
    .good = EXAMPLE("1, &written"),
    .example_language = LANGUAGE_C,
};
