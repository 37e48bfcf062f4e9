// clcheck: std=CL2.0

kernel void grid_stride_loop(global float *data, int n) {
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        barrier(CLK_GLOBAL_MEM_FENCE); // expect: barrier-divergence
}

kernel void one_in_each_arm(void) {
    if (get_local_id(0) % 2)
        barrier(CLK_LOCAL_MEM_FENCE); // expect: barrier-divergence
    else
        barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void inside_tree_guard(local int *tile) {
    size_t l = get_local_id(0);
    tile[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t s = get_local_size(0) / 2; s > 0; s /= 2)
        if (l < s) {
            tile[l] += tile[l + s];
            barrier(CLK_LOCAL_MEM_FENCE); // expect: barrier-divergence
        }
}

kernel void first_warp_only(void) {
    if (get_local_id(0) < 32)
        barrier(CLK_LOCAL_MEM_FENCE); // expect: barrier-divergence
}

kernel void by_switch(global const int *kinds) {
    switch (kinds[get_global_id(0)]) {
    case 0:
        break;
    default:
        barrier(CLK_LOCAL_MEM_FENCE); // expect: barrier-divergence
    }
}

kernel void by_goto(global const float *in) {
    if (in[get_global_id(0)] < 0)
        goto done;
    barrier(CLK_LOCAL_MEM_FENCE); // expect: barrier-divergence
done:;
}

kernel void by_rare_value(global const uint *in) {
    if (in[get_global_id(0)] == 0xFFFFFFFF)
        return;
    barrier(CLK_LOCAL_MEM_FENCE); // expect: barrier-divergence
}

kernel void by_large_value(global const float *in) {
    if (in[get_global_id(0)] > 1e6f)
        return;
    barrier(CLK_LOCAL_MEM_FENCE); // expect: barrier-divergence
}

kernel void past_constant_end(void) {
    if (get_global_id(0) >= 1000)
        return;
    barrier(CLK_LOCAL_MEM_FENCE); // expect: barrier-divergence
}

// clcheck: local-size=256
kernel void past_end_of_wide_group(int offset, int n) {
    if (offset + get_global_id(0) * 4 >= n)
        return;
    barrier(CLK_LOCAL_MEM_FENCE); // expect: barrier-divergence
}

kernel void collective_under_guard(global int *data, int n) {
    if (get_global_id(0) < n)
        data[get_global_id(0)] = work_group_reduce_add(1); // expect: barrier-divergence
}

kernel void copy_by_leader(global const int *in, local int *tile) {
    if (get_local_id(0) == 0) {
        event_t copied = async_work_group_copy(tile, in, 16, 0); // expect: barrier-divergence
        wait_group_events(1, &copied);
    }
}
