// clcheck: std=CL2.0
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void reverse_group(global int *data, local int *tile) {
    tile[get_local_id(0)] = data[get_global_id(0)];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE); // expect: fence-mismatch
    data[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}
