#include "analyzer/host/kernel_usage.h"

#include "analyzer/ir/builtins.h"
#include "analyzer/ir/eval.h"
#include "analyzer/ir/walk.h"

struct KernelUsage {
    Arena *arena;
    GHashTable *ids;     // From Function to IdUse.
    GHashTable *buffers; // From Function to a BufferUse for each parameter.
};

KernelUsage *kernel_usage_new(Arena *arena) {
    KernelUsage *usage = ARENA_NEW(arena, KernelUsage);
    *usage = (KernelUsage){.arena = arena,
                           .ids = arena_hash_table(arena, NULL, NULL),
                           .buffers = arena_hash_table(arena, NULL, NULL)};
    return usage;
}

typedef struct {
    IdUse *use;
    GHashTable *visited; // Of Function.
} IdSearch;

static void note_query(IdUse *use, const Expr *call) {
    const BuiltinOp op = call->builtin.builtin->op;
    Scalar dimension = {0};
    use->asks_rank |= op == OP_WORK_DIM;
    use->asks_width |= op == OP_GLOBAL_SIZE || op == OP_NUM_GROUPS || op == OP_LOCAL_SIZE;
    if ((op == OP_GLOBAL_ID || op == OP_LOCAL_ID || op == OP_GROUP_ID) && call->builtin.count == 1 &&
        eval_expr(call->builtin.args[0], NULL, NULL, &dimension) && dimension.u < MAX_DIMENSIONS &&
        dimension.u >= use->dimensions) {
        use->dimensions = (unsigned)dimension.u + 1;
        use->highest_id = call;
    }
}

static bool find_queries(const Expr *expr, void *data) {
    IdSearch *search = data;
    if (expr->kind == EXPR_BUILTIN && expr->builtin.builtin->kind == BUILTIN_WORK_ITEM)
        note_query(search->use, expr);
    if (expr->kind == EXPR_CALL && expr->call.function &&
        g_hash_table_add(search->visited, (void *)expr->call.function))
        walk_stmt(expr->call.function->body, &(Visitor){.expr = find_queries, .data = search});
    return true;
}

const IdUse *kernel_usage_ids(KernelUsage *usage, const Function *kernel) {
    IdUse *use = g_hash_table_lookup(usage->ids, kernel);
    if (!use) {
        g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
        use = ARENA_NEW(usage->arena, IdUse);
        walk_stmt(kernel->body, &(Visitor){.expr = find_queries, .data = &(IdSearch){use, visited}});
        g_hash_table_insert(usage->ids, (void *)kernel, use);
    }
    return use;
}

const BufferUse *kernel_usage_buffer(KernelUsage *usage, const Function *kernel, unsigned param) {
    // An image's qualifier says how it is used, and a driver holds the host to that.
    static const Action declared;
    static const BufferUse images[] = {[IMAGE_READ_ONLY] = {.read = &declared},
                                       [IMAGE_WRITE_ONLY] = {.write = &declared},
                                       [IMAGE_READ_WRITE] = {.read = &declared, .write = &declared}};
    const Type *type = kernel->variables[param]->type;
    if (type->kind == TYPE_IMAGE)
        return &images[type->access];

    const BufferUse *uses = g_hash_table_lookup(usage->buffers, kernel);
    if (!uses) {
        uses = kernel_buffer_uses(usage->arena, kernel, NULL);
        g_hash_table_insert(usage->buffers, (void *)kernel, (void *)uses);
    }
    return &uses[param];
}
