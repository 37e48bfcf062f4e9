// What work-items do together: barriers and collective functions.
#include "analyzer/ir/eval.h"
#include "analyzer/kernel/witness/machine/machine.h"

#include <math.h>

// The work-items that wait at one call, by rising id.
typedef struct {
    Machine *m;
    const Instruction *in;
    const Expr *expr;
    Item *const *items;
    unsigned count;
} Party;

Cell combine_cells(BuiltinOp op, const Type *type, Cell a, Cell b) {
    static const struct {
        BuiltinOp op;
        BinaryOp binary;
    } operations[] = {
        {OP_ADD, BINARY_ADD}, {OP_SUB, BINARY_SUB}, {OP_MUL, BINARY_MUL},         {OP_AND, BINARY_AND},
        {OP_OR, BINARY_OR},   {OP_XOR, BINARY_XOR}, {OP_ALL, BINARY_LOGICAL_AND}, {OP_ANY, BINARY_LOGICAL_OR},
        {OP_MIN, BINARY_LT},  {OP_MAX, BINARY_GT},
    };
    Cell result = {.marks = a.marks | b.marks};
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++) {
        if (operations[i].op != op ||
            !eval_binary(operations[i].binary, type, a.value, b.value, &result.value))
            continue;
        if (binary_is_comparison(operations[i].binary))
            result.value = result.value.u ? a.value : b.value;
        return result;
    }
    return (Cell){.marks = result.marks | MARK_UNSET};
}

static Cell *result_of(const Party *party, unsigned member) {
    return &party->items[member]->frame->cells[party->in->dst];
}

static Cell operand_of(const Party *party, unsigned member, unsigned index) {
    return *call_argument(party->items[member], party->in, index);
}

static void pass_barrier(const Party *party, bool is_whole_group) {
    Group *group = party->items[0]->group;
    uint64_t flags = UINT64_MAX;
    for (unsigned i = 0; i < party->count; i++) {
        flags &= operand_of(party, i, 0).value.u;
        party->m->run->steering |= operand_of(party, i, 0).marks;
    }
    for (unsigned space = 0; space < FENCED_SPACES; space++) {
        const bool orders = flags >> space & 1;
        group->epochs[space] += orders && is_whole_group;
        for (unsigned i = 0; i < party->count; i++)
            party->items[i]->sub_epochs[space] += orders && !is_whole_group;
    }
    const Trail trail = trail_at(party->items[0]->trail, party->in->site);
    if (is_whole_group)
        group->barrier = passage_after(party->m->arena, group->barrier, trail);
    // To the rest of the group, a sub-group's barrier is no more than a fence.
    for (unsigned i = 0; i < party->count; i++)
        party->items[i]->fence =
            is_whole_group ? NULL : passage_after(party->m->arena, party->items[i]->fence, trail);
}

static Cell identity_of(BuiltinOp op, const Type *type) {
    const bool is_float = type->kind == TYPE_FLOAT;
    if (op == OP_MIN)
        return (Cell){.value = is_float ? (Scalar){.f = INFINITY} : scalar_highest(type)};
    if (op == OP_MAX)
        return (Cell){.value = is_float ? (Scalar){.f = -INFINITY} : scalar_lowest(type)};
    const int64_t identity = op == OP_AND ? -1 : op == OP_MUL || op == OP_ALL;
    return (Cell){.value = eval_convert(type_int(8, true), type, (Scalar){.i = identity})};
}

static void fold(const Party *party) {
    const Builtin *builtin = party->expr->builtin.builtin;
    const Type *type = party->in->type;
    Cell total = identity_of(builtin->op, type);
    total.marks =
        (type->kind == TYPE_FLOAT ? MARK_INEXACT : 0) | (builtin->flags & BUILTIN_SCANS ? MARK_ITEM_ID : 0);
    for (unsigned i = 0; i < party->count; i++) {
        const Cell before = total;
        total = combine_cells(builtin->op, type, total, operand_of(party, i, 0));
        *result_of(party, i) = builtin->flags & BUILTIN_EXCLUSIVE ? before : total;
    }
    if (!(builtin->flags & BUILTIN_SCANS))
        for (unsigned i = 0; i < party->count; i++)
            *result_of(party, i) = total;
}

static void broadcast(const Party *party) {
    const uint64_t *sizes = party->m->run->trial.launch.local_size;
    uint64_t source = 0;
    Marks marks = 0;
    for (unsigned index = MIN(party->in->list.count - 1, MAX_DIMENSIONS); index > 0; index--) {
        source = source * sizes[index - 1] + operand_of(party, 0, index).value.u;
        marks |= operand_of(party, 0, index).marks;
    }
    Cell value = source < party->count ? operand_of(party, (unsigned)source, 0) : (Cell){.marks = MARK_UNSET};
    value.marks |= marks;
    for (unsigned i = 0; i < party->count; i++)
        *result_of(party, i) = value;
}

static void share_values(const Party *party) {
    const BuiltinOp op = party->expr->builtin.builtin->op;
    const bool is_modelled =
        party->in->lanes == 1 && op != OP_OTHER && (op == OP_BROADCAST || party->in->list.count == 1);
    if (is_modelled && op == OP_BROADCAST)
        broadcast(party);
    else if (is_modelled)
        fold(party);
    else // Nothing is concluded from a value that is marked unset.
        for (unsigned i = 0; i < party->count; i++)
            for (unsigned lane = 0; lane < party->in->lanes; lane++)
                result_of(party, i)[lane] = (Cell){.marks = MARK_UNSET};
}

void collective_complete(Machine *m, Item *const *items, unsigned count) {
    const Instruction *in = items[0]->frame->next - 1;
    const Party party = {m, in, in->site->expr, items, count};
    const BuiltinKind kind = party.expr->builtin.builtin->kind;
    if (kind == BUILTIN_BARRIER || kind == BUILTIN_SUB_GROUP_BARRIER)
        pass_barrier(&party, kind == BUILTIN_BARRIER);
    else if (kind == BUILTIN_ASYNC_COPY)
        copies_start(m, items, in);
    else if (kind == BUILTIN_WAIT_EVENTS)
        copies_wait(m, items[0], in);
    else
        share_values(&party);
    for (unsigned i = 0; i < count; i++) {
        if (items[i]->state == ITEM_WAITS_FOR_GROUP)
            items[i]->decision = NULL;
        items[i]->state = ITEM_READY;
    }
}
