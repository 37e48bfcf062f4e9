"""The share of real kernels whose instrumented form the device's compiler takes."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from corpus import KernelFile, all_files
from harness import Bench, Command, Count
from plans import STEP_BUILD, STEP_OPEN, read_records, run_plan, step


def instrumented_sources(bench: Bench, file: KernelFile) -> list[bytes]:
    """One for each kernel. It is empty for a kernel that cannot be instrumented."""
    command: Command = [bench.clcheck.with_name("print_instrumented"), file.path, *file.flags]
    return subprocess.run(command, capture_output=True, check=True).stdout.split(b"\0")[:-1]


def count_builds(bench: Bench, sources: list[bytes]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        plan = Path(folder, "builds.plan")
        plan.write_bytes(step(STEP_OPEN) + b"".join(step(STEP_BUILD, source) for source in sources if source))
        _, *builds = read_records(run_plan(bench, plan))
        return sum(record.is_done for record in builds)


def figures(bench: Bench) -> Iterator[Count]:
    files = [instrumented_sources(bench, file) for file in all_files(bench)]
    total = sum(map(len, files))
    yield Count(
        "real kernels, instrumented", sum(bool(source) for file in files for source in file), total, "kernels"
    )
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        built = sum(pool.map(lambda sources: count_builds(bench, sources), files))
    yield Count("instrumented and built", built, total, "kernels", at_least=0.95)
