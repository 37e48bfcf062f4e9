"""A host file, with the kernels that it builds, against clang's syntax check of the host alone."""

from collections.abc import Iterator

from harness import CLANG, ROOT, Bench, Figure, cache_in

HOSTS = {"C": ROOT / "bench/hosts/total.c", "C++": ROOT / "bench/hosts/saxpy.cpp"}


def figures(bench: Bench) -> Iterator[Figure]:
    for language, host in HOSTS.items():
        with cache_in(""):
            ours, theirs = bench.compare([[bench.clcheck, "-j1", host]], [[*CLANG, host]], rounds=9)
        yield Figure(f"host in {language}, time", ours.seconds, theirs.seconds, "s", "clang", at_most=1.5)
        yield Figure(f"host in {language}, memory", ours.mebibytes, theirs.mebibytes, "MiB", "clang")
