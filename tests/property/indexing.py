"""Random expressions that also gather, scan, and combine segments."""

import random
from collections.abc import Callable

from cases import INTEGERS
from expressions import MAX_RANK, Expressions, Length, Shape, tuple_of


class Indexing(Expressions):
    def __init__(self, rng: random.Random) -> None:
        super().__init__(rng)
        # The bound vectors that serve only as indices: the length that each is for, and whether it may be negative.
        self.indices: dict[str, tuple[Length, bool]] = {}
        self.is_plain = self.chance(0.3)

    def makers(self) -> list[Callable[[Shape, int], str]]:
        more = [self.gathered] * 3 + [self.taken, self.scanned, self.scanned, self.segments, self.segments, self.counts]
        return super().makers() + ([] if self.is_plain else more)

    def index_shape(self, max_rank: int) -> Shape:
        return [self.any_length() for _ in range(min(self.rng.choice([0, 1, 1, 1, 1, 2, 2, 3]), max_rank))]

    def index_into(self, length: Length, shape: Shape, depth: int, counts_from_end: bool = True) -> str:
        """One of no axes is always bound, since an integer that the host knows is an ordinary subscript."""
        dtype = self.rng.choice(list(INTEGERS))
        if not shape or self.chance(0.5):
            name = f"j{len(self.vectors)}"
            self.vectors[name], self.indices[name] = (dtype, shape), (length, counts_from_end)
            return name
        if counts_from_end and self.chance(0.25):
            return self.sum_of_aranges(shape)
        whole = f"i32({self.of(shape, depth - 1)})"
        if dtype[0] == "i" and self.chance(0.1):
            return f"{dtype}({whole})"
        is_negative = dtype[0] == "i" and counts_from_end and self.chance(0.3)
        return f"{dtype}({whole} % {length}{f' - {length}' if is_negative else ''})"

    def sum_of_aranges(self, shape: Shape) -> str:
        """The host can tell whether these are in range."""
        factors = [self.rng.choice([1, 1, 1, 0, -1, 2]) for _ in shape]
        terms = [f"{factors[i]}*arange({n})[:{', None' * (len(shape) - 1 - i)}]" for i, n in enumerate(shape)]
        return f"({' + '.join(terms)} + {self.rng.choice([0, 0, 1, -1, 3])})"

    def index_arrays(self, lengths: Shape, shape: Shape, depth: int) -> list[str]:
        """They broadcast to the shape."""
        whole = self.rng.randrange(len(lengths))
        return [self.index_into(n, shape if i == whole else self.part_of(shape), depth) for i, n in enumerate(lengths)]

    def span_of(self, shape: Shape) -> tuple[Shape, Shape, Shape]:
        count = min(self.rng.choice([0, 1, 1, 1, 1, 1, 2, 2, 3]), len(shape))
        first = self.rng.randint(0, len(shape) - count)
        return shape[:first], shape[first : first + count], shape[first + count :]

    def gathered(self, shape: Shape, depth: int) -> str:
        before, span, after = self.span_of(shape)
        lengths = [self.any_length() for _ in range(self.rng.choice([1, 1, 1, 2, 2, 3]))]
        if len(before + lengths + after) >= MAX_RANK:
            return self.leaf(shape)
        indexed = list(zip(self.index_arrays(lengths, span, depth), lengths, strict=True))
        if self.chance(0.15):
            indexed.insert(self.rng.randint(0, len(indexed)), (self.integer("index"), self.any_length().plus(2)))
        spares = [(self.rng.choice([0, 0, 0, 1]), length) for length in before + after]
        axes = [(self.trim(spare, length), length.plus(spare)) for spare, length in spares]
        if not before and after and len(indexed) > 1 and self.chance(0.5):  # apart, their axes come first
            axes.insert(place := self.rng.randrange(len(after)), indexed.pop())
            axes[place + 2 : place + 2] = indexed
        else:
            axes[len(before) : len(before)] = indexed
        return self.of([length for _, length in axes], depth) + self.subscript([item for item, _ in axes])

    def taken(self, shape: Shape, depth: int) -> str:
        (before, span, after), length = self.span_of(shape), self.any_length()
        inner, fill = [*before, length, *after], self.rng.choice(["", "", f", fill={self.integer()}"])
        if len(inner) > MAX_RANK:
            return self.leaf(shape)
        along = f", axis={self.axis(len(before), len(inner))}"
        if span == shape and self.chance(0.5):
            inner, along = [length, self.any_length()], ""
            length = Length(f"({length}*{inner[1]})")
        return f"take({self.of(inner, depth)}, {self.index_into(length, span, depth)}{along}{fill})"

    def terms(self, shape: Shape, depth: int, form: str) -> str:
        """Fills the form with a value, which is now and then unsigned."""
        if self.chance(0.1):
            return f"i64({form.format(f'u{self.rng.choice([8, 16, 32, 64])}(abs({self.of(shape, depth)}))')})"
        return form.format(self.of(shape, depth))

    def scanned(self, shape: Shape, depth: int) -> str:
        scan = self.rng.choice(["cumsum({}"] * 3 + ["cummax({}", "cummin({}", "cumprod(clip(i32({}), -1, 1)"])
        if shape and self.chance(0.75):
            axis = self.axis(self.rng.randrange(len(shape)), len(shape))
            form = f"{scan}, axis={axis})"
            return self.terms(shape, depth, f"({form.format('{0}')} - {{0}})" if self.chance(0.25) else form)
        flat = self.terms(shape, depth, f"{scan})")
        return flat if len(shape) == 1 else f"reshape({flat}, {tuple_of(shape)})" if shape else f"{flat}[0]"

    def segments(self, shape: Shape, depth: int) -> str:
        """An empty segment's identity is clipped, so that the values stay small."""
        if not shape:
            return self.leaf(shape)
        span = self.index_shape(MAX_RANK - len(shape))
        rest = f"{self.index_into(shape[0], span, depth, counts_from_end=False)}, {shape[0]}"
        if self.chance(0.5):
            return self.terms(span + shape[1:], depth, f"segment_sum({{}}, {rest})")
        return f"clip(segment_{self.rng.choice(['min', 'max'])}({self.of(span + shape[1:], depth)}, {rest}), -200, 200)"

    def counts(self, shape: Shape, depth: int) -> str:
        if len(shape) != 1:
            return self.arithmetic(shape, depth + 1)
        span, bins = self.index_shape(MAX_RANK), shape[0]
        weights = f", weights={self.of(span, depth)}" if self.chance(0.4) else ""
        if self.chance(0.5):
            return f"bincount({self.index_into(bins, span, depth, counts_from_end=False)}, {bins}{weights})"
        x, low = self.rng.choice(["{}", "{}", "u8({})"]).format(self.of(span, depth)), self.rng.randint(-12, 3)
        ends = f"{low}, {low + self.rng.choice([0, *range(1, 25)])}"
        if span and self.chance(0.2):
            ends = "min({0}), max({0})".format(self.new_vector(span))
        return f"histogram({x}, {bins}, {ends}{weights})"
