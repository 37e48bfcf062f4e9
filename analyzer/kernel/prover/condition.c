#include "analyzer/kernel/prover/condition.h"

#include "analyzer/kernel/prover/candidates.h"

typedef struct {
    Asker *asker;
    const LaunchConstraints *constraints;
    GPtrArray *chosen; // Of Candidate.
} Search;

static const Cond *has_several_items(const Search *search) {
    Logic *logic = search->asker->logic;
    const Geometry *g = &search->asker->trace->geometry;
    const Term *one = term_constant(logic, 1);
    const Cond *several = cond_true;
    for (unsigned d = 0; d < search->constraints->dimensions; d++) {
        const Term *size = g->is_flat ? g->global_size[d] : g->local_size[d];
        if (!term_is_constant(size))
            several = cond_and(logic, several, cond_lt(logic, one, size));
        if (search->constraints->wants_several_groups[d] && !term_is_constant(g->group_count[d]))
            several = cond_and(logic, several, cond_lt(logic, one, g->group_count[d]));
    }
    return several;
}

static const Cond *is_in_later_group(const Search *search) {
    Logic *logic = search->asker->logic;
    const Cond *is_later = cond_false;
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        is_later = cond_or(logic, is_later, cond_non_zero(logic, search->asker->trace->geometry.group_id[d]));
    return is_later == cond_false ? cond_true : is_later;
}

static bool keeps_reachable(const Search *search, const Question *question) {
    for (unsigned i = 0; i < 2; i++) {
        const Event *event = question->events[i];
        const Cond *reaches = asker_reaches(search->asker, event);
        if (event->offset && event->offset->depends & ON_GROUP)
            reaches = cond_and(search->asker->logic, reaches, is_in_later_group(search));
        if (asker_rules_out(search->asker,
                            cond_and(search->asker->logic, has_several_items(search), reaches)))
            return false;
    }
    return true;
}

// Drops those chosen since `first` that the question does not need, strongest first.
static void drop_needless(Search *search, const Question *question, unsigned first) {
    for (unsigned i = search->chosen->len; i-- > first;) {
        void *dropped = g_ptr_array_steal_index(search->chosen, i);
        if (search->chosen->len == first || !asker_settles(search->asker, question))
            g_ptr_array_insert(search->chosen, (int)i, dropped);
    }
}

// Keeps those chosen since `first` if they settle the question, and else takes back those since `trial`.
static bool settles(Search *search, const Question *question, unsigned first, unsigned trial) {
    if (asker_settles(search->asker, question) && keeps_reachable(search, question)) {
        drop_needless(search, question, first);
        return true;
    }
    g_ptr_array_set_size(search->chosen, (int)trial);
    return false;
}

static void choose_kind(Search *search, const GArray *list, CandidateKind kind) {
    for (unsigned i = 0; i < list->len; i++)
        if (g_array_index(list, Candidate, i).kind == kind)
            g_ptr_array_add(search->chosen, &g_array_index(list, Candidate, i));
}

static bool settles_with_one(Search *search, const Question *question, const GArray *list, unsigned first) {
    const unsigned trial = search->chosen->len;
    for (unsigned i = 0; i < list->len; i++) {
        g_ptr_array_add(search->chosen, &g_array_index(list, Candidate, i));
        if (settles(search, question, first, trial))
            return true;
    }
    return false;
}

// Two values, or two limits on sizes.
static bool settles_with_two(Search *search, const Question *question, const GArray *list, unsigned first) {
    const unsigned trial = search->chosen->len;
    for (unsigned i = 0; i < list->len && !solver_is_exhausted(search->asker->solver); i++) {
        for (unsigned j = 0; j < i; j++) {
            Candidate *a = &g_array_index(list, Candidate, j), *b = &g_array_index(list, Candidate, i);
            const bool are_alike = b->value ? a->value != NULL : b->subject->kind != SYMBOL_PARAMETER;
            if (a->kind != CANDIDATE_OTHER || !are_alike)
                continue;
            g_ptr_array_add(search->chosen, a);
            g_ptr_array_add(search->chosen, b);
            if (settles(search, question, first, trial))
                return true;
        }
    }
    return false;
}

static bool settle(Search *search, const Question *question) {
    const GArray *list = candidates_for(search->asker, search->constraints->kernel, question);
    const unsigned first = search->chosen->len;
    choose_kind(search, list, CANDIDATE_SIGN);
    if (!keeps_reachable(search, question))
        g_ptr_array_set_size(search->chosen, (int)first);
    const unsigned with_signs = search->chosen->len;
    choose_kind(search, list, CANDIDATE_ROOM);
    return settles(search, question, first, with_signs) || settles_with_one(search, question, list, first) ||
           settles_with_two(search, question, list, first);
}

// A later choice may have made an earlier one needless.
static void drop_implied(Search *search) {
    for (unsigned i = 0; i < search->chosen->len; i++) {
        Candidate *candidate = g_ptr_array_steal_index(search->chosen, i);
        if (asker_rules_out(search->asker, cond_not(search->asker->logic, candidate->cond)))
            i--;
        else
            g_ptr_array_insert(search->chosen, (int)i, candidate);
    }
}

bool suppose_enough_for(Asker *asker, const LaunchConstraints *constraints, const Question *question) {
    solver_set_hasty(asker->solver, true);
    const bool is_settled = settle(&(Search){asker, constraints, asker->supposed}, question);
    solver_set_hasty(asker->solver, false);
    return is_settled;
}

const char *state_condition(Asker *asker, const LaunchConstraints *constraints, const GArray *settled) {
    GPtrArray *chosen = asker->supposed;
    Search search = {asker, constraints, chosen};
    for (unsigned i = 0; i < settled->len; i++)
        if (!keeps_reachable(&search, &g_array_index(settled, Question, i)))
            return NULL;
    drop_implied(&search);

    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < chosen->len; i++)
        g_string_append_printf(text, "%s%s", i ? " && " : "", ((const Candidate *)chosen->pdata[i])->text);
    return !solver_is_exhausted(asker->solver) ? arena_strdup(asker->logic->arena, text->str) : NULL;
}
