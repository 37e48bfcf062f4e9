#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

void order(local uint *a, local uint *b, bool rises) {
    if ((*a > *b) == rises) {
        const uint spare = *a;
        *a = *b;
        *b = spare;
    }
}

kernel void bitonic_by_partner(global uint *keys, local uint *row) { // expect-verdict: safe
    const uint t = get_local_id(0);
    row[t] = keys[get_global_id(0)];
    SYNC;
    for (uint run = 2; run <= get_local_size(0); run *= 2) {
        for (uint gap = run / 2; gap > 0; gap /= 2) {
            const uint partner = t ^ gap;
            if (partner > t)
                order(&row[t], &row[partner], (t & run) == 0);
            SYNC;
        }
    }
    keys[get_global_id(0)] = row[t];
}

#define BITONIC_PAIRS                                                                                        \
    const uint t = get_local_id(0), n = 2 * get_local_size(0);                                               \
    keys += get_group_id(0) * n + t;                                                                         \
    row[t] = keys[0];                                                                                        \
    row[t + n / 2] = keys[n / 2];                                                                            \
    for (uint run = 2; run <= n; run <<= 1) {                                                                \
        for (uint gap = run / 2; gap > 0; gap >>= 1) {                                                       \
            SYNC;                                                                                            \
            const uint at = 2 * t - (t & (gap - 1));                                                         \
            order(&row[at], &row[at + gap], (t & (run / 2)) == 0);                                           \
        }                                                                                                    \
    }                                                                                                        \
    SYNC;                                                                                                    \
    keys[0] = row[t];                                                                                        \
    keys[n / 2] = row[t + n / 2]

// clcheck: local-size=512
kernel void bitonic_by_pair(global uint *keys, local uint *row) { // expect-verdict: safe
    BITONIC_PAIRS;
}

kernel void bitonic_by_pair_any_size(global uint *keys, local uint *row) { // expect-verdict: safe
    BITONIC_PAIRS;
}

kernel void bitonic_pass(global uint *keys, uint stage, uint pass) { // expect-verdict: safe
    const uint t = get_global_id(0), gap = 1 << (stage - pass);
    const uint left = t % gap + t / gap * 2 * gap, right = left + gap;
    const uint a = keys[left], b = keys[right];
    const bool rises = (t >> stage) % 2 == 0;
    keys[left] = rises ? min(a, b) : max(a, b);
    keys[right] = rises ? max(a, b) : min(a, b);
}

kernel void bitonic_merge(global uint *keys, uint gap) { // expect-verdict: conditional
    const uint t = get_global_id(0), at = 2 * t - (t & (gap - 1));
    const uint a = keys[at], b = keys[at + gap];
    keys[at] = min(a, b);
    keys[at + gap] = max(a, b);
}

// clcheck: assume gap > 0 && (gap & (gap - 1)) == 0
kernel void bitonic_merge_assumed(global uint *keys, uint gap) { // expect-verdict: safe
    const uint t = get_global_id(0), at = 2 * t - (t & (gap - 1));
    const uint a = keys[at], b = keys[at + gap];
    keys[at] = min(a, b);
    keys[at + gap] = max(a, b);
}

kernel void odd_even(global uint *keys, local uint *row) { // expect-verdict: safe
    const uint t = get_local_id(0), n = 2 * get_local_size(0);
    vstore2(vload2(get_global_id(0), keys), t, row);
    for (uint phase = 0; phase < n; phase++) {
        SYNC;
        const uint at = 2 * t + (phase & 1);
        if (at + 1 < n)
            order(row + at, row + at + 1, true);
    }
    SYNC;
    vstore2(vload2(t, row), get_global_id(0), keys);
}

#define RADIX 16

// Each work-item counts the digits of its own stretch of keys, in its own column.
kernel void radix_count(global const uint *keys, global uint *counts, local uint *columns, uint shift, // expect-verdict: safe
                        uint each) {
    const uint t = get_local_id(0), n = get_local_size(0);
    for (uint digit = 0; digit < RADIX; digit++)
        columns[digit * n + t] = 0;
    for (uint i = 0; i < each; i++)
        columns[(keys[get_global_id(0) * each + i] >> shift & (RADIX - 1)) * n + t]++;
    SYNC;
    for (uint digit = 0; digit < RADIX; digit++)
        counts[(digit * get_num_groups(0) + get_group_id(0)) * n + t] = columns[digit * n + t];
}

kernel void byte_histogram(global const uchar *bytes, global uint *counts, local uchar *rows) { // expect-verdict: safe
    const size_t t = get_local_id(0), n = get_local_size(0);
    for (int bin = 0; bin < 256; bin++)
        rows[t * 256 + bin] = 0;
    for (int i = 0; i < 255; i++)
        rows[t * 256 + bytes[get_global_id(0) * 255 + i]]++;
    SYNC;
    for (size_t bin = t; bin < 256; bin += n) {
        uint total = 0;
        for (size_t row = 0; row < n; row++)
            total += rows[row * 256 + bin];
        counts[get_group_id(0) * 256 + bin] = total;
    }
}

// Only the offsets say that keys do not meet, and they are data.
kernel void radix_scatter(global const uint *keys, global const uint *places, global uint *out) { // expect-verdict: conditional
    out[places[get_global_id(0)]] = keys[get_global_id(0)];
}
