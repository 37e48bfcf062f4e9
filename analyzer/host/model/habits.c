// Spares the watchers the calls of a running loop, once they have found them right.
// What they found holds for an era, which ends with any event that could change it.
#include "analyzer/host/model/parts.h"

#include "analyzer/ir/launch_spec.h"

#include <string.h>

// Commands bear on later ones only through the order, which is looked at anew for each call.
static bool ends_era(const HostModel *model, const ApiEvent *event) {
    const ApiAction action = event->call->action;
    if (action == API_RETAIN || action == API_RELEASE)
        return !model_operand(model, event, ROLE_SUBJECT, OBJECT_EVENT);
    if (api_is_command(event->call))
        return action == API_MAP || action == API_UNMAP;
    return action != API_SET_ARG && action != API_FLUSH && action != API_FINISH && action != API_WAIT &&
           action != API_QUERY;
}

// Whether nothing that is still running could be disturbed.
static bool is_alone(const HostModel *model, const ApiEvent *event) {
    if (order_each_borrower(model->order, NULL, event))
        return false;
    return event->call->action == API_SET_ARG ||
           (event_operand(event, ROLE_WAIT_LIST)->kind == OPERAND_NULL &&
            !order_each_unordered(model->order, NULL, event));
}

bool model_is_habit(const HostModel *model, const ApiEvent *event) {
    const Habit *habit = event->habit;
    if (!habit || habit->era != model->era || !event->is_certain || !is_alone(model, event))
        return false;
    const KernelObject *kernel = habit->kernel;
    return event->call->action == API_SET_ARG ||
           (habit->arg_changes == kernel->arg_changes &&
            (habit->value_changes == kernel->value_changes || habit->takes_any_values));
}

bool model_repeat_arg(const ApiEvent *event) {
    KernelObject *kernel = event->habit->kernel;
    if (event->habit->index >= kernel->args->len)
        return false;
    KernelArg *arg = &g_array_index(kernel->args, KernelArg, event->habit->index);
    if (arg->habit != event->habit->number)
        return false;
    arg->is_fresh = true;
    const uint8_t *bytes = arg->has_bytes ? event_memory(event, ROLE_VALUE)->bytes : NULL;
    if (bytes && memcmp(arg->bytes, bytes, arg->size) != 0) {
        memcpy(arg->bytes, bytes, arg->size);
        kernel->value_changes++;
    }
    return true;
}

static bool spec_says_anything(const LaunchSpec *spec) {
    return spec->assumption_count || spec->local_rank || spec->global_rank;
}

void model_learn_habit(HostModel *model, const ApiEvent *event) {
    Habit *habit = event->habit;
    model->era += ends_era(model, event);
    HostObject *object = habit ? model_operand(model, event, ROLE_SUBJECT, OBJECT_KERNEL) : NULL;
    if (!object)
        return;
    const Signature *signature = object_signature(object);
    const bool is_right = !model->is_faulty && event->is_certain && object->references > 0;
    *habit = (Habit){.number = habit->number,
                     .era = is_right ? model->era : 0,
                     .kernel = &object->kernel,
                     .arg_changes = object->kernel.arg_changes,
                     .value_changes = object->kernel.value_changes,
                     .takes_any_values = signature && !spec_says_anything(signature->kernel->spec)};
    event_number(event, ROLE_INDEX, &habit->index);
}
