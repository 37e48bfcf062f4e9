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
