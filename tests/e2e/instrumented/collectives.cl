// clcheck: std=CL2.0
int add_to(int *total, int value) { // A generic pointer.
    return *total += value;
}

// clcheck: local-size=4 global-size=8
// clcheck: arg out = zeros[8]
// clcheck: arg expected = zeros[8]
kernel void collectives(global int *out, global const int *expected, int compares) {
    const int id = get_local_id(0), gid = get_global_id(0);
    int sum = 0;
    for (int turn = 1; turn < 3; turn++) {
#ifdef __SPIR64__ // What clcheck parses. The plain kernel does without, since PoCL lacks these.
        add_to(id & 1 ? &sum : (int *)(out + gid), work_group_reduce_add(id * turn));
        sum += 10 * work_group_scan_exclusive_add(id) + 100 * work_group_broadcast(gid, 2) + work_group_any(id > turn + 1);
#else
        out[gid] += 6 * turn;
        sum += 10 * (id * (id - 1) / 2) + 100 * (gid - id + 2) + (turn == 1);
#endif
    }
    out[gid] += sum;
    if (compares && out[gid] != expected[gid])
        out[-1] = 0;
}
