#include "analyzer/kernel/prover/access_groups.h"

enum { FEW_ACCESSES = 64, GROUPS_KEPT_OPEN = 16 };

// The members' offsets are the first one's, plus `unit` times a multiple of `stride` within `span`.
typedef struct {
    GPtrArray *members;
    const Term *unit; // NULL while the offsets are all the same.
    Interval span;
    int64_t stride;
} OpenGroup;

static bool are_of_one_kind(const Event *a, const Event *b) {
    return a->kind == b->kind && a->object == b->object && a->space == b->space && a->size == b->size &&
           a->row == b->row && a->layer == b->layer && a->pending == b->pending &&
           a->is_atomic == b->is_atomic && a->is_group_scoped == b->is_group_scoped &&
           a->is_sub_group_scoped == b->is_sub_group_scoped && !a->is_copy && !b->is_copy;
}

static bool follow_the_same_barriers(const Event *a, const Event *b) {
    for (unsigned i = 0; i < INTERVAL_KINDS; i++)
        if (a->intervals[i] != b->intervals[i])
            return false;
    return a->segment == b->segment;
}

static guint hash_in_launch(const void *key) {
    const Event *event = key;
    return g_direct_hash(event->offset) * 31 + g_direct_hash(event->guard);
}

static gboolean equal_in_launch(const void *left, const void *right) {
    const Event *a = left, *b = right;
    return are_of_one_kind(a, b) && a->offset == b->offset && a->stored == b->stored &&
           a->guard == b->guard && a->facts == b->facts;
}

static guint hash_in_group(const void *key) {
    return hash_in_launch(key) + ((const Event *)key)->segment;
}

static gboolean equal_in_group(const void *left, const void *right) {
    return equal_in_launch(left, right) && follow_the_same_barriers(left, right);
}

static GPtrArray *distinct_accesses(const GPtrArray *events) {
    g_autoptr(GHashTable) seen = g_hash_table_new(hash_in_group, equal_in_group);
    GPtrArray *accesses = g_ptr_array_new();
    for (unsigned i = 0; i < events->len; i++) {
        Event *event = events->pdata[i];
        // Around a copy, the order of two equal accesses matters.
        if (event->is_copy)
            g_hash_table_remove_all(seen);
        const bool is_shared = event->space != SPACE_PRIVATE && event->space != SPACE_CONSTANT;
        if (is_shared && g_hash_table_add(seen, event))
            g_ptr_array_add(accesses, event);
    }
    return accesses;
}

// Widens the group to take in a member at `distance` from the first, if that lies along its unit.
static bool extend(Logic *logic, OpenGroup *open, const Term *distance) {
    const int64_t content = greatest_common_divisor(term_content(distance), distance->constant);
    if (content == 0)
        return true;
    if (distance->depends & ~ON_LAUNCH || content > INT32_MAX)
        return false;
    const int64_t lead = distance->count ? distance->addends[0].coefficient : distance->constant;
    const int64_t multiple = lead < 0 ? -content : content;
    const Term *unit = term_reduce(logic, distance, multiple, distance->constant / multiple);
    if (open->unit && open->unit != unit)
        return false;
    open->unit = unit;
    open->span = interval_join(open->span, (Interval){multiple, multiple});
    open->stride = greatest_common_divisor(open->stride, multiple);
    return true;
}

static bool join_open_group(Logic *logic, GArray *forming, const Event *access) {
    for (unsigned age = 1; age <= MIN(forming->len, GROUPS_KEPT_OPEN); age++) {
        OpenGroup *open = &g_array_index(forming, OpenGroup, forming->len - age);
        const Event *first = open->members->pdata[0];
        if (are_of_one_kind(first, access) && follow_the_same_barriers(first, access) &&
            extend(logic, open, term_sub(logic, access->offset, first->offset))) {
            g_ptr_array_add(open->members, (void *)access);
            return true;
        }
    }
    return false;
}

// The distance from the first member to one that each work-item picks for itself.
static const Term *any_distance(Logic *logic, const OpenGroup *open) {
    const Symbol pick = {.kind = SYMBOL_FUNCTION,
                         .tag = logic_fresh_tag(logic),
                         .traits = ON_ITEM,
                         .range = {open->span.low / open->stride, open->span.high / open->stride}};
    return term_mul(logic, term_symbol(logic, &pick), term_scale(logic, open->unit, open->stride));
}

static const Event *summarize(Logic *logic, const OpenGroup *open) {
    if (open->members->len == 1)
        return open->members->pdata[0];
    Event *summary = arena_copy(logic->arena, open->members->pdata[0], 1, sizeof *summary);
    for (unsigned i = 1; i < open->members->len; i++) {
        const Event *member = open->members->pdata[i];
        summary->guard = cond_common_start(summary->guard, member->guard);
        summary->facts = member->facts == summary->facts ? summary->facts : NULL;
    }
    summary->stored = NULL;
    if (open->unit)
        summary->offset = term_add(logic, summary->offset, any_distance(logic, open));
    return summary;
}

static GArray *form_groups(const Trace *trace) {
    g_autoptr(GPtrArray) accesses = distinct_accesses(trace->accesses);
    GArray *forming = g_array_new(FALSE, FALSE, sizeof(OpenGroup));
    for (unsigned i = 0; i < accesses->len; i++) {
        if (accesses->len > FEW_ACCESSES && join_open_group(trace->logic, forming, accesses->pdata[i]))
            continue;
        const OpenGroup open = {.members = arena_ptr_array(trace->logic->arena)};
        g_ptr_array_add(open.members, accesses->pdata[i]);
        g_array_append_val(forming, open);
    }
    return forming;
}

GArray *group_accesses(const Trace *trace) {
    g_autoptr(GArray) forming = form_groups(trace);
    g_autoptr(GHashTable) seen = g_hash_table_new(hash_in_launch, equal_in_launch);
    GArray *groups = arena_array(trace->logic->arena, sizeof(AccessGroup));
    for (unsigned i = 0; i < forming->len; i++) {
        const OpenGroup *open = &g_array_index(forming, OpenGroup, i);
        AccessGroup group = {.members = open->members, .summary = summarize(trace->logic, open)};
        group.is_repeat_in_launch = open->members->len == 1 && !g_hash_table_add(seen, (void *)group.summary);
        g_array_append_val(groups, group);
    }
    return groups;
}
