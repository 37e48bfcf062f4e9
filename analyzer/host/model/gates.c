// The user events that commands and the host surely wait for, while nothing has set them.
#include "analyzer/host/constants.h"
#include "analyzer/host/model/internal.h"

static HostObject *unset_user_event(const HostModel *model, Handle handle) {
    HostObject *object = model_find(model, handle, OBJECT_EVENT);
    return object && !object->event.command && !object->event.signalled.site && !object->has_escaped ? object
                                                                                                     : NULL;
}

static HostObject *gate_of_list(const HostModel *model, const ApiEvent *event) {
    const Operand *list = event_operand(event, ROLE_WAIT_LIST);
    HostObject *gate = NULL;
    for (unsigned i = 0; !gate && list->kind == OPERAND_LIST && i < list->list.count; i++) {
        const HostObject *awaited = model_find(model, operand_handle(&list->list.items[i]), OBJECT_EVENT);
        const QueuedCommand *command =
            awaited ? order_running(model->order, awaited->event.command, event) : NULL;
        gate = awaited ? unset_user_event(model, command ? command->gate : awaited->handle) : NULL;
    }
    return gate;
}

static HostObject *gate_of_queue(const HostModel *model, const HostObject *queue, const ApiEvent *event) {
    HostObject *gate = NULL;
    for (const QueuedCommand *command = NULL;
         queue && !gate && (command = order_each_running(model->order, command, event));)
        gate = command->queue == queue->handle ? unset_user_event(model, command->gate) : NULL;
    return gate;
}

Handle model_gate_of_command(const HostModel *model, const ApiEvent *event) {
    if (!model->has_user_events)
        return 0;
    const HostObject *queue = model_operand(model, event, ROLE_QUEUE, OBJECT_QUEUE);
    const HostObject *gate = gate_of_list(model, event);
    if (!gate && queue && queue->queue.has_properties &&
        !(queue->queue.properties & OCL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        gate = gate_of_queue(model, queue, event);
    return gate ? gate->handle : 0;
}

static HostObject *awaited_gate(const HostModel *model, const ApiEvent *event) {
    uint64_t blocking = 0;
    if (!model->has_user_events || !event_is_traced(event))
        return NULL;
    if (event->call->action == API_WAIT)
        return gate_of_list(model, event);
    if (event->call->action == API_FINISH)
        return gate_of_queue(model, model_operand(model, event, ROLE_QUEUE, OBJECT_QUEUE), event);
    return event_number(event, ROLE_BLOCKING, &blocking) && blocking
               ? unset_user_event(model, order_next(model->order)->gate)
               : NULL;
}

const HostObject *host_model_awaited_gate(const HostModel *model, const ApiEvent *event) {
    return awaited_gate(model, event);
}

// In a run, a call that has returned was not held up for ever.
void model_note_awaited_gate(HostModel *model, const ApiEvent *event) {
    HostObject *gate = model->options->is_live || model->is_faulty ? NULL : awaited_gate(model, event);
    if (gate && !gate->event.awaited.site)
        gate->event.awaited = event_point(event);
}
