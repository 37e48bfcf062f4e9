#include "analyzer/kernel/prove.h"

#include "analyzer/kernel/prover/clashes.h"
#include "analyzer/kernel/prover/condition.h"

enum { CLASH_STEPS = 6000000, BOUNDS_STEPS = 200000, Z3_STEPS = 1000000, CONDITION_STEPS = 400000 };

struct Prover {
    Arena *arena;
    const LaunchShape *shape;
    Asker *asker;
    Clashes clashes;
    Proofs proofs;
};

static OpenQuestion describe(const Question *question) {
    const Event *a = question->events[0], *b = question->events[1];
    const Object *object = a->object ? a->object : b->object;
    const Depends depends = a->offset ? a->offset->depends | b->offset->depends : a->guard->depends;
    return (OpenQuestion){
        question->kind, object ? object->variable : NULL, {a->site, b->site}, depends & ON_DATA};
}

static void publish(Prover *prover) {
    const Expr *copy = prover->asker->trace->loose_copy;
    GArray *open = prover->proofs.open = arena_array(prover->arena, sizeof(OpenQuestion));
    for (unsigned i = 0; i < prover->clashes.open->len; i++) {
        const OpenQuestion question = describe(&g_array_index(prover->clashes.open, Question, i));
        g_array_append_val(open, question);
    }
    if (copy)
        g_array_append_val(open, ((OpenQuestion){.kind = OPEN_ASYNC_COPY, .sites = {copy, copy}}));
}

static bool any_bears_on_verdict(const GArray *questions) {
    for (unsigned i = 0; i < questions->len; i++)
        if (open_kind_bears_on_verdict(g_array_index(questions, Question, i).kind))
            return true;
    return false;
}

Prover *prover_new(Arena *arena, const LaunchShape *shape) {
    const Trace *trace = trace_kernel(arena, shape);
    Prover *prover = ARENA_NEW(arena, Prover);
    *prover = (Prover){
        .arena = arena, .shape = shape, .asker = asker_new(trace), .proofs.obstacle = trace->obstacle};

    solver_set_budget(prover->asker->solver, CLASH_STEPS);
    prover->clashes = find_clashes(prover->asker);
    if (!prover->clashes.is_complete && !any_bears_on_verdict(prover->clashes.open))
        prover->proofs.obstacle = "this many pairs of accesses within the budget of steps";
    solver_set_budget(prover->asker->solver, BOUNDS_STEPS);
    find_overruns(prover->asker, prover->clashes.open);
    publish(prover);
    return prover;
}

const Proofs *prover_proofs(const Prover *prover) {
    return &prover->proofs;
}

// One question that stays open decides the verdict, so there is no use in asking the rest.
static void ask_z3(Prover *prover) {
    Asker *asker = prover->asker;
    GArray *open = prover->clashes.open;
    solver_set_budget(asker->solver, Z3_STEPS);
    for (unsigned i = open->len; i-- > 0;) {
        const Question *question = &g_array_index(open, Question, i);
        if (!open_kind_bears_on_verdict(question->kind))
            continue;
        const Cond *whole =
            asker_in_launch(asker, cond_and(asker->logic, question->clash, question->setting));
        if (solver_ask_z3(asker->solver, whole) != ANSWER_NEVER)
            return;
        g_array_remove_index(open, i);
    }
}

const Proofs *prover_try_harder(Prover *prover) {
    if (prover->proofs.obstacle || !prover->clashes.is_complete || prover->asker->trace->loose_copy)
        return &prover->proofs;
    ask_z3(prover);
    publish(prover);
    solver_set_budget(prover->asker->solver, CONDITION_STEPS);
    prover->proofs.condition = find_condition(prover->asker, prover->shape, prover->clashes.open);
    return &prover->proofs;
}
