// Assembly that only computes in registers is followed, and any other is not.
#define ADD_WITH_CARRY(low, high, x) asm("add.cc.u32 %0, %0, %2;\n\taddc.u32 %1, %1, 0;" : "+r"(low), "+r"(high) : "r"(x))

uint lane(void) {
    uint id;
    asm volatile("mov.u32 %0, %%laneid;" : "=r"(id));
    return id;
}

kernel void carries(global const uint *in, global uint2 *out) { // expect-verdict: safe
    uint low = in[get_global_id(0)], high = 0;
    ADD_WITH_CARRY(low, high, lane());
    out[get_global_id(0)] = (uint2)(low, high);
}

kernel void output_in_memory(global const float *in, global float *out) { // expect-verdict: safe
    asm("{ .reg .f32 t; ex2.approx.f32 t, %1; mov.f32 %0, t; }" : "=f"(out[get_global_id(0)]) : "f"(in[0]));
}

kernel void input_races(global uint *data) {
    uint bits;
    asm("popc.b32 %0, %1;" : "=r"(bits) : "r"(data[get_global_id(0) + 1]));
    data[get_global_id(0)] = bits; // expect: data-race
}

kernel void output_as_index(global uint *out) { // expect-verdict: unknown
    out[get_global_id(0) / 32 * 32 + lane()] = get_global_id(0);
}

kernel void output_before_barrier(global uint *out) { // expect-verdict: unknown
    if (lane() < 32)
        barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = 0;
}

kernel void output_stored_by_all(global uint *out) { // expect-verdict: unknown
    uint count;
    asm("mov.u32 %0, %%nsmid;" : "=r"(count));
    out[get_global_id(0) / 2] = count;
}

kernel void stores_without_clobber(global uint *out) { // expect-verdict: unknown
    asm volatile("st.global.u32 [%0], %1;" : : "l"((ulong)out), "r"((uint)get_global_id(0)));
}

kernel void barrier_without_clobber(global uint *out, local uint *tile) { // expect-verdict: unknown
    tile[get_local_id(0)] = 1;
    asm volatile("bar.sync 0;");
    out[get_global_id(0)] = tile[0];
}

kernel void clobbers_memory(global uint *out) { // expect-verdict: unknown
    asm volatile("" : : : "memory");
    out[get_global_id(0)] = 0;
}

kernel void reads_its_id(global uint *out) { // expect-verdict: unknown
    uint id;
    asm("mov.u32 %0, %%tid.x;" : "=r"(id));
    out[0] = id;
}
