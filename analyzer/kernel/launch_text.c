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

static void append_offset(GString *text, const Launch *launch) {
    bool has_offset = false;
    for (unsigned d = 0; d < launch->dimensions; d++)
        has_offset |= launch->global_offset[d] || launch->is_offset_unknown[d];
    for (unsigned d = 0; has_offset && d < launch->dimensions; d++) {
        g_string_append(text, d ? "," : ", global offset ");
        if (launch->is_offset_unknown[d])
            g_string_append_c(text, '?');
        else
            g_string_append_printf(text, "%" PRIu64, launch->global_offset[d]);
    }
}

void launch_append_sharing(GString *text, const Function *kernel, const Launch *launch, unsigned param) {
    const LaunchArg *arg = &launch->args[param];
    const Variable *own = kernel->variables[param], *base = kernel->variables[arg->shares_with - 1];
    if (arg->is_origin_unknown)
        g_string_append_printf(text, "'%s' is part of '%s'", own->name, base->name);
    else if (arg->origin)
        g_string_append_printf(text, "'%s' starts %" PRIu64 " bytes into '%s'", own->name, arg->origin,
                               base->name);
    else
        g_string_append_printf(text, "'%s' and '%s' are one %s", own->name, base->name,
                               own->type->kind == TYPE_IMAGE ? "image" : "buffer");
}

void launch_append_text(GString *text, const Function *kernel, const Launch *launch, const bool *relevant) {
    append_sizes(text, "local size ", launch->local_size, launch->dimensions);
    append_sizes(text, ", global size ", launch->global_size, launch->dimensions);
    append_offset(text, launch);
    if (launch->sub_group_size)
        g_string_append_printf(text, ", sub-group size %u", launch->sub_group_size);
    for (unsigned i = 0; i < launch->arg_count; i++) {
        const Variable *param = kernel->variables[i];
        const LaunchArg *arg = &launch->args[i];
        if ((!relevant || relevant[i]) && arg->value && arg->size == param->type->size &&
            type_is_number(type_lane(param->type)))
            append_argument(text, param, arg->value);
        if (arg->shares_with)
            launch_append_sharing(g_string_append(text, ", "), kernel, launch, i);
    }
}
