// `va_list` as a vocabulary. One starts with a pointer into a block that holds two words for each argument:
// its value, and how it was written.
#include "analyzer/host/interp/c/libc.h"

enum { WORD = sizeof(void *), MAX_FORWARDED = 64 };

static const char written_as; // The kind of a token that holds an Expr.

static const Type *word_type(void) {
    return type_int(WORD, false);
}

static Value word_after(Value address, int64_t count) {
    return value_advance(address, value_integer(count), WORD);
}

Value varargs_gather(Machine *machine, const Function *function, const Call *call) {
    Memory *memory = &machine->memory;
    const unsigned count = call->count - MIN(call->count, function->param_count);
    const Value list = value_start_of(memory_new_block(memory, (int64_t)(count + 1) * 2 * WORD), NULL);
    memory_open(memory, list.pointer.block, value_unknown());
    for (unsigned i = 0; i < count; i++) {
        const unsigned position = function->param_count + i;
        const Value value = call->args[position];
        if (value.kind == VALUE_CELLS)
            memory_expose(memory, value, REACH_WRITES);
        else
            memory_store(memory, word_after(list, 2 * (int64_t)i), word_type(), value);
        if (call->expr && position < call->expr->call.count)
            memory_store(memory, word_after(list, 2 * (int64_t)i + 1), word_type(),
                         value_token(&written_as, call->expr->call.args[position]));
    }
    return list;
}

Value libc_va_start(Machine *machine, const Call *call) {
    memory_store(&machine->memory, call->args[0], word_type(), machine->frame->varargs);
    return value_unknown();
}

Value libc_va_copy(Machine *machine, const Call *call) {
    memory_store(&machine->memory, call->args[0], word_type(),
                 memory_load(&machine->memory, call->args[1], word_type()));
    return value_unknown();
}

// NULL if it is not known.
static const Expr *expr_at(Machine *machine, Value next) {
    const Value token = memory_load(&machine->memory, word_after(next, 1), word_type());
    return token.kind == VALUE_TOKEN && token.token.kind == &written_as ? token.token.data : NULL;
}

Value libc_va_arg(Machine *machine, const Call *call) {
    Memory *memory = &machine->memory;
    const Value next = memory_load(memory, call->args[0], word_type());
    memory_store(memory, call->args[0], word_type(), word_after(next, 2));
    const Expr *written = expr_at(machine, next);
    if (!written) {
        memory_expose(memory, next, REACH_WRITES_BEYOND);
        return value_unknown();
    }
    return value_convert(written->type, call->expr->type, memory_load(memory, next, word_type()));
}

Value varargs_forward(Machine *machine, const Call *call, LibraryFunction function) {
    Value args[MAX_FORWARDED];
    const Expr *exprs[MAX_FORWARDED];
    unsigned count = 0;
    for (; count + 1 < MIN(call->count, MAX_FORWARDED); count++) {
        args[count] = call->args[count];
        exprs[count] = call->expr->call.args[count];
    }
    Value next = memory_load(&machine->memory, call->args[count], word_type());
    for (; count < MAX_FORWARDED && expr_at(machine, next); count++, next = word_after(next, 2)) {
        args[count] = memory_load(&machine->memory, next, word_type());
        exprs[count] = expr_at(machine, next);
    }
    Expr expr = *call->expr;
    expr.call.args = exprs;
    expr.call.count = count;
    return function(machine, &(Call){.expr = &expr, .site = call->site, .args = args, .count = count});
}
