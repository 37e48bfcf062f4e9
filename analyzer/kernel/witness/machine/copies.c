// An asynchronous copy is made at once, and stays pending until its event is waited for. It races with what
// came before it like any work-item's access; after the wait, the whole group may use what it wrote.
#include "analyzer/kernel/witness/machine/machine.h"

enum { MAX_COPIED_BYTES = 1 << 17, MAX_PENDING_COPIES = 256, MAX_EVENTS = 64 };

// The elements on one side of a copy.
typedef struct {
    TaintedScalar start;
    uint64_t step; // In bytes.
} CopySide;

typedef struct {
    Action action;
    const Site *site;
    CopySide target, source;
    uint64_t count, size, event;
} IssuedCopy;

static bool is_telling(TaintedScalar a, TaintedScalar b) {
    return a.value.u != b.value.u && !((a.taint | b.taint) & (TAINT_UNSET | TAINT_RACY));
}

static void check_agreement(WitnessMachine *m, Item *const *items, const Instruction *in,
                            const Variable *array) {
    for (uint32_t i = 1; i < m->group_size; i++)
        for (unsigned k = 0; k + 1 < in->list.count; k++) {
            if (!is_telling(*call_argument(items[0], in, k), *call_argument(items[i], in, k)))
                continue;
            MemoryCandidate *candidate =
                memory_candidate_at(m, FAULT_COPY_MISMATCH, array, &(MemoryAccess){.site = in->site});
            if (candidate)
                candidate->memory.partner.item = items[i]->ids;
            return;
        }
}

static TaintedScalar element_of(const CopySide *side, uint64_t index) {
    return pointer_advance(side->start, (TaintedScalar){{.u = index}, TAINT_ITEM_ID}, (int64_t)side->step);
}

static void become_copier(WitnessMachine *m, const Item *first) {
    Item *copier = arena_copy(m->arena, first, 1, sizeof *first);
    copier->is_copier = true;
    copier->sub_group = UINT32_MAX;
    m->item = copier;
}

void copies_start(WitnessMachine *m, Item *const *items, const Instruction *in) {
    const Type *pointer = in->site->expr->builtin.args[0]->type;
    const uint64_t size = pointer->element->size;
    const TaintedScalar count = *call_argument(items[0], in, 2);
    const TaintedScalar stride =
        in->list.count > 4 ? *call_argument(items[0], in, 3) : (TaintedScalar){.value.u = 1};
    const uint64_t shared_event = call_argument(items[0], in, in->list.count - 1)->value.u;
    const bool gathers = pointer->space == SPACE_LOCAL;
    const uint64_t most = MAX_COPIED_BYTES / MAX(size, sizeof(int64_t));
    become_copier(m, items[0]);
    const IssuedCopy copy = {
        .action = machine_action(m, in->site, ACTION_WRITE),
        .site = in->site,
        .target = {*call_argument(items[0], in, 0), gathers ? size : size * stride.value.u},
        .source = {*call_argument(items[0], in, 1), gathers ? size * stride.value.u : size},
        .count = MIN(count.value.u, most),
        .size = size,
        .event = shared_event ? shared_event : m->run->steps,
    };
    m->run->is_approximate = true;
    m->run->steering |= count.taint | stride.taint;
    m->run->loop_tests |= count.taint;
    m->run->is_cut_short |= count.value.u > most;
    machine_cover(m, in->site);
    const Allocation *tile =
        bytecode_object(m->bytecode, (gathers ? copy.target : copy.source).start.value.u);
    if (tile && tile->variable)
        check_agreement(m, items, in, tile->variable);

    for (uint64_t i = 0; i < copy.count; i++) {
        TaintedScalar to = element_of(&copy.target, i);
        TaintedScalar from = element_of(&copy.source, i);
        (gathers ? &from : &to)->taint |= stride.taint;
        (gathers ? &to : &from)->taint |= count.taint & (TAINT_DATA | TAINT_UNBOUNDED);
        machine_copy(m, in->site, to, from, pointer->element);
        m->run->steps += size;
    }
    m->copies = m->copies ? m->copies : arena_array(m->arena, sizeof(IssuedCopy));
    if (m->copies->len < MAX_PENDING_COPIES)
        g_array_append_val(m->copies, copy);
    else
        m->run->is_cut_short = true;
    for (uint32_t i = 0; i < m->group_size; i++)
        items[i]->frame->cells[in->dst] = (TaintedScalar){.value.u = copy.event};
}

void copies_wait(WitnessMachine *m, Item *item, const Instruction *in) {
    const TaintedScalar count = *call_argument(item, in, 0);
    const TaintedScalar list = *call_argument(item, in, 1);
    const Type *event = in->site->expr->builtin.args[1]->type->element;
    m->pages->item = item->serial;
    m->run->steering |= count.taint | list.taint;
    for (uint64_t i = 0; m->copies && i < MIN(count.value.u, MAX_EVENTS); i++) {
        const TaintedScalar awaited = pages_load(m->pages, list.value.u + i * event->size, cell_type(event));
        for (unsigned k = m->copies->len; k-- > 0;)
            if (g_array_index(m->copies, IssuedCopy, k).event == awaited.value.u)
                g_array_remove_index(m->copies, k);
    }
}

static bool meets(const IssuedCopy *copy, const CopySide *side, const MemoryAccess *access) {
    const Address start = side->start.value.u;
    const Address last = access->address.value.u + access->size - 1;
    if (address_object(start) != address_object(last) || last < start || copy->count == 0)
        return false;
    const uint64_t nearest = side->step ? MIN((last - start) / side->step, copy->count - 1) : 0;
    return start + nearest * side->step + copy->size > access->address.value.u;
}

bool copies_check(WitnessMachine *m, const Allocation *object, const MemoryAccess *access) {
    for (unsigned i = 0; i < m->copies->len; i++) {
        const IssuedCopy *copy = &g_array_index(m->copies, IssuedCopy, i);
        const bool meets_target = meets(copy, &copy->target, access);
        if (!meets_target && !(action_writes(access->kind) && meets(copy, &copy->source, access)))
            continue;
        MemoryCandidate *candidate = memory_candidate_at(m, FAULT_COPY_IN_USE, object->variable, access);
        if (candidate && !candidate->partner_site) {
            candidate->partner_site = copy->site;
            candidate->memory.partner = copy->action;
            candidate->memory.partner.kind = meets_target ? ACTION_WRITE : ACTION_READ;
        }
        return true;
    }
    return false;
}

void copies_finish(WitnessMachine *m, bool has_ended) {
    for (unsigned i = 0; has_ended && m->copies && i < m->copies->len; i++) {
        const IssuedCopy *copy = &g_array_index(m->copies, IssuedCopy, i);
        const Allocation *target = bytecode_object(m->bytecode, copy->target.start.value.u);
        MemoryCandidate *candidate = target ? memory_candidate_at(m, FAULT_COPY_UNAWAITED, target->variable,
                                                                  &(MemoryAccess){.site = copy->site})
                                            : NULL;
        if (candidate)
            candidate->memory.action = copy->action;
    }
    m->copies = NULL;
}
