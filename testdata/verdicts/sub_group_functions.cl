// clcheck: std=CL2.0
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
// Each kernel races unless every function gives what the specification says. Only a run of the whole launch,
// whose second sub-group is short, can prove that.
#define EXPECT(value, wanted) if ((value) != (wanted)) out[0] = get_local_id(0)
#define IDS const uint me = get_local_id(0), lane = me % 8, first = me - lane, size = me < 8 ? 8 : 4

// clcheck: local-size=12 global-size=12 sub-group-size=8
kernel void collectives(global int *out) { // expect-verdict: safe
    IDS;
    EXPECT(get_sub_group_size(), size);
    EXPECT(get_num_sub_groups(), 2);
    EXPECT(sub_group_reduce_add(1), size);
    EXPECT(sub_group_reduce_min(me), first);
    EXPECT(sub_group_scan_inclusive_add(2), 2 * lane + 2);
    EXPECT(sub_group_scan_exclusive_add(1), lane);
    EXPECT(sub_group_broadcast(me, 3), first + 3);
    EXPECT(sub_group_broadcast((uint2)(0, me), 1).y, first + 1);
    EXPECT(!sub_group_any(me == 9), me < 8);
    EXPECT(!sub_group_all(me != 9), me >= 8);
    EXPECT(!sub_group_non_uniform_all_equal(me / 4), me < 8);
    EXPECT(!sub_group_elect(), lane != 0);
    EXPECT(sub_group_broadcast_first(me), first);
    EXPECT(sub_group_clustered_reduce_max(me, 2), me | 1);
}

// clcheck: local-size=12 global-size=12 sub-group-size=8
kernel void shuffles(global int *out) { // expect-verdict: safe
    IDS;
    uint own = me;
    own = sub_group_shuffle_xor(own, 1);
    EXPECT(own, me ^ 1);
    EXPECT(sub_group_shuffle(me, size - 1 - lane), first + size - 1 - lane);
    const uint below = sub_group_shuffle_up(me, 2), above = sub_group_shuffle_down(me, 1);
    EXPECT(lane >= 2 ? below + 2 : me, me);
    EXPECT(lane + 1 < size ? above - 1 : me, me);
}

// clcheck: local-size=12 global-size=12 sub-group-size=8
kernel void ballots(global int *out) { // expect-verdict: safe
    IDS;
    const uint4 odd = sub_group_ballot(me % 2);
    EXPECT(odd.x, me < 8 ? 0xaa : 0xa);
    EXPECT(sub_group_ballot_bit_count(odd), size / 2);
    EXPECT(sub_group_ballot_inclusive_scan(odd), (lane + 1) / 2);
    EXPECT(sub_group_ballot_exclusive_scan(odd), lane / 2);
    EXPECT(sub_group_ballot_find_lsb(odd), 1);
    EXPECT(sub_group_ballot_find_msb(odd), size - 1);
    EXPECT(!sub_group_inverse_ballot(odd), me % 2 == 0);
    EXPECT(sub_group_ballot_bit_extract(odd, 2), 0);
    EXPECT(get_sub_group_eq_mask().x, 1 << lane);
    EXPECT(get_sub_group_lt_mask().x, (1 << lane) - 1);
    EXPECT(get_sub_group_le_mask().x, (2 << lane) - 1);
    EXPECT(get_sub_group_ge_mask().x, 256 - (1 << lane));
    EXPECT(get_sub_group_gt_mask().x, 256 - (2 << lane));
}

// clcheck: local-size=12 global-size=12 sub-group-size=8
kernel void wrong_expectation(global int *out) { // expect-verdict: faulty
    EXPECT(sub_group_shuffle_xor((uint)get_local_id(0), 1), get_local_id(0)); // expect: data-race
}
