// clcheck: std=CL2.0

kernel void claim_slots(global const int *in, global int *out, volatile global int *count) {
    if (in[get_global_id(0)] > 3)
        out[atomic_inc(count)] = in[get_global_id(0)];
}

kernel void add_floats(global const float *in, volatile global float *total) {
    float seen, sum;
    do {
        seen = *total;
        sum = seen + in[get_global_id(0)];
    } while (atomic_cmpxchg((volatile global uint *)total, as_uint(seen), as_uint(sum)) != as_uint(seen));
}

kernel void last_group_adds_up(global const int *in, global int *partials, global atomic_uint *finished,
                               global int *total) {
    int sum = work_group_reduce_add(in[get_global_id(0)]);
    if (get_local_id(0) != 0)
        return;
    partials[get_group_id(0)] = sum;
    if (atomic_fetch_add(finished, 1) == get_num_groups(0) - 1)
        for (size_t i = 0; i < get_num_groups(0); i++)
            *total += partials[i];
}

kernel void count_under_lock(global int *count) {
    local int lock, seen;
    if (get_local_id(0) == 0)
        lock = seen = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    while (atomic_cmpxchg(&lock, 0, 1) != 0)
        continue;
    seen++;
    atomic_xchg(&lock, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    count[get_global_id(0)] = seen;
}

kernel void count_across_groups(global atomic_int *count) {
    atomic_fetch_add_explicit(count, get_global_id(0), memory_order_relaxed, memory_scope_device);
}

kernel void compact_by_scan(global int *out) {
    int keeps = get_local_id(0) % 3 == 0;
    int slot = work_group_scan_exclusive_add(keeps);
    if (keeps)
        out[slot] = get_local_id(0);
}
