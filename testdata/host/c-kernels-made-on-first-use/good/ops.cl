kernel void lift(global float *samples, float factor, int count)
{
    int i = get_global_id(0);
    if (i < count) samples[i] *= factor;
}

kernel void drop(global float *samples, long factor, int count)
{
    int i = get_global_id(0);
    if (i < count) samples[i] *= factor;
}

kernel void turn(global float *samples, float factor, int count)
{
    int i = get_global_id(0);
    if (i < count) samples[i] *= factor;
}
