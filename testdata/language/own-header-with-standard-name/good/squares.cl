#include "math.h"

kernel void squares(global float *data) {
    data[get_global_id(0)] = square(data[get_global_id(0)]);
}
