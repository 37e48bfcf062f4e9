"""Verdicts on the tests' random kernels, against Oclgrind. CLCHECK_SEEDS=FIRST:LAST tries others."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

from harness import ROOT, Bench, Count

sys.path.append(str(ROOT / "tests/e2e"))
random_kernels = import_module("random_kernels")

SEEDS = range(*map(int, os.environ.get("CLCHECK_SEEDS", "10000:11000").split(":")))
# For a, b, g, out and counter. The first three hold the generator's margins.
BUFFERS = (
    "<size=16384>\n" * 2 + "<size=32768 int range=0:1:8191>\n<size=4096 int fill=0>\n<size=4 int fill=0>\n"
)
TIME_LIMIT_SECONDS = 10


class RandomKernel(Protocol):
    name: str
    text: str
    is_2d: bool


@dataclass(frozen=True)
class Launch:
    text: str
    name: str
    local: list[int]
    whole: list[int]
    n: int


def oclgrind_objects(launch: Launch) -> bool | None:
    """Whether it sees a race or divergence. None if the launch is endless or leaves its buffers."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.cl").write_text(launch.text)
        sizes = [" ".join(map(str, [*size, 1, 1][:3])) for size in (launch.whole, launch.local)]
        Path(folder, "k.sim").write_text(
            "\n".join(["k.cl", launch.name, *sizes, BUFFERS, f"<size=4> {launch.n}\n"])
        )
        command = [
            "oclgrind-kernel",
            "--data-races",
            "--num-threads",
            "1",
            "--build-options",
            "-cl-opt-disable",
            "k.sim",
        ]
        try:
            done = subprocess.run(
                command, cwd=folder, capture_output=True, text=True, timeout=TIME_LIMIT_SECONDS
            )
        except subprocess.TimeoutExpired:
            return None
    if re.search("data race|divergence", done.stderr):
        return True
    return None if done.returncode or "Invalid" in done.stderr else False


def usual_launch(kernel: RandomKernel) -> Launch:
    local = [3, 2] if kernel.is_2d else [8]
    return Launch(kernel.text, kernel.name, local, [2 * local[0], *local[1:]], 3)


def large_launch(kernel: RandomKernel) -> Launch:
    """Past the largest constant of a wide kernel."""
    local = [33, 3] if kernel.is_2d else [67]
    return Launch(kernel.text, kernel.name, local, [2 * local[0], *local[1:]], 3)


def witness_launch(kernel: RandomKernel, finding: dict[str, Any]) -> Launch:
    local, whole, n = random_kernels.witness_of(finding)
    return Launch(kernel.text, kernel.name, local, whole, 3 if n is None else n)


def judge(launches: list[Launch]) -> list[bool]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return [objects for objects in pool.map(oclgrind_objects, launches) if objects is not None]


def check(bench: Bench, is_wide: bool) -> tuple[dict[str, Any], Any]:
    """The kernels by their names, and the report on them."""
    made = [random_kernels.make_kernel(seed, is_wide) for seed in SEEDS]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "random.cl").write_text("".join(kernel.text for kernel in made))
        report = bench.report(["--select", "sync", "random.cl"], Path(folder))
    return {kernel.name: kernel for kernel in made}, report


def figures(bench: Bench) -> Iterator[Count]:
    kernels, report = check(bench, is_wide=False)
    safe = judge([usual_launch(kernels[k["name"]]) for k in report["kernels"] if k["verdict"] == "safe"])
    yield Count("safe, and clean in Oclgrind", safe.count(False), len(safe), "kernels", at_least=1)

    # Oclgrind is given contents of our own, so it cannot follow a witness that chose some.
    findings = {
        finding["kernel"]: finding
        for finding in report["findings"]
        if finding["severity"] != "note" and not kernels[finding["kernel"]].uses_data
    }
    faulty = judge([witness_launch(kernels[name], finding) for name, finding in findings.items()])
    yield Count("witnesses that Oclgrind confirms", sum(faulty), len(faulty), "kernels", at_least=0.99)

    kernels, report = check(bench, is_wide=True)
    safe = judge([large_launch(kernels[k["name"]]) for k in report["kernels"] if k["verdict"] == "safe"])
    yield Count("safe, and clean in large groups", safe.count(False), len(safe), "kernels", at_least=1)
