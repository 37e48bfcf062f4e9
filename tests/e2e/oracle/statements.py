"""Writes the statements of a random kernel: loads and stores, barriers, branches and loops.

They are made of the names in kernels.py's PRELUDE. idioms.py adds the statements of the other features.
"""

from contextlib import contextmanager

LOCAL, GLOBAL = "CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE"
BOTH = f"{LOCAL} | {GLOBAL}"


def binary(a, op, b):
    return f"{op}((int){a}, (int){b})" if op in ("min", "max", "mul24") else f"({a} {op} {b})"


class Writer:
    def __init__(self, random, features):
        self.random, self.pick, self.features = random, random.choice, features
        self.lines = []
        self.depth = self.loops = self.count = 0
        # A flat kernel knows nothing of groups. `own` is its usual index, and `extent` is how many there are.
        self.is_flat = "global ids" in features
        self.own, self.extent = ("gid", "total") if self.is_flat else ("id", "size")
        self.uniform = ["n", self.extent]
        self.varying = [self.own, self.own, f"u{self.own}"]
        if "two dimensions" in features:
            self.varying += ["gx", "gy"] if self.is_flat else ["x", "y"]
        self.arrays = ["g"] if self.is_flat else ["a", "a", "a", "b", "g"]
        self.fences = [LOCAL, LOCAL, BOTH, BOTH, GLOBAL]
        self.stamp = "7 * gid" if self.is_flat else "7 * id + 100 * group"  # So that stores differ.
        self.mutable = []
        # Using an index again is what makes many kernels nearly right.
        self.indices = [self.own] if self.chance(0.4) else []
        self.weights = {self.store: 5, self.load: 4, self.update: 2, self.leave: 0.7, self.add: 0.4}
        self.weights |= {self.barrier: 0.7} if self.is_flat else {self.barrier: 5, self.move_pointers: 0.5}

    def chance(self, probability):
        return self.random.random() < probability

    def mostly(self, right, *slips):
        return right if self.chance(0.75) else self.pick(slips)

    def emit(self, line):
        self.lines.append("    " * (self.depth + 1) + line)

    def fresh(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    # Expressions

    def small(self):
        return self.pick("0112234")

    def large(self):
        return self.pick(["15", "16", "31", "32", "32", "33", "63", "64"])

    def shared_value(self):
        if "large constants" in self.features and self.chance(0.4):
            return self.large()
        value = self.pick([*self.uniform[-3:], *self.uniform, self.small()])
        if self.chance(0.2):
            return binary(value, self.pick(["+", "-", "*", "&", ">>", "min"]), self.small())
        return value

    def own_value(self, depth=2):
        if depth == 0 or self.chance(0.35):
            return self.pick(self.varying)
        value = self.own_value(depth - 1)
        if "large constants" in self.features and self.chance(0.4):
            return binary(value, self.pick(["%", "%", "&", "min"]), self.large())
        op = self.pick(["+", "+", "+", "-", "*", "*", "/", "%", "&", "^", "|", "<<", ">>", "min", "max", "?"])
        if op == "?":
            return f"({self.condition()} ? {value} : {self.own_value(0)})"
        if op in ("/", "%"):
            return binary(value, op, self.pick(["2", "3", "4", self.extent]))
        if op in ("<<", ">>"):
            return binary(value, op, self.mostly(self.small(), self.small(), self.uniform[-1]))
        if op == "*" and self.chance(0.2):
            return binary(value, "mul24", self.shared_value())
        if op in "+-" and self.chance(0.4):
            return binary(value, op, binary(self.shared_value(), "*", self.shared_value()))
        return binary(value, op, self.shared_value())

    def condition(self):
        left = self.own_value(1) if self.chance(0.6) else self.shared_value()
        test = binary(left, self.pick(["<", "<", ">=", "==", "==", "!=", ">"]), self.shared_value())
        return binary(test, self.pick(["&&", "||"]), self.condition()) if self.chance(0.15) else test

    def index(self):
        if not self.indices or self.chance(0.25):
            self.indices.append(self.own_value() if self.chance(0.9) else self.shared_value())
        index = self.pick(self.indices)
        return binary(index, "+", self.shared_value()) if self.chance(0.15) else index

    def place(self, index=None):
        array, index = self.pick(self.arrays), index or self.index()
        if array in ("g", "h") and not self.is_flat and self.chance(0.85):
            index = f"(group * {self.pick(['size', '64'])} + {index})"
        return f"{array}[{'(int)' * self.chance(0.7)}{index}]"

    # Statements

    def declare(self, value, is_shared=False, kind=None):
        variable = self.fresh("v")
        self.emit(f"{kind or self.pick(['int', 'int', 'uint'])} {variable} = {value};")
        (self.uniform if is_shared else self.varying).append(variable)
        return variable

    @contextmanager
    def block(self, head):
        scopes = [self.uniform, self.varying, self.mutable, self.indices]
        lengths = [len(scope) for scope in scopes]
        self.emit(f"{head} {{")
        self.depth += 1
        yield
        self.depth -= 1
        self.emit("}")
        for scope, length in zip(scopes, lengths, strict=True):
            del scope[length:]

    def store(self, place=None):
        self.emit(f"{place or self.place()} {self.mostly('=', '+=')} sum + {self.stamp};")

    def load(self, place=None):
        self.emit(f"sum += {place or self.place()};")

    def add(self):
        array, index = self.place().removesuffix("]").split("[", 1)
        self.emit(f"atomic_add({array} + {index}, 1);")

    def barrier(self):
        self.emit(f"barrier({self.pick(self.fences)});")

    def branch(self):
        with self.block(f"if ({self.condition()})"):
            self.statements(self.pick([1, 1, 2]))
        if self.chance(0.3):
            with self.block("else"):
                self.statements(1)

    def leave(self):
        word = self.pick(["break", "continue", "return"] if self.loops else ["return"])
        self.emit(f"if ({self.condition()}) {word};")

    def loop(self):
        i = self.fresh("i")
        limit = self.pick(["n", self.extent, "3", "8", self.uniform[-1]])
        start, test, step = self.pick([
            ("0", f"< {limit}", f"{i}++"),
            ("0", f"<= {limit}", f"{i} += 2"),
            (self.own, f"< {limit}", f"{i} += {self.extent}"),
            (self.mostly(self.own, "id"), "< n", f"{i} += {self.mostly(self.extent, 'total', 'size')}"),
            ("1", f"< {limit}", f"{i} *= 2"),
            (f"{limit} / 2", "> 0", f"{i} >>= 1"),
            (limit, "> 0", f"{i}--"),
            (limit, "> 1", f"{i} = ({i} + 1) / 2"),
        ])  # fmt: skip
        with self.block(f"for ({self.pick(['int', 'int', 'uint'])} {i} = {start}; {i} {test}; {step})"):
            if start in (self.own, "id"):
                self.varying.append(i)
                self.indices += [i, i]
            else:
                self.uniform.append(i)
            self.loops += 1
            self.statements(self.pick([1, 2] if self.is_flat else [2, 3, 4]))
            self.loops -= 1

    def update(self):
        if not self.mutable or self.chance(0.3):
            is_shared = self.chance(0.5)
            self.mutable.append(
                self.declare(self.shared_value() if is_shared else self.own_value(), is_shared)
            )
            return
        v, other = self.pick(self.mutable), self.shared_value()
        self.emit(
            f"{v} = {self.pick([f'{v} + {other}', f'{v} * 2', f'{v} >> 1', f'1 - {v}', f'{v} ^ 1', other])};"
        )

    def move_pointers(self):
        if self.chance(0.5):
            self.emit("{ local int *spare = a; a = b; b = spare; }")
        else:
            self.emit(f"a += (int){self.shared_value()};")

    def statements(self, count):
        for _ in range(count):
            weights = dict(self.weights)
            if self.depth < 3:
                weights |= {self.branch: 2.5, self.loop: 2 if self.loops < 2 else 0}
            self.random.choices(list(weights), list(weights.values()))[0]()
