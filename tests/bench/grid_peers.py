"""A row's work in each Python library."""

import functools
import itertools
import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # no peer may take the whole card

import cupy
import cupyx.scipy.special
import jax
import torch
from array_libraries import functions_of
from grid_arrays import Arrays
from grid_works import Work, lengths_of, updated, views_of
from timing import Contender, Loop, looped
from torch_graphs import captured, with_reduced_overhead
from torch_memory import tune_without_host_copies

jax.config.update("jax_enable_x64", True)
torch._dynamo.config.recompile_limit = 64
tune_without_host_copies()

Step = Callable[..., Any]
JAX_DTYPES = {"f32": "float32", "f64": "float64", "bf16": "bfloat16"}


def storing(work: Work, xp: Any, store: Callable[[Any, Any], object]) -> Step:
    """The work as a function of its inputs and its other outputs. A compiler fuses the stores into its kernel."""
    names = list(dict.fromkeys([*work.inputs, *work.outputs]))
    count, targets, function = len(work.inputs), [names.index(name) for name in work.outputs], work.function

    def step(*arrays: Any) -> None:
        for at, result in zip(targets, function(xp, *arrays[:count]), strict=True):
            store(arrays[at], result)

    return step


def cycling(step: Step, sets: list[list[Any]]) -> Loop:
    turns = itertools.cycle(sets)

    def loop(calls: int) -> Any:
        for arrays in itertools.islice(turns, calls):
            results = step(*arrays)
        return results

    return loop


class Peers:
    """It keeps what has been compiled for one work."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self.torch = functions_of(torch, torch.erf, late_step=torch.full((), 1e9, device="cuda"))
        self.torch_step = storing(work, self.torch, lambda out, result: out.copy_(result))
        self.torch_compiled = torch.compile(self.torch_step, dynamic=False, fullgraph=True)
        gap = cupy.fuse(kernel_name="gap")(lambda x, top: cupy.exp(x - top))
        xp = functions_of(cupy, cupyx.scipy.special.erf, exp_of_gap=gap)
        fused = cupy.fuse(kernel_name=work.name)(storing(work, xp, lambda out, result: out.__setitem__(..., result)))
        self.cupy_step = partial(work.cupy, xp) if work.cupy else fused
        jax_xp = functions_of(jax.numpy, jax.lax.erf)
        self.jitted = jax.jit(lambda *arrays: work.function(jax_xp, *arrays), donate_argnums=updated(work))
        self.jax_step = functools.cache(self.compile_jax)

    def compile_jax(self, dtype: str, n: int) -> Any:
        shapes = (jax.ShapeDtypeStruct((length,), JAX_DTYPES[dtype]) for length in lengths_of(self.work, n))
        return self.jitted.lower(*shapes).compile()

    def eager_arguments(self, arrays: Arrays) -> list[Any]:
        """Views are made beforehand, as ours are. PyTorch has no negative steps, so its idiom flips."""
        views = zip(arrays.inputs, views_of(self.work), strict=True)
        return [*(x[first :: abs(step)] for x, (first, step) in views), *arrays.outs]

    def eager(self, number: int, sets: list[Arrays]) -> Loop:
        return cycling(partial(self.work.torch[number], self.torch), list(map(self.eager_arguments, sets)))

    def eager_without_out(self, step: Step, sets: list[Arrays]) -> Loop:
        return cycling(step, [arrays.inputs for arrays in sets])

    def compiled(self, sets: list[Arrays]) -> Loop:
        return cycling(self.torch_compiled, [arrays.inputs + arrays.outs for arrays in sets])

    def with_cupy(self, sets: list[Arrays]) -> Loop:
        def arguments(arrays: Arrays) -> list[Any]:
            views = zip(arrays.inputs, views_of(self.work), strict=True)
            return [*(cupy.asarray(x)[first:][::step] for x, (first, step) in views), *map(cupy.asarray, arrays.outs)]

        return cycling(self.cupy_step, list(map(arguments, sets)))

    def with_jax(self, step: Step, sets: list[Arrays]) -> Loop:
        """JAX has no out=. It works on copies, and is given the inputs that the work updates to reuse."""
        torch.cuda.synchronize()
        copies = [[jax.numpy.array(jax.dlpack.from_dlpack(x)) for x in arrays.inputs] for arrays in sets]
        turns, donated = itertools.cycle(jax.block_until_ready(copies)), updated(self.work)

        def loop(calls: int) -> Any:
            for arrays in itertools.islice(turns, calls):
                results = step(*arrays)
                for at, result in zip(donated, results, strict=False) if donated else ():
                    arrays[at] = result
            return jax.block_until_ready(results)  # it queues its work from a thread of its own

        return loop

    def plain(self, sets: list[Arrays]) -> Iterator[tuple[Contender, Callable[[], Loop]]]:
        """JAX is first, so that it copies the inputs before another contender updates them."""
        yield Contender("JAX"), lambda: self.with_jax(self.jax_step(sets[0].dtype, sets[0].n), sets)
        for number in range(len(self.work.torch)):
            yield Contender("PyTorch eager", idiom=number), partial(self.eager, number, sets)
        if self.work.torch_without_out:
            step = partial(self.work.torch_without_out, self.torch)
            yield Contender("PyTorch eager", idiom=len(self.work.torch)), partial(self.eager_without_out, step, sets)
        yield Contender("torch.compile"), partial(self.compiled, sets)
        if sets[0].dtype != "bf16":
            yield Contender("CuPy"), partial(self.with_cupy, sets)

    def replayed(self, arrays: Arrays) -> Iterator[tuple[Contender, Callable[[], Loop]]]:
        def replay(make: Callable[[], Loop]) -> Loop:
            return looped(captured(partial(make(), 1)))

        for number in range(len(self.work.torch)):
            yield Contender("PyTorch eager", "replay", number), partial(replay, partial(self.eager, number, [arrays]))
        yield Contender("torch.compile", "replay"), partial(replay, partial(self.compiled, [arrays]))
        tensors = arrays.inputs + arrays.outs
        yield Contender("reduce-overhead", "replay"), lambda: looped(with_reduced_overhead(self.torch_step, tensors))
