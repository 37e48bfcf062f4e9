// The parts of C99 that OpenCL C leaves out. The front end finds them; recursion has a file of its own.
#include "rules/language/finding.h"

static void check_function_pointer(RuleContext *ctx, const Unit *unit) {
    report_diagnostics(ctx, unit, DIAGNOSTIC_FUNCTION_POINTER);
}

const Rule rule_function_pointer = {
    .id = "function-pointer",
    .severity = SEVERITY_ERROR,
    .check_unit = check_function_pointer,
    .summary = "OpenCL C has no pointers to functions",
    .explanation = "A function can only be called by its name: its address cannot be taken, stored or "
                   "passed. Pass an integer or an enum instead, and choose the function with an `if` or a "
                   "`switch`.",
    .bad = "float twice(float x) { return 2.0f * x; }\n"
           "kernel void apply(global float *data) {\n"
           "    float (*step)(float) = twice;\n"
           "    data[get_global_id(0)] = step(data[get_global_id(0)]);\n"
           "}\n",
    .good = "float twice(float x) { return 2.0f * x; }\n"
            "kernel void apply(global float *data) {\n"
            "    data[get_global_id(0)] = twice(data[get_global_id(0)]);\n"
            "}\n",
};

static void check_bit_field(RuleContext *ctx, const Unit *unit) {
    report_diagnostics(ctx, unit, DIAGNOSTIC_BIT_FIELD);
}

const Rule rule_bit_field = {
    .id = "bit-field",
    .severity = SEVERITY_ERROR,
    .check_unit = check_bit_field,
    .summary = "OpenCL C has no bit-fields",
    .explanation = "A member of a struct cannot be given a width in bits. Keep the flags in a whole "
                   "integer, and reach them with shifts and masks. That also gives the host and the device "
                   "the same layout.",
    .bad = "typedef struct { uint alive : 1; } Cell;\n"
           "kernel void kill(global Cell *cells) { cells[get_global_id(0)].alive = 0; }\n",
    .good = "typedef struct { uint flags; } Cell;\n"
            "kernel void kill(global Cell *cells) { cells[get_global_id(0)].flags &= ~1u; }\n",
};

static void check_variable_length_array(RuleContext *ctx, const Unit *unit) {
    report_diagnostics(ctx, unit, DIAGNOSTIC_VARIABLE_LENGTH_ARRAY);
}

const Rule rule_variable_length_array = {
    .id = "variable-length-array",
    .severity = SEVERITY_ERROR,
    .check_unit = check_variable_length_array,
    .summary = "an array's length is not a compile-time constant",
    .explanation = "A device sets memory aside when the kernel is built, so every array needs a constant "
                   "length. A `const` variable is not enough if its value comes from an argument or a "
                   "built-in. Use an upper bound, or a macro that the host sets with -D. A local array can "
                   "also be a `local` pointer parameter, whose size the host gives to clSetKernelArg.",
    .bad = "kernel void stage(global const float *in) {\n"
           "    local float tile[get_local_size(0)];\n"
           "    tile[get_local_id(0)] = in[get_global_id(0)];\n"
           "}\n",
    .good = "kernel void stage(global const float *in, local float *tile) {\n"
            "    tile[get_local_id(0)] = in[get_global_id(0)];\n"
            "}\n",
};

static void check_flexible_array_member(RuleContext *ctx, const Unit *unit) {
    report_diagnostics(ctx, unit, DIAGNOSTIC_FLEXIBLE_ARRAY_MEMBER);
}

const Rule rule_flexible_array_member = {
    .id = "flexible-array-member",
    .severity = SEVERITY_ERROR,
    .check_unit = check_flexible_array_member,
    .summary = "a struct ends in an array with no length",
    .explanation = "OpenCL C does not support flexible array members, or arrays of length zero in their "
                   "place, though some compilers let them pass. Give the array its largest length, or pass "
                   "its elements in a buffer of their own.",
    .bad = "typedef struct { uint count; float items[]; } List;\n"
           "kernel void first(global const List *list, global float *out) {\n"
           "    out[get_global_id(0)] = list->items[0];\n"
           "}\n",
    .good = "typedef struct { uint count; float items[16]; } List;\n"
            "kernel void first(global const List *list, global float *out) {\n"
            "    out[get_global_id(0)] = list->items[0];\n"
            "}\n",
};

static void check_variadic_function(RuleContext *ctx, const Unit *unit) {
    report_diagnostics(ctx, unit, DIAGNOSTIC_VARIADIC_FUNCTION);
}

const Rule rule_variadic_function = {
    .id = "variadic-function",
    .severity = SEVERITY_ERROR,
    .check_unit = check_variadic_function,
    .summary = "a function takes a variable number of arguments",
    .explanation = "Only built-ins such as printf may end their parameters with `...`. Give the function a "
                   "fixed list, or pass an array and its length.",
    .bad = "int first(int a, ...) { return a; }\n"
           "kernel void pick(global int *out) { out[get_global_id(0)] = first(1, 2); }\n",
    .good = "int first(int a, int b) { return a; }\n"
            "kernel void pick(global int *out) { out[get_global_id(0)] = first(1, 2); }\n",
};

static void check_standard_include(RuleContext *ctx, const Unit *unit) {
    report_diagnostics(ctx, unit, DIAGNOSTIC_STANDARD_INCLUDE);
}

const Rule rule_standard_include = {
    .id = "standard-include",
    .severity = SEVERITY_ERROR,
    .check_unit = check_standard_include,
    .summary = "a kernel includes a header of the C library",
    .explanation = "A device's compiler has no C library. The include may work with one driver, which "
                   "happens to find the host's headers, and fail with the next. The math functions, "
                   "printf, size_t and the limits are built in, and the integer types have fixed widths. "
                   "In a header that the host shares, put the include under `#ifndef __OPENCL_VERSION__`.",
    .bad = "#include <stdint.h>\n"
           "kernel void clear(global uint32_t *data) { data[get_global_id(0)] = 0; }\n",
    .good = "kernel void clear(global uint *data) { data[get_global_id(0)] = 0; }\n",
};
