typedef struct {
    int count;
    float weight;
} Tally;

kernel void neighbouring_bytes(global uchar *bytes) {
    bytes[get_global_id(0)] += 1;
}

kernel void fields_and_lanes(global Tally *out, global float *sums) {
    local Tally tally;
    local float2 pair;
    if (get_local_id(0) == 0) {
        tally.count = 1;
        pair.x = 1;
    } else if (get_local_id(0) == 1) {
        tally.weight = 2;
        pair.y = 2;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tally;
    sums[get_global_id(0)] = pair.x + pair.y;
}

kernel void triples(global float *points) {
    vstore3(2 * vload3(get_global_id(0), points), get_global_id(0), points);
}

kernel void harmless_fence(global int *data, local int *tile) {
    tile[get_local_id(0)] = data[get_global_id(0)];
    mem_fence(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[get_local_id(0)] + 1;
}

kernel void copy_then_wait(global const int *in, global int *out, local int *tile) {
    size_t size = get_local_size(0);
    event_t copied = async_work_group_copy(tile, in + get_group_id(0) * size, size, 0);
    wait_group_events(1, &copied);
    out[get_global_id(0)] = tile[size - 1 - get_local_id(0)];
}
