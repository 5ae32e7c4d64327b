"""The language's types and functions, in NumPy.

Most values are whole numbers below 2^24, held in f64, so they are exact in every type that the library computes in.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from cases import ALL_DTYPES, DTYPES

MAX_EXACT, MAX_ELEMENTS = 2**24, 300_000
WEAK = {"int": "i64", "float": "f64"}  # and what each is stored as
NARROW = {"bool": "i32", "i8": "i32", "i16": "i32", "f16": "f32"}  # and what each is computed in


class Unsuitable(Exception):
    """The case is too large, or its results would be rounded."""


class Value(NamedTuple):
    array: Any
    type: str
    is_exact: bool = True
    is_whole: bool = True  # else only what rounds in a documented way may use it


def modest(shape: Any) -> Any:
    """An empty axis counts as 1, since a sum along it makes elements."""
    if len(shape) > 8 or math.prod(max(length, 1) for length in shape) > MAX_ELEMENTS:
        raise Unsuitable
    return shape


def exact(array: Any, type: str) -> Value:
    array = np.asarray(array, np.float64)
    modest(array.shape)
    if not np.all(np.abs(array) < MAX_EXACT):
        raise Unsuitable
    return Value(array, type)


def lifted(value: Value | int) -> Value:
    return value if isinstance(value, Value) else exact(value, "int")


def is_float(type: str) -> bool:
    return type[0] == "f"


def promoted(*values: Value) -> str:
    types = {value.type for value in values}
    if not types <= {*DTYPES, *WEAK}:
        raise Unsuitable
    strong = [type for type in DTYPES if type in types]
    if not strong:
        return "float" if "float" in types else "int"
    if "float" in types and not is_float(strong[-1]):
        return "f64"
    return "i32" if strong[-1] == "bool" and "int" in types else strong[-1]


def elementwise(function: Callable[..., Any], *operands: Value | int) -> Value:
    values = [lifted(operand) for operand in operands]
    modest(np.broadcast_shapes(*(value.array.shape for value in values)))
    type = promoted(*values)
    return exact(function(*(value.array for value in values)), NARROW.get(type, type))


def converted(operand: Value | int, dtype: str) -> Value:
    value = lifted(operand)
    array = value.array
    if not value.is_exact:
        return Value(array, dtype, False)
    if not value.is_whole:
        return Value(array.astype(DTYPES[dtype]).astype(np.float64), dtype, is_whole=False)
    if dtype[0] in "iu":
        limits = np.iinfo(np.dtype(ALL_DTYPES[dtype]).str)
        if value.type == "int" and np.any((np.abs(array) > limits.max) | (array < limits.min)):
            raise Unsuitable
        array = np.clip(array, limits.min, limits.max) if is_float(value.type) else array.astype(np.int64)
    return exact(array.astype(ALL_DTYPES[dtype]), dtype)


def summed(x: Value, dtype: str | None = None, **along: Any) -> Value:
    exact(np.sum(np.abs(x.array), **along), "f32")
    return exact(np.sum(x.array, **along), dtype or ("float" if is_float(x.type) else "i64"))


def one_of(function: Callable[..., Any], a: Value | int, b: Value | int) -> Value:
    """A choice between two bools is no arithmetic, so it stays a bool."""
    result = elementwise(function, a, b)
    return result._replace(type="bool") if promoted(lifted(a), lifted(b)) == "bool" else result


def chosen(condition: Value, a: Value | int, b: Value | int) -> Value:
    return one_of(lambda *values: np.where(condition.array, *values), a, b)


def shifted(x: Value, amount: Value | int, axis: int, fill: int | None = None) -> Value:
    steps = int(lifted(amount).array.item())
    rolled, origins = x._replace(array=np.roll(x.array, steps, axis)), indices(x, axis).array - steps
    filled = chosen(Value((origins >= 0) & (origins < x.array.shape[axis]), "bool"), rolled, fill or 0)
    return filled._replace(type=x.type) if fill is None else filled


def indices(x: Value, axis: int | None = None) -> Value:
    shape = x.array.shape
    if axis is not None:
        shape = [shape[axis] if other == axis % len(shape) else 1 for other in range(len(shape))]
    return exact(np.arange(np.prod(shape)).reshape(shape), "i64")


def log_sum_exp(x: Any, **along: Any) -> Any:
    top = np.max(x, axis=along.get("axis"), keepdims=True)
    return np.log(np.sum(np.exp(x - top), **along)) + np.max(x, **along)


def log_softmax(x: Any, axis: int) -> Any:
    x = x - np.max(x, axis=axis, keepdims=True)
    return x - log_sum_exp(x, axis=axis, keepdims=True)


def inexact(function: Callable[..., Any], type: str | None = None) -> Callable[..., Value]:
    def run(x: Value, **along: Any) -> Value:
        if x.array.size == 0:
            raise Unsuitable  # NumPy and SciPy disagree on these
        return Value(np.asarray(function(x.array, **along)), type or NARROW.get(x.type, x.type), False)

    return run


def reduction(function: Callable[..., Any], type: str | None = None) -> Callable[..., Value]:
    return lambda x, **along: exact(function(x.array, **along), type or x.type)


def join(function: Callable[..., Any]) -> Callable[..., Value]:
    def joined(parts: tuple[Value, ...], axis: int | None) -> Value:
        type = promoted(*parts)
        if any(part.type in WEAK for part in parts):  # which may not fit a narrow dtype
            type = NARROW.get(type, type)
        return exact(function([part.array for part in parts], axis), type)

    return joined


def variance(x: Any, correction: int = 0, ddof: int = 0, **along: Any) -> Any:
    return np.var(x, ddof=correction + ddof, **along)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": lambda x: elementwise(np.abs, x),
    "maximum": lambda a, b: one_of(np.maximum, a, b),
    "clip": lambda x, low, high: elementwise(np.clip, x, low, high),
    "where": chosen,
    "sum": summed,
    "dot": lambda a, b, **along: summed(elementwise(np.multiply, a, b), **along),
    "prod": lambda x, **along: exact(np.prod(x.array, **along), "float" if is_float(x.type) else "i64"),
    "min": reduction(np.min),
    "max": reduction(np.max),
    "any": reduction(np.any, "bool"),
    "all": reduction(np.all, "bool"),
    "argmin": reduction(np.argmin, "i64"),
    "argmax": reduction(np.argmax, "i64"),
    "mean": inexact(np.mean, "float"),
    "norm": inexact(lambda x, **along: np.sqrt(np.sum(x * x, **along)), "float"),
    "var": inexact(variance, "float"),
    "std": inexact(lambda x, **along: np.sqrt(variance(x, **along)), "float"),
    "softmax": inexact(lambda x, axis: np.exp(log_softmax(x, axis))),
    "log_softmax": inexact(log_softmax),
    "logsumexp": inexact(log_sum_exp),
    "transpose": lambda x, axes: Value(np.transpose(x.array, axes), x.type),
    "reshape": lambda x, shape: exact(np.reshape(x.array, shape), x.type),
    "size": lambda x, axis=None: x.array.size if axis is None else x.array.shape[axis],
    "arange": lambda n: exact(np.arange(*modest([n])), "i64"),
    "zeros": lambda shape, dtype="f64": exact(np.zeros(modest(shape)), dtype),
    "roll": lambda x, amount, axis: Value(np.roll(x.array, int(lifted(amount).array.item()), axis), x.type),
    "shift": shifted,
    "stack": join(np.stack),
    "concat": join(np.concatenate),
    "index": indices,
    **{dtype: partial(converted, dtype=dtype) for dtype in ALL_DTYPES},
}
