// The life of a logical group: its start, its barriers, its asynchronous copies and its end.

// Beside a barrier's flags: the meeting is a barrier. Beside a site: the work-item has ended there.
enum { FENCES_LOCAL = 1, FENCES_GLOBAL = 2, IS_BARRIER = 1 << 30, HAS_ENDED = 1 << 30 };

// The logical launch, as variables with a digit for the dimension.
#define DECLARE_SIZES(d) \
    const ulong local_size##d = setup->local_size[d], group_count##d = setup->group_count[d], \
                global_size##d = local_size##d * group_count##d
#define DECLARE_GLOBAL_ID(d) const ulong global_id##d = group_id##d * local_size##d + local_id##d
#define IN_DIMENSION(name, d, beyond) (d == 0 ? name##0 : d == 1 ? name##1 : d == 2 ? name##2 : beyond)

static global Lane *start_lane(global RecordsHead *records, const global Setup *setup) {
    global Lane *lane = (global Lane *)(records + 1) + get_global_id(0);
    lane->format = setup->format;
    lane->item_count = (uint)(setup->local_size[0] * setup->local_size[1] * setup->local_size[2]);
    return lane;
}

// Groups start in order, so one that waits for an earlier one's result is never left waiting.
COLD bool start_group(global RecordsHead *records, global Lane *lane, const global Setup *setup,
                      global uchar *scratch) {
    if (lane->forbids_plain)
        records->forbids_plain = 1;
    lane->group = atomic_inc(&records->next_group);
    if (lane->group >= setup->group_count[0] * setup->group_count[1] * setup->group_count[2])
        return false;
    lane->groups_done++;
    lane->phase = lane->local_epoch = lane->global_epoch = lane->phase_base = 1;
    lane->barrier = lane->doubts = 0;

    const ulong words = setup->frames_at / sizeof(ulong), cells = setup->local_cell_count;
    for (ulong i = 0; i < words; i++)
        ((global ulong *)scratch)[i] = 0;
    for (ulong i = 0; i < cells; i++)
        ((global LocalCell *)scratch)[i].unset = FRESH;
    return true;
}

COLD void pass_barrier(global Lane *lane, const global Setup *setup, global uchar *shadow, uint site,
                       uint fences) {
    lane->phase++;
    lane->barrier = site;
    lane->local_epoch = fences & FENCES_LOCAL ? lane->phase : lane->local_epoch;
    lane->global_epoch = fences & FENCES_GLOBAL ? lane->phase : lane->global_epoch;
    if ((lane->phase - lane->phase_base) >> lane->format.phase_bits) {
        for (ulong i = 0; i < setup->global_cell_count; i++)
            close_global(lane, (global ulong *)shadow + i);
        lane->phase_base = lane->phase;
    }
}

// Where a work-item has stopped, and a digest of the passes that it has made of the loops around that.
typedef struct {
    uint site;
    ulong passes;
} Stop;

HOT bool stop_together(Stop a, Stop b) {
    return (a.site & b.site & HAS_ENDED) || (a.site == b.site && a.passes == b.passes);
}

// Work-item 0 stopped at `first`, and the present one at `own`.
COLD void diverge(global Lane *lane, uint first, uint own) {
    const bool first_waits = !(first & HAS_ENDED);
    const Partner absent = {(first_waits ? own : first) & SITE_MASK, first_waits ? lane->item : 0, lane->group,
                            0};
    lane->item = first_waits ? 0 : lane->item;
    log_entry(lane, ENTRY_DIVERGENCE, first_waits ? first : own, 0, absent);
    lane->forbids_plain = 1;
}

// Strides are in bytes.
typedef struct {
    Side to, from;
    ulong count, bytes, to_stride, from_stride, event;
} Copy;

static Copy copy_of(Side to, Side from, ulong count, ulong bytes, ulong to_stride, ulong from_stride, ulong event) {
    const Copy made = {to, from, count, bytes, to_stride, from_stride, event};
    return made;
}

enum { MAX_COPIES = 32 };

typedef struct {
    Copy in_flight[MAX_COPIES];
    uint count;
    ulong last_event;
} Copies;

static void land_stamp(global ulong *stamp) {
    *stamp = *stamp >= IN_FLIGHT ? STAMP(0, 0) | (*stamp & SITE_MASK) : *stamp;
}

static void land_side(const global Lane *lane, Side s, ulong count, ulong bytes, ulong stride, uint kind) {
    for (ulong i = 0; i < count && fits(s, bytes, kind); i++, s.address += stride)
        for (ulong at = 0; at < bytes; at += 1 << s.shift) {
            const ulong index = offset_at(s.address + at) >> s.shift;
            if (s.memory.watch == WATCH_GLOBAL)
                close_global(lane, (global ulong *)s.memory.cells + index);
            if (s.memory.watch == WATCH_LOCAL) {
                global LocalCell *cell = (global LocalCell *)s.memory.cells + index;
                land_stamp(&cell->write);
                land_stamp(&cell->peek);
                land_stamp(&cell->reads.first);
                land_stamp(&cell->reads.other);
            }
        }
}

static void land_copy(const global Lane *lane, Copies *copies, uint index) {
    const Copy copy = copies->in_flight[index];
    copies->in_flight[index] = copies->in_flight[--copies->count];
    land_side(lane, copy.to, copy.count, copy.bytes, copy.to_stride, PLAIN_WRITE);
    land_side(lane, copy.from, copy.count, copy.bytes, copy.from_stride, PLAIN_READ);
}

// The data moves at once, but its memory stays the copy's until the event is waited for. Gives that event.
COLD ulong start_copy(global Lane *lane, ulong epoch, Copies *copies, Copy copy) {
    if (copies->count == MAX_COPIES) {
        lane->losses |= LOST_COPIES;
        land_copy(lane, copies, 0);
    }
    copy.event = copy.event ? copy.event : ++copies->last_event;
    copies->in_flight[copies->count++] = copy;
    for (ulong i = 0; i < copy.count; i++) {
        // A work-item that is alone has finished its own accesses.
        copy_bytes(lane, IN_FLIGHT, lane->item_count > 1 ? epoch : IN_FLIGHT, copy.to, copy.from, copy.bytes);
        if (!fits(copy.to, copy.bytes, PLAIN_WRITE) || !fits(copy.from, copy.bytes, PLAIN_READ))
            break;
        copy.to.address += copy.to_stride;
        copy.from.address += copy.from_stride;
    }
    return copy.event;
}

COLD void wait_for(const global Lane *lane, Copies *copies, ulong event) {
    for (uint i = copies->count; i-- > 0;)
        if (copies->in_flight[i].event == event)
            land_copy(lane, copies, i);
}

COLD void find_unwaited(global Lane *lane, const Copies *copies) {
    for (uint i = 0; i < copies->count; i++)
        log_own(lane, ENTRY_UNWAITED, copies->in_flight[i].to.site, copies->in_flight[i].to.address, 0);
}
