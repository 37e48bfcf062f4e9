"""What `--format sarif` writes is valid under the standard's schema."""

import json
import subprocess

import jsonschema
import pytest
from conftest import ROOT

RACE = """kernel void reverse(global int *data, local int *tile) {
    size_t i = get_local_id(0);
    tile[i] = data[get_global_id(0)];
    data[get_global_id(0)] = tile[get_local_size(0) - 1 - i];
}
"""


@pytest.fixture(scope="module")
def validator():
    path = subprocess.check_output([ROOT / "scripts/sarif-schema"], text=True).strip()
    with open(path, encoding="utf-8") as file:
        return jsonschema.Draft7Validator(json.load(file), format_checker=jsonschema.FormatChecker())


def valid_log(clcheck, validator, *args):
    log = json.loads(clcheck("--format=sarif", *args).stdout)
    assert [f"{list(error.path)}: {error.message}" for error in validator.iter_errors(log)] == []
    return log


def test_no_findings(clcheck, validator):
    assert valid_log(clcheck, validator, ROOT / "kernels/vector_init.cl")["runs"][0]["results"] == []


def test_a_race_in_a_file_with_an_awkward_name_and_a_failure(clcheck, validator):
    clcheck.write("déjà vu/a [1] #2.cl", RACE)
    log = valid_log(clcheck, validator, ".", "missing.cl")
    (result,) = log["runs"][0]["results"]
    assert result["codeFlows"] and result["fixes"]
    assert log["runs"][0]["invocations"][0]["toolExecutionNotifications"]

    result["level"] = "fatal"
    assert not validator.is_valid(log)


def test_findings_of_many_rules(clcheck, validator):
    clcheck.write("root.cl", "kernel void root(global float *x) { x[get_global_id(0)] = sqrtf(2); }\n")
    clcheck.write("fill.cl", "kernel void fill(global int4 *x) { x[get_global_id(0)] = (1, 2, 3, 4); }\n")
    host = (ROOT / "kernels/host/sum.c").read_text()
    clcheck.write("sum.c", host.replace("clReleaseKernel", "clRetainKernel"))
    results = valid_log(clcheck, validator, ".")["runs"][0]["results"]
    assert {result["ruleId"] for result in results} >= {"unknown-builtin", "vector-literal", "resource-leak"}
