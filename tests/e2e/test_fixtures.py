"""Checks the fixtures in testdata/GROUP/ against the markers in their comments.

A fixture is one source file, or the bad/ or good/ folder of a case. clcheck sees a copy with no markers.

    // expect: a|b           A finding of either rule names this line, as its own or a related position.
    // expect-any: a|b       The same, but one of the lines with this marker is enough.
    // expect-verdict: safe  The verdict of the kernel that is declared on this line.
    // flags: -DN=4          More arguments for clcheck.

Any other warning or error fails the fixture, and so does a condition that does not give `safe` when it is
pasted into an `assume` line. In Python, `#` takes the place of `//`.
"""

import re
import shlex
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from conftest import ROOT, Clcheck

TESTDATA = ROOT / "testdata"
OTHER_TESTS_DATA = {"dumps", "ir"}
KERNEL_SUFFIXES = {".cl", ".ocl", ".clc", ".opencl"}
SOURCE_SUFFIXES = KERNEL_SUFFIXES | {".c", ".cpp", ".py"}
MARKER = re.compile(rb"[ \t]*(?://|#) (expect[a-z-]*|flags): ((?:(?! //)[^\r\n])*)")


@dataclass
class Expectation:
    rules: set
    places: set  # Of (file, line); any one will do.

    def is_met_by(self, finding):
        places = {(place["file"], place["line"]) for place in [finding, *finding.get("related", [])]}
        return finding["rule"] in self.rules and bool(places & self.places)


@dataclass
class Fixture:
    name: str  # Its path under testdata/, and the folder of its copy.
    files: dict = field(default_factory=dict)  # From a path in the copy to its bytes.
    flags: tuple = ()
    expectations: list = field(default_factory=list)
    alternatives: dict = field(default_factory=dict)  # The `expect-any` expectations, by their rules.
    verdicts: dict = field(default_factory=dict)  # By (file, line).

    @property
    def command(self):
        return ("run" if self.name.startswith("run/") else "check", *self.flags)

    def add_file(self, name, content):
        file = f"{self.name}/{name}"
        self.files[file] = MARKER.sub(b"", content)
        for line, text in enumerate(content.splitlines(), 1):
            for kind, value in MARKER.findall(text):
                self.add_marker(kind.decode(), value.decode().strip(), (file, line))

    def add_marker(self, kind, value, place):
        rules = set(value.split("|"))
        match kind:
            case "expect":
                self.expectations.append(Expectation(rules, {place}))
            case "expect-any":
                self.alternatives.setdefault(value, Expectation(rules, set())).places.add(place)
            case "expect-verdict":
                self.verdicts[place] = rules
            case "flags":
                self.flags += tuple(shlex.split(value))
            case _:
                raise ValueError(f"{place}: no such marker: {kind}")

    def mismatches(self, report):
        """Says how a report, which may cover other fixtures too, departs from the markers."""
        findings, kernels, failures = (
            [entry for entry in report[key] if entry["file"].startswith(self.name + "/")]
            for key in ("findings", "kernels", "failures")
        )
        expectations = [*self.expectations, *self.alternatives.values()]
        for failure in failures:
            yield f"failure: {failure['message']}"
        for expected in expectations:
            if not any(map(expected.is_met_by, findings)):
                yield f"missing: {'|'.join(sorted(expected.rules))} at {sorted(expected.places)}"
        for finding in findings:
            if finding["severity"] != "note" and not any(e.is_met_by(finding) for e in expectations):
                yield "unmarked: {file}:{line}: {message} [{rule}]".format(**finding)
        for place, allowed in self.verdicts.items():
            kernel = self.kernel_at(place, kernels)
            if not kernel or kernel["verdict"] not in allowed:
                yield f"verdict: expected {'|'.join(sorted(allowed))} at {place}, got {kernel}"
        if self.command[0] == "run" and not findings and not any(k.get("launches") for k in kernels):
            yield "nothing was launched"

    def kernel_at(self, place, kernels):
        file, line = place
        names = re.findall(r"(\w+)\s*\(", self.files[file].splitlines()[line - 1].decode())
        return next((k for k in kernels if k["file"] == file and k["name"] in names), None)


def read_fixture(path, files, folder):
    fixture = Fixture(path.relative_to(TESTDATA).as_posix())
    for file in sorted(filter(Path.is_file, files)):
        fixture.add_file(file.relative_to(folder).as_posix(), file.read_bytes())
    return fixture


def find_fixtures():
    for path in sorted(TESTDATA.glob("*/*")):
        if path.parent.name in OTHER_TESTS_DATA:
            continue
        if path.suffix in SOURCE_SUFFIXES:
            headers = [h for h in path.parent.glob("*.h") if h.name.encode() in path.read_bytes()]
            yield read_fixture(path, [path, *headers], path.parent)
        for side in (path / "bad", path / "good"):
            if side.is_dir():
                yield read_fixture(side, side.rglob("*"), side)


@pytest.fixture(scope="module")
def report_of(request, tmp_path_factory):
    """Gives a fixture's report. The selected fixtures that share a command are checked by one process."""
    batches, reports = defaultdict(list), {}
    for item in request.session.items:
        if item.function is test_fixture:
            fixture = item.callspec.params["fixture"]
            batches[fixture.command].append(fixture)

    def copy(clcheck, fixture):
        for file, content in fixture.files.items():
            clcheck.write(file, content)
        if fixture.name.startswith("builds/"):
            (clcheck.folder / fixture.name / ".git").mkdir()  # Its evidence is for no other case.
        if fixture.command[0] == "run":
            return [file for file in fixture.files if file.endswith(".cl")]
        return [fixture.name]

    def report(fixture):
        if fixture.command not in reports:
            clcheck = Clcheck(tmp_path_factory.mktemp("testdata"))
            paths = [path for member in batches[fixture.command] for path in copy(clcheck, member)]
            reports[fixture.command] = clcheck.json(*fixture.command, *paths)
        return reports[fixture.command]

    return report


def conditions_that_do_not_prove(fixture, report, clcheck):
    """Pastes the condition of each `conditional` kernel into an `assume` line, and checks it again."""
    conditional = [
        kernel
        for kernel in report["kernels"]
        if kernel["verdict"] == "conditional"
        and kernel["file"] in fixture.files
        and Path(kernel["file"]).suffix in KERNEL_SUFFIXES
    ]
    if not conditional or fixture.command[0] == "run":
        return
    files = {file: content.splitlines(keepends=True) for file, content in fixture.files.items()}
    for kernel in sorted(conditional, key=lambda kernel: -kernel["line"]):
        lines, at = files[kernel["file"]], kernel["line"] - 1
        while at > 0 and re.match(rb"__attribute__|(__)?kernel[^{;]*$", lines[at - 1]):
            at -= 1
        lines.insert(at, f"// clcheck: assume {kernel['reason']}\n".encode())
    for file, lines in files.items():
        clcheck.write(file, b"".join(lines))
    again = clcheck.json(*fixture.command, fixture.name)["kernels"]
    for kernel in conditional:
        same = [k for k in again if (k["file"], k["name"]) == (kernel["file"], kernel["name"])]
        if {k["verdict"] for k in same} != {"safe"}:
            yield f"pasted: {kernel['name']} under {kernel['reason']}: {[k['reason'] for k in same]}"


@pytest.mark.parametrize("fixture", list(find_fixtures()), ids=lambda fixture: fixture.name)
def test_fixture(fixture, report_of, clcheck):
    report = report_of(fixture)
    if mismatches := [*fixture.mismatches(report), *conditions_that_do_not_prove(fixture, report, clcheck)]:
        pytest.fail("\n".join(mismatches), pytrace=False)


@pytest.mark.parametrize(
    ("source", "found", "complaints"),
    [
        ("x // expect: a|b", [("b", 1)], []),
        ("x // expect: a", [], ["missing"]),
        ("x // expect: a", [("b", 1)], ["missing", "unmarked"]),
        ("x // expect: a\ny", [("a", 1), ("a", 2)], ["unmarked"]),
        ("x // expect-any: a\ny // expect-any: a", [("a", 2)], []),
        ("x // expect: a // expect: b", [("a", 1)], ["missing"]),
        ("kernel void k() { // expect-verdict: safe", [], ["verdict"]),
        ("kernel void k() { // expect-verdict: unknown", [], []),
    ],
)
def test_markers_are_enforced(source, found, complaints):
    fixture = Fixture("case")
    fixture.add_file("k.cl", source.encode())
    common = {"file": "case/k.cl", "severity": "error", "message": ""}
    report = {
        "findings": [{"rule": rule, "line": line, **common} for rule, line in found],
        "kernels": [{"name": "k", "file": "case/k.cl", "verdict": "unknown"}],
        "failures": [],
    }
    assert [text.split(":")[0] for text in fixture.mismatches(report)] == complaints
    assert b"expect" not in fixture.files["case/k.cl"]
