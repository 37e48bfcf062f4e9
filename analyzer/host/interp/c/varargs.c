// `va_list` as a library model. One starts with a pointer into a block that holds two words for each
// argument: its value, and how it was written.
#include "analyzer/host/interp/c/libc.h"

enum { MAX_FORWARDED = 64 };

static const char written_as; // The kind of a token that holds an Expr.

Value varargs_gather(Machine *machine, const Function *function, const Call *call) {
    Memory *memory = &machine->memory;
    const unsigned count = call->count - MIN(call->count, function->param_count);
    const Value list = memory_allocate(memory, (int64_t)(count + 1) * 2 * WORD_BYTES, value_unknown());
    for (unsigned i = 0; i < count; i++) {
        const unsigned position = function->param_count + i;
        const Value value = call->args[position];
        if (value.kind == VALUE_CELLS)
            memory_expose(memory, value, EXPOSED_TO_WRITES);
        else
            memory_store_word(memory, list, 2 * (int64_t)i, value);
        if (call->expr && position < call->expr->call.count)
            memory_store_word(memory, list, 2 * (int64_t)i + 1,
                              value_token(&written_as, call->expr->call.args[position]));
    }
    return list;
}

Value libc_va_start(Machine *machine, const Call *call) {
    memory_store(&machine->memory, call->args[0], type_word(), machine->frame->varargs);
    return value_unknown();
}

Value libc_va_copy(Machine *machine, const Call *call) {
    memory_store(&machine->memory, call->args[0], type_word(),
                 memory_load(&machine->memory, call->args[1], type_word()));
    return value_unknown();
}

// NULL if it is not known.
static const Expr *expr_at(Machine *machine, Value next) {
    const Value token = memory_load_word(&machine->memory, next, 1);
    return token.kind == VALUE_TOKEN && token.token.kind == &written_as ? token.token.data : NULL;
}

Value libc_va_arg(Machine *machine, const Call *call) {
    Memory *memory = &machine->memory;
    const Value next = memory_load(memory, call->args[0], type_word());
    memory_store(memory, call->args[0], type_word(), value_word_at(next, 2));
    const Expr *written = expr_at(machine, next);
    if (!written) {
        memory_expose(memory, next, EXPOSED_TO_WRITES_BEYOND);
        return value_unknown();
    }
    return value_convert(written->type, call->expr->type, memory_load(memory, next, type_word()));
}

Value varargs_forward(Machine *machine, const Call *call, LibraryFunction function) {
    Value args[MAX_FORWARDED];
    const Expr *exprs[MAX_FORWARDED];
    unsigned count = 0;
    for (; count + 1 < MIN(call->count, MAX_FORWARDED); count++) {
        args[count] = call->args[count];
        exprs[count] = call->expr->call.args[count];
    }
    Value next = memory_load(&machine->memory, call->args[count], type_word());
    for (; count < MAX_FORWARDED && expr_at(machine, next); count++, next = value_word_at(next, 2)) {
        args[count] = memory_load(&machine->memory, next, type_word());
        exprs[count] = expr_at(machine, next);
    }
    Expr expr = *call->expr;
    expr.call.args = exprs;
    expr.call.count = count;
    return function(machine, &(Call){.expr = &expr, .site = call->site, .args = args, .count = count});
}
