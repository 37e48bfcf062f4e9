"""The styles in which C hosts make kernels and set their arguments.

In a case, COUNT is the host's type for the kernel's `int n`. As `size_t`, each line that ends in `//!` must
draw arg-size and no other line may. As `cl_int`, none may.
"""

import pytest

KERNEL = "kernel void fill(int n, global int *out) { out[get_global_id(0)] = n; }\n"
WIDE_KERNEL = KERNEL.replace("int n", "long n")
REAL_KERNEL = """#ifdef WIDE
typedef long count;
#else
typedef int count;
#endif
kernel void fill(count n, global int *out, int last) { out[get_global_id(0)] = n + last; }
"""
PRELUDE = r"""#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#define SOURCE "kernel void fill(int n, global int *out) { out[0] = n; }"
#define WIDE_SOURCE "kernel void fill(long n, global int *out) { out[0] = n; }"
#define SET(k, i, v) clSetKernelArg(k, i, sizeof(v), &(v))
extern cl_context context;
extern int unknown(void);
extern cl_program load_elsewhere(void);
static cl_program build(const char *source, const char *options) {
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, options, NULL, NULL);
    return program;
}
static cl_kernel make(const char *source, const char *options) {
    return clCreateKernel(build(source, options), "fill", NULL);
}
static char *slurp(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    fseek(file, 0, SEEK_END);
    long size = ftell(file);
    rewind(file);
    char *text = calloc(size + 1, 1);
    if (fread(text, size, 1, file) != 1) abort();
    return text;
}
"""


def main(body, before=""):
    return f"{before}\nint main(int argc, char **argv) {{\nCOUNT n = 1;\n{body}\n}}\n"


FOUND = {
    "variable": main("cl_kernel k = make(SOURCE, NULL);\nSET(k, 0, n); //!"),
    "array of strings": main(r"""const char *lines[] = {"kernel void fill(", "int n) {}junk"};
        size_t lengths[] = {0, 9};
        cl_program p = clCreateProgramWithSource(context, 2, lines, lengths, NULL);
        clBuildProgram(p, 0, NULL, NULL, NULL, NULL);
        SET(clCreateKernel(p, "fill", NULL), 0, n); //!"""),
    "character codes": main(
        "SET(make(embedded, NULL), 0, n); //!",
        f"static const char embedded[] = {{{', '.join(str(ord(c)) for c in KERNEL)}, 0}};",
    ),
    "built string": main(r"""char text[200], name[20];
        int at = snprintf(text, sizeof text, "kernel void k%02d(%s n", 7, "int");
        strcpy(text + at, ")");
        strcat(text, " {}");
        sprintf(name, "k0%zu", strlen("seven.."));
        SET(clCreateKernel(build(text, NULL), name, NULL), 0, n); //!"""),
    "formatted option": main(r"""char options[40];
        sprintf(options, "-w -D T=%s -DN=%d", sizeof(float) == 4 ? "int" : "long", 4);
        SET(make("kernel void fill(T n) { int a[N]; }", options), 0, n); //!"""),
    "option that is partly unknown": main(r"""char options[40];
        sprintf(options, "-DN=%d", argc);
        SET(make("kernel void fill(int n) { int a[N]; }", options), 0, n); //!"""),
    "heap struct": main(
        """struct app *app = calloc(1, sizeof *app);
        app->kernel = make(SOURCE, NULL);
        for (int i = 0; i < argc; i++) app->data[i] = i;
        struct app copy = *app;
        SET(copy.kernel, 0, n); //!""",
        "struct app { int data[8]; cl_kernel kernel; };",
    ),
    "struct returned by value": main(
        "SET(start().kernel, 0, n); //!",
        """struct app { int id; cl_kernel kernel; };
        static struct app start(void) { return (struct app){.kernel = make(SOURCE, NULL)}; }""",
    ),
    "table of kernels": main("""const char *sources[] = {WIDE_SOURCE, SOURCE};
        cl_kernel kernels[2];
        for (int i = 0; i < 2; i++) kernels[i] = make(sources[i], NULL);
        cl_long wide = 1;
        SET(kernels[0], 0, wide);
        SET(kernels[1], 0, n); //!"""),
    "counter": main("""cl_kernel k = make("kernel void fill(long a, int b, int c) {}", NULL);
        cl_uint i = 0; cl_long a = 0; cl_int c = 0;
        SET(k, i++, a);
        SET(k, i++, n); //!
        SET(k, i++, c);"""),
    "helper with its own counter": main(
        """struct args args = {make(SOURCE, NULL)};
        push(&args, sizeof n, &n); //!""",
        """struct args { cl_kernel k; int next; };
        static void push(struct args *a, size_t s, void *v) { clSetKernelArg(a->k, a->next++, s, v); }""",
    ),
    "typed helper": main(
        "set_count(make(SOURCE, NULL), 0, 5); //!",
        "static void set_count(cl_kernel k, int i, COUNT v) { SET(k, i, v); }",
    ),
    "function pointer": main(
        "void (*run)(cl_kernel) = bind;\nrun(make(SOURCE, NULL));",
        "static void bind(cl_kernel k) {\nCOUNT n = 0;\nSET(k, 0, n); //!\n}",
    ),
    "made under a condition": main(
        """if (start(argc) != 0) return 1;
        SET(kernel, 0, n); //!""",
        """static cl_kernel kernel;
        static int start(int argc) { if (argc < 2) return -1; kernel = make(SOURCE, NULL); return 0; }""",
    ),
    "goto, switch and assert": main("""cl_kernel k = NULL;
        int index = 1;
        assert(argc > 0);
        if (unknown()) goto out;
        switch (index) { case 0: abort(); case 1: index = 2; case 2: index -= 2; break; default: index = 9; }
        k = make(SOURCE, NULL);
        goto set;
        index = 1;
        set: SET(k, index, n); //!
        out: return 0;"""),
    "once in a long loop": main("""cl_kernel k = make(SOURCE, NULL);
        for (long step = 0; step < 1000000000; step++)
            SET(k, 0, n); //!"""),
    "after heavy work": main("""static float a[512][512];
        cl_kernel k = make(SOURCE, NULL);
        for (int r = 0; r < 99; r++) for (int i = 0; i < 512; i++) for (int j = 0; j < 512; j++)
            for (int m = 0; m < 512; m++) a[i][j] += a[i][m] > 0 ? a[m][j] : r;
        do { SET(k, 0, n); //!
        } while (unknown());"""),
    "recursion": main(
        "cl_kernel k = make(SOURCE, NULL);\nfib(40);\nSET(k, 0, n); //!",
        "static int fib(int i) { return i < 2 ? i : fib(i - 1) + fib(i - 2); }",
    ),
    "library with a global": """static cl_kernel kernel;
        void lib_init(void) { kernel = make(SOURCE, NULL); }
        void lib_run(COUNT n) {
            SET(kernel, 0, n); //!
        }""",
    "library with fields": """struct state { cl_kernel narrow, wide; };
        struct module { struct state *state; };
        static void make_into(cl_kernel *out, const char *source) { *out = make(source, NULL); }
        void lib_init(struct module *m) {
            make_into(&m->state->narrow, SOURCE);
            make_into(&m->state->wide, WIDE_SOURCE);
        }
        void lib_run(struct module *m, COUNT n, cl_long wide) {
            SET(m->state->wide, 0, wide);
            SET(m->state->narrow, 0, n); //!
        }""",
    "string built in another file": main(
        'SET(clCreateKernel(build_elsewhere(SOURCE), "fill", NULL), 0, n); //!',
        "cl_program build_elsewhere(const char *);",
    ),
    "missing header": '#include "stdafx.h"\n'
    + main("log_line(LOG_INFO);\ncl_kernel k = make(SOURCE, NULL);\nSET(k, 0, n); //!"),
}

# A second kernel of the same name is there, so that only reading the right file can tell.
READERS = {
    "fread": 'char *text = slurp("kernels/fill.cl");',
    "unknown folder": """char path[99];
        snprintf(path, sizeof path, "%s/kernels/fill.cl", argv[1]);
        char *text = slurp(path);""",
    "large buffer": """char *text = malloc(1 << 20);
        text[fread(text, 1, 1 << 20, fopen("./kernels/fill.cl", "r"))] = 0;""",
    "descriptor": """int fd = open("kernels/fill.cl", O_RDONLY);
        struct stat status;
        if (fd < 0 || fstat(fd, &status)) return 1;
        char *text = malloc(status.st_size + 1);
        read(fd, text, status.st_size);
        text[status.st_size] = 0;""",
}

# These are right, or may be, with COUNT as size_t.
QUIET = {
    "either source": main("""cl_kernel k = make(argc > 1 ? WIDE_SOURCE : SOURCE, NULL);
        if (argc > 1) SET(k, 0, n);"""),
    "either kernel": main("""cl_kernel k = make(SOURCE, NULL);
        if (argc > 1) k = make(WIDE_SOURCE, NULL);
        if (argc > 1) SET(k, 0, n);"""),
    "either build": main("""const char *text = slurp("real.cl");
        cl_program p = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
        if (argc > 1) clBuildProgram(p, 0, NULL, "-DWIDE", NULL, NULL);
        else clBuildProgram(p, 0, NULL, "", NULL, NULL);
        if (argc > 1) SET(clCreateKernel(p, "fill", NULL), 0, n);"""),
    "option under a condition": main("""char options[20] = "-w";
        if (argc > 1) strcat(options, " -DWIDE");
        if (argc > 1) SET(make(slurp("real.cl"), options), 0, n);"""),
    "options that may be null": main("""const char *options = NULL;
        if (argc > 1) options = "-DWIDE";
        cl_int narrow = 0;
        if (argc <= 1) SET(make(slurp("real.cl"), options), 0, narrow);"""),
    "unknown options": main('SET(make(slurp("real.cl"), argv[1]), 0, n);'),
    "untraced program": main('SET(clCreateKernel(load_elsewhere(), "fill", NULL), 0, n);'),
    "type chosen by the device": main(r"""cl_int narrow = 0;
        cl_kernel k = make("#ifdef cl_khr_fp64\n#define T long\n#else\n#define T int\n#endif\n"
                           "kernel void fill(T n) {}", NULL);
        if (unknown()) SET(k, 0, n); else SET(k, 0, narrow);"""),
    "index under a condition": main("""cl_kernel k = make("kernel void fill(int a, long b) {}", NULL);
        int i = 0;
        if (unknown()) i++;
        SET(k, i, n);"""),
    "loop of unknown length": main("""cl_kernel k = make("kernel void fill(long a, int b) {}", NULL);
        for (int i = 0; i < argc; i++) SET(k, i, n);"""),
    "changed out of sight": main(
        "cl_kernel k = make(SOURCE, NULL);\nreplace(&k);\nSET(k, 0, n);", "void replace(cl_kernel *);"
    ),
    "changed through either pointer": main("""cl_kernel k = make("kernel void fill(int a, long b) {}", NULL);
        int i = 0, j = 0;
        *(argc ? &i : &j) = 1;
        SET(k, i, n);"""),
    "global set out of sight": main(
        "configure();\ncl_kernel k = make(is_wide ? WIDE_SOURCE : SOURCE, NULL);\n"
        "if (argc > 1) SET(k, 0, n);",
        "int is_wide = 0;\nvoid configure(void);",
    ),
    "branch that is never taken": main("if (sizeof n == 4) SET(make(SOURCE, NULL), 0, n);"),
    "local memory and a null buffer": main("""
        cl_kernel k = make("kernel void fill(local int *a, global int *b) {}", NULL);
        clSetKernelArg(k, 0, 400, NULL);
        clSetKernelArg(k, 1, sizeof(cl_mem), NULL);"""),
    "vectors and structs": main("""
        cl_kernel k = make("typedef struct { char c; int i; } S; kernel void fill(float3 v, S s) {}", NULL);
        struct { float x, y, z, w; } v;
        struct { cl_char c; cl_int i; } s;
        clSetKernelArg(k, 0, sizeof(cl_float3), &v.x);
        SET(k, 1, s);"""),
    "step that does not compile": main("""cl_kernel k = make("kernel void fill(int a, long b) {}", NULL);
        int i = 0;
        SET(k, i++, undeclared);
        SET(k, i++, n);"""),
    "assignment that does not compile": main("""cl_kernel k = make(SOURCE, NULL);
        Setup setup = start();
        k = clCreateKernel(setup.program, "other", NULL);
        SET(k, 0, n);"""),
    "type from a missing header": '#include "types.h"\ntypedef index_t wide;\n'
    + main("""wide w = 0;
        SET(make(WIDE_SOURCE, NULL), 0, w);
        clSetKernelArg(make(WIDE_SOURCE, NULL), 0, sizeof(wide), &n);"""),
    "library whose field holds either": """struct job { cl_kernel kernel; };
        void narrow_job(struct job *job) { job->kernel = make(SOURCE, NULL); }
        void wide_job(struct job *job) { job->kernel = make(WIDE_SOURCE, NULL); }
        void run(struct job *job, COUNT n) { SET(job->kernel, 0, n); }""",
}


def findings(clcheck, code, count):
    clcheck.write("host.c", PRELUDE + code.replace("COUNT", count))
    report = clcheck.json("host.c", "--select", "arg-size", "--ignore", "not-checked")
    assert not report["failures"]
    return report["findings"]


def check_pair(clcheck, code):
    marked = [number for number, line in enumerate((PRELUDE + code).splitlines(), 1) if line.endswith("//!")]
    assert marked
    found = findings(clcheck, code, "size_t")
    assert [finding["line"] for finding in found] == marked
    assert findings(clcheck, code, "cl_int") == []
    return found[0]


@pytest.mark.parametrize("style", FOUND)
def test_wrong_size_is_found(clcheck, style):
    check_pair(clcheck, FOUND[style])


@pytest.mark.parametrize("style", READERS)
def test_kernel_is_read_from_its_file(clcheck, style):
    clcheck.write("kernels/fill.cl", "// Fills a buffer.\n" + KERNEL)
    clcheck.write("other/fill.cl", WIDE_KERNEL)
    finding = check_pair(clcheck, main(READERS[style] + "\nSET(make(text, NULL), 0, n); //!"))
    assert ("kernels/fill.cl", 2) in [(note["file"], note["line"]) for note in finding["related"]]


@pytest.mark.parametrize("style", QUIET)
def test_unknown_means_quiet(clcheck, style):
    clcheck.write("real.cl", REAL_KERNEL)
    assert findings(clcheck, QUIET[style], "size_t") == []


def test_untraced_kernel_must_be_wrong_for_every_namesake(clcheck):
    code = main('SET(clCreateKernel(load_elsewhere(), "fill", NULL), 0, n); //!')
    clcheck.write("a.cl", KERNEL)
    clcheck.write("b.cl", KERNEL.replace("int n", "float n"))
    check_pair(clcheck, code)
    clcheck.write("c.cl", WIDE_KERNEL)
    assert findings(clcheck, code, "size_t") == []


def test_plainly_typed_parameter_is_checked_whatever_the_options(clcheck):
    clcheck.write("real.cl", REAL_KERNEL)
    check_pair(clcheck, main('SET(make(slurp("real.cl"), argv[1]), 2, n); //!'))


def test_parameter_after_a_conditional_one_is_not_trusted(clcheck):
    clcheck.write("a.cl", "kernel void fill(\n#ifdef BIAS\nlong bias,\n#endif\nint n) {}\n")
    assert findings(clcheck, main('SET(make(slurp("a.cl"), argv[1]), 0, n);'), "size_t") == []


def test_variable_narrower_than_the_size_given(clcheck):
    code = main("clSetKernelArg(make(WIDE_SOURCE, NULL), 0, sizeof(cl_long), &n);")
    assert findings(clcheck, code, "cl_long") == []
    (finding,) = findings(clcheck, code, "cl_int")
    assert "a variable of 4 bytes" in finding["message"]


def test_files_outside_the_project_are_not_read(clcheck):
    clcheck.write("private.txt", KERNEL)
    code = PRELUDE + main('SET(make(slurp("../private.txt"), NULL), 0, n);').replace("COUNT", "size_t")
    clcheck.write("project/host.c", code)
    assert clcheck.json("project/host.c", "--select", "arg-size", "--ignore", "not-checked")["findings"] == []
    clcheck.write(".clcheck.yaml", "")
    assert (
        len(clcheck.json("project/host.c", "--select", "arg-size", "--ignore", "not-checked")["findings"])
        == 1
    )
