kernel void lift(global float *x, float by)
{
    x[get_global_id(0)] *= by;
}

__kernel __attribute__((reqd_work_group_size(8, 1, 1))) void zero(global int *x)
{
    x[get_global_id(0)] = 0;
}
