"""Optimising a Python function, in the manner of scipy.optimize."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import OptimizeResult

from . import _flags
from ._callback import Callback
from ._constraints import TOLERANCE, read_constraints
from ._errors import Interrupted, keep
from ._function import Function
from ._pool import count_jobs, start_workers
from ._problem import Problem
from ._program import Program
from ._serve import Server
from ._space import Space
from ._trial import Trial

# A function is costly if it gets so few evaluations, or each takes so many seconds.
_FEW, _SLOW = 500, 0.01

_RESERVED = "minimize maximize var constraint guess exec problem config runs cluster"
_PARAMETERS = {
    "strategy": "method",
    "evaluations": "maxfev",
    "generations": "maxiter",
    "target-fitness": "target",
    "tolerance": "equality_tol",
    "seed": "rng",
    "jobs": "workers",
}


def minimize(
    fun: Callable[..., Any],
    bounds: Any = None,
    args: tuple[Any, ...] = (),
    *,
    x0: ArrayLike | Mapping[str, Any] | None = None,
    constraints: Any = (),
    integrality: ArrayLike | None = None,
    residuals: bool = False,
    maxfev: int | None = None,
    maxiter: int | None = None,
    time: float | str | None = None,
    target: float | None = None,
    costly: bool | None = None,
    method: str | None = None,
    equality_tol: float | None = None,
    rng: _flags.Seed = None,
    workers: int | Callable[..., Any] = 1,
    vectorized: bool = False,
    callback: Callable[..., Any] | None = None,
    verbose: bool = False,
    progress: bool | None = None,
    binary: str | os.PathLike[str] | None = None,
    options: Mapping[str, Any] | None = None,
) -> OptimizeResult:
    """Find the global minimum of `fun(x, *args)`. It needs no derivatives.

    Parameters
    ----------
    fun : returns a number, or one for each of several objectives. NaN or infinity
        marks a point that has no value. An exception ends the search, and is raised.
    bounds : (low, high) for each variable, or SciPy's Bounds. "int" or "log" may follow
        the two numbers. With a dict of those, Choice and Permutation, x is a dict too.
    x0 : a point to start from, which a variable that lacks a bound must have.
    constraints : SciPy's dicts, NonlinearConstraint and LinearConstraint.
    integrality : for each variable, whether it is a whole number.
    residuals : whether fun returns residuals, whose sum of squares is minimised.
    maxfev, maxiter, time : limits on calls of fun, on generations, and in seconds.
        With none, the search ends when it stops improving, or after 30 seconds unless
        fun is costly.
    target : the search ends when fun is this or less.
    costly : whether to spare calls by modelling fun, and allow for noise in it.
        By default it is true if maxfev is 500 or less, or if fun is noisy. With no
        maxfev or maxiter, it is also true if a call takes 10 ms or more.
    method : "portfolio", "surrogate", "cma", "de" or "self-adaptive". By default it
        suits the problem.
    equality_tol : by how much an equality may miss; by default 1e-8 of its size.
    rng : the seed, or a NumPy generator to draw it from.
    workers : how many processes call fun, -1 for every core, or a function like map.
    vectorized : whether fun and the constraints take an array with a column for each
        point, and return a value or a column for each.
    callback : is called after each batch of points, as in SciPy. It ends the search
        by returning True, or by raising StopIteration.
    verbose, progress, binary, options : as for SymbolicRegressor, with the flags of
        gpreg es.

    Returns
    -------
    An OptimizeResult with x, fun, success, status, message, nfev, nit, maxcv, constr,
    method and seed. With several objectives, x and fun have a row for each point of
    the Pareto front.
    """
    space = Space(bounds, integrality, x0)
    rules = read_constraints(constraints, space)
    own = {
        "strategy": method,
        "evaluations": None,
        "generations": maxiter,
        "time": time,
        "target-fitness": target,
        "tolerance": TOLERANCE if any(c.has_equality for c in rules) else None,
        "seed": _flags.seed_of(rng, options),
        "jobs": count_jobs(workers),
    }
    flags = _flags.merge(own, options, _RESERVED.split(), _PARAMETERS)
    if vectorized and (workers != 1 or space.names):
        raise ValueError("vectorized needs workers=1, and bounds that are not a dict")
    if maxfev is not None and not (maxfev >= 2 and maxfev % 1 == 0):
        raise ValueError(f"maxfev must be a whole number from 2, not {maxfev}")
    if equality_tol is not None and not equality_tol > 0:
        raise ValueError(f"equality_tol must be above 0, not {equality_tol}")

    args = args if isinstance(args, tuple) else (args,)
    function = Function(fun, args, rules, space, vectorized)
    problem = Problem(space, rules, function, residuals)
    trial = Trial(function, space, maxfev)
    curved = [c for c in rules if c.function and c.has_equality]
    trial.scatter(not equality_tol and any(np.any(c.low == 0) for c in curved))
    for rule in rules:
        rule.set_tolerance(equality_tol, trial.points, trial.outputs)
    if problem.has_front and curved and method is None:
        # Breeding alone would hardly ever land on such an equality.
        flags["strategy"] = method = "surrogate"
        if maxfev is None and maxiter is None and time is None:
            maxfev = _FEW
    if costly is None:
        costly = _is_costly(trial, method, maxfev, maxiter)
    budget = None if maxfev is None else int(maxfev) - trial.calls
    flags |= {
        "evaluations": budget,
        "format": "json",
        "parent-budget": budget,
        "parent-costly": costly,
        "parent-output": f"y[{function.width}]",
    }

    with (
        tempfile.TemporaryDirectory() as folder,
        start_workers(function, workers) as evaluate,
    ):
        # Windows allows too short a command line for many variables.
        config = Path(folder, "problem.toml")
        config.write_text(problem.config(), encoding="utf-8")
        watch = Callback(callback, problem, trial.calls) if callback else None
        server = Server(space.size, evaluate, watch)
        document = server.run(
            Program(binary, verbose, progress),
            ["es", *_flags.spell({**flags, "config": config})],
        )
    result = document and problem.result(document, server.stopped, trial, server.count)
    if isinstance(server.error, KeyboardInterrupt) and result:
        raise Interrupted(result) from None
    if server.error is not None:
        keep(result)
        raise server.error
    return result


def _is_costly(
    trial: Trial, method: str | None, maxfev: int | None, maxiter: int | None
) -> bool:
    if method in ("surrogate", "portfolio"):
        return method == "surrogate"
    if maxfev is not None and maxfev <= _FEW or trial.shows_noise():
        return True
    # A limit by count promises a run that repeats, so the clock then has no say.
    return maxfev is None and maxiter is None and trial.seconds >= _SLOW
