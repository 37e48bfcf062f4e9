kernel void by_group_and_argument(int n) {
    if (get_group_id(0) == 0 || n > 3)
        barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void by_shared_flag(global const int *in) {
    local int is_wanted;
    if (get_local_id(0) == 0)
        is_wanted = in[get_global_id(0)] > 4;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_wanted)
        barrier(CLK_LOCAL_MEM_FENCE);
}

// clcheck: assume n % get_local_size(0) == 0
kernel void whole_groups(int n) {
    if (get_global_id(0) >= n)
        return;
    barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void return_after_last_barrier(global int *out, int n) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_global_id(0) >= n)
        return;
    out[get_global_id(0)] = n;
}

kernel void by_row(int height) {
    if (get_global_id(1) >= height || get_local_id(0) > get_local_size(0))
        return;
    barrier(CLK_LOCAL_MEM_FENCE);
}
