#include "rules/faults.h"

static const char *remedy(const Race *race) {
    const Action *accesses = race->accesses;
    if (action_is_atomic(accesses[0].kind) && action_is_atomic(accesses[1].kind))
        return "these atomics are atomic within a group only: give them memory_scope_device";
    // Only an operator such as += both reads and writes one place in the source.
    const bool reads_own_place = accesses[0].expr == accesses[1].expr &&
                                 action_writes(accesses[0].kind) != action_writes(accesses[1].kind);
    if (race->is_update || reads_own_place)
        return "make the update atomic, or give each work-item an element of its own";
    if (race->is_between_groups)
        return "no barrier orders two groups: give each its own elements, write to a second buffer, or split "
               "the work into two kernels";
    if (action_writes(accesses[0].kind) && action_writes(accesses[1].kind))
        return "give each work-item an element of its own, or let only one of them store";
    return "read into a private variable, wait at a barrier, and only then store";
}

static void report_race(RuleContext *ctx, const Fault *fault) {
    Finding *finding = rule_report(ctx, fault->race.accesses[1].expr->loc, "%s", race_sentence(ctx, fault));
    fault_relate_race(ctx, finding, fault);
    rule_help(ctx, finding, "%s", remedy(&fault->race));
}

static void report_same_value(RuleContext *ctx, const Fault *fault) {
    const Action *accesses = fault->race.accesses;
    Finding *finding =
        rule_report(ctx, accesses[1].expr->loc, "%s and %s both store the same value to %s",
                    fault_item_name(ctx, fault, &accesses[0].item),
                    fault_item_name(ctx, fault, &accesses[1].item), race_element_name(ctx, &fault->race));
    finding->severity = SEVERITY_NOTE;
    fault_relate_race(ctx, finding, fault);
    rule_help(ctx, finding, "this is a race by the letter of the specification; let only one store");
}

static void report_odd_list(RuleContext *ctx, const Fault *fault) {
    Finding *finding =
        rule_report(ctx, fault->race.accesses[1].expr->loc,
                    "with indices that repeat or are out of order, %s", race_sentence(ctx, fault));
    finding->severity = SEVERITY_NOTE;
    fault_relate_race(ctx, finding, fault);
    finding->witness = NULL; // A device would only confirm that the made-up data races.
    rule_help(ctx, finding, "if your data is never like that, put `// clcheck: assume %s` before the kernel",
              fault->condition);
}

static const FaultReport faults[] = {{FAULT_DATA_RACE, report_race},
                                     {FAULT_SAME_VALUE, report_same_value},
                                     {FAULT_ODD_LIST, report_odd_list},
                                     {0}};

const Rule rule_data_race = {
    .id = "data-race",
    .severity = SEVERITY_ERROR,
    .faults = faults,
    .summary = "two work-items conflict, and no barrier can order them",
    .explanation =
        "Two work-items use the same memory, and one of them writes it. Either both accesses are in "
        "one statement, or the work-items are in different groups, which no barrier spans. Make a "
        "shared update atomic, give each work-item its own element, or split the work into two "
        "kernels. Stores of one and the same value get only a note.",
    .bad = "kernel void count(global const uchar *pixels, global uint *bins) {\n"
           "    bins[pixels[get_global_id(0)]]++;\n"
           "}\n",
    .good = "kernel void count(global const uchar *pixels, global uint *bins) {\n"
            "    atomic_inc(&bins[pixels[get_global_id(0)]]);\n"
            "}\n",
};
