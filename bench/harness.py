"""What the benchmarks share: running a command, comparing it with a peer, and Debian's packages."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CLANG = ["clang-19", "-fsyntax-only", "-w"]

Command = Sequence[str | Path]


class BenchError(Exception):
    """A figure could not be measured."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float  # The peak of the largest process.


@dataclass(frozen=True)
class Figure:
    name: str
    ours: float
    theirs: float
    unit: str
    peer: str
    at_most: float | None = None  # The target for ours over theirs.

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs

    @property
    def is_missed(self) -> bool:
        return self.at_most is not None and self.ratio > self.at_most


@dataclass(frozen=True)
class Bench:
    clcheck: Path
    counts_cpu: bool  # Rather than the time that passes.

    def run(self, command: Command, folder: Path = ROOT) -> Cost:
        """Only clcheck may end with 1, which means findings."""
        with tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors)
            _, status, usage = os.wait4(process.pid, 0)
            passed = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode not in ((0, 1) if command[0] == self.clcheck else (0,)):
                errors.seek(0)
                cause = errors.read().decode(errors="replace").strip()
                raise BenchError(f"{command[0]} ended with {process.returncode}: {cause}")
        return Cost(usage.ru_utime + usage.ru_stime if self.counts_cpu else passed, usage.ru_maxrss / 1024)

    def compare(
        self, ours: Sequence[Command], theirs: Sequence[Command], rounds: int, folder: Path = ROOT
    ) -> tuple[Cost, Cost]:
        """The best round of each list of commands. They take turns, so that a busy spell slows both."""

        def total(commands: Sequence[Command]) -> Cost:
            costs = [self.run(command, folder) for command in commands]
            return Cost(sum(cost.seconds for cost in costs), max(cost.mebibytes for cost in costs))

        def best(costs: Sequence[Cost]) -> Cost:
            return min(costs, key=lambda cost: cost.seconds)

        our_costs, their_costs = zip(*[(total(ours), total(theirs)) for _ in range(rounds)], strict=True)
        return best(our_costs), best(their_costs)


def debian_package(name: str) -> Path:
    """The folder in which the package is unpacked. It is downloaded once, and not installed."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "clcheck-corpus"
    if (cache / name).is_dir():
        return cache / name
    print(f"downloading {name} into {cache}", file=sys.stderr)
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as work:
        subprocess.run(["apt-get", "-q", "download", name], cwd=work, stdout=sys.stderr, check=True)
        (archive,) = Path(work).glob("*.deb")
        subprocess.run(["dpkg-deb", "--extract", archive, name], cwd=work, check=True)
        Path(work, name).rename(cache / name)
    return cache / name
