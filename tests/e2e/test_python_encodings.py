"""A Python host is read as CPython would read it."""

import os

import pytest

# In Shift JIS the last character ends with a backslash, which would join the next line to the comment.
HOST = """import pyopencl as cl
cl.Program(cl.create_some_context(), '''
kernel void reverse(global int *data, local int *tile) {
    tile[get_local_id(0)] = data[get_global_id(0)]; // タイルの表
    data[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}''').build()
"""


@pytest.mark.parametrize(
    ("declared", "saved_as"),
    [(name, name) for name in ("shift_jis", "euc-jp", "iso2022_jp", "utf-8")] + [("shift_jis", "utf-16")],
)
def test_the_declared_encoding_is_used(clcheck, declared, saved_as):
    clcheck.write("host.py", f"#!/usr/bin/python3\n# -*- coding: {declared} -*-\n{HOST}".encode(saved_as))
    result = clcheck("host.py")
    assert "error[missing-barrier]" in result.stdout
    assert "host.py:7:30" in result.stdout
    assert "// タイルの表" in result.stdout


@pytest.mark.parametrize(
    ("declared", "cause"), [("klingon", "unknown encoding"), ("ascii", "that it declares")]
)
def test_a_wrong_declaration_is_named(clcheck, declared, cause):
    clcheck.write("host.py", f"# coding: {declared}\n{HOST}")
    result = clcheck("host.py")
    assert result.returncode == 2
    assert cause in result.stderr


@pytest.mark.parametrize("streams", [[0], [0, 2]])
def test_closed_streams_hide_no_host(clcheck, streams):
    clcheck.write("host.py", HOST)
    assert "missing-barrier" in clcheck("host.py", preexec_fn=lambda: [os.close(fd) for fd in streams]).stdout
