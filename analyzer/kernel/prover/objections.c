#include "analyzer/kernel/prover/objections.h"

#include "analyzer/ir/summary.h"
#include "analyzer/kernel/prover/logic/bounds.h"
#include "analyzer/kernel/prover/logic/operations.h"
#include "analyzer/kernel/prover/trace/sub_groups.h"

#include <string.h>

// Few devices allow a larger group.
enum { LARGEST_USUAL_GROUP = 1024 };
// Unrolled code repeats its tests by the thousand, and the first few of them speak for the rest.
enum { MAX_TESTS = 48 };

// A stride beside an extent and its margin. A longer sum is an accident of the search, and nobody's intent.
enum { MAX_ADDENDS_MEANT = 3 };

enum { IS_EXTENT = 1 << MAX_DIMENSIONS };

// A conjunct of some event's guard that is meant to go both ways, and the conjuncts before it.
typedef struct {
    const Cond *test, *before;
} IdTest;

struct ConditionJudge {
    QueryContext *context;
    const LaunchConstraints *constraints;
    GHashTable
        *extents; // From each argument that a guard compares with ids to their Dimensions, and IS_EXTENT.
    SymbolSet *strides;    // The arguments in addresses.
    SymbolSet *limits;     // Those that a guard compares with more than a global id as it is.
    SymbolSet *quantities; // What addresses, ids or counters are computed or compared with.
    GArray *id_tests;      // Of IdTest.
};

// ---- What the kernel does with its arguments

static void note_test(ConditionJudge *judge, const Cond *test, GHashTable *seen);

// The test of a `?:` is no part of the quantity.
static void note_quantity(ConditionJudge *judge, const Term *term, GHashTable *seen) {
    for (unsigned i = 0; term && i < term->count; i++) {
        for (unsigned j = 0; j < term->addends[i].monomial->degree; j++) {
            const Symbol *symbol = term->addends[i].monomial->factors[j];
            if (!g_hash_table_add(seen, (void *)symbol))
                continue;
            if (symbol->kind == SYMBOL_PARAMETER)
                symbol_set_add_term(judge->quantities, symbol->term);
            note_test(judge, symbol->cond, seen);
            for (unsigned k = 0; k < symbol->arg_count; k++)
                note_quantity(judge, symbol->args[k], seen);
        }
    }
}

static bool is_global_id(const ConditionJudge *judge, const Term *term) {
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        if (term == judge->context->trace->geometry.global_id[d])
            return true;
    return false;
}

static void note_test(ConditionJudge *judge, const Cond *test, GHashTable *seen) {
    if (!test || !varies(test->depends) || !g_hash_table_add(seen, (void *)test))
        return;
    note_test(judge, test->left, seen);
    note_test(judge, test->right, seen);
    note_quantity(judge, test->term, seen);
    if (!test->term || !(test->depends & (ON_ITEM | ON_GROUP)) || test->depends & ON_DATA)
        return;
    // In `y * w + x < w * h`, w is a stride.
    Logic *logic = judge->context->logic;
    const Term *ids = term_varying_part(logic, test->term);
    g_autoptr(SymbolSet) limits = symbol_set_new(), used = symbol_set_new();
    symbol_set_add_term(limits, term_sub(logic, test->term, ids));
    symbol_set_add_term(used, ids);
    unsigned dimensions = IS_EXTENT;
    for (unsigned i = 0; i < used->symbols->len; i++) {
        const Symbol *symbol = used->symbols->pdata[i];
        if (symbol_kind_is_id(symbol->kind))
            dimensions |= 1U << symbol->tag;
    }
    if (!is_global_id(judge, ids) && !is_global_id(judge, term_scale(logic, ids, -1)))
        symbol_set_add_term(judge->limits, test->term);
    for (unsigned i = 0; i < limits->symbols->len; i++) {
        Symbol *symbol = limits->symbols->pdata[i];
        const unsigned known = GPOINTER_TO_UINT(g_hash_table_lookup(judge->extents, symbol));
        if (symbol->kind == SYMBOL_PARAMETER && !symbol_set_has(used, symbol))
            g_hash_table_insert(judge->extents, symbol, GUINT_TO_POINTER(known | dimensions));
    }
}

// Of tests that differ by a constant, as those of a stencil do, the one that fails most often stands for all.
static void add_id_test(ConditionJudge *judge, IdTest new) {
    for (unsigned i = 0; i < judge->id_tests->len; i++) {
        IdTest *old = &g_array_index(judge->id_tests, IdTest, i);
        if (old->test == new.test)
            return;
        if (old->test->kind != COND_NON_NEGATIVE || new.test->kind != COND_NON_NEGATIVE)
            continue;
        const Term *gap = term_sub(judge->context->logic, new.test->term, old->test->term);
        if (term_is_constant(gap)) {
            *old = gap->constant < 0 ? new : *old;
            return;
        }
    }
    if (judge->id_tests->len < MAX_TESTS)
        g_array_append_val(judge->id_tests, new);
}

static bool mentions_kind(const Cond *cond, SymbolKind kind) {
    g_autoptr(SymbolSet) used = symbol_set_new();
    symbol_set_add_cond(used, cond);
    for (unsigned i = 0; i < used->symbols->len; i++)
        if (((const Symbol *)used->symbols->pdata[i])->kind == kind)
            return true;
    return false;
}

// Of IdTest. What follows a test of the local size is meant for some sizes only, and is left out.
static GArray *id_tests_of(Logic *logic, const Event *event) {
    GArray *tests = g_array_new(FALSE, FALSE, sizeof(IdTest));
    g_autoptr(GPtrArray) conjuncts = g_ptr_array_new();
    cond_flatten(event->guard, COND_AND, conjuncts);
    const Cond *before = cond_true;
    for (unsigned i = 0; i < conjuncts->len; i++) {
        const Cond *test = conjuncts->pdata[i];
        // A barrier that is skipped for some arguments or sizes must not be needed for those.
        const bool guards_barrier = !event->offset && test->depends == ON_LAUNCH;
        if (guards_barrier || (test->depends & (ON_ITEM | ON_GROUP) && !(test->depends & ON_DATA)))
            g_array_append_val(tests, ((IdTest){test, before}));
        if (test->depends == ON_LAUNCH && mentions_kind(test, SYMBOL_LOCAL_SIZE))
            break;
        before = cond_and(logic, before, test);
    }
    return tests;
}

ConditionJudge *condition_judge_new(QueryContext *context, const LaunchConstraints *constraints) {
    Arena *arena = context->logic->arena;
    ConditionJudge *judge = ARENA_NEW(arena, ConditionJudge);
    *judge =
        (ConditionJudge){.context = context,
                         .constraints = constraints,
                         .extents = arena_hash_table(arena, NULL, NULL),
                         .strides = arena_own(arena, symbol_set_new(), (GDestroyNotify)symbol_set_free),
                         .limits = arena_own(arena, symbol_set_new(), (GDestroyNotify)symbol_set_free),
                         .quantities = arena_own(arena, symbol_set_new(), (GDestroyNotify)symbol_set_free),
                         .id_tests = arena_array(arena, sizeof(IdTest))};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) of_accesses = g_hash_table_new(NULL, NULL),
                          of_barriers = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < context->trace->events->len; i++) {
        const Event *event = &g_array_index(context->trace->events, Event, i);
        const Term *const coordinates[] = {event->offset, event->size, event->row, event->layer};
        for (size_t j = 0; j < G_N_ELEMENTS(coordinates); j++)
            note_quantity(judge, coordinates[j], seen);
        for (size_t j = 0; j < G_N_ELEMENTS(coordinates); j++)
            symbol_set_add_term(judge->strides, coordinates[j]);
        note_test(judge, event->guard, seen);
        if (judge->id_tests->len == MAX_TESTS ||
            !g_hash_table_add(event->offset ? of_accesses : of_barriers, (void *)event->guard))
            continue;
        g_autoptr(GArray) tests = id_tests_of(context->logic, event);
        for (unsigned j = 0; j < tests->len; j++)
            add_id_test(judge, g_array_index(tests, IdTest, j));
    }
    return judge;
}

// ---- The form of a condition

static bool is_size(const Symbol *symbol) {
    return symbol->kind == SYMBOL_LOCAL_SIZE || symbol->kind == SYMBOL_GROUP_COUNT ||
           symbol->kind == SYMBOL_GLOBAL_SIZE;
}

// What the addends of one sign in a comparison are made of.
typedef struct {
    unsigned sizes, extents; // The dimensions of each.
    bool has_other_argument;
    bool has_stride;
    bool has_own_extent; // One that is more than the size of the launch before it was rounded up.
} ComparedSide;

static ComparedSide side_of(const ConditionJudge *judge, const Cond *cond, int sign) {
    g_autoptr(SymbolSet) used = symbol_set_new();
    for (unsigned i = 0; cond->term && i < cond->term->count; i++)
        if ((cond->term->addends[i].coefficient < 0) == (sign < 0))
            symbol_set_add_term(used, term_monomial(judge->context->logic, cond->term->addends[i].monomial));
    ComparedSide side = {0};
    for (unsigned i = 0; i < used->symbols->len; i++) {
        const Symbol *symbol = used->symbols->pdata[i];
        const unsigned dimensions = GPOINTER_TO_UINT(g_hash_table_lookup(judge->extents, symbol));
        side.sizes |= is_size(symbol) ? 1U << symbol->tag : 0;
        side.extents |= dimensions;
        side.has_stride |= dimensions && symbol_set_has(judge->strides, symbol);
        side.has_own_extent |=
            dimensions && (symbol_set_has(judge->strides, symbol) || symbol_set_has(judge->limits, symbol));
        side.has_other_argument |= symbol->kind == SYMBOL_PARAMETER && !dimensions;
    }
    return side;
}

// A launch covers an extent, so the size of another dimension stands for another extent. Beside a stride, an
// argument that only ends the launch in its own dimension stands for that size.
static bool relates_extents(const ConditionJudge *judge, const Cond *cond) {
    for (int sign = 1; sign >= (cond->kind == COND_ZERO ? -1 : 1); sign -= 2) {
        const ComparedSide larger = side_of(judge, cond, sign), smaller = side_of(judge, cond, -sign);
        const bool is_as_sizes = larger.has_stride && !smaller.has_own_extent;
        if (larger.extents && !larger.has_other_argument &&
            ((smaller.extents && !is_as_sizes) || (smaller.sizes | smaller.extents) & ~larger.extents))
            return true;
    }
    return false;
}

static bool relates_sizes(const ConditionJudge *judge, const Cond *cond) {
    const ComparedSide larger = side_of(judge, cond, 1), smaller = side_of(judge, cond, -1);
    return larger.sizes && (smaller.sizes || smaller.extents & ~larger.sizes & ~IS_EXTENT) &&
           !larger.has_other_argument && !larger.extents;
}

// An option is an argument that is only ever tested, and never against an id or a counter.
static bool sets_option(const ConditionJudge *judge, const Cond *cond) {
    g_autoptr(SymbolSet) used = symbol_set_new();
    symbol_set_add_cond(used, cond);
    for (unsigned i = 0; i < used->symbols->len; i++) {
        const Symbol *symbol = used->symbols->pdata[i];
        if (symbol->kind == SYMBOL_PARAMETER && !symbol_set_has(judge->quantities, symbol))
            return true;
    }
    return false;
}

static bool is_intricate(const ConditionJudge *judge G_GNUC_UNUSED, const Cond *cond) {
    return cond->term && cond->term->count > MAX_ADDENDS_MEANT;
}

// ---- The effect of the conditions

static bool is_impossible_without_conditions(QueryContext *context, const Cond *cond) {
    GPtrArray *chosen = context->preconditions;
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    context->preconditions = none;
    const bool is_unsat = query_is_unsat(context, cond);
    context->preconditions = chosen;
    return is_unsat;
}

static bool is_ruled_out(const ConditionJudge *judge, const Cond *cond) {
    return query_is_unsat(judge->context, cond) && !is_impossible_without_conditions(judge->context, cond);
}

static const Cond *passes(const ConditionJudge *judge, const Term *term, int64_t value) {
    return cond_lt(judge->context->logic, term_constant(judge->context->logic, value), term);
}

static bool is_placed_by(const ConditionJudge *judge, unsigned d) {
    const Dimensions *asked = judge->constraints->kernel->summary->asked;
    return (asked[OP_GLOBAL_ID] | asked[OP_GLOBAL_LINEAR_ID] | asked[OP_GLOBAL_SIZE] | asked[OP_GROUP_ID]) &
           1U << d;
}

static bool leaves_global_size_of_one(const ConditionJudge *judge, const Query *query G_GNUC_UNUSED) {
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        if (is_placed_by(judge, d) &&
            is_ruled_out(judge, passes(judge, judge->context->trace->geometry.global_size[d], 1)))
            return true;
    return false;
}

// Nor may it be that only the first group gets past the guards.
static bool leaves_one_group(const ConditionJudge *judge, const Query *query) {
    Logic *logic = judge->context->logic;
    const Geometry *g = &judge->context->trace->geometry;
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++) {
        const Cond *is_later =
            g->is_flat ? cond_le(logic, g->local_size[d], g->global_id[d]) : passes(judge, g->group_id[d], 0);
        const Cond *exists = g->is_flat ? cond_lt(logic, g->global_id[d], g->global_size[d])
                                        : cond_lt(logic, g->group_id[d], g->group_count[d]);
        for (unsigned i = 0; i < 2 && is_placed_by(judge, d); i++)
            if (is_ruled_out(judge,
                             cond_and(logic, cond_and(logic, is_later, exists), query->events[i]->guard)))
                return true;
    }
    return false;
}

static bool leaves_unusual_group(const ConditionJudge *judge, const Query *query G_GNUC_UNUSED) {
    Logic *logic = judge->context->logic;
    const Term *volume = geometry_group_volume(logic, &judge->context->trace->geometry);
    const Cond *is_usual = cond_and(logic, passes(judge, volume, SMALLEST_USUAL_GROUP - 1),
                                    cond_not(logic, passes(judge, volume, LARGEST_USUAL_GROUP)));
    return is_ruled_out(judge, is_usual);
}

// One sub-group mends nothing, unless the facts allow no more, or the group is just as wide as the lanes that
// the kernel names. Groups that overlap may be made as small as their stride asks.
static bool leaves_one_sub_group(const ConditionJudge *judge, const Query *query) {
    Logic *logic = judge->context->logic;
    const Geometry *g = &judge->context->trace->geometry;
    const Summary *code = judge->constraints->kernel->summary;
    const bool counts_sub_groups = code->asked[OP_SUB_GROUP_ID] || code->asked[OP_NUM_SUB_GROUPS];
    if (!summary_uses_sub_groups(code) || (query->kind == QUERY_RACE_BETWEEN_GROUPS && !counts_sub_groups))
        return false;
    // A kernel that requires a size counts its sub-groups by a constant, which may well be 1. It is 1 if they
    // cannot tell themselves apart.
    const Function *kernel = judge->constraints->kernel;
    const bool are_replicas = !counts_sub_groups && !code->used_local_ids &&
                              !code->asked[OP_LOCAL_LINEAR_ID] &&
                              !(code->asked[OP_GLOBAL_ID] & 1U << sub_group_dimension(kernel));
    if (kernel->required_sub_group_size && (query->kind == QUERY_RACE_BETWEEN_GROUPS || are_replicas))
        return false;
    const Term *volume = geometry_group_volume(logic, g);
    const bool is_named = term_is_constant(volume) && exact_log2(volume->constant) >= 0 &&
                          (volume->constant & judge->constraints->sub_group_hints.of_lanes);
    const Cond *several =
        cond_and(logic, sub_groups_cover_group(logic, g), passes(judge, g->sub_groups.count, 1));
    return (counts_sub_groups || !is_named) && is_ruled_out(judge, several);
}

// That each dimension is as wide as the author evidently means. A group may be one row high.
static const Cond *has_several_items(const ConditionJudge *judge) {
    Logic *logic = judge->context->logic;
    const Geometry *g = &judge->context->trace->geometry;
    const GPtrArray *chosen = judge->context->preconditions;
    bool is_one_row = false;
    for (unsigned i = 0; i < chosen->len; i++)
        is_one_row |= ((const Precondition *)chosen->pdata[i])->kind == PRECONDITION_ONE_ROW;
    const Cond *several = cond_true;
    for (unsigned d = 0; d < judge->constraints->dimensions; d++) {
        const Term *size = g->is_flat ? g->global_size[d] : g->local_size[d];
        if (!term_is_constant(size) && !(is_one_row && d > 0))
            several = cond_and(logic, several, passes(judge, size, 1));
        if (judge->constraints->wants_several_groups[d] && !term_is_constant(g->group_count[d]))
            several = cond_and(logic, several, passes(judge, g->group_count[d], 1));
    }
    return several;
}

bool keeps_reachable(const ConditionJudge *judge, const Query *query) {
    QueryContext *context = judge->context;
    for (unsigned i = 0; i < 2; i++)
        if (query_is_unsat(context, cond_and(context->logic, has_several_items(judge),
                                             query_path_condition(context, query->events[i]))))
            return false;
    return true;
}

static bool leaves_access_unreached(const ConditionJudge *judge, const Query *query) {
    return !keeps_reachable(judge, query);
}

// One row would hide a slip in the index of a tile that has several.
static bool makes_local_id_idle(const ConditionJudge *judge, const Query *query) {
    const Geometry *g = &judge->context->trace->geometry;
    for (unsigned i = 0; i < 2 * MAX_DIMENSIONS; i++) {
        const Term *offset = query->events[i % 2]->offset;
        const Symbol *id = term_as_symbol(g->local_id[i / 2]), *group = term_as_symbol(g->group_id[i / 2]);
        if (offset && id && term_mentions(offset, id) && !(group && term_mentions(offset, group)) &&
            is_ruled_out(judge, passes(judge, g->local_size[i / 2], 1)))
            return true;
    }
    return false;
}

// An argument that shifts or scales an address does not mend it by being 0 or 1.
static bool makes_argument_idle(const ConditionJudge *judge, const Query *query) {
    g_autoptr(SymbolSet) used = symbol_set_new();
    const GPtrArray *chosen = judge->context->preconditions;
    for (unsigned i = 0; i < chosen->len; i++)
        symbol_set_add_cond(used, ((const Precondition *)chosen->pdata[i])->cond);
    for (unsigned i = 0; i < used->symbols->len; i++) {
        const Symbol *symbol = used->symbols->pdata[i];
        if (symbol->kind != SYMBOL_PARAMETER)
            continue;
        // `h * pad <= 0` allows any pad, but only where h lets no work-item through.
        const Cond *is_used = passes(judge, symbol->term, 1);
        if (is_ruled_out(judge, is_used) ||
            is_ruled_out(judge, cond_and(judge->context->logic, is_used, query->events[0]->guard)))
            return true;
    }
    return false;
}

// `ushort lane = get_sub_group_local_id()` is a remainder that is not meant to come round.
static bool narrows_lane(const ConditionJudge *judge, const Symbol *division) {
    return division->args[0] == judge->context->trace->geometry.sub_groups.lane &&
           division->args[1]->range.low > LARGEST_USUAL_SUB_GROUP;
}

// `i / w` and `i % w` unpack two axes, and each is a dimension that the kernel queries.
static bool leaves_unpacked_axis_of_one(const ConditionJudge *judge, const Query *query) {
    Logic *logic = judge->context->logic;
    for (unsigned i = 0; i < 2; i++) {
        g_autoptr(SymbolSet) used = symbol_set_new();
        symbol_set_add_term(used, query->events[i]->offset);
        for (unsigned j = 0; j < used->symbols->len; j++) {
            const Symbol *symbol = used->symbols->pdata[j];
            if ((symbol->kind == SYMBOL_QUOTIENT || symbol->kind == SYMBOL_REMAINDER) &&
                varies(symbol->depends) && !narrows_lane(judge, symbol) &&
                is_ruled_out(judge, cond_and(logic, cond_le(logic, symbol->args[1], symbol->args[0]),
                                             query->events[i]->guard)))
                return true;
        }
    }
    return false;
}

static bool rules_out_second_round(const ConditionJudge *judge, const Event *event, unsigned loop) {
    QueryContext *context = judge->context;
    return is_ruled_out(judge, cond_and(context->logic, passes(judge, event->counters[loop], 0),
                                        query_path_condition(context, event)));
}

// A loop with a barrier counts even if the query is about another place: its own queries are never asked.
static bool leaves_one_round(const ConditionJudge *judge, const Query *query) {
    for (unsigned i = 0; i < 2; i++)
        for (unsigned loop = 0; loop < query->events[i]->loop_count; loop++)
            if (rules_out_second_round(judge, query->events[i], loop))
                return true;
    g_autoptr(GHashTable) counters = g_hash_table_new(NULL, NULL);
    const GPtrArray *barriers = judge->context->trace->barriers;
    for (unsigned i = 0; i < barriers->len && g_hash_table_size(counters) < MAX_TESTS; i++) {
        const Event *barrier = barriers->pdata[i];
        for (unsigned loop = 0; loop < barrier->loop_count; loop++)
            if (g_hash_table_add(counters, (void *)barrier->counters[loop]) &&
                rules_out_second_round(judge, barrier, loop))
                return true;
    }
    return false;
}

static bool has_idle_test(const ConditionJudge *judge, const GArray *tests) {
    Logic *logic = judge->context->logic;
    for (unsigned i = 0; i < tests->len; i++) {
        const IdTest *test = &g_array_index(tests, IdTest, i);
        if (is_ruled_out(judge, cond_and(logic, cond_not(logic, test->test), test->before)) ||
            is_ruled_out(judge, cond_and(logic, test->test, test->before)))
            return true;
    }
    return false;
}

// `min(x, w - 1)` and `x < w ? x : 0` are guards too.
static void add_tests_in_address(Logic *logic, const Event *event, GArray *tests) {
    g_autoptr(SymbolSet) used = symbol_set_new();
    symbol_set_add_term(used, event->offset);
    for (unsigned i = 0; i < used->symbols->len; i++) {
        const Symbol *symbol = used->symbols->pdata[i];
        if (!(symbol->depends & (ON_ITEM | ON_GROUP)) || symbol->depends & ON_DATA)
            continue;
        if (symbol->kind == SYMBOL_CHOICE)
            g_array_append_val(tests, ((IdTest){symbol->cond, event->guard}));
        for (unsigned j = 0; symbol->kind == SYMBOL_MINIMUM && j < 2; j++)
            g_array_append_val(
                tests, ((IdTest){cond_lt(logic, symbol->args[j], symbol->args[1 - j]), event->guard}));
    }
}

// A guard says that there are work-items on both sides of it.
static bool makes_guard_idle(const ConditionJudge *judge, const Query *query) {
    for (unsigned i = 0; i < 2; i++) {
        g_autoptr(GArray) own = id_tests_of(judge->context->logic, query->events[i]);
        add_tests_in_address(judge->context->logic, query->events[i], own);
        if (has_idle_test(judge, own))
            return true;
    }
    return has_idle_test(judge, judge->id_tests);
}

// It goes by the text, where a product of the two that is the host's to choose has its own name.
bool constrains_drivers_choice(const ConditionJudge *judge, const Query *query G_GNUC_UNUSED) {
    const GPtrArray *chosen = judge->context->preconditions;
    for (unsigned i = 0; i < chosen->len && launch_driver_chooses_groups(judge->constraints); i++) {
        const char *text = ((const Precondition *)chosen->pdata[i])->text;
        if (strstr(text, "get_local_size(") || strstr(text, "get_num_groups(") ||
            strstr(text, "get_num_sub_groups("))
            return true;
    }
    return false;
}

// The geometry of a kernel that uses no groups does not say that they are whole.
static bool splits_a_group(const ConditionJudge *judge) {
    Logic *logic = judge->context->logic;
    const Geometry *g = &judge->context->trace->geometry;
    for (unsigned d = 0; g->is_flat && d < MAX_DIMENSIONS; d++) {
        const uint64_t local_size = judge->constraints->local_size[d];
        if (local_size < 2 || judge->constraints->may_be_short[d])
            continue;
        const Term *rest =
            term_remainder(logic, ROUND_DOWN, g->global_size[d], term_constant(logic, (int64_t)local_size));
        if (is_ruled_out(judge, cond_eq(logic, rest, term_constant(logic, 0))))
            return true;
    }
    return false;
}

// This row alone wants a model, where the others act on a refutation.
static bool has_no_launch(const ConditionJudge *judge, const Query *query G_GNUC_UNUSED) {
    QueryContext *context = judge->context;
    if (splits_a_group(judge))
        return true;
    const Answer answer = solver_ask(context->solver, query_within_launch(context, cond_true));
    return answer == ANSWER_UNSAT ||
           (answer == ANSWER_UNKNOWN && solver_ask(context->solver, context->trace->assumed) == ANSWER_SAT);
}

const Objection objections[] = {
    {"value-of-an-option", sets_option, NULL, "t[lid] = lid; if (n > 0) sync; a[gid] = t[size - 1 - lid];"},
    {"relates-two-extents", relates_extents, NULL, "if (gid < w && row < h) a[row * h + gid] = gid;"},
    {"relates-two-sizes", relates_sizes, NULL, "a[row * get_global_size(1) + gid] = gid;"},
    {"is-intricate", is_intricate, NULL, "for (int i = 0; i < n + m - h; i++) a[gid * w + i] = gid;"},
    {"no-launch-satisfies", NULL, has_no_launch,
     "// clcheck: assume m > 0 && n + m < 4\n vstore4((int4)gid, 0, a + gid * n);"},
    {"global-size-of-one", NULL, leaves_global_size_of_one, "a[row * (n % 2) + gid] = gid;"},
    {"group-is-unusual", NULL, leaves_unusual_group, "a[group * 4 + lid] = lid;"},
    {"one-sub-group", NULL, leaves_one_sub_group,
     "__attribute__((intel_reqd_sub_group_size(32)))\n t[lid] = 1; sub_group_barrier(CLK_LOCAL_MEM_FENCE); a[gid] = t[0];"},
    {"access-is-unreached", NULL, leaves_access_unreached, "if (n < 1) a[gid * n] = gid;"},
    {"local-id-is-idle", NULL, makes_local_id_idle, "t[lid * size + get_local_id(1)] = gid;"},
    {"argument-is-idle", NULL, makes_argument_idle,
     "// clcheck: assume n < w\n if (gid < w) a[row * w + gid] = a[row * w + gid + n];"},
    {"unpacked-axis-of-one", NULL, leaves_unpacked_axis_of_one, "a[gid % w] = gid;"},
    {"one-round", NULL, leaves_one_round,
     "for (int i = 0; i < n; i += size) { t[lid] = b[i + lid]; sync; a[gid] += t[0]; }"},
    {"guard-is-idle", NULL, makes_guard_idle, "if (gid <= w) a[row * w + gid] = gid;"},
    {"one-group", NULL, leaves_one_group, "if (gid < n) a[lid] = gid;"},
    // It is the last, so what it turns down is otherwise sensible, and worth telling the user.
    {"driver-chooses-groups", NULL, constrains_drivers_choice,
     "// The host passes no local size.\n a[group * 64 + lid] = lid;"},
    {0},
};

// Two equations for one argument relate what it is equal to, so each is also read with the others applied.
const Objection *objection_to_form(const ConditionJudge *judge, const Precondition *precondition) {
    const GPtrArray *chosen = judge->context->preconditions;
    const Cond *applied = precondition->cond;
    for (unsigned i = 0; i < chosen->len; i++) {
        const Precondition *other = chosen->pdata[i];
        if (other == precondition || !other->value)
            continue;
        g_autoptr(Rewrite) rewrite = rewrite_new_single(judge->context->logic, other->subject, other->value);
        applied = rewrite_cond(rewrite, applied);
    }
    for (const Objection *row = objections; row->name; row++)
        if (row->applies_to_form &&
            (row->applies_to_form(judge, precondition->cond) || row->applies_to_form(judge, applied)))
            return row;
    return NULL;
}

const Objection *objection_to_effect(const ConditionJudge *judge, const Query *query) {
    for (const Objection *row = objections; row->name; row++)
        if (row->applies_to_effect && row->applies_to_effect(judge, query))
            return row;
    return NULL;
}
