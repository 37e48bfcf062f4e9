// Reads, writes and copies, in whichever memory. `watches` is a constant that holds every watch that the place
// can have, so that the compiler leaves the others out.

// The instrumented kernel has variables of these names.
#define HERE lane, now, epoch
#define HERE_PARAMETERS global Lane *lane, ulong now, ulong epoch

// Beside the watches: the memory may be updated atomically.
enum { WATCH_ATOMICS = 8, WATCH_ALL = 15 };

HOT bool is_watched(Spot spot, uint watches, uint watch) {
    return (watches & watch) && spot.watch == watch;
}

// Updates the shadow of one granule. Gives the word that says whether it is unset, or null in global memory.
HOT global ulong *visit_granule(HERE_PARAMETERS, Spot spot, ulong offset, uint shift, uint kind, ulong digest,
                                uint site, uint watches) {
    const ulong index = offset_at(spot.address + offset) >> shift;
    if (is_watched(spot, watches, WATCH_LOCAL)) {
        global LocalCell *cell = (global LocalCell *)spot.cells + index;
        visit_local(lane, cell, now | (site & SITE_MASK), epoch, kind, digest, spot.address + offset,
                    watches & WATCH_ATOMICS);
        return &cell->unset;
    }
    global ulong *word = (global ulong *)spot.cells + index;
    if (is_watched(spot, watches, WATCH_GLOBAL))
        visit_global(lane, word, kind, digest, spot.address + offset, site, now >= IN_FLIGHT);
    return word;
}

HOT bool knows_unset(Spot spot, uint watches) {
    return is_watched(spot, watches, WATCH_LOCAL) || is_watched(spot, watches, WATCH_PRIVATE);
}

HOT ulong origin_of(ulong unset, ulong address, uint shift, uint site) {
    const ulong granule = min(offset_at(address) >> shift, (ulong)FAR_GRANULE);
    return unset != FRESH ? unset
                          : (ulong)(site & SITE_MASK) << UNSET_SITE_AT |
                                (ulong)object_at(address) << UNSET_OBJECT_AT | granule << UNSET_GRANULE_AT;
}

// For every kind of access but a plain write. Gives the unset word of the value.
HOT ulong watch_read(HERE_PARAMETERS, Spot spot, uint bytes, uint lane_bytes, uint shift, uint kind, uint site,
                     uint watches) {
    ulong unset = 0;
    for (uint at = 0; spot.watch && at < bytes; at += 1 << shift) {
        const global ulong *state = visit_granule(HERE, spot, at, shift, kind, 0, site, watches);
        if (knows_unset(spot, watches) && *state)
            unset = either(unset, origin_of(*state, spot.address + at, shift, site) | 1UL << at / lane_bytes);
    }
    return unset;
}

HOT void watch_write(HERE_PARAMETERS, Spot spot, uint bytes, uint lane_bytes, uint shift, uint kind, uint site,
                     uint watches, ulong digest, ulong unset) {
    for (uint at = 0; spot.watch && at < bytes; at += 1 << shift) {
        global ulong *state = visit_granule(HERE, spot, at, shift, kind, digest, site, watches);
        if (knows_unset(spot, watches))
            *state = unset >> at / lane_bytes & 1 ? unset & ~(ulong)UNSET_LANES : 0;
    }
}

// Zeroes a private object, and marks all of it with `unset`.
COLD void reset_private(global uchar *data, global uchar *cells, ulong size, ulong cell_count, ulong unset) {
    for (ulong i = 0; i < size; i++)
        data[i] = 0;
    for (ulong i = 0; i < cell_count; i++)
        ((global ulong *)cells)[i] = unset;
}

// One side of a copy.
typedef struct {
    Memory memory;
    ulong address;
    uint shift, site;
} Side;

HOT Side side(Memory m, ulong address, uint shift, uint site) {
    const Side made = {m, address, shift, site};
    return made;
}

HOT bool fits(Side s, ulong bytes, uint kind) {
    return holds(s.memory, s.address, bytes, kind);
}

// Unset bytes stay unset, and are no fault: they may be padding, or members that nobody reads.
COLD void copy_bytes(HERE_PARAMETERS, Side to, Side from, ulong bytes) {
    const Spot source = locate(lane, from.memory, from.address, bytes, PLAIN_READ, from.site);
    const Spot target = locate(lane, to.memory, to.address, bytes, PLAIN_WRITE, to.site);
    const bool can_read = fits(from, bytes, PLAIN_READ), can_write = fits(to, bytes, PLAIN_WRITE);
    ulong digest = 0;
    for (ulong i = 0; can_write && i < bytes; i++)
        digest = mix_in(digest, target.data[i] = can_read ? source.data[i] : 0);

    // A copy in flight must be remembered as a reader whoever else reads, and must not meet itself.
    const bool is_in_flight = now >= IN_FLIGHT;
    ulong unset = 0;
    for (ulong at = 0; at < bytes; at += 1 << min(to.shift, from.shift)) {
        if (source.watch && at % (1 << from.shift) == 0) {
            global ulong *state =
                visit_granule(HERE, source, at, from.shift, PLAIN_READ, 0, from.site, WATCH_ALL);
            const bool is_unset = knows_unset(source, WATCH_ALL) && *state;
            unset = is_unset ? origin_of(*state, source.address + at, from.shift, from.site) : 0;
            if (is_in_flight && source.watch == WATCH_LOCAL)
                ((global LocalCell *)state)->peek = now | (from.site & SITE_MASK);
        }
        if (target.watch && at % (1 << to.shift) == 0) {
            global ulong *state =
                visit_granule(HERE, target, at, to.shift, PLAIN_WRITE, digest, to.site, WATCH_ALL);
            if (knows_unset(target, WATCH_ALL))
                *state = unset;
        }
    }
}
