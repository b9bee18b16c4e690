"""Finding and fitting differential equations."""

from __future__ import annotations

import inspect
import os
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg import block_diag

from . import _constants, _flags
from ._errors import Interrupted
from ._model import Model, bounds_flag, identifiers, noise_of, variables_of
from ._program import Program
from ._result import Result
from ._series import Series, days
from ._table import Table, numbers_of, word

if TYPE_CHECKING:
    import sympy

_RESERVED = "ode", "refit", "constant"
_PARAMETERS = {"seed": "random_state", "target": "states", "set": "fixed"}
# The left side of an equation for a rate, with its state as one of the two groups.
_RATE = re.compile(r"(?:^|[;\n])\s*(?:d(\w+)\s*/\s*d\w+|(\w+)'+\s*(?:\(\w+\))?)\s*=")


class ODEFit(Result):
    """The result of fit_ode.

    Attributes
    ----------
    states : the names of the states, in order. An equation of the second order has
        two, such as "angle" and "angle'".
    equations : a dict from each state to its rate of change, as text.
    inputs : the names of the further arguments of rhs.
    params, stderr : dicts of each constant's value and standard error. The constants
        of equations that were found are named by their state, as in "hare.c1".
    covariance : their covariance, as a DataFrame.
    constants : a DataFrame of values and errors, with those of each group too.
    starts : a DataFrame of the time, any group and the fitted states at the start of
        each run.
    scores : a DataFrame of how each integrated state follows the rows.
    noise : a dict of how each measured state's rows lie around the trajectory.
    model : gpreg's whole JSON result.
    """

    def __init__(self, model: Model, series: Series, is_known: bool) -> None:
        self._model, self._kinds, self._origin = (
            model,
            series.table.kinds,
            series.origin,
        )
        self.model = model.document
        parts = {part["target"]: part for part in model.parts}
        paths = {state: part.get("trajectory", {}) for state, part in parts.items()}
        self.states = list(parts)
        self.equations = {s: str(part["best"]["formula"]) for s, part in parts.items()}
        self.inputs = list(inspect.signature(self._rates()).parameters)[2:]
        self._keep_constants(parts, is_known)
        runs = next(iter(paths.values())).get("starts", [])
        labels = {"time": self.model["ode"], "group": self.model.get("group")}
        starts = pd.DataFrame(
            {name: [run[key] for run in runs] for key, name in labels.items() if name}
            | {
                s: [run["value"] for run in p.get("starts", ())]
                for s, p in paths.items()
            }
        )
        self.starts = series.in_given_order(starts)
        measured = {s: path for s, path in paths.items() if not path.get("hidden")}
        self.scores = pd.DataFrame(
            list(measured.values()),
            index=list(measured),
            columns=["rmse", "r2", "follows", "span"],
            dtype=float,
        )
        self.noise = {
            s: noise_of(p["noise"]) for s, p in measured.items() if "noise" in p
        }

    def _keep_constants(self, parts: Mapping[str, Any], is_known: bool) -> None:
        frames, roots, names = [], [], []
        for state, part in parts.items():
            frame, root = (
                _constants.frame_of(part["best"]),
                _constants.root_of(part["best"]),
            )
            frames.append(frame if is_known else frame.add_prefix(f"{state}.", axis=0))
            if root.shape[1]:
                roots.append(root)
                names += list(frames[-1].index[: root.shape[1]])
        constants = pd.concat(frames).rename_axis("name")
        # A constant is listed by every equation that has it.
        keys = constants.reset_index().drop(columns=["value", "stderr"])
        self.constants = constants[~keys.duplicated().to_numpy()]
        # Only constants that were fitted to the trajectory have their errors in common.
        is_joint = all(p.get("trajectory", {}).get("fitted") for p in parts.values())
        height = max((len(root) for root in roots), default=0)
        if is_joint and roots:
            root = np.hstack([np.pad(r, ((0, height - len(r)), (0, 0))) for r in roots])
        else:
            root = block_diag(np.empty((0, 0)), *roots)
        order = list(dict.fromkeys(names))
        self.params = {name: float(self.constants["value"][name]) for name in order}
        self.stderr = {name: float(self.constants["stderr"][name]) for name in order}
        self.covariance = _constants.covariance_of(
            root[:, [names.index(name) for name in order]], self.stderr
        )

    def rhs(self, t: float, y: Any, *inputs: Any) -> NDArray[np.float64]:
        """Return the rate of each state, as in `solve_ivp(fit.rhs, span, y0)`.

        y has the states in order or by name, or has a column for each of some points.
        Each of `inputs` is a value or a function of the time, from solve_ivp's args.
        """
        if isinstance(y, Mapping | pd.Series):
            y = list(self._start(y).values())
        rates = self._rates()
        if np.ndim(y) == 2:
            return np.column_stack([rates(t, one, *inputs) for one in np.transpose(y)])
        return np.asarray(rates(t, y, *inputs))

    def _rates(self) -> Any:
        return self._model.module(self._model.bundle["rates"])["rates"]

    def simulate(
        self,
        t: Any,
        y0: Any = None,
        *,
        inputs: Any = None,
        run: int = 0,
        level: float | None = None,
        band: bool = False,
    ) -> pd.DataFrame:
        """Integrate the equations, and return the states at the rising times t.

        Parameters
        ----------
        y0 : the states at t[0], in order or by name. With None, the trajectory has the
            fitted start of the row `run` of `starts`, and that run's group.
        inputs : any measured inputs and group, by column: one value, or one per time.
        level : if given, adds STATE_lower and STATE_upper, which should hold that share
            of new measurements or, with band=True, the true state in that share of fits.
        """
        t = t if np.ndim(t) and hasattr(t, "dtype") else np.atleast_1d(t)
        index = pd.Index(t, name=self.model["ode"])
        times = days(index, self._origin)
        if not len(times) or not (np.diff(times) > 0).all() or np.isnan(times[0]):
            raise ValueError("t must be one or more times, in rising order")
        given = {} if inputs is None else {word(name): inputs[name] for name in inputs}
        extra = 0
        if y0 is None:
            if not 0 <= run < len(self.starts):
                raise ValueError(
                    f"give y0, or a run of the {len(self.starts)} in starts"
                )
            start = self.starts.iloc[run].to_dict()
            if (began := start[self.model["ode"]]) > times[0]:
                raise ValueError(
                    f"that run starts at {began}; give y0 to start earlier"
                )
            if extra := int(began < times[0]):
                if any(np.ndim(value) for value in given.values()):
                    raise ValueError(
                        f"with inputs, t must start at {began}, or give y0"
                    )
                times = np.insert(times, 0, began)
            if group := self.model.get("group"):
                given.setdefault(group, start[group])
            y0 = start  # gpreg knows a fitted start by its values, and adds its errors.
        first = self._start(y0)

        table = Table()
        table.add(self.model["ode"], times)
        for state in self.states:
            table.add(state, np.append(first[state], np.full(len(times) - 1, np.nan)))
        for name, value in given.items():
            if name in self._kinds and name not in table.columns:
                cells = value if np.ndim(value) else [value] * len(times)
                table.add(name, cells, self._kinds[name])
        flags = {
            "integrate": True,
            **({} if level is None else bounds_flag(level, band)),
        }
        ends = [] if level is None else ["_lower", "_upper"]
        columns = self.states + [state + end for state in self.states for end in ends]
        output = self._model.predict_table(table, flags)
        values = output.iloc[extra:, -len(columns) :].to_numpy(dtype=np.float64)
        return pd.DataFrame(values, index=index, columns=columns)

    def _start(self, y0: Any) -> dict[str, float]:
        if isinstance(y0, Mapping | pd.Series):
            y0 = [y0.get(state, np.nan) for state in self.states]
        values = numbers_of(np.atleast_1d(y0), "y0")
        if len(values) != len(self.states) or np.isnan(values).any():
            raise ValueError(f"y0 needs a value for each of {self.states}")
        return dict(zip(self.states, values, strict=True))

    def to_sympy(self) -> dict[str, sympy.Expr]:
        """Return each state's rate of change over real SymPy symbols."""
        from ._symbolic import to_sympy  # SymPy is slow to import.

        definitions = self.model.get("define", ())
        return {s: to_sympy(text, definitions) for s, text in self.equations.items()}

    def __repr__(self) -> str:
        lines = [
            f"d{part['target']}/d{self.model['ode']} = "
            + part["best"].get("symbolic", part["best"]["formula"])
            for part in self._model.parts
        ]
        return "\n".join([*lines, *_constants.describe(self.constants)])


def fit_ode(
    data: Any,
    t: Any,
    equations: str | Sequence[str] | None = None,
    *,
    states: str | Sequence[str] | None = None,
    group: str | None = None,
    order: int | None = None,
    time: float | str | None = None,
    generations: int | None = None,
    random_state: _flags.Seed = None,
    p0: Mapping[str, float] | None = None,
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
    fixed: Mapping[str, float] | None = None,
    shared: Sequence[str] | None = None,
    verbose: bool = False,
    progress: bool | None = None,
    binary: str | os.PathLike[str] | None = None,
    options: Mapping[str, Any] | None = None,
) -> ODEFit:
    """Find the differential equations behind a time series, or fit known ones to it.

    Parameters
    ----------
    data : a DataFrame, a dict of columns, or an array with a row for each time, whose
        columns are x0, x1 and so on. A list of those holds several runs. NaN is a gap.
    t : the name of the column of times, the times themselves, or the step between
        rows. For several runs it may be a list of those. Dates count in days.
    equations : known equations, such as "S' = -b*S*I; I' = b*S*I - g*I", whose
        constants are fitted. With None, the equations are searched for.
    group : a column that names the experiments whose constants differ.
    verbose, progress, binary, options : as for SymbolicRegressor.

    For a search
    ------------
    states : the columns that are states. The others are inputs. By default, all are.
    order : 1 or 2. By default it is 1, unless the paths cross and 2 fits better.
    time, generations, random_state : as for SymbolicRegressor.

    For known equations
    -------------------
    p0, bounds, fixed : dicts of starting values, of (lower, upper), and of values that
        stay fixed, by the names of the constants. None is needed.
    shared : the constants that have one value for all the groups.
    """
    program = Program(binary, verbose, progress)
    for_search = {
        "states": states,
        "order": order,
        "time": time,
        "generations": generations,
    }
    for_known = {"p0": p0, "bounds": bounds, "fixed": fixed, "shared": shared}
    for name, value in (for_known if equations is None else for_search).items():
        if value is not None:
            use = "known equations" if equations is None else "a search"
            raise ValueError(f"{name} is only for {use}; leave it out")
    if not all(isinstance(v, Mapping | None) for v in (p0, bounds, fixed)):
        raise TypeError("p0, bounds and fixed are dicts by the names of the constants")
    own = {
        "target": [_flags.quote(word(state)) for state in _flags.as_list(states)],
        "group": group,
        "order": order,
        "time": time,
        "generations": generations,
        "seed": _flags.seed_of(random_state, options) if equations is None else None,
        "set": _constants.fix(fixed),
        "shared": shared,
    }
    flags = _flags.merge(own, options, _RESERVED, _PARAMETERS)
    flags["target"] = ",".join(flags["target"]) or None
    series = Series(data, t, group)
    table, flags["ode"] = series.table, series.time
    table.drop_free_text([name for name in table.columns if name != group])
    flags["categories"] = _flags.as_list(flags.get("categories")) + table.categories()
    command = ["fit"]
    if equations is not None:
        text = "; ".join(_flags.as_list(equations))
        command, flags["refit"] = ["eval", text], True
        if p0 or bounds:
            taken = variables_of(program, table, flags).values()
            names = _constants_in(text, {n for names in taken for n in names})
            p0, bounds = p0 or {}, bounds or {}
            flags["constant"] = [
                _constants.declare(name, p0.get(name), bounds.get(name))
                for name in dict.fromkeys([*names, *p0, *bounds])
                if name not in (fixed or {})
            ]
    model, interrupted = Model.fit(program, command, flags, table)
    result = ODEFit(model, series, is_known=equations is not None)
    if interrupted:
        raise Interrupted(result)
    return result


def _constants_in(equations: str, variables: set[str]) -> list[str]:
    states = {first or second for first, second in _RATE.findall(equations)}
    taken = {*variables, *states, *[f"{state}_dot" for state in states], "t"}
    return [n for n in identifiers(_RATE.sub(";", equations)) if n not in taken]
