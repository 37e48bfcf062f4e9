#include "rules/faults.h"

// The message names no work-item, so that a fault in a header is one finding for all the files that include
// it.
static void report(RuleContext *ctx, const Fault *fault) {
    const MemoryFault *memory = &fault->memory;
    const char *name = memory->variable->name;
    const TypeKind kind = memory->variable->type->kind;
    const bool is_part = fault->witness && (kind == TYPE_ARRAY || kind == TYPE_RECORD) && memory->size;
    const char *message = arena_printf(ctx->arena, "'%s' is read before it has a value",
                                       is_part ? memory_element_name(ctx, memory) : name);
    const char *use = fault->witness ? arena_printf(ctx->arena, "what %s does here depends on it",
                                                    fault_actor(ctx, fault, &memory->partner))
                                     : NULL;
    Finding *finding = fault_report_memory(ctx, fault, message, use);
    rule_help(ctx, finding, "give '%s' a value where it is declared, or on every path", name);
}

static const FaultReport faults[] = {{FAULT_UNSET_PRIVATE, report}, {0}};

const Rule rule_uninitialized_private = {
    .id = "uninitialized-private",
    .severity = SEVERITY_ERROR,
    .faults = faults,
    .summary = "a variable is read before it has a value",
    .explanation =
        "A private variable, element or member holds no value until it is assigned; that it is often "
        "zero on one device is luck. It is reported when no assignment can reach the read, or when "
        "some work-item's result depends on the unset value, never because a path merely looks "
        "possible.",
    .bad = "kernel void sum_rows(global const float *in, global float *out) {\n"
           "    float sum;\n"
           "    for (int i = 0; i < 8; i++) sum += in[get_global_id(0) * 8 + i];\n"
           "    out[get_global_id(0)] = sum;\n"
           "}\n",
    .good = "kernel void sum_rows(global const float *in, global float *out) {\n"
            "    float sum = 0;\n"
            "    for (int i = 0; i < 8; i++) sum += in[get_global_id(0) * 8 + i];\n"
            "    out[get_global_id(0)] = sum;\n"
            "}\n",
};
