#include "rules/faults.h"

static void report_mismatch(RuleContext *ctx, const Fault *fault) {
    const MemoryFault *memory = &fault->memory;
    const char *message = arena_printf(ctx->arena, "%s and %s give this copy different arguments",
                                       fault_item_name(ctx, fault, &memory->action.item),
                                       fault_item_name(ctx, fault, &memory->partner.item));
    Finding *finding = fault_report_memory(ctx, fault, message, NULL);
    rule_help(ctx, finding,
              "the group makes one copy together: pass the whole block, the same in every work-item");
}

static void report_use(RuleContext *ctx, const Fault *fault) {
    const MemoryFault *memory = &fault->memory;
    const char *message = arena_printf(ctx->arena, "%s %s %s while an asynchronous copy may still be %s it",
                                       fault_actor(ctx, fault, &memory->action), action_verb(&memory->action),
                                       memory_element_name(ctx, memory),
                                       action_writes(memory->partner.kind) ? "writing" : "reading");
    Finding *finding = fault_report_memory(ctx, fault, message, "this copy has not been waited for");
    rule_help(ctx, finding,
              "first pass the copy's event to wait_group_events; a barrier does not wait for it");
}

static void report_unawaited(RuleContext *ctx, const Fault *fault) {
    const char *message = arena_printf(ctx->arena, "the kernel ends without waiting for this copy to '%s'",
                                       fault->memory.variable->name);
    Finding *finding = fault_report_memory(ctx, fault, message, NULL);
    rule_help(ctx, finding, "pass its event to wait_group_events before the kernel returns");
}

static const FaultReport faults[] = {{FAULT_COPY_MISMATCH, report_mismatch},
                                     {FAULT_COPY_IN_USE, report_use},
                                     {FAULT_COPY_UNAWAITED, report_unawaited},
                                     {0}};

const Rule rule_async_copy = {
    .id = "async-copy",
    .severity = SEVERITY_ERROR,
    .faults = faults,
    .summary = "memory is used before its copy was waited for",
    .explanation =
        "async_work_group_copy only starts a copy. Until wait_group_events has been given its event, "
        "the destination must not be used and the source must not be changed; a barrier does not "
        "wait for it. Every copy must be waited for before the kernel ends, and all work-items of "
        "the group must give it the same arguments.",
    .bad = "kernel void first(global const int *in, global int *out, local int *tile) {\n"
           "    event_t copied = async_work_group_copy(tile, in, 4, 0);\n"
           "    out[get_global_id(0)] = tile[0];\n"
           "    wait_group_events(1, &copied);\n"
           "}\n",
    .good = "kernel void first(global const int *in, global int *out, local int *tile) {\n"
            "    event_t copied = async_work_group_copy(tile, in, 4, 0);\n"
            "    wait_group_events(1, &copied);\n"
            "    out[get_global_id(0)] = tile[0];\n"
            "}\n",
};
