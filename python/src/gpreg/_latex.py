"""A model's equations, as the MathJax of a notebook sets them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._model import Model

# An equation with more characters than this is set one term to a line.
_LONGEST_LINE = 70

# Versions of MathJax differ on these inside \text, and agree on them outside it.
_SIGNS = {sign: "\\" + sign for sign in "#$%&_{}"} | {
    "\\": r"\backslash",
    "^": r"^\wedge",
    "~": r"\sim",
    "<": r"\lt",
    ">": r"\gt",
}


def typeset(model: Model) -> str:
    lines = []
    for part, formulas in zip(model.parts, model.bundle["parts"], strict=True):
        left, *terms = _split(formulas[part["best"]["formula"]]["latex"])
        if r"\text{" in left:  # gpreg escapes text for pdfLaTeX, unlike MathJax.
            left = _left_side(part)
        shown = re.sub(r"\\[a-z]+|\\,|[{}]", "", "".join([left, *terms]))
        if len(shown) <= _LONGEST_LINE:
            terms = ["".join(terms)]
        lines += [f"{left} &{terms[0]}", *[rf"&\quad{{}}{term}" for term in terms[1:]]]
    body = r" \\ ".join(lines)
    return rf"$$\begin{{aligned}} {body} \end{{aligned}}$$"


def _split(equation: str) -> list[str]:
    """Cut before each equals, plus or minus sign that is outside all brackets."""
    cuts, depth = [0], 0
    for token in re.finditer(r"\\left|\\right|\\.|[{}]| [-+=] ", equation):
        depth += (token[0] in ("{", r"\left")) - (token[0] in ("}", r"\right"))
        if depth == 0 and token[0].startswith(" "):
            cuts.append(token.start())
    return [equation[a:b] for a, b in zip(cuts, [*cuts[1:], None], strict=True)]


def _left_side(part: Mapping[str, Any]) -> str:
    target = part["target"]
    if "ode" in part:
        return rf"\frac{{d\,{_text(target)}}}{{d\,{_text(part['ode'])}}}"
    if "class" in part:
        return _text(f"log-odds({target} = {part['class']})")
    return _text(target)


def _text(name: str) -> str:
    spelt = (rf"}}{{{_SIGNS[c]}}}\text{{" if c in _SIGNS else c for c in name)
    return rf"\text{{{''.join(spelt)}}}"
