// Overruns and unset values. A read of unset memory marks its value, and counts once that decides a result.
#include "analyzer/ir/eval.h"
#include "analyzer/ir/walk.h"
#include "analyzer/kernel/witness/machine/machine.h"

// A wider mask unpacks a field, and says nothing of its range.
enum { MAX_INCIDENTS = 64, WIDEST_BOUND = 4096 };

Action machine_action(const Machine *m, const Site *site, ActionKind kind) {
    const Trail trail = trail_at(m->item->trail, site);
    Action action = trail_action(m->program->arena, &trail, &m->item->ids);
    action.kind = kind;
    return action;
}

Incident *incident_at(Machine *m, FaultKind kind, const Variable *variable, const Touch *touch) {
    GPtrArray *incidents = m->run->incidents;
    for (unsigned i = 0; i < incidents->len; i++) {
        Incident *known = incidents->pdata[i];
        if (known->site == touch->site && known->kind == kind && known->memory.variable == variable)
            return known;
    }
    if (incidents->len == MAX_INCIDENTS)
        return NULL;
    Incident *incident = ARENA_NEW(m->program->arena, Incident);
    *incident = (Incident){
        .kind = kind,
        .memory = {.variable = variable,
                   .offset = address_offset(touch->address.value.u),
                   .size = touch->size,
                   .action = machine_action(m, touch->site, touch->kind)},
        .site = touch->site,
        .has_effect = kind != FAULT_UNSET_LOCAL && kind != FAULT_UNSET_PRIVATE,
        .addresses = touch->address.marks,
    };
    g_ptr_array_add(incidents, incident);
    return incident;
}

// Whether the place is one that real data, whose range its author knows, might never lead to.
static bool is_led_by_data(const Machine *m, Marks address) {
    const bool is_rough = (address & (MARK_INEXACT | MARK_DATA)) == MARK_INEXACT;
    return (address & (MARK_RAW | MARK_UNSET | MARK_RACY)) || is_rough || m->item->data_loop ||
           m->item->is_astray;
}

void note_overrun(Machine *m, const Object *object, const Touch *touch) {
    if (!touch->site || !object->variable || object->type->size == 0)
        return;
    machine_cover(m, touch->site);
    if (!is_led_by_data(m, touch->address.marks))
        incident_at(m, FAULT_OUT_OF_BOUNDS, object->variable, touch);
}

ArrayUse *array_use(Machine *m, Address address) {
    if (address_object(address) >= m->array_uses->len)
        g_array_set_size(m->array_uses, m->program->objects->len);
    return &g_array_index(m->array_uses, ArrayUse, address_object(address));
}

Marks note_blank_read(Machine *m, const Object *object, const Touch *touch) {
    if (!touch->site)
        return MARK_UNSET;
    const Variable *variable = object && object->variable ? object->variable : place_root(touch->site->expr);
    const ArrayUse *use =
        object && object->space == SPACE_LOCAL ? array_use(m, touch->address.value.u) : NULL;
    const bool is_never_written = use && use->last_writer != m->pages->group;
    const bool is_excused = object ? is_led_by_data(m, touch->address.marks) ||
                                         array_use(m, touch->address.value.u)->is_scattered_to
                                   : m->item->is_astray;
    if (!variable || variable->type->kind == TYPE_EVENT || (is_excused && !is_never_written))
        return MARK_UNSET;

    Incident *incident = incident_at(m, use ? FAULT_UNSET_LOCAL : FAULT_UNSET_PRIVATE, variable, touch);
    unsigned index = 0;
    if (!g_ptr_array_find(m->run->incidents, incident, &index) || index >= INCIDENT_BITS)
        return MARK_UNSET;
    incident->is_never_written |= is_never_written;
    incident->addresses |= use ? use->addresses : 0;
    return MARK_UNSET | (Marks)1 << (FIRST_INCIDENT_BIT + index);
}

static void give_effect(Machine *m, const Site *site, Marks marks, bool is_local_included) {
    Marks bits = marks >> FIRST_INCIDENT_BIT;
    for (unsigned i = 0; bits; i++, bits >>= 1) {
        Incident *incident = m->run->incidents->pdata[i];
        if (!(bits & 1) || incident->has_effect ||
            (incident->kind == FAULT_UNSET_LOCAL && !is_local_included))
            continue;
        incident->has_effect = true;
        incident->partner_site = site;
        incident->memory.partner = machine_action(m, site, ACTION_WRITE);
    }
}

void note_effect(Machine *m, const Site *site, Marks marks) {
    if (site)
        give_effect(m, site, marks, true);
}

// Work-items past the edge may test the junk in a tile, so long as nothing comes of it.
static void note_unset_test(Machine *m, const Site *site, Marks condition) {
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
static void note_straying(Machine *m, const Site *site, Marks condition, bool is_taken) {
    Item *item = m->item;
    const Stmt *stmt = site->stmt;
    const bool finds_no_code = !is_taken && ((condition & MARK_DATA) || marks_arguments(condition));
    const bool fails_match = finds_no_code && stmt->kind == STMT_IF && !site->leaves_loop &&
                             site->expr->kind == EXPR_BINARY && site->expr->binary.op == BINARY_EQ;
    const bool ends_chain =
        fails_match && item->failed_match && item->failed_match != site && !stmt->branch.otherwise;
    // Such a search starts from a value that real data is meant to beat.
    const bool passes_sentinel =
        finds_no_code && site->seeks_extreme && m->run->trial.data.kind != DATA_VARIED;
    item->is_astray |= ends_chain || passes_sentinel || (finds_no_code && stmt->kind == STMT_SWITCH);
    item->failed_match = fails_match ? site : NULL;
}

void note_test(Machine *m, const Site *site, Marks condition, bool is_taken) {
    Item *item = m->item;
    const Stmt *stmt = site->stmt;
    if (condition & MARKS_OF_INCIDENTS)
        note_unset_test(m, site, condition);
    if (site->leaves_loop && (condition & MARK_DATA) && !item->data_loop)
        item->data_loop = trail_depth(item->trail);
    if (stmt->kind != STMT_LOOP && (condition & (MARKS_OF_IDS | MARK_OWN_DATA)))
        note_guard(machine_coverage(m, site), item->group->serial, is_taken);

    if ((condition & MARKS_OF_IDS) && !(condition & MARK_DATA))
        m->run->extents |= condition;
    if ((condition & MARK_ATOMIC) || (condition & MARKS_OF_IDS) == MARK_ITEM_ID)
        m->run->quotas |= condition;

    note_straying(m, site, condition, is_taken);
}

static bool is_known_zero(const Type *type, Cell cell) {
    return !(cell.marks & MARK_UNSET) && !scalar_is_true(type, cell.value);
}

static bool is_bound(const Type *type, Cell cell) {
    const double value = eval_convert(type, type_float(8), cell.value).f;
    return !(cell.marks & MARK_DATA) && value >= 0 && value <= WIDEST_BOUND;
}

static bool is_negative(const Type *type, Cell cell) {
    return eval_convert(type, type_float(8), cell.value).f < 0;
}

Marks marks_after_binary(BinaryOp op, const Type *type, Cell lhs, Cell rhs) {
    Marks marks = lhs.marks | rhs.marks;
    const bool discards_bits = op == BINARY_AND || op == BINARY_SHL || op == BINARY_SHR;
    if (discards_bits || (op == BINARY_MUL && (is_known_zero(type, lhs) || is_known_zero(type, rhs))))
        marks &= ~MARKS_OF_INCIDENTS;
    if ((op == BINARY_AND && (is_bound(type, lhs) || is_bound(type, rhs))) ||
        (op == BINARY_REM && is_bound(type, rhs) && !is_negative(type, lhs)))
        marks &= ~MARK_RAW;
    return marks;
}

Marks marks_after_builtin(const Expr *call, const Cell *args, unsigned count) {
    Marks marks = 0;
    for (unsigned i = 0; i < count; i++)
        marks |= args[i].marks;
    if (!(marks & (MARK_RAW | MARKS_OF_INCIDENTS)))
        return marks;
    const BuiltinOp op = call->builtin.builtin->op;
    const Type *type = cell_type(call->type);
    if (op == OP_MUL || op == OP_MAD)
        return marks_after_binary(BINARY_MUL, type, args[0], args[1]) | args[2].marks;
    if (op == OP_SELECT) {
        const bool takes_second = condition_selects(call->builtin.args[2]->type, args[2].value);
        return (marks & ~MARKS_OF_INCIDENTS) | args[takes_second].marks | args[2].marks;
    }
    if (op == OP_BITSELECT || op == OP_MIX)
        return marks & ~MARKS_OF_INCIDENTS;
    const bool is_capped = op == OP_MIN && (is_bound(type, args[0]) || is_bound(type, args[1])) &&
                           !is_negative(type, args[0]) && !is_negative(type, args[1]);
    const bool is_clamped = op == OP_CLAMP && !(args[1].marks & MARK_DATA) && is_bound(type, args[2]);
    return is_capped || is_clamped ? marks & ~MARK_RAW : marks;
}
