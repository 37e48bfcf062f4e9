// The model's queues and events: it places each command in the order, with the memory that it uses.
#include "analyzer/host/constants.h"
#include "analyzer/host/extent.h"
#include "analyzer/host/model/internal.h"

void model_init_queue(const HostModel *model, HostObject *object, const ApiEvent *event) {
    if (model->is_faulty)
        return;
    QueueObject *queue = &object->queue;
    const Operand *list = event_operand(event, ROLE_PROPERTIES);
    queue->has_properties = event_number(event, ROLE_FLAGS, &queue->properties) ||
                            list->kind == OPERAND_NULL || list->kind == OPERAND_LIST;
    uint64_t key = 0;
    for (unsigned i = 0; event_item(event, ROLE_PROPERTIES, i, &key); i += 2)
        if (key == OCL_QUEUE_PROPERTIES)
            queue->has_properties = event_item(event, ROLE_PROPERTIES, i + 1, &queue->properties);
}

static void add_object_access(QueuedCommand *command, const HostObject *object, CommandAccess access) {
    access.object = object->handle;
    access.root = object->mem.root;
    access.span = (ByteRange){extent_add(access.span.begin, object->mem.origin),
                              extent_add(access.span.end, object->mem.origin)};
    g_array_append_val(command->accesses, access);
}

static void add_operand_access(const HostModel *model, QueuedCommand *command, const ApiEvent *event,
                               Role role) {
    const HostObject *object = model_operand(model, event, role, OBJECT_MEM);
    const ApiAction action = event->call->action;
    if (!object || action == API_UNMAP)
        return;
    uint64_t flags = 0;
    const bool maps_to_write =
        action == API_MAP && event_number(event, ROLE_FLAGS, &flags) && flags & MAP_WRITE_FLAGS;
    add_object_access(
        command, object,
        (CommandAccess){
            .span = host_model_extent(model, event, role).first,
            .writes = role == ROLE_TARGET || action == API_WRITE || action == API_FILL || maps_to_write,
        });
}

static void add_host_access(const HostModel *model, QueuedCommand *command, const ApiEvent *event,
                            uint64_t address, bool writes) {
    if (!address)
        return;
    const HostObject *subject = model_operand(model, event, ROLE_SUBJECT, OBJECT_MEM);
    const ByteRange first = extent_in_host(event, subject ? &subject->mem : NULL).first;
    const CommandAccess access = {.span = {extent_add(address, first.begin), extent_add(address, first.end)},
                                  .writes = writes};
    g_array_append_val(command->accesses, access);
}

static uint64_t address_of(const ApiEvent *event, Role role) {
    const HostMemory *memory = event_memory(event, role);
    return memory ? memory->address : 0;
}

// A digest of 0 is not known, and stays so. The top bit keeps any other from becoming 0.
static uint64_t mix(uint64_t digest, uint64_t value) {
    enum { SOME_PRIME = 1000003 };
    return digest ? (digest * SOME_PRIME + value) | (uint64_t)1 << 63 : 0;
}

static uint64_t mix_arg(uint64_t digest, const KernelArg *arg) {
    if (!arg || (!arg->object && !arg->has_bytes))
        return 0;
    for (unsigned i = 0; arg->has_bytes && i < arg->size; i++)
        digest = mix(digest, arg->bytes[i]);
    return mix(digest, arg->object);
}

static void add_shared_access(const HostModel *model, QueuedCommand *command, const KernelArg *arg,
                              const Function *kernel, unsigned param) {
    const HostObject *shared = host_model_shared_at(model, arg->object);
    if (!shared)
        return;
    const CommandAccess access = {.span = {arg->object, extent_add(shared->handle, shared->shared.size)},
                                  .kernel = kernel,
                                  .param = param,
                                  .is_shared = true};
    g_array_append_val(command->accesses, access);
}

static void add_arg_accesses(const HostModel *model, QueuedCommand *command, const ApiEvent *event) {
    const HostObject *kernel = model_operand(model, event, ROLE_SUBJECT, OBJECT_KERNEL);
    const Signature *signature = object_signature(kernel);
    if (!signature || !signature->is_fixed)
        return;
    command->digest = 1;
    command->has_offset = model_may_have_offset(event);
    for (unsigned i = 0; i < signature->kernel->param_count; i++) {
        const KernelArg *arg = object_arg(kernel, i, event);
        const HostObject *object = arg ? model_find(model, arg->object, OBJECT_MEM) : NULL;
        command->digest = mix_arg(command->digest, arg);
        if (arg && !object)
            add_shared_access(model, command, arg, signature->kernel, i);
        if (!object)
            continue;
        CommandAccess access = {
            .span.end = MAX(object->mem.size, 1), .kernel = signature->kernel, .param = i};
        add_object_access(command, object, access);
        access.span = object->mem.backing;
        if (access.span.end > 0)
            g_array_append_val(command->accesses, access);
    }
}

// False if the list is empty.
static bool wait_for_list(HostModel *model, QueuedCommand *command, const ApiEvent *event) {
    const Operand *list = event_operand(event, ROLE_WAIT_LIST);
    uint64_t count = 1;
    event_number(event, ROLE_WAIT_COUNT, &count);
    if (!event_has(event, ROLE_WAIT_LIST) || count == 0)
        return false;
    if (list->kind != OPERAND_LIST) {
        order_put_after_all(model->order);
        return true;
    }
    for (unsigned i = 0; i < list->list.count; i++) {
        const HostObject *awaited = model_find(model, operand_handle(&list->list.items[i]), OBJECT_EVENT);
        if (!awaited)
            order_put_after_all(model->order);
        else if (awaited->event.command)
            order_put_after(model->order, awaited->event.command);
        else
            command->is_gated = true;
    }
    return true;
}

// Out of sight, anything may be put on a queue or waited for.
static bool is_followed(const HostObject *queue) {
    return queue && !queue->has_escaped;
}

void model_begin_command(HostModel *model, const ApiEvent *event) {
    const HostObject *queue = model_operand(model, event, ROLE_QUEUE, OBJECT_QUEUE);
    const ApiAction action = event->call->action;
    const bool is_in_order = !queue || !(queue->queue.properties & OCL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    QueuedCommand *command = order_begin(model->order, event, is_in_order);
    if (!wait_for_list(model, command, event) && (action == API_MARKER || action == API_BARRIER))
        order_put_after_queue(model->order);
    if (!is_followed(queue))
        order_put_after_all(model->order);

    command->gate = model_gate_of_command(model, event);

    if (action == API_LAUNCH)
        add_arg_accesses(model, command, event);
    add_operand_access(model, command, event, ROLE_SUBJECT);
    add_operand_access(model, command, event, ROLE_TARGET);
    add_host_access(model, command, event, address_of(event, ROLE_HOST_IN), false);
    add_host_access(model, command, event, address_of(event, ROLE_HOST_OUT), true);
    add_host_access(model, command, event, event->address, true);
    if (action == API_MAP)
        add_host_access(model, command, event, address_of(event, ROLE_POINTER), true);
}

static bool may_block(const ApiEvent *event) {
    uint64_t blocking = 0;
    return event_has(event, ROLE_BLOCKING) && (!event_number(event, ROLE_BLOCKING, &blocking) || blocking);
}

void model_commit_command(HostModel *model, const ApiEvent *event) {
    const HostObject *queue = model_operand(model, event, ROLE_QUEUE, OBJECT_QUEUE);
    const uint64_t number = order_next(model->order)->number;
    const bool is_plain = is_followed(queue) && queue->queue.has_properties &&
                          !(queue->queue.properties & OCL_QUEUE_PROFILING_ENABLE);
    const EventObject made = {.command = number, .plain_queue = is_plain ? queue->created.site : NULL};
    order_commit(model->order);
    if (may_block(event) || !is_followed(queue))
        order_complete(model->order, number);
    if (event->result)
        model_add(model, event, event->result, OBJECT_EVENT)->event = made;
}

void model_may_know_complete(HostModel *model, const HostObject *object) {
    if (!object)
        order_complete_all(model->order);
    else if (object->kind == OBJECT_QUEUE)
        order_complete_queue(model->order, object->handle);
    else if (object->kind == OBJECT_EVENT)
        order_complete(model->order, object->event.command);
}

void model_wait(HostModel *model, const ApiEvent *event) {
    const Operand *list = event_operand(event, ROLE_WAIT_LIST);
    if (list->kind != OPERAND_LIST || model->is_faulty) {
        order_complete_all(model->order);
        return;
    }
    for (unsigned i = 0; i < list->list.count; i++)
        model_may_know_complete(model, model_find(model, operand_handle(&list->list.items[i]), OBJECT_EVENT));
}

MemoryUse host_model_use(const HostModel *model, const CommandAccess *access) {
    if (!access->kernel)
        return access->writes ? USE_WRITE : USE_READ;
    const BufferUse *use = kernel_usage_buffer(model->usage, access->kernel, access->param);
    return use->write ? USE_WRITE : use->read ? USE_READ : USE_NONE;
}
