// Kernels that one method keeps in a container, a wrapper or a smart pointer, and another uses.
// flags: --select arg-index,arg-unset,arg-kind,arg-size,arg-type,unknown-kernel,use-after-release
#include "harness.h"

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#define PAIR(name) "kernel void " name "_i(global int *a, int n) {} kernel void " name "_f(global int *a, float n) {}\n"
static const char source[] = PAIR("map") PAIR("hash") PAIR("wrapped") PAIR("owned") PAIR("deleted") PAIR("listed")
    "kernel void grown(global int *a, int n) {}";

static cl_kernel named(const char *name) { return clCreateKernel(build(source, NULL), name, NULL); }

template <typename T> class Owner {
    T value = nullptr;

public:
    Owner &operator=(T handle) { value = handle; return *this; }
    operator T() const { return value; }
};

struct Pass {
    explicit Pass(const char *name) : kernel(named(name)) {}
    cl_kernel kernel;
};

struct Release { void operator()(cl_kernel kernel) const { clReleaseKernel(kernel); } };

struct Engine {
    std::map<std::string, cl_kernel> ordered;
    std::unordered_map<int, cl_kernel> hashed;
    Owner<cl_kernel> wrapped_i, wrapped_f, grown;
    std::unique_ptr<Pass> owned_i, owned_f;
    std::unique_ptr<_cl_kernel, Release> deleted_i, deleted_f;
    std::vector<cl_kernel> listed;
    cl_command_queue q;
    cl_mem a;
    cl_int n;
    cl_long big;
    cl_float real;

    void open();
    void run(int i);
};

void Engine::open() {
    ordered["i"] = named("map_i");
    ordered.insert({"f", named("map_f")});
    hashed.emplace(1, named("hash_i"));
    hashed[2] = named("hash_f");
    wrapped_i = named("wrapped_i");
    wrapped_f = named("wrapped_f");
    grown = named("grown");
    owned_i.reset(new Pass("owned_i"));
    owned_f = std::unique_ptr<Pass>(new Pass("owned_f"));
    deleted_i.reset(named("deleted_i"));
    deleted_f.reset(named("deleted_f"));
    listed.push_back(named("listed_i"));
    listed.push_back(named("listed_f"));
}

void Engine::run(int i) {
    SET(ordered["i"], 1, n);
    SET(ordered.at("f"), 1, real);
    auto found = hashed.find(1);
    if (found != hashed.end())
        SET(found->second, 1, n);
    SET(hashed[2], 1, real);
    SET(wrapped_i, 1, n);
    SET(wrapped_f, 1, real);
    SET(owned_i->kernel, 1, n);
    SET(owned_f->kernel, 1, real);
    SET(deleted_i.get(), 1, n);
    SET(deleted_f.get(), 1, real);
    SET(listed[i], 0, a);
    SET(grown, 0, a);
    SET(grown, 1, n);
    launch(q, grown);
}
