// clcheck: std=CL2.0
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void reverse_sub_group(global int *data, local int *tile) {
    local int *own = tile + get_sub_group_id() * get_max_sub_group_size();
    own[get_sub_group_local_id()] = data[get_global_id(0)];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = own[get_sub_group_size() - 1 - get_sub_group_local_id()];
}
