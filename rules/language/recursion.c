#include "analyzer/ir/summary.h"
#include "rules/language/finding.h"

// A depth-first search of the calls. One that leads back to a function on the path closes a cycle.
typedef struct {
    RuleContext *ctx;
    GPtrArray *path;     // Of Expr: the calls that led to the function in hand.
    GHashTable *depths;  // From a function on the path to one more than the number of calls that led to it.
    GHashTable *visited; // Of Function.
    GHashTable *cycles;  // From a function to the Finding of a cycle that holds it.
} CycleSearch;

static void report_cycle(CycleSearch *search, const Expr *closing, unsigned first_call) {
    RuleContext *ctx = search->ctx;
    const Function *start = closing->call.function;
    Finding *finding = g_hash_table_lookup(search->cycles, start);
    if (finding) {
        rule_relate(ctx, finding, closing->loc, "'%s' is called again here", start->name);
    } else {
        g_autoptr(GString) chain = g_string_new(NULL);
        for (unsigned i = first_call; i < search->path->len; i++)
            g_string_append_printf(chain, "%s '%s'", i == first_call ? " through" : ",",
                                   ((const Expr *)search->path->pdata[i])->call.function->name);
        finding = rule_report(ctx, closing->loc, "'%s' calls itself%s, and OpenCL C allows no recursion",
                              start->name, chain->str);
        rule_relate_macro(ctx, finding, closing);
        rule_help(ctx, finding, "write it as a loop, with an array of fixed length if it needs a stack");
        g_hash_table_insert(search->cycles, (void *)start, finding);
    }
    for (unsigned i = first_call; i < search->path->len; i++) {
        const Expr *call = search->path->pdata[i];
        if (g_hash_table_insert(search->cycles, (void *)call->call.function, finding))
            rule_relate(ctx, finding, call->loc, "'%s' is called here", call->call.function->name);
    }
}

static void search_function(CycleSearch *search, const Function *function) {
    if (!function->summary->is_recursive || !g_hash_table_add(search->visited, (void *)function))
        return;
    const Function *kernel = search->ctx->kernel;
    enter_function(search->ctx, function);
    g_hash_table_insert(search->depths, (void *)function, GUINT_TO_POINTER(search->path->len + 1));
    for (unsigned i = 0; i < function->summary->calls->len; i++) {
        const Expr *call = function->summary->calls->pdata[i];
        const unsigned depth = GPOINTER_TO_UINT(g_hash_table_lookup(search->depths, call->call.function));
        if (depth) {
            report_cycle(search, call, depth - 1);
        } else {
            g_ptr_array_add(search->path, (void *)call);
            search_function(search, call->call.function);
            g_ptr_array_remove_index(search->path, search->path->len - 1);
        }
    }
    g_hash_table_remove(search->depths, function);
    enter_function(search->ctx, kernel);
}

static void check(RuleContext *ctx, const Unit *unit) {
    CycleSearch search = {
        .ctx = ctx,
        .path = arena_ptr_array(ctx->arena),
        .depths = arena_hash_table(ctx->arena, NULL, NULL),
        .visited = arena_hash_table(ctx->arena, NULL, NULL),
        .cycles = arena_hash_table(ctx->arena, NULL, NULL),
    };
    for (unsigned i = 0; i < unit->functions->len; i++)
        search_function(&search, unit->functions->pdata[i]);
}

const Rule rule_recursion = {
    .id = "recursion",
    .severity = SEVERITY_ERROR,
    .check_unit = check,
    .summary = "a function calls itself, directly or through others",
    .explanation = "OpenCL C allows no recursion, since many devices have no call stack. Some compilers "
                   "let it pass, and then fail to link, hang or give wrong results. Write it as a loop, "
                   "with an array of fixed length if it needs a stack.",
    .bad = "uint gcd(uint a, uint b) { return b == 0 ? a : gcd(b, a % b); }\n"
           "kernel void reduce(global uint *data, uint n) {\n"
           "    data[get_global_id(0)] = gcd(data[get_global_id(0)], n);\n"
           "}\n",
    .good = "uint gcd(uint a, uint b) {\n"
            "    while (b != 0) { const uint rest = a % b; a = b; b = rest; }\n"
            "    return a;\n"
            "}\n"
            "kernel void reduce(global uint *data, uint n) {\n"
            "    data[get_global_id(0)] = gcd(data[get_global_id(0)], n);\n"
            "}\n",
};
