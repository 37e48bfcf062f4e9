"""The styles in which C++ hosts find their kernels and set their arguments.

Parsing C++'s headers takes a second, so the styles of one family share a file. Each ends in a call that is
wrong, on a line that names the rule after `//!`. No other line may draw a finding.
"""

import re

import pytest

KERNEL = "kernel void fill(int n, global int *out) { out[get_global_id(0)] = n; }\n"
# The same name, so that only a host whose source was followed can be told which of the two it builds.
WIDE_KERNEL = KERNEL.replace("int n", "long n, long m, long o")
OPTIONAL_KERNEL = """#if WIDTH == 8
typedef long count;
#else
typedef int count;
#endif
kernel void sized(count n) {}
"""

C_API = r"""
#include <CL/cl.h>
#include <fstream>
#include <iostream>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <vector>
using namespace std;
extern cl_context context;
extern cl_command_queue queue;
const size_t wide = 1;
static cl_kernel make(const string &source, const string &options = "", const char *name = "fill") {
    const char *text = source.c_str();
    size_t length = source.size();
    cl_program program = clCreateProgramWithSource(context, 1, &text, &length, nullptr);
    clBuildProgram(program, 0, NULL, options.c_str(), NULL, NULL);
    return clCreateKernel(program, name, NULL);
}
#define SET(kernel, index, value) clSetKernelArg(kernel, index, sizeof(value), &(value))

void by_iterators() {
    ifstream file("fill.cl");
    string source(istreambuf_iterator<char>(file), (istreambuf_iterator<char>()));
    SET(make(source), 0, wide); //! arg-size
}
void by_buffer() {
    ifstream file(string("fill") + ".cl", ios::in);
    if (!file.is_open()) { cerr << "no file" << endl; return; }
    ostringstream text;
    text << file.rdbuf();
    SET(make(text.str()), 0, wide); //! arg-size
}
void by_lines() {
    ifstream file;
    file.open("fill.cl");
    string source, line;
    while (getline(file, line)) source += line + "\n";
    SET(make(source), 0, wide); //! arg-size
}
static int read_whole(const char *name, string &source) {
    fstream file(name, fstream::in | fstream::binary);
    if (!file) return 1;
    file.seekg(0, fstream::end);
    size_t size = (size_t)file.tellg();
    file.seekg(0, fstream::beg);
    char *text = new char[size + 1];
    file.read(text, size);
    text[size] = '\0';
    source = text;
    delete[] text;
    return 0;
}
void by_size() {
    string source;
    read_whole("fill.cl", source);
    SET(make(source), 0, wide); //! arg-size
}
void into_a_string() {
    ifstream file("fill.cl", ios::binary | ios::ate);
    string source(file.tellg(), ' ');
    file.seekg(0);
    file.read(&source[0], source.size());
    SET(make(source), 0, wide); //! arg-size
}
void with_options() {
    ifstream file("sized.cl");
    stringstream source, options;
    source << file.rdbuf();
    options << "-D" << "WIDTH=" << 2 * 4;
    int narrow = 1;
    SET(make(source.str(), options.str(), "sized"), 0, narrow); //! arg-size
    SET(make(source.str(), "-DWIDTH=" + to_string(4), "sized"), 0, narrow);
}

const string SOURCE = string("kernel void fill(int n, ") + R"(global int *out) {})";
namespace app {
struct Named { string name = "fill"; virtual ~Named() {} };
class Base {
  protected:
    cl_kernel kernel;
    int next{0};
  public:
    virtual void set_up() = 0;
    void run() { set_up(); }
    template <typename T> Base &operator<<(const T &value) {
        clSetKernelArg(kernel, next++, sizeof(T), &value);
        return *this;
    }
};
class Sample : public Named, public Base {
  public:
    explicit Sample(const string &source) { kernel = make(source, "", name.c_str()); }
    void set_up() override;
};
void Sample::set_up() {
    cl_mem out = nullptr;
    *this << 1 << out << 2; //! arg-index
}
}
static void set_all(cl_kernel, int) {}
template <class T, class... Rest> void set_all(cl_kernel kernel, int index, T first, Rest... rest) {
    SET(kernel, index, first);
    set_all(kernel, index + 1, rest...);
}
template <class T> struct Holder {
    T value;
    Holder(T given) : value(given) {}
    void give(cl_kernel kernel) { SET(kernel, 0, value); } //! arg-size
};
int main() try {
    unique_ptr<app::Base> sample(new app::Sample(SOURCE));
    sample->run();
    set_all(make(SOURCE), 0, 1.5f); //! arg-type
    Holder<double>(1).give(make(SOURCE));

    vector<cl_kernel> kernels;
    for (const auto &name : {"fill", "fill"}) kernels.push_back(make(SOURCE, "", name));
    auto set = [&](int index) { return SET(kernels[1], index, wide); };
    set(5); //! arg-index

    int slot = 0, common = 0;
    auto copying = [=, &common] { return SET(kernels[0], slot, common); };
    auto moving = [slot]() mutable { slot = 7; };
    auto nesting = [slot, &kernels] { return [&] { return SET(kernels[0], slot, slot); }(); };
    auto sharing = [&kernels, &slot] { return SET(kernels[0], slot, slot); }; //! arg-index
    moving();
    SET(kernels[0], slot, common);
    slot = 9;
    copying();
    nesting();
    sharing();

    map<string, cl_kernel> by_name;
    by_name["first"] = make(SOURCE);
    by_name["second"] = nullptr;
    SET(by_name["first"], 0, wide); //! arg-size

    vector<pair<size_t, const void *>> args;
    args.push_back(make_pair(sizeof wide, (const void *)&wide));
    cl_kernel kernel = make(SOURCE);
    for (size_t i = 0; i < args.size(); i++)
        clSetKernelArg(kernel, i, args[i].first, args[i].second); //! arg-size

    auto shared = make_shared<Holder<cl_kernel>>(make(SOURCE));
    struct Owner { cl_kernel kernel; Owner(const string &source, int = 0) : kernel(make(source)) {} };
    auto owner = make_unique<Owner>(SOURCE);
    SET(owner->kernel, 0, wide); //! arg-size

    struct Guard { cl_kernel kernel; ~Guard() { clReleaseKernel(kernel); } };
    cl_kernel guarded = make(SOURCE);
    for (;;) { Guard guard{guarded}; break; }
    int n = 1;
    SET(guarded, 0, n); //! use-after-release
} catch (...) {
    return 1;
}
"""

BINDINGS = r"""
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 200
#include <CL/cl2.hpp>
const char *const SOURCE = "kernel void fill(int n, global int *out) { out[get_global_id(0)] = n; }"
                           "kernel void stage(local int *tile) {}";
template <class... Args> void set_args(cl::Kernel &kernel, Args &&...args) {
    cl_uint index = 0;
    (kernel.setArg(index++, std::forward<Args>(args)), ...);
}
static cl::Buffer make_buffer(const cl::Context &context, size_t count) {
    cl::Buffer buffer(context, CL_MEM_READ_WRITE, count * sizeof(int));
    return buffer;
}
int main() {
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    if (platforms.empty()) return 1;
    std::vector<cl::Device> devices;
    platforms[0].getDevices(CL_DEVICE_TYPE_ALL, &devices);
    cl::Context context({devices[0]});
    cl::CommandQueue queue(context, devices[0]);
    cl::Program::Sources sources{SOURCE};
    cl::Program program(context, sources);
    program.build(devices);

    std::vector<int> data(64);
    std::vector<cl::Buffer> buffers;
    buffers.push_back(make_buffer(context, 64));
    buffers.emplace_back(context, CL_MEM_READ_WRITE, 64 * sizeof(int));
    cl::Buffer out;
    out = buffers[0];
    cl::Kernel fill(program, "fill");
    set_args(fill, 1, out);
    cl::Event done;
    queue.enqueueNDRangeKernel(fill, cl::NullRange, 64, 16, nullptr, &done);
    std::vector<cl::Event> waits{done};
    queue.enqueueReadBuffer(out, CL_FALSE, 0, 64 * sizeof(int), data.data(), &waits, &done);
    done.wait();
    int sum = data[0];
    done.getProfilingInfo<CL_PROFILING_COMMAND_END>(); //! profiling
    queue.enqueueNDRangeKernel(fill, cl::NullRange, cl::NDRange(60), cl::NDRange(16)); //! launch-size
    queue.enqueueReadBuffer(buffers[1], CL_TRUE, 4, 64 * sizeof(int), &data[0]); //! buffer-size
    queue.enqueueReadBuffer(out, CL_FALSE, 0, 64 * sizeof(int), data.data());
    sum += data[1]; //! unsynchronized-transfer
    queue.finish();

    cl::Kernel other(program, "fill");
    set_args(other, out, out); //! arg-kind
    cl::Kernel stage(program, "stage");
    stage.setArg(0, cl::Local(64));
    stage.setArg(1, cl::Local(64)); //! arg-index
    cl::Kernel unset(program, "fill");
    unset.setArg(1, out);
    queue.enqueueNDRangeKernel(unset, cl::NullRange, 64); //! arg-unset
    cl::Kernel missing(program, "full"); //! unknown-kernel

    cl::KernelFunctor<int, cl::Buffer &> functor(program, "fill");
    cl_int status;
    functor(cl::EnqueueArgs(queue, done, cl::NDRange(64)), 1, out, status).wait();
    cl::copy(queue, out, data.begin(), data.end());

    cl_mem raw = clCreateBuffer(context(), CL_MEM_READ_WRITE, 4, nullptr, &status);
    { cl::Buffer shared(raw, true), copy = shared; }
    clReleaseMemObject(raw);
    cl_mem borrowed = make_buffer(context, 1)();
    clRetainMemObject(borrowed); //! use-after-release
    return sum;
}
"""

OLD_BINDINGS = r"""
#define __CL_ENABLE_EXCEPTIONS
#include "cl.hpp"
#include <fstream>
int main() {
    std::ifstream file("fill.cl");
    std::string code(std::istreambuf_iterator<char>(file), (std::istreambuf_iterator<char>()));
    cl::Context context(CL_DEVICE_TYPE_DEFAULT);
    cl::Program::Sources sources(1, std::make_pair(code.c_str(), code.length() + 1));
    cl::Program program = cl::Program(context, sources);
    program.build();
    std::vector<int> data(64);
    cl::Buffer out(context, data.begin(), data.end(), false);
    cl::CommandQueue queue(context);
    cl::make_kernel<size_t, cl::Buffer> fill(program, "fill");
    fill(cl::EnqueueArgs(queue, cl::NDRange(64)), 1, out); //! arg-size
}
"""

MISSING_HEADERS = r"""
#include "stdafx.h"
#include <sdkUtils.h>
static const char *source = "kernel void fill(int n, global int *out) { out[0] = n; }";
int main(int argc, char **argv) {
    cl_int status;
    sdkTimer *timer = NULL;
    sdk_real scale = SDK_SCALE;
    sdkLog(LOG_BOTH, "starting %s\n", argv[0]);
    cl_program program = clCreateProgramWithSource(sdkContext, 1, &source, NULL, &status);
    SDK_CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), "building");
    cl_kernel kernel = clCreateKernel(program, "fill", &status);
    SDK_CHECK(clSetKernelArg(kernel, 0, sizeof(scale), &scale), "a size that is not known");
    SDK_CHECK(clSetKernelArg(kernel, 0, sizeof(sdk_real), &sdkCount), "likewise");
    START_TIMER(timer)
    status |= clSetKernelArg(kernel, 2, sizeof(cl_mem), (void *)&sdkBuffer); //! arg-index
    return status == CL_SUCCESS ? SDK_SUCCESS : EXIT_FAILURE;
}
"""

SAMPLE_HEADER = """
#include <CL/cl.h>
#include "CLUtil.hpp"
class Fill : public SDKSample {
    cl_kernel kernel;
    cl_program program;
    cl_mem out;
    SDKDeviceInfo info;
    cl_int n;
  public:
    Fill() : n(DEFAULT_SIZE) {}
    int setupCL();
    int runCLKernels();
};
"""
SAMPLE = r"""
#include "Fill.hpp"
int Fill::setupCL() {
    cl_int status;
    buildProgramData data;
    util::Timer timer;
    data.kernelName = util::path("fill.cl");
    CHECK_ERROR(buildOpenCLProgram(program, sampleArgs->context, data), SDK_SUCCESS, "build");
    kernel = clCreateKernel(program, "fill", &status);
    CHECK_OPENCL_ERROR(status, "clCreateKernel failed.");
    return SDK_SUCCESS;
}
int Fill::runCLKernels() {
    cl_int status = clSetKernelArg(kernel, 7, sizeof(cl_int), (void *)&n); //! arg-index
    CHECK_OPENCL_ERROR(status, "clSetKernelArg failed.");
    return SDK_SUCCESS;
}
"""

HOSTS = {
    "c_api.cpp": C_API,
    "bindings.cpp": BINDINGS,
    "old_bindings.cpp": OLD_BINDINGS,
    "missing_headers.c": MISSING_HEADERS,
    "missing_headers.cpp": MISSING_HEADERS,
    "sample.cpp": SAMPLE,
}


@pytest.mark.parametrize("name", HOSTS)
def test_only_the_marked_lines_are_found(clcheck, name):
    files = {name: HOSTS[name], "fill.cl": KERNEL, "wide.cl": WIDE_KERNEL, "sized.cl": OPTIONAL_KERNEL}
    files |= {"include/Fill.hpp": SAMPLE_HEADER, ".clcheck.yaml": ""}
    for path, text in files.items():
        clcheck.write(path, text)

    findings = clcheck.json(name, "--select", "host", "--ignore", "unchecked-error,resource-leak")["findings"]

    lines = enumerate(HOSTS[name].splitlines(), 1)
    marked = {(line, mark[1]) for line, text in lines if (mark := re.search(r"//! (\S+)", text))}
    found = set()
    for finding in findings:
        places = [place for place in [finding, *finding.get("related", [])] if place["file"] == name]
        named = {(place["line"], finding["rule"]) for place in places}
        found |= (named & marked) or {(finding["line"], finding["message"])}
    assert found == marked
