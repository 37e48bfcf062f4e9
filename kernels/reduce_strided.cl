// A sum of any length in two launches. Each work-item gathers a strided share of the input, and each group
// adds those up in a tree. A second launch, of one group, does the same to the partial sums.
// host/sum.c makes both launches.

#define GROUP_SIZE 64

// clcheck: global-size=2*GROUP_SIZE
// clcheck: assume n > 0
// clcheck: arg in = random[n]
// clcheck: arg partials = zeros[get_num_groups(0)]
// clcheck: ensure sum(partials) == sum(in)
// clcheck: then reduce_strided: in = partials, n = get_num_groups(0), global-size = GROUP_SIZE
// clcheck: ensure last(partials)[0] == sum(in)
__attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
kernel void reduce_strided(global const float *in, global float *partials, uint n) {
    local float scratch[GROUP_SIZE];
    const uint lid = get_local_id(0);

    float share = 0;
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
        share += in[i];
    scratch[lid] = share;

    for (uint stride = GROUP_SIZE / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < stride)
            scratch[lid] += scratch[lid + stride];
    }

    if (lid == 0)
        partials[get_group_id(0)] = scratch[0];
}
