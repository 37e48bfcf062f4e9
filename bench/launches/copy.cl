// What a device's memory can do: the peer of a reduction.
// clcheck: global-size=n
// clcheck: assume n > 0
// clcheck: arg in = random[n]
// clcheck: arg out = zeros[n]
kernel void copy(global const int *in, global int *out, int n) {
    const int i = get_global_id(0);
    if (i < n)
        out[i] = in[i];
}
