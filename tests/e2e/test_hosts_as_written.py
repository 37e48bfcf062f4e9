"""C and C++ hosts with no set-up: behind macros, without their headers, and in headers."""

import json

import pytest

KERNEL = "kernel void gain(global float *a, int n) { int i = get_global_id(0); if (i < n) a[i] *= 2; }\n"
API = "#include <CL/cl.h>\n"
IGNORE = ("--ignore", "unchecked-error,resource-leak")


def body(count="long", before="", wrap=""):
    """The statements of a function that has `program`, `queue` and `a`. An 8-byte `count` is the fault."""
    return f"""
    cl_int status;
    cl_kernel k = clCreateKernel(program, "gain", &status);
    {before}
    {count} n = 64;
    size_t items = 64;
    {wrap}(clSetKernelArg(k, 0, sizeof a, &a));
    {wrap}(clSetKernelArg(k, 1, sizeof n, &n));
    {wrap}(clEnqueueNDRangeKernel(queue, k, 1, NULL, &items, NULL, 0, NULL, NULL));
"""


def run(head="void", more="", **parts):
    return f"{head} run(cl_program program, cl_command_queue queue, cl_mem a{more}) {{{body(**parts)}}}\n"


def rules(clcheck, files, *args):
    for name, text in {"gain.cl": KERNEL, **files}.items():
        clcheck.write(name, text)
    report = clcheck.json(*(args or ["."]), *IGNORE)
    assert not report["failures"]
    return sorted(finding["rule"] for finding in report["findings"])


GUARDS = {
    "if": ("#if HAVE_OPENCL\n", "#endif\n"),
    "else": ("#ifndef GPU\nvoid run(void) {}\n#else\n", "#endif\n"),
    "negative": ("#ifndef NO_CL\n", "#endif\n"),
    "nested": ("#ifdef ACCELERATE\n#if defined(GPU) && !defined(SLOW) && FAST\n", "#endif\n#endif\n"),
    "value": ("#define CL 2\n#if BACKEND == 1\nint cuda;\n#elif BACKEND == CL\n", "#else\n#error\n#endif\n"),
    "derived": ("#ifdef WANT_GPU\n#define ENABLED 1\n#endif\n#if ENABLED\n", "#endif\n"),
    "default": ("#ifndef USE_CL\n#define USE_CL 0\n#endif\n#if USE_CL\n", "#endif\n"),
}


@pytest.mark.parametrize("guard", GUARDS)
def test_the_macros_that_turn_opencl_on_are_found(clcheck, guard):
    opening, closing = GUARDS[guard]
    assert rules(clcheck, {"host.c": opening + API + run() + closing}) == ["arg-size"]


def test_a_guard_in_the_header_alone_is_found(clcheck):
    header = f"#ifndef H\n#define H\n#ifdef WITH_CL\n{API}typedef cl_long Count;\n#endif\n#endif\n"
    assert rules(clcheck, {"a.h": header, "host.c": '#include "a.h"\n' + run(count="Count")}) == ["arg-size"]


def test_a_macro_that_adds_a_feature_is_left_alone(clcheck):
    feature = "\n#ifdef BIAS\nclSetKernelArg(k, 2, sizeof a, &a);\n#endif\n"
    assert rules(clcheck, {"host.c": API + run(count="int", before=feature)}) == ["not-checked"]


def test_the_users_flags_and_the_builds_win(clcheck):
    files = {"host.c": f"#ifdef GPU\n{API}{run()}#endif\n"}
    assert rules(clcheck, files, ".", "-UGPU") == ["not-checked"]
    entry = {"directory": str(clcheck.folder), "file": "host.c", "command": "cc -c host.c"}
    assert rules(clcheck, files | {"compile_commands.json": json.dumps([entry])}) == ["not-checked"]


WITHOUT_HEADERS = {
    "convention": {"head": "JNIEXPORT jint JNICALL", "more": ", JNIEnv *env"},
    "export": {"head": "MY_API Status"},
    "all capitals": {"head": "static RESULT WINAPI"},
    "export with a type": {"head": "EXPORT(int)"},
    "attribute with arguments": {"head": 'DEPRECATED("old") int', "more": ", int x UNUSED"},
    "declarations": {"head": "BEGIN_DECLS\n\nDEFINE_TYPE(Task, task, PARENT)\n\nstatic gboolean"},
    "trailing": {"head": "void say(const char *, ...) PRINTF_LIKE(1, 2);\nvoid"},
    "wrapper": {"wrap": "CHECK"},
    "statement": {"before": "CL_CHECK;\nCHECK_AGAIN\n"},
    "type as an argument": {"before": "float *data = g_new0(float, 4); g_autoptr(Error) error = NULL;"},
    "members": {"more": ", Shape *shape", "before": "k = shape->rank == 2 ? k : k; shape->size[0] = 1;"},
    "member as an argument": {"more": ", Shape *s", "before": "clSetKernelArg(k, 0, s->size, &s->data);"},
}


@pytest.mark.parametrize("suffix", ["c", "cpp"])
def test_calls_survive_a_missing_header(clcheck, suffix):
    """One run takes all the forms. In each, the last argument is never set, which only a whole body shows."""
    clcheck.write("gain.cl", KERNEL.replace("int n", "int n, int more"))
    for name, parts in WITHOUT_HEADERS.items():
        clcheck.write(f"{name}.{suffix}", '#include "missing.h"\n' + API + run(count="int", **parts))
    found = [(f["file"], f["rule"]) for f in clcheck.json(".", *IGNORE)["findings"]]
    assert sorted(found) == sorted((f"{name}.{suffix}", "arg-unset") for name in WITHOUT_HEADERS)


@pytest.mark.parametrize(("count", "expected"), [("gint64", ["arg-size"]), ("guint", []), ("Count", [])])
def test_only_a_well_known_type_has_a_size(clcheck, count, expected):
    assert rules(clcheck, {"host.c": "#include <lib/missing.h>\n" + API + run(count=count)}) == expected


def test_a_missing_macro_may_test_the_status(clcheck):
    text = API + "void run(cl_command_queue q, cl_kernel k) {\n"
    clcheck.write("host.c", text + "cl_int status = clEnqueueTask(q, k, 0, NULL, NULL);\nCL_CHECK;\n}\n")
    assert "unchecked-error" not in clcheck(".").stdout


def test_headers_that_are_spelt_for_windows_are_found(clcheck):
    head = '#include <Windows.h>\n#include <cl\\CL.h>\n#include "..\\Common\\Types.H"\n'
    files = {
        "common/types.h": "typedef LONGLONG Count;\n",
        "src/host.c": head + run("DWORD WINAPI", count="Count"),
    }
    assert rules(clcheck, files) == ["arg-size"]


def test_cxx20_needs_no_flag(clcheck):
    setter = "void set(cl_kernel k, const auto &x) { clSetKernelArg(k, 1, sizeof x, &x); }\n"
    assert rules(clcheck, {"host.cpp": API + setter + run(count="int", before="set(k, 1L);")}) == ["arg-size"]


LIBRARY = f"#ifndef LIB_H\n#define LIB_H\n#ifdef LIB_IMPLEMENTATION\n{API}{run()}#endif\n#endif\n"
CLASS = f"#pragma once\n{API}class Gain {{\npublic:\n{run()}}};\n"
TEMPLATE = f"{API}template <class T> {run(count='T')}"
USER = '#include "lib.h"\nvoid use(cl_program p, cl_command_queue q, cl_mem a) { run<long>(p, q, a); }\n'


@pytest.mark.parametrize("named", [".", "lib.h", "gain.cl"])
@pytest.mark.parametrize(
    "files",
    [
        {"lib.h": LIBRARY, "lib.c": '#define LIB_IMPLEMENTATION\n#include "lib.h"\n'},
        {"lib.h": LIBRARY},
        {"lib.h": CLASS},
        {"lib.h": TEMPLATE, "user.cpp": USER},
    ],
    ids=["included", "library", "class", "template"],
)
def test_host_code_in_a_header_is_checked_once(clcheck, files, named):
    assert rules(clcheck, files, named) == ["arg-size"]


def test_a_header_of_declarations_is_no_host(clcheck):
    clcheck.write(
        "api.h", API + "extern cl_int\nclFinish(cl_command_queue);\nvoid *clSVMAlloc(cl_context);\n"
    )
    assert "read through the files that include it" in clcheck("api.h").stderr
