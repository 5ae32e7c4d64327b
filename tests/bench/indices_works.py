"""The works with indices and scans: each as a source, and as a function for the peers."""

from collections.abc import Callable
from typing import Any, NamedTuple

from shapes_works import Lengths, Results, square

EAGER, DETERMINISTIC, COMPILED, JAX = "PyTorch eager", "PyTorch deterministic", "torch.compile", "JAX"
CUB, ATOMICS, C_LOOP, BRANCHLESS = "CUB", "Float atomics", "C loop", "Branchless C loop"
PEERS = [EAGER, DETERMINISTIC, COMPILED, JAX, CUB, ATOMICS, C_LOOP, BRANCHLESS]


class Work(NamedTuple):
    """Arrays are described as in shapes_works.py. Indices are i32, and choose along the axis whose letter is t."""

    name: str
    source: str
    inputs: dict[str, str]
    outputs: dict[str, str]  # one that is also an input is updated, and is the first
    lengths: Lengths
    function: Callable[..., Results]  # of an array library and the inputs
    peers: tuple[str, ...] = (EAGER, COMPILED, JAX)
    idioms: tuple[Callable[..., Results], ...] = ()  # PyTorch's other ways, of it and the inputs
    native: str = ""  # its name among the native peers
    indices: str = "{t} * uniform(1)"
    tolerance: float = 0  # relative; for a sum, to that of its terms' magnitudes
    is_sum: bool = False

    @property
    def updates(self) -> bool:
        return bool(self.inputs.keys() & self.outputs.keys())


def flat(n: int) -> dict[str, int]:
    return {"n": n, "t": 256}


def quarter_over(targets: int) -> Lengths:
    return lambda n: {"n": n // 4, "t": min(targets, n // 16)}


def cross_entropy(xp: Any, k: Any, x: Any) -> Results:
    top = xp.amax(x, axis=1, keepdims=True)
    total = top + xp.log(xp.sum(xp.exp(x - top), axis=1, keepdims=True))
    is_target = xp.arange(x.shape[1]) == k[:, None]
    return total[:, 0] - x[xp.arange(x.shape[0]), k], xp.exp(x - total) - xp.f32(is_target)


def cross_entropy_by_autograd(torch: Any, k: Any, x: Any) -> Results:
    x = x.detach().requires_grad_()
    loss = torch.nn.functional.cross_entropy(x, k.long(), reduction="none")
    return loss.detach(), *torch.autograd.grad(loss.sum(), x)


def with_count(chosen: Any) -> Results:
    return chosen, tuple(chosen.shape)


GATHER = Work(
    "gather",
    "y = table[k]",
    {"table": "t", "k": "n:i32"},
    {"y": "n"},
    quarter_over(1 << 20),
    lambda xp, table, k: (table[k],),
    (EAGER, COMPILED, JAX, C_LOOP),
    (lambda torch, table, k: (torch.index_select(table, 0, k),),),
    "gather",
)
SCATTER_ADD = Work(
    "scatter-add",
    "h[k] += v",
    {"h": "t", "k": "n:i32", "v": "n"},
    {"h": "t"},
    quarter_over(1 << 20),
    lambda xp, h, k, v: (xp.add_at(h, k, v),),
    (EAGER, DETERMINISTIC, COMPILED, JAX, ATOMICS, C_LOOP),
    native="scatter_add",
    tolerance=4e-6,
    is_sum=True,
)
# PyTorch's deterministic kernel walks through all of a target's terms in one warp, so it is left out of these.
CONTENDED = SCATTER_ADD._replace(peers=(EAGER, ATOMICS))
BINCOUNT = Work(
    "bincount",
    "h = bincount(x, 256)",
    {"x": "n:u8"},
    {"h": "t:i64"},
    flat,
    lambda xp, x: (xp.count_bytes(x),),
    (EAGER, JAX, CUB, C_LOOP),
    native="histogram",
)
CUMSUM = Work(
    "cumsum",
    "y = cumsum(x)",
    {"x": "n"},
    {"y": "n"},
    flat,
    lambda xp, x: (xp.cumsum(x, 0),),
    (EAGER, COMPILED, JAX, CUB, C_LOOP),
    native="cumsum",
    tolerance=4e-6,
    is_sum=True,
)
CUMSUM_OF_SQUARE = CUMSUM._replace(
    inputs={"x": "rc"}, outputs={"y": "rc"}, lengths=square, peers=(EAGER, COMPILED, JAX)
)
WORKS = {
    work.name: work
    for work in [
        GATHER._replace(
            name="gather-rows",
            inputs={"table": "tc", "k": "n:i32"},
            outputs={"y": "nc"},
            lengths=lambda n: {"t": 50000 * n >> 28, "c": 1024, "n": n // 1024},
            peers=(EAGER, COMPILED, JAX),
        ),
        GATHER,
        SCATTER_ADD,
        *(CONTENDED._replace(name=f"scatter-add-{count}", lengths=quarter_over(count)) for count in (1, 8, 256)),
        CONTENDED._replace(name="scatter-add-skewed", indices="uniform(2) < 0.9 ? {t} // 3 : {t} * uniform(1)"),
        SCATTER_ADD._replace(name="sparse-scatter-add", lengths=lambda n: {"t": n, "n": 4096}),
        SCATTER_ADD._replace(
            name="sparse-rows",
            inputs={"h": "tc", "k": "n:i32", "v": "nc"},
            outputs={"h": "tc"},
            lengths=lambda n: {"t": 50000 * n >> 28, "c": 4096, "n": n >> 16},
            peers=(EAGER, DETERMINISTIC, COMPILED, JAX),
        ),
        BINCOUNT,
        BINCOUNT._replace(name="histogram", source="h = histogram(x, 256, 0, 256)", peers=(EAGER, CUB, C_LOOP)),
        CUMSUM,
        CUMSUM_OF_SQUARE._replace(
            name="cumsum-rows", source="y = cumsum(x, axis=1)", function=lambda xp, x: (xp.cumsum(x, 1),)
        ),
        CUMSUM_OF_SQUARE._replace(name="cumsum-columns", source="y = cumsum(x, axis=0)"),
        Work(  # the compilers need to know an output's length beforehand
            "compress",
            "keep = x > 0; y = compress(keep, x); count = sum(keep)",
            {"x": "n"},
            {"y": "n", "count": "1:i64"},
            flat,
            lambda xp, x: with_count(x[x > 0]),
            (EAGER, CUB, C_LOOP, BRANCHLESS),
            (lambda torch, x: with_count(torch.masked_select(x, x > 0)),),
            "compress",
        ),
        Work(
            "cross-entropy",
            "total = logsumexp(x, axis=1, keepdims=true); loss = total[:, 0] - x[arange(size(k)), k]\n"
            "dx = exp(x - total) - f32(index(x, axis=1) == k[:, None])",
            {"k": "r:i32", "x": "rt"},
            {"loss": "r", "dx": "rt"},
            lambda n: {"r": n // 50257, "t": 50257},
            cross_entropy,
            idioms=(cross_entropy_by_autograd,),
            tolerance=2e-4,
        ),
    ]
}
PARTS = {
    "gathers": ["gather-rows", "gather"],
    "scatters": [name for name, work in WORKS.items() if work.updates],
    "counts": ["bincount", "histogram"],
    "scans": ["cumsum", "cumsum-rows", "cumsum-columns", "compress"],
}
CPU_ROWS = ["gather", "scatter-add", "bincount", "histogram", "cumsum", "compress"]
