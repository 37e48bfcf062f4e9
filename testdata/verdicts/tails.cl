// Tensors that are walked in blocks of four, of which the last may be short, and their racy twins.

kernel void tail_by_cases(global float *out, int size0, int size1, int blocks, int w, int h, int n) { // expect-verdict: conditional
    const int cx = get_global_id(0), by = get_global_id(1);
    if (cx >= size0 || by >= size1)
        return;
    const int c = cx / blocks, x = cx % blocks * 4, b = by / h, y = by % h;
    global float *row = out + ((b + c * n) * h + y) * w + x;
    const int left = w - x;
    if (left >= 4)
        vstore4((float4)cx, 0, row);
    else if (left == 3)
        vstore3((float3)cx, 0, row);
    else if (left == 2)
        vstore2((float2)cx, 0, row);
    else if (left == 1)
        row[0] = cx;
}

kernel void tail_too_long(global float *out, int size0, int size1, int w) { // expect-verdict: faulty
    const int x = get_global_id(0) * 4, y = get_global_id(1);
    if (get_global_id(0) >= size0 || y >= size1)
        return;
    const int left = w - x;
    if (left >= 4)
        vstore4((float4)y, 0, out + y * w + x); // expect-any: data-race
    else if (left >= 1)
        vstore4((float4)y, 0, out + y * w + x); // expect-any: data-race
}

kernel void tail_by_minimum(global float *out, int size0, int size1, int w) { // expect-verdict: safe
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= size0 || y >= size1)
        return;
    const int count = min(4, w - 4 * x);
    if (count == 4) {
        vstore4((float4)y, 0, out + y * w + 4 * x);
        return;
    }
    if (count > 0)
        out[y * w + 4 * x] = y;
    if (count > 1)
        out[y * w + 4 * x + 1] = y;
}

// The first plane of a block has no test of its own, so the launch must end in the last block.
kernel void tail_of_planes(global float *out, int size0, int size1, int size2, int area, int planes) { // expect-verdict: conditional
    const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x >= size0 || y >= size1 || z >= size2)
        return;
    global float *first = out + (z * planes + 4 * y) * area + x;
    first[0] = z;
    if (4 * y + 1 >= planes)
        return;
    first[area] = z;
    if (4 * y + 2 >= planes)
        return;
    first[2 * area] = z;
}

kernel void planes_overlap(global float *out, int size0, int size1, int size2, int area, int planes) { // expect-verdict: faulty
    const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x >= size0 || y >= size1 || z >= size2)
        return;
    global float *first = out + (z * planes + 4 * y) * area + x;
    first[0] = y;
    if (4 * y + 4 >= planes)
        return;
    first[4 * area] = y; // expect: data-race
}

kernel void planes_by_loop(global float *out, int w, int h, int planes) { // expect-verdict: conditional
    const int x = get_global_id(0) % w, first = get_global_id(0) / w * 16;
    const int y = get_global_id(1) % h, batch = get_global_id(1) / h;
    for (int i = 0; i < min(planes - first, 16); i++)
        out[((batch * planes + first + i) * h + y) * w + x] += 1;
}

kernel void loop_passes_its_block(global float *out, int w, int h, int planes) { // expect-verdict: unknown
    const int x = get_global_id(0) % w, first = get_global_id(0) / w * 16;
    const int y = get_global_id(1) % h, batch = get_global_id(1) / h;
    for (int i = 0; i < min(planes - first, 17); i++)
        out[((batch * planes + first + i) * h + y) * w + x] += 1;
}
