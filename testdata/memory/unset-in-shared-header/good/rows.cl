#include "total.h"

kernel void sum_rows(global const float *in, global float *out) {
    out[get_global_id(0)] = total(in + 4 * get_global_id(0));
}
