"""Generated projects: all their hosts against clang's syntax check, and against ten times as many."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import CLANG, Bench, Command, Figure, cache_in

USUAL, GROWTH = 12, 10
KERNELS_PER_FILE = 2

HEADER = """#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    cl_context context;
    cl_command_queue queue;
} Device;

cl_program build_file(const Device *device, const char *path);
"""

LOADER = """#include "device.h"

cl_program build_file(const Device *device, const char *path) {
    static char text[1 << 16];
    FILE *file = fopen(path, "rb");
    size_t size = fread(text, 1, sizeof text, file);
    fclose(file);
    const char *source = text;
    cl_program program = clCreateProgramWithSource(device->context, 1, &source, &size, NULL);
    if (!program || clBuildProgram(program, 0, NULL, "", NULL, NULL) != CL_SUCCESS)
        exit(1);
    return program;
}
"""


def kernel(name: str) -> str:
    return f"""kernel void {name}(global float *data, float by, int count) {{
    int i = get_global_id(0);
    if (i < count)
        data[i] *= by;
}}
"""


def launcher(name: str, path: str) -> str:
    return f"""
int run_{name}(const Device *device, float *values, int count) {{
    cl_program program = build_file(device, "{path}");
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, "{name}", &status);
    if (status != CL_SUCCESS)
        exit(1);
    size_t items = count, bytes = count * sizeof *values;
    cl_mem data = clCreateBuffer(device->context, CL_MEM_COPY_HOST_PTR, bytes, values, &status);
    float by = 2;
    status |= clSetKernelArg(kernel, 0, sizeof data, &data);
    status |= clSetKernelArg(kernel, 1, sizeof by, &by);
    status |= clSetKernelArg(kernel, 2, sizeof count, &count);
    status |= clEnqueueNDRangeKernel(device->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
    status |= clEnqueueReadBuffer(device->queue, data, CL_TRUE, 0, bytes, values, 0, NULL, NULL);
    return status | clReleaseMemObject(data) | clReleaseKernel(kernel) | clReleaseProgram(program);
}}
"""


def generate(folder: Path, hosts: int) -> list[Path]:
    """Each host has a kernel file of its own, and all share a loader. Every third is C++. Gives the hosts."""
    (folder / ".git").mkdir(parents=True)
    (folder / "device.h").write_text(HEADER)
    (folder / "device.c").write_text(LOADER)
    paths = [folder / "device.c"]
    for i in range(hosts):
        names = [f"scale_{i}_{j}" for j in range(KERNELS_PER_FILE)]
        (folder / f"stage{i}.cl").write_text("".join(map(kernel, names)))
        is_cxx = i % 3 == 0
        head = '#include "device.h"\n'
        if is_cxx:
            head = f'#include <string>\n#include <vector>\nextern "C" {{\n{head}}}\n'
        paths.append(folder / f"stage{i}.{'cpp' if is_cxx else 'c'}")
        paths[-1].write_text(head + "".join(launcher(name, f"stage{i}.cl") for name in names))
    return paths


def figures(bench: Bench) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name, cache_in(""):
        usual, large = Path(name, "usual"), Path(name, "large")
        hosts = generate(usual, USUAL)
        generate(large, GROWTH * USUAL)
        clang: list[Command] = [[*CLANG, host] for host in hosts]
        check: Command = [bench.clcheck, "-j1"]

        label = f"{len(hosts)} hosts"
        ours, theirs = bench.compare([[*check, usual]], clang, rounds=3)
        yield Figure(f"{label}, time", ours.seconds, theirs.seconds, "s", "clang", at_most=2)
        yield Figure(f"{label}, memory", ours.mebibytes, theirs.mebibytes, "MiB", "clang", at_most=2)
        more, fewer = bench.compare([[*check, large]], [[*check, usual]], rounds=2)
        yield Figure(f"{GROWTH} times the files, time", more.seconds, fewer.seconds, "s", label, at_most=12)

        with cache_in(f"{name}/cache"):
            ours, theirs = bench.compare([[*check, usual]], clang, rounds=3)
        yield Figure(f"{label}, cached, time", ours.seconds, theirs.seconds, "s", "clang")
