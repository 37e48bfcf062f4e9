#define LID get_local_id(0)
#define GID get_global_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define FIRST (get_group_id(0) * get_local_size(0))

kernel void barrier_is_no_wait(global const int *in, global int *out, local int *tile) {
    event_t copied = async_work_group_copy(tile, in + FIRST, get_local_size(0), 0);
    wait_group_events(1, &copied);
    out[GID] = tile[LID ^ 1];
}

kernel void result_never_awaited(global int *out, local int *tile) {
    tile[LID] = GID;
    SYNC;
    event_t copied = async_work_group_copy(out + FIRST, tile, get_local_size(0), 0);
    wait_group_events(1, &copied);
}

kernel void source_changed_too_soon(global int *out, local int *tile) {
    tile[LID] = GID;
    SYNC;
    event_t copied = async_work_group_copy(out + FIRST, tile, get_local_size(0), 0);
    wait_group_events(1, &copied);
    tile[LID] = 0;
}

kernel void each_asks_for_its_own(global const int *in, global int *out, local int *tile) {
    event_t copied = async_work_group_copy(tile, in + FIRST, get_local_size(0), 0);
    wait_group_events(1, &copied);
    out[GID] = tile[LID];
}

// clcheck: local-size=16
kernel void reads_the_buffer_in_flight(global const float *in, global float *out, int rounds) {
    local float tiles[2][16];
    float sum = 0;
    event_t copied = async_work_group_strided_copy(tiles[0], in, 16, 2, 0);
    for (int i = 0; i < rounds; i++) {
        wait_group_events(1, &copied);
        SYNC;
        copied = async_work_group_strided_copy(tiles[(i + 1) & 1], in + 32 * (i + 1), 16, 2, 0);
        sum += tiles[i & 1][15 - LID];
    }
    wait_group_events(1, &copied);
    out[GID] = sum;
}

kernel void copies_before_the_tile_is_full(global int *out, local int *tile) {
    tile[LID] = GID;
    SYNC;
    event_t copied = async_work_group_copy(out + FIRST, tile, get_local_size(0), 0);
    wait_group_events(1, &copied);
}

kernel void part_of_the_group_waits(global const int *in, global int *out, local int *tile) {
    event_t copied = async_work_group_copy(tile, in + FIRST, get_local_size(0), 0);
    wait_group_events(1, &copied);
    out[GID] = tile[LID];
}

kernel void two_copies_share_an_event(global const int *a, global const int *b, global int *out, local int *s, local int *t) {
    event_t copied = async_work_group_copy(s, a + FIRST, get_local_size(0), 0);
    async_work_group_copy(t, b + FIRST, get_local_size(0), copied);
    wait_group_events(1, &copied);
    out[GID] = s[LID] + t[LID];
}
