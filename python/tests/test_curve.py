import math
import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.optimize
import scipy.special
import sympy
from numpy.testing import assert_allclose

from gpreg import GpregError, GpregWarning, curve_fit
from gpreg._symbolic import to_sympy
from gpreg._trace import _UFUNCS, Symbol

X = np.linspace(0.1, 4, 40)
Y = 2.5 * np.exp(-1.3 * X) + 0.5 + np.random.default_rng(0).normal(0, 0.05, 40)


def decay(x, size, rate, floor):
    return floor + size * np.exp(-rate * x)


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"sigma": X / 10},
        {"sigma": X / 1000},
        {"sigma": X / 10, "absolute_sigma": True},
        {"sigma": X / 1000, "absolute_sigma": True},
        {"absolute_sigma": True},
        {"p0": [2, 1, 1], "bounds": (0, [9, 9, np.inf])},
    ],
)
def test_agrees_with_scipy(given):
    popt, pcov = fit = curve_fit(decay, X, Y, **given)
    expected, covariance = scipy.optimize.curve_fit(decay, X, Y, **given)
    assert_allclose(popt, expected, rtol=1e-5)
    assert_allclose(pcov, covariance, rtol=1e-3)
    assert_allclose(list(fit.stderr.values()), np.sqrt(np.diag(covariance)), rtol=1e-3)
    assert list(fit.params) == ["size", "rate", "floor"]
    assert_allclose(pickle.loads(pickle.dumps(fit)).predict(X), decay(X, *popt))
    # Far out, the curve is its floor, and so has that constant's interval.
    floor = fit.conf_int(0.9).loc["floor", ["lower", "upper"]].to_numpy()
    assert_allclose(fit.predict_interval([99], 0.9, band=True)[0], floor, rtol=1e-6)


def test_written_and_fixed_numbers_take_no_degree_of_freedom():
    def written(x, size, rate):
        return 0.51 + size * np.exp(-rate * x / 1.02)

    _, covariance = scipy.optimize.curve_fit(written, X, Y, sigma=X)
    text, fixed = "base + size*exp(-rate*x/1.02)", {"base": 0.51}
    assert_allclose(curve_fit(text, X, Y, sigma=X, fixed=fixed).pcov, covariance, 1e-3)


@pytest.mark.parametrize(
    ("name", "x", "y"),
    [
        ("sigma", X, Y),
        ("y", X, Y),
        ("k", pd.Series(X, name="k"), Y),
        ("k", X, pd.Series(Y, name="k")),
    ],
)
def test_a_constant_may_have_the_name_of_an_argument(name, x, y):
    fit = curve_fit(f"a*exp(-{name}*x) + b", x, y, sigma=X)
    assert list(fit.params) == ["a", name, "b"]
    assert_allclose(fit.popt, scipy.optimize.curve_fit(decay, X, Y, sigma=X)[0], 1e-5)


@pytest.mark.filterwarnings("ignore::gpreg.GpregWarning")
@pytest.mark.parametrize(
    "f",
    [
        lambda x, a, k: a * np.exp(-k * (x - np.asarray(x).min())),
        lambda x, a, b: a * ((x < 1) + (x < 2)) + b,
        lambda x, a: np.divide(a, x, out=np.zeros_like(x), where=x > 1),
        lambda x, a: a * 1e15 * np.expm1(x * 1e-15),
    ],
)
def test_a_function_that_differs_from_its_formula_is_refused(f):
    with pytest.raises(TypeError, match="has other values"):
        curve_fit(f, X, Y)


def test_a_function_is_checked_among_groups_and_gaps():
    frame = pd.DataFrame({"t": X, "lot": [1, 2] * 20, "y": X * ([2, 3] * 20) + 1})
    frame.loc[3, "t"] = np.nan
    given = {"group": "lot", "shared": ["b"], "fixed": {"c": 1}}
    with pytest.warns(GpregWarning, match="missing"):
        fit = curve_fit(lambda d, a, b, c: a * d.t**c + b, frame, "y", **given)
    assert_allclose(fit.constants.value, [1, 2, 3])

    def wrong(d, a, b, c):
        return a * d.t + b + c * np.array(d.t).max()

    with pytest.warns(GpregWarning), pytest.raises(TypeError, match="other values"):
        curve_fit(wrong, frame, "y", **given)


def test_series_with_different_indexes_are_not_reordered():
    columns = {"a": pd.Series(X, index=range(40, 0, -1)), "b": pd.Series(Y)}
    with pytest.raises(ValueError, match="different indexes"):
        curve_fit("k*a + b", columns, X + Y)


def test_needs_no_starting_values():
    def peak(x, height, centre, width):
        return height * np.exp(-(((x - centre) / width) ** 2))

    x = np.linspace(4000, 7000, 200)
    fit = curve_fit(peak, x, peak(x, 3e-9, 6563, 80))
    assert_allclose(abs(fit.popt), [3e-9, 6563, 80], rtol=1e-6)


def test_text_with_fixed_and_bounded_constants():
    with pytest.warns(GpregWarning, match="bound.*fixed="):
        fit = curve_fit(
            "-c + A*exp(-k*(x - x0))", X, Y, fixed={"x0": 0}, bounds={"k": (None, 1)}
        )
    assert list(fit.params) == ["c", "A", "k"]
    assert fit.params["k"] == 1
    assert math.isnan(fit.stderr["k"])
    assert np.isinf(fit.covariance.k).all()
    assert np.isfinite(fit.covariance.A.c)


def test_groups_of_a_frame():
    frame = pd.DataFrame(
        {"t (s)": X, "lot": ["p", "q"] * 20, "y": X * ([2, 3] * 20) + 1}
    )
    fit = curve_fit("a*t_s + b", frame, "y", group="lot", shared=["b"])
    assert fit.params == pytest.approx({"b": 1})
    assert fit.constants.loc["a"].set_index("group").value.to_dict() == pytest.approx(
        {"p": 2, "q": 3}
    )
    assert_allclose(fit.predict({"lot": ["q"], "t (s)": [10]}), [31])


def test_forms_of_a_function():
    both = X, X[::-1] ** 2
    fit = curve_fit(
        lambda x, *p: p[0] * x[0] + p[1] * x[1], both, 2 * X + both[1], [1, 1]
    )
    assert_allclose(fit.predict([[1], [5]]), [7])
    fit = curve_fit(
        lambda d, τ, exp, u: np.polyval([τ, exp, u], d["u"]), {"u": X}, (X + 2) ** 2
    )
    assert fit.params == pytest.approx({"τ": 1, "exp": 4, "u": 4})
    assert repr(fit).startswith("y = (τ*u + ")
    fit = curve_fit(lambda x, a, b: np.where(x > 2, a, b * x), X, np.where(X > 2, 7, X))
    assert_allclose(fit.popt, [7, 1])


@pytest.mark.parametrize("name", _UFUNCS)
def test_each_ufunc_becomes_its_formula(name):
    ufunc = getattr(np, name, None) or getattr(scipy.special, name)
    symbols = sympy.symbols("a b", real=True)
    formula = to_sympy(ufunc(*[Symbol("a"), Symbol("b")][: ufunc.nin]).text, ())
    for values in (0.3, 0.8), (0.8, 0.3), (0.5, 0.5):
        found = float(formula.subs(zip(symbols, values, strict=True)))
        assert found == pytest.approx(float(ufunc(*values[: ufunc.nin])))


@pytest.mark.parametrize(
    ("f", "given", "kind", "message"),
    [
        (lambda x, a: a * math.exp(x), {}, TypeError, "residuals=True"),
        (lambda x, a: a if x > 1 else x, {}, TypeError, "np.where"),
        (lambda x, a: np.where(x > a, np.sqrt(x - a), 0), {}, TypeError, "both sides"),
        (lambda x, a: a * scipy.special.j0(x), {}, TypeError, "no j0"),
        ("2*a*x", {"fixed": {"a": 1}}, ValueError, "every constant is fixed"),
        ("a*t", {}, ValueError, r"none of the variables \['x'\]"),
        ("a*x", {"p0": {"b": 1}}, ValueError, "'b' is not among"),
        ("a*x", {"p0": [1, 2]}, ValueError, "a value for each"),
        ("a*x", {"p0": [np.nan]}, ValueError, "is NaN"),
        ("a*x", {"bounds": {"a": 3}}, ValueError, r"write \(lower, upper\)"),
        (lambda x, a, *more: a * x + more[0], {}, ValueError, "give p0"),
        ("a*x", {"sigma": abs(X - X[5])}, GpregError, "^row 5: the error bar is 0"),
        ("a*x", {"sigma": X[1:]}, ValueError, "39 rows"),
        ("a*x + __import__('os')", {}, GpregError, "formula"),
    ],
)
def test_mistakes(f, given, kind, message):
    with pytest.raises(kind, match=message):
        curve_fit(f, X, Y, **given)


def test_a_clipped_curve():
    fit = curve_fit(lambda x, a: np.clip(a * x, None, 3), X, np.minimum(1.5 * X, 3))
    assert_allclose(fit.popt, [1.5])
    assert fit.predict_interval([]).shape == (0, 2)


def test_the_plot_does_not_depend_on_the_unit_of_relative_error_bars(tmp_path):
    for unit in 10, 1000:
        curve_fit(decay, X, Y, sigma=X * unit).save_plot(tmp_path / f"{unit}.svg")
    assert (tmp_path / "10.svg").read_bytes() == (tmp_path / "1000.svg").read_bytes()
