#define CONSTANT const
typedef float weight;
#ifndef STEP
#define STEP int
#endif

kernel void smooth(global float *__restrict__ samples, CONSTANT weight factor, STEP step) {
#ifdef TWICE
    samples[get_global_id(0)] *= factor;
#endif
    samples[get_global_id(0)] *= factor + step;
}
