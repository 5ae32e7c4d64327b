"""Random expressions of a wanted shape. Lengths are formulas of scalars, so one source suits many sizes."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cases import DTYPES

MAX_RANK = 8
SIZES = ["l", "m", "n"]  # scalars that are at least 0


class Length(NamedTuple):
    base: str  # a formula, or "" for a constant length
    extra: int = 0

    def __str__(self) -> str:
        return f"({self.base} + {self.extra})" if self.base and self.extra else self.base or str(self.extra)

    def plus(self, more: int) -> "Length":
        return Length(self.base, self.extra + more)


Shape = list[Length]
ONE = Length("", 1)


def tuple_of(items: Sequence[object]) -> str:
    return f"({', '.join(map(str, items))}{',' if len(items) == 1 else ''})"


class Expressions:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.vectors: dict[str, tuple[str, Shape]] = {}  # the bound ones, with their dtypes
        self.readable: dict[str, Shape] = {}  # those and the names that have been assigned
        self.scalars: dict[str, str] = {}  # what each is for: "amount", "index" or "step"

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def any_length(self) -> Length:
        if self.chance(0.25):
            return Length("", self.rng.choice([1, 1, 2, 3]))
        return Length(self.rng.choice(SIZES), self.rng.choice([0, 0, 0, 1, 2]))

    def any_shape(self) -> Shape:
        return [self.any_length() for _ in range(self.rng.choice([0, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4, 5, 6, 8]))]

    def part_of(self, shape: Shape) -> Shape:
        kept = shape[self.rng.randint(0, len(shape)) :] if self.chance(0.3) else shape
        return [ONE if self.chance(0.25) else length for length in kept]

    def integer(self, use: str = "amount") -> str:
        if self.chance(0.5):
            return str(any_integer(self.rng, use, may_be_bad=False))
        name = f"k{len(self.scalars) % 12}{use[0]}"
        self.scalars[name] = use
        return name

    def new_vector(self, shape: Shape) -> str:
        name = f"x{len(self.vectors)}"
        self.vectors[name] = self.rng.choice([*DTYPES, "f32", "f32", "f32", "i32"]), shape
        self.readable[name] = shape
        return name

    def axis(self, axis: int, rank: int) -> int:
        return axis - rank if self.chance(0.3) else axis

    def along(self, axes: list[int], rank: int, keeps: bool) -> str:
        numbers = [self.axis(axis, rank) for axis in self.rng.sample(axes, len(axes))]
        text = f", axis={numbers[0] if len(axes) == 1 else tuple_of(numbers)}"
        if len(axes) == rank and self.chance(0.5):
            text = ""
        return text + (f", keepdims={self.rng.choice(['true', 'True'])}" if keeps else "")

    def subscript(self, items: list[str]) -> str:
        """Whole axes may be left out at the end, or become an ellipsis."""
        if ":" in items and self.chance(0.5):
            first = last = items.index(":")
            while last < len(items) and items[last] == ":":
                last += 1
            is_at_end = last == len(items) and first > 0 and self.chance(0.5)
            items = items[:first] + ([] if is_at_end else ["..."]) + items[last:]
        return f"[{', '.join(items or ['...'])}]"

    def any_slice(self) -> str:
        start, stop = (self.integer() if self.chance(0.5) else "" for _ in range(2))
        return f"{start}:{stop}" + (f":{self.integer('step')}" if self.chance(0.5) else "")

    def any_subscript(self, rank: int) -> str:
        items = [
            self.rng.choice([self.any_slice] * 3 + [lambda: ":", lambda: self.integer("index")])() for _ in range(rank)
        ]
        if rank < MAX_RANK and self.chance(0.2):
            items.insert(self.rng.randint(0, rank), "None")
        return self.subscript(items)

    def trim(self, spare: int, wanted: Length) -> str:
        """A slice of the wanted length, from an axis that is longer by `spare`."""
        front = self.rng.randint(0, spare)
        back = spare - front
        if self.chance(0.2):
            return f"{-back - 1 if back else ''}:{front - 1 if front else ''}:-1"
        if self.chance(0.15):
            return f"{front}:{wanted.plus(front)}"
        if self.chance(0.1):
            return f"{front or -9999}:{-back or 9999}"
        return f"{front or ''}:{-back or ''}"

    def fitted(self, name: str, shape: Shape) -> str:
        """Reads a name in the wanted shape, by matching what axes it can, and removing or adding the rest."""
        own, matches = self.readable[name], dict[int, int]()
        in_order = self.chance(0.6)
        for axis in reversed(range(len(shape))):
            fits = [i for i, n in enumerate(own) if n.base == shape[axis].base and n.extra >= shape[axis].extra]
            if free := [i for i in fits if i not in matches.values()]:
                matches[axis] = free[-1] if in_order else self.rng.choice(free)
        text, kept = name, sorted(matches.values())
        if others := [i for i in range(len(own)) if i not in kept]:
            if self.chance(0.6):
                text = f"{self.rng.choice(['sum', 'sum', 'max'])}({text}{self.along(others, len(own), False)})"
            else:
                text += self.subscript([":" if i in kept else self.integer("index") for i in range(len(own))])
        order = [kept.index(matches[axis]) for axis in sorted(matches)]
        if order != sorted(order):
            text = f"{text}.T" if order == sorted(order)[::-1] else f"transpose({text}, {tuple_of(order)})"
        items = [self.trim(own[matches[i]].extra - n.extra, n) if i in matches else "None" for i, n in enumerate(shape)]
        if set(items) - {":"}:
            text += self.subscript(items)
        if any(axis not in matches and length != ONE for axis, length in enumerate(shape)):
            text = f"({text} + {self.generated(shape, 0) if self.chance(0.3) else self.new_vector(shape)})"
        return text

    def leaf(self, shape: Shape) -> str:
        def likeness(name: str) -> int:
            return len({n.base for n in self.readable[name]} & {n.base for n in shape})

        if self.readable and self.chance(0.8):
            return self.fitted(max(self.rng.choices(list(self.readable), k=3), key=likeness), shape)
        return self.new_vector(shape)

    def arithmetic(self, shape: Shape, depth: int) -> str:
        whole, part = list(shape), self.part_of(shape)
        for axis in range(-len(part), 0):
            if part[axis] == shape[axis] and self.chance(0.15):
                whole[axis] = ONE
        a, b = self.rng.sample([self.of(whole, depth), self.of(part, depth)], 2)
        if self.chance(0.15):
            return f"where({self.of(self.part_of(shape), 0)} > 0, {a}, {b})"
        return self.rng.choice(["({} + {})", "({} + {})", "({} - {})", "({} * {})", "maximum({}, {})"]).format(a, b)

    def unary(self, shape: Shape, depth: int) -> str:
        if self.chance(0.3):
            return f"({self.of(shape, depth)} + {self.integer()})"
        forms = ["(-{})", "abs({})", "(2 * {})", "({} > 1)", "f32({})", "i32({})", "f64({})", "i8({})"]
        return self.rng.choice(forms).format(self.of(shape, depth))

    def sliced(self, shape: Shape, depth: int) -> str:
        items, inner = [], []
        for length in shape:
            choice, spare, size = self.rng.random(), self.rng.choice([0, 0, 1, 2]), self.rng.choice(SIZES)
            if length == ONE and choice < 0.5:
                items.append("None")
            elif choice > 0.88:
                items.append(self.rng.choice(["::2", "1::2", "::-2", "-2::-2"]))
                inner.append(Length(f"(2*{length})"))
            elif choice > 0.8:
                items.append(self.rng.choice([f"{size}:", f":{length}"]))
                inner.append(Length(f"({length} + {size})"))
            else:
                items.append(self.trim(spare, length))
                inner.append(length.plus(spare))
        if len(inner) < MAX_RANK and self.chance(0.3):
            place = self.rng.randint(0, len(items))
            inner.insert(place - items[:place].count("None"), self.any_length().plus(2))
            items.insert(place, self.integer("index"))
        return self.of(inner, depth) + self.subscript(items)

    def transposed(self, shape: Shape, depth: int) -> str:
        if len(shape) < 2 or self.chance(0.5):
            return f"{self.of(shape[::-1], depth)}.T"
        order = self.rng.sample(range(len(shape)), len(shape))
        inner = [shape[order.index(axis)] for axis in range(len(shape))]
        return f"transpose({self.of(inner, depth)}, {tuple_of([self.axis(axis, len(shape)) for axis in order])})"

    def reshaped(self, shape: Shape, depth: int) -> str:
        if not shape:
            return self.leaf(shape)
        inner, lengths = list(shape), list(map(str, shape))
        if self.chance(0.4):
            self.rng.shuffle(inner)
        if len(inner) > 1 and self.chance(0.6):
            axis = self.rng.randrange(len(inner) - 1)
            inner[axis : axis + 2] = [Length(f"({inner[axis]}*{inner[axis + 1]})")]
        if self.chance(0.4):
            lengths[self.rng.randrange(len(shape))] = "-1"
        return f"reshape({self.of(inner, depth)}, {tuple_of(lengths)})"

    def reduced(self, shape: Shape, depth: int) -> str:
        ones, inner = [axis for axis, length in enumerate(shape) if length == ONE], list(shape)
        if keeps := bool(ones) and (len(shape) == MAX_RANK or self.chance(0.8)):
            axes = self.rng.sample(ones, self.rng.randint(1, min(2, len(ones))))
            for axis in axes:
                inner[axis] = self.any_length()
        elif len(shape) < MAX_RANK:
            rank = min(len(shape) + self.rng.choice([1, 1, 1, 2, 3]), MAX_RANK)
            axes = self.rng.sample(range(rank), rank - len(shape))
            for axis in sorted(axes):
                inner.insert(axis, self.any_length())
        else:
            return self.leaf(shape)
        x, along = self.of(inner, depth), self.along(axes, len(inner), keeps)
        if self.chance(0.15):
            return (
                f"sum({x}{self.subscript([self.any_slice() if i in axes else ':' for i in range(len(inner))])}{along})"
            )
        if self.chance(0.1) and "axis" in along:
            return f"dot({x}, {self.of(inner, 0)}{along})"
        # The searches take integers, since the library puts -0 before +0 and NumPy does not.
        forms = ["sum({}{})"] * 4 + ["sum({}{}, dtype=f32)", "max({}{})", "min({}{})", "any({} > 5{})", "all({}{})"]
        forms += ["prod(clip({}, -1, 1){})", *(["argmax(i32({}){})", "argmin(i32({}){})"] if len(axes) == 1 else [])]
        return self.rng.choice(forms).format(x, along)

    def normalised(self, shape: Shape, depth: int) -> str:
        """The pattern of softmax and its kin: a value meets its own reductions."""
        if not shape:
            return self.leaf(shape)
        first = len(shape) - 1 if self.chance(0.6) else self.rng.randrange(len(shape))
        axes = list(range(first, len(shape))) if self.chance(0.5) else [first]
        text = self.of(shape, min(depth, 1))
        for _ in range(self.rng.randint(1, 2)):
            text = f"({text} - {self.rng.choice(['sum', 'max', 'min'])}({text}{self.along(axes, len(shape), True)}))"
        return text

    def moved(self, shape: Shape, depth: int) -> str:
        if not shape:
            return self.leaf(shape)
        amount = self.integer() if self.chance(0.8) else f"i32({self.of([], 0)})"
        arguments = f"{self.of(shape, depth)}, {amount}, axis={self.axis(self.rng.randrange(len(shape)), len(shape))}"
        return self.rng.choice(["roll({})", "roll({})", "shift({})", "shift({}, fill=1)"]).format(arguments)

    def joined(self, shape: Shape, depth: int) -> str:
        axes = [axis for axis, length in enumerate(shape) if length.extra > 0]
        if not axes:
            return self.leaf(shape)
        axis = self.rng.choice(axes)
        before, (base, extra), after = shape[:axis], shape[axis], shape[axis + 1 :]
        if not base and extra <= 3 and self.chance(0.7):
            function, parts = "stack", [self.of(before + after, depth) for _ in range(extra)]
        else:
            cut = self.rng.randint(0, extra)
            lengths = [Length(base, extra - cut), Length("", cut), *([Length("", 0)] if self.chance(0.1) else [])]
            self.rng.shuffle(lengths)
            function, parts = "concat", [self.of([*before, length, *after], depth) for length in lengths]
        return f"{function}({tuple_of(parts)}, axis={self.axis(axis, len(shape))})"

    def generated(self, shape: Shape, depth: int) -> str:
        """Values that come from no memory."""
        if not shape:
            return f"i32(size({self.of([self.any_length()], depth)}{self.rng.choice(['', ', axis=0'])}))"
        if len(shape) == 1 and self.chance(0.5):
            return f"arange({shape[0]})"
        like = f"zeros({tuple_of(shape)}{self.rng.choice(['', ', dtype=f32', ', dtype=i16'])})"
        axis = self.axis(self.rng.randrange(len(shape)), len(shape))
        forms = ["{1}", "index({0})", f"({{1}} + index({{0}}, axis={axis}))"]
        return self.rng.choice(forms).format(self.of(shape, depth - 1) if depth > 0 else like, like)

    def makers(self) -> list[Callable[[Shape, int], str]]:
        common = [self.arithmetic] * 5 + [self.sliced, self.reduced] * 3
        common += [self.unary, self.transposed, self.normalised] * 2
        return [*common, self.reshaped, self.moved, self.joined, self.generated]

    def of(self, shape: Shape, depth: int) -> str:
        """Text that needs no parentheses around it."""
        if depth <= 0:
            return self.leaf(shape)
        return self.rng.choice(self.makers())(shape, depth - self.rng.choice([1, 1, 2]))


def any_integer(rng: random.Random, use: str, may_be_bad: bool) -> int:
    if use == "step":
        return rng.choice([1, -1, -1, 2, 2, -2, 3, -5, 100] + [0] * may_be_bad)
    if use == "index":
        return rng.randint(-4, 3) if may_be_bad else rng.choice([0, 0, -1, -1, 1])
    return rng.choice([0, 1, 1, -1, -1, 2, -2, 3, -3, 5, -7, 40, -100])
