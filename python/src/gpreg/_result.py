"""What every fitted model can do: show itself, and be saved or exported."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._errors import GpregError
from ._latex import typeset
from ._progress import in_notebook

if TYPE_CHECKING:
    from ._model import Model


class Result:
    """The base of the estimators, and of the results of curve_fit and fit_ode."""

    _model: Model

    def _fitted(self) -> Model:
        return self._model

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, for gpreg predict, eval and export."""
        Path(path).write_text(json.dumps(self._fitted().document), encoding="utf-8")

    def save_plot(self, path: str | os.PathLike[str]) -> None:
        """Write the plot of the fit as SVG."""
        plot = self._fitted().plot
        if Path(path).suffix.lower() != ".svg":
            raise ValueError(
                "save_plot writes SVG; name a FILE.svg, "
                'or fit with options={"plot": "FILE.png"}'
            )
        if plot is None:
            raise GpregError("this model has no plot as SVG; fit it again")
        Path(path).write_text(plot, encoding="utf-8")

    def export(self, to: str, **options: Any) -> str:
        """Return the model as python, sympy, c, go, sql, excel, latex or dot.

        The options are the flags of gpreg export, such as pick=7 or digits=3.
        """
        flags = {name.replace("_", "-"): value for name, value in options.items()}
        return self._fitted().ask("export", {"to": to, **flags})

    def _repr_latex_(self) -> str | None:
        if not hasattr(self, "_model"):
            return None
        return typeset(self._model)

    def _details(self) -> str:
        """Return the text that stands between the formula and the plot."""
        return repr(self)

    def _ipython_display_(self) -> None:
        """Show several outputs, since a notebook picks only one form from each."""
        display = sys.modules["IPython.display"].display
        if not hasattr(self, "_model") or not in_notebook():
            usual: dict[str, Any] = getattr(self, "_repr_mimebundle_", dict)()
            display({**usual, "text/plain": repr(self)}, raw=True)
            return
        display({"text/latex": self._repr_latex_(), "text/plain": repr(self)}, raw=True)
        if details := self._details():
            display({"text/plain": details}, raw=True)
        if self._model.plot:
            display({"image/svg+xml": self._model.plot, "text/plain": ""}, raw=True)
