// flags: --select redundant-barrier
kernel void reverse(global int *data, local int *tile) {
    tile[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    barrier(CLK_LOCAL_MEM_FENCE); // expect: redundant-barrier
    data[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
    barrier(CLK_GLOBAL_MEM_FENCE); // expect: redundant-barrier
}

kernel void orders_atomics(global int *out, local int *count) {
    atomic_xchg(count, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = atomic_inc(count);
}
