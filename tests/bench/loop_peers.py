"""Lorenz systems in JAX and torch.compile, each with ten steps unrolled, and the solver as JAX's while_loop."""

from functools import partial
from typing import Any

import numpy
from loop_cell import Cell
from loop_works import COMPILED, JAX, Work, euler, solver_round
from shapes_peers import returning
from timing import Contender, Loop, Race

UNROLLED = 10


def names_of(work: Work) -> tuple[str, str]:
    """Of the inputs, and of the results."""
    return ("b", "x") if work.native == "cg" else ("xyz", "xyz")


def compile_with_jax(work: Work) -> Any:
    import jax

    def integrate(*state: Any) -> Any:
        return jax.lax.fori_loop(0, work.rounds, lambda _, now: euler(now), state, unroll=UNROLLED)

    def solve(b: Any) -> Any:
        return jax.lax.while_loop(
            lambda state: (state[0] < work.rounds) & (state[4] >= 1e-30),
            lambda state: (state[0] + 1, *solver_round(jax.numpy, *state[1:])),
            (0, 0 * b, b, b, (b * b).sum()),
        )[1:2]

    arrays = [jax.ShapeDtypeStruct([1 << work.log2 // 2] * 2, "float32") for _ in names_of(work)[0]]
    return jax.jit(solve if work.native == "cg" else integrate).lower(*arrays).compile()


def some_steps(*state: Any) -> Any:
    for _ in range(UNROLLED):
        state = euler(state)
    return state


class Peers:
    def __init__(self, cell: Cell) -> None:
        import torch

        self.torch, self.cell = torch, cell
        self.inputs = [cell.before[name] for name in names_of(cell.work)[0] if JAX in cell.work.peers]
        self.compiled = torch.compile(some_steps, dynamic=False, fullgraph=True)

    def compile_with_torch(self) -> None:
        if COMPILED in self.cell.work.peers:
            self.in_torch()(1)

    def in_torch(self) -> Loop:
        def integrate(*state: Any) -> Any:
            for _ in range(self.cell.work.rounds // UNROLLED):
                state = self.compiled(*state)
            return state

        return returning(integrate, [self.torch.from_numpy(x).cuda() for x in self.inputs], tuple)

    def in_jax(self) -> Loop:
        import jax

        return returning(
            compile_with_jax(self.cell.work), list(map(jax.device_put, self.inputs)), jax.block_until_ready
        )

    def is_returned_by(self, to_numpy: Any, loop: Loop) -> bool:
        return self.cell.matches(dict(zip(names_of(self.cell.work)[1], map(to_numpy, loop(1)), strict=True)))

    def enter(self, race: Race) -> None:
        if COMPILED in self.cell.work.peers:
            race.enter(Contender(COMPILED), self.in_torch, partial(self.is_returned_by, lambda x: x.cpu().numpy()))
        if JAX in self.cell.work.peers:
            race.enter(Contender(JAX), self.in_jax, partial(self.is_returned_by, numpy.asarray))
