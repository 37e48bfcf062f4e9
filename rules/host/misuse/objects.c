// Misuse of handles, queries, contexts, programs and user events.
#include "analyzer/host/queries.h"
#include "rules/host/misuse/checks.h"

#include <inttypes.h>

void misuse_check_handles(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    static const Role roles[] = {ROLE_QUEUE, ROLE_SUBJECT, ROLE_TARGET};
    (void)model;
    for (size_t i = 0; i < G_N_ELEMENTS(roles) && event_is_traced(event); i++)
        if (event_operand(event, roles[i])->kind == OPERAND_UNSET)
            host_report(ctx, event, event_site_of(event, roles[i]), 0,
                        "%s is given a handle that was never set", event->call->name);
}

void misuse_check_query(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    (void)model;
    uint64_t value = 0;
    uint64_t size = UINT64_MAX;
    const InfoQuery *query = event_number(event, ROLE_QUERY, &value) ? query_find(value) : NULL;
    const HostMemory *into = event_memory(event, ROLE_HOST_OUT);
    if (!query || !into)
        return;
    event_number(event, ROLE_SIZE, &size);
    if (size == 0 && !into->address)
        return; // It may be null, to ask only for the size.
    size = into->available ? MIN(size, into->available) : size;
    if (size >= query->size)
        return;
    Finding *finding =
        host_report(ctx, event, event_site_of(event, ROLE_HOST_OUT), value,
                    "%s gives %u bytes, but there is room for only %" PRIu64, query->name, query->size, size);
    rule_help(ctx, finding, "query it into a %s, and pass that variable's size", query->type);
}

static void check_same_context(RuleContext *ctx, const ApiEvent *event, const HostObject *a,
                               const HostObject *b) {
    if (!b || !b->context || a->context == b->context)
        return;
    Finding *finding =
        host_report(ctx, event, event->site, 0, "the %s and the %s belong to different contexts",
                    object_noun(a), object_noun(b));
    host_relate_creation(ctx, finding, a);
    host_relate_creation(ctx, finding, b);
}

void misuse_check_contexts(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    const bool sets_arg = event->call->action == API_SET_ARG;
    const HostObject *user =
        host_model_operand(model, event, sets_arg ? ROLE_SUBJECT : ROLE_QUEUE, OBJECT_NONE);
    if (!user || !user->context)
        return;
    const HostMemory *value = event_memory(event, ROLE_VALUE);
    const Operand *list = event_operand(event, ROLE_WAIT_LIST);
    check_same_context(ctx, event, user, host_model_operand(model, event, ROLE_SUBJECT, OBJECT_NONE));
    check_same_context(ctx, event, user, host_model_operand(model, event, ROLE_TARGET, OBJECT_NONE));
    check_same_context(ctx, event, user, host_model_object(model, value ? value->handle : 0, OBJECT_NONE));
    for (unsigned i = 0; list->kind == OPERAND_LIST && i < list->list.count; i++)
        check_same_context(ctx, event, user,
                           host_model_object(model, operand_handle(&list->list.items[i]), OBJECT_EVENT));
}

void misuse_check_program(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    if (event->call->makes != OBJECT_KERNEL || !event_is_traced(event))
        return;
    const HostObject *program = host_model_operand(model, event, ROLE_PARENT, OBJECT_PROGRAM);
    if (!program || program->has_escaped || program->program.may_be_built ||
        !host_is_new_cause(ctx, program->created.site))
        return;
    Finding *finding = host_report(ctx, event, event_site_of(event, ROLE_PARENT), 0,
                                   "a kernel is asked of a program that has not been built");
    host_relate_creation(ctx, finding, program);
    rule_help(ctx, finding, "build the program first");
}

void misuse_check_user_event(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    if (event->call->action != API_SIGNAL)
        return;
    const HostObject *object = host_model_operand(model, event, ROLE_SUBJECT, OBJECT_EVENT);
    uint64_t status = 0;
    if (event_number(event, ROLE_EXECUTION_STATUS, &status) && (int32_t)status > 0)
        host_report(ctx, event, event->site, 0,
                    "a user event can only be set to CL_COMPLETE or to a negative error");
    else if (object && object->event.command)
        host_relate_creation(
            ctx, host_report(ctx, event, event->site, 0, "only a user event's status can be set"), object);
    else if (object && object->event.signalled.site && event_follows(event, object->event.signalled))
        host_relate(ctx,
                    host_report(ctx, event, event->site, 0, "a user event's status can be set only once"),
                    object->event.signalled.site, "it is first set here");
}
