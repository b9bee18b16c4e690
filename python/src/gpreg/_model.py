"""A fitted model: gpreg's JSON result, with the code and the plot that it gave."""

from __future__ import annotations

import io
import json
import re
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import Bunch

from . import _flags
from ._columns import Columns, WithRows
from ._constants import check_level
from ._errors import GpregWarning, warn
from ._messages import in_rows, row_of
from ._program import Program
from ._table import Table


class Model:
    """It is plain data, so that it pickles, and then predicts with no binary."""

    def __init__(
        self, document: dict[str, Any], program: Program, plot: str | None = None
    ) -> None:
        self.document, self.plot = document, plot
        self.program = Program(program.binary)
        self.bundle: dict[str, Any] = json.loads(self.ask("bundle"))
        self._modules: dict[str, dict[str, Any]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_modules": {}}

    @classmethod
    def fit(
        cls,
        program: Program,
        command: Sequence[str],
        options: Mapping[str, Any],
        table: Table,
    ) -> tuple[Model, bool]:
        """Run fit, or eval with its formula. Also return whether Ctrl-C ended it."""
        with tempfile.TemporaryDirectory() as folder, table.csv() as data:
            plot = Path(options.get("plot") or Path(folder, "plot.svg"))
            flags = {**options, **_flags.LAYOUT, "format": "json", "plot": plot}
            output, interrupted = program.run(
                [command[0], *_flags.spell(flags), "--", *command[1:], "-"], data
            )
            if interrupted and not output.endswith("}\n"):
                raise KeyboardInterrupt
            is_drawn = plot.suffix.lower() == ".svg" and plot.is_file()
            svg = plot.read_text(encoding="utf-8") if is_drawn else None
        return cls(json.loads(output), program, svg), interrupted

    @property
    def parts(self) -> list[dict[str, Any]]:
        """Return the model of each target or class."""
        parts: list[dict[str, Any]] = self.document.get("targets") or [self.document]
        return parts

    def ask(self, command: str, options: Mapping[str, Any] | None = None) -> str:
        """Run a command that reads only the model."""
        arguments = [command, "-", *_flags.spell(options or {})]
        return self.program.output(
            arguments, io.BytesIO(json.dumps(self.document).encode())
        )

    def module(self, source: str) -> dict[str, Any]:
        """Load code that gpreg exported, in which the user's text is only in quotes."""
        if source not in self._modules:
            names: dict[str, Any] = {}
            exec(compile(source, "<gpreg export>", "exec"), names)  # noqa: S102
            self._modules[source] = names
        return self._modules[source]

    def values(
        self, columns: Columns, formula: str | None = None, part: int = 0
    ) -> NDArray[np.float64]:
        """Apply one of a part's formulas, by default the best."""
        formula = formula or self.parts[part]["best"]["formula"]
        predict = self.module(self.bundle["parts"][part][formula]["python"])["predict"]
        values: NDArray[np.float64] = predict(WithRows(columns))
        if undefined := np.count_nonzero(np.isnan(values)):
            warn(f"{formula} has no value on {undefined} of {len(values)} rows")
        return values

    def predict_table(self, table: Table, options: Mapping[str, Any]) -> pd.DataFrame:
        """Run gpreg predict."""
        with tempfile.TemporaryDirectory() as folder, table.csv() as data:
            path = Path(folder, "model.json")
            path.write_text(json.dumps(self.document), encoding="utf-8")
            flags = _flags.spell({**options, **_flags.LAYOUT, "no-header": True})
            output = self.program.output(["predict", str(path), "-", *flags], data)
        return pd.read_csv(
            io.StringIO(output), header=None, float_precision="round_trip"
        )

    def interval(
        self, columns: Columns, level: float, band: bool, weights: Any = None
    ) -> NDArray[np.float64]:
        """Return the lower and the upper bound for each row."""
        flags, table = bounds_flag(level, band), Table()
        if not columns.rows:
            return np.empty((0, 2))
        for name in sorted({*self.columns_read(), self.document.get("sigma", "")}):
            if name in columns:
                table.add(name, columns[name], columns.kinds[name])
        # gpreg would pass over a row that is all gaps.
        table.add(self.document["target"], np.zeros(columns.rows))
        if weights is not None:
            if "weights" not in self.document:
                raise ValueError("the model was fitted with no weights; leave them out")
            table.add(self.document["weights"], weights)
        bounds = self.predict_table(table, flags)
        return bounds.iloc[:, 1:].to_numpy(dtype=np.float64)

    def columns_read(self) -> set[str]:
        """Return the columns behind the variables, derived ones included."""
        reading = self.document.get("reading", {})
        formulas = " ".join(made["formula"] for made in reading.get("derive", ()))
        words = set(identifiers(formulas))
        inputs = [v for v in reading.get("inputs", ()) if v["name"] in words]
        return {v["column"] for v in self.document["variables"] + inputs}


def identifiers(text: str) -> list[str]:
    """Return the names in a formula that are not those of functions, in order."""
    found = re.findall(r"(?<![\w.])[^\W\d]\w*\b(?!\s*\()", text)
    return [name for name in dict.fromkeys(found) if name != "pi"]


def bounds_flag(level: float, band: bool) -> dict[str, float]:
    return {"band" if band else "interval": check_level(level)}


def noise_of(noise: Mapping[str, Any]) -> Bunch:
    """Return a model's noise, with its strays as positions of rows."""
    strays = np.array([row_of(line) for line in noise.get("strays", ())], dtype=int)
    return Bunch(**{**noise, "summary": in_rows(noise["summary"]), "strays": strays})


def variables_of(
    program: Program, table: Table, options: Mapping[str, Any]
) -> dict[str, list[str]]:
    """Return the names by which formulas know each column, derived ones included."""
    flags = {name: options.get(name) for name in ("categories", "derive", "missing")}
    arguments = _flags.spell({**flags, **_flags.LAYOUT, "format": "json"})
    with table.csv() as data, warnings.catch_warnings():
        warnings.simplefilter("ignore", GpregWarning)  # The fit gives its own.
        report = json.loads(program.output(["inspect", "-", *arguments], data))
    return {column["name"]: column["variables"] for column in report["columns"]}
