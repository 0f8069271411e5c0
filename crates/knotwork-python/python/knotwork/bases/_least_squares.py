"""Least squares on any design matrix."""

from __future__ import annotations

from numpy.typing import ArrayLike

from .. import _native
from .._outputs import Floats
from ._arrays import matrix, vector


class Fit:
    """A solved least-squares problem.

    Attributes:
        coefficients: The solution, with zeros for the `aliased` columns.
        aliased: The columns that were left out as combinations of the others.
        rank: The number of coefficients that the data and the penalties determine.
        residual_sum_of_squares: Weighted, and without the penalty.
        edf: The effective degrees of freedom.
    """

    def __init__(self, native: _native.Fit) -> None:
        self._native = native
        self.coefficients = native.coefficients()
        self.aliased = native.aliased()
        self.rank = native.rank()
        self.residual_sum_of_squares = native.residual_sum_of_squares()
        self.edf = native.edf()

    def standard_errors(self) -> Floats:
        """The coefficients' standard errors."""
        return self._native.standard_errors()

    def covariance(self) -> Floats:
        """The coefficients' covariance; with a penalty, the Bayesian one."""
        return self._native.covariance()


def least_squares(
    design: ArrayLike,
    y: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    ridge: float = 0,
    penalty: ArrayLike | None = None,
    subject_to: tuple[ArrayLike, ArrayLike] | None = None,
) -> Fit:
    """Minimises Σ w (y − Xβ)² + `ridge` ‖β‖² + βᵀ `penalty` β. With `subject_to=(A, b)`, Aβ ≥ b."""
    options = {
        "weights": None if weights is None else vector(weights),
        "ridge": ridge,
        "penalty": None if penalty is None else matrix(penalty),
        "subject_to": None if subject_to is None else (matrix(subject_to[0]), vector(subject_to[1]).tolist()),
    }
    return Fit(_native.solve_least_squares(matrix(design), vector(y), options))
