// The shadow of local memory. Only one lane uses it, so it needs no atomics.

// A stamp is an access: its phase, its work-item and its site. Phases only rise, so the stamps at or above an
// epoch are those that no barrier has ordered yet. A copy in flight has the highest phase of all.
enum { STAMP_PHASE_AT = SITE_BITS + ITEM_BITS };
#define STAMP(phase, item) ((ulong)(phase) << STAMP_PHASE_AT | (ulong)(item) << SITE_BITS)
#define IN_FLIGHT (~(ulong)SITE_MASK)

// The first access of its kind in an epoch, and one by another work-item. One of them is a partner for anyone.
typedef struct {
    ulong first, other;
} Users;

typedef struct {
    ulong unset;
    ulong write, digest; // The last plain write, and what it stored.
    Users reads, atomics;
    ulong peek; // An atomic load, or a copy's read.
} LocalCell;

HOT uint stamp_item(ulong stamp) {
    return (uint)(stamp >> SITE_BITS) & ((1 << ITEM_BITS) - 1);
}

HOT bool is_rival(ulong stamp, ulong now, ulong epoch) {
    return stamp >= epoch && stamp_item(stamp ^ now) != 0;
}

COLD void log_local_race(global Lane *lane, ulong rival, bool is_same_value, uint site, ulong address) {
    const bool has_barrier = rival >> STAMP_PHASE_AT < lane->phase;
    const Partner other = {(uint)rival & SITE_MASK, stamp_item(rival), lane->group,
                           has_barrier ? lane->barrier : 0};
    log_race(lane, is_same_value, site, address, other);
}

HOT void join_users(global Users *users, ulong now, ulong epoch) {
    if (users->first < epoch)
        users->first = now;
    else if (stamp_item(users->first ^ now))
        users->other = now;
}

HOT ulong rival_among(const global Users *users, ulong now, ulong epoch) {
    if (users->first < epoch)
        return 0;
    return is_rival(users->first, now, epoch) ? users->first : users->other >= epoch ? users->other : 0;
}

HOT ulong rival_of(const global LocalCell *cell, ulong now, ulong epoch, uint kind, bool has_atomics) {
    ulong rival = is_rival(cell->write, now, epoch) ? cell->write : 0;
    if (!rival && (kind == PLAIN_WRITE || kind == ATOMIC_WRITE))
        rival = rival_among(&cell->reads, now, epoch);
    if (!rival && has_atomics && (kind == PLAIN_WRITE || kind == PLAIN_READ))
        rival = rival_among(&cell->atomics, now, epoch);
    if (!rival && (kind == PLAIN_WRITE || (kind == ATOMIC_WRITE && cell->peek >= IN_FLIGHT)))
        rival = is_rival(cell->peek, now, epoch) ? cell->peek : 0;
    return rival;
}

// `now` is a whole stamp.
HOT void visit_local(global Lane *lane, global LocalCell *cell, ulong now, ulong epoch, uint kind, ulong digest,
                     ulong address, bool has_atomics) {
    const ulong rival = rival_of(cell, now, epoch, kind, has_atomics);
    if (rival)
        log_local_race(lane, rival, kind == PLAIN_WRITE && rival == cell->write && digest == cell->digest,
                       (uint)now, address);
    if (kind == PLAIN_WRITE) {
        // Whatever would conflict with the earlier accesses conflicts with this one too.
        cell->write = now;
        cell->digest = digest;
        cell->reads.first = cell->reads.other = cell->atomics.first = cell->atomics.other = cell->peek = 0;
    } else if (kind == ATOMIC_READ) {
        cell->peek = cell->peek < epoch ? now : cell->peek;
    } else {
        join_users(kind == PLAIN_READ ? &cell->reads : &cell->atomics, now, epoch);
    }
}

COLD void find_unread(global Lane *lane, Memory m, uint shift) {
    const global LocalCell *cells = (const global LocalCell *)m.cells;
    for (ulong i = 0; i < m.readable >> shift; i++)
        if (cells[i].write && !(cells[i].reads.first | cells[i].atomics.first | cells[i].peek)) {
            lane->item = stamp_item(cells[i].write);
            log_own(lane, ENTRY_UNREAD, (uint)cells[i].write, ADDRESS(m.object) + (i << shift), 0);
            return;
        }
}
