#include <opencv2/core/ocl.hpp>
#include <opencv2/imgproc.hpp>
#include "opencl_kernels_photo.hpp"

namespace cv {

bool with_args(InputArray input, UMat &dst, double gain)
{
    ocl::Kernel k("tone", ocl::photo::tone_oclsrc, format("-D T=%s", "float"));
    if (k.empty())
        return false;
    UMat src = input.getUMat();
    cv::blur(src, src, Size(3, 3));
    k.args(ocl::KernelArg::ReadOnlyNoSize(src), ocl::KernelArg::WriteOnly(dst), gain); // expect: arg-size
    size_t global[] = {100, 30}, local[] = {16, 16}; // The library rounds the first up.
    return k.run(2, global, local, false);
}

bool with_whole_matrix(UMat &src, UMat &dst)
{
    ocl::Kernel k;
    k.create("tone", ocl::photo::tone_oclsrc, "-D T=float");
    int next = k.set(0, ocl::KernelArg::ReadOnlyNoSize(src));
    next = k.set(next, dst);
    
    size_t global[] = {64, 64};
    return k.run(2, global, NULL, true); // expect: arg-unset
}

bool with_local(UMat &src, int total)
{
    ocl::Kernel k("count", ocl::photo::tone_oclsrc, "-D T=float");
    size_t global = 256;
    return k.args(ocl::KernelArg::PtrReadOnly(src), ocl::KernelArg::PtrWriteOnly(src), total).run(1, &global, NULL, false); // expect: arg-kind
}

void with_three_dimensions(const int *sizes)
{
    UMat cube(3, sizes, CV_8U);
    ocl::Kernel k("stack", ocl::photo::tone_oclsrc, "-D T=float");
    k.args(ocl::KernelArg::ReadWriteNoSize(cube), 1.0f); // expect: arg-type
}

void with_string()
{
    ocl::ProgramSource source("kernel void wipe(global int *a) {}");
    String log;
    ocl::Program program(source, "", log);
    ocl::Kernel k("swipe", program); // expect: unknown-kernel
}

static ocl::ProgramSource global_source("kernel void mark(global int *a, int n) {}");

void with_global(UMat &dst)
{
    ocl::Kernel("mark", global_source).args(ocl::KernelArg::PtrWriteOnly(dst), 1.0); // expect: arg-size
}

class Stage {
public:
    void prepare() { member.create("count", ocl::photo::tone_oclsrc, "-D T=float"); }
    void apply(size_t total) { member.set(2, total); } // expect: arg-size

private:
    ocl::Kernel member;
};

} // namespace cv
