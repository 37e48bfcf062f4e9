"""Runs launches of one program under `oclgrind --data-races`, through oclgrind_host.py."""

import json
import re
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

HOST = Path(__file__).with_name("oclgrind_host.py")
# What the program prints where it wants to be seen.
MARK = "@"


@dataclass(frozen=True)
class Launch:
    kernel: str
    local_size: list[int]
    groups: list[int]
    extent: int  # For the integer arguments that are named like a width or a size.
    integer: int  # For the other integers.


@dataclass(frozen=True)
class Result:
    is_valid: bool  # It ended, and every access was within its buffer.
    is_marked: bool
    fault: str  # Oclgrind's first report of a race or of divergence, or empty.


def read_result(output: str) -> Result:
    fault = re.search(r".*(data race|divergence detected).*(\n.+|\n(?=\n\t))*", output)
    is_valid = "\nended\n" in output and not re.search("Invalid|FATAL|naligned|exceeds", output)
    return Result(is_valid, f"{MARK}\n" in output, fault[0] if fault else "")


def run(source: str, options: list[str], launches: list[Launch]) -> list[Result]:
    # The optimiser may add loads that race. Without it, an `inline` function has no body.
    options = [*options, "-w", "-cl-kernel-arg-info", "-cl-opt-disable", "-Dinline=static"]
    command = ["oclgrind", "--data-races", "--num-threads", "1", "--local-mem-size", str(1 << 20)]
    command += ["--max-errors", str(1 << 30), sys.executable, "-B", str(HOST)]
    results: list[Result] = []
    # A launch that does not end takes the host with it, and another host goes on from there.
    while rest := launches[len(results) :]:
        job = {"source": source, "options": options, "launches": [asdict(launch) for launch in rest]}
        done = subprocess.run(
            command, input=json.dumps(job).encode(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        outputs = done.stdout.decode(errors="replace").split("\nlaunching\n")[1:]
        is_unbuilt = not outputs
        results += map(read_result, [""] * len(rest) if is_unbuilt else outputs)
    return results
