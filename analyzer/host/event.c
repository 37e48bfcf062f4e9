#include "analyzer/host/event.h"

const Operand *event_operand(const ApiEvent *event, Role role) {
    static const Operand absent = {.kind = OPERAND_UNKNOWN};
    const int position = api_position(event->call, role);
    return position < 0 ? &absent : &event->operands[position];
}

bool event_number(const ApiEvent *event, Role role, uint64_t *number) {
    const Operand *operand = event_operand(event, role);
    if (operand->kind != OPERAND_NUMBER)
        return false;
    *number = operand->number;
    return true;
}

Handle event_handle(const ApiEvent *event, Role role) {
    const Operand *operand = event_operand(event, role);
    return operand->kind == OPERAND_HANDLE ? operand->handle : 0;
}

const CallSite *event_site_of(const ApiEvent *event, Role role) {
    const CallSite *site = event_operand(event, role)->written_in;
    return site ? site : event->site;
}

const CallSite *site_outer(const CallSite *a, const CallSite *b) {
    for (const CallSite *site = a; site; site = site->caller)
        if (site == b)
            return b;
    return a;
}

const CallSite *site_inner(const CallSite *a, const CallSite *b) {
    return site_outer(a, b) == a ? b : a;
}
