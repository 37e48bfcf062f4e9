// clcheck: std=CL2.0
#define LID get_local_id(0)
#define GID get_global_id(0)

kernel void read_and_write_fences(global int *data, local int *tile) {
    tile[LID] = data[GID];
    write_mem_fence(CLK_LOCAL_MEM_FENCE); // expect: fence-mismatch
    data[GID] = tile[LID ^ 1];
}

kernel void c11_fence(global int *data, local int *tile) {
    tile[LID] = data[GID];
    atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_seq_cst, memory_scope_work_group); // expect: fence-mismatch
    data[GID] = tile[LID ^ 1];
}

kernel void scope_does_not_make_a_flag(global int *data, local int *tile) {
    tile[LID] = data[GID];
    work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device); // expect: fence-mismatch
    data[GID] = tile[LID ^ 1];
}

kernel void device_scope_spans_no_groups(global int *data, global int *out) {
    data[GID] = GID;
    work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
    out[GID] = data[(get_group_id(0) ^ 1) * get_local_size(0)]; // expect: data-race
}

kernel void collective_under_a_guard(global int *data, int n) {
    if (GID < n) data[GID] = work_group_scan_inclusive_add(data[GID]); // expect: barrier-divergence
}

kernel void plain_read_of_an_atomic(global int *out) {
    local atomic_int count;
    if (LID == 0) atomic_init(&count, 0);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add_explicit(&count, 1, memory_order_relaxed, memory_scope_work_group);
    out[GID] = *(local int *)&count; // expect: missing-barrier
}
