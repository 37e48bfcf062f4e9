#include "analyzer/ir/operands.h"
#include "analyzer/ir/walk.h"
#include "rules/faults.h"

#include <inttypes.h>

// Finds the first statement that leaves an `if`. A `break` within a loop or switch of its own does not.
static bool find_exit(const Stmt *stmt, void *data) {
    const Stmt **found = data;
    const StmtKind kind = stmt->kind;
    if (!*found && (kind == STMT_RETURN || kind == STMT_BREAK || kind == STMT_CONTINUE || kind == STMT_GOTO))
        *found = stmt;
    return kind != STMT_LOOP && kind != STMT_SWITCH;
}

static const Stmt *early_exit(const Action *branch) {
    const Stmt *found = NULL;
    if (branch->expr && branch->stmt->kind == STMT_IF)
        walk_stmt(branch->stmt, &(Visitor){.stmt = find_exit, .data = (void *)&found});
    return found;
}

static const char *remedy(RuleContext *ctx, const Action *branch, const Stmt *exit, const char *whole) {
    if (exit)
        return "keep every work-item going until the last barrier, and guard only its loads and stores";
    if (branch->expr && branch->stmt->kind == STMT_LOOP)
        return arena_printf(
            ctx->arena,
            "give the loop a bound that is the same for the whole %s, and guard the work inside it", whole);
    return arena_printf(ctx->arena,
                        "move the call out of the branch, or make the test the same for the whole %s", whole);
}

static void report_argument(RuleContext *ctx, const Fault *fault) {
    const Divergence *divergence = &fault->divergence;
    const Expr *call = divergence->wait.expr;
    const BuiltinOp op = call->builtin.builtin->op;
    const char *what = divergence->argument == call->builtin.args[0] ? "flags" : "scopes";
    const char *help = "give all work-items the same flags and scope: those that any of them needs";
    if (op == OP_BROADCAST || op == OP_ROTATE) {
        what = op == OP_BROADCAST ? "ids" : "distances";
        help =
            divergence_is_in_sub_group(divergence)
                ? "the whole sub-group must pass one value; to read from several work-items, use sub_group_shuffle"
                : "all must name one work-item; to read from several, go through local memory";
    } else if (transfers_block(call)) {
        what = transfers_image_block(call) ? "coordinates" : "pointers";
        help =
            "the whole sub-group must pass the start of the block; the call adds each work-item's id itself";
    }
    const char *first = fault_item_name(ctx, fault, &divergence->wait.item);
    const char *second = fault_item_name(ctx, fault, &divergence->branch.item);
    Finding *finding = rule_report(ctx, call->loc, "%s and %s give this %s different %s", first, second,
                                   call->builtin.name, what);
    fault_relate_origin(ctx, finding, &divergence->wait);
    rule_relate(ctx, finding, divergence->argument->loc, "this %s %" PRIu64 " for %s, and %" PRIu64 " for %s",
                divergence->argument->type->kind == TYPE_POINTER ? "points to byte" : "is",
                divergence->values[0], first, divergence->values[1], second);
    fault_relate_launch(ctx, finding, fault);
    rule_help(ctx, finding, "%s", help);
}

static void report(RuleContext *ctx, const Fault *fault) {
    if (fault->divergence.argument) {
        report_argument(ctx, fault);
        return;
    }
    const Action *wait = &fault->divergence.wait;
    const Action *branch = &fault->divergence.branch;
    const char *whole = divergence_level(&fault->divergence);
    const char *absent = fault_item_name(ctx, fault, &branch->item);
    Finding *finding =
        rule_report(ctx, wait->expr->loc, "%s reaches this %s, but %s does not",
                    fault_item_name(ctx, fault, &wait->item), wait->expr->builtin.name, absent);
    fault_relate_origin(ctx, finding, wait);
    if (branch->expr) {
        rule_relate(ctx, finding, branch->expr->loc, "this test sends %s another way", absent);
        fault_relate_origin(ctx, finding, branch);
    }
    const Stmt *exit = early_exit(branch);
    if (exit && loc_line(exit->loc) != loc_line(branch->expr->loc))
        rule_relate(ctx, finding, exit->loc, "part of the %s leaves here", whole);
    fault_relate_launch(ctx, finding, fault);
    rule_help(ctx, finding, "%s", remedy(ctx, branch, exit, whole));
}

static const FaultReport faults[] = {{FAULT_DIVERGENCE, report}, {0}};

const Rule rule_barrier_divergence = {
    .id = "barrier-divergence",
    .severity = SEVERITY_ERROR,
    .faults = faults,
    .summary = "only part of the work-group reaches this barrier",
    .explanation =
        "Once one work-item reaches a barrier or a group-wide built-in, its whole work-group must "
        "reach it too, in the same pass of any loop. Otherwise the behaviour is undefined: the "
        "kernel may hang or read stale data. The same holds within a sub-group for its barrier and its collective functions, but not for shuffles, ballots and the non_uniform family.",
    .bad = "kernel void fill(local int *tile, uint n) {\n"
           "    if (get_local_id(0) >= n) return;\n"
           "    tile[get_local_id(0)] = 0;\n"
           "    barrier(CLK_LOCAL_MEM_FENCE);\n"
           "}\n",
    .good = "kernel void fill(local int *tile, uint n) {\n"
            "    if (get_local_id(0) < n) tile[get_local_id(0)] = 0;\n"
            "    barrier(CLK_LOCAL_MEM_FENCE);\n"
            "}\n",
};
