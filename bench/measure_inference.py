"""Generated kernels that do not compile alone: a check, against clang on the builds that it infers."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import CLANG_OPENCL, Bench, Command, Count, Figure, cache_in

FILES = 40

# What a file lacks, in turn: a makefile's macro, a host's, a prelude, a folder of headers, an arm, a guess.
NEEDS = [
    ("", "float", "TEAM"),
    ("", "ITEM", "64"),
    ("", "real", "64"),
    ('#include "sizes.h"\n', "float", "GROUP"),
    (
        "#if defined(WIDE)\n#define LANE float4\n#elif defined(NARROW)\n#define LANE float\n#endif\n",
        "LANE",
        "64",
    ),
    ("", "float", "SLOTS"),
]


def kernels(index: int) -> str:
    head, item, slots = NEEDS[index % len(NEEDS)]
    return f"""{head}
kernel void scale_{index}(global {item} *data, {item} by, int count) {{
    int i = get_global_id(0);
    if (i < count)
        data[i] *= by;
}}

kernel void sum_{index}(global const {item} *in, global {item} *out) {{
    local {item} partial[{slots}];
    size_t i = get_local_id(0);
    partial[i] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {{
        if (i < step)
            partial[i] += partial[i + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }}
    if (i == 0)
        out[get_group_id(0)] = partial[0];
}}
"""


def generate(folder: Path) -> None:
    for name in (".git", "include", "kernels"):
        (folder / name).mkdir(parents=True)
    (folder / "Makefile").write_text("CLFLAGS = -DTEAM=64\n")
    (folder / "include/sizes.h").write_text("#define GROUP 64\n")
    (folder / "kernels/types.cl").write_text("typedef float real;\n")
    for i in range(FILES):
        (folder / f"kernels/stage{i}.cl").write_text(kernels(i))
        call = f'load("stage{i}.cl", "-DITEM=float -DSLOTS=%d", slots)'
        (folder / f"stage{i}.c").write_text(f"int load();\nint stage{i}(int slots) {{ return {call}; }}\n")


def figures(bench: Bench) -> Iterator[Figure | Count]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "project")
        generate(folder)
        check: Command = [bench.clcheck, "-j1", "."]
        with cache_in(f"{name}/cache"):
            found = bench.report(["."], folder)["kernels"]
            checked = sum(kernel["checked"] for kernel in found)
            yield Count("needy kernels, checked", checked, 2 * FILES, "kernels", at_least=1)
            builds = {(kernel["file"], *build["flags"]) for kernel in found for build in kernel["builds"]}
            clang: list[Command] = [
                [*CLANG_OPENCL, *(flag for flag in build if not flag.startswith("--target="))]
                for build in sorted(builds)
            ]
            ours, theirs = bench.compare([check], clang, rounds=3, folder=folder)
        yield Figure(
            f"{len(builds)} builds, cached, time", ours.seconds, theirs.seconds, "s", "clang", at_most=1.5
        )
        with cache_in(""):
            ours, theirs = bench.compare([check], clang, rounds=1, folder=folder)
        yield Figure(f"{len(builds)} builds, cold, time", ours.seconds, theirs.seconds, "s", "clang")
