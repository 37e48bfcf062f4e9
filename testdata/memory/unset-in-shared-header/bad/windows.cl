#include "total.h"

kernel void sum_windows(global const float *in, global float *out) {
    out[get_global_id(0)] = total(in + get_global_id(0));
}
