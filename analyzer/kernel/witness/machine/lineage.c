#include "analyzer/kernel/witness/machine/lineage.h"

#include "analyzer/ir/eval.h"
#include "analyzer/kernel/witness/machine/numbers.h"

#include <string.h>

enum { MAX_STEPS = 12, MAX_COPIED_BYTES = 256 };

// A constant, such as a tree's padding, is no loss.
static const Marks MARKS_OF_CONTENT = MARK_DATA | MARKS_OF_IDS | MARK_ATOMIC;

typedef struct {
    uint64_t key;
    Strand *strand;
} Holding;

Lineage *lineage_new(Arena *arena) {
    const Lineage lineage = {.pools = arena_ptr_array(arena),
                             .memory = arena_hash_table(arena, g_int64_hash, g_int64_equal)};
    return arena_copy(arena, &lineage, 1, sizeof lineage);
}

static Pool *pool_of(Machine *m, const Object *object) {
    GPtrArray *pools = m->lineage->pools;
    for (unsigned i = 0; i < pools->len; i++)
        if (((Pool *)pools->pdata[i])->object == object)
            return pools->pdata[i];
    const Pool pool = {.object = object,
                       .strands = arena_ptr_array(m->arena),
                       .slots = arena_ptr_array(m->arena),
                       .results = arena_ptr_array(m->arena),
                       .steps = arena_ptr_array(m->arena)};
    g_ptr_array_add(pools, arena_copy(m->arena, &pool, 1, sizeof pool));
    return pools->pdata[pools->len - 1];
}

static Strand *add_strand(Machine *m, Strand strand) {
    Strand *added = arena_copy(m->arena, &strand, 1, sizeof strand);
    g_ptr_array_add(strand.pool->strands, added);
    return added;
}

// The slot or the combination that `strand` is a function of.
static Strand *core_of(Strand *strand) {
    while (strand->inputs[0] && !strand->inputs[1])
        strand = strand->inputs[0];
    return strand;
}

static bool is_combined(Strand *strand) {
    const Strand *core = core_of(strand);
    return !strand->is_private_copy && (core->inputs[1] || core->rivals);
}

static void consume(Strand *strand) {
    Strand *core = strand && !strand->is_private_copy ? core_of(strand) : NULL;
    if (core && !core->is_result) {
        core->is_result = true;
        g_ptr_array_add(core->pool->results, core);
    }
}

static Strand *derive(Machine *m, Strand *input) {
    if (!input || (input->inputs[0] && !input->inputs[1] && !input->is_private_copy))
        return input;
    return add_strand(m, (Strand){input->pool, {input}, .is_private_copy = input->is_private_copy});
}

static void note_step(Machine *m, Pool *pool) {
    const Site *read = m->lineage->last_read;
    if (read && pool->steps->len == 0)
        pool->first_step = machine_action(m, read, ACTION_READ);
    if (read && pool->steps->len < MAX_STEPS && !g_ptr_array_find(pool->steps, read, NULL))
        g_ptr_array_add(pool->steps, (void *)read);
    pool->first_combiner = pool->first_combiner ? pool->first_combiner : m->item;
    pool->is_shared_work |= pool->first_combiner != m->item;
}

static void add_rival(Machine *m, Strand *strand, Strand *other) {
    const Rival rival = {core_of(other), core_of(strand)->rivals};
    core_of(strand)->rivals = arena_copy(m->arena, &rival, 1, sizeof rival);
}

// The truth of a comparison has no strand: the values themselves take each other in.
static void compare(Machine *m, Strand *a, Strand *b) {
    if (a && b && a->pool == b->pool) {
        add_rival(m, a, b);
        add_rival(m, b, a);
        note_step(m, a->pool);
        return;
    }
    consume(a && is_combined(a) ? a : NULL);
    consume(b && is_combined(b) ? b : NULL);
}

// As in `x - mean` or `x / total`.
static bool applies_result(Operation operation, Strand *total, Strand *element) {
    return operation != BY_BUILTIN && operation != BY_OPERATOR(BINARY_ADD) && is_combined(total) &&
           !is_combined(element) && core_of(total)->operation != operation;
}

static Strand *combine(Machine *m, Operation operation, Strand *a, Strand *b) {
    if (!a || !b)
        return operation == BY_OPERATOR(BINARY_ADD) ? (a ? a : b) : derive(m, a ? a : b);
    if (a->pool != b->pool || applies_result(operation, a, b) || applies_result(operation, b, a)) {
        consume(a);
        consume(b);
        return NULL;
    }
    if (core_of(a) == core_of(b) && operation != BY_OPERATOR(BINARY_ADD))
        return derive(m, a);
    const Decision *latest = m->item->decision;
    a->pool->is_irregular |= latest && (latest->condition & MARK_DATA);
    note_step(m, a->pool);
    return add_strand(m, (Strand){a->pool, {a, b}, .operation = operation});
}

static uint64_t key_of(const Machine *m, const Object *object, Address address) {
    return scramble(scramble(0, address), object->space == SPACE_PRIVATE ? m->item->serial : 0);
}

static bool is_followed(const Object *object) {
    return object && (object->space == SPACE_LOCAL || object->space == SPACE_PRIVATE);
}

static Strand *load(Machine *m, const Site *site, Address address) {
    const Object *object = program_object(m->program, address);
    if (!is_followed(object))
        return NULL;
    const uint64_t key = key_of(m, object, address);
    const Holding *holding = g_hash_table_lookup(m->lineage->memory, &key);
    if (object->space == SPACE_LOCAL)
        m->lineage->last_read = site;
    return holding ? holding->strand : NULL;
}

static void hold(Machine *m, uint64_t key, Strand *strand) {
    Holding *holding = g_hash_table_lookup(m->lineage->memory, &key);
    if (holding)
        holding->strand = strand;
    else if (strand)
        g_hash_table_add(m->lineage->memory,
                         arena_copy(m->arena, &(Holding){key, strand}, 1, sizeof(Holding)));
}

// What comes from outside the array fills a new slot, and `*strand` becomes its work-item's copy of that.
static Strand *enter_pool(Machine *m, Pool *pool, const Site *site, Address address, Marks marks,
                          Strand **strand) {
    if (*strand && (*strand)->pool == pool && !(*strand)->is_private_copy) {
        pool->feeds_back |= is_combined(*strand);
        return *strand;
    }
    if (*strand && (*strand)->pool == pool)
        return core_of(*strand);
    consume(*strand);
    if (!site || !(marks & MARKS_OF_CONTENT))
        return NULL;
    Strand *slot =
        add_strand(m, (Strand){pool, .site = site, .item = m->item, .offset = address_offset(address)});
    g_ptr_array_add(pool->slots, slot);
    *strand = add_strand(m, (Strand){pool, {slot}, .is_private_copy = true});
    return slot;
}

static void store(Machine *m, const Site *site, Address address, Marks marks, Strand **strand) {
    const Object *object = program_object(m->program, address);
    if (!is_followed(object))
        consume(*strand);
    else if (object->space == SPACE_LOCAL)
        hold(m, key_of(m, object, address), enter_pool(m, pool_of(m, object), site, address, marks, strand));
    else
        hold(m, key_of(m, object, address), *strand);
}

typedef struct {
    Machine *m;
    const Site *site;
    Address to, from;
} Copying;

static void copy_member(const Type *number, uint64_t offset, void *data) {
    const Copying *copying = data;
    Machine *m = copying->m;
    const Address from = copying->from + offset;
    Strand *strand = load(m, copying->site, from);
    store(m, copying->site, copying->to + offset, pages_load(m->pages, from, number).marks, &strand);
}

static void give_up(Machine *m, Address address) {
    const Object *object = program_object(m->program, address);
    if (object && object->space == SPACE_LOCAL)
        pool_of(m, object)->is_irregular = true;
}

static void follow_memory(Machine *m, const Frame *frame, const Instruction *in) {
    Strand **strands = frame->strands;
    const Address address = frame->cells[in->a].value.u;
    if (in->code == CODE_COPY && in->type->size > MAX_COPIED_BYTES) {
        give_up(m, address);
        give_up(m, frame->cells[in->b].value.u);
    } else if (in->code == CODE_COPY) {
        visit_numbers(in->type, 0, copy_member,
                      &(Copying){m, in->site, address, frame->cells[in->b].value.u});
    }
    for (unsigned i = 0; i < in->lanes; i++) {
        if (in->code == CODE_STORE) {
            store(m, in->site, address + i * in->type->size, frame->cells[in->b + i].marks,
                  &strands[in->b + i]);
            continue;
        }
        // A tree may hold indices, and compare what they lead to.
        Strand *held = load(m, in->site, address + i * in->type->size);
        strands[in->dst + i] = held ? held : derive(m, strands[in->a]);
    }
    if (in->code != CODE_LOAD || strands[in->dst] == NULL || strands[in->a] == NULL ||
        strands[in->dst]->pool != strands[in->a]->pool)
        consume(strands[in->a]);
}

static void follow_builtin(Machine *m, const Frame *frame, const Instruction *in) {
    const Expr *call = in->site->expr;
    const Builtin *builtin = call->builtin.builtin;
    const bool is_by_lane = builtin->kind == BUILTIN_PURE && !(builtin->flags & BUILTIN_MIXES_LANES);
    Strand **result = &frame->strands[in->dst];
    memset((void *)result, 0, in->lanes * sizeof *result);
    for (unsigned k = 0; k < in->list.count; k++) {
        const Type *type = call->builtin.args[k]->type;
        Strand **argument = &frame->strands[in->list.items[k]];
        if (type->kind == TYPE_POINTER)
            give_up(m, frame->cells[in->list.items[k]].value.u);
        for (unsigned i = 0; i < type_lane_count(type); i++) {
            if (!is_by_lane || i >= in->lanes || type_lane_count(type) != in->lanes)
                consume(argument[i]);
            else if (argument[i])
                result[i] = combine(m, BY_BUILTIN, result[i], argument[i]);
        }
    }
}

static void follow_binary(Machine *m, Strand **strands, const Instruction *in) {
    for (unsigned i = 0; i < in->lanes; i++) {
        Strand *a = strands[in->a + i];
        Strand *b = strands[in->b + i];
        const bool is_test = binary_is_comparison(in->operation);
        if (is_test && (a || b))
            compare(m, a, b);
        strands[in->dst + i] = is_test || (!a && !b) ? NULL : combine(m, BY_OPERATOR(in->operation), a, b);
    }
}

static void move(Strand **to, Strand *const *from, unsigned count) {
    memmove((void *)to, (const void *)from, count * sizeof *to);
}

static void follow_call(const Frame *caller, const Frame *callee, Machine *m, const Instruction *in) {
    const Function *function = in->site->expr->call.function;
    const Routine *routine = program_routine(m->program, function);
    for (unsigned i = 0; i < function->param_count; i++)
        move(&callee->strands[routine->params[i]], &caller->strands[in->list.items[i]],
             type_lane_count(function->variables[i]->type));
}

static void follow_lanes(Machine *m, const Frame *frame, const Instruction *in) {
    Strand **strands = frame->strands;
    for (unsigned i = 0; i < MAX(in->lanes, 1); i++) {
        Strand **result = &strands[in->dst + i];
        if (in->code == CODE_SPLAT)
            *result = strands[in->a];
        else if (in->code == CODE_UNARY)
            *result = derive(m, strands[in->a + i]);
        else if (in->code == CODE_PICK)
            *result = frame->cells[in->a + i].value.i < 0 ? strands[in->b + i] : *result;
        else if (in->code == CODE_REINTERPRET)
            *result = strands[in->a + i * type_lane_count(in->type) / in->lanes];
        else
            *result = NULL;
    }
}

void lineage_follow(Machine *m, Frame *frame, const Instruction *in) {
    Strand **strands = frame->strands;
    switch (in->code) {
    case CODE_CONSTANT:
        strands[in->dst] = NULL;
        break;
    case CODE_UNSET:
    case CODE_SPLAT:
    case CODE_UNARY:
    case CODE_PICK:
    case CODE_REINTERPRET:
        follow_lanes(m, frame, in);
        break;
    case CODE_MOVE:
    case CODE_CONVERT:
        move(strands + in->dst, strands + in->a, in->lanes);
        break;
    case CODE_BINARY:
        follow_binary(m, strands, in);
        break;
    case CODE_INDEX:
        strands[in->dst] = strands[in->b] ? strands[in->b] : strands[in->a];
        break;
    case CODE_OFFSET:
        strands[in->dst] = strands[in->a];
        break;
    case CODE_LOAD:
    case CODE_STORE:
    case CODE_COPY:
        follow_memory(m, frame, in);
        break;
    case CODE_BRANCH:
    case CODE_SWITCH:
        consume(strands[in->a]);
        break;
    case CODE_CALL:
        if (m->item->frame != frame)
            follow_call(frame, m->item->frame, m, in);
        break;
    case CODE_BUILTIN:
        follow_builtin(m, frame, in);
        break;
    case CODE_RETURN:
        if (frame->caller)
            move(frame->caller->strands + frame->caller->next[-1].dst, strands + in->a, in->lanes);
        break;
    case CODE_READ:
    case CODE_ADVANCE:
    case CODE_CLEAR:
    case CODE_FORGET:
    case CODE_JUMP:
    case CODE_JOIN:
    case CODE_ITERATE:
    case CODE_LEAVE:
    case CODE_STOP:
        break;
    }
}
