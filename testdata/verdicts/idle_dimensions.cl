// Work-items that differ only in a dimension that no address has store the same values, unless it gets into those.

kernel void only_tested(global float *out, global const float *in, int w, int h) { // expect-verdict: safe
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    if (at.x < w && at.y < h)
        vstore4(sqrt(vload4(at.x, in)), at.x, out);
}

kernel void only_tested_with_loop(global float *out, global const float *in, int w, int h, int n) { // expect-verdict: safe
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= w || y >= h)
        return;
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += in[x * n + i];
    for (int i = 0; i < n; i++)
        out[x * n + i] = in[x * n + i] / sum;
}

kernel void in_the_value(global float *out, global const float *in, int w, int h) { // expect-verdict: faulty
    const int x = get_global_id(0), y = get_global_id(1);
    if (x < w && y < h)
        out[x] = in[x] + y; // expect: data-race
}

kernel void in_the_source(global float *out, global const float *in, int w, int h) { // expect-verdict: faulty
    const int x = get_global_id(0), y = get_global_id(1);
    if (x < w && y < h)
        out[x] = in[y * w + x]; // expect: data-race
}

kernel void in_a_branch(global float *out, global const float *in) { // expect-verdict: faulty
    float value = in[get_global_id(0)];
    if (get_global_id(1) % 2)
        value += 1;
    out[get_global_id(0)] = value; // expect: data-race
}

kernel void in_the_rounds(global float *out, global const float *in) { // expect-verdict: faulty
    float value = in[get_global_id(0)];
    for (int i = 0; i < get_global_id(1); i++)
        value += 1;
    out[get_global_id(0)] = value; // expect: data-race
}

kernel void updated_twice(global float *out, int w, int h) { // expect-verdict: faulty
    const int x = get_global_id(0), y = get_global_id(1);
    if (x < w && y < h)
        out[x] += 1; // expect: data-race
}

kernel void neighbours_meet(global float *out, global const float *in, int w, int h) { // expect-verdict: faulty
    const int x = get_global_id(0), y = get_global_id(1);
    if (x < w && y < h)
        out[x / 2] = in[x]; // expect: data-race
}
