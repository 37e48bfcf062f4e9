#include "analyzer/kernel/witness/machine.h"

// What an access costs in the budget, beside the step of its instruction.
enum { STEPS_OF_SHARED_ACCESS = 6 };

Coverage *machine_coverage(Machine *m, const Site *site) {
    GArray *coverage = m->run->coverage;
    if (site->id >= coverage->len)
        g_array_set_size(coverage, m->program->site_count);
    return &g_array_index(coverage, Coverage, site->id);
}

Spread items_spread(const WorkItem *a, const WorkItem *b) {
    Spread spread = 0;
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        spread |= (Spread)(a->local_id[d] != b->local_id[d]) << d | (Spread)(a->group_id[d] != b->group_id[d])
                                                                        << (MAX_DIMENSIONS + d);
    return spread;
}

bool machine_cover(Machine *m, const Site *site) {
    Coverage *coverage = machine_coverage(m, site);
    Item *item = m->item;
    if (!coverage->is_reached)
        coverage->first_item = item->ids;
    coverage->is_reached = true;

    // The sites of one kernel may outnumber the bits, which then only overstates the repeats.
    uint64_t *word = &item->visited[site->id / 64 % G_N_ELEMENTS(item->visited)];
    const uint64_t bit = 1ULL << site->id % 64;
    const bool is_repeat = *word & bit;
    *word |= bit;
    coverage->repeats |= is_repeat;
    if (!is_repeat)
        coverage->spread |= items_spread(&coverage->first_item, &item->ids);
    return is_repeat;
}

Cell pointer_advance(Cell base, Cell count, int64_t size) {
    const Address moved = base.value.u + count.value.u * (uint64_t)size;
    const bool strays = address_object(moved) != address_object(base.value.u);
    return (Cell){{.u = strays ? 0 : moved}, base.marks | count.marks};
}

static bool is_shared(const Object *object) {
    return object->space == SPACE_LOCAL || object->space == SPACE_GLOBAL;
}

static Action action_of(const Machine *m, const Touch *touch) {
    const Trail trail = trail_at(m->item->trail, touch->site);
    Action action = trail_action(m->program->arena, &trail, &m->item->ids);
    action.kind = touch->kind;
    return action;
}

static void note_reach(Machine *m, Reach *reach, const Touch *touch) {
    const int64_t offset = address_offset(touch->address.value.u);
    if (!marks_arguments(m->item->settings) && !(m->item->settings & MARKS_UNCERTAIN)) {
        if (!reach->write.expr && action_writes(touch->kind))
            reach->write = action_of(m, touch);
        if (!reach->read.expr && touch->kind != ACTION_WRITE)
            reach->read = action_of(m, touch);
    }
    const Marks marks = touch->address.marks;
    if (!(marks & MARKS_UNCERTAIN) && !marks_arguments(marks) && offset >= 0 &&
        offset + touch->size > reach->offset + reach->size)
        *reach = (Reach){reach->read, reach->write, action_of(m, touch),
                         offset,      touch->size,  marks | m->item->tests};
}

// The object that the access lies in, or NULL if it passes the end of one or has a stray pointer.
static const Object *check_bounds(Machine *m, const Touch *touch) {
    const Object *object = program_object(m->program, touch->address.value.u);
    const int64_t offset = address_offset(touch->address.value.u);
    m->run->steering |= touch->address.marks;
    if (!object) {
        m->run->is_approximate = true;
        return NULL;
    }
    if (object->is_buffer && object->space != SPACE_PRIVATE) {
        uint64_t *reach = &m->reach[object->variable->index];
        *reach = offset < 0 ? *reach : MAX(*reach, offset + touch->size);
        if (m->run->reaches && touch->site)
            note_reach(m, &m->run->reaches[object->variable->index], touch);
        return object;
    }
    if (offset >= 0 && offset + touch->size <= object->type->size)
        return object;
    m->run->is_approximate = true;
    m->run->overruns |= !(touch->address.marks & MARKS_UNCERTAIN);
    return NULL;
}

// Returns MARK_RACY if the access races.
static Marks watch(Machine *m, const Object *object, const Touch *touch) {
    if (!touch->site || !is_shared(object))
        return 0;
    if (object->is_read_only) {
        m->run->is_approximate |= action_writes(touch->kind);
        return 0;
    }
    m->run->addresses |= touch->address.marks;
    m->run->steps += STEPS_OF_SHARED_ACCESS;

    const bool is_unset = (touch->value.marks & (MARK_UNSET | MARK_SHARED)) == MARK_UNSET;
    if (is_unset && !action_writes(touch->kind))
        g_array_append_val(m->unset_reads, ((UnsetRead){touch->site, touch->address.value.u}));
    if (m->run->trial.watch.races)
        return shadow_touch(m, object, touch) ? MARK_RACY : 0;
    return 0;
}

// Chosen data is as good at one address as at another; a table's entry depends on its index.
static Marks marks_from_address(const Object *object, Marks address) {
    const bool varies = address & (MARK_ITEM_ID | MARK_GROUP_ID | MARK_OWN_DATA);
    if (object->is_buffer && object->space != SPACE_LOCAL)
        return (address & MARKS_UNCERTAIN) | (varies ? MARK_OWN_DATA : 0);
    return address & ~(Marks)(MARK_ITEM_ID | MARK_GROUP_ID | MARK_CURSOR);
}

static Marks marks_of_store(const Object *object) {
    return is_shared(object) ? MARK_SHARED : 0;
}

static Cell digest(const Cell *cells, unsigned lanes) {
    Cell summary = {0};
    for (unsigned i = 0; i < lanes; i++)
        summary = (Cell){{.u = scramble(summary.value.u, cells[i].value.u)}, summary.marks | cells[i].marks};
    return summary;
}

void machine_load(Machine *m, Touch touch, const Type *type, Cell *cells) {
    const unsigned lanes = (unsigned)(touch.size / type->size);
    const Object *object = check_bounds(m, &touch);
    m->run->steps += lanes;
    for (unsigned i = 0; i < lanes; i++)
        cells[i] = object ? pages_load(m->pages, touch.address.value.u + i * type->size, type)
                          : (Cell){.marks = MARK_UNSET};
    if (!object)
        return;
    touch.value = digest(cells, lanes);
    const Marks marks = watch(m, object, &touch) | marks_from_address(object, touch.address.marks);
    for (unsigned i = 0; i < lanes; i++)
        cells[i].marks |= marks;
}

void machine_store(Machine *m, Touch touch, const Type *type, const Cell *cells) {
    const unsigned lanes = (unsigned)(touch.size / type->size);
    const Object *object = check_bounds(m, &touch);
    m->run->steps += lanes;
    if (!object)
        return;
    for (unsigned i = 0; i < lanes; i++)
        pages_store(m->pages, touch.address.value.u + i * type->size, type,
                    (Cell){cells[i].value, cells[i].marks | marks_of_store(object)});
    touch.value = digest(cells, lanes);
    watch(m, object, &touch);
}

void machine_copy(Machine *m, const Site *site, Cell to, Cell from, const Type *type) {
    Touch read = {.site = site, .address = from, .size = type->size, .kind = ACTION_READ};
    Touch write = {.site = site, .address = to, .size = type->size, .kind = ACTION_WRITE};
    const Object *source = check_bounds(m, &read);
    const Object *target = check_bounds(m, &write);
    if (!source || !target)
        return;
    const Marks marks =
        watch(m, source, &read) | marks_from_address(source, from.marks) | marks_of_store(target);
    write.value = pages_copy(m->pages, to.value.u, from.value.u, type, marks);
    watch(m, target, &write);
}
