#include "analyzer/kernel/witness/plan.h"

#include "analyzer/ir/eval.h"
#include "analyzer/ir/summary.h"
#include "analyzer/kernel/launch_solver.h"

#include <math.h>

enum {
    MAX_GROUP_SIZE = 1024,
    MAX_GROUP_COUNT = 1 << 30,
    MAX_ARGUMENT_BYTES = 1 << 16, // Devices take a few thousand.
    STEPS_OF_PLAN = 100,
    STEPS_OF_CHECK = 20,
    MAX_STEPS_OF_SOLVER = 500000,
    GROUPS_IN_DIMENSION = 2,
    MOVES_PER_CONDITION = 3
};

static const double FRACTION = 0.25;       // For a floating argument that sizes nothing.
static const double LARGEST_ROUNDED = 1e9; // That is rounded up to a multiple or a power of two.

// The solver has a variable of each of these kinds for each dimension, and then one for each parameter.
static const LaunchVariableKind size_variables[] = {VARIABLE_GROUP_COUNT, VARIABLE_LOCAL_SIZE,
                                                    VARIABLE_SUB_GROUP_SIZE, VARIABLE_OFFSET};

typedef struct {
    const LaunchConstraints *constraints;
    const LaunchPlan *plan;
    RunInput *input;
    uint8_t **values; // By parameter: room for its bytes.

    // Doubles, as the solver gives them. A variable that it has not moved follows the plan.
    const Scalar *assignment;
    const bool *is_moved;
} LaunchBuilder;

LaunchPlan plan_with_preset(LaunchPlan plan, Taint arguments, ArgumentPreset preset) {
    for (unsigned i = 0; i < ARGUMENT_BITS; i++)
        if (arguments & argument_bit(i))
            plan.presets[i] = (uint8_t)preset;
    return plan;
}

static uint64_t far_value(const LaunchPlan *plan, uint64_t widest, unsigned bit) {
    // Primes that are far apart, so that small multiples of a few are seldom equal.
    static const unsigned factors[ARGUMENT_BITS] = {
        37,  1009, 211,  5003, 613,  2503, 101,  7703, 1499, 3571, 307,  6173, 853,  9109, 1901, 4339,
        149, 6899, 2999, 467,  8387, 1237, 5557, 739,  3929, 9767, 2207, 263,  7297, 1709, 4721, 3253};
    enum { LARGEST_ELEMENT = 64 }; // A float16, for a stride in bytes.
    // An axis has room for twice the widest id, as a loop or a tile may need.
    uint64_t nested = LARGEST_ELEMENT * widest;
    for (unsigned i = 0; i < bit && nested <= INT32_MAX; i++)
        nested *= plan->presets[i] == PRESET_FAR ? 2 * widest : 1;
    if (plan->nests_strides && nested <= INT32_MAX / (2 * widest))
        return nested;
    return factors[bit] * MAX(widest, 64) + 1;
}

static uint64_t preset_value(const LaunchPlan *plan, const Launch *launch, unsigned bit) {
    const ArgumentPreset preset = plan->presets[bit];
    const uint64_t *local = launch->local_size;
    const uint64_t *global = launch->global_size;
    const uint64_t widest = MAX(global[0], MAX(global[1], global[2]));
    const uint64_t values[PRESET_COUNT] = {
        [PRESET_GLOBAL] = MAX(widest, 2),
        [PRESET_LOCAL] = local[0],
        [PRESET_FAR] = preset == PRESET_FAR ? far_value(plan, widest, bit) : 0,
        [PRESET_TWO] = 2,
        [PRESET_ONE] = 1,
        [PRESET_TWICE_LOCAL] = 2 * local[0],
        [PRESET_TWICE_GLOBAL] = 2 * widest,
        [PRESET_HALF_LOCAL] = MAX(local[0] / 2, 1),
        [PRESET_GROUP_SIZE] = local[0] * local[1] * local[2],
        [PRESET_LAUNCH_SIZE] = global[0] * global[1] * global[2],
        [PRESET_LOCAL_HEIGHT] = local[1],
        [PRESET_THREE] = 3,
        [PRESET_PARTIAL_GROUP] = widest > 4 ? widest - 3 : 3,
        [PRESET_ZERO] = 0,
        [PRESET_MODEL] = MAX(widest, 2),
        [PRESET_THRESHOLD] = MAX(widest, 2),
        [PRESET_PAST_THRESHOLD] = MAX(widest, 2),
    };
    return MIN(values[preset], INT32_MAX / 2);
}

// Whether the solver has moved a variable, and to where.
static bool find_move(const LaunchBuilder *builder, LaunchVariableKind kind, unsigned index, double *value) {
    unsigned row = 0;
    while (row < G_N_ELEMENTS(size_variables) && size_variables[row] != kind)
        row++;
    const unsigned variable = row * MAX_DIMENSIONS + index;
    if (!builder->is_moved || !builder->is_moved[variable])
        return false;
    *value = builder->assignment[variable].f;
    return true;
}

static uint64_t size_or(const LaunchBuilder *builder, LaunchVariableKind kind, unsigned d, uint64_t planned) {
    double size;
    return find_move(builder, kind, d, &size) ? (uint64_t)CLAMP(size, 1, MAX_GROUP_COUNT) : planned;
}

static uint64_t planned_groups(const LaunchBuilder *builder, unsigned d) {
    const LaunchPlan *plan = builder->plan;
    double bound = 0;
    if (d == 0 && plan->passes_id_threshold && thresholds_pick(plan->thresholds, TAINT_GROUP_ID, 0, &bound))
        return (uint64_t)MIN(bound, MAX_GROUP_COUNT) / builder->input->launch.local_size[0] + 1;
    // A launch with a group for each row still has several groups.
    const LaunchConstraints *constraints = builder->constraints;
    const bool is_one_row_high = plan->local_size[1] == 1 && !constraints->local_size[1];
    const bool spans_row = d == 0 && is_one_row_high && constraints->dimensions > 1 &&
                           !(constraints->kernel->summary->asked[OP_GROUP_ID] & 1);
    if (plan->is_one_group &&
        (spans_row || (!constraints->wants_several_groups[d] && !(d == 1 && is_one_row_high))))
        return 1;
    const uint64_t usual = plan->groups[d] ? plan->groups[d] : GROUPS_IN_DIMENSION;
    if (!plan->reaches_model)
        return usual;
    // At another local size, the model's group ids and its global ids must both be there.
    const uint64_t count = plan->model->group_count[d], local = MAX(builder->input->launch.local_size[d], 1);
    const uint64_t covering = (count * plan->model->local_size[d] + local - 1) / local;
    return MAX(usual, MIN(MAX(count, covering), INT32_MAX / local));
}

static void choose_sizes(const LaunchBuilder *builder) {
    const LaunchConstraints *constraints = builder->constraints;
    Launch *launch = &builder->input->launch;
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++) {
        const uint64_t local = size_or(builder, VARIABLE_LOCAL_SIZE, d, builder->plan->local_size[d]);
        launch->local_size[d] = constraints->local_size[d] ? constraints->local_size[d] : local;
        const uint64_t count = size_or(builder, VARIABLE_GROUP_COUNT, d, planned_groups(builder, d));
        launch->global_size[d] =
            launch->local_size[d] * (constraints->group_count[d] ? constraints->group_count[d] : count);
    }
}

static void choose_sub_group_size(const LaunchBuilder *builder) {
    const LaunchConstraints *constraints = builder->constraints;
    const uint32_t planned =
        builder->plan->sub_group_size ? builder->plan->sub_group_size : SMALLEST_USUAL_SUB_GROUP;
    const uint32_t chosen = (uint32_t)size_or(builder, VARIABLE_SUB_GROUP_SIZE, 0, planned);
    builder->input->is_sub_group_size_given = constraints->sub_group_size;
    if (constraints->has_sub_groups)
        builder->input->launch.sub_group_size =
            constraints->sub_group_size ? constraints->sub_group_size
                                        : sub_group_size_near(constraints->sub_group_choices, chosen);
}

static double argument_value(const LaunchBuilder *builder, const Type *type, unsigned param, unsigned lane) {
    const LaunchPlan *plan = builder->plan;
    double value;
    if (find_move(builder, VARIABLE_ARGUMENT, param, &value))
        return value;
    const Taint taint = builder->input->taints->lanes[param][lane];
    const unsigned bit = argument_bit_index(taint);
    const ArgumentPreset preset = plan->presets[bit];
    if (preset >= PRESET_THRESHOLD &&
        thresholds_pick(plan->thresholds, taint, plan->threshold_choice, &value))
        return value + (preset == PRESET_PAST_THRESHOLD);
    if (preset == PRESET_MODEL && plan->model->arguments[param][lane])
        return (double)plan->model->arguments[param][lane];
    // Most of the positive half of its type, which leaves room to add to it.
    if (preset == PRESET_LARGEST)
        return type->kind == TYPE_FLOAT ? UINT16_MAX / 2.0 : ldexp(0.4375, 8 * (int)type->size);
    if (type->kind == TYPE_FLOAT && !(plan->scaled_floats & taint))
        return FRACTION;
    const uint64_t number = preset_value(plan, &builder->input->launch, bit);
    return (double)(type->kind == TYPE_FLOAT ? number : MIN(number, scalar_highest(type).u));
}

static void choose_argument(const LaunchBuilder *builder, const Variable *param) {
    const Type *lane = type_lane(param->type);
    LaunchArg *arg = &builder->input->launch.args[param->index];
    *arg = *launch_given_argument(builder->constraints, param->index);
    if (arg->value && arg->size != param->type->size)
        *arg = (LaunchArg){0};
    if (arg->value || !type_is_number(lane))
        return;
    for (unsigned i = 0; i < type_lane_count(param->type); i++) {
        const Scalar value = {.f = argument_value(builder, lane, param->index, i)};
        scalar_store(lane, eval_convert(type_float(8), lane, value),
                     builder->values[param->index] + i * lane->size);
    }
    *arg = (LaunchArg){.value = builder->values[param->index], .size = param->type->size};
    builder->input->chosen |= builder->input->taints->whole[param->index];
}

static void apply_arg_directives(const LaunchBuilder *builder) {
    const LaunchSpec *spec = builder->constraints->kernel->spec;
    Launch *launch = &builder->input->launch;
    for (unsigned i = 0; i < spec->arg_count; i++) {
        const ArgSpec *arg = &spec->args[i];
        const unsigned param = arg->param->index;
        if (arg->kind == ARG_VALUE && !launch_given_argument(builder->constraints, param)->value &&
            eval_bytes_in_launch(arg->value, launch, builder->values[param]))
            launch->args[param] =
                (LaunchArg){.value = builder->values[param], .size = arg->param->type->size};
    }
}

static bool size_from(const Expr *expr, const Launch *launch, uint64_t *size) {
    Scalar value;
    if (!eval_in_launch(expr, launch, &value) || value.i < 1 || value.i > UINT32_MAX)
        return false;
    *size = value.u;
    return true;
}

// The sizes that depend on arguments, or whose groups the constraints could not count.
static bool apply_given_size(const LaunchBuilder *builder, unsigned d) {
    const LaunchConstraints *constraints = builder->constraints;
    const LaunchSpec *spec = constraints->kernel->spec;
    Launch *launch = &builder->input->launch;
    const uint64_t count = launch->global_size[d] / launch->local_size[d];
    uint64_t *local = &launch->local_size[d];
    const bool is_local_given = constraints->local_size[d] || d < spec->local_rank;
    if (!constraints->local_size[d] && is_local_given && !size_from(spec->local_size[d], launch, local))
        return false;

    uint64_t global = constraints->global_size[d];
    if (!global && d < spec->global_rank && !size_from(spec->global_size[d], launch, &global))
        return false;
    if (global && !is_local_given && constraints->group_count[d] == 1)
        *local = global;
    while (global && !is_local_given && global % *local)
        --*local;
    const uint64_t whole = global ? (global + *local - 1) / *local * *local : count * *local;
    launch->global_size[d] = constraints->global_size[d] ? constraints->global_size[d] : whole;
    return true;
}

static bool choose_offset(const LaunchBuilder *builder, unsigned d) {
    const LaunchConstraints *constraints = builder->constraints;
    const LaunchSpec *spec = constraints->kernel->spec;
    const FactSource source = constraints->sources[d].offset;
    Launch *launch = &builder->input->launch;
    Scalar directed = {.u = constraints->global_offset[d]};
    double moved;
    if (constraints->is_offset_open[d] && d < spec->offset_rank &&
        (!eval_in_launch(spec->global_offset[d], launch, &directed) || directed.i < 0 ||
         directed.i > INT32_MAX))
        return false;
    launch->global_offset[d] = directed.u;
    if (source == FACT_UNSTATED && find_move(builder, VARIABLE_OFFSET, d, &moved))
        launch->global_offset[d] = (uint64_t)CLAMP(moved, 0, INT32_MAX);
    else if (builder->plan->has_far_offset && d < launch->dimensions &&
             (source == FACT_UNSTATED || source == FACT_HOST_UNKNOWN || source == FACT_KERNEL))
        launch->global_offset[d] = 2 * launch->global_size[d];
    return true;
}

// The arguments for which the host passes a global size.
static void follow_global_sizes(const LaunchBuilder *builder) {
    const Function *kernel = builder->constraints->kernel;
    for (unsigned i = 0; i < kernel->param_count; i++) {
        const unsigned dimensions = launch_given_argument(builder->constraints, i)->equals_global_size;
        if (dimensions)
            scalar_store(kernel->variables[i]->type,
                         (Scalar){.u = builder->input->launch.global_size[g_bit_nth_lsf(dimensions, -1)]},
                         builder->values[i]);
    }
}

static bool build_launch(const LaunchBuilder *builder) {
    const Function *kernel = builder->constraints->kernel;
    choose_sizes(builder);
    choose_sub_group_size(builder);
    for (unsigned i = 0; i < kernel->param_count; i++)
        choose_argument(builder, kernel->variables[i]);
    apply_arg_directives(builder);
    uint64_t group_size = 1;
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++) {
        if (!apply_given_size(builder, d) || !choose_offset(builder, d))
            return false;
        group_size *= MIN(builder->input->launch.local_size[d], MAX_GROUP_SIZE + 1);
    }
    apply_arg_directives(builder); // They may speak of the sizes, as the sizes may of them.
    follow_global_sizes(builder);
    return group_size <= MAX_GROUP_SIZE;
}

static bool apply_for_solver(const LaunchProblem *problem, const Scalar *assignment, const bool *is_moved) {
    LaunchBuilder builder = *(const LaunchBuilder *)problem->data;
    builder.assignment = assignment;
    builder.is_moved = is_moved;
    return build_launch(&builder);
}

// A plan needs just one launch, and soon. So these are a few round values near each number in the condition.
static void candidates_near_numbers(const LaunchConflict *conflict, GArray *values) {
    const Launch *launch = conflict->problem->launch;
    const Expr *occurrence = conflict->occurrence;
    Scalar scalar;
    if (!type_is_number(occurrence->type) || !eval_in_launch(occurrence, launch, &scalar))
        return;
    const double own = eval_convert(occurrence->type, type_float(8), scalar).f;
    const double scale = launch_variable_scale(conflict->variable, occurrence, launch);
    const double power_of_two =
        own >= 1 && own < LARGEST_ROUNDED ? (double)(1ULL << g_bit_storage((gulong)own)) : 2;

    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(double));
    launch_subexpression_values(conflict->violated->expr, launch, numbers);
    for (unsigned n = 0; n < numbers->len; n++) {
        const double number = g_array_index(numbers, double, n);
        const double multiple =
            number >= 1 && own < LARGEST_ROUNDED ? number * (double)(int64_t)(own / number + 1) : number;
        const double near[] = {multiple,   power_of_two, number,       2 * number,           number + 1,
                               number - 1, number / 2,   own * number, own / MAX(number, 1), 2,
                               1};
        for (size_t i = 0; i < G_N_ELEMENTS(near); i++)
            g_array_append_vals(values, &(Scalar){.f = near[i] / scale}, 1);
    }
}

static void candidates_for_sub_groups(const LaunchConflict *conflict, GArray *values) {
    for (uint32_t size = SMALLEST_USUAL_SUB_GROUP; size <= LARGEST_USUAL_SUB_GROUP; size *= 2)
        g_array_append_vals(values, &(Scalar){.f = size}, 1);
    for (uint32_t size = SMALLEST_USUAL_SUB_GROUP / 2; size > 0; size /= 2)
        g_array_append_vals(values, &(Scalar){.f = size}, 1);
    candidates_near_numbers(conflict, values);
}

static void add_variables(LaunchProblem *problem, LaunchVariableKind kind, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        const LaunchVariable variable = {.kind = kind,
                                         .index = i,
                                         .type = type_float(8),
                                         .candidates = kind == VARIABLE_SUB_GROUP_SIZE
                                                           ? candidates_for_sub_groups
                                                           : candidates_near_numbers};
        g_array_append_val(problem->variables, variable);
    }
}

// All the variables are in one stage, so any of them may give way.
static bool meet_assumptions(LaunchBuilder *builder, uint64_t *steps) {
    const Function *kernel = builder->constraints->kernel;
    g_autoptr(Arena) scratch = arena_new();
    LaunchProblem problem = {
        .variables = arena_array(scratch, sizeof(LaunchVariable)),
        .conditions = arena_array(scratch, sizeof(LaunchCondition)),
        .apply = apply_for_solver,
        .launch = &builder->input->launch,
        .data = builder,
        .max_checks = MAX_STEPS_OF_SOLVER / STEPS_OF_CHECK,
    };
    for (size_t row = 0; row < G_N_ELEMENTS(size_variables); row++)
        add_variables(&problem, size_variables[row], MAX_DIMENSIONS);
    add_variables(&problem, VARIABLE_ARGUMENT, kernel->param_count);
    launch_add_assumptions(scratch, &problem, kernel->spec);
    problem.max_moves = MOVES_PER_CONDITION * problem.conditions->len;

    const bool is_solved = launch_solve(&problem, ARENA_ARRAY(scratch, Scalar, problem.variables->len));
    *steps += STEPS_OF_CHECK * problem.checks;
    return is_solved;
}

// The model's work-items, both by their groups and by their global ids, where the launch has them.
static void focus_on_model(const LaunchModel *model, RunInput *input) {
    const Launch *launch = &input->launch;
    for (unsigned i = 0; model && i < MAX_FOCUS; i++) {
        WorkItem item = model->items[i % 2];
        bool exists = true;
        for (unsigned d = 0; d < MAX_DIMENSIONS; d++) {
            const uint64_t local = launch->local_size[d];
            const uint64_t global = i < 2 ? item.group_id[d] * local + item.local_id[d] % local
                                          : item.group_id[d] * model->local_size[d] + item.local_id[d];
            exists &= global < launch->global_size[d];
            item.group_id[d] = (uint32_t)(global / local);
            item.local_id[d] = (uint32_t)(global % local);
        }
        if (exists)
            input->sampling.focus[input->sampling.focus_count++] = item;
    }
}

bool plan_realize(Arena *arena, const LaunchConstraints *constraints, const ArgumentTaints *taints,
                  const LaunchPlan *plan, RunInput *input, uint64_t *steps) {
    const Function *kernel = constraints->kernel;
    *input = (RunInput){.launch = {.dimensions = constraints->dimensions,
                                   .args = ARENA_ARRAY(arena, LaunchArg, kernel->param_count),
                                   .arg_count = kernel->param_count},
                        .data = {plan->data, plan->thresholds},
                        .taints = taints};
    LaunchBuilder builder = {
        .constraints = constraints,
        .plan = plan,
        .input = input,
        .values = ARENA_ARRAY(arena, uint8_t *, kernel->param_count),
    };
    *steps += STEPS_OF_PLAN * (1 + (uint64_t)kernel->spec->assumption_count);
    for (unsigned i = 0; i < kernel->param_count; i++) {
        if (kernel->variables[i]->type->size > MAX_ARGUMENT_BYTES)
            return false;
        builder.values[i] = arena_alloc(arena, kernel->variables[i]->type->size, 1);
    }
    if (!build_launch(&builder) || (kernel->spec->assumption_count && !meet_assumptions(&builder, steps)))
        return false;
    focus_on_model(plan->model, input);
    return true;
}
