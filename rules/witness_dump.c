#include "rules/witness_dump.h"

#include "analyzer/core/dump.h"

#include <inttypes.h>

static void dump_sizes(GString *out, const char *label, const uint64_t *sizes) {
    g_string_append_printf(out, "  %s %" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n", label, sizes[0], sizes[1],
                           sizes[2]);
}

static void dump_bytes(GString *out, const uint8_t *bytes, uint64_t size) {
    g_string_append(out, " holds ");
    for (uint64_t i = 0; i < size; i++)
        g_string_append_printf(out, "%02x", bytes[i]);
    g_string_append_c(out, '\n');
}

static void dump_action(GString *out, const Action *action) {
    const uint32_t *local = action->item.local_id;
    const uint32_t *group = action->item.group_id;
    g_string_append_printf(out, "  work-item %u,%u,%u of group %u,%u,%u", local[0], local[1], local[2],
                           group[0], group[1], group[2]);
    if (action->expr)
        dump_position(g_string_append(out, " at "), action->expr->loc);
    g_string_append_c(out, '\n');
}

// Parameters that share memory have one number, from 1. Any other has 0.
static unsigned allocation_of(const Launch *launch, unsigned param) {
    for (unsigned i = 0; i < launch->arg_count; i++)
        if (launch->args[i].shares_with == param + 1)
            return param + 1;
    return launch->args[param].shares_with;
}

void witness_dump(const Function *kernel, const Fault *fault, const char *rule, const char *launch_text) {
    GString *out = dump_section(DUMP_WITNESSES, kernel->name);
    if (!out)
        return;
    const Witness *witness = fault->witness;
    const Launch *launch = &witness->launch;
    g_string_append_printf(out, "  %s in a launch with %s\n", rule, launch_text);
    if (fault_is_race(fault->kind)) {
        dump_action(out, &fault->race.accesses[0]);
        dump_action(out, &fault->race.accesses[1]);
    } else if (fault->kind == FAULT_DIVERGENCE) {
        dump_action(out, &fault->divergence.wait);
        dump_action(out, &fault->divergence.branch);
    } else {
        dump_action(out, &fault->memory.action);
    }

    dump_sizes(out, "local size", launch->local_size);
    dump_sizes(out, "global size", launch->global_size);
    dump_sizes(out, "global offset", launch->global_offset);
    if (launch->sub_group_size)
        g_string_append_printf(out, "  sub-group size %u\n", launch->sub_group_size);
    for (unsigned i = 0; i < launch->arg_count; i++) {
        const LaunchArg *arg = &launch->args[i];
        const char *name = kernel->variables[i]->name;
        if (arg->value) {
            g_string_append_printf(out, "  %s", name);
            dump_bytes(out, arg->value, arg->size);
        } else if (allocation_of(launch, i)) {
            g_string_append_printf(out, "  %s points to byte %" PRIu64 " of allocation %u\n", name,
                                   arg->origin, allocation_of(launch, i));
        }
    }
    for (size_t i = 0; i < witness->data_count; i++) {
        const WitnessDatum *datum = &witness->data[i];
        g_string_append_printf(out, "  byte %" PRIu64 " of %s", datum->offset,
                               kernel->variables[datum->param]->name);
        dump_bytes(out, datum->bytes, datum->size);
    }
}
