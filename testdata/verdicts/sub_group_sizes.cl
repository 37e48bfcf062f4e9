// clcheck: std=CL2.0
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
// Each of these is sound only at some sizes of sub-group, which its own constants show.

kernel void partner_in_a_warp(global int *data, local int *tile) { // expect-verdict: conditional
    tile[get_local_id(0)] = data[get_global_id(0)];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[get_local_id(0) ^ 16];
}

kernel void neighbours_swap(global int *data, local int *tile) { // expect-verdict: conditional
    tile[get_local_id(0)] = data[get_global_id(0)];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[get_local_id(0) ^ 1];
}

kernel void slices_of_32(global int *data, local int *tile) { // expect-verdict: conditional
    tile[get_sub_group_id() * 32 + get_sub_group_local_id()] = data[get_global_id(0)];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[get_sub_group_id() * 32];
}

kernel void row_for_each_warp(global int *data, int rows) { // expect-verdict: conditional
    if (get_global_id(0) / 32 >= rows)
        return;
    data[get_global_id(0)] = sub_group_reduce_add(data[get_global_id(0)]);
}

kernel void first_wavefront_finishes(global int *data) { // expect-verdict: conditional
    if (get_local_id(0) < 64)
        data[get_global_id(0)] = sub_group_reduce_min(data[get_global_id(0)]);
}

kernel void test_of_the_row(global int *out, int height) { // expect-verdict: conditional
    if (get_global_id(1) < height)
        out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sub_group_any(get_local_id(1));
}

__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void butterfly_of_64(global const int *in, global int *out) { // expect-verdict: conditional
    int sum = in[get_global_id(0)];
    for (int step = 32; step > 0; step /= 2)
        sum += sub_group_shuffle_xor(sum, step);
    if (get_sub_group_local_id() == 0)
        out[get_group_id(0)] = sum;
}

__attribute__((reqd_work_group_size(128, 1, 1)))
kernel void two_wavefronts(global int *data) { // expect-verdict: conditional
    local int tile[128];
    tile[get_local_id(0)] = data[get_global_id(0)];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[get_local_id(0) / 64 * 64];
}

// Every whole sub-group works out the same sum, so their leaders store one value.
kernel void leaders_agree(global const float *in, global float *out, int n) { // expect-verdict: conditional
    float sum = 0;
    for (int i = get_sub_group_local_id(); i < n; i += get_max_sub_group_size())
        sum += in[get_group_id(0) * n + i];
    sum = sub_group_reduce_add(sum);
    if (get_sub_group_local_id() == 0)
        out[get_group_id(0)] = sum / n;
}

kernel void source_is_the_warp(global int *data) { // expect-verdict: conditional
    data[get_global_id(0)] = sub_group_broadcast(data[get_global_id(0)], get_local_id(0) / 32);
}

kernel void wavefront_to_a_row(global int *out) { // expect-verdict: conditional
    local int sums[2 * 64];
    const ushort lane = get_sub_group_local_id();
    const uint row = get_local_id(1);
    if (row == 1)
        sums[lane] = get_local_id(0);
    if (row == 2)
        sums[64 + lane] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (row == 0)
        out[get_global_id(0)] = sums[lane] + sums[64 + lane];
}

kernel void slot_by_global_id(global const int *in, global int *out) { // expect-verdict: conditional
    const int sum = sub_group_reduce_add(in[get_global_id(0)]);
    if (get_sub_group_local_id() == 0)
        out[get_global_id(0) / get_max_sub_group_size()] = sum;
}
