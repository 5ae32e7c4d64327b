"""A whole program in PyTorch, JAX and CuPy, called plainly and replayed from graphs."""

import contextlib
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import torch
from shapes_peers import compile_for, returning
from shapes_works import Results
from timing import Contender, Loop, Race
from torch_graphs import captured
from torch_memory import tune_without_host_copies
from whole_cell import Cell, arrays_of
from whole_libraries import Step, compile_with_torch, for_cupy, for_eager_torch, for_jax
from whole_program import COMPILED, CUPY, EAGER, JAX, Form, Program

ATOMICS = "atomics"  # the mode of peers whose sums vary from run to run. They are reported, and not judged against
Capture = Callable[[Callable[[], object]], Callable[[], object]]


def forms_for(who: str, program: Program) -> Iterator[tuple[Form, int]]:
    """With how many steps go into a call. A compiler gets each loop both step by step and unrolled."""
    for form in (form for form in program.forms if who in form.peers):
        counts = {min(form.unrolled, 1), form.unrolled} if who in (COMPILED, JAX) else {0}
        yield from ((form, count) for count in sorted(counts))


def updated(program: Program) -> dict[int, int]:
    """The place among the outputs of each input that is updated."""
    outputs = list(program.outputs)
    return {at: outputs.index(name) for at, name in enumerate(program.inputs) if name in outputs}


def compile_with_jax(program: Program, size: str, form: Form, unrolled: int) -> Any:
    import jax

    arrays, xp = arrays_of(program, size), for_jax(unrolled)
    jitted = jax.jit(lambda *inputs: form.function(xp, *inputs), donate_argnums=list(updated(program)))
    return compile_for(jitted, {name: arrays[name] for name in program.inputs})


def in_jax(cell: Cell, form: Form, unrolled: int) -> Loop:
    """It works on copies, and is given those that the program updates to reuse."""
    import jax

    cell.reset()
    step, places = compile_with_jax(cell.program, cell.size, form, unrolled), updated(cell.program).items()
    inputs = jax.block_until_ready([jax.numpy.array(jax.dlpack.from_dlpack(x)) for x in cell.inputs])

    def update() -> Any:
        results = step(*inputs)
        for at, place in places:
            inputs[at] = results[place]
        return results

    return returning(update, [], jax.block_until_ready)


def deterministic(step: Step, *inputs: Any) -> Results:
    """The public switch also changes the compiler's settings, which takes longer than a small call."""
    torch._C._set_deterministic_algorithms(True)
    try:
        return step(*inputs)
    finally:
        torch._C._set_deterministic_algorithms(False)


def captured_in_torch(run: Callable[[], object]) -> Callable[[], object]:
    """An op that waits for the card is found first, since a failed capture leaves PyTorch unfit for the other rows."""
    torch.cuda.set_sync_debug_mode("error")
    try:
        run()
    finally:
        torch.cuda.set_sync_debug_mode("default")
    return captured(run)


def captured_in_cupy(run: Callable[[], object]) -> Callable[[], object]:
    """The graph has a pool of its own, which a first run fills."""
    import cupy

    stream, pool = cupy.cuda.Stream(non_blocking=True), cupy.cuda.MemoryPool()
    torch.cuda.synchronize()
    with stream, cupy.cuda.using_allocator(pool.malloc):
        run()
        stream.synchronize()
        stream.begin_capture()
        try:
            run()
        finally:
            graph = stream.end_capture()

    def replay(_owner_of_its_memory: object = pool) -> None:
        graph.launch(stream)

    return replay


def replaying(capture: Capture, loop: Loop) -> Loop:
    results: list[Any] = []

    def run() -> None:
        results[:] = loop(1)

    replay: Any = capture(run)
    return returning(replay, [], lambda _: tuple(results))


class Peers:
    """It keeps what has been compiled for one program and size, and no arrays."""

    def __init__(self, program: Program, device: Any) -> None:
        tune_without_host_copies()
        torch.utils.deterministic.fill_uninitialized_memory = False
        self.program = program
        eager = for_eager_torch(device, torch.float32)
        self.torch_steps: list[tuple[str, Form, Step]] = []
        for who in EAGER, COMPILED:
            for form, count in forms_for(who, program):
                step = (
                    partial(form.function, eager) if who == EAGER else compile_with_torch(form.function, device, count)
                )
                self.torch_steps += [
                    (who, form, partial(deterministic, step) if form.scatter == "deterministic" else step)
                ]

    @cached_property
    def cupy_functions(self) -> dict[bool, Any]:
        return {fuses: for_cupy(fuses) for fuses in (False, True)}

    def in_cupy(self, cell: Cell, form: Form, fuses: bool) -> Loop:
        import cupy

        return returning(
            partial(form.function, self.cupy_functions[fuses]), list(map(cupy.asarray, cell.inputs)), tuple
        )

    def compile(self, cell: Cell) -> None:
        """Eager calls load their kernels too. The race reports what fails here."""
        for _, _, step in self.torch_steps:
            with contextlib.suppress(Exception):
                step(*cell.inputs)
        torch.cuda.synchronize()
        torch.cuda.empty_cache()
        for form, _ in forms_for(CUPY, self.program):
            with contextlib.suppress(Exception):
                self.in_cupy(cell, form, True)(1)
        torch.cuda.synchronize()

    def enter(self, race: Race, cell: Cell) -> None:
        def enter(who: str, mode: str, form: Form, make: Callable[[], Loop]) -> Loop | None:
            mode = ATOMICS if form.scatter == ATOMICS else mode
            contender = Contender(who, mode, sum(each[:2] == (who, mode) for each in [*race.loops, *race.failures]))
            race.enter(contender, make, cell.is_returned_by)
            return race.loops.get(contender)

        is_small = (
            cell.size == "small"
        )  # otherwise each op outlasts its launch, and only compiled loops gain by a graph
        for form, count in forms_for(JAX, self.program):
            enter(JAX, "plain", form, partial(in_jax, cell, form, count))
        for who, form, step in self.torch_steps:
            loop = enter(who, "plain", form, partial(returning, step, cell.inputs, tuple))
            if loop and (is_small or who == COMPILED):
                enter(who, "replay", form, partial(replaying, captured_in_torch, loop))
        for form, _ in forms_for(CUPY, self.program):
            loop = enter(CUPY, "plain", form, partial(self.in_cupy, cell, form, True))
            loop = loop or enter(CUPY, "plain", form, partial(self.in_cupy, cell, form, False))
            if loop and is_small and form.cupy_can_capture:
                enter(CUPY, "replay", form, partial(replaying, captured_in_cupy, loop))
        ours = race.loops.get(Contender("gpuvec"))
        if ours and any(form.scatter == ATOMICS for form in self.program.forms):
            race.loops[Contender("gpuvec", ATOMICS)] = ours
