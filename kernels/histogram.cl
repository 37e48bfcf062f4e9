// Counts how often each byte occurs. A group counts in local memory, then adds its counts to the total.
//
// The data picks the bin, so two work-items may pick the same one, and a plain `++` would lose counts.
// The barriers keep the atomic updates apart from the plain accesses before and after them.

#define BINS 256

// clcheck: global-size=n
// clcheck: assume n > 0
// clcheck: arg bytes = random(0, 255)[n]
// clcheck: arg counts = zeros[BINS]
// clcheck: ensure for bin < BINS: counts[bin] == sum(k < n: bytes[k] == bin)
kernel void histogram(global const uchar *bytes, global uint *counts, uint n) {
    local uint group_counts[BINS];
    const uint gid = get_global_id(0);
    const uint lid = get_local_id(0);
    const uint size = get_local_size(0);

    for (uint bin = lid; bin < BINS; bin += size)
        group_counts[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (gid < n)
        atomic_inc(&group_counts[bytes[gid]]);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint bin = lid; bin < BINS; bin += size)
        atomic_add(&counts[bin], group_counts[bin]);
}
