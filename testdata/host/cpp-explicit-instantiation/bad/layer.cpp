#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

template <typename Real> class Layer {
public:
    void load(cl_program program);
    void bind(cl_mem values, Real bias);

private:
    cl_kernel kernel;
};

template <typename Real> void Layer<Real>::load(cl_program program)
{
    kernel = clCreateKernel(program, "add_bias", nullptr);
}

template <typename Real> void Layer<Real>::bind(cl_mem values, Real bias)
{
    clSetKernelArg(kernel, 0, sizeof values, &values);
    clSetKernelArg(kernel, 1, sizeof bias, &bias); // expect: arg-size
}

template class Layer<float>;
template class Layer<double>;
