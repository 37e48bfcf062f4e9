#include "engine.h"

void accumulate(cl_kernel kernel, cl_command_queue queue, cl_mem sums, cl_int count) {
    size_t items = 64;
    SET(kernel, 0, sums);
    SET(kernel, 1, count);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL)); // expect: arg-unset
}
