"""Turning gpreg's formulas into SymPy, without evaluating any text."""

import ast
import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import sympy

_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sin": sympy.sin,
    "cos": sympy.cos,
    "tan": sympy.tan,
    "asin": sympy.asin,
    "acos": sympy.acos,
    "atan": sympy.atan,
    "sinh": sympy.sinh,
    "cosh": sympy.cosh,
    "tanh": sympy.tanh,
    "exp": sympy.exp,
    "log": sympy.log,
    "log10": lambda x: sympy.log(x, 10),
    "sqrt": sympy.sqrt,
    "abs": sympy.Abs,
    "erf": sympy.erf,
    "floor": sympy.floor,
    "step": lambda x: sympy.Heaviside(x, 1),
    "min": sympy.Min,
    "max": sympy.Max,
}


def to_sympy(formula: str, definitions: Iterable[str]) -> sympy.Expr:
    """Convert a formula, and write out own operators such as 'f(x)=exp(-x^2)'."""
    own = {}
    for definition in definitions:
        head, _, body = definition.partition("=")
        name, _, rest = head.partition("(")
        parameters = [word.strip() for word in rest.partition(")")[0].split(",")]
        own[name.strip()] = parameters, _parse(body)

    def convert(node: ast.expr, bound: Mapping[str, Any]) -> Any:
        match node:
            case ast.Constant(int(whole)):
                return sympy.Integer(whole)
            case ast.Constant(float(number)):
                # SymPy prints, and lambdify keeps, only the digits that are asked for.
                short = float(f"{number:.15g}") == number
                return sympy.Float(number, 15 if short else 17)
            case ast.Name(name) if name in bound:
                return bound[name]
            case ast.Name("pi"):
                return sympy.pi
            case ast.Name(name):
                return sympy.Symbol(name, real=True)
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](convert(operand, bound))
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](convert(left, bound), convert(right, bound))
            case ast.Call(ast.Name(name), arguments) if name in own:
                parameters, body = own[name]
                values = [convert(argument, bound) for argument in arguments]
                return convert(body, dict(zip(parameters, values, strict=True)))
            case ast.Call(ast.Name(name), arguments) if name in _FUNCTIONS:
                return _FUNCTIONS[name](*[convert(x, bound) for x in arguments])
        raise ValueError(f"SymPy has no counterpart of {ast.unparse(node)}")

    return convert(_parse(formula), {})


def _parse(formula: str) -> ast.expr:
    return ast.parse(formula.strip().replace("^", "**"), mode="eval").body
