// The smallest useful kernel: each work-item writes one element.
//
// A host rounds the global size up to a multiple of the local size, so the last group may have work-items
// with no element. Take the `if` away, and `clcheck run` shows them writing past the end.

// clcheck: global-size=n
// clcheck: assume n > 0
// clcheck: arg out = fill(-1)[n]
// clcheck: ensure out[i] == n - i
kernel void vector_init(global int *out, int n) {
    const int i = get_global_id(0);
    if (i < n)
        out[i] = n - i;
}
