#include "analyzer/kernel/prover/abduction.h"

#include "analyzer/ir/summary.h"
#include "analyzer/kernel/prover/preconditions.h"
#include "analyzer/kernel/prover/trace/sub_groups.h"

typedef struct {
    QueryContext *context;
    const LaunchConstraints *constraints;
    GPtrArray *chosen; // Of Precondition.
} Abduction;

static const Cond *has_several_items(const Abduction *abduction) {
    Logic *logic = abduction->context->logic;
    const Geometry *g = &abduction->context->trace->geometry;
    const Term *one = term_constant(logic, 1);
    const Cond *several = cond_true;
    for (unsigned d = 0; d < abduction->constraints->dimensions; d++) {
        const Term *size = g->is_flat ? g->global_size[d] : g->local_size[d];
        if (!term_is_constant(size))
            several = cond_and(logic, several, cond_lt(logic, one, size));
        if (abduction->constraints->wants_several_groups[d] && !term_is_constant(g->group_count[d]))
            several = cond_and(logic, several, cond_lt(logic, one, g->group_count[d]));
    }
    return several;
}

// One sub-group mends nothing, unless the facts allow no more, or the group is just as wide as the lanes that
// the kernel names. Groups that overlap may be made as small as their stride asks.
static const Cond *has_several_sub_groups(const Abduction *abduction, const Query *query) {
    Logic *logic = abduction->context->logic;
    const Trace *trace = abduction->context->trace;
    const Summary *code = abduction->constraints->kernel->summary;
    const SubGroups *s = &trace->geometry.sub_groups;
    const bool counts_sub_groups = code->asked[OP_SUB_GROUP_ID] || code->asked[OP_NUM_SUB_GROUPS];
    if (!summary_uses_sub_groups(code) || (query->kind == QUERY_RACE_BETWEEN_GROUPS && !counts_sub_groups))
        return cond_true;
    const Cond *several = cond_lt(logic, term_constant(logic, 1), s->count);
    const Cond *given = cond_and(logic, trace->assumed, sub_groups_cover_group(logic, &trace->geometry));
    if (solver_ask(abduction->context->solver, cond_and(logic, given, several)) == ANSWER_UNSAT)
        return cond_true;
    const Term *volume = geometry_group_volume(logic, &trace->geometry);
    const bool is_named = term_is_constant(volume) && (volume->constant & (volume->constant - 1)) == 0 &&
                          (volume->constant & abduction->constraints->sub_group_hints.of_lanes);
    return is_named && !counts_sub_groups ? cond_true : several;
}

static const Cond *is_in_later_group(const Abduction *abduction) {
    Logic *logic = abduction->context->logic;
    const Cond *is_later = cond_false;
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        is_later =
            cond_or(logic, is_later, cond_non_zero(logic, abduction->context->trace->geometry.group_id[d]));
    return is_later == cond_false ? cond_true : is_later;
}

static bool keeps_reachable(const Abduction *abduction, const Query *query) {
    for (unsigned i = 0; i < 2; i++) {
        const Event *event = query->events[i];
        const Cond *reaches = query_path_condition(abduction->context, event);
        reaches = cond_and(abduction->context->logic, reaches, has_several_sub_groups(abduction, query));
        if (event->offset && event->offset->depends & ON_GROUP)
            reaches = cond_and(abduction->context->logic, reaches, is_in_later_group(abduction));
        if (query_is_unsat(abduction->context,
                           cond_and(abduction->context->logic, has_several_items(abduction), reaches)))
            return false;
    }
    return true;
}

// Drops those chosen since `first` that the query does not need, strongest first.
static void drop_needless(Abduction *abduction, const Query *query, unsigned first) {
    for (unsigned i = abduction->chosen->len; i-- > first;) {
        void *dropped = g_ptr_array_steal_index(abduction->chosen, i);
        if (abduction->chosen->len == first || !query_is_discharged(abduction->context, query))
            g_ptr_array_insert(abduction->chosen, (int)i, dropped);
    }
}

// Keeps those chosen since `first` if they settle the query, and else takes back those since `probe`.
static bool settles(Abduction *abduction, const Query *query, unsigned first, unsigned trial) {
    if (query_is_discharged(abduction->context, query) && keeps_reachable(abduction, query)) {
        drop_needless(abduction, query, first);
        return true;
    }
    g_ptr_array_set_size(abduction->chosen, (int)trial);
    return false;
}

static void choose_kind(Abduction *abduction, const GArray *list, PreconditionKind kind) {
    for (unsigned i = 0; i < list->len; i++)
        if (g_array_index(list, Precondition, i).kind == kind)
            g_ptr_array_add(abduction->chosen, &g_array_index(list, Precondition, i));
}

static bool settles_with_one(Abduction *abduction, const Query *query, const GArray *list, unsigned first) {
    const unsigned trial = abduction->chosen->len;
    for (unsigned i = 0; i < list->len; i++) {
        g_ptr_array_add(abduction->chosen, &g_array_index(list, Precondition, i));
        if (settles(abduction, query, first, trial))
            return true;
    }
    return false;
}

// Two values, or two limits on sizes.
static bool settles_with_two(Abduction *abduction, const Query *query, const GArray *list, unsigned first) {
    const unsigned trial = abduction->chosen->len;
    for (unsigned i = 0; i < list->len && !solver_is_exhausted(abduction->context->solver); i++) {
        for (unsigned j = 0; j < i; j++) {
            Precondition *a = &g_array_index(list, Precondition, j),
                         *b = &g_array_index(list, Precondition, i);
            const bool are_alike = b->value ? a->value != NULL : b->subject->kind != SYMBOL_PARAMETER;
            if (a->kind != PRECONDITION_OTHER || !are_alike)
                continue;
            g_ptr_array_add(abduction->chosen, a);
            g_ptr_array_add(abduction->chosen, b);
            if (settles(abduction, query, first, trial))
                return true;
        }
    }
    return false;
}

static bool settle(Abduction *abduction, const Query *query) {
    const GArray *list = preconditions_for(abduction->context, abduction->constraints->kernel, query);
    const unsigned first = abduction->chosen->len;
    choose_kind(abduction, list, PRECONDITION_SIGN);
    if (!keeps_reachable(abduction, query))
        g_ptr_array_set_size(abduction->chosen, (int)first);
    const unsigned with_signs = abduction->chosen->len;
    choose_kind(abduction, list, PRECONDITION_ROOM);
    return settles(abduction, query, first, with_signs) || settles_with_one(abduction, query, list, first) ||
           settles_with_two(abduction, query, list, first);
}

// A later choice may have made an earlier one needless.
static void drop_implied(Abduction *abduction) {
    for (unsigned i = 0; i < abduction->chosen->len; i++) {
        Precondition *precondition = g_ptr_array_steal_index(abduction->chosen, i);
        if (query_is_unsat(abduction->context, cond_not(abduction->context->logic, precondition->cond)))
            i--;
        else
            g_ptr_array_insert(abduction->chosen, (int)i, precondition);
    }
}

bool abduce_preconditions(QueryContext *context, const LaunchConstraints *constraints, const Query *query) {
    solver_set_shallow(context->solver, true);
    const bool is_settled = settle(&(Abduction){context, constraints, context->preconditions}, query);
    solver_set_shallow(context->solver, false);
    return is_settled;
}

const char *preconditions_text(QueryContext *context, const LaunchConstraints *constraints,
                               const GArray *settled) {
    GPtrArray *chosen = context->preconditions;
    Abduction abduction = {context, constraints, chosen};
    for (unsigned i = 0; i < settled->len; i++)
        if (!keeps_reachable(&abduction, &g_array_index(settled, Query, i)))
            return NULL;
    drop_implied(&abduction);

    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < chosen->len; i++)
        g_string_append_printf(text, "%s%s", i ? " && " : "", ((const Precondition *)chosen->pdata[i])->text);
    return !solver_is_exhausted(context->solver) ? arena_strdup(context->logic->arena, text->str) : NULL;
}
