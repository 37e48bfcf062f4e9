#ifndef __OPENCL_VERSION__
#include <stddef.h>
#endif

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

typedef struct {
    unsigned count;
    int items[64];
} Batch;
