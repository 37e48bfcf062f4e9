"""The C++ libraries over OpenCL, where the project has their headers. The fixtures cover missing ones."""

OPENCV_HEADER = """
#pragma once
#include <string>

namespace cv {
struct UMat { int flags, dims; };
namespace ocl {
struct ProgramSource { explicit ProgramSource(const std::string &); void *p; };
struct KernelArg {
    KernelArg(int, UMat *, int = 1, int = 1, const void * = 0, size_t = 0);
    static KernelArg WriteOnlyNoSize(const UMat &m, int = 1, int = 1) { return KernelArg(260, (UMat *)&m); }
    void *words[5];
};
struct Kernel {
    Kernel(const char *, const ProgramSource &, const std::string & = "", std::string * = 0);
    int set(int, const void *, size_t);
    int set(int, const KernelArg &);
    template <class T> int set(int i, const T &value) { return set(i, &value, sizeof value); }
    void *p;
};
}
}
"""

HOST = """#include <opencv2/core/ocl.hpp>
using cv::ocl::KernelArg;
void tone(const std::string &text, cv::UMat &dst) {
    cv::ocl::Kernel k("tone", cv::ocl::ProgramSource(text));
    k.set(k.set(0, KernelArg::WriteOnlyNoSize(dst)), 2.0f);
    k.set(k.set(0, KernelArg(4 + 256, &dst)), 2.0f);
    k.set(k.set(0, KernelArg::WriteOnlyNoSize(dst)), 2.0);
}
"""


def test_headers_in_the_tree_are_a_library(clcheck):
    clcheck.write("vendor/opencv2/core/ocl.hpp", OPENCV_HEADER)
    clcheck.write("tone.cl", "kernel void tone(global uchar *dst, int step, int offset, float gain) {}\n")
    clcheck.write("main.cpp", HOST)
    findings = clcheck.json("check", ".")["findings"]
    assert [(f["file"], f["line"], f["rule"]) for f in findings] == [("main.cpp", 7, "arg-size")]
