import xml.etree.ElementTree

import nbclient
import nbformat
import numpy as np
import pytest

import gpreg

CELLS = [
    """
import numpy as np, pandas as pd, gpreg, gpreg._progress
from IPython import get_ipython
gpreg._progress._DELAY = 0
x = np.linspace(1, 2, 30)
model = gpreg.SymbolicRegressor(generations=2, threads=1, random_state=1)
model
""",
    'model.fit(pd.DataFrame({"x": x}), pd.Series(np.sqrt(x), name="root <b>"))',
    """
def bowl(p):
    return (p[0] - x[0]) ** 2
round(gpreg.minimize(bowl, [(0, 3)], maxfev=30, workers=2).x[0], 3).item()
""",
    """
shown = []
get_ipython().display_pub.register_hook(lambda m: shown.append(m["content"]) or m)
while not shown:
    gpreg.minimize(bowl, [(0, 3)], time=1)
print(shown[0]["data"]["text/html"])
""",
]


def test_a_notebook_shows_maths_a_plot_and_progress():
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(c) for c in CELLS]
    )
    nbclient.execute(notebook, timeout=120)
    unfitted, fitted, optimum, progress = [
        {k: v for out in cell.outputs for k, v in out.get("data", out).items()}
        for cell in notebook.cells
    ]
    assert "SymbolicRegressor" in unfitted["text/html"]
    assert r"= \sqrt{x} \end{aligned}" in fitted["text/latex"]
    assert xml.etree.ElementTree.fromstring(fitted["image/svg+xml"]).tag.endswith("svg")
    assert optimum["text/plain"] == "1.0"
    assert "<progress" in progress["text"]
    assert "fitness" in progress["text"]
    assert "text/html" not in progress  # The line is gone once the search has ended.


def test_a_long_formula_has_a_line_for_each_term(tmp_path):
    x = np.linspace(1, 9, 50)
    terms = [f"a{i}*sin({i}*x + b{i})" for i in (1, 2, 3, 4)]
    y = sum(np.sin(i * x + 0.1234 * i) / (i + 0.7) for i in (1, 2, 3, 4))
    fit = gpreg.curve_fit(" + ".join(terms), x, y)
    lines = fit._repr_latex_().split(r" \\ ")
    assert [(line.count(r"\left("), line.count(r"\right)")) for line in lines] == [
        (1, 1)
    ] * 4
    fit.save_plot(tmp_path / "fit.svg")
    assert (
        xml.etree.ElementTree.parse(tmp_path / "fit.svg").getroot().tag.endswith("svg")
    )
    assert "double predict(" in fit.export("c", digits=3)
    with pytest.raises(ValueError, match="FILE.png"):
        fit.save_plot(tmp_path / "fit.png")


def test_a_name_is_escaped_for_mathjax():
    x = np.linspace(1, 9, 20)
    fit = gpreg.curve_fit("a*x", {"x": x, "é <b> ($/m^2)": 2 * x}, "é <b> ($/m^2)")
    left = r"\text{é }{\lt}\text{b}{\gt}\text{ (}{\$}\text{/m}{^\wedge}\text{2)}"
    assert fit._repr_latex_().startswith(rf"$$\begin{{aligned}} {left} & = 2")
    data = {"t (s)": x, "c %": np.exp(-x / 4)}
    system = gpreg.fit_ode(data, "t (s)", generations=1, random_state=1)
    assert r"\frac{d\,\text{c }{\%}\text{}}{d\,\text{t (s)}}" in system._repr_latex_()
