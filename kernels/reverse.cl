// Reverses a vector through local memory, so that both its reads and its writes go up through global memory.
//
// Each work-item reads a slot of the tile that another one wrote, which is why the barrier is there. All of
// them must reach it, so those past the end skip their accesses and do not return early.

// clcheck: global-size=n
// clcheck: assume n > 0
// clcheck: arg in = random[n]
// clcheck: arg out = zeros[n]
// clcheck: arg tile = local[get_local_size(0)]
// clcheck: ensure out[i] == in[n - 1 - i]
kernel void reverse(global const int *in, global int *out, int n, local int *tile) {
    const int lid = get_local_id(0);
    const int size = get_local_size(0);
    const int first = get_group_id(0) * size;

    if (first + lid < n)
        tile[lid] = in[first + lid];
    barrier(CLK_LOCAL_MEM_FENCE);

    const int mirror = size - 1 - lid;
    if (first + mirror < n)
        out[n - 1 - (first + mirror)] = tile[mirror];
}
