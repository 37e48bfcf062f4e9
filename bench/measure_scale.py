"""Generated kernels at ten times a usual size, against the same at that size."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import Bench, Figure

GROWTH = 10
SLACK = 1.5  # The target is "about" ten times.
BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"


def kernel(lines: list[str]) -> str:
    body = "\n".join(lines)
    return f"""kernel void k(global int *out, global const int *in, local int *tile, int n) {{
int l = get_local_id(0), size = get_local_size(0), i = get_global_id(0), x = in[i];
{body}
out[i] = x;
}}
"""


def long_kernel(count: int) -> str:
    return kernel([f"if (in[i + {j}] > n) out[i] += x * {j};" for j in range(count)])


def many_accesses(count: int) -> str:
    return kernel([BARRIER, *(f"tile[l + {j} * size] = x + {j};" for j in range(count)), BARRIER])


def many_barriers(count: int) -> str:
    rounds = range(count // 2)
    return kernel([f"tile[l] = x; {BARRIER} x += tile[(l + {j}) % size]; {BARRIER}" for j in rounds])


def deep_helpers(depth: int) -> str:
    innermost = f"tile[get_local_id(0)] = x; {BARRIER} x += tile[0]; {BARRIER} return x;"
    bodies = [innermost, *(f"return h{j}(h{j}(x, tile), tile);" for j in range(depth))]
    helpers = "".join(f"int h{j}(int x, local int *tile) {{ {body} }}\n" for j, body in enumerate(bodies))
    return helpers + kernel([f"x = h{depth}(x, tile);"])


# What is counted, the usual count, and the kernel.
SHAPES: list[tuple[str, int, Callable[[int], str]]] = [
    ("lines", 500, long_kernel),
    ("accesses", 50, many_accesses),
    ("barriers", 20, many_barriers),
    ("nested helpers", 2, deep_helpers),
]


def figures(bench: Bench) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for things, count, generate in SHAPES:
            (folder / "usual.cl").write_text(generate(count))
            (folder / "large.cl").write_text(generate(GROWTH * count))
            large, usual = bench.compare(
                [[bench.clcheck, "large.cl"]], [[bench.clcheck, "usual.cl"]], rounds=3, folder=folder
            )
            label, peer, target = f"{GROWTH * count} {things}", f"{count} {things}", GROWTH * SLACK
            yield Figure(f"{label}, time", large.seconds, usual.seconds, "s", peer, target)
            yield Figure(f"{label}, memory", large.mebibytes, usual.mebibytes, "MiB", peer, target)
