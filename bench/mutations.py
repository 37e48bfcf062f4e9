"""The slips that can be made in a kernel's text. Each rewrites one expression, and wraps it in MUTATED()."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

KINDS = ["atomic", "barrier", "index", "guard"]
KERNEL = re.compile(r"\b(?:__)?kernel\s[^;{}]*?\bvoid\s+(\w+)\s*\([^;{}]*\{")
NOT_CODE = re.compile(r"//[^\n]*|/\*.*?\*/|^[ \t]*#(?:\\\n|[^\n])*", re.DOTALL | re.MULTILINE)
NEIGHBOURS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": ">=", "!=": ">="}
COMPARISON = re.compile(r"(?<![<>-])(?:[<>=!]=|[<>])(?![<>=])")


@dataclass(frozen=True)
class Mutation:
    kind: str
    start: int
    end: int
    text: str


def closing(code: str, start: int) -> int:
    """Of the bracket at `start`."""
    depth = 0
    for at in range(start, len(code)):
        depth += (code[at] in "([{") - (code[at] in ")]}")
        if depth == 0:
            return at
    return len(code)


def mutations_in(code: str, start: int, end: int) -> Iterator[Mutation]:
    def bracketed(pattern: str) -> Iterator[tuple[re.Match[str], str, int]]:
        """Each match, which ends with a bracket; what that holds; and where it closes."""
        for match in re.compile(pattern).finditer(code, start, end):
            close = closing(code, match.end() - 1)
            yield match, code[match.end() : close], close

    # A declaration's length and a constant subscript have no lower-case name.
    for match, index, close in bracketed(r"\["):
        if re.search(r"\b[a-z]", index):
            for slip in (f"({index}) / 2", f"({index}) + 1"):
                yield Mutation("index", match.end(), close, slip)
    for match, dimension, close in bracketed(r"\bget_(global|local)_id\s*\("):
        other = "local" if match[1] == "global" else "group"
        for slip in (
            f"get_{other}_id({dimension})",
            f"{match[0]}{dimension}) / 2",
            f"{match[0]}!{dimension})",
        ):
            yield Mutation("index", match.start(), close + 1, slip.replace("!0", "1").replace("!1", "0"))
    for match, test, close in bracketed(r"\bif\s*\("):
        for sign in COMPARISON.finditer(test):
            yield Mutation(
                "guard", match.end(), close, test[: sign.start()] + NEIGHBOURS[sign[0]] + test[sign.end() :]
            )
        is_exit = re.match(r"[\s{]*(return|continue)", code[close + 1 : close + 80])
        yield Mutation("guard", match.end(), close, "0" if is_exit else "1")
    for match, flags, close in bracketed(r"\bbarrier\s*\("):
        other = "GLOBAL" if "LOCAL" in flags else "LOCAL"
        for slip in ("(void)0", f"barrier(CLK_{other}_MEM_FENCE)"):
            yield Mutation("barrier", match.start(), close + 1, slip)
    for match, operands, close in bracketed(r"\batom(?:ic)?_(?:add|sub|inc|dec|min|max|xchg)\w*\s*\("):
        place, _, amount = operands.partition(",")
        if place.count("(") == place.count(")"):
            yield Mutation("atomic", match.start(), close + 1, f"*({place}) += {amount or 1}")


def mutations_by_kernel(source: str) -> dict[str, list[Mutation]]:
    """Those within the kernel's own body."""
    code = NOT_CODE.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), source)
    return {
        match[1]: list(mutations_in(code, match.end(), closing(code, match.end() - 1)))
        for match in KERNEL.finditer(code)
    }


def mutated(source: str, mutations: list[Mutation]) -> str:
    """Each line keeps its number. No two of the mutations may overlap."""
    for mutation in sorted(mutations, key=lambda mutation: -mutation.start):
        lost = "\n" * (source.count("\n", mutation.start, mutation.end) - mutation.text.count("\n"))
        source = f"{source[: mutation.start]}MUTATED({mutation.text}){lost}{source[mutation.end :]}"
    return source
