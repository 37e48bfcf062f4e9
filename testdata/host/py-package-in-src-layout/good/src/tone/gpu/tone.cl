kernel void tone_up(global float *x, float by)
{
    x[get_global_id(0)] *= by;
}
