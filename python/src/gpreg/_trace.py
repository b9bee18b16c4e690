"""Turning a NumPy function into the text of a formula, by calling it on symbols."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

_SAME = "sin cos tan sinh cosh tanh exp log log10 sqrt erf floor"

# The formula for each ufunc of NumPy and SciPy, by its name.
_UFUNCS = {name: name + "({0})" for name in _SAME.split()} | {
    "add": "{0} + {1}",
    "subtract": "{0} - {1}",
    "multiply": "{0}*{1}",
    "divide": "{0}/{1}",
    "power": "{0}^{1}",
    "float_power": "{0}^{1}",
    "negative": "-{0}",
    "positive": "{0}",
    "absolute": "abs({0})",
    "fabs": "abs({0})",
    "arcsin": "asin({0})",
    "arccos": "acos({0})",
    "arctan": "atan({0})",
    "minimum": "min({0}, {1})",
    "maximum": "max({0}, {1})",
    "square": "{0}^2",
    "reciprocal": "1/{0}",
    "hypot": "sqrt({0}^2 + {1}^2)",
    "exp2": "2^{0}",
    "expm1": "exp({0}) - 1",
    "log2": "log({0})/log(2)",
    "log1p": "log(1 + {0})",
    "radians": "{0}*pi/180",
    "deg2rad": "{0}*pi/180",
    "erfc": "1 - erf({0})",
    "expit": "(1 + tanh({0}/2))/2",
    "greater_equal": "step({0} - {1})",
    "less_equal": "step({1} - {0})",
    "greater": "1 - step({1} - {0})",
    "less": "1 - step({0} - {1})",
}

# The names that a formula cannot give to a variable or a constant.
RESERVED = {*_SAME.split(), "asin", "acos", "atan", "abs", "min", "max", "step", "pi"}


class Symbol(NDArrayOperatorsMixin):
    """A part of a formula, which arithmetic makes into larger parts."""

    def __init__(self, text: str, *, is_partial: bool = False) -> None:
        """A partial one has no value on some range, as a logarithm has none below 0."""
        self.text, self.is_partial = text, is_partial

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **_: Any) -> Any:
        if method != "__call__":
            raise TypeError(f"a formula has no {ufunc.__name__}.{method}")
        if any(np.ndim(x) for x in inputs if not isinstance(x, Symbol)):
            each = np.frompyfunc(
                functools.partial(_apply, ufunc.__name__), ufunc.nin, 1
            )
            return each(*[np.array(x, dtype=object) for x in inputs])
        return _apply(ufunc.__name__, *inputs)

    def __array_function__(self, function: Any, _: Any, args: Any, kwargs: Any) -> Any:
        if function is np.where:
            condition, one, other = args
            if any(getattr(branch, "is_partial", False) for branch in (one, other)):
                raise TypeError(
                    "a formula computes both sides of np.where, so neither may hold a "
                    "root, a logarithm or a fractional power; use np.clip"
                )
            return condition * one + (1 - condition) * other
        if function is np.clip and len(args) == 3 and not kwargs:
            value, low, high = args
            value = value if low is None else np.maximum(value, low)
            return value if high is None else np.minimum(value, high)
        if function is np.polyval:
            return functools.reduce(lambda total, c: total * args[1] + c, args[0])
        if function in (np.ones_like, np.zeros_like):
            return float(function is np.ones_like)
        raise TypeError(f"a formula has no {function.__name__}")

    def __getattr__(self, name: str) -> Callable[..., Symbol]:
        """NumPy applies a function to an array of objects by calling their methods."""
        if name not in _UFUNCS:
            raise AttributeError(f"a formula has no attribute {name}")
        return functools.partial(_apply, name, self)

    def __bool__(self) -> bool:
        raise TypeError("a formula cannot branch; use np.where")


def _apply(name: str, *arguments: Any) -> Symbol:
    if name not in _UFUNCS:
        raise TypeError(f"a formula has no {name}")
    text = "(" + _UFUNCS[name].format(*map(text_of, arguments)) + ")"
    is_partial = name.startswith(("log", "sqrt", "arcsin", "arccos"))
    if name.endswith("power") and isinstance(arguments[0], Symbol):
        is_partial = isinstance(arguments[1], Symbol) or arguments[1] % 1 != 0
    inherits = any(getattr(x, "is_partial", False) for x in arguments)
    return Symbol(text, is_partial=is_partial or inherits)


def text_of(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, Symbol):
        return value.text
    if not isinstance(value, Real) or not math.isfinite(value):
        raise TypeError(f"a formula holds only finite numbers, and not {value!r:.40}")
    if value == 2 * math.pi:
        return "(2*pi)"
    return "pi" if value == math.pi else f"({float(value)!r})"
