// Hints to the compiler cost no proof and hide no fault, and no witness breaks their promise.

kernel void hinted(global float *v, int mode) { // expect-verdict: safe
    const size_t i = get_global_id(0);
    __builtin_assume(v[0] > 0);
    if (__builtin_unpredictable(mode > 2) || __builtin_expect_with_probability(mode < 0, 0, 0.9))
        __builtin_unreachable();
    v[i] = mode;
}

kernel void hinted_race(global float *v, int n) {
    __builtin_assume(n > 0);
    v[get_global_id(0) / 2] = get_global_id(0); // expect: data-race
}

kernel void promised_to_divide(global float *v, int n) {
    __builtin_assume(n % get_local_size(0) == 0);
    if (get_global_id(0) < n)
        barrier(CLK_GLOBAL_MEM_FENCE);
}
