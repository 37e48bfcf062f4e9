// clcheck: std=CL2.0
// A group must agree on a barrier's flags and scope, and on a broadcast's id.

void wait_for(cl_mem_fence_flags flags) {
    work_group_barrier(flags); // expect: barrier-divergence
}

kernel void flags_from_row(global int *out) {
    for (int round = 0; round < 3; round++)
        wait_for(get_local_id(1) < round ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);
}

kernel void flags_from_argument(global int *out, int is_local) { // expect-verdict: safe
    wait_for(is_local ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);
}

kernel void scope_from_id(global int *out) {
    const memory_scope scope = get_local_id(0) % 2 ? memory_scope_device : memory_scope_work_group;
    work_group_barrier(CLK_GLOBAL_MEM_FENCE, scope); // expect: barrier-divergence
}

kernel void broadcast_from_neighbour(global int *v) {
    const size_t i = get_global_id(0);
    v[i] = work_group_broadcast(v[i], get_local_id(0) ^ 1); // expect: barrier-divergence
}

kernel void broadcast_from_own_row(global int *v) {
    const size_t i = get_global_linear_id();
    v[i] = work_group_broadcast(v[i], 0, get_local_id(1), 0); // expect: barrier-divergence
}

#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void lanes_name_themselves(global int *v) {
    const size_t i = get_global_id(0);
    v[i] = sub_group_broadcast(v[i], get_sub_group_local_id()); // expect: barrier-divergence
}

kernel void sub_groups_name_a_lane_each(global int *v) { // expect-verdict: safe
    const size_t i = get_global_id(0);
    v[i] = sub_group_broadcast(v[i], get_sub_group_id() % 2);
}

kernel void broadcast_from_last(global int *v) { // expect-verdict: safe
    const size_t i = get_global_id(0);
    v[i] = work_group_broadcast(v[i], get_local_size(0) - 1);
}
