"""Adopting clcheck: a config, ignores, baselines, shards, standard input, annotations."""

import json

import pytest

RACE = "kernel void k(global int *out) {\n    out[0] = get_global_id(0);\n}\n"
RACE_IF_BAD = "kernel void k(global int *out) {\n    out[BAD ? 0 : get_global_id(0)] = get_global_id(0);\n}\n"
TILE = "kernel void k(global int *out) {\n    local int t[32];\n    t[get_local_id(0)] = 1;\n}\n"
HOST = """#include <CL/cl.h>
cl_program load(const char *name);
cl_int set(int device, cl_kernel kernel, cl_uint index, size_t size, const void *value);
const char *source = "kernel void k(global int *out) { out[get_global_id(0)] = 1; }";
int use(cl_context context) {
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    int n = 1;
    return set(0, kernel, 3, sizeof n, &n);
}
"""
SET_WRAPPER = "wrappers:\n  - {function: set, as: clSetKernelArg, arguments: [2, 3, 4, 5]}\n"


def found(clcheck, *args, **options):
    report = clcheck.json(*args, **options)
    assert report["failures"] == []
    return [(finding["file"], finding["line"], finding["rule"]) for finding in report["findings"]]


def test_the_nearest_config_gives_flags_from_its_own_folder_and_the_command_line_wins(clcheck):
    clcheck.write(".clcheck.yaml", "ignore: [sync]\n")
    clcheck.write(
        "p/.clcheck.yaml", "version: 1\nfiles:\n  - {match: 'src/*.cl', flags: [-D N=1, -include, n.h]}\n"
    )
    clcheck.write("p/n.h", "#define BAD N\n")
    clcheck.write("p/src/a.cl", RACE_IF_BAD)
    clcheck.write("b.cl", RACE)
    assert found(clcheck, ".") == [("p/src/a.cl", 2, "data-race")]
    assert found(clcheck, "-DN=0", ".", cwd=clcheck.folder / "p/src") == []
    assert found(clcheck, "--select=data-race", "b.cl") == [("b.cl", 2, "data-race")]
    assert found(clcheck, "--config=p/.clcheck.yaml", "b.cl") == [("b.cl", 2, "data-race")]


def test_each_variant_is_checked_and_the_worst_verdict_stands(clcheck):
    clcheck.write(
        ".clcheck.yaml", "files:\n  - match: a.cl\n    variants: [[-DBAD=0], [-DBAD=1], [-DBAD=0]]\n"
    )
    clcheck.write("deep/a.cl", RACE_IF_BAD)
    report = clcheck.json(".")
    assert [finding["rule"] for finding in report["findings"]] == ["data-race"]
    assert [kernel["verdict"] for kernel in report["kernels"]] == ["faulty"]


def test_a_local_size_yields_to_flags_and_directives(clcheck):
    clcheck.write(".clcheck.yaml", "files:\n  - {match: '**/*.cl', local-size: 64}\n")
    clcheck.write("a.cl", TILE)
    clcheck.write("b.cl", "// clcheck: local-size=32\n" + TILE)
    assert found(clcheck, ".") == [("a.cl", 3, "out-of-bounds")]
    assert found(clcheck, "--local-size=32", "a.cl") == []


def test_exclude_holds_for_walked_named_and_included_files(clcheck):
    clcheck.write(".clcheck.yaml", "exclude: ['third_party/**', '*.gen.cl']\n")
    for name in ("third_party/x/a.cl", "src/b.gen.cl", "src/third_party/c.cl"):
        clcheck.write(name, RACE)
    clcheck.write("user.cl", '#include "third_party/x/a.cl"\n')
    assert found(clcheck, ".") == [("src/third_party/c.cl", 2, "data-race")]
    result = clcheck("src/b.gen.cl")
    assert result.returncode == 0
    assert ".clcheck.yaml excludes it" in result.stderr


def test_a_wrapper_stands_for_its_call(clcheck):
    clcheck.write("host.c", HOST)
    assert found(clcheck, "--select=arg-index", ".") == []
    clcheck.write(".clcheck.yaml", SET_WRAPPER)
    assert found(clcheck, "--select=arg-index", ".") == [("host.c", 10, "arg-index")]


def test_a_kernel_keeps_its_config_when_a_host_builds_it(clcheck):
    clcheck.write(".clcheck.yaml", "select: sync\nfiles: [{match: a.cl, flags: -DBAD=1}]\n")
    clcheck.write("a.cl", RACE_IF_BAD)
    clcheck.write(
        "host.py",
        "import sys\nimport pyopencl as cl\ncontext = cl.create_some_context()\n"
        "cl.Program(context, open('a.cl').read()).build(sys.argv[1])\n",
    )
    assert found(clcheck, ".") == [("a.cl", 2, "data-race")]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("exlude: [a]", ":1:1: unknown key 'exlude'; did you mean 'exclude'?"),
        (
            "files:\n  - match: a\n    local_size: 4",
            ":3:5: unknown key 'local_size'; did you mean 'local-size'?",
        ),
        ("ignore: [data-rase]", ":1:10: unknown rule or group 'data-rase'; did you mean 'data-race'?"),
        ("ignore: [sync]\nignore: [host]", ":2:1: 'ignore' is given twice"),
        ("version: 2", "reads version 1"),
        ("files: [{flags: -DA}]", "'match' is missing"),
        ("files: [{match: a, flags: [-fplugin=x.so]}]", "'-fplugin=x.so' is not one of"),
        ("files: [{match: a, flags: [--confirm]}]", "'--confirm' is not one of"),
        ("files: [{match: a, flags: ['@more']}]", "'@more' is not one of"),
        ("files: [{match: a, flags: [-include]}]", "-include needs a value"),
        ("files: [{match: a, local-size: [1, 2, 3, 4]}]", ":1:32: local-size"),
        ("files:\n\t- match: a", "not tabs"),
        ("files:\n  - match: a\n    flags:\u00a0-DA\n    local-size: 4", "no-break space"),
        ("exclude: [*.cl]", "in quotes"),
        (SET_WRAPPER.replace("Arg", "Args"), "did you mean 'clSetKernelArg'?"),
        pytest.param("exclude: " + "[" * 9999, "limit of 256 levels", id="deep"),
        pytest.param(
            f"files: [&s {{match: [{'a, ' * 999}]}}{', *s' * 999}]", "counting aliases", id="alias-bomb"
        ),
    ],
)
def test_a_broken_config_is_named_with_its_fault_and_stops_its_files(clcheck, config, message):
    clcheck.write("p/.clcheck.yaml", config)
    clcheck.write("p/a.cl", RACE)
    result = clcheck("--format=concise", ".")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.count("p/.clcheck.yaml:") == 1
    assert message in result.stderr


def test_an_ignore_reaches_its_line_or_the_next_statement(clcheck):
    clcheck.write(
        "h.h", "void put(global int *p) {\n    *p = get_global_id(0); // clcheck: ignore sync -- any\n}\n"
    )
    clcheck.write(
        "a.cl",
        """#include "h.h"
// clcheck: ignore data-race -- the whole function
kernel void whole(global int *a) { char s = '}';
    a[0] = get_global_id(0);
}
kernel void parts(global int *a, global int *b, global int *c, global int *d, int n) {
    /* clcheck: ignore data-race -- both branches */
    if (n) { a[0] = get_global_id(0); }
    else
        b[0] = get_global_id(0);
    c[0] = get_global_id(0);
    put(d); // clcheck: ignore out-of-bounds -- not so
#if 0
    // clcheck: ignore-file data-race -- left out
#endif
}
kernel void related(global int *out, local int *t) {
    t[get_local_id(0)] = 1; // clcheck: ignore missing-barrier -- the other access
    out[get_global_id(0)] = t[0];
}
""",
    )
    assert found(clcheck, "a.cl") == [("a.cl", 11, "data-race"), ("a.cl", 12, "unused-ignore")]
    assert found(clcheck, "--ignore=out-of-bounds", "a.cl") == [("a.cl", 11, "data-race")]


def test_ignores_work_in_hosts_and_in_their_strings(clcheck):
    clcheck.write(".clcheck.yaml", SET_WRAPPER + "select: [arg-index, data-race, unused-ignore]\n")
    clcheck.write("host.c", "// clcheck: ignore-file arg-index -- known\n" + HOST)
    clcheck.write(
        "host.py",
        f'''import pyopencl as cl
context = cl.create_some_context()
# clcheck: ignore data-race -- the next statement
cl.Program(context, """{RACE.replace("k(", "a(")}""").build()
cl.Program(context, """// clcheck: ignore data-race -- in the string
{RACE.replace("k(", "b(")}""").build()
cl.Program(context, """{RACE}""").build()
''',
    )
    assert found(clcheck, ".") == [("host.py", 14, "data-race")]


def test_an_ignore_must_name_a_rule(clcheck):
    clcheck.write("a.cl", "// clcheck: ignore sync, data-rase -- slip\n" + RACE)
    result = clcheck("a.cl")
    assert result.returncode == 2
    assert "a.cl:1:26: unknown rule or group 'data-rase'; did you mean 'data-race'?" in result.stderr


def test_a_baseline_survives_moved_lines_and_hides_nothing_new(clcheck):
    clcheck.write("src/a.cl", RACE)
    assert clcheck("--write-baseline=known.json", ".").returncode == 0
    written = (clcheck.folder / "known.json").read_text()
    assert json.loads(written)["version"] == 1
    clcheck.write("src/a.cl", "\n\n" + RACE.replace("    ", "\t") + RACE.replace("k(", "other("))
    assert found(clcheck, "--baseline=../known.json", ".", cwd=clcheck.folder / "src") == [
        ("a.cl", 7, "data-race")
    ]

    assert clcheck("--write-baseline=known.json", ".", "missing.cl").returncode == 2
    assert (clcheck.folder / "known.json").read_text() == written
    assert clcheck("--write-baseline", "src/a.cl", ".").returncode == 2


@pytest.mark.parametrize("text", ["<<<<", '{"version": 1, "findings": []}', '{"version": 2, "baseline": []}'])
def test_a_broken_baseline_is_refused(clcheck, text):
    clcheck.write("known.json", text)
    result = clcheck("--baseline=known.json", ".")
    assert result.returncode == 2
    assert "a baseline" in result.stderr


def test_shards_add_up_to_the_whole(clcheck):
    for name in "bcde":
        clcheck.write(f"{name}_part.cl", RACE_IF_BAD)
        clcheck.write(f"{name}.cl", f'#define BAD 1\n#include "{name}_part.cl"\n')
    shards = [found(clcheck, f"--shard={number}/3", ".") for number in (1, 2, 3)]
    assert sorted(sum(shards, [])) == [(f"{name}_part.cl", 2, "data-race") for name in "bcde"]
    assert max(map(len, shards)) < 4
    assert "K from 1 to N" in clcheck("--shard=0/3", ".").stderr


def test_standard_input_stands_for_the_named_file(clcheck):
    clcheck.write(".clcheck.yaml", "files: [{match: src, flags: [-DBAD=1]}]\n")
    clcheck.write("src/a.cl", "not what the editor holds")
    for name in ("src/a.cl", "src/new/b.cl"):
        assert found(clcheck, "--stdin-filename", name, "-", input=RACE_IF_BAD) == [(name, 2, "data-race")]
    assert "needs --stdin-filename" in clcheck("-", input=RACE).stderr
    assert "--fix cannot" in clcheck("--fix", "--stdin-filename=src/a.cl", "-", input=RACE).stderr


def test_a_file_name_cannot_break_out_of_an_annotation(clcheck):
    clcheck.write("a,b%\n::stop::.cl", RACE)
    (line,) = clcheck("--format=github", ".").stdout.splitlines()
    assert line.startswith("::error title=clcheck (data-race),file=a%2Cb%25%0A%3A%3Astop%3A%3A.cl,line=2,")
    assert ",col=5," in line
