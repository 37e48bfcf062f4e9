// Misuse of handles, contexts, programs and user events.
#include "analyzer/host/constants.h"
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

// The program whose kernels the call needs, or NULL.
static const HostObject *executable_needed(const HostModel *model, const ApiEvent *event) {
    uint64_t query = 0;
    if (event->call->makes == OBJECT_KERNEL)
        return host_model_operand(model, event, ROLE_PARENT, OBJECT_PROGRAM);
    if (event->call->action != API_QUERY && event->call->action != API_OTHER)
        return NULL;
    event_number(event, ROLE_QUERY, &query);
    const bool asks_kernels = event_has(event, ROLE_ITEMS_OUT) || query == OCL_PROGRAM_NUM_KERNELS ||
                              query == OCL_PROGRAM_KERNEL_NAMES;
    return asks_kernels ? host_model_operand(model, event, ROLE_SUBJECT, OBJECT_PROGRAM) : NULL;
}

static void check_executable(RuleContext *ctx, const ApiEvent *event, const HostObject *program) {
    const CallSite *site = event_site_of(event, event->call->makes ? ROLE_PARENT : ROLE_SUBJECT);
    uint64_t capacity = 0;
    if (event_number(event, ROLE_CAPACITY, &capacity) && event_memory(event, ROLE_ITEMS_OUT) &&
        event_memory(event, ROLE_ITEMS_OUT)->address && capacity < host_model_kernel_count(program))
        host_report(ctx, event, event_site_of(event, ROLE_CAPACITY), 0,
                    "the program has %u kernels, but the list has room for only %" PRIu64,
                    host_model_kernel_count(program), capacity);
    if (program->has_escaped || program->program.may_be_built ||
        !host_is_new_cause(ctx, program->created.site))
        return;
    Finding *finding =
        host_report(ctx, event, site, 0, "a kernel is asked of a program that has not been built");
    host_relate_creation(ctx, finding, program);
    rule_help(
        ctx, finding, "%s",
        program->program.may_be_compiled
            ? "a binary needs clBuildProgram too, and what is only compiled needs clLinkProgram, which gives a new program"
            : "build the program first");
}

static void check_link(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    const Operand *inputs = event_operand(event, ROLE_OBJECTS);
    for (unsigned i = 0; inputs->kind == OPERAND_LIST && i < inputs->list.count; i++) {
        const HostObject *input =
            host_model_object(model, operand_handle(&inputs->list.items[i]), OBJECT_PROGRAM);
        if (input && !input->has_escaped && !input->program.may_be_compiled && !input->program.may_be_built)
            host_relate_creation(ctx,
                                 host_report(ctx, event, event_site_of(event, ROLE_OBJECTS), 0,
                                             "program %u of the link has not been compiled", i),
                                 input);
    }
}

// A binding may have released a kernel unseen.
static void check_rebuild(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    const HostObject *program = host_model_operand(model, event, ROLE_SUBJECT, OBJECT_PROGRAM);
    if (!program || program->dependents == 0)
        return;
    g_autoptr(GPtrArray) objects = host_model_objects(model);
    for (unsigned i = 0; i < objects->len; i++) {
        const HostObject *kernel = objects->pdata[i];
        if (kernel->kind != OBJECT_KERNEL || kernel->parent != program->handle ||
            kernel->number < program->number || kernel->is_managed || !object_is_held(kernel, event) ||
            !event_follows(event, kernel->created))
            continue;
        Finding *finding = host_report(ctx, event, event_site_of(event, ROLE_SUBJECT), 0,
                                       "the program is built again while it still has a kernel");
        host_relate_creation(ctx, finding, kernel);
        rule_help(ctx, finding, "release its kernels first, or make another program");
        return;
    }
}

void misuse_check_program(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    const HostObject *program = executable_needed(model, event);
    if (!event_is_traced(event))
        return;
    if (program)
        check_executable(ctx, event, program);
    else if (event->call->makes == OBJECT_PROGRAM)
        check_link(ctx, model, event);
    else if (event->call->action == API_BUILD || event->call->action == API_COMPILE)
        check_rebuild(ctx, model, event);
}

// A user event is set only once, so no other thread sets one that this thread sets later.
static void check_deadlock(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    static const char help[] = "set the user event before the host waits, or make the call non-blocking";
    const HostObject *gate = event->is_stuck ? host_model_awaited_gate(model, event) : NULL;
    if (gate) {
        Finding *finding =
            host_report(ctx, event, event->site, 0,
                        "this call never returned: it waits for a user event that nothing has set");
        host_relate_creation(ctx, finding, gate);
        rule_help(ctx, finding, help);
    }
    gate = event->call->action == API_SIGNAL ? host_model_operand(model, event, ROLE_SUBJECT, OBJECT_EVENT)
                                             : NULL;
    if (!gate || !gate->event.awaited.site || !event_follows(event, gate->event.awaited))
        return;
    const CallSite *wait = gate->event.awaited.site;
    Finding *finding = host_report_earlier(
        ctx, wait, wait, 0, "this call never returns: it waits for a user event that is set only after it");
    host_relate(ctx, finding, event->site, "the user event is set here");
    rule_help(ctx, finding, help);
}

void misuse_check_user_event(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    check_deadlock(ctx, model, event);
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
