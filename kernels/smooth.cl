// Replaces each element by the mean of itself and its neighbours. The two ends have one neighbour each.
//
// The result goes to a second buffer: in place, a work-item would read what its neighbour is writing.
// Floating-point `==` allows for rounding, so the `ensure` lines may add in another order than the kernel.

// clcheck: global-size=n
// clcheck: assume n > 1
// clcheck: arg in = random[n]
// clcheck: arg out = zeros[n]
// clcheck: ensure for i < n - 2: out[i + 1] == (in[i] + in[i + 1] + in[i + 2]) / 3
// clcheck: ensure out[0] == (in[0] + in[1]) / 2
// clcheck: ensure out[n - 1] == (in[n - 2] + in[n - 1]) / 2
kernel void smooth(global const float *in, global float *out, int n) {
    const int i = get_global_id(0);
    if (i >= n)
        return;

    float total = in[i];
    int count = 1;
    if (i > 0) {
        total += in[i - 1];
        count++;
    }
    if (i < n - 1) {
        total += in[i + 1];
        count++;
    }
    out[i] = total / count;
}
