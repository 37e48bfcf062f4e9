#include "analyzer/ir/dump.h"

#include "analyzer/ir/launch_spec.h"

#include <inttypes.h>

enum { INDENT = 2 };

// As the depth of a statement: it is inside an expression, and stays on that line.
enum { INLINE = -1 };

static const char *const unary_names[] = {
    [UNARY_NEGATE] = "neg", [UNARY_COMPLEMENT] = "compl", [UNARY_NOT] = "not"};

static const char *const binary_names[] = {
    [BINARY_ADD] = "add",
    [BINARY_SUB] = "sub",
    [BINARY_MUL] = "mul",
    [BINARY_DIV] = "div",
    [BINARY_REM] = "rem",
    [BINARY_SHL] = "shl",
    [BINARY_SHR] = "shr",
    [BINARY_AND] = "and",
    [BINARY_OR] = "or",
    [BINARY_XOR] = "xor",
    [BINARY_EQ] = "eq",
    [BINARY_NE] = "ne",
    [BINARY_LT] = "lt",
    [BINARY_LE] = "le",
    [BINARY_GT] = "gt",
    [BINARY_GE] = "ge",
    [BINARY_LOGICAL_AND] = "both",
    [BINARY_LOGICAL_OR] = "either",
};

static void put_expr(GString *out, const Expr *expr);
static void put_stmt(GString *out, const Stmt *stmt, int depth);

static void put_type(GString *out, const Type *type) {
    static const char *const accesses[] = {
        [IMAGE_READ_ONLY] = "ro", [IMAGE_WRITE_ONLY] = "wo", [IMAGE_READ_WRITE] = "rw"};
    switch (type->kind) {
    case TYPE_VOID:
        g_string_append(out, "void");
        break;
    case TYPE_BOOL:
        g_string_append(out, "bool");
        break;
    case TYPE_INT:
        g_string_append_printf(out, "%s%c%" PRIu64, type->is_atomic ? "atomic_" : "",
                               type->is_signed ? 'i' : 'u', type->size * CHAR_BIT);
        break;
    case TYPE_FLOAT:
        g_string_append_printf(out, "%sf%" PRIu64, type->is_atomic ? "atomic_" : "", type->size * CHAR_BIT);
        break;
    case TYPE_VECTOR:
        put_type(out, type->element);
        g_string_append_printf(out, "x%" PRIu64, type->count);
        break;
    case TYPE_POINTER:
        put_type(out, type->element);
        g_string_append_printf(out, "*%s",
                               type->space == SPACE_PRIVATE ? "" : address_space_name(type->space));
        break;
    case TYPE_ARRAY:
        g_string_append_printf(out, "[%" PRIu64 "]", type->count);
        put_type(out, type->element);
        break;
    case TYPE_RECORD:
        g_string_append(out, *type->record->name ? type->record->name : "{...}");
        break;
    case TYPE_IMAGE:
        g_string_append_printf(out, "%s.%s", type->image_name, accesses[type->access]);
        break;
    case TYPE_SAMPLER:
        g_string_append(out, "sampler");
        break;
    case TYPE_EVENT:
        g_string_append(out, "event");
        break;
    case TYPE_OPAQUE:
        g_string_append_printf(out, "`%s`", type->spelling);
        break;
    }
}

// Starts `(name.type`. The type may be NULL.
static void open_form(GString *out, const char *name, const Type *type) {
    g_string_append_printf(out, "(%s%s", name, type ? "." : "");
    if (type)
        put_type(out, type);
}

static void close_form(GString *out, const Expr *const *operands, size_t count) {
    for (size_t i = 0; i < count; i++) {
        g_string_append_c(out, ' ');
        put_expr(out, operands[i]);
    }
    g_string_append_c(out, ')');
}

static void put_form(GString *out, const char *name, const Type *type, const Expr *const *operands,
                     size_t count) {
    open_form(out, name, type);
    close_form(out, operands, count);
}

static void put_pair(GString *out, const char *name, const Type *type, const Expr *first,
                     const Expr *second) {
    put_form(out, name, type, (const Expr *[]){first, second}, 2);
}

// An `int` is written bare.
static void put_constant(GString *out, const Type *type, Scalar value) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (type->kind == TYPE_FLOAT)
        g_string_append(out, g_ascii_formatd(digits, sizeof digits,
                                             type->size < sizeof(double) ? "%.9g" : "%.17g", value.f));
    else if (type->is_signed)
        g_string_append_printf(out, "%" PRId64, value.i);
    else
        g_string_append_printf(out, "%" PRIu64, value.u);
    if (!type_equal(type, type_int(sizeof(int32_t), true))) {
        g_string_append_c(out, ':');
        put_type(out, type);
    }
}

static void put_string(GString *out, const Expr *expr) {
    g_string_append_c(out, '"');
    for (size_t i = 0; i < expr->string.length; i++) {
        const char byte[] = {expr->string.bytes[i], '\0'};
        g_autofree char *escaped = g_strescape(byte, NULL);
        g_string_append(out, byte[0] ? escaped : "\\000");
    }
    g_string_append_c(out, '"');
}

static void put_swizzle(GString *out, const Expr *expr) {
    put_expr(out, expr->swizzle.base);
    g_string_append(out, ".s");
    for (unsigned i = 0; i < type_lane_count(expr->type); i++)
        g_string_append_printf(out, "%x", expr->swizzle.lanes[i]);
}

static void put_assign(GString *out, const Expr *expr) {
    if (!expr->assign.is_update) {
        put_pair(out, "set", NULL, expr->assign.target, expr->assign.value);
        return;
    }
    g_autofree char *name =
        g_strconcat(expr->assign.yields_old_value ? "post-" : "set-", binary_names[expr->assign.op], NULL);
    put_pair(out, name, expr->assign.operation_type, expr->assign.target, expr->assign.value);
}

static void put_call(GString *out, const Expr *expr) {
    g_string_append(out, "(call ");
    if (expr->call.function)
        g_string_append(out, expr->call.function->name);
    else
        put_expr(out, expr->call.pointer);
    close_form(out, expr->call.args, expr->call.count);
}

static void put_fold(GString *out, const Expr *expr) {
    open_form(out, fold_op_name(expr->fold.op), expr->type);
    if (expr->fold.counter) {
        g_string_append_printf(out, " %s < ", expr->fold.counter->name);
        put_expr(out, expr->fold.bound);
    }
    close_form(out, &expr->fold.term, 1);
}

static void put_expr(GString *out, const Expr *expr) {
    if (!expr) {
        g_string_append_c(out, '_');
        return;
    }
    switch (expr->kind) {
    case EXPR_VARIABLE:
        g_string_append(out, expr->variable->name);
        break;
    case EXPR_DEREF:
        put_form(out, "deref", NULL, &expr->operand, 1);
        break;
    case EXPR_INDEX:
        put_pair(out, "index", NULL, expr->index.base, expr->index.index);
        break;
    case EXPR_FIELD:
        put_expr(out, expr->field.base);
        g_string_append_printf(out, ".%s", *expr->field.field->name ? expr->field.field->name : "_");
        break;
    case EXPR_SWIZZLE:
        put_swizzle(out, expr);
        break;
    case EXPR_STRING:
        put_string(out, expr);
        break;
    case EXPR_CONST:
        put_constant(out, expr->type, expr->constant);
        break;
    case EXPR_LOAD:
        if (expr->operand->kind == EXPR_VARIABLE)
            put_expr(out, expr->operand);
        else
            put_form(out, "load", NULL, &expr->operand, 1);
        break;
    case EXPR_ADDRESS:
        g_string_append_c(out, '&');
        put_expr(out, expr->operand);
        break;
    case EXPR_FUNCTION:
        g_string_append_printf(out, "&%s", expr->function->name);
        break;
    case EXPR_CAST:
        put_form(out, "cast", expr->type, &expr->operand, 1);
        break;
    case EXPR_BITCAST:
        put_form(out, "bitcast", expr->type, &expr->operand, 1);
        break;
    case EXPR_UNARY:
        put_form(out, unary_names[expr->unary.op], expr->unary.operand->type, &expr->unary.operand, 1);
        break;
    case EXPR_BINARY:
        put_pair(out, binary_names[expr->binary.op], expr->binary.lhs->type, expr->binary.lhs,
                 expr->binary.rhs);
        break;
    case EXPR_ASSIGN:
        put_assign(out, expr);
        break;
    case EXPR_SELECT:
        put_form(out, "select", expr->type,
                 (const Expr *[]){expr->select.condition, expr->select.if_true, expr->select.if_false}, 3);
        break;
    case EXPR_COMMA:
        put_pair(out, "comma", NULL, expr->comma.first, expr->comma.second);
        break;
    case EXPR_VECTOR:
    case EXPR_AGGREGATE:
        put_form(out, "list", expr->type, expr->list.items, expr->list.count);
        break;
    case EXPR_CALL:
        put_call(out, expr);
        break;
    case EXPR_BUILTIN:
        put_form(out, expr->builtin.name, expr->type, expr->builtin.args, expr->builtin.count);
        break;
    case EXPR_BLOCK:
        open_form(out, "block", NULL);
        put_stmt(out, expr->block.body, INLINE);
        close_form(out, &expr->block.result, 1);
        break;
    case EXPR_OPAQUE:
        g_string_append_printf(out, "(opaque \"%s\"", expr->opaque.what);
        close_form(out, expr->opaque.parts, expr->opaque.count);
        break;
    case EXPR_OLD:
        g_string_append_printf(out, "(old %s)", expr->variable->name);
        break;
    case EXPR_FOLD:
        put_fold(out, expr);
        break;
    }
}

static void put_variable(GString *out, const Variable *variable) {
    if (variable->space != SPACE_PRIVATE)
        g_string_append_printf(out, "%s ", address_space_name(variable->space));
    g_string_append_printf(out, "%s: ", variable->name);
    put_type(out, variable->type);
    if (variable->init) {
        g_string_append(out, " = ");
        put_expr(out, variable->init);
    }
}

static void start_line(GString *out, int depth, const char *text) {
    if (depth == INLINE)
        g_string_append_printf(out, " %s", text);
    else
        g_string_append_printf(out, "\n%*s%s", depth * INDENT, "", text);
}

static void put_line(GString *out, int depth, const char *text, const Expr *expr) {
    start_line(out, depth, text);
    put_expr(out, expr);
}

// Indentation shows the block, or braces do on one line.
static void put_body(GString *out, const Stmt *body, int depth) {
    const bool is_block = body->kind == STMT_BLOCK;
    g_string_append(out, depth == INLINE ? " {" : "");
    for (unsigned i = 0; i < (is_block ? body->block.count : 1); i++)
        put_stmt(out, is_block ? body->block.items[i] : body, depth == INLINE ? INLINE : depth + 1);
    g_string_append(out, depth == INLINE ? " }" : "");
}

static void put_if(GString *out, const Stmt *stmt, int depth) {
    for (const char *keyword = "if "; stmt && stmt->kind == STMT_IF; keyword = "else if ") {
        put_line(out, depth, keyword, stmt->branch.condition);
        put_body(out, stmt->branch.then, depth);
        stmt = stmt->branch.otherwise;
    }
    if (stmt) {
        start_line(out, depth, "else");
        put_body(out, stmt, depth);
    }
}

static void put_loop(GString *out, const Stmt *stmt, int depth) {
    if (stmt->loop.init) {
        start_line(out, depth, "init");
        put_body(out, stmt->loop.init, depth);
    }
    put_line(out, depth, stmt->loop.tests_last ? "do-while " : "while ", stmt->loop.condition);
    if (stmt->loop.step) {
        g_string_append(out, " step ");
        put_expr(out, stmt->loop.step);
    }
    put_body(out, stmt->loop.body, depth);
}

static void put_switch(GString *out, const Stmt *stmt, int depth) {
    put_line(out, depth, "switch ", stmt->choice.value);
    for (unsigned i = 0; i < stmt->choice.arm_count; i++) {
        const SwitchArm *arm = &stmt->choice.arms[i];
        start_line(out, depth, "case");
        for (unsigned j = 0; j < arm->case_count; j++) {
            g_string_append_printf(out, " %" PRId64, arm->cases[j].first);
            if (arm->cases[j].last != arm->cases[j].first)
                g_string_append_printf(out, "...%" PRId64, arm->cases[j].last);
        }
        g_string_append(out, arm->is_default ? " default" : "");
        put_body(out, arm->body, depth);
    }
}

static void put_stmt(GString *out, const Stmt *stmt, int depth) {
    switch (stmt->kind) {
    case STMT_BLOCK:
        if (depth != INLINE)
            start_line(out, depth, "block");
        put_body(out, stmt, depth);
        break;
    case STMT_DECLARE:
        start_line(out, depth, "var ");
        put_variable(out, stmt->variable);
        break;
    case STMT_EXPR:
        put_line(out, depth, "", stmt->expr);
        break;
    case STMT_IF:
        put_if(out, stmt, depth);
        break;
    case STMT_LOOP:
        put_loop(out, stmt, depth);
        break;
    case STMT_SWITCH:
        put_switch(out, stmt, depth);
        break;
    case STMT_BREAK:
        start_line(out, depth, "break");
        break;
    case STMT_CONTINUE:
        start_line(out, depth, "continue");
        break;
    case STMT_RETURN:
        put_line(out, depth, "return ", stmt->expr);
        break;
    case STMT_LABEL:
    case STMT_GOTO:
        start_line(out, depth, stmt->kind == STMT_LABEL ? "label " : "goto ");
        g_string_append(out, stmt->label);
        break;
    case STMT_OPAQUE:
        start_line(out, depth, "opaque ");
        g_string_append_printf(out, "\"%s\"", stmt->what);
        break;
    }
}

static void put_function(GString *out, const Function *function) {
    g_string_append_printf(out, "%s %s(", function->is_kernel ? "kernel" : "function", function->name);
    for (unsigned i = 0; i < function->param_count; i++) {
        g_string_append(out, i ? ", " : "");
        put_variable(out, function->variables[i]);
    }
    g_string_append(out, function->is_variadic ? ", ...): " : "): ");
    put_type(out, function->result);
    const uint64_t *size = function->required_local_size;
    if (size[0])
        g_string_append_printf(out, " local-size=%" PRIu64 ",%" PRIu64 ",%" PRIu64, size[0], size[1],
                               size[2]);
    if (function->required_sub_group_size)
        g_string_append_printf(out, " sub-group-size=%" PRIu64, function->required_sub_group_size);
    g_string_append(out, function->has_errors ? " has-errors" : "");
    if (function->body)
        put_body(out, function->body, 0);
    else
        g_string_append(out, " declared");
    g_string_append_c(out, '\n');
}

char *dump_unit(const Unit *unit) {
    GString *out = g_string_new(NULL);
    for (unsigned i = 0; i < unit->globals->len; i++) {
        g_string_append(out, "static ");
        put_variable(out, unit->globals->pdata[i]);
        g_string_append_c(out, '\n');
    }
    for (unsigned i = 0; i < unit->functions->len; i++) {
        g_string_append(out, out->len ? "\n" : "");
        put_function(out, unit->functions->pdata[i]);
    }
    return g_string_free(out, false);
}

char *dump_expr(const Expr *expr) {
    GString *out = g_string_new(NULL);
    put_expr(out, expr);
    return g_string_free(out, false);
}
