kernel void fade(global float *samples, float factor, int count)
{
    int i = get_global_id(0);
    if (i < count) samples[i] *= factor;
}

kernel void fade_out(global float *samples, float factor, int count)
{
    int i = get_global_id(0);
    if (i < count) samples[i] *= factor;
}

kernel void fade_in(global float *samples, float factor, int count)
{
    int i = get_global_id(0);
    if (i < count) samples[i] *= factor;
}

kernel void fade_up(global float *samples, float factor, int count)
{
    int i = get_global_id(0);
    if (i < count) samples[i] *= factor;
}
