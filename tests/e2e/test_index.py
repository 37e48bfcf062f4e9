"""Which files the index of a project leads to, and that its cache changes none of them."""

import json
import os
import re
import time

import pytest
from test_projects import API, FILL, WRONG_SIZE, check, found, literal, write_host

SET_WIDE = "size_t n = 1; clSetKernelArg({}, 1, sizeof n, &n);"


@pytest.fixture
def project(clcheck):
    (clcheck.folder / ".git").mkdir()
    return clcheck


def write_all(clcheck, files):
    for name, text in files.items():
        clcheck.write(name, text)


def hosts_read(clcheck, *paths, **options):
    result = clcheck("--dump=events", *paths, **options)
    return sorted(re.findall(r"^events of (.*):$", result.stdout, re.MULTILINE))


def rules(clcheck, *args):
    return [rule for rule, _, _ in found(clcheck, *args)]


def notes(clcheck, *args):
    return [f["message"] for f in check(clcheck, *args)["findings"] if f["rule"] == "not-checked"]


def by_name(name):
    return f'#include <CL/cl.h>\nvoid run(cl_program p) {{ clCreateKernel(p, "{name}", 0); }}\n'


def test_a_host_is_found_past_thousands_of_other_files(project):
    project.write("gpu/fill.cl", FILL)
    write_host(project, WRONG_SIZE, name="zapp/host.c")
    project.write("lib/large.c", "int unrelated;\n" * 1_200_000)
    for n in range(6000):
        (project.folder / f"lib/f{n}.c").touch()
    assert rules(project, "gpu/fill.cl") == ["arg-size"]


def test_every_host_of_a_kernel_is_read(project):
    project.write("fill.cl", FILL)
    write_all(project, {f"host{n}.c": by_name("fill") for n in range(18)})
    assert len(hosts_read(project, "fill.cl")) == 18


def test_hosts_past_the_budget_are_named(project):
    project.write("fill.cl", FILL)
    host = 'typedef struct _cl_kernel *cl_kernel;\nconst char *name = "fill";\n'
    write_all(project, {f"host{n}.cpp": host for n in range(10, 40)})
    (note,) = notes(project, "fill.cl")
    assert re.search(r"leaves out \d+, such as host\d+.cpp", note)
    assert notes(project, "fill.cl", "--ignore", "not-checked") == notes(project, ".") == []


def test_of_many_samples_only_the_nearest_is_read(project):
    for sample in "a", "b", "c":
        project.write(f"{sample}/cl/kernel.cl", FILL)
        write_host(project, 'make(slurp("kernel.cl"), NULL, "fill");', name=f"{sample}/src/host.c")
    project.write("d/own.cl", FILL)
    project.write("d/host.c", by_name("fill"))
    write_host(project, f'make({literal(FILL)}, NULL, "fill");', name="e/host.c")
    assert hosts_read(project, "b/cl/kernel.cl") == ["b/src/host.c"]
    assert hosts_read(project, "d/own.cl") == ["d/host.c"]


def test_a_path_outweighs_a_nearer_namesake(project):
    write_all(project, {"shared/fill.cl": FILL, "app/fill.cl": FILL})
    write_host(project, 'make(slurp("../shared/fill.cl"), NULL, "fill");', name="app/host.c")
    assert hosts_read(project, "shared/fill.cl") == ["app/host.c"]


def test_a_word_in_a_comment_or_a_sentence_names_nothing(project):
    project.write("fill.cl", FILL)
    project.write("host.c", by_name("fill the buffer") + '// "fill.cl"\n')
    assert hosts_read(project, "fill.cl") == []


STATE = '#include "api.h"\nstruct state { int count; cl_kernel paint; };\n'
MAKE = 'make(slurp("fill.cl"), NULL, "fill")'
# The maker, what both it and the user include, and the user's expression.
HOLDERS = {
    "field": (f"void init(struct state *s) {{ s->paint = {MAKE}; }}", "", "s->paint"),
    "copy": (f"void init(struct state *s) {{ cl_kernel k = {MAKE}; s->paint = k; }}", "", "s->paint"),
    "global": (f"cl_kernel it; void init(void) {{ it = {MAKE}; }}", "extern cl_kernel it;", "it"),
    "getter": (f"cl_kernel get(void) {{ return {MAKE}; }}", "cl_kernel get(void);", "get()"),
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_file_that_launches_what_another_makes_is_read(project, holder):
    maker, shared, kernel = HOLDERS[holder]
    files = {
        "fill.cl": FILL,
        "include/api.h": API,
        "include/state.h": STATE + shared,
        "make/init.c": f'#include "state.h"\n{maker}',
        "use/run.c": f'#include "state.h"\nvoid run(struct state *s) {{ {SET_WIDE.format(kernel)} }}',
        "use/count.c": '#include "state.h"\nint count(struct state *s) { return s->count; }',
        "other/run.c": "#include <CL/cl.h>\nstruct s { cl_kernel paint; };\n"
        "void f(struct s *s) { clReleaseKernel(s->paint); }",
    }
    write_all(project, files)
    assert hosts_read(project, "fill.cl") == ["make/init.c", "use/run.c"]
    assert found(project, "fill.cl") == [("arg-size", "use/run.c", 2)]
    if holder != "getter":
        assert found(project, "make/init.c") == [("arg-size", "use/run.c", 2)]


def test_an_argument_that_is_set_in_another_files_header_counts_as_set(project):
    setter = "static inline void tune(struct state *s) { int n = 1; SET(s->paint, 1, n); }"
    files = {
        "fill.cl": FILL,
        "api.h": API,
        "state.h": STATE,
        "tune.h": f'#include "state.h"\n{setter}',
        "menu.c": '#include "tune.h"\nvoid on_click(struct state *s) { tune(s); }',
        "paint.c": f'#include "state.h"\nvoid init(struct state *s) {{ s->paint = {MAKE}; }}\n'
        "void run(struct state *s) { give_buffer(s->paint, 0, 4); launch(s->paint, 1, 1); }",
    }
    write_all(project, files)
    assert rules(project, "paint.c") == []
    project.write("tune.h", '#include "state.h"\nstatic inline void tune(struct state *s) {}')
    assert rules(project, "paint.c") == ["arg-unset"]


def test_a_name_in_a_header_leads_to_the_hosts_that_use_it(project):
    write_all(project, {"fill.cl": FILL, "names.h": '#define PATH "fill.cl"\n#define NAME "fill"\n'})
    write_host(project, SET_WIDE.format("make(slurp(PATH), NULL, NAME)"), '#include "names.h"')
    write_host(project, "launch(0, 1, 1);", '#include "names.h"', name="other.c")
    assert hosts_read(project, "fill.cl") == ["host.c"]
    assert rules(project, "fill.cl") == ["arg-size"]


@pytest.mark.parametrize(
    ("name", "text", "declaration", "source"),
    [
        ("text.c", f"const char *text = {literal(FILL)};", "extern const char *text;", "text"),
        ("text.h", f"static const char *text = {literal(FILL)};", '#include "text.h"', "text"),
        (
            "text.cpp",
            f'#include "all.h"\nconst char *Sources::text = R"({FILL})";',
            '#include "all.h"',
            "Sources::text",
        ),
    ],
    ids=["c", "header", "c++"],
)
def test_a_file_of_kernel_strings_leads_to_its_hosts(project, name, text, declaration, source):
    write_all(project, {name: text, "all.h": "namespace Sources { extern const char *text; }"})
    host = "host.cpp" if name.endswith("pp") else "host.c"
    write_host(project, SET_WIDE.format(f'make({source}, NULL, "fill")'), declaration, name=host)
    assert rules(project, name) == ["arg-size"]


def test_a_long_chain_of_helpers_is_followed(project):
    write_all(project, {"fill.cl": FILL, "api.h": API})
    for n in range(12):
        body = f"step{n + 1}(k);" if n < 11 else SET_WIDE.format("k")
        project.write(f"part{n}/step{n}.h", f'#include "api.h"\nvoid step{n}(cl_kernel k);\n')
        project.write(
            f"part{n}/body.c",
            f'#include "step{n}.h"\n#include "step{min(n + 1, 11)}.h"\n'
            f"void step{n}(cl_kernel k) {{ {body} }}",
        )
    write_host(project, f"step0({MAKE});", '#include "step0.h"')
    assert rules(project, "host.c") == ["arg-size"]


def test_a_table_of_all_the_programs_is_not_read(project):
    project.write("fill.cl", FILL)
    names = [f"text{n}" for n in range(17)]
    write_all(project, {f"{name}.cpp": f'const char *{name} = "{name}";' for name in names})
    before = f"extern const char *{', *'.join(names)};\nconst char *table[] = {{{', '.join(names)}}};"
    write_host(project, SET_WIDE.format('make(table[argc], NULL, "fill")'), before, name="host.cpp")
    assert [f["rule"] for f in check(project, "host.cpp")["findings"]] == ["arg-size"]


def test_helpers_past_the_budget_are_named(project):
    count = 20
    for n in range(count):
        project.write(f"text{n}.cpp", f'const char *text{n}(void) {{ return "{n}"; }}')
    write_host(
        project,
        "".join(f'make(text{n}(), "fill.cl", "k");' for n in range(count)),
        "".join(f"const char *text{n}(void);" for n in range(count)),
        name="host.cpp",
    )
    project.write("fill.cl", FILL)
    for path in "host.cpp", "fill.cl":
        assert any("its helpers leaves out" in note for note in notes(project, path))


def test_a_change_to_a_helper_that_hosts_share_reaches_them_all(project, tmp_path_factory):
    env = {"CLCHECK_CACHE_DIR": str(tmp_path_factory.mktemp("cache"))}
    project.write(
        "set.c", '#include "api.h"\n#include "count.h"\nvoid set(cl_kernel k) { T n = 1; SET(k, 1, n); }'
    )
    for name in "ab":
        project.write(f"{name}.cl", FILL.replace("fill", name))
        write_host(
            project, f'set(make(slurp("{name}.cl"), NULL, "{name}"));', "void set(cl_kernel);", f"{name}.c"
        )
    for count, status in ("int", 0), ("long", 1):
        project.write("count.h", f"typedef {count} T;")
        for paths in ["a.c", "b.c"], ["b.c"]:
            assert project("-j1", "--select=arg-size", *paths, env=env).returncode == status


@pytest.mark.parametrize("wrapping", ["AS_TEXT(\n{})\n", '// A comment.\nR"cl({})cl";\n'])
def test_a_kernel_is_found_by_name_in_a_file_that_is_one_string(project, wrapping):
    project.write("fill.cl", wrapping.format(FILL))
    for count, expected in ("size_t", ["arg-size"]), ("int", []):
        write_host(
            project, f'{count} n = 1; SET(clCreateKernel(p, "fill", 0), 1, n);', "extern cl_program p;"
        )
        assert rules(project, "host.c") == expected


def test_paths_that_are_named_together_are_one_project(clcheck):
    write_all(clcheck, {"kernels/fill.cl": FILL, "unnamed/fill.cl": FILL.replace("int n", "long n")})
    write_host(clcheck, WRONG_SIZE, name="src/host.c")
    clcheck.write("src/other.c", "int unrelated;")
    for paths in ["src", "kernels"], ["src/host.c", "kernels"], ["src/other.c", "kernels/fill.cl"]:
        assert rules(clcheck, *paths) == ["arg-size"]
    assert rules(clcheck, "src") == rules(clcheck, "kernels") == []


@pytest.mark.parametrize("folder", [".", "build", "cmake-build-debug", "out/build/x64", "src/builddir"])
def test_compile_commands_are_found_from_the_project(clcheck, folder):
    top = clcheck.folder / "a [project]"
    write_all(clcheck, {top / "fill.cl": FILL, top / ".clcheck.yaml": ""})
    default = "#ifndef T\n#define T int\n#endif"
    write_host(clcheck, WRONG_SIZE.replace("size_t", "T"), default, name=f"{top}/src/host.c")
    assert rules(clcheck, top / "fill.cl") == []
    entry = {"directory": str(top), "file": "src/host.c", "command": "cc -DT=long -c src/host.c"}
    clcheck.write(top / folder / "compile_commands.json", json.dumps([entry]))
    assert rules(clcheck, top / "fill.cl") == ["arg-size"]


def test_the_cache_follows_every_change(project, tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    padding = "// Only the summary of a large file is stored.\n" * 400

    def hosts():
        """Without the cache, as it is written, and as it is read."""
        time.sleep(0.05)  # A file that has only just changed is not stored.
        answers = [
            hosts_read(project, "fill.cl", env={"CLCHECK_CACHE_DIR": str(c)}) for c in ("", cache, cache)
        ]
        assert answers[0] == answers[1] == answers[2]
        return answers[0]

    def replace_in_place(path, old, new):
        before = path.stat()
        path.write_text(path.read_text().replace(old, new))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert path.stat().st_size == before.st_size

    project.write("fill.cl", FILL)
    first = project.write("a.c", by_name("fill") + padding)
    second = project.write("b.c", by_name("fall") + padding)
    assert hosts() == ["a.c"]
    assert list((cache / "index").glob("[0-9a-f]*"))

    replace_in_place(second, "fall", "fill")
    replace_in_place(first, "void run", "// d run")  # Its words stay, so only its summary shows this.
    assert hosts() == ["b.c"]
    project.write("new/c.c", by_name("fill"))
    assert hosts() == ["b.c", "new/c.c"]
    second.unlink()
    assert hosts() == ["new/c.c"]
    for entry in (cache / "index").glob("[0-9a-f]*"):
        entry.write_bytes(entry.read_bytes()[:-9] + b"damaged")
    assert hosts() == ["new/c.c"]
