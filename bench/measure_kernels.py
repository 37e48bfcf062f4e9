"""Real kernel files, in one worker, against clang's syntax check of each."""

from collections.abc import Iterator

from corpus import hashcat_files, image_files
from harness import CLANG_OPENCL, Bench, Figure


def figures(bench: Bench) -> Iterator[Figure]:
    paths = [file.path for file in image_files(bench) if not file.flags]
    ours, theirs = bench.compare(
        [[bench.clcheck, "-j1", *paths]], [[*CLANG_OPENCL, path] for path in paths], rounds=3
    )
    name = f"{len(paths)} kernel files"
    yield Figure(f"{name}, time", ours.seconds, theirs.seconds, "s", "clang", at_most=0.75)
    yield Figure(f"{name}, memory", ours.mebibytes, theirs.mebibytes, "MiB", "clang")

    large = hashcat_files()
    ours, theirs = bench.compare(
        [[bench.clcheck, "-j1", *file.arguments] for file in large],
        [[*CLANG_OPENCL, *file.arguments] for file in large],
        rounds=1,
    )
    yield Figure("hashcat, time", ours.seconds, theirs.seconds, "s", "clang")
    yield Figure("hashcat, memory", ours.mebibytes, theirs.mebibytes, "MiB", "clang", at_most=5)
