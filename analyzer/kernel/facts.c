#include "analyzer/kernel/facts.h"

#include "analyzer/kernel/witness/search.h"

// The first question that bears on the verdict, or NULL.
static const OpenQuestion *first_open_question(const Proofs *proofs) {
    for (unsigned i = 0; proofs->open && i < proofs->open->len; i++)
        if (open_kind_bears_on_verdict(g_array_index(proofs->open, OpenQuestion, i).kind))
            return &g_array_index(proofs->open, OpenQuestion, i);
    return NULL;
}

static bool is_proved(const Proofs *proofs) {
    return !proofs->obstacle && !first_open_question(proofs);
}

static const char *describe_question(Arena *arena, const OpenQuestion *question) {
    static const char *const subjects[] = {
        [OPEN_RACE_IN_GROUP] = "a race within a group",
        [OPEN_RACE_BETWEEN_GROUPS] = "a race between groups",
        [OPEN_DIVERGENCE] = "barrier divergence",
        [OPEN_ASYNC_COPY] = "a race with an asynchronous copy",
    };
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "could neither rule out nor show %s", subjects[question->kind]);
    if (question->array)
        g_string_append_printf(text, " on '%s'", question->array->name);
    const uint32_t first = loc_line(question->sites[0]->loc);
    const uint32_t second = loc_line(question->sites[1]->loc);
    if (first == second)
        g_string_append_printf(text, " at line %u", first);
    else
        g_string_append_printf(text, " at lines %u and %u", MIN(first, second), MAX(first, second));
    if (question->depends_on_data)
        g_string_append(text, ": it depends on data");
    return arena_strdup(arena, text->str);
}

static const char *describe_fault(Arena *arena, const Fault *fault) {
    if (fault->kind == FAULT_DIVERGENCE)
        return arena_printf(arena, "only part of a group reaches line %u",
                            loc_line(fault->divergence.wait.expr->loc));
    return arena_printf(arena, "two work-items race on '%s' at line %u", fault->race.array->name,
                        loc_line(fault->race.accesses[1].expr->loc));
}

static void conclude(KernelFacts *facts, Verdict verdict, const char *reason) {
    facts->verdict = verdict;
    facts->reason = reason;
}

static void conclude_safe(Arena *arena, KernelFacts *facts, const char *how) {
    const char *assumed = facts->shape->assumed;
    conclude(facts, VERDICT_SAFE, *assumed ? arena_printf(arena, "%s, assuming %s", how, assumed) : how);
}

static void conclude_from_proofs(Arena *arena, KernelFacts *facts) {
    const Proofs *proofs = facts->proofs;
    if (is_proved(proofs))
        conclude_safe(arena, facts, "proved");
    else if (proofs->obstacle)
        conclude(facts, VERDICT_UNKNOWN, arena_printf(arena, "cannot follow %s", proofs->obstacle));
    else if (proofs->condition)
        conclude(facts, VERDICT_CONDITIONAL, proofs->condition);
    else
        conclude(facts, VERDICT_UNKNOWN, describe_question(arena, first_open_question(proofs)));
}

// Returns whether that settled the verdict.
static bool search_for_faults(Arena *arena, KernelFacts *facts) {
    const SearchResult result = witness_search(arena, facts->shape);
    const Fault *first = result.faults->len ? result.faults->pdata[0] : NULL;
    const bool is_faulty = first && first->kind != FAULT_SAME_VALUE;
    facts->faults = result.faults;
    if (is_faulty)
        conclude(facts, VERDICT_FAULTY, describe_fault(arena, first));
    else if (result.is_proof)
        conclude_safe(arena, facts, "proved by running the whole launch");
    return is_faulty || result.is_proof;
}

const KernelFacts *kernel_facts(Arena *arena, const Function *kernel, const Launch *given) {
    KernelFacts *facts = ARENA_NEW(arena, KernelFacts);
    *facts = (KernelFacts){
        .kernel = kernel, .shape = shape_infer(arena, kernel, given), .faults = arena_ptr_array(arena)};
    if (kernel->has_errors) {
        conclude(facts, VERDICT_UNKNOWN, "it does not compile");
        return facts;
    }
    Prover *prover = prover_new(arena, facts->shape);
    facts->proofs = prover_proofs(prover);
    if (facts->proofs->obstacle || facts->proofs->open->len) {
        if (search_for_faults(arena, facts))
            return facts;
        facts->proofs = prover_try_harder(prover);
    }
    conclude_from_proofs(arena, facts);
    return facts;
}
