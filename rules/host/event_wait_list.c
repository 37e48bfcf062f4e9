#include "rules/host/example.h"
#include "rules/host/finding.h"

#include <inttypes.h>

static char *item_fault(const Operand *list) {
    if (list->list.room > 0 && list->list.count > list->list.room)
        return g_strdup_printf("the wait list's count is %u, but it has room for only %u", list->list.count,
                               list->list.room);
    for (unsigned i = 0; i < list->list.count; i++) {
        const OperandKind kind = list->list.items[i].kind;
        if (kind == OPERAND_NULL || kind == OPERAND_UNSET)
            return g_strdup_printf("event %u of the wait list %s", i,
                                   kind == OPERAND_NULL ? "is null" : "has not been set");
    }
    return NULL;
}

// The bindings give the driver a variable of their own for the new event.
static bool returns_into_list(const ApiEvent *event, const Operand *list) {
    const HostMemory *out = event_memory(event, ROLE_EVENT_OUT);
    return out && out->address && list->list.address && !event->is_managed &&
           out->address - list->list.address < list->list.count * sizeof(void *);
}

static char *fault_of(const ApiEvent *event, uint64_t count) {
    const Operand *list = event_operand(event, ROLE_WAIT_LIST);
    if (count == 0 && event->call->action == API_WAIT)
        return g_strdup("the list of events to wait for is empty");
    if (count == 0)
        return list->kind == OPERAND_LIST
                   ? g_strdup("the wait list's count is 0, but its pointer is not null")
                   : NULL;
    if (list->kind == OPERAND_NULL)
        return g_strdup_printf("the wait list's count is %" PRIu64 ", but its pointer is null", count);
    return list->kind == OPERAND_LIST && event_is_traced(event) ? item_fault(list) : NULL;
}

static void check(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    (void)model;
    uint64_t count = 0;
    g_autofree char *fault = event_number(event, ROLE_WAIT_COUNT, &count) ? fault_of(event, count) : NULL;
    const Operand *list = event_operand(event, ROLE_WAIT_LIST);
    if (!fault && list->kind == OPERAND_LIST && returns_into_list(event, list))
        rule_help(ctx,
                  host_report(ctx, event, event_site_of(event, ROLE_EVENT_OUT), 0,
                              "the command's new event is stored into its own wait list"),
                  "store it in another variable; then release the old event, and copy the new one over it");
    if (!fault)
        return;
    const CallSite *site =
        site_inner(event_site_of(event, ROLE_WAIT_COUNT), event_site_of(event, ROLE_WAIT_LIST));
    rule_help(ctx, host_report(ctx, event, site, 0, "%s", fault), "%s",
              event->call->action == API_WAIT
                  ? "wait only for events that commands have returned, and only if there are any"
                  : "list only events that commands have returned, and pass 0 and NULL if there are none");
}

// clang-format off
#define EXAMPLE(list) HOST_EXAMPLE( \
    WITH_QUEUE("0") \
    "    cl_event events[4];\n" \
    "    cl_uint count = 0;\n" \
    CALL("clEnqueueBarrierWithWaitList(queue, count, " list ", NULL)"))
// clang-format on

const Rule rule_event_wait_list = {
    .id = "event-wait-list",
    .severity = SEVERITY_ERROR,
    .check_host = check,
    .summary = "a wait list is malformed",
    .explanation =
        "A wait list is either a count of 0 with a null pointer, or that many valid events. Anything else fails with CL_INVALID_EVENT_WAIT_LIST, so the command never runs, and an event that was never set can crash the driver. clWaitForEvents refuses an empty list. A command must not return its event into its own wait list, since the driver may store that before it reads the list.",
    .bad = EXAMPLE("events"),
    .good = EXAMPLE("count ? events : NULL"),
    .example_language = LANGUAGE_C,
};
