"""Runs a case with NumPy. Python parses the source, and this file adds the language's assignments."""

import ast
import operator
from typing import Any

import numpy as np
from cases import ALL_DTYPES, DTYPES, REALS, Array, Case, Outcome, Vector
from index_oracle import Indices, added, is_mask, spread
from values import FUNCTIONS, WEAK, Unsuitable, Value, converted, elementwise, exact, lifted, promoted


def remainder(a: Any, b: Any) -> Any:
    """Of integers, so it is 0 where b is."""
    return a % (b + (b == 0))


CONSTANTS = {"true": True, "false": False} | {name: name for name in DTYPES}
OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.FloorDiv: operator.floordiv}
OPERATORS[ast.Mod] = remainder


def value_of(view: Array, vector: Vector) -> Value:
    """A wild index is rounded, but stays out of range."""
    if vector.values == "small":
        return exact(view, vector.dtype)
    return Value(view.astype(np.float64), vector.dtype, is_whole=vector.values not in REALS)


class Run:
    def __init__(self, case: Case, is_misled: bool = False) -> None:
        self.case, self.indices, self.assigned = case, Indices(is_misled), set[str]()
        self.storage = {name: vector.storage(name) for name, vector in case.vectors.items()}
        self.views = {name: vector.view(self.storage[name]) for name, vector in case.vectors.items()}
        self.names: dict[str, Any] = CONSTANTS | case.scalars
        self.names |= {name: value_of(view, case.vectors[name]) for name, view in self.views.items()}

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
            case ast.Tuple(parts):
                return tuple(map(self.evaluate, parts))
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
                x, items = lifted(self.evaluate(value)), self.items_of(subscript)
                if any(isinstance(item, Value) for item in items):
                    return self.indices.gather(x, items)
                return x._replace(array=np.asarray(x.array[items]))
            case ast.Call(ast.Name(name), arguments, keywords):
                named = {str(keyword.arg): self.evaluate(keyword.value) for keyword in keywords}
                return (self.indices.functions.get(name) or FUNCTIONS[name])(*map(self.evaluate, arguments), **named)
        raise Unsuitable

    def items_of(self, subscript: ast.expr) -> tuple[Any, ...]:
        return tuple(map(self.evaluate, subscript.elts if isinstance(subscript, ast.Tuple) else [subscript]))

    def target_of(self, target: ast.expr) -> tuple[str, tuple[Any, ...]]:
        """Its name and its subscript."""
        whole = target.value if isinstance(target, ast.Subscript) else target
        assert isinstance(whole, ast.Name)
        self.assigned.add(name := self.case.aliases.get(whole.id, whole.id))
        return name, self.items_of(target.slice) if isinstance(target, ast.Subscript) else ()

    def assign(self, target: ast.expr, value: Value) -> None:
        name, items = self.target_of(target)
        if name.startswith("host"):
            self.names[name] = converted(value._replace(array=value.array.reshape(())), "f64")
        elif name.startswith("new"):
            self.names[name] = converted(value, WEAK.get(value.type, value.type))
        elif not items and name not in self.views:
            self.names[name] = value
        else:
            old = lifted(self.names[name])
            dtype, array = WEAK.get(old.type, old.type), old.array.copy()
            stored = converted(value, dtype)
            if any(isinstance(item, Value) for item in items):
                np.put(array, *spread(stored.array, self.indices.targets(array.shape, items)))
            else:  # with the ellipsis, NumPy takes even one element for an array, and drops leading axes of length 1
                array[items if ... in items else (*items, ...)] = stored.array
            self.names[name] = Value(array, dtype, is_whole=stored.is_whole)

    def update(self, target: ast.expr, op: ast.operator, value: ast.expr) -> None:
        name, items = self.target_of(target)
        if all(is_mask(item) or not isinstance(item, Value) for item in items):
            return self.assign(target, lifted(self.operate(op, self.evaluate(target), self.evaluate(value))))
        old = lifted(self.names[name])
        old = converted(old, WEAK.get(old.type, old.type))
        positions, terms = self.indices.targets(old.array.shape, items), lifted(self.evaluate(value))
        terms = terms._replace(array=-terms.array) if isinstance(op, ast.Sub) else terms
        totals = Value(added(old.array, positions, terms), promoted(old, terms), is_whole=terms.is_whole)
        self.names[name] = converted(totals, old.type)
        return None

    def execute(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign([target], ast.Call(ast.Name("compress"), [mask, x])):
                name, _ = self.target_of(target)
                if name not in self.views or not is_mask(keep := self.evaluate(mask)):
                    raise Unsuitable
                self.names[name] = self.indices.compress(self.names[name], keep, lifted(self.evaluate(x)))
            case ast.Assign([target], value):
                if isinstance(target, ast.Subscript):
                    self.evaluate(target)  # the library meets its errors first
                self.assign(target, lifted(self.evaluate(value)))
            case ast.AugAssign(target, op, value):
                self.update(target, op, value)

    def outcome(self) -> Outcome:
        try:
            for statement in ast.parse(self.case.source).body:
                self.execute(statement)
        except (ValueError, IndexError) as error:
            is_about_lengths = not isinstance(error, np.exceptions.AxisError) and "zero" not in str(error).split()
            return Outcome("GV_ERR_LENGTH" if is_about_lengths else "GV_ERR_", self.storage, str(error))
        for name in self.assigned & self.views.keys():
            self.views[name][...] = self.names[name].array
        results = {name: value for name, value in self.names.items() if name.startswith(("new", "host"))}
        arrays: dict[str, Array] = {name: x.array.astype(ALL_DTYPES[x.type]) for name, x in results.items()}
        inexact = {name for name, x in results.items() if not x.is_exact}
        return Outcome("GV_OK", self.storage | arrays, inexact=inexact, bad_indices=self.indices.bad)


def expected(case: Case) -> Outcome:
    """Raises Unsuitable where it cannot tell."""
    outcome = Run(case).outcome()
    if outcome.bad_indices:
        misled = Run(case, is_misled=True).outcome().arrays
        if not all(np.array_equal(x, misled[name], equal_nan=True) for name, x in outcome.arrays.items()):
            outcome.status = "GV_ERR_INDEX"
    return outcome
