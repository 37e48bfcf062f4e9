"""Cuts, shuffles and deletes lines of kernels. Nothing may crash, or be proved in spite of a silent error.

CLCHECK_SEEDS=FIRST:LAST tries other mutants than the usual ones, and CLCHECK_MUTATE=FOLDER makes them of the
kernels in another folder.
"""

import os
import random
import shutil
import subprocess
from pathlib import Path

from conftest import ROOT

SEEDS = range(*map(int, os.environ.get("CLCHECK_SEEDS", "0:60").split(":")))
OTHER_FOLDER = os.environ.get("CLCHECK_MUTATE")
FOLDERS = [Path(OTHER_FOLDER).resolve()] if OTHER_FOLDER else [ROOT / "kernels", ROOT / "testdata"]
CLANG = shutil.which("clang-19") or "clang"


def cut(lines, rng):
    text = b"".join(lines)
    return [text[: rng.randrange(len(text))]]


def shuffle(lines, rng):
    start = rng.randrange(len(lines))
    window = lines[start : start + rng.randint(2, 8)]
    return lines[:start] + rng.sample(window, len(window)) + lines[start + len(window) :]


def delete(lines, rng):
    start = rng.randrange(len(lines))
    return lines[:start] + lines[start + rng.randint(1, 3) :]


def compiles(path, headers):
    """By clang's own judgement, in any version that clcheck may fall back on."""
    for version in ("1.2", "2.0", "3.0"):
        flags = [
            "-x",
            "cl",
            "-target",
            "spir64",
            f"-cl-std=CL{version}",
            "-fsyntax-only",
            "-w",
            f"-I{headers}",
        ]
        flags.append(f"-D__OPENCL_VERSION__={version.replace('.', '')}0")
        if subprocess.run([CLANG, *flags, path], capture_output=True, check=False).returncode == 0:
            return True
    return False


def is_proved(kernel):
    return kernel["verdict"] in ("safe", "conditional")


def test_mutants(clcheck):
    originals = sorted(path for folder in FOLDERS for path in folder.rglob("*.cl") if path.stat().st_size)
    homes = {}
    for seed in SEEDS:
        rng = random.Random(seed)
        original = rng.choice(originals)
        lines = rng.choice([cut, shuffle, delete])(original.read_bytes().splitlines(keepends=True), rng)
        homes[clcheck.write(f"{seed}.cl", b"".join(lines)).name] = original.parent
    entries = [f"  - {{match: '{name}', flags: ['-I{home}']}}\n" for name, home in homes.items()]
    clcheck.write(".clcheck.yaml", "files:\n" + "".join(entries))

    report = clcheck.json(*homes)

    # A directive that lost its kernel or its parameter is a failure too, and rightly.
    assert [failure for failure in report["failures"] if "did not finish" in failure["message"]] == []
    proved = {kernel["file"] for kernel in report["kernels"] if is_proved(kernel)} & homes.keys()
    assert proved and any(finding["rule"] == "compile-error" for finding in report["findings"])
    # An error costs only the kernels that reach it, so the others of a file that draws one may be proved.
    silent = proved - {f["file"] for f in report["findings"] if f["severity"] == "error"}
    assert [name for name in sorted(silent) if not compiles(clcheck.folder / name, homes[name])] == []
