#include "analyzer/kernel/prover/abduction.h"

#include "analyzer/core/dump.h"
#include "analyzer/kernel/prover/objections.h"
#include "analyzer/kernel/prover/preconditions.h"

#include <string.h>

// Each stage of the search has a budget of its own, which grows with each success.
enum { STAGE_STEPS = 100000 };
// To trim or to judge a condition that works, which takes some dozens of short searches.
enum { CHECKING_STEPS = 400000 };
// Enough for the three or four arrays of a kernel to need strides of their own, with some to spare.
enum { MAX_SETTLED = 12 };

struct Abduction {
    QueryContext *context;
    const Function *kernel;
    const ConditionJudge *judge;
    GPtrArray *chosen;    // Of Precondition: the context's.
    GArray *settled;      // Of Query: those that a condition was needed for.
    int64_t largest_size; // The common sizes above it have failed.

    const char *wish; // See abduction_wish.

    const Query *query;
    unsigned first; // Those chosen from here on are for it.
};

Abduction *abduction_new(QueryContext *context, const LaunchConstraints *constraints) {
    Arena *arena = context->logic->arena;
    const Abduction abduction = {.context = context,
                                 .kernel = constraints->kernel,
                                 .judge = condition_judge_new(context, constraints),
                                 .chosen = context->preconditions,
                                 .settled = arena_array(arena, sizeof(Query)),
                                 .largest_size = INT64_MAX};
    return arena_copy(arena, &abduction, 1, sizeof abduction);
}

static const Precondition *chosen_at(const Abduction *abduction, unsigned index) {
    return abduction->chosen->pdata[index];
}

static const char *text_from(const Abduction *abduction, unsigned first) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = first; i < abduction->chosen->len; i++)
        g_string_append_printf(text, "%s%s", i > first ? " && " : "", chosen_at(abduction, i)->text);
    return arena_strdup(abduction->context->logic->arena, text->str);
}

static void dump_objection(const Objection *objection, const char *text) {
    GString *out = dump_stream(DUMP_QUERIES);
    g_autofree char *line =
        out ? g_strdup_printf("  condition %s: turned down by %s\n", text, objection->name) : NULL;
    if (out && !strstr(dump_current_section(), line))
        g_string_append(out, line);
}

// Whether no row objects to the chosen ones. A row that ran out of steps might have.
static bool is_sensible(Abduction *abduction, const Query *query, unsigned first) {
    Solver *solver = abduction->context->solver;
    const Objection *objection = NULL;
    for (unsigned i = 0; i < abduction->chosen->len && !objection; i++)
        objection = objection_to_form(abduction->judge, chosen_at(abduction, i));
    const uint64_t left = solver_set_budget(solver, CHECKING_STEPS);
    abduction->context->judged_option = query->option;
    if (!objection)
        objection = objection_to_effect(abduction->judge, query);
    abduction->context->judged_option = NULL;
    const bool is_judged = solver_set_budget(solver, left) > 0;
    if (objection)
        dump_objection(objection, text_from(abduction, first));
    if (objection && objection->applies_to_effect == constrains_drivers_choice && !abduction->wish)
        abduction->wish = text_from(abduction, 0);
    return is_judged && !objection;
}

// Drops those that the query does not need, strongest first. A layout needs all of its strides.
static void drop_needless(Abduction *abduction) {
    const uint64_t left = solver_set_budget(abduction->context->solver, CHECKING_STEPS);
    for (unsigned i = abduction->chosen->len; i-- > abduction->first;) {
        if (chosen_at(abduction, i)->kind == PRECONDITION_LAYOUT)
            continue;
        void *dropped = g_ptr_array_steal_index(abduction->chosen, i);
        if (abduction->chosen->len == abduction->first ||
            !query_is_discharged(abduction->context, abduction->query))
            g_ptr_array_insert(abduction->chosen, (int)i, dropped);
    }
    solver_set_budget(abduction->context->solver, left);
}

// Keeps what is chosen if it settles the query, and else takes back those from `trial` on.
static bool settles(Abduction *abduction, unsigned trial) {
    if (query_is_discharged(abduction->context, abduction->query)) {
        g_autoptr(GPtrArray) before = g_ptr_array_new();
        g_ptr_array_extend(before, abduction->chosen, NULL, NULL);
        drop_needless(abduction);
        if (is_sensible(abduction, abduction->query, abduction->first))
            return true;
        g_ptr_array_set_size(abduction->chosen, 0);
        g_ptr_array_extend(abduction->chosen, before, NULL, NULL);
    }
    g_ptr_array_set_size(abduction->chosen, (int)trial);
    return false;
}

static void choose(Abduction *abduction, const GArray *list, unsigned index) {
    g_ptr_array_add(abduction->chosen, &g_array_index(list, Precondition, index));
}

static void choose_all(Abduction *abduction, const GArray *list) {
    for (unsigned i = 0; i < list->len; i++)
        choose(abduction, list, i);
}

// With what is chosen so far, and the strides that the addresses then need.
static bool settles_with_layout(Abduction *abduction, unsigned trial) {
    const unsigned count = abduction->chosen->len;
    if (count > abduction->first && settles(abduction, count))
        return true;
    const bool prefers_shifts = differ_by_a_stride(abduction->context, abduction->query);
    const DigitReading readings[] = {READING_IN_GROUP, prefers_shifts ? READING_SHIFTS : READING_PLAIN,
                                     READING_GUARDED, READING_TAILS,
                                     prefers_shifts ? READING_PLAIN : READING_SHIFTS};
    // Where the group has a part in the address, the query between groups will ask for the guard's bound
    // anyway.
    const Term *offset = abduction->query->events[0]->offset;
    for (size_t i = offset && offset->depends & ON_GROUP ? 1 : 0; i < G_N_ELEMENTS(readings); i++) {
        choose_all(abduction, preconditions_of_layout(abduction->context, abduction->kernel, abduction->query,
                                                      readings[i]));
        if (abduction->chosen->len > count && settles(abduction, count))
            return true;
    }
    g_ptr_array_set_size(abduction->chosen, (int)trial);
    return false;
}

static bool settles_with_one(Abduction *abduction, const GArray *list) {
    const unsigned trial = abduction->chosen->len;
    for (unsigned i = 0; i < list->len && !solver_is_exhausted(abduction->context->solver); i++) {
        if (g_ptr_array_find(abduction->chosen, &g_array_index(list, Precondition, i), NULL))
            continue;
        choose(abduction, list, i);
        if (settles(abduction, trial))
            return true;
    }
    return false;
}

// Two values, or two limits on sizes.
static bool settles_with_two(Abduction *abduction, const GArray *list) {
    const unsigned trial = abduction->chosen->len;
    for (unsigned i = 0; i < list->len && !solver_is_exhausted(abduction->context->solver); i++) {
        for (unsigned j = 0; j < i; j++) {
            const Precondition *a = &g_array_index(list, Precondition, j),
                               *b = &g_array_index(list, Precondition, i);
            const bool are_alike = b->value ? a->value != NULL : b->subject->kind != SYMBOL_PARAMETER;
            if (a->kind == PRECONDITION_SIGN || !are_alike)
                continue;
            choose(abduction, list, j);
            choose(abduction, list, i);
            if (settles(abduction, trial))
                return true;
        }
    }
    return false;
}

static bool settles_with_shape(Abduction *abduction) {
    const unsigned trial = abduction->chosen->len;
    choose_all(abduction, preconditions_of_one_row(abduction->context, abduction->kernel));
    if (abduction->chosen->len > trial && settles_with_layout(abduction, trial))
        return true;
    const GArray *sizes =
        preconditions_of_common_size(abduction->context, abduction->kernel, abduction->largest_size);
    for (unsigned i = 0; i < trial; i++)
        if (chosen_at(abduction, i)->value && chosen_at(abduction, i)->subject->kind == SYMBOL_LOCAL_SIZE &&
            term_is_constant(chosen_at(abduction, i)->value))
            return false;
    for (unsigned i = 0; i < sizes->len; i++) {
        choose(abduction, sizes, i);
        if (settles_with_layout(abduction, trial))
            return true;
    }
    return false;
}

// A size of sub-group bounds the lanes, so it may be what lets strides keep them apart.
static bool settles_with_sub_groups(Abduction *abduction, const GArray *list) {
    const unsigned trial = abduction->chosen->len;
    for (unsigned i = 0; i < list->len && !solver_is_exhausted(abduction->context->solver); i++) {
        const Symbol *subject = g_array_index(list, Precondition, i).subject;
        if (!subject || subject->kind != SYMBOL_SUB_GROUP)
            continue;
        choose(abduction, list, i);
        if (settles_with_layout(abduction, trial))
            return true;
    }
    return false;
}

// Those whose form is sensible.
static GArray *candidates(const Abduction *abduction) {
    GArray *list = preconditions_for(abduction->context, abduction->kernel, abduction->query);
    for (unsigned i = list->len; i-- > 0;) {
        const Precondition *candidate = &g_array_index(list, Precondition, i);
        const Objection *objection = objection_to_form(abduction->judge, candidate);
        if (objection) {
            dump_objection(objection, candidate->text);
            g_array_remove_index(list, i);
        }
    }
    return list;
}

// Takes the arguments to be positive, unless the accesses need otherwise.
static bool choose_signs(Abduction *abduction, const GArray *list) {
    for (unsigned i = 0; i < list->len; i++)
        if (g_array_index(list, Precondition, i).kind == PRECONDITION_SIGN)
            choose(abduction, list, i);
    if (!keeps_reachable(abduction->judge, abduction->query))
        g_ptr_array_set_size(abduction->chosen, (int)abduction->first);
    return abduction->chosen->len > abduction->first;
}

static void begin_stage(const Abduction *abduction) {
    solver_set_budget(abduction->context->solver, STAGE_STEPS * (uint64_t)(1 + abduction->settled->len));
}

static bool settle(Abduction *abduction) {
    // Signs ask least of all.
    begin_stage(abduction);
    const GArray *list = candidates(abduction);
    if (choose_signs(abduction, list) && settles(abduction, abduction->first))
        return true;

    // Strides are all that most kernels need.
    begin_stage(abduction);
    if (settles_with_layout(abduction, abduction->first))
        return true;

    // From here on, the signs hold as well.
    begin_stage(abduction);
    if (choose_signs(abduction, list) && settles_with_layout(abduction, abduction->chosen->len))
        return true;
    begin_stage(abduction);
    if (settles_with_one(abduction, list) || settles_with_two(abduction, list))
        return true;

    // The shapes are few, and worth a full search.
    begin_stage(abduction);
    solver_set_shallow(abduction->context->solver, false);
    if (settles_with_shape(abduction))
        return true;

    // Many signs may have hidden a proof.
    g_ptr_array_set_size(abduction->chosen, (int)abduction->first);
    begin_stage(abduction);
    solver_set_shallow(abduction->context->solver, true);
    return settles_with_sub_groups(abduction, list);
}

bool abduction_settle(Abduction *abduction, const Query *query) {
    abduction->query = query;
    abduction->wish = NULL;
    abduction->first = abduction->chosen->len;
    solver_set_shallow(abduction->context->solver, true);
    const bool is_settled = abduction->settled->len < MAX_SETTLED && settle(abduction);
    solver_set_shallow(abduction->context->solver, false);
    if (is_settled)
        g_array_append_val(abduction->settled, *query);
    return is_settled;
}

const char *abduction_wish(const Abduction *abduction) {
    return abduction->wish;
}

bool abduction_start_over(Abduction *abduction) {
    for (unsigned i = 0; i < abduction->chosen->len; i++) {
        if (chosen_at(abduction, i)->kind != PRECONDITION_COMMON_SIZE)
            continue;
        abduction->largest_size = chosen_at(abduction, i)->value->constant - 1;
        g_ptr_array_set_size(abduction->chosen, 0);
        g_array_set_size(abduction->settled, 0);
        return preconditions_of_common_size(abduction->context, abduction->kernel, abduction->largest_size)
                   ->len > 0;
    }
    return false;
}

// A later choice may have made an earlier one needless.
static void drop_implied(Abduction *abduction) {
    Logic *logic = abduction->context->logic;
    for (unsigned i = 0; i < abduction->chosen->len; i++) {
        Precondition *precondition = g_ptr_array_steal_index(abduction->chosen, i);
        const Cond *fails = cond_and(logic, precondition->option ? precondition->option : cond_true,
                                     cond_not(logic, precondition->cond));
        if (query_is_unsat(abduction->context, fails))
            i--;
        else
            g_ptr_array_insert(abduction->chosen, (int)i, precondition);
    }
}

const char *abduction_text(Abduction *abduction) {
    solver_set_shallow(abduction->context->solver, true);
    bool is_sensible_for_all = true;
    for (unsigned i = 0; i + 1 < abduction->settled->len && is_sensible_for_all; i++)
        is_sensible_for_all = is_sensible(abduction, &g_array_index(abduction->settled, Query, i), 0);
    begin_stage(abduction);
    if (is_sensible_for_all)
        drop_implied(abduction);
    solver_set_shallow(abduction->context->solver, false);
    return is_sensible_for_all && abduction->chosen->len > 0 ? text_from(abduction, 0) : NULL;
}
