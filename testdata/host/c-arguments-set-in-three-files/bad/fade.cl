kernel void fade(global float *samples, float factor, int stride) { samples[get_global_id(0)] *= factor; }
