// Each group commits one fault.
typedef struct { int x, y; } Pair;

int second(const int *values) {
    return values[1]; // expect: uninitialized-private
}

// clcheck: local-size=4 global-size=48
// clcheck: arg out = zeros[48]
// clcheck: arg across = zeros[2]
// clcheck: arg fenced = zeros[4]
// clcheck: arg tally = zeros[1]
// clcheck: arg small = zeros[3]
// clcheck: arg source = zeros[4]
// clcheck: arg picture = zeros[4, 4]
kernel void faults(global int *out, global int *across, global int *fenced, global int *tally, global uchar *small,
                   global const int *source, write_only image2d_t picture) {
    local int ring[4], tile[4], forgotten[4], pending[4];
    local Pair pair;
    const int id = get_local_id(0), group = get_group_id(0);
    int result = 0, values[2];
    if (group == 0) {
        ring[id] = id;
        result = ring[3 - id]; // expect: missing-barrier
    } else if (group == 1) {
        fenced[id] = id;
        barrier(CLK_LOCAL_MEM_FENCE); // expect: fence-mismatch
        result = fenced[3 - id];
    } else if (group == 2) {
        pair.y = id; // expect: data-race
    } else if (group == 3) {
        result = ((global ushort *)small)[id == 3]; // expect: out-of-bounds
    } else if (group == 4) {
        if (id < 3)
            tile[id] = id;
        result = 2 * tile[id]; // expect: uninitialized-local
    } else if (group == 5) {
        values[0] = id;
        result = second(values);
    } else if (group == 6) {
        event_t event = async_work_group_copy(pending, source, 4, 0);
        result = pending[id]; // expect: async-copy
        wait_group_events(1, &event);
    } else if (group == 7) {
        async_work_group_copy(forgotten, source, 4, 0); // expect: async-copy
    } else if (group == 8) {
        write_imagef(picture, (int2)(-1, id), (float4)0); // expect: out-of-bounds
    } else if (group == 9 && id == 0) {
        across[1] = 1;
        *tally = 0;
    } else if (group == 10 && id == 0) {
        result = across[1]; // expect: data-race
    } else if (group == 11) {
        atomic_inc(tally); // expect: data-race
    }
    out[get_global_id(0)] = result;
}
