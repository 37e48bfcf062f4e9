#include <stddef.h> // expect: standard-include

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

typedef struct {
    unsigned count;
    int items[]; // expect: flexible-array-member
} Batch;
