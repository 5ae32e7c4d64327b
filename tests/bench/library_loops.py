"""The library as a contender: called from C, plainly, in its interpreter, or as a plan."""

import ctypes
import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from binding import Argument, Handle, bind, library, must
from programs import WORK
from timing import Loop

JIT_AUTO, JIT_ALWAYS, JIT_NEVER = range(3)
BODY_INTERPRETER = 4


@functools.cache
def host_loops() -> ctypes.CDLL:
    return ctypes.CDLL(str(WORK / "host_loops.so"))


def in_turn(repeat: Callable[[int, int], object], count: int) -> Loop:
    """Makes repeat(first, calls) go on through `count` sets from where it last stopped."""
    first = 0

    def loop(calls: int) -> None:
        nonlocal first
        repeat(first, calls)
        first = (first + calls) % count

    return loop


class Plan:
    def __init__(self, stream: ctypes.c_void_p, record: Callable[[], object]) -> None:
        self.handle = ctypes.c_void_p()
        must(library.gv_record_begin(stream))
        try:
            record()
        finally:
            must(library.gv_record_end(stream, ctypes.byref(self.handle)))

    def __del__(self) -> None:
        library.gv_plan_free(self.handle)


def replaying(plans: list[Plan]) -> Loop:
    handles = (ctypes.c_void_p * len(plans))(*(plan.handle for plan in plans))
    return in_turn(lambda first, calls: must(host_loops().repeat_plans(handles, len(plans), first, calls)), len(plans))


class Expression:
    """One source, with several sets of vectors that its calls take in turn."""

    def __init__(self, source: str, sets: Sequence[Mapping[str, Handle]]) -> None:
        self.source, self.sets, self.width = source.encode(), sets, len(sets[0])
        bound = [bind(name, vector) for vectors in sets for name, vector in vectors.items()]
        self.arguments: Any = (Argument * len(bound))(*bound)

    def prepare(self) -> None:
        must(library.gv_prepare(self.source, self.arguments, ctypes.c_size_t(self.width)))

    def repeat(self, first: int, calls: int) -> None:
        must(host_loops().repeat_eval(self.source, self.arguments, self.width, len(self.sets), first, calls))

    def repeat_under(self, jit_mode: int, first: int, calls: int) -> None:
        must(library.gv_set_jit(jit_mode))
        try:
            self.repeat(first, calls)
        finally:
            must(library.gv_set_jit(JIT_AUTO))

    def compiled(self) -> Loop:
        self.prepare()
        self.repeat(0, 1)
        if library.gv_last_bodies() & BODY_INTERPRETER:
            raise RuntimeError("gv_prepare left it to the interpreter")
        return in_turn(self.repeat, len(self.sets))

    def interpreted(self) -> Loop | None:
        """None where a built-in kernel does the work, since that would time the same kernel twice."""
        self.repeat_under(JIT_NEVER, 0, 1)
        if not library.gv_last_bodies() & BODY_INTERPRETER:
            return None
        return in_turn(functools.partial(self.repeat_under, JIT_NEVER), len(self.sets))

    def replayed(self, stream: ctypes.c_void_p) -> Loop:
        self.prepare()
        return replaying([Plan(stream, functools.partial(self.repeat, at, 1)) for at in range(len(self.sets))])
