#include "rules/faults.h"

static void report(RuleContext *ctx, const Fault *fault) {
    const MemoryFault *memory = &fault->memory;
    const char *message =
        arena_printf(ctx->arena, "%s reads %s, which nothing has written",
                     fault_actor(ctx, fault, &memory->action), memory_element_name(ctx, memory));
    Finding *finding = fault_report_memory(ctx, fault, message, "a result depends on it here");
    rule_help(ctx, finding,
              "local memory does not start at zero: give every slot that is read a value, a neutral "
              "one where a work-item has no work");
}

static const FaultReport faults[] = {{FAULT_UNSET_LOCAL, report}, {0}};

const Rule rule_uninitialized_local = {
    .id = "uninitialized-local",
    .severity = SEVERITY_ERROR,
    .faults = faults,
    .summary = "local memory is read before it has a value",
    .explanation =
        "Local memory starts with whatever an earlier group left there, and a result is computed from "
        "a slot that this group never wrote. Most often the work-items past the end of the data skip "
        "their store, or a counter is not cleared. Reading such a slot and discarding the value is "
        "not reported.",
    .bad = "kernel void pairs(global const int *in, uint n, global int *out, local int *tile) {\n"
           "    size_t i = get_local_id(0), g = get_global_id(0);\n"
           "    if (g < n) tile[i] = in[g];\n"
           "    barrier(CLK_LOCAL_MEM_FENCE);\n"
           "    if (g < n) out[g] = tile[i] + tile[(i + 1) % get_local_size(0)];\n"
           "}\n",
    .good = "kernel void pairs(global const int *in, uint n, global int *out, local int *tile) {\n"
            "    size_t i = get_local_id(0), g = get_global_id(0);\n"
            "    tile[i] = g < n ? in[g] : 0;\n"
            "    barrier(CLK_LOCAL_MEM_FENCE);\n"
            "    if (g < n) out[g] = tile[i] + tile[(i + 1) % get_local_size(0)];\n"
            "}\n",
};
