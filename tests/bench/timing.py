"""Times several ways of doing one piece of work, and prints them as one line of JSON. race.c does the same in C."""

import json
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

Loop = Callable[[int], Any]  # makes that many calls
BeforeTurn = Callable[[Loop, float], object]  # takes the loop, and about how long a call takes, or 0
Result = TypeVar("Result")

ROUND_SECONDS, MAX_ROUND_SECONDS = 0.002, 0.016
ROUND_OVER_WAIT = 30
SLOWEST_IDIOM = 1.5  # an idiom this many times as slow as a peer's best, in a first trial, is timed no further


class Contender(NamedTuple):
    who: str
    mode: str = "plain"  # or replay, interpreter, compiling
    idiom: int = 0  # a peer may have several ways, and the fastest counts


class Pace(NamedTuple):
    seconds: float  # about what a call takes
    calls: int  # in each round


def pace_of(once: float, each: float, calls: int) -> Pace:
    """From the time of one call and its wait, and the time for each of several calls that share one wait.

    A round is longer where the wait is slow, as JAX's is, so that the wait adds little to the time of a call.
    """
    wait = max(0, (once - each) * calls / (calls - 1))
    seconds = max(min(once, each) - wait / calls, min(once, each) / 2)
    return Pace(seconds, 4 + int(min(max(ROUND_SECONDS, ROUND_OVER_WAIT * wait), MAX_ROUND_SECONDS) / seconds))


def looped(run: Callable[[], object]) -> Loop:
    def loop(calls: int) -> None:
        for _ in range(calls):
            run()

    return loop


def time_loop(loop: Loop, wait: Callable[[], object], calls: int) -> float:
    wait()
    start = time.perf_counter()
    loop(calls)
    wait()
    return (time.perf_counter() - start) / calls


def turn_order(round_number: int, count: int) -> list[int]:
    """A Williams design: each contender takes every place, and follows every other, equally often."""
    order = [(round_number + ((place + 1) // 2 if place % 2 else -(place // 2))) % count for place in range(count)]
    return order[::-1] if count % 2 and round_number % 2 else order


class Race:
    """A contender that fails is printed with the reason, and the others go on."""

    def __init__(
        self,
        wait: Callable[[], object],
        work: str,
        dtype: str,
        log2: int,
        moved: int,
        buffers: str = "reused",
        threads: int = 0,
    ) -> None:
        self.wait = wait
        self.cell = {"work": work, "dtype": dtype, "log2": log2, "buffers": buffers, "threads": threads, "bytes": moved}
        self.loops: dict[Contender, Loop] = {}
        self.seconds: dict[Contender, float] = {}
        self.failures: dict[Contender, str] = {}

    def attempt(self, contender: Contender, action: Callable[[], Result]) -> Result | None:
        try:
            return action()
        except Exception as error:
            first_line = str(error).strip().partition("\n")[0]
            self.failures[contender] = f"{type(error).__name__}: {first_line}"[:200]
            self.loops.pop(contender, None)
            return None

    def enter(self, contender: Contender, make: Callable[[], Loop | None], is_right: Callable[[Loop], bool]) -> None:
        """`make` gives None where the contender has no way to do the work."""
        loop = self.attempt(contender, make)
        if loop and self.attempt(contender, partial(is_right, loop)):
            self.loops[contender] = loop
        elif loop:
            self.failures.setdefault(contender, "it gave a wrong answer")

    def estimate(self, loop: Loop, before_turn: BeforeTurn) -> Pace:
        before_turn(loop, 0)
        once = time_loop(loop, self.wait, 1)
        if once < 10 * ROUND_SECONDS:  # one stalled call would make every round too short
            once = min(once, time_loop(loop, self.wait, 1))
        if once > 2 * ROUND_SECONDS:
            return Pace(once, 1)
        return pace_of(once, time_loop(loop, self.wait, calls := 20 if once < ROUND_SECONDS / 4 else 4), calls)

    def take_turn(self, loop: Loop, pace: Pace, before_turn: BeforeTurn) -> float:
        """It warms up first, since the last contender leaves its code and data in the caches."""
        before_turn(loop, pace.seconds)
        if pace.calls > 1:
            time_loop(loop, self.wait, pace.calls // 4)
        return time_loop(loop, self.wait, pace.calls)

    def run(self, rounds: int, before_turn: BeforeTurn = lambda loop, once: None) -> None:
        """Prints each contender's median time."""
        estimates = {}
        for contender, loop in list(self.loops.items()):
            if pace := self.attempt(contender, partial(self.estimate, loop, before_turn)):
                estimates[contender] = pace
        times: dict[Contender, list[float]] = {
            contender: []
            for contender, pace in estimates.items()
            if all(
                pace.seconds < SLOWEST_IDIOM * best.seconds
                for other, best in estimates.items()
                if other[:2] == contender[:2]
            )
        }
        contenders = list(times)
        for round_number in range(rounds):
            for contender in (contenders[at] for at in turn_order(round_number, len(contenders))):
                if contender in self.loops:
                    turn = partial(self.take_turn, self.loops[contender], estimates[contender], before_turn)
                    if seconds := self.attempt(contender, turn):
                        times[contender].append(seconds)
        self.seconds |= {who: statistics.median(each) for who, each in times.items() if who in self.loops}
        self.report()

    def report(self) -> None:
        outcomes: dict[str, dict[str, float | str]] = {}
        for (who, mode, _), seconds in sorted(self.seconds.items(), key=lambda item: item[1]):
            outcomes.setdefault(mode, {}).setdefault(who, float(f"{seconds:.5g}"))
        for (who, mode, idiom), why in self.failures.items():
            some = outcomes.setdefault(mode, {})
            some[f"{who}, idiom {idiom}" if who in some else who] = why
        print(json.dumps(self.cell | {"outcomes": outcomes}), flush=True)
