"""Symbolic regression for scikit-learn, with the gpreg program."""

from ._program import GpregError, GpregWarning
from ._regressor import SymbolicRegressor

__all__ = ["GpregError", "GpregWarning", "SymbolicRegressor"]
