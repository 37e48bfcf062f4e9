// A list of indices is taken to have no repeats, and one of offsets to be sorted, unless the kernel expects otherwise.
#define I get_global_id(0)

kernel void scatter(global const int *to, global const float *in, global float *out) { // expect-verdict: conditional
    out[to[I]] = in[I];
}

kernel void damp(global const uint *active, global float4 *speed) { // expect-verdict: conditional
    const uint p = active[I];
    speed[p] = speed[p] * 0.5f - 9.8f;
}

kernel void move_rows(global const int *to, global const float *in, global float *out) { // expect-verdict: conditional
    if (get_local_id(0) < 64)
        out[to[get_group_id(0)] * 64 + get_local_id(0)] = in[I];
}

kernel void two_lists(global const int *left, global const int *right, global int *a, global int *b) { // expect-verdict: conditional
    a[left[I]] = I;
    b[right[I]] = I;
}

kernel void scale_rows(global const int *starts, global float *values, global const float *by) { // expect-verdict: conditional
    for (int j = starts[I]; j < starts[I + 1]; j++)
        values[j] += by[I];
}

kernel void scale_rows_by_length(global const uint *starts, global float *values, global const float *by) { // expect-verdict: conditional
    const uint first = starts[I], length = starts[I + 1] - first;
    for (uint k = 0; k < length; k++)
        values[first + k] *= by[I];
}

// clcheck: assume sorted(starts) && rows > 0
kernel void sorted_rows(global const int *starts, global float *values, int rows) { // expect-verdict: safe
    if (I < rows)
        for (int j = starts[I]; j < starts[I + 1]; j++)
            values[j] = I;
}

// clcheck: assume sorted(starts)
kernel void rows_overlap(global const int *starts, global float *values) {
    for (int j = starts[I]; j <= starts[I + 1]; j++)
        values[j] = I; // expect: data-race
}

// clcheck: assume sorted(keys)
kernel void sorted_keys_may_repeat(global const int *keys, global int *first) { // expect-verdict: conditional
    first[keys[I]] = I;
}

// clcheck: assume distinct(to)
kernel void masked(global const uint *to, global int *out) {
    out[to[I] & 255] = I; // expect: data-race
}

// clcheck: assume distinct(other)
kernel void wrong_list_is_stated(global const int *to, global const int *other, global int *out) { // expect-verdict: conditional
    out[to[I]] = other[I];
}

kernel void count(global const int *keys, global int *counts) {
    counts[keys[I]] = counts[keys[I]] + 1; // expect: data-race
}

kernel void gather(global const int *label, global const float *x, global float *sum) {
    const float own = x[I];
    sum[label[I]] += own * own; // expect: data-race
}

kernel void narrowed(global const int *cell, global float *decay) {
    decay[cell[I] >> 2] *= 0.5f; // expect: data-race
}

kernel void small_type(global const uchar *level, global float *decay) {
    decay[level[I]] *= 0.5f; // expect: data-race
}

// clcheck: assume distinct(label)
kernel void gather_once_each(global const int *label, global const float *x, global float *sum) { // expect-verdict: safe
    sum[label[I]] += x[I];
}

// clcheck: assume distinct(distinct) && sorted > 0
kernel void words_as_names(global const int *distinct, global int *out, int sorted) { // expect-verdict: safe
    out[distinct[I]] = sorted + I;
}

// clcheck: arg to = random(0, 3)[get_global_size(0)]
kernel void example_repeats(global const int *to, global int *out) {
    out[to[I]] = I; // expect: data-race
}

// clcheck: local-size=4 global-size=8
// clcheck: arg label = iota[8]
kernel void example_is_no_proof(global const int *label, global const float *x, global float *sum) { // expect-verdict: unknown|conditional
    sum[label[I]] += x[I];
}

kernel void offset_for_all(global const int *offset, global int *out) { // expect-verdict: safe
    out[offset[0] + I] = I;
}

kernel void offset_by_summing(global const int *lengths, global int *out) { // expect-verdict: unknown
    int start = 0;
    for (int k = 0; k < I; k++)
        start += lengths[k];
    out[start] = I;
    out[start + 2] = I;
}
