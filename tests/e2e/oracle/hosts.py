"""How a host launches a random kernel, and its text in Python or C, which clcheck reads and nobody runs."""

import re
from dataclasses import dataclass, replace

from oracle.translator import translate

BUFFER_BYTES, LOCAL_BYTES = 1 << 18, 1 << 14
NUMPY_TYPES = {"int": "int32", "uint": "uint32", "ulong": "uint64"}
ALIGNMENT = 128  # Of a sub-buffer's origin, in bytes.
# What a host reads from its command line, and the values that the judge tries.
INPUTS = {
    "width": [1, 2, 3, 4, 8, 8, 12, 16, 21, 24, 40, 64, 96],
    "height": [1, 2, 2, 3, 4, 6],
    "shift": [0, 1, 2, 3, 16],
    "value": [-1, 0, 1, 2, 3, 4, 8, 16, 40],
}


@dataclass(frozen=True)
class Host:
    """Each number is an expression over INPUTS in Python. With `/` for `//`, it means the same in C."""

    language: str
    global_size: list
    local_size: list | None  # None leaves it to the driver.
    offset: list | None
    scalars: dict
    shared: dict  # Where in one allocation these buffers start. None is the allocation itself.

    @property
    def inputs(self):
        numbers = [self.global_size, self.local_size, self.offset, self.scalars, self.shared]
        return sorted(INPUTS.keys() & re.findall(r"\w+", str(numbers)))

    def untied(self):
        """The same, but no argument or offset follows from an input that also gives a size."""
        scalars = {name: text if text.isdigit() else "value" for name, text in self.scalars.items()}
        offset = self.offset and [text if text.isdigit() else "value" for text in self.offset]
        return replace(self, scalars=scalars, offset=offset)


def choose_host(writer, text):
    pick, chance, features = writer.pick, writer.chance, writer.features
    is_unknown = "unknown sizes" in features or chance(0.15)
    # Now and then, a kernel of one dimension is launched in two.
    rank = 2 if "two dimensions" in features or chance(0.15 if is_unknown else 0.03) else 1
    local = [pick([2, 4, 8, 8, 16, 32] if rank == 1 else [2, 4, 8]), pick([1, 2])][:rank]
    exact = whole = [size * pick([1, 2, 2, 3, 4]) for size in local]
    if is_unknown:
        exact = ["width", "height"][:rank]
        rounded = [
            f"({name} + {size - 1}) // {size} * {size}" for name, size in zip(exact, local, strict=True)
        ]
        whole = exact if "short groups" in features else pick([exact, rounded])
        if whole is exact and chance(0.2):
            local = ["shift", *local[1:]]
    elif "short groups" in features:
        exact = [whole[0] + pick([1, local[0] // 2, local[0] - 1]), *whole[1:]]
        whole = exact if chance(0.8) else [whole[0] + local[0], *whole[1:]]
    if "null local size" in features:
        local = None
        whole = exact = [pick([whole[0], 8192]), *whole[1:]] if not is_unknown else whole
    offset = [pick([1, 3, 8, 16, 64, "shift"]), pick([0, 0, 1])][:rank] if "offsets" in features else None

    parameters = translate(text).parameters
    w, rows = pick([2, 3, 4]), pick([2, 3])
    pitch = writer.mostly(4 * w, 4 * w - 4, 8 * w)
    scalars = {"n": pick([exact[0], exact[0], pick([0, 1, 2, 3, 8]), "value" if is_unknown else 4])}
    scalars |= {"seed": pick([1, 1 << 30, (1 << 32) - 2, "shift"]), "w": w, "rows": rows}
    scalars |= {"step": 4, "pitch": pitch, "plane": writer.mostly(pitch * rows, pitch, 1024)}
    shared = {}
    if "aliases" in features:
        origin = pick([0, ALIGNMENT, 2 * ALIGNMENT, BUFFER_BYTES, f"shift * {ALIGNMENT}"])
        other = writer.mostly("h", "h", "out", "in" if "in" in parameters else "h")
        shared = dict(
            zip(
                pick([["g", other], [other, "g"]]),
                pick([(None, None), (None, origin), (0, origin)]),
                strict=True,
            )
        )

    def texts(numbers):
        return numbers and [str(number) for number in numbers]

    return Host(
        language=pick(["python", "c"]),
        global_size=texts(whole),
        local_size=texts(local),
        offset=texts(offset),
        scalars={name: str(value) for name, value in scalars.items() if name in parameters},
        shared={name: origin if origin is None else str(origin) for name, origin in shared.items()},
    )


def python_launch(kernel):
    host, program = kernel.host, translate(kernel.text)

    def argument(name, kind):
        if name in host.scalars:
            return f"np.{NUMPY_TYPES[kind]}({host.scalars[name]})"
        if name in program.local_arrays:
            return f"cl.LocalMemory({LOCAL_BYTES})"
        if name not in host.shared:
            return f"{name}_buffer"
        return (
            "whole"
            if host.shared[name] is None
            else f"whole.get_sub_region({host.shared[name]}, {BUFFER_BYTES})"
        )

    def sizes(numbers):
        return numbers and f"({', '.join(numbers)},)"

    arguments = [argument(name, kind) for name, kind in program.parameters.items()]
    arguments += [f"global_offset={sizes(host.offset)}"] if host.offset else []
    ranges = f"{sizes(host.global_size)}, {sizes(host.local_size)}"
    return [f"program.{kernel.name}(queue, {ranges}, {', '.join(arguments)})"]


def c_launch(kernel):
    host, program = kernel.host, translate(kernel.text)
    lines = [f'cl_kernel kernel = clCreateKernel(program, "{kernel.name}", NULL);']
    for index, (name, kind) in enumerate(program.parameters.items()):
        if name in program.local_arrays:
            lines.append(f"clSetKernelArg(kernel, {index}, {LOCAL_BYTES}, NULL);")
            continue
        if name in host.scalars:
            lines.append(f"cl_{kind} {name} = {host.scalars[name]};")
        elif host.shared.get(name) is None:
            lines.append(f"cl_mem {name} = {'whole' if name in host.shared else f'{name}_buffer'};")
        else:
            lines.append(f"cl_buffer_region {name}_region = {{{host.shared[name]}, {BUFFER_BYTES}}};")
            region = f"CL_BUFFER_CREATE_TYPE_REGION, &{name}_region"
            lines.append(f"cl_mem {name} = clCreateSubBuffer(whole, 0, {region}, NULL);")
        lines.append(f"clSetKernelArg(kernel, {index}, sizeof {name}, &{name});")
    sizes = {"offset": host.offset, "global": host.global_size, "local": host.local_size}
    lines += [f"size_t {name}[] = {{{', '.join(numbers)}}};" for name, numbers in sizes.items() if numbers]
    arguments = ", ".join(name if numbers else "NULL" for name, numbers in sizes.items())
    lines.append(
        f"clEnqueueNDRangeKernel(queue, kernel, {len(host.global_size)}, {arguments}, 0, NULL, NULL);"
    )
    return ["    {", *(f"        {line.replace('//', '/')}" for line in lines), "    }"]


BUFFERS = {f"{name}_buffer": BUFFER_BYTES for name in ["g", "h", "out", "counter", "in", "list"]}
BUFFERS["whole"] = 2 * BUFFER_BYTES


def python_host(source, kernels):
    return [
        "import sys",
        "import numpy as np",
        "import pyopencl as cl",
        'SOURCE = """',
        *source,
        '"""',
        "context = cl.create_some_context()",
        "queue = cl.CommandQueue(context)",
        f'program = cl.Program(context, SOURCE).build("-cl-std={kernels[0].version}")',
        *(f"{name} = int(sys.argv[{index}])" for index, name in enumerate(INPUTS, 1)),
        *(f"{name} = cl.Buffer(context, cl.mem_flags.READ_WRITE, {size})" for name, size in BUFFERS.items()),
        *(line for kernel in kernels for line in python_launch(kernel)),
    ]


def c_host(source, kernels):
    return [
        "#define CL_TARGET_OPENCL_VERSION 200",
        "#include <CL/cl.h>",
        "#include <stdlib.h>",
        "static const char *source =",
        *(f'"{line}\\n"' for line in source),
        ";",
        "int main(int argc, char **argv) {",
        "    cl_platform_id platform;",
        "    cl_device_id device;",
        "    clGetPlatformIDs(1, &platform, NULL);",
        "    clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL);",
        "    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);",
        "    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);",
        "    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);",
        f'    clBuildProgram(program, 1, &device, "-cl-std={kernels[0].version}", NULL, NULL);',
        *(f"    int {name} = atoi(argv[{index}]);" for index, name in enumerate(INPUTS, 1)),
        *(
            f"    cl_mem {name} = clCreateBuffer(context, CL_MEM_READ_WRITE, {size}, NULL, NULL);"
            for name, size in BUFFERS.items()
        ),
        *(line for kernel in kernels for line in c_launch(kernel)),
        "}",
    ]
