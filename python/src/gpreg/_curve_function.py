"""The Python function of curve_fit: learning its formula, and checking that."""

from __future__ import annotations

import inspect
import keyword
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from . import _trace
from ._errors import GpregWarning
from ._table import Table

if TYPE_CHECKING:
    from ._curve import CurveFit


@dataclass
class CurveFunction:
    """A function f(x, a, b, ...), whose x is arranged as xdata is."""

    f: Callable[..., Any]
    xdata: Any
    is_named: bool
    inputs: list[str]  # the columns of x

    def trace(
        self, variables: Mapping[str, list[str]], p0: Any
    ) -> tuple[str, dict[str, str]]:
        """Return the formula, and the parameter behind each of its constants."""
        taken = _trace.RESERVED.union(*variables.values())
        names: dict[str, str] = {}
        for i, parameter in enumerate(self._parameters(p0)):
            name = parameter if parameter.isascii() else f"p{i}"
            while name in taken or name in names or keyword.iskeyword(name):
                name += "_"
            names[name] = parameter
        symbols = {
            column: _trace.Symbol(variables[column][0])
            for column in self.inputs
            if len(variables[column]) == 1
        }
        try:
            value = self.f(self._arrange(symbols), *map(_trace.Symbol, names))
            return _trace.text_of(value), names
        except (TypeError, AttributeError) as error:
            raise _no_formula(error) from error

    def check(
        self, table: Table, fit: CurveFit, parameters: list[str], fixed: Any
    ) -> None:
        """Call f on numbers, since on symbols it may silently have done otherwise."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", GpregWarning)  # The fit has told of gaps.
            curve = fit.predict(pd.DataFrame(table.columns))
        measured, constants = table.columns[fit.model["target"]], fit.constants
        bars = table.columns.get(fit.model.get("sigma", ""), np.ones(len(table)))
        rows = np.isfinite(measured - curve) & (bars > 0)
        if "group" in constants:  # One group will do.
            group = constants["group"].iloc[-1]
            rows &= table.columns[fit.model["group"]] == group
            constants = constants[constants["group"].fillna(group) == group]
        values = {**fixed, **constants["value"].to_dict()}
        # Only gpreg knows the numbers for words and dates, so their NaN always passes.
        numbers = {
            name: table.columns[name][rows]
            if table.kinds[name] == "number"
            else np.full(rows.sum(), np.nan)
            for name in self.inputs
        }
        with np.errstate(all="ignore"):
            own = self.f(self._arrange(numbers), *[values[p] for p in parameters])
            gap, residual, size = (
                np.linalg.norm((other - curve[rows]) / bars[rows])
                for other in (own, measured[rows], 0)
            )
        if gap > 0.01 * residual + 1e-9 * size:
            raise _no_formula(
                f"on symbols it gave {fit.model['best']['symbolic']}, which has other "
                "values. It may combine rows, as x.min() does, or need more digits"
            )

    def _parameters(self, p0: Any) -> list[str]:
        listed = list(inspect.signature(self.f).parameters.values())[1:]
        names = [p.name for p in listed if p.kind <= p.POSITIONAL_OR_KEYWORD]
        if p0 is not None and not isinstance(p0, Mapping):
            count = len(np.atleast_1d(p0))  # As in SciPy.
            names = names[:count] + [f"p{i}" for i in range(len(names), count)]
        elif any(p.kind == p.VAR_POSITIONAL for p in listed):
            names = []
        if not names:
            raise ValueError("f must name all its constants after x, or else give p0")
        return names

    def _arrange(self, columns: Mapping[str, Any]) -> Any:
        if self.is_named:
            return Bunch(**columns)
        rows = list(columns.values())
        return rows[0] if np.ndim(self.xdata) == 1 else rows


def _no_formula(reason: object) -> TypeError:
    return TypeError(
        f"f cannot be written as a formula: {reason}. Use NumPy's elementary functions "
        "in it, or fit any function with gpreg.minimize(..., residuals=True)"
    )
