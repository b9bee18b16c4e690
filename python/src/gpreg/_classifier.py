"""The scikit-learn classifier."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_expit, log_softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from ._estimator import Estimator, check_weights, front_of, pick
from ._flags import Seed
from ._model import Model
from ._table import target_name, word

if TYPE_CHECKING:
    import sympy


class SymbolicClassifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """Find formulas for the log-odds of 2 to 20 classes.

    Of two classes, the formula is the log-odds of `classes_[1]`. Of more, each class
    has a formula for its log-odds against the rest.

    The parameters are those of SymbolicRegressor, without `loss`.

    Attributes
    ----------
    classes_ : the labels, sorted.
    formulas_ : a dict from each class that has a formula to the best one, as text.
    formula_ : that formula, if there are two classes.
    front_ : a DataFrame of each class's formulas, from the smallest up.
    variables_ : the column behind each name in the formulas.
    model_ : gpreg's whole JSON result.
    """

    def __init__(
        self,
        *,
        time: float | str | None = None,
        generations: int | None = None,
        evaluations: int | None = None,
        stagnation: int | None = None,
        ops: str | Sequence[str] | None = None,
        max_size: int | None = None,
        engine: str | None = None,
        population: int | None = None,
        islands: int | None = None,
        device: str | None = None,
        threads: int | None = None,
        random_state: Seed = None,
        verbose: bool = False,
        progress: bool | None = None,
        binary: str | os.PathLike[str] | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.time = time
        self.generations = generations
        self.evaluations = evaluations
        self.stagnation = stagnation
        self.ops = ops
        self.max_size = max_size
        self.engine = engine
        self.population = population
        self.islands = islands
        self.device = device
        self.threads = threads
        self.random_state = random_state
        self.verbose = verbose
        self.progress = progress
        self.binary = binary
        self.options = options

    def fit(
        self,
        X: ArrayLike | pd.DataFrame,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
    ) -> SymbolicClassifier:
        """Search for formulas, with each row's loss multiplied by any sample_weight.

        Ctrl-C keeps the result so far, and then raises KeyboardInterrupt.
        """
        options = self._begin()
        if "loss" in options:
            raise ValueError("options cannot hold 'loss', since classes have their own")
        table, labels = self._read(X, y, options, y_numeric=False)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        weights = check_weights(sample_weight, len(codes))
        counts = np.bincount(codes, weights)
        if not 2 <= np.count_nonzero(counts) <= 20:
            raise ValueError(
                f"y has {np.count_nonzero(counts)} class(es) with any weight; "
                "a fit needs 2 to 20 classes"
            )
        self._commonest = int(counts.argmax())
        # gpreg refuses a class that has no weight, and its rows count for nothing.
        codes = np.where(counts[codes] > 0, codes, self._commonest)
        self._names = _names_of(self.classes_)
        names = np.array(self._names, dtype=object)[codes]
        options["target"] = table.add(word(target_name(y)), names, "word")
        options["loss"] = "logistic"
        if self._search(table, options, weights):
            raise KeyboardInterrupt
        return self

    def decision_function(
        self, X: ArrayLike | pd.DataFrame, *, size: int | None = None
    ) -> NDArray[np.float64]:
        """Return the log-odds: one for each row of two classes, or else one per class.

        For two classes, size takes the front's formula of that size.
        """
        odds = self._odds_by_class(X, size)
        return odds[:, 1] if len(self.classes_) == 2 else odds

    def predict_proba(
        self, X: ArrayLike | pd.DataFrame, *, size: int | None = None
    ) -> NDArray[np.float64]:
        """Return each row's probabilities of classes_, which add up to 1, or NaN."""
        return np.exp(self.predict_log_proba(X, size=size))

    def predict_log_proba(
        self, X: ArrayLike | pd.DataFrame, *, size: int | None = None
    ) -> NDArray[np.float64]:
        """Return the logarithm of predict_proba, even where that underflows."""
        return np.asarray(log_softmax(log_expit(self._odds_by_class(X, size)), axis=1))

    def predict(
        self, X: ArrayLike | pd.DataFrame, *, size: int | None = None
    ) -> NDArray[Any]:
        """Return each row's likeliest class.

        A row where a formula has no value gets the commonest class, with a warning.
        """
        odds = self._odds_by_class(X, size)
        best = np.where(
            np.isnan(odds).any(axis=1), self._commonest, odds.argmax(axis=1)
        )
        return np.asarray(self.classes_[best])

    def to_sympy(self, label: Any = None) -> sympy.Expr:
        """Return the log-odds of a class, which two classes need not name, in SymPy."""
        from ._symbolic import to_sympy  # SymPy is slow to import.

        definitions = self._fitted().document.get("define", ())
        if label is None and len(self.formulas_) == 1:
            (label,) = self.formulas_
        if label not in self.formulas_:
            raise ValueError(f"give one of the classes {list(self.formulas_)}")
        return to_sympy(self.formulas_[label], definitions)

    def _odds_by_class(self, X: Any, size: int | None) -> NDArray[np.float64]:
        model, columns = self._fitted(), self._new_columns(X)
        if size is not None and len(model.parts) > 1:
            raise ValueError("each class has a front of its own; leave out size")
        odds = np.full((columns.rows, len(self.classes_)), -np.inf)
        for i, part in enumerate(model.parts):
            values = model.values(columns, pick(part, size), i)
            if len(model.parts) == 1:  # It is one class against the other.
                odds[:, self._fitted_classes] = -values[:, None]
            odds[:, self._names.index(part["class"])] = values
        return odds

    def _keep(self, model: Model) -> None:
        super()._keep(model)
        self._fitted_classes = [self._names.index(n) for n in model.document["classes"]]
        labels = self.classes_.tolist()
        parts = {labels[self._names.index(part["class"])]: part for part in model.parts}
        self.formulas_: dict[Any, str] = {
            label: pick(part, None) for label, part in parts.items()
        }
        if len(parts) == 1:
            self.formula_: str = pick(model.document, None)
        fronts = [
            front_of(part, ["loss", "accuracy", "auc"]) for part in parts.values()
        ]
        for label, front in zip(parts, fronts, strict=True):
            front.insert(0, "class", label)
        self.front_ = pd.concat(fronts, ignore_index=True)

    def _details(self) -> str:
        figures = self.model_.get("classification") or self.model_["best"]
        return f"The accuracy is {figures['accuracy']:.1%} on the rows of the fit."


def _names_of(classes: NDArray[Any]) -> list[str]:
    """Spell labels so that gpreg keeps them apart and, if there are two, in order."""
    names = [word(label) for label in classes.tolist()]
    are_apart = all(names) and len({name.casefold() for name in names}) == len(names)
    if are_apart and (len(names) > 2 or names == sorted(names)):
        return names
    return [f"{i:02} {name}".strip() for i, name in enumerate(names)]
