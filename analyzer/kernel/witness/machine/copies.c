// An asynchronous copy is made at once, and stays pending until its event is waited for. It races with what
// came before it like any work-item's access; after the wait, the whole group may use what it wrote.
#include "analyzer/kernel/witness/machine/machine.h"

enum { MAX_COPIED_BYTES = 1 << 17, MAX_PENDING_COPIES = 256, MAX_EVENTS = 64 };

// The elements on one side of a copy.
typedef struct {
    Cell start;
    uint64_t step; // In bytes.
} Side;

typedef struct {
    Action action;
    const Site *site;
    Side target, source;
    uint64_t count, size, event;
} PendingCopy;

static bool is_telling(Cell a, Cell b) {
    return a.value.u != b.value.u && !((a.marks | b.marks) & (MARK_UNSET | MARK_RACY));
}

static void check_agreement(Machine *m, Item *const *items, const Instruction *in, const Variable *array) {
    for (uint32_t i = 1; i < m->group_size; i++)
        for (unsigned k = 0; k + 1 < in->list.count; k++) {
            if (!is_telling(*call_argument(items[0], in, k), *call_argument(items[i], in, k)))
                continue;
            Incident *incident = incident_at(m, FAULT_COPY_MISMATCH, array, &(Touch){.site = in->site});
            if (incident)
                incident->memory.partner.item = items[i]->ids;
            return;
        }
}

static Cell element_of(const Side *side, uint64_t index) {
    return pointer_advance(side->start, (Cell){{.u = index}, MARK_ITEM_ID}, (int64_t)side->step);
}

static void become_copier(Machine *m, const Item *first) {
    Item *copier = arena_copy(m->arena, first, 1, sizeof *first);
    copier->is_copier = true;
    copier->sub_group = UINT32_MAX;
    m->item = copier;
}

void copies_start(Machine *m, Item *const *items, const Instruction *in) {
    const Type *pointer = in->site->expr->builtin.args[0]->type;
    const uint64_t size = pointer->element->size;
    const Cell count = *call_argument(items[0], in, 2);
    const Cell stride = in->list.count > 4 ? *call_argument(items[0], in, 3) : (Cell){.value.u = 1};
    const uint64_t shared_event = call_argument(items[0], in, in->list.count - 1)->value.u;
    const bool gathers = pointer->space == SPACE_LOCAL;
    const uint64_t most = MAX_COPIED_BYTES / MAX(size, sizeof(int64_t));
    become_copier(m, items[0]);
    const PendingCopy copy = {
        .action = machine_action(m, in->site, ACTION_WRITE),
        .site = in->site,
        .target = {*call_argument(items[0], in, 0), gathers ? size : size * stride.value.u},
        .source = {*call_argument(items[0], in, 1), gathers ? size * stride.value.u : size},
        .count = MIN(count.value.u, most),
        .size = size,
        .event = shared_event ? shared_event : m->run->steps,
    };
    m->run->is_approximate = true;
    m->run->steering |= count.marks | stride.marks;
    m->run->loop_tests |= count.marks;
    m->run->is_cut_short |= count.value.u > most;
    machine_cover(m, in->site);
    const Object *tile = program_object(m->program, (gathers ? copy.target : copy.source).start.value.u);
    if (tile && tile->variable)
        check_agreement(m, items, in, tile->variable);

    for (uint64_t i = 0; i < copy.count; i++) {
        Cell to = element_of(&copy.target, i);
        Cell from = element_of(&copy.source, i);
        (gathers ? &from : &to)->marks |= stride.marks;
        (gathers ? &to : &from)->marks |= count.marks & (MARK_DATA | MARK_RAW);
        machine_copy(m, in->site, to, from, pointer->element);
        m->run->steps += size;
    }
    m->copies = m->copies ? m->copies : arena_array(m->arena, sizeof(PendingCopy));
    if (m->copies->len < MAX_PENDING_COPIES)
        g_array_append_val(m->copies, copy);
    else
        m->run->is_cut_short = true;
    for (uint32_t i = 0; i < m->group_size; i++)
        items[i]->frame->cells[in->dst] = (Cell){.value.u = copy.event};
}

void copies_wait(Machine *m, Item *item, const Instruction *in) {
    const Cell count = *call_argument(item, in, 0);
    const Cell list = *call_argument(item, in, 1);
    const Type *event = in->site->expr->builtin.args[1]->type->element;
    m->pages->item = item->serial;
    m->run->steering |= count.marks | list.marks;
    for (uint64_t i = 0; m->copies && i < MIN(count.value.u, MAX_EVENTS); i++) {
        const Cell awaited = pages_load(m->pages, list.value.u + i * event->size, cell_type(event));
        for (unsigned k = m->copies->len; k-- > 0;)
            if (g_array_index(m->copies, PendingCopy, k).event == awaited.value.u)
                g_array_remove_index(m->copies, k);
    }
}

static bool meets(const PendingCopy *copy, const Side *side, const Touch *touch) {
    const Address start = side->start.value.u;
    const Address last = touch->address.value.u + touch->size - 1;
    if (address_object(start) != address_object(last) || last < start || copy->count == 0)
        return false;
    const uint64_t nearest = side->step ? MIN((last - start) / side->step, copy->count - 1) : 0;
    return start + nearest * side->step + copy->size > touch->address.value.u;
}

bool copies_check(Machine *m, const Object *object, const Touch *touch) {
    for (unsigned i = 0; i < m->copies->len; i++) {
        const PendingCopy *copy = &g_array_index(m->copies, PendingCopy, i);
        const bool meets_target = meets(copy, &copy->target, touch);
        if (!meets_target && !(action_writes(touch->kind) && meets(copy, &copy->source, touch)))
            continue;
        Incident *incident = incident_at(m, FAULT_COPY_IN_USE, object->variable, touch);
        if (incident && !incident->partner_site) {
            incident->partner_site = copy->site;
            incident->memory.partner = copy->action;
            incident->memory.partner.kind = meets_target ? ACTION_WRITE : ACTION_READ;
        }
        return true;
    }
    return false;
}

void copies_finish(Machine *m, bool has_ended) {
    for (unsigned i = 0; has_ended && m->copies && i < m->copies->len; i++) {
        const PendingCopy *copy = &g_array_index(m->copies, PendingCopy, i);
        const Object *target = program_object(m->program, copy->target.start.value.u);
        Incident *incident =
            target ? incident_at(m, FAULT_COPY_UNAWAITED, target->variable, &(Touch){.site = copy->site})
                   : NULL;
        if (incident)
            incident->memory.action = copy->action;
    }
    m->copies = NULL;
}
