#include "mixer.h"

void mixer_open(struct mixer *s, cl_program program) {
    cl_int err;
    s->fader = clCreateKernel(program, "fade", &err);
    OK(err);
}
