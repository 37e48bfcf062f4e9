// flags: -cl-std=CL3.0
// A clock gives any value.
#pragma OPENCL EXTENSION cl_khr_kernel_clock : enable

kernel void timed(global ulong *out) { // expect-verdict: safe
    const ulong start = clock_read_device();
    out[get_global_id(0)] = clock_read_device() - start;
}

kernel void waits_by_the_clock(global int *out) { // expect-verdict: unknown
    if (clock_read_work_group() & 1)
        barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = 0;
}
