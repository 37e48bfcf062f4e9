// analyzer/frontend/lower_internal.h: what the parts of the lowering share.
// Nothing here fails: what cannot be lowered becomes an opaque node.
#pragma once

#include "analyzer/frontend/lower_tree.h"

// Deeper than this a node is opaque, so that those who read the IR may recurse.
enum { MAX_NESTING = 10000 };

#define NOT_COMPILED "code that does not compile"
#define TOO_DEEP "code that nests this deep"

// The function, or the initialiser of a static variable, that is being lowered.
typedef struct {
    Tree tree;
    GPtrArray *variables; // Of Variable. NULL outside a function.
    const Type *result;   // The function's.
    GArray *buried_cases; // Of SwitchArm: ways to the labels that lie deep in the innermost switch.
    unsigned depth;
} Scope;

typedef struct {
    Arena *arena;
    Parse *parse;
    Unit *unit;
    Scope scope;
    unsigned label_count; // Of those that the lowering made up.

    // Each is keyed by the identity of clang's type or declaration.
    GHashTable *types, *records, *fields, *variables, *functions, *callees;
    GHashTable *user_functions; // The set of those that the user's files declare.
    GArray *reached; // Of CXCursor: each function of `functions`, in the order in which it was met.
} Lowerer;

// lower_type.c

// Invalid if the declaration names a type that is not known.
CXType declared_type(CXCursor declaration);
const Type *lower_type(Lowerer *lowerer, CXType type);
// For parameters and values, whose type libclang shows as it was before it decayed.
const Type *lower_decayed_type(Lowerer *lowerer, CXType type);
AddressSpace lower_address_space(CXType type);
const Type *pointer_type(Lowerer *lowerer, const Type *element, AddressSpace space);
// NULL if `declaration` is not a field of `record`.
const Field *find_field(Lowerer *lowerer, const Type *record, CXCursor declaration);

// lower_build.c: nodes that have no cursor of their own take their place from `from` or their operand.

Expr *new_expr(Lowerer *lowerer, ExprKind kind, const Type *type, Node *node);
Expr *derive_expr(Lowerer *lowerer, ExprKind kind, const Type *type, const Expr *from);
Stmt *new_stmt(Lowerer *lowerer, StmtKind kind, Loc loc);
const Expr *build_operation(Lowerer *lowerer, ExprKind kind, const Type *type, const Expr *operand);
// A small whole number of any arithmetic or vector type.
const Expr *build_number(Lowerer *lowerer, const Type *type, int number, const Expr *from);
// Loads a place, or lets an array decay. A value stays as it is.
const Expr *build_value(Lowerer *lowerer, const Expr *expr);
const Expr *build_conversion(Lowerer *lowerer, const Expr *value, const Type *type);
// A value is first given a variable to live in.
const Expr *build_address(Lowerer *lowerer, const Expr *expr, const Type *type);
// A pointer to the first element of an array or the first lane of a vector.
const Expr *build_decay(Lowerer *lowerer, const Expr *expr);
// Keeps `value` in a new variable, whose place it returns; build_with_temporary then makes the whole.
const Expr *build_temporary(Lowerer *lowerer, const Expr *value);
const Expr *build_with_temporary(Lowerer *lowerer, const Expr *temporary, const Expr *result);
// Numbers `variable` in its function, or among the unit's globals.
void add_variable(Lowerer *lowerer, Variable *variable);

// lower_expr.c

// A place or a value, as the source has it.
const Expr *lower_expr(Lowerer *lowerer, Node *node);
const Expr *lower_value(Lowerer *lowerer, Node *node);
const Expr *lower_opaque(Lowerer *lowerer, Node *node, const char *what);
// Clang's value for a constant expression, as `type`.
bool evaluate_constant(const Node *node, const Type *type, Scalar *value);
const Type *value_type(Lowerer *lowerer, const Node *node);

// lower_operator.c

const Expr *lower_unary(Lowerer *lowerer, Node *node);
const Expr *lower_binary(Lowerer *lowerer, Node *node);
const Expr *lower_select(Lowerer *lowerer, Node *node);
const Expr *lower_or_else(Lowerer *lowerer, Node *node);

// lower_init.c: a value of `type`, from an expression or a list in braces.
const Expr *lower_initializer(Lowerer *lowerer, Node *node, const Type *type);

// lower_string.c
const Expr *lower_string(Lowerer *lowerer, Node *node);

// lower_stmt.c

const Stmt *lower_stmt(Lowerer *lowerer, Node *node);
const Expr *lower_statement_expr(Lowerer *lowerer, Node *node);

// lower_decl.c

// Its body is lowered later, if it has one.
const Function *reach_function(Lowerer *lowerer, CXCursor declaration);
// NULL for a local variable whose declaration clang dropped.
const Variable *reach_variable(Lowerer *lowerer, CXCursor declaration);
// NULL for a static variable, which is lowered when it is used.
const Variable *lower_local_variable(Lowerer *lowerer, Node *node);
