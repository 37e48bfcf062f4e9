#ifdef __CUDACC__
__global__ void damp_field(float *field, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
#else
__kernel void damp_field(__global float *field, int count)
{
    int i = get_global_id(0);
#endif
    if (i < count)
        field[i] *= 0.5f;
}
