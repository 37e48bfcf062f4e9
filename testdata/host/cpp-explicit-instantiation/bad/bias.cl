kernel void add_bias(global float *values, float bias)
{
    values[get_global_id(0)] += bias;
}
