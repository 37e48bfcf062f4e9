#include "analyzer/frontend/diagnostics/table.h"

#include "analyzer/frontend/diagnostics/diagnostics.h"

const char *const *diagnostics_error_flags(void) {
    static const char *const flags[] = {
        // A device's compiler has no C library, whatever this machine has installed.
        "-nostdlibinc",
        "-Wno-everything",

        // Errors that clang lets a flag turn off, as the one above just did.
        "-Werror=implicit-function-declaration",
        "-Werror=int-conversion",
        "-Werror=return-mismatch",
        NULL,
    };
    return flags;
}

// The warnings that point at bugs. Unset variables and array bounds have rules of their own.
const char *const *diagnostics_warning_flags(void) {
    static const char *const flags[] = {
        "-Wparentheses",
        "-Wno-logical-op-parentheses",
        "-Wno-bitwise-op-parentheses",
        "-Wno-dangling-else",
        "-Wno-parentheses-equality",
        "-Wno-shift-op-parentheses",
        "-Wno-bitwise-conditional-parentheses",
        "-Wbool-operation",
        "-Wno-bitwise-instead-of-logical",
        "-Wdivision-by-zero",
        "-Wempty-body",
        "-Wexcess-initializers",
        "-Wfor-loop-analysis",
        "-Wformat-insufficient-args",
        "-Wformat-extra-args",
        "-Wformat-invalid-specifier",
        "-Wincompatible-pointer-types",
        "-Wno-incompatible-pointer-types-discards-qualifiers",
        "-Winteger-overflow",
        "-Wliteral-conversion",
        "-Wmisleading-indentation",
        "-Wnull-dereference",
        "-Wpointer-bool-conversion",
        "-Wpointer-integer-compare",
        "-Wreturn-stack-address",
        "-Wreturn-type",
        "-Wsizeof-array-argument",
        "-Wsizeof-array-div",
        "-Wsizeof-pointer-div",
        "-Wtautological-bitwise-compare",
        "-Wtautological-overlap-compare",
        "-Wunsequenced",
        "-Wunused-value",
        "-Wxor-used-as-pow",
        NULL,
    };
    return flags;
}

static const char use_branches[] =
    "pass an integer or an enum, and call the functions directly from an `if` or a `switch`";
static const char use_fp16[] =
    "add `#pragma OPENCL EXTENSION cl_khr_fp16 : enable` at the top, or compute in float "
    "and reach memory with vload_half and vstore_half";
static const char match_spaces[] =
    "declare both pointers with the same qualifier (global, local, constant or private), or copy the data";
static const char chained_comparison[] =
    "a chained comparison compares the 0 or 1 of its first half with its last operand";
static const char split_comparison[] = "write `a < b && b < c`";
static const char count_lanes[] = "give one value for each lane, or a single scalar for all of them";
static const char use_convert[] =
    "convert vectors with convert_TYPE(), or reinterpret their bits with as_TYPE()";
static const char use_fixed_length[] =
    "give the array a constant length: an upper bound, or a macro that the host "
    "sets with -D; a local array can also be a `local` pointer argument";

// clang-format off
static const MessageRow rows[] = {
    {"pointers to functions are not allowed", DIAGNOSTIC_FUNCTION_POINTER, use_branches,
     "OpenCL C has no pointers to functions", CAUSE_FUNCTION_POINTER, PENDING_STARTS_CAUSE | PENDING_INVALIDATES_NAME},
    {"taking address of function is not allowed", DIAGNOSTIC_FUNCTION_POINTER, use_branches,
     "a function is used as a value, but OpenCL C can only call it", CAUSE_FUNCTION_POINTER, 0},
    {"bit-fields are not supported*", DIAGNOSTIC_BIT_FIELD,
     "use a whole integer, and reach its bits with shifts and masks", "OpenCL C has no bit-fields", NULL,
     PENDING_IS_CERTAIN},
    {"variable length array*", DIAGNOSTIC_VARIABLE_LENGTH_ARRAY, use_fixed_length,
     "the length of this array is not a compile-time constant", NULL, 0},
    {"*flexible array member*", DIAGNOSTIC_FLEXIBLE_ARRAY_MEMBER, "give the array its largest length", NULL,
     CAUSE_FLEXIBLE_ARRAY, 0},
    {"invalid prototype, variadic arguments*", DIAGNOSTIC_VARIADIC_FUNCTION,
     "give it a fixed list of parameters, or pass an array and its length",
     "only printf may take a variable number of arguments", CAUSE_VARIADIC,
     PENDING_IS_CERTAIN | PENDING_STARTS_CAUSE},

    {"*va_list*", DIAGNOSTIC_VARIADIC_FUNCTION, "pass an array and its length",
     "OpenCL C has no lists of variable arguments", CAUSE_VARIADIC, 0},

    {"kernel must have void return type", DIAGNOSTIC_KERNEL_SIGNATURE,
     "make it `void`, and store the result through a `global` pointer", "a kernel cannot return a value", NULL, 0},
    {"*cannot be used as the type of a kernel parameter", DIAGNOSTIC_KERNEL_SIGNATURE,
     "use types whose size the host knows: uint or ulong for size_t, int or long for ptrdiff_t, int for bool, "
     "float for half", NULL, NULL, 0},
    {"pointer arguments to kernel functions must reside*", DIAGNOSTIC_KERNEL_SIGNATURE,
     "qualify it, as in `global float *data`; a host cannot pass private memory",
     "a kernel's pointer parameter must point to global, constant or local memory", NULL, PENDING_INVALIDATES_NAME},
    {"kernel parameter cannot be declared as a pointer to a pointer", DIAGNOSTIC_KERNEL_SIGNATURE,
     "pass one flat buffer, and index it as `data[row * width + column]`", NULL, NULL, PENDING_INVALIDATES_NAME},
    {"*kernel parameters may not contain pointers", DIAGNOSTIC_KERNEL_SIGNATURE,
     "pass each buffer as a parameter of its own", NULL, NULL, 0},
    {"kernel cannot be called 'main'", DIAGNOSTIC_KERNEL_SIGNATURE, "rename the kernel", NULL, NULL, 0},
    {"kernel functions cannot be declared static", DIAGNOSTIC_KERNEL_SIGNATURE, "remove `static`", NULL, NULL, 0},

    {"*'*half*' is not allowed*", DIAGNOSTIC_MISSING_EXTENSION, use_fp16,
     "a value of type half needs the extension cl_khr_fp16", "cl_khr_fp16", PENDING_INVALIDATES_NAME},
    {"loading directly from pointer*cl_khr_fp16*", DIAGNOSTIC_MISSING_EXTENSION, use_fp16,
     "loading a half through a pointer needs the extension cl_khr_fp16", "cl_khr_fp16", 0},
    {"assigning directly to pointer*cl_khr_fp16*", DIAGNOSTIC_MISSING_EXTENSION, use_fp16,
     "storing a half through a pointer needs the extension cl_khr_fp16", "cl_khr_fp16", 0},
    {"*requires cl_khr_fp16*", DIAGNOSTIC_MISSING_EXTENSION, use_fp16, NULL, "cl_khr_fp16", 0},
    {"use of * requires * support", DIAGNOSTIC_MISSING_EXTENSION,
     "choose a version that has it with -cl-std, or do without it", NULL, NULL, 0},

    {"program scope variable must reside*", DIAGNOSTIC_ADDRESS_SPACE,
     "declare it `constant` and give it a value; data that changes belongs in a buffer or inside the kernel", NULL,
     NULL, PENDING_INVALIDATES_NAME},
    {"non-kernel function variable cannot be declared in local*", DIAGNOSTIC_ADDRESS_SPACE,
     "declare it at the top level of the kernel, and pass this function a `local` pointer",
     "only a kernel can declare a local variable", NULL, 0},
    {"non-kernel function variable cannot be declared in constant*", DIAGNOSTIC_ADDRESS_SPACE,
     "move it to file scope, or declare it `const`", "a helper function cannot declare a constant variable", NULL, 0},
    {"variables in the * address space can only be declared in the outermost*", DIAGNOSTIC_ADDRESS_SPACE,
     "move the declaration to the top level of the kernel", NULL, NULL, 0},
    {"function scope variable cannot be declared in*", DIAGNOSTIC_ADDRESS_SPACE,
     "remove the qualifier; to point into global memory, write it before the type, as in `global float *p`", NULL,
     NULL, PENDING_INVALIDATES_NAME},
    {"'__local' variable cannot have an initializer", DIAGNOSTIC_ADDRESS_SPACE,
     "assign to it in a statement, from one work-item, and follow that with a barrier", NULL, NULL, 0},
    {"variable in constant address space must be initialized", DIAGNOSTIC_ADDRESS_SPACE,
     "give it a value here, or pass it to the kernel as a `constant` pointer", NULL, NULL, 0},
    {"*may not be qualified with an address space", DIAGNOSTIC_ADDRESS_SPACE,
     "remove the qualifier, or make this a pointer into that memory", NULL, NULL, PENDING_INVALIDATES_NAME},
    {"*cannot be qualified with*address space", DIAGNOSTIC_ADDRESS_SPACE, "remove the qualifier", NULL, NULL, 0},
    {"multiple address spaces specified*", DIAGNOSTIC_ADDRESS_SPACE, "keep one of the qualifiers", NULL, NULL, 0},
    {"*does not support the 'generic' type qualifier", DIAGNOSTIC_ADDRESS_SPACE,
     "name the memory (global, local, constant or private), or build with -cl-std=CL2.0", NULL, NULL, 0},
    {"sampler type cannot be used with*", DIAGNOSTIC_ADDRESS_SPACE, "declare it `const sampler_t`", NULL, NULL, 0},
    {"*address space*", DIAGNOSTIC_ADDRESS_SPACE, match_spaces, NULL, NULL, 0},

    {"too * elements in vector initialization*", DIAGNOSTIC_VECTOR_LITERAL, count_lanes, NULL, NULL, 0},
    {"excess elements in vector initializer", DIAGNOSTIC_VECTOR_LITERAL, count_lanes,
     "this vector is given more values than it has lanes", NULL, 0},

    {"'*' file not found*", DIAGNOSTIC_ERROR,
     "name its folder with -I, on the command line or as `flags` in .clcheck.yaml", NULL, NULL,
     PENDING_IS_CERTAIN | PENDING_IS_MISSING_HEADER},
    {"used type '*' where floating point type is not allowed", DIAGNOSTIC_ERROR,
     "compare it with zero, as in `x != 0.0f ? a : b`", NULL, NULL, 0},
    {"invalid conversion between *vector type*", DIAGNOSTIC_ERROR, use_convert, NULL, NULL, 0},
    {"*convert between vector*", DIAGNOSTIC_ERROR, use_convert, NULL, NULL, 0},
    {"*(vector of*incompatible type*(vector of*", DIAGNOSTIC_ERROR, use_convert, NULL, NULL, 0},
    {"scalar operand type has greater rank*", DIAGNOSTIC_ERROR,
     "give the scalar the type of the vector's lanes, as in `2.0f` for `2.0`", NULL, NULL, 0},
    {"*vector component*", DIAGNOSTIC_ERROR,
     "name lanes that the vector has, with either x, y, z and w or s0 to sF", NULL, NULL, 0},
    {"call to 'atom*' is ambiguous", DIAGNOSTIC_ERROR,
     "atomic_ functions work on int and uint; long needs atom_ ones, and float a loop around atomic_cmpxchg", NULL,
     NULL, 0},
    {"call to '*' is ambiguous", DIAGNOSTIC_ERROR,
     "cast the arguments to the one type that is meant, as in `max(n, 1u)` or `sqrt((float)n)`", NULL, NULL, 0},
    {"no matching function for call to '*_image*'", DIAGNOSTIC_ERROR,
     "check the image's read_only or write_only, and the types of the coordinate and the colour", NULL, NULL, 0},
    {"no matching function for call*", DIAGNOSTIC_ERROR, "check the number and the types of the arguments", NULL,
     NULL, 0},
    {"variables in function scope cannot be declared static", DIAGNOSTIC_ERROR,
     "remove `static`, or move it to file scope as a `constant`", NULL, NULL, 0},
    {"*does not support the '*' storage class specifier", DIAGNOSTIC_ERROR, "remove the specifier", NULL, NULL, 0},
    {"initializer element is not a compile-time constant", DIAGNOSTIC_ERROR,
     "write the value out, or compute it into a `const` variable inside the kernel", NULL, NULL, 0},
    {"called object type*", DIAGNOSTIC_ERROR, "check for a missing operator, or a variable that hides a function",
     NULL, NULL, PENDING_MAY_FOLLOW},
    {"subscripted value is not*", DIAGNOSTIC_ERROR, "index only arrays and pointers, once for each dimension", NULL,
     NULL, PENDING_MAY_FOLLOW},
    {"indirection requires pointer operand*", DIAGNOSTIC_ERROR, "remove the `*`, or make its operand a pointer", NULL,
     NULL, PENDING_MAY_FOLLOW},
    {"member reference base type*", DIAGNOSTIC_ERROR, "only structs, unions and vectors have members", NULL, NULL,
     PENDING_MAY_FOLLOW},
    {"expected ';'*", DIAGNOSTIC_ERROR, "add the semicolon", NULL, NULL, 0},

    {"comparisons like 'X<=Y<=Z'*", DIAGNOSTIC_WARNING, split_comparison, chained_comparison, NULL, 0},
    {"chained comparison 'X*", DIAGNOSTIC_WARNING, split_comparison, chained_comparison, NULL, 0},
    {"using the result of an assignment as a condition*", DIAGNOSTIC_WARNING,
     "write `==` to compare, or put the assignment in parentheses of its own", NULL, NULL, 0},
    {"*has lower precedence than*", DIAGNOSTIC_WARNING, "add parentheses to say which is meant", NULL, NULL, 0},
    {"logical not is only applied*", DIAGNOSTIC_WARNING, "add parentheses to say which is meant", NULL, NULL, 0},
    {"misleading indentation*", DIAGNOSTIC_WARNING, "add braces, or mend the indentation", NULL, NULL, 0},
    {"*has empty body", DIAGNOSTIC_WARNING, "remove the semicolon, or write `{}` if it is meant", NULL, NULL, 0},
    {"*unsequenced modification*", DIAGNOSTIC_WARNING, "change the variable in a statement of its own", NULL, NULL, 0},
    {"non-void function does not return*", DIAGNOSTIC_WARNING, "return a value on every path", NULL, NULL, 0},
    {"incompatible pointer types*", DIAGNOSTIC_WARNING,
     "give both the same type, or cast the pointer if the bytes are to be reinterpreted", NULL, NULL, 0},
    {"ignoring return value*", DIAGNOSTIC_WARNING, "assign the result; the function changes none of its arguments",
     NULL, NULL, 0},
    {"*result unused", DIAGNOSTIC_WARNING, "assign the result, or remove the expression", NULL, NULL, 0},
    {"left operand of comma*", DIAGNOSTIC_WARNING, "a comma discards its left side; remove one or the other", NULL,
     NULL, 0},
};
// clang-format on

const MessageRow *message_row_find(const char *words) {
    static GPatternSpec *patterns[G_N_ELEMENTS(rows)];
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        if (!patterns[i])
            patterns[i] = g_pattern_spec_new(rows[i].pattern);
        if (g_pattern_spec_match_string(patterns[i], words))
            return &rows[i];
    }
    return NULL;
}
