// Overruns and unset values. A read of unset memory taints its value, and counts once that decides a result.
#include "analyzer/ir/eval.h"
#include "analyzer/ir/walk.h"
#include "analyzer/kernel/witness/machine/machine.h"

// A wider mask unpacks a field, and says nothing of its range.
enum { MAX_MEMORY_CANDIDATES = 64, WIDEST_BOUND = 4096 };

Action machine_action(const WitnessMachine *m, const Site *site, ActionKind kind) {
    const ExecutionIndex position = execution_index_at(m->item->position, site);
    Action action = execution_index_action(m->bytecode->arena, &position, &m->item->ids);
    action.kind = kind;
    return action;
}

MemoryCandidate *memory_candidate_at(WitnessMachine *m, FaultKind kind, const Variable *variable,
                                     const MemoryAccess *access) {
    GPtrArray *memory_candidates = m->run->memory_candidates;
    for (unsigned i = 0; i < memory_candidates->len; i++) {
        MemoryCandidate *known = memory_candidates->pdata[i];
        if (known->site == access->site && known->kind == kind && known->memory.variable == variable)
            return known;
    }
    if (memory_candidates->len == MAX_MEMORY_CANDIDATES)
        return NULL;
    MemoryCandidate *candidate = ARENA_NEW(m->bytecode->arena, MemoryCandidate);
    *candidate = (MemoryCandidate){
        .kind = kind,
        .memory = {.variable = variable,
                   .offset = address_offset(access->address.value.u),
                   .size = access->size,
                   .action = machine_action(m, access->site, access->kind)},
        .site = access->site,
        .has_effect = kind != FAULT_UNSET_LOCAL && kind != FAULT_UNSET_PRIVATE,
        .addresses = access->address.taint,
    };
    g_ptr_array_add(memory_candidates, candidate);
    return candidate;
}

// Whether the place is one that real data, whose range its author knows, might never lead to.
static bool is_led_by_data(const WitnessMachine *m, Taint address) {
    const bool is_rough = (address & (TAINT_INEXACT | TAINT_DATA)) == TAINT_INEXACT;
    return (address & (TAINT_UNBOUNDED | TAINT_UNSET | TAINT_RACY)) || is_rough || m->item->data_loop ||
           m->item->is_astray;
}

void note_overrun(WitnessMachine *m, const Allocation *object, const MemoryAccess *access) {
    if (!access->site || !object->variable || object->type->size == 0)
        return;
    machine_cover(m, access->site);
    if (!is_led_by_data(m, access->address.taint))
        memory_candidate_at(m, FAULT_OUT_OF_BOUNDS, object->variable, access);
}

ArrayUse *array_use(WitnessMachine *m, Address address) {
    if (address_object(address) >= m->array_uses->len)
        g_array_set_size(m->array_uses, m->bytecode->objects->len);
    return &g_array_index(m->array_uses, ArrayUse, address_object(address));
}

Taint note_undef_read(WitnessMachine *m, const Allocation *object, const MemoryAccess *access) {
    if (!access->site)
        return TAINT_UNSET;
    const Variable *variable = object && object->variable ? object->variable : place_root(access->site->expr);
    const ArrayUse *use =
        object && object->space == SPACE_LOCAL ? array_use(m, access->address.value.u) : NULL;
    const bool is_never_written = use && use->last_writer != m->pages->group;
    const bool is_excused = object ? is_led_by_data(m, access->address.taint) ||
                                         array_use(m, access->address.value.u)->is_scattered_to
                                   : m->item->is_astray;
    if (!variable || variable->type->kind == TYPE_EVENT || (is_excused && !is_never_written))
        return TAINT_UNSET;

    MemoryCandidate *candidate =
        memory_candidate_at(m, use ? FAULT_UNSET_LOCAL : FAULT_UNSET_PRIVATE, variable, access);
    unsigned index = 0;
    if (!g_ptr_array_find(m->run->memory_candidates, candidate, &index) || index >= UNSET_READ_BITS)
        return TAINT_UNSET;
    candidate->is_never_written |= is_never_written;
    candidate->addresses |= use ? use->addresses : 0;
    return TAINT_UNSET | (Taint)1 << (FIRST_UNSET_READ_BIT + index);
}

static void give_effect(WitnessMachine *m, const Site *site, Taint taint, bool is_local_included) {
    Taint bits = taint >> FIRST_UNSET_READ_BIT;
    for (unsigned i = 0; bits; i++, bits >>= 1) {
        MemoryCandidate *candidate = m->run->memory_candidates->pdata[i];
        if (!(bits & 1) || candidate->has_effect ||
            (candidate->kind == FAULT_UNSET_LOCAL && !is_local_included))
            continue;
        candidate->has_effect = true;
        candidate->partner_site = site;
        candidate->memory.partner = machine_action(m, site, ACTION_WRITE);
    }
}

void note_effect(WitnessMachine *m, const Site *site, Taint taint) {
    if (site)
        give_effect(m, site, taint, true);
}

// Work-items past the edge may test the junk in a tile, so long as nothing comes of it.
static void note_unset_test(WitnessMachine *m, const Site *site, Taint condition) {
    const Stmt *stmt = site->stmt;
    const bool is_if = stmt->kind == STMT_IF && stmt->branch.condition == site->expr;

    if (is_if || site->leaves_loop || stmt->kind == STMT_SWITCH)
        give_effect(m, site, condition, site->guards_store);
}

static void note_guard(Coverage *coverage, uint32_t group, bool outcome) {
    coverage->divides_group |= coverage->last_group == group && coverage->last_outcome != outcome;
    coverage->last_group = group;
    coverage->last_outcome = outcome;
}

// Real input matches some arm of a switch or of a chain of `==` tests, though a chosen one may not.
static void note_straying(WitnessMachine *m, const Site *site, Taint condition, bool is_taken) {
    Item *item = m->item;
    const Stmt *stmt = site->stmt;
    const bool finds_no_code = !is_taken && ((condition & TAINT_DATA) || taint_arguments(condition));
    const bool fails_match = finds_no_code && stmt->kind == STMT_IF && !site->leaves_loop &&
                             site->expr->kind == EXPR_BINARY && site->expr->binary.op == BINARY_EQ;
    const bool ends_chain =
        fails_match && item->failed_match && item->failed_match != site && !stmt->branch.otherwise;
    // Such a search starts from a value that real data is meant to beat.
    const bool passes_sentinel =
        finds_no_code && site->seeks_extreme && m->run->input.data.kind != DATA_VARIED;
    item->is_astray |= ends_chain || passes_sentinel || (finds_no_code && stmt->kind == STMT_SWITCH);
    item->failed_match = fails_match ? site : NULL;
}

void note_test(WitnessMachine *m, const Site *site, Taint condition, bool is_taken) {
    Item *item = m->item;
    const Stmt *stmt = site->stmt;
    if (condition & TAINT_UNSET_READS)
        note_unset_test(m, site, condition);
    if (site->leaves_loop && (condition & TAINT_DATA) && !item->data_loop)
        item->data_loop = execution_depth(item->position);
    if (stmt->kind != STMT_LOOP && (condition & (TAINT_IDS | TAINT_OWN_DATA)))
        note_guard(machine_coverage(m, site), item->group->serial, is_taken);

    if ((condition & TAINT_IDS) && !(condition & TAINT_DATA))
        m->run->extents |= condition;
    if ((condition & TAINT_ATOMIC) || (condition & TAINT_IDS) == TAINT_ITEM_ID)
        m->run->quotas |= condition;

    note_straying(m, site, condition, is_taken);
}

static bool is_known_zero(const Type *type, TaintedScalar cell) {
    return !(cell.taint & TAINT_UNSET) && !scalar_is_true(type, cell.value);
}

static bool is_bound(const Type *type, TaintedScalar cell) {
    const double value = eval_convert(type, type_float(8), cell.value).f;
    return !(cell.taint & TAINT_DATA) && value >= 0 && value <= WIDEST_BOUND;
}

static bool is_negative(const Type *type, TaintedScalar cell) {
    return eval_convert(type, type_float(8), cell.value).f < 0;
}

Taint taint_after_binary(BinaryOp op, const Type *type, TaintedScalar lhs, TaintedScalar rhs) {
    Taint taint = lhs.taint | rhs.taint;
    const bool discards_bits = op == BINARY_AND || op == BINARY_SHL || op == BINARY_SHR;
    if (discards_bits || (op == BINARY_MUL && (is_known_zero(type, lhs) || is_known_zero(type, rhs))))
        taint &= ~TAINT_UNSET_READS;
    if ((op == BINARY_AND && (is_bound(type, lhs) || is_bound(type, rhs))) ||
        (op == BINARY_REM && is_bound(type, rhs) && !is_negative(type, lhs)))
        taint &= ~TAINT_UNBOUNDED;
    return taint;
}

Taint taint_after_builtin(const Expr *call, const TaintedScalar *args, unsigned count) {
    Taint taint = 0;
    for (unsigned i = 0; i < count; i++)
        taint |= args[i].taint;
    if (!(taint & (TAINT_UNBOUNDED | TAINT_UNSET_READS)))
        return taint;
    const BuiltinOp op = call->builtin.builtin->op;
    const Type *type = cell_type(call->type);
    if (op == OP_MUL || op == OP_MAD)
        return taint_after_binary(BINARY_MUL, type, args[0], args[1]) | args[2].taint;
    if (op == OP_SELECT) {
        const bool takes_second = condition_selects(call->builtin.args[2]->type, args[2].value);
        return (taint & ~TAINT_UNSET_READS) | args[takes_second].taint | args[2].taint;
    }
    if (op == OP_BITSELECT || op == OP_MIX)
        return taint & ~TAINT_UNSET_READS;
    const bool is_capped = op == OP_MIN && (is_bound(type, args[0]) || is_bound(type, args[1])) &&
                           !is_negative(type, args[0]) && !is_negative(type, args[1]);
    const bool is_clamped = op == OP_CLAMP && !(args[1].taint & TAINT_DATA) && is_bound(type, args[2]);
    return is_capped || is_clamped ? taint & ~TAINT_UNBOUNDED : taint;
}
