kernel void level(global float *samples, float factor, int count)
{
    int i = get_global_id(0);
    if (i < count) samples[i] *= factor;
}

kernel void level_up(global float *samples, float factor, int count)
{
    int i = get_global_id(0);
    if (i < count) samples[i] *= factor;
}

kernel void level_down(global float *samples, float factor, int count)
{
    int i = get_global_id(0);
    if (i < count) samples[i] *= factor;
}

kernel void level_off(global float *samples, float factor, int count)
{
    int i = get_global_id(0);
    if (i < count) samples[i] *= factor;
}
