#include "analyzer/kernel/witness/machine/execution_index.h"

IndexDifference execution_index_compare(const ExecutionIndex *first, const ExecutionIndex *second) {
    IndexDifference parting = {.first = first, .second = second};
    while (first->depth > second->depth)
        first = first->outer;
    while (second->depth > first->depth)
        second = second->outer;
    for (; first != second; first = first->outer, second = second->outer) {
        if (first->site != second->site)
            parting = (IndexDifference){first->site->id < second->site->id ? -1 : 1, first, second};
        else if (first->pass != second->pass)
            parting = (IndexDifference){first->pass < second->pass ? -1 : 1, first, second};
    }
    return parting;
}

Action execution_index_action(Arena *arena, const ExecutionIndex *position, const WorkItem *item) {
    const Expr **calls = ARENA_ARRAY(arena, const Expr *, position->depth);
    Action action = {
        .expr = position->site->expr, .stmt = position->site->stmt, .calls = calls, .item = *item};
    for (const ExecutionIndex *step = position->outer; step; step = step->outer)
        if (step->site->expr)
            calls[action.call_count++] = step->site->expr;
    return action;
}
