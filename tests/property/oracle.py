"""Runs a case with NumPy. Python parses the source, and this file adds the language's types and assignments.

Values are whole numbers below 2^24, held in f64, so they are exact in every type that the library computes in.
"""

import ast
import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from cases import DTYPES, Array, Case, Outcome

MAX_EXACT, MAX_ELEMENTS = 2**24, 300_000
WEAK = {"int": "i64", "float": "f64"}  # and what each is stored as
NARROW = {"bool": "i32", "i8": "i32", "i16": "i32", "f16": "f32"}  # and what each is computed in
CONSTANTS = {"true": True, "false": False} | {name: name for name in DTYPES}
OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.FloorDiv: operator.floordiv}


class Unsuitable(Exception):
    """The case is too large, or its results would be rounded."""


class Value(NamedTuple):
    array: Any
    type: str
    is_exact: bool = True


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
    if dtype[0] == "i":
        limits = np.iinfo(np.dtype(DTYPES[dtype]).str)
        if value.type == "int" and np.any(np.abs(array) > limits.max):
            raise Unsuitable
        array = np.clip(array, limits.min, limits.max) if is_float(value.type) else array.astype(np.int64)
    return exact(array.astype(DTYPES[dtype]), dtype)


def summed(x: Value, dtype: str | None = None, **along: Any) -> Value:
    exact(np.sum(np.abs(x.array), **along), "f32")
    return exact(np.sum(x.array, **along), dtype or ("float" if is_float(x.type) else "i64"))


def shifted(x: Value, amount: Value | int, axis: int, fill: int = 0) -> Value:
    steps, array = int(lifted(amount).array.item()), np.moveaxis(x.array, axis, -1)
    origins = np.arange(array.shape[-1]) - steps
    filled = np.where((origins >= 0) & (origins < array.shape[-1]), np.roll(array, steps, -1), fill)
    return exact(np.moveaxis(filled, -1, axis), x.type)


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
    return lambda parts, axis: exact(function([part.array for part in parts], axis), promoted(*parts))


def variance(x: Any, correction: int = 0, ddof: int = 0, **along: Any) -> Any:
    return np.var(x, ddof=correction + ddof, **along)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": lambda x: elementwise(np.abs, x),
    "maximum": lambda a, b: elementwise(np.maximum, a, b),
    "clip": lambda x, low, high: elementwise(np.clip, x, low, high),
    "where": lambda c, a, b: elementwise(lambda *values: np.where(c.array, *values), a, b),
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
    **{dtype: partial(converted, dtype=dtype) for dtype in DTYPES},
}


class Run:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.storage = {name: vector.storage(name) for name, vector in case.vectors.items()}
        self.views = {name: vector.view(self.storage[name]) for name, vector in case.vectors.items()}
        self.names: dict[str, Any] = CONSTANTS | case.scalars
        self.names |= {name: exact(view, case.vectors[name].dtype) for name, view in self.views.items()}

    def operate(self, op: ast.operator, a: Value | int, b: Value | int) -> Any:
        function = OPERATORS[type(op)]
        return function(a, b) if isinstance(a, int) and isinstance(b, int) else elementwise(function, a, b)

    def evaluate(self, node: ast.expr | None) -> Any:
        match node:
            case None:
                return None
            case ast.Constant(value):
                return value
            case ast.Name(name):
                return self.names[self.case.aliases.get(name, name)]
            case ast.Tuple(items):
                return tuple(map(self.evaluate, items))
            case ast.Slice(start, stop, step):
                return slice(*map(self.evaluate, (start, stop, step)))
            case ast.UnaryOp(ast.USub(), operand):
                return self.operate(ast.Sub(), 0, self.evaluate(operand))
            case ast.BinOp(left, op, right):
                return self.operate(op, self.evaluate(left), self.evaluate(right))
            case ast.Compare(left, [ast.Gt()], [right]):
                return exact(elementwise(np.greater, self.evaluate(left), self.evaluate(right)).array, "bool")
            case ast.Attribute(value, "T"):
                x = lifted(self.evaluate(value))
                return Value(x.array.T, x.type)
            case ast.Subscript(value, subscript):
                x = lifted(self.evaluate(value))
                return exact(x.array[self.evaluate(subscript)], x.type)
            case ast.Call(ast.Name(name), arguments, keywords):
                named = {str(keyword.arg): self.evaluate(keyword.value) for keyword in keywords}
                return FUNCTIONS[name](*map(self.evaluate, arguments), **named)
        raise Unsuitable

    def assign(self, target: ast.expr, value: Value) -> None:
        whole = target.value if isinstance(target, ast.Subscript) else target
        assert isinstance(whole, ast.Name)
        name = self.case.aliases.get(whole.id, whole.id)
        if name.startswith("host"):
            self.names[name] = converted(value._replace(array=value.array.reshape(())), "f64")
        elif name.startswith("new"):
            self.names[name] = converted(value, WEAK.get(value.type, value.type))
        elif target is whole and name not in self.views:
            self.names[name] = value
        else:
            old = lifted(self.names[name])
            dtype, array = WEAK.get(old.type, old.type), old.array.copy()
            subscript = self.evaluate(target.slice) if isinstance(target, ast.Subscript) else ...
            subscript = subscript if isinstance(subscript, tuple) else (subscript,)
            # With the ellipsis, NumPy takes even one element for an array, and drops leading axes of length 1.
            array[subscript if ... in subscript else (*subscript, ...)] = converted(value, dtype).array
            self.names[name] = Value(array, dtype)

    def execute(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign([target], value):
                self.assign(target, lifted(self.evaluate(value)))
            case ast.AugAssign(target, op, value):
                self.assign(target, lifted(self.operate(op, self.evaluate(target), self.evaluate(value))))


def expected(case: Case) -> Outcome:
    """Raises Unsuitable where it cannot tell."""
    run = Run(case)
    try:
        for statement in ast.parse(case.source).body:
            run.execute(statement)
    except (ValueError, IndexError) as error:
        is_about_lengths = not isinstance(error, np.exceptions.AxisError) and "zero" not in str(error).split()
        return Outcome("GV_ERR_LENGTH" if is_about_lengths else "GV_ERR_", run.storage, str(error))
    for name, view in run.views.items():
        view[...] = run.names[name].array
    results = {name: value for name, value in run.names.items() if name.startswith(("new", "host"))}
    arrays: dict[str, Array] = {name: value.array.astype(DTYPES[value.type]) for name, value in results.items()}
    return Outcome("GV_OK", run.storage | arrays, inexact={name for name, x in results.items() if not x.is_exact})
