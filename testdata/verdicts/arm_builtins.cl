// Arm's dot products, and the id of a core, which may be any.
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_int8 : enable

kernel void by_item(global const uchar4 *in, global uint *out) { // expect-verdict: safe
    out[get_global_id(0)] = arm_dot(in[get_global_id(0)], in[0]) + arm_get_core_id();
}

kernel void by_core(global const uchar4 *in, global uint *out) { // expect-verdict: unknown
    out[arm_get_core_id()] = arm_dot(in[get_global_id(0)], in[0]);
}
