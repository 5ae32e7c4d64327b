"""One work with indices in one size: its arrays, the check of an answer, and the contenders that need only NumPy."""

import ctypes
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy
from array_libraries import indexing_functions_of
from binding import library, must, peer_must
from indices_works import ATOMICS, BRANCHLESS, C_LOOP, CUB, Work
from programs import WORK
from shapes_cell import Array, LongExpression, arrays_of, download, enter_library, wait
from timing import Contender, Loop, Race

CHECKED = 1 << 20  # elements at each end of an output, and as many spread over it
UNWRITTEN = -7.0
MEMORY_POOLED = 4
# Each native peer's file, and how its functions' names start.
GPU_PEERS = {CUB: ("indices_gpu.so", "cub"), ATOMICS: ("indices_gpu.so", "atomic")}
CPU_PEERS = {C_LOOP: ("indices_cpu.so", "plain"), BRANCHLESS: ("indices_cpu.so", "branchless")}
Read = Callable[[int, range], Any]  # gives those elements of that output, in logical order


def add_at(h: Any, k: Any, v: Any) -> Any:
    numpy.add.at(total := h.copy(), k, v)
    return total


def count_bytes(x: Any) -> Any:
    """In pieces, since NumPy first widens each byte to eight."""
    return sum(numpy.bincount(piece, minlength=256) for piece in numpy.array_split(x, 256))


NUMPY = indexing_functions_of(numpy, add_at=add_at, count_bytes=count_bytes, arange=numpy.arange, f32=lambda x: x)


def windows_of(length: int) -> list[range]:
    whole = range(length)
    return [whole] if length <= CHECKED else [whole[:CHECKED], whole[-CHECKED:], whole[:: length // CHECKED | 1]]


def part_of(array: Any, window: range) -> Any:
    return array.reshape(-1)[window.start : window.stop : window.step]


def read_from(arrays: list[Array], number: int, window: range) -> Any:
    array = arrays[number]
    return download(array.vector.slice(window.start, len(window), window.step), array.dtype, [len(window)])


class Cell:
    def __init__(self, work: Work, log2: int) -> None:
        self.work, self.targets = work, work.lengths(1 << log2).get("t")
        self.arrays = arrays_of(work.inputs | work.outputs, work.lengths, "f32", log2)
        self.inputs, self.outputs = ([self.arrays[name] for name in names] for names in (work.inputs, work.outputs))
        for array in self.arrays.values():
            array.allocate()
        for name in work.inputs:
            self.fill(name)
        self.ours = LongExpression(work.source, [{name: array.view for name, array in self.arrays.items()}])
        self.truths = self.find_truths()

    def fill(self, name: str) -> None:
        array = self.arrays[name]
        formulas = {"i32": self.work.indices.format(t=self.targets), "u8": "256 * uniformf(3)"}
        formula = formulas.get(array.dtype, f"4 * uniformf({ord(name[0])}) - 2")
        LongExpression(f"x = {array.dtype}({formula})", [{"x": array.vector}]).repeat(0, 1)

    def find_truths(self) -> list[tuple[int, range, Any, Any]]:
        """Parts of each output as NumPy computes them, with how far each element may be off."""
        work, inputs = self.work, [download(x.vector, x.dtype, x.shape) for x in self.inputs]
        if work.tolerance:
            inputs = [x.astype("f8") if x.dtype == "f4" else x for x in inputs]

        def parts() -> list[tuple[int, range, Any]]:
            results = enumerate(map(numpy.asarray, work.function(NUMPY, *inputs)))
            return [(number, at, part_of(x, at).copy()) for number, x in results for at in windows_of(x.size)]

        truths = scales = parts()
        if work.is_sum:
            inputs = [numpy.abs(x, out=x) for x in inputs]
            scales = parts()
        return [(*truth, work.tolerance * abs(scale[2])) for truth, scale in zip(truths, scales, strict=True)]

    def reset(self, outputs: list[Array]) -> None:
        for name, output in zip(self.work.outputs, outputs, strict=True):
            if name in self.work.inputs:
                self.fill(name)
            else:
                must(library.gv_fill(output.vector, ctypes.c_double(UNWRITTEN)))
        wait()

    def matches(self, read: Read) -> bool:
        return all(numpy.all(abs(read(number, at) - truth) <= slack) for number, at, truth, slack in self.truths)

    def is_stored_by(self, outputs: list[Array], wait_for_all: Callable[[], object], loop: Loop) -> bool:
        wait_for_all()
        self.reset(outputs)
        loop(1)
        wait_for_all()
        return self.matches(partial(read_from, outputs))

    def scratch(self) -> int:
        """An upper bound, since the pool grows in large steps and may have had room to spare."""
        pooled = ctypes.c_size_t()
        must(library.gv_pool_trim(0))
        self.ours.repeat(0, 1)
        wait()
        must(library.gv_device_memory(0, MEMORY_POOLED, ctypes.byref(pooled)))
        return pooled.value

    def race(self, wait_for_all: Callable[[], object], threads: int = 0) -> Race:
        """With the library entered. The length that it reports is the last input's."""
        last = self.inputs[-1]
        race = Race(wait_for_all, self.work.name, last.dtype, round(math.log2(last.size)), 0, threads=threads)
        enter_library(race, self.ours, partial(self.is_stored_by, self.outputs, wait_for_all))
        if not threads and Contender("gpuvec") in race.loops:
            race.cell["scratch"] = self.scratch()
        return race

    def native_loop(self, file: str, prefix: str, outputs: list[Array]) -> Loop:
        function = getattr(ctypes.CDLL(str(WORK / file)), f"{prefix}_{self.work.native}")
        arrays = self.inputs[self.work.updates :] + outputs
        arguments = [*(ctypes.c_void_p(x.vector.address) for x in arrays), ctypes.c_int(self.inputs[-1].size)]

        def loop(calls: int) -> None:
            for _ in range(calls):
                peer_must(function(*arguments))

        return loop

    def enter_native(self, race: Race, peers: dict[str, tuple[str, str]]) -> None:
        for who in (who for who in self.work.peers if who in peers):
            outputs = self.outputs
            if (who, self.work.native) == (CUB, "histogram"):  # it is fastest with narrow counts
                outputs = [Array("t", "i32", {"t": 256})]
                outputs[0].allocate()
            make = partial(self.native_loop, *peers[who], outputs)
            race.enter(Contender(who), make, partial(self.is_stored_by, outputs, race.wait))
