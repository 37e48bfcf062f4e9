#include "analyzer/kernel/redundancy.h"
#include "rules/rule.h"

static void check(RuleContext *ctx, const KernelFacts *facts) {
    const GPtrArray *barriers = redundant_barriers(ctx->arena, facts);
    for (unsigned i = 0; i < barriers->len; i++) {
        const Expr *barrier = barriers->pdata[i];
        if (barrier->macro) // Its other uses may need it.
            continue;
        Finding *finding = rule_report(ctx, barrier->loc, "the kernel is free of races without this barrier");
        if (*facts->constraints->assumed)
            rule_relate(ctx, finding, facts->kernel->loc, "assuming %s", facts->constraints->assumed);
        rule_help(ctx, finding, "delete it, unless it is there to keep the group's accesses close in time");
    }
}

const Rule rule_redundant_barrier = {
    .id = "redundant-barrier",
    .severity = SEVERITY_WARNING,
    .is_opt_in = true,
    .check_kernel = check,
    .summary = "a barrier orders nothing",
    .explanation = "The kernel is still proved free of races with this barrier deleted, so it only makes "
                   "work-items wait. All the barriers that are reported in a kernel can be deleted together. "
                   "Barriers in helpers and macros, and in kernels that use atomics, are not judged.",
    .bad = "kernel void twice(global int *data, local int *tile) {\n"
           "    tile[get_local_id(0)] = data[get_global_id(0)];\n"
           "    barrier(CLK_LOCAL_MEM_FENCE);\n"
           "    data[get_global_id(0)] = 2 * tile[get_local_id(0)];\n"
           "}\n",
    .good = "kernel void twice(global int *data, local int *tile) {\n"
            "    tile[get_local_id(0)] = data[get_global_id(0)];\n"
            "    data[get_global_id(0)] = 2 * tile[get_local_id(0)];\n"
            "}\n",
};
