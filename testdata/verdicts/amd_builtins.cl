// AMD's media operations, and its compiler's built-ins.
#define GROUP __attribute__((reqd_work_group_size(64, 1, 1)))

kernel void computes(global const uint *in, global uint *out) { // expect-verdict: safe
    const uint word = __builtin_nontemporal_load(&in[get_global_id(0)]);
    uint mixed = amd_sad(word, amd_pack(amd_unpack0((uint4)word)), __builtin_amdgcn_ubfe(word, 0, 8));
    __asm("v_add_u32 %0, %0, %1\n s_nop 0" : "+v"(mixed) : "v"(__builtin_amdgcn_ds_swizzle(word, 0x18)));
    __builtin_nontemporal_store(mixed, &out[get_global_id(0)]);
}

kernel void streams_to_one_place(global uint *out) {
    __builtin_nontemporal_store((uint)get_global_id(0), &out[0]); // expect: data-race
}

GROUP kernel void first_lane(global const int *in, global int *out) { // expect-verdict: safe
    out[get_global_id(0)] = __builtin_amdgcn_readfirstlane(in[get_global_id(0)]);
}

// What this barrier orders hangs on the fences around it.
GROUP kernel void bare_barrier(global int *out) { // expect-verdict: unknown
    local int tile[64];
    tile[get_local_id(0)] = 1;
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    out[get_global_id(0)] = tile[63 - get_local_id(0)];
}

GROUP kernel void bare_barrier_for_some(global int *out) {
    if (get_local_id(0) < 8)
        __builtin_amdgcn_s_barrier(); // expect: barrier-divergence
    out[get_global_id(0)] = 0;
}
