#ifdef WITH_OPENCL
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include "platform.h"

cl_int fence(cl_command_queue queue)
{
    return clEnqueueBarrierWithWaitList(queue, 1, NULL, NULL); // expect: event-wait-list
}
#endif
