#include "analyzer/ir/eval.h"
#include "analyzer/ir/operands.h"
#include "rules/sync/proposals.h"

// Whether the separator is a barrier that would order the two work-items, if it had the right flags.
static bool lacks_flag(const Fault *fault) {
    const Race *race = &fault->race;
    const Launch *launch = &fault->witness->launch;
    const BuiltinKind kind = race->separator.expr->builtin.builtin->kind;
    const bool share_sub_group = eval_sub_group(OP_SUB_GROUP_ID, launch, &race->accesses[0].item) ==
                                 eval_sub_group(OP_SUB_GROUP_ID, launch, &race->accesses[1].item);
    return kind != BUILTIN_FENCE &&
           (share_sub_group || (kind == BUILTIN_BARRIER && !has_sub_group_scope(race->separator.expr)));
}

static const char *shortcoming(RuleContext *ctx, const Fault *fault) {
    const Race *race = &fault->race;
    const Expr *call = race->separator.expr;
    if (lacks_flag(fault))
        return arena_printf(ctx->arena, "this barrier does not order %s", race_fenced_memory(race));
    const bool is_fence = call->builtin.builtin->kind == BUILTIN_FENCE;
    return arena_printf(ctx->arena, "%s %s", call->builtin.name,
                        is_fence ? "makes no other work-item wait" : "orders one sub-group only");
}

static void report(RuleContext *ctx, const Fault *fault) {
    const Race *race = &fault->race;
    const Expr *call = race->separator.expr;
    Finding *finding =
        rule_report(ctx, call->loc, "%s: %s", shortcoming(ctx, fault), race_sentence(ctx, fault));
    fault_relate_origin(ctx, finding, &race->separator);
    fault_relate_race(ctx, finding, fault);
    sync_propose_separator(ctx, finding, race);
    sync_propose_barriers(ctx, finding, race);
    if (lacks_flag(fault))
        rule_help(ctx, finding, "add %s to the barrier's flags", race_fence_flag(race));
    else
        rule_help(ctx, finding, "use barrier(%s) in its place, where the whole group reaches it",
                  race_fence_flag(race));
}

static const FaultReport faults[] = {{FAULT_FENCE_MISMATCH, report}, {0}};

const Rule rule_fence_mismatch = {
    .id = "fence-mismatch",
    .severity = SEVERITY_ERROR,
    .proposes_fixes = true,
    .faults = faults,
    .summary = "a barrier has the wrong flags, or a fence stands in its place",
    .explanation =
        "A barrier orders only the memory that its flags name: CLK_LOCAL_MEM_FENCE for local "
        "memory, CLK_GLOBAL_MEM_FENCE for buffers. Join them with | if both are shared. mem_fence "
        "orders one work-item's own accesses and makes nobody wait, so it cannot replace a barrier. "
        "Nor can sub_group_barrier, where work-items of different sub-groups share memory.",
    .bad = "kernel void reverse(global int *data, local int *tile) {\n"
           "    size_t i = get_local_id(0);\n"
           "    tile[i] = data[get_global_id(0)];\n"
           "    barrier(CLK_GLOBAL_MEM_FENCE);\n"
           "    data[get_global_id(0)] = tile[get_local_size(0) - 1 - i];\n"
           "}\n",
    .good = "kernel void reverse(global int *data, local int *tile) {\n"
            "    size_t i = get_local_id(0);\n"
            "    tile[i] = data[get_global_id(0)];\n"
            "    barrier(CLK_LOCAL_MEM_FENCE);\n"
            "    data[get_global_id(0)] = tile[get_local_size(0) - 1 - i];\n"
            "}\n",
};
