kernel void fade(global float *samples, long factor, int count)
{
    int i = get_global_id(0);
    if (i < count) samples[i] *= factor;
}
