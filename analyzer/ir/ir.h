// analyzer/ir/ir.h: expressions, statements and functions, for kernels and host code alike.
// Macros are expanded; loads, conversions and array decay are explicit; control flow keeps its structure.
// What cannot be lowered is an opaque node, which may do anything.
#pragma once

#include "analyzer/core/witness.h"
#include "analyzer/ir/type.h"

typedef struct Builtin Builtin;
typedef struct Expr Expr;
typedef struct Function Function;
typedef struct LaunchSpec LaunchSpec;
typedef struct Stmt Stmt;
typedef struct Summary Summary;

enum { MAX_LANES = 32 }; // Qualcomm's. OpenCL C has 16.

// An integer is extended to 64 bits as its type's sign asks. Every floating type is held as a double.
typedef union {
    uint64_t u;
    int64_t i;
    double f;
} Scalar;

typedef enum {
    STORAGE_PARAMETER,
    STORAGE_BLOCK,  // Declared in a function, `local` variables included.
    STORAGE_STATIC, // At file scope, `static`, or `constant`: it has no STMT_DECLARE.
} Storage;

typedef struct {
    const char *name;
    const Type *type;
    Storage storage;
    AddressSpace space; // Where the variable itself lives.
    unsigned index;     // In its function's `variables`, or for STORAGE_STATIC in the unit's `globals`.
    bool is_const, is_volatile;
    bool is_address_taken; // Some EXPR_ADDRESS has it as its root. Indexing an array does that too.
    const Expr *init;      // Or NULL. It has the variable's type.
    Loc loc;               // Its name.
    const char *symbol;    // As in Function.
    bool is_extern;        // It is only declared here, so another file gives it its first value.
} Variable;

typedef enum { UNARY_NEGATE, UNARY_COMPLEMENT, UNARY_NOT } UnaryOp;

typedef enum {
    BINARY_ADD,
    BINARY_SUB,
    BINARY_MUL,
    BINARY_DIV,
    BINARY_REM,
    BINARY_SHL,
    BINARY_SHR,
    BINARY_AND,
    BINARY_OR,
    BINARY_XOR,
    BINARY_EQ,
    BINARY_NE,
    BINARY_LT,
    BINARY_LE,
    BINARY_GT,
    BINARY_GE,
    BINARY_LOGICAL_AND, // These two skip their right side, unless they work on vectors.
    BINARY_LOGICAL_OR,
} BinaryOp;

typedef enum { FOLD_SUM, FOLD_PRODUCT, FOLD_MIN, FOLD_MAX } FoldOp;

typedef enum {
    // Places. They name memory, and read it only under EXPR_LOAD or an updating EXPR_ASSIGN.
    EXPR_VARIABLE, // variable
    EXPR_DEREF,    // operand: a pointer
    EXPR_INDEX,    // index: `base` is a pointer, so `a[i]` of an array is INDEX(ADDRESS(a), i)
    EXPR_FIELD,    // field: `p->x` is FIELD(DEREF(p)). It is a value when its base is one, as in `f().x`.
    EXPR_SWIZZLE,  // swizzle: likewise a place or a value, as its base is
    EXPR_STRING,   // string: an array of char. One that initialises an array is loaded whole.

    // Values.
    EXPR_CONST,     // constant: a number or a null pointer. Enumerators, sizeof and offsetof end up here.
    EXPR_LOAD,      // operand: a place
    EXPR_ADDRESS,   // operand: a place. When an array decays, the type points to its element.
    EXPR_FUNCTION,  // function: its address
    EXPR_CAST,      // operand: converted to `type`. A scalar is converted and copied to a vector's lanes.
    EXPR_BITCAST,   // operand: the same bytes as another type (`as_float`)
    EXPR_UNARY,     // unary
    EXPR_BINARY,    // binary
    EXPR_ASSIGN,    // assign: also `+=` and `++`
    EXPR_SELECT,    // select: `?:`, which with a vector condition evaluates both sides and picks by lane
    EXPR_COMMA,     // comma
    EXPR_VECTOR,    // list: scalars and vectors of the lane type, whose lanes are joined
    EXPR_AGGREGATE, // list: an array's elements or a record's fields, in order; absent and NULL ones are zero
    EXPR_CALL,      // call
    EXPR_BUILTIN,   // builtin
    EXPR_BLOCK,     // block: GNU's `({ ... })`, and compound literals that need a variable
    EXPR_OPAQUE,    // opaque

    // Only in `ensure` lines.
    EXPR_OLD,  // variable: a buffer parameter, as a pointer to its contents before the launch
    EXPR_FOLD, // fold
} ExprKind;

struct Expr {
    ExprKind kind;
    const Type *type;
    Loc loc;
    const Loc *macro; // Where it is written in a macro's body in one of the user's files, or NULL.
    union {
        const Variable *variable;
        const Expr *operand;
        const Function *function;
        Scalar constant;
        struct {
            const Expr *base, *index;
        } index;
        struct {
            const Expr *base;
            const Field *field;
        } field;
        struct {
            const Expr *base;
            uint8_t lanes[MAX_LANES]; // As many as `type` has. `.hi` and `.odd` of 3 lanes name lane 3.
        } swizzle;
        struct {
            const char *bytes; // `length` of them, and a NUL.
            size_t length;
            const SourcePiece *pieces; // Where the bytes are written; host code only.
            uint32_t piece_count;
        } string;
        struct {
            UnaryOp op;
            const Expr *operand;
        } unary;
        // Both sides have one type, but for a shift's count, the sides of `&&` and `||`, and pointer
        // arithmetic. That has the pointer on the left and counts elements. Vectors compare to 0 or -1.
        struct {
            BinaryOp op;
            const Expr *lhs, *rhs;
        } binary;
        // A plain assignment's `value` has the target's type. An update converts the target to
        // `operation_type`, applies `op` with `value` as EXPR_BINARY would, and converts back.
        struct {
            const Expr *target, *value;
            bool is_update, yields_old_value;
            BinaryOp op;
            const Type *operation_type;
        } assign;
        struct {
            const Expr *condition, *if_true, *if_false;
        } select;
        struct {
            const Expr *first, *second;
        } comma;
        struct {
            const Expr *const *items; // In a union, only the member that is set is not NULL.
            unsigned count;
        } list;
        struct {
            const Function *function; // NULL in a call through `pointer`.
            const Expr *pointer;
            const Expr *const *args; // Converted to the parameters' types.
            unsigned count;
        } call;
        struct {
            const Builtin *builtin;
            const char *name; // In full: `convert_int4_sat`, `vload8`.
            const Expr *const *args;
            unsigned count;
        } builtin;
        struct {
            const Stmt *body;
            const Expr *result; // A value, or NULL for void.
        } block;
        struct {
            const char *what;         // Completes "cannot follow ...": `inline assembly`.
            const Expr *const *parts; // The operands that could be lowered.
            unsigned count;
        } opaque;
        // `sum(k < bound: term)`. Over a whole buffer, `counter` and `bound` are NULL and `term` is its
        // pointer.
        struct {
            FoldOp op;
            const Variable *counter;
            const Expr *bound, *term;
        } fold;
    };
};

typedef enum {
    STMT_BLOCK,    // block
    STMT_DECLARE,  // variable: comes into being, and is set if it has an `init`
    STMT_EXPR,     // expr
    STMT_IF,       // branch
    STMT_LOOP,     // loop
    STMT_SWITCH,   // choice
    STMT_BREAK,    //
    STMT_CONTINUE, //
    STMT_RETURN,   // expr, or NULL
    STMT_LABEL,    // label: marks the place before the next statement of its block
    STMT_GOTO,     // label
    STMT_OPAQUE,   // what
} StmtKind;

typedef struct {
    int64_t first, last; // Equal, but for GNU's `case 1 ... 5`.
} CaseRange;

// Control runs on into the next arm unless `body` leaves the switch.
typedef struct {
    const CaseRange *cases;
    unsigned case_count;
    bool is_default;
    const Stmt *body;
} SwitchArm;

// A condition is any scalar, and holds when it is not zero.
struct Stmt {
    StmtKind kind;
    Loc loc;
    union {
        const Variable *variable;
        const Expr *expr;
        const char *label;
        const char *what; // As in EXPR_OPAQUE.
        struct {
            const Stmt *const *items;
            unsigned count;
        } block;
        struct {
            const Expr *condition;
            const Stmt *then, *otherwise; // `otherwise` may be NULL.
        } branch;
        struct {
            const Stmt *init;             // May be NULL.
            const Expr *condition, *step; // Either may be NULL.
            const Stmt *body;
            bool tests_last; // `do ... while`
        } loop;
        struct {
            const Expr *value;
            const SwitchArm *arms;
            unsigned arm_count;
        } choice;
    };
};

struct Function {
    const char *name;   // In C++ it is qualified, with no template arguments: `std::vector::size`.
    const char *symbol; // What it is in every file of a host program; NULL if it has no external linkage.
    const Type *result;
    const Variable *const *variables; // The parameters, then every other variable that is not static.
    unsigned param_count, variable_count;
    const Stmt *body; // NULL if it is only declared.
    bool is_kernel, is_variadic;
    bool is_noreturn;
    bool is_method;  // Its first parameter is `this`. A constructor is called on storage that exists.
    bool has_errors; // Clang reported an error in it, so statements may be missing.
    const Function
        *callback; // Of a C++ library's template: the user's `operator()` or constructor that it calls.
    uint64_t required_local_size[MAX_DIMENSIONS]; // `reqd_work_group_size`, or zeros.
    uint64_t required_sub_group_size;             // `intel_reqd_sub_group_size`, or 0.
    const struct Target *target;                  // Of a kernel: what it was compiled for.
    bool allows_short_groups; // Its build lets the last group of a launch be smaller than the others.
    const LaunchSpec *spec;   // Every kernel has one, which may be empty.
    const Summary *summary;   // In OpenCL C; see summary.h.
    Loc loc, extent;          // Its name; all of it.
};
