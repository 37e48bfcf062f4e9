// Each fault goes away in some launch, but in none that a host would be right to keep to.

kernel void store_outside_the_guard(global const float *in, global float *out, int w, int h)
{
    int x = get_global_id(0), y = get_global_id(1);
    float value = 0.0f;
    if (x < w && y < h)
        value = in[y * w + x];
    out[y * w + x] = value; // expect: data-race
}

kernel void guard_of_a_volume(global float *voxels, int4 size)
{
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x < size.x && y <= size.y && z < size.z)
        voxels[(z * size.y + y) * size.x + x] *= 2.0f; // expect: data-race
}

kernel void transposed_with_the_wrong_extent(global const float *in, global float *out, uint rows, uint columns)
{
    uint row = get_global_id(1), column = get_global_id(0);
    if (row < rows && column < columns)
        out[column * columns + row] = in[row * columns + column]; // expect: data-race
}

kernel void wrong_global_size(global int *out)
{
    out[get_global_id(1) * get_global_size(1) + get_global_id(0)] += 1; // expect: data-race
}

kernel void barrier_under_a_flag(global float *data, local float *line, int n, int is_squared)
{
    int l = get_local_id(0), i = get_global_id(0);
    line[l] = i < n ? data[i] : 0.0f;
    if (is_squared) {
        line[l] *= line[l];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i < n)
        data[i] = line[l ^ 1]; // expect: missing-barrier
}

kernel void barrier_missing_in_one_mode(global float *data, local float *line, int mode)
{
    int l = get_local_id(0);
    line[l] = data[get_global_id(0)];
    switch (mode) {
    case 2:
        barrier(CLK_LOCAL_MEM_FENCE);
        break;
    case 5:
        line[l] = -line[l];
        break;
    default:
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    data[get_global_id(0)] = line[l ^ 1]; // expect: missing-barrier
}

kernel void barrier_only_at_the_ends(global float *data, local float *line)
{
    int l = get_local_id(0), g = get_group_id(0);
    line[l] = data[get_global_id(0)];
    if (g == 0 || g == get_num_groups(0) - 1)
        barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = line[l ^ 1]; // expect: missing-barrier
}

kernel void one_group_shares_a_slot(global int *out, global int *slot)
{
    out[get_global_id(0)] = 1;
    if (get_group_id(0) == 700)
        *slot = get_local_id(0); // expect: data-race
}

kernel void only_for_long_input(global int *total, int n, int width)
{
    if (n > 5000 && width == 3 * n)
        *total += get_global_id(0); // expect: data-race
}

kernel void near_points(global const float *distance, global int *count, float radius)
{
    if (distance[get_global_id(0)] + 1000.0f < radius)
        *count += 1; // expect: data-race
}

kernel void pairs_in_one_slot(global const int *in, global int *list, global int *length)
{
    int slot = atomic_inc(length);
    list[slot] = get_global_id(0); // expect: data-race|missing-barrier
    list[slot + 1] = in[get_global_id(0)];
}

kernel void loop_to_sixty(global float *rows)
{
    for (uint i = get_local_id(0); i < 60; i += get_local_size(0)) {
        rows[get_group_id(0) * 60 + i] *= 2.0f;
        barrier(CLK_GLOBAL_MEM_FENCE); // expect: barrier-divergence
    }
}

// Of 128 groups, only some in the middle meet the first.
// clcheck: local-size=64 global-size=8192
kernel void ring_shorter_than_the_launch(global int *ring)
{
    size_t i = get_global_id(0);
    ring[i >= 5000 && i < 5010 ? i - 5000 : i] += 1; // expect: data-race
}
