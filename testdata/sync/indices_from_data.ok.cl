// Whether these race depends on data that only their callers know, so they draw no finding.
typedef struct {
    int width, height;
} Extent;

kernel void scatter(global const int *places, global const float *in, global float *out) {
    out[places[get_global_id(0)]] = in[get_global_id(0)];
}

kernel void scale_sparse_rows(global const int *starts, global float *values) {
    for (int j = starts[get_global_id(0)]; j < starts[get_global_id(0) + 1]; j++)
        values[j] *= 2;
}

kernel void stride_from_settings(constant Extent *extent, global float *image) {
    image[get_global_id(1) * extent->width + get_global_id(0)] += 1;
}

kernel void stride_from_struct(Extent extent, global float *image) {
    image[get_global_id(1) * extent.width + get_global_id(0)] += 1;
}

kernel void own_histograms(global const int *levels, global int *bins) {
    for (int i = 0; i < 8; i++)
        bins[get_global_id(0) * 16 + levels[get_global_id(0) * 8 + i]]++;
}

kernel void rank_sort(global const float *in, global float *out, int n) {
    int i = get_global_id(0), rank = 0;
    for (int j = 0; j < n; j++)
        if (in[j] < in[i])
            rank++;
    out[rank] = in[i];
}

kernel void place_by_search(global const int *sorted, global const int *keys, global int *out, int n) {
    int key = keys[get_global_id(0)], at;
    for (at = 0; at < n; at++)
        if (sorted[at] >= key)
            break;
    out[at] = key;
}

int position_of(global const int *keys, int n, int key) {
    for (int at = 0; at < n; at++)
        if (keys[at] == key)
            return at;
    return n;
}

kernel void place_by_helper(global const int *sorted, global const int *keys, global int *out, int n) {
    out[position_of(sorted, n, keys[get_global_id(0)])] = get_global_id(0);
}

kernel void update_by_colour(global float *cells, int width, uint pattern) {
    int x = get_global_id(0), y = get_global_id(1);
    int at = (y + 1) * width + 2 * x + (pattern >> (y & 1) & 1) + 1;
    cells[at] = cells[at - width] + cells[at + width];
}
