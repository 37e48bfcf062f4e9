"""Builds a program under `oclgrind --data-races` and launches its kernels, through oclgrind_host.py."""

import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from harness import BenchError

HOST = Path(__file__).with_name("oclgrind_host.py")
COMMAND = ["oclgrind", "--data-races", "--num-threads", "1", "--local-mem-size", str(1 << 20)]
COMMAND += ["--max-errors", "20", sys.executable, "-B", str(HOST)]
# The optimiser may add loads that race. Without it, an `inline` function has no body.
OPTIONS = ["-w", "-cl-kernel-arg-info", "-cl-opt-disable", "-Dinline=static"]
MARK = "@"  # A line that a kernel prints to show that it got somewhere.


@dataclass(frozen=True)
class Launch:
    kernel: str
    local_size: list[int]
    groups: list[int]
    extent: int  # For the integer arguments that are named like a width or a size.
    integer: int  # For the other integers.


@dataclass(frozen=True)
class Result:
    is_valid: bool  # It was built, it ended, and every access was within its buffer.
    is_marked: bool
    fault: str  # Oclgrind's first report of a race or of divergence, or empty.


def read_result(output: str) -> Result:
    fault = re.search(r"^.*(data race|divergence detected).*(\n\t.*)*", output, re.MULTILINE)
    is_valid = "\nended\n" in output and not re.search("Invalid|FATAL|naligned|exceeds", output)
    return Result(is_valid, f"{MARK}\n" in output, fault[0] if fault else "")


@contextmanager
def program(source: str, options: list[str]) -> Iterator[Callable[[Launch], Result]]:
    pipe = subprocess.PIPE
    with subprocess.Popen(
        COMMAND, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, errors="replace"
    ) as host:

        def ask(request: object) -> str:
            assert host.stdin and host.stdout
            print(json.dumps(request), file=host.stdin, flush=True)
            lines: list[str] = []
            while (line := host.stdout.readline()) != "ready\n":
                if not line:
                    raise BenchError(f"{HOST.name} failed: {''.join(lines[-5:]).strip()}")
                lines.append(line)
            return "".join(lines)

        ask({"source": source, "options": [*options, *OPTIONS]})
        yield lambda launch: read_result(ask(asdict(launch)))
