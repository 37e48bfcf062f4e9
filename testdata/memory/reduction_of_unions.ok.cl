// A complex number whose parts have two names each.
typedef union {
    struct { float x, y; };
    struct { float real, imag; };
} Complex;

Complex add(Complex a, Complex b) {
    Complex sum;
    sum.real = a.real + b.real;
    sum.imag = a.imag + b.imag;
    return sum;
}

// clcheck: local-size=8
kernel void sum_groups(global const Complex *in, global Complex *sums) {
    local Complex row[8];
    const uint t = get_local_id(0);
    row[t] = in[get_global_id(0)];
    for (uint gap = 4; gap > 0; gap /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < gap)
            row[t] = add(row[t], row[t + gap]);
    }
    if (t == 0)
        sums[get_group_id(0)] = row[0];
}
