#include "runner/sweep/space.h"

#include "analyzer/ir/builtins.h"
#include "analyzer/ir/eval.h"
#include "analyzer/ir/walk.h"
#include "analyzer/kernel/launch_constraints.h"
#include "runner/data/contents.h"
#include "runner/data/sizes.h"

// Gives its number, or -1 if there is no room.
static int add_knob(Space *space, KnobKind kind, unsigned index, const Type *type, Scalar usual) {
    // Room is kept for the extents, which come last.
    const bool is_extent = kind == KNOB_ITEMS || kind == KNOB_GROUPS;
    if (space->knobs->len >= MAX_KNOBS - MAX_DIMENSIONS && !is_extent)
        return -1;
    const Knob knob = {kind, index, type, usual};
    g_array_append_val(space->knobs, knob);
    return (int)space->knobs->len - 1;
}

static int add_size_knob(Space *space, KnobKind kind, unsigned d, uint64_t usual) {
    return add_knob(space, kind, d, type_int(4, false), (Scalar){.u = usual});
}

static bool is_size_query(const Expr *expr, BuiltinOp op) {
    return expr->kind == EXPR_BUILTIN && expr->builtin.builtin->op == op;
}

static bool find_group_query(const Expr *expr, void *found) {
    *(bool *)found |= is_size_query(expr, OP_LOCAL_SIZE) || is_size_query(expr, OP_NUM_GROUPS);
    return true;
}

static bool assumes_groups(const LaunchSpec *spec) {
    bool found = false;
    for (unsigned i = 0; i < spec->assumption_count; i++)
        walk_expr(spec->assumptions[i].condition, &(Visitor){.expr = find_group_query, .data = &found});
    return found;
}

static uint64_t usual_local_size(const Space *space, const LaunchConstraints *constraints, unsigned d) {
    static const uint64_t usual[] = {64, 64, 8, 4}, largest[] = {1024, 1024, 32, 8};
    unsigned wide = 0;
    for (unsigned i = 0; i < constraints->dimensions; i++)
        wide += constraints->local_size[i] != 1;

    // A tile of 18 has a halo, and one of 17 is padded.
    const uint64_t tile = MIN(space->hints->axes[d].tile, largest[wide]);
    if (tile == 0)
        return usual[wide];
    return tile % 16 == 0 ? tile : (uint64_t)1 << g_bit_nth_msf(tile, -1);
}

// Whether the kernel turns away the work-items that rounding its global size up would add.
static bool is_guarded(const Space *space, unsigned d) {
    const Hints *hints = space->hints;
    const LaunchSpec *spec = space->kernel->spec;
    if (!hints->axes[d].guard || d >= spec->global_rank)
        return hints->axes[d].guard;
    Scalar limit, extent;
    return hints_eval(hints, hints->axes[d].guard, &hints->probe, &limit) &&
           eval_in_launch(spec->global_size[d], &hints->probe, &extent) && limit.u == extent.u;
}

static void plan_local_size(Space *space, const LaunchConstraints *constraints, unsigned d, bool narrow) {
    const Function *kernel = space->kernel;
    Axis *axis = &space->axes[d];
    *axis = (Axis){.fixed_local = 1, .local_knob = -1, .extent_knob = -1};
    if (kernel->required_local_size[d])
        axis->fixed_local = kernel->required_local_size[d];
    else if (kernel->spec->local_rank > 0)
        axis->local = d < kernel->spec->local_rank ? kernel->spec->local_size[d] : NULL;
    else if (constraints->local_size[d] > 1)
        axis->fixed_local = constraints->local_size[d];
    else if (constraints->local_size[d] == 0 && constraints->group_count[d] == 1 &&
             d < kernel->spec->global_rank)
        axis->local = kernel->spec->global_size[d];
    else if (constraints->local_size[d] == 0 && !narrow &&
             (space->hints->knows_groups || assumes_groups(kernel->spec) || is_guarded(space, d)))
        axis->local_knob = add_size_knob(space, KNOB_LOCAL_SIZE, d, usual_local_size(space, constraints, d));
}

// With no guard to go by, one work-item makes one element of a buffer, or of what an `ensure` speaks of.
static const Expr *evident_extent(const Space *space, unsigned d) {
    const LaunchSpec *spec = space->kernel->spec;
    const Variable *buffer = space->hints->axes[d].buffer;
    if (buffer)
        return kernel_arg_spec(space->kernel, buffer)->count;
    if (space->launch.dimensions > 1 || space->hints->knows_global_size || space->hints->knows_groups)
        return NULL;
    for (unsigned i = 0; i < spec->ensure_count; i++)
        if (spec->ensures[i].quantifier_count == 1 && spec->ensures[i].quantifiers[0].bound)
            return spec->ensures[i].quantifiers[0].bound;
    return NULL;
}

static bool find_launch_query(const Expr *expr, void *found) {
    *(bool *)found |= is_size_query(expr, OP_GLOBAL_SIZE) || is_size_query(expr, OP_NUM_GROUPS);
    return true;
}

static bool needs_global_size(const Expr *expr) {
    bool found = false;
    walk_expr(expr, &(Visitor){.expr = find_launch_query, .data = &found});
    return found;
}

// Whether an argument's value comes from the global size, which then cannot come from the arguments.
static bool arguments_follow_launch(const LaunchSpec *spec) {
    for (unsigned i = 0; i < spec->arg_count; i++)
        if (spec->args[i].kind == ARG_VALUE && needs_global_size(spec->args[i].value))
            return true;
    return false;
}

static void plan_extent(Space *space, const LaunchConstraints *constraints, unsigned d) {
    const LaunchSpec *spec = space->kernel->spec;
    const AxisHints *hints = &space->hints->axes[d];
    Axis *axis = &space->axes[d];
    axis->rounds_up = hints->item_limits->len + hints->group_limits->len > 0;
    if (spec->global_rank > 0) {
        axis->extent = d < spec->global_rank ? spec->global_size[d] : NULL;
        axis->rounds_up = !spec->is_global_size_exact && (axis->rounds_up || axis->local_knob < 0);
        return;
    }
    if (constraints->group_count[d] == 1)
        return;
    if (!arguments_follow_launch(spec)) {
        const Expr *evident = axis->rounds_up ? NULL : evident_extent(space, d);
        axis->uses_limits = axis->rounds_up;
        axis->extent = needs_global_size(evident) ? NULL : evident;
    }
    const bool is_narrow = axis->fixed_local == 1 && !axis->local && axis->local_knob < 0;
    if (!axis->uses_limits && !axis->extent)
        axis->extent_knob = add_size_knob(space, is_narrow ? KNOB_ITEMS : KNOB_GROUPS, d, 1);
}

static void plan_argument(Space *space, Arena *arena, const Variable *param) {
    if (!param_is_value(param))
        return;
    uint8_t *bytes = arena_alloc(arena, param->type->size, 1);
    space->values[param->index] = bytes;
    space->launch.args[param->index] = (LaunchArg){bytes, param->type->size};
    contents_fill_plain(param->type, param->index, bytes);
    if (type_is_number(param->type) && !kernel_arg_spec(space->kernel, param))
        add_knob(space, param->type->kind == TYPE_FLOAT ? KNOB_REAL : KNOB_INTEGER, param->index, param->type,
                 scalar_load(param->type, bytes));
}

// Dependencies

typedef struct {
    const Space *space;
    KnobSet knobs;
    GHashTable *seen; // Of Expr.
} Dependence;

static void depend_on_axis(Dependence *dependence, unsigned d, bool only_local);
static void depend_on(Dependence *dependence, const Expr *expr);

static void depend_on_param(Dependence *dependence, const Variable *param) {
    const ArgSpec *arg = kernel_arg_spec(dependence->space->kernel, param);
    if (arg && arg->kind == ARG_VALUE)
        depend_on(dependence, arg->value);
    for (unsigned k = 0; k < dependence->space->knobs->len; k++) {
        const Knob *knob = space_knob(dependence->space, k);
        if ((knob->kind == KNOB_INTEGER || knob->kind == KNOB_REAL) && knob->index == param->index)
            dependence->knobs |= (KnobSet)1 << k;
    }
}

static bool visit_dependence(const Expr *expr, void *data) {
    Dependence *dependence = data;
    if (!g_hash_table_add(dependence->seen, (void *)expr))
        return false;
    depend_on(dependence, hints_definition(dependence->space->hints, expr));
    if (expr->kind == EXPR_VARIABLE && expr->variable->storage == STORAGE_PARAMETER)
        depend_on_param(dependence, expr->variable);
    if (expr->kind == EXPR_BUILTIN && expr->builtin.builtin->kind == BUILTIN_WORK_ITEM &&
        expr->builtin.count == 1) {
        Scalar asked;
        const bool is_constant = eval_expr(expr->builtin.args[0], NULL, NULL, &asked);
        for (unsigned d = 0; d < dependence->space->launch.dimensions; d++)
            if (!is_constant || asked.u == d)
                depend_on_axis(dependence, d, is_size_query(expr, OP_LOCAL_SIZE));
    }
    return true;
}

static void depend_on(Dependence *dependence, const Expr *expr) {
    walk_expr(expr, &(Visitor){.expr = visit_dependence, .data = dependence});
}

static void depend_on_all(Dependence *dependence, const GPtrArray *exprs) {
    for (unsigned i = 0; i < exprs->len; i++)
        depend_on(dependence, exprs->pdata[i]);
}

static void depend_on_axis(Dependence *dependence, unsigned d, bool only_local) {
    const Axis *axis = &dependence->space->axes[d];
    depend_on(dependence, axis->local);
    dependence->knobs |= axis->local_knob < 0 ? 0 : (KnobSet)1 << axis->local_knob;
    if (only_local)
        return;
    depend_on(dependence, axis->extent);
    dependence->knobs |= axis->extent_knob < 0 ? 0 : (KnobSet)1 << axis->extent_knob;
    if (axis->uses_limits) {
        depend_on_all(dependence, dependence->space->hints->axes[d].item_limits);
        depend_on_all(dependence, dependence->space->hints->axes[d].group_limits);
    }
}

KnobSet space_axis_knobs(const Space *space, unsigned d) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Dependence dependence = {space, 0, seen};
    depend_on_axis(&dependence, d, false);
    return dependence.knobs;
}

// Conditions

static void add_condition(Space *space, ConditionKind kind, const Expr *expr, const char *text) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Dependence dependence = {space, 0, seen};
    depend_on(&dependence, expr);
    const Condition condition = {.kind = kind, .expr = expr, .knobs = dependence.knobs, .text = text};
    g_array_append_val(space->conditions, condition);
}

// The sides of `&&` are kept apart, so that each knob can be set without waiting for the others.
static void add_assumption(Space *space, const Expr *expr, const char *text) {
    if (expr->kind == EXPR_BINARY && expr->binary.op == BINARY_LOGICAL_AND) {
        add_assumption(space, expr->binary.lhs, text);
        add_assumption(space, expr->binary.rhs, text);
    } else {
        add_condition(space, CONDITION_ASSUMED, expr, text);
    }
}

static void add_conditions(Space *space, Arena *arena) {
    const LaunchSpec *spec = space->kernel->spec;
    for (unsigned i = 0; i < spec->assumption_count; i++)
        add_assumption(space, spec->assumptions[i].condition,
                       arena_printf(arena, "`%s` holds", spec->assumptions[i].text));
    for (unsigned d = 0; d < space->launch.dimensions; d++) {
        const Condition condition = {
            .kind = CONDITION_AXIS,
            .axis = d,
            .knobs = space_axis_knobs(space, d),
            .text = arena_printf(
                arena, "the global size is a positive multiple of the local size in dimension %u", d),
        };
        g_array_append_val(space->conditions, condition);
    }
    for (unsigned i = 0; i < spec->arg_count; i++)
        if (spec->args[i].count)
            add_condition(space, CONDITION_COUNT, spec->args[i].count,
                          arena_printf(arena, "'%s' has a positive length", spec->args[i].param->name));
}

Space *space_new(Arena *arena, const Function *kernel, bool narrow) {
    const LaunchConstraints *constraints = launch_constraints_infer(arena, kernel, NULL);
    Space *space = ARENA_NEW(arena, Space);
    *space = (Space){
        .kernel = kernel,
        .hints = hints_gather(arena, kernel),
        .knobs = arena_array(arena, sizeof(Knob)),
        .conditions = arena_array(arena, sizeof(Condition)),
        .values = ARENA_ARRAY(arena, uint8_t *, kernel->param_count),
        .launch = {.dimensions =
                       MAX(constraints->dimensions, MAX(kernel->spec->local_rank, kernel->spec->global_rank)),
                   .args = ARENA_ARRAY(arena, LaunchArg, kernel->param_count),
                   .arg_count = kernel->param_count},
    };
    for (unsigned d = 0; d < space->launch.dimensions; d++)
        plan_local_size(space, constraints, d, narrow);
    for (unsigned i = 0; i < kernel->param_count; i++)
        plan_argument(space, arena, kernel->variables[i]);
    for (unsigned d = 0; d < space->launch.dimensions; d++)
        plan_extent(space, constraints, d);
    add_conditions(space, arena);
    return space;
}

// Settings

// 0 unless it is known and positive.
static uint64_t eval_size(const Space *space, const Expr *expr) {
    Scalar value;
    if (!hints_eval(space->hints, expr, &space->launch, &value))
        return 0;
    value = eval_convert(expr->type, type_int(8, true), value);
    return MAX(value.i, 0);
}

static uint64_t largest_limit(const Space *space, const GPtrArray *limits) {
    uint64_t largest = 0;
    for (unsigned i = 0; i < limits->len; i++)
        largest = MAX(largest, eval_size(space, limits->pdata[i]));
    return largest;
}

// It leaves room for rounding up.
static uint64_t items_in(uint64_t groups, uint64_t local_size) {
    return MIN(size_times(groups, local_size), INT64_MAX);
}

static uint64_t axis_extent(const Space *space, unsigned d, const Scalar *setting) {
    const Axis *axis = &space->axes[d];
    const AxisHints *hints = &space->hints->axes[d];
    const uint64_t local = space->launch.local_size[d];
    if (axis->extent)
        return eval_size(space, axis->extent);
    if (axis->uses_limits && hints->item_limits->len > 0)
        return largest_limit(space, hints->item_limits);
    if (axis->uses_limits)
        return items_in(largest_limit(space, hints->group_limits), local);
    return axis->extent_knob < 0 ? local : items_in(setting[axis->extent_knob].u, local);
}

// Gives whether its sizes are known now.
static bool settle_axis(Space *space, unsigned d, const Scalar *setting) {
    const Axis *axis = &space->axes[d];
    const uint64_t local = axis->local             ? eval_size(space, axis->local)
                           : axis->local_knob >= 0 ? setting[axis->local_knob].u
                                                   : axis->fixed_local;
    space->launch.local_size[d] = local;
    const uint64_t extent = axis_extent(space, d, setting);
    // A local size may be made from the global one, which is then taken as it is.
    space->launch.global_size[d] = local ? (extent + local - 1) / local * local : extent;
    space->axis_is_sound[d] = local && extent && (axis->rounds_up || extent % local == 0);
    return local && extent;
}

// Gives whether its value is known now.
static bool settle_argument(Space *space, const ArgSpec *arg) {
    LaunchArg *slot = &space->launch.args[arg->param->index];
    uint8_t *storage = space->values[arg->param->index];
    if (!slot->value && eval_bytes_in_launch(arg->value, &space->launch, storage))
        slot->value = storage;
    return slot->value != NULL;
}

// Sizes and arguments may be made from each other in any order, so this goes round until no more is known.
static void settle(Space *space, const Scalar *setting) {
    const LaunchSpec *spec = space->kernel->spec;
    for (unsigned round = 0; round <= spec->arg_count + 2 * MAX_DIMENSIONS; round++) {
        bool is_settled = true;
        for (unsigned i = 0; i < spec->arg_count; i++)
            if (spec->args[i].kind == ARG_VALUE)
                is_settled &= settle_argument(space, &spec->args[i]);
        for (unsigned d = 0; d < space->launch.dimensions; d++)
            is_settled &= settle_axis(space, d, setting);
        if (is_settled)
            return;
    }
}

void space_apply(Space *space, const Scalar *setting) {
    const LaunchSpec *spec = space->kernel->spec;
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        space->launch.local_size[d] = space->launch.global_size[d] = d >= space->launch.dimensions;
    for (unsigned i = 0; i < spec->arg_count; i++)
        space->launch.args[spec->args[i].param->index].value = NULL;
    for (unsigned k = 0; k < space->knobs->len; k++) {
        const Knob *knob = space_knob(space, k);
        if (knob->kind == KNOB_INTEGER || knob->kind == KNOB_REAL)
            scalar_store(knob->type, setting[k], space->values[knob->index]);
    }
    settle(space, setting);
}

bool space_holds(const Space *space, const Condition *condition) {
    Scalar value;
    switch (condition->kind) {
    case CONDITION_ASSUMED:
        return eval_in_launch(condition->expr, &space->launch, &value) &&
               scalar_is_true(condition->expr->type, value);
    case CONDITION_COUNT:
        // An empty buffer is allowed where it is asked for, and never chosen.
        return eval_size(space, condition->expr) > 0 ||
               (!condition->knobs && eval_in_launch(condition->expr, &space->launch, &value) && value.u == 0);
    case CONDITION_AXIS:
        return space->axis_is_sound[condition->axis];
    }
    g_assert_not_reached();
}
