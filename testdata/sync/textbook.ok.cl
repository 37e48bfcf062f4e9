// Correct kernels that come with no launch facts. Each races under some launch that is not sensible.
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

kernel void blelloch_scan(global float *out, global const float *in, local float *temp, int n) {
    int t = get_local_id(0), offset = 1;
    temp[2 * t] = in[2 * t];
    temp[2 * t + 1] = in[2 * t + 1];
    for (int d = n >> 1; d > 0; d >>= 1) {
        SYNC;
        if (t < d)
            temp[offset * (2 * t + 2) - 1] += temp[offset * (2 * t + 1) - 1];
        offset *= 2;
    }
    if (t == 0)
        temp[n - 1] = 0;
    for (int d = 1; d < n; d *= 2) {
        offset >>= 1;
        SYNC;
        if (t < d) {
            int a = offset * (2 * t + 1) - 1, b = offset * (2 * t + 2) - 1;
            float left = temp[a];
            temp[a] = temp[b];
            temp[b] += left;
        }
    }
    SYNC;
    out[2 * t] = temp[2 * t];
    out[2 * t + 1] = temp[2 * t + 1];
}

kernel void double_buffered_scan(global int *data, local int *temp, int n) {
    int t = get_local_id(0), to = 0;
    temp[t] = data[t];
    SYNC;
    for (int reach = 1; reach < n; reach *= 2) {
        int from = to;
        to = 1 - to;
        temp[to * n + t] = temp[from * n + t] + (t >= reach ? temp[from * n + t - reach] : 0);
        SYNC;
    }
    data[t] = temp[to * n + t];
}

kernel void bitonic_step(global uint *keys, uint stage, uint pass) {
    uint id = get_global_id(0), distance = 1 << (stage - pass);
    uint left = id % distance + id / distance * 2 * distance, right = left + distance;
    uint a = keys[left], b = keys[right];
    bool is_rising = id / (1 << stage) % 2 == 0;
    keys[left] = is_rising ? min(a, b) : max(a, b);
    keys[right] = is_rising ? max(a, b) : min(a, b);
}

kernel void bitonic_exchange(global int *keys, int j, int k) {
    int i = get_global_id(0), partner = i ^ j;
    if (partner > i && (keys[i] > keys[partner]) == ((i & k) == 0)) {
        int kept = keys[i];
        keys[i] = keys[partner];
        keys[partner] = kept;
    }
}

kernel void butterfly(global const float2 *in, global float2 *out, int p) {
    int i = get_global_id(0), k = i & (p - 1), j = ((i - k) << 1) + k;
    float2 a = in[i], b = in[i + get_global_size(0)];
    out[j] = a + b;
    out[j + p] = a - b;
}

kernel void walsh_step(global float *data, int step) {
    uint id = get_global_id(0), pair = 2 * step * (id / step) + id % step;
    float a = data[pair], b = data[pair + step];
    data[pair] = a + b;
    data[pair + step] = a - b;
}

kernel void padded_transpose(global float *out, global const float *in, int width, int height) {
    local float tile[32][33];
    int lx = get_local_id(0), ly = get_local_id(1);
    int x = get_group_id(0) * 32 + lx, y = get_group_id(1) * 32 + ly;
    for (int j = 0; j < 32; j += 8)
        tile[ly + j][lx] = in[(y + j) * width + x];
    SYNC;
    x = get_group_id(1) * 32 + lx;
    y = get_group_id(0) * 32 + ly;
    for (int j = 0; j < 32; j += 8)
        out[(y + j) * height + x] = tile[lx][ly + j];
}

kernel void volume(global float *out, int nx, int ny, int nz, int pitch, int slice) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < nx && y < ny)
        for (int z = 0; z < nz; z++)
            out[z * slice + y * pitch + x] += x;
}

kernel void packed_volume(global float *out, int nx, int ny, int nz, int channels) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    for (int c = 0; c < channels; c++)
        out[((z * ny + y) * nx + x) * channels + c] += x;
}

kernel void rows(global float *matrix, int columns, int stride) {
    for (int j = 0; j < columns; j++)
        matrix[get_global_id(0) * stride + j] *= 2;
}

kernel void columns(global float *matrix, int rows, int stride) {
    for (int j = 1; j < rows; j++)
        matrix[j * stride + get_global_id(0)] += matrix[(j - 1) * stride + get_global_id(0)];
}

kernel void eliminate(global float *a, int size, int pivot) {
    int row = get_global_id(0) + pivot + 1, column = get_global_id(1) + pivot + 1;
    if (row < size && column < size)
        a[row * size + column] -= a[row * size + pivot] * a[pivot * size + column];
}

kernel void wavefront(global int *score, int columns, int diagonal) {
    int row = get_global_id(0) + 1, column = diagonal - row;
    if (column >= 1 && column < columns)
        score[row * columns + column] =
            max(score[(row - 1) * columns + column], score[row * columns + column - 1]) + 1;
}

kernel void fold_in_half(global float *data, int half_count, int count) {
    int i = get_global_id(0);
    if (i < half_count && i + half_count < count)
        data[i] += data[i + half_count];
}

kernel void binomial_tree(global float *prices, local float *a, local float *b, int steps) {
    int t = get_local_id(0);
    a[t] = prices[get_global_id(0)];
    SYNC;
    for (int j = steps; j > 0; j -= 2) {
        if (t < j)
            b[t] = a[t] + a[t + 1];
        SYNC;
        if (t < j - 1)
            a[t] = b[t] + b[t + 1];
        SYNC;
    }
    if (t == 0)
        prices[get_global_id(0)] = a[0];
}

kernel void register_tiles(global const float *a, global const float *b, global float *c, int m, int k) {
    local float left[32][32], right[32][32];
    int row = get_local_id(0), column = get_local_id(1);
    int top = 32 * get_group_id(0) + row, first = 32 * get_group_id(1) + column;
    float sums[8] = {0};
    for (int tile = 0; tile < k / 32; tile++) {
        for (int w = 0; w < 8; w++) {
            left[column + w * 4][row] = a[(32 * tile + column + w * 4) * m + top];
            right[column + w * 4][row] = b[(first + w * 4) * k + 32 * tile + row];
        }
        SYNC;
        for (int i = 0; i < 32; i++)
            for (int w = 0; w < 8; w++)
                sums[w] += left[i][row] * right[column + w * 4][i];
        SYNC;
    }
    for (int w = 0; w < 8; w++)
        c[(first + w * 4) * m + top] = sums[w];
}

kernel void halo_of_fixed_tile(global const float *in, global float *out) {
    local float tile[128 + 2 * 3];
    int l = get_local_id(0), g = get_global_id(0);
    tile[l + 3] = in[g + 3];
    if (l < 3) {
        tile[l] = in[g];
        tile[l + 128 + 3] = in[g + 128 + 3];
    }
    SYNC;
    out[g] = tile[l] + tile[l + 6];
}

kernel void constant_pitch(global float *out) {
    out[get_global_id(1) * 4 + get_global_id(0)] += get_global_id(0);
}

kernel void last_stage_in_one_group(global float *partials, local float *scratch) {
    size_t l = get_local_id(0);
    scratch[l] = partials[get_global_id(0)];
    for (size_t s = get_local_size(0) / 2; s > 0; s /= 2) {
        SYNC;
        if (l < s)
            scratch[l] += scratch[l + s];
    }
    if (l == 0)
        partials[0] = scratch[0];
}

kernel void strided_passes(global float *data, local float *tile) {
    for (size_t i = get_local_id(0); i < 256; i += get_local_size(0)) {
        tile[get_local_id(0)] = data[i];
        SYNC;
        data[i] = tile[get_local_size(0) - 1 - get_local_id(0)];
        SYNC;
    }
}

// clcheck: assume offset == 0
kernel void rows_from_offset(global float *image, int offset, int pitch) {
    image[offset + get_global_id(1) * pitch + get_global_id(0)] += get_global_id(0);
}

// clcheck: local-size=16,16 global-size=1024,512
kernel void planes(global float *out, local float *tile, int width, int height, int side) {
    int x = get_global_id(0), y = get_global_id(1), l = get_local_id(1) * side + get_local_id(0);
    tile[l] = x + y;
    SYNC;
    if (x < width && y < height)
        for (int plane = 0; plane < 3; plane++)
            out[(plane * height + y) * width + x] = tile[l ^ 1];
}

kernel void chunks(global int *data, int n) {
    int size = (n + get_global_size(0) - 1) / get_global_size(0), first = get_global_id(0) * size;
    for (int i = first + 1; i < min(first + size, n); i++)
        data[i] += data[i - 1];
}

kernel void shortest_paths(global uint *distances, int n, int via) {
    int x = get_global_id(0), y = get_global_id(1);
    uint detour = distances[y * n + via] + distances[via * n + x];
    if (detour < distances[y * n + x] && x != via && y != via)
        distances[y * n + x] = detour;
}

kernel void red_black(global float *grid, int width, int height, int colour) {
    int x = get_global_id(0) + 1, y = get_global_id(1) + 1, at = y * width + x;
    if (x < width - 1 && y < height - 1 && (x + y) % 2 == colour)
        grid[at] = grid[at - 1] + grid[at + 1] + grid[at - width] + grid[at + width];
}

kernel void copy_border(global float *grid, int width, int height) {
    int i = get_global_id(0);
    if (i < width) {
        grid[i] = grid[width + i];
        grid[(height - 1) * width + i] = grid[(height - 2) * width + i];
    }
}

kernel void resample(global const float *in, global float *out, float scale, int factor) {
    out[(int)(get_global_id(0) * scale)] = in[get_global_id(0)];
}

kernel void one_result_a_row(global const float *in, global float *out, int lanes) {
    if (get_global_id(0) % lanes == 0)
        out[get_global_id(0) / lanes] = in[get_global_id(0)];
}

kernel void batches(global float *out, int width, int height, int depth, int row, int plane, int batch) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2) % depth, b = get_global_id(2) / depth;
    if (x < width && y < height)
        out[b * batch + z * plane + y * row + x] = x + 3 * y + 7 * z + b;
}

kernel void radix_counts(global const uint *keys, global uint *out, local uint *counts, int shift, int each) {
    int l = get_local_id(0), size = get_local_size(0);
    for (int digit = 0; digit < 16; digit++)
        counts[digit * size + l] = 0;
    for (int i = 0; i < each; i++)
        counts[(keys[get_global_id(0) * each + i] >> shift & 15) * size + l]++;
    out[get_global_id(0)] = counts[l];
}

kernel void solve_triangle(global const float *lower, global float *x, int n) {
    int l = get_local_id(0);
    for (int k = 0; k < n; k++) {
        if (l == k)
            x[k] /= lower[k * n + k];
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (l > k && l < n)
            x[l] -= lower[l * n + k] * x[k];
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
