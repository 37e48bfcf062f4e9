kernel void gain(global int *samples, long factor) { samples[get_global_id(0)] *= factor; }
