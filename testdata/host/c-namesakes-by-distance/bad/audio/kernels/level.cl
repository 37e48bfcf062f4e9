kernel void gain(global float *samples, float factor) { samples[get_global_id(0)] *= factor; }
