"""The statements that belong to one feature. Each is an idiom of real kernels, now and then with a slip."""

from contextlib import nullcontext

from oracle.statements import BOTH, GLOBAL, LOCAL, Writer

ADDITIONS = [f"atomic_add(counter, {amount})" for amount in ("2", "n", "0", "n & 1", "-1")]


class IdiomWriter(Writer):
    def __init__(self, random, features):
        super().__init__(random, features)
        idioms = {
            "data": [self.read_data],
            "aliases": [self.copy_between_buffers],
            "offsets": [self.use_offset],
            "short groups": [self.use_group_size],
            "null local size": [self.use_group_size],
            "wrapping": [self.wrap],
            "sub-groups": [self.share_in_sub_group, self.sub_group_call],
            "strides": [self.use_tensor],
            "images": [self.write_pixel],
            "barrier flags": [self.vary_operand],
            "lists": [self.use_list],
        }
        # Each feature shows once for sure, and then as often as a load.
        self.owed = [self.pick(idioms[feature]) for feature in idioms if feature in features]
        self.weights |= {idiom: 4 for feature in idioms if feature in features for idiom in idioms[feature]}
        if "aliases" in features:
            self.arrays.append("h")
        # Nothing could be proved of an array that has two layouts, so these have `g` to themselves.
        if features & {"strides", "lists"} and self.chance(0.8):
            self.arrays = ["h"]
            self.weights |= {self.use_tensor: 0, self.use_list: 0}
        if "local array" in features and not self.is_flat:
            self.arrays = ["tile", "tile", "tile", "g"]
        if "sub-groups" in features and not self.is_flat:
            self.varying += ["lane", "sub"]
            self.uniform += ["lanes", "subs"]
        if "images" in features:
            self.fences = [LOCAL]  # The versions differ on whether a global fence orders an image.

    def body(self):
        steps = [
            *self.owed,
            *[lambda: self.statements(1)] * self.pick([0, 1, 1, 2] if self.owed else [2, 3, 4]),
        ]
        self.random.shuffle(steps)
        for step in steps:
            step()

    def read_data(self):
        is_shared = self.chance(0.4)
        place = self.pick(
            [f"in[{self.own}]", "in[0]", "in[group]", f"in[{self.own} / 2]", self.place(), None]
        )
        if place:
            self.declare(f"{place} & 3", is_shared)
        else:
            self.indices.append(self.declare(self.mostly("atomic_inc(counter)", *ADDITIONS)))

    def copy_between_buffers(self):
        index = "gid" if self.is_flat else "group * size + id"
        shift = self.pick(["", "", "", " + 1", " - 32", " + 32", " + 64", " + total", " + n"])
        self.load(f"h[{index}{shift}]")
        if self.chance(0.25):
            self.barrier()
        self.store(f"g[{index}]")

    def use_offset(self):
        rebased = self.pick(["gid - first", "group * size + id", "gid % total", "gid"])
        kind = self.pick(["copy", "copy", "test", "one"])
        if kind == "copy":
            self.load(f"g[{self.mostly(rebased, 'gid')}]")
            self.store(f"g[{self.mostly(rebased, 'gid')}]")
            return
        tests = ["gid >= total", "gid % size != id", "gid / size != group", "first > 0", "gid < first"]
        with self.block(
            f"if ({self.pick(tests if kind == 'test' else ['gid == first', 'gid <= first', 'gid < 2'])})"
        ):
            self.store("g[0]")

    def use_group_size(self):
        kind = self.pick(["index", "index", "guard", "test"])
        if kind == "index":
            self.store(f"g[{self.pick(['group * size + id', 'group * full + id', 'gid', 'id', 'gid - id'])}]")
        elif kind == "guard":
            self.emit(f"if (gid >= {self.pick(['n', 'n', 'total', 'total - 1'])}) return;")
            self.barrier()
        else:
            tests = ["size != full", "size < 4", "total % size != 0", "groups * size > total", "group > 0"]
            with self.block(f"if ({self.pick([*tests, 'id == size - 1 && gid == total - 1'])})"):
                self.store("g[0]")

    def wrap(self):
        own = f"u{self.own}"
        start = self.pick([own, own, own, f"(uint)in[{self.own}]", f"(seed + {own})", "seed"])
        value = self.declare(kind="uint", value=self.pick([
            f"{start} * 1664525u + 1013904223u", f"{start} * 2654435761u", f"{start} * 0x80000000u",
            f"{start} << {self.pick([28, 30, 31])}", f"{start} * 65536u * 16384u", f"{start} * seed",
            f"{start} - 1u", f"{start} + 0xffffffffu", f"{start} + 0xfffffffeu", f"{start} + seed + seed",
            f"0u - {start}", f"~{start}", f"{start} - n", f"{start} * 4u", f"(uchar)({start} * 64u)",
        ]))  # fmt: skip
        if self.chance(0.4):
            shapes = [
                value,
                value,
                f"({value} >> 24)",
                f"({value} % 1000u)",
                f"({value} & 63)",
                f"({value} / 4u)",
            ]
            guard = self.pick(["", "", f"{value} < n", f"{value} < 64u", f"{value} + 1u < 8u"])
            with self.block(f"if ({guard})") if guard else nullcontext():
                self.store(self.place(self.pick(shapes)))
            return
        test = self.pick([
            f"{value} >= 0x80000000u", f"{value} < {start}", f"{value} == 0", f"{value} + 1u < {value}",
            f"{value} == {start}", f"(int){value} < 0", f"{value} < 4u", f"(ulong){value} + 1 == 0",
            f"{value} > 0xffffff00u", f"{value} / 4u != {start}", "get_local_id(0) - 1 > 1000000",
        ])  # fmt: skip
        with self.block(f"if ({test})"):
            self.pick([lambda: self.store(self.place("0")), self.barrier, lambda: self.statements(1)])()

    def share_in_sub_group(self):
        base = self.mostly(f"sub * {self.mostly('lanes', 'here', '8', '16')}", "(id - lane)", "0")
        if self.chance(0.3):
            with self.block(f"if ({self.mostly('lane == 0', 'lane < 2', 'lane == here - 1', 'sub == 0')})"):
                self.store("a[sub]")
            other = self.pick(["sub", "sub", "0", "id % subs"])
        else:
            self.store(f"a[{base} + lane]")
            next_door = [
                f"{base} + (lane + 1) % here",
                f"{base} + (lane ^ 1)",
                base,
                f"{base} + here - 1 - lane",
            ]
            other = self.mostly(
                self.pick(next_door), "id + 1", "size - 1 - id", "id ^ 8", "id ^ 1", "id / 8 * 8"
            )
        self.emit(f"{self.mostly('sub_group_barrier', 'barrier')}({self.mostly(LOCAL, GLOBAL, BOTH)});")
        self.load(f"a[{other}]")

    def sub_group_call(self):
        guard = self.pick(["", "", "sub == 0", "sub < n", "id < 8", "id < 16", "lane < n", "here == lanes"])
        call = self.pick([
            f"sub_group_barrier({self.pick(self.fences)})", "sum += sub_group_reduce_add(sum)",
            "sum += sub_group_scan_exclusive_add(sum)",
            f"sum += sub_group_broadcast(sum, {self.mostly('0', 'lane', 'here - 1', 'sub & 1', 'lane / 4')})",
            None,
        ])  # fmt: skip
        if call:
            self.emit(f"if ({guard}) {call};" if guard else f"{call};")
            return
        # The result is the same within a sub-group, but not within the group.
        result = self.pick(["sub_group_any(id == n) != 0", "sub_group_broadcast((uint)id, 0)",
                            "sub_group_reduce_max((uint)id)", "sub_group_reduce_add(1u)"])  # fmt: skip
        with self.block(f"if ({self.declare(result, is_shared=True)} > {self.small()})"):
            self.emit(f"{self.pick(['sub_group_barrier', 'barrier'])}({LOCAL});")

    def use_tensor(self):
        i0, i1, i2 = (self.fresh("v") for _ in range(3))
        area = self.mostly("(w * rows)", "(w * w)", "rows")
        self.emit(f"const {self.pick(['int', 'int', 'uint', 'size_t'])} " + self.pick([
            f"{i0} = gid % w, {i1} = gid / w % {self.mostly('rows', 'w')}, {i2} = gid / {area};",
            f"{i0} = gid % w, {i1} = gid / {self.mostly('w', 'rows')}, {i2} = 0;",
            f"{i2} = gid / {area}, {i1} = (gid - {i2} * w * rows) / w, "
            f"{i0} = gid - {i2} * w * rows - {i1} * w;",
            f"{i0} = gid % w, {i1} = gid % (w * rows) / w, {i2} = gid / w / {self.mostly('rows', 'w')};",
            f"{i0} = id, {i1} = group % rows, {i2} = group / rows;",
        ]))  # fmt: skip
        if self.chance(0.3):
            self.emit(
                f"if ({self.pick([f'{i0} >= w', f'{i0} > w', f'{i1} >= rows', 'gid >= w * rows'])}) return;"
            )
        if self.chance(0.3):
            indices = [f"({i2} * rows + {i1}) * w + {i0}", f"({i2} * w + {i0}) * rows + {i1}"]
            place = f"g[{self.mostly(self.pick(indices), f'{i1} * rows + {i0}', f'{i0} * w + {i1}')}]"
        else:
            terms = [f"{i0} * {self.pick(['step', 'step', '4'])}", f"{i1} * pitch", f"{i2} * plane"]
            terms = self.mostly(terms, terms[:2], terms[1:], [*terms[:2], f"{i2} * pitch"])
            place = f"*(global int *)((global char *)g + {' + '.join(terms)})"
        self.store(place)
        if self.chance(0.2):
            self.load(self.mostly(place, place.replace(i0, f"({i0} + 1)"), place.replace(i1, "0")))

    def write_pixel(self):
        x, y = ("gx", "gy") if "two dimensions" in self.features else ("gid", "0")
        x = self.mostly(x, f"{x} / 2", f"2 * {x}", f"{x} + n", "id", self.own_value(1), f"min({x}, n)")
        y = self.mostly(y, "0", f"{y} / 2", f"{y} + 1", x, "n")
        self.emit(
            f"write_imagei(image, (int2)({x}, {y}), (int4)({self.mostly(f'sum + {self.stamp}', '1')}));"
        )

    def vary_operand(self):
        test = self.pick([self.condition(), self.condition(), "(group == 0)", "(n > 1)", f"({self.own} < 0)"])
        if "version 2.0" in self.features and self.chance(0.5):
            self.emit(
                f"sum += work_group_broadcast(sum, (size_t)({test} ? 0 : {self.pick(['0', 'size - 1'])}));"
            )
            return
        flags = f"{test} ? {self.pick([LOCAL, BOTH])} : {self.pick([LOCAL, GLOBAL, BOTH])}"
        self.store(f"a[{self.own}]")
        self.emit(f"barrier({flags});")
        self.load(f"a[{self.own} + {self.small()}]")

    def use_list(self):
        at = self.mostly("gid", "gid / 2", "id", "0", "gid + 1", "2 * gid", "group")
        if self.chance(0.55):
            v = self.declare(f"list[{at}]", kind="int")
            self.store(f"g[{self.mostly(v, f'{v} / 2', f'{v} & 7', f'2 * {v}', f'{v} + gid', f'{v} + n')}]")
            if self.chance(0.2):
                self.load(f"g[{self.pick([v, f'{v} + 1', 'list[gid + 1]', 'gid'])}]")
            return
        i = self.fresh("i")
        end = self.mostly(f"< list[{at} + 1]", f"<= list[{at} + 1]", f"< list[{at} + 2]", f"< list[{at}] + 2")
        with self.block(f"for (int {i} = list[{at}]; {i} {end}; {i}++)"):
            self.store(f"g[{self.mostly(i, f'{i} + 1', f'{i} / 2', f'{i} - gid')}]")
