kernel void warp(global float *x, double by)
{
    x[get_global_id(0)] *= (float)by;
}
