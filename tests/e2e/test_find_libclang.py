"""CMake takes only a version of libclang that is known to work."""

import subprocess

import pytest
from conftest import ROOT


def configure(folder, version, *options):
    """Gives the exit status, and the output as one line. The library is named for its interface alone."""
    files = {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\nfind_package(LibClang)\n",
        "llvm/include/clang-c/Index.h": "",
        "llvm/include/clang/Basic/Version.inc": f"#define CLANG_VERSION_MAJOR {version}\n",
        "llvm/lib/libclang.so.13": "",
        f"llvm/lib/clang/{version}/include/opencl-c-base.h": "",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "llvm/lib/libclang.so").symlink_to("libclang.so.13")
    paths = [f"-DCMAKE_MODULE_PATH={ROOT}/cmake", f"-DLibClang_ROOT={folder}/llvm"]
    result = subprocess.run(
        ["cmake", "-B", "build", *paths, *options], cwd=folder, capture_output=True, text=True
    )
    return result.returncode, " ".join((result.stdout + result.stderr).split())


@pytest.mark.parametrize("version", [18, 99])
def test_another_version_is_refused(tmp_path, version):
    status, output = configure(tmp_path, version)
    assert status != 0
    assert f"is libclang {version}, which clcheck is not known to work with. It needs one of 19, " in output


@pytest.mark.parametrize(("version", "options"), [(19, []), (99, ["-DCLCHECK_ANY_LIBCLANG=ON"])])
def test_a_known_version_is_taken_and_another_on_request(tmp_path, version, options):
    status, output = configure(tmp_path, version, *options)
    assert status == 0 and f'found version "{version}"' in output
