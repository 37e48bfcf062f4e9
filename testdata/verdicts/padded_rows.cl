// A row's stride is a sum of its width and two margins, and so is a factor of every outer stride.

kernel void fill_with_margins(global float *out, int size0, int size1, int w, int h, int planes, int left, int right) { // expect-verdict: conditional
    const int i = get_global_id(0), plane = get_global_id(1), batch = get_global_id(2);
    if (i >= size0 || plane >= size1)
        return;
    const int x = i % w, y = i / w;
    global float *row = out + ((batch * planes + plane) * h + y) * (left + w + right);
    row[left + x] = i;
    for (int k = 0; x == 0 && k < right; k++)
        row[left + w + k] = 0;
}

kernel void margin_starts_early(global float *out, int size0, int size1, int w, int h, int planes, int left, int right) { // expect-verdict: unknown
    const int i = get_global_id(0), plane = get_global_id(1), batch = get_global_id(2);
    if (i >= size0 || plane >= size1)
        return;
    const int x = i % w, y = i / w;
    global float *row = out + ((batch * planes + plane) * h + y) * (left + w + right);
    row[left + x] = i;
    for (int k = 0; x == 0 && k < right; k++)
        row[left + w + k - 1] = 0;
}

kernel void plane_lacks_the_margins(global float *out, int w, int h, int left, int right) { // expect-verdict: unknown
    const int x = get_global_id(0), y = get_global_id(1), plane = get_global_id(2);
    if (x < w && y < h)
        out[plane * h * w + y * (left + w + right) + left + x] += 1;
}
