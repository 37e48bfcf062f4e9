"""Whatever stops a write, the old file stays whole and the cause is named."""

import os
import resource
import signal
import struct
import subprocess
import time

import pytest
from conftest import HANG_SECONDS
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


def access_list(user):
    """In the layout of Linux's attribute: a version, and a tag, permissions and an id for each entry."""
    entries = [(1, 6, -1), (2, 6, user), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def attributes(path):
    return {name: os.getxattr(path, name) for name in os.listxattr(path)}


@pytest.mark.parametrize("has_own_list", [False, True])
@pytest.mark.parametrize(("name", "flags"), WRITERS)
def test_the_access_list_is_kept(clcheck, name, flags, has_own_list):
    clcheck.write("k.cl", FAULTY)
    old = clcheck.write(name, FAULTY)
    try:
        os.setxattr(clcheck.folder, "system.posix_acl_default", access_list(4321))
        if has_own_list:
            os.setxattr(old, "system.posix_acl_access", access_list(1234))
    except OSError:
        pytest.skip("this file system has no access lists")
    before = attributes(old), old.stat().st_mode
    assert clcheck(*flags, "k.cl").returncode != 2
    assert old.read_text() != FAULTY
    assert (attributes(old), old.stat().st_mode) == before


def test_two_links_to_one_file_are_fixed_once(clcheck):
    path = clcheck.write("a.cl", FAULTY)
    os.link(path, clcheck.folder / "b.cl")
    assert clcheck("--fix", ".").returncode == 0
    assert path.samefile(clcheck.folder / "b.cl")
    assert path.read_text().count("barrier") == FAULTY.count("barrier") + 1


def test_a_kill_leaves_no_half_of_a_linked_file(clcheck):
    text = FAULTY + "// Enough text that writing it takes a while.\n" * 400_000
    path, twin = clcheck.write("k.cl", text), clcheck.folder / "twin"
    os.link(path, twin)
    process = subprocess.Popen(
        [clcheck.path, "--fix", path], stderr=subprocess.DEVNULL, start_new_session=True
    )
    while twin.stat().st_size == len(text) and process.poll() is None:
        pass
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()

    def is_whole():
        lines = twin.read_text().splitlines(keepends=True)
        return path.samefile(twin) and "".join(line for line in lines if "barrier" not in line) == text

    deadline = time.monotonic() + HANG_SECONDS
    while not is_whole() and time.monotonic() < deadline:
        pass
    assert is_whole()
    assert "barrier" in path.read_text()


@pytest.mark.parametrize(
    ("victim", "flags"),
    [
        ("base.json", ["--baseline", "base.json", "-o", "base.json"]),
        ("base.json", ["--baseline", "base.json", "-o", "other name"]),
        ("base.json", ["--write-baseline", "base.json", "-o", "./base.json"]),
        (".clcheck.yaml", ["--write-baseline", ".clcheck.yaml"]),
        ("table.txt", ["-o", "table.txt"]),
        ("k.cl", ["-o", "other name"]),
    ],
)
def test_no_output_replaces_an_input(clcheck, victim, flags):
    clcheck.write("k.cl", '#include "table.txt"\n' + FAULTY)
    clcheck.write("table.txt", "constant int table[] = {1};\n")
    clcheck.write(".clcheck.yaml", "exclude: []\n")
    clcheck("--write-baseline", "base.json", "k.cl")
    path = clcheck.folder / victim
    os.link(path, clcheck.folder / "other name")
    before = path.read_bytes()
    result = clcheck(*flags, "k.cl")
    assert result.returncode == 2
    assert flags[-1].removeprefix("./") in result.stderr
    assert path.read_bytes() == before


def test_a_baseline_can_be_written_anew(clcheck):
    clcheck.write("k.cl", FAULTY)
    clcheck.write("base.json", "{}")
    assert clcheck("--baseline", "base.json", "--write-baseline", "base.json", "k.cl").returncode == 0
    assert clcheck("--baseline", "base.json", "k.cl").returncode == 0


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
