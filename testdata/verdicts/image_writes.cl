// Two work-items must not write one pixel, even of an image that is never read.
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

void put(write_only image2d_t out, int x, int y, float4 colour) {
    write_imagef(out, (int2)(x, y), colour); // expect: data-race
}

kernel void row_is_forgotten(read_only image2d_t in, write_only image2d_t out) {
    const int x = get_global_id(0), y = get_global_id(1);
    put(out, x, 0, read_imagef(in, (int2)(x, y)));
}

kernel void transposed(read_only image2d_t in, write_only image2d_t out) { // expect-verdict: safe
    const int x = get_global_id(0), y = get_global_id(1);
    put(out, y, x, read_imagef(in, (int2)(x, y)));
}

kernel void blocks_overlap(write_only image1d_t out) {
    for (int i = 0; i <= 4; i++)
        write_imagei(out, 4 * (int)get_global_id(0) + i, (int4)(i)); // expect: data-race
}

kernel void blocks(write_only image1d_t out) { // expect-verdict: safe
    for (int i = 0; i < 4; i++)
        write_imagei(out, 4 * get_global_id(0) + i, (int4)(i));
}

kernel void slice_is_forgotten(write_only image3d_t out) {
    const int4 at = (int4)(get_global_id(0), get_global_id(1), 0, get_global_id(2));
    write_imagei(out, at, at); // expect: data-race
}

kernel void slices(write_only image3d_t out) { // expect-verdict: safe
    const int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
    write_imagei(out, at, at);
}

kernel void far_apart(write_only image2d_t out, global const int *rows) {
    write_imagei(out, (int2)(4096 * (int)get_global_id(0), rows[get_global_id(0)] & 1), (int4)(get_global_id(0)));
}

kernel void one_colour(write_only image2d_t out) { // expect-verdict: safe
    write_imagef(out, (int2)(get_global_id(0) / 2, 0), (float4)(1.0f));
}

kernel void cleared_first(write_only image2d_t out) { // expect-verdict: safe
    const int x = get_local_id(0), y = get_group_id(0);
    write_imagei(out, (int2)(x, y), (int4)(0));
    barrier(CLK_GLOBAL_MEM_FENCE);
    write_imagei(out, (int2)(x + 1, y), (int4)(x));
}

kernel void cleared_without_fence(write_only image2d_t out) {
    const int x = get_local_id(0), y = get_group_id(0);
    write_imagei(out, (int2)(x, y), (int4)(7));
    barrier(CLK_LOCAL_MEM_FENCE);
    write_imagei(out, (int2)(x + 1, y), (int4)(x)); // expect: fence-mismatch
}
