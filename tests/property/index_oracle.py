"""What index arrays, segments and scans give, in NumPy."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from cases import ALL_DTYPES, UNSIGNED
from rounding import add_on_grid, scan_in_order
from values import NARROW, Unsuitable, Value, chosen, converted, exact, is_float, lifted, modest

Shape = tuple[int, ...]
Items = tuple[Any, ...]  # of a subscript


def accumulated(array: Any, terms: Value) -> Value:
    type = NARROW.get(terms.type, terms.type) if is_float(terms.type) else "u64" if terms.type in UNSIGNED else "i64"
    return exact(array, type) if terms.is_whole else converted(Value(array, type, is_whole=False), type)


def scan(op: np.ufunc, x: Value, axis: int | None = None) -> Value:
    array, axis = (x.array.reshape(-1), 0) if axis is None else (x.array, axis)
    if x.is_whole and op is np.add:
        exact(np.sum(np.abs(array), axis), "f32")
    is_rounded = not x.is_whole and op in (np.add, np.multiply)
    return accumulated(scan_in_order(op, array, axis) if is_rounded else op.accumulate(array, axis), x)


def spread(value: Any, positions: Any) -> tuple[Any, Any]:
    """The positions that are in range, in logical order, and the value for each."""
    values = np.empty(positions.shape)
    values[...] = value
    return positions[positions >= 0], values[positions >= 0]


def added(old: Any, positions: Any, terms: Value) -> Any:
    totals = np.array(old, order="C")
    if terms.is_whole:
        exact(np.bincount(*spread(np.abs(terms.array), positions)), "f32")
    (np.add.at if terms.is_whole else add_on_grid)(totals.reshape(-1), *spread(terms.array, positions))
    return totals


def histogram(x: Value | int, bins: int, low: Value | int, high: Value | int, weights: Value | int = 1) -> Value:
    if bins == 0 or (isinstance(low, int) and low == high):
        raise ValueError("there are zero bins, or they have zero width")
    terms = lifted(weights)
    values = np.broadcast_to(lifted(x).array, modest(np.broadcast_shapes(lifted(x).array.shape, terms.array.shape)))
    edges = np.histogram_bin_edges([], modest([bins])[0], (lifted(low).array.item(), lifted(high).array.item()))
    numbers = np.minimum(np.searchsorted(edges, values, "right") - 1, bins - 1)
    return accumulated(added(np.zeros(bins), np.where(values <= edges[-1], numbers, -1), terms), terms)


def identity_of(op: np.ufunc, type: str) -> float:
    if is_float(type):
        return math.inf if op is np.minimum else -math.inf
    if type == "bool":
        return op is np.minimum
    limits = np.iinfo(np.dtype(ALL_DTYPES.get(type, np.int64)).str)
    return limits.max if op is np.minimum else limits.min


class Indices:
    """It notes each index that is out of range. With `is_misled`, those go to position 0, or read a 1.

    If that changes a result, a bad index has reached an output, and the library must report one.
    """

    def __init__(self, is_misled: bool) -> None:
        self.is_misled = is_misled
        self.bad: set[tuple[float, int]] = set()  # each with the length that it is outside
        self.functions: dict[str, Callable[..., Value]] = {
            "take": self.take,
            "segment_sum": partial(self.segments, np.add),
            "segment_min": partial(self.segments, np.minimum),
            "segment_max": partial(self.segments, np.maximum),
            "bincount": self.bincount,
            "histogram": histogram,
            "cumsum": partial(scan, np.add),
            "cumprod": partial(scan, np.multiply),
            "cummin": partial(scan, np.minimum),
            "cummax": partial(scan, np.maximum),
        }

    def checked(self, index: Value, length: int, counts_from_end: bool, is_quiet: bool = False) -> Any:
        """One that is out of range becomes `length`."""
        if is_float(index.type) or index.type == "bool":
            raise Unsuitable
        is_inside = (index.array >= -length * counts_from_end) & (index.array < length)
        self.bad |= set() if is_quiet else {(bad, length) for bad in np.unique(index.array[~is_inside]).tolist()}
        return np.where(is_inside, index.array + (index.array < 0) * length, length).astype(np.int64)

    def positions(self, shape: Shape, items: Items, counts_from_end: bool = True, is_quiet: bool = False) -> Any:
        """The logical index of each element that a subscript selects, or -1. A mask stands for NumPy's own."""
        everything, subscript, axis = np.arange(math.prod(modest(shape))).reshape(shape), [], 0
        widths = [item.array.ndim if is_mask(item) else item is not None and item is not ... for item in items]
        for item, width in zip(items, widths, strict=True):
            if is_mask(item):
                if item.array.shape != shape[axis : axis + width]:
                    raise IndexError("the mask does not match")  # NumPy lets an empty one pass
                item = item.array.astype(bool)
            elif isinstance(item, Value):
                item = self.checked(item, shape[axis], counts_from_end, is_quiet)
                everything = np.insert(everything, shape[axis], -1, axis)
            elif isinstance(item, int) and not -shape[axis] <= item < shape[axis]:
                raise IndexError(item)  # NumPy lets it pass beside an empty array
            subscript.append(item)
            axis += len(shape) - sum(widths) if item is ... else width
        modest(np.broadcast_shapes(*(item.shape for item in subscript if isinstance(item, np.ndarray))))
        selected = np.asarray(everything[tuple(subscript)])
        modest(selected.shape)
        return selected

    def targets(self, shape: Shape, items: Items, counts_from_end: bool = True) -> Any:
        positions = self.positions(shape, items, counts_from_end)
        return np.maximum(positions, 0) if self.is_misled and all(shape) else positions

    def gather(self, x: Value, items: Items) -> Value:
        return x._replace(array=np.asarray(np.append(x.array, self.is_misled)[self.positions(x.array.shape, items)]))

    def take(self, x: Value, index: Value, axis: int | None = None, fill: int | None = None) -> Value:
        x = x._replace(array=x.array.reshape(-1)) if axis is None else x
        items = (*[slice(None)] * ((axis or 0) % x.array.ndim), index)
        if fill is None:
            return self.gather(x, items)
        positions = self.positions(x.array.shape, items, counts_from_end=False, is_quiet=True)
        found = x._replace(array=np.append(x.array, 0)[positions])
        return chosen(Value(positions >= 0, "bool"), found, fill)

    def segments(self, op: np.ufunc, terms: Value, numbers: Value, count: int) -> Value:
        rank = numbers.array.ndim
        if terms.array.shape[:rank] != numbers.array.shape:
            raise ValueError("the shapes do not match")
        shape = count, *terms.array.shape[rank:]
        positions = self.targets(shape, (numbers,), counts_from_end=False)
        if op is np.add:
            return accumulated(added(np.zeros(shape), positions, terms), terms)
        found = np.full(shape, identity_of(op, terms.type), np.float64)
        op.at(found.reshape(-1), *spread(terms.array, positions))
        return Value(found, accumulated(np.zeros(0), terms).type, is_whole=terms.is_whole)

    def bincount(self, numbers: Value, count: int, weights: Value | int = 1) -> Value:
        if count == 0:
            raise ValueError("there are zero bins")
        terms = lifted(weights)
        shape = modest(np.broadcast_shapes(numbers.array.shape, terms.array.shape))
        self.checked(numbers, count, counts_from_end=False)  # even if no weight is left for it
        numbers, terms = (x._replace(array=np.broadcast_to(x.array, shape)) for x in (numbers, terms))
        return self.segments(np.add, terms, numbers, count)

    def compress(self, out: Value, mask: Value, x: Value) -> Value:
        modest(np.broadcast_shapes(mask.array.shape, x.array.shape))
        keep, values = np.broadcast_arrays(mask.array, converted(x, out.type).array)
        chosen, array = values[keep != 0], out.array.flatten()
        array[: chosen.size] = chosen[: array.size]
        if chosen.size > array.size:
            self.bad |= {(position, array.size) for position in range(array.size, chosen.size + 1)}
            array[:1] += self.is_misled
        return Value(array.reshape(out.array.shape), out.type)


def is_mask(item: Any) -> bool:
    return isinstance(item, Value) and item.type == "bool"
