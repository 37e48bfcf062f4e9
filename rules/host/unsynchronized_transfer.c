#include "analyzer/host/constants.h"
#include "analyzer/host/extent.h"
#include "rules/host/example.h"
#include "rules/host/finding.h"

// What the host does to its own memory, at once.
typedef struct {
    ByteRange span;
    bool changes;
    const char *verb;
} HostAccess;

static HostAccess access_at(const ApiEvent *event, Role role, Role size_role, bool changes,
                            const char *verb) {
    const HostMemory *memory = event_memory(event, role);
    uint64_t size = 1;
    event_number(event, size_role, &size);
    if (!memory || !memory->address)
        return (HostAccess){0};
    return (HostAccess){{memory->address, extent_add(memory->address, size)}, changes, verb};
}

static HostAccess whole_allocation(const HostModel *model, const ApiEvent *event) {
    HostAccess access = access_at(event, ROLE_POINTER, ROLE_SIZE, true, "freed");
    const HostObject *shared = host_model_object(model, access.span.begin, OBJECT_SVM);
    if (shared)
        access.span.end = extent_add(shared->handle, shared->shared.size);
    return access;
}

// Kernels and the host may work in shared memory side by side, but it must outlast every kernel that is given
// it.
static MemoryUse use_beside(const HostModel *model, const ApiEvent *event, const CommandAccess *access) {
    if (access->is_shared && event->call->action != API_SVM_FREE)
        return USE_NONE;
    const MemoryUse use = host_model_use(model, access);
    return access->is_shared && use == USE_NONE ? USE_READ : use;
}

static HostAccess access_of(const HostModel *model, const ApiEvent *event) {
    const ApiAction action = event->call->action;
    uint64_t flags = 0;
    if (action == API_HOST_WRITE || action == API_HOST_FREE)
        return access_at(event, ROLE_HOST_IN, ROLE_SIZE, true, action == API_HOST_FREE ? "freed" : "changed");
    if (action == API_SVM_FREE)
        return whole_allocation(model, event);
    if (action == API_SET_ARG)
        return access_at(event, ROLE_VALUE, ROLE_SIZE, false, "read");
    if (action == API_HOST_READ ||
        (action == API_CREATE && event_number(event, ROLE_FLAGS, &flags) && flags & OCL_MEM_COPY_HOST_PTR))
        return access_at(event, ROLE_HOST_IN, ROLE_SIZE, false, "read");
    return (HostAccess){0};
}

static void report(RuleContext *ctx, const ApiEvent *event, const HostAccess *access,
                   const QueuedCommand *command, MemoryUse use) {
    if (!host_is_new_cause(ctx, command->made.site))
        return;
    const char *what = command->call->action == API_MAP ? "mapping"
                       : use == USE_WRITE               ? "filling"
                                                        : "reading";
    Finding *finding =
        host_report(ctx, event, event->site, 0,
                    "this memory is %s while a non-blocking command may still be %s it", access->verb, what);
    host_relate(ctx, finding, command->made.site, "the command is enqueued here");
    rule_help(
        ctx, finding,
        "wait for its event or finish its queue first, or make the call blocking; a flush does not wait");
}

static void check(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    const HostAccess host = access_of(model, event);
    const CommandOrder *order = host_model_order(model);
    for (const QueuedCommand *command = NULL;
         host.verb && (command = order_each_host_memory_user(order, command, event));) {
        for (unsigned i = 0; i < command->accesses->len && !command->is_gated; i++) {
            const CommandAccess *access = &g_array_index(command->accesses, CommandAccess, i);
            const bool overlaps = !access->root && byte_ranges_overlap(access->span, host.span);
            const MemoryUse use = overlaps ? use_beside(model, event, access) : USE_NONE;
            if (use == USE_WRITE || (use == USE_READ && host.changes)) {
                report(ctx, event, &host, command, use);
                return;
            }
        }
    }
}

// clang-format off
#define EXAMPLE(wait) HOST_EXAMPLE( \
    WITH_QUEUE("0") \
    WITH_BUFFER("CL_MEM_READ_WRITE", "sizeof(int)") \
    "    int result;\n" \
    CALL("clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof result, &result, 0, NULL, NULL)") \
    CALL(wait "(queue)") \
    "    return result;\n")
// clang-format on

const Rule rule_unsynchronized_transfer = {
    .id = "unsynchronized-transfer",
    .severity = SEVERITY_ERROR,
    .check_host = check,
    .summary = "the host uses memory that a non-blocking command may still be using",
    .explanation =
        "A non-blocking read, write or map returns before it has touched the data. Until it is complete, the host must not read memory that it fills, nor change or free memory that it uses; a local array is freed when its scope ends. Wait for its event, call clFinish, or follow it with a blocking command on the same in-order queue. clFlush only submits it, and a callback on its event does not wait. clSVMFree does not wait either, for a kernel that was given the memory.",
    .bad = EXAMPLE("clFlush"),
    .good = EXAMPLE("clFinish"),
    .example_language = LANGUAGE_C,
};
