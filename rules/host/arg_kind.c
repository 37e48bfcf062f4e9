#include "rules/host/argument.h"
#include "rules/host/example.h"

static const struct {
    const char *noun;
    const char *help; // For a parameter that takes this.
} kinds[] = {
    [PASSED_UNKNOWN] = {"a value", NULL},
    [PASSED_VALUE] = {"a plain value", "check the index, or pass a value of the parameter's type"},
    [PASSED_BUFFER] = {"a buffer", "put the data in a buffer, and pass the address of its cl_mem"},
    [PASSED_IMAGE] = {"an image", "pass the address of an image of the parameter's type"},
    [PASSED_SAMPLER] = {"a sampler", "pass the address of a cl_sampler"},
    [PASSED_LOCAL] = {"local memory",
                      "pass its size in bytes and a null value (cl::Local in C++, LocalMemory in PyOpenCL)"},
    [PASSED_MEM] = {"a memory object", NULL},
    [PASSED_NULL] = {"a null pointer", NULL},
    [PASSED_SVM] = {"shared virtual memory", NULL},
    [PASSED_HOST_POINTER] = {"a pointer to the host's memory", NULL},
    [PASSED_BARE_HANDLE] = {"a handle in place of its address", NULL},
    [PASSED_OTHER] = {"another kind of object", NULL},
};

static void check(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    ArgumentMatch argument;
    if (!argument_has_fault(model, event, ARGUMENT_KIND, &argument))
        return;
    Finding *finding =
        argument.wanted == argument.given
            ? argument_report(ctx, &argument, "is an %s, but is given an image of another type",
                              argument.param->type->image_name)
            : argument_report(ctx, &argument, "takes %s, but is given %s", kinds[argument.wanted].noun,
                              kinds[argument.given].noun);
    if (argument.object)
        host_relate_creation(ctx, finding, argument.object);
    rule_help(ctx, finding, "%s", kinds[argument.wanted].help);
}

// clang-format off
#define EXAMPLE(value) HOST_EXAMPLE( \
    WITH_KERNEL("clear", "kernel void clear(local int *tile) { tile[get_local_id(0)] = 0; }") \
    WITH_BUFFER("CL_MEM_READ_WRITE", "256") \
    CALL("clSetKernelArg(kernel, 0, " value ")"))
// clang-format on

const Rule rule_arg_kind = {
    .id = "arg-kind",
    .severity = SEVERITY_ERROR,
    .check_host = check,
    .summary = "a kernel argument is of the wrong kind",
    .explanation =
        "A parameter takes a plain value, a buffer, an image, a sampler or local memory, and nothing else will do. The call fails, or the driver takes a number for a handle and crashes. Often the index is off by one. Local memory is no object: pass its size in bytes, and a null value.",
    .bad = EXAMPLE("sizeof buffer, &buffer"),
    .good = EXAMPLE("256, NULL"),
    .example_language = LANGUAGE_C,
};
