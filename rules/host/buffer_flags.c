#include "analyzer/host/constants.h"
#include "rules/host/example.h"
#include "rules/host/finding.h"

#define FLAG(name) {OCL_##name, "CL_" #name}

static const struct {
    uint64_t value;
    const char *name;
} flag_names[] = {
    FLAG(MEM_READ_WRITE),      FLAG(MEM_WRITE_ONLY),     FLAG(MEM_READ_ONLY),
    FLAG(MEM_USE_HOST_PTR),    FLAG(MEM_ALLOC_HOST_PTR), FLAG(MEM_COPY_HOST_PTR),
    FLAG(MEM_HOST_WRITE_ONLY), FLAG(MEM_HOST_READ_ONLY), FLAG(MEM_HOST_NO_ACCESS),
};

// At most one flag of each may be given.
static const uint64_t exclusive[] = {KERNEL_ACCESS_FLAGS, HOST_ACCESS_FLAGS, HOST_DATA_FLAGS,
                                     OCL_MEM_USE_HOST_PTR | OCL_MEM_ALLOC_HOST_PTR};

// The name of the lowest of `flags`.
static const char *name_of(uint64_t flags) {
    for (size_t i = 0; i < G_N_ELEMENTS(flag_names); i++)
        if (flags & flag_names[i].value)
            return flag_names[i].name;
    return "";
}

static char *contradiction(uint64_t flags) {
    for (size_t i = 0; i < G_N_ELEMENTS(exclusive); i++) {
        const uint64_t given = flags & exclusive[i];
        if (given & (given - 1))
            return g_strdup_printf("%s and %s exclude each other", name_of(given),
                                   name_of(given & (given - 1)));
    }
    return NULL;
}

static char *pointer_fault(const ApiEvent *event, uint64_t flags) {
    const Operand *data = event_initial_data(event);
    if (data->kind == OPERAND_NULL && flags & HOST_DATA_FLAGS)
        return g_strdup_printf("%s is given, but no host pointer", name_of(flags & HOST_DATA_FLAGS));
    // A pointer that is not known may be null.
    if (data->kind == OPERAND_MEMORY && data->memory.address && !(flags & HOST_DATA_FLAGS))
        return g_strdup("a host pointer is given, but neither CL_MEM_COPY_HOST_PTR nor CL_MEM_USE_HOST_PTR");
    return NULL;
}

static char *sub_buffer_fault(const MemObject *parent, uint64_t flags) {
    const uint64_t placement = flags & (HOST_DATA_FLAGS | OCL_MEM_ALLOC_HOST_PTR);
    if (placement)
        return g_strdup_printf("a sub-buffer cannot be given %s", name_of(placement));
    const uint64_t limit = parent->has_flags ? parent->flags : 0;
    const uint64_t device_limit = limit & (OCL_MEM_READ_ONLY | OCL_MEM_WRITE_ONLY);
    const uint64_t host_limit = limit & HOST_ACCESS_FLAGS;
    const uint64_t device_excess = device_limit ? flags & KERNEL_ACCESS_FLAGS & ~device_limit : 0;
    const uint64_t host_excess =
        host_limit ? flags & (OCL_MEM_HOST_READ_ONLY | OCL_MEM_HOST_WRITE_ONLY) & ~host_limit : 0;
    if (!device_excess && !host_excess)
        return NULL;
    return g_strdup_printf("a sub-buffer cannot be %s when its buffer is %s",
                           name_of(device_excess | host_excess),
                           name_of(device_excess ? device_limit : host_limit));
}

static char *fault_of(const HostModel *model, const ApiEvent *event, uint64_t flags) {
    if (event->call->action == API_MAP)
        return flags & OCL_MAP_WRITE_INVALIDATE_REGION && flags & (OCL_MAP_READ | OCL_MAP_WRITE)
                   ? g_strdup("CL_MAP_WRITE_INVALIDATE_REGION excludes CL_MAP_READ and CL_MAP_WRITE")
                   : NULL;
    if (event->call->makes != OBJECT_MEM && event->call->action != API_SVM_ALLOC)
        return NULL;
    const HostObject *parent = host_model_operand(model, event, ROLE_PARENT, OBJECT_MEM);
    char *fault = contradiction(flags);
    if (fault)
        return fault;
    if (event->call->action == API_SVM_ALLOC && flags & OCL_MEM_SVM_ATOMICS &&
        !(flags & OCL_MEM_SVM_FINE_GRAIN_BUFFER))
        return g_strdup("CL_MEM_SVM_ATOMICS needs CL_MEM_SVM_FINE_GRAIN_BUFFER");
    if (event->call->action == API_SVM_ALLOC &&
        flags & (HOST_DATA_FLAGS | OCL_MEM_ALLOC_HOST_PTR | HOST_ACCESS_FLAGS))
        return g_strdup_printf("shared virtual memory cannot be given %s",
                               name_of(flags & ~(uint64_t)KERNEL_ACCESS_FLAGS));
    return parent ? sub_buffer_fault(&parent->mem, flags) : pointer_fault(event, flags);
}

static void check(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    uint64_t flags = 0;
    g_autofree char *fault = event_number(event, ROLE_FLAGS, &flags) ? fault_of(model, event, flags) : NULL;
    if (fault)
        host_report(ctx, event, event_site_of(event, ROLE_FLAGS), 0, "%s", fault);
}

// clang-format off
#define EXAMPLE(flags) HOST_EXAMPLE( \
    "    float weights[4] = {1, 2, 3, 4};\n" \
    "    CHECK(clCreateBuffer(context, " flags ", sizeof weights, weights, NULL));\n")
// clang-format on

const Rule rule_buffer_flags = {
    .id = "buffer-flags",
    .severity = SEVERITY_ERROR,
    .check_host = check,
    .summary = "memory flags contradict each other or the host pointer",
    .explanation =
        "A buffer or an image takes a host pointer exactly when its flags hold CL_MEM_COPY_HOST_PTR or CL_MEM_USE_HOST_PTR. It takes at most one of READ_WRITE, READ_ONLY and WRITE_ONLY, and USE_HOST_PTR goes with neither COPY_HOST_PTR nor ALLOC_HOST_PTR. A sub-buffer cannot allow what its buffer forbids. Otherwise the call fails, and returns no object.",
    .bad = EXAMPLE("CL_MEM_READ_ONLY"),
    .good = EXAMPLE("CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR"),
    .example_language = LANGUAGE_C,
};
