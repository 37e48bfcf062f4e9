#define LID get_local_id(0)
#define GID get_global_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

kernel void counter_never_cleared(global const int *in, global int *out) {
    local int count;
    if (LID == 0) count = 0;
    SYNC;
    if (in[GID] > 0) atomic_inc(&count);
    SYNC;
    if (LID == 0) out[get_group_id(0)] = count;
}

// clcheck: local-size=64
kernel void bins_partly_cleared(global const uchar *in, global uint *out) {
    local uint bins[256];
    for (int i = LID; i < 256; i += 64) bins[i] = 0;
    SYNC;
    atomic_inc(&bins[in[GID]]);
    SYNC;
    for (int i = LID; i < 256; i += 64)
        atomic_add(&out[i], bins[i]);
}

kernel void maximum_of_ragged_tail(global const float *in, int n, global float *out) {
    local float best[256];
    if (GID < n) best[LID] = in[GID];
    else best[LID] = -INFINITY;
    for (int s = 128; s > 0; s >>= 1) {
        SYNC;
        if (LID < s)
            if (best[LID + s] > best[LID])
                best[LID] = best[LID + s];
    }
    if (LID == 0) out[get_group_id(0)] = best[0];
}

kernel void right_halo_forgotten(global const float *in, global float *out, local float *tile) {
    tile[LID + 1] = in[GID + 1];
    if (LID == 0) tile[0] = in[GID];
    if (LID == 0) tile[get_local_size(0) + 1] = in[GID + get_local_size(0) + 1];
    SYNC;
    out[GID] = tile[LID] + tile[LID + 1] + tile[LID + 2];
}

kernel void product_of_unpadded_tiles(global const float *a, global const float *b, global float *c, int n) {
    local float left[16][16], right[16][16];
    const int x = LID, y = get_local_id(1), column = GID, row = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k += 16) {
        left[y][x] = 0;
        if (row < n && k + x < n) left[y][x] = a[row * n + k + x];
        right[y][x] = k + y < n && column < n ? b[(k + y) * n + column] : 1;
        SYNC;
        for (int i = 0; i < 16; i++)
            sum += left[y][i] * right[i][x];
        SYNC;
    }
    c[row * get_global_size(0) + column] = sum;
}

// clcheck: local-size=32
kernel void only_positives_are_stored(global const float *in, int n, global float *out) {
    local float kept[32];
    if (GID >= n || in[GID] <= 0) kept[LID] = 0;
    else if (in[GID] > 0) kept[LID] = in[GID];
    SYNC;
    out[GID] = kept[31 - LID];
}

kernel void flag_set_only_on_a_hit(global const int *in, global int *out) {
    local int found;
    if (LID == 0) found = 0;
    SYNC;
    if (LID == 0 && in[GID] == 77) found = 1;
    SYNC;
    if (found) out[GID] = 1;
}

kernel void junk_stays_past_the_end(global const int *in, int n, global int *out, local int *sums) {
    if (GID < n) sums[LID] = in[GID];
    for (int s = 1; s < get_local_size(0); s *= 2) {
        SYNC;
        const int before = LID >= s ? sums[LID - s] : 0;
        SYNC;
        sums[LID] += before;
    }
    if (GID < n) out[GID] = sums[LID];
}

kernel void junk_is_not_selected(global const int *in, int n, global int *out, local int *tile) {
    if (GID < n) tile[LID] = in[GID];
    SYNC;
    const int is_inside = (GID ^ 1) < n;
    out[GID] = select(0, tile[LID ^ 1], is_inside) + is_inside * tile[LID ^ 1];
}

kernel void tile_for_a_flat_group(global const float *in, global float *out) {
    local float tile[256];
    tile[get_local_id(1) * 32 + LID] = in[get_global_id(1) * get_global_size(0) + GID];
    SYNC;
    out[get_global_id(1) * get_global_size(0) + GID] = tile[255 - get_local_id(1) * 32 - LID];
}

kernel void three_slots_each(global float *data) {
    local float tile[288];
    for (int i = 0; i < 3; i++) tile[LID * 3 + i] = data[GID * 3 + i];
    SYNC;
    data[GID * 3] = tile[287 - LID];
}

kernel void layout_from_arguments(global const float *in, global float *out, local float *tile, int pitch, int width) {
    for (int i = LID; i < width; i += get_local_size(0)) tile[i] = in[get_group_id(0) * pitch + i];
    SYNC;
    out[GID] = tile[LID] + tile[LID + pitch - get_local_size(0) - 5];
}
