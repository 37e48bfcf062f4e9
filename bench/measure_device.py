"""The fixtures' launches and a large sum, on this machine's device or, with --plans, on another's."""

import re
from collections.abc import Iterator
from pathlib import Path

from harness import ROOT, Bench, BenchError, Command, Count, Figure

ITEMS = ["--arg", f"n={1 << 24}", "--arg", "in=fill(1)[n]", "--local-size", "256", "--profile"]
SUM = ["run", "kernels/reduce_tree.cl", *ITEMS]
COPY = ["run", "bench/launches/copy.cl", *ITEMS]


def fixture_launches() -> list[Path]:
    """A reduction that drops elements is left out, since it breaks no rule of memory."""
    return [
        launch.relative_to(ROOT)
        for launch in sorted(ROOT.glob("testdata/*/*/bad.sim"))
        if not any("reduction-drops-elements" in path.read_text() for path in launch.parent.glob("bad/*"))
    ]


def draws_alarm(bench: Bench, launch: Path, source: Command) -> bool:
    return any(
        finding["severity"] != "note" for finding in bench.report(["run", launch, *source])["findings"]
    )


def milliseconds(bench: Bench, command: Command) -> float:
    printed = bench.output(command)
    time = re.search(r": ([\d.]+) ms", printed)
    if not time or "wrong-result" in printed:
        raise BenchError(f"the launch went wrong: {printed}")
    return float(time[1])


def write_plans(bench: Bench, folder: Path) -> None:
    launches = [path.with_name(name) for path in fixture_launches() for name in ("bad.sim", "good.sim")]
    for command in [SUM, COPY, *(["run", str(launch)] for launch in launches)]:
        bench.output([*command, "--save-plan", folder])
    print(f"On the other machine, run clcheck-worker NAME.plan NAME.records for each plan in {folder}.")
    print("Bring the records back there, and run this again.")


def figures(bench: Bench) -> Iterator[Figure | Count]:
    if bench.plans and not any(bench.plans.glob("*.records")):
        write_plans(bench, bench.plans)
        return
    source: Command = ["--records", bench.plans] if bench.plans else []
    launches = fixture_launches()
    seen = sum(draws_alarm(bench, launch, source) for launch in launches)
    yield Count("faults that a run shows", seen, len(launches), "launches", at_least=1)
    clean = sum(not draws_alarm(bench, launch.with_name("good.sim"), source) for launch in launches)
    yield Count("mended twins that run clean", clean, len(launches), "launches", at_least=1)
    ours, theirs = (milliseconds(bench, [*command, *source]) for command in (SUM, COPY))
    yield Figure("a sum of 2^24 items", ours, theirs, "ms", "a copy of them")
