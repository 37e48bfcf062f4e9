// The shadow of global memory: one word a granule, which groups change by compare-and-swap.
// It belongs to the first group that touches it, and holds one write and one use (a read or an atomic update).

#ifdef NEEDS_INT64_ATOMICS

enum {
    HAS_WRITE = 1 << 0,
    WRITE_IS_OPEN = 1 << 1, // No barrier has ordered it yet.
    WRITE_IS_USE = 1 << 2,  // It is an earlier use, of the other kind than the present one.
    WRITE_IS_ECHOED = 1 << 3, // Another group has stored the same value.
    HAS_USE = 1 << 4,
    USE_IS_OPEN = 1 << 5,
    USE_IS_ATOMIC = 1 << 6,
    // Another work-item, or another group, has made the same kind of use. Without HAS_WRITE, `writer` names it.
    USE_HAS_COMPANY = 1 << 7,
    USE_HAS_STRANGER = 1 << 8, // `phase` and `digest` then hold that group's number, as far as it fits.
    COPY_IN_FLIGHT = 1 << 9,
    OPEN_FLAGS = WRITE_IS_OPEN | USE_IS_OPEN | USE_HAS_COMPANY | COPY_IN_FLIGHT,
};

typedef struct {
    uint flags, group, phase, digest;
    uint writer, user; // An item, then a rank.
} Cell;

HOT uint low_bits(ulong word, uint count) {
    return (uint)(word & ((1UL << count) - 1));
}

HOT uint take_bits(ulong *word, uint count) {
    const uint field = low_bits(*word, count);
    *word >>= count;
    return field;
}

HOT Cell unpack(CellFormat format, ulong word) {
    Cell cell;
    cell.flags = take_bits(&word, CELL_FLAG_BITS);
    cell.writer = take_bits(&word, format.item_bits + format.rank_bits);
    cell.user = take_bits(&word, format.item_bits + format.rank_bits);
    cell.phase = take_bits(&word, format.phase_bits);
    cell.digest = take_bits(&word, format.digest_bits);
    cell.group = (uint)word;
    return cell;
}

HOT ulong pack(CellFormat format, Cell cell) {
    ulong word = (ulong)cell.group << format.digest_bits | cell.digest;
    word = word << format.phase_bits | cell.phase;
    word = word << (format.item_bits + format.rank_bits) | cell.user;
    word = word << (format.item_bits + format.rank_bits) | cell.writer;
    return word << CELL_FLAG_BITS | cell.flags;
}

// An access, in a cell's terms, and what it has met.
typedef struct {
    uint kind, who, digest;
    bool is_copy;
    bool has_rival, is_same_value;
    Partner rival;
} Visit;

HOT void meet(const global Lane *lane, Visit *visit, uint who, uint group) {
    visit->has_rival = true;
    visit->rival.site = IS_RANK | low_bits(who, lane->format.rank_bits);
    visit->rival.item = who >> lane->format.rank_bits;
    visit->rival.group = group;
}

HOT bool conflicts_with_use(bool is_atomic, uint kind) {
    return kind == PLAIN_WRITE || kind == (is_atomic ? PLAIN_READ : ATOMIC_WRITE);
}

HOT bool meets_use(const Cell *cell, const Visit *visit) {
    return (cell->flags & HAS_USE) && conflicts_with_use(cell->flags & USE_IS_ATOMIC, visit->kind);
}

HOT bool meets_write(const Cell *cell, const Visit *visit) {
    return (cell->flags & HAS_WRITE) &&
           (!(cell->flags & WRITE_IS_USE) || conflicts_with_use(!(cell->flags & USE_IS_ATOMIC), visit->kind));
}

HOT bool repeats_write(const Cell *cell, const Visit *visit) {
    return visit->kind == PLAIN_WRITE && !(cell->flags & WRITE_IS_USE) && visit->digest == cell->digest;
}

HOT void visit_as_stranger(const global Lane *lane, Cell *cell, Visit *visit) {
    if (meets_write(cell, visit)) {
        meet(lane, visit, cell->writer, cell->group);
        visit->is_same_value =
            repeats_write(cell, visit) || (visit->kind == PLAIN_READ && (cell->flags & WRITE_IS_ECHOED));
        cell->flags |= visit->is_same_value ? WRITE_IS_ECHOED : 0;
    } else if (meets_use(cell, visit)) {
        meet(lane, visit, cell->user, cell->group);
    } else if (visit->kind != ATOMIC_READ && !(cell->flags & USE_HAS_STRANGER)) {
        const ulong room = (1UL << (lane->format.phase_bits + lane->format.digest_bits)) - 1;
        ulong number = min((ulong)lane->group, room);
        cell->flags |= USE_HAS_STRANGER;
        cell->writer = visit->who;
        cell->phase = take_bits(&number, lane->format.phase_bits);
        cell->digest = (uint)number;
    }
}

HOT void meet_stranger(const global Lane *lane, const Cell *cell, Visit *visit) {
    const ulong number = (ulong)cell->digest << lane->format.phase_bits | cell->phase;
    const bool fits = (number + 1) >> (lane->format.phase_bits + lane->format.digest_bits) == 0;
    meet(lane, visit, cell->writer, fits ? (uint)number : UNKNOWN_ID);
}

HOT bool is_someone_else(const global Lane *lane, const Cell *cell, const Visit *visit, uint who) {
    return (cell->flags & COPY_IN_FLIGHT) || (visit->is_copy && lane->item_count > 1) ||
           (who ^ visit->who) >> lane->format.rank_bits;
}

HOT void meet_own_group(const global Lane *lane, const Cell *cell, Visit *visit) {
    const bool is_use_open = (cell->flags & USE_IS_OPEN) && meets_use(cell, visit);
    if ((cell->flags & WRITE_IS_OPEN) && meets_write(cell, visit) &&
        is_someone_else(lane, cell, visit, cell->writer)) {
        meet(lane, visit, cell->writer, cell->group);
        visit->is_same_value = repeats_write(cell, visit);
    } else if (is_use_open && is_someone_else(lane, cell, visit, cell->user)) {
        meet(lane, visit, cell->user, cell->group);
    } else if (is_use_open && (cell->flags & USE_HAS_COMPANY)) {
        meet(lane, visit, cell->flags & HAS_WRITE ? cell->user : cell->writer, cell->group);
        visit->rival.item = cell->flags & HAS_WRITE ? UNKNOWN_ID : visit->rival.item;
    }
    visit->rival.barrier = lane->phase_base + cell->phase < lane->phase ? lane->barrier : 0;
}

HOT void enter_use(const global Lane *lane, Cell *cell, const Visit *visit) {
    const uint atomic = visit->kind == ATOMIC_WRITE ? USE_IS_ATOMIC : 0;
    const bool is_other_kind = (cell->flags & HAS_USE) && (cell->flags & USE_IS_ATOMIC) != atomic;
    if (is_other_kind && (cell->flags & (HAS_WRITE | WRITE_IS_USE)) != HAS_WRITE) {
        cell->writer = cell->user;
        cell->flags = HAS_WRITE | WRITE_IS_USE | (cell->flags & USE_IS_OPEN ? WRITE_IS_OPEN : 0);
    }
    if (is_other_kind || visit->is_copy || !(cell->flags & USE_IS_OPEN)) {
        cell->user = visit->who;
        cell->flags = (cell->flags & ~(USE_IS_ATOMIC | USE_HAS_COMPANY)) | HAS_USE | USE_IS_OPEN | atomic;
    } else if (!(cell->flags & USE_HAS_COMPANY) && is_someone_else(lane, cell, visit, cell->user)) {
        cell->flags |= USE_HAS_COMPANY;
        cell->writer = cell->flags & HAS_WRITE ? cell->writer : visit->who;
    }
}

HOT void visit_as_owner(const global Lane *lane, Cell *cell, Visit *visit) {
    if (lane->phase_base + cell->phase < lane->global_epoch && !(cell->flags & COPY_IN_FLIGHT))
        cell->flags &= ~OPEN_FLAGS;
    meet_own_group(lane, cell, visit);
    if (visit->kind == PLAIN_WRITE) {
        cell->flags = HAS_WRITE | WRITE_IS_OPEN;
        cell->writer = visit->who;
        cell->digest = visit->digest;
    } else if (visit->kind != ATOMIC_READ) {
        enter_use(lane, cell, visit);
    } else {
        return;
    }
    cell->flags |= visit->is_copy ? COPY_IN_FLIGHT : 0;
    cell->phase = lane->phase - lane->phase_base;
}

COLD void visit_global(global Lane *lane, volatile global ulong *word, uint kind, ulong digest, ulong address,
                       uint site, bool is_copy) {
    const CellFormat format = lane->format;
    const uint who = lane->item << format.rank_bits | site >> SITE_BITS;
    // Guessing an empty cell saves reading it, and most are.
    for (ulong old = kind == PLAIN_WRITE ? 0 : *word;;) {
        Visit visit = {kind, who, low_bits(digest, format.digest_bits), is_copy, false, false, {0, 0, 0, 0}};
        Cell cell = unpack(format, old);
        cell.group = cell.flags ? cell.group : lane->group;
        if (cell.group != lane->group)
            visit_as_stranger(lane, &cell, &visit);
        else if (!(cell.flags & USE_HAS_STRANGER))
            visit_as_owner(lane, &cell, &visit);
        else if (meets_use(&cell, &visit))
            meet_stranger(lane, &cell, &visit);

        const ulong changed = pack(format, cell);
        const ulong found = changed == old ? old : atom_cmpxchg(word, old, changed);
        if (found == old) {
            if (visit.has_rival)
                log_race(lane, visit.is_same_value, site, address, visit.rival);
            return;
        }
        old = found;
    }
}

// Orders what this lane's group has done to the cell before all that it does next.
COLD void close_global(const global Lane *lane, volatile global ulong *word) {
    for (ulong old = *word; (old & OPEN_FLAGS) && unpack(lane->format, old).group == lane->group; old = *word)
        atom_cmpxchg(word, old, old & ~(ulong)OPEN_FLAGS);
}

#else
#define visit_global(lane, word, kind, digest, address, site, is_copy) ((void)0)
#define close_global(lane, word) ((void)0)
#endif
