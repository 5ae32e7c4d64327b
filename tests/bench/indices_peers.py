"""A work with indices in PyTorch and in JAX. They update an array in place, and return the others anew."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy
from array_libraries import indexing_functions_of
from indices_cell import Cell, part_of
from indices_works import COMPILED, DETERMINISTIC, EAGER, JAX, Work
from shapes_cell import arrays_of
from shapes_peers import compile_for, returning
from shapes_works import Results
from timing import Contender, Loop, Race


def compile_with_jax(work: Work, log2: int) -> Any:
    import jax

    xp = indexing_functions_of(
        jax.numpy,
        add_at=lambda h, k, v: h.at[k].add(v),
        count_bytes=lambda x: jax.numpy.bincount(x.astype("int32"), length=256),
        arange=jax.numpy.arange,
        f32=lambda x: x.astype("float32"),
    )
    step = jax.jit(lambda *inputs: work.function(xp, *inputs), donate_argnums=[0] if work.updates else [])
    return compile_for(step, arrays_of(work.inputs, work.lengths, "f32", log2))


class Peers:
    def __init__(self, cell: Cell, log2: int) -> None:
        import torch
        from torch_memory import tensor_of, tune_without_host_copies

        tune_without_host_copies()
        torch.utils.deterministic.fill_uninitialized_memory = False
        self.torch, self.cell, self.log2 = torch, cell, log2
        self.inputs = [tensor_of(array.vector).view(array.shape) for array in cell.inputs]
        function, device = cell.work.function, self.inputs[0].device
        xp = indexing_functions_of(
            torch,
            add_at=lambda h, k, v: h.index_add_(0, k, v),
            count_bytes=lambda x: torch.bincount(x, minlength=256),
            arange=lambda n: torch.arange(n, device=device),
            f32=lambda x: x.float(),
        )

        def formula(*inputs: Any) -> Results:
            return function(xp, *inputs)

        self.formula, self.compiled = formula, torch.compile(formula, dynamic=False, fullgraph=True)

    def compile_with_torch(self) -> None:
        if COMPILED in self.cell.work.peers:
            self.compiled(*self.inputs)
            self.torch.cuda.synchronize()

    def deterministic(self, *inputs: Any) -> Results:
        """The public switch also changes the compiler's settings, which takes longer than a small call."""
        self.torch._C._set_deterministic_algorithms(True)
        try:
            return self.formula(*inputs)
        finally:
            self.torch._C._set_deterministic_algorithms(False)

    def reset(self) -> None:
        self.torch.cuda.synchronize()
        self.cell.reset(self.cell.outputs)

    def in_jax(self) -> Loop:
        import jax

        self.reset()
        work, inputs = self.cell.work, [jax.dlpack.from_dlpack(x) for x in self.inputs]
        step = compile_with_jax(work, self.log2)
        if not work.updates:
            return returning(step, inputs, jax.block_until_ready)
        inputs[0] = jax.block_until_ready(jax.numpy.array(inputs[0]))  # it cannot be given memory that it only borrows

        def update() -> Results:
            (inputs[0],) = results = step(*inputs)
            return tuple(results)

        return returning(update, [], jax.block_until_ready)

    def is_returned_by(self, loop: Loop) -> bool:
        self.reset()
        results = loop(1)

        def read(number: int, window: range) -> Any:
            result = results[number]
            if isinstance(result, tuple):
                return numpy.asarray(result)
            tensor = result if self.torch.is_tensor(result) else self.torch.from_dlpack(result)
            return part_of(tensor, window).cpu().numpy()

        return self.cell.matches(read)

    def enter(self, race: Race) -> None:
        def in_torch(step: Callable[..., Results]) -> Callable[[], Loop]:
            return partial(returning, step, self.inputs, tuple)

        idioms: list[Callable[..., Results]] = [self.formula]
        idioms += [partial(idiom, self.torch) for idiom in self.cell.work.idioms]
        makers = {Contender(EAGER, idiom=number): in_torch(idiom) for number, idiom in enumerate(idioms)} | {
            Contender(DETERMINISTIC): in_torch(self.deterministic),
            Contender(COMPILED): in_torch(self.compiled),
            Contender(JAX): self.in_jax,
        }
        for contender, make in makers.items():
            if contender.who in self.cell.work.peers:
                race.enter(contender, make, self.is_returned_by)
