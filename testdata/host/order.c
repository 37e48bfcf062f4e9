// flags: --ignore resource-leak,unchecked-error
#include "harness.h"

static int data[64], other[64];

int read_too_early(void) {
    cl_command_queue q = queue(0);
    clEnqueueReadBuffer(q, buffer(), CL_FALSE, 0, 256, data, NO_EVENTS);
    return data[5]; // expect: unsynchronized-transfer
}

void refilled_on_each_pass(void) {
    cl_command_queue q = queue(0);
    cl_mem a = buffer();
    while (unknown()) {
        memset(data, 0, sizeof data); // expect: unsynchronized-transfer
        clEnqueueWriteBuffer(q, a, CL_FALSE, 0, 256, data, NO_EVENTS);
        clFlush(q);
    }
}

static void upload_one(cl_command_queue q, cl_mem a) {
    int one = 1;
    clEnqueueWriteBuffer(q, a, CL_FALSE, 0, sizeof one, &one, NO_EVENTS); // expect: unsynchronized-transfer
}

void scope_ends(void) {
    cl_command_queue q = queue(0);
    upload_one(q, buffer());
    clFinish(q);
}

int waits_for_the_kernel_only(void) {
    cl_command_queue q = queue(0);
    cl_mem a = buffer();
    cl_event computed = launch(q, bumper(a)), fetched;
    clEnqueueReadBuffer(q, a, CL_FALSE, 0, 256, data, 0, NULL, &fetched);
    clWaitForEvents(1, &computed);
    return data[0]; // expect: unsynchronized-transfer
}

int finishes_the_other_queue(void) {
    cl_command_queue a = queue(0), b = queue(0);
    clEnqueueReadBuffer(a, buffer(), CL_FALSE, 0, 256, data, NO_EVENTS);
    clFinish(b);
    return data[0]; // expect: unsynchronized-transfer
}

int blocking_read_of_something_else(void) {
    cl_command_queue q = queue(OUT_OF_ORDER);
    clEnqueueReadBuffer(q, buffer(), CL_FALSE, 0, 256, data, NO_EVENTS);
    clEnqueueReadBuffer(q, buffer(), CL_TRUE, 0, 256, other, NO_EVENTS);
    return data[0]; // expect: unsynchronized-transfer
}

int kernel_works_in_the_hosts_array(void) {
    cl_command_queue q = queue(0);
    launch(q, bumper(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 256, data, NULL)));
    clFlush(q);
    return data[0]; // expect: unsynchronized-transfer
}

int map_not_waited_for(void) {
    int *p = clEnqueueMapBuffer(queue(0), buffer(), CL_FALSE, CL_MAP_READ, 0, 256, NO_EVENTS, NULL);
    return p[1]; // expect: unsynchronized-transfer
}

int sums_an_unknown_length(size_t n) {
    int *all = malloc(n * sizeof *all), sum = 0;
    cl_mem a = clCreateBuffer(context, 0, n * sizeof *all, NULL, NULL);
    clEnqueueReadBuffer(queue(0), a, CL_FALSE, 0, n * sizeof *all, all, NO_EVENTS);
    for (size_t i = 0; i < n; i++)
        sum += all[i]; // expect: unsynchronized-transfer
    return sum;
}

void pipeline_out_of_order(void) {
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, OUT_OF_ORDER, 0};
    cl_command_queue q = clCreateCommandQueueWithProperties(context, device, properties, NULL);
    cl_mem a = buffer(), b = buffer();
    cl_event first = launch(q, copier(a, b));
    after(q, bumper(b), NULL); // expect: missing-dependency
}

void marker_is_no_barrier(void) {
    cl_command_queue q = queue(OUT_OF_ORDER);
    cl_mem a = buffer();
    clEnqueueFillBuffer(q, a, data, 4, 0, 256, NO_EVENTS);
    clEnqueueMarkerWithWaitList(q, NO_EVENTS);
    launch(q, bumper(a)); // expect: missing-dependency
}

void barrier_for_one_of_two(void) {
    cl_command_queue q = queue(OUT_OF_ORDER);
    cl_mem a = buffer(), b = buffer();
    cl_event done[] = {launch(q, bumper(a)), launch(q, bumper(b))};
    clEnqueueBarrierWithWaitList(q, 1, done, NULL);
    clEnqueueReadBuffer(q, b, CL_TRUE, 0, 256, data, NO_EVENTS); // expect: missing-dependency
}

void same_work_twice(void) {
    cl_command_queue q = queue(OUT_OF_ORDER);
    cl_kernel k = bumper(buffer());
    for (int pass = 0; pass < 3; pass++)
        launch(q, k); // expect: missing-dependency
}

void input_replaced_while_in_use(void) {
    cl_command_queue compute = queue(0), transfer = queue(0);
    cl_mem in = buffer();
    cl_event done = launch(compute, copier(in, buffer()));
    clEnqueueWriteBuffer(transfer, in, CL_TRUE, 0, 256, data, 0, NULL, NULL); // expect: missing-dependency
}

void overlapping_parts(void) {
    cl_mem whole = buffer();
    clEnqueueWriteBuffer(queue(0), part(whole, 0, 0, 192), CL_FALSE, 0, 192, data, NO_EVENTS);
    clEnqueueReadBuffer(queue(0), part(whole, 0, 128, 128), CL_TRUE, 0, 128, other, NO_EVENTS); // expect: missing-dependency
}

void through_the_host(void) {
    cl_command_queue from = queue(0), to = queue(0);
    cl_event fetched;
    clEnqueueReadBuffer(from, buffer(), CL_FALSE, 0, 256, data, 0, NULL, &fetched);
    clEnqueueWriteBuffer(to, buffer(), CL_TRUE, 0, 256, data, 0, NULL, NULL); // expect: missing-dependency
}

void count_without_a_list(void) {
    clEnqueueMarkerWithWaitList(queue(0), 1, NULL, NULL); // expect: event-wait-list
}

void count_past_the_list(void) {
    cl_event done = launch(queue(0), bumper(buffer()));
    clWaitForEvents(2, &done); // expect: event-wait-list
}

void event_never_asked_for(void) {
    cl_event done;
    clEnqueueMarkerWithWaitList(queue(0), 0, NULL, NULL);
    clWaitForEvents(1, &done); // expect: event-wait-list
}

void first_pass_has_no_previous(void) {
    cl_command_queue q = queue(0);
    cl_event previous = NULL, done;
    for (int pass = 0; pass < 3; pass++, previous = done)
        clEnqueueMarkerWithWaitList(q, 1, &previous, &done); // expect: event-wait-list
}

void plain_queue(void) {
    cl_command_queue q = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_event done = launch(q, bumper(buffer()));
    cl_ulong start, end;
    clFinish(q);
    clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL); // expect: profiling
    clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
}

void user_event_set_twice(void) {
    cl_event gate = clCreateUserEvent(context, NULL);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clSetUserEventStatus(gate, CL_COMPLETE); // expect: api-misuse
}
