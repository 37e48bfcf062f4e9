// clcheck: std=CL2.0
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void reverse_group(global int *data, local int *tile) {
    tile[get_local_id(0)] = data[get_global_id(0)];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE); // expect: fence-mismatch
    data[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}

kernel void scope_too_narrow(global int *data, local int *tile) {
    tile[get_local_id(0)] = data[get_global_id(0)];
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_sub_group); // expect: fence-mismatch
    data[get_global_id(0)] = tile[0];
}

kernel void fence_in_its_place(global int *data, local int *tile) {
    tile[get_local_id(0)] = data[get_global_id(0)];
    atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_acq_rel, memory_scope_sub_group); // expect: fence-mismatch
    data[get_global_id(0)] = tile[get_local_id(0) - get_sub_group_local_id()];
}

kernel void other_memory(global int *data, local int *tile) {
    tile[get_local_id(0)] = data[get_global_id(0)];
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE); // expect: fence-mismatch
    data[get_global_id(0)] = tile[get_local_id(0) - get_sub_group_local_id()];
}

kernel void rounds_overlap(global int *data, local int *tile, int rounds) {
    for (int round = 0; round < rounds; round++) {
        tile[get_local_id(0)] = data[get_global_id(0)] + round; // expect: missing-barrier
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        data[get_global_id(0)] += tile[get_sub_group_id() * get_max_sub_group_size()];
    }
}

kernel void one_counter(global atomic_int *counts) {
    atomic_fetch_add_explicit(counts + get_group_id(0), 1, memory_order_relaxed, memory_scope_sub_group); // expect: data-race
}

kernel void leaders_share_a_slot(global const float *in, global float *out) {
    const float sum = sub_group_reduce_add(in[get_global_id(0)]);
    if (get_sub_group_local_id() == 0)
        out[get_group_id(0)] = sum; // expect: data-race
}

kernel void groups_overlap(global const int *in, global int *out) {
    const int sum = sub_group_reduce_add(in[get_global_id(0)]);
    if (sub_group_elect())
        out[get_group_id(0) + get_sub_group_id()] = sum; // expect: data-race
}

kernel void partials_read_early(global const int *in, global int *out, local int *parts) {
    const int sum = sub_group_reduce_add(in[get_global_id(0)]);
    if (get_sub_group_local_id() == 0)
        parts[get_sub_group_id()] = sum;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE); // expect: fence-mismatch
    if (get_local_id(0) == 0) {
        int total = 0;
        for (uint s = 0; s < get_num_sub_groups(); s++)
            total += parts[s];
        out[get_group_id(0)] = total;
    }
}

__attribute__((intel_reqd_sub_group_size(32)))
kernel void halving_needs_four(global const int *in, global int *out, local int *parts) {
    const uint me = get_local_id(0);
    const int sum = sub_group_reduce_add(in[get_global_id(0)]);
    if (get_sub_group_local_id() == 0)
        parts[get_sub_group_id()] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint reach = get_num_sub_groups() / 2; reach > 0; reach /= 2)
        if (me < reach)
            parts[me] += parts[me + reach]; // expect: missing-barrier
    if (me == 0)
        out[get_group_id(0)] = parts[0];
}

__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void halving_in_a_fixed_group(global const int *in, global int *out) {
    local int parts[32];
    const uint me = get_local_id(0);
    const int sum = sub_group_reduce_add(in[get_global_id(0)]);
    if (get_sub_group_local_id() == 0)
        parts[get_sub_group_id()] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint reach = get_num_sub_groups() / 2; reach > 0; reach /= 2)
        if (me < reach)
            parts[me] += parts[me + reach]; // expect: missing-barrier
    if (me == 0)
        out[get_group_id(0)] = parts[0];
}

// clcheck: sub-group-size=16
kernel void partner_is_too_far(global int *data, local int *tile) {
    tile[get_local_id(0)] = data[get_global_id(0)];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE); // expect: fence-mismatch
    data[get_global_id(0)] = tile[get_local_id(0) ^ 16];
}

kernel void spare_items_leave(global int *data, int n) {
    if (get_global_id(0) >= n)
        return;
    data[get_global_id(0)] = sub_group_scan_inclusive_add(data[get_global_id(0)]); // expect: barrier-divergence
}

kernel void lanes_go_round_unevenly(global const int *in, global int *out, int n) {
    int sum = 0;
    for (int i = get_sub_group_local_id(); i < n; i += get_max_sub_group_size())
        sum += sub_group_reduce_add(in[i]); // expect: barrier-divergence
    out[get_global_id(0)] = sum;
}

void meet(void) {
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE); // expect: barrier-divergence
}

kernel void leader_waits_alone(global int *out) {
    if (get_sub_group_local_id() == 0)
        meet();
    out[get_global_id(0)] = 0;
}

kernel void one_sub_group_waits_for_all(global int *out) {
    if (get_sub_group_id() == 0)
        barrier(CLK_GLOBAL_MEM_FENCE); // expect: barrier-divergence
    out[get_global_id(0)] = 0;
}

__attribute__((reqd_work_group_size(8, 8, 1))) __attribute__((intel_reqd_sub_group_size(16)))
kernel void sub_group_spans_two_rows(global int *out, int height) {
    if (get_global_id(1) < height)
        out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sub_group_any(get_local_id(0)); // expect: barrier-divergence
}

kernel void lanes_name_other_sources(global int *data) {
    data[get_global_id(0)] = sub_group_broadcast(data[get_global_id(0)], get_sub_group_local_id() ^ 1); // expect: barrier-divergence
}

kernel void active_lanes_name_other_sources(global int *data) {
    if (get_sub_group_local_id() < 4)
        data[get_global_id(0)] = sub_group_non_uniform_broadcast(1, get_sub_group_local_id() / 2); // expect: barrier-divergence
}

kernel void flags_differ(global int *data) {
    sub_group_barrier(data[get_global_id(0)] > 0 ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE); // expect: barrier-divergence
}

kernel void second_level_under_a_test(global const int *in, global int *out, local int *parts) {
    int sum = sub_group_reduce_add(in[get_global_id(0)]);
    if (get_sub_group_local_id() == 0)
        parts[get_sub_group_id()] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) < get_num_sub_groups())
        sum = sub_group_reduce_add(parts[get_local_id(0)]); // expect: barrier-divergence
    if (get_local_id(0) == 0)
        out[get_group_id(0)] = sum;
}

kernel void chain_after_long_work(global float *data, local float *parts) {
    float x = data[get_global_id(0)];
    for (int i = 0; i < 5000; i++)
        x = x * x + 1;
    x = sub_group_reduce_add(x);
    if (get_sub_group_local_id() == 0)
        parts[get_sub_group_id()] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_sub_group_local_id() == 0 && get_sub_group_id() > 0)
        data[get_global_id(0)] = parts[get_sub_group_id()] += parts[get_sub_group_id() - 1]; // expect: data-race
}
