"""Runs each bench/measure_NAME.py, whose `figures(bench)` yields Figures. Exits 1 if a target is missed."""

import argparse
import importlib
import subprocess
import sys
from pathlib import Path

from harness import ROOT, Bench, BenchError, Figure

PREFIX = "measure_"


def describe(figure: Figure) -> str:
    line = (
        f"{figure.name:<28}{figure.ratio:>7.3g} x {figure.peer}"
        f" ({figure.ours:.3g} {figure.unit} against {figure.theirs:.3g} {figure.unit})"
    )
    if figure.at_most is None:
        return line
    return f"{line}; at most {figure.at_most:.3g}: {'MISSED' if figure.is_missed else 'met'}"


def measure(name: str, bench: Bench) -> int:
    """Prints the figures, and gives the exit status that they call for."""
    status = 0
    try:
        for figure in importlib.import_module(PREFIX + name).figures(bench):
            print(describe(figure), flush=True)
            status |= figure.is_missed
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 2
    return status


def main() -> int:
    known = sorted(path.stem.removeprefix(PREFIX) for path in Path(__file__).parent.glob(f"{PREFIX}*.py"))
    parser = argparse.ArgumentParser(prog="bench/run", description="Measures clcheck beside its peers.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(known)}; by default, all")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, as suits a busy machine")
    parser.add_argument("--clcheck", type=Path, default=ROOT / "build/clcheck", help="the program to measure")
    options = parser.parse_args()
    for name in options.names:
        if name not in known:
            parser.error(f"no benchmark is named '{name}'; there are {', '.join(known)}")
    bench = Bench(options.clcheck.resolve(), options.cpu)
    return max([measure(name, bench) for name in options.names or known])


if __name__ == "__main__":
    sys.exit(main())
