// analyzer/kernel/launch_constraints.h: the launches that a kernel is analysed for: the facts given, and
// where they are silent, what its author evidently meant.
//
// A default is assumed only where nothing speaks. Where a host passes a value that could not be followed, or
// the kernel asks for one, the default is provisional: a fault must show under it, but `safe` needs a proof
// without it. See widening.h.
#pragma once

#include "analyzer/ir/ir.h"
#include "analyzer/kernel/assumptions.h"
#include "analyzer/kernel/sub_group_sizes.h"

// No device prefers a smaller one, so no author counts on it.
enum { SMALLEST_USUAL_GROUP = 8 };

typedef enum {
    FACT_UNSTATED,
    FACT_DEFAULT,
    FACT_ATTRIBUTE,
    FACT_DIRECTIVE, // Or a flag, or the config.
    FACT_BUILD,     // The version of OpenCL C, or a build option.
    FACT_DERIVED,   // From the other sizes.
    FACT_HOST,
    FACT_HOST_UNKNOWN, // The host passes a value that could not be followed.
    FACT_DRIVER,       // The host leaves it to the driver.
    FACT_KERNEL,       // The kernel asks for it, so its author expects more than the default.
} FactSource;

typedef struct {
    FactSource local_size, group_count, offset, last_group;
} DimensionSources;

typedef struct {
    const Function *kernel;
    const Launch *given; // What a host passes, or NULL. It never contradicts the rest.
    unsigned dimensions;

    // 0 where any size may be used. An assumed 1 is written here like a given one.
    uint64_t local_size[MAX_DIMENSIONS], group_count[MAX_DIMENSIONS], global_size[MAX_DIMENSIONS];
    uint64_t global_offset[MAX_DIMENSIONS];
    bool is_offset_open[MAX_DIMENSIONS];
    bool may_be_short[MAX_DIMENSIONS]; // The last group. It is so if the sizes are known.
    DimensionSources sources[MAX_DIMENSIONS];
    // The author evidently means more than one work-item, or more than one group, in this dimension.
    bool wants_wide_group[MAX_DIMENSIONS], wants_several_groups[MAX_DIMENSIONS];
    bool has_sub_groups;           // The kernel uses them, or a directive speaks of them.
    uint32_t sub_group_size;       // 0 where it may be any that a device has.
    uint32_t sub_group_choices;    // If it is 0: the sizes that the target has, joined by `|`; or 0 for any.
    SubGroupHints sub_group_hints; // Empty if the size is known.
    const LaunchArg *args;         // By parameter, or NULL with no host. See launch_given_argument.

    // What was assumed rather than given, for the verdict's reason; empty if nothing was.
    const char *assumed;
    AssumptionSet assumptions; // Every proof for these launches relies on them.

    AssumptionSet provisional;
    // An `assume` expression that states the provisional defaults. It is NULL if one of them is beyond the
    // host's control, and `obstacle` then says which, to complete "it depends on ...".
    const char *condition, *obstacle;
} LaunchConstraints;

// Sizes that depend on arguments, and `assume` lines, stay in `kernel->spec` and hold as well.
const LaunchConstraints *launch_constraints_infer(Arena *arena, const Function *kernel, const Launch *given);
// The same launches, and those that the provisional defaults in `dropped` rule out.
const LaunchConstraints *launch_constraints_widen(Arena *arena, const LaunchConstraints *constraints,
                                                  AssumptionSet dropped);

// Writes `--dump=launches`.
void launch_constraints_dump(const LaunchConstraints *constraints);

// What the host passes for a parameter. It is all zeros if that is not known.
const LaunchArg *launch_given_argument(const LaunchConstraints *constraints, unsigned param);

// Whether the driver chooses the local size, so that no condition may speak of it.
bool launch_driver_chooses_groups(const LaunchConstraints *constraints);
// Whether nothing shows that the host rounds a global size up that could not be followed.
bool launch_may_be_unrounded(const LaunchConstraints *constraints);
