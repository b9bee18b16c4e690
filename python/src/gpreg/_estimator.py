"""What the scikit-learn estimators share: their parameters, and reading X."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_array
from sklearn.utils.validation import validate_data

from . import _flags
from ._columns import Columns
from ._model import Model
from ._program import Program
from ._result import Result
from ._table import Kind, Table, as_frame, distinct

# Flags that an estimator sets itself, or that would make it something else.
_RESERVED = "target", "weights", "ode"
_NOT_FLAGS = "random_state", "verbose", "progress", "binary", "options"
_NUMBERS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class Estimator(Result, BaseEstimator):  # type: ignore[misc]
    """The base of SymbolicRegressor and SymbolicClassifier."""

    random_state: _flags.Seed
    verbose: bool
    progress: bool | None
    binary: str | os.PathLike[str] | None
    options: Mapping[str, Any] | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _fitted(self) -> Model:
        if not hasattr(self, "_model"):
            raise NotFittedError(f"this {type(self).__name__} is not fitted; call fit")
        return self._model

    def _begin(self) -> dict[str, Any]:
        """Return the flags of a fit, and forget the last one, in case this fails."""
        for name in [name for name in vars(self) if name.endswith("_")] + ["_model"]:
            self.__dict__.pop(name, None)
        own = {
            name.replace("_", "-"): value
            for name, value in self.get_params(deep=False).items()
            if name not in _NOT_FLAGS
        }
        own["seed"] = _flags.seed_of(self.random_state, self.options)
        return _flags.merge(own, self.options, _RESERVED, {"seed": "random_state"})

    def _read(
        self, X: Any, y: Any, options: Mapping[str, Any], *, y_numeric: bool
    ) -> tuple[Table, NDArray[Any]]:
        """Check the training data, and return the table of X, with y as an array."""
        if (frame := as_frame(X)) is None:
            X, y = validate_data(
                self, X, y, y_numeric=y_numeric, ensure_min_samples=2, **_NUMBERS
            )
            frame = pd.DataFrame(X, copy=False)
        else:
            y = validate_data(self, y=y, y_numeric=y_numeric)
            validate_data(self, frame, y, skip_check_array=True)
            if len(frame) < 2 or frame.shape[1] < 1:
                raise ValueError(f"X has the shape {frame.shape}; a fit needs 2 rows")
        if not hasattr(self, "feature_names_in_"):
            frame = frame.set_axis([f"x{i}" for i in range(frame.shape[1])], axis=1)
        listed = _flags.as_list(options.get("categories"))
        labels = [name for item in listed for name in [item, *str(item).split(",")]]
        table = Table.of(frame, [*labels, options.get("group", "")])
        self._places = {name: i for i, name in enumerate(table.columns)}
        self._kinds: dict[str, Kind] = dict(table.kinds)
        asked = {*labels, options.get("group"), *_columns_of_split(options)}
        table.drop_free_text(
            name
            for name, dtype in zip(self._places, frame.dtypes, strict=True)
            if name not in asked and not isinstance(dtype, pd.CategoricalDtype)
        )
        return table, y

    def _search(
        self, table: Table, options: dict[str, Any], weights: NDArray[np.float64] | None
    ) -> bool:
        """Fit the target that options names. Return whether Ctrl-C ended the search."""
        features = [name for name in table.columns if name != options["target"]]
        if weights is not None:
            options["weights"] = table.add("sample_weight", weights)
        listed = _flags.as_list(options.get("categories"))
        options["categories"] = listed + table.categories(but=listed)
        options["keep-all"] = not (options.get("features") or options.get("ignore"))

        program = Program(self.binary, self.verbose, self.progress)
        model, interrupted = Model.fit(program, ["fit"], options, table)
        read = model.columns_read()
        self._fit_only: Sequence[int] = [
            place
            for name, place in self._places.items()
            if name not in read
            and (
                name not in features
                or name == options.get("sigma")
                or table.varies(name)
            )
        ]
        self._keep(model)
        return interrupted

    def _keep(self, model: Model) -> None:
        self._model = model
        self.model_ = model.document
        names = getattr(self, "feature_names_in_", self._places)
        given = dict(zip(distinct(names), names, strict=True))
        self.variables_: dict[str, str] = {
            variable["name"]: given.get(variable["column"], variable["column"])
            for variable in model.document["variables"]
        }

    def _new_columns(self, X: Any) -> Columns:
        """Check new data against that of the fit."""
        self._fitted()
        names = getattr(self, "feature_names_in_", None)
        if (frame := as_frame(X)) is None:
            are_numbers = all(kind == "number" for kind in self._kinds.values())
            X = check_array(
                X, dtype=np.float64 if are_numbers else object, ensure_all_finite=False
            )
        elif names is not None and list(frame.columns) == list(names):
            # scikit-learn's checks would take longer than the prediction.
            return Columns(frame, self._places, self._kinds)
        X = self._complete(X if frame is None else frame)
        validate_data(self, X, reset=False, skip_check_array=True)
        return Columns(X, self._places, self._kinds)

    def _complete(self, X: Any) -> Any:
        """Give X the shape that it had in the fit, with gaps for fit-only columns."""
        if not self._fit_only:
            return X
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            spare = self.feature_names_in_[self._fit_only]
            frame = X.drop(columns=spare, errors="ignore")
            for place, name in zip(self._fit_only, spare, strict=True):
                frame.insert(min(place, frame.shape[1]), name, X.get(name, np.nan))
            return frame
        if X.shape[1] == self.n_features_in_ - len(self._fit_only):
            X = np.asarray(X)
            X = X if X.dtype.kind == "O" else X.astype(np.float64)
            for place in self._fit_only:
                X = np.insert(X, place, np.nan, axis=1)
        return X


def front_of(part: Mapping[str, Any], figures: Sequence[str]) -> pd.DataFrame:
    """Return a front with its size, some figures, best and formula, and all others."""
    front = pd.json_normalize(part["front"], sep="_")
    front["best"] = front["size"] == part["best"]["size"]
    first = ["size", *figures, "best", "formula"]
    front = front.reindex(columns=first + [name for name in front if name not in first])
    return front.astype(dict.fromkeys(figures, float))


def pick(part: Mapping[str, Any], size: int | None) -> str:
    """Return the front's formula of a size, or the best."""
    if size is None:
        return str(part["best"]["formula"])
    formulas: dict[int, str] = {f["size"]: f["formula"] for f in part["front"]}
    if size not in formulas:
        raise ValueError(f"the front has the sizes {list(formulas)}, not {size}")
    return formulas[size]


def _columns_of_split(options: Mapping[str, Any]) -> list[str]:
    kind, _, column = str(options.get("split")).partition(":")
    return [column] if kind == "group" else []


def check_weights(
    sample_weight: ArrayLike | None, rows: int
) -> NDArray[np.float64] | None:
    if sample_weight is None:
        return None
    weights: NDArray[np.float64] = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
    )
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, not {(rows,)}")
    if weights.min() < 0 or weights.max() == 0:
        raise ValueError("sample_weight must not be negative, or all zero")
    return weights
