"""Hosts in Python: reading them, and following their values as Python and NumPy would."""

import re
import sys
import textwrap
from pathlib import Path

import pytest

PRELUDE = """\
import math, os, string, textwrap
from pathlib import Path
import numpy as np
"""
OPENCL = """\
import pyopencl as cl
ctx = cl.create_some_context()
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, "kernel void fill(global float *x, int n) { x[get_global_id(0)] = n; }").build()
buf = cl.Buffer(ctx, cl.mem_flags.READ_WRITE, 64)
"""
DEFINITIONS = """\
class Base:
    size = 3
    def __init__(self, n, scale=2):
        self.n = n * scale
    @property
    def twice(self):
        return 2 * self.n
    @staticmethod
    def fixed(k):
        return k + 1
    @classmethod
    def make(cls):
        return cls(5)
class Derived(Base):
    def __init__(self, n, **options):
        super().__init__(n + 1, **options)
    def __call__(self, k):
        return self.n + k
def spread(a, b=2, *rest, c=3, **named):
    return f"{a}_{b}_{len(rest)}_{c}_{len(named)}"
def adder(k):
    return lambda x: x + k
count = 0
def bump():
    global count
    count += 1
    return count
def total(items):
    result = 0
    for i, item in enumerate(items):
        if item == 3:
            continue
        result += i * item
    return result
add2, add5 = adder(2), adder(5)
i = 7
squares = [i * i for i in range(5) if i != 2]
f4 = np.zeros((4, 3), np.float32)
"""
KNOWN = [
    "-9 >> 1, 6 & 3 ^ 9, -8 // 2, 2 ** 62 // 2 ** 60, 7.5 // 2, 2 ** -1, 1 < 2.5, 3 >= 4, 1 != 1, ~5",
    "-7 // 2 + 10, -7 % 3, 2 ** 10, 1 << 4 | 3, int(7 / 2), int(math.ceil(100 / 16.0)), min(3, 2), max(3, 4)",
    "0 or 5, 3 and 4, 1 if [] else 2, 3 in (1, 3), 'a' not in {'a': 1}, None is None",
    "spread(1), spread(1, 5, 6, 7), spread(b=1, a=2, z=3), spread(*(1, 2), **{'c': 9})",
    "Derived(1, scale=3).n, Derived.make().twice, Base(1).fixed(2), Derived(1).size, Derived(1)(4)",
    "add2(1), add5(1), bump(), bump(), count, total([1, 2, 3, 4])",
    "i, len(squares), squares[-1], ([1] * 3 + [2])[3], (1, 2, 3)[1:][0], dict(a=1).get('b', 4)",
    "'%d_%s_%.2f%%' % (1, 'x', 0.5), '%(a)s' % {'a': 2}, '{}{{{n}}}{:d}'.format(1, 2, n=3), f'{0.1}{i:d}'",
    "string.Template('$a${b}c$$').substitute({'a': 1}, b=2), '-'.join('a b'.split()), ' x '.strip()",
    "'aXb'.replace('X', str(1.5)), len(textwrap.dedent('  a\\n    b\\n')), os.path.join('a', 'b')",
    "f4.nbytes, f4.size, f4.shape[1], len(f4), f4[1].nbytes, f4[1:, :2].size, f4.reshape(-1, 2).shape[0]",
    "np.arange(2, 9, 3).nbytes, np.linspace(0, 1).nbytes, np.array([[1, 2.0]]).nbytes, np.int32([1]).size",
    "np.random.rand(2, 3).astype('f4').nbytes, np.empty_like(f4, 'u1').nbytes, f4.view('u1').shape[1]",
    "(f4 * 2.0).itemsize, (f4 * f4[0].astype('i4')).itemsize, (np.ones(2, 'u1') + 1).itemsize",
    "(np.ones(2, 'i4') / 2).itemsize, (np.ones(2, 'i1') + np.ones(2, 'u1')).itemsize, np.sin(f4).itemsize",
    "np.dtype([('a', 'u1'), ('b', 'f4', 2)]).itemsize, np.dtype([('a', 'u1'), ('b', 'f4')], True).itemsize",
    "np.cumsum(f4).astype('u2').itemsize",
    "np.int32(6) * 2, np.dtype(float).itemsize, np.full(3, 1.5).nbytes, (f4 + np.ones((2, 1, 3))).size",
    "f4.copy().nbytes, f4.flatten().shape[0], f4.ravel().shape[0], np.reshape(f4, (2, 6)).shape[1]",
    "np.full_like(f4, 1, 'u2').nbytes, np.asarray(f4, 'f8').nbytes, np.ascontiguousarray(f4).nbytes",
    "np.random.randint(0, 9, 5).nbytes, np.random.uniform(0, 1, (2, 2)).nbytes, np.random.random(3).nbytes",
    "int(np.ceil(7 / 2)), int(np.floor(7 / 2)), math.floor(2.5), int(math.sqrt(17)), int(math.pi)",
    "(1, 2, 3)[::-1][0], list(reversed([1, 2]))[0], dict([('a', 1)])['a'], {}.setdefault('k', 4)",
    "'a/b'.split('/')[1], 'ab'.startswith('b'), os.path.basename('a/b.c'), os.path.splitext('a.b')[1]",
    "isinstance(f4, np.ndarray), isinstance(1, (str, float)), isinstance(Derived(1), Base)",
    "isinstance(Base(1), Derived), next(k for k in (4, 5) if k > 4), Path('/a/b/c').parents[1].name",
    "f4.dtype == np.int8, f4.dtype.type == np.float32",
    "float(3), bool(0), getattr(Base(2), 'n')",
]
# NumPy 1 and 2 disagree on these, or only a run can tell.
NOT_KNOWN = [
    "(np.float32(1) * 2.0).itemsize",
    "(np.int32(1) + 1).itemsize",
    "(f4 * np.float64(2)).itemsize",
    "(np.ones(2, 'u1') + 300).itemsize",
    "np.float32(os.environ).nbytes",
    "1 if os.getenv('X') else 2",
    "f4[f4 > 0].size",
]


def findings(clcheck, source, **others):
    clcheck.write("host.py", source)
    for name, text in others.items():
        clcheck.write(f"{name}.py", text)
    report = clcheck.json("host.py", "--ignore", "not-checked")
    assert report["failures"] == []
    return report["findings"]


def followed_values(clcheck, expressions):
    """What clcheck makes of each expression: it is asked for as the name of a kernel that is not there."""
    head = PRELUDE + OPENCL + DEFINITIONS
    asks = [f'cl.Kernel(prg, "=" + " ".join([str(v) for v in ({e},)]) + ";")\n' for e in expressions]
    found = findings(clcheck, head + "".join(asks))
    return {
        expressions[f["line"] - head.count("\n") - 1]: re.search("=(.*?);", f["message"])[1] for f in found
    }


def test_values_are_those_that_python_computes(clcheck):
    names = {}
    exec(PRELUDE + DEFINITIONS, names)
    expected = {e: " ".join(map(str, eval(f"({e},)", names))) for e in KNOWN}
    assert followed_values(clcheck, KNOWN + NOT_KNOWN) == expected


SPELLINGS = [
    '"""\nkernel void k(global int *x) {\n  x[0] = wrong;\n}"""',
    r'''("kernel void k(global int *x) {\n\t"  # it's "here"'''
    + "\n"
    + r"""  '\x78[0] = /* é */ wrong; }')""",
    'r"""#define A \\\n 1\nkernel void k(global int *x) { x[0] = wrong; }"""',
    'f"""kernel void k(global {"int"} *x) {{\n x[{1 + 1}] = wrong; }}"""',
    'textwrap.dedent("""\\\n    kernel void k(global int *x) {\n        x[0] = wrong;\n    }""")',
    '"kernel void k(global %s *x) { x[3 %% 2] = wrong; }" % "int"',
    '"""kernel void k(global int *x) {\r\n\r\n x[0] = wrong; }"""',
]


def test_a_finding_in_a_string_has_its_place_in_the_host(clcheck):
    builds = [f"cl.Program(ctx, {spelling}).build()\n" for spelling in SPELLINGS]
    source = PRELUDE + OPENCL + "".join(builds)
    lines = enumerate(source.splitlines(), 1)
    places = [(number, line.index("wrong") + 1) for number, line in lines if "wrong" in line]
    assert [(f["line"], f["column"]) for f in findings(clcheck, source)] == places


def test_kernel_files_are_found_however_they_are_read(clcheck):
    readers = [
        "open('cl/k.cl').read()",
        "''.join(open(os.path.join(os.path.dirname(__file__), 'cl', 'k.cl'), 'rt').readlines())",
        "(Path(__file__).resolve().parent / 'cl' / 'k.cl').read_text()",
    ]
    clcheck.write("cl/k.cl", "kernel void k(global int *x) { x[get_global_id(0)] = 1; }\n")
    source = PRELUDE + OPENCL + "".join(f"cl.Program(ctx, {reader}).build().absent\n" for reader in readers)
    assert [f["rule"] for f in findings(clcheck, source)] == ["unknown-kernel"] * len(readers)


def test_a_module_beside_the_host_is_followed(clcheck):
    host = OPENCL + "from sizes import *\nprg.fill(queue, (16,), None, buf, COUNT)\n"
    found = findings(clcheck, host, sizes="import numpy\nCOUNT = numpy.int64(16)\n")
    assert [(f["rule"], f["file"]) for f in found] == [("arg-size", "host.py")]


FAULT = "import numpy\nprg.fill(queue, (16,), None, buf, numpy.int64(16))\n"
CALL_TREE = "def f0(x):\n    return x + 1\n" + "".join(
    f"def f{i}(x):\n    return f{i - 1}(x) + f{i - 1}(x + 1)\n" for i in range(1, 25)
)
UNRELATED = {
    "list": f"TABLE = {[i + 0.5 for i in range(20000)]}\n",
    "rows": f"TABLE = {[(i, -i) for i in range(10000)]}\n",
    "dict": f"TABLE = { {f'k{i}': i for i in range(20000)} }\n",
    "strings": f"TABLE = {[f'k{i}' for i in range(20000)]}\n",
    "calls": CALL_TREE + "f24(0)\n",
    "loops": "t = 0\n" + "for i in range(900):\n    t = (t + i) % 7\n" * 600,
}


@pytest.mark.parametrize("name", UNRELATED)
def test_unrelated_code_leaves_the_budget_to_opencl(clcheck, name):
    assert [f["rule"] for f in findings(clcheck, UNRELATED[name] + OPENCL + FAULT)] == ["arg-size"]


def test_a_long_chain_of_modules_is_parsed_by_one_python(clcheck):
    starts = clcheck.folder / "starts"
    clcheck.write("bin/python3", f'#!/bin/sh\necho >> "{starts}"\nexec "{sys.executable}" "$@"\n')
    (clcheck.folder / "bin/python3").chmod(0o755)
    for i in range(20):
        clcheck.write(f"pack/m{i}.py", f"from .m{i + 1} import COUNT\n")
    clcheck.write("pack/m20.py", "import numpy\nCOUNT = numpy.int64(16)\n")
    clcheck.write("pack/__init__.py", "from .unused import other\nfrom .m0 import COUNT\n")
    clcheck.write("pack/unused.py", OPENCL + "other = prg.absent\n")
    clcheck.write(
        "host.py", OPENCL + "from pack import COUNT, other\nprg.fill(queue, (16,), None, buf, COUNT)\n"
    )
    result = clcheck("--format", "concise", "host.py", env={"PATH": str(clcheck.folder / "bin")})
    assert re.findall(r"\[([a-z-]+)\]$", result.stdout, re.MULTILINE) == ["arg-size"]
    assert starts.read_text() == "\n"


def test_a_module_outside_the_project_is_not_read(clcheck):
    clcheck.write("sizes.py", "import numpy\nCOUNT = numpy.int64(16)\n")
    clcheck.write("project/.git/HEAD", "")
    host = OPENCL + "from ..sizes import COUNT\nprg.fill(queue, (16,), None, buf, COUNT)\n"
    clcheck.write("project/host.py", host)
    assert clcheck.json("project/host.py")["findings"] == []


def test_a_new_or_changed_module_is_seen_through_the_cache(clcheck):
    host = OPENCL + "from sizes import COUNT\nprg.fill(queue, (16,), None, buf, COUNT)\n"
    assert findings(clcheck, host) == []
    for dtype, rules in ("int64", ["arg-size"]), ("int32", []):
        found = findings(clcheck, host, sizes=f"import numpy\nCOUNT = numpy.{dtype}(16)\n")
        assert [f["rule"] for f in found] == rules


def test_python_2_is_read(clcheck):
    old = """\
        import numpy
        try:
        \tprint "size", 10L, `3`, 0777, 1 <> 2
                if ctx: raise ValueError, ur"no"
        except ValueError, error:
            print
        """
    source = OPENCL + "import numpy\nprint 'x' ; prg.fill(queue, (16,), None, buf, numpy.int64(1))\n"
    found = findings(clcheck, source + textwrap.dedent(old))
    assert [(f["rule"], f["line"], f["column"]) for f in found] == [("arg-size", 7, 13)]


def test_nothing_of_the_users_is_run(clcheck):
    trap = "open('ran', 'w')\n"
    clcheck.write("host.py", OPENCL + "import json\n" + trap)
    for module in ("ast", "json", "sitecustomize"):
        clcheck.write(f"{module}.py", trap)
    assert clcheck("host.py", env={"PYTHONPATH": str(clcheck.folder)}).returncode == 0
    assert not Path(clcheck.folder, "ran").exists()


@pytest.mark.parametrize(
    ("text", "env", "complaint"),
    [
        ("x = = 1\n", {}, "host.py:6:5: python3 cannot parse this file: invalid syntax"),
        (
            "x = 1" + " + 1" * 50000,
            {},
            "host.py: python3 cannot parse this file: expressions nest too deeply",
        ),
        ("", {"PATH": "/nowhere"}, "host.py: reading a Python host needs a working python3"),
    ],
    ids=["syntax", "depth", "no-python"],
)
def test_what_cannot_be_read_is_said(clcheck, text, env, complaint):
    clcheck.write("host.py", OPENCL + text)
    result = clcheck("host.py", env=env)
    assert result.returncode == 2
    assert complaint in result.stderr
