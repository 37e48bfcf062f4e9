// One kernel for each verdict.
kernel void rows(global float *out, int pitch) {
    out[get_global_id(1) * pitch + get_global_id(0)] = get_global_id(0);
}

// clcheck: local-size=64 assume n > 0
kernel void tree(global const int *in, global int *out, int n) {
    local int tile[64];
    const int id = get_local_id(0);
    tile[id] = get_global_id(0) < n ? in[get_global_id(0)] : 0;
    for (int half_size = 2; half_size > 0; half_size /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id % 4 < half_size)
            tile[id] += tile[id + half_size];
    }
    if (id % 4 == 0)
        atomic_add(out, tile[id]);
}

kernel void reverse(global int *a, int n) {
    const int i = get_global_id(0);
    if (i < n)
        a[i] = a[n - 1 - i];
}

kernel void scatter(global const int *index, global int *out, int n) {
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        out[index[i]] = i;
}
