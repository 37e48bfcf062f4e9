#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

float2 turn(float2 z, float angle) {
    float c;
    const float s = sincos(angle, &c);
    return (float2)(z.x * c - z.y * s, z.x * s + z.y * c);
}

kernel void butterflies(global float2 *signal, local float2 *row, uint stages) { // expect-verdict: safe
    const uint t = get_local_id(0), n = get_local_size(0);
    signal += 2 * n * get_group_id(0);
    row[t] = signal[t];
    row[t + n] = signal[t + n];
    for (uint stage = 0; stage < stages; stage++) {
        const uint span = 1u << stage, k = t & (span - 1);
        const uint top = ((t >> stage) << (stage + 1)) + k;
        SYNC;
        const float2 a = row[top], b = turn(row[top + span], -M_PI_F * k / span);
        row[top] = a + b;
        row[top + span] = a - b;
    }
    SYNC;
    signal[t] = row[t];
    signal[t + n] = row[t + n];
}

// clcheck: assume p > 0 && (p & (p - 1)) == 0
kernel void stockham_radix4(global const float2 *x, global float2 *y, int p) { // expect-verdict: safe
    const int t = get_global_id(0), k = t & (p - 1), quarter = get_global_size(0);
    y += ((t - k) << 2) + k;
    for (int i = 0; i < 4; i++)
        y[i * p] = turn(x[t + i * quarter], -M_PI_F * k * i / (2 * p));
}

// clcheck: local-size=64
kernel void exchange_by_eights(global float *signal) { // expect-verdict: safe
    local float row[8 * 8 * 9];
    const int t = get_local_id(0), high = t >> 3, low = t & 7;
    float own[8];
    signal += get_group_id(0) * 512 + t;
    for (int i = 0; i < 8; i++)
        own[i] = signal[i * 64];
    for (int i = 0; i < 8; i++)
        row[high * 8 + low + i * 66] = own[i];
    SYNC;
    for (int i = 0; i < 8; i++)
        signal[i * 64] = row[low * 66 + high + i * 8];
}

// clcheck: assume step == 64
kernel void walsh_step(global float *signal, int step) { // expect-verdict: safe
    const uint t = get_global_id(0), pair = 2 * step * (t / step) + t % step;
    const float a = signal[pair], b = signal[pair + step];
    signal[pair] = a + b;
    signal[pair + step] = a - b;
}

// clcheck: local-size=256 global-size=256
kernel void bit_reversal(global const float2 *x, global float2 *y) { // expect-verdict: safe
    uint from = get_global_id(0), to = 0;
    for (int bit = 0; bit < 8; bit++) {
        to = to << 1 | (from & 1);
        from >>= 1;
    }
    y[to] = x[get_global_id(0)];
}

kernel void haar(global const float *in, global float *out, local float *row) { // expect-verdict: safe
    const uint t = get_local_id(0), n = 2 * get_local_size(0);
    out += get_group_id(0) * n;
    vstore2(vload2(get_global_id(0), in), t, row);
    for (uint active = n / 2; active > 0; active /= 2) {
        SYNC;
        const float2 pair = t < active ? vload2(t, row) : 0.0f;
        SYNC;
        if (t < active) {
            row[t] = pair.x + pair.y;
            out[active + t] = pair.x - pair.y;
        }
    }
    if (t == 0)
        out[0] = row[0];
}

kernel void binomial_tree(global const float *leaves, global float *prices, local float *a, local float *b, // expect-verdict: safe
                          int steps) {
    const int t = get_local_id(0);
    a[t] = leaves[get_global_id(0)];
    SYNC;
    for (int j = steps; j > 0; j -= 2) {
        if (t < j)
            b[t] = 0.4f * a[t] + 0.6f * a[t + 1];
        SYNC;
        if (t < j - 1)
            a[t] = 0.4f * b[t] + 0.6f * b[t + 1];
        SYNC;
    }
    if (t == 0)
        prices[get_group_id(0)] = a[0];
}

kernel void cyclic_reduction(global float *x, local float *d, int levels) { // expect-verdict: safe
    const int t = get_local_id(0), n = get_local_size(0);
    int stride = 1, active = n;
    vstore2(vload2(get_global_id(0), x), t, d);
    for (int level = 0; level < levels; level++) {
        SYNC;
        stride *= 2;
        const int reach = stride / 2;
        if (t < active) {
            const int i = stride * t + stride - 1;
            d[i] -= d[i - reach] + (i + reach < 2 * n ? d[i + reach] : 0.0f);
        }
        active /= 2;
    }
    SYNC;
    vstore2(vload2(t, d), get_global_id(0), x);
}

// clcheck: local-size=64
kernel void offsets_from_tables(global float *signal) { // expect-verdict: safe
    const int reversed[4] = {0, 2, 1, 3};
    int places[4];
    for (int i = 0; i < 4; i++)
        places[i] = get_group_id(0) * 256 + reversed[i] * 64 + get_local_id(0);
    for (int i = 0; i < 4; i++)
        signal[places[i]] *= i;
}
