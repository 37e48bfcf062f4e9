// clcheck: std=CL2.0
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void reverse_sub_group(global int *data, local int *tile) { // expect-verdict: safe
    local int *own = tile + get_sub_group_id() * get_max_sub_group_size();
    own[get_sub_group_local_id()] = data[get_global_id(0)];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = own[get_sub_group_size() - 1 - get_sub_group_local_id()];
}

kernel void scope_suffices(global int *data, local int *tile) { // expect-verdict: safe
    tile[get_local_id(0)] = data[get_global_id(0)];
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_sub_group);
    data[get_global_id(0)] = tile[get_local_id(0) - get_sub_group_local_id()];
}

kernel void rounds_are_apart(global int *data, local int *tile, int rounds) { // expect-verdict: safe
    for (int round = 0; round < rounds; round++) {
        tile[get_local_id(0)] = data[get_global_id(0)] + round;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        data[get_global_id(0)] += tile[get_sub_group_id() * get_max_sub_group_size()];
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    }
}

kernel void own_counter(global atomic_int *counts) { // expect-verdict: safe
    global atomic_int *own = counts + get_group_id(0) * get_num_sub_groups() + get_sub_group_id();
    atomic_fetch_add_explicit(own, 1, memory_order_relaxed, memory_scope_sub_group);
}

kernel void elected_leaders(global const int *in, global int *out) { // expect-verdict: safe
    const int most = sub_group_reduce_max(in[get_global_id(0)]);
    if (sub_group_elect())
        out[get_group_id(0) * get_num_sub_groups() + get_sub_group_id()] = most;
}

kernel void last_lane_stores(global int *data, local int *parts) { // expect-verdict: safe
    const int sum = sub_group_scan_inclusive_add(data[get_global_id(0)]);
    if (get_sub_group_local_id() == get_sub_group_size() - 1)
        parts[get_sub_group_id()] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = sum + (get_sub_group_id() ? parts[get_sub_group_id() - 1] : 0);
}

kernel void sparse_rows(global const int *starts, global const float *values, global float *sums, int rows) { // expect-verdict: safe
    const int row = get_group_id(0) * get_num_sub_groups() + get_sub_group_id();
    if (row >= rows)
        return;
    float sum = 0;
    for (int i = starts[row] + get_sub_group_local_id(); i < starts[row + 1]; i += get_max_sub_group_size())
        sum += values[i];
    sum = sub_group_reduce_add(sum);
    if (get_sub_group_local_id() == 0)
        sums[row] = sum;
}

kernel void dense_rows(global float *matrix, int width) { // expect-verdict: safe
    const int row = get_group_id(0) * get_num_sub_groups() + get_sub_group_id();
    for (int x = get_sub_group_local_id(); x < width; x += get_max_sub_group_size())
        matrix[row * width + x] *= 2;
}

kernel void tree_in_sub_group(global int *data, local int *tile) { // expect-verdict: safe
    const uint me = get_local_id(0);
    tile[me] = data[get_global_id(0)];
    for (uint reach = get_max_sub_group_size() / 2; reach > 0; reach /= 2) {
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        if (get_sub_group_local_id() < reach)
            tile[me] += tile[me + reach];
    }
    data[get_global_id(0)] = tile[me];
}

kernel void result_is_uniform(global float *data) { // expect-verdict: safe
    float own = data[get_global_id(0)];
    while (sqrt(sub_group_reduce_max(own)) > 1)
        own /= sub_group_broadcast(own, 0) + 2;
    data[get_global_id(0)] = own;
}

kernel void part_may_call_these(global int *data) { // expect-verdict: safe
    const int own = data[get_global_id(0)];
    if (own > 0)
        data[get_global_id(0)] = sub_group_non_uniform_reduce_add(own) + sub_group_shuffle_up(own, 1) + sub_group_ballot(own & 1).x;
}

// clcheck: sub-group-size=32
kernel void partner_is_near(global int *data, local int *tile) { // expect-verdict: safe
    tile[get_local_id(0)] = data[get_global_id(0)];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[get_local_id(0) ^ 16];
}

// clcheck: assume get_local_size(0) == get_max_sub_group_size()
kernel void one_leader(global const float *in, global float *out) { // expect-verdict: safe
    const float sum = sub_group_reduce_add(in[get_global_id(0)]);
    if (get_sub_group_local_id() == 0)
        out[get_group_id(0)] = sum;
}

__attribute__((reqd_work_group_size(16, 4, 1))) __attribute__((intel_reqd_sub_group_size(16)))
kernel void sub_group_is_a_row(global int *out, int height) { // expect-verdict: safe
    if (get_global_id(1) < height)
        out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sub_group_any(get_local_id(0));
}

kernel void each_sub_group_has_its_source(global int *data) { // expect-verdict: safe
    data[get_global_id(0)] = sub_group_broadcast(data[get_global_id(0)], get_sub_group_id() % get_sub_group_size());
}

kernel void active_lanes_name_one_source(global int *data) { // expect-verdict: safe
    if (get_sub_group_local_id() < 2)
        data[get_global_id(0)] = sub_group_non_uniform_broadcast(1, get_sub_group_local_id() / 2);
}

kernel void second_level_in_first_sub_group(global const int *in, global int *out, local int *parts) { // expect-verdict: safe
    const uint lane = get_sub_group_local_id();
    int sum = sub_group_reduce_add(in[get_global_id(0)]);
    if (lane == 0)
        parts[get_sub_group_id()] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_sub_group_id() == 0)
        sum = sub_group_reduce_add(lane < get_num_sub_groups() ? parts[lane] : 0);
    if (get_local_id(0) == 0)
        out[get_group_id(0)] = sum;
}
