// The product of an m x p matrix and a p x n matrix, stored by rows, a tile at a time through local memory.
//
// The second barrier is the one that gets forgotten: without it, a quick work-item loads the next tile while
// a slow one still reads this one. Tiles that overhang a matrix are padded with zeros.

#define TILE 8

// clcheck: local-size=TILE,TILE global-size=n,m
// clcheck: assume m > 0 && n > 0 && p > 0
// clcheck: arg a = random[m * p]
// clcheck: arg b = random[p * n]
// clcheck: arg c = zeros[m * n]
// clcheck: ensure for i < m, j < n: c[i * n + j] == sum(k < p: a[i * p + k] * b[k * n + j])
kernel void matmul(global const float *a, global const float *b, global float *c, int m, int n, int p) {
    local float a_tile[TILE][TILE];
    local float b_tile[TILE][TILE];
    const int x = get_local_id(0);
    const int y = get_local_id(1);
    const int column = get_global_id(0);
    const int row = get_global_id(1);

    float total = 0;
    for (int start = 0; start < p; start += TILE) {
        a_tile[y][x] = row < m && start + x < p ? a[row * p + start + x] : 0;
        b_tile[y][x] = column < n && start + y < p ? b[(start + y) * n + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);

        for (int k = 0; k < TILE; k++)
            total += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (row < m && column < n)
        c[row * n + column] = total;
}
