#include "analyzer/kernel/witness/code/program.h"

#include "analyzer/kernel/witness/code/compiler.h"

static Address add_object(Program *program, Object object) {
    g_ptr_array_add(program->objects, arena_copy(program->arena, &object, 1, sizeof object));
    return address_of_object(program->objects->len - 1);
}

static Object argument_object(const Variable *param) {
    const Type *type = param->type;
    Object object = {.variable = param, .type = type, .space = SPACE_PRIVATE, .is_buffer = true};
    if (type->kind == TYPE_POINTER) {
        object.type = type->element;
        object.space = type->space;
        object.is_read_only = type->points_to_const || type->space == SPACE_CONSTANT;
    } else if (type->kind == TYPE_IMAGE) {
        object.space = SPACE_GLOBAL;
    }
    return object;
}

Program *program_new(Arena *arena, const Function *kernel) {
    Program *program = ARENA_NEW(arena, Program);
    *program = (Program){
        .arena = arena,
        .kernel = kernel,
        .objects = arena_ptr_array(arena),
        .numbers = arena_hash_table(arena, NULL, NULL),
        .routines = arena_hash_table(arena, NULL, NULL),
        .constants = arena_hash_table(arena, NULL, NULL),
    };
    g_ptr_array_add(program->objects, NULL);
    for (unsigned i = 0; i < kernel->param_count; i++)
        add_object(program, argument_object(kernel->variables[i]));
    return program;
}

const Routine *program_routine(Program *program, const Function *function) {
    Routine *routine = g_hash_table_lookup(program->routines, function);
    if (!routine) {
        routine = compile_function(program, function);
        g_hash_table_insert(program->routines, (void *)function, routine);
    }
    return routine;
}

Address program_variable_address(Program *program, const Variable *variable) {
    const unsigned *known = g_hash_table_lookup(program->numbers, variable);
    if (known)
        return address_of_object(*known);

    const bool is_static = variable->storage == STORAGE_STATIC;
    const bool is_constant = is_static && (variable->is_const || variable->space == SPACE_CONSTANT);
    const unsigned number = program->objects->len;
    g_hash_table_insert(program->numbers, (void *)variable,
                        arena_copy(program->arena, &number, 1, sizeof number));
    return add_object(program, (Object){
                                   .variable = variable,
                                   .type = variable->type,
                                   .space = is_static && !is_constant ? SPACE_GLOBAL
                                            : is_constant             ? SPACE_CONSTANT
                                                                      : variable->space,
                                   .is_read_only = is_constant,
                                   .init = is_constant ? variable->init : NULL,
                               });
}

Address program_add_temporary(Program *program, const Type *type, const Expr *init) {
    return add_object(program, (Object){.type = type,
                                        .space = init ? SPACE_CONSTANT : SPACE_PRIVATE,
                                        .is_read_only = init != NULL,
                                        .init = init});
}

const Object *program_object(const Program *program, Address address) {
    const unsigned number = address_object(address);
    return number < program->objects->len ? program->objects->pdata[number] : NULL;
}
