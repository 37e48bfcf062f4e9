// Reads a group's lineage: a pool whose many slots come down to a few results is a reduction, and then each
// slot must reach a result, and a sum only once.
#include "analyzer/kernel/witness/machine/lineage.h"

// More paths than this are a weighting that is meant, as in a sum of prefix sums.
enum { SLOTS_PER_RESULT = 4, MAX_RESULTS_COUNTED = 8, MAX_MISTAKEN_PATHS = 4 };

// The slots that one store filled, in one lane or member of the array's elements.
typedef struct {
    const Strand *first, *first_dropped;
    unsigned reached, dropped;
} Family;

static bool is_reduction(const Pool *pool) {
    return pool->is_shared_work && pool->feeds_back && !pool->is_irregular && pool->steps->len &&
           pool->results->len && pool->results->len * SLOTS_PER_RESULT <= pool->slots->len;
}

static void visit(GPtrArray *pending, Strand *strand) {
    if (strand && !strand->is_reached) {
        strand->is_reached = true;
        g_ptr_array_add(pending, strand);
    }
}

static void mark_reached(const Pool *pool) {
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    for (unsigned i = 0; i < pool->results->len; i++)
        visit(pending, pool->results->pdata[i]);
    for (unsigned i = 0; i < pending->len; i++) {
        const Strand *strand = pending->pdata[i];
        visit(pending, strand->inputs[0]);
        visit(pending, strand->inputs[1]);
        for (const Rival *rival = strand->rivals; rival; rival = rival->next)
            visit(pending, rival->strand);
    }
}

static uint64_t element_size(const Object *object) {
    const Type *type = object->type;
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    return MAX(type->size, 1);
}

static Family *family_of(GArray *families, const Strand *slot) {
    const uint64_t size = element_size(slot->pool->object);
    for (unsigned i = 0; i < families->len; i++) {
        Family *family = &g_array_index(families, Family, i);
        if (family->first->site == slot->site && (family->first->offset - slot->offset) % (int64_t)size == 0)
            return family;
    }
    g_array_append_val(families, ((Family){.first = slot}));
    return &g_array_index(families, Family, families->len - 1);
}

// An index that travels beside a value is compared only to break a tie, if at all.
static bool is_passenger(const Pool *pool, const Strand *slot) {
    for (unsigned i = 0; i < pool->slots->len; i++) {
        const Strand *other = pool->slots->pdata[i];
        if (other->item == slot->item && other->is_reached && other->rivals &&
            (other->site != slot->site ||
             (other->offset - slot->offset) % (int64_t)element_size(pool->object)))
            return true;
    }
    return false;
}

static void report(Machine *m, FaultKind kind, const Strand *slot, unsigned wrong, unsigned count) {
    const Pool *pool = slot->pool;
    Incident *incident =
        incident_at(m, kind, pool->object->variable, &(Touch){.site = pool->steps->pdata[0]});
    if (!incident)
        return;
    GPtrArray *steps = arena_ptr_array(m->program->arena);
    for (unsigned i = 1; i < pool->steps->len; i++)
        g_ptr_array_add(steps, (void *)((const Site *)pool->steps->pdata[i])->expr);
    incident->partner_site = slot->site;
    incident->memory = (MemoryFault){
        .variable = pool->object->variable,
        .offset = slot->offset,
        .size = element_size(pool->object),
        .action = pool->first_step,
        .partner = {.expr = slot->site->expr,
                    .stmt = slot->site->stmt,
                    .item = slot->item->ids,
                    .kind = ACTION_WRITE},
        .steps = steps,
        .wrong_slots = wrong,
        .slot_count = count,
    };
}

// Of several results, a test of data or of a global id may leave some out on purpose, with all their slots.
static bool drops_slots(const Run *run, const Pool *pool, const Family *family, unsigned family_count) {
    if (!family->dropped || family->reached < 2 * MAX(pool->results->len / family_count, 1))
        return false;
    const bool may_skip_results = (run->guards & MARK_GROUP_ID) || (run->steering & MARK_DATA);
    return !may_skip_results || pool->results->len <= family_count || family->dropped * 2 < family->reached ||
           family->dropped == family->reached;
}

static bool judge_reach(Machine *m, const Pool *pool) {
    g_autoptr(GArray) families = g_array_new(false, false, sizeof(Family));
    mark_reached(pool);
    for (unsigned i = 0; i < pool->slots->len; i++) {
        const Strand *slot = pool->slots->pdata[i];
        Family *family = family_of(families, slot);
        family->reached += slot->is_reached;
        if (!slot->is_reached && family->dropped++ == 0)
            family->first_dropped = slot;
    }
    for (unsigned i = 0; i < families->len; i++) {
        const Family *family = &g_array_index(families, Family, i);
        if (drops_slots(m->run, pool, family, families->len) && !is_passenger(pool, family->first_dropped)) {
            report(m, FAULT_SLOT_DROPPED, family->first_dropped, family->dropped,
                   family->dropped + family->reached);
            return true;
        }
    }
    return false;
}

// Counts the ways from each strand to `result`. False unless they all go through its own operation alone.
static bool count_paths(const Pool *pool, Strand *result) {
    const Operation op = result->operation;
    for (unsigned i = 0; i < pool->strands->len; i++)
        ((Strand *)pool->strands->pdata[i])->paths = 0;
    result->paths = 1;
    bool is_plain =
        op == BY_OPERATOR(BINARY_ADD) || op == BY_OPERATOR(BINARY_MUL) || op == BY_OPERATOR(BINARY_XOR);
    for (unsigned i = pool->strands->len; is_plain && i-- > 0;) {
        const Strand *strand = pool->strands->pdata[i];
        if (!strand->paths || strand_is_slot(strand))
            continue;
        is_plain =
            (strand->operation == op || strand->is_private_copy) && strand->paths <= MAX_MISTAKEN_PATHS;
        for (unsigned k = 0; k < 2 && strand->inputs[k]; k++)
            strand->inputs[k]->paths += strand->paths;
    }
    return is_plain;
}

static void judge_paths(Machine *m, const Pool *pool) {
    const Strand *first = NULL;
    unsigned once = 0;
    unsigned more = 0;
    for (unsigned i = 0; i < pool->slots->len; i++) {
        const Strand *slot = pool->slots->pdata[i];
        if (slot->paths > MAX_MISTAKEN_PATHS)
            return;
        once += slot->paths == 1;
        if (slot->paths > 1 && more++ == 0)
            first = slot;
    }
    if (once && first)
        report(m, FAULT_SLOT_REPEATED, first, more, once + more);
}

// Where only the winner's index is kept, the value that won is a result as well.
static void credit_winners(const Pool *indices, Pool *values) {
    const unsigned count = indices->results->len;
    for (unsigned i = 0; i < count && count <= MAX_RESULTS_COUNTED; i++)
        for (unsigned k = 0; k < values->slots->len; k++) {
            const Strand *index = indices->results->pdata[i];
            Strand *value = values->slots->pdata[k];
            if (value->item == index->item && value->rivals && !value->is_result) {
                value->is_result = true;
                g_ptr_array_add(values->results, value);
            }
        }
}

void reductions_judge(Machine *m) {
    const GPtrArray *pools = m->lineage->pools;
    for (unsigned i = 0; i < pools->len * pools->len; i++)
        credit_winners(pools->pdata[i / pools->len], pools->pdata[i % pools->len]);
    for (unsigned i = 0; i < pools->len; i++) {
        const Pool *pool = pools->pdata[i];
        if (!is_reduction(pool))
            continue;
        m->run->has_reduction = true;
        if (judge_reach(m, pool))
            continue;
        for (unsigned k = 0; k < MIN(pool->results->len, MAX_RESULTS_COUNTED); k++)
            if (count_paths(pool, pool->results->pdata[k]))
                judge_paths(m, pool);
    }
}
