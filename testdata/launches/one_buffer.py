"""One buffer in two arguments, and parts of one buffer."""

import sys

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void smooth(global const float *in, global float *out) { // expect-verdict: faulty
    int i = get_global_id(0);
    out[i] = in[i] + in[i + 1]; // expect: data-race
}
kernel void scale(global const float *in, global float *out) { // expect-verdict: safe
    int i = get_global_id(0);
    out[i] = 2 * in[i];
}
kernel void copy_overlapping(global const float *in, global float *out) { // expect-verdict: faulty
    out[get_global_id(0)] = in[get_global_id(0)]; // expect: data-race
}
kernel void copy_apart(global const float *in, global float *out) { // expect-verdict: safe
    out[get_global_id(0)] = in[get_global_id(0)];
}
kernel void copy_into_own_half(global const float *in, global float *out) { // expect-verdict: safe
    out[get_global_id(0)] = in[get_global_id(0)];
}
kernel void copy_into_lost_part(global const float *in, global float *out) { // expect-verdict: unknown
    out[get_global_id(0)] = in[get_global_id(0)];
}
kernel void copy_beside_lost_part(global const float *in, global float *out) { // expect-verdict: unknown
    out[get_global_id(0)] = in[get_global_id(0)];
}
kernel void copy_between_wholes(global const float *in, global float *out) { // expect-verdict: safe
    out[get_global_id(0)] = in[get_global_id(0)];
}
kernel void widen(global const ushort *in, global uint *out) { // expect-verdict: faulty
    out[get_global_id(0)] = in[get_global_id(0)] + 1; // expect: data-race
}
kernel void normalise(constant float *first, global float *out) { // expect-verdict: faulty
    out[get_global_id(0)] /= first[0]; // expect: data-race
}
kernel void transpose(global const float *in, global float *out, int side) { // expect-verdict: faulty
    int x = get_global_id(0), y = get_global_id(1);
    out[y * side + x] = in[x * side + y]; // expect: data-race
}
kernel void reverse_groups(global const float *in, global float *out) { // expect-verdict: safe
    local float tile[64];
    tile[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[63 - get_local_id(0)];
}
kernel void advance(global const float *in, global float *out, int step) { // expect-verdict: faulty
    int i = get_global_id(0);
    out[i] = in[i + 1] * step; // expect: data-race
}
kernel void sliced(global const float *in, global float *out) { // expect-verdict: faulty
    out[get_global_id(0)] = in[get_global_id(0)]; // expect: data-race
}
constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE;
kernel void shift_image(read_only image2d_t in, write_only image2d_t out) { // expect-verdict: faulty
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, p, read_imagef(in, nearest, p + (int2)(1, 0))); // expect: data-race
}
kernel void dim_image(read_only image2d_t in, write_only image2d_t out) { // expect-verdict: safe
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, p, read_imagef(in, p) / 2);
}
kernel void resample_image(read_only image2d_t in, write_only image2d_t out) { // expect-verdict: unknown
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, p, read_imagef(in, nearest, convert_float2(p) / 2));
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
program = cl.Program(ctx, SOURCE).build()
a = cl.Buffer(ctx, cl.mem_flags.READ_WRITE, 8192)
b = cl.Buffer(ctx, cl.mem_flags.READ_WRITE, 8192)

program.smooth(queue, (256,), (64,), a, a)
program.scale(queue, (256,), None, a, a)
program.copy_overlapping(queue, (256,), (64,), a.get_sub_region(0, 1024), a.get_sub_region(512, 1024))
program.copy_apart(queue, (256,), (64,), a.get_sub_region(0, 1024), a.get_sub_region(1024, 1024))
program.copy_into_own_half(queue, (256,), (64,), a, a.get_sub_region(4096, 4096))
program.copy_into_lost_part(queue, (256,), (64,), a, a.get_sub_region(int(sys.argv[1]), 1024))
part = a.get_sub_region(int(sys.argv[1]), 1024)
program.copy_beside_lost_part(queue, (256,), (64,), a.get_sub_region(0, 1024), part)
program.copy_between_wholes(queue, (256,), (64,), b.get_sub_region(0, 1024), part)
raw = cl.Buffer(ctx, cl.mem_flags.READ_WRITE, 1024)
program.widen(queue, (256,), (64,), raw, raw)
program.normalise(queue, (256,), (64,), a, a)
program.transpose(queue, (32, 32), (8, 8), a, a, np.int32(32))
program.reverse_groups(queue, (256,), (64,), a, a)
for step in range(6):
    program.advance(queue, (256,), (64,), a, a if step == 5 else b, np.int32(step))
program.sliced(queue, (128,), None, a[:512], a[256:768])
grey = cl.ImageFormat(cl.channel_order.R, cl.channel_type.FLOAT)
image = cl.Image(ctx, cl.mem_flags.READ_WRITE, grey, shape=(16, 16))
program.shift_image(queue, (16, 16), (4, 4), image, image)
program.dim_image(queue, (16, 16), (4, 4), image, image)
program.resample_image(queue, (16, 16), (4, 4), image, image)
queue.finish()
