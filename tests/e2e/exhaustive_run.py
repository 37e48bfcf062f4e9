"""Runs a kernel of random_kernels.py for every work-item of a launch, and says what went wrong."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from random_kernels import GLOBAL, LOCAL

MAX_ROUNDS = 4000  # Of all the loops of all the work-items.
MAX_INDEX = 1 << 20


class OutOfScope(Exception):
    """The run is too long, or it overflows, which verdicts assume away."""


def i32(value):
    return (value + (1 << 31)) % (1 << 32) - (1 << 31)


def signed(value):
    if not -(1 << 31) <= value < 1 << 31:
        raise OutOfScope
    return value


def u32(value):
    return value % (1 << 32)


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def remainder(a, b):
    return a - b * quotient(a, b)


@dataclass(frozen=True)
class Launch:
    width: int
    height: int
    groups: int
    n: int


class Run:
    def __init__(self):
        self.memory = {}
        self.accesses = defaultdict(set)  # Cell to (group, interval, work-item, value stored or None).
        self.group = self.item = self.rounds = self.tickets = 0
        self.intervals = {LOCAL: 0, GLOBAL: 0}

    def tick(self):
        self.rounds += 1
        if self.rounds > MAX_ROUNDS:
            raise OutOfScope

    def touch(self, pointer, index, value):
        array, start = pointer
        if abs(start + index) > MAX_INDEX:
            raise OutOfScope
        cell = (array, start + index, None if array == "g" else self.group)
        interval = self.intervals[GLOBAL if array == "g" else LOCAL]
        self.accesses[cell].add((self.group, interval, self.item, value))
        return cell

    def load(self, pointer, index):
        cell = self.touch(pointer, index, None)
        return self.memory.get(cell, (cell[1] * 5 + self.group) % 7)

    def store(self, pointer, index, value):
        self.memory[self.touch(pointer, index, value)] = value

    def draw(self):
        self.tickets += 1
        return self.tickets - 1

    def races(self):
        return any(
            (a[0] != b[0] or (a[1] == b[1] and a[2] != b[2])) and a[3] != b[3]
            for accesses in self.accesses.values()
            for a in accesses
            if a[3] is not None
            for b in accesses
        )

    def group_diverges(self, items):
        while True:
            stops = []
            for index, item in enumerate(items):
                self.item = index
                stops.append(next(item, None))
            if any(stop != stops[0] for stop in stops):
                return True
            if stops[0] is None:
                return False
            for flag in stops[0][1]:
                self.intervals[flag] += 1


@cache
def compiled(python):
    scope = {"i32": i32, "u32": u32, "signed": signed, "quotient": quotient, "remainder": remainder}
    exec(python, scope)
    return scope["work_item"]


def faults_in(kernel, launch):
    """A subset of {"race", "divergence"}."""
    work_item = compiled(kernel.python)
    run, faults, size = Run(), set(), launch.width * launch.height
    for group in range(launch.groups):
        run.group = group
        pointers = [("a", 0), ("b", 0), ("g", 0)]
        items = [
            work_item(run, *pointers, launch.n, size, i, i % launch.width, i // launch.width, group)
            for i in range(size)
        ]
        if run.group_diverges(items):
            faults.add("divergence")
    return faults | ({"race"} if run.races() else set())
