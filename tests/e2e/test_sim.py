"""Oclgrind's `.sim` files, compared with Oclgrind itself."""

import subprocess

import pytest

KERNEL = """\
typedef float real;
kernel void blend(global int *out, global const uchar4 *bytes, constant float *ramp, global real *sums,
                global ushort *words, global long *absent, local int *scratch, short2 pair) {
    size_t i = get_global_id(0);
    scratch[get_local_id(0)] = bytes[i].x + bytes[i].w * pair.y;
    out[i] = scratch[get_local_id(0)] + (absent ? 1000 : 0) + get_work_dim();
    sums[i] += ramp[i] / 4;
    words[i] += pair.x;
}
"""
SIM = """\
# The program, then the kernel.
k.cl blend
4 1 1 # global
2 1
1
<size=16 noinit wo dump>
<size=16 ro hex> ff 0 0 1  0x10 0 0 2
    # between values
    a 0 0 3  7F 0 0 4
<size=16 range=1.5:-0.5:0>
<size=16 float fill=1e-3 dump>
<size=8 hex range=10:8:28 dump>
<null>
<size=8>
<size=4> -2 +3
"""


def test_every_kind_of_argument_gives_what_oclgrind_gives(clcheck):
    clcheck.write("k.cl", KERNEL)
    clcheck.write("a.sim", SIM)
    expected = subprocess.check_output(["oclgrind-kernel", "a.sim"], cwd=clcheck.folder, text=True)
    result = clcheck("run", "a.sim", "--format", "concise")
    assert result.returncode == 0, result.stdout + result.stderr
    assert expected.count(" = ") == 12
    assert result.stdout.strip() == expected.strip()


def test_the_program_is_found_beside_a_file_from_windows(clcheck):
    clcheck.write("sub/k.cl", KERNEL)
    clcheck.write("sub/a.sim", SIM.replace("\n", "\r\n").encode("utf-16"))
    report = clcheck.json("run", "sub/a.sim")
    assert (report["findings"], report["failures"]) == ([], [])
    assert [(kernel["file"], kernel["launches"]) for kernel in report["kernels"]] == [("sub/k.cl", 1)]


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("k.cl blend", "gone.cl mix", "a.sim:2: the program: 'gone.cl'"),
        ("k.cl blend", "k.cl max", "no kernel named 'max'"),
        ("2 1\n", "3 1\n", "does not divide"),
        ("7F", "17F", "a.sim:9: argument 'bytes': expected a value of type uchar"),
        ("1.5:-0.5:0", "1.5:-0.5:0.5", "gives 3 values"),
        ("noinit wo", "noinit fill=0", "only one of"),
        ("float fill", "fill0", "unknown word"),
        ("<null>", "<null size=8>", "'null' does not go"),
        ("<size=8>", "<size=8 dump>", "only for buffers"),
        ("<size=4> -2 +3", "<size=4> -2", "ends too soon"),
        ("+3\n", "+3\n<size=4>\n", "after the last argument"),
    ],
)
def test_what_oclgrind_refuses_is_refused_with_its_place(clcheck, right, wrong, words):
    clcheck.write("k.cl", KERNEL)
    clcheck.write("a.sim", SIM.replace(right, wrong))
    result = clcheck("run", "a.sim")
    assert result.returncode == 2
    assert words in result.stderr
    theirs = subprocess.run(
        ["oclgrind-kernel", "a.sim"], cwd=clcheck.folder, capture_output=True, check=False
    )
    assert theirs.returncode != 0


@pytest.mark.parametrize(("right", "wrong"), [("noinit wo", "noinit ro"), ("ro hex", "wo hex")])
def test_a_buffer_is_used_only_as_its_header_allows(clcheck, right, wrong):
    clcheck.write("k.cl", KERNEL)
    clcheck.write("a.sim", SIM.replace(right, wrong))
    assert [finding["rule"] for finding in clcheck.json("run", "a.sim")["findings"]] == ["buffer-access"]
