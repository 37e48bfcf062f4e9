#include "rules/sync/proposals.h"

static const char *place_for_barrier(RuleContext *ctx, const Race *race) {
    if (race->loop)
        return arena_printf(ctx->arena, "between the passes of the loop at line %u",
                            loc_line(race->loop->loc));
    const uint32_t first = loc_line(race->parting[0]->loc);
    const uint32_t second = loc_line(race->parting[1]->loc);
    if (first == second)
        return arena_printf(ctx->arena, "between the two accesses of line %u", first);
    return arena_printf(ctx->arena, "between lines %u and %u", first, second);
}

static void report(RuleContext *ctx, const Fault *fault) {
    const Race *race = &fault->race;
    Finding *finding = rule_report(ctx, race->accesses[1].expr->loc, "%s", race_sentence(ctx, fault));
    fault_relate_race(ctx, finding, fault);
    sync_propose_barriers(ctx, finding, race);
    rule_help(ctx, finding, "put barrier(%s) %s, where the whole group reaches it", race_fence_flag(race),
              place_for_barrier(ctx, race));
}

static const FaultReport faults[] = {{FAULT_MISSING_BARRIER, report}, {0}};

const Rule rule_missing_barrier = {
    .id = "missing-barrier",
    .severity = SEVERITY_ERROR,
    .proposes_fixes = true,
    .faults = faults,
    .summary = "two work-items of a group use the same memory with no barrier between",
    .explanation =
        "The work-items of a group run in no fixed order, and never reliably in lockstep. If one "
        "writes what another reads or writes, a barrier with that memory's flag must lie between "
        "the two accesses. That holds after a read too: a loop that refills a tile needs a barrier "
        "before the next pass overwrites it.",
    .bad = "kernel void reverse(global int *data, local int *tile) {\n"
           "    size_t i = get_local_id(0);\n"
           "    tile[i] = data[get_global_id(0)];\n"
           "    data[get_global_id(0)] = tile[get_local_size(0) - 1 - i];\n"
           "}\n",
    .good = "kernel void reverse(global int *data, local int *tile) {\n"
            "    size_t i = get_local_id(0);\n"
            "    tile[i] = data[get_global_id(0)];\n"
            "    barrier(CLK_LOCAL_MEM_FENCE);\n"
            "    data[get_global_id(0)] = tile[get_local_size(0) - 1 - i];\n"
            "}\n",
};
