// A host's expressions that hold an error, most often a member of a type whose header is missing. Clang
// gives no type to anything around the error. Here only the error itself becomes unknown, so that a call of
// the API keeps its other arguments.
#include "analyzer/frontend/cxx/cxx.h"
#include "analyzer/frontend/lexer.h"
#include "analyzer/frontend/parse/placeholders.h"

static Node *without_wrappers(Node *node) {
    while (node->count == 1 && (node_kind(node) == CXCursor_ParenExpr ||
                                (node_kind(node) == CXCursor_UnexposedExpr &&
                                 clang_equalRanges(node_range(node), node_range(node->first)))))
        node = node->first;
    return node;
}

// What `name` refers to; of a set of overloads, its only member.
static CXCursor only_declaration(const Node *name) {
    if (node_kind(name) != CXCursor_DeclRefExpr && node_kind(name) != CXCursor_MemberRefExpr)
        return clang_getNullCursor();
    const CXCursor found = clang_getCursorReferenced(name->cursor);
    return found.kind == CXCursor_OverloadedDeclRef && clang_getNumOverloadedDecls(found) == 1
               ? clang_getOverloadedDecl(found, 0)
               : found;
}

// Clang has converted none of them. `type` may be NULL.
static const Expr *recover_argument(Lowerer *lowerer, Node *argument, const Type *type) {
    const Expr *given = lower_expr(lowerer, argument);
    if (!type)
        return lowers_cxx(lowerer) && given->type->kind != TYPE_ARRAY
                   ? build_opaque(lowerer, type_void(), NOT_COMPILED, given)
                   : build_value(lowerer, given);
    if (!type->is_reference && type->kind != TYPE_RECORD && given->type->kind != TYPE_RECORD)
        return build_conversion(lowerer, build_value(lowerer, given), type);
    if (!type_equal(given->type, type->is_reference ? type->element : type))
        return build_opaque(lowerer, type, NOT_COMPILED, given);
    return lowers_cxx(lowerer) ? cxx_initial_value(lowerer, given, type) : build_value(lowerer, given);
}

// NULL if it is not plain what is called.
static const Expr *recover_call(Lowerer *lowerer, Node *node) {
    Node *callee = without_wrappers(node->first);
    const CXCursor declaration = only_declaration(callee);
    const bool is_method = cursor_is_method(declaration);
    const bool is_placeholder = !clang_Cursor_isNull(declaration) && placeholder_declares(declaration);
    const bool is_direct = cursor_is_function(declaration) && !is_placeholder;
    const CXType signature = is_direct ? clang_getCanonicalType(clang_getCursorType(declaration))
                                       : pointee_of(node_canonical_type(callee));
    const int least = clang_getNumArgTypes(signature), count = (int)node->count - 1;
    const bool fits =
        least < 0 || count == least || (count > least && clang_isFunctionTypeVariadic(signature));
    const bool is_unresolved =
        declaration.kind == CXCursor_OverloadedDeclRef || declaration.kind == CXCursor_FunctionTemplate;
    if (!fits || (is_unresolved && !is_placeholder) || node_canonical_type(callee).kind == CXType_Record ||
        (is_method &&
         (node_kind(callee) != CXCursor_MemberRefExpr || clang_CXXMethod_isVirtual(declaration))))
        return NULL;

    const Function *function = is_direct ? reach_function(lowerer, declaration) : NULL;
    const Expr *pointer = function         ? NULL
                          : is_placeholder ? lower_unknown(lowerer, callee, NOT_COMPILED)
                                           : lower_value(lowerer, callee);
    g_autoptr(GPtrArray) args = g_ptr_array_new();
    if (function && is_method)
        g_ptr_array_add(args, (void *)cxx_initial_value(lowerer, cxx_member_base(lowerer, callee),
                                                        function->variables[0]->type));
    int position = 0;
    for (Node *argument = node->first->next; argument; argument = argument->next, position++) {
        const Type *type =
            function && args->len < function->param_count ? function->variables[args->len]->type
            : position < least ? lower_decayed_type(lowerer, clang_getArgType(signature, position))
                               : NULL;
        g_ptr_array_add(args, (void *)(!type && least >= 0 ? lower_value(lowerer, argument)
                                                           : recover_argument(lowerer, argument, type)));
    }
    const Type *result = lower_type(lowerer, clang_getResultType(signature));
    Expr *call = build_call(lowerer, function, result, new_expr(lowerer, EXPR_OPAQUE, result, node),
                            (const Expr *const *)args->pdata, args->len);
    call->call.pointer = pointer;
    return cxx_referent(lowerer, call);
}

// A call that failed is shown as a bare list of its callee and its arguments.
static bool is_call(Lowerer *lowerer, Node *node) {
    if (node_kind(node) != CXCursor_UnexposedExpr)
        return node_kind(node) == CXCursor_CallExpr;
    const Loc callee = parse_range(lowerer->parse, node_range(node->first));
    return cursor_is_function(only_declaration(without_wrappers(node->first))) ||
           (callee.source && *lex_skip_blanks(callee.source->text + callee.end) == '(');
}

// An operator that only reads its operands.
static const Expr *recover_operation(Lowerer *lowerer, Node *node) {
    Expr *unknown = lower_unknown(lowerer, node, NOT_COMPILED);
    const Expr **parts = ARENA_ARRAY(lowerer->arena, const Expr *, node->count);
    for (Node *part = node->first; part; part = part->next) {
        const Expr *operand = lower_expr(lowerer, part);
        parts[unknown->opaque.count++] =
            operand->type->kind == TYPE_RECORD ? operand : build_value(lowerer, operand);
    }
    unknown->opaque.parts = parts;
    return unknown;
}

static const Expr *recover_select(Lowerer *lowerer, Node *node) {
    const Expr *condition = lower_value(lowerer, node->first);
    const Expr *if_true = lower_value(lowerer, node->first->next),
               *if_false = lower_value(lowerer, node->last);
    const bool takes_second = if_true->type->kind == TYPE_OPAQUE || if_false->type->kind == TYPE_POINTER ||
                              (type_is_number(if_false->type) && if_false->type->size > if_true->type->size);
    Expr *select = new_expr(lowerer, EXPR_SELECT, takes_second ? if_false->type : if_true->type, node);
    select->select.condition = condition;
    select->select.if_true = build_conversion(lowerer, if_true, select->type);
    select->select.if_false = build_conversion(lowerer, if_false, select->type);
    return select;
}

static const Expr *recover_by_kind(Lowerer *lowerer, Node *node) {
    const enum CXTypeKind first = node_canonical_type(node->first).kind;
    if (node_kind(node) == CXCursor_BinaryOperator) {
        const enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(node->cursor);
        if (kind == CXBinaryOperator_Assign)
            return first == CXType_Record ? NULL : lower_binary(lowerer, node);
        return kind == CXBinaryOperator_Comma ? lower_binary(lowerer, node)
                                              : recover_operation(lowerer, node);
    }
    if (node_kind(node) == CXCursor_ConditionalOperator && node->count == 3)
        return recover_select(lowerer, node);
    if (node_kind(node) == CXCursor_ArraySubscriptExpr &&
        (first == CXType_Pointer || first == CXType_ConstantArray))
        return lower_subscript(lowerer, node);
    return NULL;
}

const Expr *lower_recovered(Lowerer *lowerer, Node *node) {
    if (lowerer->unit->language == LANGUAGE_OPENCL)
        return lower_opaque(lowerer, node, NOT_COMPILED);
    const bool calls = node->first && is_call(lowerer, node);
    const Expr *expr = calls         ? recover_call(lowerer, node)
                       : node->first ? recover_by_kind(lowerer, node)
                                     : NULL;
    const Loc loc = parse_range(lowerer->parse, node_range(node));
    g_array_append_val(calls && !expr ? lowerer->lost_calls : lowerer->recovered, loc);
    return expr ? expr : lower_opaque(lowerer, node, NOT_COMPILED);
}

// The name of the macro that clang has taken for `declaration`, or NULL.
static const char *missing_macro_name(Lowerer *lowerer, CXCursor declaration) {
    const CXString spelling = clang_getCursorSpelling(declaration);
    const char *name = clang_isDeclaration(declaration.kind) ? clang_getCString(spelling) : NULL;
    const bool is_macro = name && !strpbrk(name, G_CSET_a_2_z) &&
                          (clang_getCursorType(declaration).kind == CXType_FunctionNoProto ||
                           placeholder_declares(declaration));
    name = is_macro ? arena_strdup(lowerer->scratch, name) : NULL;
    clang_disposeString(spelling);
    return name;
}

const Expr *lower_missing_macro_effect(Lowerer *lowerer, Node *statement) {
    if (lowerer->unit->language == LANGUAGE_OPENCL || !lowerer->scope.variables)
        return NULL;
    Node *use = node_kind(statement) == CXCursor_CallExpr && statement->first ? statement->first : statement;
    const char *name = missing_macro_name(lowerer, only_declaration(without_wrappers(use)));
    if (!name)
        return NULL;
    // `CHECK_STATUS;` tests a variable that it does not name, and `NEXT_ARG(x);` uses such a kernel.
    const bool sets_argument = strstr(name, "ARG");
    const GPtrArray *variables = lowerer->scope.variables;
    Expr *effect = lower_unknown(lowerer, statement, "a macro whose header is missing");
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (unsigned i = 0; i < variables->len; i++) {
        const Variable *variable = variables->pdata[i];
        const bool is_kernel =
            variable->type->kind == TYPE_POINTER && g_str_equal(variable->type->spelling, "cl_kernel");
        if (sets_argument ? is_kernel
                          : g_str_equal(variable->type->spelling, "cl_int") ||
                                g_str_equal(variable->type->spelling, "int"))
            g_ptr_array_add(parts, (void *)build_value(lowerer, build_variable(lowerer, variable)));
    }
    effect->opaque.parts = arena_copy(lowerer->arena, parts->pdata, parts->len, sizeof(Expr *));
    effect->opaque.count = parts->len;
    return effect;
}
