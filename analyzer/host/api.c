#include "analyzer/host/api.h"

#include "analyzer/host/api_params.h"

#include <glib.h>
#include <string.h>

#define NOT_A_CALL(word, what, ...)                                                                          \
    {                                                                                                        \
        .name = #word, .action = (what), .params = { __VA_ARGS__ }                                           \
    }

const ApiCall api_host_read = NOT_A_CALL(read, API_HOST_READ, ROLE_HOST_IN, ROLE_SIZE);
const ApiCall api_host_write = NOT_A_CALL(write, API_HOST_WRITE, ROLE_HOST_IN, ROLE_SIZE);
const ApiCall api_host_free = NOT_A_CALL(free, API_HOST_FREE, ROLE_HOST_IN, ROLE_SIZE);
const ApiCall api_lose = NOT_A_CALL(lose, API_LOSE, ROLE_SUBJECT);
const ApiCall api_end = NOT_A_CALL(end, API_END, ROLE_END);
const ApiCall api_drop_status = NOT_A_CALL(drop_status, API_DROP_STATUS, ROLE_NAME);
const ApiCall api_count_args = NOT_A_CALL(count_args, API_COUNT_ARGS, ROLE_SUBJECT, ROLE_INDEX);
const ApiCall api_element_type = NOT_A_CALL(element_type, API_ELEMENT_TYPE, ROLE_SUBJECT, ROLE_HOST_IN);
const ApiCall api_enter = NOT_A_CALL(enter, API_ENTER, ROLE_END);
const ApiCall api_escape = NOT_A_CALL(escape, API_ESCAPE, ROLE_SUBJECT);
const ApiCall api_escape_source = NOT_A_CALL(escape_source, API_ESCAPE_SOURCE, ROLE_SOURCE);
const ApiCall api_choose = NOT_A_CALL(choose, API_CHOOSE, ROLE_CHOICES);
const ApiCall api_pick = NOT_A_CALL(pick, API_CHOOSE, ROLE_INDEX, ROLE_CHOICES);
const ApiCall api_pick_source =
    NOT_A_CALL(pick_source, API_PICK_SOURCE, ROLE_SUBJECT, ROLE_INDEX, ROLE_CHOICES);
const ApiCall api_split = NOT_A_CALL(split, API_SPLIT, ROLE_INDEX);
const ApiCall api_settle = NOT_A_CALL(settle, API_SETTLE, ROLE_SUBJECT);
const ApiCall api_out_of_budget = NOT_A_CALL(out_of_budget, API_OUT_OF_BUDGET, ROLE_END);
const ApiCall api_bypass = NOT_A_CALL(bypass, API_BYPASS, ROLE_FLAGS);

static const ApiCall calls[] = {
#define PARAM_ROLE(name, type, role) role
#define PARAM_TYPE(name, type, role) #type
#define API(result, function, fields, ...)                                                                   \
    {.name = #function,                                                                                      \
     UNPARENTHESIZED fields,                                                                                 \
     .params = {FOR_EACH_PARAM(PARAM_ROLE, __VA_ARGS__)},                                                    \
     .types = {FOR_EACH_PARAM(PARAM_TYPE, __VA_ARGS__)}},
#include "analyzer/host/api.def"
};

const ApiCall *api_find(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        if (g_str_equal(calls[i].name, name))
            return &calls[i];
    return NULL;
}

const ApiCall *api_all(size_t *count) {
    *count = G_N_ELEMENTS(calls);
    return calls;
}

ObjectKind api_param_kind(const ApiCall *call, unsigned position) {
    static const char *const handle_types[] = {
        [OBJECT_CONTEXT] = "cl_context", [OBJECT_QUEUE] = "cl_command_queue",
        [OBJECT_PROGRAM] = "cl_program", [OBJECT_KERNEL] = "cl_kernel",
        [OBJECT_MEM] = "cl_mem",         [OBJECT_SAMPLER] = "cl_sampler",
        [OBJECT_EVENT] = "cl_event"};
    const Role role = call->params[position];
    if (role == ROLE_IMAGE_DESC)
        return OBJECT_MEM;
    if (!call->types[position] || (!role_is_handle(role) && role != ROLE_WAIT_LIST && role != ROLE_OBJECTS))
        return OBJECT_NONE;
    for (size_t kind = OBJECT_NONE + 1; kind < G_N_ELEMENTS(handle_types); kind++)
        if (strstr(call->types[position], handle_types[kind]))
            return (ObjectKind)kind;
    return OBJECT_NONE;
}

static bool is_transfer(const ApiCall *call) {
    return call->action == API_READ || call->action == API_WRITE || call->action == API_COPY ||
           call->action == API_FILL || call->action == API_MAP;
}

bool api_lends_memory(const ApiCall *call) {
    return is_transfer(call) || call->makes == OBJECT_MEM;
}

bool api_status_matters(const ApiCall *call) {
    return is_transfer(call) || call->action == API_CREATE || call->action == API_BUILD ||
           call->action == API_COMPILE || call->action == API_LAUNCH;
}
