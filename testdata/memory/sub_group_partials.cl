// clcheck: std=CL2.0
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

// Four sub-groups leave four partial sums.
__attribute__((reqd_work_group_size(64, 1, 1))) __attribute__((intel_reqd_sub_group_size(16)))
kernel void two_levels(global const float *in, global float *out) {
    local float parts[16];
    const uint lane = get_sub_group_local_id();
    float sum = sub_group_reduce_add(in[get_global_id(0)]);
    if (lane == 0)
        parts[get_sub_group_id()] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = sub_group_reduce_add(parts[lane]); // expect: uninitialized-local
    if (get_local_id(0) == 0)
        out[get_group_id(0)] = sum;
}
