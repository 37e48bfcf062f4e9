// Qualcomm's sub-group sizes, shuffles and wide vectors.
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#pragma OPENCL EXTENSION cl_qcom_reqd_sub_group_size : enable
#pragma OPENCL EXTENSION cl_qcom_subgroup_shuffle : enable
#pragma OPENCL EXTENSION cl_qcom_extra_vector_types : enable
#define GROUP __attribute__((reqd_work_group_size(128, 1, 1)))

float wave_sum(float value) {
    for (int step = get_max_sub_group_size() / 2; step; step /= 2)
        value += qcom_sub_group_shuffle_xor(value, step, CLK_SUB_GROUP_SHUFFLE_WIDTH_WAVE_SIZE_QCOM, 0.0f);
    return value;
}

GROUP __attribute__((qcom_reqd_sub_group_size("full")))
kernel void one_wave(global const float *in, global float *out) { // expect-verdict: safe
    const float sum = wave_sum(in[get_global_id(0)]);
    if (get_sub_group_local_id() == 0)
        out[get_group_id(0)] = sum;
}

GROUP __attribute__((qcom_reqd_sub_group_size("half")))
kernel void two_waves(global const float *in, global float *out) {
    const float sum = wave_sum(in[get_global_id(0)]);
    if (get_sub_group_local_id() == 0)
        out[get_group_id(0)] = sum; // expect: data-race
}

kernel void wide(global const uint *in, global int16 *out) { // expect-verdict: safe
    int32 sums = (int32)(qcom_dot8_acc(in[0], in[1], 0));
    sums.lo.s0 = get_global_id(0);
    sums.sv += 1;
    out[sums.s0] = sums.hi;
}

kernel void unknown_load(constant float8 *from, constant float8 *to) { // expect-verdict: unknown
    qcom_sub_group_constant_load8(to, from, 0, 0, 32);
}

__attribute__((qcom_reqd_sub_group_size("half")))
kernel void row_for_each_wave(global const float *in, global float *out) { // expect-verdict: conditional
    const size_t row = get_group_id(0) + get_sub_group_id();
    const float sum = sub_group_reduce_add(in[row * 64 + get_sub_group_local_id()]);
    if (get_sub_group_local_id() == 0)
        out[row] = sum;
}

// Only a group of one wave fits the tile.
kernel void tile_of_one_wave(global const float *in, global float *out, int count) {
    local float tile[64];
    const size_t lane = get_local_id(0);
    for (int i = 0; i < count; i++) {
        tile[lane % 4 * 16 + lane / 4] = in[get_global_id(0) * count + i]; // expect: missing-barrier
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] += tile[0];
    }
}
