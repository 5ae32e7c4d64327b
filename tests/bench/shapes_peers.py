"""A work with shapes in PyTorch and in JAX. Each peer returns new arrays, from its own cache of memory."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # no peer may take the whole card

from array_libraries import reducing_functions_of
from shapes_cell import Array, Cell, arrays_of
from shapes_works import NORMS, Results, Work
from timing import Contender, Loop, Race

DTYPE_NAMES = {"f32": "float32", "bf16": "bfloat16", "u8": "uint8", "i16": "int16", "i32": "int32", "bool": "bool"}


def returning(step: Callable[..., Results], inputs: list[Any], finish: Callable[[Results], Results]) -> Loop:
    def loop(calls: int) -> Results:
        for _ in range(calls):
            results = step(*inputs)
        return finish(results)

    return loop


def compile_for(jitted: Any, inputs: dict[str, Array]) -> Any:
    import jax

    return jitted.lower(*(jax.ShapeDtypeStruct(x.shape, DTYPE_NAMES[x.dtype]) for x in inputs.values())).compile()


def compile_with_jax(work: Work, dtype: str, log2: int) -> Any:
    """Like the library, it computes bf16 in f32."""
    import jax

    xp = reducing_functions_of(
        jax.numpy, rsqrt=jax.lax.rsqrt, f32=lambda x: x.astype("float32"), permuted=jax.numpy.transpose
    )

    def step(*inputs: Any) -> Results:
        return tuple(result.astype(DTYPE_NAMES[dtype]) for result in work.function(xp, *map(xp.f32, inputs)))

    return compile_for(jax.jit(step), arrays_of(work.inputs, work.lengths, dtype, log2))


class Peers:
    def __init__(self, work: Work, dtype: str, log2: int) -> None:
        import torch

        self.torch, self.work, self.dtype, self.log2 = torch, work, dtype, log2
        self.xp = xp = reducing_functions_of(
            torch, rsqrt=torch.rsqrt, f32=lambda x: x.float(), permuted=lambda x, axes: x.permute(axes).contiguous()
        )
        function, fused, narrow = work.function, work.fused, getattr(torch, DTYPE_NAMES[dtype])

        def formula(*inputs: Any) -> Results:
            return tuple(result.to(narrow) for result in function(xp, *(x.float() for x in inputs)))

        def one_op(*inputs: Any) -> Results:
            assert fused
            return fused(torch, *inputs)

        # The compiler has patterns of its own for softmax and the norms.
        is_norm = any(function is norm.function for norm in NORMS)
        self.compiled = torch.compile(one_op if is_norm else formula, dynamic=False, fullgraph=True)

    def compile_with_torch(self) -> None:
        torch, inputs = self.torch, arrays_of(self.work.inputs, self.work.lengths, self.dtype, self.log2).values()
        self.compiled(*(torch.ones(x.shape, dtype=getattr(torch, DTYPE_NAMES[x.dtype]), device="cuda") for x in inputs))

    def enter(self, race: Race, cell: Cell) -> None:
        import jax
        from torch_memory import tensor_of

        torch, work = self.torch, self.work
        inputs = [tensor_of(array.vector).view(array.shape) for array in cell.inputs.values()]

        def in_torch(step: Callable[..., Results]) -> Callable[[], Loop]:
            return partial(returning, step, inputs, tuple)

        def in_jax() -> Loop:
            torch.cuda.synchronize()
            shared = [jax.dlpack.from_dlpack(x) for x in inputs]
            return returning(compile_with_jax(work, self.dtype, self.log2), shared, jax.block_until_ready)

        def to_numpy(array: Any, window: tuple[slice, ...]) -> Any:
            return (array if torch.is_tensor(array) else torch.from_dlpack(array))[window].cpu().double().numpy()

        op_by_op = in_torch(partial(work.function, self.xp))
        makers = {
            Contender("PyTorch eager"): in_torch(partial(work.fused, torch)) if work.fused else op_by_op,
            Contender("PyTorch op by op", "interpreter"): op_by_op,
            Contender("torch.compile"): in_torch(self.compiled),
            Contender("JAX"): in_jax,
        }
        for contender, make in makers.items():
            race.enter(contender, make, partial(cell.is_returned_by, to_numpy))
