kernel void gain(global float *samples, float factor, int count) { samples[get_global_id(0)] *= factor; }
