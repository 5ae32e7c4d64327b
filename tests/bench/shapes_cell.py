"""One work with shapes, in one dtype and size: its arrays, the check of an answer, and the library's contenders."""

import ctypes
import math
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy
from array_libraries import reducing_functions_of
from binding import Handle, Vector, library, must
from library_loops import Expression
from shapes_works import Lengths, Work
from timing import Contender, Loop, Race, time_loop

TOLERANCES = {"bf16": 0.04, "f32": 2e-4}  # peers round bf16 at each step, and add f32 in f32
ROUNDS = 4
NOTES = {"launches": "launches", "scratch": "bytes of scratch at most"}
STORED_AS = {"f32": "f4", "bf16": "u2", "u8": "u1", "i32": "i4", "i64": "i8"}
CHECKED = 5  # positions at each end of an axis
NUMPY = reducing_functions_of(
    numpy,
    rsqrt=lambda x: 1 / numpy.sqrt(x),
    f32=lambda x: x.astype("float32"),
    permuted=lambda x, axes: numpy.ascontiguousarray(x.transpose(axes)),
)
# The bounds of random values. The rest are between -2 and 2.
RANGES = {"u8": (0, 256), "rstd": (0.5, 1.5), "sigma": (0.5, 1.5), "mass": (0.5, 1.5)}


def wait() -> None:
    must(library.gv_sync(None))


class LongExpression(Expression):
    """Its calls are long enough to be made through ctypes."""

    def repeat(self, first: int, calls: int) -> None:
        for _ in range(calls):
            must(library.gv_eval(self.source, self.arguments, ctypes.c_size_t(self.width)))


def download(view: Handle, dtype: str, shape: list[int]) -> Any:
    raw = numpy.empty(shape, STORED_AS[dtype])
    must(library.gv_download(ctypes.c_void_p(raw.ctypes.data), view, ctypes.c_size_t(raw.size)))
    return raw


def enter_library(race: Race, ours: Expression, is_right: Callable[[Loop], bool]) -> None:
    def compiled() -> Loop:
        loop = ours.compiled()
        race.cell["launches"] = library.gv_last_launches()
        return loop

    race.enter(Contender("gpuvec"), compiled, is_right)
    race.enter(Contender("gpuvec", "interpreter"), ours.interpreted, is_right)


def finish(race: Race, first_call: float | None = None) -> None:
    race.seconds = {Contender("gpuvec", "first call"): first_call} if first_call else {}
    race.run(ROUNDS)
    times = [f"{mode if who == 'gpuvec' else who} {each * 1e6:.0f}" for (who, mode, _), each in race.seconds.items()]
    notes = [f"{race.cell[what]} {words}" for what, words in NOTES.items() if what in race.cell]
    notes += [f"{who}, {mode}: {why}" for (who, mode, _), why in race.failures.items()]
    print(f"{race.cell['work']} {race.cell['dtype']}, in µs: {', '.join(times)}; {'; '.join(notes)}", file=sys.stderr)


class Array:
    def __init__(self, description: str, dtype: str, lengths: dict[str, int]) -> None:
        self.letters, _, own = description.partition(":")
        self.dtype, self.shape = own or dtype, [lengths.get(letter) or int(letter) for letter in self.letters]
        self.size = math.prod(self.shape)

    def allocate(self, stream: ctypes.c_void_p | None = None) -> None:
        self.vector = Vector(self.dtype, self.size, stream)
        self.view = self.vector.reshaped(self.shape)

    def read(self, window: list[range]) -> Any:
        view = self.view
        for axis, part in enumerate(window):
            view = view.slice_axis(axis, part.start, len(part))
        raw = download(view, self.dtype, [len(part) for part in window])
        return ((raw.astype("u4") << 16).view("f4") if self.dtype == "bf16" else raw).astype("f8")

    def window(self, letter: str, is_end: bool, border: int = 0) -> list[range]:
        whole = [range(length) for length in self.shape]
        cut = slice(-CHECKED, None) if is_end else slice(CHECKED)
        parts = [part[cut] if own == letter else part for own, part in zip(self.letters, whole, strict=True)]
        return [part[border : len(part) - border] for part in parts]


def arrays_of(descriptions: dict[str, str], lengths: Lengths, dtype: str, log2: int) -> dict[str, Array]:
    return {name: Array(description, dtype, lengths(1 << log2)) for name, description in descriptions.items()}


class Cell:
    def __init__(self, work: Work, dtype: str, log2: int) -> None:
        self.work, self.dtype, self.log2, self.border = work, dtype, log2, int(work.is_stencil)
        self.inputs, self.outputs = (arrays_of(each, work.lengths, dtype, log2) for each in (work.inputs, work.outputs))
        self.arrays = self.inputs | self.outputs
        for array in self.arrays.values():
            array.allocate()
        for name, array in self.inputs.items():
            low, high = RANGES.get(name) or RANGES.get(array.dtype, (-2, 2))
            fill = LongExpression(f"x = {low} + {high - low} * uniformf({ord(name[0])})", [{"x": array.vector}])
            fill.repeat(0, 1)
        self.views: dict[str, Handle] = {name: array.view for name, array in self.arrays.items()}
        self.truths = list(self.find_truths())

    def find_truths(self) -> Iterator[tuple[int, list[range], Any]]:
        """Parts of each output, as NumPy computes them in f64."""
        for number, (output, letter) in enumerate(zip(self.outputs.values(), self.work.separate_along, strict=True)):
            for is_end in False, True:
                inputs = [array.read(array.window(letter, is_end)) for array in self.inputs.values()]
                yield number, output.window(letter, is_end, self.border), self.work.function(NUMPY, *inputs)[number]

    def matches(self, read: Callable[[int, list[range]], Any]) -> bool:
        tolerance = TOLERANCES[self.dtype]
        return all(
            numpy.allclose(read(number, window), truth, tolerance, tolerance * abs(truth).max())
            for number, window, truth in self.truths
        )

    def is_returned_by(self, to_numpy: Callable[[Any, tuple[slice, ...]], Any], loop: Loop) -> bool:
        results = loop(1)

        def read(number: int, window: list[range]) -> Any:
            return to_numpy(results[number], tuple(slice(r.start - self.border, r.stop - self.border) for r in window))

        return self.matches(read)

    def is_stored_by(self, loop: Loop) -> bool:
        """The library must also have written every element between the parts that are checked."""
        outputs, total = list(self.outputs.values()), ctypes.c_double()
        for output in outputs:
            must(library.gv_fill(output.vector, ctypes.c_double(math.nan)))
        loop(1)
        for output in outputs:
            view = output.view
            for axis, length in enumerate(output.shape):
                view = view.slice_axis(axis, self.border, length - 2 * self.border)
            must(library.gv_sum(ctypes.byref(total), view))
            if math.isnan(total.value):
                return False
        return self.matches(lambda number, window: outputs[number].read(window))

    def first_call(self) -> float:
        """The comment makes the source new to the library."""
        ours = LongExpression(f"{self.work.source} # {self.work.name} {self.dtype}", [self.views])
        return time_loop(partial(ours.repeat, 0), wait, 1)

    def race(self, wait_for_all: Callable[[], object], threads: int = 0) -> Race:
        """With the library entered. A stencil is also set against a copy of its array."""
        moved = sum(array.vector.bytes for array in self.arrays.values())
        race = Race(wait_for_all, self.work.name, self.dtype, self.log2, moved, threads=threads)
        enter_library(race, LongExpression(self.work.source, [self.views]), self.is_stored_by)
        if self.work.is_stencil:
            race.enter(Contender("gpuvec", "copy"), LongExpression("v = u", [self.views]).compiled, lambda loop: True)
        return race
