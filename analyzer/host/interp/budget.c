// Decides which calls and loops are followed, so that the work grows in step with the code and goes to
// OpenCL. What is not followed is summarized, and the path goes on after it.
//  - A function that does not reach the API has a share of its own, over all its calls. What it spends is not
//    taken from the entry point.
//  - An entry point has a share, which grows with each call that is made for the first time. Past it, a call
//    that has been followed before is not followed again.
//  - A costly function is not followed again with an input that it has had.
#include "analyzer/host/interp/machine.h"

enum {
    // In steps. A million take about a tenth of a second, and cover the whole of most samples.
    ENTRY_SHARE = 1 << 20,
    PROGRAM_SHARE = 1 << 22, // Past this, an entry point has only the share of a new call.
    NEW_CALL_SHARE = 1 << 13,
    SHARE_PER_BYTE = 4, // Of a function's text, for its first call: a few passes over all of it.
    // Code that is being summarized still costs steps, so paths end only this far past the share.
    OVERDRAFT = 1 << 21,

    CHEAP_CALL = 1 << 9, // No dearer than a summary, so it is always followed.
    UNRELATED_SHARE = 1 << 15,
    TEXT_SHARE = 1 << 19,          // A function on strings may be putting a source or its options together.
    ALL_UNRELATED_SHARE = 1 << 19, // Past this, those two shrink
    SHRINKAGE = 16,                // by this factor.
    SHARE_PER_CALL_SITE = 1 << 11, // Enough to read one more file, or to format one more list of options.
    REPEAT_SHARE = 1 << 16,        // What a function spends before its inputs are compared.
    LOOP_SHARE = 1 << 16,          // For a nest of loops, between two calls of the API.
};

typedef struct {
    int64_t total, most; // The steps of all its calls, and of the dearest.
    unsigned site_count;
    bool has_returned;
    bool has_called_api; // Through a pointer, if the linker does not know of it.
    GHashTable *inputs;  // Of uint64_t: the hashes of those that it has had; or NULL.
} FunctionCost;

struct Budget {
    GHashTable *costs; // From a Function to its FunctionCost.
    GHashTable *sites; // Of Expr: the calls that have been followed.
    int64_t share_end; // Of the entry point.

    unsigned unrelated_depth;
    int64_t unrelated_steps; // Without those of the calls that are under way.
    int64_t unrelated_since; // When the outermost of them began.

    unsigned loop_depth;
    int64_t quiet_since; // When the outermost loop began, or else when it was last seen to call the API.
    uint64_t call_count; // Of the API, at that time.
};

// Reading a kernel is free.
static int64_t clock_of(const Machine *machine) {
    return (int64_t)machine->memory.steps - (int64_t)machine->step_credit;
}

Budget *budget_new(Arena *arena) {
    Budget *budget = ARENA_NEW(arena, Budget);
    budget->costs = arena_hash_table(arena, NULL, NULL);
    budget->sites = arena_hash_table(arena, NULL, NULL);
    return budget;
}

void budget_begin_pass(Machine *machine) {
    g_hash_table_remove_all(machine->budget->sites);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, machine->budget->costs);
    for (void *data = NULL; g_hash_table_iter_next(&iterator, NULL, &data);)
        if (((const FunctionCost *)data)->has_called_api)
            g_hash_table_iter_remove(&iterator);
}

static void extend_share(Machine *machine, int64_t steps) {
    machine->budget->share_end += MAX(steps, 0);
    machine->step_limit += (uint64_t)MAX(steps, 0);
}

static int64_t first_share(const Function *function) {
    return NEW_CALL_SHARE + SHARE_PER_BYTE * (int64_t)(function->extent.end - function->extent.begin);
}

void budget_begin_entry(Machine *machine, const Function *entry) {
    Budget *budget = machine->budget;
    const bool has_room = clock_of(machine) - budget->unrelated_steps < PROGRAM_SHARE;
    const int64_t share = (has_room ? ENTRY_SHARE : 0) + first_share(entry);
    budget->share_end = clock_of(machine) + share;
    // Python's calls and loops have no summaries.
    machine->step_limit = machine->memory.steps + (uint64_t)share +
                          (machine->unit->language == LANGUAGE_PYTHON ? 0 : OVERDRAFT);
}

static FunctionCost *cost_of(Machine *machine, const Function *function) {
    FunctionCost *cost = g_hash_table_lookup(machine->budget->costs, function);
    if (!cost) {
        cost = ARENA_NEW(machine->memory.arena, FunctionCost);
        g_hash_table_insert(machine->budget->costs, (Function *)function, cost);
    }
    return cost;
}

static bool works_on_text(const Function *function) {
    for (unsigned i = 0; i < function->param_count; i++)
        if (type_holds_text(function->variables[i]->type))
            return true;
    return type_holds_text(function->result);
}

static bool has_own_share_left(const Machine *machine, const Function *function, const FunctionCost *cost) {
    const Budget *budget = machine->budget;
    const int64_t spent = budget->unrelated_steps +
                          (budget->unrelated_depth > 0 ? clock_of(machine) - budget->unrelated_since : 0);
    const int64_t share = works_on_text(function) ? TEXT_SHARE : UNRELATED_SHARE;
    return cost->total < (spent < ALL_UNRELATED_SHARE ? share : share / SHRINKAGE) +
                             SHARE_PER_CALL_SITE * (int64_t)cost->site_count;
}

typedef enum { CALL_IS_FOLLOWED, CALL_IS_REPEAT, CALL_IS_TOO_COSTLY } CallChoice;

// With the same input it makes the same calls. Only on the caller's objects could they come out otherwise.
static CallChoice choose_for_related(Machine *machine, const Function *function, const Call *call,
                                     FunctionCost *cost, bool is_new_site) {
    if (cost->total + first_share(function) < REPEAT_SHARE)
        return CALL_IS_FOLLOWED;
    Arena *arena = machine->memory.arena;
    const bool has_share = clock_of(machine) < machine->budget->share_end;
    const CallInput input = summarize_input(machine, function, call);
    cost->inputs = cost->inputs ? cost->inputs : arena_hash_table(arena, g_int64_hash, g_int64_equal);
    if (g_hash_table_contains(cost->inputs, &input.hash)) {
        if (has_share && (input.has_handles || type_leads_to_handle(function->result)))
            return CALL_IS_FOLLOWED;
        return input.has_handles ? CALL_IS_TOO_COSTLY : CALL_IS_REPEAT;
    }
    if (!has_share && !is_new_site)
        return CALL_IS_TOO_COSTLY;
    g_hash_table_add(cost->inputs, arena_copy(arena, &input.hash, 1, sizeof input.hash));
    return CALL_IS_FOLLOWED;
}

Value budget_call(Machine *machine, const Function *function, const Call *call) {
    Budget *budget = machine->budget;
    FunctionCost *cost = cost_of(machine, function);
    const bool is_related = cost->has_called_api || linker_uses_api(machine->linker, function);
    // A call is known by its place in the text, since a library model makes its expressions anew.
    const Loc loc = call->expr ? call->expr->loc : (Loc){0};
    const void *site = loc.source ? loc.source->text + loc.begin : (const void *)function;
    const bool is_new_site = !g_hash_table_contains(budget->sites, site) || cost->site_count == 0;
    // A summary would go on past a function that ends the program.
    const bool must_follow = cost->site_count > 0 && (cost->most <= CHEAP_CALL || !cost->has_returned);
    CallChoice choice = CALL_IS_FOLLOWED;
    if (!must_follow && is_related)
        choice = choose_for_related(machine, function, call, cost, is_new_site);
    else if (!must_follow && !has_own_share_left(machine, function, cost))
        choice = CALL_IS_TOO_COSTLY;
    if (choice == CALL_IS_REPEAT)
        return summarize_repeat(machine, function, call);
    if (choice == CALL_IS_TOO_COSTLY) {
        machine->is_cut_short |= is_related;
        return summarize_call(machine, function, call);
    }

    const int64_t start = clock_of(machine);
    if (is_new_site && is_related)
        extend_share(machine, start + (cost->site_count > 0 ? NEW_CALL_SHARE : first_share(function)) -
                                  budget->share_end);
    g_hash_table_add(budget->sites, (void *)site);
    cost->site_count += is_new_site;
    if (!is_related && budget->unrelated_depth++ == 0)
        budget->unrelated_since = start;
    const uint64_t call_count = machine->call_count;

    const Value result = machine_enter(machine, function, call);

    if (machine_is_spent(machine)) // It can still be an entry point.
        g_hash_table_remove(machine->reached, function);
    const int64_t steps = MAX(clock_of(machine) - start, 0);
    cost->has_called_api |= machine->call_count > call_count;
    cost->has_returned |= machine->memory.state != NULL;
    cost->total += steps;
    cost->most = MAX(cost->most, steps);
    if (!is_related && --budget->unrelated_depth == 0 && steps > CHEAP_CALL) {
        budget->unrelated_steps += steps;
        extend_share(machine, steps);
    }
    return result;
}

bool budget_begin_loop(Machine *machine) {
    Budget *budget = machine->budget;
    const int64_t now = clock_of(machine);
    if (budget->loop_depth++ == 0 || budget->call_count != machine->call_count) {
        budget->quiet_since = now;
        budget->call_count = machine->call_count;
    }
    // A loop by itself is widened soon enough. It is in a nest that the passes multiply.
    const bool has_share =
        now - budget->quiet_since < LOOP_SHARE && (now < budget->share_end || budget->unrelated_depth > 0);
    return budget->loop_depth == 1 || has_share || machine->unit->language == LANGUAGE_PYTHON;
}

void budget_end_loop(Machine *machine) {
    machine->budget->loop_depth--;
}
