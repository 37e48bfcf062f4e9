"""Whole programs in the manners of public benchmarks, courses and SDK samples.

Each is correct as it stands. `@` marks an argument's index, which is then made wrong: past the kernel's last
parameter, or the same as its neighbour's.
"""

import pytest

KERNEL = """// Scales a vector.
__kernel void scale(__global float *x,
                    __global float *y, int n) {
    int i = get_global_id(0);
    if (i < n) y[i] = 2 * x[i];
}
"""
# With a namesake that takes more, only a host whose source is traced can be found wrong.
NAMESAKE = "kernel void scale(global float *x, int m, int n, int a, int b, int c, int d) {}\n"
HEADERS = """#include <CL/cl.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
"""
SHARED = "extern cl_context context; extern cl_command_queue queue; extern cl_mem x, y;\n"


def launch(kernel):
    return f"""{{ int n = 64; size_t global = 64;
clSetKernelArg({kernel}, 0, sizeof(cl_mem), &x);
clSetKernelArg({kernel}, @, sizeof(cl_mem), &y);
clSetKernelArg({kernel}, 2, sizeof(int), &n);
clEnqueueNDRangeKernel(queue, {kernel}, 1, NULL, &global, NULL, 0, NULL, NULL); }}
"""


def build(source="source", length="NULL"):
    return f"""cl_program program =
    clCreateProgramWithSource(context, 1, (const char **)&{source}, {length}, NULL);
clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
"""


def main(body, before=""):
    return f"{HEADERS}{SHARED}{before}\nint main(int argc, char **argv) {{\n{body}\nreturn 0;\n}}\n"


def reader(code, before="", length="NULL"):
    body = code + build(length=length) + 'cl_kernel k = clCreateKernel(program, "scale", NULL);' + launch("k")
    return {"main.c": main(body, before), "other/scale.cl": NAMESAKE}


LITERAL = 'const char *source = "' + KERNEL.replace("\n", "\\n") + '";\n'
MAKE = 'clCreateKernel(program, "scale", NULL)'
OPEN = 'FILE *f = fopen("scale.cl", "r"); if (!f) exit(1);\n'
STATE = "#include <CL/cl.h>\nstruct filter { int width; cl_kernel scale; };\n"

PROJECTS = {
    "fgets": reader(
        OPEN + "char line[256], *source = calloc(4096, 1);"
        "while (fgets(line, sizeof line, f))"
        " strcat(source, line);"
    ),
    "getc": reader(
        OPEN + "char source_text[4096], *source = source_text; int c, i = 0;"
        "while ((c = getc(f)) != EOF) source[i++] = c; source[i] = 0;"
    ),
    "getline": reader(
        OPEN + "char *line = NULL, *source = calloc(4096, 1); size_t room = 0;"
        "while (getline(&line, &room, f) != -1) strcat(source, line);"
    ),
    "feof": reader(
        OPEN + "char *source = malloc(4096); size_t size = 0;"
        "while (!feof(f)) size += fread(source + size, 1, 16, f);",
        length="&size",
    ),
    "zeroed room": reader(OPEN + "char *source = calloc(4096, 1); fread(source, 1, 4096, f);"),
    "mmap": reader(
        'int fd = open("scale.cl", O_RDONLY); if (fd < 0) return 1; struct stat s; fstat(fd, &s);'
        "char *source = mmap(0, s.st_size, PROT_READ, MAP_PRIVATE, fd, 0);"
        "if (source == MAP_FAILED) return 1;"
    ),
    "sdk": reader(
        "size_t size; char *source ="
        ' oclLoadProgSource(shrFindFilePath("scale.cl", argv[0]), "// Hi\\n", &size);',
        "char *shrFindFilePath(const char *, const char *);"
        "char *oclLoadProgSource(char *, char *, size_t *);",
        length="&size",
    ),
    "path from vsnprintf": reader(
        'FILE *f = open_at("%s/%s.cl", getenv("DIR"), "scale");'
        "char *source = calloc(4096, 1); fread(source, 1, 4095, f);",
        "FILE *open_at(const char *format, ...) { char path[99]; va_list ap; va_start(ap, format);"
        'vsnprintf(path, sizeof path, format, ap); va_end(ap); return fopen(path, "r"); }',
    ),
    "reader in another file": reader('char *source = slurp("scale.cl");', "char *slurp(const char *);")
    | {
        "util.c": HEADERS + "static size_t most = 4095;\nchar *slurp(const char *path)\n{\n"
        'char *text = calloc(most + 1, 1); fread(text, 1, most, fopen(path, "r")); return text; }\n'
    },
    "string in another file": reader("", "extern const char *source;") | {"text.c": LITERAL},
    "globals set in another file": {
        "main.c": main("if (argc > 1) set_up();" + launch("k"), "extern cl_kernel k; void set_up(void);"),
        "setup.c": f"{HEADERS}{SHARED}cl_kernel k;\n"
        f"void set_up(void)\n{{\n{LITERAL}{build()}k = {MAKE}; }}\n",
    },
    "a kernel for each device": {
        "main.c": main(
            f"{LITERAL}{build()} cl_kernel *ks = malloc(argc * sizeof *ks);"
            f"for (int i = 0; i < argc; i++) ks[i] = {MAKE};"
            "for (int i = 0; i < argc; i++)" + launch("ks[i]")
        )
    },
    "a program for each device": {
        "scale.cl": "",
        "main.c": main(
            f"{LITERAL} cl_program ps[8]; cl_kernel ks[8]; for (int i = 0; i < argc; i++) {{"
            "ps[i] = clCreateProgramWithSource(context, 1, &source, NULL, NULL);"
            "clBuildProgram(ps[i], 0, NULL, NULL, NULL, NULL);"
            'ks[i] = clCreateKernel(ps[i], "scale", NULL); }'
            "for (int i = 0; i < argc; i++)" + launch("ks[i]")
        ),
    },
    "callback": {
        "main.c": main(
            f"{LITERAL}{build()} k = {MAKE}; on_idle(draw);",
            f"void on_idle(void (*)(void)); static cl_kernel k; static void draw(void) {launch('k')}",
        )
    },
    "table of functions": {
        "main.c": main(
            f"{LITERAL}{build()} steps[0].run({MAKE});",
            f"static void run(cl_kernel k) {launch('k')}"
            f" static struct {{ void (*run)(cl_kernel); }} steps[] = {{{{run}}}};",
        )
    },
    "library in two files": {
        "filter.h": STATE,
        "main.c": f'#include "filter.h"\n{SHARED}void filter_run(struct filter *f) {launch("f->scale")}',
        "create.c": f'#include "filter.h"\n{SHARED}void filter_init(struct filter *f) {{'
        f"\n{LITERAL}{build()}f->scale = {MAKE}; }}",
    },
    "caller in another file": {
        "main.c": f"{HEADERS}{SHARED}void run_scale(cl_kernel k)\n{launch('k')}",
        "driver.c": main(f"{LITERAL}{build()} run_scale({MAKE});", "void run_scale(cl_kernel);"),
    },
    "kernel from a helper out of sight": {
        "main.c": main(
            'cl_kernel k; load(&k, "scale.cl", "scale", "-w");' + launch("k"),
            "int load(cl_kernel *, const char *, const char *, const char *);",
        )
    },
    "missing headers": {
        "main.c": '#include "stdafx.h"\n#include <oclUtils.h>\n'
        + SHARED
        + f"int main(int argc, char **argv) {{ Timer timer; start_timer(&timer, TIMER_ALL);"
        f"\n{LITERAL}{build()}"
        f"cl_kernel k = {MAKE}; CHECK(k != NULL, SDK_TRUE);\n{launch('k')} }}"
    },
}


def rules_found(clcheck, files, index):
    clcheck.write(".clcheck.yaml", "")
    for name, text in ({"scale.cl": KERNEL} | files).items():
        clcheck.write(name, text.replace("@", str(index)))
    report = clcheck.json("check", "--select", "host", "--ignore", "unchecked-error,resource-leak", "main.c")
    assert not report["failures"]
    return {finding["rule"] for finding in report["findings"]}


@pytest.mark.parametrize("name", PROJECTS)
def test_a_wrong_index_is_found_and_a_right_one_is_not(clcheck, name):
    assert rules_found(clcheck, PROJECTS[name], 1) == set()
    index, rule = (3, "arg-index") if NAMESAKE in PROJECTS[name].values() else (0, "arg-unset")
    assert rule in rules_found(clcheck, PROJECTS[name], index)


@pytest.mark.parametrize(("count", "expected"), [("int", set()), ("size_t", {"arg-size"})])
def test_arguments_are_followed_through_a_variadic_helper(clcheck, count, expected):
    helper = """static void set_all(cl_kernel k, int count, ...) { va_list ap; va_start(ap, count);
    for (int i = 0; i < count; i++) {
        size_t size = va_arg(ap, size_t); clSetKernelArg(k, i, size, va_arg(ap, void *));
    }
    va_end(ap); }"""
    body = f"{LITERAL}{build()} {count} n = 1; set_all({MAKE}, 3, sizeof x, &x, sizeof y, &y, sizeof n, &n);"
    assert rules_found(clcheck, {"main.c": main(body, helper)}, 0) == expected


@pytest.mark.parametrize(("guard", "expected"), [("if (i == 0)", set()), ("", {"use-after-release"})])
def test_a_pass_of_a_loop_follows_the_one_before(clcheck, guard, expected):
    body = f"""cl_mem m = clCreateBuffer(context, CL_MEM_READ_WRITE, 4, NULL, NULL);
    for (int i = 0; i < argc; i++) {guard} {{
        clEnqueueWriteBuffer(queue, m, CL_TRUE, 0, 4, &i, 0, NULL, NULL);
        clReleaseMemObject(m);
    }}"""
    assert rules_found(clcheck, {"main.c": main(body)}, 0) == expected
