import itertools
import math
import os

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import (
    Bounds,
    LinearConstraint,
    NonlinearConstraint,
    OptimizeResult,
    rosen,
)

import gpreg
from gpreg import Choice, GpregError, Permutation, minimize

BOX = [(-2, 2)] * 2
# A budget that takes the method for costly functions, and one that takes the other.
BUDGETS = pytest.mark.parametrize("maxfev", [150, 4000])


@pytest.mark.parametrize(
    ("maxfev", "method"), [(150, "surrogate"), (1000, "portfolio")]
)
def test_keeps_to_its_budget_and_repeats(maxfev, method):
    seen = []

    def fun(x, shift):
        seen.append(x.copy())
        x -= shift  # The function may spoil its argument.
        return rosen(x)

    result = minimize(fun, BOX, (0.5,), maxfev=maxfev, rng=1)
    assert isinstance(result, OptimizeResult)
    assert (result.success, result.method) == (True, method)
    assert_allclose(result.x, 1.5, atol=1e-3)
    assert result.fun == rosen(result.x - 0.5) == min(rosen(x - 0.5) for x in seen)
    assert result.nfev == len(seen) <= maxfev
    assert np.abs(seen).max() <= 2
    minimize(fun, BOX, (0.5,), maxfev=maxfev, rng=1)
    assert_array_equal(seen[: result.nfev], seen[result.nfev :])


def test_finds_the_global_minimum_by_default():
    def rastrigin(x):
        return np.sum((x - 1.7) ** 2 + 10 - 10 * np.cos(2 * np.pi * (x - 1.7)), axis=0)

    result = minimize(rastrigin, Bounds([-5] * 4, 5), vectorized=True, rng=1)
    assert result.message == "Stopped improving."
    assert_allclose(result.x, 1.7, atol=1e-6)


@pytest.mark.parametrize(
    ("ticks", "limit", "method"),
    [
        ([0, 1, 1, 2], {}, "surrogate"),
        ([0, 1, 1, 1], {}, "portfolio"),
        ([0, 1, 1, 2], {"maxfev": 600}, "portfolio"),
    ],
)
def test_a_slow_function_is_costly_unless_a_count_limits_it(
    ticks, limit, method, monkeypatch
):
    monkeypatch.setattr("gpreg._trial.perf_counter", iter(ticks).__next__)
    assert minimize(rosen, BOX, target=1, rng=1, **limit).method == method


@pytest.mark.parametrize("given", [{}, {"method": "cma", "costly": False}])
def test_noise_that_the_first_point_hides_is_measured(given):
    rng = np.random.default_rng(0)

    def fun(x):
        return np.sum((x - 1) ** 2) + x[0] * rng.normal(0, 0.1)

    result = minimize(fun, BOX, maxfev=1000, rng=1, **given)
    assert result.nfev <= 1000
    assert abs(result.fun - np.sum((result.x - 1) ** 2)) < 4 * result.fun_stderr < 0.1


def test_noise_is_noticed_and_measured():
    rng = np.random.default_rng(0)
    result = minimize(lambda x: x @ x + rng.normal(0, 0.1), BOX, maxfev=600, rng=1)
    assert_allclose(result.x, 0, atol=0.15)
    assert 0.005 < result.fun_stderr < 0.03
    assert abs(result.fun - result.x @ result.x) < 4 * result.fun_stderr


@BUDGETS
def test_hock_schittkowski_71(maxfev):
    result = minimize(
        lambda x: x[0] * x[3] * x[:3].sum() + x[2],
        [(1, 5)] * 4,
        constraints=[
            {"type": "ineq", "fun": lambda x, least: x.prod() - least, "args": (25,)},
            NonlinearConstraint(lambda x: [x @ x, x[0]], [40, -np.inf], [40, 3]),
        ],
        maxfev=maxfev,
        rng=1,
    )
    assert result.success
    assert result.fun == pytest.approx(17.0140173, abs=1e-5)
    assert result.maxcv < 1e-6
    assert_allclose(np.hstack(result.constr), [0, 40, 1], atol=1e-4)


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_an_equality_is_met_in_any_unit(unit):
    circle = {"type": "eq", "fun": lambda x: unit * (x @ x - 2)}
    result = minimize(np.sum, BOX, constraints=circle, maxfev=3000, rng=1)
    assert result.success
    assert result.fun == pytest.approx(-2, abs=1e-6)


@BUDGETS
def test_linear_constraints_and_integers(maxfev):
    rows = LinearConstraint([[1, -2, 0], [0, 0, 1]], [0, 0.25], [0, np.inf])
    result = minimize(
        lambda x: np.sum((x - [2.6, 1.3, 0]) ** 2),
        [(-5, 5), (-4.5, 4.5), (0, 1)],
        constraints=rows,
        integrality=[False, True, False],
        maxfev=maxfev,
        rng=1,
    )
    assert_allclose(result.x, [2, 1, 0.25], atol=1e-5)


def test_residuals_need_few_calls_and_no_bounds():
    t = np.linspace(0, 3, 30)
    y = 2 * np.exp(-0.7 * t)
    result = minimize(
        lambda p: p[0] * np.exp(-p[1] * t) - y,
        x0=[1, 1],
        residuals=True,
        maxfev=60,
        rng=1,
    )
    assert_allclose(result.x, [2, 0.7], rtol=1e-5)
    assert result.fun == np.sum(result.residuals**2)


@pytest.mark.parametrize("maxfev", [40, 2050])
def test_several_objectives(maxfev):
    result = minimize(
        lambda x: (x[0] ** 2, (x[0] - 2) ** 2), [(-5, 5)], maxfev=maxfev, rng=1
    )
    assert len(result.x) > 20
    assert result.nfev <= maxfev
    assert_allclose(result.fun, (result.x - [0, 2]) ** 2)
    assert_allclose([result.x.min(), result.x.max()], [0, 2], atol=0.1)


def test_a_front_lies_along_an_equality():
    circle = NonlinearConstraint(lambda x: x @ x, 1, 1)
    result = minimize(tuple, [(-1, 0)] * 2, constraints=circle, maxfev=600, rng=1)
    assert len(result.x) > 20
    assert_allclose(np.hypot(*result.x.T), 1)


def test_named_variables_of_every_kind():
    def fun(p):
        numbers = (
            math.log(p["rate, 1/s"] / 1e-3) ** 2 + (p["n"] - 3) ** 2 + abs(p["d"] - 10)
        )
        return numbers + (p["f"] is not min) + np.abs(p["order"] - [2, 0, 1]).sum()

    bounds = {
        "rate, 1/s": (1e-6, 1, "log"),
        "n": (1, 9, "int"),
        "d": Choice([12, 8, 10]),
        "f": Choice([max, min, None]),
        "order": Permutation(3),
        "g": (9.8, 9.8),
    }
    x = minimize(fun, bounds, x0={"f": max, "d": 8}, maxfev=3000, rng=1).x
    assert x.pop("order").tolist() == [2, 0, 1]
    assert x == {"rate, 1/s": pytest.approx(1e-3), "n": 3, "d": 10, "f": min, "g": 9.8}
    assert type(x["n"]) is int


@BUDGETS
def test_points_with_no_value_rank_last(maxfev):
    def fun(x):
        return math.nan if x[0] < 0.5 else x - 1

    assert_allclose(minimize(fun, BOX, residuals=True, maxfev=maxfev, rng=1).x, 1, 1e-4)
    nothing = minimize(lambda x: math.inf, BOX, maxfev=maxfev, rng=1)
    assert (nothing.success, nothing.status) == (False, 3)


@pytest.mark.parametrize(
    "rule", [LinearConstraint([1, 0], 3), {"type": "ineq", "fun": lambda x: x[0] - 3}]
)
@BUDGETS
def test_no_feasible_point(rule, maxfev):
    result = minimize(rosen, BOX, constraints=rule, maxfev=maxfev, rng=1)
    assert (result.success, result.status) == (False, 2)
    assert result.maxcv == pytest.approx(1)


@BUDGETS
def test_an_exception_reaches_the_caller_and_keeps_the_best(maxfev):
    values = []

    def fun(x):
        if len(values) == 50:
            raise KeyError("mine")
        values.append(rosen(x - 0.3))
        return values[-1]

    with pytest.raises(KeyError, match="mine") as caught:
        minimize(fun, BOX, maxfev=maxfev, rng=1)
    assert caught.traceback[-1].name == "fun"
    assert (gpreg.last_result().fun, gpreg.last_result().nfev) == (min(values), 50)


def test_the_shortest_search_keeps_its_first_call():
    result = minimize(lambda x: x @ x, BOX, costly=False, maxfev=2, rng=1)
    assert (result.fun, result.nfev, result.success) == (0, 2, True)


def test_callbacks():
    seen = []

    def watch(intermediate_result):
        seen.append(intermediate_result.fun)
        assert intermediate_result.fun == rosen(intermediate_result.x)
        if seen[-1] < 1e-3:
            raise StopIteration

    result = minimize(rosen, BOX, callback=watch, rng=1)
    assert seen == sorted(seen, reverse=True)
    assert (result.success, result.fun) == (False, seen[-1])
    result = minimize(rosen, BOX, callback=lambda x: x[0] > 0.9, rng=1)
    assert result.message == "The callback asked to stop."


def test_workers_change_nothing_and_are_ended(tmp_path, children):
    main = os.getpid()

    def fun(x):
        (tmp_path / str(os.getpid())).touch()
        print("A function may print.")
        assert os.getpid() == main or os.read(0, 1) == b""  # As a simulator might.
        return rosen(x)

    results = [minimize(fun, BOX, maxfev=600, rng=1, workers=w) for w in (1, 2, map)]
    assert len(list(tmp_path.iterdir())) == 3
    for one, other in itertools.pairwise(results):
        assert_array_equal(one.x, other.x)


@pytest.mark.parametrize(
    ("fail", "kind", "message"),
    [
        (lambda: 1 / 0, ZeroDivisionError, "division"),
        (lambda: os._exit(7), GpregError, "status 7"),
    ],
)
def test_a_failure_in_a_worker_reaches_the_caller(fail, kind, message, children):
    main = os.getpid()
    with pytest.raises(kind, match=message):
        minimize(
            lambda x: 1.0 if os.getpid() == main else fail(), BOX, maxfev=20, workers=2
        )


def test_a_checkpoint_spares_costly_calls(tmp_path):
    options = {"checkpoint": tmp_path / "run.ckpt"}
    first = minimize(rosen, BOX, maxfev=40, rng=1, options=options)
    again = minimize(rosen, BOX, maxfev=100, options=options)
    assert (again.nfev, again.seed) == (61, 1)
    assert again.fun < first.fun


@pytest.mark.parametrize(
    ("fun", "bounds", "given", "kind", "message"),
    [
        (rosen, [0.5, 0.5], {}, ValueError, "starting point as x0"),
        (rosen, [(0, None)] * 2, {}, ValueError, r"x\[0\] lacks a bound"),
        (rosen, [(1, 0)], {}, ValueError, "no value"),
        (rosen, BOX, {"x0": [0, 3]}, ValueError, r"3 for x\[1\]"),
        (rosen, {"k": ["a", "b"]}, {}, ValueError, "gpreg.Choice"),
        (lambda x: None, BOX, {}, TypeError, "real numbers, not None"),
        (lambda x: np.ones(50), BOX, {}, ValueError, "residuals=True"),
        (lambda x: x[x >= 0], BOX, {}, ValueError, "at first 2"),
        (np.sum, BOX, {"vectorized": True}, ValueError, "shape"),
        (rosen, BOX, {"constraints": [rosen]}, TypeError, "NonlinearConstraint"),
        (
            rosen,
            BOX,
            {"constraints": NonlinearConstraint(abs, 0, [1] * 3)},
            ValueError,
            "2 values",
        ),
        (
            rosen,
            BOX,
            {"constraints": {"type": "ineq", "fun": lambda x: x[0] > 1.5}},
            TypeError,
            "both meet it",
        ),
        (rosen, BOX, {"maxfev": np.inf}, ValueError, "whole number"),
        (rosen, BOX, {"options": {"seed": 1}}, ValueError, "parameter rng"),
        (rosen, BOX, {"method": "BFGS"}, GpregError, "portfolio"),
    ],
)
def test_mistakes(fun, bounds, given, kind, message):
    with pytest.raises(kind, match=message):
        minimize(fun, bounds, **given)


def test_a_permutation_takes_a_length():
    with pytest.raises(ValueError, match="its length"):
        gpreg.Permutation(["a", "b"])
