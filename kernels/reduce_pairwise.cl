// A sum in global memory. One launch halves the vector; the host swaps the buffers and launches again until
// one element is left. The launches take the place of barriers, which cannot order different groups.
//
// With an odd length, the last element has no partner. `clcheck run` tries such lengths unasked.

// clcheck: global-size=(n+1)/2
// clcheck: assume n > 0
// clcheck: arg in = random[n]
// clcheck: arg out = zeros[(n + 1) / 2]
// clcheck: ensure sum(out) == sum(in)
// clcheck: repeat in = out, n = (n + 1) / 2 until n == 1
// clcheck: ensure last(out)[0] == sum(in)
kernel void reduce_pairwise(global const int *in, global int *out, int n) {
    const int i = get_global_id(0);
    const int left = 2 * i;
    const int right = left + 1;
    if (left < n)
        out[i] = in[left] + (right < n ? in[right] : 0);
}
