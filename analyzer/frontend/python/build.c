// Makes the few kinds of IR node that Python needs.
#include "analyzer/frontend/python/lower.h"

static uint32_t offset_of(const PyLowerer *lowerer, PyNode *offset) {
    return (uint32_t)CLAMP(json_integer_value(offset), 0, lowerer->unit->source->length);
}

Loc ir_move_to(PyLowerer *lowerer, PyNode *node) {
    const Loc before = lowerer->loc;
    if (syntax_child(node, "begin")) {
        lowerer->loc.begin = offset_of(lowerer, syntax_child(node, "begin"));
        lowerer->loc.end = MAX(offset_of(lowerer, syntax_child(node, "end")), lowerer->loc.begin);
    }
    return before;
}

Expr *ir_expr(PyLowerer *lowerer, ExprKind kind, const Type *type) {
    Expr *expr = ARENA_NEW(lowerer->arena, Expr);
    *expr = (Expr){.kind = kind, .type = type, .loc = lowerer->loc};
    return expr;
}

const Expr *ir_call(PyLowerer *lowerer, Intrinsic intrinsic, const Expr *const *args, size_t count) {
    Expr *call = ir_expr(lowerer, EXPR_CALL, type_object());
    call->call.function = intrinsic_function(intrinsic);
    call->call.args = count > 0 ? arena_copy(lowerer->arena, args, count, sizeof(const Expr *)) : NULL;
    call->call.count = (unsigned)count;
    return call;
}

const Expr *ir_call_with(PyLowerer *lowerer, Intrinsic intrinsic, const GPtrArray *args) {
    return ir_call(lowerer, intrinsic, (const Expr *const *)args->pdata, args->len);
}

const Expr *ir_none(PyLowerer *lowerer) {
    return ir_expr(lowerer, EXPR_CONST, type_object());
}

const Expr *ir_unknown(PyLowerer *lowerer) {
    return ir_call(lowerer, INTRINSIC_UNKNOWN, NULL, 0);
}

const Expr *ir_integer(PyLowerer *lowerer, int64_t integer) {
    Expr *expr = ir_expr(lowerer, EXPR_CONST, type_int(sizeof integer, true));
    expr->constant.i = integer;
    return expr;
}

const Expr *ir_string(PyLowerer *lowerer, const char *bytes, size_t length, const GArray *pieces) {
    Type *type = ARENA_NEW(lowerer->arena, Type);
    *type = (Type){.kind = TYPE_ARRAY,
                   .size = length + 1,
                   .align = 1,
                   .spelling = "str",
                   .element = type_int(1, true),
                   .count = length + 1};
    Expr *literal = ir_expr(lowerer, EXPR_STRING, type);
    literal->string.bytes = arena_copy(lowerer->arena, bytes, length + 1, 1);
    literal->string.length = length;
    if (pieces && pieces->len > 0) {
        literal->string.pieces = arena_copy(lowerer->arena, pieces->data, pieces->len, sizeof(SourcePiece));
        literal->string.piece_count = pieces->len;
    }
    Expr *address = ir_expr(lowerer, EXPR_ADDRESS, type_object());
    address->operand = literal;
    return address;
}

const Expr *ir_name(PyLowerer *lowerer, const char *name) {
    const Expr *literal = g_hash_table_lookup(lowerer->names, name);
    if (!literal) {
        literal = ir_string(lowerer, name, strlen(name), NULL);
        g_hash_table_insert(lowerer->names, (char *)literal->operand->string.bytes, (Expr *)literal);
    }
    return literal;
}

const Expr *ir_variable_name(PyLowerer *lowerer, const char *name) {
    g_autoptr(GString) marked = g_string_new(name);
    for (unsigned i = 0; i < lowerer->hidden->len; i++)
        if (g_str_equal(lowerer->hidden->pdata[i], name))
            g_string_append_c(marked, '\'');
    return ir_name(lowerer, marked->str);
}

const Expr *ir_select(PyLowerer *lowerer, const Expr *condition, const Expr *if_true, const Expr *if_false) {
    Expr *expr = ir_expr(lowerer, EXPR_SELECT, type_object());
    expr->select.condition = condition;
    expr->select.if_true = if_true;
    expr->select.if_false = if_false;
    return expr;
}

static Stmt *new_statement(PyLowerer *lowerer, StmtKind kind) {
    Stmt *stmt = ARENA_NEW(lowerer->arena, Stmt);
    *stmt = (Stmt){.kind = kind, .loc = lowerer->loc};
    return stmt;
}

Stmt *ir_add(PyLowerer *lowerer, StmtKind kind) {
    Stmt *stmt = new_statement(lowerer, kind);
    g_ptr_array_add(lowerer->block, stmt);
    return stmt;
}

void ir_add_expr(PyLowerer *lowerer, const Expr *expr) {
    ir_add(lowerer, STMT_EXPR)->expr = expr;
}

const Expr *ir_keep(PyLowerer *lowerer, const Expr *value) {
    Variable *variable = ARENA_NEW(lowerer->arena, Variable);
    *variable = (Variable){
        .name = arena_printf(lowerer->arena, "t%u", lowerer->variables->len),
        .type = value->type,
        .storage = STORAGE_BLOCK,
        .index = lowerer->variables->len,
        .init = value,
        .loc = lowerer->loc,
    };
    g_ptr_array_add(lowerer->variables, variable);
    ir_add(lowerer, STMT_DECLARE)->variable = variable;

    Expr *place = ir_expr(lowerer, EXPR_VARIABLE, value->type);
    place->variable = variable;
    Expr *load = ir_expr(lowerer, EXPR_LOAD, value->type);
    load->operand = place;
    return load;
}

GPtrArray *ir_open_block(PyLowerer *lowerer) {
    GPtrArray *outer = lowerer->block;
    lowerer->block = arena_ptr_array(lowerer->arena);
    return outer;
}

const Stmt *ir_close_block(PyLowerer *lowerer, GPtrArray *outer) {
    Stmt *stmt = new_statement(lowerer, STMT_BLOCK);
    stmt->block.items = (const Stmt *const *)lowerer->block->pdata;
    stmt->block.count = lowerer->block->len;
    lowerer->block = outer;
    return stmt;
}

const Expr *ir_close_value(PyLowerer *lowerer, GPtrArray *outer, const Expr *result) {
    Expr *expr = ir_expr(lowerer, EXPR_BLOCK, type_object());
    expr->block.body = ir_close_block(lowerer, outer);
    expr->block.result = result;
    return expr;
}
