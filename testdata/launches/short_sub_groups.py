"""A short last group has fewer sub-groups than the others, and its last one is short too."""

import sys

import pyopencl as cl

SOURCE = """
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define WAVE __attribute__((intel_reqd_sub_group_size(16)))
#define STORE(count) \\
    const int sum = sub_group_reduce_add(out[1000 + get_global_id(0)]); \\
    if (get_sub_group_local_id() == 0) out[get_group_id(0) * count() + get_sub_group_id()] = sum
WAVE kernel void own_count(global int *out) { // expect-verdict: faulty
    STORE(get_num_sub_groups); // expect: data-race
}
WAVE kernel void enqueued_count(global int *out) { // expect-verdict: safe
    STORE(get_enqueued_num_sub_groups);
}
// clcheck: assume get_num_sub_groups() == 4
WAVE kernel void stated_count(global int *out) { // expect-verdict: faulty
    STORE(get_num_sub_groups); // expect: data-race
}
WAVE kernel void last_lane(global int *out) { // expect-verdict: safe
    if (get_sub_group_local_id() == get_sub_group_size() - 1)
        out[get_group_id(0) * get_enqueued_num_sub_groups() + get_sub_group_id()] = get_global_id(0);
}
WAVE kernel void own_size(global int *out) { // expect-verdict: faulty
    const uint first = get_group_id(0) * 64 + get_sub_group_id() * get_sub_group_size();
    out[first + get_sub_group_local_id()] = get_global_id(0); // expect: data-race
}
"""

context = cl.create_some_context()
queue = cl.CommandQueue(context)
program = cl.Program(context, SOURCE).build(options="-cl-std=CL2.0")
out = cl.Buffer(context, cl.mem_flags.READ_WRITE, 1 << 16)
program.own_count(queue, (84,), (64,), out)
program.enqueued_count(queue, (84,), (64,), out)
program.stated_count(queue, (84,), (64,), out)
program.last_lane(queue, (int(sys.argv[1]),), (64,), out)
program.own_size(queue, (84,), (64,), out)
queue.finish()
