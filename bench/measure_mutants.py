"""Real kernels with one slip each. Oclgrind judges those that clcheck calls `safe`.

CLCHECK_SEEDS=FIRST:LAST chooses which of each kernel's mutants are tried. Each wrong `safe` is printed.
"""

import os
import re
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from pathlib import Path
from random import Random
from typing import Any

import oclgrind
from corpus import KernelFile, image_files
from harness import Bench, Count
from mutations import KINDS, Mutation, mutated, mutations_by_kernel

ROUNDS = range(*map(int, os.environ.get("CLCHECK_SEEDS", "0:4").split(":")))
# By the number of dimensions. Oclgrind is slow, and two groups in each show most races.
SHAPES = {1: ([8], [2]), 2: ([4, 4], [2, 2]), 3: ([2, 2, 2], [4, 2, 2])}
# For extents and for other integers, until a launch is valid and reaches the slip. 7 leaves spare work-items.
ARGUMENTS = [(7, 1), (8, 2), (8, 0)]


@dataclass(frozen=True)
class Outcome:
    kind: str
    verdict: str
    was_run: bool
    has_fault: bool


def in_turns(kernel: str, mutations: list[Mutation]) -> list[Mutation]:
    """Shuffled, with the kinds taking turns so that the rare ones come up."""
    shuffled = Random(kernel).sample(mutations, len(mutations))
    by_kind = [[mutation for mutation in shuffled if mutation.kind == kind] for kind in KINDS]
    return [mutation for turn in zip_longest(*by_kind) for mutation in turn if mutation]


def check(bench: Bench, file: KernelFile, source: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.cl").write_text(source, "latin-1")
        return bench.report([*file.flags, f"-I{file.path.parent}", "-DMUTATED(e)=(e)", "k.cl"], Path(folder))


def allowed_launch(kernel: str, reason: str, arguments: tuple[int, int]) -> oclgrind.Launch:
    """It keeps to what the reason of a `safe` verdict says was assumed."""
    rank = re.search(r"a launch in (\d) dimension", reason)
    local, groups = (sizes.copy() for sizes in SHAPES[int(rank[1]) if rank else 3])
    for dimension in re.findall(r"a local size of 1 in dimension (\d)", reason):
        groups[int(dimension)] *= local[int(dimension)]
        local[int(dimension)] = 1
    for dimension in re.findall(r"one group in dimension (\d)", reason):
        groups[int(dimension)] = 1
    return oclgrind.Launch(kernel, local, groups, *arguments)


def run_mutants(file: KernelFile, source: str, reasons: dict[str, str]) -> dict[str, str]:
    """For each kernel that was really run, Oclgrind's report of a fault or an empty text."""
    options = [*file.flags, f"-I{file.path.parent}"]
    source = f'#define MUTATED(e) (printf("{oclgrind.MARK}\\n"), (e))\n#line 1\n{source}'
    faults: dict[str, str] = {}
    with oclgrind.program(source, options) as run:
        for name, reason in reasons.items():
            for launch in (allowed_launch(name, reason, arguments) for arguments in ARGUMENTS):
                if (result := run(launch)).is_valid and result.is_marked:
                    faults[name] = result.fault and f"{launch}\n{result.fault}"
                    break
    return faults


def judge_file(bench: Bench, file: KernelFile) -> list[Outcome]:
    """One program has a slip in each of its kernels, since building it takes the most time."""
    original = file.path.read_text("latin-1")
    queues = {name: in_turns(name, found) for name, found in mutations_by_kernel(original).items()}
    before = {
        k["name"]: k["reason"] for k in check(bench, file, original)["kernels"] if k["verdict"] == "safe"
    }
    outcomes = []
    for turn in ROUNDS:
        chosen = {name: queue[turn] for name, queue in queues.items() if turn < len(queue)}
        if not chosen:
            break
        source = mutated(original, list(chosen.values()))
        kernels = {k["name"]: k for k in check(bench, file, source)["kernels"] if k["name"] in chosen}
        # The faulty ones show whether such launches can expose a fault at all.
        reasons = {
            name: before[name] for name, k in kernels.items() if k["verdict"] == "faulty" and name in before
        }
        reasons |= {name: k["reason"] for name, k in kernels.items() if k["verdict"] == "safe"}
        faults = run_mutants(file, source, reasons) if reasons else {}
        for name, kernel in kernels.items():
            outcomes.append(
                Outcome(chosen[name].kind, kernel["verdict"], name in faults, bool(faults.get(name)))
            )
            if kernel["verdict"] == "safe" and faults.get(name):
                line = original.count("\n", 0, chosen[name].start) + 1
                print(
                    f"{file.path}:{line}: wrongly safe with `{chosen[name].text}`: {faults[name]}",
                    file=sys.stderr,
                )
    return outcomes


def figures(bench: Bench) -> Iterator[Count]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = [
            each for file in pool.map(partial(judge_file, bench), image_files(bench)) for each in file
        ]
    safe = [outcome for outcome in outcomes if outcome.verdict == "safe"]
    yield Count("mutants called safe", len(safe), len(outcomes), "mutants")
    run = [outcome for outcome in safe if outcome.was_run]
    yield Count("  really run by Oclgrind", len(run), len(safe), "mutants", at_least=0.5)
    for kind in KINDS:
        if of_kind := [outcome.was_run for outcome in safe if outcome.kind == kind]:
            yield Count(f"    {kind}", sum(of_kind), len(of_kind), "mutants")
    yield Count(
        "  run, and clean", sum(not outcome.has_fault for outcome in run), len(run), "mutants", at_least=1
    )
    for kind in KINDS:
        of_kind = [outcome.verdict == "faulty" for outcome in outcomes if outcome.kind == kind]
        yield Count(f"{kind} mutants called faulty", sum(of_kind), len(of_kind), "mutants")
    seen = [outcome.has_fault for outcome in outcomes if outcome.verdict == "faulty" and outcome.was_run]
    yield Count("faulty, run, and seen by Oclgrind", sum(seen), len(seen), "mutants", at_least=0.5)
