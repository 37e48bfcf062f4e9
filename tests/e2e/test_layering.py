"""Holds the layering of docs/architecture.md: a folder includes only from those before it."""

import re

import pytest
from conftest import ROOT

LAYERS = [
    "analyzer/core/",
    "analyzer/targets/",
    "analyzer/ir/",
    "analyzer/frontend/",
    "analyzer/builds/",
    "analyzer/kernel/",
    "analyzer/host/",
    "rules/",
    "runner/",
    "cli/",
]
INCLUDE = re.compile(r'^\s*#\s*include\s*([<"])([^">]+)', re.MULTILINE)
LINUX_ONLY = re.compile(
    r"""
    <(?:linux/\w+|malloc|sys/(?:prctl|syscall|epoll|eventfd|signalfd|timerfd|inotify|sendfile|sysinfo))\.h>
    | "/(?:proc|sys|dev/shm|dev/fd)\b
    | \b(?:prctl|syscall|memfd_create|mremap|mallopt|gettid|statx|fallocate|process_vm_\w+|pidfd_\w+
          |sched_[gs]etaffinity)\(
    | \b(?:O_TMPFILE|O_PATH|O_LARGEFILE|SCHED_BATCH|RUSAGE_THREAD|MAP_POPULATE|MAP_NORESERVE)\b
    """,
    re.VERBOSE,
)


@pytest.fixture(scope="module")
def sources():
    """The text of each file of the product, by its path."""
    return {
        path.relative_to(ROOT).as_posix(): path.read_text()
        for folder in {layer.split("/")[0] for layer in LAYERS}
        for path in (ROOT / folder).rglob("*.[ch]")
    }


@pytest.fixture(scope="module")
def includes(sources):
    """Every (file, header, is_ours) of the product's source."""
    return [
        (file, header, opening == '"')
        for file, text in sources.items()
        for opening, header in INCLUDE.findall(text)
    ]


def layer_of(path):
    matches = [index for index, layer in enumerate(LAYERS) if path.startswith(layer)]
    assert matches, f"{path} is in no layer; includes start at the project's root"
    return matches[0]


def includers(includes, prefix):
    return {file for file, header, _ in includes if header.startswith(prefix)}


def test_folders_use_only_those_before_them(includes):
    ours = [(file, header) for file, header, is_ours in includes if is_ours]
    assert ours
    assert [(file, header) for file, header in ours if layer_of(header) > layer_of(file)] == []


def test_only_the_front_end_includes_libclang(includes):
    assert {LAYERS[layer_of(file)] for file in includers(includes, "clang-c/")} == {"analyzer/frontend/"}


def test_at_most_one_file_includes_z3(includes):
    assert len(includers(includes, "z3")) <= 1


def test_only_the_worker_and_the_layer_include_opencl(includes):
    assert {file.rpartition("/")[0] for file in includers(includes, "CL/")} == {
        "runner/worker",
        "runner/layer",
    }


def test_only_the_platform_module_uses_what_only_linux_has(sources):
    assert {file for file, text in sources.items() if LINUX_ONLY.search(text)} == {
        "analyzer/core/platform.c",
        # These stand in for glibc's own functions, so they take the flags and paths that those take.
        "analyzer/core/file_trace.c",
        "analyzer/frontend/parse/open_filter.c",
    }
