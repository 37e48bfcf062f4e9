#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

kernel void reverse_in_place(global int *data, int n) {
    int i = get_global_id(0);
    if (i < n)
        data[i] = data[n - 1 - i]; // expect: data-race
}

kernel void smooth_in_place(global float *image, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1), at = y * width + x;
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1)
        image[at] = image[at - width] + image[at + width]; // expect: data-race
}

kernel void row_forgotten(global float *out, global const float *in, int width) {
    out[get_global_id(0)] = in[get_global_id(1) * width + get_global_id(0)]; // expect: data-race
}

kernel void overlapping_vectors(global const float *in, global float *out) {
    vstore4(vload4(get_global_id(0), in), 0, out + 3 * get_global_id(0)); // expect: data-race
}

kernel void bits_of_one_word(global uint *words) {
    words[get_global_id(0) / 32] |= 1u << get_global_id(0) % 32; // expect: data-race
}

kernel void bytes_under_words(global uint *out, local uchar *bytes) {
    bytes[get_local_id(0)] = get_local_id(0);
    out[get_global_id(0)] = ((local uint *)bytes)[get_local_id(0) / 4]; // expect: missing-barrier
}

kernel void tree_without_barrier(global float *out, local float *tile) {
    size_t l = get_local_id(0);
    tile[l] = l;
    SYNC;
    for (size_t s = get_local_size(0) / 2; s > 0; s /= 2)
        if (l < s)
            tile[l] += tile[l + s]; // expect: missing-barrier
}

kernel void lockstep_tail(global float *out, local volatile float *tile) {
    size_t l = get_local_id(0);
    tile[l] = l;
    SYNC;
    if (l < 32) {
        tile[l] += tile[l + 32];
        tile[l] += tile[l + 16]; // expect: data-race
    }
}

kernel void rotate(global int *data, local int *tile, int shift) {
    int l = get_local_id(0);
    tile[l] = data[get_global_id(0)];
    data[get_global_id(0)] = tile[(l + shift) % get_local_size(0)]; // expect: missing-barrier
}

kernel void table_used_while_filled(global uchar *text, constant uchar *source) {
    local uchar table[256];
    for (size_t i = get_local_id(0); i < 256; i += get_local_size(0))
        table[i] = source[i];
    text[get_global_id(0)] = table[text[get_global_id(0)]]; // expect: missing-barrier
}

// The divergence only follows from the race on the flag.
kernel void flag_reset_while_read(global int *data) {
    local int has_changed;
    if (get_local_id(0) == 0)
        has_changed = 1;
    SYNC;
    while (has_changed) {
        if (get_local_id(0) == 0)
            has_changed = 0; // expect: missing-barrier
        SYNC;
    }
}

kernel void two_causes(global int *data, local int *first, local int *second) {
    size_t l = get_local_id(0);
    first[l] = l;
    int value = first[l ^ 1]; // expect: missing-barrier
    SYNC;
    second[l] = value;
    data[get_global_id(0)] = second[l ^ 1]; // expect: missing-barrier
}

kernel void leader_fences(global int *data) {
    local int base;
    if (get_local_id(0) == 0) {
        base = get_group_id(0);
        mem_fence(CLK_LOCAL_MEM_FENCE); // expect: fence-mismatch
    }
    data[get_global_id(0)] = base;
}

// clcheck: assume width == 1024 && height > 100 && height % 64 == 0
// clcheck: local-size=16,16 global-size=width,height
kernel void stride_of_wrong_side(global int *image, int width, int height) {
    image[get_global_id(1) * 16 + get_global_id(0)] = get_global_id(1); // expect: data-race
}

kernel void only_in_one_mode(global int *data, local int *tile, int mode) {
    size_t l = get_local_id(0);
    tile[l] = l;
    if (mode == 7)
        data[get_global_id(0)] = tile[l ^ 1]; // expect: missing-barrier
}

// clcheck: local-size=16,16
kernel void tiles_sized_by_argument(global const float *a, global float *c, local float *tile, int side, int n) {
    int x = get_local_id(0), y = get_local_id(1);
    float sum = 0;
    for (int first = 0; first < n; first += side) {
        tile[y * side + x] = a[get_global_id(1) * n + first + x]; // expect: missing-barrier
        SYNC;
        for (int k = 0; k < side; k++)
            sum += tile[y * side + k];
    }
    c[get_global_id(1) * n + get_global_id(0)] = sum;
}

kernel void blur_of_any_radius(global const float *in, global float *out, local float *window, int radius) {
    int l = get_local_id(0), size = get_local_size(0);
    for (int i = l; i < size + 2 * radius; i += size)
        window[i] = in[get_group_id(0) * size + i];
    float sum = 0;
    for (int i = 0; i <= 2 * radius; i++)
        sum += window[l + i]; // expect: missing-barrier
    out[get_global_id(0)] = sum;
}

kernel void forces_on_both(global const float *positions, global float *forces, int n) {
    int i = get_global_id(0);
    for (int j = i + 1; j < n; j++) {
        float pull = positions[j] - positions[i];
        forces[j] -= pull; // expect: data-race
    }
}

kernel void tree_over_groups(global float *data, int n) {
    int i = get_global_id(0);
    for (int s = n / 2; s > 0; s /= 2) {
        if (i < s)
            data[i] += data[i + s]; // expect: data-race
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

kernel void pairs_in_place(global float *data, int n) {
    int i = get_global_id(0);
    if (2 * i + 1 < n)
        data[i] = data[2 * i] + data[2 * i + 1]; // expect: data-race
}

kernel void transpose_in_place(global float *matrix, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    matrix[y * n + x] = matrix[x * n + y]; // expect: data-race
}

kernel void edges_add_to_nodes(global const int2 *edges, global float4 *nodes, int count) {
    if (get_global_id(0) < count)
        nodes[edges[get_global_id(0)].y].w += 1; // expect: data-race
}

kernel void histogram_by_scale(global const float *in, global int *bins, float low, float width, int count) {
    int bin = clamp((int)((in[get_global_id(0)] - low) / width), 0, count - 1);
    bins[bin]++; // expect: data-race
}

kernel void transpose_through_tile(global const float *in, global float *out, int width, int height) {
    local float tile[16][17];
    int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 16, top = get_group_id(1) * 16;
    tile[y][x] = in[(top + y) * width + left + x];
    out[(left + y) * height + top + x] = tile[x][y]; // expect: missing-barrier
}

kernel void unrolled_tree(global int *data) {
    local int tile[256];
    int l = get_local_id(0);
    tile[l] = data[l];
    SYNC;
    if (l < 128)
        tile[l] += tile[l + 128];
    if (l < 64)
        tile[l] += tile[l + 64]; // expect: missing-barrier
}

kernel void stop_flag(global float *data, int rounds) {
    local int has_moved;
    for (int r = 0; r < rounds; r++) {
        if (get_local_id(0) == 0)
            has_moved = 0; // expect: missing-barrier
        SYNC;
        if (data[get_global_id(0)] > 0.5f)
            has_moved = 1;
        SYNC;
        if (!has_moved)
            break;
    }
}

kernel void after_many_rounds(global int *data, local int *tile) {
    int l = get_local_id(0), value = l;
    for (int round = 0; round < 200; round++) {
        tile[l] = value;
        SYNC;
        value += tile[l ^ 1];
        SYNC;
    }
    tile[l] = value;
    data[get_global_id(0)] = tile[l ^ 1]; // expect: missing-barrier
}

kernel void long_random_walk(global const int2 *starts, global int *visits, int width, int steps) {
    int2 at = starts[get_global_id(0)];
    for (int i = 0; i < steps * 1000; i++) {
        visits[at.y * width + at.x] += 1; // expect: data-race
        at = starts[at.x];
    }
}
