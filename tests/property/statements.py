"""Random programs of several statements, and sizes, bounds and layouts to run each with."""

import math
import random
from collections.abc import Iterator, Sequence

from cases import Case, Vector, names_in, packed
from expressions import MAX_RANK, ONE, SIZES, Length, Shape, any_integer
from indexing import Indexing
from values import MAX_ELEMENTS

BINDINGS = 5  # for each program
OPERATORS = ["=", "=", "=", "+=", "-=", "*="]


class Program(Indexing):
    def __init__(self, rng: random.Random) -> None:
        super().__init__(rng)
        self.assigned: set[str] = set()
        self.unread: set[str] = set()  # temporaries
        self.aliases: dict[str, str] = {}
        self.statements: list[str] = []
        makers = [self.store, self.define] * 4 + [self.store_part] * 5
        makers += [self.store_any_part, self.give, self.give_inexact, self.keep_old_value]
        makers += [self.store_like_parts, self.store_like_parts, self.store_concat]
        makers += [] if self.is_plain else [self.scatter] * 5 + [self.store_by_mask, self.compress] * 2
        for _ in range(rng.choice([1, 1, 2, 2, 3, 3, 4, 6])):
            rng.choice(makers)()
        for name in sorted(self.unread):
            self.add(f"new{len(self.statements)}", "=", name)
        self.source = rng.choice(["; ", "\n"]).join(self.statements)

    def add(self, target: str, operator: str, value: str) -> None:
        name = target.partition("[")[0]
        self.unread -= names_in(value) | (names_in(target) - {name})
        self.assigned.add(self.aliases.get(name, name))
        if name.startswith("t"):
            self.unread.add(name)
        self.statements.append(f"{target} {operator} {value}")

    def depth(self) -> int:
        return self.rng.choice([0, 1, 1, 2, 2, 3])

    def shape_for_value(self) -> Shape:
        return self.rng.choice(list(self.readable.values())) if self.readable and self.chance(0.6) else self.any_shape()

    def target(self) -> str:
        names = [name for name in self.readable if not name.startswith("new")]
        if not names or self.chance(0.2):
            return self.new_vector(self.shape_for_value())
        name = self.rng.choice(names)
        if name in self.vectors and self.chance(0.08):
            self.aliases[f"{name}_too"] = name
            self.readable[f"{name}_too"] = self.readable[name]
        return name

    def update(self, target: str, shape: Shape, name: str, operators: Sequence[str] = OPERATORS) -> None:
        """The value often reads the target's own vector, somewhere else."""
        wanted = shape if self.chance(0.7) else self.part_of(shape)
        value = self.of(wanted, self.depth()) if self.chance(0.9) else self.integer()
        if self.chance(0.4):
            value = f"{self.fitted(name, shape)} + {value}"
        if len(shape) < MAX_RANK and (target != name or name in self.vectors) and self.chance(0.05):
            value = f"({value} + {self.of([ONE, *self.part_of(shape)], 0)})"
        self.add(target, self.rng.choice(operators), value)

    def store(self) -> None:
        name = self.target()
        if name.startswith("t") and (name in self.unread or self.chance(0.5)):
            self.add(name, "+=", self.of(self.part_of(self.readable[name]), self.depth()))
        elif name.startswith("t"):
            self.define(name)
        else:
            self.update(name, self.readable[name], name)

    def store_part(self) -> None:
        name, items, shape = self.target(), [], []
        for length in self.readable[name]:
            if self.chance(0.15):
                items.append(self.integer("index"))
                continue
            spare = self.rng.randint(0, min(length.extra, 2))
            shape.append(length.plus(-spare))
            items.append(self.trim(spare, shape[-1]))
        self.update(name + self.subscript(items), shape, name)

    def store_like_parts(self) -> None:
        """Parts of one shape, which share a pass if they don't overlap."""
        name = self.target()
        ways, shape = [], []
        for length in self.readable[name]:
            half, spare = f"({length}//2)", min(length.extra, 2)
            way = self.rng.randrange(6)
            if way == 0:
                ways.append([self.integer("index") for _ in range(3)])
                continue
            shape.append(Length(half) if way <= 2 else length.plus(-spare) if way == 3 else length)
            ways.append(
                [f":{half}", f"{half}:2*{half}", f"{length} - {half}:"]
                if way == 1
                else [f":2*{half}:2", "1::2"]
                if way == 2
                else [self.trim(spare if way == 3 else 0, shape[-1]) for _ in range(2)]
            )
        common = self.of(shape, 0)  # it shows the library that the shapes are equal
        for _ in range(self.rng.randint(2, 4)):
            target = name + self.subscript([self.rng.choice(each) for each in ways])
            old = (
                name + self.subscript([self.rng.choice(each) for each in ways]) if self.chance(0.25) else self.integer()
            )
            self.add(target, "=", f"{common} + {old}")
            if self.chance(0.3):  # between two of them
                reader = self.rng.choice(["new", "t"]) + str(len(self.statements))
                self.add(reader, "=", name + self.subscript([self.rng.choice(each) for each in ways]))

    def store_concat(self) -> None:
        shape = self.shape_for_value() or [self.any_length()]
        axis, count = self.rng.randrange(len(shape)), self.rng.randint(2, 3)
        common = self.of(shape, 0)
        parts = [f"{common} + {self.of(self.part_of(shape), self.depth())}" for _ in range(count)]
        name = self.new_vector([*shape[:axis], Length(f"({count}*{shape[axis]})"), *shape[axis + 1 :]])
        if self.chance(0.3):
            parts[-1] = f"{common} + {name}[{':, ' * axis}:{shape[axis]}]"
        self.add(name, "=", f"concat(({', '.join(parts)}), axis={axis})")

    def store_any_part(self) -> None:
        name = self.target()
        shape = self.readable[name]
        subscript = self.any_subscript(len(shape))
        value = self.of(shape, self.depth()) + subscript if self.chance(0.7) else self.integer()
        self.add(name + subscript, self.rng.choice(["=", "+="]), value)

    def scatter(self) -> None:
        name = self.target()
        own = self.readable[name]
        if not own:
            return self.update(name, own, name) if name in self.vectors else self.define()
        arrays = self.rng.sample(range(len(own)), min(self.rng.choice([1, 1, 1, 2, 3]), len(own)))
        integers = [axis for axis in range(len(own)) if axis not in arrays and self.chance(0.1)]
        indexed, span = sorted(arrays + integers), self.index_shape(MAX_RANK - len(own) + 1)
        items = dict(zip(arrays, self.index_arrays([own[axis] for axis in arrays], span, self.depth()), strict=True))
        items |= {axis: self.integer("index") for axis in integers}
        shape = [length for axis, length in enumerate(own) if axis not in indexed]
        first = indexed[0] if indexed[-1] - indexed[0] < len(indexed) else 0  # apart, their axes come first
        shape[first:first] = span
        subscript = self.subscript([items.get(axis) or self.trim(0, length) for axis, length in enumerate(own)])
        return self.update(name + subscript, shape, name, ["=", "=", "+=", "+=", "-="])

    def store_by_mask(self) -> None:
        name = self.target()
        before, span, after = self.span_of(self.readable[name])
        if not span:
            return self.define()
        items = [*(self.trim(0, length) for length in before), f"{self.of(span, self.depth())} > {self.integer()}"]
        value = self.of(self.part_of(after), self.depth()) if self.chance(0.5) else self.integer()
        return self.add(f"{name}[{', '.join(items)}]", self.rng.choice(["=", "=", "+=", "*="]), value)

    def compress(self) -> None:
        shape = self.shape_for_value()
        name = self.rng.choice([*(name for name in self.readable if name in self.vectors), ""])
        name = name if name and self.chance(0.5) else self.new_vector(shape)
        whole = self.readable[name] if self.chance(0.5) else shape
        mask, x = self.rng.sample([whole, self.part_of(whole) if self.chance(0.2) else whole], 2)
        keep = f"{self.of(mask, self.depth())} > {self.rng.randint(-3, 7)}"
        if self.chance(0.4):
            self.add(f"{self.rng.choice(['new', 'host'])}{len(self.statements)}", "=", f"sum({keep})")
        self.add(name, "=", f"compress({keep}, {self.of(x, self.depth())})")

    def define(self, name: str = "") -> None:
        name, shape = name or f"{self.rng.choice(['t', 't', 'new'])}{len(self.statements)}", self.shape_for_value()
        self.add(name, "=", self.of(shape, self.depth()))
        self.readable[name] = shape

    def keep_old_value(self) -> None:
        name, old = self.target(), f"t{len(self.statements)}"
        shape = self.readable[name]
        self.add(old, "=", self.fitted(name, shape))
        self.update(name + self.subscript([self.trim(0, length) for length in shape]), shape, name)
        self.readable[old] = shape

    def give(self) -> None:
        if self.chance(0.4):
            self.add(f"host{len(self.statements)}", "=", self.of([], self.depth()))
            return
        shape = self.shape_for_value()
        self.add(f"new{len(self.statements)}", "=", self.of(shape, self.depth()) + self.any_subscript(len(shape)))

    def give_inexact(self) -> None:
        """Nothing reads it, so the rest stays exact."""
        shape = self.shape_for_value() or [self.any_length()]
        function = self.rng.choice(["mean", "norm", "var", "std", "logsumexp", "softmax", "log_softmax"])
        axes = self.rng.sample(range(len(shape)), self.rng.randint(1, min(2, len(shape))))
        x, along = self.of(shape, self.depth()), self.along(axes, len(shape), self.chance(0.5))
        if function.endswith("softmax"):
            along = f", axis={self.axis(axes[0], len(shape))}"
        if function in ("var", "std"):
            along += self.rng.choice(["", ", correction=1", ", ddof=1"])
        if function.startswith(("log", "soft")):
            x = f"{self.rng.choice(['f32', 'f64', 'f16'])}({x})"
        self.add(f"new{len(self.statements)}", "=", f"{function}({x}{along})")


def any_layout(rng: random.Random, dtype: str, shape: list[int], is_assigned: bool) -> Vector:
    if rng.random() < 0.5:
        return packed(dtype, shape)
    order, steps, span = list(range(len(shape))), [0] * len(shape), 1
    if rng.random() < 0.4:
        rng.shuffle(order)
    for axis in reversed(order):
        step = span + (rng.randint(1, span) if rng.random() < 0.2 else 0)
        steps[axis] = rng.choice([step, step, step, -step])
        span = step * max(shape[axis], 1)
    if shape and not is_assigned and rng.random() < 0.15:
        steps[rng.randrange(len(shape))] = rng.choice([0, 1])  # elements repeat
    return Vector(dtype, shape, steps, rng.choice([0, 0, 1, 2, 3]))


def any_sizes(rng: random.Random) -> dict[str, int]:
    sizes = {name: rng.choice([0, 1, 1, 1] + [2, 3, 4, 5] * 5 + [8, 9]) for name in SIZES}
    if rng.random() < 0.25:
        sizes[rng.choice(SIZES)] = rng.choice([16, 31, 33, 64, 130, 520, 1030, 4200])
    return sizes


def any_binding(rng: random.Random, program: Program, may_be_bad: bool) -> Case | None:
    """A bad one may have a length, index or step that the library must refuse. None is one that is too large."""
    sizes = any_sizes(rng)
    shapes = {name: [eval(str(length), {}, sizes) for length in shape] for name, (_, shape) in program.vectors.items()}
    if any(math.prod(max(length, 1) for length in shape) > MAX_ELEMENTS // 8 for shape in shapes.values()):
        return None
    if may_be_bad and (shape := rng.choice([[], *shapes.values()])):
        axis = rng.randrange(len(shape))
        shape[axis] = rng.choice([0, 1, 1, shape[axis] + 1])
    vectors = {
        name: any_layout(rng, dtype, shapes[name], name in program.assigned)
        for name, (dtype, _) in program.vectors.items()
    }
    is_wild = rng.random() < 0.25
    for name, (length, counts_from_end) in program.indices.items():
        kinds = ["inside", "crowded", *["signed"] * 2 * counts_from_end, *["wild"] * 4 * is_wild]
        vectors[name].values, vectors[name].limit = rng.choice(kinds), eval(str(length), {}, sizes)
    scalars = {name: any_integer(rng, use, may_be_bad) for name, use in program.scalars.items()}
    way = rng.random()
    for vector in vectors.values():
        vector.is_on_host = way < 0.1 and rng.random() < 0.6
    return Case(program.source, vectors, sizes | scalars, program.aliases, way > 0.85 and "host" not in program.source)


def program_cases(rng: random.Random) -> Iterator[Case]:
    """One source with several bindings, so that the later ones meet what the library remembers of the earlier."""
    program = Program(rng)
    for binding in range(BINDINGS if len(program.vectors) <= 24 and len(program.source) < 3000 else 0):
        if case := any_binding(rng, program, may_be_bad=binding == BINDINGS - 2):
            yield case
