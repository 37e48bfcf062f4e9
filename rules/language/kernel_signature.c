#include "rules/language/finding.h"

// `seen` has the records that were looked into, since they may share members many times over.
static bool holds_half(const Type *type, GHashTable *seen) {
    if (type->kind == TYPE_ARRAY)
        return holds_half(type->element, seen);
    const bool is_new_record = type->kind == TYPE_RECORD && g_hash_table_add(seen, (void *)type->record);
    for (unsigned i = 0; is_new_record && i < type->record->field_count; i++)
        if (holds_half(type->record->fields[i].type, seen))
            return true;
    return type_equal(type, type_float(2));
}

// With cl_khr_fp16 enabled clang takes these, as many drivers do, but only OpenCL C 3.0 promises it.
static void check_half_parameters(RuleContext *ctx, const Function *kernel) {
    enter_function(ctx, kernel);
    for (unsigned i = 0; i < kernel->param_count; i++) {
        const Variable *parameter = kernel->variables[i];
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        if (!holds_half(parameter->type, seen))
            continue;
        Finding *finding =
            rule_report(ctx, parameter->loc,
                        "'%s' passes a half by value, which not every driver allows before OpenCL C 3.0",
                        parameter->name);
        finding->severity = SEVERITY_WARNING;
        rule_help(ctx, finding, "pass a float, and convert it in the kernel");
    }
}

static void check(RuleContext *ctx, const Unit *unit) {
    report_diagnostics(ctx, unit, DIAGNOSTIC_KERNEL_SIGNATURE);
    if (unit->has_errors || unit->opencl_version >= 300)
        return;
    for (unsigned i = 0; i < unit->kernels->len; i++)
        check_half_parameters(ctx, unit->kernels->pdata[i]);
}

const Rule rule_kernel_signature = {
    .id = "kernel-signature",
    .severity = SEVERITY_ERROR,
    .check_unit = check,
    .summary = "a kernel has a result or a parameter that a host cannot exchange with it",
    .explanation = "A kernel returns void, and its pointers point to global, constant or local memory. It "
                   "cannot take size_t, ptrdiff_t, intptr_t, bool or half by value, even inside a struct, "
                   "because the host cannot know their form on the device. Use types of fixed width, and "
                   "return results through a buffer.",
    .bad = "kernel void clear(global float *data, size_t n) {\n"
           "    if (get_global_id(0) < n) data[get_global_id(0)] = 0.0f;\n"
           "}\n",
    .good = "kernel void clear(global float *data, uint n) {\n"
            "    if (get_global_id(0) < n) data[get_global_id(0)] = 0.0f;\n"
            "}\n",
};
