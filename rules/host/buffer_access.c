#include "analyzer/host/constants.h"
#include "rules/host/example.h"
#include "rules/host/finding.h"

static void report(RuleContext *ctx, const ApiEvent *event, const Function *kernel, unsigned index,
                   const KernelArg *arg, const HostObject *object, const Action *access) {
    const bool writes = object->mem.flags & OCL_MEM_READ_ONLY;
    Finding *finding =
        host_report_earlier(ctx, arg->set.site, arg->written_in, (uintptr_t)kernel->variables[index],
                            "'%s' %s '%s', but its %s was created with %s", kernel->name,
                            writes ? "writes" : "reads", kernel->variables[index]->name, object_noun(object),
                            writes ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY");
    host_relate_param(ctx, finding, kernel, index);
    if (finding && access->expr && access->expr->loc.source)
        finding_relate(ctx->report, finding, access->expr->loc, "the %s", writes ? "write" : "read");
    host_relate_creation(ctx, finding, object);
    host_relate(ctx, finding, event->site, "the kernel is launched here");
    rule_help(ctx, finding,
              "create it with CL_MEM_READ_WRITE; these flags say what kernels do, not what the host does");
}

static void check(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    if (event->call->action != API_LAUNCH)
        return;
    const HostObject *kernel = host_model_operand(model, event, ROLE_SUBJECT, OBJECT_KERNEL);
    const Signature *signature = object_signature(kernel);
    if (!signature || !signature->is_fixed || object_args_are_suspect(kernel))
        return;
    for (unsigned i = 0; i < signature->kernel->param_count; i++) {
        const KernelArg *arg = object_arg(kernel, i, event);
        const HostObject *object = arg ? host_model_object(model, arg->object, OBJECT_MEM) : NULL;
        const Type *type = signature->kernel->variables[i]->type;
        const uint64_t flags = object && object->mem.has_flags ? object->mem.flags : 0;
        const bool may_write = type->kind == TYPE_IMAGE
                                   ? type->access != IMAGE_READ_ONLY
                                   : !type->points_to_const && type->space == SPACE_GLOBAL;
        if (!(flags & OCL_MEM_WRITE_ONLY) && !(flags & OCL_MEM_READ_ONLY && may_write))
            continue;
        const BufferUse *use = kernel_usage_buffer(host_model_kernel_usage(model), signature->kernel, i);
        const Action *forbidden = flags & OCL_MEM_READ_ONLY ? use->write : use->read;
        if (forbidden)
            report(ctx, event, signature->kernel, i, arg, object, forbidden);
    }
}

// clang-format off
#define EXAMPLE(flags) HOST_EXAMPLE( \
    WITH_KERNEL("clear", "kernel void clear(global int *out) { out[get_global_id(0)] = 0; }") \
    WITH_QUEUE("0") \
    WITH_BUFFER(flags, "256") \
    "    size_t size = 64;\n" \
    CALL("clSetKernelArg(kernel, 0, sizeof buffer, &buffer)") \
    CALL("clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, NULL)"))
// clang-format on

const Rule rule_buffer_access = {
    .id = "buffer-access",
    .severity = SEVERITY_ERROR,
    .check_host = check,
    .summary = "a kernel writes a read-only buffer, or reads a write-only one",
    .explanation =
        "CL_MEM_READ_ONLY and CL_MEM_WRITE_ONLY are promises about what kernels do, and breaking one is undefined. It works on many devices, and loses the data on those that take the promise at its word. `out[i] += x` reads too, and buffers that swap roles between launches need CL_MEM_READ_WRITE.",
    .bad = EXAMPLE("CL_MEM_READ_ONLY"),
    .good = EXAMPLE("CL_MEM_WRITE_ONLY"),
    .example_language = LANGUAGE_C,
};
