#include "analyzer/kernel/widening.h"

#include "analyzer/kernel/list_conditions.h"

// Takes `facts` to the launches that keep only the defaults in `kept`, if its verdict holds there too.
static bool widens_to(Arena *arena, KernelFacts *facts, AssumptionSet kept) {
    const LaunchConstraints *wider = launch_constraints_widen(arena, facts->constraints, ~kept);
    launch_constraints_dump(wider);
    g_autoptr(Arena) scratch = arena_new();
    Prover *prover = prover_new(scratch, wider);
    const Proofs *proofs = prover_proofs(prover);
    prover_try_harder(prover);
    const Proofs *with_lists =
        facts->odd_list && !proofs->condition ? prove_with_lists(scratch, wider, proofs) : NULL;
    proofs = with_lists ? with_lists : proofs;

    const bool is_open = proofs->condition || proofs_first_open(proofs);
    if (proofs->obstacle || (is_open && !(proofs->condition && facts->verdict == VERDICT_CONDITIONAL)))
        return false;
    facts->constraints = wider;
    facts->assumptions = wider->assumptions | proofs->assumptions;
    facts->verdict = is_open ? VERDICT_CONDITIONAL : VERDICT_SAFE;
    facts->reason = is_open           ? arena_strdup(arena, proofs->condition)
                    : *wider->assumed ? arena_printf(arena, "proved, assuming %s", wider->assumed)
                                      : "proved";
    return true;
}

static void withhold(Arena *arena, KernelFacts *facts, const char *obstacle) {
    facts->verdict = VERDICT_UNKNOWN;
    facts->reason = arena_printf(arena, "it depends on %s", obstacle);
}

void widen_verdict(Arena *arena, KernelFacts *facts) {
    if (facts->verdict != VERDICT_SAFE && facts->verdict != VERDICT_CONDITIONAL)
        return;

    // Most proofs need none of the defaults. Else drop them one at a time, to keep the condition short.
    AssumptionSet kept = facts->constraints->provisional;
    if (kept && widens_to(arena, facts, 0))
        kept = 0;
    for (AssumptionKind kind = 0; kind < ASSUMPTION_COUNT; kind++) {
        const AssumptionSet rest = kept & ~assumption_bit(kind);
        if (rest != kept && rest && widens_to(arena, facts, rest))
            kept = rest;
    }

    const LaunchConstraints *constraints = facts->constraints;
    const bool has_condition = facts->verdict == VERDICT_CONDITIONAL;
    if (constraints->obstacle) {
        withhold(arena, facts, constraints->obstacle);
    } else if (constraints->provisional) {
        facts->verdict = VERDICT_CONDITIONAL;
        facts->reason = has_condition ? arena_printf(arena, "%s && %s", constraints->condition, facts->reason)
                                      : constraints->condition;
    }
}
