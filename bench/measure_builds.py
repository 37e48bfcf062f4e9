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

TIME_LIMIT_SECONDS = 60  # As in a run.


def instrumented_sources(bench: Bench, file: KernelFile) -> list[bytes]:
    """One for each kernel. It is empty for a kernel that cannot be instrumented."""
    command: Command = [bench.clcheck.with_name("print_instrumented"), file.path, *file.flags]
    return subprocess.run(command, capture_output=True, check=True).stdout.split(b"\0")[:-1]


def builds(bench: Bench, source: bytes) -> bool:
    """Each has a worker of its own, since a time-out ends the plan."""
    with tempfile.TemporaryDirectory() as folder:
        plan = Path(folder, "build.plan")
        plan.write_bytes(step(STEP_OPEN) + step(STEP_BUILD, source, TIME_LIMIT_SECONDS))
        return [record.is_done for record in read_records(run_plan(bench, plan))] == [True, True]


def figures(bench: Bench) -> Iterator[Count]:
    kernels = [source for file in all_files(bench) for source in instrumented_sources(bench, file)]
    sources = [source for source in kernels if source]
    yield Count("real kernels, instrumented", len(sources), len(kernels), "kernels")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        built = sum(pool.map(lambda source: builds(bench, source), sources))
    yield Count("instrumented and built", built, len(kernels), "kernels", at_least=0.95)
