// clcheck: std=CL2.0

kernel void count_across_groups(global atomic_int *count) {
    int step = get_global_id(0);
    atomic_fetch_add_explicit(count, step, memory_order_relaxed, memory_scope_work_group); // expect: data-race
}

kernel void reset_while_counting(global int *out) {
    local int count;
    if (get_local_id(0) == 0)
        count = 0;
    out[get_global_id(0)] = atomic_inc(&count); // expect: missing-barrier
}

kernel void plain_slot_counter(global const int *in, global int *out, global int *count) {
    int slot = (*count)++; // expect: data-race
    out[slot] = in[get_global_id(0)];
}

kernel void plain_maximum(global const float *in, global float *largest) {
    if (in[get_global_id(0)] > *largest)
        *largest = in[get_global_id(0)]; // expect: data-race
}

kernel void groups_add_to_one_total(global const int *in, global int *total) {
    int sum = work_group_reduce_add(in[get_group_id(0) * get_local_size(0) + get_local_id(0)]);
    if (get_local_id(0) == 0)
        *total += sum; // expect: data-race
}

kernel void bin_by_test(global const float *in, global int *bins) {
    int bin = in[get_global_id(0)] > 0.5f ? 1 : 0;
    bins[bin] = bins[bin] + 1; // expect: data-race
}
