// Asynchronous copies of lines and planes, and the fence between copies.
#pragma OPENCL EXTENSION cl_khr_extended_async_copies : enable
#pragma OPENCL EXTENSION cl_khr_async_work_group_copy_fence : enable
#define GROUP __attribute__((reqd_work_group_size(16, 1, 1)))

GROUP kernel void tiles(global const float *in, global float *out) { // expect-verdict: safe
    local float tile[16];
    event_t done = async_work_group_copy_2D2D(tile, 0, in, get_group_id(0) * 4, sizeof(float), 4, 4, 64, 4, 0);
    wait_group_events(1, &done);
    out[get_global_id(0)] = tile[15 - get_local_id(0)];
}

// Each line of a group lies between those of the next.
// clcheck: assume get_num_groups(0) <= 16
GROUP kernel void columns(global float *out) { // expect-verdict: safe
    local float tile[16];
    tile[get_local_id(0)] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t done = async_work_group_copy_2D2D(out, get_group_id(0) * 4, tile, 0, sizeof(float), 4, 4, 4, 64, 0);
    wait_group_events(1, &done);
}

// clcheck: assume get_num_groups(0) <= 16
GROUP kernel void columns_overlap(global float *out) {
    local float tile[16];
    tile[get_local_id(0)] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t done = async_work_group_copy_2D2D(out, get_group_id(0) * 3, tile, 0, sizeof(float), 4, 4, 4, 64, 0); // expect: data-race
    wait_group_events(1, &done);
}

GROUP kernel void padding_is_free(global const int *in, global int *out) { // expect-verdict: safe
    local int tile[16][5];
    event_t done = async_work_group_copy_2D2D(tile, 0, in, 0, sizeof(int), 4, 16, 4, 5, 0);
    tile[get_local_id(0)][4] = 0;
    wait_group_events(1, &done);
    out[get_global_id(0)] = tile[get_local_id(0)][3] + tile[get_local_id(0)][4];
}

GROUP kernel void line_in_use(global const int *in, global int *out) {
    local int tile[16][5];
    event_t done = async_work_group_copy_2D2D(tile, 0, in, 0, sizeof(int), 4, 16, 4, 5, 0);
    out[get_global_id(0)] = tile[get_local_id(0)][3]; // expect: async-copy
    wait_group_events(1, &done);
}

GROUP kernel void planes(global const int *in, global int *out) { // expect-verdict: safe
    local int box[2][2][4];
    event_t done = async_work_group_copy_3D3D(box, 0, in, 0, sizeof(int), 4, 2, 2, 32, 1024, 4, 8, 0);
    wait_group_events(1, &done);
    out[get_global_id(0)] = box[1][1][get_local_id(0) % 4];
}

GROUP kernel void plane_too_many(global const int *in) {
    local int box[2][2][4];
    event_t done = async_work_group_copy_3D3D(box, 0, in, 0, sizeof(int), 4, 2, 3, 32, 1024, 4, 8, 0); // expect: out-of-bounds
    wait_group_events(1, &done);
}

GROUP kernel void fenced(global const int *in, global int *out) { // expect-verdict: safe
    local int tile[16];
    event_t done = async_work_group_copy(tile, in + get_group_id(0) * 16, 16, 0);
    async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE);
    async_work_group_copy(out + get_group_id(0) * 16, tile, 16, done);
    wait_group_events(1, &done);
}

GROUP kernel void fences_the_other_memory(global const int *in, global int *out) {
    local int tile[16];
    event_t done = async_work_group_copy(tile, in + get_group_id(0) * 16, 16, 0);
    async_work_group_copy_fence(CLK_GLOBAL_MEM_FENCE);
    async_work_group_copy(out + get_group_id(0) * 16, tile, 16, done); // expect: async-copy
    wait_group_events(1, &done);
}

GROUP kernel void fence_is_no_wait(global const int *in, global int *out) {
    local int tile[16];
    event_t done = async_work_group_copy(tile, in, 16, 0);
    async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[get_local_id(0)]; // expect: async-copy
    wait_group_events(1, &done);
}
