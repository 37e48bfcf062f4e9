#include "analyzer/kernel/prover/model.h"

#include "analyzer/kernel/prover/logic/search.h"

// With the sizes fixed, a query that has a model is nearly linear and soon gives it up.
enum { MODEL_STEPS = 20000 };

// The value of a leaf of one work-item in the problem's solution, or `fallback`.
static int64_t leaf_value(const Problem *problem, SymbolKind kind, unsigned tag, bool is_mirrored,
                          int64_t fallback) {
    for (unsigned i = 0; i < problem->column_count; i++) {
        const Symbol *symbol = problem->columns[i]->factors[0];
        if (problem->columns[i]->degree == 1 && symbol->kind == kind && symbol->tag == tag &&
            symbol->is_mirrored == is_mirrored)
            return problem->values[i];
    }
    return fallback;
}

// Fixed local sizes make the global ids linear. Arguments of 0 or less would only give faults that no host
// has.
static const Cond *in_plain_launch(Logic *logic, const Cond *cond,
                                   const uint32_t local_size[MAX_DIMENSIONS]) {
    g_autoptr(SymbolSet) used = symbol_set_new();
    g_autoptr(Rewrite) sizes = rewrite_new(logic);
    symbol_set_add_cond(used, cond);
    for (unsigned i = 0; i < used->symbols->len; i++) {
        const Symbol *symbol = used->symbols->pdata[i];
        if (symbol->kind == SYMBOL_LOCAL_SIZE)
            rewrite_bind(sizes, symbol, term_constant(logic, local_size[symbol->tag]));
        else if (symbol->kind == SYMBOL_PARAMETER)
            cond = cond_and(logic, cond, cond_lt(logic, term_constant(logic, 0), symbol->term));
    }
    return rewrite_cond(sizes, cond);
}

// Returns false if the ids are beyond any launch.
static bool read_dimension(const Problem *problem, const Query *query, const Geometry *geometry, unsigned d,
                           LaunchModel *model) {
    const int64_t size = (int64_t)model->local_size[d];
    int64_t count = MAX(leaf_value(problem, SYMBOL_GROUP_COUNT, d, false, 1),
                        leaf_value(problem, SYMBOL_GLOBAL_SIZE, d, false, 1) / size);
    for (unsigned i = 0; i < 2; i++) {
        const bool has_own_group = i == 1 && query->kind == QUERY_RACE_BETWEEN_GROUPS;
        const int64_t global = leaf_value(problem, SYMBOL_GLOBAL_ID, d, i == 1, 0);
        const int64_t local = geometry->is_flat ? global : leaf_value(problem, SYMBOL_LOCAL_ID, d, i == 1, 0);
        const int64_t group =
            geometry->is_flat ? global / size : leaf_value(problem, SYMBOL_GROUP_ID, d, has_own_group, 0);
        if (local < 0 || group < 0 || group >= INT32_MAX / size)
            return false;
        model->items[i].local_id[d] = (uint32_t)(local % size);
        model->items[i].group_id[d] = (uint32_t)group;
        count = MAX(count, group + 1);
    }
    model->group_count[d] = (uint64_t)count;
    return count <= INT32_MAX / size;
}

const LaunchModel *query_model(Arena *arena, QueryContext *context, const Query *query, unsigned param_count,
                               const uint32_t local_size[MAX_DIMENSIONS]) {
    Logic *logic = context->logic;
    const Cond *cond = query_within_launch(context, cond_and(logic, query->violation, query->reachable));
    g_auto(Problem) problem;
    problem_init(&problem, logic);
    problem_add(&problem, in_plain_launch(logic, cond, local_size));
    g_autoptr(LinearSystem) system = linear_new();
    uint64_t steps = 0;
    if (problem.is_too_large ||
        search_problem(&(SearchContext){&problem, system, &steps, MODEL_STEPS}) != ANSWER_SAT)
        return NULL;

    LaunchModel *model = ARENA_NEW(arena, LaunchModel);
    const Geometry *geometry = &context->trace->geometry;
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++) {
        const Term *size = geometry->local_size[d];
        model->local_size[d] = term_is_constant(size) ? (uint64_t)size->constant : local_size[d];
        if (!read_dimension(&problem, query, geometry, d, model))
            return NULL;
    }
    model->arguments = arena_alloc(arena, param_count, sizeof *model->arguments);
    for (unsigned i = 0; i < problem.column_count; i++) {
        const Symbol *symbol = problem.columns[i]->factors[0];
        if (problem.columns[i]->degree == 1 && symbol->kind == SYMBOL_PARAMETER)
            model->arguments[symbol->tag / MAX_LANES][symbol->tag % MAX_LANES] = problem.values[i];
    }
    return model;
}
