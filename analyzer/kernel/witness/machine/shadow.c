// Each granule of shared memory lists the sites that touched it. For each site it keeps enough accesses to
// name a partner for any later one, so every pair of sites that conflicts is found, whatever the order.
#include "analyzer/kernel/witness/machine/machine.h"

// Past these a run misses some pairs, and counts as cut short.
enum { MAX_CONFLICTS = 400, MAX_SITES_IN_GRANULE = 48 };
enum { STEPS_OF_MEETING = 2 };

typedef struct {
    Touch touch;
    Trail trail;
    const Item *item;
    const Passage *barrier, *fence;
    uint32_t epoch, sub_epoch;
    uint64_t step;
    bool is_repeat, has_acquired;
    bool follows_own_read, follows_own_write; // Of the same bytes, since the last barrier.
} Visit;

struct ShadowEntry {
    ShadowEntry *next;
    uint8_t bytes; // A bit for each byte of the granule.
    const Visit *latest;
    const Visit *neighbour; // Of another work-item, in the group and epoch of `latest`.
    const Visit *outsider;  // Of another sub-group, likewise.
    const Visit *stranger;  // Of an earlier group.
};

// Two visits to the same bytes, in the order in which they ran.
typedef struct {
    const Object *object;
    const Visit *earlier, *later;
} Meeting;

static unsigned fenced_space(const Object *object) {
    if (object->type->kind == TYPE_IMAGE)
        return FENCED_SPACE_IMAGE;
    return object->space == SPACE_LOCAL ? FENCED_SPACE_LOCAL : FENCED_SPACE_GLOBAL;
}

static bool in_one_epoch(const Visit *a, const Visit *b) {
    return a->item->group == b->item->group && a->epoch == b->epoch;
}

static bool are_unordered_in_group(const Visit *a, const Visit *b) {
    return a && !a->item->is_copier && a->item != b->item && in_one_epoch(a, b) &&
           (a->item->sub_group != b->item->sub_group || a->sub_epoch == b->sub_epoch);
}

static uint32_t passage_count(const Passage *passage) {
    return passage ? passage->count : 0;
}

// A barrier or fence that lies between two accesses, of which `a` ran first.
static const Passage *separator_of(const Visit *a, const Visit *b) {
    if (a->item->group != b->item->group)
        return NULL;
    if (a->barrier != b->barrier)
        return b->barrier;
    if (passage_count(a->fence) != passage_count(b->fence))
        return passage_count(a->fence) > passage_count(b->fence) ? a->fence : b->fence;
    // A fence that only the first work-item passes, as in `if (is_leader) { x = ...; mem_fence(...); }`.
    const Passage *since = a->item->fence;
    return since && since != a->fence && trails_part(&since->trail, &b->trail).order < 0 ? since : NULL;
}

static bool is_data_update(const Visit *visit) {
    const Touch *touch = &visit->touch;
    return touch->kind == ACTION_WRITE && visit->follows_own_read &&
           (touch->address.marks & (MARK_DATA | MARK_OWN_DATA | MARK_CURSOR)) ==
               (MARK_DATA | MARK_OWN_DATA) &&
           (touch->value.marks & (MARK_DATA | MARK_SHARED | MARK_UNSET));
}

static bool in_one_statement(const Visit *a, const Visit *b) {
    if (a->trail.site->stmt != b->trail.site->stmt)
        return false;
    if (!a->trail.outer || !b->trail.outer)
        return a->trail.outer == b->trail.outer;
    return a->trail.depth == b->trail.depth && trails_part(a->trail.outer, b->trail.outer).order == 0;
}

static FaultKind classify(const Visit *a, const Visit *b) {
    if (a->item->group != b->item->group || in_one_statement(a, b))
        return FAULT_DATA_RACE;
    if (separator_of(a, b))
        return FAULT_FENCE_MISMATCH;
    const bool is_one_update =
        a->touch.site->stmt == b->touch.site->stmt && (is_data_update(a) || is_data_update(b));
    return is_one_update ? FAULT_DATA_RACE : FAULT_MISSING_BARRIER;
}

// The first work-item went on to an atomic store, and the second had branched on an atomic's result.
static bool may_be_ordered_by_atomics(const Visit *earlier, const Visit *later) {
    if (action_is_atomic(earlier->touch.kind) || action_is_atomic(later->touch.kind))
        return false;
    const Item *first = earlier->item;
    const bool is_other_group = first->group != later->item->group;
    // Chosen data may have started a counter so that the group which should come last came first.
    if (is_other_group && earlier->has_acquired)
        return true;
    return later->has_acquired &&
           (is_other_group ? first->group->last_atomic : first->last_atomic) > earlier->step;
}

// Whether an access at an index from data is at fault for any data that its author could have meant.
static bool is_liable(const Machine *m, const Meeting *meeting, const Visit *visit, const Visit *other) {
    const Marks address = visit->touch.address.marks;
    if (!(address & MARK_DATA))
        return true;
    // An id beside the data marks out a work-item's own slice, which only data out of range would leave.
    const bool has_id = address & MARKS_OF_IDS;
    const bool is_equal_data = m->run->trial.data.kind == DATA_ONES || m->run->trial.data.kind == DATA_ZEROS;
    if (has_id && (!is_equal_data || visit->item->group != other->item->group))
        return false;
    const bool is_local = meeting->object->space == SPACE_LOCAL;
    if (visit->touch.kind != ACTION_WRITE)
        return is_local || (address & (MARK_OWN_DATA | MARK_CURSOR)) == MARK_OWN_DATA;
    return is_data_update(visit) ||
           (is_local && !action_writes(other->touch.kind) && !(other->touch.address.marks & MARK_DATA));
}

static bool has_settled_value(const Visit *visit) {
    return visit->touch.kind == ACTION_WRITE ||
           (visit->touch.kind == ACTION_READ && visit->follows_own_write);
}

static Harm assess(const Machine *m, const Meeting *meeting) {
    const Visit *a = meeting->earlier;
    const Visit *b = meeting->later;
    if (((a->touch.address.marks | b->touch.address.marks) & (MARK_UNSET | MARK_RACY)) ||
        may_be_ordered_by_atomics(a, b) || !is_liable(m, meeting, a, b) || !is_liable(m, meeting, b, a))
        return HARM_UNKNOWN;
    const bool is_update = a->follows_own_read && b->follows_own_read &&
                           ((a->touch.value.marks | b->touch.value.marks) & (MARK_DATA | MARK_SHARED));
    const bool is_same = has_settled_value(a) && has_settled_value(b) && !is_update &&
                         a->touch.address.value.u == b->touch.address.value.u &&
                         a->touch.value.value.u == b->touch.value.value.u;
    if (is_same)
        return HARM_SAME_VALUE;
    const bool differs_by_another_race = action_writes(a->touch.kind) && action_writes(b->touch.kind) &&
                                         !is_update && a->touch.site == b->touch.site &&
                                         ((a->touch.value.marks | b->touch.value.marks) & MARK_RACY);
    return differs_by_another_race ? HARM_UNKNOWN : HARM_REAL;
}

static Race describe_race(Arena *arena, const Meeting *meeting, const Visit *const visits[2]) {
    const Touch *a = &visits[0]->touch;
    const Touch *b = &visits[1]->touch;
    const Address begin = MAX(a->address.value.u, b->address.value.u);
    const Parting parting = trails_part(&visits[0]->trail, &visits[1]->trail);
    const Passage *separator = separator_of(meeting->earlier, meeting->later);
    Race race = {
        .array = meeting->object->variable,
        .fence = 1U << fenced_space(meeting->object),
        .offset = address_offset(begin),
        .size = MIN(a->address.value.u + a->size, b->address.value.u + b->size) - begin,
        .is_between_groups = visits[0]->item->group != visits[1]->item->group,
        .is_update = visits[0]->follows_own_read && visits[1]->follows_own_read,
        .parting = {parting.first->site->stmt, parting.second->site->stmt},
        .loop = parting.first->pass != parting.second->pass && parting.first->site == parting.second->site
                    ? parting.first->site->stmt
                    : NULL,
    };
    for (unsigned i = 0; i < 2; i++) {
        race.accesses[i] = trail_action(arena, &visits[i]->trail, &visits[i]->item->ids);
        race.accesses[i].kind = visits[i]->touch.kind;
    }
    if (separator)
        race.separator = trail_action(arena, &separator->trail, &visits[1]->item->ids);
    return race;
}

static Conflict describe_conflict(Arena *arena, const Meeting *meeting, FaultKind kind, Harm harm) {
    const bool is_in_order = trails_part(&meeting->earlier->trail, &meeting->later->trail).order <= 0;
    const Visit *const visits[2] = {is_in_order ? meeting->earlier : meeting->later,
                                    is_in_order ? meeting->later : meeting->earlier};
    const Touch *a = &visits[0]->touch;
    const Touch *b = &visits[1]->touch;
    return (Conflict){
        .kind = kind,
        .harm = harm,
        .race = describe_race(arena, meeting, visits),
        .sites = {a->site, b->site},
        .is_repeat = {visits[0]->is_repeat, visits[1]->is_repeat},
        .spread = items_spread(&visits[0]->item->ids, &visits[1]->item->ids),
        .addresses = a->address.marks | b->address.marks,
        .opening = visits[1]->barrier ? visits[1]->barrier->trail.site : NULL,
    };
}

static uint64_t conflict_key(const Meeting *meeting, FaultKind kind) {
    const uint64_t a = meeting->earlier->touch.site->id;
    const uint64_t b = meeting->later->touch.site->id;
    const bool is_between_groups = meeting->earlier->item->group != meeting->later->item->group;
    const uint64_t what = (uint64_t)address_object(meeting->later->touch.address.value.u) << 5 |
                          (uint64_t)kind << 1 | is_between_groups;
    return scramble(scramble(0, MIN(a, b) << 32 | MAX(a, b)), what);
}

static void record_meeting(Machine *m, const Meeting *meeting) {
    const FaultKind kind = classify(meeting->earlier, meeting->later);
    const uint64_t key = conflict_key(meeting, kind);
    Conflict *conflict = g_hash_table_lookup(m->conflicts, &key);
    m->run->steps += STEPS_OF_MEETING;
    const Harm harm = assess(m, meeting);
    m->has_raced |= harm == HARM_REAL;
    if (conflict && conflict->harm >= harm)
        return;
    if (!conflict && m->run->conflicts->len == MAX_CONFLICTS) {
        m->run->is_cut_short = true;
        return;
    }
    if (!conflict) {
        conflict = ARENA_NEW(m->program->arena, Conflict);
        g_ptr_array_add(m->run->conflicts, conflict);
        g_hash_table_insert(m->conflicts, arena_copy(m->arena, &key, 1, sizeof key), conflict);
    }
    *conflict = describe_conflict(m->program->arena, meeting, kind, harm);
    if (machine_meets_goal(m))
        m->item->state = ITEM_ABANDONED;
}

static void meet_entry(Machine *m, const Object *object, const ShadowEntry *entry, const Visit *visit) {
    const Visit *latest = entry->latest;
    const bool both_atomic = action_is_atomic(latest->touch.kind) && action_is_atomic(visit->touch.kind);
    const Visit *stranger = latest->item->group != visit->item->group ? latest : entry->stranger;
    if (stranger && (!both_atomic || stranger->touch.is_group_scoped || visit->touch.is_group_scoped))
        record_meeting(m, &(Meeting){object, stranger, visit});
    if (both_atomic)
        return;
    const Visit *const partners[] = {latest, entry->neighbour, entry->outsider};
    for (size_t i = 0; i < G_N_ELEMENTS(partners); i++)
        if (are_unordered_in_group(partners[i], visit)) {
            record_meeting(m, &(Meeting){object, partners[i], visit});
            return;
        }
}

static void meet_entries(Machine *m, const Object *object, const ShadowEntry *entry, uint8_t bytes,
                         const Visit *visit) {
    for (; entry; entry = entry->next)
        if (entry->bytes & bytes)
            meet_entry(m, object, entry, visit);
}

// The latest visit in `entry`'s list that the same work-item made to these bytes since its last barrier.
static const Visit *own_visit(const ShadowEntry *entry, uint8_t bytes, const Visit *visit) {
    const Visit *own = NULL;
    for (; entry; entry = entry->next)
        if ((entry->bytes & bytes) && entry->latest->item == visit->item &&
            entry->latest->barrier == visit->barrier && (!own || entry->latest->step > own->step))
            own = entry->latest;
    return own;
}

static void update_entry(ShadowEntry *entry, const Visit *visit) {
    const Visit *latest = entry->latest;
    if (latest->item->group != visit->item->group)
        entry->stranger = latest;
    if (!in_one_epoch(latest, visit)) {
        entry->neighbour = entry->outsider = NULL;
    } else if (latest->item != visit->item) {
        entry->neighbour = latest;
        entry->outsider = latest->item->sub_group != visit->item->sub_group ? latest : entry->outsider;
    }
    entry->latest = visit;
}

static void enter_visit(Machine *m, ShadowEntry **list, uint8_t bytes, const Visit *visit) {
    unsigned length = 0;
    for (ShadowEntry *entry = *list; entry; entry = entry->next, length++)
        if (entry->latest->touch.site == visit->touch.site && entry->bytes == bytes) {
            update_entry(entry, visit);
            return;
        }
    if (length == MAX_SITES_IN_GRANULE) {
        m->run->is_cut_short = true;
        return;
    }
    const ShadowEntry entry = {.next = *list, .bytes = bytes, .latest = visit};
    *list = arena_copy(m->arena, &entry, 1, sizeof entry);
}

static void note_own_history(Machine *m, const Granule *granule, uint8_t bytes, Visit *visit) {
    if (!action_writes(visit->touch.kind)) {
        visit->follows_own_write = own_visit(granule->writes, bytes, visit) != NULL;
        return;
    }
    const Visit *read = own_visit(granule->reads, bytes, visit);
    visit->follows_own_read = read != NULL;
    if (read && visit->touch.is_exchange)
        machine_coverage(m, read->touch.site)->feeds_exchange = true;
}

bool shadow_touch(Machine *m, const Object *object, const Touch *touch) {
    const Item *item = m->item;
    const unsigned space = fenced_space(object);
    Visit *visit = ARENA_NEW(m->arena, Visit);
    *visit = (Visit){
        .touch = *touch,
        .trail = trail_at(item->trail, touch->site),
        .item = item,
        .barrier = item->group->barrier,
        .fence = item->fence,
        .epoch = item->group->epochs[space],
        .sub_epoch = item->sub_epochs[space],
        .step = m->run->steps,
        .is_repeat = machine_cover(m, touch->site),
        .has_acquired = item->has_acquired,
    };
    const bool writes = action_writes(touch->kind);
    const Address begin = touch->address.value.u;
    m->has_raced = false;
    for (Address at = begin; at < begin + touch->size;) {
        const uint64_t length = MIN(begin + touch->size - at, GRANULE_BYTES - at % GRANULE_BYTES);
        const uint8_t bytes = (uint8_t)(((1U << length) - 1) << at % GRANULE_BYTES);
        Granule *granule = pages_granule(m->pages, at);
        if (at == begin)
            note_own_history(m, granule, bytes, visit);
        meet_entries(m, object, granule->writes, bytes, visit);
        if (writes)
            meet_entries(m, object, granule->reads, bytes, visit);
        enter_visit(m, writes ? &granule->writes : &granule->reads, bytes, visit);
        at += length;
    }
    machine_coverage(m, touch->site)->is_handed_over |= !visit->follows_own_read && !visit->follows_own_write;
    return m->has_raced;
}
