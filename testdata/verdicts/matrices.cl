#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define TILE 16

// clcheck: local-size=TILE,TILE
kernel void padded_transpose(global const float *in, global float *out, int width, int height) { // expect-verdict: safe
    local float tile[TILE * (TILE + 1)];
    const int lx = get_local_id(0), ly = get_local_id(1);
    if (get_global_id(0) < width && get_global_id(1) < height)
        tile[ly * (TILE + 1) + lx] = in[get_global_id(1) * width + get_global_id(0)];
    SYNC;
    const int x = get_group_id(1) * TILE + lx, y = get_group_id(0) * TILE + ly;
    if (x < height && y < width)
        out[y * height + x] = tile[lx * (TILE + 1) + ly];
}

// Square groups are a relation between two sizes, which is never offered as a condition.
// clcheck: assume side == get_local_size(0) && side == get_local_size(1)
kernel void transpose_by_argument(global const float *in, global float *out, local float *tile, uint side) { // expect-verdict: safe
    const uint lx = get_local_id(0), ly = get_local_id(1);
    tile[ly * side + lx] = in[get_global_id(1) * get_global_size(0) + get_global_id(0)];
    SYNC;
    out[(get_group_id(0) * side + ly) * get_global_size(1) + get_group_id(1) * side + lx] = tile[lx * side + ly];
}

// clcheck: local-size=32,8 global-size=1024,256
// clcheck: assume n == 1024
kernel void diagonal_transpose(global const float *in, global float *out, int n) { // expect-verdict: safe
    local float tile[32][33];
    const int by = get_group_id(0), bx = (get_group_id(0) + get_group_id(1)) % get_num_groups(0);
    const int lx = get_local_id(0), ly = get_local_id(1);
    for (int i = 0; i < 32; i += 8)
        tile[ly + i][lx] = in[(by * 32 + ly + i) * n + bx * 32 + lx];
    SYNC;
    for (int i = 0; i < 32; i += 8)
        out[(bx * 32 + ly + i) * n + by * 32 + lx] = tile[lx][ly + i];
}

// clcheck: local-size=TILE,TILE
kernel void halo_by_edges(global const float *in, global float *out, int width) { // expect-verdict: conditional
    local float tile[TILE + 2][TILE + 2];
    const int lx = get_local_id(0) + 1, ly = get_local_id(1) + 1;
    const int at = (get_global_id(1) + 1) * width + get_global_id(0) + 1;
    tile[ly][lx] = in[at];
    if (lx == 1)
        tile[ly][0] = in[at - 1];
    else if (lx == TILE)
        tile[ly][TILE + 1] = in[at + 1];
    if (ly == 1)
        tile[0][lx] = in[at - width];
    if (ly == TILE)
        tile[TILE + 1][lx] = in[at + width];
    SYNC;
    out[at] = tile[ly][lx - 1] + tile[ly][lx + 1] + tile[ly - 1][lx] + tile[ly + 1][lx];
}

// clcheck: assume radius >= 0
kernel void halo_by_strides(global const float *in, global float *out, local float *tile, int radius) { // expect-verdict: safe
    const int lx = get_local_id(0), ly = get_local_id(1), w = get_local_size(0), h = get_local_size(1);
    const int span = w + 2 * radius, pitch = get_global_size(0) + 2 * radius;
    for (int y = ly; y < h + 2 * radius; y += h)
        for (int x = lx; x < span; x += w)
            tile[y * span + x] = in[(get_group_id(1) * h + y) * pitch + get_group_id(0) * w + x];
    SYNC;
    out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = tile[(ly + radius) * span + lx];
}

// clcheck: local-size=8,8
kernel void halo_by_flat_index(global const float *in, global float *out, int width, int height) { // expect-verdict: safe
    local float tile[12][12];
    const int x = get_global_id(0), y = get_global_id(1);
    for (int i = get_local_id(1) * 8 + get_local_id(0); i < 144; i += 64)
        tile[i / 12][i % 12] = in[(get_group_id(1) * 8 + i / 12) * width + get_group_id(0) * 8 + i % 12];
    SYNC;
    if (x < width && y < height)
        out[y * width + x] = tile[get_local_id(1) + 4][get_local_id(0) + 4];
}

// clcheck: local-size=TILE,TILE global-size=n/4,n/4
// clcheck: assume n > 0 && n % 64 == 0
kernel void register_tiles(global const float *a, global const float *b, global float *c, int n) { // expect-verdict: safe
    local float left[TILE][64], right[64][TILE + 2];
    const int tx = get_local_id(0), ty = get_local_id(1), x0 = 64 * get_group_id(0), y0 = 64 * get_group_id(1);
    float sums[4][4] = {{0}};
    for (int k0 = 0; k0 < n; k0 += TILE) {
        for (int load = 0; load < 4; load++) {
            const int id = load * TILE * TILE + ty * TILE + tx, row = id % 64, k = id / 64;
            left[k][row] = a[(k0 + k) * n + x0 + row];
            right[row][k] = b[(k0 + k) * n + y0 + row];
        }
        SYNC;
        for (int k = 0; k < TILE; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    sums[i][j] += left[k][tx + i * TILE] * right[ty + j * TILE][k];
        SYNC;
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            c[(y0 + ty + j * TILE) * n + x0 + tx + i * TILE] = sums[i][j];
}

// clcheck: local-size=TILE,TILE
kernel void double_buffered(global const float *a, global float *c, int tiles) { // expect-verdict: safe
    local float tile[2][TILE][TILE];
    const int x = get_local_id(0), y = get_local_id(1);
    float sum = 0;
    tile[0][y][x] = a[y * TILE + x];
    for (int t = 0; t < tiles; t++) {
        SYNC;
        tile[(t + 1) % 2][y][x] = a[((t + 1) * TILE + y) * TILE + x];
        for (int k = 0; k < TILE; k++)
            sum += tile[t % 2][y][k] * tile[t % 2][k][x];
    }
    c[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum;
}

// clcheck: local-size=128
kernel void csr_by_teams(global const int *starts, global const int *columns, global const float *values, // expect-verdict: safe
                         global const float *x, global float *y, int rows) {
    local float partial[128];
    const int t = get_local_id(0), lane = t & 31, row = get_group_id(0) * 4 + t / 32;
    partial[t] = 0;
    if (row < rows)
        for (int j = starts[row] + lane; j < starts[row + 1]; j += 32)
            partial[t] += values[j] * x[columns[j]];
    for (int gap = 16; gap > 0; gap /= 2) {
        SYNC;
        if (lane < gap)
            partial[t] += partial[t + gap];
    }
    if (lane == 0 && row < rows)
        y[row] = partial[t];
}

kernel void rows_by_groups(global const float *m, global const float *x, global float *y, local float *partial, // expect-verdict: safe
                           uint width, uint height) {
    const uint t = get_local_id(0);
    for (uint row = get_group_id(0); row < height; row += get_num_groups(0)) {
        float sum = 0;
        for (uint i = t; i < width; i += get_local_size(0))
            sum += m[row * width + i] * x[i];
        partial[t] = sum;
        for (uint gap = get_local_size(0) / 2; gap > 0; gap /= 2) {
            SYNC;
            if (t < gap)
                partial[t] += partial[t + gap];
        }
        if (t == 0)
            y[row] = partial[0];
        SYNC;
    }
}

// clcheck: local-size=TILE
kernel void wavefront(global int *scores, int penalty) { // expect-verdict: safe
    local int table[TILE + 1][TILE + 1];
    const int t = get_local_id(0);
    scores += get_group_id(0) * TILE * TILE;
    if (t == 0)
        table[0][0] = 0;
    table[t + 1][0] = table[0][t + 1] = -t * penalty;
    SYNC;
    for (int m = 0; m < TILE; m++) {
        if (t <= m) {
            const int x = t + 1, y = m - t + 1;
            table[y][x] = max(table[y - 1][x - 1], max(table[y][x - 1], table[y - 1][x]) - penalty);
        }
        SYNC;
    }
    for (int m = TILE - 2; m >= 0; m--) {
        if (t <= m) {
            const int x = t + TILE - m, y = TILE - t;
            table[y][x] = max(table[y - 1][x - 1], max(table[y][x - 1], table[y - 1][x]) - penalty);
        }
        SYNC;
    }
    for (int y = 0; y < TILE; y++)
        scores[y * TILE + t] = table[y + 1][t + 1];
}

kernel void forward_substitution(global const float *lower, global float *x, int n) { // expect-verdict: safe
    for (int row = 0; row < n; row++) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (get_local_id(0) == 0)
            x[row] /= lower[row * n + row];
        barrier(CLK_GLOBAL_MEM_FENCE);
        const float known = x[row];
        for (int i = row + 1 + get_local_id(0); i < n; i += get_local_size(0))
            x[i] -= known * lower[i * n + row];
    }
}

// clcheck: local-size=TILE
kernel void lu_of_block(global float *m) { // expect-verdict: safe
    local float block[TILE * TILE];
    const int t = get_local_id(0);
    for (int i = 0; i < TILE; i++)
        block[i * TILE + t] = m[i * TILE + t];
    SYNC;
    for (int i = 0; i < TILE - 1; i++) {
        if (t > i) {
            for (int j = 0; j < i; j++)
                block[t * TILE + i] -= block[t * TILE + j] * block[j * TILE + i];
            block[t * TILE + i] /= block[i * TILE + i];
        }
        SYNC;
        if (t > i)
            for (int j = 0; j < i + 1; j++)
                block[(i + 1) * TILE + t] -= block[(i + 1) * TILE + j] * block[j * TILE + t];
        SYNC;
    }
    for (int i = 0; i < TILE; i++)
        m[i * TILE + t] = block[i * TILE + t];
}

// clcheck: assume pivot >= 0
kernel void eliminate(global float *a, global const float *factors, int n, int pivot) { // expect-verdict: safe
    const int x = get_global_id(0), y = get_global_id(1);
    if (x < n - 1 - pivot && y < n - pivot)
        a[n * (x + 1 + pivot) + y + pivot] -= factors[x] * a[n * pivot + y + pivot];
}

kernel void red_cells(global float *grid, int width, int height) { // expect-verdict: safe
    const int x = get_global_id(0), y = get_global_id(1), at = y * width + x;
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1 && (x + y) % 2 == 0)
        grid[at] = (grid[at - 1] + grid[at + 1] + grid[at - width] + grid[at + width]) / 4;
}

kernel void volume(global float *cells, int nx, int ny, int nz) { // expect-verdict: safe
    const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x < nx && y < ny && z < nz)
        cells[(z * ny + y) * nx + x] += 1.0f;
}

kernel void marching_planes(global const float *in, global float *out, int nx, int ny, int nz) { // expect-verdict: safe
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= nx || y >= ny)
        return;
    int at = y * nx + x;
    for (int z = 0; z < nz; z++, at += nx * ny)
        out[at] = in[at];
}

kernel void unflattened(global const float *in, global float *out, int width, int height) { // expect-verdict: safe
    const int i = get_global_id(0), x = i % width, y = i / width;
    if (width > 0 && i < width * height)
        out[x * height + y] = in[i];
}

kernel void chunks(global float *data, uint n) { // expect-verdict: safe
    const uint each = (n + get_global_size(0) - 1) / get_global_size(0), first = get_global_id(0) * each;
    for (uint i = first; i < min(first + each, n); i++)
        data[i] *= 2;
}

kernel void pitched(global float *image, int pitch) { // expect-verdict: conditional
    image[get_global_id(1) * pitch + get_global_id(0)] += 1.0f;
}
