"""`clcheck init` writes the inferred builds as a config, and `infer: false` turns inference off."""

import pytest
from test_builds import FILL, MIRROR

CONFIG = ".clcheck.yaml"
ARMS = "".join(f"#ifdef {name.upper()}\n{FILL.format(name=name, value=1)}#endif\n" for name in ("one", "two"))


def init(clcheck, files, *args):
    for name, text in files.items():
        clcheck.write(name, text)
    result = clcheck("init", *args)
    assert result.returncode == 0 and "CRITICAL" not in result.stderr, result.stderr
    return result


def config(clcheck, folder="."):
    return (clcheck.folder / folder / CONFIG).read_text()


def outcome(report):
    assert report["failures"] == []
    kernels = [
        (k["file"], k["name"], k["verdict"], [b["flags"] for b in k["builds"]]) for k in report["kernels"]
    ]
    return kernels, [(f["file"], f["line"], f["rule"]) for f in report["findings"]]


def test_the_config_gives_what_inference_gave_and_lacks_nothing(clcheck):
    files = {
        "Makefile": "CLFLAGS = -DTEAM=64\n",
        "a.cl": MIRROR,
        "src/b.cl": MIRROR.replace("barrier(CLK_LOCAL_MEM_FENCE);", ""),
        "src/arms.cl": ARMS,
        "src/needy.cl": '#include "value.h"\n' + FILL.format(name="needy", value="VALUE"),
        "include/value.h": "#define VALUE 3\n",
        "src/plain.cl": FILL.format(name="plain", value=0),
    }
    for name, text in files.items():
        clcheck.write(f"project/{name}", text)
    before = outcome(clcheck.json("project"))
    assert "wrote the builds of 4 kernel files" in init(clcheck, {}, "project").stderr
    text = config(clcheck, "project")
    assert '- "./a.cl"\n      - "src/b.cl"\n' in text and '"-DTEAM=64",  # from Makefile:1' in text
    assert '"-Iinclude"' in text and "variants:" in text and "plain.cl" not in text
    assert outcome(clcheck.json("--no-infer", "project")) == before
    assert outcome(clcheck.json("project")) == before
    again = init(clcheck, {}, "project")
    assert again.stdout == "" and "lacks no build" in again.stderr


def test_vendors_become_targets(clcheck):
    clcheck.write("Makefile", "F = -DTEAM=8\n")
    clcheck.write("k.cl", f"#ifdef cl_amd_media_ops\n#define STEP 2\n#endif\n{MIRROR}")
    before = outcome(clcheck.json("."))
    init(clcheck, {})
    assert 'targets: ["amd", "generic"]' in config(clcheck) and "variants" not in config(clcheck)
    assert outcome(clcheck.json("--no-infer", ".")) == before
    assert init(clcheck, {}).stdout == ""


def test_a_guess_stays_a_guess(clcheck):
    kernel = "kernel void k(global int *p) { int t[SIZE] = {0}; p[get_global_id(0)] = t[40] + STEP; }\n"
    result = init(clcheck, {"k.cl": kernel, "host.c": 'char *k = "k.cl", *o = "-DSIZE=%d -DSTEP=2";'})
    assert "still missing: k.cl: the real value of SIZE" in result.stderr
    assert '# "-DSIZE=' in config(clcheck) and '  "-DSTEP=2"' in config(clcheck)
    assert clcheck("k.cl").returncode == 0
    clcheck.write(CONFIG, config(clcheck).replace('# "-DSIZE=', '"-DSIZE='))
    assert "out-of-bounds" in clcheck("k.cl").stdout


def test_a_file_that_no_build_mends_is_named(clcheck):
    result = init(clcheck, {"k.cl": FILL.format(name="k", value="slip")})
    assert "still missing: k.cl:1: a build that compiles" in result.stderr
    assert "'slip'" in config(clcheck)


@pytest.mark.parametrize("folder", [".", "src"])
def test_a_config_is_never_changed_or_hidden(clcheck, folder):
    mine = "infer: false # mine\n"
    result = init(clcheck, {CONFIG: mine, "Makefile": "F = -DTEAM=8\n", "src/k.cl": MIRROR}, folder)
    assert config(clcheck) == mine and not (clcheck.folder / "src" / CONFIG).exists()
    assert "compile-error" in clcheck("src").stdout
    clcheck.write(CONFIG, mine + result.stdout)
    assert clcheck("src").returncode == 0


def test_names_and_values_stay_text(clcheck):
    names = ["a*.cl", "[x].cl", "!/{b}.cl", 'q"\\: #.cl', "é\u2028\nselect: all.cl", "-x.cl"]
    host = 'char *o = "#define TEAM (\'\\"\' - \'\\\\\\\\\' + 66)\\n", *k = "mirror";'
    init(clcheck, {"host\n.c": host, "ab.cl": FILL.format(name="k", value=0)} | dict.fromkeys(names, MIRROR))
    kernels, findings = outcome(clcheck.json("--no-infer", "."))
    assert findings == []
    flags = {file: builds for file, _, _, builds in kernels}
    assert flags == {"ab.cl": [[]]} | dict.fromkeys(names, [["-DTEAM=('\"' - '\\\\' + 66)"]])


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["init", "k.cl"], "k.cl: not a folder"),
        (["init", "a", "b"], "does not take 'b'"),
        (["init"], "expected true or false, not 'maybe'"),
    ],
)
def test_what_cannot_be_done_is_refused(clcheck, args, cause):
    clcheck.write("k.cl", MIRROR)
    clcheck.write(CONFIG, "infer: maybe\n")
    result = clcheck(*args)
    assert result.returncode == 2 and cause in result.stderr


def test_a_folder_with_the_commands_name(clcheck):
    clcheck.write("init/k.cl", FILL.format(name="k", value=0))
    assert [kernel["name"] for kernel in clcheck.json("./init")["kernels"]] == ["k"]


def test_what_a_host_leaves_open_is_written_and_the_rest_is_left_to_it(clcheck):
    host = """\
import sys
import pyopencl as cl
context = cl.create_some_context()
cl.Program(context, open("known.cl").read()).build(["-DTEAM=8"])
cl.Program(context, open("open.cl").read()).build(["-DOTHER=1", f"-DTEAM={sys.argv[1]}"])
"""
    init(clcheck, {"host.py": host, "known.cl": MIRROR, "open.cl": MIRROR})
    text = config(clcheck)
    assert '"./open.cl"' in text and '# "-DTEAM=' in text and "known.cl" not in text and "OTHER" not in text
