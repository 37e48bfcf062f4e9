// Misuse that shows in a call's own arguments: lists and their counts, strings, callbacks and properties.
#include "analyzer/host/constants.h"
#include "rules/host/misuse/checks.h"

#include <inttypes.h>

// A pointer that is not known may be null.
static bool is_given(const Operand *pointer) {
    return pointer->kind == OPERAND_LIST || (pointer->kind == OPERAND_MEMORY && pointer->memory.address);
}

// How many items there is room for; 0 if that is not known.
static uint64_t room_of(const Operand *list) {
    if (list->kind == OPERAND_LIST)
        return list->list.room;
    return list->kind == OPERAND_MEMORY && list->memory.type && list->memory.type->size > 1
               ? list->memory.available / list->memory.type->size
               : 0;
}

static char *count_fault(const ApiEvent *event, Role count_role, const Operand *list, const char *noun) {
    uint64_t count = 0;
    if (!event_number(event, count_role, &count))
        return NULL;
    if (count == 0 && is_given(list))
        return g_strdup_printf("the count of %s is 0, but their list is not null", noun);
    if (count > 0 && list->kind == OPERAND_NULL && count_role != ROLE_CAPACITY)
        return g_strdup_printf("the count of %s is %" PRIu64 ", but their list is null", noun, count);
    // What is made from devices or from programs needs some.
    const bool is_needed =
        event->call->makes && (count_role == ROLE_OBJECT_COUNT || !event_has(event, ROLE_OBJECTS));
    if (count == 0 && is_needed)
        return g_strdup_printf("%s needs some %s, but their count is 0", event->call->name, noun);
    if (room_of(list) > 0 && count > room_of(list))
        return g_strdup_printf("the count of %s is %" PRIu64 ", but their list has room for only %" PRIu64,
                               noun, count, room_of(list));
    return NULL;
}

static const char *callback_fault(const ApiEvent *event) {
    uint64_t status = OCL_COMPLETE;
    const bool is_null = event_operand(event, ROLE_CALLBACK)->kind == OPERAND_NULL;
    if (event->call->action != API_CALLBACK)
        return is_null && event->call->action != API_QUEUED_FREE &&
                       is_given(event_operand(event, ROLE_USER_DATA))
                   ? "data is given for a callback, but the callback is null"
                   : NULL;
    if (event_number(event, ROLE_EXECUTION_STATUS, &status) && status > OCL_SUBMITTED)
        return "a callback can wait only for CL_SUBMITTED, CL_RUNNING or CL_COMPLETE";
    return is_null ? "the callback is null" : NULL;
}

void misuse_check_lists(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    static const struct {
        Role count, list;
        const char *noun;
    } lists[] = {{ROLE_DEVICE_COUNT, ROLE_DEVICES, "devices"},
                 {ROLE_OBJECT_COUNT, ROLE_OBJECTS, "objects"},
                 {ROLE_CAPACITY, ROLE_ITEMS_OUT, "results"},
                 {ROLE_SOURCE_COUNT, ROLE_SOURCE, "strings"}};
    static const struct {
        Role role;
        const char *noun, *help;
    } strings[] = {
        {ROLE_SOURCE, "source", "end it with a null character, or pass its true length"},
        {ROLE_OPTIONS, "string of options", "end it with a null character"},
        {ROLE_NAME, "name", "end it with a null character"},
    };
    (void)model;
    if (!api_is_call(event->call) || !event_is_traced(event))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autofree char *fault =
            count_fault(event, lists[i].count, event_operand(event, lists[i].list), lists[i].noun);
        if (fault)
            host_report(ctx, event,
                        site_inner(event_site_of(event, lists[i].count), event_site_of(event, lists[i].list)),
                        i, "%s", fault);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        if (event_operand(event, strings[i].role)->overruns)
            rule_help(ctx,
                      host_report(ctx, event, event_site_of(event, strings[i].role), 0,
                                  "the driver reads on past the end of the %s", strings[i].noun),
                      "%s", strings[i].help);
    if (callback_fault(event))
        host_report(ctx, event, event_site_of(event, ROLE_CALLBACK), 0, "%s", callback_fault(event));
    // Unlike its successor, it is good for nothing without one.
    if (event->call->action == API_MARKER && !event_has(event, ROLE_WAIT_LIST) &&
        event_operand(event, ROLE_EVENT_OUT)->kind == OPERAND_NULL)
        host_report(ctx, event, event->site, 0, "clEnqueueMarker needs a place for its event");
}

// ---- Properties

// The core API names things with numbers below the second. Flags and truth values lie below the first.
enum { FIRST_PROPERTY = 0x1000, FIRST_EXTENSION_PROPERTY = 0x2000 };

static bool is_property_of(const ApiCall *call, uint64_t key) {
    static const struct {
        uint64_t first, last;
    } core_keys[OBJECT_SVM + 1] = {
        [OBJECT_NONE] = {OCL_CONTEXT_PLATFORM, OCL_CONTEXT_INTEROP_USER_SYNC}, // clGetGLContextInfoKHR
        [OBJECT_CONTEXT] = {OCL_CONTEXT_PLATFORM, OCL_CONTEXT_INTEROP_USER_SYNC},
        [OBJECT_QUEUE] = {OCL_QUEUE_PROPERTIES, OCL_QUEUE_THROTTLE_KHR},
        [OBJECT_SAMPLER] = {OCL_SAMPLER_NORMALIZED_COORDS, OCL_SAMPLER_LOD_MAX},
        [OBJECT_MEM] = {OCL_MEM_FLAGS, OCL_MEM_FLAGS}, // Intel's extension.
    };
    return key >= FIRST_EXTENSION_PROPERTY ||
           (key >= core_keys[call->makes].first && key <= core_keys[call->makes].last);
}

static const char *value_fault(uint64_t key, uint64_t value) {
    if (key == OCL_QUEUE_PROPERTIES && value & OCL_QUEUE_ON_DEVICE &&
        !(value & OCL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        return "CL_QUEUE_ON_DEVICE needs CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE";
    if (key == OCL_QUEUE_PROPERTIES && value & OCL_QUEUE_ON_DEVICE_DEFAULT && !(value & OCL_QUEUE_ON_DEVICE))
        return "CL_QUEUE_ON_DEVICE_DEFAULT needs CL_QUEUE_ON_DEVICE";
    if (key == OCL_SAMPLER_NORMALIZED_COORDS && value > 1)
        return "CL_SAMPLER_NORMALIZED_COORDS takes CL_TRUE or CL_FALSE";
    if (key == OCL_SAMPLER_ADDRESSING_MODE &&
        (value < OCL_ADDRESS_NONE || value > OCL_ADDRESS_MIRRORED_REPEAT))
        return "a sampler's addressing mode must be one of the CL_ADDRESS_ constants";
    if (key == OCL_SAMPLER_FILTER_MODE && value != OCL_FILTER_NEAREST && value != OCL_FILTER_LINEAR)
        return "a sampler's filter mode must be CL_FILTER_NEAREST or CL_FILTER_LINEAR";
    return NULL;
}

static char *properties_fault(const ApiEvent *event, const Operand *list) {
    if (list->kind == OPERAND_NUMBER)
        return g_strdup_printf("the number %#" PRIx64 " is given in place of a list of properties",
                               list->number);
    uint64_t key = 0;
    uint64_t queue_flags = 0;
    bool has_queue_size = false;
    for (unsigned i = 0; event_item(event, ROLE_PROPERTIES, i, &key); i += 2) {
        // An extension's property of a memory object may have several values.
        if (event->call->makes == OBJECT_MEM && key >= FIRST_EXTENSION_PROPERTY)
            return NULL;
        if (!is_property_of(event->call, key))
            return g_strdup_printf("item %u of the properties, %#" PRIx64 ", %s", i, key,
                                   key < FIRST_PROPERTY
                                       ? "is a value or a flag, where a property's name belongs"
                                       : "names no property of this kind of object");
        uint64_t other = 0;
        for (unsigned k = 0; k < i; k += 2)
            if (event_item(event, ROLE_PROPERTIES, k, &other) && other == key)
                return g_strdup_printf("items %u and %u of the properties name the same one", k, i);
        uint64_t value = UINT64_MAX;
        if (event_item(event, ROLE_PROPERTIES, i + 1, &value) && value_fault(key, value))
            return g_strdup(value_fault(key, value));
        queue_flags = key == OCL_QUEUE_PROPERTIES ? value : queue_flags;
        has_queue_size |= key == OCL_QUEUE_SIZE;
    }
    if (list->overruns && event_is_traced(event))
        return g_strdup("the list of properties does not end with 0");
    return has_queue_size && !(queue_flags & OCL_QUEUE_ON_DEVICE)
               ? g_strdup("CL_QUEUE_SIZE needs CL_QUEUE_ON_DEVICE")
               : NULL;
}

void misuse_check_properties(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    // The older calls take the same values as arguments.
    static const struct {
        ObjectKind makes;
        Role role;
        uint64_t key;
    } arguments[] = {{OBJECT_QUEUE, ROLE_FLAGS, OCL_QUEUE_PROPERTIES},
                     {OBJECT_SAMPLER, ROLE_ADDRESSING, OCL_SAMPLER_ADDRESSING_MODE},
                     {OBJECT_SAMPLER, ROLE_FILTER, OCL_SAMPLER_FILTER_MODE}};
    (void)model;
    for (size_t i = 0; i < G_N_ELEMENTS(arguments); i++) {
        uint64_t value = 0;
        if (event->call->makes == arguments[i].makes && event_number(event, arguments[i].role, &value) &&
            value_fault(arguments[i].key, value))
            host_report(ctx, event, event_site_of(event, arguments[i].role), 0, "%s",
                        value_fault(arguments[i].key, value));
    }
    if (!event_has(event, ROLE_PROPERTIES))
        return;
    g_autofree char *fault = properties_fault(event, event_operand(event, ROLE_PROPERTIES));
    if (fault)
        rule_help(ctx, host_report(ctx, event, event_site_of(event, ROLE_PROPERTIES), 0, "%s", fault),
                  "list each property's name and then its value, and end with 0%s",
                  event->call->makes == OBJECT_QUEUE
                      ? ", as in {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0}"
                      : "");
}
