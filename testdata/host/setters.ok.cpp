// Helpers that set all of a kernel's arguments.
// flags: --ignore resource-leak,unchecked-error
#include "harness.h"

#include <array>
#include <cstdarg>
#include <initializer_list>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#define SCALE "kernel void k(global int *a, local int *t, int n) { int i = get_global_id(0); if (i < n) a[i] = 1; }"
typedef int Count;

namespace by_varargs {
void set(cl_kernel k, int count, ...) {
    va_list list;
    va_start(list, count);
    for (int i = 0; i < count; i++) {
        size_t size = va_arg(list, size_t);
        clSetKernelArg(k, i, size, va_arg(list, void *));
    }
    va_end(list);
}
void run(cl_mem a, Count n) { set(make(BUMP), 2, sizeof a, &a, sizeof n, &n); }
}

namespace by_recursion {
void set(cl_kernel, int) {}
template <class T, class... Rest> void set(cl_kernel k, int i, const T &first, const Rest &...rest) {
    clSetKernelArg(k, i, sizeof(T), &first);
    set(k, i + 1, rest...);
}
void run(cl_mem a, Count n) { set(make(BUMP), 0, a, n); }
}

namespace by_template_index {
template <unsigned I> void set(cl_kernel) {}
template <unsigned I, class T, class... Rest> void set(cl_kernel k, T &&first, Rest &&...rest) {
    clSetKernelArg(k, I, sizeof first, &first);
    set<I + 1>(k, std::forward<Rest>(rest)...);
}
void run(cl_mem a, Count n) { set<0>(make(BUMP), a, n); }
}

namespace by_pack_size {
template <class T, class... Rest> void set(cl_kernel k, int total, T first, Rest... rest) {
    clSetKernelArg(k, total - sizeof...(rest) - 1, sizeof first, &first);
    if constexpr (sizeof...(Rest) > 0)
        set(k, total, rest...);
}
void run(cl_mem a, Count n) { set(make(BUMP), 2, a, n); }
}

namespace by_fold {
template <class... T> void set(cl_kernel k, const T &...values) {
    cl_uint i = 0;
    (clSetKernelArg(k, i++, sizeof(T), &values), ...);
}
void run(cl_mem a, Count n) { set(make(BUMP), a, n); }
}

namespace by_logical_fold {
template <class... T> bool set(cl_kernel k, T... values) {
    cl_uint i = 0;
    return (... && (clSetKernelArg(k, i++, sizeof values, &values) == CL_SUCCESS));
}
void run(cl_mem a, Count n) { set(make(BUMP), a, n); }
}

namespace by_list {
template <class... T> void set(cl_kernel k, const T &...values) {
    cl_uint i = 0;
    (void)std::initializer_list<int>{(clSetKernelArg(k, i++, sizeof(T), &values), 0)...};
}
void run(cl_mem a, Count n) { set(make(BUMP), a, n); }
}

namespace by_array {
template <class... T> void set(cl_kernel k, const T &...values) {
    cl_uint i = 0;
    using Each = int[];
    (void)Each{0, (clSetKernelArg(k, i++, sizeof(T), &values), 0)...};
}
void run(cl_mem a, Count n) { set(make(BUMP), a, n); }
}

namespace by_sequence {
template <size_t... I, class... T> void set(cl_kernel k, std::index_sequence<I...>, const T &...values) {
    (clSetKernelArg(k, I, sizeof(T), &values), ...);
}
template <class... T> void set_all(cl_kernel k, const T &...values) { set(k, std::index_sequence_for<T...>{}, values...); }
void run(cl_mem a, Count n) { set_all(make(BUMP), a, n); }
}

namespace by_tuple {
template <class Tuple, size_t... I> void set(cl_kernel k, const Tuple &values, std::index_sequence<I...>) {
    (clSetKernelArg(k, I, sizeof(std::get<I>(values)), &std::get<I>(values)), ...);
}
void run(cl_mem a, Count n) { set(make(BUMP), std::make_tuple(a, n), std::make_index_sequence<2>()); }
}

namespace by_tuple_of_references {
template <class Tuple, size_t... I> void set(cl_kernel k, Tuple &&values, std::index_sequence<I...>) {
    (clSetKernelArg(k, I, sizeof(std::get<I>(values)), &std::get<I>(values)), ...);
}
void run(cl_mem a, int n) { set(make(BUMP), std::forward_as_tuple(a, n), std::make_index_sequence<2>()); }
}

namespace by_apply {
void run(cl_mem a, Count n) {
    cl_kernel k = make(BUMP);
    std::tuple<cl_mem, Count> values(a, n);
    std::apply([k](auto &...value) {
        cl_uint i = 0;
        (clSetKernelArg(k, i++, sizeof value, &value), ...);
    }, values);
}
}

namespace by_overload {
struct Local { size_t bytes; };
struct Buffer { cl_mem memory; size_t bytes; };
template <class T> void one(cl_kernel k, int i, const T &value) { clSetKernelArg(k, i, sizeof value, &value); }
void one(cl_kernel k, int i, const Local &local) { clSetKernelArg(k, i, local.bytes, nullptr); }
template <> void one(cl_kernel k, int i, const Buffer &buffer) { clSetKernelArg(k, i, sizeof(cl_mem), &buffer.memory); }
template <class... T> void set(cl_kernel k, const T &...values) {
    int i = 0;
    (one(k, i++, values), ...);
}
void run(cl_mem a, int n) { set(make(SCALE), Buffer{a, 256}, Local{256}, n); }
}

namespace by_traits {
struct Local { size_t bytes; };
template <class T, class = void> struct Traits {
    static size_t size(const T &) { return sizeof(T); }
    static const void *data(const T &value) { return &value; }
};
template <> struct Traits<Local> {
    static size_t size(const Local &local) { return local.bytes; }
    static const void *data(const Local &) { return nullptr; }
};
template <class... T> void set(cl_kernel k, const T &...values) {
    int i = 0;
    (clSetKernelArg(k, i++, Traits<T>::size(values), Traits<T>::data(values)), ...);
}
void run(cl_mem a, Count n) { set(make(SCALE), a, Local{256}, n); }
}

namespace by_constexpr_if {
struct Local { size_t bytes; };
template <class T> void one(cl_kernel k, int i, const T &value) {
    if constexpr (std::is_same_v<T, Local>)
        clSetKernelArg(k, i, value.bytes, nullptr);
    else
        clSetKernelArg(k, i, sizeof value, &value);
}
void run(cl_mem a, Count n) {
    cl_kernel k = make(SCALE);
    one(k, 0, a), one(k, 1, Local{256}), one(k, 2, n);
}
}

namespace by_stream {
class Arguments {
    cl_kernel kernel;
    cl_uint next = 0;

public:
    explicit Arguments(cl_kernel k) : kernel(k) {}
    template <class T> Arguments &operator<<(const T &value) {
        clSetKernelArg(kernel, next++, sizeof value, &value);
        return *this;
    }
};
template <class... T> void set(cl_kernel k, const T &...values) { (Arguments(k) << ... << values); }
void run(cl_mem a, Count n) { set(make(BUMP), a, n); }
}

namespace by_call_operator {
template <class... T> struct Launcher {
    cl_kernel kernel;
    cl_command_queue queue;
    Launcher(cl_kernel k, cl_command_queue q) : kernel(k), queue(q) {}
    void operator()(size_t items, T... values) const {
        cl_uint i = 0;
        for (cl_int status : {clSetKernelArg(kernel, i++, sizeof values, &values)...})
            if (status != CL_SUCCESS)
                abort();
        if (clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, NO_EVENTS))
            abort();
    }
};
void run(cl_command_queue q, cl_mem a) { Launcher<cl_mem, int>(make(BUMP), q)(64, a, 64); }
}

namespace by_pairs {
void set(cl_kernel k, const std::vector<std::pair<size_t, const void *>> &values) {
    for (size_t i = 0; i < values.size(); i++)
        clSetKernelArg(k, i, values[i].first, values[i].second);
}
void run(cl_mem a, Count n) { set(make(BUMP), {{sizeof a, &a}, {sizeof n, &n}}); }
}

namespace by_pushed_pairs {
void run(cl_mem a, Count n) {
    cl_kernel k = make(BUMP);
    std::vector<std::pair<size_t, void *>> values;
    values.push_back(std::make_pair(sizeof a, (void *)&a));
    values.emplace_back(sizeof n, &n);
    cl_uint i = 0;
    for (const auto &[size, data] : values)
        clSetKernelArg(k, i++, size, data);
}
}

namespace by_structs {
struct Argument { size_t size; const void *data; };
void set(cl_kernel k, std::initializer_list<Argument> values) {
    cl_uint i = 0;
    for (auto value : values)
        clSetKernelArg(k, i++, value.size, value.data);
}
void run(cl_mem a, Count n) { set(make(BUMP), {{sizeof a, &a}, {sizeof n, &n}}); }
}

namespace by_conversion {
struct Argument {
    Argument(const cl_mem &value) : size(sizeof value), data(&value) {}
    Argument(const Count &value) : size(sizeof value), data(&value) {}
    size_t size;
    const void *data;
};
void set(cl_kernel k, const std::vector<Argument> &values) {
    cl_uint i = 0;
    for (auto at = values.begin(); at != values.end(); ++at)
        clSetKernelArg(k, i++, at->size, at->data);
}
void run(cl_mem a, Count n) { set(make(BUMP), {a, n}); }
}

namespace by_constructed_pairs {
struct Argument {
    Argument(size_t size, const void *data) : size(size), data(data) {}
    size_t size;
    const void *data;
};
void set(cl_kernel k, const std::vector<Argument> &values) {
    for (size_t i = 0; i < values.size(); i++)
        clSetKernelArg(k, i, values[i].size, values[i].data);
}
void run(cl_mem a, Count n) { set(make(BUMP), {{sizeof a, &a}, {sizeof n, &n}}); }
}

namespace by_emplacing {
struct Argument {
    Argument(size_t size, const void *data) : size(size), data(data) {}
    size_t size;
    const void *data;
};
void run(cl_mem a, Count n) {
    cl_kernel k = make(BUMP);
    std::vector<Argument> values;
    values.emplace_back(sizeof a, &a);
    values.emplace_back(sizeof n, &n);
    for (size_t i = 0; i < values.size(); i++)
        clSetKernelArg(k, i, values[i].size, values[i].data);
}
}
