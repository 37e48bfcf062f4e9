// clcheck: std=CL2.0
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void row_energy(global const float *rows, global float *energy, int length, local float *parts) // expect-verdict: safe
{
    const uint me = get_local_id(0);
    global const float *row = rows + get_group_id(0) * length;
    float own = 0.0f;

    for (int k = me; k < length; k += get_local_size(0))
        own += row[k] * row[k];
    own = sub_group_reduce_add(own);
    if (get_sub_group_local_id() == 0)
        parts[get_sub_group_id()] = own;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint reach = 1; reach < get_num_sub_groups(); reach *= 2) {
        if (me % (2 * reach) == 0 && me + reach < get_num_sub_groups())
            parts[me] += parts[me + reach];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me == 0)
        energy[get_group_id(0)] = parts[0];
}
