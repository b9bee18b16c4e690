"""The fitted constants of a model, with their errors."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit


def frame_of(best: Mapping[str, Any]) -> pd.DataFrame:
    """Return a row for each constant, and for each group that has its own value."""
    rows = [*best.get("constants", ()), *best.get("per_group", ())]
    columns = ["name", *(["group"] if "per_group" in best else []), "value", "stderr"]
    frame = pd.DataFrame(rows, columns=columns)
    return frame.astype({"value": float, "stderr": float}).set_index("name")


def root_of(best: Mapping[str, Any]) -> NDArray[np.float64]:
    """Return R, such that R.T @ R is the covariance of the shared constants."""
    count = len(best.get("constants", ()))
    rows = [row[:count] for row in best.get("covariance_root", ())]
    return np.array(rows, dtype=float).reshape(len(rows), count)


def covariance_of(
    root: NDArray[np.float64], stderr: Mapping[str, float]
) -> pd.DataFrame:
    """As in SciPy, a constant that the data does not settle has infinite entries."""
    covariance = root.T @ root
    unknown = np.isnan(list(stderr.values()))
    covariance[unknown, :] = covariance[:, unknown] = np.inf
    return pd.DataFrame(covariance, index=list(stderr), columns=list(stderr))


def describe(frame: pd.DataFrame) -> list[str]:
    """Return a line for each constant, with the digits that its error supports."""
    lines = []
    for row in frame.reset_index().to_dict("records"):
        name, value, error = row["name"], row["value"], row["stderr"]
        if isinstance(row.get("group"), str):
            name += f" [{row['group']}]"
        if error > 0 and value:
            gap = math.floor(math.log10(abs(value))) - math.floor(math.log10(error))
            digits = min(max(gap + 2, 2), 15)
            lines.append(f"{name} = {value:#.{digits}g} ± {error:#.2g}")
        else:
            lines.append(f"{name} = {value:.7g}" + " ± ?" * math.isnan(error))
    return [line.replace(". ", " ").removesuffix(".") for line in lines]


def check_level(level: float) -> float:
    if not 0 < level < 1:
        raise ValueError(f"level is a share between 0 and 1, such as 0.95, not {level}")
    return level


def with_intervals(
    constants: pd.DataFrame, level: float, freedom: float | None
) -> pd.DataFrame:
    """Add the ends of Student's intervals, or of normal ones with no freedom."""
    share = (1 + check_level(level)) / 2
    reach = (stdtrit(freedom, share) if freedom else ndtri(share)) * constants["stderr"]
    return constants.assign(
        lower=constants["value"] - reach, upper=constants["value"] + reach
    )


def declare(name: str, start: float | None, bounds: Any) -> str:
    """Return a value of --constant."""
    if bounds is not None and np.shape(bounds) != (2,):
        raise ValueError(f"the bounds of {name} are {bounds!r}; write (lower, upper)")
    numbers = [start, *((None, None) if bounds is None else bounds)]
    if any(x is not None and math.isnan(x) for x in numbers):
        raise ValueError(f"the start or a bound of {name} is NaN; write None for none")
    spelt = ["" if x is None or math.isinf(x) else repr(float(x)) for x in numbers]
    return f"{name}={':'.join(spelt)}"


def fix(fixed: Mapping[str, float] | None) -> list[str]:
    """Return the values of --set."""
    return [f"{name}={float(value)!r}" for name, value in (fixed or {}).items()]
