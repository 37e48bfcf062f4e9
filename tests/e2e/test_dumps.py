"""`--dump=STAGE`. Each testdata/dumps/SOURCE.STAGE is what that stage prints for SOURCE.

After a change that is meant, write them anew with CLCHECK_UPDATE_DUMPS=1, and read the difference.
"""

import os

import pytest
from conftest import ROOT

FOLDER = ROOT / "testdata" / "dumps"
STAGES = ["ir", "launches", "accesses", "queries", "triage", "witnesses", "events"]
EXPECTED = sorted(path for stage in STAGES for path in FOLDER.glob(f"*.{stage}"))
RACY = "kernel void shift(global int *a) { size_t i = get_global_id(0); a[i] = a[i + 1]; }\n"


@pytest.mark.parametrize("expected", EXPECTED, ids=lambda path: path.name)
def test_a_stage_prints_what_is_expected(clcheck, expected):
    result = clcheck(f"--dump={expected.suffix[1:]}", expected.stem, cwd=FOLDER)
    assert (result.returncode, result.stderr) == (0, "")
    if os.environ.get("CLCHECK_UPDATE_DUMPS"):
        expected.write_text(result.stdout)
    assert result.stdout == expected.read_text() != ""


def test_dumps_take_the_place_of_the_report_whatever_the_number_of_jobs(clcheck):
    for name in "abc":
        clcheck.write(f"{name}.cl", RACY.replace("shift", f"shift_{name}"))
    one, three = (clcheck("--dump", ",".join(STAGES), "-j", jobs, ".") for jobs in (1, 3))
    assert one.returncode == 0
    assert one.stdout == three.stdout
    assert "shift_c" in one.stdout
    assert "error" not in one.stdout


def test_dump_ir_is_one_of_the_stages(clcheck):
    clcheck.write("k.cl", RACY)
    assert clcheck("--dump=ir", "k.cl").stdout == clcheck("--dump-ir", "k.cl").stdout != ""


@pytest.mark.parametrize("stages", ["", "tokens", "ir,", "ir,tokens"])
def test_an_unknown_stage_is_refused(clcheck, stages):
    clcheck.write("k.cl", RACY)
    result = clcheck(f"--dump={stages}", "k.cl")
    assert result.returncode == 2
    assert "--dump" in result.stderr
