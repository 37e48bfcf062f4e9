// A sum as a tree in local memory. Each group leaves one partial sum, and further launches add those up.
//
// Halving reaches every slot only if the group's size is a power of two, and the `assume` says so.

// clcheck: global-size=n
// clcheck: assume n > 0
// clcheck: assume (get_local_size(0) & (get_local_size(0) - 1)) == 0
// clcheck: arg in = random[n]
// clcheck: arg partials = zeros[get_num_groups(0)]
// clcheck: arg scratch = local[get_local_size(0)]
// clcheck: ensure sum(partials) == sum(in)
// clcheck: repeat in = partials, n = get_num_groups(0) until n == 1
// clcheck: ensure last(partials)[0] == sum(in)
kernel void reduce_tree(global const int *in, global int *partials, uint n, local int *scratch) {
    const uint gid = get_global_id(0);
    const uint lid = get_local_id(0);

    scratch[lid] = gid < n ? in[gid] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
        if (lid < stride)
            scratch[lid] += scratch[lid + stride];
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (lid == 0)
        partials[get_group_id(0)] = scratch[0];
}
