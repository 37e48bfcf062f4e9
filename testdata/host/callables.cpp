// Calls of the API inside lambdas, functors, `std::function` and virtual methods.
// Each caller gives the size, so that only a call that is followed from there shows the fault.
// flags: --ignore resource-leak,unchecked-error
#include "harness.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

static const size_t SIZE = 8;
static char bytes[8];

void lambda() {
    cl_kernel k = make(BUMP);
    auto set = [&](size_t size) { return clSetKernelArg(k, 1, size, bytes); }; // expect: arg-size
    set(SIZE);
}

void generic_lambda(cl_mem a, long n) {
    cl_kernel k = make(BUMP);
    auto set = [&, i = 0](const auto &value) mutable { clSetKernelArg(k, i++, sizeof value, &value); }; // expect: arg-size
    set(a);
    set(n);
}

void generic_lambda_by_copy(cl_mem a, long n) {
    cl_kernel k = make(BUMP), other = make(COPY);
    auto set = [=](auto... values) {
        cl_uint i = 0;
        (clSetKernelArg(k, i++, sizeof values, &values), ...); // expect: arg-size
    };
    k = other;
    set(a, n);
}

void lambda_in_fold(cl_mem a, long n) {
    [k = make(BUMP)](auto... values) {
        cl_uint i = 0;
        ([&] { clSetKernelArg(k, i++, sizeof values, &values); }(), ...); // expect: arg-size
    }(a, n);
}

template <class Step> static void retry(Step step) {
    for (int tries = 0; tries < 3 && step() != CL_SUCCESS; tries++) {}
}

void template_callback() {
    cl_kernel k = make(BUMP);
    retry([&] { return clSetKernelArg(k, 1, SIZE, bytes); }); // expect: arg-size
}

static void timed(const std::function<void(size_t)> &step) {
    if (step)
        step(SIZE);
}

void function_callback() {
    cl_kernel k = make(BUMP);
    timed([k](size_t size) { clSetKernelArg(k, 1, size, bytes); }); // expect: arg-size
}

struct Stage {
    std::function<cl_int(cl_kernel, const size_t &)> prepare;
};

void function_in_field() {
    Stage stage;
    stage.prepare = [](cl_kernel k, size_t size) { return clSetKernelArg(k, 1, size, bytes); }; // expect: arg-size
    Stage copy = stage;
    copy.prepare(make(BUMP), SIZE);
}

static void set_plainly(cl_kernel k, size_t size) { clSetKernelArg(k, 1, size, bytes); } // expect: arg-size

void function_of_function() {
    std::function<void(cl_kernel, size_t)> set = set_plainly;
    set(make(BUMP), SIZE);
}

struct Setter {
    cl_kernel kernel;
    void operator()(size_t size) const { clSetKernelArg(kernel, 1, size, bytes); } // expect: arg-size
};

void function_of_functor() { timed(Setter{make(BUMP)}); }

void function_of_generic_lambda() {
    cl_kernel k = make(BUMP);
    timed([&](auto size) { clSetKernelArg(k, 1, size, bytes); }); // expect: arg-size
}

static std::function<void(size_t)> setter_for(cl_kernel k) {
    return [=](size_t size) { clSetKernelArg(k, 1, size, bytes); }; // expect: arg-size
}

void returned_function() {
    std::vector<std::function<void(size_t)>> steps;
    steps.push_back(setter_for(make(BUMP)));
    for (auto &step : steps)
        step(SIZE);
}

void pushed_lambda() {
    cl_kernel k = make(BUMP);
    std::vector<std::function<void(size_t)>> steps;
    steps.emplace_back([&](size_t size) { clSetKernelArg(k, 1, size, bytes); }); // expect: arg-size
    steps[0](SIZE);
}

void invoked() {
    std::invoke([](cl_kernel k, size_t size) { clSetKernelArg(k, 1, size, bytes); }, make(BUMP), SIZE); // expect: arg-size
}

void for_each() {
    cl_kernel k = make(BUMP);
    const size_t sizes[] = {SIZE};
    std::for_each(sizes, sizes + 1, [&](size_t size) { clSetKernelArg(k, 1, size, bytes); }); // expect: arg-size
}

void lambda_as_pointer() {
    void (*set)(cl_kernel, size_t) = [](cl_kernel k, size_t size) { clSetKernelArg(k, 1, size, bytes); }; // expect: arg-size
    set(make(BUMP), SIZE);
}

struct Filter {
    virtual ~Filter() = default;
    virtual void set(size_t size) = 0;
};

struct Blur : Filter {
    cl_kernel kernel = make(BUMP);
    void set(size_t size) override { clSetKernelArg(kernel, 1, size, bytes); } // expect: arg-size
};

void only_overrider() {
    std::unique_ptr<Filter> filter(new Blur);
    filter->set(SIZE);
}

struct Stages {
    cl_kernel kernel = make(BUMP);
    std::function<void()> step(size_t size) {
        return [this, size] { clSetKernelArg(kernel, 1, size, bytes); }; // expect: arg-size
    }
};

void captured_this() {
    Stages stages;
    stages.step(SIZE)();
}

void closures_of_a_loop(cl_command_queue q, cl_mem a) {
    cl_kernel k = make(COPY);
    std::vector<std::function<void()>> steps;
    for (cl_uint i = 0; i < 1; i++)
        steps.push_back([=] { SET(k, i, a); });
    for (const auto &step : steps)
        step();
    size_t items = 64;
    clEnqueueNDRangeKernel(q, k, 1, nullptr, &items, nullptr, NO_EVENTS); // expect: arg-unset
}

// Two closures of one lambda each keep their own copy.
static auto index_setter(cl_kernel k, cl_uint index) {
    return [=](size_t size) { clSetKernelArg(k, index, size, bytes); };
}

void two_closures() {
    cl_kernel k = make("kernel void k(global int *a, int n, long m) {}");
    auto narrow = index_setter(k, 1), wide = index_setter(k, 2);
    narrow(4);
    wide(8);
}
