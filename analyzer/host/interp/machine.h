// analyzer/host/interp/machine.h: the interpreter's own state, shared by its parts and its vocabularies.
#pragma once

#include "analyzer/host/interp/interpret.h"
#include "analyzer/host/interp/memory.h"

// A call whose arguments have been evaluated.
typedef struct {
    const Expr *expr;     // NULL for the call of an entry point.
    const CallSite *site; // Likewise.
    const Value *args;
    unsigned count;
} Call;

typedef struct Frame Frame;
struct Frame {
    const Frame *caller;
    const Function *function;
    const Call *call;
    unsigned depth;
    bool has_errors; // In this function or a caller, so that statements may have been missed.

    // The paths that wait for control to reach them.
    State *returned;
    Value result;
    State **broken, **continued; // Those of the innermost loop or switch.
    GHashTable *labels;          // From a label to State; NULL until a `goto`.
};

typedef struct Homes Homes;

typedef struct {
    Arena *arena; // For what outlasts the interpreter. All else goes in `memory.arena`.
    const Unit *unit;
    const HostOptions *options;
    ApiSink sink;

    Memory memory;
    Frame *frame;
    uint64_t step_limit;
    unsigned widening_loops; // How many of the enclosing loops are no longer followed pass by pass.
    uint64_t call_count;     // Of the API, so far.
    Handle last_handle;

    GHashTable *blocks;  // From a Variable or a string literal to its Block. Recursion is not followed.
    GHashTable *reached; // Of Function.
    GHashTable *escaped; // Of Handle.
    GHashTable *files;   // From a path to its Text, or to NULL if it cannot be read.
    Homes *homes;
} Machine;

// machine.c

// Counts a step. False if there is no path to follow, which is also how the budget ends a run.
bool machine_step(Machine *machine);
Value machine_address(Machine *machine, const Variable *variable);
Value machine_string(Machine *machine, const Expr *literal);
// Brings a variable into being with its initial value, or with `fill` if it has none.
void machine_declare(Machine *machine, const Variable *variable, Value fill);
void machine_end_variable(Machine *machine, const Variable *variable);
// Forgets the value of a variable that holds a number and is not constant.
void machine_forget_number(Machine *machine, const Variable *variable);
// Sends an event, which is certain if no other path is waiting. `site` may be NULL if it is not a call.
void machine_emit(Machine *machine, const ApiCall *call, const Operand *operands, Handle result,
                  const CallSite *site);

// expr.c, operators.c, stmt.c and call.c

Value machine_eval(Machine *machine, const Expr *expr);
// The value with which an object of `type` starts.
Value machine_initial_value(Machine *machine, const Expr *init, const Type *type);
// Goes on along the paths on which `condition` holds, and gives those on which it does not.
State *machine_branch(Machine *machine, const Expr *condition);
void machine_run(Machine *machine, const Stmt *stmt);
Value machine_call(Machine *machine, const Expr *expr);
// Calls `function` as the program would: through a vocabulary, by its body, or as code out of sight.
// It is NULL if it is not known.
Value machine_invoke(Machine *machine, const Function *function, const Call *call);
Value machine_enter(Machine *machine, const Function *function, const Call *call);

Truth value_truth(const Type *type, Value value);
Value value_convert(const Type *from, const Type *to, Value value);
Value value_unary(UnaryOp op, const Type *type, Value operand);
// `type` is that of the left operand.
Value value_binary(BinaryOp op, const Type *type, Value lhs, Value rhs);

// opencl.c: false if the API has no such function.
bool opencl_call(Machine *machine, const char *name, const Call *call, Value *result);

// homes.c: a kernel is often made in one entry point and used in another, through a global or a field. So
// each such home remembers the kernels that were ever stored in it, for a second look at those who ask.

Homes *homes_new(Arena *arena);
void homes_note_store(Machine *machine, Home home, const Type *type, Value value);
// What a load of `type` gives, when memory does not know.
Value homes_recall(Machine *machine, Home home, const Type *type);
// Ends the first look. Of Function: the entry points that asked a home which can now answer.
const GPtrArray *homes_settle(Homes *homes);
