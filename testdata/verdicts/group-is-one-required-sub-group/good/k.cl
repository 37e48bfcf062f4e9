// clcheck: std=CL2.0
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
__attribute__((intel_reqd_sub_group_size(16)))
__attribute__((reqd_work_group_size(16, 1, 1)))
kernel void reverse16(global const float *in, global float *out) // expect-verdict: safe
{
    local float line[16];
    line[get_local_id(0)] = in[get_global_id(0)];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = line[15 - get_local_id(0)];
}
