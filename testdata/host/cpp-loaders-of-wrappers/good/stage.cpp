#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>

struct Pool { std::vector<cl::Kernel> spare; };
class Wrap {
public:
    cl::Kernel &get() { return *kernel; }
private:
    Pool *pool;
    std::shared_ptr<cl::Kernel> kernel;
};

struct Runtime {
    std::shared_ptr<Wrap> build(const std::string &, const std::string &, const std::vector<int> &flags);
    cl::Kernel plain(const std::string &);
    std::vector<cl::Kernel> all(const std::vector<std::string> &);
    void label(cl::Kernel &, const char *);
    void *cache_find(int key);
    cl::Kernel cached(const char *, const char *name) { return cl::Kernel((cl_kernel)cache_find(*name), true); }
};

void stage(Runtime *runtime, const std::string &chosen)
{
    float factor = 2;
    auto wrapped = runtime->build("level", "level_up", {});
    wrapped->get().setArg(1, factor);

    cl::Kernel plain = runtime->plain("level_down");
    plain.setArg(1, factor);

    std::vector<cl::Kernel> all = runtime->all({"level", "level_off"});
    all[1].setArg(1, factor);

    runtime->cached("level.cl", "level_off").setArg(1, factor);

    // The first string names the file here, though a kernel has that name too.
    runtime->build("level", chosen, {})->get().setArg(9, 1.0);
}

void labelled(Runtime *runtime, cl::Kernel &given)
{
    runtime->label(given, "level");
    given.setArg(9, 1.0);
}
