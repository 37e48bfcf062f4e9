"""Holds the verdicts on random kernels against exhaustive runs, in groups of 2 to 256 work-items.

CLCHECK_SEEDS=FIRST:LAST tries other kernels than the usual few hundred.
"""

import itertools
import os
from contextlib import suppress

import pytest
from conftest import Clcheck
from exhaustive_run import Launch, OutOfScope, faults_in
from random_kernels import make_kernel, witness_of

SEEDS = range(*map(int, os.environ.get("CLCHECK_SEEDS", "0:200").split(":")))
# By whether the kernel has two dimensions. A small group is tried with each of the arguments.
SMALL_GROUPS = {False: [(2, 1), (3, 1), (4, 1), (7, 1), (8, 1)], True: [(2, 2), (3, 2), (1, 3)]}
ARGUMENTS = [-1, 0, 1, 2, 3, 4, 8]
# Width, height and argument: at the constants of the wide kernels, and just past them.
LARGE_GROUPS = {
    False: [(16, 1, 16), (17, 1, 2), (32, 1, 5), (33, 1, 40), (64, 1, 1), (67, 1, 3), (256, 1, 2)],
    True: [(4, 4, 16), (8, 8, 5), (33, 2, 3), (2, 33, 40), (16, 16, 2)],
}


def check(clcheck, texts):
    clcheck.write("random.cl", "".join(texts))
    report = clcheck.json("--select", "sync", "random.cl")
    assert not report["failures"]
    return report


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    made = [make_kernel(seed, is_wide) for is_wide in (False, True) for seed in SEEDS]
    kernels = {kernel.name: kernel for kernel in made}
    clcheck = Clcheck(tmp_path_factory.mktemp("verdicts"))
    return kernels, check(clcheck, [kernel.text for kernel in kernels.values()])


def with_verdict(checked, verdict):
    kernels, report = checked
    found = [(kernels[k["name"]], k["reason"]) for k in report["kernels"] if k["verdict"] == verdict]
    assert len(found) > len(SEEDS) // 50, f"too few kernels are {verdict} to tell anything"
    return found


def small_launches(kernel):
    return [Launch(w, h, 2, n) for (w, h), n in itertools.product(SMALL_GROUPS[kernel.is_2d], ARGUMENTS)]


def large_launches(kernel):
    return [Launch(w, h, 2, n) for w, h, n in LARGE_GROUPS[kernel.is_2d]]


def all_launches(kernel):
    return small_launches(kernel) + large_launches(kernel)


def faulty_launch(kernel, launches):
    for launch in launches:
        with suppress(OutOfScope):
            if faults_in(kernel, launch):
                return launch
    return None


def holds(condition, launch):
    sizes = {
        "get_local_size": [launch.width, launch.height].__getitem__,
        "get_global_size": [launch.width * launch.groups, launch.height].__getitem__,
        "get_num_groups": [launch.groups, 1].__getitem__,
    }
    return eval(condition.replace("(int)", "").replace("&&", "and"), {"n": launch.n, **sizes})


def test_no_safe_kernel_goes_wrong(checked):
    for kernel, _ in with_verdict(checked, "safe"):
        assert not faulty_launch(kernel, all_launches(kernel)), kernel.text


def test_no_conditional_kernel_goes_wrong_where_its_condition_holds(checked):
    for kernel, condition in with_verdict(checked, "conditional"):
        allowed = [launch for launch in all_launches(kernel) if holds(condition, launch)]
        assert not faulty_launch(kernel, allowed), f"{condition}\n{kernel.text}"


def test_some_faults_need_a_large_group(checked):
    """Else the two tests above would say nothing of a prover that looked only at a few work-items."""
    kernels, report = checked
    unproved = [kernels[k["name"]] for k in report["kernels"] if k["verdict"] != "safe"]
    hidden = [
        kernel
        for kernel in unproved
        if not faulty_launch(kernel, small_launches(kernel)) and faulty_launch(kernel, large_launches(kernel))
    ]
    assert len(hidden) >= len(SEEDS) // 10


def test_a_condition_pasted_as_an_assumption_gives_safe(checked, clcheck):
    texts = [f"// clcheck: assume {reason}\n{k.text}" for k, reason in with_verdict(checked, "conditional")]
    verdicts = [kernel["verdict"] for kernel in check(clcheck, texts)["kernels"]]
    # The solver is incomplete, and an assumption reaches it in another form, so a rare proof is lost.
    assert "faulty" not in verdicts and verdicts.count("safe") >= 0.9 * len(texts)


def witness_launches(finding):
    """The finding's launch. An argument that it does not name has no bearing, so any value will do."""
    local, whole, n = witness_of(finding)
    width, height = [*local, 1][:2]
    return [Launch(width, height, whole[0] // width, value) for value in (ARGUMENTS if n is None else [n])]


def test_every_witness_is_real(checked):
    kernels, report = checked
    # The judge has contents of its own, so it cannot follow a witness that chose some.
    findings = [
        f for f in report["findings"] if f["severity"] != "note" and not kernels[f["kernel"]].uses_data
    ]
    assert len(findings) > len(SEEDS) // 10
    for finding in findings:
        kernel = kernels[finding["kernel"]]
        fault = "divergence" if finding["rule"] == "barrier-divergence" else "race"
        with suppress(OutOfScope):
            assert any(fault in faults_in(kernel, launch) for launch in witness_launches(finding)), (
                f"{finding}\n{kernel.text}"
            )
