"""`distinct` and `sorted`: their errors, the note that offers them, and the data that runs make for them."""

import pytest

SCATTER = """kernel void k(global const int *to, global int *out, int n, global const int2 *pairs) {
    out[to[get_global_id(0)]] = get_global_id(0);
}
"""
ROWS = """kernel void k(global const int *starts, global int *out) {
    for (int j = starts[get_global_id(0)]; j < starts[get_global_id(0) + 1]; j++)
        out[j] = get_global_id(0);
}
"""


@pytest.mark.parametrize(
    ("claim", "complaint"),
    [
        ("distinct(out)", "kernel 'k' writes 'out' on line 3"),
        ("sorted(n)", "'n' has type 'int'"),
        ("distinct(pairs)", "buffer of numbers"),
        ("distinct(too)", "'too'"),
        ("distinct(to + 1)", "expected a buffer's name"),
        ("n > 0 || distinct(to)", "must stand alone"),
        ("!sorted(to)", "must stand alone"),
    ],
)
def test_a_claim_that_cannot_hold_is_an_error(clcheck, claim, complaint):
    clcheck.write("k.cl", f"// clcheck: assume {claim}\n{SCATTER}")
    (failure,) = clcheck.json("k.cl")["failures"]
    assert complaint in failure["message"]


@pytest.mark.parametrize(("text", "condition"), [(SCATTER, "distinct(to)"), (ROWS, "sorted(starts)")])
def test_the_note_gives_the_line_that_proves_the_kernel(clcheck, text, condition):
    clcheck.write("k.cl", text)
    report = clcheck.json("k.cl")
    (note,), (kernel,) = report["findings"], report["kernels"]
    assert (kernel["verdict"], kernel["reason"], note["severity"]) == ("conditional", condition, "note")
    assert f"// clcheck: assume {condition}" in note["help"]

    report = clcheck.json("--assume", condition, "k.cl")
    assert not report["findings"] and report["kernels"][0]["verdict"] == "safe"


@pytest.mark.parametrize(("text", "condition"), [(SCATTER, "distinct(to)"), (ROWS, "sorted(starts)")])
@pytest.mark.parametrize("is_stated", [True, False])
def test_a_run_makes_data_that_fits(clcheck, text, condition, is_stated):
    clcheck.write("k.cl", f"// clcheck: assume {condition}\n" * is_stated + text)
    report = clcheck.json("run", "k.cl")
    assert not report["findings"] and report["kernels"][0]["launches"] > 0


def test_a_run_on_the_users_own_repeats_shows_the_race(clcheck):
    clcheck.write("k.cl", f"// clcheck: arg to = zeros[get_global_size(0)]\n{SCATTER}")
    assert [(f["rule"], f["severity"]) for f in clcheck.json("run", "k.cl")["findings"]] == [
        ("data-race", "error")
    ]


def test_a_run_refuses_data_that_does_not_fit(clcheck):
    clcheck.write("k.cl", f"// clcheck: assume distinct(to)\n// clcheck: arg to = zeros[64]\n{SCATTER}")
    (failure,) = clcheck.json("run", "k.cl")["failures"]
    assert "cannot be as its `assume` line says" in failure["message"]


def test_a_race_on_distinct_indices_is_confirmed(clcheck):
    clcheck.write("k.cl", "// clcheck: assume distinct(to)\n" + SCATTER.replace(")]] =", ")] / 2] ="))
    (finding,) = clcheck.json("--confirm", "k.cl")["findings"]
    assert (finding["severity"], finding["confirmation"]) == ("error", "confirmed")
