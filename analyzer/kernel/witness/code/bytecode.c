#include "analyzer/kernel/witness/code/bytecode.h"

#include "analyzer/kernel/witness/code/compiler.h"

static Address add_object(Bytecode *bytecode, Allocation object) {
    g_ptr_array_add(bytecode->objects, arena_copy(bytecode->arena, &object, 1, sizeof object));
    return address_of_object(bytecode->objects->len - 1);
}

static Allocation argument_object(const Variable *param) {
    const Type *type = param->type;
    Allocation object = {.variable = param, .type = type, .space = SPACE_PRIVATE, .is_buffer = true};
    if (type->kind == TYPE_POINTER) {
        object.type = type->element;
        object.space = type->space;
        object.is_read_only = type->points_to_const || type->space == SPACE_CONSTANT;
    } else if (type->kind == TYPE_IMAGE) {
        object.space = SPACE_GLOBAL;
    }
    return object;
}

Bytecode *bytecode_new(Arena *arena, const Function *kernel, const Slice *slice) {
    Bytecode *bytecode = ARENA_NEW(arena, Bytecode);
    *bytecode = (Bytecode){
        .arena = arena,
        .kernel = kernel,
        .slice = slice,
        .objects = arena_ptr_array(arena),
        .numbers = arena_hash_table(arena, NULL, NULL),
        .routines = arena_hash_table(arena, NULL, NULL),
        .constants = arena_hash_table(arena, NULL, NULL),
    };
    g_ptr_array_add(bytecode->objects, NULL);
    for (unsigned i = 0; i < kernel->param_count; i++)
        add_object(bytecode, argument_object(kernel->variables[i]));
    return bytecode;
}

void bytecode_share_buffers(Bytecode *bytecode, const LaunchArg *args) {
    for (unsigned i = 0; i < bytecode->kernel->param_count; i++) {
        const Allocation *own = bytecode_object(bytecode, bytecode_argument_address(i));
        if (!args[i].shares_with || own->is_read_only)
            continue;
        Allocation *base =
            bytecode->objects->pdata[address_object(bytecode_argument_address(args[i].shares_with - 1))];
        base->is_read_only = false;
        base->space = own->space;
    }
}

const Routine *bytecode_routine(Bytecode *bytecode, const Function *function) {
    Routine *routine = g_hash_table_lookup(bytecode->routines, function);
    if (!routine) {
        routine = compile_function(bytecode, function);
        g_hash_table_insert(bytecode->routines, (void *)function, routine);
    }
    return routine;
}

Address bytecode_variable_address(Bytecode *bytecode, const Variable *variable) {
    const unsigned *known = g_hash_table_lookup(bytecode->numbers, variable);
    if (known)
        return address_of_object(*known);

    const bool is_static = variable->storage == STORAGE_STATIC;
    const bool is_constant = is_static && (variable->is_const || variable->space == SPACE_CONSTANT);
    const unsigned number = bytecode->objects->len;
    g_hash_table_insert(bytecode->numbers, (void *)variable,
                        arena_copy(bytecode->arena, &number, 1, sizeof number));
    return add_object(bytecode, (Allocation){
                                    .variable = variable,
                                    .type = variable->type,
                                    .space = is_static && !is_constant ? SPACE_GLOBAL
                                             : is_constant             ? SPACE_CONSTANT
                                                                       : variable->space,
                                    .is_read_only = is_constant,
                                    .init = is_constant ? variable->init : NULL,
                                });
}

Address bytecode_add_temporary(Bytecode *bytecode, const Type *type, const Expr *init) {
    return add_object(bytecode, (Allocation){.type = type,
                                             .space = init ? SPACE_CONSTANT : SPACE_PRIVATE,
                                             .is_read_only = init != NULL,
                                             .init = init});
}

const Allocation *bytecode_object(const Bytecode *bytecode, Address address) {
    const unsigned number = address_object(address);
    return number < bytecode->objects->len ? bytecode->objects->pdata[number] : NULL;
}
