"""Hosts with much code that has nothing to do with OpenCL. The calls after it must all be checked."""

import pytest

HOST = r"""#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define OK(e) do { if ((e) != CL_SUCCESS) abort(); } while (0)
extern cl_context context;
extern cl_command_queue queue;
extern int unknown(void);
struct app { cl_kernel kernel; cl_mem buffer, spare; const char *source; size_t size, *alias; int seed; };
static struct app *current;
static size_t global_size = sizeof(int);
static cl_kernel make(const char *source) {
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    OK(status);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "fill", &status);
    OK(status);
    clReleaseProgram(program);
    return kernel;
}
DEFINITIONS
int main(void) {
    cl_int status;
    long value[1] = {0};
    struct app app = {NULL, NULL, NULL, "kernel void fill(int n) {}", sizeof(int), NULL, 1};
    app.kernel = make(app.source);
    app.buffer = clCreateBuffer(context, 0, 64, NULL, &status);
    OK(status);
    BODY
    OK(clSetKernelArg(app.kernel, 0, SIZE, (void *)&app.seed));
    clReleaseMemObject(app.buffer);
    clReleaseKernel(app.kernel);
    return (int)value[0];
}
"""


def tree(leaf):
    """`f20(app)` does `leaf` a million times with no loop."""
    text = f"static void f0(struct app *app) {{ {leaf} }}\n"
    for i in range(20):
        text += f"static void f{i + 1}(struct app *app) {{ f{i}(app); f{i}(app); }}\n"
    return text


def nest(innermost):
    return "".join(f"for (int i{i} = 0; i{i} < unknown(); i{i}++) " for i in range(24)) + innermost


def numbers(count):
    return ", ".join(str(i) for i in range(count))


def lines(pattern, count):
    return "\n".join(pattern.replace("#", str(i)) for i in range(count))


def check(clcheck, definitions, body, size="sizeof(int)", name="host.c"):
    clcheck.write(name, HOST.replace("DEFINITIONS", definitions).replace("BODY", body).replace("SIZE", size))
    return clcheck.json(name)


def rules_of(report):
    return [finding["rule"] for finding in report["findings"]]


STIR = "app->seed = app->seed * 5 + 1;"
FLUSH = (
    "static void flush(void) { for (int i = 0; i < 50; i++) { OK(clFlush(queue)); OK(clFinish(queue)); } }"
)
UNRELATED = {
    "a tree of calls": (tree(STIR), "f20(&app);"),
    "a tree of calls that print": (
        tree('char line[9]; sprintf(line, "%d", app->seed++); puts(line);'),
        "f20(&app);",
    ),
    "a nest of loops": ("", nest("value[0] += i3;")),
    "a thousand loops": ("", lines("for (int i = 0; i < 9999; i++) value[0] += i * #;", 1000)),
    "tables": (lines(f"const int table#[] = {{{numbers(4000)}}};", 5), "value[0] = table1[7];"),
    "a table of rows": (
        f"int at(int i) {{ int rows[][100] = {{{f'{{{numbers(100)}}},' * 200}}}; return rows[i][i]; }}",
        lines("value[0] += at(#);", 100),
    ),
    "thousands of globals": (lines("int global# = #;", 5000), lines("value[0] += unknown();", 2000)),
    "one helper in a thousand entry points": (
        FLUSH + lines("void entry#(void) { flush(); flush(); }", 1000),
        "",
    ),
    "a huge switch": (
        FLUSH + lines("static void arm#(int n) { while (n--) flush(); OK(clFinish(queue)); }", 300),
        "switch (unknown()) {" + lines("case #: arm#(3); break;", 300) + "}",
    ),
}


@pytest.mark.parametrize("case", UNRELATED)
def test_every_call_is_checked(clcheck, case):
    report = check(clcheck, *UNRELATED[case], size="sizeof(short)")
    assert rules_of(report) == ["arg-size"]
    assert report["summary"]["host_calls_checked"] == report["summary"]["host_calls"]


def test_a_vector_of_many_numbers_is_data(clcheck):
    table = f"#include <vector>\nstatic std::vector<float> table() {{ return {{{numbers(20000)}}}; }}"
    report = check(clcheck, table, lines("value[0] += table().size();", 200), "sizeof(short)", "host.cpp")
    assert rules_of(report) == ["arg-size"]


# Each starts with a size that would be wrong, and mends it only after the share for the code is spent.
LATE = "if (++app->seed == 100000)"
CHANGES = {
    "a field": (tree(f"{LATE} app->size = 4;"), "app.size = 2; f20(&app);", "app.size"),
    "a global": (tree(f"{LATE} global_size = 4;"), "global_size = 2; f20(&app);", "global_size"),
    "behind a field": (tree(f"{LATE} *app->alias = 4;"), "size_t n = 2; app.alias = &n; f20(&app);", "n"),
    "behind a global": (
        tree(f"{LATE} current->size = 4;"),
        "struct app other = app; other.size = 2; current = &other; f20(&app);",
        "other.size",
    ),
    "by a library": (
        tree(f"{LATE} memcpy(&app->size, &global_size, sizeof global_size);"),
        "app.size = 2; f20(&app);",
        "app.size",
    ),
    "through a pointer that it kept": (
        tree(f"{LATE} current = app;"),
        "f20(&app); app.size = 2; current->size = 4;",
        "app.size",
    ),
    "in a nest of loops": ("", "size_t n = 2;" + nest("if (i23 == 7) n = 4;"), "n"),
    "a handle that moves": (
        tree(f"{LATE} {{ app->buffer = app->spare; app->spare = NULL; }}"),
        "app.spare = app.buffer; app.buffer = NULL; f20(&app); app.spare = NULL;",
        "sizeof(int)",
    ),
    "a function that ends the program": (
        tree(STIR) + "static void die(struct app *app) { f20(app); exit(1); }",
        lines("if (unknown()) { clReleaseKernel(app.kernel); die(&app); }", 3),
        "sizeof(int)",
    ),
}


@pytest.mark.parametrize("case", CHANGES)
def test_a_summary_keeps_nothing_stale(clcheck, case):
    assert rules_of(check(clcheck, *CHANGES[case])) == []


def test_a_summary_keeps_the_handles_that_it_does_not_touch(clcheck):
    report = check(clcheck, tree(STIR), "f20(&app); app.buffer = NULL;")
    assert rules_of(report) == ["resource-leak"]


def test_a_function_that_is_declared_not_to_return_ends_the_path(clcheck):
    body = "app.size = 2; if (unknown()) { app.size = 4; stop(); }"
    report = check(clcheck, "_Noreturn void stop(void);", body, "app.size")
    assert rules_of(report) == ["arg-size"]


def test_a_function_that_reaches_the_api_through_another_file_is_an_entry_point(clcheck):
    clcheck.write(".git/HEAD", "")
    clcheck.write("fill.cl", "kernel void fill(int n) {}")
    clcheck.write("stage.h", "#include <CL/cl.h>\nvoid set_up(int size);\n")
    clcheck.write(
        "stage.c",
        '#include "stage.h"\nextern cl_program program;\nvoid set_up(int size) { long n = 0;\n'
        'clSetKernelArg(clCreateKernel(program, "fill", NULL), 0, size, &n); }',
    )
    clcheck.write("plugin.c", '#include "stage.h"\nvoid on_start(void) { set_up(8); }')
    assert "arg-size" in rules_of(clcheck.json("plugin.c"))


def test_a_file_that_has_run_unseen_does_not_start_afresh(clcheck):
    clcheck.write(".git/HEAD", "")
    clcheck.write(
        "stage.c",
        "#include <CL/cl.h>\nstatic int size = 2;\nvoid set_size(int n) { size = n; }\n"
        "int set_arg(cl_kernel kernel) { int n = 0; return clSetKernelArg(kernel, 0, size, &n); }",
    )
    declarations = "void set_size(int); int set_arg(cl_kernel);"
    assert rules_of(check(clcheck, declarations, "set_size(4); OK(set_arg(app.kernel));")) == []


def test_a_call_that_no_path_leads_to_is_not_put_down_to_the_budget(clcheck):
    buffers = tree(
        "cl_int e; clReleaseMemObject(clCreateBuffer(context, 0, ++global_size, NULL, &e)); OK(e);"
    )
    report = check(clcheck, buffers, "f20(&app); if (0) OK(clSetKernelArg(app.kernel, 0, 4, value));")
    notes = [finding["message"] for finding in report["findings"]]
    assert len(notes) == 2 and "too many steps" in notes[0] and "no path" in notes[1]
    assert report["summary"]["host_calls_checked"] == report["summary"]["host_calls"] - 1


def test_a_summary_allows_for_what_a_function_object_does(clcheck):
    definitions = "#include <functional>\nstatic std::function<void()> mend;\n" + tree(f"{LATE} mend();")
    body = "global_size = 2; mend = [] { global_size = 4; }; f20(&app);"
    assert rules_of(check(clcheck, definitions, body, "global_size", "host.cpp")) == []


def test_a_loop_that_never_settles_is_summarized(clcheck):
    definitions = """
        #include <string>
        #include <vector>
        extern char **words;
        struct Parser {
            std::vector<std::string> rest;
            void parse(int count) {
                for (int n = 1; n < count; ++n) {
                    std::string word(words[n]);
                    if (word != "--")
                        rest.push_back(word);
                    else
                        for (int m = n + 1; m < count; ++m)
                            rest.emplace_back(words[m]);
                }
            }
        };"""
    report = check(clcheck, definitions, "Parser parser; parser.parse(unknown());", "2", "host.cpp")
    assert rules_of(report) == ["arg-size"]


@pytest.mark.parametrize(
    ("setter", "found"),
    [("", ["arg-unset"]), ("OK(clSetKernelArg(two, 0, sizeof(cl_mem), &only_under_a_macro->data));", [])],
)
def test_an_argument_may_be_set_by_a_statement_that_does_not_compile(clcheck, setter, found):
    clcheck.write(".git/HEAD", "")
    clcheck.write(
        "stage.cpp",
        f"""#include <CL/cl.h>
        #define OK(e) do {{ cl_int status = (e); if (status) return; }} while (0)
        struct App {{ cl_kernel two; }};
        void set_up(App *app, cl_context context) {{
            const char *source = "kernel void two(global int *p, int n) {{}}";
            cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
            OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
            app->two = clCreateKernel(program, "two", NULL);
        }}
        void launch(App *app, cl_command_queue queue, int n) {{
            size_t size = 1;
            cl_kernel two = app->two;
            {setter}
            OK(clSetKernelArg(two, 1, sizeof n, &n));
            OK(clEnqueueNDRangeKernel(queue, two, 1, NULL, &size, NULL, 0, NULL, NULL));
        }}""",
    )
    assert rules_of(clcheck.json("stage.cpp", "--select", "arg-unset")) == found
