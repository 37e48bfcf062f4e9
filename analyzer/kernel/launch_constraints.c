#include "analyzer/kernel/launch_constraints.h"

#include "analyzer/ir/builtins.h"
#include "analyzer/ir/eval.h"
#include "analyzer/ir/launch_spec.h"
#include "analyzer/ir/walk.h"

enum { EVERY_DIMENSION = (1 << MAX_DIMENSIONS) - 1 };

// What a kernel asks about its launch. Each number is a set of dimensions.
typedef struct {
    unsigned local_id, global_id, group_id, local_size, global_size, group_count;
    bool linear_local_id, uses_local_memory;
    GHashTable *seen;   // Of Function.
    GHashTable *unused; // Of Variable: those that hold a local id, until they are first used.
} Queries;

static void survey_function(const Function *function, Queries *queries);

static unsigned asked_dimensions(const Expr *call) {
    Scalar dimension;
    if (call->builtin.count == 0)
        return 1;
    if (!eval_expr(call->builtin.args[0], NULL, NULL, &dimension))
        return EVERY_DIMENSION;
    return dimension.u < MAX_DIMENSIONS ? 1U << dimension.u : 0;
}

static void survey_builtin(const Expr *call, Queries *queries) {
    const struct {
        BuiltinOp op;
        unsigned *dimensions;
    } askers[] = {
        {OP_LOCAL_ID, &queries->local_id},           {OP_LOCAL_LINEAR_ID, &queries->local_id},
        {OP_SUB_GROUP_LOCAL_ID, &queries->local_id}, {OP_SUB_GROUP_ID, &queries->local_id},
        {OP_GLOBAL_ID, &queries->global_id},         {OP_GLOBAL_LINEAR_ID, &queries->global_id},
        {OP_GROUP_ID, &queries->group_id},           {OP_LOCAL_SIZE, &queries->local_size},
        {OP_GLOBAL_SIZE, &queries->global_size},     {OP_NUM_GROUPS, &queries->group_count},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(askers); i++)
        if (askers[i].op == call->builtin.builtin->op)
            *askers[i].dimensions |= asked_dimensions(call);
    queries->linear_local_id |= call->builtin.builtin->op == OP_LOCAL_LINEAR_ID;
}

static bool survey_expr(const Expr *expr, void *data);

static void survey_variable(const Variable *variable, Queries *queries) {
    const Type *type = variable->type;
    queries->uses_local_memory |=
        variable->space == SPACE_LOCAL || (type->kind == TYPE_POINTER && type->space == SPACE_LOCAL);
    if (g_hash_table_remove(queries->unused, variable))
        walk_expr(variable->init, &(Visitor){.expr = survey_expr, .data = queries});
}

static bool survey_expr(const Expr *expr, void *data) {
    Queries *queries = data;
    if (expr->kind == EXPR_BUILTIN)
        survey_builtin(expr, queries);
    else if (expr->kind == EXPR_CALL && expr->call.function)
        survey_function(expr->call.function, queries);
    else if (expr->kind == EXPR_VARIABLE)
        survey_variable(expr->variable, queries);
    return true;
}

// Kernels often open by naming every id, needed or not. A local id that is only named says nothing.
static bool survey_stmt(const Stmt *stmt, void *data) {
    Queries *queries = data;
    const Expr *init = stmt->kind == STMT_DECLARE ? stmt->variable->init : NULL;
    while (init && init->kind == EXPR_CAST)
        init = init->operand;
    const bool names_id = init && init->kind == EXPR_BUILTIN && init->builtin.builtin->op == OP_LOCAL_ID;
    if (names_id)
        g_hash_table_add(queries->unused, (void *)stmt->variable);
    return !names_id;
}

static void survey_function(const Function *function, Queries *queries) {
    if (g_hash_table_add(queries->seen, (void *)function))
        walk_stmt(function->body, &(Visitor){.stmt = survey_stmt, .expr = survey_expr, .data = queries});
}

// The sizes that `assume` lines speak of. Assuming a value for one of these could contradict them.
static Queries survey_assumptions(const LaunchSpec *spec, const Queries *code) {
    Queries queries = {.seen = code->seen, .unused = code->unused};
    for (unsigned i = 0; i < spec->assumption_count; i++)
        walk_expr(spec->assumptions[i].condition, &(Visitor){.expr = survey_expr, .data = &queries});
    return queries;
}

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

static void shape_dimension(LaunchConstraints *constraints, unsigned d, const Queries *code,
                            const Queries *assume, Assumed *assumed) {
    const unsigned bit = 1U << d;
    const unsigned placed = code->global_id | code->group_id;
    const unsigned wide = code->local_id && !code->linear_local_id ? code->local_id : code->local_id | placed;
    const GivenSize local = given_local_size(constraints, d);
    const GivenSize global = given_global_size(constraints, d);

    constraints->local_size[d] = global.value == 1 && !local.is_given ? 1 : local.value;
    const bool is_local_free = !local.is_given && global.value != 1 && !(assume->local_size & bit);
    if (is_local_free && !(wide & bit)) {
        constraints->local_size[d] = 1;
        assumed->narrow |= bit;
    }
    const bool is_count_free = (!global.is_given || constraints->local_size[d] == 0) &&
                               !(global.is_given && local.is_given) &&
                               !((assume->group_count | assume->global_size) & bit);
    if (constraints->local_size[d] && global.value) {
        constraints->group_count[d] =
            (global.value + constraints->local_size[d] - 1) / constraints->local_size[d];
    } else if (is_count_free && !(placed & bit)) {
        constraints->group_count[d] = 1;
        constraints->local_size[d] = constraints->local_size[d] ? constraints->local_size[d] : global.value;
        assumed->single |= bit;
    }

    const bool knows_groups = code->local_id || code->local_size || code->uses_local_memory;
    constraints->wants_wide_group[d] = constraints->local_size[d] != 1 && (wide & bit);
    constraints->wants_several_groups[d] =
        constraints->group_count[d] != 1 && (placed & bit) && (!knows_groups || (code->group_id & bit));
    if (((code->local_id | placed) & bit) || constraints->local_size[d] != 1 ||
        constraints->group_count[d] != 1)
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

const LaunchConstraints *launch_constraints_infer(Arena *arena, const Function *kernel, const Launch *given) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) unused = g_hash_table_new(NULL, NULL);
    Queries code = {.seen = seen, .unused = unused};
    survey_function(kernel, &code);
    const Queries assume = survey_assumptions(kernel->spec, &code);

    LaunchConstraints *constraints = ARENA_NEW(arena, LaunchConstraints);
    *constraints = (LaunchConstraints){.kernel = kernel, .given = given, .dimensions = 1};
    Assumed assumed = {0};
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        shape_dimension(constraints, d, &code, &assume, &assumed);
    constraints->assumed = describe_assumed(arena, constraints, assumed);
    return constraints;
}

const LaunchArg *launch_given_argument(const LaunchConstraints *constraints, unsigned param) {
    static const LaunchArg unknown;
    return constraints->given && param < constraints->given->arg_count ? &constraints->given->args[param]
                                                                       : &unknown;
}
