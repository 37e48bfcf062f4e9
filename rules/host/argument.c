#include "rules/host/argument.h"

bool argument_is_always(const HostModel *model, const ApiEvent *event, ArgumentTest is_wrong,
                        Argument *argument) {
    uint64_t index = 0;
    if (event->call->action != API_SET_ARG || !event_number(event, ROLE_INDEX, &index))
        return false;
    const HostObject *object = host_model_object(model, event_handle(event, ROLE_SUBJECT), OBJECT_KERNEL);
    if (!object)
        return false;

    const GPtrArray *signatures = object->kernel.signatures;
    for (unsigned i = signatures->len; i-- > 0;) {
        const Signature *signature = signatures->pdata[i];
        if (index >= signature->kernel->param_count || !signature->is_firm[index])
            return false;
        *argument = (Argument){
            .event = event,
            .kernel = signature->kernel,
            .param = signature->kernel->variables[index],
            .index = (unsigned)index,
        };
        if (!is_wrong(argument))
            return false;
    }
    return signatures->len > 0;
}

Passed argument_wanted(const Argument *argument) {
    const Type *type = argument->param->type;
    switch (type->kind) {
    case TYPE_INT:
    case TYPE_FLOAT:
    case TYPE_VECTOR:
    case TYPE_RECORD:
        return PASSED_VALUE;
    case TYPE_POINTER:
        return type->space == SPACE_LOCAL ? PASSED_LOCAL : PASSED_MEM;
    case TYPE_IMAGE:
        return PASSED_MEM;
    case TYPE_SAMPLER:
        return PASSED_SAMPLER;
    case TYPE_VOID:
    case TYPE_BOOL:
    case TYPE_ARRAY:
    case TYPE_EVENT:
    case TYPE_OPAQUE:
        return PASSED_UNKNOWN;
    }
    g_assert_not_reached();
}

Passed argument_given(const Argument *argument) {
    const Operand *value = event_operand(argument->event, ROLE_VALUE);
    if (value->kind == OPERAND_NULL) {
        // With a handle's size, it is also the way to pass a null buffer.
        uint64_t size = 0;
        const bool is_local = event_number(argument->event, ROLE_SIZE, &size) && size != sizeof(void *);
        return is_local ? PASSED_LOCAL : PASSED_UNKNOWN;
    }
    if (value->kind != OPERAND_MEMORY)
        return PASSED_UNKNOWN;
    if (value->memory.holds == OBJECT_MEM)
        return PASSED_MEM;
    if (value->memory.holds == OBJECT_SAMPLER)
        return PASSED_SAMPLER;
    const Type *type = value->memory.type;
    return type && type->kind != TYPE_POINTER ? PASSED_VALUE : PASSED_UNKNOWN;
}

Finding *argument_report(RuleContext *ctx, const Argument *argument, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    const ApiEvent *event = argument->event;
    const CallSite *value = site_inner(event_site_of(event, ROLE_SIZE), event_site_of(event, ROLE_VALUE));
    const CallSite *site = site_outer(event_site_of(event, ROLE_INDEX), value);
    ctx->kernel = argument->kernel;
    Finding *finding = host_report(ctx, event, site, argument->index, "%s", message);
    ctx->kernel = NULL;
    if (finding && argument->param->loc.source)
        finding_relate(ctx->report, finding, argument->param->loc, "'%s' is declared here",
                       argument->param->name);
    return finding;
}
