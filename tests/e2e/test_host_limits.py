"""Hosts that are hard on the interpreter. Each has a fault before the hard part, which must be found."""

import os

import pytest

C_HOST = r"""#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
extern cl_context context;
extern int unknown(void);
static cl_kernel make(const char *source, const char *options) {
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, options, NULL, NULL);
    return clCreateKernel(program, "fill", NULL);
}
static char *slurp(const char *path) {
    char *text = calloc(1L << 36, 1);
    fread(text, 1, 1L << 35, fopen(path, "r"));
    return text;
}
static const char fill[] = "kernel void fill(int n) {}";
static char text[1 << 30];
DEFINITIONS
int main(void) {
    clSetKernelArg(make(fill, NULL), 0, 8, text);
    BODY
}
"""
PYTHON_HOST = """import numpy as np, pyopencl as cl
ctx = cl.create_some_context()
cl.Program(ctx, "kernel void fill(int n) {}").build().fill.set_arg(0, np.int64(1))
"""
BUFFER_OF_NEW_SIZE = "static int n; clCreateBuffer(context, 0, ++n, NULL, NULL);"
NOT_SOURCES = ["/dev/zero", "pipe.cl", "folder.cl", "huge.cl"]


def c_host(body, definitions=""):
    return "host.c", C_HOST.replace("DEFINITIONS", definitions).replace("BODY", body)


def python_host(body):
    return "host.py", PYTHON_HOST + body + "\n"


def c_tree(leaf):
    """Does `leaf` a million times, with no loop."""
    helpers = "".join(f"void f{i + 1}(void) {{ f{i}(); f{i}(); }}\n" for i in range(20))
    return c_host('strcpy(text, "x"); f20();', f"void f0(void) {{ {leaf} }}\n{helpers}")


def python_tree(first, step):
    helpers = "".join(f"def f{i + 1}(x): return f{i}(f{i}(x))\n" for i in range(20))
    return python_host(f"def f0(x): return {step}\n{helpers}print(f20({first}))")


CUT_SHORT = {
    "helpers that each call two": c_tree(BUFFER_OF_NEW_SIZE),
    "many builds": c_tree('static int n; sprintf(text, "-DN=%d", n++); make(fill, text);'),
}
FINISHED = {
    "a Python string that doubles": python_tree("'x'", "x.replace('x', 'xx') + x"),
    "a tuple that doubles": python_tree("(ctx,)", "(*x, *x)"),
    "the same call a million times": c_tree("if (unknown()) clCreateBuffer(context, 0, 64, NULL, NULL);"),
    "a string that doubles": c_tree("strcat(text, text); strdup(text);"),
    "endless loops": c_host("for (;;) while (unknown()) for (long i = 0;; i++) text[i] = 1;"),
    "recursion": c_host(
        "odd(9);",
        "int even(int); int odd(int n) { return even(n); }\nint even(int n) { return odd(n) + even(n); }",
    ),
    "huge widths": c_host('sprintf(text, "%999999d%.99999f%2147483647s", 1, 1.0, ""); make(fill, text);'),
    "what is not a source": c_host("".join(f'make(slurp("{path}"), NULL);' for path in NOT_SOURCES)),
    "what is not a source, in Python": python_host(
        "\n".join(f"cl.Program(ctx, open('{path}').read()).build()" for path in NOT_SOURCES)
    ),
    "huge values": python_host(
        "print('x' * 10**10, 2 ** 10**9, [0] * 10**10, np.zeros((10**9,) * 3).nbytes)"
    ),
    "a class that is its own initializer": python_host("class A: pass\nA.__init__ = A\nA()"),
    "modules that are named like classes": python_host("import Event, str\nEvent.wait()\nstr.format(1)"),
    "an import cycle": python_host("import first"),
    "thousands of names": python_host("\n".join(f"b{i} = cl.Buffer(ctx, 1, 64)" for i in range(5000))),
}


@pytest.mark.parametrize("case", CUT_SHORT | FINISHED)
def test_a_hard_host_ends_and_says_whether_it_was_cut_short(clcheck, case):
    name, code = (CUT_SHORT | FINISHED)[case]
    clcheck.write(name, code)
    clcheck.write("first.py", "import second\nopen('ran', 'w')\n")
    clcheck.write("second.py", "import first, host\n")
    os.mkfifo(clcheck.folder / "pipe.cl")
    (clcheck.folder / "folder.cl").mkdir()
    os.truncate(clcheck.write("huge.cl", ""), 1 << 32)

    result = clcheck(name, "--select", "arg-size", "--format", "concise")
    assert result.returncode == 1 and result.stdout.count("[arg-size]") == 1, result.stderr
    assert ("a part of this host is not checked" in result.stdout) == (case in CUT_SHORT)
    assert not (clcheck.folder / "ran").exists()


def test_launches_that_were_not_reached_may_be_faulty(clcheck):
    kernel = "kernel void fill(local int *a) { a[get_local_id(0)] = 1; a[0] += a[1]; }"
    launch = f"""size_t one = 1;
        cl_kernel k = make("{kernel}", NULL);
        clSetKernelArg(k, 0, 8, NULL);
        clEnqueueNDRangeKernel(NULL, k, 1, NULL, &one, &one, 0, NULL, NULL);"""
    name, code = c_tree(BUFFER_OF_NEW_SIZE)
    for rest, verdicts in ("", {"safe"}), ("f20();", {"safe", "faulty"}):
        clcheck.write(name, code.replace('strcpy(text, "x"); f20();', launch + rest))
        assert {kernel["verdict"] for kernel in clcheck.json(name)["kernels"]} == verdicts
