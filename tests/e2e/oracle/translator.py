"""Translates the integer part of OpenCL C into Python, in one pass of recursive descent.

A kernel becomes a generator for one work-item, which yields at each barrier and collective. An integer is
always within its type's range, and a pointer is a pair of a buffer and a byte offset. interpreter.py has the
names that the Python calls.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import lru_cache

TOKEN = re.compile(r"(?://|#).*|\n|\w+|<<=|>>=|\+\+|--|&&|\|\||<<|>>|[-+*/%&|^<>=!]=|\S")
RANGES = {
    "int": (-(1 << 31), (1 << 31) - 1),
    "uint": (0, (1 << 32) - 1),
    "long": (-(1 << 63), (1 << 63) - 1),
    "ulong": (0, (1 << 64) - 1),
}
RANKS = list(RANGES)  # Of two operands, the later type wins.
TYPES = {name: name for name in [*RANGES, "char", "uchar", "int2", "int4", "image2d_t"]} | {"size_t": "ulong"}
QUALIFIERS = {"const", "global", "local", "write_only"}
LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"]
PRECEDENCE = {op: level for level, ops in enumerate(LEVELS) for op in ops.split()}
COMPARISONS = {"==", "!=", "<", "<=", ">", ">="}
LOCAL_FENCE, GLOBAL_FENCE, IMAGE_FENCE = 1, 2, 4
CONSTANTS = {
    "CLK_LOCAL_MEM_FENCE": LOCAL_FENCE,
    "CLK_GLOBAL_MEM_FENCE": GLOBAL_FENCE,
    "CLK_IMAGE_MEM_FENCE": IMAGE_FENCE,
}


@dataclass(frozen=True)
class Value:
    type: str  # A pointer's ends in `*`.
    py: str
    # For use as an index: Python that reports a sum or product which wraps, and the variables in that sum.
    as_index: str = ""
    summands: frozenset = frozenset()
    place: str = ""  # Of a value in memory: the pointer and the byte offset from it.


@dataclass
class Program:
    """A translated kernel."""

    parameters: dict = field(default_factory=dict)  # Name to type.
    local_arrays: dict = field(default_factory=dict)  # Name to length; None for a parameter.
    queries: set = field(default_factory=set)  # (function, dimension), as ("local_id", 0).
    python: str = ""


def convert(value, to):
    if value.type == to or to not in RANGES:
        return replace(value, type=to, place="")
    (low, high), (own_low, own_high) = RANGES[to], RANGES[value.type]
    if (low <= own_low and own_high <= high) or (value.py.isdigit() and int(value.py) <= high):
        return replace(value, type=to, place="")
    wrap = (f"({{}} & {high})" if low == 0 else f"(({{}} + {-low} & {high - low}) - {-low})").format
    return Value(to, wrap(value.py), wrap(index_text(value)), value.summands)


def index_text(value):
    return value.as_index or value.py


def common_type(a, b):
    return max(a.type, b.type, key=RANKS.index)


def checked(exact, kind, complaint):
    low, high = RANGES[kind]
    return f"(t if {low} <= (t := {exact}) <= {high} else run.{complaint}(t, {low}, {high}))"


def arithmetic(a, op, b):
    kind = a.type if op in ("<<", ">>") else common_type(a, b)
    a, b = convert(a, kind), convert(b, kind)
    low, high = RANGES[kind]
    if op in COMPARISONS:
        return Value("int", f"({a.py} {op} {b.py})")
    if op in ("&", "|", "^"):
        return Value(kind, f"({a.py} {op} {b.py})")
    if op in ("/", "%"):
        return Value(kind, f"run.{'quotient' if op == '/' else 'remainder'}({a.py}, {b.py})")
    if op in ("<<", ">>"):
        width = (high - low).bit_length()
        b = Value(kind, f"({b.py} % {width})" if b.py.isdigit() else f"run.shift_count({b.py}, {width})")
        if op == ">>":
            return Value(kind, f"({a.py} >> {b.py})")
    exact, as_index = f"{a.py} {op} {b.py}", f"{index_text(a)} {op} {index_text(b)}"
    summands = a.summands | b.summands
    if low == 0:
        return Value(kind, f"(({exact}) & {high})", checked(as_index, kind, "wrap_index"), summands)
    return Value(kind, checked(exact, kind, "overflow"), checked(as_index, kind, "overflow"), summands)


class Translator:
    def __init__(self, text, index_variables=frozenset()):
        self.tokens, self.lines, line = [], [], 1
        for token in TOKEN.findall(text):
            if token == "\n":
                line += 1
            elif not token.startswith(("//", "#")):
                self.tokens.append(token)
                self.lines.append(line)
        self.tokens.append("")
        self.at = 0
        self.program = Program()
        self.types = {}
        self.out = []
        self.depth = 1
        self.rounds = []  # The counters of the loops that are open.
        self.index_variables = index_variables  # Those whose value is a term of an index.
        self.summands = defaultdict(set)  # By variable; under None, those of the indices.
        self.compared = []  # Each side of each comparison.

    def peek(self, ahead=0):
        return self.tokens[self.at + ahead]

    def take(self):
        self.at += 1
        return self.tokens[self.at - 1]

    def accept(self, token):
        return self.peek() == token and bool(self.take())

    def expect(self, token):
        if not self.accept(token):
            raise SyntaxError(f"expected '{token}' before '{' '.join(self.tokens[self.at : self.at + 8])}'")

    @property
    def line(self):
        return self.lines[self.at - 1]

    def emit(self, text):
        self.out.append("    " * self.depth + text)

    # Expressions

    def starts_type(self, ahead=0):
        return self.peek(ahead) in QUALIFIERS or self.peek(ahead) in TYPES

    def type_name(self):
        """The type, and whether it is in local memory."""
        words = []
        while self.starts_type():
            words.append(self.take())
        (base,) = (TYPES[word] for word in words if word in TYPES)
        return base + ("*" if self.accept("*") else ""), "local" in words

    def expression(self):
        test = self.binary(0)
        if not self.accept("?"):
            return test
        a = self.expression()
        self.expect(":")
        b = self.expression()
        kind = common_type(a, b) if a.type in RANGES else a.type
        a, b = convert(a, kind), convert(b, kind)
        choose = f"({{}} if {test.py} else {{}})".format
        return Value(kind, choose(a.py, b.py), choose(index_text(a), index_text(b)), a.summands | b.summands)

    def binary(self, level):
        left = self.unary()
        while PRECEDENCE.get(self.peek(), -1) >= level:
            op = self.take()
            left = self.combine(left, op, self.binary(PRECEDENCE[op] + 1))
        return left

    def combine(self, a, op, b):
        if op in ("&&", "||"):
            return Value("int", f"bool({a.py} {'and' if op == '&&' else 'or'} {b.py})")
        if a.type.endswith("*"):
            return Value(a.type, f"moved({a.py}, {op}{self.byte_offset(a, b)})")
        if op in COMPARISONS:
            self.compared += [a.py, b.py]
        return arithmetic(a, op, b)

    def byte_offset(self, pointer, index):
        self.summands[None] |= index.summands
        return f"{index_text(index)} * {1 if pointer.type == 'char*' else 4}"

    def element(self, pointer, index):
        place = f"{pointer.py}, {self.byte_offset(pointer, index)}, {self.line}"
        loaded = convert(Value("int", f"load({place})"), pointer.type[:-1])
        return replace(loaded, place=place)

    def unary(self):
        if self.accept("-"):
            return arithmetic(Value("int", "0"), "-", self.unary())
        if self.accept("!"):
            return Value("int", f"(not {self.unary().py})")
        if self.accept("~"):
            return arithmetic(self.unary(), "^", Value("int", "(-1)"))
        if self.accept("*"):
            return self.element(self.unary(), Value("int", "0"))
        if self.peek() == "(" and self.starts_type(1):
            self.take()
            kind, _ = self.type_name()
            self.expect(")")
            if kind in ("int2", "int4"):
                return Value(kind, f"({', '.join(convert(lane, 'int').py for lane in self.arguments())},)")
            if kind == "uchar":
                return Value("int", f"({self.unary().py} & 255)")
            return convert(self.unary(), kind)
        value = self.primary()
        while self.accept("["):
            value = self.element(value, self.expression())
            self.expect("]")
        return value

    def primary(self):
        if self.accept("("):
            value = self.expression()
            self.expect(")")
            return value
        word = self.take()
        if word[0].isdigit():
            digits = word.lower().rstrip("ul")
            suffix, number = word.lower()[len(digits) :], int(digits, 0)
            kinds = [kind for kind in RANKS if "l" not in suffix or "long" in kind]
            if "u" in suffix or not digits.startswith("0x"):
                kinds = [kind for kind in kinds if kind.startswith("u") == ("u" in suffix)]
            return Value(next(kind for kind in kinds if number <= RANGES[kind][1]), str(number))
        if word in CONSTANTS:
            return Value("uint", str(CONSTANTS[word]))
        if self.peek() == "(":
            return self.call(word, self.arguments())
        return Value(self.types[word], f"{word}_", summands=frozenset([word]))

    def arguments(self):
        self.expect("(")
        values = []
        while not self.accept(")"):
            values.append(self.expression())
            self.accept(",")
        return values

    def call(self, name, arguments):
        first, last = [*arguments, None][0], [None, *arguments][-1]
        if name.startswith("get_"):
            self.program.queries.add((name[4:], int(first.py) if first else None))
            kind = "ulong" if first or "linear" in name else "uint"
            return Value(kind, f"item.{name[4:]}" + (f"[{first.py}]" if first else ""))
        if name in ("min", "max"):
            kind = common_type(first, last)
            return Value(kind, f"{name}({convert(first, kind).py}, {convert(last, kind).py})")
        if name == "mul24":
            low = 0 if first.type == "uint" else -(1 << 23)
            a, b = (Value(first.type, f"run.factor({v.py}, {low})", summands=v.summands) for v in arguments)
            return arithmetic(a, "*", b)
        if name in ("distinct", "sorted"):
            return Value("int", f"{first.py}.is_{name}")
        if name in ("atomic_inc", "atomic_add"):
            addend = last.py if name == "atomic_add" else 1
            return Value("int", f"run.add_atomically({first.py}, {addend}, {self.line})")
        if name == "write_imagei":
            return Value("", f"run.write_pixel({', '.join(value.py for value in arguments)}, {self.line})")

        # All work-items of the scope must bring the same key: the call, its round, and a uniform operand.
        scope, operation = re.fullmatch(r"(?:(sub_group|work_group)_)?(\w+)", name).groups("work_group")
        self.program.queries.add((scope, None))
        uniform = last.py if operation in ("barrier", "broadcast") else None
        key = f"({scope!r}, {operation!r}, {uniform}, {self.line}, {self.at}, {', '.join(self.rounds)})"
        return Value(first.type, f"(yield {key}, {first.py if operation != 'barrier' else None})")

    # Statements

    def assignment(self, name, value):
        self.summands[name] |= value.summands
        value = convert(value, self.types[name])
        return f"{name}_ = {index_text(value) if name in self.index_variables else value.py}"

    def simple_statement(self):
        name, target = self.peek(), self.expression()
        if self.peek() in ("++", "--"):
            value = self.combine(target, self.take()[0], Value("int", "1"))
        elif self.accept("="):
            value = self.expression()
        elif self.peek().endswith("="):
            value = self.combine(target, self.take()[:-1], self.expression())
        else:
            return target.py
        if target.place:
            return f"store({target.place}, {convert(value, 'int').py})"
        return self.assignment(name, value)

    def declaration(self):
        kind, is_local = self.type_name()
        while True:
            name = self.take()
            self.types[name] = kind
            if is_local and self.accept("["):
                self.types[name] = f"{kind}*"
                self.program.local_arrays[name] = int(self.take())
                self.expect("]")
            else:
                self.expect("=")
                self.emit(self.assignment(name, self.expression()))
            if not self.accept(","):
                return self.expect(";")

    def body(self):
        self.depth += 1
        self.emit("pass")
        self.statement()
        self.depth -= 1

    def loop(self):
        counter = f"round{self.at}"
        self.expect("(")
        self.statement()
        test = self.expression()
        self.expect(";")
        step = self.simple_statement()
        self.expect(")")
        self.emit(f"for {counter} in run.rounds():")
        self.emit(f"    if {counter}: {step}")
        self.emit(f"    if not {test.py}: break")
        self.rounds.append(counter)
        self.body()
        self.rounds.pop()

    def statement(self):
        if self.accept("{"):
            while not self.accept("}"):
                self.statement()
        elif self.accept("if"):
            self.emit(f"if {self.primary().py}:")
            self.body()
            if self.accept("else"):
                self.emit("else:")
                self.body()
        elif self.accept("for"):
            self.loop()
        elif self.starts_type():
            self.declaration()
        else:
            is_jump = self.peek() in ("break", "continue", "return")
            self.emit(self.take() if is_jump else self.simple_statement())
            self.expect(";")

    def kernel(self):
        self.at = self.tokens.index("kernel") + len(["kernel", "void", "name", "("])
        while not self.accept(")"):
            kind, is_local = self.type_name()
            name = self.take()
            self.types[name] = self.program.parameters[name] = kind
            if is_local:
                self.program.local_arrays[name] = None
            self.accept(",")
        self.statement()
        names = "".join(f", {name}_" for name in self.program.parameters | self.program.local_arrays)
        head = f"def work_item(run, load, store, item{names}):"
        return replace(self.program, python="\n".join([head, *self.out, "    yield from ()"]))


@lru_cache(maxsize=64)
def translate(text):
    """Only the end of a kernel shows which variables feed an index, so it is read twice."""
    trial = Translator(text)
    trial.kernel()
    reached = trial.summands[None]
    while more := set().union(*(trial.summands[name] for name in reached)) - reached:
        reached |= more
    return Translator(text, reached).kernel()


@dataclass(frozen=True)
class Clause:
    """One operand of a condition's `&&`."""

    words: set
    queries: set
    python: str
    sides: str  # Python for a list of what it compares.


def translate_condition(text, parameters):
    translator = Translator(text)
    translator.types = parameters
    translator.expression()
    if translator.peek():
        raise SyntaxError(f"'{translator.peek()}' follows the expression in '{text}'")

    # A condition that is no conjunction is read again as one clause.
    for level in (PRECEDENCE["&&"] + 1, None):
        translator.at, clauses = 0, []
        while not clauses or translator.accept("&&"):
            start, translator.compared, translator.program = translator.at, [], Program()
            python = (translator.binary(level) if level else translator.expression()).py
            words, queries = translator.tokens[start : translator.at], translator.program.queries
            clauses.append(Clause(set(words), queries, python, f"[{', '.join(translator.compared)}]"))
        if not translator.peek():
            break
    return clauses
