#include "analyzer/kernel/prover/question.h"

static const Cond *any_differs(Asker *asker, const Term *const *ids) {
    const Cond *differs = cond_false;
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        differs = cond_or(asker->logic, differs,
                          cond_ne(asker->logic, ids[d], rewrite_term(asker->in_launch, ids[d])));
    return differs;
}

static Rewrite *mirror(Logic *logic, Depends depends) {
    return arena_own(logic->arena, rewrite_new_mirror(logic, depends), (GDestroyNotify)rewrite_free);
}

Asker *asker_new(const Trace *trace) {
    Logic *logic = trace->logic;
    Asker *asker = ARENA_NEW(logic->arena, Asker);
    *asker = (Asker){
        .trace = trace,
        .logic = logic,
        .solver = solver_new(logic),
        .in_step = mirror(logic, ON_ITEM),
        .in_group = mirror(logic, ON_ITEM | ON_LOOPS),
        .in_launch = mirror(logic, ON_ITEM | ON_LOOPS | ON_GROUP),
        .supposed = arena_ptr_array(logic->arena),
        .reached = arena_hash_table(logic->arena, NULL, NULL),
    };
    const Geometry *g = &trace->geometry;
    asker->items_differ = any_differs(asker, g->local_id);
    asker->groups_differ = any_differs(asker, g->is_flat ? g->global_id : g->group_id);
    return asker;
}

static const Cond *with_relevant_facts(Logic *logic, const Event *event) {
    g_autoptr(SymbolSet) used = symbol_set_new();
    symbol_set_add_cond(used, event->guard);
    symbol_set_add_term(used, event->offset);
    for (const Origin *origin = event->origins[event_fenced(event)]; origin; origin = origin->next)
        symbol_set_add_cond(used, origin->cond);

    const Cond *reaches = event->guard;
    for (const Fact *fact = event->facts; fact; fact = fact->next) {
        logic->steps++;
        if (!fact->subject || symbol_set_has_function(used, fact->subject)) {
            reaches = cond_and(logic, reaches, fact->cond);
            symbol_set_add_cond(used, fact->cond);
        }
    }
    return reaches;
}

const Cond *asker_reaches(Asker *asker, const Event *event) {
    const Cond *reaches = event->facts ? g_hash_table_lookup(asker->reached, event) : event->guard;
    if (!reaches) {
        reaches = with_relevant_facts(asker->logic, event);
        g_hash_table_insert(asker->reached, (void *)event, (void *)reaches);
    }
    return reaches;
}

static bool uses_any_of(const SymbolSet *used, const Term *term) {
    for (unsigned i = 0; i < term->count; i++)
        for (unsigned j = 0; j < term->addends[i].monomial->degree; j++)
            if (symbol_set_has(used, term->addends[i].monomial->factors[j]))
                return true;
    return false;
}

// A size that nothing else mentions could be anything, so it bounds nothing.
static const Cond *id_is_within(Asker *asker, const SymbolSet *used, const Term *id, const Term *size) {
    const Cond *facts = cond_true;
    const Term *views[] = {id, rewrite_term(asker->in_launch, id)};
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++)
        if (uses_any_of(used, views[i]) && (term_is_constant(size) || uses_any_of(used, size)))
            facts = cond_and(asker->logic, facts, cond_lt(asker->logic, views[i], size));
    return facts;
}

static const Cond *with_launch_facts(Asker *asker, const Cond *cond) {
    Logic *logic = asker->logic;
    const Trace *trace = asker->trace;
    const Geometry *g = &trace->geometry;
    cond = cond_and(logic, cond, trace->assumed);
    if (cond == cond_false)
        return cond;

    g_autoptr(SymbolSet) used = symbol_set_new();
    symbol_set_add_cond(used, cond);
    logic->steps += g_hash_table_size(used->seen);
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++) {
        if (g->is_flat)
            cond = cond_and(logic, cond, id_is_within(asker, used, g->global_id[d], g->global_size[d]));
        cond = cond_and(logic, cond, id_is_within(asker, used, g->local_id[d], g->local_size[d]));
        cond = cond_and(logic, cond, id_is_within(asker, used, g->group_id[d], g->group_count[d]));
    }
    if (!uses_any_of(used, g->rank))
        return cond;
    const Cond *same_rank = cond_eq(logic, g->rank, rewrite_term(asker->in_group, g->rank));
    const Cond *ranks_differ =
        cond_or(logic, cond_not(logic, same_rank), cond_not(logic, asker->items_differ));
    if (uses_any_of(used, rewrite_term(asker->in_launch, g->group_id[0])) ||
        uses_any_of(used, rewrite_term(asker->in_launch, g->group_id[1])) ||
        uses_any_of(used, rewrite_term(asker->in_launch, g->group_id[2])))
        ranks_differ = cond_true;
    return cond_and(logic, cond_and(logic, cond, ranks_differ),
                    id_is_within(asker, used, g->rank, geometry_group_volume(logic, g)));
}

const Cond *asker_in_launch(Asker *asker, const Cond *cond) {
    const GPtrArray *supposed = asker->supposed;
    for (unsigned i = 0; i < supposed->len; i++)
        cond = cond_and(asker->logic, cond, ((const Candidate *)supposed->pdata[i])->cond);
    cond = with_launch_facts(asker, cond);
    for (unsigned i = 0; i < supposed->len; i++) {
        const Candidate *candidate = supposed->pdata[i];
        if (candidate->value) {
            g_autoptr(Rewrite) rewrite =
                rewrite_new_single(asker->logic, candidate->subject, candidate->value);
            cond = rewrite_cond(rewrite, cond);
        }
    }
    return cond;
}

bool asker_rules_out(Asker *asker, const Cond *cond) {
    return solver_ask(asker->solver, asker_in_launch(asker, cond)) == ANSWER_NEVER;
}

bool asker_settles(Asker *asker, const Question *question) {
    return asker_rules_out(asker, cond_and(asker->logic, question->clash, question->setting));
}
