#include "analyzer/kernel/witness/machine/trail.h"

Parting trails_part(const Trail *first, const Trail *second) {
    Parting parting = {.first = first, .second = second};
    while (first->depth > second->depth)
        first = first->outer;
    while (second->depth > first->depth)
        second = second->outer;
    for (; first != second; first = first->outer, second = second->outer) {
        if (first->site != second->site)
            parting = (Parting){first->site->id < second->site->id ? -1 : 1, first, second};
        else if (first->pass != second->pass)
            parting = (Parting){first->pass < second->pass ? -1 : 1, first, second};
    }
    return parting;
}

Action trail_action(Arena *arena, const Trail *trail, const WorkItem *item) {
    const Expr **calls = ARENA_ARRAY(arena, const Expr *, trail->depth);
    Action action = {.expr = trail->site->expr, .stmt = trail->site->stmt, .calls = calls, .item = *item};
    for (const Trail *step = trail->outer; step; step = step->outer)
        if (step->site->expr)
            calls[action.call_count++] = step->site->expr;
    return action;
}
