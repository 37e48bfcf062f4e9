// clcheck: std=CL2.0
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
kernel void share(global const float *in, global float *out) // expect-verdict: safe
{
    float v = in[get_global_id(0)];
    float sum = sub_group_reduce_add(fmax(v, 0.0f));
    if (v > 0.0f)
        out[get_global_id(0)] = v / sum;
}
