#include "analyzer/kernel/launch_constraints.h"

#include "analyzer/core/dump.h"
#include "analyzer/ir/eval.h"
#include "analyzer/ir/launch_spec.h"
#include "analyzer/ir/summary.h"
#include "analyzer/kernel/launch_text.h"
#include <inttypes.h>

typedef struct {
    bool is_given;
    uint64_t value; // 0 if it depends on arguments.
} GivenSize;

static GivenSize spec_size(const Expr *const *sizes, unsigned rank, unsigned d, const Launch *given) {
    if (d >= rank)
        return (GivenSize){.is_given = rank > 0, .value = rank > 0};
    Scalar value;
    const bool is_known =
        given ? eval_in_launch(sizes[d], given, &value) : eval_expr(sizes[d], NULL, NULL, &value);
    return (GivenSize){.is_given = true, .value = is_known && value.i > 0 ? value.u : 0};
}

static bool is_past_given_rank(const LaunchConstraints *constraints, unsigned d) {
    return constraints->given && constraints->given->dimensions > 0 && d >= constraints->given->dimensions;
}

static GivenSize given_local_size(const LaunchConstraints *constraints, unsigned d) {
    const LaunchSpec *spec = constraints->kernel->spec;
    if (constraints->kernel->required_local_size[d])
        return (GivenSize){true, constraints->kernel->required_local_size[d]};
    if (is_past_given_rank(constraints, d))
        return (GivenSize){true, 1};
    if (constraints->given && constraints->given->local_size[d])
        return (GivenSize){true, constraints->given->local_size[d]};
    return spec_size(spec->local_size, spec->local_rank, d, constraints->given);
}

static GivenSize given_global_size(const LaunchConstraints *constraints, unsigned d) {
    const LaunchSpec *spec = constraints->kernel->spec;
    if (is_past_given_rank(constraints, d))
        return (GivenSize){true, 1};
    if (constraints->given && constraints->given->global_size[d])
        return (GivenSize){true, constraints->given->global_size[d]};
    return spec_size(spec->global_size, spec->global_rank, d, constraints->given);
}

// The dimensions in which a size of 1 was assumed.
typedef struct {
    unsigned narrow, single;
} Assumed;

// `stated` summarises the `assume` lines. Assuming a value for a size that they speak of could contradict
// them.
static void constrain_dimension(LaunchConstraints *constraints, unsigned d, const Summary *stated,
                                Assumed *assumed) {
    const Summary *code = constraints->kernel->summary;
    const Dimensions bit = 1U << d;
    const Dimensions local_ids = EVERY_DIMENSION & (code->used_local_ids | code->asked[OP_LOCAL_LINEAR_ID] |
                                                    summary_uses_sub_groups(code));
    const Dimensions placed =
        code->asked[OP_GLOBAL_ID] | code->asked[OP_GLOBAL_LINEAR_ID] | code->asked[OP_GROUP_ID];
    const Dimensions wide = local_ids && !code->asked[OP_LOCAL_LINEAR_ID] ? local_ids : local_ids | placed;
    const GivenSize local = given_local_size(constraints, d);
    const GivenSize global = given_global_size(constraints, d);

    constraints->local_size[d] = global.value == 1 && !local.is_given ? 1 : local.value;
    const bool is_local_free = !local.is_given && global.value != 1 &&
                               !((stated->asked[OP_LOCAL_SIZE] | stated->asked[OP_NUM_SUB_GROUPS]) & bit);
    if (is_local_free && !(wide & bit)) {
        constraints->local_size[d] = 1;
        assumed->narrow |= bit;
    }
    const bool is_count_free = (!global.is_given || constraints->local_size[d] == 0) &&
                               !(global.is_given && local.is_given) &&
                               !((stated->asked[OP_NUM_GROUPS] | stated->asked[OP_GLOBAL_SIZE]) & bit);
    if (constraints->local_size[d] && global.value) {
        constraints->group_count[d] =
            (global.value + constraints->local_size[d] - 1) / constraints->local_size[d];
    } else if (is_count_free && !(placed & bit)) {
        constraints->group_count[d] = 1;
        constraints->local_size[d] = constraints->local_size[d] ? constraints->local_size[d] : global.value;
        assumed->single |= bit;
    }

    const bool knows_groups =
        local_ids || (code->asked[OP_LOCAL_SIZE] & EVERY_DIMENSION) || code->uses_local_memory;
    constraints->wants_wide_group[d] = constraints->local_size[d] != 1 && (wide & bit);
    constraints->wants_several_groups[d] = constraints->group_count[d] != 1 && (placed & bit) &&
                                           (!knows_groups || (code->asked[OP_GROUP_ID] & bit));
    if (((local_ids | placed) & bit) || constraints->local_size[d] != 1 || constraints->group_count[d] != 1)
        constraints->dimensions = d + 1;
}

static void describe_dimensions(GString *text, unsigned dimensions, const char *phrase) {
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        if (dimensions & (1U << d))
            g_string_append_printf(text, "%s%s in dimension %u", text->len ? ", " : "", phrase, d);
}

static const char *describe_assumed(Arena *arena, const LaunchConstraints *constraints, Assumed assumed) {
    g_autoptr(GString) text = g_string_new(NULL);
    const unsigned used = (1U << constraints->dimensions) - 1;
    if ((assumed.narrow | assumed.single) & ~used)
        g_string_printf(text, "a launch in %u dimension%s", constraints->dimensions,
                        constraints->dimensions > 1 ? "s" : "");
    describe_dimensions(text, assumed.narrow & used, "a local size of 1");
    describe_dimensions(text, assumed.single & used, "one group");
    return arena_strdup(arena, text->str);
}

static AssumptionSet list_assumed(const LaunchConstraints *constraints, Assumed assumed) {
    const unsigned used = (1U << constraints->dimensions) - 1;
    return ((assumed.narrow | assumed.single) & ~used ? assumption_bit(ASSUMES_UNQUERIED_DIMENSIONS) : 0) |
           (assumed.narrow & used ? assumption_bit(ASSUMES_NARROW_GROUPS) : 0) |
           (assumed.single & used ? assumption_bit(ASSUMES_ONE_GROUP) : 0) |
           assumption_bit(ASSUMES_NO_OFFSET) | assumption_bit(ASSUMES_WHOLE_GROUPS) |
           assumption_bit(ASSUMES_SEPARATE_BUFFERS);
}

static void constrain_sub_groups(LaunchConstraints *constraints, const Summary *stated) {
    const Function *kernel = constraints->kernel;
    constraints->sub_group_size = sub_group_size_declared(kernel);
    Summary sizes = {0};
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++) {
        summary_add_expr(&sizes, kernel->spec->local_size[d]);
        summary_add_expr(&sizes, kernel->spec->global_size[d]);
    }
    for (unsigned i = 0; i < kernel->spec->arg_count; i++)
        summary_add_expr(&sizes, kernel->spec->args[i].value);
    constraints->has_sub_groups = summary_uses_sub_groups(kernel->summary) ||
                                  summary_uses_sub_groups(stated) || summary_uses_sub_groups(&sizes);
    if (!constraints->has_sub_groups)
        return;
    constraints->assumptions |= assumption_bit(ASSUMES_LINEAR_SUB_GROUPS);
    if (!constraints->sub_group_size)
        constraints->sub_group_hints = sub_group_hints(kernel);
}

static void dump_sub_groups(GString *out, const LaunchConstraints *constraints) {
    if (constraints->sub_group_size) {
        g_string_append_printf(out, "  sub-groups: size %u\n", constraints->sub_group_size);
    } else if (constraints->has_sub_groups) {
        g_string_append(out, "  sub-groups: size any");
        for (uint32_t size = SMALLEST_USUAL_SUB_GROUP; size <= LARGEST_USUAL_SUB_GROUP; size *= 2)
            if (constraints->sub_group_hints.of_ids & size)
                g_string_append_printf(out, ", perhaps meant to be %u", size);
        g_string_append_c(out, '\n');
    }
}

const LaunchConstraints *launch_constraints_infer(Arena *arena, const Function *kernel, const Launch *given) {
    Summary stated = {0};
    for (unsigned i = 0; i < kernel->spec->assumption_count; i++)
        summary_add_expr(&stated, kernel->spec->assumptions[i].condition);

    LaunchConstraints *constraints = ARENA_NEW(arena, LaunchConstraints);
    *constraints = (LaunchConstraints){.kernel = kernel, .given = given, .dimensions = 1};
    Assumed assumed = {0};
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        constrain_dimension(constraints, d, &stated, &assumed);
    constraints->assumed = describe_assumed(arena, constraints, assumed);
    constraints->assumptions = list_assumed(constraints, assumed);
    constrain_sub_groups(constraints, &stated);
    return constraints;
}

static void dump_size(GString *out, const char *label, uint64_t size, bool is_meant_above_one) {
    if (size)
        g_string_append_printf(out, "%s %" PRIu64, label, size);
    else
        g_string_append_printf(out, "%s any%s", label, is_meant_above_one ? " (meant to pass 1)" : "");
}

void launch_constraints_dump(const LaunchConstraints *constraints) {
    const Function *kernel = constraints->kernel;
    GString *out = dump_section(DUMP_LAUNCHES, kernel->name);
    if (!out)
        return;
    if (constraints->given) {
        launch_append_text(g_string_append(out, "  the host gives "), kernel, constraints->given, NULL);
        g_string_append_c(out, '\n');
    }
    for (unsigned d = 0; d < constraints->dimensions; d++) {
        g_string_append_printf(out, "  dimension %u: ", d);
        dump_size(out, "local size", constraints->local_size[d], constraints->wants_wide_group[d]);
        dump_size(out, ", groups", constraints->group_count[d], constraints->wants_several_groups[d]);
        g_string_append_c(out, '\n');
    }
    dump_sub_groups(out, constraints);
    for (unsigned i = 0; i < kernel->spec->assumption_count; i++)
        g_string_append_printf(out, "  stated: %s\n", kernel->spec->assumptions[i].text);
    if (*constraints->assumed)
        g_string_append_printf(out, "  assumed: %s\n", constraints->assumed);
}

const LaunchArg *launch_given_argument(const LaunchConstraints *constraints, unsigned param) {
    static const LaunchArg unknown;
    return constraints->given && param < constraints->given->arg_count ? &constraints->given->args[param]
                                                                       : &unknown;
}
