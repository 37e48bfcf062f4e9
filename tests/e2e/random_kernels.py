"""Makes small kernels at random, each as OpenCL C and as a Python generator that does the same.

The Python side shares nothing with clcheck, so running it is an independent judge of a verdict.
"""

import random
import re
from dataclasses import dataclass

LOCAL, GLOBAL = "CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE"
MARGIN = 2048  # Elements before each pointer, so that a negative index is still in its buffer.
WITNESS = re.compile(r"local size \(?([\dx, ]+?)\)?, global size \(?([\dx, ]+?)\)?(?:, n = (-?\d+))?$")


@dataclass
class Expr:
    c: str
    py: str
    is_unsigned: bool = False


def name(text, is_unsigned=False):
    return Expr(text, text, is_unsigned)


def number(value):
    return Expr(f"({value})" if value < 0 else str(value), f"({value})")


def convert(expr, is_unsigned):
    return f"{'u32' if is_unsigned else 'i32'}({expr.py})"


def binary(a, op, b):
    is_unsigned = a.is_unsigned or (b.is_unsigned and op not in ("<<", ">>"))
    x, y = convert(a, is_unsigned), convert(b, is_unsigned)
    if op in ("min", "max"):
        kind = "uint" if is_unsigned else "int"
        return Expr(f"{op}(({kind}){a.c}, ({kind}){b.c})", f"{op}({x}, {y})", is_unsigned)
    text = f"({a.c} {op} {b.c})"
    if op in ("<", "<=", ">", ">=", "==", "!="):
        return Expr(text, f"int({x} {op} {y})")
    if op in ("&&", "||"):
        return Expr(text, f"int(bool({a.py} {'and' if op == '&&' else 'or'} {b.py}))")
    raw = {"/": f"quotient({x}, {y})", "%": f"remainder({x}, {y})", "<<": f"{x} << ({y} & 31)"}
    raw[">>"] = f"{x} >> ({y} & 31)"
    exact = raw.get(op, f"{x} {op} {y}")
    return Expr(text, f"u32({exact})" if is_unsigned else f"signed({exact})", is_unsigned)


@dataclass
class Kernel:
    name: str
    text: str
    python: str
    is_2d: bool
    uses_data: bool  # Something that was read steers an address or a branch.


class Generator:
    def __init__(self, seed, is_wide):
        self.is_wide = is_wide
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.c, self.py = [], []
        self.depth = self.loops = self.count = 0
        self.is_2d = self.chance(0.2)
        self.uses_data = False
        self.uniform = [name("n"), name("size")]
        self.varying = [name("id"), name("id"), name("uid", True)]
        self.mutable = []
        self.indices = []  # Using an index again is what makes many kernels nearly right.

    def chance(self, probability):
        return self.random.random() < probability

    def emit(self, c, *python):
        self.c.append("    " * (self.depth + 1) + c)
        self.py += ["    " * (self.depth + 1) + line for line in python]

    def fresh(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def small(self):
        return number(self.pick([0, 1, 1, 2, 2, 3, 4]))

    def large(self):
        return number(self.pick([15, 16, 31, 32, 32, 33, 63, 64]))

    def shared_value(self):
        if self.is_wide and self.chance(0.4):
            return self.large()
        value = self.pick([*self.uniform[-3:], *self.uniform, self.small()])
        if self.chance(0.2):
            return binary(value, self.pick(["+", "-", "*", "&", ">>", "min"]), self.small())
        return value

    def own_value(self, depth=2):
        if depth == 0 or self.chance(0.35):
            return self.pick(self.varying)
        value = self.own_value(depth - 1)
        if self.is_wide and self.chance(0.4):
            return binary(value, self.pick(["%", "%", "&", "min"]), self.large())
        op = self.pick(["+", "+", "+", "-", "*", "*", "/", "%", "&", "^", "|", "<<", ">>", "min", "max", "?"])
        if op == "?":
            test, other = self.condition(), self.own_value(0)
            is_unsigned = value.is_unsigned or other.is_unsigned
            python = convert(Expr("", f"{value.py} if {test.py} else {other.py}"), is_unsigned)
            return Expr(f"({test.c} ? {value.c} : {other.c})", python, is_unsigned)
        if op in ("/", "%"):
            return binary(value, op, self.pick([number(2), number(3), number(4), name("size")]))
        if op in ("<<", ">>"):
            return binary(value, op, self.small())
        if op in "+-" and self.chance(0.4):
            return binary(value, op, binary(self.shared_value(), "*", self.shared_value()))
        return binary(value, op, self.shared_value())

    def condition(self):
        left = self.own_value(1) if self.chance(0.6) else self.shared_value()
        test = binary(left, self.pick(["<", "<", ">=", "==", "==", "!=", ">"]), self.shared_value())
        return binary(test, self.pick(["&&", "||"]), self.condition()) if self.chance(0.15) else test

    def place(self):
        if not self.indices or self.chance(0.3):
            self.indices.append(self.own_value() if self.chance(0.9) else self.shared_value())
        index = self.pick(self.indices)
        if self.chance(0.15):
            index = binary(index, "+", self.shared_value())
        array = self.pick(["a", "a", "a", "b", "g"])
        if array == "g" and self.chance(0.85):
            index = binary(binary(name("group"), "*", self.pick([name("size"), number(64)])), "+", index)
        return f"{array}[(int){index.c}]", f"{array}, i32({index.py})"

    def declare(self, value, is_shared):
        variable = name(self.fresh("v"), self.chance(0.3))
        kind = "uint" if variable.is_unsigned else "int"
        self.emit(
            f"{kind} {variable.c} = {value.c};", f"{variable.c} = {convert(value, variable.is_unsigned)}"
        )
        (self.uniform if is_shared else self.varying).append(variable)
        return variable

    def assign(self, variable, value):
        self.emit(f"{variable.c} = {value.c};", f"{variable.c} = {convert(value, variable.is_unsigned)}")

    def block(self, count, *closing):
        scopes = [self.uniform, self.varying, self.mutable, self.indices]
        lengths = [len(scope) for scope in scopes]
        self.depth += 1
        self.py.append("    " * (self.depth + 1) + "pass")
        for _ in range(count):
            self.statement()
        self.depth -= 1
        self.emit("}", *closing)
        for scope, length in zip(scopes, lengths, strict=True):
            del scope[length:]

    def store(self):
        c, python = self.place()
        self.emit(
            f"{c} = sum + 7 * id + 100 * group;", f"run.store({python}, i32(sum + 7 * id + 100 * group))"
        )

    def load(self):
        c, python = self.place()
        self.emit(f"sum += {c};", f"sum = i32(sum + run.load({python}))")

    def barrier(self):
        flags = self.pick([[LOCAL], [LOCAL], [LOCAL, GLOBAL], [LOCAL, GLOBAL], [GLOBAL]])
        self.emit(f"barrier({' | '.join(flags)});", f"yield {self.fresh('')}, {flags}, tuple(rounds)")

    def branch(self):
        test = self.condition()
        self.emit(f"if ({test.c}) {{", f"if {test.py}:")
        self.block(self.pick([1, 1, 2]))
        if self.chance(0.3):
            self.emit("else {", "else:")
            self.block(1)

    def leave(self):
        test = self.condition()
        word = self.pick(["break", "continue", "return"] if self.loops else ["return"])
        self.emit(f"if ({test.c}) {word};", f"if {test.py}: {word}")

    def loop(self):
        i = name(self.fresh("i"), self.chance(0.3))
        limit = self.pick([name("n"), name("size"), number(3), number(8), self.uniform[-1]])
        start, test, step = self.pick([
            (number(0), binary(i, "<", limit), binary(i, "+", number(1))),
            (number(0), binary(i, "<=", limit), binary(i, "+", number(2))),
            (name("id"), binary(i, "<", limit), binary(i, "+", name("size"))),
            (number(1), binary(i, "<", limit), binary(i, "*", number(2))),
            (binary(limit, "/", number(2)), binary(i, ">", number(0)), binary(i, ">>", number(1))),
            (limit, binary(i, ">", number(0)), binary(i, "-", number(1))),
            (limit, binary(i, ">", number(1)), binary(binary(i, "+", number(1)), "/", number(2))),
        ])  # fmt: skip
        level, first = self.loops, self.fresh("first")
        self.emit(
            f"for ({'uint' if i.is_unsigned else 'int'} {i.c} = {start.c}; {test.c}; {i.c} = {step.c}) {{",
            f"{i.c} = {convert(start, i.is_unsigned)}; {first} = True; rounds.append(0)",
            "while True:",
            f"    if not {first}: {i.c} = {convert(step, i.is_unsigned)}",
            f"    {first} = False; rounds[-1] += 1; run.tick()",
            f"    if not {test.py}: break",
        )
        scope = self.varying if start.c == "id" else self.uniform
        scope.append(i)
        self.loops += 1
        self.block(self.pick([2, 3, 4]), f"del rounds[{level}:]")
        self.loops -= 1
        scope.pop()

    def update(self):
        if not self.mutable or self.chance(0.3):
            is_shared = self.chance(0.5)
            self.mutable.append(
                self.declare(self.shared_value() if is_shared else self.own_value(), is_shared)
            )
            return
        variable = self.pick(self.mutable)
        self.assign(variable, self.pick([
            binary(variable, "+", self.shared_value()),
            binary(variable, "*", number(2)),
            binary(variable, ">>", number(1)),
            binary(number(1), "-", variable),
            binary(variable, "^", number(1)),
            self.shared_value(),
        ]))  # fmt: skip

    def move_pointers(self):
        if self.chance(0.5):
            self.emit("{ local int *spare = a; a = b; b = spare; }", "a, b = b, a")
        else:
            step = self.shared_value()
            self.emit(f"a += (int){step.c};", f"a = (a[0], a[1] + i32({step.py}))")

    def read_data(self):
        self.uses_data = True
        if self.chance(0.4):
            self.declare(Expr("atomic_inc(counter)", "run.draw()"), False)
        else:
            c, python = self.place()
            self.declare(Expr(f"({c} & 3)", f"run.load({python}) & 3"), self.chance(0.5))

    def statement(self):
        weights = {self.store: 5, self.load: 4, self.barrier: 5, self.update: 2.5, self.leave: 0.7}
        weights |= {self.move_pointers: 0.5, self.read_data: 0.5}
        if self.depth < 3:
            weights |= {self.branch: 2.5, self.loop: 2.5 if self.loops < 2 else 0}
        self.random.choices(list(weights), list(weights.values()))[0]()


def make_kernel(seed, is_wide=False):
    """A wide kernel has constants such as 32, so that a fault of it often needs a large group."""
    generator = Generator(seed, is_wide)
    title = f"{'wide' if is_wide else 'k'}{seed}"
    if generator.is_2d:
        generator.emit("const int x = get_local_id(0), y = get_local_id(1);")
        generator.emit(
            "const int size = get_local_size(0) * get_local_size(1), id = y * get_local_size(0) + x;"
        )
        generator.varying += [name("x"), name("y")]
    else:
        generator.emit("const int size = get_local_size(0), id = get_local_id(0);")
    generator.emit("const int group = get_group_id(0);")
    generator.emit("const uint uid = id;", "uid = id; sum = 0; rounds = []")
    generator.emit(f"int sum = 0; a += {MARGIN}; b += {MARGIN}; g += {MARGIN};")
    for _ in range(generator.pick([2, 3, 4, 5])):
        generator.statement()
    generator.emit("out[group * size + id] = sum;", "yield from ()")
    parameters = "local int *a, local int *b, global int *g, global int *out, global int *counter, int n"
    return Kernel(
        name=title,
        text="\n".join([f"kernel void {title}({parameters}) {{", *generator.c, "}", ""]),
        python="\n".join(["def work_item(run, a, b, g, n, size, id, x, y, group):", *generator.py]),
        is_2d=generator.is_2d,
        uses_data=generator.uses_data,
    )


def witness_of(finding):
    """The local sizes, global sizes and n of a finding's launch. n is None if it has no bearing."""
    match = next(filter(None, (WITNESS.search(note["message"]) for note in finding["related"])))
    local, whole = ([*map(int, re.findall(r"\d+", sizes))] for sizes in match.groups()[:2])
    return local, whole, int(match[3]) if match[3] else None
