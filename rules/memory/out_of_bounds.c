#include "rules/faults.h"

#include <inttypes.h>

static const char *extent_of(RuleContext *ctx, const MemoryFault *memory) {
    const Type *type = memory->variable->type;
    if (type->kind == TYPE_ARRAY && memory->size <= type->element->size)
        return arena_printf(ctx->arena, "%" PRIu64 " %s%s", type->count,
                            type->element->kind == TYPE_ARRAY ? "row" : "element",
                            type->count == 1 ? "" : "s");
    return arena_printf(ctx->arena, "%" PRIu64 " bytes", type->size);
}

static const char *part_used(RuleContext *ctx, const MemoryFault *memory) {
    const Type *type = memory->variable->type;
    if (type->kind == TYPE_ARRAY && memory->size <= type->element->size)
        return memory_element_name(ctx, memory);
    return arena_printf(ctx->arena, "%" PRIu64 " bytes at offset %" PRId64, memory->size, memory->offset);
}

static void report(RuleContext *ctx, const Fault *fault) {
    const MemoryFault *memory = &fault->memory;
    const char *message = arena_printf(
        ctx->arena, "%s %s %s, but '%s' has %s", fault_actor(ctx, fault, &memory->action),
        action_verb(&memory->action), part_used(ctx, memory), memory->variable->name, extent_of(ctx, memory));
    Finding *finding = fault_report_memory(ctx, fault, message, NULL);
    rule_help(ctx, finding, "%s",
              memory->offset < 0 ? "test the index first, or leave room before the first element"
                                 : "test the index first, or make the array larger");
}

static const FaultReport faults[] = {{FAULT_OUT_OF_BOUNDS, report}, {0}};

const Rule rule_out_of_bounds = {
    .id = "out-of-bounds",
    .severity = SEVERITY_ERROR,
    .faults = faults,
    .summary = "an access passes the end of an array",
    .explanation =
        "A work-item reads or writes outside a local, private or constant array, and so uses or "
        "overwrites whatever lies beside it. Slots from an atomic counter are distinct, but nothing "
        "keeps them in range. An index from data counts only where the kernel's own mask, remainder "
        "or clamp lets it pass the array. With no local size given, groups are taken to fit.",
    .bad = "kernel void weigh(global const uint *codes, global int *out) {\n"
           "    const int weights[4] = {1, 3, 5, 7};\n"
           "    out[get_global_id(0)] = weights[codes[get_global_id(0)] & 7];\n"
           "}\n",
    .good = "kernel void weigh(global const uint *codes, global int *out) {\n"
            "    const int weights[4] = {1, 3, 5, 7};\n"
            "    out[get_global_id(0)] = weights[codes[get_global_id(0)] & 3];\n"
            "}\n",
};
