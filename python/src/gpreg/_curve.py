"""Fitting the constants of a known formula."""

from __future__ import annotations

import math
import os
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from . import _constants, _flags
from ._columns import Columns
from ._curve_function import CurveFunction
from ._errors import GpregWarning, Interrupted
from ._model import Model, identifiers, noise_of, variables_of
from ._program import Program
from ._result import Result
from ._table import Table, as_frame, distinct, target_name, word

if TYPE_CHECKING:
    import sympy

_RESERVED = "target", "ode", "refit", "constant"


class CurveFit(Result):
    """The result of curve_fit. It unpacks as `popt, pcov`, like SciPy's.

    Attributes
    ----------
    params, stderr : dicts of each constant's value and standard error.
    covariance : their covariance, as a DataFrame.
    popt, pcov : the values and the covariance as arrays, in the same order.
    constants : a DataFrame of values and errors, with those of each group too.
    formula : the formula with its fitted values, as text.
    rmse, r2, rss, aic, bic, reduced_chi2 : the figures of the fit, or NaN.
    noise : how the rows lie around the curve: `summary`, `deviation` and more.
    model : gpreg's whole JSON result.
    """

    def __init__(
        self, model: Model, table: Table, inputs: list[str], names: Mapping[str, str]
    ) -> None:
        """names has the user's name for each constant, in the user's order."""
        self._model, self._inputs, self._kinds = model, inputs, table.kinds
        self.model, best = model.document, model.document["best"]
        self.formula: str = best["formula"]
        greek = {name: given for name, given in names.items() if not given.isascii()}
        symbolic: str = best.get("symbolic", self.formula)
        self._symbolic = "".join(greek.get(w, w) for w in re.split(r"(\w+)", symbolic))
        self.constants = _constants.frame_of(best).rename(index=names)
        shared = self.constants.iloc[: len(best.get("constants", ()))]
        order = [n for n in names.values() if n in shared.index] or list(shared.index)
        self.params = {name: float(shared["value"][name]) for name in order}
        self.stderr = {name: float(shared["stderr"][name]) for name in order}
        root = _constants.root_of(best)[:, shared.index.get_indexer(pd.Index(order))]
        self.covariance = _constants.covariance_of(root, self.stderr)
        self.constants = pd.concat([shared.loc[order], self.constants[len(order) :]])
        self.popt = np.array(list(self.params.values()))
        self.pcov = self.covariance.to_numpy(copy=True)
        self.rmse, self.r2, self.rss, self.aic, self.bic, self.reduced_chi2 = (
            math.nan if best.get(name) is None else float(best[name])
            for name in ("rmse", "r2", "rss", "aic", "bic", "reduced_chi2")
        )
        self.noise = noise_of(self.model["noise"]) if "noise" in self.model else None

    def __iter__(self) -> Iterator[NDArray[np.float64]]:
        return iter((self.popt, self.pcov))

    def __getitem__(self, index: int) -> NDArray[np.float64]:
        return (self.popt, self.pcov)[index]

    def predict(self, xdata: Any) -> NDArray[np.float64]:
        """Apply the fitted formula to data of the same form as that of the fit."""
        return self._model.values(self._columns(xdata))

    def predict_interval(
        self, xdata: Any, level: float = 0.95, *, band: bool = False
    ) -> NDArray[np.float64]:
        """Return a lower and an upper bound for each row, in the shape (rows, 2).

        They should hold the share `level` of new measurements or, with band=True,
        the true curve in that share of fits.
        """
        return self._model.interval(self._columns(xdata), level, band)

    def conf_int(self, level: float = 0.95) -> pd.DataFrame:
        """Return `constants` with the lower and upper ends of confidence intervals."""
        freedom = (self.noise or {}).get("degrees_of_freedom")
        return _constants.with_intervals(self.constants, level, freedom)

    def to_sympy(self) -> sympy.Expr:
        """Return the fitted formula over real SymPy symbols."""
        from ._symbolic import to_sympy  # SymPy is slow to import.

        return to_sympy(self.formula, self.model.get("define", ()))

    def __repr__(self) -> str:
        lines = [
            f"{self.model['target']} = {self._symbolic}",
            *_constants.describe(self.constants),
        ]
        if not math.isnan(self.reduced_chi2):
            lines.append(f"The reduced chi-squared is {self.reduced_chi2:.3g}.")
        elif self.noise:
            lines.append(self.noise.summary)
        return "\n".join(lines)

    def _columns(self, xdata: Any) -> Columns:
        if (frame := as_frame(xdata)) is not None:
            places = {name: i for i, name in enumerate(distinct(frame.columns))}
            return Columns(frame, places, self._kinds)
        columns = np.atleast_2d(xdata)
        if columns.ndim != 2 or len(columns) != len(self._inputs):
            raise ValueError(
                f"xdata needs a row for each of {self._inputs}, or columns of those "
                f"names, and has the shape {np.shape(xdata)}"
            )
        return Columns(
            columns.T, {n: i for i, n in enumerate(self._inputs)}, self._kinds
        )


def curve_fit(
    f: str | Callable[..., Any],
    xdata: Any,
    ydata: ArrayLike | str,
    p0: Sequence[float | None] | Mapping[str, float] | None = None,
    sigma: ArrayLike | str | None = None,
    absolute_sigma: bool = False,
    *,
    bounds: Any = None,
    fixed: Mapping[str, float] | None = None,
    loss: str | None = None,
    group: str | None = None,
    shared: Sequence[str] | None = None,
    verbose: bool = False,
    binary: str | os.PathLike[str] | None = None,
    options: Mapping[str, Any] | None = None,
) -> CurveFit:
    """Fit the constants of a known formula. No starting values are needed.

    Parameters
    ----------
    f : a function `f(x, a, b, ...)` of NumPy's arithmetic, or text such as
        "a*exp(-k*x)", in which every name that is not a column is a constant.
    xdata : one column, which text calls x; an array with a row for each variable,
        which text calls x0, x1 and so on; or a DataFrame or a dict of columns.
    ydata : the measurements, or the name of their column in xdata.
    p0 : starting values, in order or by name. Any may be left out, or be None.
    sigma : the error bars of ydata, or the name of their column.
    absolute_sigma : whether sigma gives the size of the errors, and not only their
        relative sizes, as in SciPy.
    bounds : SciPy's (lower, upper) or Bounds, or a dict of (lower, upper) by name.
    fixed : a dict of the constants that keep a given value.
    loss : "absolute", "huber", "poisson" or another of gpreg's; "squared" by default.
    group : a column of xdata, each of whose groups gets its own constants.
    shared : the constants that have one value for all the groups.
    verbose, binary, options : as for SymbolicRegressor, with the flags of gpreg eval.
    """
    program, fixed = Program(binary, verbose), fixed or {}
    own = {"loss": loss, "group": group, "shared": None, "sigma": None, "set": None}
    flags = _flags.merge(own, options, _RESERVED, {"set": "fixed"})
    table, is_named = _table_of(f, xdata, group)
    special = [name for name in (ydata, sigma) if isinstance(name, str)]
    if missing := [name for name in special if name not in table.columns]:
        raise ValueError(f"xdata has no column {missing[0]!r}")
    inputs = [name for name in table.columns if name not in special]
    if not isinstance(ydata, str):
        name = word(target_name(ydata))
        is_constant = isinstance(f, str) and name in identifiers(f)
        ydata = table.add(f"measured {name}" if is_constant else name, ydata)
    if sigma is None and absolute_sigma:
        sigma = 1.0
    if sigma is not None and not isinstance(sigma, str):
        bars = np.full(len(table), sigma) if np.ndim(sigma) == 0 else sigma
        sigma = table.add("error bars", bars)
    flags |= {"target": ydata, "sigma": sigma, "refit": True}
    flags["categories"] = _flags.as_list(flags.get("categories")) + table.categories(
        but=table.free_text(name for name in inputs if name != group)
    )

    variables = variables_of(program, table, flags)
    if isinstance(f, str):
        taken = {name for names in variables.values() for name in names}
        text, names = f, {n: n for n in identifiers(f) if n not in taken}
        if not taken.intersection(identifiers(f)):
            known = [name for column in inputs for name in variables[column]]
            raise ValueError(
                f"{f!r} uses none of the variables {known}; "
                'to name yours, give xdata as a dict, such as {"t": t}'
            )
    else:
        function = CurveFunction(f, xdata, is_named, inputs)
        text, names = function.trace(variables, p0)
    spelt = {given: name for name, given in names.items()}
    starts, limits = _by_name(p0, list(spelt)), _bounds_by_name(bounds, list(spelt))
    if unknown := [
        n for n in [*fixed, *starts, *limits, *_flags.as_list(shared)] if n not in spelt
    ]:
        raise ValueError(f"{unknown[0]!r} is not among the constants {list(spelt)}")
    if spelt and len(fixed) == len(spelt):
        raise ValueError("every constant is fixed; leave at least one to be fitted")
    flags["set"] = _constants.fix({spelt[name]: fixed[name] for name in fixed})
    flags["shared"] = [spelt[name] for name in _flags.as_list(shared)]
    # Left to itself, gpreg refuses a constant that looks like a misspelt column.
    if starts or limits or not (is_named and isinstance(f, str)):
        flags["constant"] = [
            _constants.declare(name, starts.get(given), limits.get(given))
            for name, given in names.items()
            if given not in fixed
        ]

    command = "eval", f"({text})"
    model, interrupted = Model.fit(program, command, flags, table)
    if sigma is not None and loss in (None, "squared") and "weights" not in flags:
        factor = _scale_errors(model.document, absolute_sigma)
        if 0 < factor < 0.9 and not (absolute_sigma or interrupted):
            # The plot's band would be too wide, so draw it with bars of the right size.
            table.columns[sigma] = table.columns[sigma] * factor
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", GpregWarning)  # They have been given.
                model.plot = Model.fit(program, command, flags, table)[0].plot
    result = CurveFit(model, table, inputs, names)
    if interrupted:
        raise Interrupted(result)
    if callable(f):
        function.check(table, result, list(spelt), fixed)
    return result


def _table_of(f: Any, xdata: Any, group: str | None) -> tuple[Table, bool]:
    """Return the columns of xdata, and whether the user named them."""
    if (frame := as_frame(xdata)) is not None:
        return Table.of(frame, _flags.as_list(group)), True
    table = Table()
    if np.ndim(xdata) == 1:
        name = getattr(xdata, "name", None)
        is_used = isinstance(name, str) and (
            callable(f) or (name in identifiers(f) and "x" not in identifiers(f))
        )
        table.add(word(name) if is_used else "x", xdata)
    elif np.ndim(xdata) == 2:
        if np.shape(xdata)[1] == 1:
            raise ValueError("xdata needs a row for each variable; give xdata.ravel()")
        for i, row in enumerate(np.asarray(xdata)):
            table.add(f"x{i}", row)
    else:
        raise ValueError(f"xdata must have 1 or 2 dimensions, not {np.ndim(xdata)}")
    return table, False


def _by_name(values: Any, names: list[str]) -> dict[str, Any]:
    if values is None or isinstance(values, Mapping):
        return dict(values or {})
    if len(values := np.atleast_1d(values)) != len(names):
        raise ValueError(f"give a value for each of {names}, and not {len(values)}")
    return dict(zip(names, values, strict=True))


def _bounds_by_name(bounds: Any, names: list[str]) -> dict[str, Any]:
    if bounds is None or isinstance(bounds, Mapping):
        return dict(bounds or {})
    ends = (bounds.lb, bounds.ub) if hasattr(bounds, "lb") else bounds
    if len(ends) != 2:
        raise ValueError("bounds is (lower, upper), or a dict of those by name")
    lower, upper = (
        _by_name(np.repeat(end, len(names)) if np.size(end) == 1 else end, names)
        for end in ends
    )
    return {name: (lower[name], upper[name]) for name in names}


def _scale_errors(document: dict[str, Any], is_absolute: bool) -> float:
    """Take error bars as SciPy does, and return by what factor that changes the errors.

    gpreg itself scales the bars only if they are too small.
    """
    best, noise = document["best"], document.get("noise", {})
    if not noise.get("deviation") or best.get("reduced_chi2") is None:
        return 1.0
    constants = [*best.get("constants", ()), *best.get("per_group", ())]
    deviation = 1.0 if is_absolute else math.sqrt(best["reduced_chi2"])
    factor, noise["deviation"] = deviation / noise["deviation"], deviation
    noise["degrees_of_freedom"] = (
        0 if is_absolute else document["rows"] - len(constants)
    )
    best["covariance_root"] = (
        factor * np.array(best.get("covariance_root", []))
    ).tolist()
    for constant in constants:
        if constant["stderr"] is not None:
            constant["stderr"] *= factor
    return float(factor)
