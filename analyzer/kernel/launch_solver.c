#include "analyzer/kernel/launch_solver.h"

#include "analyzer/ir/eval.h"
#include "analyzer/ir/walk.h"

#include <string.h>

// Variables and conditions

// How a condition asks for each kind of variable but an argument, which it names.
static const struct {
    BuiltinOp query;    // Gives the variable.
    BuiltinOp multiple; // Gives a multiple of it.
} queries[] = {
    [VARIABLE_GROUP_COUNT] = {OP_NUM_GROUPS, OP_GLOBAL_SIZE},
    [VARIABLE_LOCAL_SIZE] = {OP_LOCAL_SIZE, OP_GLOBAL_SIZE},
    [VARIABLE_OFFSET] = {OP_GLOBAL_OFFSET, OP_GLOBAL_OFFSET},
};

bool launch_variable_is_read(const LaunchVariable *variable, const Expr *expr, const Launch *launch) {
    if (variable->kind == VARIABLE_ARGUMENT) {
        const Variable *root = expr->kind == EXPR_LOAD ? place_root(expr->operand) : NULL;
        return root && root->storage == STORAGE_PARAMETER && root->index == variable->index;
    }
    if (expr->kind != EXPR_BUILTIN)
        return false;
    const BuiltinOp op = expr->builtin.builtin->op;
    if (variable->kind == VARIABLE_SUB_GROUP_SIZE)
        return variable->index == 0 && (op == OP_MAX_SUB_GROUP_SIZE || op == OP_NUM_SUB_GROUPS);
    if (expr->builtin.count != 1)
        return variable->kind == VARIABLE_LOCAL_SIZE && op == OP_NUM_SUB_GROUPS;
    Scalar dimension;
    return (op == queries[variable->kind].query || op == queries[variable->kind].multiple) &&
           eval_in_launch(expr->builtin.args[0], launch, &dimension) && dimension.u == variable->index;
}

double launch_variable_scale(const LaunchVariable *variable, const Expr *occurrence, const Launch *launch) {
    Scalar value;
    if (variable->kind == VARIABLE_ARGUMENT || variable->kind == VARIABLE_SUB_GROUP_SIZE ||
        variable->kind == VARIABLE_OFFSET || !eval_in_launch(occurrence, launch, &value))
        return 1;
    return (double)value.u /
           (double)eval_work_item(queries[variable->kind].query, launch, NULL, variable->index);
}

typedef struct {
    const Launch *launch;
    const GArray *variables;
    GArray *found;
} ConditionWalk;

static bool note_value(const Expr *expr, void *data) {
    const ConditionWalk *walk = data;
    Scalar value;
    if (type_is_number(expr->type) && eval_in_launch(expr, walk->launch, &value)) {
        const double number = eval_convert(expr->type, type_float(sizeof(double)), value).f;
        g_array_append_val(walk->found, number);
    }
    return true;
}

void launch_subexpression_values(const Expr *expr, const Launch *launch, GArray *values) {
    walk_expr(expr,
              &(Visitor){.expr = note_value, .data = &(ConditionWalk){.launch = launch, .found = values}});
}

static bool note_occurrences(const Expr *expr, void *data) {
    const ConditionWalk *walk = data;
    for (unsigned v = 0; v < walk->variables->len; v++)
        if (launch_variable_is_read(&g_array_index(walk->variables, LaunchVariable, v), expr, walk->launch))
            g_array_append_vals(walk->found, &(Occurrence){v, expr}, 1);
    return true;
}

// The sides of `&&` are kept apart, so that one variable can be set without waiting for the others.
static void add_conjuncts(Arena *arena, LaunchProblem *problem, const Expr *expr, const char *text) {
    if (expr->kind == EXPR_BINARY && expr->binary.op == BINARY_LOGICAL_AND) {
        add_conjuncts(arena, problem, expr->binary.lhs, text);
        add_conjuncts(arena, problem, expr->binary.rhs, text);
        return;
    }
    const LaunchCondition condition = {
        .expr = expr, .occurrences = arena_array(arena, sizeof(Occurrence)), .text = text};
    ConditionWalk walk = {problem->launch, problem->variables, condition.occurrences};
    walk_expr(expr, &(Visitor){.expr = note_occurrences, .data = &walk});
    g_array_append_val(problem->conditions, condition);
}

void launch_add_assumptions(Arena *arena, LaunchProblem *problem, const LaunchSpec *spec) {
    for (unsigned i = 0; i < spec->assumption_count; i++)
        add_conjuncts(arena, problem, spec->assumptions[i].condition,
                      arena_printf(arena, "`%s` holds", spec->assumptions[i].text));
}

static bool holds(LaunchProblem *problem, const LaunchCondition *condition) {
    problem->checks++;
    if (condition->holds)
        return condition->holds(problem, condition);
    Scalar value;
    return eval_in_launch(condition->expr, problem->launch, &value) &&
           scalar_is_true(condition->expr->type, value);
}

const LaunchCondition *launch_first_violated(LaunchProblem *problem) {
    for (unsigned i = 0; i < problem->conditions->len; i++)
        if (!holds(problem, launch_condition(problem, i)))
            return launch_condition(problem, i);
    return NULL;
}

// The search

// Moving a variable again tends to undo its last move, so that counts for more than one violated condition.
enum { COST_OF_VIOLATION = 2, COST_OF_MOVING_AGAIN = 3 };

typedef struct {
    LaunchProblem *problem;
    Scalar *assignment;
    bool *is_moved;
    unsigned stage;
    GPtrArray *conditions; // Of LaunchCondition: those of the stage.
} LocalSearch;

static bool apply(const LocalSearch *search) {
    return search->problem->apply(search->problem, search->assignment, search->is_moved);
}

static unsigned count_violated(const LocalSearch *search, const LaunchCondition **first) {
    unsigned count = 0;
    for (unsigned i = search->conditions->len; i-- > 0;)
        if (!holds(search->problem, search->conditions->pdata[i])) {
            *first = search->conditions->pdata[i];
            count++;
        }
    return count;
}

// UINT_MAX unless the move makes `violated` hold.
static unsigned cost_of_move(const LocalSearch *search, const LaunchCondition *violated, unsigned variable,
                             Scalar value) {
    const Scalar old_value = search->assignment[variable];
    const bool was_moved = search->is_moved[variable];
    search->assignment[variable] = value;
    search->is_moved[variable] = true;
    unsigned cost = UINT_MAX;
    const LaunchCondition *first;
    if (apply(search) && holds(search->problem, violated))
        cost = COST_OF_VIOLATION * count_violated(search, &first) + (was_moved ? COST_OF_MOVING_AGAIN : 0);
    search->assignment[variable] = old_value;
    search->is_moved[variable] = was_moved;
    return cost;
}

// Makes the cheapest move of one variable after which `violated` holds.
static bool repair(const LocalSearch *search, const LaunchCondition *violated) {
    const LaunchProblem *problem = search->problem;
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(Scalar));
    unsigned best_cost = UINT_MAX, best_variable = 0;
    Scalar best_value = {0};
    for (unsigned i = 0; i < violated->occurrences->len && best_cost && problem->checks < problem->max_checks;
         i++) {
        const Occurrence *occurrence = &g_array_index(violated->occurrences, Occurrence, i);
        const unsigned v = occurrence->variable;
        const LaunchVariable *variable = launch_variable(problem, v);
        if (variable->stage != search->stage || !apply(search))
            continue;
        g_array_set_size(values, 0);
        variable->candidates(&(LaunchConflict){problem, search->conditions, violated, variable,
                                               occurrence->expr, search->assignment[v]},
                             values);
        for (unsigned k = 0; k < values->len && best_cost && problem->checks < problem->max_checks; k++) {
            const Scalar value = g_array_index(values, Scalar, k);
            const unsigned cost = cost_of_move(search, violated, v, value);
            if (cost < best_cost) {
                best_cost = cost;
                best_variable = v;
                best_value = value;
            }
        }
    }
    if (best_cost == UINT_MAX)
        return false;
    search->assignment[best_variable] = best_value;
    search->is_moved[best_variable] = true;
    return apply(search);
}

static unsigned stage_of(const LaunchProblem *problem, const LaunchCondition *condition) {
    unsigned stage = 0;
    for (unsigned i = 0; i < condition->occurrences->len; i++) {
        const unsigned variable = g_array_index(condition->occurrences, Occurrence, i).variable;
        stage = MAX(stage, launch_variable(problem, variable)->stage);
    }
    return stage;
}

static bool solve_stages(LaunchProblem *problem, Scalar *assignment, unsigned first, unsigned last) {
    const unsigned count = problem->variables->len;
    g_autofree Scalar *trial = g_new(Scalar, count + 1);
    g_autofree bool *is_moved = g_new0(bool, count + 1);
    g_autoptr(GPtrArray) conditions = g_ptr_array_new();
    memcpy(trial, assignment, count * sizeof(Scalar));
    LocalSearch search = {problem, trial, is_moved, first, conditions};
    if (!apply(&search))
        return false;

    for (; search.stage <= last; search.stage++) {
        g_ptr_array_set_size(conditions, 0);
        for (unsigned i = 0; i < problem->conditions->len; i++)
            if (stage_of(problem, launch_condition(problem, i)) == search.stage)
                g_ptr_array_add(conditions, launch_condition(problem, i));

        const LaunchCondition *violated = NULL;
        for (unsigned moves = 0; count_violated(&search, &violated) > 0; moves++)
            if (moves == problem->max_moves || !repair(&search, violated))
                return false;
    }
    memcpy(assignment, trial, count * sizeof(Scalar));
    return true;
}

bool launch_solve(LaunchProblem *problem, Scalar *assignment) {
    unsigned last = 0;
    for (unsigned v = 0; v < problem->variables->len; v++)
        last = MAX(last, launch_variable(problem, v)->stage);
    return solve_stages(problem, assignment, 0, last);
}

bool launch_solve_stage(LaunchProblem *problem, Scalar *assignment, unsigned stage) {
    return solve_stages(problem, assignment, stage, stage);
}
