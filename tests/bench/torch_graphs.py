"""PyTorch's two ways of replaying a CUDA graph."""

from collections.abc import Callable
from typing import Any

import torch


def captured(run: Callable[[], object]) -> Callable[[], object]:
    """Runs it once on another stream, as capture requires, and gives what replays it."""
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        run()
    # The graph gets a cuBLAS workspace in its own memory, since reduce-overhead frees the usual ones.
    torch.cuda.synchronize()
    torch._C._cuda_clearCublasWorkspaces()
    with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
        run()
    torch._C._cuda_clearCublasWorkspaces()
    graph.captured = run  # the graph holds only the addresses of its tensors
    return graph.replay  # type: ignore[no-any-return,unused-ignore]


def with_reduced_overhead(step: Callable[..., object], tensors: list[Any]) -> Callable[[], object]:
    """Static addresses let it use the tensors in place. Otherwise it copies inputs, and cannot update any."""
    own = [tensor.detach() for tensor in tensors]
    for tensor in own:
        torch._dynamo.mark_static_address(tensor)
    compiled = torch.compile(step, mode="reduce-overhead", dynamic=False, fullgraph=True)
    counters = torch._dynamo.utils.counters["inductor"]
    skips = counters["cudagraph_skips"]
    for _ in range(3):  # it warms up, records, and then replays
        compiled(*own)
    if counters["cudagraph_skips"] > skips:
        raise RuntimeError("it did not use a CUDA graph")
    return lambda: compiled(*own)
