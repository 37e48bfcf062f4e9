"""Runs a translated kernel for every work-item of a launch, and says what went wrong.

Groups run one after another, and a work-item runs until it must wait. Every access is logged with the
barriers that its work-item has passed, so a race shows whatever the order.
"""

from collections import defaultdict, namedtuple
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache
from itertools import accumulate, combinations, product
from math import prod

from oracle.translator import GLOBAL_FENCE, IMAGE_FENCE, LOCAL_FENCE, RANGES, translate

UNBOUNDED = 1 << 62  # Bytes in a buffer whose length nothing states.
READ, ATOMIC = "read", "atomic"  # In the log, in place of a stored value.

# What happens in a run that a proof may assume away, or that the interpreter cannot follow.
Event = Enum(
    "Event",
    "OVERFLOW INDEX_WRAP LONG_SHIFT WIDE_FACTOR OUT_OF_BOUNDS ZERO_DIVISOR ENDLESS "
    "UNDEFINED MISALIGNED UNSET",
)


class Stop(Exception):
    """The run cannot go on after the Event that this holds."""


@dataclass(frozen=True)
class Contents:
    at: Callable  # From a byte offset to the int there.
    is_distinct: bool = False
    is_sorted: bool = False
    name: str = ""

    def __repr__(self):
        return self.name


@dataclass(frozen=True)
class Buffer:
    contents: Contents
    allocation: str  # Buffers with one name here share their memory.
    origin: int = 0
    size: int = field(default=UNBOUNDED, repr=False)


@dataclass(frozen=True)
class Launch:
    """Where the local size does not divide the global size, the last group is short."""

    local_size: tuple
    global_size: tuple
    arguments: dict  # An int or a Buffer for each parameter that is not local.
    offset: tuple = (0, 0, 0)
    sub_group_size: int = 8
    local_contents: Contents = field(default=Contents(lambda offset: offset // 4 * 5 % 7), repr=False)
    local_bytes: int = field(default=UNBOUNDED, repr=False)  # Behind each local parameter.

    @property
    def geometry(self):
        return self.local_size, self.global_size, self.offset, self.sub_group_size

    @property
    def num_groups(self):
        return count_groups(self.local_size, self.global_size)


def count_groups(local_size, global_size):
    return tuple(-(-whole // local) for whole, local in zip(global_size, local_size, strict=True))


def ids_below(sizes):
    """In linear order."""
    return (ids[::-1] for ids in product(*map(range, sizes[::-1])))


# What the get_ functions of these names give a work-item.
Item = namedtuple(
    "Item",
    "local_id group_id global_id local_size enqueued_local_size global_size global_offset num_groups "
    "local_linear_id sub_group_id sub_group_local_id sub_group_size max_sub_group_size num_sub_groups",
)


Action = namedtuple("Action", "local_id group_id line")


def work_items(geometry, group):
    full, whole, offset, width = geometry
    size = tuple(min(full[d], whole[d] - group[d] * full[d]) for d in range(3))
    x, y, z = (offset[d] + group[d] * full[d] for d in range(3))
    count, groups = prod(size), count_groups(full, whole)
    for i, ids in enumerate(ids_below(size)):
        yield Item(
            ids, group, (x + ids[0], y + ids[1], z + ids[2]), size, full, whole, offset, groups,
            i, i // width, i % width, min(width, count - i // width * width), width, -(-count // width),
        )  # fmt: skip


def wrapped(value, low, high):
    return (value - low) % (high - low + 1) + low


class Arithmetic:
    """The operations that may cause an Event. OpenCL C lets a kernel go on after each."""

    def __init__(self):
        self.events = set()

    def quotient(self, a, b):
        if b == 0:
            self.events.add(Event.ZERO_DIVISOR)
            return 0
        return a // b if (a < 0) == (b < 0) else -(-a // b)

    def remainder(self, a, b):
        return a - b * self.quotient(a, b) if b else self.quotient(a, b)

    def overflow(self, value, low, high):
        self.events.add(Event.OVERFLOW)
        return wrapped(value, low, high)

    def wrap_index(self, value, low, high):
        self.events.add(Event.INDEX_WRAP)
        return wrapped(value, low, high)

    def shift_count(self, count, width):
        if not 0 <= count < width:
            self.events.add(Event.LONG_SHIFT)
        return count % width

    def factor(self, value, low):
        if not low <= value < low + (1 << 24):
            self.events.add(Event.WIDE_FACTOR)
        return value


def moved(pointer, distance):
    return pointer[0], pointer[1] + distance


@lru_cache(maxsize=64)
def compiled(python):
    scope = {"moved": moved}
    exec(python, scope)
    return scope["work_item"]


def collect(operation, uniform, values):
    """What a collective gives each work-item."""
    if operation == "broadcast" and not 0 <= uniform < len(values):
        raise Stop(Event.UNDEFINED)
    if operation == "scan_exclusive_add":
        return [total % (1 << 32) for total in accumulate(values[:-1], initial=0)]
    reductions = {"reduce_add": lambda v: sum(v) % (1 << 32), "reduce_max": max, "any": any, "all": all}
    return [values[uniform] if operation == "broadcast" else reductions[operation](values)] * len(values)


@dataclass
class Memory:
    values: dict = field(default_factory=dict)
    # An address to its accesses: (work-item, barriers passed, line, stored value or READ or ATOMIC).
    log: dict = field(default_factory=lambda: defaultdict(list))


View = namedtuple("View", "values log origin last is_local first_value")


def are_unordered(a, b):
    (first, first_passed, _, _), (second, second_passed, _, _) = a, b
    if first.group_id != second.group_id:
        return True
    if first is second or first_passed[0] != second_passed[0]:
        return False
    return first.sub_group_id != second.sub_group_id or first_passed[1] == second_passed[1]


class Run(Arithmetic):
    """One launch, run as it is made. With `groups`, only those run, and in that order.

    Memory is watched in whole ints, so a misaligned access stops the run, unless it is `by_bytes`.
    """

    def __init__(self, text, launch, max_rounds=4000, groups=None, by_bytes=False):
        super().__init__()
        self.program, self.launch = translate(text), launch
        self.rounds_left, self.by_bytes = max_rounds, by_bytes
        self.divergences = []  # Each maps the work-items of a group or sub-group to where they stopped.
        self.allocations = defaultdict(Memory)
        self.item = self.passed = None
        try:
            for group in groups or ids_below(launch.num_groups):
                self.run_group(group)
        except Stop as stop:
            self.events.add(stop.args[0])

    # What the kernel calls

    def rounds(self):
        count = 0
        while self.rounds_left > 0:
            self.rounds_left -= 1
            yield count
            count += 1
        raise Stop(Event.ENDLESS)

    def touch(self, pointer, distance, line, value):
        (values, log, origin, last, is_local, _), offset = pointer
        offset += distance
        if not 0 <= offset <= last:
            self.events.add(Event.OUT_OF_BOUNDS)
        address = origin + offset
        access = self.item, self.passed[is_local], line, value
        log[address].append(access)
        if self.by_bytes:
            for byte in range(address + 1, address + 4):
                log[byte].append(access)
        elif address & 3:
            raise Stop(Event.MISALIGNED)
        return values, address

    def load(self, pointer, distance, line, kind=READ):
        values, address = self.touch(pointer, distance, line, kind)
        return values[address] if address in values else pointer[0].first_value(pointer[1] + distance)

    def store(self, pointer, distance, line, value):
        values, address = self.touch(pointer, distance, line, value)
        values[address] = value

    def add_atomically(self, pointer, addend, line):
        view, offset = pointer
        old = self.load(pointer, 0, line, ATOMIC)
        view.values[view.origin + offset] = wrapped(old + addend, *RANGES["int"])
        return old

    def write_pixel(self, image, place, colour, line):
        if min(place) < 0:
            self.events.add(Event.OUT_OF_BOUNDS)
        image[0].log[place].append((self.item, self.passed[False], line, colour))

    def unset_value(self, offset):
        self.events.add(Event.UNSET)
        return self.launch.local_contents.at(offset)

    # Scheduling

    def argument(self, name, group):
        if name in self.program.local_arrays:
            memory, length = self.allocations[name, group], self.program.local_arrays[name]
            size = 4 * length if length else self.launch.local_bytes
            return View(memory.values, memory.log, 0, size - 4, True, self.unset_value), 0
        given = self.launch.arguments[name]
        if not isinstance(given, Buffer):
            return given
        memory = self.allocations[given.allocation]
        return View(memory.values, memory.log, given.origin, given.size - 4, False, given.contents.at), 0

    def run_group(self, group):
        program, items = self.program, list(work_items(self.launch.geometry, group))
        arguments = [self.argument(name, group) for name in program.parameters | program.local_arrays]
        work_item, load, store = compiled(program.python), self.load, self.store
        threads = [work_item(self, load, store, item, *arguments) for item in items]
        # Without calls that a sub-group makes together, it has no need to run by itself.
        width = self.launch.sub_group_size if ("sub_group", None) in program.queries else len(items)
        parts = [slice(start, start + width) for start in range(0, len(items), width)]
        # Barriers passed, for global and for local memory: the group's, and each sub-group's own.
        passed, passed_within = (0, 0), [(0, 0)] * len(parts)
        replies = [None] * len(items)
        while replies:
            stops = []
            for index, part in enumerate(parts):
                answers = replies[part]
                while answers:
                    self.passed = tuple(zip(passed, passed_within[index], strict=True))
                    waits = list(map(self.resume, items[part], threads[part], answers))
                    if all(key is None or key[0] != "sub_group" for key, _ in waits):
                        break
                    answers, passed_within[index] = self.meet(items[part], waits, passed_within[index])
                stops += waits
            if all(key is None for key, _ in stops):
                return
            replies, passed = self.meet(items, stops, passed)

    def resume(self, item, thread, reply):
        self.item = item
        try:
            return thread.send(reply)
        except StopIteration:
            return None, None

    def meet(self, items, stops, passed):
        """The replies to work-items that should be at one call, or None; and the barriers now passed."""
        keys, values = zip(*stops, strict=True)
        if len(set(keys)) > 1:
            self.divergences.append(dict(zip(items, keys, strict=True)))
            return None, passed
        _, operation, uniform, *_ = keys[0]
        if operation != "barrier":
            return collect(operation, uniform, values), passed
        fences = bool(uniform & (GLOBAL_FENCE | IMAGE_FENCE)), bool(uniform & LOCAL_FENCE)
        return values, (passed[0] + fences[0], passed[1] + fences[1])

    # Results

    def shared_cells(self):
        for memory in self.allocations.values():
            for accesses in memory.log.values():
                if len(accesses) > 1 and any(access[0] is not accesses[0][0] for access in accesses):
                    yield accesses

    def faults(self):
        """A subset of "divergence", "race" and "same value", which is a race of two equal stores."""
        found = {"divergence"} if self.divergences else set()
        for accesses in self.shared_cells():
            by_value = defaultdict(list)
            for access in accesses:
                by_value[access[3]].append(access)
            for first, second in combinations(by_value.values(), 2):
                if any(are_unordered(a, b) for a in first for b in second):
                    return found | {"race"}
            for value, equal in by_value.items():
                is_news = value not in (READ, ATOMIC) and "same value" not in found
                if is_news and any(are_unordered(a, b) for a, b in combinations(equal, 2)):
                    found.add("same value")
        return found

    def faults_between(self, first, second):
        """Those of two given Actions. The lines have no bearing on a divergence."""
        pair = {first[:2], second[:2]}
        found = set()
        for stops in self.divergences:
            if len({key for item, key in stops.items() if item[:2] in pair}) == 2:
                found.add("divergence")
        for accesses in self.shared_cells():
            sides = ([a for a in accesses if (*a[0][:2], a[2]) == action] for action in (first, second))
            for a, b in product(*sides):
                if are_unordered(a, b) and (a[3] != b[3] or a[3] not in (READ, ATOMIC)):
                    found.add("race" if a[3] != b[3] else "same value")
                    # Two updates may store one value, and still one of them is lost.
                    if any(c[3] == READ and c[0][:2] in pair for c in accesses):
                        found.add("race")
        return found
