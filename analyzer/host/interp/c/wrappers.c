// The helpers that the user has described as another way to write a call of the API.
#include "analyzer/host/interp/library_model.h"

static bool call_wrapper(Machine *machine, const Function *function, const Call *call, Value *result) {
    const HostWrapper *wrapper = host_wrapper_for(machine->options, function);
    const ApiCall *row = wrapper ? api_find(wrapper->as) : NULL;
    if (!row || !call->expr)
        return false;

    // What the wrapper supplies by itself is not known.
    const Expr absent = {.kind = EXPR_OPAQUE, .type = type_void()};
    const Expr *exprs[API_MAX_PARAMS];
    Value args[API_MAX_PARAMS];
    const unsigned count = api_param_count(row);
    for (unsigned i = 0; i < count; i++) {
        const unsigned position = i < wrapper->argument_count ? wrapper->arguments[i] : 0;
        const bool is_given = position > 0 && position <= call->count;
        exprs[i] = is_given ? call->expr->call.args[position - 1] : &absent;
        args[i] = is_given ? call->args[position - 1] : value_unknown();
        if (!is_given && (row->params[i] == ROLE_STATUS_OUT || row->params[i] == ROLE_EVENT_OUT))
            args[i] = value_integer(0);
    }
    Expr expr = *call->expr;
    expr.call.args = exprs;
    expr.call.count = count;
    if (!opencl_call(machine, row->name,
                     &(Call){.expr = &expr, .site = call->site, .args = args, .count = count}, result))
        return false;
    // How it tells of success is its own affair.
    if (!row->makes && row->action != API_MAP)
        *result = value_unknown();
    return true;
}

const LibraryModel wrappers_model = {.call = call_wrapper};
