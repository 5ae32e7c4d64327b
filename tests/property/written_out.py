"""Runs random programs with loops and functions.

Each backend and kernel kind must give the bits of the program written out: its statements, which the CPU runs one at a
time, round after round. Where each element has its own loop, those that have left keep their values.
"""

import argparse
import os
import random
import sys
from contextlib import ExitStack
from ctypes import byref, c_int64, c_size_t
from dataclasses import replace
from typing import Any

import numpy as np
from against_numpy import Failure, current_seed, difference, in_a_child, kinds_for, same_bits
from cases import Case, Outcome, Vector, names_in, packed
from library import CPU, Argument, Library
from loop_programs import Assignment, Break, Call, Loop, Program, Statement


class WrittenOut:
    def __init__(self, library: Library, case: Case) -> None:
        self.library, self.scalars = library, dict(case.scalars)
        self.vectors = {name: (vector, vector.storage(name)) for name, vector in case.vectors.items()}

    def view(self, name: str) -> Any:
        vector, storage = self.vectors[name]
        return vector.view(storage)

    def add(self, name: str, dtype: str, shape: tuple[int, ...]) -> None:
        vector = packed(dtype, list(shape))
        self.vectors[name] = vector, vector.storage(name)

    def evaluate(self, source: str) -> Any:
        """Gives what it assigns to `new`. Elements that have left a loop may have bad indices."""
        library, gv, stream = self.library, self.library.gv, self.library.streams[CPU]
        with ExitStack() as held:
            names, new, arguments = {name: name.encode() for name in names_in(source)}, library.handle(held), []
            for name in names.keys() & self.vectors.keys():
                vector, storage = self.vectors[name]
                view = library.place(replace(vector, is_on_host=True), storage, stream, held)[1]
                arguments.append(gv.gv_arg_vec(names[name], view))
            arguments = arguments or [gv.gv_arg_range(stream, c_size_t(1))]
            arguments += [gv.gv_arg_int(names[x], c_int64(self.scalars[x])) for x in names.keys() & self.scalars.keys()]
            arguments += [gv.gv_arg_new(names["new"], byref(new))] if "new" in names else []
            status = gv.gv_eval(source.encode(), (Argument * len(arguments))(*arguments), c_size_t(len(arguments)))
            library.must(status if gv.gv_status_name(status) != b"GV_ERR_INDEX" else 0)
            return library.download(new) if new else None

    def assign(self, statement: Assignment, active: Any) -> None:
        for name in statement.names:
            if name.text not in self.vectors:
                self.add(name.text, name.dtype, name.shape)
        before = {name.text: self.view(name.text).copy() for name in statement.names}
        if before:
            self.evaluate(statement.written_out)
        for text, old in before.items():
            np.copyto(self.view(text), old, where=~active if active.ndim else False)

    def loop(self, loop: Loop, active: Any) -> None:
        bounds = [self.evaluate(f"new = i64({bound})") for bound in loop.bounds]
        counter, stop, step = [np.int64(0), *bounds, 1] if len(bounds) == 1 else [*bounds, 1][:3]
        while (active := active & np.where(step > 0, counter < stop, counter > stop)).any():
            if np.ndim(counter):
                self.add(loop.counter, "i64", np.shape(counter))
                self.view(loop.counter)[...] = counter
            else:
                self.scalars[loop.counter] = int(counter)
            active, counter = self.run(loop.body, active), counter + step

    def run(self, statements: list[Statement], active: Any) -> Any:
        """Gives the elements that reach the end."""
        for statement in statements:
            if not active.any():
                break
            if isinstance(statement, Break):
                active = active & ~self.evaluate(f"new = {statement.condition}")
            elif isinstance(statement, Call):
                self.run(statement.written_out, active)
            elif isinstance(statement, Loop):
                self.loop(statement, active)
            else:
                self.assign(statement, active)
        return active


def expected(library: Library, program: Program, case: Case) -> Outcome:
    state = WrittenOut(library, case)
    state.run(program.statements, np.True_)
    arrays = {name: state.vectors[name][1] for name in case.vectors}
    return Outcome("GV_OK", arrays | {f"new{i}": state.view(x.text) for i, x in enumerate(program.temporaries)})


def can_be_planned(vectors: dict[str, Vector]) -> bool:
    return not any(vector.is_on_host for vector in vectors.values())


def check_programs(path: str, seeds: range, compiled: int) -> Failure | None:
    library = Library(path)
    for current_seed.value in seeds:
        program = Program(rng := random.Random(current_seed.value))
        is_planned = can_be_planned(program.vectors) and rng.random() < 0.2
        case = Case(program.source, program.vectors, program.scalars, is_planned=is_planned)
        library.set_progress(False)
        want = expected(library, program, case)
        library.set_progress(rng.random() < 0.5)  # then the CPU too splits long loops
        for kind in kinds_for(library, current_seed.value < seeds.start + compiled):
            got = library.run(case, kind)
            failure = Failure(got.status, got.message) if got.status != "GV_OK" else difference(got, want, same_bits)
            if failure:
                return Failure(f"{kind} {failure.kind}", f"{failure.details}\n{case.vectors} {case.scalars}")
    print(f"{len(seeds)} programs gave the bits of their loops written out, on:", end=" ")
    print(", ".join(kinds_for(library, compiled > 0)), flush=True)
    if len(library.streams) == 1 and "gpu" in os.environ.get("GV_DEVICE", "").lower():
        sys.exit("there is no GPU")
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="libgpuvec.so, or the tests' libgpuvec-emulated.so")
    parser.add_argument("--seed", type=int, default=int(os.environ.get("GV_TEST_SEED", "20261231")))
    parser.add_argument("--programs", type=int, default=500, help="each has the next seed")
    parser.add_argument("--compiled", type=int, default=20, help="how many of them also run as generated kernels")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.programs)
    if failure := in_a_child(check_programs, options.library, seeds, options.compiled):
        print(f"FAILED: --seed {current_seed.value} --programs 1", *failure, sep="\n")
        print(Program(random.Random(current_seed.value)).source)
    return failure is not None


if __name__ == "__main__":
    sys.exit(main())
