"""Bases, constraints and least squares on NumPy arrays.

Quadratic pieces on two knots have 9 dimensions, and continuity leaves 7:

>>> pieces = piecewise_polynomial((0, 3), [1, 2], degree=2)
>>> joined = Constraints(pieces).continuous(0).apply()
>>> pieces.dimension, joined.dimension
(9, 7)
"""

from ._basis import Basis
from ._constraints import ConstrainedBasis, Constraints
from ._curve import Curve
from ._kinds import (
    bsplines,
    clamped_bsplines,
    fourier,
    i_splines,
    m_splines,
    natural_splines,
    orthogonal_polynomials,
    periodic_splines,
    piecewise_polynomial,
    powers,
    quantile_knots,
    truncated_powers,
)
from ._least_squares import Fit, least_squares

__all__ = [
    "Basis",
    "ConstrainedBasis",
    "Constraints",
    "Curve",
    "Fit",
    "bsplines",
    "clamped_bsplines",
    "fourier",
    "i_splines",
    "least_squares",
    "m_splines",
    "natural_splines",
    "orthogonal_polynomials",
    "periodic_splines",
    "piecewise_polynomial",
    "powers",
    "quantile_knots",
    "truncated_powers",
]
