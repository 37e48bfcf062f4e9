"""`clcheck init` writes the inferred builds as a config, and `infer: false` turns inference off."""

import pytest
from test_builds import FILL, MIRROR

CONFIG = ".clcheck.yaml"
ARMS = "".join(f"#ifdef {name.upper()}\n{FILL.format(name=name, value=1)}#endif\n" for name in ("one", "two"))


def init(clcheck, files, *args):
    for name, text in files.items():
        clcheck.write(name, text)
    result = clcheck("init", *args)
    assert result.returncode == 0, result.stderr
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
