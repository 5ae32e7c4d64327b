"""One whole program at one size: its arrays, the check of an answer, and the library's contenders."""

import math
from functools import cache, cached_property, partial
from typing import Any

import torch
from binding import library, must, new_stream
from loop_cell import expression
from shapes_cell import Array
from shapes_works import Results
from timing import Contender, Loop, Race
from torch_memory import tensor_of
from whole_libraries import for_eager_torch
from whole_program import Program

stream_for_plans = cache(new_stream)


def arrays_of(program: Program, size: str) -> dict[str, Array]:
    descriptions = program.inputs | program.outputs
    return {
        name: Array(description, program.dtype, program.lengths(size)) for name, description in descriptions.items()
    }


def widened(x: Any) -> Any:
    return x.double() if x.is_floating_point() else x


class Cell:
    def __init__(self, program: Program, size: str) -> None:
        self.program, self.size, self.arrays = program, size, arrays_of(program, size)
        self.stream = stream_for_plans()
        for array in self.arrays.values():
            array.allocate(self.stream)
        self.tensors = {name: tensor_of(array.vector).view(array.shape) for name, array in self.arrays.items()}
        self.inputs = [self.tensors[name] for name in program.inputs]
        self.ours = expression(program.source, {name: array.view for name, array in self.arrays.items()})
        for seed, name in enumerate(program.inputs, 100):
            formula = program.values.get(name, f"normalf({seed})")
            expression(f"{name} = {formula}", {name: self.arrays[name].view}).repeat(0, 1)
        must(library.gv_sync(self.stream))
        self.pristine = [x.clone() for x in self.inputs]

    def reset(self) -> None:
        torch.cuda.synchronize()
        for name in self.program.outputs:
            self.tensors[name].fill_(math.nan)
        for x, values in zip(self.inputs, self.pristine, strict=True):
            x.copy_(values)
        torch.cuda.synchronize()

    @cached_property
    def truths(self) -> list[tuple[Any, float]]:
        """Each output as PyTorch computes it in f64, with its root mean square."""
        xp = for_eager_torch(self.inputs[0].device, torch.float64)
        results = [x.float() for x in self.program.forms[0].function(xp, *map(widened, self.pristine))]
        return [(x, x.double().square().mean().sqrt().item()) for x in results]

    def matches(self, results: Results) -> bool:
        torch.cuda.synchronize()
        tensors, tolerance = (
            [x if torch.is_tensor(x) else torch.from_dlpack(x) for x in results],
            self.program.tolerance,
        )
        return all(
            x.shape == truth.shape and torch.allclose(x.float(), truth, tolerance, tolerance * scale)
            for x, (truth, scale) in zip(tensors, self.truths, strict=True)
        )

    def is_returned_by(self, loop: Loop) -> bool:
        self.reset()
        return self.matches(loop(1))

    def is_stored_by(self, loop: Loop) -> bool:
        self.reset()
        loop(1)
        must(library.gv_sync(self.stream))
        return self.matches(tuple(self.tensors[name] for name in self.program.outputs))

    def race(self, bytes_per_second: float) -> Race:
        """With the library entered. The fewest bytes are those of each input once and each output once."""
        program = self.program
        fewest = sum(self.arrays[name].vector.bytes for name in [*program.inputs, *program.outputs])
        log2 = round(math.log2(max(array.size for array in self.arrays.values())))
        race = Race(torch.cuda.synchronize, program.name, program.dtype, log2, fewest)
        race.seconds[Contender("gpuvec", "floor")] = fewest / bytes_per_second
        race.enter(plain := Contender("gpuvec"), self.ours.compiled, self.is_stored_by)
        if plain not in race.loops:
            race.enter(Contender("gpuvec", "interpreter"), self.ours.interpreted, self.is_stored_by)
            return race
        race.cell["launches"] = library.gv_last_launches()
        race.enter(Contender("gpuvec", "replay"), partial(self.ours.replayed, self.stream), self.is_stored_by)
        return race
