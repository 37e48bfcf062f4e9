// The tests of triage that concern sub-groups. Their rows are in races.c.
#include "analyzer/ir/eval.h"
#include "analyzer/ir/summary.h"
#include "analyzer/kernel/witness/group_sizes.h"
#include "analyzer/kernel/witness/triage/triage.h"

static uint64_t sub_group_count(const Run *run) {
    return eval_sub_group(OP_NUM_SUB_GROUPS, &run->input.launch, NULL);
}

static bool is_local_size_fixed(const LaunchConstraints *constraints) {
    return constraints->local_size[0] && constraints->local_size[1] && constraints->local_size[2];
}

// `if (get_global_id(0) / 32 >= rows) return;` divides no sub-group of 32 or fewer, and a test of the row
// divides none that lies within a row.
bool divergence_needs_its_sizes(const TriageCase *c) {
    const Divergence *where = &c->divergence->where;
    if (!divergence_is_in_sub_group(where))
        return false;
    const LaunchConstraints *constraints = c->explorer->constraints;
    const WorkItem *a = &where->wait.item, *b = &where->branch.item;
    if (!constraints->local_size[0] && (a->local_id[1] != b->local_id[1] || a->local_id[2] != b->local_id[2]))
        return true;
    const Launch *launch = &c->run->input.launch;
    return !constraints->sub_group_size &&
           eval_sub_group(OP_SUB_GROUP_LOCAL_ID, launch, a) / SMALLEST_USUAL_SUB_GROUP !=
               eval_sub_group(OP_SUB_GROUP_LOCAL_ID, launch, b) / SMALLEST_USUAL_SUB_GROUP;
}

// `if (get_local_id(0) < get_num_sub_groups())` divides a sub-group unless there are as many of them as each
// has lanes, which is a relation between two sizes.
bool other_has_as_many_sub_groups_as_lanes(const TriageCase *c) {
    const Summary *code = c->explorer->constraints->kernel->summary;
    return divergence_is_in_sub_group(&c->divergence->where) &&
           (code->asked[OP_NUM_SUB_GROUPS] || code->asked[OP_MAX_SUB_GROUP_SIZE]) &&
           sub_group_count(c->other) >= c->other->input.launch.sub_group_size &&
           sub_group_count(c->run) < c->run->input.launch.sub_group_size;
}

static bool other_group_is_largest(const TriageCase *c) {
    for (unsigned i = 0; i < c->explorer->runs->len; i++) {
        const Run *run = explorer_run_at(c->explorer, i)->run;
        if (run->overruns && run->input.launch.sub_group_size == c->other->input.launch.sub_group_size &&
            sub_group_count(run) > sub_group_count(c->other))
            return true;
    }
    return is_local_size_fixed(c->explorer->constraints);
}

// Few sub-groups mend nothing, unless the kernel's constants name their size and no more of them fit.
bool other_has_few_sub_groups(const TriageCase *c) {
    const LaunchConstraints *constraints = c->explorer->constraints;
    const Summary *code = constraints->kernel->summary;
    const Race *race = &c->race->race;
    const bool counts_sub_groups = code->asked[OP_SUB_GROUP_ID] || code->asked[OP_NUM_SUB_GROUPS];
    const uint64_t count = sub_group_count(c->other),
                   // Groups that overlap are mended by a size that fits their stride, however small.
        enough = !race->is_between_groups ? SEVERAL_SUB_GROUPS
                 : counts_sub_groups      ? 2
                                          : 1;
    if (!summary_uses_sub_groups(code) || count >= MIN(sub_group_count(c->run), enough))
        return false;
    const SubGroupHints hints = constraints->sub_group_hints;
    const uint32_t named = count > 1 ? hints.of_ids : counts_sub_groups ? 0 : hints.of_lanes;
    return !(named & c->other->input.launch.sub_group_size) || !other_group_is_largest(c);
}

// The kernel's constants name sizes of sub-group, and no run at any of those has shown the race.
bool race_needs_unnamed_size(const TriageCase *c) {
    const uint32_t named = c->explorer->constraints->sub_group_hints.of_ids;
    const Refuter refuter = race_refuter(c);
    bool has_tried = false;
    for (unsigned i = 0; i < c->explorer->runs->len; i++) {
        const Run *run = explorer_run_at(c->explorer, i)->run;
        if (!(named & run->input.launch.sub_group_size))
            continue;
        if (refuter.reproduces(run, refuter.data))
            return false;
        has_tried = true;
    }
    return has_tried;
}
