"""`clcheck exec`: a loop of small launches beside the bare program, and memory as the loop grows."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import ROOT, Bench, BenchError, Figure

LAUNCHES = 100_000


def checker_mebibytes(bench: Bench, program: Path, launches: int) -> float:
    """clcheck's own peak, read by the shell that it runs, since the program's is the larger."""
    script = '"$0" "$1" && grep VmHWM /proc/$PPID/status'
    command = [str(bench.clcheck), "exec", "--", "sh", "-c", script, str(program), str(launches)]
    peak = re.search(r"\d+", subprocess.run(command, capture_output=True, text=True, check=True).stdout)
    if not peak:
        raise BenchError("clcheck's peak memory could not be read")
    return int(peak[0]) / 1024


def figures(bench: Bench) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "launch_loop")
        source = ROOT / "bench/hosts/launch_loop.c"
        subprocess.run(["cc", "-O2", "-g", str(source), "-o", str(program), "-lOpenCL"], check=True)
        bare: list[str | Path] = [program, str(LAUNCHES)]
        ours, theirs = bench.compare([[bench.clcheck, "exec", "--", *bare]], [bare], rounds=5)
        yield Figure("100,000 launches", ours.seconds, theirs.seconds, "s", "the bare program", at_most=1.3)
        few, many = (checker_mebibytes(bench, program, count) for count in (LAUNCHES // 10, 4 * LAUNCHES))
        yield Figure("memory, 400,000 launches", many, few, "MiB", "that of 10,000", at_most=1.05)
