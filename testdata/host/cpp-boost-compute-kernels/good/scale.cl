kernel void scale(global float *samples, float factor, int count)
{
    int i = get_global_id(0);
    if (i < count) samples[i] *= factor;
}
