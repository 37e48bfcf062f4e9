// Says what an undeclared name should have been: a built-in, a declaration, or a macro from the host.
#include "analyzer/core/spelling.h"
#include "analyzer/frontend/diagnostics/pending.h"
#include "analyzer/ir/builtins.h"
#include "analyzer/ir/version.h"

#include <string.h>

typedef struct {
    const char *names; // As word_is_one_of reads them.
    const char *advice;
} ForeignName;

// What authors bring along from C, CUDA, shading languages and the host's API.
static const ForeignName foreign_names[] = {
    {"malloc calloc realloc free alloca aligned_alloc new delete",
     "kernels have no heap, so use an array of fixed length or a buffer from the host"},
    {"memcpy memmove strcpy strncpy", "copy in a loop, or with async_work_group_copy"},
    {"memset bzero", "set the elements in a loop"},
    {"memcmp strcmp strncmp strlen strcat strchr", "write it as a loop"},
    {"rand srand random drand48 rand_r RAND_MAX curand*",
     "write a generator, or pass random numbers in a buffer"},
    {"assert abort exit", "set a flag in a global buffer and return"},
    {"puts putchar fprintf sprintf snprintf fputs stdout stderr", "use 'printf'"},
    {"clock clock64 time", "time the kernel from the host, with event profiling"},
    {"labs llabs", "use 'abs'"},
    {"lround lroundf llround llroundf", "use 'round', and convert the result"},
    {"lrint lrintf llrint nearbyint nearbyintf", "use 'rint'"},
    {"scalbn scalbnf", "use 'ldexp'"},
    {"finite finitef", "use 'isfinite'"},
    {"INT32_MAX", "use 'INT_MAX'"},
    {"INT32_MIN", "use 'INT_MIN'"},
    {"UINT32_MAX", "use 'UINT_MAX'"},
    {"INT64_MAX LLONG_MAX", "use 'LONG_MAX'"},
    {"UINT64_MAX ULLONG_MAX", "use 'ULONG_MAX'"},
    {"nullptr", "use 'NULL' or 0"},

    {"threadIdx hipThreadIdx_? get_thread_id get_local_index get_local_work_id get_item_id",
     "use 'get_local_id'"},
    {"blockIdx hipBlockIdx_? get_block_id get_work_group_id get_workgroup_id", "use 'get_group_id'"},
    {"blockDim hipBlockDim_? get_local_work_size get_group_size get_work_group_size get_workgroup_size "
     "get_block_size",
     "use 'get_local_size'"},
    {"gridDim hipGridDim_? get_group_count get_num_group get_num_work_groups get_num_blocks",
     "use 'get_num_groups'"},
    {"get_global_work_size get_work_size get_num_threads get_num_work_items", "use 'get_global_size'"},
    {"get_global_work_id get_global_index get_work_item_id get_work_id", "use 'get_global_id'"},
    {"get_global_work_offset", "use 'get_global_offset'"},
    {"warpSize", "use 'get_local_size', or 'get_sub_group_size' where there are sub-groups"},
    {"__syncthreads syncthreads __syncwarp local_barrier threadgroup_barrier GroupMemoryBarrierWithGroupSync",
     "use 'barrier(CLK_LOCAL_MEM_FENCE)'"},
    {"__threadfence*", "use 'mem_fence(CLK_GLOBAL_MEM_FENCE)'"},
    {"__shfl* __ballot* __any_sync __all_sync", "exchange the values through local memory"},
    {"__global__", "use 'kernel'"},
    {"__shared__", "use 'local'"},
    {"__constant__", "use 'constant'"},
    {"__device__ __host__ __forceinline__", "leave it out"},
    {"__ldg", "read through the pointer"},
    {"atomicAdd InterlockedAdd", "use 'atomic_add'"},
    {"atomicSub", "use 'atomic_sub'"},
    {"atomicInc atomic_increment", "use 'atomic_inc'"},
    {"atomicDec atomic_decrement", "use 'atomic_dec'"},
    {"atomicMin", "use 'atomic_min'"},
    {"atomicMax", "use 'atomic_max'"},
    {"atomicAnd", "use 'atomic_and'"},
    {"atomicOr", "use 'atomic_or'"},
    {"atomicXor", "use 'atomic_xor'"},
    {"atomicExch", "use 'atomic_xchg'"},
    {"atomicCAS atomic_cas", "use 'atomic_cmpxchg'"},
    {"__popc __popcll bitCount countbits", "use 'popcount'"},
    {"__clzll", "use 'clz'"},
    {"__umul24", "use 'mul24'"},
    {"__mulhi __umulhi", "use 'mul_hi'"},
    {"__fadd_r? __fsub_r? __fmul_r? __fdiv_r?", "use the plain operator"},
    {"__fdividef", "use 'native_divide'"},
    {"__float_as_int floatBitsToInt", "use 'as_int'"},
    {"__float_as_uint floatBitsToUint", "use 'as_uint'"},
    {"__int_as_float __uint_as_float intBitsToFloat", "use 'as_float'"},
    {"tex1D* tex2D* tex3D* texture texelFetch", "use 'read_imagef'"},

    {"lerp", "use 'mix'"},
    {"saturate __saturatef", "use 'clamp(x, 0.0f, 1.0f)'"},
    {"frac", "use 'fract'"},
    {"inversesqrt", "use 'rsqrt'"},
    {"mod", "use 'fmod', or % on integers"},
    {"ln", "use 'log'"},
    {"native_pow", "use 'native_powr'"},
};

static const ForeignName foreign_types[] = {
    {"int8_t cl_char", "char"},       {"uint8_t cl_uchar byte", "uchar"}, {"int16_t cl_short", "short"},
    {"uint16_t cl_ushort", "ushort"}, {"int32_t cl_int", "int"},          {"uint32_t cl_uint", "uint"},
    {"int64_t cl_long", "long"},      {"uint64_t cl_ulong", "ulong"},     {"cl_float", "float"},
    {"cl_double", "double"},          {"vec2 cl_float2", "float2"},       {"vec3 cl_float3", "float3"},
    {"vec4 cl_float4", "float4"},
};

static const char since_2_0[] =
    "work_group_barrier work_group_all work_group_any work_group_broadcast work_group_reduce_add "
    "work_group_reduce_m?? work_group_scan_??clusive_??? ctz get_*_linear_id get_enqueued_local_size to_global "
    "to_local to_private atomic_fetch_* atomic_load* atomic_store* atomic_exchange* atomic_compare_exchange_* "
    "atomic_init atomic_work_item_fence atomic_flag* atomic_int atomic_uint atomic_long atomic_ulong atomic_float "
    "memory_order* memory_scope* enqueue_kernel read_pipe write_pipe";

static const char *const built_in_constants[] = {
    "CLK_LOCAL_MEM_FENCE",
    "CLK_GLOBAL_MEM_FENCE",
    "CLK_IMAGE_MEM_FENCE",
    "CLK_NORMALIZED_COORDS_TRUE",
    "CLK_NORMALIZED_COORDS_FALSE",
    "CLK_ADDRESS_NONE",
    "CLK_ADDRESS_CLAMP",
    "CLK_ADDRESS_CLAMP_TO_EDGE",
    "CLK_ADDRESS_REPEAT",
    "CLK_ADDRESS_MIRRORED_REPEAT",
    "CLK_FILTER_NEAREST",
    "CLK_FILTER_LINEAR",
    NULL,
};

static const char *find_advice(const ForeignName *rows, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (word_is_one_of(name, rows[i].names))
            return rows[i].advice;
    return NULL;
}

static bool is_whole_builtin(const char *name) {
    const Builtin *builtin = builtin_find(name);
    return builtin && !(builtin->flags & BUILTIN_IS_FAMILY);
}

// `sqrtf`, `fabsl`, `__expf` and `__builtin_clz` are all spellings of an overloaded built-in.
static const char *without_decoration(Arena *arena, const char *name) {
    const char *stem =
        name + (g_str_has_prefix(name, "__builtin_") ? strlen("__builtin_") : strspn(name, "_"));
    if (stem != name && is_whole_builtin(stem))
        return stem;
    if (!g_str_has_suffix(stem, "f") && !g_str_has_suffix(stem, "l"))
        return NULL;
    stem = arena_strndup(arena, stem, strlen(stem) - 1);
    return is_whole_builtin(stem) ? stem : NULL;
}

// Among the built-ins and the unit's own functions.
static const char *nearest_function(const Unit *unit, const char *name) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, NULL, true);
    for (unsigned i = 0; i < unit->functions->len; i++)
        g_ptr_array_add(names, (void *)((const Function *)unit->functions->pdata[i])->name);
    size_t count = 0;
    const Builtin *builtins = builtins_all(&count);
    for (size_t i = 0; i < count; i++)
        if (!(builtins[i].flags & (BUILTIN_IS_FAMILY | BUILTIN_EXTENDED)) &&
            !g_str_equal(builtins[i].name, name))
            g_ptr_array_add(names, (void *)builtins[i].name);
    return spelling_nearest(name, (const char *const *)names->pdata);
}

// What to write for a name that is known to come from elsewhere, or NULL.
static const char *advice_for_foreign_name(const DiagnosticCollector *collector, const char *name) {
    Arena *arena = collector->arena;
    const char *advice = find_advice(foreign_names, G_N_ELEMENTS(foreign_names), name);
    if (advice)
        return advice;
    if (word_is_one_of(name, "make_*2 make_*3 make_*4"))
        return arena_printf(arena, "write '(%s)(...)'", name + strlen("make_"));
    if (collector->unit->opencl_version < OPENCL_2_0 && word_is_one_of(name, since_2_0))
        return "it came with OpenCL C 2.0, so build with -cl-std=CL2.0";
    if (word_is_one_of(name, "printf popcount"))
        return "it came with OpenCL C 1.2, so build with -cl-std=CL1.2";

    const char *meant = word_is_one_of(name, "CLK_* CL_*_MEM_FENCE *LOCAL_MEM_FENCE *GLOBAL_MEM_FENCE")
                            ? spelling_nearest(name, built_in_constants)
                            : without_decoration(arena, name);
    return meant ? arena_printf(arena, "use '%s'", meant) : NULL;
}

static bool is_in_capitals(const char *name) {
    return !strpbrk(name, G_CSET_a_2_z);
}

// Their built-ins differ from them for some arguments, or in the sign of the result.
static const char inexact_names[] =
    "labs llabs native_pow mod __syncwarp __threadfence* __umul24 __*mulhi *ll";

// What may be written for `name` with no further thought, or NULL. A near name is a guess, and could be a
// function from a missing header, but for the work-item functions.
static const char *sure_counterpart(Arena *arena, const char *name, const char *advice) {
    const bool is_sure =
        (g_pattern_match_simple("use '*'", advice) && !word_is_one_of(name, inexact_names)) ||
        g_pattern_match_simple("did you mean 'get_*'?", advice);
    g_auto(GStrv) parts = g_strsplit(advice, "'", -1);
    return is_sure && g_strv_length(parts) == 3 && !strchr(parts[1], ',') ? arena_strdup(arena, parts[1])
                                                                          : NULL;
}

static void explain_builtin(DiagnosticCollector *collector, PendingDiagnostic *pending, const char *advice) {
    pending->diagnostic.misnamed = pending->name;
    pending->diagnostic.meant = sure_counterpart(collector->arena, pending->name, advice);
    pending->diagnostic.kind = DIAGNOSTIC_UNKNOWN_BUILTIN;
    pending->diagnostic.message =
        arena_printf(collector->arena, "'%s' is not an OpenCL C built-in; %s", pending->name, advice);
}

static void explain_program(DiagnosticCollector *collector, PendingDiagnostic *pending, const char *advice) {
    pending->cause = pending->name;
    pending->diagnostic.message =
        arena_printf(collector->arena, "'%s' is not declared; %s", pending->name, advice);
}

static const char *did_you_mean(Arena *arena, const char *name) {
    return arena_printf(arena, "did you mean '%s'?", name);
}

static void explain_call(DiagnosticCollector *collector, PendingDiagnostic *pending) {
    const char *nearest = nearest_function(collector->unit, pending->name);
    if (nearest && functions_find(collector->unit->functions, nearest))
        explain_program(collector, pending, did_you_mean(collector->arena, nearest));
    else if (word_is_one_of(pending->name, "intel_* amd_* arm_* qcom_*"))
        explain_program(
            collector, pending,
            "choose a --target that has it, or declare a vendor's function in a header, and pass that with -include");
    else if (word_is_one_of(pending->name, "convert_* as_* vload* vstore*"))
        explain_builtin(collector, pending,
                        "check the type, width and suffixes in its name, as in "
                        "'convert_uchar4_sat_rte', 'as_float4' and 'vload4'");
    else if (nearest)
        explain_builtin(collector, pending, did_you_mean(collector->arena, nearest));
    else
        explain_builtin(collector, pending, "define it above this call, or include the file that does");
}

void explain_undeclared_name(DiagnosticCollector *collector, PendingDiagnostic *pending, bool is_type,
                             const char *suggestion) {
    Arena *arena = collector->arena;
    const char *name = pending->name;
    const ClangToken *next = pending->token ? pending->token + 1 : NULL;
    const bool is_call = next && is_spelled(next, "(");
    const Function *later = functions_find(collector->unit->functions, name);
    const char *type = find_advice(foreign_types, G_N_ELEMENTS(foreign_types), name);
    // A plain word such as `time` or `free` is a library's only where it is called.
    const bool is_plain_word = strspn(name, G_CSET_a_2_z) == strlen(name);
    const char *advice = is_call || !is_plain_word ? advice_for_foreign_name(collector, name) : NULL;

    if (later) {
        explain_program(collector, pending, "move its definition, or add a prototype, above this call");
        diagnostic_add_note(&pending->diagnostic, later->loc, "it is declared here, too late");
    } else if (word_is_one_of(name, "va_list va_start va_arg va_end va_copy")) {
        explain_program(collector, pending,
                        "OpenCL C has no variadic functions, so pass an array and its length");
        pending->diagnostic.kind = DIAGNOSTIC_VARIADIC_FUNCTION;
        pending->cause = CAUSE_VARIADIC;
    } else if (type) {
        explain_program(collector, pending, arena_printf(arena, "OpenCL C calls this type '%s'", type));
    } else if (advice) {
        explain_builtin(collector, pending, advice);
    } else if (is_in_capitals(name) || (!suggestion && (is_type || (next && next->is_identifier)))) {
        pending->flags = PENDING_IS_MISSING_MACRO;
        pending->diagnostic.message = arena_printf(arena, "'%s' is first needed here", name);
    } else if (is_call) {
        explain_call(collector, pending);
    } else {
        explain_program(
            collector, pending,
            suggestion ? did_you_mean(arena, suggestion)
                       : arena_printf(arena, "declare it, or pass -D%s=... if the host defines it", name));
    }
}
