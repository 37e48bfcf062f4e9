// Lambdas. A closure points to a table on the heap: its function, then the address of each thing that it
// captures, so that these go wherever it goes. What it captures by copy is on the heap too, and is never
// destroyed. Its body finds a capture through the table, but names a variable that it shares.
#include "analyzer/frontend/cxx/cxx.h"
#include "analyzer/frontend/lexer.h"
#include "analyzer/ir/cxx_operations.h"

typedef struct {
    const Expr *original; // The place in the function around the lambda.
    unsigned slot;        // In the table. 0 if the body names `original`.
} Capture;

struct Captures {
    GHashTable *by_variable; // To its Capture.
    Capture self;            // Its `original` is NULL if `this` is not captured.
    unsigned slot_count;
};

// A closure that is being made.
typedef struct {
    Lowerer *lowerer;
    Node *node;
    CXCursor declaration; // Of its class.
    Loc extent;
    const Type *word; // A pointer to anything.
    GPtrArray *items; // Of Expr: the table.
    Captures *captures;
} Closure;

// ---- In the body

static const Expr *captured_place(Lowerer *lowerer, const Capture *capture, const Expr *from) {
    const Type *type = capture->original->type, *pointer = pointer_type(lowerer, type, SPACE_PRIVATE);
    if (capture->slot == 0)
        return from;
    const Expr *args[] = {
        build_value(lowerer, build_variable(lowerer, lowerer->scope.variables->pdata[0])),
        build_number(lowerer, type_int(sizeof(int), true), (int)capture->slot, from),
        build_address(lowerer, capture->original, pointer),
    };
    return build_operation(lowerer, EXPR_DEREF, type,
                           build_call(lowerer, synthetic_function(lowerer, CXX_CAPTURE), pointer, from, args,
                                      G_N_ELEMENTS(args)));
}

const Expr *cxx_as_captured(Lowerer *lowerer, const Expr *variable) {
    const Captures *captures = lowerer->scope.captures;
    const Capture *capture = captures ? g_hash_table_lookup(captures->by_variable, variable->variable) : NULL;
    const Expr *place = cxx_referent(lowerer, variable);
    return capture ? captured_place(lowerer, capture, place) : place;
}

const Expr *cxx_captured_this(Lowerer *lowerer) {
    const Captures *captures = lowerer->scope.captures;
    return captures && captures->self.original
               ? captured_place(lowerer, &captures->self, captures->self.original)
               : NULL;
}

// ---- Making a closure

static const Expr *on_heap(const Closure *closure, const Expr *value) {
    Lowerer *lowerer = closure->lowerer;
    const Expr *pointer =
        cxx_allocate(lowerer, closure->node, pointer_type(lowerer, value->type, SPACE_PRIVATE));
    const Expr *place = build_operation(lowerer, EXPR_DEREF, value->type, build_value(lowerer, pointer));
    const Expr *filled = cxx_constructed(lowerer, pointer, build_assignment(lowerer, place, value));
    return build_conversion(lowerer, build_with_temporary(lowerer, pointer, filled), closure->word);
}

// What the brackets say of the name, or else of all names. Where a macro hides them, nothing is copied.
static bool captures_by_copy(const Closure *closure, const char *name) {
    const char *open = closure->extent.source ? closure->extent.source->text + closure->extent.begin : "";
    if (*open != '[')
        return false;
    const char *end = lex_skip_group(open);
    for (const char *before = open, *at; (at = lex_next_token(before)) < end; before = at)
        if (lex_starts_with_word(at, name) && strchr("[,&", *before))
            return *before != '&';
    return *lex_next_token(open) == '=';
}

static void capture_variable(Closure *closure, const Variable *variable, bool is_own) {
    Lowerer *lowerer = closure->lowerer;
    const Expr *named = build_variable(lowerer, variable), *place = cxx_as_captured(lowerer, named);
    const bool is_copied = place->type->size > 0 && variable->storage != STORAGE_STATIC &&
                           captures_by_copy(closure, variable->name);
    const Expr *item = NULL;
    if (is_copied) // An array does not decay, and a variable of the brackets' own is moved.
        item = on_heap(closure, place->type->kind == TYPE_ARRAY || is_own
                                    ? build_operation(lowerer, EXPR_LOAD, place->type, place)
                                    : build_value(lowerer, place));
    else
        item = build_address(lowerer, place, closure->word);
    Capture *capture = ARENA_NEW(lowerer->scratch, Capture);
    *capture = (Capture){cxx_referent(lowerer, named),
                         is_copied || place->kind != EXPR_VARIABLE ? closure->items->len : 0};
    g_ptr_array_add(closure->items, (void *)(is_own ? build_with_temporary(lowerer, named, item) : item));
    g_hash_table_insert(closure->captures->by_variable, (void *)variable, capture);
}

static const Variable *variable_named_by(Lowerer *lowerer, const Node *name) {
    return g_hash_table_lookup(lowerer->variables,
                               declaration_key(lowerer, clang_getCursorReferenced(name->cursor)));
}

static bool is_declared_inside(const Closure *closure, const Node *name) {
    CXCursor owner = clang_getCursorReferenced(name->cursor);
    while (clang_isDeclaration(owner.kind) && !clang_equalCursors(owner, closure->declaration))
        owner = clang_getCursorSemanticParent(owner);
    return clang_isDeclaration(owner.kind);
}

// `[count = 0]`
static void capture_new_variables(Closure *closure) {
    Lowerer *lowerer = closure->lowerer;
    for (Node *name = closure->node->first; name && lowerer->scope.variables; name = name->next) {
        const CXCursor declaration = clang_getCursorReferenced(name->cursor);
        if (node_kind(name) != CXCursor_VariableRef || declaration.kind != CXCursor_VarDecl ||
            !clang_equalLocations(clang_getCursorLocation(declaration),
                                  clang_getCursorLocation(name->cursor)))
            continue;
        const CursorTree outer = lowerer->scope.tree;
        lowerer->scope.tree = tree_read(lowerer->parse, declaration);
        const Variable *variable = lower_local_variable(lowerer, lowerer->scope.tree.root);
        tree_clear(&lowerer->scope.tree);
        lowerer->scope.tree = outer;
        if (variable)
            capture_variable(closure, variable, true);
    }
}

static void capture_uses(Closure *closure, Node *node) {
    Lowerer *lowerer = closure->lowerer;
    const enum CXCursorKind kind = node_kind(node);
    const bool uses_this = kind == CXCursor_CXXThisExpr || (kind == CXCursor_MemberRefExpr && !node->first);
    if (uses_this && lowerer->scope.self && !closure->captures->self.original) {
        const Captures *outer = lowerer->scope.captures;
        closure->captures->self = (Capture){
            outer && outer->self.original ? outer->self.original : lowerer->scope.self, closure->items->len};
        g_ptr_array_add(closure->items, (void *)build_address(lowerer, lowerer->scope.self, closure->word));
    } else if (kind == CXCursor_DeclRefExpr) {
        const Variable *variable = variable_named_by(lowerer, node);
        if (variable && !g_hash_table_contains(closure->captures->by_variable, variable) &&
            !is_declared_inside(closure, node))
            capture_variable(closure, variable, false);
    }
    for (Node *child = node->first; child; child = child->next)
        capture_uses(closure, child);
}

static enum CXChildVisitResult find_call_operator(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                                  CXClientData found) {
    if (!cursor_is_call_operator(cursor) || cursor.kind != CXCursor_CXXMethod)
        return CXChildVisit_Continue;
    *(CXCursor *)found = cursor;
    return CXChildVisit_Break;
}

// NULL for a generic lambda, which has one for each way in which it is called.
static const Function *call_operator_of(Lowerer *lowerer, CXCursor closure) {
    CXCursor body = clang_getNullCursor();
    clang_visitChildren(closure, find_call_operator, &body);
    return clang_Cursor_isNull(body) ? NULL : reach_function(lowerer, body);
}

static const Expr *build_table(const Closure *closure) {
    Lowerer *lowerer = closure->lowerer;
    const unsigned count = closure->items->len;
    Type *type = ARENA_NEW(lowerer->arena, Type);
    *type = (Type){.kind = TYPE_ARRAY,
                   .size = closure->word->size * count,
                   .align = closure->word->align,
                   .spelling = "closure",
                   .element = closure->word,
                   .count = count};
    Expr *table = new_expr(lowerer, EXPR_AGGREGATE, type, closure->node);
    table->list.items = arena_copy(lowerer->arena, closure->items->pdata, count, sizeof(Expr *));
    table->list.count = count;
    return table;
}

static void capture_this_again(Closure *closure, const Captures *first) {
    Lowerer *lowerer = closure->lowerer;
    Expr *unknown = new_expr(lowerer, EXPR_OPAQUE, closure->word, closure->node);
    unknown->opaque.what = "a capture";
    for (unsigned slot = 1; slot < first->slot_count; slot++)
        g_ptr_array_add(closure->items,
                        (void *)(slot == first->self.slot && lowerer->scope.self
                                     ? build_address(lowerer, lowerer->scope.self, closure->word)
                                     : unknown));
}

const Expr *cxx_lambda(Lowerer *lowerer, Node *node) {
    Closure closure = {
        .lowerer = lowerer,
        .node = node,
        .declaration = clang_getTypeDeclaration(node_canonical_type(node)),
        .extent = parse_range(lowerer->parse, node_range(node)),
        .word = pointer_type(lowerer, type_void(), SPACE_PRIVATE),
        .items = arena_ptr_array(lowerer->scratch),
        .captures = ARENA_NEW(lowerer->scratch, Captures),
    };
    closure.captures->by_variable = arena_hash_table(lowerer->scratch, NULL, NULL);
    Expr *function = new_expr(lowerer, EXPR_CONST, closure.word, node);
    g_ptr_array_add(closure.items, function);
    void *key = declaration_key(lowerer, closure.declaration);
    // One in a default argument or in a field's initialiser is met again, and has no variables around it.
    if (g_hash_table_contains(lowerer->captures, key)) {
        capture_this_again(&closure, g_hash_table_lookup(lowerer->captures, key));
    } else {
        capture_new_variables(&closure);
        capture_uses(&closure, node);
        closure.captures->slot_count = closure.items->len;
        g_hash_table_insert(lowerer->captures, key, closure.captures);
    }
    const Function *body = call_operator_of(lowerer, closure.declaration);
    if (body) {
        function->kind = EXPR_FUNCTION;
        function->function = body;
    }
    return on_heap(&closure, build_table(&closure));
}

// ---- As a plain function

const Expr *cxx_closure_as_function(Lowerer *lowerer, CXCursor closure, const Type *type, const Expr *from) {
    const Function *body = call_operator_of(lowerer, closure);
    if (!body || !body->is_method)
        return build_opaque(lowerer, type, "a generic lambda", from);
    const unsigned count = body->param_count - 1;
    const Variable **params = ARENA_ARRAY(lowerer->arena, const Variable *, count);
    g_autofree const Expr **args = g_new(const Expr *, count + 1);
    args[0] = derive_expr(lowerer, EXPR_CONST, body->variables[0]->type, from);
    for (unsigned i = 0; i < count; i++) {
        Variable *param = arena_copy(lowerer->arena, body->variables[i + 1], 1, sizeof *param);
        param->index = i;
        params[i] = param;
        args[i + 1] = build_operation(lowerer, EXPR_LOAD, param->type, build_variable(lowerer, param));
    }
    Stmt *forward = new_stmt(lowerer, body->result->kind == TYPE_VOID ? STMT_EXPR : STMT_RETURN, from->loc);
    forward->expr = build_call(lowerer, body, body->result, from, args, count + 1);
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    g_ptr_array_add(list, forward);

    Function *plain = ARENA_NEW(lowerer->arena, Function);
    *plain = (Function){.name = "lambda",
                        .result = body->result,
                        .variables = params,
                        .param_count = count,
                        .variable_count = count,
                        .body = make_block(lowerer, from->loc, list),
                        .loc = body->loc};
    g_ptr_array_add(lowerer->unit->functions, plain);
    Expr *address = derive_expr(lowerer, EXPR_FUNCTION, type, from);
    address->function = plain;
    return address;
}
