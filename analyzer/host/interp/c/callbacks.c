// Tells, from its text, a callback that only reports from one that may set a flag or wake a thread.
#include "analyzer/host/interp/c/opencl.h"

#include "analyzer/ir/walk.h"

// A logging helper or two deep. It also ends recursion.
enum { MAX_HELPER_DEPTH = 3 };

typedef struct {
    const Machine *machine;
    unsigned depth;
    bool is_inert;
} InertScan;

static bool function_is_inert(const Machine *machine, const Function *function, unsigned depth);

static bool only_reports(const Function *function) {
    static const char *const names[] = {
        "printf", "fprintf", "puts",  "fputs",         "putchar",         "fflush",
        "perror", "exit",    "abort", "__assert_fail", "std::operator<<", "std::basic_ostream::operator<<",
        NULL};
    return !function->loc.source && g_strv_contains(names, function->name);
}

static bool is_own_variable(const Expr *place) {
    const Variable *root = place_root(place);
    return root && root->storage != STORAGE_STATIC;
}

// A query that is not given the address of one of the callback's own variables stores elsewhere.
static bool is_private_query(const Expr *call) {
    const ApiCall *row = api_find(call->call.function->name);
    if (!row || row->action != API_QUERY || call->call.count != api_param_count(row))
        return false;
    for (unsigned i = 0; i < call->call.count; i++) {
        const Expr *arg = expr_without_casts(call->call.args[i]);
        const bool is_output =
            row->params[i] == ROLE_HOST_OUT || row->params[i] == ROLE_OUT || row->params[i] == ROLE_ITEMS_OUT;
        if (is_output && arg->kind != EXPR_CONST &&
            !(arg->kind == EXPR_ADDRESS && is_own_variable(arg->operand)))
            return false;
    }
    return true;
}

static bool scan_expr(const Expr *expr, void *data) {
    InertScan *scan = data;
    if (expr->kind == EXPR_ASSIGN)
        scan->is_inert &= is_own_variable(expr->assign.target);
    else if (expr->kind == EXPR_CALL)
        scan->is_inert &=
            expr->call.function && (only_reports(expr->call.function) || is_private_query(expr) ||
                                    function_is_inert(scan->machine, expr->call.function, scan->depth + 1));
    else
        scan->is_inert &= expr->kind != EXPR_OPAQUE;
    return scan->is_inert;
}

static bool scan_stmt(const Stmt *stmt, void *data) {
    InertScan *scan = data;
    scan->is_inert &= stmt->kind != STMT_OPAQUE;
    return scan->is_inert;
}

static bool function_is_inert(const Machine *machine, const Function *function, unsigned depth) {
    function = linker_function(machine->linker, function);
    InertScan scan = {machine, depth, function->body && !function->has_errors && depth <= MAX_HELPER_DEPTH};
    if (scan.is_inert)
        walk_stmt(function->body, &(Visitor){.stmt = scan_stmt, .expr = scan_expr, .data = &scan});
    return scan.is_inert;
}

bool callback_is_inert(const Machine *machine, Value callback) {
    return callback.kind == VALUE_FUNCTION && function_is_inert(machine, callback.function, 0);
}
