#include "rules/host/argument.h"

#include <inttypes.h>

static uint64_t given_size(const Argument *argument) {
    return event_operand(argument->event, ROLE_SIZE)->number;
}

static uint64_t wanted_size(const Argument *argument) {
    return argument_wanted(argument) == PASSED_VALUE ? argument->param->type->size : sizeof(void *);
}

// An argument of the wrong kind is a different fault, and `local` memory may have any size.
static bool has_size_to_match(const Argument *argument) {
    const Passed wanted = argument_wanted(argument);
    const Passed given = argument_given(argument);
    return wanted != PASSED_UNKNOWN && wanted != PASSED_LOCAL &&
           (given == wanted || given == PASSED_UNKNOWN) && wanted_size(argument) > 0 &&
           event_operand(argument->event, ROLE_SIZE)->kind == OPERAND_NUMBER;
}

static bool has_wrong_size(const Argument *argument) {
    return has_size_to_match(argument) && given_size(argument) != wanted_size(argument);
}

static uint64_t available_size(const Argument *argument) {
    const Operand *value = event_operand(argument->event, ROLE_VALUE);
    return value->kind == OPERAND_MEMORY ? value->memory.available : 0;
}

static bool has_narrow_variable(const Argument *argument) {
    const uint64_t available = available_size(argument);
    return has_size_to_match(argument) && available > 0 && available < wanted_size(argument);
}

// The host's name for the type that the parameter takes, or NULL for a struct.
static char *host_type_name(const Argument *argument) {
    const Passed wanted = argument_wanted(argument);
    if (wanted != PASSED_VALUE)
        return g_strdup(wanted == PASSED_SAMPLER ? "cl_sampler" : "cl_mem");
    const Type *type = argument->param->type;
    const Type *lane = type_lane(type);
    if (!type_is_number(lane))
        return NULL;
    const Type *plain =
        lane->kind == TYPE_FLOAT ? type_float(lane->size) : type_int(lane->size, lane->is_signed);
    return type == lane ? g_strdup_printf("cl_%s", plain->spelling)
                        : g_strdup_printf("cl_%s%u", plain->spelling, type_lane_count(type));
}

static void set_help(RuleContext *ctx, Finding *finding, const Argument *argument) {
    g_autofree char *name = host_type_name(argument);
    if (!name)
        finding_set_help(ctx->report, finding, "give the host's struct the same fields, with cl_ types");
    else if (argument_wanted(argument) == PASSED_VALUE)
        finding_set_help(ctx->report, finding, "copy the value to a %s, and pass that with sizeof(%s)", name,
                         name);
    else
        finding_set_help(ctx->report, finding, "pass the size of the handle, sizeof(%s)", name);
}

static void report(RuleContext *ctx, const Argument *argument, const char *how, uint64_t size) {
    g_autofree char *takes = argument_wanted(argument) == PASSED_VALUE
                                 ? g_strdup_printf("its type, %s, takes", argument->param->type->spelling)
                                 : g_strdup("a handle takes");
    Finding *finding =
        argument_report(ctx, argument, "argument %u of '%s', '%s', is %s %" PRIu64 " byte%s, but %s %" PRIu64,
                        argument->index, argument->kernel->name, argument->param->name, how, size,
                        size == 1 ? "" : "s", takes, wanted_size(argument));
    if (finding)
        set_help(ctx, finding, argument);
}

static void check(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    Argument argument;
    if (argument_is_always(model, event, has_wrong_size, &argument))
        report(ctx, &argument, "set with", given_size(&argument));
    else if (argument_is_always(model, event, has_narrow_variable, &argument))
        report(ctx, &argument, "read from a variable of", available_size(&argument));
}

#define EXAMPLE(count_type)                                                                                  \
    "#include <CL/cl.h>\n"                                                                                   \
    "\n"                                                                                                     \
    "cl_kernel make_clear(cl_context context, " count_type " count) {\n"                                     \
    "    const char *source = \"kernel void clear(int count, global int *out) { out[count] = 0; }\";\n"      \
    "    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);\n"                 \
    "    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);\n"                                              \
    "    cl_kernel clear = clCreateKernel(program, \"clear\", NULL);\n"                                      \
    "    clSetKernelArg(clear, 0, sizeof count, &count);\n"                                                  \
    "    clReleaseProgram(program);\n"                                                                       \
    "    return clear;\n"                                                                                    \
    "}\n"

const Rule rule_arg_size = {
    .id = "arg-size",
    .severity = SEVERITY_ERROR,
    .check_host = check,
    .summary = "a kernel argument is set with the wrong size",
    .explanation =
        "clSetKernelArg copies bytes and converts nothing, so the size must be that of the kernel's "
        "parameter. With any other size the call fails with CL_INVALID_ARG_SIZE, or a lenient "
        "driver hands the kernel a garbled value. Keep each scalar in a variable of the matching "
        "cl_ type. For a buffer or an image pass sizeof(cl_mem), however much data it holds.",
    .bad = EXAMPLE("size_t"),
    .good = EXAMPLE("cl_int"),
    .example_language = LANGUAGE_C,
};
