"""A verdict lists the assumptions of its proof, from the one table that the manual also shows."""

import re

import pytest
from conftest import ROOT


def assumptions_of(clcheck, body):
    clcheck.write("k.cl", f"kernel void k(global int *a, int n) {{ int i = get_global_id(0); {body} }}")
    (kernel,) = clcheck.json("k.cl")["kernels"]
    return kernel["assumptions"]


def test_the_manual_lists_the_whole_table():
    table = re.findall(r'ROW\(\w+,[\s\\]*"(.*)"\)', (ROOT / "analyzer/kernel/assumptions.h").read_text())
    section = (ROOT / "docs/verdicts.md").read_text().split("## Assumptions\n")[1].split("\n#")[0]
    listed = re.findall(r"^\| (.*?) \|", section, re.MULTILINE)[1:]
    assert table and sorted(listed) == sorted(table)


@pytest.mark.parametrize(
    ("body", "assumption"),
    [
        ("a[i] = i / n;", "no integer is divided by zero"),
        ("for (int j = 0; j < n; j++) a[i] = j;", "loops end"),
        ("a[0] = 1;", "work-items that store one and the same value do not race"),
        ("a[2 * i] = 1;", "signed arithmetic does not overflow"),
    ],
)
def test_an_assumption_is_listed_only_where_it_is_used(clcheck, body, assumption):
    assert assumption in assumptions_of(clcheck, body)
    assert assumption not in assumptions_of(clcheck, "a[i] = n;")


def test_a_condition_may_leave_stores_of_one_value(clcheck):
    """With any `n` above 0, rows may still overlap."""
    body = "i += get_global_id(1) * n; a[i * n] = i;"
    assert "work-items that store one and the same value do not race" in assumptions_of(clcheck, body)


def test_a_fault_rests_on_none(clcheck):
    assert assumptions_of(clcheck, "a[0] = i;") == []
