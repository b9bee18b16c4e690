"""The variables of minimize: their bounds, and the argument that a point becomes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Choice:
    """A variable that takes one of some values, such as Choice(["steel", "brass"]).

    Numbers are searched in their order. Other values have none, and may be any objects.
    """

    def __init__(self, values: Iterable[Any]) -> None:
        self.values = [] if isinstance(values, str) else list(values)
        if not self.values:
            raise ValueError("a Choice needs a list of one or more values")
        self.is_ordered = all(isinstance(value, Real) for value in self.values)
        if self.is_ordered:
            self.values.sort()

    def __repr__(self) -> str:
        return f"Choice({self.values!r})"


@dataclass(frozen=True)
class Permutation:
    """A variable that is an array of the numbers from 0 to size - 1, in some order."""

    size: int

    def __post_init__(self) -> None:
        if not isinstance(self.size, Integral) or self.size < 2:
            raise ValueError(
                f"a Permutation takes its length, of 2 or more, and not {self.size!r}"
            )


@dataclass(frozen=True)
class _Range:
    low: float
    high: float
    is_integer: bool = False
    is_log: bool = False

    @classmethod
    def of(cls, name: str, given: Any, is_integer: bool) -> _Range:
        try:
            low, high, *words = given
            low = -math.inf if low is None else float(low)
            high = math.inf if high is None else float(high)
            is_valid = set(words) <= {"int", "log"} and not isinstance(given, str)
        except (TypeError, ValueError):
            is_valid = False
        if not is_valid:
            raise ValueError(
                f"the bounds of {name} are {given!r}; write (low, high), with any "
                '"int" or "log" after them. Give a starting point as x0=, '
                "and a list of values as gpreg.Choice"
            )
        is_integer, is_log = is_integer or "int" in words, "log" in words
        if (is_integer or is_log) and math.inf in (-low, high):
            raise ValueError(f"{name} is whole or logarithmic, so it needs both bounds")
        if is_integer:
            low, high = float(math.ceil(low)), float(math.floor(high))
        if not low <= high:
            raise ValueError(f"no value of {name} lies within {given!r}")
        if is_log and low <= 0:
            raise ValueError(f"{name} is logarithmic, so its bounds must be above 0")
        return cls(low, high, is_integer, is_log)

    def at(self, share: float, start: float | None) -> float:
        """Return the value that lies a share of the way from one bound to the other."""
        if math.isinf(self.high - self.low):
            assert start is not None
            value = start + (share - 0.5) * (abs(start) or 1)
        elif self.is_log:
            value = self.low * (self.high / self.low) ** share
        else:
            value = self.low * (1 - share) + self.high * share
        return min(max(round(value) if self.is_integer else value, self.low), self.high)


class Space:
    """A point is a row of floats, as gpreg sends it, in which a Choice is its index.

    gpreg knows the variables as x0, x1 and so on, so the user's names never reach it.
    """

    def __init__(self, bounds: Any, integrality: Any, x0: Any) -> None:
        if bounds is None and x0 is None:
            raise ValueError("give bounds, or a starting point as x0")
        if bounds is None:
            free = None, None
            bounds = (
                dict.fromkeys(x0, free)
                if isinstance(x0, Mapping)
                else [free] * np.size(x0)
            )
        elif hasattr(bounds, "lb"):
            shape = np.broadcast(bounds.lb, bounds.ub, 0 if x0 is None else x0).shape
            ends = [np.broadcast_to(end, shape or 1) for end in (bounds.lb, bounds.ub)]
            bounds = np.column_stack(ends).tolist()
        self.names = list(bounds) if isinstance(bounds, Mapping) else None
        given = list(bounds.values() if isinstance(bounds, Mapping) else bounds)
        self._labels = [repr(n) for n in self.names or ()] or [
            f"x[{i}]" for i in range(len(given))
        ]
        if not given:
            raise ValueError("bounds is empty; give (low, high) for each variable")
        if np.size(integrality) not in (1, len(given)):
            raise ValueError(
                f"integrality needs {len(given)} entries, one per variable"
            )
        are_whole = np.broadcast_to(np.asarray(integrality, dtype=bool), len(given))
        self._variables = [
            each
            if isinstance(each, Choice | Permutation)
            else _Range.of(label, each, bool(whole))
            for label, each, whole in zip(self._labels, given, are_whole, strict=True)
        ]
        if self.names is None and not self.is_numeric():
            raise ValueError("a Choice or a Permutation needs bounds that are a dict")
        self._starts = self._read_start(x0)
        self.size = len(self.example(0))

    def is_numeric(self) -> bool:
        return all(isinstance(variable, _Range) for variable in self._variables)

    def _read_start(self, x0: Any) -> list[Any]:
        """Return each variable's start as gpreg holds it, or None."""
        given: list[Any]
        if x0 is None:
            given = [None] * len(self._variables)
        elif self.names is None:
            given = np.ravel(x0).tolist()
        elif isinstance(x0, Mapping) and set(x0) <= set(self.names):
            given = [x0.get(name) for name in self.names]
        else:
            raise ValueError(f"x0 must be a dict with some of the keys {self.names}")
        if len(given) != len(self._variables):
            raise ValueError(
                f"x0 has {len(given)} values, and not {len(self._variables)}"
            )
        starts: list[Any] = []
        for label, variable, start in zip(
            self._labels, self._variables, given, strict=True
        ):
            match variable:
                case _Range() if start is None and math.isinf(
                    variable.high - variable.low
                ):
                    raise ValueError(
                        f"{label} lacks a bound, so it needs a value in x0"
                    )
                case _ if start is None:
                    pass
                case _Range() if variable.low <= start <= variable.high:
                    start = float(round(start) if variable.is_integer else start)
                case Choice() if start in variable.values:
                    start = variable.values.index(start)
                case Permutation() if sorted(start) == list(range(variable.size)):
                    start = [int(item) for item in start]
                case _:
                    raise ValueError(
                        f"x0 has {start!r} for {label}, which is out of bounds"
                    )
            starts.append(start)
        return starts

    def flags(self) -> dict[str, list[str]]:
        """Return the values of --var and --guess."""
        declared, guesses = [], []
        for i, (variable, start) in enumerate(
            zip(self._variables, self._starts, strict=True)
        ):
            name = f"x{i}"
            match variable:
                case Permutation():
                    name, values = f"x{i}[{variable.size}]", "permutation"
                    start = start and ",".join(map(str, start))
                case Choice() if variable.is_ordered or len(variable.values) == 1:
                    values = f"0:{len(variable.values) - 1}:int"
                case Choice():
                    values = ",".join(f"w{k}" for k in range(len(variable.values)))
                    start = None if start is None else f"w{start}"
                case _Range():
                    values = f"{variable.low!r}:{variable.high!r}"
                    values += ":int" * variable.is_integer + ":log" * variable.is_log
            declared.append(f"{name}={values}")
            if start is not None:
                guesses.append(f"x{i}={start}")
        return {"var": declared, "guess": guesses}

    def example(self, attempt: int) -> NDArray[np.float64]:
        """Return the start or the centre at attempt 0, and then points at random."""
        rng, row = np.random.default_rng(attempt), []
        for variable, start in zip(self._variables, self._starts, strict=True):
            share = rng.random() if attempt else 0.5
            if start is not None and not attempt:
                row += np.ravel(start).tolist()
            elif isinstance(variable, Permutation):
                row += rng.permutation(variable.size).tolist()
            elif isinstance(variable, Choice):
                row.append(int(share * len(variable.values)))
            else:
                row.append(variable.at(share, start))
        return np.array(row, dtype=np.float64)

    def argument(self, row: NDArray[np.float64]) -> Any:
        """Return a point as the user's functions take it, in memory of its own."""
        if self.names is None:
            return row.copy()
        numbers, values = iter(row.tolist()), list[Any]()
        for variable in self._variables:
            if isinstance(variable, Permutation):
                values.append(np.fromiter(numbers, int, variable.size))
            elif isinstance(variable, Choice):
                values.append(variable.values[int(next(numbers))])
            else:
                values.append(
                    int(next(numbers)) if variable.is_integer else next(numbers)
                )
        return dict(zip(self.names, values, strict=True))
