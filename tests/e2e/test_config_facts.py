"""The config's `kernels` and `severity`."""

import pytest

# It races unless the stride is not 0.
STRIDED = (
    "kernel void spread(global int *p, int stride) { p[get_global_id(0) * stride] = get_global_id(0); }\n"
)
# It races unless a group is one work-item.
PER_GROUP = "kernel void per_group(global int *p) { p[get_group_id(0)] = get_local_id(0); }\n"
FLIP = """\
kernel void flip(global int *p) {
    local int tile[4];
    tile[get_local_id(0)] = p[get_global_id(0)];
    p[get_global_id(0)] = tile[3 - get_local_id(0)];
}
"""


def verdicts(clcheck, *args):
    report = clcheck.json(*args)
    assert not report["failures"]
    return [kernel["verdict"] for kernel in report["kernels"]]


def test_entries_apply_by_name_and_file_and_pass_over_a_kernel_that_lacks_a_name(clcheck):
    clcheck.write("a.cl", STRIDED + PER_GROUP)
    clcheck.write("lib/b.cl", STRIDED + PER_GROUP)
    clcheck.write(
        ".clcheck.yaml",
        'kernels:\n  - {match: "*", assume: [stride > 0]}\n  - {match: "per_*", files: lib, local-size: 1}\n',
    )
    assert verdicts(clcheck, ".") == ["safe", "faulty", "safe", "safe"]
    assert clcheck(".").stderr == ""


@pytest.mark.parametrize(
    ("config", "source", "flags", "verdict"),
    [
        ("[{match: '*', local-size: 8}, {match: '*', local-size: 1}]", PER_GROUP, [], "safe"),
        ("{match: '*', local-size: 1}\nfiles: {match: a.cl, local-size: 8}", PER_GROUP, [], "safe"),
        ("{match: '*', local-size: 1}", PER_GROUP, ["--local-size", "8"], "faulty"),
        ("{match: '*', local-size: 1}", "// clcheck: local-size=8\n" + PER_GROUP, [], "faulty"),
        (
            "{match: '*', local-size: 1}",
            "// clcheck: assume get_local_size(0) > 4\n" + PER_GROUP,
            [],
            "faulty",
        ),
        ("{match: '*', assume: get_local_size(0) == 1}", PER_GROUP, ["--local-size", "8"], "faulty"),
        ("{match: '*', assume: stride > 0}", "// clcheck: assume stride == 0\n" + STRIDED, [], "faulty"),
        ("{match: '*', assume: stride > 0}", "// clcheck: assume stride < 9\n" + STRIDED, [], "safe"),
    ],
)
def test_directives_and_flags_win_and_then_the_later_entry(clcheck, config, source, flags, verdict):
    clcheck.write("a.cl", source)
    clcheck.write(".clcheck.yaml", f"kernels: {config}\n")
    assert verdicts(clcheck, ".", *flags) == [verdict]


def test_entries_hold_for_the_strings_of_a_host(clcheck):
    clcheck.write(
        "main.py", f"import pyopencl as cl\ncl.Program(cl.create_some_context(), {PER_GROUP!r}).build()\n"
    )
    assert verdicts(clcheck, ".") == ["faulty"]
    clcheck.write(".clcheck.yaml", "kernels: {match: per_group, files: main.py, local-size: 1}")
    assert verdicts(clcheck, ".") == ["safe"]
    clcheck.write(".clcheck.yaml", "kernels: {match: per_group, assume: p.x > 0}")
    result = clcheck(".")
    assert result.returncode == 2
    assert ".clcheck.yaml:1:37: " in result.stderr


def test_entries_hold_for_runs_but_a_sim_file_gives_its_own_launch(clcheck):
    clcheck.write("a.cl", PER_GROUP)
    clcheck.write(".clcheck.yaml", "kernels: {match: '*', local-size: 1, global-size: 4}")
    report = clcheck.json("run", "a.cl")
    assert (report["findings"], report["summary"]["kernels_checked"]) == ([], 1)
    assert clcheck("run", "a.cl", "--local-size", 2).returncode == 1
    clcheck.write("a.sim", "a.cl\nper_group\n4 1 1\n2 1 1\n<size=16 fill=0 int>\n")
    assert clcheck("run", "a.sim").returncode == 1


def test_entries_and_severities_hold_for_confirm_and_fix(clcheck):
    path = clcheck.write("a.cl", FLIP + PER_GROUP)
    clcheck.write(
        ".clcheck.yaml",
        "severity: {sync: note}\nkernels: [{match: flip, local-size: 4}, {match: per_group, local-size: 1}]",
    )
    found = [
        (f["rule"], f["severity"], f["confirmation"]) for f in clcheck.json("--confirm", ".")["findings"]
    ]
    assert found == [("missing-barrier", "note", "confirmed")]
    assert clcheck("--fix", ".").returncode == 0
    assert path.read_text().count("barrier(") == 1
    assert verdicts(clcheck, ".") == ["safe", "safe"]


def test_what_applies_to_no_kernel_draws_a_notice_when_the_whole_project_is_checked(clcheck):
    clcheck.write("src/a.cl", STRIDED + "#ifdef OLD\nkernel void old(int n) {}\n#endif\n")
    clcheck.write(
        ".clcheck.yaml",
        "kernels:\n- {match: sprad, local-size: 1}\n- {match: '*d*', files: src, local-size: 1}\n"
        "- {match: spread, assume: [stride > 0, strde < 9]}\n- {match: old, assume: n > 0}\n",
    )
    first, second = clcheck(".").stderr.splitlines()
    assert ".clcheck.yaml:2:3: this entry of `kernels` applies to no kernel" in first
    assert ".clcheck.yaml:4:40: 'assume strde < 9' applies to no kernel" in second
    for args in (["src"], ["src/a.cl"], [".", "--kernel", "spread"], [".", "--shard", "1/2"]):
        assert "applies to no kernel" not in clcheck(*args).stderr


def test_a_rules_severity_wins_over_its_groups(clcheck):
    clcheck.write("a.cl", FLIP + PER_GROUP + "#ifdef OLD\nkernel void old() {}\n#endif\n")
    clcheck.write(".clcheck.yaml", "severity: {data-race: warning, sync: note, not-checked: error}")
    report = clcheck.json(".", "--local-size", 4, "--no-infer")
    assert [(f["rule"], f["severity"]) for f in report["findings"]] == [
        ("missing-barrier", "note"),
        ("data-race", "warning"),
        ("not-checked", "error"),
    ]
    assert clcheck(".", "--local-size", 4, "--ignore", "not-checked", "--fail-on", "error").returncode == 0


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("severity: {data-rase: note}", "1:12: unknown key 'data-rase'; did you mean 'data-race'?"),
        ("severity: {sync: off}", "1:18: expected error, warning or note, not 'off'"),
        ("severity: [sync]", "1:11: expected keys with values"),
        ("kernels: {assume: n > 0}", "1:10: 'match' is missing"),
        ("kernels: {match: '*'}", "1:10: this entry states nothing"),
        ("kernels: {match: src/*.cl, local-size: 4}", "1:18: 'src/*.cl' can match no kernel's name"),
        ("kernels: {match: k, localsize: 4}", "did you mean 'local-size'?"),
        ("kernels: {match: k, global-size: [1, 2, 3, 4]}", "1:34: global-size: a launch has at most 3"),
        ("kernels: {match: k, assume: ['(n > 0']}", "1:30: assume: "),
    ],
)
def test_a_bad_value_is_an_error_with_its_position(clcheck, config, message):
    clcheck.write("a.cl", STRIDED)
    clcheck.write(".clcheck.yaml", config)
    result = clcheck(".")
    assert result.returncode == 2
    assert message in result.stderr
