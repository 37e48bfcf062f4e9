// Calls of functions, methods, operators and constructors.
#include "analyzer/frontend/cxx/cxx.h"
#include "analyzer/ir/cxx_operations.h"
#include "analyzer/ir/walk.h"

// The last `count` children: any before them are a callee, or belong to the name of a type.
static Node *last_children(const Node *call, int count) {
    Node *child = call->first;
    for (int skipped = (int)call->count - count; skipped > 0; skipped--)
        child = child->next;
    return child;
}

static bool is_default_argument(Node *argument) {
    return node_kind(argument) == CXCursor_UnexposedExpr && argument->count == 0 &&
           clang_Range_isNull(node_range(argument));
}

static const Expr *lower_argument(Lowerer *lowerer, Node *argument, const Type *type) {
    if (type)
        return lower_initializer(lowerer, argument, type);
    return lower_value(lowerer, argument);
}

// Appends the arguments from `argument` on, which may be NULL, and the defaults of those that are missing.
static void add_arguments(Lowerer *lowerer, CXCursor callee, Node *argument, GPtrArray *args) {
    const Function *function = reach_function(lowerer, callee);
    // Only a constructor's call can lack nodes for its default arguments.
    const unsigned least = callee.kind == CXCursor_Constructor ? function->param_count : 0;
    for (; argument || args->len < least; argument = argument ? argument->next : NULL) {
        const Type *type = args->len < function->param_count ? function->variables[args->len]->type : NULL;
        const CXCursor parameter = clang_Cursor_getArgument(callee, args->len - function->is_method);
        const Expr *value = type && (!argument || is_default_argument(argument))
                                ? cxx_borrowed_initializer(lowerer, parameter, type)
                                : lower_argument(lowerer, argument, type);
        g_ptr_array_add(args, (void *)value);
    }
}

static const Expr *finish_call(Lowerer *lowerer, const Function *function, const Expr *from,
                               const GPtrArray *args) {
    const Expr *call =
        build_call(lowerer, function, function->result, from, (const Expr *const *)args->pdata, args->len);
    if (!function->callback)
        return cxx_referent(lowerer, call);
    // Whatever follows the calls of the IR must find the callback too.
    Expr *mention =
        derive_expr(lowerer, EXPR_FUNCTION, pointer_type(lowerer, type_void(), SPACE_PRIVATE), from);
    mention->function = function->callback;
    return cxx_referent(lowerer, build_sequence(lowerer, mention, call));
}

// What the compiler or a library provides to copy or to move: `name` does the same for any type.
static const Expr *transfer(Lowerer *lowerer, const char *name, const Expr *target, const Expr *source,
                            const Expr *from) {
    if (!cxx_is_managed(target->type))
        return build_assignment(lowerer, target, build_value(lowerer, source));
    const Expr *args[] = {cxx_reference_to(lowerer, target), cxx_reference_to(lowerer, source)};
    return build_call(lowerer, synthetic_function(lowerer, name), type_void(), from, args,
                      G_N_ELEMENTS(args));
}

static bool is_provided(Lowerer *lowerer, CXCursor method) {
    return clang_CXXMethod_isDefaulted(method) || !name_loc(lowerer, method).source;
}

// Constructors

// Before C++17, a copy that the compiler may leave out. libclang does not name its constructor.
static bool is_elided_copy(const Node *call) {
    return node_kind(call) == CXCursor_CallExpr && call->count > 0 &&
           clang_Cursor_getNumArguments(call->cursor) == (int)call->count;
}

static bool have_one_type(const Node *a, const Node *b) {
    const CXType first = node_canonical_type(a);
    const CXType second = node_canonical_type(b);
    return first.kind == second.kind && first.kind != CXType_Invalid &&
           clang_equalTypes(clang_getUnqualifiedType(first), clang_getUnqualifiedType(second));
}

Node *cxx_construction(Node *node) {
    for (;;) {
        const enum CXCursorKind kind = node_kind(node);
        if (kind == CXCursor_CallExpr && clang_getCursorReferenced(node->cursor).kind == CXCursor_Constructor)
            return node;
        Node *inner = is_elided_copy(node) ? node->first : node->last;
        const bool is_wrapper = kind == CXCursor_CXXFunctionalCastExpr || kind == CXCursor_ParenExpr ||
                                (kind == CXCursor_UnexposedExpr && node->count == 1) || is_elided_copy(node);
        if (!is_wrapper || !inner || !have_one_type(node, inner))
            return NULL;
        node = inner;
    }
}

static const Expr *call_constructor(Lowerer *lowerer, const Expr *place, CXCursor constructor, Node *first,
                                    const Expr *from) {
    g_autoptr(GPtrArray) args = g_ptr_array_new();
    g_ptr_array_add(args, (void *)cxx_reference_to(lowerer, place));
    add_arguments(lowerer, constructor, first, args);
    return finish_call(lowerer, reach_function(lowerer, constructor), from, args);
}

const Expr *cxx_construct_by_default(Lowerer *lowerer, const Expr *place, CXCursor constructor) {
    return call_constructor(lowerer, place, constructor, NULL, place);
}

const Expr *cxx_construct_from_items(Lowerer *lowerer, const Type *type, Node *whole, Node *first,
                                     int count) {
    const CXCursor constructor = cxx_only_constructor(lowerer, type, first, count);
    if (clang_Cursor_isNull(constructor))
        return NULL;
    const Expr *from = new_expr(lowerer, EXPR_OPAQUE, type_void(), whole);
    const Expr *temporary = build_uninitialized_temporary(lowerer, type, from);
    g_autofree Node *items = g_new0(Node, count + 1); // The list must end after them.
    for (int i = 0; i < count; i++, first = first->next) {
        items[i] = *first;
        items[i].next = i + 1 < count ? &items[i + 1] : NULL;
    }
    const Expr *effect = call_constructor(lowerer, temporary, constructor, count ? items : NULL, from);
    return build_with_temporary(lowerer, temporary, cxx_constructed(lowerer, temporary, effect));
}

const Expr *cxx_construct(Lowerer *lowerer, const Expr *place, Node *construction) {
    const CXCursor constructor = clang_getCursorReferenced(construction->cursor);
    Node *first = last_children(construction, clang_Cursor_getNumArguments(construction->cursor));
    const Expr *from = new_expr(lowerer, EXPR_OPAQUE, type_void(), construction);
    if (place->type->kind == TYPE_ARRAY || (!first && is_provided(lowerer, constructor)))
        return cxx_initialize_by_default(lowerer, place);
    const bool is_pointer = place->type->kind == TYPE_POINTER;
    if (first && (is_pointer || (cursor_copies_or_moves(constructor) && is_provided(lowerer, constructor))))
        return transfer(lowerer, clang_CXXConstructor_isMoveConstructor(constructor) ? CXX_MOVE : CXX_COPY,
                        place, lower_expr(lowerer, first), from);
    return call_constructor(lowerer, place, constructor, first, from);
}

static const Expr *lower_temporary_object(Lowerer *lowerer, Node *construction) {
    const Type *type = lower_type(lowerer, clang_getCursorType(construction->cursor));
    const Expr *zero =
        new_expr(lowerer, type->kind == TYPE_POINTER ? EXPR_CONST : EXPR_AGGREGATE, type, construction);
    // Empty parentheses start from zero, unless the user's constructor takes over.
    const bool starts_zeroed = clang_CXXMethod_isDefaulted(clang_getCursorReferenced(construction->cursor));
    const Expr *temporary =
        starts_zeroed ? build_temporary(lowerer, zero) : build_uninitialized_temporary(lowerer, type, zero);
    return build_with_temporary(
        lowerer, temporary,
        cxx_constructed(lowerer, temporary, cxx_construct(lowerer, temporary, construction)));
}

// Other calls

// A call's parts. An operator's first operand comes before its name.
typedef struct {
    Node *node, *callee;
    CXCursor declaration;
    Node *operand; // The first of an operator's, or NULL.
    Node *rest;
} CallParts;

static CallParts split_call(Node *node) {
    const bool is_operator = node->count >= 2 && clang_Cursor_getNumArguments(node->cursor) > 0 &&
                             cursor_same_node(clang_Cursor_getArgument(node->cursor, 0), node->first->cursor);
    CallParts parts = {
        .node = node,
        .callee = is_operator ? node->first->next : node->first,
        .operand = is_operator ? node->first : NULL,
    };
    parts.rest = parts.callee->next;
    while (parts.callee->count == 1 && (node_kind(parts.callee) == CXCursor_UnexposedExpr ||
                                        node_kind(parts.callee) == CXCursor_ParenExpr))
        parts.callee = parts.callee->first;
    const bool is_name =
        node_kind(parts.callee) == CXCursor_DeclRefExpr || node_kind(parts.callee) == CXCursor_MemberRefExpr;
    parts.declaration = is_name ? clang_getCursorReferenced(parts.callee->cursor) : clang_getNullCursor();
    return parts;
}

// With no declaration to go by, whatever is a place may be changed.
static const Expr *call_through_pointer(Lowerer *lowerer, const CallParts *parts, const Expr *pointer,
                                        GPtrArray *args) {
    const CXType signature =
        clang_getCanonicalType(cursor_is_function(parts->declaration)
                                   ? clang_getCursorType(parts->declaration)
                                   : clang_getPointeeType(node_canonical_type(parts->node->first)));
    unsigned position = 0;
    for (Node *argument = parts->rest; argument; argument = argument->next) {
        const CXType type = clang_getArgType(signature, position++);
        g_ptr_array_add(
            args, (void *)lower_argument(lowerer, argument,
                                         type.kind == CXType_Invalid ? NULL : lower_type(lowerer, type)));
    }
    const CXType result = clang_getResultType(signature);
    const Type *type =
        result.kind == CXType_Invalid ? value_type(lowerer, parts->node) : lower_type(lowerer, result);
    Expr *call = build_call(lowerer, NULL, type, new_expr(lowerer, EXPR_OPAQUE, type, parts->node),
                            (const Expr *const *)args->pdata, args->len);
    call->call.pointer = pointer;
    return cxx_referent(lowerer, call);
}

static const Expr *lower_provided_assignment(Lowerer *lowerer, const CallParts *parts, const Expr *object,
                                             const Expr *from) {
    const Expr *source = cxx_materialize(lowerer, lower_expr(lowerer, parts->rest));
    const Expr *kept = build_temporary(lowerer, cxx_reference_to(lowerer, object));
    const Expr *effect = transfer(
        lowerer, clang_CXXMethod_isMoveAssignmentOperator(parts->declaration) ? CXX_MOVE_ASSIGN : CXX_ASSIGN,
        cxx_referent(lowerer, kept), source, from);
    return cxx_referent(lowerer, build_with_temporary(lowerer, kept, cxx_constructed(lowerer, kept, effect)));
}

static const Expr *lower_method_call(Lowerer *lowerer, const CallParts *parts, const Expr *from) {
    CXCursor method = parts->declaration;
    if (method.kind == CXCursor_ConversionFunction &&
        cursor_is_closure(clang_getCursorSemanticParent(method)))
        return cxx_closure_as_function(lowerer, clang_getCursorSemanticParent(method),
                                       value_type(lowerer, parts->node), from);
    const Expr *object = parts->operand ? cxx_materialize(lowerer, lower_expr(lowerer, parts->operand))
                                        : cxx_member_base(lowerer, parts->callee);
    if ((clang_CXXMethod_isCopyAssignmentOperator(method) ||
         clang_CXXMethod_isMoveAssignmentOperator(method)) &&
        is_provided(lowerer, method) && parts->rest)
        return lower_provided_assignment(lowerer, parts, object, from);

    if (object->kind != EXPR_VARIABLE && clang_Cursor_isDynamicCall(parts->node->cursor) &&
        name_loc(lowerer, method).source)
        method = cxx_only_overrider(lowerer, method);
    g_autoptr(GPtrArray) args = g_ptr_array_new();
    if (clang_Cursor_isNull(method)) {
        g_ptr_array_add(args, (void *)cxx_reference_to(lowerer, object));
        return call_through_pointer(lowerer, parts, lower_unknown(lowerer, parts->node, "a virtual call"),
                                    args);
    }
    const Function *function = reach_function(lowerer, method);
    const Type *self = function->variables[0]->type;
    g_ptr_array_add(args, (void *)cxx_initial_value(lowerer, object, self));
    add_arguments(lowerer, method, parts->rest, args);
    return finish_call(lowerer, function, from, args);
}

static bool only_casts(const Function *function) {
    static const char *const names[] = {"std::move", "std::forward", "std::as_const", NULL};
    return function->param_count == 1 && g_strv_contains(names, function->name);
}

// A library's body is not lowered, so the user's constructor is called from here. NULL if it is not plain
// which.
static const Expr *try_smart_pointer(Lowerer *lowerer, const CallParts *parts, const Function *function,
                                     const Expr *from) {
    static const char *const names[] = {"std::make_unique", "std::make_shared", NULL};
    const Record *record = function->result->record;
    if (!g_strv_contains(names, function->name) || !record || record->argument_count == 0)
        return NULL;
    const Type *type = record->arguments[0];
    const CXCursor constructor = cxx_only_constructor(lowerer, type, parts->rest, (int)function->param_count);
    if (clang_Cursor_isNull(constructor) ||
        (parts->rest && type_equal(value_type(lowerer, parts->rest), type)))
        return NULL;
    const Expr *kept = cxx_allocate(lowerer, parts->node, pointer_type(lowerer, type, SPACE_PRIVATE));
    const Expr *object = build_operation(lowerer, EXPR_DEREF, type, build_value(lowerer, kept));
    const Expr *effect = call_constructor(lowerer, object, constructor, parts->rest, from);
    const Expr *pointer = build_with_temporary(lowerer, kept, cxx_constructed(lowerer, kept, effect));
    return cxx_library_object(lowerer, function->result, from, &pointer, 1);
}

static const Expr *lower_function_call(Lowerer *lowerer, const CallParts *parts, const Expr *from) {
    const Function *function = reach_function(lowerer, parts->declaration);
    if (parts->rest && only_casts(function))
        return lower_expr(lowerer, parts->rest);
    const Expr *smart_pointer = try_smart_pointer(lowerer, parts, function, from);
    if (smart_pointer)
        return smart_pointer;
    // A library's, such as `numeric_limits<int>::max()`.
    const Expr *constant =
        !function->loc.source && function->param_count == 0 ? try_constant(lowerer, parts->node) : NULL;
    if (constant)
        return constant;
    g_autoptr(GPtrArray) args = g_ptr_array_new();
    if (parts->operand && function->param_count > 0)
        g_ptr_array_add(args, (void *)lower_argument(lowerer, parts->operand, function->variables[0]->type));
    add_arguments(lowerer, parts->declaration, parts->rest, args);
    return finish_call(lowerer, function, from, args);
}

const Expr *cxx_call(Lowerer *lowerer, Node *node) {
    if (clang_getCursorReferenced(node->cursor).kind == CXCursor_Constructor)
        return lower_temporary_object(lowerer, node);
    if (is_elided_copy(node))
        return lower_value(lowerer, node->first);
    if (!node->first)
        return lower_unknown(lowerer, node, "an inherited constructor");

    const CallParts parts = split_call(node);
    const Expr *from = new_expr(lowerer, EXPR_OPAQUE, type_void(), node);
    if (cursor_is_method(parts.declaration))
        return lower_method_call(lowerer, &parts, from);
    if (cursor_is_function(parts.declaration))
        return lower_function_call(lowerer, &parts, from);
    g_autoptr(GPtrArray) args = g_ptr_array_new();
    return call_through_pointer(lowerer, &parts, lower_value(lowerer, node->first), args);
}
