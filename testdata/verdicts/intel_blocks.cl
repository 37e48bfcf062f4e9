// Intel's block reads and writes: lane l moves the elements l + k * get_max_sub_group_size().
#pragma OPENCL EXTENSION cl_intel_subgroups : enable
#define ONE_SUB_GROUP __attribute__((reqd_work_group_size(16, 1, 1), intel_reqd_sub_group_size(16)))
#define FOUR_SUB_GROUPS __attribute__((reqd_work_group_size(64, 1, 1), intel_reqd_sub_group_size(16)))

ONE_SUB_GROUP kernel void rows(global const uint *in, global uint *out) { // expect-verdict: safe
    const size_t first = get_group_id(0) * 64;
    intel_sub_group_block_write4(out + first, intel_sub_group_block_read4(in + first));
}

ONE_SUB_GROUP kernel void rows_overlap(global const uint *in, global uint *out) {
    const size_t first = get_group_id(0) * 48;
    intel_sub_group_block_write4(out + first, intel_sub_group_block_read4(in + first) + 1 + (uint)first); // expect: data-race
}

ONE_SUB_GROUP kernel void in_place(global ushort *data) { // expect-verdict: safe
    global ushort *own = data + get_group_id(0) * 32;
    intel_sub_group_block_write_us2(own, intel_sub_group_block_read_us2(own) + (ushort)1);
}

ONE_SUB_GROUP kernel void reads_next_block(global uchar *data) {
    global uchar *own = data + get_group_id(0) * 16;
    const uchar2 both = intel_sub_group_block_read_uc2(own);
    intel_sub_group_block_write_uc(own, both.x + both.y); // expect: data-race
}

kernel void any_size(global const ulong *in, global ulong *out) { // expect-verdict: safe
    const size_t first = get_group_id(0) * get_local_size(0) + get_sub_group_id() * get_max_sub_group_size();
    intel_sub_group_block_write_ul(out + first, intel_sub_group_block_read_ul(in + first));
}

FOUR_SUB_GROUPS kernel void through_local(global uint *out) { // expect-verdict: safe
    local uint tile[64];
    intel_sub_group_block_write(tile + 16 * get_sub_group_id(), (uint)get_local_id(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[63 - get_local_id(0)];
}

FOUR_SUB_GROUPS kernel void through_local_without_barrier(global uint *out) {
    local uint tile[64];
    intel_sub_group_block_write(tile + 16 * get_sub_group_id(), (uint)get_local_id(0));
    out[get_global_id(0)] = tile[63 - get_local_id(0)]; // expect: missing-barrier
}

FOUR_SUB_GROUPS kernel void past_the_tile(void) {
    local uint tile[112];
    intel_sub_group_block_write2(tile + 32 * get_sub_group_id(), (uint2)(1, 2)); // expect: out-of-bounds
}

ONE_SUB_GROUP kernel void part_of_the_lanes(global const uint *in, global uint *out) {
    if (get_local_id(0) < 8)
        out[get_global_id(0)] = intel_sub_group_block_read(in); // expect: barrier-divergence
}

ONE_SUB_GROUP kernel void own_pointers(global const uint *in, global uint *out) {
    out[get_global_id(0)] = intel_sub_group_block_read(in + get_global_id(0)); // expect: barrier-divergence
}

ONE_SUB_GROUP kernel void image_rows(read_only image2d_t in, write_only image2d_t out) { // expect-verdict: safe
    const int2 corner = (int2)(get_group_id(0) * 64, get_group_id(1) * 2);
    intel_sub_group_block_write2(out, corner, intel_sub_group_block_read2(in, corner));
}

ONE_SUB_GROUP kernel void image_columns_in_pixels(read_only image2d_t in, write_only image2d_t out) {
    const int2 corner = (int2)(get_group_id(0) * 16, get_group_id(1));
    intel_sub_group_block_write(out, corner, intel_sub_group_block_read(in, corner) + corner.x); // expect: data-race
}

ONE_SUB_GROUP kernel void own_rows(read_only image2d_t in, global uint *out) {
    out[get_global_id(0)] = intel_sub_group_block_read(in, (int2)(0, get_local_id(0))); // expect: barrier-divergence
}

ONE_SUB_GROUP kernel void blocks_and_pixels(write_only image2d_t out) { // expect-verdict: unknown
    intel_sub_group_block_write(out, (int2)(get_group_id(0) * 64, 0), 1);
    write_imageui(out, (int2)(get_global_id(0), 1), (uint4)2);
}

// The lanes cannot lie along dimension 0, since each of its ids has a block of its own.
// clcheck: assume get_num_groups(1) == 4
__attribute__((intel_reqd_sub_group_size(16)))
kernel void lanes_along_columns(global const uint *in, global uint *out) { // expect-verdict: conditional
    const size_t pixel = get_global_id(0), first = (pixel * 4 + get_group_id(1)) * 16;
    intel_sub_group_block_write(out + first, intel_sub_group_block_read(in + first));
}

// clcheck: assume get_num_groups(1) == 4
__attribute__((intel_reqd_sub_group_size(16)))
kernel void lanes_along_rows(global const uint *in, global uint *out) { // expect-verdict: conditional
    const size_t first = get_global_id(0) / 16 * 16;
    out[get_global_id(0) * 4 + get_group_id(1)] = intel_sub_group_block_read(in + first);
}
