"""Launches any kernel on made-up arguments. oclgrind.py sends it a program and then launches, a line each.

Oclgrind's own `.sim` files have no images, which most of the corpus uses.
"""

import ctypes
import json
import os
import re
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeAlias

cl, numpy = import_module("pyopencl"), import_module("numpy")
Untyped: TypeAlias = Any  # An object of theirs.

BUFFER_BYTES, LOCAL_BYTES, IMAGE_SIDE = 1 << 15, 1 << 14, 32
TABLE_BYTES = 1 << 18  # darktable's look-up tables have 65,536 floats.
CPU_SECONDS = 2  # For a launch.
EXTENT = re.compile("width|height|size|pitch|stride|length|^[whn]$|wd$|ht$")
NUMBER = re.compile(r"(u?char|u?short|u?int|u?long|float|double)(\d*)")
NUMPY_TYPES = {"char": "i1", "short": "i2", "int": "i4", "long": "i8", "float": "f4", "double": "f8"}
NUMPY_TYPES |= {"uchar": "u1", "ushort": "u2", "uint": "u4", "ulong": "u8"}


def say(word: str) -> None:
    ctypes.CDLL(None).fflush(None)  # What a kernel has printed.
    os.write(1, f"\n{word}\n".encode())


def random_array(kind: str, size: int, seed: int) -> Untyped:
    """Integers are small, so that they serve as indices."""
    element = numpy.dtype(NUMPY_TYPES[kind])
    values = numpy.random.default_rng(seed).random(size // element.itemsize)
    return (values if element.kind == "f" else values * 4).astype(element)


def argument(kernel: Untyped, index: int, launch: dict[str, Any], source: str) -> Untyped:
    info, spaces = cl.kernel_arg_info, cl.kernel_arg_address_qualifier
    name, type_name = (kernel.get_arg_info(index, what) for what in (info.NAME, info.TYPE_NAME))
    number = NUMBER.fullmatch(type_name.rstrip("*"))
    kind, lanes = (number[1], int(number[2] or 1)) if number else ("int", 1)
    flags = cl.mem_flags.COPY_HOST_PTR

    if kernel.get_arg_info(index, info.ADDRESS_QUALIFIER) == spaces.LOCAL:
        return cl.LocalMemory(LOCAL_BYTES)
    if type_name == "sampler_t":
        return cl.Sampler(kernel.context, False, cl.addressing_mode.CLAMP, cl.filter_mode.NEAREST)
    if type_name.startswith("image"):
        body = re.split(rf"void\s+{launch['kernel']}\s*\(", source)[-1].split("\n}")[0]
        is_integer = re.search(rf"_imageui\s*\(\s*{name}\b", body)
        channel = cl.channel_type.UNSIGNED_INT32 if is_integer else cl.channel_type.FLOAT
        shape = (IMAGE_SIDE, IMAGE_SIDE, 4)[: 3 if "3d" in type_name else 2]
        pixels = random_array("uint" if is_integer else "float", 16 * numpy.prod(shape), index)
        return cl.Image(
            kernel.context, flags, cl.ImageFormat(cl.channel_order.RGBA, channel), shape, hostbuf=pixels
        )
    if type_name.endswith("*"):
        size = TABLE_BYTES if re.search("lut|table|curve", name) else BUFFER_BYTES
        return cl.Buffer(kernel.context, flags, hostbuf=random_array(kind, size, index))
    value = 0.7 if kind in ("float", "double") else launch["extent" if EXTENT.search(name) else "integer"]
    return numpy.full(4 if lanes == 3 else lanes, value, NUMPY_TYPES[kind])


def run(program: Untyped, queue: Untyped, launch: dict[str, Any], source: str) -> None:
    kernel = cl.Kernel(program, launch["kernel"])
    arguments = [argument(kernel, index, launch, source) for index in range(kernel.num_args)]
    for index, value in enumerate(arguments):
        kernel.set_arg(index, value)
    required = kernel.get_work_group_info(cl.kernel_work_group_info.COMPILE_WORK_GROUP_SIZE, queue.device)
    local = required[: len(launch["groups"])] if any(required) else launch["local_size"]
    whole = [size * count for size, count in zip(local, launch["groups"], strict=True)]
    cl.enqueue_nd_range_kernel(queue, kernel, whole, local).wait()


def main() -> None:
    job = json.loads(input())
    context = cl.Context(cl.get_platforms()[0].get_devices())
    queue = cl.CommandQueue(context)
    program = None  # If the build fails, no launch ends.
    with suppress(cl.Error):
        program = cl.Program(context, job["source"]).build(job["options"], cache_dir=False)
    say("ready")
    for line in sys.stdin:
        # With a process of its own, a launch may crash or never end, and has its own count of errors.
        if os.fork() == 0:
            try:
                signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
                run(program, queue, json.loads(line), job["source"])
                say("ended")
            finally:
                os._exit(0)
        os.wait()
        say("ready")


if __name__ == "__main__":
    main()
