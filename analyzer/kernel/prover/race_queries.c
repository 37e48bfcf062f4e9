#include "analyzer/kernel/prover/race_queries.h"

#include "analyzer/core/dump.h"
#include "analyzer/ir/builtins.h"
#include "analyzer/kernel/prover/access_groups.h"
#include "analyzer/kernel/prover/logic/operations.h"
#include "analyzer/kernel/prover/print.h"
#include "analyzer/kernel/prover/tickets.h"

enum {
    LOGIC_STEPS_OF_RACES = 1500000,
    LOGIC_STEPS_OF_BOUNDS = 500000,
    COMPARISONS_PER_STEP = 16,
    MANY_ACCESSES = 12
};

typedef struct {
    QueryContext *context;
    Logic *logic;
    OpenHandler handler;
    void *data;
    PassOutcome outcome;
    uint64_t last_step; // Of the logic.
    unsigned comparisons;
    bool is_crowded; // Many accesses to one object: a query without their guards may settle several pairs.
    bool skips_other_groups; // An earlier pair has asked the same about them.
} QueryPass;

static bool goes_on(QueryPass *pass) {
    const bool is_spent = pass->logic->steps > pass->last_step || solver_is_exhausted(pass->context->solver);
    if (is_spent && pass->outcome == PASS_COMPLETE)
        pass->outcome = PASS_TOO_LARGE;
    return pass->outcome == PASS_COMPLETE;
}

// Comparing two pointers costs a fraction of a step.
static void count_comparisons(QueryPass *pass, unsigned count) {
    pass->comparisons += count;
    pass->logic->steps += pass->comparisons / COMPARISONS_PER_STEP;
    pass->comparisons %= COMPARISONS_PER_STEP;
}

static void leave_open(QueryPass *pass, const Query *query) {
    if (!pass->handler(query, pass->data))
        pass->outcome = PASS_STOPPED;
}

static bool is_discharged(const QueryPass *pass, const Query *query) {
    const bool is_unsat = query_is_discharged(pass->context, query);
    if (is_unsat && pass->context->printer && !pass->context->is_second_tier)
        print_query(pass->context->printer, dump_stream(DUMP_QUERIES), "discharged", query, false);
    return is_unsat;
}

static void ask(QueryPass *pass, Query query) {
    if (goes_on(pass) && !is_discharged(pass, &query))
        leave_open(pass, &query);
}

// ---- Divergence

static void check_divergence(QueryPass *pass, const Event *barrier) {
    QueryContext *context = pass->context;
    Logic *logic = pass->logic;
    const bool is_of_group = barrier->kind == EVENT_BARRIER;
    if (!(barrier->guard->depends & (is_of_group ? ON_ITEM : ON_LANE)) && !barrier->stored)
        return;
    Rewrite *mirror = is_of_group ? context->in_step : context->in_sub_group;
    const Cond *differ =
        cond_and(logic, context->items_differ, is_of_group ? cond_true : context->share_sub_group);
    const Cond *reachable = cond_and(logic, query_path_condition(context, barrier), differ);
    if (barrier->kind == EVENT_SUB_GROUP_CALL)
        reachable = cond_and(logic, reachable, rewrite_cond(mirror, barrier->guard));
    const Cond *disagrees = barrier->stored
                                ? cond_ne(logic, barrier->stored, rewrite_term(mirror, barrier->stored))
                                : cond_not(logic, rewrite_cond(mirror, barrier->guard));
    ask(pass, (Query){QUERY_DIVERGENCE, {barrier, barrier}, reachable, .violation = disagrees});
}

// ---- Races

static const Cond *overlaps(Logic *logic, const Event *a, const Event *b, Rewrite *mirror) {
    if (!a->object || !b->object)
        return cond_true;
    const Term *distance = term_sub(logic, a->offset, rewrite_term(mirror, b->offset));
    const Cond *reaches_b =
        cond_non_negative(logic, term_offset(logic, term_add(logic, distance, a->size), -1));
    const Cond *reaches_a = cond_lt(logic, distance, rewrite_term(mirror, b->size));
    const bool is_equation = reaches_a->kind == COND_NON_NEGATIVE && reaches_b->kind == COND_NON_NEGATIVE &&
                             term_scale(logic, reaches_a->term, -1) == reaches_b->term;
    const Cond *overlap =
        is_equation ? cond_zero(logic, reaches_a->term) : cond_and(logic, reaches_a, reaches_b);
    if (!a->row || !b->row)
        return overlap;
    return cond_and(logic, overlap,
                    cond_and(logic, cond_eq(logic, a->row, rewrite_term(mirror, b->row)),
                             cond_eq(logic, a->layer, rewrite_term(mirror, b->layer))));
}

static Query pair_query(const QueryPass *pass, QueryKind kind, const Event *a, const Event *b,
                        const Cond *differ) {
    QueryContext *context = pass->context;
    Logic *logic = pass->logic;
    Rewrite *mirror = kind == QUERY_RACE_BETWEEN_GROUPS ? context->in_launch : context->in_group;
    Query query = {kind, {a, b}, cond_false, .violation = overlaps(logic, a, b, mirror)};
    if (query.violation == cond_false || differ == cond_false ||
        (pass->is_crowded && query_is_unsat(context, cond_and(logic, query.violation, differ))))
        return query;
    const Cond *both = cond_and(logic, query_path_condition(context, a),
                                rewrite_cond(mirror, query_path_condition(context, b)));
    query.reachable = cond_and(logic, cond_and(logic, differ, both), tickets_differ(context, a, b, mirror));
    return query;
}

// Two stores of one value to one place are no race, though they are worth a note.
static void ask_about_case(QueryPass *pass, Query query, const Cond *stores_differ) {
    if (!goes_on(pass) || is_discharged(pass, &query))
        return;
    Query harmful = query;
    harmful.violation = cond_and(pass->logic, query.violation, stores_differ);
    if (stores_differ != cond_true && query_is_discharged(pass->context, &harmful))
        query.kind = QUERY_SAME_VALUE;
    else
        query = harmful;
    query.spares_equal_stores = stores_differ != cond_true;
    leave_open(pass, &query);
}

static bool has_product(const Term *term) {
    for (unsigned i = 0; i < term->count; i++)
        if (term->addends[i].monomial->degree > 1)
            return true;
    return false;
}

// The test of an argument that chooses between two layouts, as in `transposed ? x * ld + y : y * ld + x`.
static const Cond *layout_option(const Term *offset) {
    for (unsigned i = 0; i < offset->count; i++) {
        const Symbol *choice = offset->addends[i].monomial->factors[0];
        if (choice->kind != SYMBOL_CHOICE || !(choice->depends & (ON_ITEM | ON_GROUP)) ||
            (choice->cond->kind != COND_ZERO && choice->cond->kind != COND_NON_ZERO))
            continue;
        const Symbol *tested = term_sole_symbol(choice->cond->term);
        if (tested && tested->kind == SYMBOL_PARAMETER &&
            (has_product(choice->args[0]) || has_product(choice->args[1])))
            return choice->cond;
    }
    return NULL;
}

// A choice hides the strides of its arms, so each case of such an option is a query of its own.
static void ask_about_race(QueryPass *pass, Query query, const Cond *stores_differ) {
    Logic *logic = pass->logic;
    const Cond *option = layout_option(query.events[0]->offset);
    if (!option) {
        ask_about_case(pass, query, stores_differ);
        return;
    }
    g_autoptr(SymbolSet) used = symbol_set_new();
    symbol_set_add_cond(used, query.violation);
    for (unsigned side = 0; side < 2; side++, option = cond_not(logic, option)) {
        g_autoptr(Rewrite) chosen = rewrite_new(logic);
        for (unsigned i = 0; i < used->symbols->len; i++) {
            const Symbol *symbol = used->symbols->pdata[i];
            if (symbol->kind == SYMBOL_CHOICE &&
                (symbol->cond == option || symbol->cond == cond_not(logic, option)))
                rewrite_bind(chosen, symbol, symbol->args[symbol->cond != option]);
        }
        Query limited = query;
        limited.option = option;
        limited.reachable = cond_and(logic, query.reachable, option);
        limited.violation = rewrite_cond(chosen, query.violation);
        ask_about_case(pass, limited, rewrite_cond(chosen, stores_differ));
    }
}

static const Cond *stores_differ(Logic *logic, const Event *a, const Event *b, Rewrite *mirror) {
    if (!a->stored || !b->stored || a->size != b->size || !a->object || !b->object)
        return cond_true;
    return cond_or(logic, cond_ne(logic, a->stored, rewrite_term(mirror, b->stored)),
                   cond_ne(logic, a->offset, rewrite_term(mirror, b->offset)));
}

// Equal rounds are better substituted than stated: then all that depends on them is equal at sight.
static void equate_rounds(Logic *logic, Rewrite *rewrite, const Term *a, const Term *b) {
    const Term *sides[] = {a, b};
    const unsigned later = a->constant < b->constant ? 0 : 1;
    const Symbol *counter = term_sole_symbol(sides[later]);
    const Term *value = term_offset(logic, sides[1 - later], -sides[later]->constant);
    if (counter && counter->kind == SYMBOL_COUNTER && sides[later]->addends[0].coefficient == 1 &&
        value->range.low >= 0 && !term_mentions(value, counter))
        rewrite_bind(rewrite, counter, value);
}

static void ask_in_interval(QueryPass *pass, Query query, const BarrierInterval *a,
                            const BarrierInterval *b) {
    Logic *logic = pass->logic;
    Rewrite *mirror = pass->context->in_group;
    g_autoptr(Rewrite) same_rounds = rewrite_new(logic);
    const Cond *reachable = cond_and(logic, a->cond, rewrite_cond(mirror, b->cond));
    for (unsigned i = 0; i < a->round_count; i++) {
        const Term *own = rewrite_term(same_rounds, a->rounds[i]);
        const Term *other = rewrite_term(same_rounds, rewrite_term(mirror, b->rounds[i]));
        reachable = cond_and(logic, reachable, cond_eq(logic, own, other));
        equate_rounds(logic, same_rounds, own, other);
    }
    query.reachable = rewrite_cond(same_rounds, cond_and(logic, query.reachable, reachable));
    query.violation = rewrite_cond(same_rounds, query.violation);
    ask_about_race(pass, query,
                   rewrite_cond(same_rounds, stores_differ(logic, query.events[0], query.events[1], mirror)));
}

// `level` is IN_GROUP or IN_SUB_GROUP, and says whose barriers order the two.
static void check_in_intervals(QueryPass *pass, QueryKind kind, const Event *a, const Event *b,
                               const Cond *differ, unsigned level) {
    Query query = {0};
    // An access through a generic pointer is ordered only by a barrier for both spaces.
    for (FenceSpace fenced = 0; fenced < FENCED_COUNT; fenced++) {
        const Event *known = a->space == SPACE_GENERIC ? b : a;
        if (known->space == SPACE_GENERIC ? fenced == FENCED_IMAGE : fenced != event_fenced(known))
            continue;
        for (const BarrierInterval *x = a->intervals[level + fenced]; x && goes_on(pass); x = x->next) {
            for (const BarrierInterval *y = b->intervals[level + fenced]; y; y = y->next) {
                count_comparisons(pass, 1);
                if (x->barrier != y->barrier)
                    continue;
                if (!query.violation)
                    query = pair_query(pass, kind, a, b, differ);
                if (query.reachable == cond_false)
                    return;
                ask_in_interval(pass, query, x, y);
            }
        }
    }
}

static bool is_pending(const Event *copy, const Event *access) {
    const unsigned fence = copy->space == SPACE_LOCAL ? FENCE_LOCAL : FENCE_GLOBAL;
    for (const PendingCopy *pending = access->pending; pending; pending = pending->next)
        if (pending->site == copy->site && !(access->is_copy && pending->fenced & fence))
            return true;
    return false;
}

// A copy conflicts with what comes before it in its barrier interval, and after it until its wait.
static void check_copy(QueryPass *pass, const Event *copy, const Event *access) {
    Logic *logic = pass->logic;
    if (is_pending(copy, access)) {
        ask(pass, pair_query(pass, QUERY_ASYNC_COPY, copy, access, cond_true));
        return;
    }
    const Cond *is_earlier = access < copy ? cond_true : cond_false;
    for (unsigned i = 0;
         i < MIN(copy->loop_count, access->loop_count) && copy->counters[i] == access->counters[i]; i++)
        is_earlier = cond_or(
            logic, is_earlier,
            cond_lt(logic, rewrite_term(pass->context->in_group, access->counters[i]), copy->counters[i]));
    if (!access->is_copy)
        check_in_intervals(pass, QUERY_ASYNC_COPY, copy, access, is_earlier, IN_GROUP);
}

static void check_in_group(QueryPass *pass, const Event *a, const Event *b) {
    const QueryContext *context = pass->context;
    Logic *logic = pass->logic;
    const bool both_atomic = a->is_atomic && b->is_atomic;
    if (both_atomic && !a->is_sub_group_scoped && !b->is_sub_group_scoped)
        return;
    const Cond *together =
        both_atomic || context->trace->orders_sub_groups ? context->share_sub_group : cond_false;
    check_in_intervals(pass, QUERY_RACE_IN_GROUP, a, b,
                       cond_and(logic, context->items_differ, cond_not(logic, together)), IN_GROUP);
    if (together != cond_false && !both_atomic)
        check_in_intervals(pass, QUERY_RACE_IN_GROUP, a, b, cond_and(logic, context->items_differ, together),
                           IN_SUB_GROUP);
}

// Two work-items of a flat launch that agree in all but its idle dimensions are in one group.
static const Cond *stores_differ_in_launch(const QueryContext *context, const Event *a, const Event *b) {
    Logic *logic = context->logic;
    const Geometry *g = &context->trace->geometry;
    const Cond *differ = stores_differ(logic, a, b, context->in_launch);
    if (!g->idle || differ == cond_true)
        return differ;
    const Cond *may_differ = stores_differ(logic, a, b, context->in_group);
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        if (!(g->idle & 1U << d))
            may_differ =
                cond_or(logic, may_differ,
                        cond_ne(logic, g->global_id[d], rewrite_term(context->in_launch, g->global_id[d])));
    return cond_and(logic, differ, may_differ);
}

static void check_pair(QueryPass *pass, const Event *a, const Event *b) {
    QueryContext *context = pass->context;
    const bool both_atomic = a->is_atomic && b->is_atomic;

    if (a->is_copy)
        check_copy(pass, a, b);
    if (b->is_copy && a != b)
        check_copy(pass, b, a);
    if (!a->is_copy && !b->is_copy && !context->trace->geometry.is_flat)
        check_in_group(pass, a, b);
    if (pass->skips_other_groups || a->space == SPACE_LOCAL || b->space == SPACE_LOCAL ||
        (both_atomic && !a->is_group_scoped && !b->is_group_scoped))
        return;
    const Query query = pair_query(pass, QUERY_RACE_BETWEEN_GROUPS, a, b, context->groups_differ);
    if (query.reachable != cond_false)
        ask_about_race(pass, query, stores_differ_in_launch(context, a, b));
}

static bool may_share_memory(const Event *a, const Event *b) {
    if (a->object && b->object)
        return a->object == b->object;
    return a->space == b->space || a->space == SPACE_GENERIC || b->space == SPACE_GENERIC;
}

static bool stop(const Query *query G_GNUC_UNUSED, void *data G_GNUC_UNUSED) {
    return false;
}

// Whether a short search rules out every conflict between the two. If not, the handler hears nothing of it.
static bool are_plainly_apart(const QueryPass *pass, const Event *a, const Event *b) {
    if (a->is_copy ||
        b->is_copy) // What conflicts with a copy depends on the order of events, which a summary lacks.
        return false;
    QueryPass probe = *pass;
    probe.handler = stop;
    solver_set_shallow(pass->context->solver, true);
    check_pair(&probe, a, b);
    solver_set_shallow(pass->context->solver, false);
    return probe.outcome == PASS_COMPLETE;
}

static void check_groups(QueryPass *pass, const AccessGroup *writes, const AccessGroup *others) {
    pass->skips_other_groups = writes->is_repeat_in_launch || others->is_repeat_in_launch;
    if (writes->members->len > 1 && are_plainly_apart(pass, writes->summary, others->summary))
        return;
    for (unsigned i = 0; i < writes->members->len && goes_on(pass); i++) {
        const Event *write = writes->members->pdata[i];
        if (others->members->len > 1 && are_plainly_apart(pass, write, others->summary))
            continue;
        for (unsigned k = writes == others ? i : 0; k < others->members->len && goes_on(pass); k++)
            check_pair(pass, write, others->members->pdata[k]);
    }
}

// Pairs a group of writes with all the reads, and with the writes from itself on.
static void check_writes(QueryPass *pass, const AccessGroup *groups, unsigned count, unsigned index) {
    const Event *write = groups[index].summary;
    unsigned rivals = 0;
    for (unsigned i = 0; i < count; i++)
        rivals += may_share_memory(write, groups[i].summary);
    pass->is_crowded = rivals > MANY_ACCESSES;
    count_comparisons(pass, count);
    for (unsigned i = 0; i < count && goes_on(pass); i++) {
        const Event *other = groups[i].summary;
        if ((other->kind == EVENT_READ || i >= index) && may_share_memory(write, other))
            check_groups(pass, &groups[index], &groups[i]);
    }
}

PassOutcome ask_race_queries(QueryContext *context, OpenHandler handler, void *data) {
    QueryPass pass = {.context = context,
                      .logic = context->logic,
                      .handler = handler,
                      .data = data,
                      .last_step = context->logic->steps + LOGIC_STEPS_OF_RACES};
    const GPtrArray *barriers = context->trace->barriers;
    for (unsigned i = 0; i < barriers->len && goes_on(&pass); i++)
        check_divergence(&pass, barriers->pdata[i]);
    const GArray *groups = group_accesses(context->trace);
    for (unsigned i = 0; i < groups->len && goes_on(&pass); i++)
        if (g_array_index(groups, AccessGroup, i).summary->kind == EVENT_WRITE)
            check_writes(&pass, &g_array_index(groups, AccessGroup, 0), groups->len, i);
    return pass.outcome;
}

void ask_bounds_queries(QueryContext *context, OpenHandler handler, void *data) {
    Logic *logic = context->logic;
    const uint64_t last_step = logic->steps + LOGIC_STEPS_OF_BOUNDS;
    g_autoptr(GHashTable) open_sites = g_hash_table_new(NULL, NULL);
    const GPtrArray *accesses = context->trace->accesses;
    for (unsigned i = 0; i < accesses->len; i++) {
        const Event *event = accesses->pdata[i];
        if (!event->object || !event->object->size || g_hash_table_contains(open_sites, event->site))
            continue;
        const Term *room =
            term_sub(logic, term_constant(logic, (int64_t)event->object->size + 1), event->size);
        const Cond *passes = cond_not(logic, cond_below(logic, event->offset, room));
        if (passes == cond_false)
            continue;
        const bool is_spent = logic->steps > last_step;
        if (!is_spent &&
            query_is_unsat(context, cond_and(logic, passes, query_path_condition(context, event))))
            continue;
        g_hash_table_add(open_sites, (void *)event->site);
        if (!handler(
                &(Query){
                    QUERY_BOUNDS, {event, event}, query_path_condition(context, event), .violation = passes},
                data) ||
            is_spent)
            return;
    }
}
