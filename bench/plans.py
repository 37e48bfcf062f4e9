"""The worker's plans and records, as runner/worker/protocol.h defines them."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import Bench

HEADER = struct.Struct("<4s3I2Q7Q")  # Magic, version, kind, slot, tag, nanoseconds, and the parts' sizes.
MAGIC, VERSION = b"clck", 2
STEP_OPEN, STEP_BUILD = 1, 4
RECORD_DONE = 0


@dataclass(frozen=True)
class Record:
    is_done: bool
    seconds: float  # Of a launch, on the device; else 0.


def step(kind: int, first_part: bytes = b"", seconds: int = 0) -> bytes:
    """`seconds` is its time limit, or 0 for none."""
    return HEADER.pack(MAGIC, VERSION, kind, 0, 0, seconds * 10**9, len(first_part), *[0] * 6) + first_part


def run_plan(bench: Bench, plan: Path) -> Path:
    """Gives the records. A driver's crash only cuts them short."""
    records = plan.with_suffix(".records")
    bench.succeeds([bench.clcheck.with_name("clcheck-worker"), plan, records])
    return records


def read_records(path: Path) -> Iterator[Record]:
    data, at = path.read_bytes(), 0
    while at < len(data):
        _, _, kind, _, _, nanoseconds, *sizes = HEADER.unpack_from(data, at)
        at += HEADER.size + sum(sizes)
        yield Record(kind == RECORD_DONE, nanoseconds / 1e9)
