#include "analyzer/kernel/launch_constraints.h"

#include "analyzer/core/dump.h"
#include "analyzer/ir/eval.h"
#include "analyzer/ir/launch_spec.h"
#include "analyzer/ir/summary.h"
#include "analyzer/kernel/launch_text.h"
#include "analyzer/targets/target.h"
#include <inttypes.h>

// Few devices take a larger group.
enum { LARGEST_GROUP = 1024 };

typedef struct {
    Arena *arena;
    LaunchConstraints *constraints;
    AssumptionSet dropped;
    Summary stated; // Of the `assume` lines. A default for what they speak of could contradict them.
    GString *condition;
    Dimensions unqueried, narrow, single; // Where each of those defaults was assumed.
} LaunchInference;

// Whether a default may be used. If something `has_spoken`, the default is provisional and `condition`
// states it.
static bool takes_default(LaunchInference *in, AssumptionKind kind, bool has_spoken, const char *condition) {
    if (!has_spoken) {
        in->constraints->assumptions |= assumption_bit(kind);
        return true;
    }
    if (in->dropped & assumption_bit(kind))
        return false;
    in->constraints->provisional |= assumption_bit(kind);
    if (condition)
        g_string_append_printf(in->condition, "%s%s", in->condition->len ? " && " : "", condition);
    return true;
}

static const char *query_is(const LaunchInference *in, const char *query, unsigned d, unsigned value) {
    return arena_printf(in->arena, "%s(%u) == %u", query, d, value);
}

// ---- What is given

typedef struct {
    FactSource source;
    uint64_t value; // 0 if it is not known, or depends on arguments.
} GivenSize;

static bool is_fixed(GivenSize size) {
    return size.value || size.source == FACT_DIRECTIVE;
}

static bool evaluate(const Expr *expr, const Launch *given, uint64_t *number) {
    Scalar value;
    const bool is_known = given ? eval_in_launch(expr, given, &value) : eval_expr(expr, NULL, NULL, &value);
    *number = is_known && value.i > 0 ? value.u : 0;
    return is_known && value.i >= 0;
}

static GivenSize given_size(const Launch *given, const uint64_t *passed, const Expr *const *directed,
                            unsigned rank, unsigned d) {
    if (given && given->dimensions > 0 && d >= given->dimensions)
        return (GivenSize){FACT_HOST, 1};
    if (given && passed[d])
        return (GivenSize){FACT_HOST, passed[d]};
    GivenSize size = {rank ? FACT_DIRECTIVE : given ? FACT_HOST_UNKNOWN : FACT_UNSTATED, rank > 0};
    if (d < rank)
        evaluate(directed[d], given, &size.value);
    return size;
}

static GivenSize given_local_size(const LaunchConstraints *constraints, unsigned d) {
    const Function *kernel = constraints->kernel;
    const Launch *given = constraints->given;
    if (kernel->required_local_size[d])
        return (GivenSize){FACT_ATTRIBUTE, kernel->required_local_size[d]};
    GivenSize size = given_size(given, given ? given->local_size : NULL, kernel->spec->local_size,
                                kernel->spec->local_rank, d);
    if (given && given->is_local_size_null && size.source == FACT_HOST_UNKNOWN)
        size.source = FACT_DRIVER;
    return size;
}

static GivenSize given_global_size(const LaunchConstraints *constraints, unsigned d) {
    const LaunchSpec *spec = constraints->kernel->spec;
    const Launch *given = constraints->given;
    return given_size(given, given ? given->global_size : NULL, spec->global_size, spec->global_rank, d);
}

static const Expr *without_wide_casts(const Expr *expr) {
    while (expr->kind == EXPR_CAST && type_is_integer(expr->type) && expr->type->size >= sizeof(uint32_t))
        expr = expr->operand;
    return expr;
}

static bool is_query(const Expr *expr, BuiltinOp op, unsigned d) {
    uint64_t dimension = 0;
    expr = without_wide_casts(expr);
    return expr->kind == EXPR_BUILTIN && expr->builtin.builtin->op == op && expr->builtin.count == 1 &&
           evaluate(expr->builtin.args[0], NULL, &dimension) && dimension == d;
}

// What `assume` lines plainly say of one dimension. The prover takes them in full.
typedef struct {
    bool is_absent;        // `get_global_size(d) == 1`
    bool has_whole_groups; // `get_global_size(d) % E == 0`, for a multiple E of the local size.
} StatedSize;

static void read_conjuncts(const Expr *condition, unsigned d, uint64_t local_size, StatedSize *stated) {
    condition = without_wide_casts(condition);
    if (condition->kind != EXPR_BINARY)
        return;
    const Expr *left = without_wide_casts(condition->binary.lhs), *right = condition->binary.rhs;
    if (condition->binary.op == BINARY_LOGICAL_AND) {
        read_conjuncts(left, d, local_size, stated);
        read_conjuncts(right, d, local_size, stated);
    }
    uint64_t number = 0;
    if (condition->binary.op != BINARY_EQ || !evaluate(right, NULL, &number))
        return;
    stated->is_absent |= number == 1 && is_query(left, OP_GLOBAL_SIZE, d);
    if (number == 0 && left->kind == EXPR_BINARY && left->binary.op == BINARY_REM &&
        is_query(left->binary.lhs, OP_GLOBAL_SIZE, d))
        stated->has_whole_groups |=
            is_query(left->binary.rhs, OP_LOCAL_SIZE, d) ||
            (local_size && evaluate(left->binary.rhs, NULL, &number) && number % local_size == 0);
}

static StatedSize stated_size(const LaunchSpec *spec, unsigned d, uint64_t local_size) {
    StatedSize stated = {0};
    for (unsigned i = 0; i < spec->assumption_count; i++)
        read_conjuncts(spec->assumptions[i].condition, d, local_size, &stated);
    return stated;
}

// ---- Sizes

// Whether the host's own code provides for a global size above 1, though its value is not known. A launch in
// two dimensions is taken at its word. One in three is also how a wrapper passes every launch.
static bool host_means_many(const LaunchConstraints *constraints, unsigned d, Dimensions queried) {
    const Launch *given = constraints->given;
    if (!given || d >= given->dimensions || given->global_size[d])
        return false;
    if (given->local_size[d] && given->global_factor[d] > 1)
        return true;
    if (queried & (1U << d) || !queried)
        return false;
    for (unsigned i = 0; i < given->arg_count; i++)
        if (given->args[i].equals_global_size & (1U << d))
            return true;
    return given->dimensions == 2;
}

static void constrain_sizes(LaunchInference *in, unsigned d) {
    LaunchConstraints *c = in->constraints;
    DimensionSources *sources = &c->sources[d];
    const Summary *code = c->kernel->summary;
    const Dimensions bit = 1U << d, *stated = in->stated.asked;
    const Dimensions lanes = (Dimensions)summary_uses_sub_groups(code) << sub_group_dimension(c->kernel);
    const Dimensions local_ids =
        EVERY_DIMENSION & (code->used_local_ids | code->asked[OP_LOCAL_LINEAR_ID] | lanes);
    const Dimensions placed = code->asked[OP_GLOBAL_ID] | code->asked[OP_GLOBAL_LINEAR_ID] |
                              code->asked[OP_GROUP_ID] |
                              (local_ids & (code->asked[OP_GLOBAL_SIZE] | code->asked[OP_NUM_GROUPS]));
    const Dimensions queried = EVERY_DIMENSION & (local_ids | placed);
    const Dimensions wide = local_ids && !code->asked[OP_LOCAL_LINEAR_ID] ? local_ids : queried;
    const bool has_host = c->given, means_many = host_means_many(c, d, queried);

    // What is given.
    GivenSize local = given_local_size(c, d), global = given_global_size(c, d);
    if (!is_fixed(global) && stated_size(c->kernel->spec, d, 0).is_absent)
        global = (GivenSize){FACT_DIRECTIVE, 1};
    GivenSize count = {global.source, 0};
    if (global.value == 1 && !is_fixed(local))
        local = (GivenSize){FACT_DERIVED, 1};
    if (c->given && c->given->is_one_group[d])
        count = (GivenSize){FACT_HOST, 1};
    const bool is_drivers = local.source == FACT_DRIVER;
    const bool is_local_free =
        !is_fixed(local) && !((stated[OP_LOCAL_SIZE] | stated[OP_NUM_SUB_GROUPS]) & bit);
    const bool is_count_free = !count.value && !means_many && !(is_fixed(global) && is_fixed(local)) &&
                               !((stated[OP_NUM_GROUPS] | stated[OP_GLOBAL_SIZE]) & bit);

    // The defaults: for a dimension as a whole, or else for the group's width and for the number of groups.
    if (!(queried & bit) && is_local_free && is_count_free && !is_fixed(global)) {
        if (takes_default(in, ASSUMES_UNQUERIED_DIMENSIONS, has_host,
                          query_is(in, "get_global_size", d, 1))) {
            local = count = (GivenSize){FACT_DEFAULT, 1};
            in->unqueried |= bit;
        }
    } else if (!is_drivers) {
        if (is_local_free && !(wide & bit) &&
            takes_default(in, ASSUMES_NARROW_GROUPS, has_host, query_is(in, "get_local_size", d, 1))) {
            local = (GivenSize){FACT_DEFAULT, 1};
            in->narrow |= bit;
        }
        if (is_count_free && !(placed & bit) && !(is_fixed(global) && local.value) &&
            global.value <= LARGEST_GROUP &&
            takes_default(in, queried & bit ? ASSUMES_ONE_GROUP : ASSUMES_UNQUERIED_DIMENSIONS, has_host,
                          query_is(in, "get_num_groups", d, 1))) {
            count = (GivenSize){FACT_DEFAULT, 1};
            in->single |= bit;
        }
    }

    // What follows from them.
    if (count.value == 1 && !local.value && global.value)
        local = (GivenSize){FACT_DERIVED, global.value};
    if (local.value && global.value && !count.value)
        count.value = global.value / local.value + (global.value % local.value != 0);
    const bool is_exact = global.source == FACT_HOST || (c->kernel->spec->is_global_size_exact &&
                                                         c->kernel->allows_short_groups && local.value);
    c->local_size[d] = local.value;
    c->group_count[d] = count.value;
    c->global_size[d] = is_exact ? global.value : 0;
    sources->local_size = local.source;
    sources->group_count = count.source;

    c->wants_wide_group[d] = local.value != 1 && (wide & bit);
    c->wants_several_groups[d] = count.value != 1 && ((placed & bit) || is_drivers || means_many);
    if ((queried & bit) || local.value != 1 || count.value != 1 || (c->given && d < c->given->dimensions))
        c->dimensions = d + 1;
}

// What rules out a short last group, or FACT_UNSTATED.
static FactSource why_groups_are_whole(const LaunchConstraints *c, unsigned d) {
    const LaunchSpec *spec = c->kernel->spec;
    const uint64_t local = c->local_size[d], factor = c->given ? c->given->global_factor[d] : 0;
    if (!c->kernel->allows_short_groups)
        return FACT_BUILD;
    if (local == 1)
        return FACT_DERIVED;
    if (c->given && (c->given->is_one_group[d] || (local && factor && factor % local == 0)))
        return FACT_HOST;
    const bool is_rounded = spec->global_rank && !c->global_size[d];
    return is_rounded || stated_size(spec, d, local).has_whole_groups ? FACT_DIRECTIVE : FACT_UNSTATED;
}

static void constrain_last_group(LaunchInference *in, unsigned d) {
    LaunchConstraints *c = in->constraints;
    FactSource *source = &c->sources[d].last_group;
    if (c->local_size[d] && c->global_size[d]) {
        c->may_be_short[d] = c->global_size[d] % c->local_size[d] != 0;
        *source = FACT_DERIVED;
        return;
    }
    *source = why_groups_are_whole(c, d);
    if (*source == FACT_UNSTATED) {
        const bool is_drivers = c->sources[d].local_size == FACT_DRIVER;
        const bool expects_short = c->kernel->summary->enqueued_sizes & (1U << d);
        const char *condition =
            arena_printf(in->arena, "get_global_size(%u) %% get_local_size(%u) == 0", d, d);
        c->may_be_short[d] = !takes_default(in, ASSUMES_WHOLE_GROUPS, c->given || expects_short, condition);
        if (is_drivers && !c->may_be_short[d])
            c->obstacle = "whether the driver makes the last group short, which a local size or "
                          "-cl-uniform-work-group-size would settle";
        *source = !c->may_be_short[d] ? FACT_DEFAULT
                  : is_drivers        ? FACT_DRIVER
                  : c->given          ? FACT_HOST_UNKNOWN
                                      : FACT_KERNEL;
    }
    if (!c->may_be_short[d] && !c->global_size[d])
        c->global_size[d] = c->local_size[d] * c->group_count[d];
}

// ---- Offsets, buffers and sub-groups

static void constrain_offset(LaunchInference *in, unsigned d) {
    LaunchConstraints *c = in->constraints;
    const LaunchSpec *spec = c->kernel->spec;
    FactSource *source = &c->sources[d].offset;
    if (c->given && !c->given->is_offset_unknown[d]) {
        *source = FACT_HOST;
        c->global_offset[d] = c->given->global_offset[d];
    } else if (spec->offset_rank) {
        *source = FACT_DIRECTIVE;
        c->is_offset_open[d] =
            d < spec->offset_rank && !evaluate(spec->global_offset[d], c->given, &c->global_offset[d]);
    } else if (in->stated.asked[OP_GLOBAL_OFFSET] & (1U << d)) {
        *source = FACT_UNSTATED;
        c->is_offset_open[d] = true;
    } else {
        const Dimensions *asked = c->kernel->summary->asked;
        const bool is_asked = asked[OP_GLOBAL_OFFSET] & (1U << d);
        *source = c->given ? FACT_HOST_UNKNOWN : is_asked ? FACT_KERNEL : FACT_DEFAULT;
        // Only a global id shows the offset of a kernel that does not ask for it.
        if (is_asked || asked[OP_GLOBAL_ID] & (1U << d))
            c->is_offset_open[d] = !takes_default(in, ASSUMES_NO_OFFSET, *source != FACT_DEFAULT,
                                                  query_is(in, "get_global_offset", d, 0));
    }
    if (c->global_offset[d] || (c->is_offset_open[d] && *source != FACT_HOST_UNKNOWN))
        c->dimensions = MAX(c->dimensions, d + 1);
}

static void constrain_buffers(LaunchInference *in) {
    LaunchConstraints *c = in->constraints;
    const Launch *given = c->given;
    unsigned buffers = 0;
    for (unsigned i = 0; i < c->kernel->param_count; i++) {
        const Type *type = c->kernel->variables[i]->type;
        buffers += type->kind == TYPE_IMAGE || (type->kind == TYPE_POINTER && type->space != SPACE_LOCAL);
    }
    if (buffers > 1 && (!given || given->has_lost_buffers))
        c->assumptions |= assumption_bit(given ? ASSUMES_LOST_BUFFERS_DIFFER : ASSUMES_SEPARATE_BUFFERS);
    if (!given)
        return;
    LaunchArg *args = arena_copy(in->arena, given->args, given->arg_count, sizeof *args);
    c->args = args;
    for (unsigned i = 0; i < given->arg_count; i++) {
        if (!args[i].is_origin_unknown || !takes_default(in, ASSUMES_SEPARATE_BUFFERS, true, NULL))
            continue;
        c->obstacle =
            arena_printf(in->arena, "where '%s' starts relative to '%s', which could not be followed",
                         c->kernel->variables[i]->name, c->kernel->variables[args[i].shares_with - 1]->name);
        args[i] = (LaunchArg){.size = args[i].size};
    }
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
    const uint32_t choices = kernel->target ? kernel->target->sub_group_sizes : 0;
    if (!constraints->sub_group_size && choices) {
        constraints->assumptions |= assumption_bit(ASSUMES_TARGETS_SUB_GROUPS);
        *(choices & (choices - 1) ? &constraints->sub_group_choices : &constraints->sub_group_size) = choices;
    }
    if (!constraints->sub_group_size)
        constraints->sub_group_hints = sub_group_hints(kernel);
}

// ---- The whole

static void describe_dimensions(GString *text, Dimensions dimensions, const char *phrase) {
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        if (dimensions & (1U << d))
            g_string_append_printf(text, "%s%s in dimension %u", text->len ? ", " : "", phrase, d);
}

static const char *describe_assumed(const LaunchInference *in) {
    const unsigned dimensions = in->constraints->dimensions, used = (1U << dimensions) - 1;
    const Dimensions narrow = in->narrow | in->unqueried, single = in->single | in->unqueried;
    g_autoptr(GString) text = g_string_new(NULL);
    if ((narrow | single) & ~used)
        g_string_printf(text, "a launch in %u dimension%s", dimensions, dimensions > 1 ? "s" : "");
    describe_dimensions(text, narrow & used, "a local size of 1");
    describe_dimensions(text, single & used, "one group");
    return arena_strdup(in->arena, text->str);
}

static const LaunchConstraints *infer(Arena *arena, const Function *kernel, const Launch *given,
                                      AssumptionSet dropped) {
    LaunchConstraints *constraints = ARENA_NEW(arena, LaunchConstraints);
    *constraints = (LaunchConstraints){.kernel = kernel, .given = given, .dimensions = 1};
    g_autoptr(GString) condition = g_string_new(NULL);
    LaunchInference in = {
        .arena = arena, .constraints = constraints, .dropped = dropped, .condition = condition};
    for (unsigned i = 0; i < kernel->spec->assumption_count; i++)
        summary_add_expr(&in.stated, kernel->spec->assumptions[i].condition);

    for (unsigned d = 0; d < MAX_DIMENSIONS; d++) {
        constrain_sizes(&in, d);
        constrain_last_group(&in, d);
        constrain_offset(&in, d);
    }
    constrain_buffers(&in);
    constrain_sub_groups(constraints, &in.stated);
    constraints->assumed = describe_assumed(&in);
    constraints->condition = constraints->obstacle ? NULL : arena_strdup(arena, condition->str);
    return constraints;
}

const LaunchConstraints *launch_constraints_infer(Arena *arena, const Function *kernel, const Launch *given) {
    return infer(arena, kernel, given, 0);
}

const LaunchConstraints *launch_constraints_widen(Arena *arena, const LaunchConstraints *constraints,
                                                  AssumptionSet dropped) {
    return infer(arena, constraints->kernel, constraints->given, dropped);
}

const LaunchArg *launch_given_argument(const LaunchConstraints *constraints, unsigned param) {
    static const LaunchArg unknown;
    return constraints->given && param < constraints->given->arg_count ? &constraints->args[param] : &unknown;
}

bool launch_driver_chooses_groups(const LaunchConstraints *constraints) {
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        if (constraints->sources[d].local_size == FACT_DRIVER)
            return true;
    return false;
}

// Where groups must be whole, a host that names a local size has to round up.
bool launch_may_be_unrounded(const LaunchConstraints *constraints) {
    bool is_unknown = false;
    for (unsigned d = 0; d < constraints->dimensions; d++) {
        if (constraints->sources[d].group_count != FACT_HOST_UNKNOWN || constraints->local_size[d] == 1)
            continue;
        if (constraints->given->global_factor[d])
            return false;
        is_unknown = true;
    }
    return is_unknown && (constraints->given->is_local_size_null || constraints->kernel->allows_short_groups);
}

// ---- The dump

static void dump_fact(GString *out, const char *label, const char *value, FactSource source) {
    static const char *const names[] = {
        [FACT_UNSTATED] = "not stated", [FACT_DEFAULT] = "default",
        [FACT_ATTRIBUTE] = "attribute", [FACT_DIRECTIVE] = "directive",
        [FACT_BUILD] = "build options", [FACT_DERIVED] = "from the sizes",
        [FACT_HOST] = "host",           [FACT_HOST_UNKNOWN] = "host, not followed",
        [FACT_DRIVER] = "driver",       [FACT_KERNEL] = "the kernel asks for it",
    };
    g_string_append_printf(out, "    %s %s [%s]\n", label, value, names[source]);
}

static void dump_number(GString *out, const char *label, uint64_t number, bool is_open,
                        bool is_meant_above_one, FactSource source) {
    g_autofree char *digits = g_strdup_printf("%" PRIu64, number);
    dump_fact(out, label, !is_open ? digits : is_meant_above_one ? "any (meant to pass 1)" : "any", source);
}

static void dump_sub_groups(GString *out, const LaunchConstraints *constraints) {
    if (constraints->sub_group_size) {
        g_string_append_printf(out, "  sub-groups: size %u\n", constraints->sub_group_size);
    } else if (constraints->sub_group_choices) {
        g_string_append_printf(out, "  sub-groups: size %u to %u, as the target has\n",
                               sub_group_size_near(constraints->sub_group_choices, 1),
                               sub_group_size_near(constraints->sub_group_choices, UINT32_MAX));
    } else if (constraints->has_sub_groups) {
        g_string_append(out, "  sub-groups: size any");
        for (uint32_t size = SMALLEST_USUAL_SUB_GROUP; size <= LARGEST_USUAL_SUB_GROUP; size *= 2)
            if (constraints->sub_group_hints.of_ids & size)
                g_string_append_printf(out, ", perhaps meant to be %u", size);
        g_string_append_c(out, '\n');
    }
}

void launch_constraints_dump(const LaunchConstraints *c) {
    const Function *kernel = c->kernel;
    GString *out = dump_section(DUMP_LAUNCHES, kernel->name);
    if (!out)
        return;
    if (c->given) {
        launch_append_text(g_string_append(out, "  the host gives "), kernel, c->given, NULL);
        g_string_append_c(out, '\n');
    }
    for (unsigned d = 0; d < c->dimensions; d++) {
        const DimensionSources *sources = &c->sources[d];
        g_string_append_printf(out, "  dimension %u\n", d);
        dump_number(out, "local size", c->local_size[d], !c->local_size[d], c->wants_wide_group[d],
                    sources->local_size);
        dump_number(out, "groups", c->group_count[d], !c->group_count[d], c->wants_several_groups[d],
                    sources->group_count);
        dump_fact(out, "last group", c->may_be_short[d] ? "short" : "whole", sources->last_group);
        dump_number(out, "offset", c->global_offset[d], c->is_offset_open[d], false, sources->offset);
    }
    dump_sub_groups(out, c);
    for (unsigned i = 0; i < kernel->spec->assumption_count; i++)
        g_string_append_printf(out, "  stated: %s\n", kernel->spec->assumptions[i].text);
    for (AssumptionKind kind = 0; kind < ASSUMPTION_COUNT; kind++)
        if ((c->assumptions | c->provisional) & assumption_bit(kind))
            g_string_append_printf(out, "  %s: %s\n",
                                   c->provisional & assumption_bit(kind) ? "provisional" : "assumed",
                                   assumption_text(kind));
}
