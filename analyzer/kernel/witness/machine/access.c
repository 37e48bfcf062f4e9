// Loads, stores and copies: their bounds, their marks, and who is told of them.
#include "analyzer/kernel/witness/machine/machine.h"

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

static void note_reach(Machine *m, Reach *reach, const Touch *touch) {
    const int64_t offset = address_offset(touch->address.value.u);
    if (!marks_arguments(m->item->settings) && !(m->item->settings & MARKS_UNCERTAIN)) {
        if (!reach->write.expr && action_writes(touch->kind))
            reach->write = machine_action(m, touch->site, touch->kind);
        if (!reach->read.expr && touch->kind != ACTION_WRITE)
            reach->read = machine_action(m, touch->site, touch->kind);
    }
    const Marks marks = touch->address.marks;
    if (!(marks & MARKS_UNCERTAIN) && !marks_arguments(marks) && offset >= 0 &&
        offset + touch->size > reach->offset + reach->size)
        *reach = (Reach){reach->read, reach->write, machine_action(m, touch->site, touch->kind),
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
    if (object->space == SPACE_LOCAL) {
        ArrayUse *use = array_use(m, touch->address.value.u);
        use->addresses |= touch->address.marks;
        use->last_writer = touch->kind == ACTION_WRITE ? m->pages->group : use->last_writer;
    }
    if (object->is_buffer && object->space != SPACE_PRIVATE) {
        uint64_t *reach = &m->reach[object->variable->index];
        *reach = offset < 0 ? *reach : MAX(*reach, offset + touch->size);
        if (m->run->reaches && touch->site)
            note_reach(m, &m->run->reaches[object->variable->index], touch);
        return object;
    }
    m->run->has_data_index |= (touch->address.marks & (MARK_DATA | MARK_RAW)) == MARK_DATA;
    if (offset >= 0 && offset + touch->size <= object->type->size)
        return object;
    m->run->is_approximate = true;
    m->run->overruns |= !(touch->address.marks & MARKS_UNCERTAIN);
    note_overrun(m, object, touch);
    return NULL;
}

// Returns MARK_RACY if the access races.
static Marks watch(Machine *m, const Object *object, const Touch *touch) {
    if (!touch->site || touch->is_update)
        return 0;
    m->run->is_approximate |= is_shared(object) && object->is_read_only && action_writes(touch->kind);
    const bool is_watched = is_shared(object) && !object->is_read_only;
    const bool meets_copy = is_watched && m->copies && copies_check(m, object, touch);
    if (!is_watched || !m->run->trial.watch.races) {
        machine_cover(m, touch->site);
        return meets_copy ? MARK_RACY : 0;
    }
    m->run->addresses |= touch->address.marks;
    m->run->steps += STEPS_OF_SHARED_ACCESS;

    const bool is_unset = (touch->value.marks & (MARK_UNSET | MARK_SHARED)) == MARK_UNSET;
    if (is_unset && !action_writes(touch->kind))
        g_array_append_val(m->unset_reads, ((UnsetRead){touch->site, touch->address.value.u}));
    return shadow_touch(m, object, touch) || meets_copy ? MARK_RACY : 0;
}

// Chosen data is as good at one address as at another; a table's entry depends on its index.
static Marks marks_from_address(const Object *object, Marks address) {
    const bool varies = address & (MARKS_OF_IDS | MARK_OWN_DATA);
    if (object->is_buffer && object->space != SPACE_LOCAL)
        return (address & (MARKS_UNCERTAIN | MARKS_OF_INCIDENTS)) | (varies ? MARK_OWN_DATA : 0);
    return address & ~(MARKS_OF_IDS | MARK_CURSOR | MARK_ADDRESS);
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
    for (unsigned i = 0; i < lanes; i++) {
        if (cells[i].marks & MARK_BLANK)
            cells[i].marks = note_blank_read(m, object, &touch);
        cells[i].marks |= marks;
    }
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
    if ((touch.address.marks & MARK_DATA) && !(cells[0].marks & MARK_UNSET) && touch.kind == ACTION_WRITE)
        array_use(m, touch.address.value.u)->is_scattered_to = true;
    // Kernels often leave a vector's later lanes unset, when they have no use for them.
    if (object->space == SPACE_GLOBAL)
        note_effect(m, touch.site, touch.address.marks | cells[0].marks);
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
    const bool is_blank = pages_is_blank(m->pages, from.value.u, type->size);
    const Marks marks = (is_blank ? note_blank_read(m, source, &read) : 0) | watch(m, source, &read) |
                        marks_from_address(source, from.marks) | marks_of_store(target);
    write.value = pages_copy(m->pages, to.value.u, from.value.u, type, marks);
    if (target->space == SPACE_GLOBAL)
        note_effect(m, site, to.marks | write.value.marks);
    watch(m, target, &write);
}
