#include "analyzer/kernel/witness/plan.h"

#include "analyzer/ir/builtins.h"
#include "analyzer/ir/eval.h"
#include "analyzer/ir/launch_spec.h"
#include "analyzer/ir/walk.h"

enum {
    MAX_GROUP_SIZE = 1024,
    MAX_GROUP_COUNT = 1 << 30,
    MAX_ARGUMENT_BYTES = 1 << 16, // Devices take a few thousand.
    STEPS_OF_PLAN = 100,
    STEPS_OF_CONDITION = 20,
    MAX_STEPS_OF_REPAIRS = 500000,
    GROUPS_IN_DIMENSION = 2,
    REPAIRS_PER_CONDITION = 3
};

static const double FRACTION = 0.25;    // For a floating argument that sizes nothing.
static const double LARGEST_KNOB = 1e9; // That is rounded up to a multiple or a power of two.

// The numbers of a launch that can be turned to meet an assumption. Parameters follow the sizes.
enum { KNOB_LOCAL_SIZE = 0, KNOB_GROUP_COUNT = MAX_DIMENSIONS, KNOB_PARAMETER = 2 * MAX_DIMENSIONS };

typedef struct {
    bool is_set;
    double value;
} Knob;

typedef struct {
    const LaunchConstraints *constraints;
    const LaunchPlan *plan;
    RunInput *input;
    Knob *knobs;
    uint8_t **values;      // By parameter: room for its bytes.
    GPtrArray *conditions; // Of Expr: the assumptions, split at each `&&`.
    uint64_t *steps, last_step;
} Draft;

LaunchPlan plan_with_level(LaunchPlan plan, Taint arguments, Level level) {
    for (unsigned i = 0; i < ARGUMENT_BITS; i++)
        if (arguments & taint_of_argument(i))
            plan.levels[i] = (uint8_t)level;
    return plan;
}

static uint64_t level_value(Level level, const Launch *launch, unsigned param) {
    // No small multiples of two of these are equal.
    static const unsigned far_factors[] = {37, 1009, 211, 5003, 613, 2503, 101};
    const uint64_t *local = launch->local_size;
    const uint64_t *global = launch->global_size;
    const uint64_t widest = MAX(global[0], MAX(global[1], global[2]));
    const uint64_t values[LEVEL_COUNT] = {
        [LEVEL_GLOBAL] = MAX(widest, 2),
        [LEVEL_LOCAL] = local[0],
        [LEVEL_FAR] = far_factors[param % G_N_ELEMENTS(far_factors)] * MAX(widest, 64) + 1,
        [LEVEL_TWO] = 2,
        [LEVEL_ONE] = 1,
        [LEVEL_TWICE_LOCAL] = 2 * local[0],
        [LEVEL_TWICE_GLOBAL] = 2 * widest,
        [LEVEL_HALF_LOCAL] = MAX(local[0] / 2, 1),
        [LEVEL_GROUP_SIZE] = local[0] * local[1] * local[2],
        [LEVEL_LAUNCH_SIZE] = global[0] * global[1] * global[2],
        [LEVEL_LOCAL_HEIGHT] = local[1],
        [LEVEL_THREE] = 3,
        [LEVEL_RAGGED] = widest > 4 ? widest - 3 : 3,
        [LEVEL_ZERO] = 0,
        [LEVEL_THRESHOLD] = MAX(widest, 2),
        [LEVEL_PAST_THRESHOLD] = MAX(widest, 2),
    };
    return MIN(values[level], INT32_MAX / 2);
}

static uint64_t knob_or(const Draft *draft, unsigned knob, uint64_t fallback) {
    return draft->knobs[knob].is_set ? (uint64_t)CLAMP(draft->knobs[knob].value, 1, MAX_GROUP_COUNT)
                                     : fallback;
}

static uint64_t planned_groups(const Draft *draft, unsigned d) {
    const LaunchPlan *plan = draft->plan;
    double bound = 0;
    if (d == 0 && plan->passes_id_threshold && thresholds_pick(plan->thresholds, TAINT_GROUP_ID, 0, &bound))
        return (uint64_t)MIN(bound, MAX_GROUP_COUNT) / draft->input->launch.local_size[0] + 1;
    return plan->is_one_group && !draft->constraints->wants_several_groups[d] ? 1 : GROUPS_IN_DIMENSION;
}

static void choose_sizes(const Draft *draft) {
    const LaunchConstraints *constraints = draft->constraints;
    Launch *launch = &draft->input->launch;
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++) {

        const uint64_t local = knob_or(draft, KNOB_LOCAL_SIZE + d, draft->plan->local_size[d]);
        launch->local_size[d] = constraints->local_size[d] ? constraints->local_size[d] : local;
        const uint64_t count = knob_or(draft, KNOB_GROUP_COUNT + d, planned_groups(draft, d));
        launch->global_size[d] =
            launch->local_size[d] * (constraints->group_count[d] ? constraints->group_count[d] : count);
    }
}

static double argument_value(const Draft *draft, const Type *type, unsigned param) {
    if (draft->knobs[KNOB_PARAMETER + param].is_set)
        return draft->knobs[KNOB_PARAMETER + param].value;
    const Level level = draft->plan->levels[param % ARGUMENT_BITS];
    double constant = 0;
    if (level >= LEVEL_THRESHOLD &&
        thresholds_pick(draft->plan->thresholds, taint_of_argument(param), 0, &constant))
        return constant + (level == LEVEL_PAST_THRESHOLD);
    if (type->kind == TYPE_FLOAT && !(draft->plan->scaled_floats & taint_of_argument(param)))
        return FRACTION;
    const uint64_t value = level_value(level, &draft->input->launch, param);
    return (double)(type->kind == TYPE_FLOAT ? value : MIN(value, scalar_highest(type).u));
}

static void choose_argument(const Draft *draft, const Variable *param) {
    const Type *lane = type_lane(param->type);
    LaunchArg *arg = &draft->input->launch.args[param->index];
    *arg = *launch_given_argument(draft->constraints, param->index);
    if (arg->value && arg->size != param->type->size)
        *arg = (LaunchArg){0};
    if (arg->value || !type_is_number(lane))
        return;
    const Scalar value =
        eval_convert(type_float(8), lane, (Scalar){.f = argument_value(draft, lane, param->index)});
    for (unsigned i = 0; i < type_lane_count(param->type); i++)
        scalar_store(lane, value, draft->values[param->index] + i * lane->size);
    *arg = (LaunchArg){draft->values[param->index], param->type->size};
    draft->input->chosen |= taint_of_argument(param->index);
}

static void apply_arg_directives(const Draft *draft) {
    const LaunchSpec *spec = draft->constraints->kernel->spec;
    Launch *launch = &draft->input->launch;
    for (unsigned i = 0; i < spec->arg_count; i++) {
        const ArgSpec *arg = &spec->args[i];
        const unsigned param = arg->param->index;
        if (arg->kind == ARG_VALUE && !launch_given_argument(draft->constraints, param)->value &&
            eval_bytes_in_launch(arg->value, launch, draft->values[param]))
            launch->args[param] = (LaunchArg){draft->values[param], arg->param->type->size};
    }
}

static bool size_from(const Expr *expr, const Launch *launch, uint64_t *size) {
    Scalar value;
    if (!eval_in_launch(expr, launch, &value) || value.i < 1 || value.i > UINT32_MAX)
        return false;
    *size = value.u;
    return true;
}

// The sizes that depend on arguments, or whose groups the shape could not count.
static bool apply_given_size(const Draft *draft, unsigned d) {
    const LaunchConstraints *constraints = draft->constraints;
    const LaunchSpec *spec = constraints->kernel->spec;
    Launch *launch = &draft->input->launch;
    const uint64_t count = launch->global_size[d] / launch->local_size[d];
    uint64_t *local = &launch->local_size[d];
    const bool is_local_given = constraints->local_size[d] || d < spec->local_rank;
    if (!constraints->local_size[d] && is_local_given && !size_from(spec->local_size[d], launch, local))
        return false;

    uint64_t global =
        constraints->given && constraints->given->global_size[d] ? constraints->given->global_size[d] : 0;
    if (!global && d < spec->global_rank && !size_from(spec->global_size[d], launch, &global))
        return false;
    if (global && !is_local_given && constraints->group_count[d] == 1)
        *local = global;
    while (global && !is_local_given && global % *local)
        --*local;
    launch->global_size[d] = global ? (global + *local - 1) / *local * *local : count * *local;
    return true;
}

static bool build_launch(const Draft *draft) {
    const Function *kernel = draft->constraints->kernel;
    choose_sizes(draft);
    for (unsigned i = 0; i < kernel->param_count; i++)
        choose_argument(draft, kernel->variables[i]);
    apply_arg_directives(draft);
    uint64_t group_size = 1;
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++) {
        if (!apply_given_size(draft, d))
            return false;
        group_size *= MIN(draft->input->launch.local_size[d], MAX_GROUP_SIZE + 1);
    }
    apply_arg_directives(draft); // They may speak of the sizes, as the sizes may of them.
    return group_size <= MAX_GROUP_SIZE;
}

static bool holds(const Draft *draft, const Expr *condition) {
    *draft->steps += STEPS_OF_CONDITION;
    Scalar value;
    return eval_in_launch(condition, &draft->input->launch, &value) && scalar_is_true(condition->type, value);
}

static unsigned count_unmet(const Draft *draft, const Expr **first) {
    unsigned count = 0;
    for (unsigned i = draft->conditions->len; i-- > 0;)
        if (!holds(draft, draft->conditions->pdata[i])) {
            *first = draft->conditions->pdata[i];
            count++;
        }
    return count;
}

// A number that a condition speaks of, and the knob that sets it: `value` = `unit` * the knob.
typedef struct {
    unsigned knob;
    double value, unit;
} Handle;

// What an unmet condition is made of.
typedef struct {
    const Draft *draft;
    GArray *handles; // Of Handle.
    GArray *numbers; // Of double: the values of its parts.
} Parts;

static void add_size_handles(Parts *parts, const Expr *call, double value) {
    const Launch *launch = &parts->draft->input->launch;
    const BuiltinOp op = call->builtin.builtin->op;
    Scalar d;
    if (call->builtin.count != 1 || !eval_in_launch(call->builtin.args[0], launch, &d) ||
        d.u >= MAX_DIMENSIONS)
        return;
    const uint64_t count = launch->global_size[d.u] / launch->local_size[d.u];
    const Handle by_count = {KNOB_GROUP_COUNT + (unsigned)d.u, value, value / (double)count};
    const Handle by_size = {KNOB_LOCAL_SIZE + (unsigned)d.u, value, value / (double)launch->local_size[d.u]};
    if (op == OP_GLOBAL_SIZE || op == OP_NUM_GROUPS)
        g_array_append_val(parts->handles, by_count);
    if (op == OP_GLOBAL_SIZE || op == OP_LOCAL_SIZE)
        g_array_append_val(parts->handles, by_size);
}

static bool collect_part(const Expr *expr, void *data) {
    Parts *parts = data;
    Scalar scalar;
    if (!type_is_number(expr->type) || !eval_in_launch(expr, &parts->draft->input->launch, &scalar))
        return true;
    const double value = eval_convert(expr->type, type_float(8), scalar).f;
    const Variable *root = expr->kind == EXPR_LOAD ? place_root(expr->operand) : NULL;
    g_array_append_val(parts->numbers, value);
    if (root && root->storage == STORAGE_PARAMETER)
        g_array_append_val(parts->handles, ((Handle){KNOB_PARAMETER + root->index, value, 1}));
    else if (expr->kind == EXPR_BUILTIN)
        add_size_handles(parts, expr, value);
    return true;
}

enum { COST_OF_UNMET = 2, COST_OF_RESETTING = 3 };

typedef struct {
    unsigned knob, cost;
    double value;
} Repair;

// The fewer conditions stay unmet the better; a knob that an earlier repair set is best left alone.
static void try_repair(const Draft *draft, const Expr *condition, Repair repair, Repair *best) {
    const Knob before = draft->knobs[repair.knob];
    const Expr *unmet = NULL;
    draft->knobs[repair.knob] = (Knob){true, repair.value};
    if (build_launch(draft) && holds(draft, condition)) {
        repair.cost = COST_OF_UNMET * count_unmet(draft, &unmet) + (before.is_set ? COST_OF_RESETTING : 0);
        *best = repair.cost < best->cost ? repair : *best;
    }
    draft->knobs[repair.knob] = before;
}

static void try_handle(const Draft *draft, const Expr *condition, const Handle *handle, double number,
                       Repair *best) {
    const double own = handle->value;
    const double multiple =
        number >= 1 && own < LARGEST_KNOB ? number * (double)(int64_t)(own / number + 1) : number;
    const double power_of_two =
        own >= 1 && own < LARGEST_KNOB ? (double)(1ULL << g_bit_storage((gulong)own)) : 2;
    const double values[] = {multiple,   power_of_two, number,       2 * number,           number + 1,
                             number - 1, number / 2,   own * number, own / MAX(number, 1), 2,
                             1};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        try_repair(draft, condition, (Repair){.knob = handle->knob, .value = values[i] / handle->unit}, best);
}

// Turns one knob so that `condition` holds, trying values near those of the condition's own parts.
static bool repair(const Draft *draft, const Expr *condition) {
    g_autoptr(GArray) handles = g_array_new(false, false, sizeof(Handle));
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(double));
    walk_expr(condition, &(Visitor){.expr = collect_part, .data = &(Parts){draft, handles, numbers}});
    Repair best = {.cost = UINT_MAX};
    for (unsigned h = 0; h < handles->len && best.cost; h++)
        for (unsigned n = 0; n < numbers->len && best.cost && *draft->steps < draft->last_step; n++)
            try_handle(draft, condition, &g_array_index(handles, Handle, h),
                       g_array_index(numbers, double, n), &best);
    if (best.cost == UINT_MAX)
        return false;
    draft->knobs[best.knob] = (Knob){true, best.value};
    return build_launch(draft);
}

static void add_conditions(GPtrArray *conditions, const Expr *expr) {
    if (expr->kind == EXPR_BINARY && expr->binary.op == BINARY_LOGICAL_AND) {
        add_conditions(conditions, expr->binary.lhs);
        add_conditions(conditions, expr->binary.rhs);
    } else {
        g_ptr_array_add(conditions, (void *)expr);
    }
}

bool plan_realize(Arena *arena, const LaunchConstraints *constraints, const LaunchPlan *plan, RunInput *input,
                  uint64_t *steps) {
    const Function *kernel = constraints->kernel;
    *input = (RunInput){.launch = {.dimensions = constraints->dimensions,
                                   .args = ARENA_ARRAY(arena, LaunchArg, kernel->param_count),
                                   .arg_count = kernel->param_count},
                        .data = {plan->data, plan->thresholds}};
    g_autoptr(GPtrArray) conditions = g_ptr_array_new();
    const Draft draft = {
        .constraints = constraints,
        .plan = plan,
        .input = input,
        .knobs = ARENA_ARRAY(arena, Knob, KNOB_PARAMETER + kernel->param_count),
        .values = ARENA_ARRAY(arena, uint8_t *, kernel->param_count),
        .conditions = conditions,
        .steps = steps,
        .last_step = *steps + MAX_STEPS_OF_REPAIRS,
    };
    *steps += STEPS_OF_PLAN * (1 + (uint64_t)kernel->spec->assumption_count);
    for (unsigned i = 0; i < kernel->param_count; i++) {
        if (kernel->variables[i]->type->size > MAX_ARGUMENT_BYTES)
            return false;
        draft.values[i] = arena_alloc(arena, kernel->variables[i]->type->size, 1);
    }
    for (unsigned i = 0; i < kernel->spec->assumption_count; i++)
        add_conditions(conditions, kernel->spec->assumptions[i].condition);
    if (!build_launch(&draft))
        return false;

    const Expr *unmet = NULL;
    for (unsigned round = 0; count_unmet(&draft, &unmet) > 0; round++)
        if (round == REPAIRS_PER_CONDITION * conditions->len || !repair(&draft, unmet))
            return false;
    return true;
}
