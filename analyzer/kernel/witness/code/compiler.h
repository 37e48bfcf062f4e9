// analyzer/kernel/witness/code/compiler.h: what the files that turn the IR into register code share.
#pragma once

#include "analyzer/kernel/witness/code/bytecode.h"

// An index in `Compiler.labels`.
typedef uint32_t Label;

typedef struct {
    Bytecode *bytecode;
    GArray *code;             // Of Instruction. Until the end, targets are labels.
    GArray *labels;           // Of uint32_t: indices in `code`.
    GHashTable *named_labels; // From a name to its Label.
    GArray *assigned;         // Of Reg: the cells of variables, as assignments to them are compiled.
    Reg *homes;               // By Variable.index: its cells, or one that holds its address.
    Reg next_reg, cell_count;

    const Stmt *stmt;
    Label break_to, continue_to;
    // These cells gather the taint of the tests that decide a `break` or a `return`.
    Reg break_control, return_control;
    unsigned loop_depth;
    unsigned exits;  // The `break`, `return` and `goto` statements so far.
    unsigned stores; // Likewise, the atomics and the assignments that may be to shared memory.
} Compiler;

// A branch whose arms are being compiled.
typedef struct {
    unsigned instruction, first_assigned;
    Reg condition;
    Site *site;
} Fork;

// compile_stmt.c
Routine *compile_function(Bytecode *bytecode, const Function *function);
void compile_stmt(Compiler *c, const Stmt *stmt);

// compile_expr.c
Reg compile_value(Compiler *c, const Expr *expr);
// For an expression whose value is not used. It accepts NULL.
void compile_effects(Compiler *c, const Expr *expr);
// Stores the value of `init` at the address in `address`, which is private.
void compile_initializer(Compiler *c, Reg address, const Expr *init);

// emit.c
bool variable_is_in_cells(const Variable *variable);
Reg new_reg(Compiler *c, unsigned lanes);
Site *new_site(Compiler *c, const Expr *expr);
Label new_label(Compiler *c);
void place_label(Compiler *c, Label label);

void emit_code(Compiler *c, Instruction instruction);
// Emits `instruction` with a new `dst`, and returns that.
Reg emit_value(Compiler *c, Instruction instruction);
Reg emit_constant(Compiler *c, uint64_t bits);
Reg emit_offset(Compiler *c, Reg address, uint64_t bytes);
void emit_move(Compiler *c, Reg dst, Reg source, unsigned lanes);
void emit_jump(Compiler *c, Label label);
Reg emit_stop(Compiler *c, const Type *type);
void note_assigned(Compiler *c, Reg first, unsigned lanes);

// Goes to `otherwise` unless `condition`, whose value is in `value`, holds.
Fork emit_fork(Compiler *c, const Expr *condition, Reg value, Label otherwise, bool is_loop_test);
// What was assigned since `first_assigned` depends on the value in `condition`.
void emit_dependence(Compiler *c, Reg condition, unsigned first_assigned, bool ends_loop);
// Where the ways meet again. What was assigned since the fork depends on its condition.
void emit_join(Compiler *c, Fork fork);
