"""Runs random programs with shapes and indices as a call for each statement.

A fusing stream and a plan must give the bits that an ordinary stream gives. Temporaries become new vectors, which are
freed before the calls run.
"""

import argparse
import os
import random
import sys
import warnings
from collections import Counter
from contextlib import ExitStack
from ctypes import byref, c_double, c_int64, c_size_t, c_void_p
from dataclasses import replace
from typing import Any

import numpy as np
from against_numpy import Failure, current_seed, difference, in_a_child, kinds_for, same_bits
from cases import Case, Outcome, names_in
from library import CODES, KINDS, Argument, Library, logged
from oracle import expected
from statements import Program, any_binding
from values import Unsuitable

NAMED_OPS = ["negative", "abs", "copy"]


class Calls:
    def __init__(self, library: Library, case: Case, stream: c_void_p, held: ExitStack) -> None:
        self.library, self.case, self.stream, self.held = library, case, stream, held
        self.placed = {name: library.place(x, x.storage(name), stream, held) for name, x in case.vectors.items()}
        self.views = {name: view for name, (_, view) in self.placed.items()}
        self.views |= {alias: self.views[name] for alias, name in case.aliases.items()}
        self.results: list[float] = []

    def call(self, statement: str) -> bool:
        """Whether it was accepted. A bad index may be reported at any time."""
        gv, result = self.library.gv, c_double()
        target, _, op = statement.partition(" <- ")
        if op:
            return target in self.views and getattr(gv, f"gv_{op}")(self.views[target], self.views[target]) == 0
        names, new = {name: name.encode() for name in sorted(names_in(statement))}, {}
        arguments: list[Any] = []
        for name, text in names.items():
            if name in self.views:
                arguments.append(gv.gv_arg_vec(text, self.views[name]))
            elif name in self.case.scalars:
                arguments.append(gv.gv_arg_int(text, c_int64(self.case.scalars[name])))
            elif name.startswith("host"):
                arguments.append(gv.gv_arg_out(text, CODES.index("f64"), byref(result)))
            elif statement.startswith(f"{name} = "):
                new[name] = self.library.handle(self.held)
                arguments.append(gv.gv_arg_new(text, byref(new[name])))
        arguments += [] if names.keys() & self.views else [gv.gv_arg_range(self.stream, c_size_t(1))]
        status = gv.gv_eval(statement.encode(), (Argument * len(arguments))(*arguments), c_size_t(len(arguments)))
        self.views |= {name: vec for name, vec in new.items() if vec}
        self.results.append(result.value)
        return gv.gv_status_name(status) in (b"GV_OK", b"GV_ERR_INDEX")

    def free_temporaries(self) -> None:
        for name in [name for name in self.views if name.startswith("t")]:
            self.library.gv.gv_vec_free(vec := self.views.pop(name))
            vec.value = None

    def outcome(self) -> Outcome:
        self.library.gv.gv_sync(self.stream)
        arrays = {name: self.library.download(whole) for name, (whole, _) in self.placed.items()}
        arrays |= {name: self.library.download(vec) for name, vec in self.views.items() if name.startswith("new")}
        return Outcome("GV_OK", arrays | {"results": np.array(self.results)})


def run(library: Library, case: Case, statements: list[str], kind: str, way: str, counts: Counter[str]) -> Outcome:
    """Leaves in `statements` those that were accepted."""
    gv, (device, mode), plan = library.gv, KINDS[kind], c_void_p()
    stream, calls, launches = library.streams[device], c_size_t(), c_size_t()
    gv.gv_set_jit(mode)
    gv.gv_stream_set_fusion(stream, way == "fusing")
    with ExitStack() as held:
        state = Calls(library, case, stream, held)
        if way == "plan":
            library.must(gv.gv_record_begin(stream))
        accepted = []
        for statement in statements:
            if state.call(statement):
                accepted.append(statement)
                counts["latest launches"] += gv.gv_last_launches()
        statements[:] = accepted
        state.free_temporaries()
        if way == "plan":
            library.must(
                gv.gv_record_end(stream, byref(plan)) or gv.gv_plan_counts(plan, byref(calls), byref(launches))
            )
            counts["planned launches"] += launches.value
            gv.gv_plan_run(plan)
            gv.gv_plan_free(plan)
        return state.outcome()


def check(library: Library, case: Case, statements: list[str], kind: str, counts: Counter[str]) -> Failure | None:
    run(library, case, statements, "cpu", "ordinary", counts)
    counts["latest launches"] = 0
    want = run(library, case, statements, "interpreter" if kind == "generated" else kind, "ordinary", counts)
    can_be_planned = not any("host" in each for each in statements)
    counts["unfused launches"] += counts["latest launches"] * can_be_planned
    for way in ["fusing", "fusing", *["plan"] * can_be_planned]:  # a stream fuses short calls when it meets them again
        got = run(library, case, list(statements), kind, way, counts)
        if failure := Failure("gave a warning", logged[0]) if logged else difference(got, want, same_bits):
            return Failure(f"{kind} {way} {failure.kind}", "\n".join([failure.details, *statements, str(case.vectors)]))
    return None


def check_programs(path: str, seeds: range, compiled: int) -> Failure | None:
    library, counts = Library(path), Counter[str]()
    for current_seed.value in seeds:
        program = Program(rng := random.Random(current_seed.value))
        if len(program.source) > 3000 or not (case := any_binding(rng, program, may_be_bad=False)):
            continue
        try:
            expected(case)
        except Unsuitable:  # its values may be huge
            continue
        case.vectors = {name: replace(vector, is_on_host=False) for name, vector in case.vectors.items()}
        statements = program.statements + rng.choices(program.statements, k=rng.randint(0, 4))
        for name in rng.choices(sorted(names_in(program.source) & program.readable.keys()) or [""], k=3):
            statements.insert(rng.randint(0, len(statements)), f"{name} <- {rng.choice(NAMED_OPS)}")
        for kind in kinds_for(library, current_seed.value < seeds.start + compiled):
            if failure := check(library, case, statements, kind, counts):
                return failure
            counts["sequences"] += 1
    print(f"{counts['sequences']} sequences gave the same bits when fused, on:", end=" ")
    print(", ".join(kinds_for(library, compiled > 0)), flush=True)
    if len(library.streams) == 1 and "gpu" in os.environ.get("GV_DEVICE", "").lower():
        sys.exit("there is no GPU")
    if len(seeds) >= 100 and not 0 < counts["planned launches"] < 0.9 * counts["unfused launches"]:
        sys.exit(f"too little was fused: {counts}")
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="libgpuvec.so, or the tests' libgpuvec-emulated.so")
    parser.add_argument("--seed", type=int, default=int(os.environ.get("GV_TEST_SEED", "20261231")))
    parser.add_argument("--programs", type=int, default=500, help="each has the next seed")
    parser.add_argument("--compiled", type=int, default=10, help="how many of them also run as generated kernels")
    options = parser.parse_args()
    warnings.simplefilter("ignore", RuntimeWarning)
    seeds = range(options.seed, options.seed + options.programs)
    if failure := in_a_child(check_programs, options.library, seeds, options.compiled):
        print(f"FAILED: --seed {current_seed.value} --programs 1", *failure, sep="\n")
    return failure is not None


if __name__ == "__main__":
    sys.exit(main())
