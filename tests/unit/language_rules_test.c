// Many spellings of each fault of the language group. Each must draw its own rule, once, and nothing else.
// The rows also hold the table of clang's messages to the words of the installed clang.
#include "analyzer/frontend/frontend.h"
#include "rules/registry.h"
#include "tests/support/support.h"

#include <string.h>

typedef struct {
    const char *rules; // Those of the findings, in the order of rules.def.
    const char *says;  // Part of a message, a help or a note.
    const char *source;
    const char *flag;
} Case;

#define KERNEL(body) "kernel void k(global float *out, global int *ints, int n) {\n" body "\n}\n"
#define VECTORS(body) "kernel void k(global float4 *out, float2 pair, float x) {\n" body "\n}\n"
#define ENABLE(extension) "#pragma OPENCL EXTENSION " extension " : enable\n"
#define TWICE "float twice(float x) { return 2 * x; }\n"
#define CL10 "-cl-std=CL1.0"
#define CL11 "-cl-std=CL1.1"
#define CL12 "-cl-std=CL1.2"
#define CL20 "-cl-std=CL2.0"
#define CL30 "-cl-std=CL3.0"

// clang-format off
static const Case cases[] = {
    {"function-pointer", "`switch`", TWICE KERNEL("float (*f)(float) = twice;\nout[0] = f(1);"), NULL},
    {"function-pointer", "only call it", TWICE "typedef float (*Step)(float);\n"
     "float apply(Step f) { return f(1); }\n" KERNEL("out[0] = apply(twice);"), NULL},
    {"function-pointer", "", "typedef float (*Step)(float);\nfloat apply(Step f) { return (*f)(1); }", NULL},
    {"function-pointer", "'f' is a pointer", TWICE "float apply(float f(float)) { return f(1); }\n"
     KERNEL("out[0] = apply(&twice);"), NULL},
    {"function-pointer", "no pointers", TWICE "typedef struct { float (*f)(float); } Layer;\n"
     KERNEL("Layer l = {twice};\nout[0] = l.f(1);"), NULL},
    {"function-pointer", "no pointers", TWICE "float (*constant table[2])(float) = {twice, twice};\n"
     KERNEL("out[0] = table[n](1);"), NULL},
    {"function-pointer", "only call it", TWICE KERNEL("out[0] = (n ? twice : twice)(1);"), NULL},
    {"function-pointer", "no pointers", TWICE "typedef float Step(float);\nStep *pick(void) { return twice; }\n"
     KERNEL("out[0] = pick()(1);"), NULL},
    {"function-pointer", "no pointers", "kernel void k(global float *out, float (*f)(float)) {\nout[0] = f(1); }", NULL},
    {"", "", KERNEL("float rows[2][4] = {{0}};\nfloat (*row)[4] = rows;\nout[0] = row[1][0];"), NULL},

    {"recursion", "'fib' calls itself,", "int fib(int n) { return n < 2 ? n : fib(n - 1) +\nfib(n - 2); }\n"
     KERNEL("ints[0] = fib(n);"), NULL},
    {"recursion", "through 'b', 'c'", "int b(int); int c(int);\nint a(int n) { return b(n); }\n"
     "int b(int n) { return c(n); }\nint c(int n) { return n ? a(n - 1) + b(n - 1) : 0; }", NULL},
    {"recursion", "'k' calls itself", KERNEL("if (n) k(out, ints, n - 1);"), NULL},
    {"recursion", "in this macro", "#define AGAIN(n) down(n - 1)\nint down(int n) { return n ? AGAIN(n) : 0; }", NULL},
    {"", "", TWICE "float four(float x) { return twice(twice(x)); }\n" KERNEL("out[0] = four(twice(1));"), NULL},
    {"", "", "#define OVERLOAD __attribute__((overloadable))\nOVERLOAD float f(float x) { return x; }\n"
     "OVERLOAD float f(float2 v) { return f(v.x); }", NULL},

    {"bit-field bit-field", "masks", "struct S { uint a : 1;\nuint : 0; };\n"
     KERNEL("struct S s = {1};\nints[0] = s.a;"), NULL},
    {"bit-field", "macro 'FLAG'", "#define FLAG uint flag : 1\nstruct S { FLAG; };\nstruct T { FLAG; };", NULL},

    {"variable-length-array", "-D", KERNEL("float a[n];\na[0] = 1;\nout[0] = a[0] + sizeof a;"), NULL},
    {"variable-length-array", "`local`", KERNEL("local float tile[get_local_size(0)];\ntile[0] = 1;"), NULL},
    {"variable-length-array", "", KERNEL("float a[2][n] = {{0}};\nout[0] = a[1][0];"), NULL},
    {"variable-length-array", "", "float f(int n, float a[n][n]) { return a[1][0]; }", NULL},
    {"variable-length-array", "", KERNEL("typedef float Row[n];\nRow r;\nr[0] = 1;"), NULL},
    {"", "", "constant int size = 4;\n" KERNEL("const int half_size = 2;\nfloat a[size + half_size];"), NULL},

    {"flexible-array-member", "'items'", "typedef struct { int n; int items[]; } Unused;", NULL},
    {"flexible-array-member", "", "struct S { int n; int items[0]; };", NULL},
    {"flexible-array-member", "", "struct S { int items[];\nint n; };", NULL},
    {"flexible-array-member", "", "struct Outer { int n; struct Inner { int m; int items[][2]; } inner; };", NULL},
    {"flexible-array-member", "", KERNEL("if (n) { struct S { int n; int items[]; };\nstruct S s = {1, {2}}; }"), NULL},
    {"flexible-array-member", "", "typedef int Items[];\nstruct S { int n; Items items; };", NULL},
    {"", "", "constant int table[] = {1, 2};\nint first(int items[]) { return items[0]; }", NULL},

    {"variadic-function", "fixed list", "int sum(int n, ...) {\nva_list all;\nva_start(all, n);\n"
     "int s = va_arg(all, int);\nva_end(all);\nreturn s; }\n" KERNEL("ints[0] = sum(1, 2);"), NULL},
    {"variadic-function standard-include", "", "#include <stdarg.h>\nint first(int n, ...) {\nva_list all;\n"
     "va_start(all, n);\nreturn va_arg(all, int); }", NULL},
    {"variadic-function", "", "kernel void k(global int *out, ...) {}", NULL},
    {"", "", "#define SAY(...) printf(__VA_ARGS__)\n" KERNEL("SAY(\"%d\\n\", n);"), NULL},

    {"standard-include", "no `f` suffix", "#include <math.h>\n" KERNEL("out[0] = sqrtf(HUGE);"), NULL},
    {"standard-include standard-include", "<stdlib.h>", "#include \"stdio.h\"\n#include <stdlib.h>\n"
     KERNEL("FILE *f = malloc(4);"), NULL},
    {"standard-include", "<stdint.h>", "#include <stdint.h>\n" KERNEL("uint8_t b = 1;\nints[0] = b;"), NULL},
    {"standard-include", "", "#include <inttypes.h>\n" KERNEL("uint8_t b = 1;\nints[0] = b;"), NULL},
    {"standard-include", "", "#include <tgmath.h>\n" KERNEL("out[0] = sqrt(out[1]);"), NULL},
    {"standard-include", "", "#include <stddef.h>\n" KERNEL(""), NULL},
    {"standard-include", "built in", "#include <stdbool.h>\n" KERNEL("bool b = true;"), NULL},
    {"standard-include", "", "#define LIMITS <float.h>\n#include LIMITS\n" KERNEL("out[0] = FLT_MAX;"), NULL},
    {"standard-include", "", "#include <limits.h>\n" KERNEL("ints[0] = INT_MAX;"), NULL},
    {"", "", "#ifndef __OPENCL_VERSION__\n#include <stdint.h>\n#endif\n" KERNEL(""), NULL},

    {"unknown-builtin", "use 'sqrt'", KERNEL("float r = sqrtf(out[1]);\nout[0] = r;"), NULL},
    {"unknown-builtin unknown-builtin", "use 'fabs'", KERNEL("out[0] = __expf(fabsl(out[1]));"), NULL},
    {"unknown-builtin", "use 'modf'", KERNEL("out[0] = modff(out[1], out);"), NULL},
    {"unknown-builtin unknown-builtin", "no heap", KERNEL("float *p = malloc(4);\np[0] = 1;\nfree(p);"), NULL},
    {"unknown-builtin unknown-builtin unknown-builtin", "'get_group_id'",
     KERNEL("int i = blockIdx.x * blockDim.x + threadIdx.x;\nout[i] = 0;"), NULL},
    {"unknown-builtin", "use 'local'", KERNEL("__shared__ float tile[4];\ntile[0] = 1;\nout[0] = tile[0];"), NULL},
    {"unknown-builtin", "use 'kernel'", "__global__ void k(float *out) { out[0] = 1; }", NULL},
    {"unknown-builtin", "barrier(CLK_LOCAL_MEM_FENCE)", KERNEL("__syncthreads();"), NULL},
    {"unknown-builtin", "'(float4)(...)'", VECTORS("out[0] = make_float4(x, x, x, x);"), NULL},
    {"unknown-builtin", "'get_global_size'", KERNEL("ints[0] = get_global_work_size(0);"), NULL},
    {"unknown-builtin", "'get_global_id'", KERNEL("ints[0] = get_gloabl_id(0);"), NULL},
    {"unknown-builtin", "'get_local_id'", KERNEL("ints[0] = getLocalId(0);"), NULL},
    {"unknown-builtin", "'CLK_LOCAL_MEM_FENCE'", KERNEL("barrier(CLK_LOCAL_FENCE);"), NULL},
    {"unknown-builtin", "'barrier'", KERNEL("barier(CLK_LOCAL_MEM_FENCE);"), NULL},
    {"unknown-builtin unknown-builtin", "generator", KERNEL("out[0] = rand() / (float)RAND_MAX;"), NULL},
    {"unknown-builtin", "2.0", KERNEL("work_group_barrier(CLK_LOCAL_MEM_FENCE);"), CL12},
    {"unknown-builtin", "suffixes", VECTORS("out[0] = vload5(0, &x);"), NULL},
    {"unknown-builtin", "define it", KERNEL("out[0] = frobnicate(n);"), NULL},
    {"unknown-builtin", "in this macro", "#define ROOT(x) sqrtf(x)\n" KERNEL("out[0] = ROOT(1);\nout[1] = ROOT(2);"), NULL},
    {"", "", "float sqrtf(float x) { return sqrt(x); }\n" KERNEL("out[0] = sqrtf(2);"), NULL},

    {"kernel-signature", "cannot return", "kernel int k(global int *out) {\nreturn out[0]; }", NULL},
    {"kernel-signature kernel-signature", "'bool'", "kernel void k(size_t n, bool b, global int *out) {\nout[n] = b; }", NULL},
    {"kernel-signature", "'const Index'", "typedef ptrdiff_t Index;\nkernel void k(const Index n) {}", NULL},
    {"kernel-signature", "float", "kernel void k(half h, global float *out) {\nout[0] = h * 2;\nout[1] = h; }", NULL},
    {"kernel-signature", "'size_t'", "typedef struct { size_t n; } Inner;\ntypedef struct { Inner in[2][2]; } Outer;\n"
     "kernel void k(Outer o, global int *out) {\nout[0] = o.in[0][0].n; }", NULL},
    {"kernel-signature", "", "struct S { half h; };\nkernel void k(struct S s, global float *out) {\nout[0] = s.h; }", NULL},
    {"kernel-signature", "by value", ENABLE("cl_khr_fp16") "struct S { half h[2]; };\nkernel void k(struct S s) {}", NULL},
    {"kernel-signature", "`global float *data`", "void f(global float *p) {}\nkernel void k(float *data) {\nf(data); }", NULL},
    {"kernel-signature", "", "kernel void k(private float data[4]) {}", NULL},
    {"kernel-signature", "flat", "kernel void k(global float *global *rows) {}", CL12},
    {"kernel-signature", "of its own", "struct S { global int *p; };\nkernel void k(struct S s) {}", CL12},
    {"kernel-signature", "rename", "kernel void main(global int *out) {}", NULL},
    {"kernel-signature", "`static`", "static kernel void k(global int *out) {}", NULL},
    {"", "", ENABLE("cl_khr_fp16") "kernel void k(half h) {}", CL30},
    {"", "", "bool f(size_t n, float *p) { return n; }\nkernel void k(global half *h, ulong n) {}", NULL},

    {"address-space", "`constant`", "const float weights[2] = {1, 2};\n" KERNEL("out[0] = weights[n];"), CL12},
    {"address-space", "", "local float tile[4];\n" KERNEL("tile[0] = 1;"), NULL},
    {"address-space", "pass this function", "void f(void) {\nlocal float tile[4];\ntile[0] = 1; }", NULL},
    {"address-space", "file scope", "float f(void) {\nconstant float c = 1;\nreturn c; }", NULL},
    {"address-space", "top level", KERNEL("for (;;) { local float tile[4];\ntile[0] = 1; }"), NULL},
    {"address-space", "barrier", KERNEL("local int count = 0;\natomic_inc(&count);"), NULL},
    {"address-space", "", KERNEL("global float x = 1;\nout[0] = x;"), NULL},
    {"address-space", "give it a value", "constant float table[4];", NULL},
    {"address-space", "'__global float *'", KERNEL("float *p = out;\np[0] = 1;"), CL12},
    {"address-space", "same qualifier", "void f(local float *p) {}\n" KERNEL("f(out);"), NULL},
    {"address-space", "", KERNEL("local float *p = (local float *)out;"), NULL},
    {"address-space", "", KERNEL("local float t[2];\nout[0] = *(n ? t : out);"), NULL},
    {"address-space", "remove the qualifier", "kernel void k(global int n, global int *out) {\nout[n] = 1; }", NULL},
    {"address-space", "", "struct S { global int a; };", NULL},
    {"address-space", "", "global int f(void) { return 1; }", NULL},
    {"address-space", "keep one", KERNEL("global local int *p;"), NULL},
    {"address-space", "CL2.0", "void f(generic int *p) {}", CL12},
    {"address-space", "__private memory as its 1st", KERNEL("int count = 0;\natomic_add(&count, 1);"), NULL},
    {"address-space", "", KERNEL("async_work_group_copy(out, out + 4, 1, 0);"), NULL},
    {"address-space", "read-only", "kernel void k(constant int *c, int n) { c[n + 1] = 1; }", NULL},
    {"address-space", "read-only", "kernel void k(constant int *c) { (*(c + 1))++; }", NULL},
    {"address-space", "read-only", "constant int limit = 1;\n" KERNEL("limit += n;"), NULL},
    {"address-space", "read-only", "constant int table[1] = {1};\n" KERNEL("table[0] = n;"), NULL},
    {"address-space", "read-only", "typedef struct { int a; } S;\nkernel void k(constant S *s) { s->a = 1; }", NULL},
    {"address-space", "read-only", "kernel void k(constant float4 *c) { c[1].xy = 0; }", NULL},
    {"address-space", "", "kernel void k(constant float *c) { vstore4((float4)0, 0, c); }", NULL},
    {"compile-error", "read-only", "kernel void k(global const int *in, constant int *c) { in[c[0]] = 1; }", NULL},

    {"missing-extension", "vload_half", "kernel void k(global half *h, global float *out) {\nout[0] = h[0];\n"
     "h[1] = out[1];\nhalf x = 1.0h;\nout[2] = x; }", NULL},
    {"missing-extension", "cl_khr_fp16", "half f(half x) { return x; }\n" KERNEL("out[0] = f(1);"), NULL},
    {"missing-extension", "vector of half", "kernel void k(global half4 *h) { h[0] = h[1] * h[2]; }", NULL},
    {"missing-extension", "cl_khr_fp64", "typedef double real;\nkernel void k(global real *x) {\nx[0] *= 2; }", CL11},
    {"missing-extension", "cl_khr_fp64", "// " ENABLE("cl_khr_fp64") KERNEL("out[0] = (double)n / 3;"), CL11},
    {"missing-extension", "cl_khr_fp64", KERNEL("double2 d = 1;") ENABLE("cl_khr_fp64"), CL10},
    {"missing-extension", "cl_khr_fp64", ENABLE("cl_khr_fp64") "#pragma OPENCL EXTENSION all : disable\n"
     KERNEL("double d = 1;"), CL11},
    {"missing-extension", "int64_base", "kernel void k(global ulong *x) { atom_inc(x);\natom_add(x, 2); }", NULL},
    {"missing-extension", "int64_extended", ENABLE("cl_khr_int64_base_atomics")
     "kernel void k(local long *x) { atom_max(x, 1); }", NULL},
    {"missing-extension", "global_int32_base", KERNEL("atom_add(ints, 1);"), CL10},
    {"missing-extension", "byte_addressable", "kernel void k(global uchar *x) { x[0] = 1; }", CL10},
    {"missing-extension", "3d_image_writes",
     "kernel void k(write_only image3d_t i) { write_imagef(i, (int4)0, (float4)0); }", NULL},
    {"missing-extension", "subgroups", KERNEL("ints[0] = get_sub_group_id();"), CL20},
    {"", "", ENABLE("cl_intel_subgroups") KERNEL("ints[0] = get_sub_group_id();"), NULL},
    {"", "", "kernel void k(global double *x, global int *i) { x[0] = 1.0; atom_inc(i); }", NULL},
    {"", "", "#ifdef cl_amd_fp64\n" ENABLE("cl_amd_fp64") "#endif\n" KERNEL("double d = 1;"), CL11},
    {"", "", "_Pragma(\"OPENCL EXTENSION cl_khr_fp64 : enable\")\n" KERNEL("double d = 1;"), CL11},
    {"", "", KERNEL("out[0] = 0.5 * sqrt(2.0) * M_PI * out[1];"), CL11},
    {"", "", "kernel void k(global half4 *h, global float4 *out) { out[0] = vload_half4(0, (global half *)(h + 1)); }", NULL},

    {"vector-literal", "`(float4)(...)`", VECTORS("float4 v = (1, 2, 3, 4);\nout[0] = v;"), NULL},
    {"vector-literal", "", VECTORS("out[0] += (x, x + 1, sin(x), 0);"), NULL},
    {"vector-literal", "`(int2)(...)`", VECTORS("int2 at = (get_global_id(0), get_global_id(1));"), NULL},
    {"vector-literal", "", "float3 up(void) { return (0.0f, 1.0f, 0.0f); }", NULL},
    {"vector-literal", "", "void f(float2 v) {}\n" VECTORS("f((x, 1.0f));"), NULL},
    {"vector-literal", "", "constant float2 axes[2] = {(1.0f, 0.0f), (float2)(0, 1)};\n" VECTORS("out[0].xy = axes[0];"), NULL},
    {"vector-literal", "", VECTORS("out[0] = out[1] * (x, x, x, 1.0f);"), NULL},
    {"vector-literal", "", VECTORS("out[0] = 2.0f * normalize((x, x, x, 1.0f));"), NULL},
    {"vector-literal", "", VECTORS("out[0].x = dot(out[1], (x, x, x, 1.0f));"), NULL},
    {"vector-literal", "`(float2)(...)`", VECTORS("out[0].x = length((x, 1.0f));"), NULL},
    {"vector-literal", "", VECTORS("out[0] = (float4)((1, 2, 3, 4));"), NULL},
    {"vector-literal", "", VECTORS("out[0] = (float)(1, 2, 3, 4);"), NULL},
    {"vector-literal", "", VECTORS("out[0] = (pair, pair);"), NULL},
    {"vector-literal", "", VECTORS("out[0] = (out[1].xyz, 1.0f);"), NULL},
    {"vector-literal", "only the first", VECTORS("out[0] = 1, 2, 3, 4;"), NULL},
    {"vector-literal", "in this macro", "#define RED (1.0f, 0.0f, 0.0f, 1.0f)\n" VECTORS("out[0] = RED;\nout[1] = RED;"), NULL},
    {"vector-literal", "comma", "kernel void k(read_only image2d_t i, sampler_t s, int x, global float4 *out) {\n"
     "out[0] = read_imagef(i, s, (x, x)); }", NULL},
    {"vector-literal", "expected 4 elements, have 3", VECTORS("out[0] = (float4)(pair, x);"), NULL},
    {"vector-literal", "have 6", VECTORS("out[0] = (float4)(out[1], pair);"), NULL},
    {"vector-literal", "is given 2", VECTORS("out[0] = (float4)(pair);"), NULL},
    {"vector-literal vector-literal", "", "constant float4 unused[2] = {(1.0f, 2.0f, 3.0f, 4.0f),\n(0, 0, 0, 1)};", NULL},
    {"vector-literal", "macro", "#define UP (0.0f, 1.0f, 0.0f)\nconstant float3 up = UP;\n"
     VECTORS("out[0].xyz = up;"), NULL},
    {"vector-literal", "more values", VECTORS("out[0] = (float4)(1, 2, 3, 4, 5);"), NULL},
    {"vector-literal", "", VECTORS("float4 v = {1, 2};\nout[0] = v;"), NULL},
    {"vector-literal", "`(float4)(...)`", VECTORS("float4 v = float4(1, 2, 3, 4);\nout[0] = v;"), NULL},
    {"", "", VECTORS("out[0] = (x += 1, x);\nout[1] = (float4)(x);\nfor (int i = 0; i < 2; i++, out++) *out = i;"), NULL},

    {"work-item-dimension", "always gives 1", KERNEL("ints[0] = get_num_groups(3);"), NULL},
    {"work-item-dimension", "dimension -1", KERNEL("ints[0] = get_local_id(-1);"), NULL},
    {"work-item-dimension", "in this macro", "#define Z get_group_id(2 + 1)\n" KERNEL("ints[Z] = Z;\nout[Z] = 0;"), NULL},
    {"work-item-dimension", "", "constant uint z = 3;\n" KERNEL("ints[0] = get_global_offset(z);"), NULL},
    {"work-item-dimension", "", KERNEL("int y = 2, z = y + 1;\nints[0] = get_global_id(z);"), NULL},
    {"work-item-dimension", "", KERNEL("int d;\nfor (d = 1; d < 4; ++d) ints[d] = get_global_size(d);"), NULL},
    {"", "", KERNEL("for (int d = 0; d < 9; d++) { ints[d] = get_global_size(d); d += 8; }"), NULL},
    {"work-item-dimension", "call of 'id'", "int id(int axis) { return get_global_id(axis); }\n"
     "int next(int axis) { return id(axis + 1); }\n" KERNEL("ints[next(0)] = next(2);"), NULL},
    {"work-item-dimension", "", KERNEL("for (int d = 1; d <= 3; d++) n *= get_local_size(d);"), NULL},
    {"", "", KERNEL("for (int d = 0; d < 3; d++) n *= get_local_size(d);\nints[0] = get_global_id(n);"), NULL},
    {"", "", KERNEL("for (uint d = 0; d < get_work_dim(); d++) n *= get_local_size(d);"), NULL},
    {"", "", KERNEL("for (int d = 0; d < 4; d++) if (d < get_work_dim()) n *= get_local_size(d);"), NULL},
    {"", "", KERNEL("int d = 3;\nd--;\nints[0] = get_global_id(d);"), NULL},
    {"", "", "int a(int d) { return d < 3 ? get_global_id(d) : 0; }\n"
     "int b(int d) { if (d > 2) return 0; return get_global_id(d); }\n"
     "int c(int d) { switch (d) { case 0: return get_global_id(d); default: return d < 3 && get_local_id(d); } }\n"
     KERNEL("ints[0] = a(3) + b(3) + c(3);"), NULL},

    {"compile-error", "pass -DREAL=... -DTILE=... -DSCALE=...", "kernel void k(global REAL *x) {\n"
     "local float tile[TILE][TILE];\nREAL a = x[0];\nx[1] = SCALE(a) + tile[0][0]; }", NULL},
    {"compile-error", "'GLOBAL_AS'", "kernel void k(GLOBAL_AS float *x) { x[0] = 1; }", NULL},
    {"compile-error", "-DRESTRICT=", "kernel void k(global float *RESTRICT x) { x[0] = 1; }", NULL},
    {"compile-error", "-Dreal=", KERNEL("real x = 1;\nout[0] = x;"), NULL},
    {"compile-error", "-DN=", "#ifndef N\n#error define N\n#endif\n" KERNEL("out[N] = 1;"), NULL},
    {"compile-error", "#error no double", "#error no double\n" KERNEL(""), NULL},
    {"compile-error", "'local' is a keyword", KERNEL("int local = n;\nout[local] = 1;"), NULL},
    {"compile-error", "'half' is a keyword", KERNEL("float half = 0.5f;\nout[0] = half;"), NULL},
    {"compile-error", "-I", "#include \"absent.h\"\n" KERNEL("out[0] = helper(WIDTH);"), NULL},
    {"compile-error", "calls this type 'uint'", KERNEL("uint32_t x = 1;\nuint32_t y = x;\nints[0] = y;"), NULL},
    {"compile-error", "also here", KERNEL("ints[index] = 1;\nout[index] = 1;"), NULL},
    {"compile-error", "did you mean 'twice'", TWICE KERNEL("out[0] = twise(1);"), NULL},
    {"compile-error", "too late", KERNEL("out[0] = twice(1);") TWICE, NULL},
    {"compile-error", "not declared", KERNEL("for (int time = 0; time < n; time++) {}\nout[0] = time;"), NULL},
    {"compile-error", "with zero", KERNEL("out[0] = out[1] ? 1 : 2;"), NULL},
    {"compile-error", "convert_TYPE", VECTORS("int4 i = out[0];"), NULL},
    {"compile-error", "convert_TYPE", VECTORS("int4 i = (int4)out[0];"), NULL},
    {"compile-error", "2.0f", VECTORS("out[0] *= 2.0;"), NULL},
    {"compile-error", "lanes that", VECTORS("pair.z = 1;"), NULL},
    {"compile-error", "one type", KERNEL("ints[0] = max(n, 1u);"), NULL},
    {"compile-error", "atomic_cmpxchg", KERNEL("atomic_add(out, 1.0f);"), NULL},
    {"compile-error", "write_only", "kernel void k(read_only image2d_t i) { write_imagef(i, (int2)0, (float4)0); }", NULL},
    {"compile-error", "remove the specifier", KERNEL("register int i = 0;"), NULL},
    {"compile-error", "remove `static`", KERNEL("static int i = 0;"), CL12},
    {"compile-error", "integer to pointer", KERNEL("global int *p = n;"), NULL},
    {"compile-error", "should not return", KERNEL("return 1;"), NULL},
    {"compile-error compile-error", "semicolon", KERNEL("int a = 1\nout[0] = 1;\nout[1] = 2\nout[2] = 3;"), NULL},
    {"compile-error", "", "void f(int n) { if (n) {\n}\n" TWICE KERNEL("local int t;\nout[0] = twice(1);"), NULL},

    {"compiler-warning", "a < b && b < c", KERNEL("if (0 < n <= 5) out[0] = 1;"), NULL},
    {"compiler-warning", "`==`", KERNEL("if (n = 1) out[0] = 1;"), NULL},
    {"compiler-warning", "parentheses", KERNEL("if (n & 1 == 0) out[0] = 1;"), NULL},
    {"compiler-warning", "braces", KERNEL("  if (n)\n    out[0] = 1;\n    out[1] = 1;"), NULL},
    {"compiler-warning", "semicolon", KERNEL("if (n);\nout[0] = 1;"), NULL},
    {"compiler-warning", "of its own", KERNEL("ints[0] = n++ + n++;"), NULL},
    {"compiler-warning", "every path", "int f(int n) { if (n) return 1; }", NULL},
    {"compiler-warning", "assign the result", KERNEL("clamp(out[0], 0.0f, 1.0f);"), NULL},
    {"compiler-warning", "comma", KERNEL("out[n, 1] = 0;"), NULL},
    {"compiler-warning", "same type", KERNEL("global int *p = out;"), NULL},
    {"compiler-warning", "zero", KERNEL("ints[0] = n / 0;"), NULL},
    {"compiler-warning", "checked as 2.0", KERNEL("ints[0] = work_group_reduce_add(n);"), NULL},
    {"", "", VECTORS("printf(\"%v4hlf %.2f\\n\", out[0], x);"), NULL},
    {"", "", ENABLE("cl_amd_printf") KERNEL("int unused, unset;\nints[0] = n && unset || n << n + 1;"), NULL},
};
// clang-format on

static bool is_language_rule(const RuleEntry *entry, const void *data G_GNUC_UNUSED) {
    return g_str_equal(entry->group, "language");
}

static void describe(const Finding *finding, GString *text) {
    g_string_append_printf(text, "%u: %s [%s]\n", finding->position.line, finding->message, finding->rule);
    for (unsigned i = 0; i < finding->related->len; i++) {
        const Related *related = &g_array_index(finding->related, Related, i);
        g_string_append_printf(text, "  %u: %s\n", related->position.line, related->message);
    }
    if (finding->help)
        g_string_append_printf(text, "  %s\n", finding->help);
}

static bool holds(const Case *row) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Report) report = report_new();
    const Source *source = source_from_text(arena, "case.cl", row->source, strlen(row->source));
    const FrontendOptions options = {.flags = (const char *[]){row->flag, NULL}};
    const Unit *unit = frontend_load(arena, source, LANGUAGE_OPENCL, &options, NULL);
    assert_non_null(unit);
    rules_check_kernels(arena, unit, &(RuleFilter){.wants = is_language_rule}, report);

    g_autoptr(GString) rules = g_string_new("");
    g_autoptr(GString) text = g_string_new("");
    for (unsigned i = 0; i < report->findings->len; i++) {
        const Finding *finding = report->findings->pdata[i];
        g_string_append_printf(rules, "%s%s", i ? " " : "", finding->rule);
        describe(finding, text);
    }
    if (g_str_equal(rules->str, row->rules) && strstr(text->str, row->says))
        return true;
    print_error("%s\nshould draw [%s] and say \"%s\", but drew:\n%s\n", row->source, row->rules, row->says,
                text->str);
    return false;
}

static void test_each_fault_draws_its_own_rule_once(void **state G_GNUC_UNUSED) {
    unsigned failures = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        failures += !holds(&cases[i]);
    assert_int_equal(failures, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_each_fault_draws_its_own_rule_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
