// flags: --ignore resource-leak,unchecked-error
#include "harness.h"

static int data[64];
static volatile int is_done;

static void note(const char *text) { fprintf(stderr, "%s\n", text); }
static void CL_CALLBACK raise_flag(cl_event event, cl_int status, void *unused) { is_done = 1; }

static void CL_CALLBACK print_type(cl_event event, cl_int status, void *text) {
    cl_command_type type;
    clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    note(type == CL_COMMAND_READ_BUFFER ? text : "other");
}

int callback_that_only_reports(void) {
    cl_event done;
    clEnqueueReadBuffer(queue(0), buffer(), CL_FALSE, 0, 256, data, 0, NULL, &done);
    clSetEventCallback(done, CL_COMPLETE, raise_flag, "read");
    while (!is_done)
        continue;
    return data[0];
}

void callback_for_no_state(cl_event event) {
    clSetEventCallback(event, CL_RUNNING, raise_flag, NULL);
}

static void CL_CALLBACK free_block(cl_mem gone, void *block) { free(block); }

void counted_after_a_destructor_is_set(void) {
    cl_mem a = buffer();
    clSetMemObjectDestructorCallback(a, free_block, malloc(16));
    clRetainMemObject(a);
    clReleaseMemObject(a);
}

void finish_behind_a_user_event(void) {
    cl_command_queue q = queue(0);
    cl_event go = clCreateUserEvent(context, NULL);
    after(q, bumper(buffer()), &go);
    clFlush(q);
    clSetUserEventStatus(go, CL_COMPLETE);
}

void wait_at_the_end_of_a_chain(void) {
    cl_event go = clCreateUserEvent(context, NULL);
    cl_event first = after(queue(0), bumper(buffer()), &go), second = after(queue(0), bumper(buffer()), &first);
    clSetUserEventStatus(go, CL_COMPLETE);
    clWaitForEvents(1, &second);
}

void blocking_read_later_in_the_queue(void) {
    cl_command_queue q = queue(OUT_OF_ORDER);
    cl_event go = clCreateUserEvent(context, NULL);
    after(q, bumper(buffer()), &go);
    clEnqueueReadBuffer(q, buffer(), CL_TRUE, 0, 256, data, NO_EVENTS);
    clSetUserEventStatus(go, CL_COMPLETE);
}
