"""Prints, as a line of JSON, the syntax tree of each Python source on standard input. It runs none of them.

A line comes before each source: its length, the most seconds that it may take, and how it was decoded to get
the UTF-8 in which it comes. If it declares an encoding that gives other text, the tree is of that text, and
has it in "text".
A node is an object with its class in "node", its range of bytes in "begin" and "end", and its fields.
Source that cannot be parsed gives {"error": ..., "line": ..., "column": ...}.
"""

import ast
import io
import json
import re
import resource
import sys
import time
import tokenize
import warnings
from itertools import accumulate

MAX_DEPTH = 2000
# A literal with more numbers is data, from which no size or argument is taken.
MAX_NUMBERS = 1024

# Python's own limits, in words that name them.
LIMITS = {
    "too many nested parentheses": "brackets nest deeper than its limit of 200",
    "too many levels of indentation": "blocks nest deeper than its limit of 100",
}

# What Python 3 refuses of Python 2. Strings and comments are matched only to be passed over.
PYTHON_2 = r"""(?mx)
      \#.* | '{3}(?:\\[\s\S]|[^\\])*?'{3} | "{3}(?:\\[\s\S]|[^\\])*?"{3}
    | '(?:\\[\s\S]|[^\\'\n])*' | "(?:\\[\s\S]|[^\\"\n])*"
    | (?P<indent> ^[ ]*\t[ \t]* )
    | (?<![\w.]) (?:
          (?P<statement> (?:print|exec)\b (?![ \t]*(?:[(=,.)]|>>)) )
        | (?P<handler> except\b [ \t]* (?:[\w.]+|\([^()\n]*\)) [ \t]* , [ \t]* \w+ )
        | (?P<throw> raise\b [ \t]* [\w.]+ [ \t]* , )
        | (?P<long> (?:0[xX][0-9a-fA-F]+|\d+)[lL]\b )
        | (?P<octal> (?<![eE][-+]) 0\d+\b (?!\.) )
        | (?P<raw> [uU][rR](?=['"]) ) )
    | (?P<unequal> <> )
    | (?P<backquote> `[^`\n]*` )
"""


def modernize(match: "re.Match[str]") -> str:
    """Python 3 for a piece of Python 2. Only an indent changes its length."""
    text = match.group()
    if match.lastgroup == "indent":
        return text.expandtabs()
    replacements = {
        "statement": "0,",
        "handler": text.rpartition(",")[0],
        "throw": text[:-1] + "+",
        "long": text[:-1],
        "octal": "...",
        "raw": " r",
        "unequal": "!=",
        "backquote": f"({text[1:-1]})",
    }
    return replacements.get(match.lastgroup or "", text)[: len(text)].ljust(len(text))


def parse(source: str) -> "tuple[ast.AST, str]":
    """The tree, and the text of which it was made."""
    try:
        return ast.parse(source), source
    except SyntaxError as error:
        modern = re.sub(PYTHON_2, modernize, source)
        try:
            return ast.parse(modern), modern
        except SyntaxError as other:
            # The reading that got further is the one that the author meant.
            raise max(error, other, key=lambda fault: fault.lineno or 0) from None


def constant(value: object) -> object:
    """A constant as JSON can hold it, or else an empty list."""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if isinstance(value, (int, float)) and abs(value) < 2**63:
        return value
    return None if value is None else []


def count_numbers(node: ast.AST) -> int:
    """Those in a literal that holds nothing but constants, or else -1."""
    if isinstance(node, ast.Constant):
        return int(isinstance(node.value, (int, float, complex)))
    if isinstance(node, ast.Load):
        return 0
    if isinstance(node, ast.UnaryOp):
        return count_numbers(node.operand)
    if not isinstance(node, (ast.List, ast.Tuple, ast.Set, ast.Dict)):
        return -1
    total = 0
    for item in ast.iter_child_nodes(node):
        count = count_numbers(item)
        if count < 0:
            return -1
        total += count
    return total


def as_declared(text: str, saved_as: str) -> str:
    """The text as CPython reads it. What declares nothing but UTF-8 stays as it was decoded."""
    if not re.match(r"(.*\n)?[ \t\f]*#.*coding[:=]", text):
        return text
    saved = text.encode(saved_as)
    encoding, _ = tokenize.detect_encoding(io.BytesIO(saved.decode("ascii", "ignore").encode()).readline)
    try:
        declared = text if encoding.startswith("utf-8") else saved.decode(encoding).encode().decode()
    except (UnicodeError, LookupError) as error:
        raise SyntaxError(f"it is not in the encoding that it declares: {error}") from None
    if "\0" in declared:
        raise SyntaxError("in the encoding that it declares, it holds a null character")
    return declared


def to_json(text: str, saved_as: str) -> str:
    source = as_declared(text, saved_as) if saved_as else text
    tree, parsed = parse(source)
    # Counted from the lines' ends, positions hold for the source even where an indent was changed.
    ends = list(accumulate(map(len, source.encode().splitlines(keepends=True))))
    starts = [ends[i] - len(line) for i, line in enumerate(parsed.encode().splitlines(keepends=True))]

    def describe(node: ast.AST) -> "dict[str, object]":
        if isinstance(node, (ast.List, ast.Tuple, ast.Set, ast.Dict)) and count_numbers(node) > MAX_NUMBERS:
            return {"node": "Table"}
        fields = dict(vars(node), node=type(node).__name__)
        fields.pop("ctx", None)
        if "lineno" in fields and "col_offset" in fields:
            fields["begin"] = starts[fields.pop("lineno") - 1] + fields.pop("col_offset")
            fields["end"] = starts[fields.pop("end_lineno") - 1] + fields.pop("end_col_offset")
        if isinstance(node, (ast.Constant, getattr(ast, "MatchSingleton", ast.Constant))):
            fields["value"] = constant(fields["value"])
        if node is tree:
            fields["is_python_2"] = parsed is not source
            fields["text"] = source if source != text else None
        return fields

    return json.dumps(tree, default=describe, check_circular=False, separators=(",", ":"))


def answer(source: bytes, saved_as: str) -> str:
    try:
        return to_json(source.decode(), saved_as)
    except SyntaxError as error:
        message = LIMITS.get(error.msg, error.msg)
        return json.dumps({"error": message, "line": error.lineno, "column": error.offset})
    except (RecursionError, MemoryError):
        return json.dumps({"error": "expressions nest too deeply for its limits on stack and memory"})


def main() -> None:
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(MAX_DEPTH)
    _, ceiling = resource.getrlimit(resource.RLIMIT_CPU)
    for request in sys.stdin.buffer:
        length, seconds, saved_as = request.decode().rstrip("\n").split(" ", 2)
        deadline = int(time.process_time()) + int(seconds)
        if ceiling == resource.RLIM_INFINITY or deadline < ceiling:
            resource.setrlimit(resource.RLIMIT_CPU, (deadline, ceiling))
        print(answer(sys.stdin.buffer.read(int(length)), saved_as), flush=True)


if __name__ == "__main__":
    main()
