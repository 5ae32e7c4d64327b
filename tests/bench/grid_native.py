"""A row's work in CUB and cuBLAS, through loops.cu."""

import ctypes
import functools
from collections.abc import Callable, Iterator

from binding import DTYPES, peer_must
from grid_arrays import Arrays
from grid_works import Work
from library_loops import in_turn
from programs import WORK
from timing import Contender, Loop

NO_IDIOM = -1


@functools.cache
def loops() -> ctypes.CDLL:
    return ctypes.CDLL(str(WORK / "loops.so"))


def make_loop(who: str, idiom: str, sets: list[Arrays], is_replayed: bool) -> Loop | None:
    addresses = [vector.address for arrays in sets for vector in arrays.vectors.values()]
    pointers = (ctypes.c_void_p * (len(addresses) + 1))(*addresses)
    dtype, width, count = DTYPES.index(sets[0].dtype), len(sets[0].vectors), len(sets)
    call = (who.encode(), idiom.encode(), dtype, sets[0].n, pointers, width, count)
    error = loops().repeat_peer(*call, 0, 1)
    if error == NO_IDIOM:
        return None
    peer_must(error)
    if not is_replayed:
        return in_turn(lambda first, calls: peer_must(loops().repeat_peer(*call, first, calls)), count)
    graphs = (ctypes.c_void_p * count)()
    peer_must(loops().capture_peer(*call, graphs))
    return in_turn(lambda first, calls: peer_must(loops().repeat_graphs(graphs, count, first, calls)), count)


def contenders(work: Work, sets: list[Arrays], replays: bool) -> Iterator[tuple[Contender, Callable[[], Loop | None]]]:
    for mode in ("plain", "replay") if replays else ("plain",):
        for who in ("CUB", "cuBLAS"):
            for number, idiom in enumerate([work.name, *work.native]):
                yield Contender(who, mode, number), functools.partial(make_loop, who, idiom, sets, mode == "replay")
