"""The cache of hosts' events never changes a result, and spares the parse where it can."""

import json
import os
import re
import resource
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from conftest import Clcheck
from test_fixtures import find_fixtures

KERNEL = "kernel void fill(global int *out, int value) { out[get_global_id(0)] = value; }\n"
WIDER = KERNEL.replace("int value", "long value")
WHOLE_FILE = """
    fseek(file, 0, SEEK_END);
    size_t size = ftell(file);
    rewind(file);
    char *text = malloc(size + 1);
    if (size == 0 || fread(text, 1, size, file) != size) exit(1);
    text[size] = 0;
"""
PRELUDE = """#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
"""


def host(read=WHOLE_FILE, head="typedef int Value;", bytes="256"):
    return f"""{PRELUDE}{head}
int run(cl_context context, cl_command_queue queue) {{
    FILE *file = fopen("fill.cl", "rb");
    {read}
    const char *source = text;
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, &size, &status);
    status |= clBuildProgram(program, 0, NULL, "", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "fill", NULL);
    cl_mem out = clCreateBuffer(context, 0, {bytes}, NULL, NULL);
    Value value = 1;
    size_t items = 64;
    clSetKernelArg(kernel, 0, sizeof out, &out);
    clSetKernelArg(kernel, 1, sizeof value, &value);
    status |= clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
    return status | clReleaseMemObject(out) | clReleaseKernel(kernel) | clReleaseProgram(program);
}}
"""


def errors(report):
    return [finding["rule"] for finding in report["findings"] if finding["severity"] == "error"]


class Project(Clcheck):
    """A repository, with a cache beside it."""

    def __init__(self, folder):
        super().__init__(folder / "project")
        (self.folder / ".git").mkdir(parents=True)
        self.cache = folder / "cache"
        self.env = {"CLCHECK_CACHE_DIR": str(self.cache)}
        self.write("fill.cl", KERNEL)
        self.write("main.c", host())

    def entries(self):
        return sorted(self.cache.glob("hosts/[!.]*"))

    def check(self, *args, env=None, **options):
        """Gives the errors of a run with the cache, once it is seen to be the same as one without."""
        args = args or ["fill.cl"]
        with ExitStack() as stack:
            before = [stack.enter_context(entry.open("rb")) for entry in self.entries()]
            report = self.json(*args, env=self.env | (env or {}), **options)
            kept = sum(os.fstat(entry.fileno()).st_nlink for entry in before)
            self.has_stored = kept < len(self.entries())
        assert report == self.json(*args, env=env, input=options.get("input"))
        return errors(report)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_an_edited_kernel_is_checked_against_the_stored_events(project):
    assert (project.check(), project.has_stored) == ([], True)
    assert (project.check(), project.has_stored) == ([], False)
    project.write("fill.cl", "// Wider.\n" + WIDER)
    assert (project.check(), project.has_stored) == (["arg-size"], False)
    dumps = [project("--dump=events", "main.c", env=env).stdout for env in (project.env, None)]
    assert dumps[0] == dumps[1]
    assert "source=<fill.cl>" in dumps[0]


def test_a_host_with_more_picks_than_a_stand_in_has_bytes_is_stored(project):
    picks = "clRetainKernel(rand() ? kernel : other);\n" * 1400
    other = f'cl_kernel other = clCreateKernel(program, "fill", NULL);\n{picks}'
    project.write("main.c", host().replace("Value value", other + "Value value"))
    assert (project.check(), project.has_stored) == ([], True)
    project.write("fill.cl", WIDER)
    assert (project.check(), project.has_stored) == (["arg-size"], False)


def test_a_stored_note_outlives_its_job(project):
    project.write(
        "main.c", host() + "#ifdef LATER\nvoid f(cl_kernel k) { clSetKernelArg(k, 0, 0, 0); }\n#endif\n"
    )
    for _ in ("cold", "warm"):
        # glibc then overwrites what is freed.
        project.check("-j1", "main.c", env={"MALLOC_PERTURB_": "165"})
    assert not project.has_stored


def test_an_editors_text_is_checked_and_not_kept(project):
    project.check()
    assert project.check("--stdin-filename", "fill.cl", "-", input=WIDER) == ["arg-size"]
    wide_host = host(head="typedef long Value;")
    assert project.check("--stdin-filename", "main.c", "-", input=wide_host) == ["arg-size"]
    assert project.check("--stdin-filename", "main.c", "-", input=host()) == []
    assert project.check() == []


WIDE, NARROW = "typedef long Value;\n", "typedef int Value;\n"
BY_MACRO = "#ifdef WIDE\ntypedef long Value;\n#else\ntypedef int Value;\n#endif"
IF_PRESENT = '#if __has_include("sub/wide.h")\n#define WIDE\n#endif\n' + BY_MACRO
SIZED_ELSEWHERE = host(head=NARROW + "size_t room(cl_context);", bytes="room(context)")


def helper(size):
    return f"{PRELUDE}size_t room(cl_context context) {{ return {size}; }}\n"


def commands(flag):
    return json.dumps([{"directory": ".", "file": "main.c", "arguments": ["cc", flag, "main.c"]}])


# The files at first, those that then change, and the error that this brings.
CHANGES = {
    "host": ({}, {"main.c": host(head=WIDE)}, "arg-size"),
    "header": ({"main.c": host(head='#include "v.h"'), "v.h": NARROW}, {"v.h": WIDE}, "arg-size"),
    "header of the same size": (
        {"main.c": host(head='#include "v.h"'), "v.h": "typedef  int Value;\n"},
        {"v.h": WIDE},
        "arg-size",
    ),
    "missing header": ({"main.c": host(head='#include "v.h"')}, {"far/v.h": WIDE}, "arg-size"),
    "nearer header": ({"main.c": host(head='#include "v.h"'), "far/v.h": NARROW}, {"v.h": WIDE}, "arg-size"),
    "header that is only tested for": ({"main.c": host(head=IF_PRESENT)}, {"sub/wide.h": ""}, "arg-size"),
    "build's flag": (
        {"main.c": host(head=BY_MACRO), "compile_commands.json": commands("-DOTHER")},
        {"compile_commands.json": commands("-DWIDE")},
        "arg-size",
    ),
    "helper": ({"main.c": SIZED_ELSEWHERE, "room.c": helper(256)}, {"room.c": helper(128)}, "buffer-size"),
    "new helper": ({"main.c": SIZED_ELSEWHERE}, {"room.c": helper(128)}, "buffer-size"),
    "nearer kernel file": (
        {"main.c": host().replace('"fill.cl"', '"k/other.cl"'), "far/other.cl": KERNEL},
        {"k/other.cl": WIDER},
        "arg-size",
    ),
    "wrapper": (
        {
            "main.c": host(head=NARROW + "cl_mem get(cl_context, int, size_t, void *, int *);").replace(
                "clCreateBuffer(context, 0, 256,", "get(context, 0, 128,"
            )
        },
        {".clcheck.yaml": "wrappers:\n  - {function: get, as: clCreateBuffer, arguments: [1, 2, 3, 4, 5]}\n"},
        "buffer-size",
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_makes_the_events_stale(project, change):
    first, then, error = CHANGES[change]
    for name, text in first.items():
        project.write(name, text)
    assert (project.check("main.c"), project.has_stored) == ([], True)
    for name, text in then.items():
        project.write(name, text)
    assert project.check("main.c") == [error]


def test_flags_and_the_include_path_count(project):
    project.write("main.c", host(head=IF_PRESENT))
    outside = project.cache.parent / "outside/sub/wide.h"
    outside.parent.mkdir(parents=True)
    outside.touch()
    assert project.check() == []
    assert project.check("-DWIDE", "fill.cl") == ["arg-size"]
    assert project.check(env={"CPATH": str(outside.parents[1])}) == ["arg-size"]
    assert (project.check(), project.has_stored) == ([], False)


PADDING = "//" + "-" * 200 + "\n"
# How the host reads the file, and its buffer's size. Each depends on more than the file's shape.
READERS = {
    "fixed buffer": ("char text[200] = {0}; size_t size = fread(text, 1, sizeof text - 1, file);", "256"),
    "limit": (WHOLE_FILE + "int is_long = size > 200;", "is_long ? 128 : 256"),
    "length as a size": (WHOLE_FILE, "size > 0 ? 400 - size : 0"),
    "joined length": (
        WHOLE_FILE + 'char all[9000] = "\\n\\n"; strcat(all, text);',
        "strlen(all) > 200 ? 128 : 256",
    ),
    "first character": (WHOLE_FILE, "text[0] == '/' ? 128 : 256"),
    "first line": (
        "char line[999]; fgets(line, sizeof line, file);" + WHOLE_FILE,
        "line[0] == '/' ? 128 : 256",
    ),
}


@pytest.mark.parametrize("reader", READERS)
def test_a_host_that_looks_into_the_file_is_followed_again(project, reader):
    read, size = READERS[reader]
    project.write("main.c", host(read, bytes=size))
    assert project.check(".") == []
    project.write("fill.cl", PADDING + KERNEL)
    assert project.check(".") == ["unknown-kernel" if reader == "fixed buffer" else "buffer-size"]


def test_a_helper_may_hash_the_text_but_not_edit_it(project):
    helpers = """
unsigned hash(const char *text, size_t size) {
    unsigned h = size * 8;
    while (*text) h = 31 * h + *text++;
    return h;
}
void widen(char *text) { if (text[0] == '/') memcpy(text, "#define int long\\n", 17); }
"""
    project.write("main.c", host(WHOLE_FILE + 'printf("%u", hash(text, size));', NARROW + helpers))
    assert project.check() == []
    project.write("fill.cl", WIDER)
    assert (project.check(), project.has_stored) == (["arg-size"], False)
    project.write("main.c", host(WHOLE_FILE + "widen(text);", NARROW + helpers))
    project.write("fill.cl", KERNEL)
    assert project.check("main.c") == []
    project.write("fill.cl", "/" * 16 + "\n" + KERNEL)
    assert "arg-size" in project.check("main.c")


def test_a_file_that_outgrows_the_hosts_buffer_is_cut_short(project):
    project.write("main.c", host("static char text[4096]; size_t size = fread(text, 1, 4095, file);"))
    assert project.check(".") == []
    project.write("fill.cl", PADDING + KERNEL)
    assert (project.check("."), project.has_stored) == ([], False)
    project.write("fill.cl", PADDING * 21 + KERNEL)
    assert project.check(".") == ["unknown-kernel"]


def test_python_sees_the_edited_text_and_modules(project):
    (project.folder / "main.c").unlink()
    project.write("fill.cl", KERNEL.replace("int value", "NARROW value"))
    project.write("sizes.py", "BYTES = 256\n")
    project.write(
        "main.py",
        """import numpy as np, pyopencl as cl, sizes
context = cl.create_some_context()
text = open("fill.cl").read().replace("NARROW", "int").replace("WIDE", "long")
out = cl.Buffer(context, cl.mem_flags.READ_WRITE, sizes.BYTES)
cl.Program(context, text).build().fill(cl.CommandQueue(context), (64,), None, out, np.int32(1))
""",
    )
    assert (project.check("main.py"), project.has_stored) == ([], True)
    project.write("sizes.py", "BYTES = 128\n")
    assert project.check("main.py") == ["buffer-size"]
    project.write("sizes.py", "BYTES = 256\n")
    assert project.check("main.py") == []
    project.write("fill.cl", KERNEL.replace("int value", "WIDE value"))
    assert project.check("main.py") == ["arg-size"]


def test_another_build_of_clcheck_keeps_its_own_entries(project):
    project.check()
    program = Clcheck.path.read_bytes()
    build_id = re.search(b"\4\0\0\0.\0\0\0\3\0\0\0GNU\0", program, re.DOTALL).end()
    project.path = project.cache.parent / "clcheck"
    shutil.copy(Clcheck.path, project.path)
    assert (project.check(), project.has_stored) == ([], False)
    with project.path.open("r+b") as copy:
        copy.seek(build_id)
        copy.write(bytes([program[build_id] ^ 1]))
    assert (project.check(), project.has_stored) == ([], True)


@pytest.mark.parametrize(
    "damage",
    [lambda old: b"", lambda old: old[: len(old) // 2], lambda old: old.replace(b"fill", b"fall")],
    ids=["emptied", "cut short", "altered"],
)
def test_a_damaged_cache_is_mended(project, damage):
    project.write("fill.cl", WIDER)
    project.check()
    for path in filter(os.path.isfile, project.cache.rglob("*")):
        path.write_bytes(damage(path.read_bytes()))
    assert (project.check(), project.has_stored) == (["arg-size"], True)
    assert (project.check(), project.has_stored) == (["arg-size"], False)


def test_a_cache_that_cannot_be_written_costs_only_time(project):
    project.check()
    paths = [project.cache, *project.cache.rglob("*")]
    for path in paths:
        path.chmod(0o500 if path.is_dir() else 0o400)
    project.write("main.c", host(head=WIDE))
    try:
        assert project.check() == ["arg-size"]
    finally:
        for path in filter(os.path.isdir, paths):
            path.chmod(0o700)
    project.env = {"CLCHECK_CACHE_DIR": str(project.folder / "main.c/cache")}
    assert project.check() == ["arg-size"]


@pytest.mark.parametrize("room", [0, 2000])
def test_a_full_disk_leaves_no_part_of_an_entry(project, room):
    project.write("fill.cl", WIDER)
    found = project.check(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert found == ["arg-size"]
    assert {path.name for path in project.cache.glob("hosts/*")} <= {".tally"}
    assert (project.check(), project.has_stored) == (["arg-size"], True)


def test_runs_at_once_share_the_cache(project):
    project.write("fill.cl", WIDER)
    project.write("other.c", host().replace("run(", "run_again("))
    with ThreadPoolExecutor() as pool:
        reports = list(pool.map(lambda _: project.json("-j2", ".", env=project.env), range(4)))
    assert reports == [project.json(".")] * 4
    assert (project.check("."), project.has_stored) == (["arg-size"] * 2, False)


def test_the_cache_is_private(project):
    project.check(preexec_fn=lambda: os.umask(0))
    assert project.entries()
    assert {path.stat().st_mode & 0o077 for path in [project.cache, *project.cache.rglob("*")]} == {0}
    (project.cache / "hosts").chmod(0o777)
    project.write("main.c", host(head=WIDE))
    assert (project.check(), project.has_stored) == (["arg-size"], False)


def test_a_stored_host_still_guards_its_headers_from_being_overwritten(project):
    project.write("main.c", host(head='#include "value.h"'))
    header = project.write("value.h", "#define Value int\n")
    project.check()
    assert project("fill.cl", "--output", "value.h", env=project.env).returncode == 2
    assert header.read_text() == "#define Value int\n"


@pytest.mark.parametrize("variable", ["HOME", "XDG_CACHE_HOME"])
def test_nothing_is_written_in_the_project(project, variable):
    environment = {k: v for k, v in os.environ.items() if k not in ("CLCHECK_CACHE_DIR", "XDG_CACHE_HOME")}
    before = set(project.folder.rglob("*"))
    for folder in (project.folder, project.folder / "new", project.cache):
        command = [project.path, "fill.cl"]
        subprocess.run(command, cwd=project.folder, env=environment | {variable: str(folder)}, check=True)
    assert set(project.folder.rglob("*")) == before
    assert list(project.cache.rglob("clcheck/hosts/[!.]*"))


def test_every_host_fixture_is_the_same_cold_and_warm(project):
    """The fixtures' own test has the cache off, and says that the cold results are right."""
    for fixture in find_fixtures():
        if fixture.name.startswith("host/") and not fixture.name.endswith("/good"):
            for name, content in fixture.files.items():
                project.write(name, content)
    cold = project("--dump=events", ".", env=project.env).stdout
    assert len(project.entries()) > 50
    assert project("--dump=events", ".", env=project.env).stdout == cold
    project.check(".")
    assert not project.has_stored


def many_programs(project, count):
    """A host that builds `count` files, and gives each kernel a buffer of its own."""
    calls = "".join(f'    run(context, queue, "k{i}.cl", "k{i}");\n' for i in range(count))
    text = host().replace("queue) {", "queue, const char *path, const char *name) {")
    text = text.replace('"fill.cl"', "path").replace('"fill"', "name")
    project.write("main.c", f"{text}void all(cl_context context, cl_command_queue queue) {{\n{calls}}}\n")
    for i in range(count):
        project.write(f"k{i}.cl", KERNEL.replace("fill", f"k{i}"))


@pytest.mark.parametrize("named", ["k139.cl", "main.c"])
def test_the_last_of_many_programs_is_checked(project, named):
    many_programs(project, 140)
    project.write("k139.cl", WIDER.replace("fill", "k139"))
    assert errors(project.json(named)) == ["arg-size"]


def test_a_program_that_does_not_matter_is_not_compiled(project):
    """Compiling it fails the host's job."""
    source = json.dumps("// clcheck: no-such-directive\n" + KERNEL.replace("fill", "other"))
    second = f"""const char *other = {source};
    clBuildProgram(clCreateProgramWithSource(context, 1, &other, NULL, NULL), 0, NULL, "", NULL, NULL);
    return status"""
    project.write("main.c", host().replace("return status", second))
    assert project.json("main.c")["failures"]
    assert project.json("fill.cl")["findings"] == []


def test_a_kernel_that_shares_a_buffer_is_compiled_too(project):
    project.write("halve.cl", "kernel void halve(global float *a) { a[get_global_id(0)] *= 0.5f; }\n")
    second = f"""
    {{ FILE *file = fopen("halve.cl", "rb"); {WHOLE_FILE}
      cl_program other = clCreateProgramWithSource(context, 1, (const char **)&text, NULL, NULL);
      clBuildProgram(other, 0, NULL, "", NULL, NULL);
      cl_kernel halve = clCreateKernel(other, "halve", NULL);
      clSetKernelArg(halve, 0, sizeof out, &out);
      clEnqueueNDRangeKernel(queue, halve, 1, NULL, &items, NULL, 0, NULL, NULL); }}
    return status"""
    # Only its code shows that the first kernel leaves the host's integers in the buffer.
    project.write("fill.cl", 'kernel void fill(global const int *in, int n) { printf("%d", in[0] + n); }\n')
    filled = host(head=NARROW + "extern int data[64];").replace(
        "0, 256, NULL", "CL_MEM_COPY_HOST_PTR, 256, data"
    )
    project.write("main.c", filled.replace("\n    return status", second))
    expected = [f for f in project.json(".")["findings"] if f["rule"] == "arg-type"]
    assert expected
    assert project.json("halve.cl")["findings"] == expected


def test_a_named_host_counts_the_kernels_that_it_launches(project):
    project.write("fill.cl", KERNEL + KERNEL.replace("fill", "unused"))
    assert [(k["name"], k["verdict"]) for k in project.json("main.c")["kernels"]] == [("fill", "safe")]
    assert "1 of 1 kernel checked" in project("main.c").stdout
