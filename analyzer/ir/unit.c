#include "analyzer/ir/unit.h"

Unit *unit_new(Arena *arena, const Source *source, Language language) {
    Unit *unit = ARENA_NEW(arena, Unit);
    *unit = (Unit){
        .source = source,
        .language = language,
        .functions = arena_ptr_array(arena),
        .kernels = arena_ptr_array(arena),
        .globals = arena_ptr_array(arena),
        .headers = arena_ptr_array(arena),
        .skipped = arena_array(arena, sizeof(Loc)),
        .applied = arena_ptr_array(arena),
        .diagnostics = arena_ptr_array(arena),
    };
    return unit;
}

const Function *functions_find(const GPtrArray *functions, const char *name) {
    for (unsigned i = 0; i < functions->len; i++) {
        const Function *function = functions->pdata[i];
        if (g_str_equal(function->name, name))
            return function;
    }
    return NULL;
}

const Function *unit_function_at(const Unit *unit, Loc loc) {
    for (unsigned i = 0; i < unit->functions->len; i++) {
        const Function *function = unit->functions->pdata[i];
        if (loc_contains(function->extent, loc))
            return function;
    }
    return NULL;
}
