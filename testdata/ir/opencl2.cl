// It compiles only as OpenCL C 2.0.
global atomic_uint counter = ATOMIC_VAR_INIT(0);
constant sampler_t nearest = CLK_FILTER_NEAREST;

void clear(int *anywhere) {
    *anywhere = 0;
}

kernel void modern(global int *out, read_write image2d_t canvas, read_only image3d_t volume,
                   read_only pipe int source) {
    local int slot;
    clear(&slot);
    atomic_fetch_add_explicit(&counter, 1, memory_order_relaxed, memory_scope_device);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    write_imagef(canvas, (int2)(0), read_imagef(volume, nearest, (int4)(0)));
    read_pipe(source, out);
    int (^next)(int) = ^(int x) {
      return x + 1;
    };
    *out = next(1);
}
