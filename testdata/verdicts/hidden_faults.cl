// Faults that some condition would do away with. None of these kernels may be `conditional`, and each twin is
// proved.

kernel void clamped_store(global int *a, int n) { // expect-verdict: faulty|unknown
    a[min((int)get_global_id(0), n - 1)] += 1;
}

kernel void clamped_load(global int *a, global const int *b, int n) { // expect-verdict: safe
    a[get_global_id(0)] += b[min((int)get_global_id(0), n - 1)];
}

kernel void plane_of_two_widths(global int *a, int w, int h) { // expect-verdict: faulty|unknown
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x < w && y < h)
        a[z * w * w + y * w + x] += 1;
}

kernel void plane_of_width_and_height(global int *a, int w, int h) { // expect-verdict: safe
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x < w && y < h)
        a[z * w * h + y * w + x] += 1;
}

kernel void column_without_its_row(global int *a, int w) { // expect-verdict: faulty|unknown
    a[get_global_id(0) % w] += 1;
}

kernel void barrier_in_large_groups_only(global int *a, local int *t) { // expect-verdict: faulty|unknown
    int lid = get_local_id(0), size = get_local_size(0);
    t[lid] = a[get_global_id(0)];
    if (size > 32)
        barrier(CLK_LOCAL_MEM_FENCE);
    a[get_global_id(0)] = t[size - 1 - lid];
}

kernel void barrier_in_every_group(global int *a, local int *t) { // expect-verdict: safe
    int lid = get_local_id(0), size = get_local_size(0);
    t[lid] = a[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    a[get_global_id(0)] = t[size - 1 - lid];
}
