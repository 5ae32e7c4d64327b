"""Reduces a failing case, one simplification at a time."""

import ast
import copy
from collections.abc import Callable, Iterator
from dataclasses import replace

from cases import REALS, Case, Vector, packed


def operands_of(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.BinOp(left, _, right):
            return [left, right]
        case ast.UnaryOp(_, value) | ast.Attribute(value) | ast.Subscript(value) | ast.Compare(value):
            return [value]
        case ast.Call(_, [ast.Tuple(parts), *_]):
            return parts
        case ast.Call(_, arguments):
            return [argument for argument in arguments if not isinstance(argument, ast.Tuple)]
    return []


class Replacing(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self.old, self.new = old, new

    def visit(self, node: ast.AST) -> ast.AST:
        return self.new if node is self.old else self.generic_visit(node)


def simpler_sources(source: str) -> Iterator[str]:
    tree = ast.parse(source)
    statements = [ast.unparse(statement) for statement in tree.body]
    for i, statement in enumerate(tree.body):
        if len(statements) > 1:
            yield "; ".join(statements[:i] + statements[i + 1 :])
        for node in ast.walk(statement):
            if not statements[i].startswith("new") and node is getattr(statement, "value", None):
                yield "; ".join([*statements[:i], f"new_{i} = {ast.unparse(node)}", *statements[i + 1 :]])
            for operand in operands_of(node):
                copied, old, new = copy.deepcopy((statement, node, operand))
                yield "; ".join([*statements[:i], ast.unparse(Replacing(old, new).visit(copied)), *statements[i + 1 :]])


def plain(vector: Vector) -> Vector:
    return replace(vector, steps=packed(vector.dtype, vector.shape).steps, offset=0, is_on_host=False)


def simpler_cases(case: Case) -> Iterator[Case]:
    yield replace(case, is_planned=False)
    yield replace(case, vectors={name: plain(x) for name, x in case.vectors.items()})
    yield from (replace(case, source=source) for source in simpler_sources(case.source))
    for name, vector in case.vectors.items():
        for simpler in plain(vector), replace(vector, dtype="f32" if vector.values in ("small", *REALS) else "i32"):
            yield replace(case, vectors=case.vectors | {name: simpler})


def shrunk(case: Case, still_fails: Callable[[Case], bool]) -> Case:
    while simpler := next((other for other in simpler_cases(case) if other != case and still_fails(other)), None):
        case = simpler
    return case
