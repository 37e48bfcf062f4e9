// Tensors addressed by strides, and indices unpacked with / and %. Each correct kernel is proved, if need be
// under a condition on its strides. Its faulty twin must get none.

kernel void rows_by_byte_strides(global char *out, ulong start, int length, ulong s0, ulong s1, ulong s2, ulong s3) { // expect-verdict: conditional
    global char *row = out + start + get_group_id(0) * s1 + get_group_id(1) * s2 + get_group_id(2) * s3;
    for (int i = get_local_id(0); i < length; i += get_local_size(0))
        *(global float *)(row + i * s0) += 1.0f;
}

kernel void rows_with_a_stride_twice(global char *out, int length, ulong s0, ulong s1, ulong s3) { // expect-verdict: faulty|unknown
    global char *row = out + get_group_id(0) * s1 + get_group_id(1) * s1 + get_group_id(2) * s3;
    for (int i = get_local_id(0); i < length; i += get_local_size(0))
        *(global float *)(row + i * s0) += 1.0f; // expect: data-race
}

// The axes lie in another order than the dimensions of the launch.
// clcheck: assume sz >= 1 && sx >= sz * d && sy >= sx * w
kernel void permuted_axes(global float *out, int w, int h, int d, int sx, int sy, int sz) { // expect-verdict: safe
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x < w && y < h && z < d)
        out[x * sx + y * sy + z * sz] += 1.0f;
}

// clcheck: assume sz >= 1 && sx == sz * d && sy >= sx * w
kernel void permuted_axes_past_the_edge(global float *out, int w, int h, int d, int sx, int sy, int sz) { // expect-verdict: faulty|unknown
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x < w && y < h && z <= d)
        out[x * sx + y * sy + z * sz] += 1.0f;
}

kernel void strides_in_a_vector(global half *out, int4 extent, long4 stride) { // expect-verdict: conditional
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x >= extent.x || y >= extent.y || z >= extent.z)
        return;
    for (int c = 0; c < extent.w; c++)
        vstore_half((float)x, x * stride.x + y * stride.y + z * stride.z + c * stride.w, out);
}

kernel void unpacked_by_steps(global float *out, int total, int n0, int n1, int n2, int s0, int s1, int s2, int s3) { // expect-verdict: conditional
    int i = get_global_id(0);
    if (i >= total)
        return;
    int i0 = i % n0, i1 = i / n0 % n1, i2 = i / n0 / n1 % n2, i3 = i / n0 / n1 / n2;
    out[i0 * s0 + i1 * s1 + i2 * s2 + i3 * s3] += 1.0f;
}

kernel void unpacked_by_products(global float *out, int w, int h, int row, int plane) { // expect-verdict: conditional
    int i = get_global_id(0);
    int x = i % w, y = i / w % h, z = i / (w * h);
    out[x + y * row + z * plane] += 1.0f;
}

kernel void unpacked_from_the_top(global float *out, int w, int h, int row, int plane) { // expect-verdict: conditional
    int i = get_global_id(0);
    int z = i / (w * h), y = i % (w * h) / w, x = i % w;
    out[x + y * row + z * plane] += 1.0f;
}

kernel void unpacked_by_subtraction(global char *out, int n0, int n1, int n2, long s0, long s1, long s2, long s3) { // expect-verdict: conditional
    int i = get_global_id(0);
    int i3 = i / (n2 * n1 * n0), i2 = (i - i3 * n2 * n1 * n0) / (n1 * n0);
    int i1 = (i - i3 * n2 * n1 * n0 - i2 * n1 * n0) / n0, i0 = i - i3 * n2 * n1 * n0 - i2 * n1 * n0 - i1 * n0;
    *(global int *)(out + i0 * s0 + i1 * s1 + i2 * s2 + i3 * s3) += 1;
}

kernel void unpacked_in_a_grid_stride_loop(global float *out, int total, int w, int pitch) { // expect-verdict: conditional
    for (int i = get_global_id(0); i < total; i += get_global_size(0))
        out[i / w * pitch + i % w] += 1.0f;
}

// clcheck: assume channels > 0 && height > 0 && width > 0
kernel void channels_first_to_last(global const float *in, global float *out, int channels, int height, int width) { // expect-verdict: safe
    int i = get_global_id(0);
    int x = i % width, y = i / width % height, c = i / width / height % channels, n = i / width / height / channels;
    out[((n * height + y) * width + x) * channels + c] = in[i];
}

// clcheck: assume channels > 0 && height > 0 && width > 0
kernel void channels_first_to_last_by_products(global const float *in, global float *out, int channels, int height, int width) { // expect-verdict: safe
    int i = get_global_id(0);
    int x = i % width, y = i / width % height, c = i / (width * height) % channels, n = i / (width * height * channels);
    out[((n * height + y) * width + x) * channels + c] = in[i];
}

// clcheck: assume channels > 0 && height > 0 && width > 0
kernel void channels_last_without_the_batch(global const float *in, global float *out, int channels, int height, int width) { // expect-verdict: faulty|unknown
    int i = get_global_id(0);
    int x = i % width, c = i / width / height % channels;
    out[x * channels + c] = in[i];
}

kernel void batch_and_channel_in_one_id(global float *out, int w, int h, int channels, int sy, int sc, int sn) { // expect-verdict: conditional
    int x = get_global_id(0), y = get_global_id(1), c = get_global_id(2) % channels, n = get_global_id(2) / channels;
    if (x < w && y < h)
        out[n * sn + c * sc + y * sy + x] += 1.0f;
}

kernel void unsigned_ids_and_signed_extents(global float *out, int w, int h, int row, int plane) { // expect-verdict: conditional
    size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x < w && y < h)
        out[z * plane + y * row + x] += 1.0f;
}

kernel void planes_of_colour(global float *out, int w, int h, int plane) { // expect-verdict: conditional
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= w || y >= h)
        return;
    out[y * w + x] += 1.0f;
    out[y * w + x + plane] += 2.0f;
    out[y * w + x + 2 * plane] += 3.0f;
}

kernel void padded_rows(global float *out, int w, int pad) { // expect-verdict: conditional
    int x = get_global_id(0), y = get_global_id(1);
    if (x < w)
        out[(y + pad) * (w + 2 * pad) + x + pad] += 1.0f;
}

kernel void steps_under_tests(global float4 *out, int pitch, int limit) { // expect-verdict: conditional
    int at = get_global_id(1) * 2 * pitch + get_global_id(0);
    if (at < limit) {
        out[at] += 1.0f;
        at += pitch;
    }
    if (at < limit)
        out[at] += 2.0f;
}

kernel void tiles_of_a_given_size(global float *out, int w, int h, int tile) { // expect-verdict: conditional
    int x = get_group_id(0) * tile + get_local_id(0), y = get_group_id(1) * tile + get_local_id(1);
    if (x < w && y < h)
        out[y * w + x] += 1.0f;
}

kernel void row_up_to_its_end(global float *out, uint w) { // expect-verdict: safe
    for (size_t x = 0; x != w; x++)
        out[get_global_id(0) * w + x] += 1.0f;
}

kernel void row_past_its_end(global float *out, uint w) { // expect-verdict: faulty
    for (size_t x = 0; x != w + 1; x++)
        out[get_global_id(0) * w + x] += 1.0f; // expect: data-race|missing-barrier
}
