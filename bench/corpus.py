"""The real kernels that the benchmarks use: those of three Debian packages, with their hosts' options."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import CLANG_OPENCL, Bench, BenchError, Command

HOST_MACROS = {
    "bin-voxels.cl": ["-DEDGE=2"],
    "med-mad-reject-2d.cl": ["-DBOXSIZE=3"],
    "median.cl": ["-DMEDIAN_BOX_SIZE=3"],
}
HASHCAT_MACROS = [
    *["-DKERNEL_STATIC", "-DINCLUDE_PATH=.", "-DXM2S(x)=#x", "-DM2S(x)=XM2S(x)", "-DVECT_SIZE=1"],
    *["-DDGST_R0=0", "-DDGST_R1=3", "-DDGST_R2=2", "-DDGST_R3=1", "-DDGST_ELEM=4", "-DLOCAL_MEM_TYPE=1"],
]
HASHCAT_FILES: dict[str, list[str]] = {
    "m00000_a1-pure.cl": [],
    "m01500_a3-pure.cl": [],
    "m03200-pure.cl": ["-DFIXED_LOCAL_SIZE=8"],
    "m07500_a0-pure.cl": ["-DFIXED_LOCAL_SIZE=8"],
    "m13721-pure.cl": [],
    "m22000-pure.cl": [],
}


@dataclass(frozen=True)
class KernelFile:
    path: Path
    flags: list[str]

    @property
    def arguments(self) -> Command:
        return [*self.flags, self.path]


def debian_package(name: str) -> Path:
    """The folder in which the package is unpacked. It is downloaded once, and not installed."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "clcheck-corpus"
    if (cache / name).is_dir():
        return cache / name
    print(f"downloading {name} into {cache}", file=sys.stderr)
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as work:
        subprocess.run(["apt-get", "-q", "download", name], cwd=work, stdout=sys.stderr, check=True)
        (archive,) = Path(work).glob("*.deb")
        subprocess.run(["dpkg-deb", "--extract", archive, name], cwd=work, check=True)
        Path(work, name).rename(cache / name)
    return cache / name


def image_files(bench: Bench) -> list[KernelFile]:
    """Those of darktable and ufo-filters that clang accepts."""
    files = []
    for package in ("darktable", "ufo-filters-data"):
        for path in sorted(debian_package(package).rglob("*.cl")):
            file = KernelFile(path, HOST_MACROS.get(path.name, []))
            if bench.succeeds([*CLANG_OPENCL, *file.arguments]):
                files.append(file)
    if not files:
        raise BenchError("clang accepts none of the kernel files")
    return files


def hashcat_files() -> list[KernelFile]:
    """Six large ones, each of which includes megabytes of ciphers."""
    folder = debian_package("hashcat-data") / "usr/share/hashcat/OpenCL"
    return [
        KernelFile(folder / name, [*HASHCAT_MACROS, *macros, f"-I{folder}"])
        for name, macros in HASHCAT_FILES.items()
    ]


def all_files(bench: Bench) -> list[KernelFile]:
    return image_files(bench) + hashcat_files()
