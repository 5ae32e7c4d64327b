"""Draws programs with loops and functions. Every assignment names its dtype, so each name keeps one type."""

import random
from dataclasses import dataclass, field, replace

from cases import Vector, packed

Shape = tuple[int, ...]
DTYPES = ["f32", "f32", "f32", "f64", "f16", "i32", "i32", "i64", "i8", "bool"]
TABLE = 9  # elements of a table, which is more than any counter reaches while its element is in its loop
ENDLESS = "10**12"


@dataclass
class Name:
    text: str
    dtype: str
    shape: Shape


@dataclass
class Assignment:
    names: list[Name]  # that it changes
    text: str
    written_out: str  # with no call of a function


@dataclass
class Break:
    condition: str


@dataclass
class Loop:
    counter: str
    bounds: list[str]
    body: list["Statement"]


@dataclass
class Call:
    """Of a function that has statements. It is written out as those, between two assignments."""

    text: str
    written_out: list["Statement"]


Statement = Assignment | Break | Loop | Call


@dataclass
class Place:
    """Where a statement stands."""

    targets: list[Name]
    readable: list[Name]
    counters: list[Name] = field(default_factory=list)
    shape: Shape = ()  # of the loops around it
    is_elementwise: bool = False
    depth: int = 0


def fits(shape: Shape, within: Shape) -> bool:
    return len(shape) <= len(within) and all(a in (1, b) for a, b in zip(shape[::-1], within[::-1], strict=False))


def written_out(text: str) -> str:
    """Until it is final, a call of the short function is written mix{a;b}."""
    return text.replace("mix{", "((").replace(";", ") * 0.5 - (").replace("}", "))")


def assignment(names: list[Name], text: str) -> Assignment:
    return Assignment(names, text.replace("{", "(").replace(";", ", ").replace("}", ")"), written_out(text))


def text_of(statements: list[Statement], indent: str = "") -> str:
    lines = []
    for each in statements:
        if isinstance(each, Loop):
            head = f"for {each.counter} in range({', '.join(each.bounds)})"
            lines.append(f"{indent}{head} {{\n{text_of(each.body, indent + '  ')}\n{indent}}}")
        else:
            lines.append(indent + (f"if ({each.condition}) break" if isinstance(each, Break) else each.text))
    return "\n".join(lines)


class Program:
    def __init__(self, rng: random.Random) -> None:
        self.rng, self.count = rng, 0
        rows, columns = rng.randint(2, 5), rng.choice([3, 7, 20, 40, 130, 600])
        self.shapes: list[Shape] = [(), (), (columns,), (columns,), (rows, columns), (rows, 1), (TABLE + 3,)]
        self.vectors: dict[str, Vector] = {}
        self.scalars = {"n": rng.randint(0, 5)}
        self.definitions = ["def mix(p, q) = p * 0.5 - q"]
        has_host = rng.random() < 0.1
        bound = [self.bind(rng.choice(self.shapes), has_host) for _ in range(rng.randint(2, 5))]
        self.tables = [self.bind((TABLE,), has_host).text]
        top = Place(list(bound), list(bound))
        self.statements: list[Statement] = []
        for _ in range(rng.randint(1, 2)):
            self.statements += [self.new_name(top) for _ in range(rng.randint(0, 2))]
            self.statements += self.snapshot(top) + self.loop(top) + self.body(top, rng.randint(0, 2))
        self.temporaries = top.readable[len(bound) :]
        results = [f"new{number} = {name.text}" for number, name in enumerate(self.temporaries)]
        self.source = "\n".join([*self.definitions, text_of(self.statements), *results])

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def name(self, prefix: str, dtype: str, shape: Shape) -> Name:
        self.count += 1
        return Name(f"{prefix}{self.count}", dtype, shape)

    def bind(self, shape: Shape, has_host: bool) -> Name:
        name = self.name("x", self.rng.choice(DTYPES), shape)
        vector = packed(name.dtype, list(shape))
        scale = self.rng.choice([1, 1, 1, -1, 2])
        steps, offset = [step * scale for step in vector.steps], self.rng.randint(0, 3)
        self.vectors[name.text] = replace(vector, steps=steps, offset=offset, is_on_host=has_host and self.chance(0.5))
        return name

    def across(self, place: Place, shape: Shape) -> str | None:
        """A value that needs more of an array than its own element."""
        arrays = [name for name in place.readable if len(name.shape) > 0]
        if not arrays:
            return None
        name = self.rng.choice(arrays)
        x, length = f"f32({name.text})", name.shape[-1]
        forms = [f"sum({x})", f"max({x})", f"{name.text}[{', '.join(['-1'] * len(name.shape))}]"]
        if fits(name.shape, shape):
            forms += [f"shift({x}, 1, axis=-1)", f"{x}[..., ::-1]", f"cumsum({x}, axis=-1)"]
            forms += [f"mean({x}, axis=-1, keepdims=true)", f"max({x}, axis=0, keepdims=true)[0]"]
        if place.counters and len(name.shape) == 1 and length > TABLE + 2:
            k = self.rng.choice(place.counters).text
            forms += [f"{name.text}[{k}]", f"sum({x}[{k}:{k} + 3])"] * 2
        return self.rng.choice(forms)

    def leaf(self, place: Place, shape: Shape) -> str:
        counters = [counter.text for counter in place.counters if fits(counter.shape, shape)]
        names = [name.text for name in place.readable if fits(name.shape, shape)]
        if counters and self.chance(0.3):
            k = self.rng.choice(counters)
            return self.rng.choice([f"f32({k})", f"{self.rng.choice(self.tables)}[{k}]"])
        if not place.is_elementwise and self.chance(0.3) and (text := self.across(place, shape)):
            return text
        return self.rng.choice(names) if names and self.chance(0.85) else self.rng.choice(["1", "0.3", "-2.5"])

    def expression(self, place: Place, shape: Shape, depth: int = 2) -> str:
        if depth == 0 or self.chance(0.25):
            return self.leaf(place, shape)
        a, b = (self.expression(place, shape, depth - 1) for _ in range(2))
        forms = [f"({a} + {b})", f"({a} - 0.7 * {b})", f"({a} * {b} / 9)", f"({a} > 1 ? {b} : 3)"]
        return self.rng.choice([*forms, f"mix{{{a};{b}}}", f"sqrt(abs({a} - {b}))"])

    def filling(self, place: Place, shape: Shape) -> str:
        """An expression with the whole of that shape."""
        whole = [name.text for name in place.readable if name.shape == shape]
        return f"{self.rng.choice(whole) if whole else f'zeros({shape})'} + {self.expression(place, shape)}"

    def assign(self, place: Place, names: list[Name]) -> Assignment:
        values = []
        for name in names:
            alike = [x.text for x in place.readable if (x.dtype, x.shape) == (name.dtype, name.shape)]
            is_copy = alike and self.chance(0.3 if len(names) > 1 else 0.1)
            values.append(self.rng.choice(alike) if is_copy else f"{name.dtype}({self.filling(place, name.shape)})")
        return assignment(names, f"{', '.join(name.text for name in names)} = {', '.join(values)}")

    def new_name(self, place: Place) -> Assignment:
        shapes = [shape for shape in self.shapes if fits(place.shape, shape)]
        name = self.name("t", self.rng.choice(DTYPES), self.rng.choice(shapes))
        made = self.assign(place, [name])
        place.targets.append(name)
        place.readable.append(name)
        return made

    def snapshot(self, place: Place) -> list[Statement]:
        """A table that is what a name held, before the loop changes that."""
        names = [name for name in place.readable if name.shape == (TABLE + 3,)]
        if not names or self.chance(0.5):
            return []
        old = self.rng.choice(names)
        name = self.name("t", old.dtype, old.shape)
        self.tables.append(name.text)
        place.readable.append(name)
        return [assignment([name], f"{name.text} = {old.text}")]

    def assign_part(self, place: Place, name: Name) -> Assignment:
        length, one = name.shape[-1], self.expression(place, ())
        forms = [f"[..., 0] = {one}", f"[{name.text} > 2] = {one}", f"[..., 1:] = {name.text}[..., :-1] + {one}"]
        if len(name.shape) == 1:
            forms += [f"[arange({length}) // 2] += {self.filling(place, name.shape)}"] * (name.dtype != "bool")
            forms += [f" = compress({name.text} > 0, {self.filling(place, name.shape)})"] * (name.text[0] == "x")
        if place.counters and length > TABLE + 2:
            k = self.rng.choice(place.counters).text
            forms += [f"[..., {k}] = {one}", f"[..., {k}] *= {one}", f"[..., {k}:{k} + 3] += {one}"] * 2
        return assignment([name], name.text + self.rng.choice(forms))

    def call(self, place: Place, target: Name) -> Call:
        parameter = self.name("p", target.dtype, target.shape)
        argument = self.assign(place, [parameter])
        outside = [name for name in place.readable if name.text[0] == "x"]
        inside = replace(place, targets=[parameter], readable=[parameter, *outside], counters=[])
        tables, self.tables = self.tables, self.tables[:1]
        body = [self.assign(inside, [parameter]), *self.loop(inside)]
        self.tables = tables
        name = f"f{parameter.text}"
        self.definitions.append(
            f"def {name}({parameter.text}) {{\n{text_of(body, '  ')}\n  return {parameter.text}\n}}"
        )
        result = assignment([target], f"{target.text} = {parameter.text}")
        return Call(f"{target.text} = {name}({argument.text.split(' = ', 1)[1]})", [argument, *body, result])

    def body(self, place: Place, count: int) -> list[Statement]:
        statements: list[Statement] = []
        for _ in range(count):
            target = self.rng.choice(place.targets)
            if place.depth in (1, 2) and self.chance(0.2):
                statements += self.loop(place)
            elif place.depth < 2 and self.chance(0.1):
                statements.append(self.call(place, target))
            elif not place.is_elementwise and target.shape and self.chance(0.35):
                statements.append(self.assign_part(place, target))
            elif place.depth > 0 and self.chance(0.2):
                local = self.new_name(place)
                statements.append(local)
                statements.append(assignment([], f"_ = {local.names[0].text}"))
            else:
                statements.append(
                    self.assign(
                        place, self.rng.sample(place.targets, min(len(place.targets), self.rng.choice([1, 1, 2, 3])))
                    )
                )
        return statements

    def small(self, place: Place, shape: Shape) -> str:
        """Integers from 0 to 4, with the whole of that shape."""
        return written_out(f"i32({self.filling(place, shape)}) % 5")

    def loop(self, outer: Place) -> list[Statement]:
        rng = self.rng
        shapes = [name.shape for name in outer.targets if name.shape]
        shape = rng.choice(shapes) if shapes and self.chance(0.35) else outer.shape
        is_elementwise = outer.is_elementwise or bool(shape) or self.chance(0.3)
        bound_shape = rng.choice([(), shape])
        stop = self.small(outer, bound_shape)
        choices = [[str(rng.randint(0, 6))], ["n"], ["6", "n", "-2"], ["1", "n + 2"], ["3"], [stop], [stop, "7", "2"]]
        bounds = [ENDLESS] if self.chance(0.2) else rng.choice(choices)
        counter = self.name("k", "i64", bound_shape if stop in bounds else ())
        targets = [name for name in outer.targets if fits(shape, name.shape)]
        place = Place(targets, list(outer.readable), [*outer.counters, counter], shape, is_elementwise, outer.depth + 1)
        body = self.body(place, rng.randint(1, 4))
        at_top = replace(place, readable=outer.readable)
        for _ in range(rng.choice([0, 0, 1, 1, 2])):
            condition = written_out(f"{self.filling(at_top, rng.choice([(), shape]))} > 4")
            body.insert(rng.randint(0, len(body)), Break(condition))
        if bounds == [ENDLESS]:  # later rounds would have bad indices
            body.insert(rng.choice([0, len(body)]), Break(f"{counter.text} > {self.small(at_top, shape)}"))
        return [Loop(counter.text, bounds, body)]
