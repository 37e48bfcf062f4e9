#include "runner/ensure/buffer_uses.h"

#include "analyzer/ir/eval.h"
#include "analyzer/ir/walk.h"

typedef struct {
    const Variable *buffer;
    const Launch *launch;
    GHashTable *lasts; // From a counter to its last value, as a Scalar.
    BufferUses found;
} BufferUseWalk;

static bool names_buffer(const Expr *pointer, const Variable *buffer) {
    const Expr *named = pointer->kind == EXPR_LOAD ? pointer->operand : pointer;
    return (named->kind == EXPR_VARIABLE || named->kind == EXPR_OLD) && named->variable == buffer;
}

static bool eval_at_last(const Expr *expr, void *data, Scalar *result) {
    const BufferUseWalk *search = data;
    const bool is_variable = expr->kind == EXPR_LOAD && expr->operand->kind == EXPR_VARIABLE;
    const Scalar *last = is_variable ? g_hash_table_lookup(search->lasts, expr->operand->variable) : NULL;
    if (!last)
        return search->launch && eval_in_launch(expr, search->launch, result);
    *result = *last;
    return true;
}

static void note_counter(BufferUseWalk *search, const Variable *counter, const Expr *bound) {
    Scalar value;
    if (!bound || !type_is_integer(bound->type) || !eval_expr(bound, eval_at_last, search, &value) ||
        value.i-- <= 0)
        return;
    g_hash_table_insert(search->lasts, (void *)counter, g_memdup2(&value, sizeof value));
}

static bool note_use(const Expr *expr, void *data) {
    BufferUseWalk *search = data;
    Scalar index;
    if (names_buffer(expr, search->buffer)) {
        search->found.is_used = true;
        search->found.is_old_used |= expr->kind == EXPR_OLD;
    } else if (expr->kind == EXPR_FOLD) {
        search->found.is_used_whole |= !expr->fold.counter && names_buffer(expr->fold.term, search->buffer);
        note_counter(search, expr->fold.counter, expr->fold.bound);
    } else if (expr->kind == EXPR_INDEX && names_buffer(expr->index.base, search->buffer) &&
               eval_expr(expr->index.index, eval_at_last, search, &index) && index.u < INT32_MAX) {
        search->found.length = MAX(search->found.length, index.u + 1);
    }
    return true;
}

BufferUses buffer_uses_find(const Ensure *ensures, unsigned count, const Variable *buffer,
                            const Launch *launch) {
    g_autoptr(GHashTable) lasts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    BufferUseWalk search = {.buffer = buffer, .launch = launch, .lasts = lasts};
    for (const Ensure *ensure = ensures; ensure && ensure < ensures + count; ensure++) {
        for (unsigned i = 0; i < ensure->quantifier_count; i++) {
            const Quantifier *quantifier = &ensure->quantifiers[i];
            search.found.is_used_whole |= !quantifier->bound && quantifier->buffer == buffer;
            note_counter(&search, quantifier->counter, quantifier->bound);
        }
        walk_expr(ensure->condition, &(Visitor){.expr = note_use, .data = &search});
    }
    return search.found;
}
