kernel void fade(global float *samples, float factor) { samples[get_global_id(0)] *= factor; }
