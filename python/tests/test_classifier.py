import io
import subprocess

import numpy as np
import pandas as pd
import pytest
import sympy
from numpy.testing import assert_allclose, assert_array_equal

from gpreg import GpregWarning, SymbolicClassifier
from gpreg._binary import find_binary

RNG = np.random.default_rng(0)
X = RNG.uniform(0, 3, (120, 1))
BLURRED = np.clip(X[:, 0] + RNG.normal(0, 0.2, 120), 0, 2.9)


def classifier():
    return SymbolicClassifier(
        generations=1, max_size=7, ops="+,-,*", threads=1, device="cpu", random_state=1
    )


@pytest.mark.parametrize(
    "labels",
    [[False, True], [2, 10], [-1, 1], ["yes", "Yes"], ["NA", ""], ["a, b", "=1+1"]],
)
def test_any_two_labels(labels):
    y = np.array(labels)[(BLURRED > 1.5).astype(int)]
    model = classifier().fit(X, y)
    assert model.classes_.tolist() == sorted(labels)
    assert model.predict([[0], [3]]).tolist() == labels
    assert model.formulas_ == {max(labels): model.formula_}
    odds = sympy.lambdify(sympy.Symbol("x0", real=True), model.to_sympy())(X[:, 0])
    assert_allclose(model.decision_function(X), odds)
    assert_allclose(model.predict_proba(X)[:, 1], 1 / (1 + np.exp(-odds)))
    assert_allclose(
        model.predict_proba(X, size=1)[:, 1], np.mean(y == max(labels)), 1e-2
    )


def test_several_classes_agree_with_the_command(tmp_path):
    y = np.array([30, 4, 100])[BLURRED.astype(int)]
    model = classifier().fit(X, y)
    model.save(tmp_path / "model.json")
    command = [find_binary(), "predict", tmp_path / "model.json", "-"]
    text = pd.DataFrame(X, columns=["x0"]).to_csv(index=False)
    printed = pd.read_csv(
        io.StringIO(subprocess.check_output(command, input=text, text=True))
    )
    assert_allclose(
        model.predict_proba(X), printed[["p_4", "p_30", "p_100"]], rtol=1e-9
    )
    assert_array_equal(model.predict(X), printed.iloc[:, 0])
    assert model.score(X, y) == model.model_["classification"]["accuracy"] > 0.8
    assert set(model.front_["class"]) == set(model.formulas_) == {4, 30, 100}


@pytest.mark.filterwarnings("ignore::gpreg.GpregWarning")
def test_a_class_with_no_weight_is_never_predicted():
    y = BLURRED.astype(int)
    model = classifier().fit(X, y, sample_weight=y != 1)
    assert model.predict([[0], [3]]).tolist() == [0, 2]
    assert_array_equal(model.predict_proba(X)[:, 1], 0)


def test_a_row_with_a_gap_gets_the_commonest_class():
    model = classifier().fit(X, BLURRED > 1)
    with pytest.warns(GpregWarning, match="no value on 1 of 2"):
        assert model.predict([[np.nan], [0]]).tolist() == [True, False]


def test_the_logarithm_of_a_tiny_probability_is_finite():
    model = classifier().fit(X, BLURRED > 1.5)
    odds = model.decision_function([[1e4]])[0]
    assert odds > 1000
    assert_allclose(model.predict_log_proba([[1e4]]), [[-odds, 0]])


def test_too_many_classes():
    with pytest.raises(ValueError, match="2 to 20 classes"):
        classifier().fit(X, np.arange(120) % 21)
