#include "mixer.h"

void mixer_launch(cl_command_queue queue, cl_kernel kernel, cl_mem samples) {
    size_t items = 64;
    SET(kernel, 0, samples);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL)); // expect: arg-unset
}
