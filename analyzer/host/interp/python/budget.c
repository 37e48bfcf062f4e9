// Keeps the budget for the code that uses OpenCL. Which Python code that is shows only as it is followed.
#include "analyzer/host/interp/python/python.h"

enum {
    CHEAP_CALL = 1 << 8,       // No dearer than passing over it, so it is always followed.
    UNRELATED_SHARE = 1 << 15, // For all the calls of a function that has made no call of OpenCL.
    TRIAL_SHARE = 1 << 16,     // For the first call of another module's function, until it calls OpenCL.
    RESERVE = 1 << 16,         // The end of an entry point's budget is kept for functions that are new.
    QUIET_STRETCH = 1 << 12,   // More than lies between the calls of code that is about OpenCL.
    MAX_REFUND = 1 << 22,      // A fraction of a second.
};

typedef struct {
    uint64_t steps; // Of the calls that were not cheap.
    bool uses_opencl;
} PyFunctionCost;

// A call that is undone, and taken for code out of sight, if it runs too long before any call of OpenCL.
struct PyTrial {
    uint64_t deadline, call_count;
    bool is_self_contained; // It is given nothing, so its calls of OpenCL are for its own file's check.
    bool has_failed;
};

static uint64_t own_steps(const Python *python) {
    return python->machine->memory.steps - python->module_steps;
}

uint64_t py_charged_steps(const Python *python) {
    const uint64_t steps = python->machine->memory.steps;
    return steps - MIN(steps, python->module_steps + python->refunded_steps);
}

bool py_is_worth_following(const Python *python, const Function *body) {
    Machine *machine = python->machine;
    const PyFunctionCost *cost = g_hash_table_lookup(python->costs, body);
    if (!cost || !cost->uses_opencl)
        return !cost || cost->steps < UNRELATED_SHARE;
    const bool is_repeated =
        cost->steps >= UNRELATED_SHARE && machine->memory.steps + RESERVE > machine->step_limit;
    machine->is_cut_short |= is_repeated;
    return !is_repeated;
}

// Absent if the trial fails.
static Value run_on_trial(Python *python, Value scope, const Function *body, bool is_given_nothing) {
    Memory *memory = &python->machine->memory;
    const uint64_t start = own_steps(python);
    PyTrial trial = {start + TRIAL_SHARE, python->machine->call_count, is_given_nothing, false},
            *outer = python->trial;
    State *before = py_keep_state(python);
    python->trial = &trial;
    const Value result = py_run_in(python, scope, body);
    python->trial = outer;
    if (outer)
        outer->deadline += own_steps(python) - start;
    if (trial.has_failed)
        state_free(memory, state_take(memory));
    py_end_keeping(python, before, trial.has_failed);
    return trial.has_failed ? py_absent() : result;
}

Value py_run_metered(Python *python, Value scope, const Function *body, bool is_given_nothing) {
    const Machine *machine = python->machine;
    const uint64_t steps_before = own_steps(python), calls_before = machine->call_count;
    const bool is_on_trial =
        body->loc.source != machine->unit->source && !g_hash_table_contains(python->costs, body);
    const Value result =
        is_on_trial ? run_on_trial(python, scope, body, is_given_nothing) : py_run_in(python, scope, body);
    const uint64_t steps = own_steps(python) - steps_before;
    PyFunctionCost *cost = g_hash_table_lookup(python->costs, body);
    if (!cost) {
        cost = ARENA_NEW(python->arena, PyFunctionCost);
        g_hash_table_insert(python->costs, (Function *)body, cost);
    }
    cost->steps += steps > CHEAP_CALL ? steps : 0;
    cost->uses_opencl |= machine->call_count > calls_before && !py_is_absent(result);
    return result;
}

void py_meter(Python *python) {
    Machine *machine = python->machine;
    PyTrial *trial = python->trial;
    if (trial && (trial->is_self_contained || trial->call_count == machine->call_count) &&
        own_steps(python) > trial->deadline) {
        trial->has_failed = true;
        state_free(&machine->memory, state_take(&machine->memory));
    }

    const uint64_t quiet = machine->memory.steps - python->quiet_since;
    // A module has a budget of its own.
    const bool is_quiet = machine->call_count == python->quiet_call_count && python->import_depth == 0;
    if (is_quiet && quiet < QUIET_STRETCH)
        return;
    if (is_quiet && python->refunded_steps < MAX_REFUND) {
        python->refunded_steps += quiet;
        machine->step_limit += quiet;
    }
    python->quiet_since = machine->memory.steps;
    python->quiet_call_count = machine->call_count;
}
