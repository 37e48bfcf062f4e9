"""The kernel files of darktable and ufo-filters, in one worker, against clang's syntax check of each."""

from collections.abc import Iterator

from harness import CLANG, Bench, BenchError, Figure, debian_package

PACKAGES = ["darktable", "ufo-filters-data"]
CLANG_OPENCL = [*CLANG, "-x", "cl", "-cl-std=CL1.2", "-target", "spir64"]


def figures(bench: Bench) -> Iterator[Figure]:
    files = []
    for path in sorted(path for name in PACKAGES for path in debian_package(name).rglob("*.cl")):
        try:
            bench.run([*CLANG_OPENCL, path])
        except BenchError:
            continue  # It needs its host's macros.
        files.append(path)
    if not files:
        raise BenchError("clang accepts none of the kernel files")

    ours, theirs = bench.compare(
        [[bench.clcheck, "-j1", *files]], [[*CLANG_OPENCL, path] for path in files], rounds=3
    )
    name = f"{len(files)} kernel files"
    yield Figure(f"{name}, time", ours.seconds, theirs.seconds, "s", "clang", at_most=1)
    yield Figure(f"{name}, memory", ours.mebibytes, theirs.mebibytes, "MiB", "clang")
