#define LID get_local_id(0)
#define GID get_global_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

kernel void counter_never_cleared(global const int *in, global int *out) {
    local int count;
    SYNC;
    if (in[GID] > 0) atomic_inc(&count); // expect: uninitialized-local
    SYNC;
    if (LID == 0) out[get_group_id(0)] = count;
}

// clcheck: local-size=64
kernel void bins_partly_cleared(global const uchar *in, global uint *out) {
    local uint bins[256];
    bins[LID] = 0;
    SYNC;
    atomic_inc(&bins[in[GID]]);
    SYNC;
    for (int i = LID; i < 256; i += 64)
        atomic_add(&out[i], bins[i]); // expect: uninitialized-local
}

kernel void maximum_of_ragged_tail(global const float *in, int n, global float *out) {
    local float best[256];
    if (GID < n) best[LID] = in[GID];
    for (int s = 128; s > 0; s >>= 1) {
        SYNC;
        if (LID < s)
            if (best[LID + s] > best[LID]) // expect: uninitialized-local
                best[LID] = best[LID + s];
    }
    if (LID == 0) out[get_group_id(0)] = best[0];
}

kernel void right_halo_forgotten(global const float *in, global float *out, local float *tile) {
    tile[LID + 1] = in[GID + 1];
    if (LID == 0) tile[0] = in[GID];
    SYNC;
    out[GID] = tile[LID] + tile[LID + 1] + tile[LID + 2]; // expect: uninitialized-local
}

kernel void product_of_unpadded_tiles(global const float *a, global const float *b, global float *c, int n) {
    local float left[16][16], right[16][16];
    const int x = LID, y = get_local_id(1), column = GID, row = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k += 16) {
        if (row < n && k + x < n) left[y][x] = a[row * n + k + x];
        right[y][x] = k + y < n && column < n ? b[(k + y) * n + column] : 1;
        SYNC;
        for (int i = 0; i < 16; i++)
            sum += left[y][i] * right[i][x]; // expect: uninitialized-local
        SYNC;
    }
    c[row * get_global_size(0) + column] = sum;
}

// clcheck: local-size=32
kernel void only_positives_are_stored(global const float *in, int n, global float *out) {
    local float kept[32];
    if (GID >= n) kept[LID] = 0;
    else if (in[GID] > 0) kept[LID] = in[GID];
    SYNC;
    out[GID] = kept[31 - LID]; // expect: uninitialized-local
}

kernel void flag_set_only_on_a_hit(global const int *in, global int *out) {
    local int found;
    SYNC;
    if (LID == 0 && in[GID] == 77) found = 1;
    SYNC;
    if (found) out[GID] = 1; // expect: uninitialized-local
}
