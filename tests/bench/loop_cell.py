"""One work with loops: its arrays, the check of an answer, and the contenders that need only NumPy."""

import ctypes
import re
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

import numpy
from binding import Handle, Vector, library, must, new_stream, peer_must
from library_loops import Expression, Plan, replaying
from loop_works import C_LOOP, CALLS, CUBLAS, HAND_WRITTEN, WITH_FMA, Arrays, Work
from programs import WORK
from shapes_cell import download
from timing import Contender, Loop, Race, looped

# Each native peer's file. Those of the solver and of Jacobi's steps replay a graph.
FILES = {
    HAND_WRITTEN: "loop_kernels.so",
    CUBLAS: "loop_kernels.so",
    WITH_FMA: "loop_kernels_fma.so",
    C_LOOP: "loop_plain.so",
}
# The solver as three calls a round on flat vectors. A column of zeros lies between rows, and a row at each end.
SOLVER_START = "inside = index(x) % side < side - 1; r = inside ? b : 0; p = r; x = 0; rr = sum(r * r)"
SOLVER_ROUND = [
    "q = inside ? 4*p - left - right - up - down : 0; pq = sum(p * q)",
    "r -= rr / pq * q; next = sum(r * r)",
    "x += rr / pq * p; p = r + next / rr * p",
]


@cache
def native(who: str) -> ctypes.CDLL:
    return ctypes.CDLL(str(WORK / FILES[who]))


def words_in(source: str) -> set[str]:
    return set(re.findall(r"[a-z]\w*", source))


def expression(source: str, vectors: Mapping[str, Handle], **numbers: int) -> Expression:
    """Of the vectors that it names. The numbers are written out."""
    source = re.sub(r"[a-z]\w*", lambda word: str(numbers.get(word[0], word[0])), source)
    return Expression(source, [{name: vector for name, vector in vectors.items() if name in words_in(source)}])


class Cell:
    def __init__(self, work: Work, is_cpu: bool) -> None:
        self.work, self.side = work, 1 << work.log2 // 2
        self.stream = None if is_cpu else new_stream()
        names = sorted(words_in(work.start) & {"b", "ci", "count", "cr", "payoff", "u", "v", "x", "y", "z"})
        self.vectors = {name: self.new_vector("i32" if name == "count" else "f32") for name in names}
        self.views = {name: vector.reshaped([self.side] * 2) for name, vector in self.vectors.items()}
        self.ours = [expression(source, self.views, rounds=work.rounds) for source in work.sources]
        self.reset()
        self.before = self.read()

    def new_vector(self, dtype: str, extra: int = 0) -> Vector:
        return Vector(dtype, self.side**2 + extra, self.stream)

    def wait(self) -> None:
        if self.stream:
            peer_must(native(HAND_WRITTEN).wait_for_gpu())

    def reset(self) -> None:
        self.wait()
        expression(self.work.start, self.views).repeat(0, 1)
        self.wait()

    def read(self) -> Arrays:
        self.wait()
        return {name: download(vector, vector.dtype, [self.side] * 2) for name, vector in self.vectors.items()}

    def matches(self, after: Arrays) -> bool:
        return self.work.is_right(numpy, self.before, after, self.work.rounds)

    def is_stored_by(self, loop: Loop) -> bool:
        self.reset()
        loop(1)
        return self.matches(self.read())

    def prepare(self) -> None:
        for each in self.ours:
            each.prepare()

    def plan_of(self, calls: list[Expression]) -> Loop:
        assert self.stream
        for call in calls:
            call.prepare()

        def record() -> None:
            for call in calls:
                call.repeat(0, 1)

        return replaying([Plan(self.stream, record)])

    def plan_of_steps(self) -> Loop:
        """Every other step takes the arrays in another shape, so that the plan does not fuse them."""
        first, step, last = self.work.steps
        arrays = self.vectors | {name: self.new_vector("f32") for name in words_in(first) - self.vectors.keys()}
        square = {name: vector.reshaped([self.side] * 2) for name, vector in arrays.items()}
        numbered = [(first, 0), *((step, k) for k in range(self.work.rounds)), (last, 0)]
        return self.plan_of([expression(source, square if k % 2 else arrays, k=k) for source, k in numbered if source])

    def plan_of_solver(self) -> Loop:
        side, n, padded = self.side, self.side**2, self.new_vector("f32", 2 * self.side)
        must(library.gv_fill(padded, ctypes.c_double(0)))
        starts = {"p": side, "left": side - 1, "right": side + 1, "up": 0, "down": 2 * side}
        vectors: dict[str, Handle] = {name: padded.slice(start, n, 1) for name, start in starts.items()}
        vectors |= self.vectors | {
            "inside": self.new_vector("bool"),
            "r": self.new_vector("f32"),
            "q": self.new_vector("f32"),
        }
        vectors |= {name: Vector("f32", 1, self.stream) for name in ("rr", "next", "pq")}
        calls = [expression(SOLVER_START, vectors, side=side)]
        for _ in range(self.work.rounds):
            calls += [expression(source, vectors) for source in SOLVER_ROUND]
            vectors = vectors | {"rr": vectors["next"], "next": vectors["rr"]}
        return self.plan_of(calls)

    def native_loop(self, who: str) -> Loop:
        function = getattr(native(who), self.work.native)
        arguments: list[Any] = [ctypes.c_void_p(vector.address) for vector in self.vectors.values()]
        return looped(lambda: peer_must(function(*arguments, self.side, self.work.rounds)))

    def race(self) -> Race:
        work = self.work
        race = Race(self.wait, work.name, "f32", work.log2, 0, threads=0 if self.stream else 1)
        is_replayed = work.native in ("cg", "jacobi")
        makers: dict[Contender, Callable[[], Loop | None]] = {}
        for idiom, ours in enumerate(self.ours):
            makers[Contender("gpuvec", "plain", idiom)] = ours.compiled
            makers[Contender("gpuvec", "interpreter", idiom)] = ours.interpreted
            if is_replayed:
                makers[Contender("gpuvec", "replay", idiom)] = partial(self.plan_of, [ours])
        for who in FILES.keys() & work.peers:
            makers[Contender(who, "replay" if is_replayed else "plain")] = partial(self.native_loop, who)
        if work.steps:
            makers[Contender(CALLS, "interpreter")] = self.plan_of_steps
        if CALLS in work.peers:
            makers[Contender(CALLS, "replay")] = self.plan_of_solver
        for contender, make in makers.items():
            race.enter(contender, make, self.is_stored_by)
        return race
