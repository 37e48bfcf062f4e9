// The prover's two tiers, and their budgets.
#include "analyzer/kernel/prove.h"

#include "analyzer/kernel/prover/clashes.h"
#include "analyzer/kernel/prover/condition.h"

enum {
    CLASH_STEPS = 4000000,
    BOUNDS_STEPS = 100000,
    Z3_STEPS = 1000000,
    CONDITION_STEPS = 100000,
    MAX_CONDITIONS = 6
};

struct Prover {
    Arena *arena;
    const LaunchConstraints *constraints;
    Asker *asker;
    Proofs proofs;
    GArray *settled; // Of Question: those that a condition was needed for.
    uint64_t z3_steps;
};

bool proofs_leave_only_bounds(const Proofs *proofs) {
    for (unsigned i = 0; i < proofs->open->len; i++)
        if (g_array_index(proofs->open, OpenQuestion, i).kind != OPEN_BOUNDS)
            return false;
    return !proofs->obstacle;
}

static void note_open(Prover *prover, const Question *question) {
    const Event *a = question->events[0], *b = question->events[1];
    const Object *object = a->object ? a->object : b->object;
    const Depends depends = a->offset ? a->offset->depends | b->offset->depends : a->guard->depends;
    const OpenQuestion open = {
        question->kind, object ? object->variable : NULL, {a->site, b->site}, depends & ON_DATA};
    g_array_append_val(prover->proofs.open, open);
}

// One open question is enough to call for the witness search, which may make the rest moot.
static bool stop_at_first(const Question *question, void *prover) {
    note_open(prover, question);
    return !open_kind_bears_on_verdict(question->kind);
}

static SurveyOutcome survey(Prover *prover, OpenHandler handler) {
    solver_set_budget(prover->asker->solver, CLASH_STEPS);
    const SurveyOutcome outcome = find_clashes(prover->asker, handler, prover);
    if (outcome == SURVEY_TOO_LARGE || solver_is_exhausted(prover->asker->solver))
        prover->proofs.obstacle = "this many pairs of accesses within the budget of steps";
    return outcome;
}

Prover *prover_new(Arena *arena, const LaunchConstraints *constraints) {
    const Trace *trace = trace_kernel(arena, constraints);
    Prover *prover = ARENA_NEW(arena, Prover);
    *prover = (Prover){
        .arena = arena,
        .constraints = constraints,
        .asker = asker_new(trace),
        .proofs = {.obstacle = trace->obstacle,
                   .assumes_groups_fit = trace->fits_local_arrays,
                   .open = arena_array(arena, sizeof(OpenQuestion))},
        .settled = arena_array(arena, sizeof(Question)),
        .z3_steps = Z3_STEPS,

    };
    const OpenQuestion copy = {.kind = OPEN_ASYNC_COPY, .sites = {trace->loose_copy, trace->loose_copy}};
    if (trace->loose_copy)
        g_array_append_val(prover->proofs.open, copy);
    survey(prover, stop_at_first);
    solver_set_budget(prover->asker->solver, BOUNDS_STEPS);
    find_overruns(prover->asker, stop_at_first, prover);
    return prover;
}

const Proofs *prover_proofs(const Prover *prover) {
    return &prover->proofs;
}

// Z3 and the search for a condition each draw on a budget of their own. The latter grows with each success.
static bool try_harder_on(const Question *question, void *data) {
    Prover *prover = data;
    Asker *asker = prover->asker;
    if (!open_kind_bears_on_verdict(question->kind))
        return true;
    const uint64_t survey_steps = solver_set_budget(asker->solver, prover->z3_steps);
    const Cond *whole = asker_in_launch(asker, cond_and(asker->logic, question->clash, question->setting));
    bool is_settled = solver_ask_z3(asker->solver, whole) == ANSWER_NEVER;
    prover->z3_steps =
        solver_set_budget(asker->solver, CONDITION_STEPS * (uint64_t)(1 + prover->settled->len));
    if (!is_settled) {
        is_settled =
            prover->settled->len < MAX_CONDITIONS && suppose_enough_for(asker, prover->constraints, question);
        g_array_append_val(prover->settled, *question);
    }
    solver_set_budget(asker->solver, survey_steps);
    return is_settled;
}

void prover_try_harder(Prover *prover) {
    GArray *open = prover->proofs.open;
    unsigned first = 0;
    while (first < open->len && !open_kind_bears_on_verdict(g_array_index(open, OpenQuestion, first).kind))
        first++;
    if (first == open->len || prover->proofs.obstacle || prover->asker->trace->loose_copy)
        return;

    const SurveyOutcome outcome = survey(prover, try_harder_on);
    g_array_remove_index(open, first);
    if (prover->settled->len == 0)
        return;
    note_open(prover, &g_array_index(prover->settled, Question, prover->settled->len - 1));
    if (outcome == SURVEY_COMPLETE)
        prover->proofs.condition = state_condition(prover->asker, prover->constraints, prover->settled);
}
