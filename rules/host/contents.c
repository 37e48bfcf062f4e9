#include "rules/host/contents.h"

static void relate_struct(RuleContext *ctx, Finding *finding, const Type *type, const Field *field,
                          const char *whose) {
    const Loc none = {0};
    const Loc record = type->kind == TYPE_RECORD ? type->record->loc : none;
    if (field && field->loc.source)
        finding_relate(ctx->report, finding, field->loc, "the %s field", whose);
    else if (record.source)
        finding_relate(ctx->report, finding, record, "the %s struct", whose);
}

void contents_relate_structs(RuleContext *ctx, Finding *finding, const LayoutMatch *match) {
    if (!finding)
        return;
    relate_struct(ctx, finding, match->host, match->host_field, "host's");
    relate_struct(ctx, finding, match->device, match->device_field, "kernel's");
    rule_help(
        ctx, finding,
        "give both the same fields in the same order, with cl_ types on the host; a vector is aligned to its size, and one of three has the size of four");
}

static char *describe(const LayoutMatch *match) {
    return match->verdict == LAYOUT_FIELDS_DIFFER
               ? layout_describe(match)
               : g_strdup_printf("the host has %s, but the kernel has %s", match->host->spelling,
                                 match->device->spelling);
}

static void conclude(RuleContext *ctx, Finding *finding, const LayoutMatch *match) {
    if (match->verdict == LAYOUT_FIELDS_DIFFER)
        contents_relate_structs(ctx, finding, match);
    else
        rule_help(ctx, finding, "a transfer converts nothing, so keep the host's data as %s",
                  match->device->spelling);
}

static void check_argument(RuleContext *ctx, const HostModel *model, const ApiEvent *event, unsigned index,
                           LayoutVerdict verdict) {
    const HostObject *object = host_model_operand(model, event, ROLE_SUBJECT, OBJECT_KERNEL);
    const Signature *signature = object_signature(object);
    const Function *kernel = signature->kernel;
    const Variable *param = kernel->variables[index];
    const KernelArg *arg = object_arg(object, index, event);
    const HostObject *buffer = arg ? host_model_object(model, arg->object, OBJECT_MEM) : NULL;
    if (!buffer || buffer->has_escaped || param->type->kind != TYPE_POINTER ||
        !signature->is_stable_element[index])
        return;
    const BufferContent *content = &buffer->mem.content;
    const LayoutMatch match = layout_match(content->type, param->type->element);
    if (match.verdict != verdict || content->param || !event_follows(event, content->stored))
        return;
    const BufferUse *use = kernel_usage_buffer(host_model_kernel_usage(model), kernel, index);
    if (use->write && !use->read)
        return;

    g_autofree char *how = describe(&match);
    Finding *finding = host_report_earlier(ctx, arg->set.site, arg->written_in, (uintptr_t)param,
                                           "argument %u of '%s', '%s', is a buffer of another type: %s",
                                           index, kernel->name, param->name, how);
    host_relate_param(ctx, finding, kernel, index);
    host_relate(ctx, finding, content->stored.site, "the host fills the buffer here");
    host_relate(ctx, finding, event->site, "the kernel is launched here");
    conclude(ctx, finding, &match);
}

static void check_read(RuleContext *ctx, const HostModel *model, const ApiEvent *event,
                       LayoutVerdict verdict) {
    const HostObject *buffer = host_model_operand(model, event, ROLE_SUBJECT, OBJECT_MEM);
    const HostMemory *into = event_memory(event, ROLE_HOST_OUT);
    uint64_t offset = 0;
    const bool reads_from_start = event_number(event, ROLE_OFFSET, &offset) && offset == 0;
    if (!buffer || buffer->has_escaped || !into || !reads_from_start)
        return;
    const BufferContent *content = &buffer->mem.content;
    const LayoutMatch match = layout_match(into->type, content->type);
    if (match.verdict != verdict || !content->param || !event_follows(event, content->stored))
        return;

    g_autofree char *how = describe(&match);
    Finding *finding = host_report(ctx, event, event_site_of(event, ROLE_HOST_OUT), 0,
                                   "what the kernel left in '%s' is read back as another type: %s",
                                   content->param->name, how);
    if (content->param->loc.source)
        rule_relate(ctx, finding, content->param->loc, "'%s' is declared here", content->param->name);
    host_relate(ctx, finding, content->set_at, "the buffer is passed here");
    host_relate(ctx, finding, content->stored.site, "the kernel is launched here");
    conclude(ctx, finding, &match);
}

void contents_check(RuleContext *ctx, const HostModel *model, const ApiEvent *event, LayoutVerdict verdict) {
    if (event->call->action == API_READ)
        check_read(ctx, model, event, verdict);
    if (event->call->action != API_LAUNCH)
        return;
    const HostObject *kernel = host_model_operand(model, event, ROLE_SUBJECT, OBJECT_KERNEL);
    const Signature *signature = object_signature(kernel);
    if (!signature || object_args_are_suspect(kernel))
        return;
    for (unsigned i = 0; i < signature->kernel->param_count; i++)
        check_argument(ctx, model, event, i, verdict);
}
