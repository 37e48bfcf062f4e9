// Opaque calls, of functions whose bodies are not in sight. They havoc all that they may reach.
#include "analyzer/host/interp/machine.h"

#include <string.h>

// A helper in another file may be what builds the host's kernels.
static void escape_source(Machine *machine, Value string, const CallSite *site) {
    g_auto(TextBuilder) builder = text_builder();
    memory_read_string(&machine->memory, string, UNBOUNDED, &builder);
    const Text text = text_view(&builder);
    if (text_is_complete(&text) && text_may_hold_kernel(&text))
        machine_emit(machine, &api_escape_source, &(Operand){.kind = OPERAND_TEXT, .text = &text}, 0, site);
}

// A library model may pass arguments that are written nowhere.
static const Type *argument_type(const Call *call, unsigned position) {
    const Expr *expr = call->expr;
    return expr && expr->call.count == call->count ? expr->call.args[position]->type : type_void();
}

// The user's own code may set the globals that it can name, and through a callback any code may set them all.
static void havoc_globals(Machine *machine, const Function *function, const Call *call) {
    bool calls_back = !function || function->body;
    bool calls_api = function && linker_uses_api(machine->linker, function);
    for (unsigned i = 0; i < call->count; i++) {
        if (call->args[i].kind == VALUE_FUNCTION) {
            calls_back = true;
            calls_api |= linker_uses_api(machine->linker, call->args[i].function);
        }
    }
    if (calls_back || function->loc.source)
        loader_havoc_globals(machine, calls_back, calls_api || !function);
}

// A function out of sight may change all that its arguments lead to.
static void give_arguments(Machine *machine, const Call *call) {
    for (unsigned i = 0; i < call->count; i++) {
        const Type *type = argument_type(call, i);
        const bool is_read_only = type->kind == TYPE_POINTER && type->points_to_const;
        if (type->kind == TYPE_POINTER && type->element->size == 1)
            escape_source(machine, call->args[i], call->site);
        if (type->kind == TYPE_POINTER && !is_read_only)
            points_to_store(machine,
                            (AbstractLocation){.object = call->args[i].location.object, .offset = ANY_OFFSET},
                            type->element, value_unknown());
        memory_expose(&machine->memory, call->args[i],
                      is_read_only ? EXPOSED_TO_WRITES_BEYOND : EXPOSED_TO_WRITES);
    }
}

// The one argument that could be a kernel's name. NULL if there are several, or if a string is not known.
static const Text *only_name(Machine *machine, const Call *call) {
    const Text *name = NULL;
    for (unsigned i = 0; i < call->count; i++) {
        const Type *type = argument_type(call, i);
        if (type->kind != TYPE_POINTER || type->element->size != 1 || value_is_zero(call->args[i]))
            continue;
        g_auto(TextBuilder) builder = text_builder();
        memory_read_string(&machine->memory, call->args[i], UNBOUNDED, &builder);
        if (!g_regex_match_simple("^[\\w" TEXT_HOLE "]+$", builder.bytes->str, G_REGEX_RAW, 0))
            continue;
        if (name)
            return NULL;
        name = memory_keep_text(&machine->memory, &builder);
    }
    return name && text_is_complete(name) ? name : NULL;
}

// A helper that is given a name and gives a kernel has made the kernel of that name, and may have kept it.
static Value kernel_called(Machine *machine, const Text *name, const Call *call) {
    const ApiCall *row = api_find("clCreateKernel");
    Operand operands[API_MAX_PARAMS] = {0};
    operands[api_position(row, ROLE_NAME)] = operand_of_text(name);
    Value kernel = value_handle(++machine->last_handle);
    kernel.may_be_null = true;
    machine_emit(machine, row, operands, kernel.handle, call->site);
    memory_expose(&machine->memory, kernel, EXPOSED_TO_READS);
    return kernel;
}

// The position of the one `&kernel` among the arguments, or -1.
static int kernel_out_position(const Call *call) {
    int position = -1;
    for (unsigned i = 0; i < call->count; i++) {
        const Type *type = argument_type(call, i);
        if (type->kind != TYPE_POINTER || type->points_to_const ||
            handle_kind(type->element) != OBJECT_KERNEL)
            continue;
        if (position >= 0)
            return -1;
        position = (int)i;
    }
    return position;
}

Value machine_call_opaque(Machine *machine, const Function *function, const Call *call) {
    const int out = kernel_out_position(call);
    const bool returns_kernel = function && handle_kind(function->result) == OBJECT_KERNEL;
    const Text *name = returns_kernel != (out >= 0) ? only_name(machine, call) : NULL;
    give_arguments(machine, call);
    havoc_globals(machine, function, call);
    const Value kernel = name ? kernel_called(machine, name, call) : value_unknown();
    if (returns_kernel || !name)
        return kernel;
    memory_store(&machine->memory, call->args[out], argument_type(call, (unsigned)out)->element, kernel);
    return value_unknown();
}
