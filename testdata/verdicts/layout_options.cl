// An argument chooses between two layouts, and each needs strides of its own.

kernel void either_order(global float *c, int m, int n, int ld, int transposed) { // expect-verdict: conditional
    const int i = get_global_id(0), j = get_global_id(1);
    if (i < m && j < n)
        c[transposed ? i * ld + j : j * ld + i] += 1;
}

kernel void either_order_packed(global float *c, int m, int n, int order) { // expect-verdict: safe
    const int i = get_global_id(0), j = get_global_id(1);
    if (i < m && j < n)
        c[order == 2 ? i * n + j : j * m + i] += 1;
}

kernel void first_order_is_wrong(global float *c, int m, int n, int transposed) { // expect-verdict: faulty
    const int i = get_global_id(0), j = get_global_id(1);
    if (i < m && j < n)
        c[transposed ? i * m + j : j * m + i] += 1; // expect: data-race
}

// A host may never ask for the second order, so it is no finding. Nor does any condition hide it.
kernel void second_order_is_wrong(global float *c, int m, int n, int transposed) { // expect-verdict: unknown
    const int i = get_global_id(0), j = get_global_id(1);
    if (i < m && j < n)
        c[transposed ? i * n + j : j * n + i] += 1;
}
