// Adds two vectors: one float at a time, four at a time, and in double precision.
//
// In an `ensure`, a free `i` ranges over the first buffer that it subscripts.

// clcheck: global-size=n
// clcheck: assume n > 0
// clcheck: arg a = random[n]
// clcheck: arg b = random[n]
// clcheck: arg out = zeros[n]
// clcheck: ensure out[i] == a[i] + b[i]
kernel void vector_add(global const float *a, global const float *b, global float *out, int n) {
    const int i = get_global_id(0);
    if (i < n)
        out[i] = a[i] + b[i];
}

// Lengths count elements, so here `n` counts float4s.
//
// clcheck: global-size=n
// clcheck: assume n > 0
// clcheck: arg a = random[n]
// clcheck: arg b = random[n]
// clcheck: arg out = zeros[n]
// clcheck: ensure out[i] == a[i] + b[i]
kernel void vector_add4(global const float4 *a, global const float4 *b, global float4 *out, int n) {
    const int i = get_global_id(0);
    if (i < n)
        out[i] = a[i] + b[i];
}

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// clcheck: global-size=n
// clcheck: assume n > 0
// clcheck: arg a = random[n]
// clcheck: arg b = random[n]
// clcheck: arg out = zeros[n]
// clcheck: ensure out[i] == a[i] + b[i]
kernel void vector_add_double(global const double *a, global const double *b, global double *out, int n) {
    const int i = get_global_id(0);
    if (i < n)
        out[i] = a[i] + b[i];
}
