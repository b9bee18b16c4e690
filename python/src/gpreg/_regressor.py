"""The scikit-learn estimator."""

from __future__ import annotations

import json
import os
import re
import tempfile
import warnings
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _program

if TYPE_CHECKING:
    import sympy

# Flags that the estimator sets itself, or that would make it something else.
_RESERVED = {*_program.LAYOUT, "target", "weights", "names", "format", "ode", "help"}


class SymbolicRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Find a formula that predicts y from the columns of X.

    A parameter that is None takes the default of `gpreg fit`. The first limit reached
    ends a fit. With none, it ends when it stops improving, or after 30 seconds.

    Parameters
    ----------
    time : limit in seconds, or as text such as "5m".
    generations, evaluations : limits by count.
    stagnation : limit on generations with no improvement.
    ops : the operators, as "+,-,*,/,sin" or a list.
    max_size : the most variables, constants and operators in a formula.
    loss : "squared", "absolute", "huber", "quantile:0.9" or another of gpreg's.
        With None, gpreg infers the noise, and leaves out stray rows.
    engine : "guided" or "classic".
    population, islands : the size of the search.
    device : "auto", "cpu", "cuda" or "cuda:0,1".
    threads : CPU threads; all by default.
    random_state : gpreg's seed, or a RandomState to draw it from.
        With None, it is drawn from NumPy's global one.
    verbose : whether to show gpreg's notes on standard error.
    binary : the path of gpreg; otherwise GPREG_BINARY, and then the PATH.
    options : other flags, such as {"holdout": 0.2, "positive": True}.

    Attributes
    ----------
    formula_ : the best formula, as text.
    front_ : a DataFrame of formulas, each larger and with less loss than the last.
    short_size_ : where the best formula is a long approximation, the size of the
        shortest that gives most of its accuracy, for predict's size. Otherwise None.
    variables_ : the column behind each name in the formulas.
    model_ : gpreg's whole JSON result.
    """

    # The positions of the columns of X that serve only the fit, such as error bars.
    _fit_only: Sequence[int] = ()

    def __init__(
        self,
        *,
        time: float | str | None = None,
        generations: int | None = None,
        evaluations: int | None = None,
        stagnation: int | None = None,
        ops: str | Sequence[str] | None = None,
        max_size: int | None = None,
        loss: str | None = None,
        engine: str | None = None,
        population: int | None = None,
        islands: int | None = None,
        device: str | None = None,
        threads: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        verbose: bool = False,
        binary: str | os.PathLike[str] | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.time = time
        self.generations = generations
        self.evaluations = evaluations
        self.stagnation = stagnation
        self.ops = ops
        self.max_size = max_size
        self.loss = loss
        self.engine = engine
        self.population = population
        self.islands = islands
        self.device = device
        self.threads = threads
        self.random_state = random_state
        self.verbose = verbose
        self.binary = binary
        self.options = options

    def fit(
        self,
        X: ArrayLike | pd.DataFrame,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
    ) -> SymbolicRegressor:
        """Search for formulas, with each row's loss multiplied by any sample_weight.

        Ctrl-C keeps the result so far, and then raises KeyboardInterrupt.
        """
        # A fit that fails must not leave the last model beside the new columns.
        for name in ("model_", "formula_", "front_", "short_size_", "variables_"):
            self.__dict__.pop(name, None)
        options = self._options()
        target = getattr(y, "name", None)
        # A header with a word in it cannot equal a row, which gpreg would pass over.
        if not (isinstance(target, str) and target[:1].isalpha()):
            target = "y"
        features, values = validate_data(
            self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2
        )
        count = self.n_features_in_
        given = list(
            getattr(self, "feature_names_in_", map("x{}".format, range(count)))
        )
        names = _distinct([*given, target, "sample_weight"])
        self._columns = names[:-1]
        table = [features, values.astype(np.float64)]
        options["target"] = names[count]
        # With no loss named, gpreg would take a target of 0 and 1 for classes.
        if self.loss is None and np.isin(table[1], (0, 1)).all():
            options["loss"] = "squared"
        if sample_weight is not None:
            table.append(_weights(sample_weight, len(values)))
            options["weights"] = names[-1]
        if options.get("features") is None and options.get("ignore") is None:
            options["features"] = _features(names[:count], options)

        result = _program.run(
            [_program.find(self.binary), "fit", "-", *_program.flags(options)],
            self._columns if sample_weight is None else names,
            np.column_stack(table),
            self.verbose,
        )
        if result.interrupted and not result.output.endswith("}\n"):
            raise KeyboardInterrupt
        self._keep(json.loads(result.output), dict(zip(names, given, strict=False)))
        read = _columns_read(self.model_)
        self._fit_only = [
            i
            for i, name in enumerate(names[:count])
            if name not in read
            and (name == options.get("sigma") or np.ptp(features[:, i]) > 0)
        ]
        if result.interrupted:
            raise KeyboardInterrupt
        return self

    def predict(
        self, X: ArrayLike | pd.DataFrame, *, size: int | None = None
    ) -> NDArray[np.float64]:
        """Apply the best formula, or the front's formula of that size.

        X may lack the columns that serve only the fit, such as sigma's.
        A row where the formula has no value gives NaN, with a warning.
        """
        formula = self._formula(size)
        features = validate_data(self, self._complete(X), dtype=np.float64, reset=False)
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder, "model.json")
            model.write_text(json.dumps(self.model_), encoding="utf-8")
            flags = _program.flags({"pick": size, "no-header": True})
            result = _program.run(
                [_program.find(self.binary), "predict", str(model), "-", *flags],
                self._columns,
                np.column_stack([features, np.zeros(len(features))]),
            )
        if result.interrupted:
            raise KeyboardInterrupt
        cells = result.output.splitlines()
        predictions = np.array([float(cell.strip('"') or "nan") for cell in cells])
        if undefined := np.isnan(predictions).sum():
            message = f"{formula} has no value on {undefined} of {len(cells)} rows"
            warnings.warn(message, _program.GpregWarning, stacklevel=2)
        return predictions

    def to_sympy(self, *, size: int | None = None) -> sympy.Expr:
        """Return the best formula, or that of this size, over real SymPy symbols."""
        from ._symbolic import to_sympy  # SymPy is slow to import.

        return to_sympy(self._formula(size), self.model_.get("define", ()))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _complete(self, X: ArrayLike | pd.DataFrame) -> ArrayLike | pd.DataFrame:
        """Give X the shape that it had in the fit, with 1 in each fit-only column."""
        if not self._fit_only:
            return X
        if hasattr(X, "columns") and hasattr(self, "feature_names_in_"):
            frame: pd.DataFrame = X if isinstance(X, pd.DataFrame) else _frame(X)
            spare = self.feature_names_in_[self._fit_only]
            frame = frame.drop(columns=spare, errors="ignore")
            for position, name in zip(self._fit_only, spare, strict=True):
                frame.insert(min(position, frame.shape[1]), name, 1.0)
            return frame
        table: NDArray[np.float64] = check_array(
            X, dtype=np.float64, ensure_all_finite=False
        )
        if table.shape[1] == self.n_features_in_:
            table = np.delete(table, self._fit_only, axis=1)
        elif table.shape[1] != self.n_features_in_ - len(self._fit_only):
            return X
        for position in self._fit_only:
            table = np.insert(table, position, 1.0, axis=1)
        return table

    def _options(self) -> dict[str, Any]:
        parameters = self.get_params(deep=False)
        own = {"random_state", "verbose", "binary", "options"}
        options = {
            name.replace("_", "-"): value
            for name, value in parameters.items()
            if name not in own
        }
        if self.loss == "logistic":
            raise ValueError("loss='logistic' fits classes, and this is a regressor")
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        options["seed"] = seed
        for key, value in (self.options or {}).items():
            flag = key.lstrip("-").replace("_", "-")
            if flag in _RESERVED:
                raise ValueError(f"options cannot hold {key!r} in a SymbolicRegressor")
            if flag in options:
                name = "random_state" if flag == "seed" else flag.replace("-", "_")
                if name in parameters:
                    raise ValueError(f"give {key!r} as the parameter {name}")
            options[flag] = value
        return {**options, "format": "json"}

    def _keep(self, model: dict[str, Any], given: Mapping[str, str]) -> None:
        self.model_ = model
        self.formula_: str = model["best"]["formula"]
        self.short_size_: int | None = model.get("short", {}).get("size")
        self.variables_: dict[str, str] = {
            variable["name"]: given.get(variable["column"], variable["column"])
            for variable in model["variables"]
        }
        front = pd.json_normalize(model["front"], sep="_")
        front["best"] = front["size"] == model["best"]["size"]
        first = ["size", "rmse", "r2", "best", "formula"]
        front = front[first + [name for name in front if name not in first]]
        self.front_: pd.DataFrame = front.astype({"rmse": float, "r2": float})

    def _formula(self, size: int | None) -> str:
        check_is_fitted(self)
        if size is None:
            return self.formula_
        formulas: dict[int, str] = {
            entry["size"]: entry["formula"] for entry in self.model_["front"]
        }
        if size not in formulas:
            raise ValueError(f"the front has the sizes {list(formulas)}, not {size}")
        return formulas[size]


def _frame(table: Any) -> pd.DataFrame:
    """Convert another library's data frame."""
    return pd.DataFrame(np.asarray(table), columns=list(table.columns))


def _columns_read(model: Mapping[str, Any]) -> set[str]:
    """Return the columns behind a model's variables, derived ones included."""
    reading = model.get("reading", {})
    formulas = " ".join(derived["formula"] for derived in reading.get("derive", ()))
    words = set(re.findall(r"\w+", formulas))
    inputs = [entry for entry in reading.get("inputs", ()) if entry["name"] in words]
    return {entry["column"] for entry in model["variables"] + inputs}


def _distinct(names: Iterable[str]) -> list[str]:
    """Return names that gpreg keeps as they are: trimmed, on one line, and unique."""
    taken: dict[str, None] = {}
    for position, name in enumerate(names):
        name = "".join(c if c.isprintable() else " " for c in name)
        name = " ".join(name.split()) or f"x{position}"
        while name in taken:
            name += "_"
        taken[name] = None
    return list(taken)


def _features(columns: list[str], options: Mapping[str, Any]) -> list[str]:
    """List every feature, or gpreg leaves out those named like an id or error bars."""
    derive = options.get("derive") or ()
    formulas = [derive] if isinstance(derive, str) else derive
    derived = [formula.partition("=")[0].strip() for formula in formulas]
    special = options.get("group"), options.get("sigma")
    return [_program.quote(name) for name in columns + derived if name not in special]


def _weights(sample_weight: ArrayLike, rows: int) -> NDArray[np.float64]:
    weights: NDArray[np.float64] = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
    )
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, not {(rows,)}")
    if weights.min() < 0 or weights.max() == 0:
        raise ValueError("sample_weight must not be negative, or all zero")
    return weights
