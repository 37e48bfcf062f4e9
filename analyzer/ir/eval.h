// analyzer/ir/eval.h: the one evaluator of the IR's operators and built-in functions, on concrete values.
// Integers wrap and shift counts are masked, as in OpenCL C. Floating results are rounded to their type.
// A function that returns false has no value to give: a division by zero, or an operation it does not know.
#pragma once

#include "analyzer/ir/builtins.h"

enum { MAX_PURE_ARGUMENTS = 4 };

bool scalar_is_true(const Type *type, Scalar value);
// Cuts an integer to its type's width, or rounds a floating value to its type's precision.
Scalar scalar_normalize(const Type *type, Scalar value);
// To and from `type->size` bytes of little-endian memory.
Scalar scalar_load(const Type *type, const void *bytes);
void scalar_store(const Type *type, Scalar value, void *bytes);
// The ends of an integer type's range.
Scalar scalar_lowest(const Type *type);
Scalar scalar_highest(const Type *type);

// In a vector, true is -1.
static inline Scalar truth_in(const Type *type, bool holds) {
    return (Scalar){.i = type->kind == TYPE_VECTOR ? -(int64_t)holds : holds};
}

// The item of an EXPR_VECTOR that holds `*lane`, which becomes a lane of that item.
const Expr *vector_item(const Expr *vector, unsigned *lane);

// Whether `?:` takes its first arm. With a vector condition, that depends on the lane's top bit.
static inline bool condition_selects(const Type *type, Scalar lane) {
    return type->kind == TYPE_VECTOR ? lane.u >> (8 * type->element->size - 1) & 1
                                     : scalar_is_true(type, lane);
}

static inline bool binary_is_comparison(BinaryOp op) {
    return op >= BINARY_EQ && op <= BINARY_GE;
}

// `type` is that of the (left) operand. Comparisons and logical operators give 0 or 1.
Scalar eval_convert(const Type *from, const Type *to, Scalar value);
Scalar eval_unary(UnaryOp op, const Type *type, Scalar operand);
bool eval_binary(BinaryOp op, const Type *type, Scalar lhs, Scalar rhs, Scalar *result);

// One lane of `call`, an EXPR_BUILTIN of kind BUILTIN_PURE that does not mix lanes, from that lane of each
// argument. A scalar argument stands in every lane.
bool eval_builtin(const Expr *call, const Scalar *args, Scalar *result);
// The same for a call on floating-point values, with the result not rounded to the call's type.
bool eval_real_builtin(const Expr *call, const double *args, double *result);

// `any` or `all`, which test the top bits of signed lanes, even of a scalar.
bool eval_any_all(BuiltinOp op, const Scalar *lanes, unsigned count);
// One lane of `dot`, `cross`, `length`, `distance` or `normalize` of vectors with `count` lanes, not rounded
// to the call's type. A function of one vector ignores `b`.
double eval_geometric(BuiltinOp op, const double *a, const double *b, unsigned count, unsigned lane);
// The argument of a `shuffle` or a `shuffle2`, and the lane of it, that one lane of the mask picks.
const Expr *eval_shuffle_source(const Expr *call, Scalar mask, unsigned *lane);

// The operation that an atomic or a collective function applies, and its identity element.
bool eval_combine(BuiltinOp op, const Type *type, Scalar a, Scalar b, Scalar *result);
Scalar eval_identity(BuiltinOp op, const Type *type);

// What a function of kind BUILTIN_WORK_ITEM gives `item`, which may be NULL if `op` asks for no id.
// With no `item`, the local size is that of a whole group. A size that `launch` does not know is 0.
uint64_t eval_work_item(BuiltinOp op, const Launch *launch, const WorkItem *item, uint64_t dimension);

// Likewise for the ids and sizes of sub-groups, which take the work-items of a group by rising linear id.
uint64_t eval_sub_group(BuiltinOp op, const Launch *launch, const WorkItem *item);

// Gives the value of a node that the evaluator cannot work out alone, such as a load or `get_local_size(0)`.
typedef bool (*EvalLeaf)(const Expr *expr, void *data, Scalar *result);

// A scalar expression with no side effects. `leaf` may be NULL. Constant variables need no leaf.
bool eval_expr(const Expr *expr, EvalLeaf leaf, void *data, Scalar *result);

// An expression of a LaunchSpec, from what is known of `launch`: scalar parameters and launch sizes.
bool eval_in_launch(const Expr *expr, const Launch *launch, Scalar *result);
// The same for a vector or a struct too, into `expr->type->size` bytes.
bool eval_bytes_in_launch(const Expr *expr, const Launch *launch, uint8_t *bytes);
