// Each of these races or diverges in some launch, in a way that is easy to prove away by mistake.
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

kernel void unsigned_underflow(global int *out) { // expect-verdict: faulty
    const uint before = get_local_id(0) - 1;
    if (before >= get_local_size(0) - 1)
        SYNC; // expect: barrier-divergence
}

kernel void sentinel_in_data(global const uint *in, global int *out) { // expect-verdict: faulty
    if (in[get_global_id(0)] == UINT_MAX)
        out[0] = get_global_id(0); // expect: data-race
}

// clcheck: local-size=512
kernel void narrowed_id(local int *row) { // expect-verdict: faulty
    const uchar t = get_local_id(0);
    row[t] = get_local_id(0); // expect: data-race
}

kernel void bit_shifted_out(global int *out) { // expect-verdict: faulty
    uint bits = 0;
    for (uint bit = 1; bit; bit <<= 1)
        bits++;
    out[0] = bits + get_global_id(0); // expect: data-race
}

kernel void round_without_barrier(local int *row, global int *out) { // expect-verdict: faulty
    const int t = get_local_id(0);
    for (int i = 0; i < 4; i++) {
        row[t + i] = t; // expect: data-race|missing-barrier
        if (i != 2)
            SYNC;
    }
}

// The counter is set back between the draws, so two work-items can hold one number.
kernel void tickets_of_two_rounds(local int *row, global int *out) { // expect-verdict: unknown
    local int next;
    if (get_local_id(0) == 0)
        next = 0;
    SYNC;
    const int early = atomic_inc(&next);
    SYNC;
    if (get_local_id(0) == 0)
        next = out[0];
    SYNC;
    row[atomic_inc(&next)] = 1;
    row[early] = 2;
}

void store_through(int *private_slot, int value) {
    *private_slot = value;
}

kernel void changed_through_pointer(global int *out) { // expect-verdict: faulty
    int at = get_global_id(0);
    store_through(&at, 0);
    out[at] = get_global_id(0); // expect: data-race
}

kernel void float_chosen_by_id(global int *out) { // expect-verdict: faulty
    float limit = 1.0f;
    if (get_local_id(0) == 0)
        limit = 2.0f;
    if (limit > 1.5f)
        SYNC; // expect: barrier-divergence
}

kernel void overlapping_vectors(global float *out) { // expect-verdict: faulty
    vstore4((float4)(get_global_id(0)), 0, out + 3 * get_global_id(0)); // expect: data-race
}

kernel void jumps_back(global int *out, int n) { // expect-verdict: unknown
again:
    out[get_global_id(0)] = n;
    if (--n > 0)
        goto again;
}

kernel void widened_underflow(local int *t) { // expect-verdict: faulty
    const uint l = get_local_id(0);
    const ulong wide = l - 100;
    if (l < 50 && wide < 0x100000000UL)
        t[0] = l; // expect: data-race
}

// The test shows that the author expects groups that do not fit the array.
kernel void fallback_for_large_groups(global int *out) { // expect-verdict: faulty
    local int t[8];
    if (get_local_size(0) <= 8)
        t[get_local_id(0)] = 1;
    else
        out[get_group_id(0)] = get_local_id(0); // expect: data-race
}

// A run of the whole launch sees only one of the ways that these can go. Only a run can follow popcount.
#define OWN_SLOT (1 + get_local_id(0) + 8 * popcount(get_local_id(0)))

// clcheck: local-size=4 global-size=4
kernel void null_buffer(local int *t, global int *optional) { // expect-verdict: unknown
    t[optional ? OWN_SLOT : 0] = get_local_id(0);
}

// clcheck: local-size=4 global-size=4
kernel void place_of_buffer(local int *t, global int *g) { // expect-verdict: unknown
    t[OWN_SLOT * (((size_t)g & 4096) == 0)] = get_local_id(0);
}

// clcheck: local-size=4 global-size=4
kernel void last_to_exchange(local int *t) { // expect-verdict: unknown
    if (get_local_id(0) == 0)
        t[0] = 0;
    SYNC;
    atomic_xchg(t, get_local_id(0));
    SYNC;
    t[t[0] == 3 ? OWN_SLOT : 1] = get_local_id(0);
}

kernel void negative_zero(local int *t) { // expect-verdict: faulty
    const float zero = 0;
    if (signbit(-zero))
        t[0] = get_local_id(0); // expect: data-race
}
