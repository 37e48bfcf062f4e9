// Races that come after more work than a run of the whole kernel can do.

kernel void total_after_sampling(global float *total, global const float *table)
{
    float own = 0.0f;
    int i;
    for (i = 0; i < 5000000; i++)
        own += sin(table[i] * get_global_id(0));
    for (i = 0; i < 2; i++)
        total[i] += own; // expect: data-race
}

typedef struct {
    uint state, hits;
} Walk;

void advance(Walk *walk)
{
    walk->state = walk->state * 1664525u + 1013904223u;
    if (walk->state >> 31)
        walk->hits++;
}

kernel void walks_in_a_struct(global uint *hits)
{
    Walk walk = {get_global_id(0), 0};
    int left = 1000000;
    while (left > 0) {
        advance(&walk);
        left--;
    }
    hits[get_global_id(0) / 2] += walk.hits; // expect: data-race
}

// These two stores are a race only because their values differ.
kernel void last_state_wins(global uint *result)
{
    uint state = get_global_id(0);
    for (int i = 0; i < 50000; i++)
        state = state * 1664525u + 1013904223u;
    *result = state; // expect: data-race
}

// The loop feeds the guard, so no slice can omit it.
kernel void count_survivors(global uint *survivors)
{
    uint state = get_global_id(0);
    for (int i = 0; i < 50000; i++)
        state = state * 1664525u + 1013904223u;
    if (state % 16)
        *survivors += 1; // expect: data-race
}

kernel void barrier_after_the_work(global float *out, local float *line)
{
    int l = get_local_id(0);
    float x = l;
    for (uint i = 0; i < 1000000; i += 2)
        x = x * 0.5f + 1.0f;
    line[l] = x;
    if (l < 4)
        barrier(CLK_LOCAL_MEM_FENCE); // expect: barrier-divergence
    out[get_global_id(0)] = line[l];
}

__attribute__((reqd_work_group_size(32, 32, 1)))
kernel void product(global const float *a, global const float *b, global float *c, int n)
{
    local float left[32][32], right[32][32];
    int x = get_local_id(0), y = get_local_id(1);
    float sum = 0.0f;
    for (int base = 0; base < n; base += 32) {
        left[y][x] = a[get_global_id(1) * n + base + x]; // expect: missing-barrier
        right[y][x] = b[(base + y) * n + get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 32; k++)
            sum += left[y][k] * right[k][x];
    }
    c[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum;
}

// What the tile holds decides an address, so the whole group must run.
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void rank(global const int *keys, global int *counts, int n)
{
    local int tile[256];
    int own = keys[get_global_id(0)], below = 0;
    for (int base = 0; base < n; base += 256) {
        tile[get_local_id(0)] = keys[base + get_local_id(0)]; // expect: missing-barrier
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < 256; j++)
            below += tile[j] < own;
    }
    atomic_inc(&counts[below]);
}

kernel void halving_after_the_work(global float *sums)
{
    local float part[256];
    int l = get_local_id(0);
    float x = l;
    for (int i = 0; i < 1000000; i++)
        x = x * 0.5f + 1.0f;
    part[l] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 128)
        part[l] += part[l + 128];
    if (l < 64)
        part[l] += part[l + 64]; // expect: missing-barrier
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 64)
        sums[get_group_id(0) * 64 + l] = part[l];
}

// Iteration stops at a limit, whatever the data does.
kernel void escape_counts(global const float2 *points, global int *total)
{
    float2 c = points[get_global_id(0)] * 0.001f, z = 0.0f;
    int round = 0;
    while (round < 2000000 && dot(z, z) < 4.0f) {
        z = (float2)(z.x * z.x - z.y * z.y, 2.0f * z.x * z.y) + c;
        round++;
    }
    *total += round; // expect: data-race
}
