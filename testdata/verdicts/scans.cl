#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define PADDED(i) ((i) + ((i) >> 4))

kernel void hillis_steele(global const int *in, global int *out, local int *row) { // expect-verdict: safe
    const uint t = get_local_id(0), n = get_local_size(0);
    row[t] = in[get_global_id(0)];
    for (uint reach = 1; reach < n; reach <<= 1) {
        SYNC;
        const int before = t >= reach ? row[t - reach] : 0;
        SYNC;
        row[t] += before;
    }
    out[get_global_id(0)] = row[t];
}

kernel void two_halves(global const int *in, global int *out, local int *rows) { // expect-verdict: safe
    const int t = get_local_id(0), n = get_local_size(0);
    int to = 0, from = 1;
    rows[to * n + t] = in[get_global_id(0)];
    SYNC;
    for (int reach = 1; reach < n; reach *= 2) {
        to = 1 - to;
        from = 1 - to;
        rows[to * n + t] = rows[from * n + t] + (t >= reach ? rows[from * n + t - reach] : 0);
        SYNC;
    }
    out[get_global_id(0)] = rows[to * n + t];
}

kernel void swapped_rows(global int *data, local int *a, local int *b) { // expect-verdict: safe
    const uint t = get_local_id(0);
    a[t] = data[get_global_id(0)];
    SYNC;
    for (uint reach = 1; reach < get_local_size(0); reach <<= 1) {
        b[t] = t >= reach ? a[t] + a[t - reach] : a[t];
        SYNC;
        local int *spare = a;
        a = b;
        b = spare;
    }
    data[get_global_id(0)] = a[t];
}

#define BLELLOCH(AT)                                                                                         \
    const int t = get_local_id(0), base = get_group_id(0) * 2 * get_local_size(0);                           \
    int gap = 1;                                                                                             \
    tree[AT(2 * t)] = data[base + 2 * t];                                                                    \
    tree[AT(2 * t + 1)] = data[base + 2 * t + 1];                                                            \
    for (int d = n >> 1; d > 0; d >>= 1) {                                                                   \
        SYNC;                                                                                                \
        if (t < d)                                                                                           \
            tree[AT(gap * (2 * t + 2) - 1)] += tree[AT(gap * (2 * t + 1) - 1)];                              \
        gap *= 2;                                                                                            \
    }                                                                                                        \
    if (t == 0)                                                                                              \
        tree[AT(n - 1)] = 0;                                                                                 \
    for (int d = 1; d < n; d *= 2) {                                                                         \
        gap >>= 1;                                                                                           \
        SYNC;                                                                                                \
        if (t < d) {                                                                                         \
            const int left = AT(gap * (2 * t + 1) - 1), right = AT(gap * (2 * t + 2) - 1);                   \
            const int carried = tree[left];                                                                  \
            tree[left] = tree[right];                                                                        \
            tree[right] += carried;                                                                          \
        }                                                                                                    \
    }                                                                                                        \
    SYNC;                                                                                                    \
    data[base + 2 * t] = tree[AT(2 * t)];                                                                    \
    data[base + 2 * t + 1] = tree[AT(2 * t + 1)]

// clcheck: local-size=256
// clcheck: assume n == 512
kernel void blelloch(global int *data, local int *tree, int n) { // expect-verdict: safe
    BLELLOCH();
}

// clcheck: local-size=128
// clcheck: assume n == 256
kernel void blelloch_padded(global int *data, local int *tree, int n) { // expect-verdict: safe
    BLELLOCH(PADDED);
}

// clcheck: assume n > 1 && (n & (n - 1)) == 0
kernel void blelloch_any_power(global int *data, local int *tree, int n) { // expect-verdict: safe
    BLELLOCH();
}

kernel void blelloch_any_length(global int *data, local int *tree, int n) { // expect-verdict: conditional
    BLELLOCH();
}

kernel void sklansky(global int *data, local int *row) { // expect-verdict: safe
    const uint t = get_local_id(0), n = 2 * get_local_size(0), base = get_group_id(0) * n;
    row[2 * t] = data[base + 2 * t];
    row[2 * t + 1] = data[base + 2 * t + 1];
    for (uint half_span = 1; half_span < n; half_span *= 2) {
        SYNC;
        const uint last = 2 * (t - (t & (half_span - 1))) + half_span - 1;
        row[last + 1 + (t & (half_span - 1))] += row[last];
    }
    SYNC;
    data[base + 2 * t] = row[2 * t];
    data[base + 2 * t + 1] = row[2 * t + 1];
}

kernel void interleaved_by_remainder(global int *data, local int *row) { // expect-verdict: safe
    const uint t = get_local_id(0);
    row[t] = data[get_global_id(0)];
    SYNC;
    for (uint s = 1; s < get_local_size(0); s *= 2) {
        if (t % (2 * s) == 0 && t + s < get_local_size(0))
            row[t] += row[t + s];
        SYNC;
    }
    data[get_global_id(0)] = row[0];
}

kernel void interleaved_by_product(global const int *in, global int *sums, local int *row) { // expect-verdict: safe
    const uint t = get_local_id(0);
    row[t] = in[get_global_id(0)];
    SYNC;
    for (uint s = 1; s < get_local_size(0); s *= 2) {
        const uint at = 2 * s * t;
        if (at + s < get_local_size(0))
            row[at] += row[at + s];
        SYNC;
    }
    if (t == 0)
        sums[get_group_id(0)] = row[0];
}

kernel void halving_upwards(global const int *in, global int *sums, local int *row) { // expect-verdict: safe
    const uint t = get_local_id(0);
    row[t] = in[get_global_id(0)];
    for (uint left = get_local_size(0); left > 1;) {
        const uint kept = (left + 1) / 2;
        SYNC;
        if (t + kept < left)
            row[t] += row[t + kept];
        left = kept;
    }
    if (t == 0)
        sums[get_group_id(0)] = row[0];
}

kernel void compact(global const int *in, global int *out, global uint *count) { // expect-verdict: safe
    const int value = in[get_global_id(0)];
    if (value > 0)
        out[atomic_inc(count)] = value;
}

kernel void claim_pairs(global const int *in, global int *out, global uint *count, uint n) { // expect-verdict: safe
    for (uint i = get_global_id(0); i < n; i += get_global_size(0)) {
        const uint at = atomic_add(count, 2);
        out[at] = i;
        out[at + 1] = in[i];
    }
}
