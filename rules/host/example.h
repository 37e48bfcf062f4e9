// rules/host/example.h: the parts from which the host rules' examples are put together.
#pragma once

// A whole program around `body`.
#define HOST_EXAMPLE(body)                                                                                   \
    "#include <CL/cl.h>\n"                                                                                   \
    "#include <stdlib.h>\n"                                                                                  \
    "#define CHECK(ok) if (!(ok)) abort()\n"                                                                 \
    "extern cl_context context;\n"                                                                           \
    "extern cl_device_id device;\n"                                                                          \
    "\n"                                                                                                     \
    "int main(void) {\n" body "}\n"

// Each of these declares the variable of its name.

#define WITH_PROGRAM(source)                                                                                 \
    "    const char *source = \"" source "\";\n"                                                             \
    "    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);\n"                 \
    "    CHECK(program && !clBuildProgram(program, 0, NULL, NULL, NULL, NULL));\n"

#define WITH_KERNEL(name, source)                                                                            \
    WITH_PROGRAM(source)                                                                                     \
    "    cl_kernel kernel = clCreateKernel(program, \"" name "\", NULL);\n"                                  \
    "    CHECK(kernel);\n"

#define WITH_QUEUE(properties)                                                                               \
    "    cl_command_queue queue = clCreateCommandQueue(context, device, " properties ", NULL);\n"            \
    "    CHECK(queue);\n"

#define WITH_BUFFER(flags, size)                                                                             \
    "    cl_mem buffer = clCreateBuffer(context, " flags ", " size ", NULL, NULL);\n"                        \
    "    CHECK(buffer);\n"

// A call that returns a status.
#define CALL(call) "    CHECK(!" call ");\n"
