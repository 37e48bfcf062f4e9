// runner/footprint/estimate.h: abstract interpretation with intervals, of one work-item with its real ids and
// arguments. What is loaded from memory may be anything, and a branch on data is taken both ways. There is no
// widening: a loop is unrolled, and one that data may have ended soon has its variables havocked.
#pragma once

#include "runner/footprint/footprint.h"
#include "runner/footprint/range.h"

typedef struct {
    const Launch *launch;
    Footprint *footprints;
    uint64_t global_id[MAX_DIMENSIONS];
    int64_t steps_left;
    unsigned depth;
} Estimator;

// A state is a Range for each of a function's variables, from g_malloc; NULL where control cannot be.
typedef struct {
    Estimator *estimator;
    const Function *function;
    Range *now, *after_break, *after_continue;
    Range result;
    bool has_result;
} EstimateFrame;

typedef enum { FOOTPRINT_READ = 1, FOOTPRINT_WRITE = 2, FOOTPRINT_ATOMIC = 4 } FootprintAccess;

// frame.c
EstimateFrame estimate_new_frame(Estimator *estimator, const Function *function);
Range *estimate_copy_state(const EstimateFrame *frame);
// Takes `other`.
void estimate_merge_state(const EstimateFrame *frame, Range **state, Range *other);
// Gives what `state` held.
Range *estimate_swap_state(Range **state, Range *other);
// Where the value of `place` is kept, if it is a variable that nothing else can change; else NULL.
Range *estimate_variable(const EstimateFrame *frame, const Expr *place);
// Notes an access of `size` bytes. `kinds` are FootprintAccess bits.
void estimate_access(const EstimateFrame *frame, Range address, double size, unsigned kinds);
// A pointer that is put where it cannot be followed may be used for anything.
void estimate_escape(const EstimateFrame *frame, Range value);

// expr.c
Range estimate_expr(EstimateFrame *frame, const Expr *expr);
// An expression that is not followed. Pointers among its parts escape.
Range estimate_unknown(EstimateFrame *frame, const Expr *expr, const Expr *const *parts, unsigned count);
// Goes on where the condition is true, and gives the state in which it is false.
Range *estimate_split(EstimateFrame *frame, const Expr *condition);

// call.c
Range estimate_call(EstimateFrame *frame, const Expr *call);
Range estimate_builtin(EstimateFrame *frame, const Expr *call);

// stmt.c
void estimate_stmt(EstimateFrame *frame, const Stmt *stmt);
// Runs the body of the frame's function, ends the frame, and gives the result.
Range estimate_run_frame(EstimateFrame *frame);
