// Misuse of the clGet*Info calls.
#include "analyzer/host/queries.h"
#include "rules/host/misuse/checks.h"

#include <inttypes.h>

// What is wrong with the variable that takes the answer, or NULL. `size` is what the host says that it has.
static char *variable_fault(const ApiEvent *event, const InfoQuery *query, const HostMemory *into,
                            uint64_t size) {
    const Type *type = into->type;
    const uint64_t room = into->available ? MIN(size, into->available) : size;
    if (room < query->size)
        return g_strdup_printf("gives %s%u byte%s, but there is room for only %" PRIu64,
                               query->form == ANSWER_NUMBER || query->form == ANSWER_HANDLE ? ""
                                                                                            : "at least ",
                               query->size, plural(query->size), room);
    if (type && type->kind == TYPE_FLOAT)
        return g_strdup_printf("gives no floating-point number, but is stored in a %s", type->spelling);

    switch (query->form) {
    case ANSWER_NUMBER:
        // A host that asks for the answer's size may use only that much.
        if (type && type->kind == TYPE_INT && type->size > query->size && size <= type->size &&
            into->is_unset && event_is_traced(event) && event_operand(event, ROLE_OUT)->kind == OPERAND_NULL)
            return g_strdup_printf("fills only %u of this %s's %" PRIu64 " bytes, and the rest is never set",
                                   query->size, type->spelling, type->size);
        return NULL;
    case ANSWER_HANDLE:
        return NULL;
    case ANSWER_SIZES:
        if (type && type->kind == TYPE_INT && type->size > 1 && type->size < sizeof(size_t))
            return g_strdup_printf("gives an array of size_t, but is stored in one of %s", type->spelling);
        return NULL;
    case ANSWER_POINTERS:
        // In a run the array is not seen, but the driver crashes on it.
        if (event->is_stuck || (type && type_is_number(type) && type->size < sizeof(void *)) ||
            (into->is_unset && event_is_traced(event)))
            return g_strdup(
                "takes an array of pointers, one for each device, but no pointer is stored there");
        return NULL;
    case ANSWER_TEXT:
        if (type && type->kind == TYPE_POINTER)
            return g_strdup("gives characters, but is stored over a pointer");
        break;
    case ANSWER_ARRAY:
        break;
    }
    if (into->available && size < UINT64_MAX && size > into->available && query->size != into->available)
        return g_strdup_printf("may write the %" PRIu64 " bytes that it is told of, but only %" PRIu64
                               " are there",
                               size, into->available);
    return NULL;
}

// `sizeof` of a pointer to allocated memory. No text that hosts ask for is that short.
static bool has_size_of_pointer(const HostModel *model, const InfoQuery *query, const HostMemory *into,
                                uint64_t size) {
    return query->form == ANSWER_TEXT && size == sizeof(void *) && into->address && into->available != size &&
           !host_model_options(model)->is_live;
}

void misuse_check_query(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    uint64_t value = 0;
    const InfoQuery *query = event->call->action == API_QUERY && event_number(event, ROLE_QUERY, &value)
                                 ? query_find(value)
                                 : NULL;
    if (!query)
        return;
    const HostObject *object = host_model_operand(model, event, ROLE_SUBJECT, OBJECT_MEM);
    if (!g_str_equal(query_call(query), event->call->name)) {
        rule_help(ctx,
                  host_report(ctx, event, event_site_of(event, ROLE_QUERY), value, "%s does not answer %s",
                              event->call->name, query->name),
                  "ask %s", query_call(query));
        return;
    }
    if (object && event->call->subject && object->mem.kind && object->mem.kind != event->call->subject) {
        host_relate_creation(ctx,
                             host_report(ctx, event, event_site_of(event, ROLE_SUBJECT), value,
                                         "%s cannot be asked of this %s", query->name, object_noun(object)),
                             object);
        return;
    }

    const HostMemory *into = event_memory(event, ROLE_HOST_OUT);
    uint64_t size = UINT64_MAX;
    event_number(event, ROLE_SIZE, &size);
    if (!into || (size == 0 && !into->address))
        return; // It may be null, to ask only for the size.
    const CallSite *site = event_site_of(event, ROLE_HOST_OUT);
    g_autofree char *fault = variable_fault(event, query, into, size);
    if (fault)
        rule_help(ctx, host_report(ctx, event, site, value, "%s %s", query->name, fault),
                  "query it into a %s, and pass that variable's size", query->type);
    else if (has_size_of_pointer(model, query, into, size))
        rule_help(ctx,
                  host_report(ctx, event, site, value,
                              "%s is given room for only %" PRIu64 " bytes, the size of a pointer",
                              query->name, size),
                  "pass the number of bytes that were allocated");
}
