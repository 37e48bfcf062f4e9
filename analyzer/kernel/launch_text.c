#include "analyzer/kernel/launch_text.h"

#include "analyzer/ir/eval.h"

#include <inttypes.h>

static void append_sizes(GString *text, const char *label, const uint64_t *sizes, unsigned dimensions) {
    g_string_append(text, label);
    for (unsigned d = 0; d < MAX(dimensions, 1); d++) {
        g_string_append(text, d ? "x" : "");
        if (sizes[d])
            g_string_append_printf(text, "%" PRIu64, sizes[d]);
        else
            g_string_append_c(text, '?');
    }
}

static void append_argument(GString *text, const Variable *param, const uint8_t *bytes) {
    const Type *lane = type_lane(param->type);
    const bool is_vector = param->type->kind == TYPE_VECTOR;
    g_string_append_printf(text, ", %s = %s", param->name, is_vector ? "(" : "");
    for (unsigned i = 0; i < type_lane_count(param->type); i++) {
        const Scalar value = eval_convert(lane, type_float(8), scalar_load(lane, bytes + i * lane->size));
        g_string_append_printf(text, "%s%.15g", i ? "," : "", value.f);
    }
    g_string_append(text, is_vector ? ")" : "");
}

void launch_append_text(GString *text, const Function *kernel, const Launch *launch, const bool *relevant) {
    append_sizes(text, "local size ", launch->local_size, launch->dimensions);
    append_sizes(text, ", global size ", launch->global_size, launch->dimensions);
    if (launch->sub_group_size)
        g_string_append_printf(text, ", sub-group size %u", launch->sub_group_size);
    for (unsigned i = 0; i < launch->arg_count; i++) {
        const Variable *param = kernel->variables[i];
        const LaunchArg *arg = &launch->args[i];
        if ((!relevant || relevant[i]) && arg->value && arg->size == param->type->size &&
            type_is_number(type_lane(param->type)))
            append_argument(text, param, arg->value);
    }
}
