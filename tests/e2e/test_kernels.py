"""The examples in kernels/ are correct, and what their comments promise is true."""

import re
import shutil
import subprocess

import pytest
from conftest import BINARY_DIR, HANG_SECONDS, ROOT

KERNELS = ROOT / "kernels"


def test_every_example_runs_and_keeps_its_promise(clcheck):
    files = sorted(KERNELS.glob("*.cl"))
    report = clcheck.json("--confirm", *files)
    assert (report["findings"], report["failures"]) == ([], [])
    declared = {name for file in files for name in re.findall(r"kernel void (\w+)", file.read_text())}
    assert {kernel["name"] for kernel in report["kernels"] if kernel["launches"]} == declared


def test_the_host_draws_no_finding(clcheck):
    report = clcheck.json(KERNELS)
    assert (report["findings"], report["failures"]) == ([], [])


def test_the_host_prints_the_sum():
    output = subprocess.check_output(
        [BINARY_DIR / "example-sum"], cwd=KERNELS, text=True, timeout=HANG_SECONDS
    )
    assert int(output) == sum(i % 10 for i in range(100_000))


@pytest.mark.parametrize(
    ("command", "file", "right", "wrong", "rule"),
    [
        ("check", "reverse.cl", "barrier(CLK_LOCAL_MEM_FENCE);", "", "missing-barrier"),
        ("check", "matmul.cl", "barrier(CLK_LOCAL_MEM_FENCE);\n    }", "}", "missing-barrier"),
        (
            "check",
            "histogram.cl",
            "atomic_inc(&group_counts[bytes[gid]])",
            "group_counts[bytes[gid]]++",
            "data-race",
        ),
        ("check", "host/sum.c", "cl_uint length", "size_t length", "arg-size"),
        ("run", "reduce_pairwise.cl", "if (left < n)", "if (right < n)", "wrong-result"),
        ("run", "nbody.cl", "int j = 0", "int j = 1", "wrong-result"),
    ],
)
def test_a_broken_example_is_caught(clcheck, command, file, right, wrong, rule):
    shutil.copytree(KERNELS, clcheck.folder, dirs_exist_ok=True)
    text = (KERNELS / file).read_text()
    assert right in text
    clcheck.write(file, text.replace(right, wrong))
    report = clcheck.json(command, file if command == "run" else ".")
    assert {finding["rule"] for finding in report["findings"]} == {rule}
