// rules/faults.h: puts a kernel's faults into words, for the sync and memory rules and for the runner:
// work-items, elements, accesses and launches.
#pragma once

#include "analyzer/kernel/facts.h"
#include "rules/rule.h"

// A rule's list of these ends with an empty one. Each kind is in one rule's.
struct FaultReport {
    FaultKind kind;
    void (*report)(RuleContext *ctx, const Fault *fault);
};

// The rule of a fault, whether the witness machine or a device showed it.
const Rule *fault_rule(FaultKind kind);
// Reports it as `ctx->rule` does, if it is that rule's.
void fault_report(RuleContext *ctx, const Fault *fault);

// `work-item (1,0)`; with `of group 1` if the fault does not lie within the first group.
const char *fault_item_name(RuleContext *ctx, const Fault *fault, const WorkItem *item);
// `tile[2][3].x`
const char *race_element_name(RuleContext *ctx, const Race *race);
const char *memory_element_name(RuleContext *ctx, const MemoryFault *memory);
// `work-item 3`, or `the group's copy`; and `reads`.
const char *fault_actor(RuleContext *ctx, const Fault *fault, const Action *access);
const char *action_verb(const Action *access);
// `work-item 0 reads tile[1] while work-item 1 may still be writing it`
const char *race_sentence(RuleContext *ctx, const Fault *fault);
// `CLK_LOCAL_MEM_FENCE`, and `local memory`.
const char *race_fence_flag(const Race *race);
const char *race_fenced_memory(const Race *race);

// Notes the macro and the calls that lead to `action`.
void fault_relate_origin(RuleContext *ctx, Finding *finding, const Action *action);
// Notes both accesses, the other accesses that have the same cause, and the launch.
void fault_relate_race(RuleContext *ctx, Finding *finding, const Fault *fault);
// Notes the launch, and gives the finding its witness.
void fault_relate_launch(RuleContext *ctx, Finding *finding, const Fault *fault);

// Reports a memory fault, with `partner` as the note on its other action, the variable and the launch.
// NULL if another kernel has drawn that finding already, through a helper that they share.
Finding *fault_report_memory(RuleContext *ctx, const Fault *fault, const char *message, const char *partner);
