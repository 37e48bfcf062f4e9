// Lambdas. A closure points to its function and to what it captures, so that these go wherever it goes.
// Its body names the variables of the function around it. One that is captured by copy gets a new variable
// there, if it is a number or a pointer. An object stands for its copy, which nothing here could destroy.
#include "analyzer/frontend/cxx/cxx.h"
#include "analyzer/frontend/lexer.h"

// A closure that is being made.
typedef struct {
    Lowerer *lowerer;
    Loc extent;
    const Type *word;   // A pointer to anything.
    GPtrArray *items;   // Of Expr: the addresses that it holds.
    GHashTable *places; // From each Variable that it captures to the Variable that its body uses.
    bool has_this;
} Closure;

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

static void capture_variable(Closure *closure, Node *use, const Variable *variable) {
    Lowerer *lowerer = closure->lowerer;
    const Expr *place = lower_expr(lowerer, use);
    const bool is_copied = (type_is_number(place->type) || place->type->kind == TYPE_POINTER) &&
                           variable->storage != STORAGE_STATIC &&
                           !loc_contains(closure->extent, variable->loc) &&
                           captures_by_copy(closure, variable->name);
    if (is_copied)
        place = build_temporary(lowerer, build_value(lowerer, place));
    const Expr *address = build_address(lowerer, place, closure->word);
    g_ptr_array_add(closure->items,
                    (void *)(is_copied ? build_with_temporary(lowerer, place, address) : address));
    g_hash_table_insert(closure->places, (void *)variable,
                        (void *)(is_copied ? place->variable : cxx_as_captured(lowerer, variable)));
}

static void capture_uses(Closure *closure, Node *node) {
    Lowerer *lowerer = closure->lowerer;
    const enum CXCursorKind kind = node_kind(node);
    const bool uses_this = kind == CXCursor_CXXThisExpr || (kind == CXCursor_MemberRefExpr && !node->first);
    if (uses_this && lowerer->scope.self && !closure->has_this) {
        closure->has_this = true;
        g_ptr_array_add(closure->items, (void *)build_address(lowerer, lowerer->scope.self, closure->word));
    } else if (kind == CXCursor_DeclRefExpr) {
        const Variable *variable = g_hash_table_lookup(
            lowerer->variables, declaration_key(lowerer, clang_getCursorReferenced(node->cursor)));
        if (variable && !g_hash_table_contains(closure->places, variable))
            capture_variable(closure, node, variable);
    }
    for (Node *child = node->first; child; child = child->next)
        capture_uses(closure, child);
}

const Variable *cxx_as_captured(const Lowerer *lowerer, const Variable *variable) {
    GHashTable *captures = lowerer->scope.captures;
    const Variable *captured = captures ? g_hash_table_lookup(captures, variable) : NULL;
    return captured ? captured : variable;
}

static enum CXChildVisitResult find_call_operator(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                                  CXClientData found) {
    if (cursor.kind != CXCursor_CXXMethod)
        return CXChildVisit_Continue;
    *(CXCursor *)found = cursor;
    return CXChildVisit_Break;
}

static const Expr *build_table(const Closure *closure, Node *node) {
    Lowerer *lowerer = closure->lowerer;
    const unsigned count = closure->items->len;
    Type *type = ARENA_NEW(lowerer->arena, Type);
    *type = (Type){.kind = TYPE_ARRAY,
                   .size = closure->word->size * count,
                   .align = closure->word->align,
                   .spelling = "closure",
                   .element = closure->word,
                   .count = count};
    Expr *table = new_expr(lowerer, EXPR_AGGREGATE, type, node);
    table->list.items = arena_copy(lowerer->arena, closure->items->pdata, count, sizeof(Expr *));
    table->list.count = count;
    return table;
}

const Expr *cxx_lambda(Lowerer *lowerer, Node *node) {
    Closure closure = {
        .lowerer = lowerer,
        .extent = parse_range(lowerer->parse, node_range(node)),
        .word = pointer_type(lowerer, type_void(), SPACE_PRIVATE),
        .items = arena_ptr_array(lowerer->scratch),
        .places = arena_hash_table(lowerer->scratch, NULL, NULL),
    };
    CXCursor body = clang_getNullCursor();
    clang_visitChildren(clang_getTypeDeclaration(node_canonical_type(node)), find_call_operator, &body);
    Expr *function = new_expr(lowerer, EXPR_CONST, closure.word, node);
    if (!clang_Cursor_isNull(body)) {
        function->kind = EXPR_FUNCTION;
        function->function = reach_function(lowerer, body);
        g_hash_table_insert(lowerer->captures, (void *)function->function, closure.places);
    }
    g_ptr_array_add(closure.items, function);
    capture_uses(&closure, node);
    return build_address(lowerer, build_table(&closure, node), closure.word);
}
