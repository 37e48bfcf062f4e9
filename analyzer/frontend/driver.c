#include "analyzer/frontend/driver.h"

#include "analyzer/ir/diagnostic.h"
#include "analyzer/ir/eval.h"
#include "analyzer/ir/version.h"
#include "analyzer/ir/walk.h"

typedef struct {
    Arena *arena;
    Unit *unit;
    GHashTable *reached; // Of Function.
    GPtrArray *pending;  // Those of them whose bodies have yet to be read.
    Visitor visitor;
} ProgramLinker;

// A program may declare a vendor's built-in or intrinsic itself, and the driver's library then has it.
static bool may_be_drivers(const Function *function) {
    const Loc extent = function->extent;
    if (!function->loc.source || !extent.source)
        return true;
    size_t length = 0;
    const char *line = source_line_text(extent.source, source_line_at(extent.source, extent.begin), &length);
    const char *start = extent.source->text + extent.begin;
    g_autofree char *declaration = g_strndup(line, start - line + strcspn(start, ";"));
    return g_regex_match_simple("^(_|(amd|arm|intel|nv|qcom|img|llvm|get|sub_group|work_group)_|printf$)",
                                function->name, G_REGEX_RAW, 0) ||
           g_regex_match_simple("asm|(?i)overload|ovld", declaration, G_REGEX_RAW, 0);
}

static bool link_call(const Expr *expr, void *data) {
    ProgramLinker *linker = data;
    const Function *callee = expr->kind == EXPR_CALL ? expr->call.function : NULL;
    if (!callee || !g_hash_table_add(linker->reached, (Function *)callee))
        return true;
    if (callee->body) {
        g_ptr_array_add(linker->pending, (Function *)callee);
    } else if (!may_be_drivers(callee) && expr->loc.source) {
        Diagnostic *error = ARENA_NEW(linker->arena, Diagnostic);
        *error = (Diagnostic){
            .kind = DIAGNOSTIC_ERROR,
            .loc = expr->loc,
            .message =
                arena_printf(linker->arena, "'%s' is called but never defined, so the program does not link",
                             callee->name),
            .help = "give the program the source that defines it, or use clCompileProgram and clLinkProgram",
            .notes = arena_array(linker->arena, sizeof(DiagnosticNote)),
        };
        g_array_append_val(error->notes, ((DiagnosticNote){callee->loc, "it is declared here"}));
        g_ptr_array_add(linker->unit->diagnostics, error);
    }
    return true;
}

// No code is made for the arm that a constant condition rules out.
static bool link_statement(const Stmt *stmt, void *data) {
    ProgramLinker *linker = data;
    Scalar value;
    if (stmt->kind != STMT_IF || !eval_expr(stmt->branch.condition, NULL, NULL, &value))
        return true;
    walk_stmt(scalar_is_true(stmt->branch.condition->type, value) ? stmt->branch.then
                                                                  : stmt->branch.otherwise,
              &linker->visitor);
    return false;
}

void driver_link(Arena *arena, Unit *unit) {
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    ProgramLinker linker = {arena, unit, reached, pending, {link_statement, link_call, &linker}};
    g_ptr_array_extend(pending, unit->kernels, NULL, NULL);
    for (unsigned i = 0; i < pending->len; i++)
        walk_stmt(((const Function *)pending->pdata[i])->body, &linker.visitor);
}

void driver_suggest_version(Arena *arena, Unit *unit, unsigned version) {
    for (unsigned i = 0; i < unit->diagnostics->len; i++) {
        Diagnostic *diagnostic = unit->diagnostics->pdata[i];
        if (diagnostic->kind == DIAGNOSTIC_WARNING)
            continue;
        diagnostic->help = arena_printf(
            arena,
            "%s%sthe host gives no -cl-std, so this is built as OpenCL C 1.2; it compiles with -cl-std=%s",
            diagnostic->help ? diagnostic->help : "", diagnostic->help ? "; " : "",
            opencl_version_name(version));
        return;
    }
}
