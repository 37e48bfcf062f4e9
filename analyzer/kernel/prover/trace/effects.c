#include "analyzer/kernel/prover/trace/effects.h"

#include "analyzer/ir/builtins.h"
#include "analyzer/ir/walk.h"

enum { MAX_WEIGHT = 1 << 30 };

typedef struct {
    Arena *arena;
    GHashTable *known;
    Effects effects;
} Survey;

static void note_space(Effects *effects, AddressSpace space) {
    effects->is_pure &= space == SPACE_PRIVATE || space == SPACE_CONSTANT;
    effects->knows_group |= space == SPACE_LOCAL;
}

static void note_builtin(Effects *effects, const Builtin *builtin) {
    switch (builtin->kind) {
    case BUILTIN_PURE:
    case BUILTIN_POINTER_RESULT:
    case BUILTIN_VLOAD:
    case BUILTIN_VSTORE:
    case BUILTIN_IMAGE_QUERY:
    case BUILTIN_INERT:
    case BUILTIN_FENCE:
        return;
    case BUILTIN_WORK_ITEM:
        effects->knows_group |= builtin->op != OP_GLOBAL_ID && builtin->op != OP_GLOBAL_SIZE;
        break;
    case BUILTIN_SUB_GROUP:
    case BUILTIN_BARRIER:
    case BUILTIN_SUB_GROUP_BARRIER:
    case BUILTIN_GROUP:
    case BUILTIN_ASYNC_COPY:
    case BUILTIN_WAIT_EVENTS:
        effects->knows_group = true;
        break;
    case BUILTIN_ATOMIC:
    case BUILTIN_IMAGE_READ:
    case BUILTIN_IMAGE_WRITE:
    case BUILTIN_ADDRESS_CAST:
        break;
    }
    effects->is_pure = false;
}

static void note_call(Survey *survey, const Function *function) {
    Effects *effects = &survey->effects;
    const Effects *callee = function ? effects_of(survey->arena, survey->known, function) : &(Effects){0};
    effects->weight = MIN(effects->weight + callee->weight, MAX_WEIGHT);
    effects->is_pure &= callee->is_pure;
    effects->knows_group |= callee->knows_group;
    effects->is_recursive |= callee->is_recursive;
}

static bool survey_expr(const Expr *expr, void *data) {
    Survey *survey = data;
    Effects *effects = &survey->effects;
    effects->weight++;
    if (expr->type->kind == TYPE_POINTER)
        note_space(effects, expr->type->space);
    if (expr->kind == EXPR_VARIABLE)
        note_space(effects, expr->variable->space);
    else if (expr->kind == EXPR_BUILTIN)
        note_builtin(effects, expr->builtin.builtin);
    else if (expr->kind == EXPR_CALL)
        note_call(survey, expr->call.function);
    else if (expr->kind == EXPR_OPAQUE)
        effects->is_pure = false;
    return true;
}

static bool survey_stmt(const Stmt *stmt, void *data) {
    ((Survey *)data)->effects.is_pure &= stmt->kind != STMT_OPAQUE;
    return true;
}

const Effects *effects_of(Arena *arena, GHashTable *known, const Function *function) {
    Effects *effects = g_hash_table_lookup(known, function);
    if (effects)
        return effects;
    // What a call back into this function finds.
    effects = ARENA_NEW(arena, Effects);
    effects->is_recursive = true;
    g_hash_table_insert(known, (void *)function, effects);

    Survey survey = {arena, known, {.is_pure = function->body && !function->has_errors}};
    walk_stmt(function->body, &(Visitor){.stmt = survey_stmt, .expr = survey_expr, .data = &survey});
    *effects = survey.effects;
    return effects;
}
