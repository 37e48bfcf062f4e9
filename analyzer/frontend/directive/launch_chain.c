#include "analyzer/frontend/directive/launch_chain.h"

static bool is_buffer(const Variable *param) {
    return param && param->type->kind == TYPE_POINTER && param->type->space != SPACE_LOCAL;
}

static bool resolve_handover(const DirectiveBinding *binding, const DirectiveOperand *operand,
                             Handover *handover, GError **error) {
    if (operand->purpose == PURPOSE_SIZE) {
        handover->kind =
            lex_starts_with(operand->name.text, "local") ? HANDOVER_LOCAL_SIZE : HANDOVER_GLOBAL_SIZE;
        return true;
    }
    const Variable *param = handover->param = kernel_param_named(binding->next, operand->name.text);
    if (!param)
        return fail_unknown_name(error, operand->name, binding->next, operand->name.text, "");
    if (!is_buffer(param))
        return type_is_number(param->type) ||
               PHRASE_FAIL(error, operand->name,
                           "only numbers and global buffers can be handed on, and '%s' is neither",
                           param->name);
    handover->kind = HANDOVER_BUFFER;
    handover->buffer = kernel_param_named(binding->kernel, operand->phrase.text);
    return is_buffer(handover->buffer) ||
           PHRASE_FAIL(error, operand->phrase,
                       "'%s' is a buffer, so give it the name of a buffer of kernel '%s'", param->name,
                       binding->kernel->name);
}

bool chain_resolve(Arena *arena, const Unit *unit, DirectiveBinding *binding, GError **error) {
    const Directive *directive = binding->directive;
    const Phrase name = directive->next_kernel;
    binding->next =
        directive->kind == DIRECTIVE_THEN ? functions_find(unit->kernels, name.text) : binding->kernel;
    if (!binding->next)
        return PHRASE_FAIL(error, name, "there is no kernel named '%s'", name.text);
    binding->handovers = ARENA_ARRAY(arena, Handover, directive->operand_count);
    for (unsigned i = 0; i < directive->operand_count && directive->operands[i].name.text; i++)
        if (!resolve_handover(binding, &directive->operands[i], &binding->handovers[i], error))
            return false;
    return true;
}

const ChainedLaunch *chain_make(Arena *arena, const DirectiveBinding *binding) {
    if (!binding)
        return NULL;
    const bool repeats = binding->directive->kind == DIRECTIVE_REPEAT;
    const unsigned count = binding->directive->operand_count - repeats;
    for (unsigned i = 0; i < count; i++)
        binding->handovers[i].value = binding->probes[i].expr;
    const ChainedLaunch chained = {binding->next, binding->handovers, count,
                                   repeats ? binding->probes[count].expr : NULL};
    return arena_copy(arena, &chained, 1, sizeof chained);
}

bool directive_uses_last(const Directive *directive) {
    return directive->kind == DIRECTIVE_ENSURE && strstr(directive->operands[0].code, LAST_PREFIX);
}

static const DirectiveBinding *find_binding(const GPtrArray *bindings, const Function *kernel,
                                            DirectiveKind kind) {
    for (unsigned i = 0; i < bindings->len; i++) {
        const DirectiveBinding *binding = bindings->pdata[i];
        if (binding->kernel == kernel && binding->directive->kind == kind)
            return binding;
    }
    return NULL;
}

// Each `then` is followed once.
static const Function *last_kernel(const GPtrArray *bindings, const Function *kernel) {
    g_autoptr(GHashTable) left = g_hash_table_new(NULL, NULL);
    for (const DirectiveBinding *then;
         (then = find_binding(bindings, kernel, DIRECTIVE_THEN)) && g_hash_table_add(left, (void *)kernel);)
        kernel = then->next;
    return kernel;
}

static const Function *join_kernels(Arena *arena, const Function *first, const Function *last) {
    Function *joint = arena_copy(arena, first, 1, sizeof *first);
    joint->param_count = joint->variable_count = first->param_count + last->param_count;
    const Variable **params = ARENA_ARRAY(arena, const Variable *, joint->param_count);
    for (unsigned i = 0; i < first->param_count; i++)
        params[i] = first->variables[i];
    for (unsigned i = 0; i < last->param_count; i++) {
        Variable *param = arena_copy(arena, last->variables[i], 1, sizeof *param);
        param->name = arena_printf(arena, LAST_PREFIX "%s", param->name);
        param->index += first->param_count;
        params[param->index] = param;
    }
    joint->variables = params;
    // The probe stands where the types of both are declared.
    if (last->extent.source == first->extent.source && last->extent.end > first->extent.end)
        joint->extent = last->extent;
    return joint;
}

bool last_widen_probe(Arena *arena, const GPtrArray *bindings, DirectiveBinding *binding, GError **error) {
    const Function *kernel = binding->kernel, *last = last_kernel(bindings, kernel);
    const DirectiveOperand *operand = &binding->directive->operands[0];
    if (!find_binding(bindings, kernel, DIRECTIVE_THEN) && !find_binding(bindings, kernel, DIRECTIVE_REPEAT))
        return PHRASE_FAIL(error, operand->phrase, "'last' needs a 'repeat' or a 'then' on kernel '%s'",
                           kernel->name);
    for (const char *use = operand->code; (use = strstr(use, LAST_PREFIX));) {
        use += strlen(LAST_PREFIX);
        const char *name = arena_strndup(arena, use, lex_skip_word(use) - use);
        if (!kernel_param_named(last, name))
            return fail_unknown_name(error, operand->phrase, last, name, ", which is launched last");
    }
    binding->probes[0].kernel = join_kernels(arena, kernel, last);
    return true;
}

void last_restore_names(Arena *arena, const DirectiveBinding *binding) {
    const Function *joint = binding->probes[0].kernel;
    for (unsigned i = binding->kernel->param_count; i < joint->param_count; i++) {
        Variable *param = (Variable *)joint->variables[i]; // One of join_kernels' own copies.
        param->name = arena_printf(arena, WORD_LAST "(%s)", param->name + strlen(LAST_PREFIX));
    }
}
