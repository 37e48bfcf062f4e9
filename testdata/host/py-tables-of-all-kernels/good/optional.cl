kernel void damp(global float *x, float by)
{
    x[get_global_id(0)] *= by;
}

#ifdef EXTRA
kernel void extra(global float *x, float by)
{
    x[get_global_id(0)] *= by;
}
#endif
