"""clcheck leaves out of a folder what git would, for random `.gitignore` files."""

import itertools
import os
import random
import subprocess

import pytest

FOLDERS = ["", "a/", "ab/", "a/a/", "a/b c/", "a/b c/a/", "b.cl/"]
FILES = ["a.cl", "ab.cl", "#b.cl", "!b.cl", "A.cl"]
NAMES = [
    *["a", "ab", "b c", "b\\ c", "a.cl", "b.cl", "\\#b.cl", "#b.cl", "\\!b.cl", ".", ""],
    *["*", "**", "**", "***", "a*", "*.cl", "?.cl", "[ab].cl", "[!a]*", "[[:upper:]].cl"],
]


def random_rule(chance):
    names = "/".join(chance.choices(NAMES, k=chance.choice([1, 1, 2, 2, 3])))
    return chance.choice(["", "", "", "!", "!", "/"]) + names + chance.choice(["", "", "", "/", "  ", "\r"])


@pytest.mark.parametrize("seed", range(2))
def test_git_agrees(clcheck, seed):
    chance = random.Random(seed)
    for tree in range(40):
        # A file that is not text is named as a failure, which costs no compiling.
        for folder, name in itertools.product(FOLDERS, FILES):
            clcheck.write(f"{tree}/{folder}{name}", b"\0\0")
        for folder in "", "a/":
            rules = [random_rule(chance) for _ in range(chance.randint(1, 5))]
            clcheck.write(f"{tree}/{folder}.gitignore", "\n".join(rules) + "\n")

    git = {"cwd": clcheck.folder, "env": {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}}
    subprocess.run(["git", "init", "-q"], check=True, **git)
    kept = subprocess.check_output(["git", "ls-files", "-z", "--others", "--exclude-standard", "*.cl"], **git)
    expected = set(kept.decode().split("\0")) - {""}
    assert 0 < len(expected) < 40 * len(FOLDERS) * len(FILES)
    assert {failure["file"] for failure in clcheck.json(".")["failures"]} == expected
