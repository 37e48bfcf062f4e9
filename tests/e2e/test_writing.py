"""Whatever stops a write, the old file stays whole and the cause is named."""

import os
import resource

import pytest
from test_cli import CORRECT, FAULTY

WRITERS = [("k.cl", ["--fix"]), ("out", ["-o", "out"]), ("out", ["--write-baseline", "out"])]


def allow_small_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))


@pytest.mark.parametrize("is_linked", [False, True])
@pytest.mark.parametrize(("name", "flags"), WRITERS)
def test_a_full_disk_loses_nothing(clcheck, name, flags, is_linked):
    clcheck.write("k.cl", FAULTY)
    old = clcheck.write(name, FAULTY)
    if is_linked:
        os.link(old, clcheck.folder / "twin")
    names = set(clcheck.folder.iterdir())
    result = clcheck(*flags, "k.cl", preexec_fn=allow_small_files)
    assert result.returncode == 2
    assert f"{name}: cannot be written: File too large" in result.stderr
    assert old.read_text() == FAULTY
    assert set(clcheck.folder.iterdir()) == names


@pytest.mark.parametrize(("name", "flags"), WRITERS)
def test_hard_links_and_mode_are_kept(clcheck, name, flags):
    clcheck.write("k.cl", FAULTY)
    old = clcheck.write(name, FAULTY)
    old.chmod(0o640)
    twin = clcheck.folder / "twin"
    os.link(old, twin)
    assert clcheck(*flags, "k.cl").returncode != 2
    assert twin.read_text() == old.read_text() != FAULTY
    assert old.stat().st_mode & 0o777 == 0o640


def test_a_closed_pipe_is_an_error(clcheck):
    clcheck.write("k.cl", CORRECT)
    reader, writer = os.pipe()
    os.close(reader)
    result = clcheck("k.cl", stdout=writer)
    os.close(writer)
    assert result.returncode == 2
    assert "standard output: cannot be written: Broken pipe" in result.stderr


@pytest.mark.parametrize("flag", ["-o", "--write-baseline"])
def test_a_full_device_is_an_error(clcheck, flag):
    clcheck.write("k.cl", CORRECT)
    result = clcheck(flag, "/dev/full", "k.cl")
    assert result.returncode == 2
    assert "/dev/full: cannot be written: No space left on device" in result.stderr
