#include "analyzer/kernel/redundancy.h"

#include "analyzer/ir/summary.h"
#include "analyzer/kernel/prove.h"

enum { MAX_BARRIERS_TRIED = 32 };

static bool find_barriers(const Stmt *stmt, void *barriers) {
    if (stmt->kind == STMT_EXPR && stmt->expr->kind == EXPR_BUILTIN &&
        stmt->expr->builtin.builtin->kind == BUILTIN_BARRIER)
        g_ptr_array_add(barriers, (void *)stmt);
    return stmt->kind != STMT_EXPR && stmt->kind != STMT_DECLARE && stmt->kind != STMT_SWITCH;
}

// A copy of `stmt` that shares its leaves, with an empty block for `barrier`. `*is_found` says if it held
// that.
static const Stmt *without(Arena *arena, const Stmt *stmt, const Stmt *barrier, bool *is_found) {
    if (!stmt ||
        (stmt != barrier && stmt->kind != STMT_BLOCK && stmt->kind != STMT_IF && stmt->kind != STMT_LOOP))
        return stmt;
    Stmt *copy = arena_copy(arena, stmt, 1, sizeof *stmt);
    if (stmt == barrier) {
        *copy = (Stmt){.kind = STMT_BLOCK, .loc = stmt->loc, .block = {NULL, 0}};
        *is_found = true;
    } else if (stmt->kind == STMT_IF) {
        copy->branch.then = without(arena, stmt->branch.then, barrier, is_found);
        copy->branch.otherwise = without(arena, stmt->branch.otherwise, barrier, is_found);
    } else if (stmt->kind == STMT_LOOP) {
        copy->loop.body = without(arena, stmt->loop.body, barrier, is_found);
    } else {
        const Stmt **items = ARENA_ARRAY(arena, const Stmt *, stmt->block.count);
        for (unsigned i = 0; i < stmt->block.count; i++)
            items[i] = without(arena, stmt->block.items[i], barrier, is_found);
        copy->block.items = items;
    }
    return copy;
}

static bool is_proved_free(const LaunchConstraints *constraints, Function kernel) {
    g_autoptr(Arena) arena = arena_new();
    summarize_again(arena, &kernel);
    LaunchConstraints changed = *constraints;
    changed.kernel = &kernel;
    return proofs_leave_only_bounds(prover_proofs(prover_new(arena, &changed)));
}

GPtrArray *redundant_barriers(Arena *arena, const KernelFacts *facts) {
    GPtrArray *redundant = arena_ptr_array(arena);
    GPtrArray *barriers = arena_ptr_array(arena);
    Function kernel = *facts->kernel;
    walk_stmt(kernel.body, &(Visitor){.stmt = find_barriers, .data = barriers});
    // Atomics never race with one another, yet a barrier may be what puts them in order.
    if (facts->verdict != VERDICT_SAFE || summary_calls(kernel.summary, BUILTIN_ATOMIC))
        return redundant;
    for (unsigned i = MIN(barriers->len, MAX_BARRIERS_TRIED); i-- > 0;) {
        const Stmt *barrier = barriers->pdata[i];
        Function trimmed = kernel;
        bool is_found = false;
        trimmed.body = without(arena, kernel.body, barrier, &is_found);
        if (is_found && is_proved_free(facts->constraints, trimmed)) {
            kernel = trimmed;
            g_ptr_array_add(redundant, (void *)barrier->expr);
        }
    }
    return redundant;
}
