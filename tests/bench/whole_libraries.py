"""The `xp` that a whole program's forms take, for each array library.

Beside NumPy's functions it has these:

- `real(x)` converts to the type that is computed in, and `pad(x)` puts a zero at each end of each axis.
- `fused(function, *arrays)` gives `function(xp, *arrays)`, which is elementwise, so that CuPy can make it one kernel.
- `repeat(step, rounds, state, *constants)` runs `state = step(xp, *state, *constants)` that many times.
- `normal(key, shape)` gives the next key and some draws. Only JAX has keys.
"""

from collections.abc import Callable
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

from array_libraries import indexing_functions_of
from shapes_works import Results

SHARED = ["argmin", "arctan2", "concatenate", "cos", "ones_like", "roll", "sin", "sqrt", "stack", "where", "zeros_like"]
STEPS_IN_BODY = 8  # of a loop in JAX whose steps stay apart. XLA replays a body of several kernels as a CUDA graph
Step = Callable[..., Results]


def repeat(xp: Any, step: Step, rounds: int, state: Results, *constants: Any) -> Results:
    for _ in range(rounds):
        state = step(xp, *state, *constants)
    return state


def functions_of(module: Any, **own: Any) -> SimpleNamespace:
    xp = indexing_functions_of(module, **{name: getattr(module, name) for name in SHARED})
    xp.module = module
    xp.fused = lambda function, *arrays: function(xp, *arrays)
    xp.repeat = partial(repeat, xp)
    xp.dot = lambda x, y: (x * y).sum()
    xp.new_key = lambda: None
    vars(xp).update(own)
    return xp


def for_torch(device: Any, real: Any) -> SimpleNamespace:
    import torch

    return functions_of(
        torch,
        real=lambda x: x.to(real),
        bf16=lambda x: x.bfloat16(),
        i32=lambda x: x.int(),
        arange=lambda n: torch.arange(n, device=device, dtype=torch.int32),
        pad=lambda x: torch.nn.functional.pad(x, (1, 1) * x.ndim),
        add_at=lambda h, k, v: h.index_add_(0, k, v),
        cummax=lambda x: torch.cummax(x, -1).values,
        softmax=lambda x: torch.softmax(x, -1),
        normal=lambda key, shape: (key, torch.randn(shape, device=device, dtype=real)),
        normcdf=torch.special.ndtr,
        positive_part=torch.relu,
        rsqrt=torch.rsqrt,
        sigmoid=torch.sigmoid,
    )


def for_eager_torch(device: Any, real: Any) -> SimpleNamespace:
    xp = for_torch(device, real)
    xp.dot = lambda x, y: x.view(-1).dot(y.view(-1))
    return xp


def compile_with_torch(function: Step, device: Any, unrolled: int) -> Step:
    """A loop stays in Python, and each of its rounds is a compiled call of that many steps."""
    import torch

    inner, outer = for_torch(device, torch.float32), for_torch(device, torch.float32)

    @cache
    def compiled(part: Step) -> Any:
        return torch.compile(lambda *arrays: part(inner, *arrays), dynamic=False, fullgraph=True)

    @cache
    def compiled_steps(step: Step, carried: int) -> Any:
        return compiled(lambda xp, *arrays: repeat(xp, step, unrolled, arrays[:carried], *arrays[carried:]))

    def repeat_compiled(step: Step, rounds: int, state: Results, *constants: Any) -> Results:
        steps = compiled_steps(step, len(state))
        for _ in range(rounds // unrolled):
            state = steps(*state, *constants)
        return state

    outer.repeat, outer.fused = repeat_compiled, lambda part, *arrays: compiled(part)(*arrays)
    return partial(function, outer) if unrolled else compiled(function)


def for_jax(unrolled: int) -> SimpleNamespace:
    """With `unrolled` 1, barriers keep XLA from fusing one step into the next."""
    import jax

    def normal(key: Any, shape: tuple[int, ...]) -> Results:
        key, own = jax.random.split(key)
        return key, jax.random.normal(own, shape)

    def repeat_in_jax(step: Step, rounds: int, state: Results, *constants: Any) -> Any:
        def body(_: Any, now: Results) -> Any:
            following = step(xp, *now, *constants)
            return jax.lax.optimization_barrier(following) if unrolled == 1 else following

        # A body ends with each array where it started, and so needs no copy, after a multiple of 2 or 3 steps.
        apart = 12 if rounds % 12 == 0 else STEPS_IN_BODY
        return jax.lax.fori_loop(0, rounds, body, state, unroll=min(apart, rounds) if unrolled == 1 else unrolled)

    xp = functions_of(
        jax.numpy,
        repeat=repeat_in_jax,
        real=lambda x: x.astype("float32"),
        bf16=lambda x: x.astype("bfloat16"),
        i32=lambda x: x.astype("int32"),
        arange=jax.numpy.arange,
        pad=lambda x: jax.numpy.pad(x, 1),
        add_at=lambda h, k, v: h.at[k].add(v),
        cummax=lambda x: jax.lax.cummax(x, x.ndim - 1),
        softmax=jax.nn.softmax,
        new_key=lambda: jax.random.key(jax.lax.optimization_barrier(jax.numpy.int32(7))),  # or it draws as it compiles
        normal=normal,
        normcdf=lambda x: 0.5 + 0.5 * jax.lax.erf(x * 0.5**0.5),
        positive_part=jax.nn.relu,
        rsqrt=jax.lax.rsqrt,
        sigmoid=jax.nn.sigmoid,
    )
    return xp


def for_cupy(fuses: bool) -> SimpleNamespace:
    """Its own `pad` and `stack` may copy from the host, which cannot be captured."""
    import cupy
    import cupyx.scipy.special

    def pad(x: Any) -> Any:
        padded = cupy.zeros([length + 2 for length in x.shape], x.dtype)
        padded[(slice(1, -1),) * x.ndim] = x
        return padded

    def stack(parts: Results) -> Any:
        stacked = cupy.empty((len(parts), *parts[0].shape), parts[0].dtype)
        for at, part in enumerate(parts):
            stacked[at] = part
        return stacked

    def add_at(h: Any, k: Any, v: Any) -> Any:
        cupy.add.at(h, k, v)
        return h

    @cache
    def kernel_of(function: Step) -> Any:
        return cupy.fuse(kernel_name=f"fused_{function.__name__}")(lambda *arrays: function(xp, *arrays))

    xp = functions_of(
        cupy,
        real=lambda x: x.astype("float32", copy=False),
        i32=lambda x: x.astype("int32"),
        arange=lambda n: cupy.arange(n, dtype="int32"),
        pad=pad,
        stack=stack,
        add_at=add_at,
        normal=lambda key, shape: (key, cupy.random.standard_normal(shape, dtype="float32")),
        normcdf=cupyx.scipy.special.ndtr,
        positive_part=lambda x: cupy.maximum(x, 0),
        rsqrt=cupyx.rsqrt,
        sigmoid=cupyx.scipy.special.expit,
    )
    if fuses:
        xp.fused = lambda function, *arrays: kernel_of(function)(*arrays)
    return xp
