// Kernels as compilers and vendors' samples write them, with the launch and the arguments given.
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define FLOOR_DIV(n, d) (((n) < 0) ? -((-(n) + (d) - 1) / (d)) : (n) / (d))
#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define MOST(a, b) ((a) > (b) ? (a) : (b))

// clcheck: local-size=32,16 global-size=1024,512
// clcheck: assume n >= 1 && n <= 2147483647 && m >= 1
kernel void tiled_nest(global double *a, global double *c, int n, int m) { // expect-verdict: safe
    const int b0 = get_group_id(0), b1 = get_group_id(1), t0 = get_local_id(0), t1 = get_local_id(1);
    local double tile[32][32];
    for (long c0 = 32 * b0; c0 < n; c0 += 1024)
        for (long c1 = 32 * b1; c1 < m; c1 += 1024) {
            for (long c2 = 0; c2 < n; c2 += 32) {
                if (n >= t0 + c0 + 1)
                    for (long c4 = t1; c4 <= LEAST(31, n - c2 - 1); c4 += 16)
                        tile[t0][c4] = a[(t0 + c0) * n + (c2 + c4)];
                SYNC;
                if (n >= t0 + c0 + 1)
                    for (long c4 = t1; c4 <= LEAST(31, m - c1 - 1); c4 += 16)
                        for (long c5 = 0; c5 <= LEAST(31, n - c2 - 1); c5 += 1)
                            c[(t0 + c0) * m + (c1 + c4)] += tile[t0][c5];
                SYNC;
            }
        }
}

// clcheck: local-size=32 global-size=2048
// clcheck: assume n >= 3 && wave >= 0
kernel void skewed_nest(global float *a, int n, int wave) { // expect-verdict: safe
    const int b0 = get_group_id(0), t0 = get_local_id(0);
    for (long c1 = 32 * b0 + 2048 * FLOOR_DIV(MOST(0, wave - n) - 32 * b0 + 2016, 2048); c1 <= LEAST(n - 2, wave); c1 += 2048)
        if (t0 + c1 >= 1 && n >= t0 + c1 + 2 && wave >= t0 + c1 + 1 && n + t0 + c1 >= wave + 2) {
            const long row = t0 + c1, column = wave - row;
            a[row * n + column] = a[(row - 1) * n + column] + a[row * n + column - 1] + a[(row + 1) * n + column + 1];
        }
}

// clcheck: local-size=32,16 global-size=256,128
// clcheck: assume n >= 1 && pivot >= 0
kernel void shifted_start(global float *a, int n, int pivot) { // expect-verdict: safe
    const int b0 = get_group_id(0), b1 = get_group_id(1), t0 = get_local_id(0), t1 = get_local_id(1);
    for (long c1 = 32 * b0 + 256 * ((pivot - 32 * b0 + 225) / 256); c1 < n; c1 += 256)
        for (long c2 = 32 * b1 + 256 * ((pivot - 32 * b1 + 225) / 256); c2 < n; c2 += 256)
            if (n >= t0 + c1 + 1 && t0 + c1 >= pivot + 1)
                for (long c4 = MOST(t1, ((t1 + c2 - pivot + 31) % 16) - c2 + pivot + 1); c4 <= LEAST(31, n - c2 - 1); c4 += 16)
                    a[(t0 + c1) * n + c2 + c4] -= a[(t0 + c1) * n + pivot] * a[pivot * n + c2 + c4];
}

// clcheck: local-size=16,16 global-size=688,688
// clcheck: assume steps == 2 && columns == 512 && rows == 512
kernel void pyramid(global const float *in, global float *out, int steps, int columns, int rows) { // expect-verdict: safe
    local float now[16][16], next[16][16];
    const int tx = get_local_id(0), ty = get_local_id(1), inner = 16 - 2 * steps;
    const int x = inner * get_group_id(0) - steps + tx, y = inner * get_group_id(1) - steps + ty;
    const bool is_inside = x >= 0 && x < columns && y >= 0 && y < rows;
    now[ty][tx] = is_inside ? in[y * columns + x] : 0;
    SYNC;
    bool computed = false;
    for (int i = 0; i < steps; i++) {
        computed = false;
        if (tx > i && tx < 15 - i && ty > i && ty < 15 - i && is_inside) {
            computed = true;
            next[ty][tx] = now[ty - 1][tx] + now[ty + 1][tx] + now[ty][tx - 1] + now[ty][tx + 1];
        }
        SYNC;
        if (i == steps - 1)
            break;
        if (computed)
            now[ty][tx] = next[ty][tx];
        SYNC;
    }
    if (computed)
        out[y * columns + x] = next[ty][tx];
}

// clcheck: local-size=8,8 global-size=128,128
// clcheck: assume width == 512
kernel void vector_blocks(global const float4 *in, global float4 *out, local float4 *block, uint width) { // expect-verdict: safe
    const uint side = get_local_size(0), lx = get_local_id(0), ly = get_local_id(1);
    const uint gx = (get_group_id(0) + get_group_id(1)) % get_num_groups(0), gy = get_group_id(0);
    for (int i = 0; i < 4; i++)
        block[ly * side * 4 + lx + i * side] = in[gx * side + lx + ((gy * side + ly) * 4 + i) * (width / 4)];
    SYNC;
    for (int i = 0; i < 4; i++)
        out[gy * side + lx + ((gx * side + ly) * 4 + i) * (width / 4)] = block[lx * side * 4 + ly + i * side];
}

// clcheck: local-size=256 global-size=32768
// clcheck: assume stage < 15 && pass <= stage
kernel void sorting_pass(global uint *keys, uint stage, uint pass) { // expect-verdict: safe
    const uint t = get_global_id(0), gap = 1 << (stage - pass);
    const uint left = (t & (gap - 1)) + (t >> (stage - pass)) * 2 * gap;
    const uint a = keys[left], b = keys[left + gap];
    keys[left] = min(a, b);
    keys[left + gap] = max(a, b);
}

// clcheck: local-size=16,16 global-size=256,256
// clcheck: assume n == 256 && k >= 0 && k < n
kernel void shortest_paths(global const uint *in, global uint *out, global uint *via, int n, int k) { // expect-verdict: safe
    const int x = get_global_id(0), y = get_global_id(1);
    const uint through = in[y * n + k] + in[k * n + x];
    if (through < in[y * n + x]) {
        out[y * n + x] = through;
        via[y * n + x] = k;
    }
}

// clcheck: local-size=16,16 global-size=16,1024
// clcheck: assume hidden == 16
kernel void layer_sums(global float *weights, global float *sums, local float *tile, int hidden) { // expect-verdict: safe
    const int by = get_group_id(1), tx = get_local_id(0), ty = get_local_id(1);
    const int at = (hidden + 1) * 16 * by + (hidden + 1) * ty + tx + 1 + (hidden + 1);
    tile[ty * 16 + tx] = weights[at];
    SYNC;
    for (int i = 2; i <= 16; i *= 2) {
        if (ty % i == 0)
            tile[ty * 16 + tx] += tile[(ty + i / 2) * 16 + tx];
        SYNC;
    }
    weights[at] = tile[ty * 16 + tx];
    if (tx == 0)
        sums[by * hidden + ty] = tile[ty];
}

// clcheck: local-size=256 global-size=16384
// clcheck: assume n == 262144
kernel void regions(global const float4 *in, global float4 *out, int n) { // expect-verdict: safe
    const int region = n / 4 / get_num_groups(0), first = get_group_id(0) * region;
    const int stop = get_group_id(0) == get_num_groups(0) - 1 ? n / 4 : first + region;
    local float seed;
    int i = first + get_local_id(0);
    if (get_local_id(0) == 0)
        seed = 0;
    for (int window = first; window < stop; window += get_local_size(0), i += get_local_size(0)) {
        SYNC;
        const float4 value = (i < stop ? in[i] : 0.0f) + seed;
        if (i < stop)
            out[i] = value;
        SYNC;
        if (get_local_id(0) == get_local_size(0) - 1)
            seed = value.w;
    }
}

// clcheck: local-size=64 global-size=4096
kernel void scrambled_banks(global const uint *in, global uint *out) { // expect-verdict: safe
    local uchar counts[64 * 64];
    const uint t = get_local_id(0), column = (t & ~63u) | ((t & 15) << 2) | ((t & 48) >> 4);
    for (uint i = 0; i < 16; i++)
        ((local uint *)counts)[t + i * 64] = 0;
    SYNC;
    for (uint i = get_global_id(0); i < 65536; i += get_global_size(0))
        counts[column + ((in[i] >> 2) & 63) * 64]++;
    SYNC;
    out[get_global_id(0)] = counts[t * 64];
}

// clcheck: local-size=128 global-size=128*boxes
// clcheck: assume boxes == 1000
kernel void while_strides(global float4 *forces, int boxes) { // expect-verdict: safe
    local float4 home[100];
    const int box = get_group_id(0);
    int at = get_local_id(0);
    if (box < boxes) {
        while (at < 100) {
            home[at] = forces[box * 100 + at];
            at += 128;
        }
        at = get_local_id(0);
        SYNC;
        for (int k = 0; k < 27; k++) {
            while (at < 100) {
                forces[box * 100 + at].x += home[(at + k) % 100].y;
                at += 128;
            }
            at = get_local_id(0);
            SYNC;
        }
    }
}

// clcheck: local-size=512 global-size=229888
// clcheck: assume rows == 502 && cells == 229916
kernel void from_one(global float *image, int rows, long cells) { // expect-verdict: safe
    const int i = get_group_id(0) * 512 + get_local_id(0);
    int row = (i + 1) % rows - 1, column = (i + 1) / rows;
    if ((i + 1) % rows == 0) {
        row = rows - 1;
        column--;
    }
    if (i < cells)
        image[row + rows * column] *= 2;
}

// clcheck: local-size=64 global-size=64*parts
// clcheck: assume parts == 4 && length == 1000
kernel void rounds_by_ceiling(global float *data, local float *row, int parts, int length) { // expect-verdict: safe
    const int rounds = (int)ceil(length / 64.0f);
    for (int i = 0; i < rounds; i++)
        data[get_group_id(0) * 1024 + i * 64 + get_local_id(0)] += 1;
}
