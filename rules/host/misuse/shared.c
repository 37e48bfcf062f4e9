// Misuse of shared virtual memory.
#include "analyzer/host/constants.h"
#include "rules/host/misuse/checks.h"

static const HostObject *allocation_in(const HostModel *model, const ApiEvent *event, Role role) {
    const HostMemory *memory = event_memory(event, role);
    return memory ? host_model_shared_at(model, memory->address) : NULL;
}

static void check_host_access(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    const HostObject *object = allocation_in(model, event, ROLE_HOST_IN);
    if (!object || !host_model_knows_mapping(model, object, event))
        return;
    const SharedObject *shared = &object->shared;
    const bool writes = event->call->action == API_HOST_WRITE;
    const bool is_read_only = shared->mapping.has_flags && shared->mapping.flags == OCL_MAP_READ;
    if ((shared->is_mapped && !(writes && is_read_only)) || !host_is_new_cause(ctx, object->created.site))
        return;
    Finding *finding = host_report(
        ctx, event, event->site, 0, "the host %s coarse-grained shared memory that is %s",
        writes ? "writes" : "reads", shared->is_mapped ? "mapped only for reading" : "not mapped");
    host_relate_creation(ctx, finding, object);
    host_relate(ctx, finding, shared->mapping.made.site, "it is %s here",
                shared->is_mapped ? "mapped" : "unmapped");
    rule_help(
        ctx, finding,
        "use it between clEnqueueSVMMap and clEnqueueSVMUnmap, or allocate it with CL_MEM_SVM_FINE_GRAIN_BUFFER");
}

static void check_unmap(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    const HostObject *object = allocation_in(model, event, ROLE_POINTER);
    if (!object || !host_model_knows_mapping(model, object, event) || object->shared.is_mapped)
        return;
    Finding *finding = host_report(ctx, event, event_site_of(event, ROLE_POINTER), 0,
                                   "the shared allocation is unmapped, but is not mapped");
    host_relate(ctx, finding, object->shared.mapping.made.site, "its last mapping ends here");
}

// Which bytes a kernel uses is not known, so the mapping must take in all that it is given.
static void check_launch(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    const QueuedCommand *command = order_next(host_model_order(model));
    for (unsigned i = 0; i < command->accesses->len && !command->is_gated; i++) {
        const CommandAccess *access = &g_array_index(command->accesses, CommandAccess, i);
        const HostObject *object = access->is_shared ? host_model_shared_at(model, access->span.begin) : NULL;
        if (!object || !host_model_knows_mapping(model, object, event) || !object->shared.is_mapped)
            continue;
        const Mapping *mapping = &object->shared.mapping;
        const MemoryUse use = host_model_use(model, access);
        const bool is_covered = mapping->address <= access->span.begin &&
                                extent_add(mapping->address, mapping->size) >= access->span.end;
        if (!is_covered || use == USE_NONE || (use == USE_READ && !(mapping->flags & MAP_WRITE_FLAGS)) ||
            !host_is_new_cause(ctx, mapping->made.site))
            continue;
        Finding *finding =
            host_report(ctx, event, event_site_of(event, ROLE_SUBJECT), 0,
                        "coarse-grained shared memory is %s by this launch while it is still mapped",
                        use == USE_WRITE ? "written" : "read");
        host_relate(ctx, finding, mapping->made.site, "it is mapped here");
        host_relate_param(ctx, finding, access->kernel, access->param);
        rule_help(ctx, finding, "unmap it first, with clEnqueueSVMUnmap");
    }
}

static void check_free(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    const bool is_own = event->call->action == API_SVM_FREE;
    const Role role = is_own ? ROLE_POINTER : ROLE_HOST_IN;
    const HostObject *object = allocation_in(model, event, role);
    if (!object || (is_own && event_memory(event, role)->address == object->handle))
        return;
    host_relate_creation(
        ctx,
        host_report(ctx, event, event->site, 0, "%s",
                    is_own ? "clSVMFree is given a pointer into the middle of an allocation"
                           : "shared virtual memory can be freed only by clSVMFree or clEnqueueSVMFree"),
        object);
}

void misuse_check_shared(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    const ApiAction action = event->call->action;
    if (action == API_HOST_READ || action == API_HOST_WRITE)
        check_host_access(ctx, model, event);
    else if (action == API_UNMAP && !event_has(event, ROLE_SUBJECT))
        check_unmap(ctx, model, event);
    else if (action == API_LAUNCH)
        check_launch(ctx, model, event);
    else if (action == API_HOST_FREE || action == API_SVM_FREE)
        check_free(ctx, model, event);
}
