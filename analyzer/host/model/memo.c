// Memoizes the calls of a running loop: once the watchers have found one right, they are not shown its
// repeats. A memo holds for one generation, which ends with any event that could change what they found.
#include "analyzer/host/model/internal.h"

#include "analyzer/ir/launch_spec.h"

#include <string.h>

// Commands bear on later ones only through the order, which is looked at anew for each call.
static bool ends_generation(const HostModel *model, const ApiEvent *event) {
    const ApiAction action = event->call->action;
    if (action == API_RETAIN || action == API_RELEASE)
        return !model_operand(model, event, ROLE_SUBJECT, OBJECT_EVENT);
    if (api_is_command(event->call))
        return action == API_MAP || action == API_UNMAP || action == API_QUEUED_FREE;
    return action != API_SET_ARG && action != API_FLUSH && action != API_FINISH && action != API_WAIT &&
           action != API_QUERY;
}

// Whether nothing that is still running could be disturbed.
static bool is_alone(const HostModel *model, const ApiEvent *event) {
    if (order_each_host_memory_user(model->order, NULL, event))
        return false;
    return event->call->action == API_SET_ARG ||
           (event_operand(event, ROLE_WAIT_LIST)->kind == OPERAND_NULL &&
            !order_each_unordered(model->order, NULL, event));
}

bool model_is_memoized(const HostModel *model, const ApiEvent *event) {
    const CallMemo *memo = event->memo;
    if (!memo || memo->generation != model->generation || !event->is_certain || !is_alone(model, event))
        return false;
    const KernelObject *kernel = memo->kernel;
    return event->call->action == API_SET_ARG ||
           (memo->arg_changes == kernel->arg_changes &&
            (memo->value_changes == kernel->value_changes || memo->takes_any_values));
}

bool model_repeat_arg(const ApiEvent *event) {
    KernelObject *kernel = event->memo->kernel;
    if (event->memo->index >= kernel->args->len)
        return false;
    KernelArg *arg = &g_array_index(kernel->args, KernelArg, event->memo->index);
    if (arg->memo != event->memo->number)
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
    return spec->assumption_count || spec->local_rank || spec->global_rank || spec->offset_rank;
}

void model_memoize(HostModel *model, const ApiEvent *event) {
    CallMemo *memo = event->memo;
    model->generation += ends_generation(model, event);
    HostObject *object = memo ? model_operand(model, event, ROLE_SUBJECT, OBJECT_KERNEL) : NULL;
    if (!object)
        return;
    const Signature *signature = object_signature(object);
    const bool is_right = !model->is_faulty && event->is_certain && object->references > 0;
    *memo = (CallMemo){.number = memo->number,
                       .generation = is_right ? model->generation : 0,
                       .kernel = &object->kernel,
                       .arg_changes = object->kernel.arg_changes,
                       .value_changes = object->kernel.value_changes,
                       .takes_any_values = signature && !spec_says_anything(signature->kernel->spec)};
    event_number(event, ROLE_INDEX, &memo->index);
}
