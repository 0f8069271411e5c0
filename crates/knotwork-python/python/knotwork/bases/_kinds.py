"""The named bases. A domain is a pair of ends, and inner knots lie strictly between them."""

import numpy as np
from numpy.typing import ArrayLike

from .. import _native
from ..errors import DataError
from ._arrays import vector
from ._basis import Basis

Domain = tuple[float, float]


def _on_domain(kind: str, domain: Domain, inner_knots: ArrayLike, degree: int) -> Basis:
    return Basis({kind: [vector(domain).tolist(), vector(inner_knots).tolist(), degree]})


def piecewise_polynomial(domain: Domain, inner_knots: ArrayLike, degree: int = 3) -> Basis:
    """A polynomial for each piece, with nothing to join them until `Constraints` do."""
    return _on_domain("pieces", domain, inner_knots, degree)


def bsplines(knots: ArrayLike, degree: int = 3) -> Basis:
    """B-splines from the whole sequence, as in SciPy: `degree` more knots lie at or beyond each end of the domain."""
    return Basis({"bsplines": [vector(knots).tolist(), degree]})


def clamped_bsplines(domain: Domain, inner_knots: ArrayLike, degree: int = 3) -> Basis:
    """B-splines whose first and last coefficients are the values at the ends."""
    return _on_domain("clamped", domain, inner_knots, degree)


def natural_splines(knots: ArrayLike) -> Basis:
    """Cubic splines that go on as straight lines past the outer knots. A coefficient is the value at a knot."""
    return Basis({"natural": [vector(knots).tolist()]})


def periodic_splines(knots: ArrayLike, degree: int = 3) -> Basis:
    """Periodic B-splines. The outer knots are the ends of the period."""
    return Basis({"periodic": [vector(knots).tolist(), degree]})


def m_splines(domain: Domain, inner_knots: ArrayLike, degree: int = 3) -> Basis:
    """B-splines scaled so that each integrates to 1."""
    return _on_domain("m_splines", domain, inner_knots, degree)


def i_splines(domain: Domain, inner_knots: ArrayLike, degree: int = 3) -> Basis:
    """The integrals of the M-splines of this degree, each of which rises from 0 to 1."""
    return _on_domain("i_splines", domain, inner_knots, degree)


def truncated_powers(knots: ArrayLike, degree: int = 3) -> Basis:
    """The powers of x up to `degree`, and (x − knot)₊ to that power for each knot."""
    return Basis({"truncated_powers": [vector(knots).tolist(), degree]})


def powers(degree: int, *, lowest: int = 0) -> Basis:
    """The powers of x from `lowest` to `degree`."""
    return Basis({"powers": [lowest, degree]})


def orthogonal_polynomials(points: ArrayLike, degree: int) -> Basis:
    """Polynomials of degree 1 to `degree` that are orthonormal over some points, as in R's `poly`."""
    return Basis({"orthogonal": [vector(points).tolist(), degree]})


def fourier(order: int, period: float) -> Basis:
    """The sines and cosines of the first `order` harmonics of a period."""
    return Basis({"fourier": [order, period]})


def quantile_knots(x: ArrayLike, count: int) -> list[float]:
    """Equally spaced quantiles of the distinct values of `x`, ends included."""
    distinct = np.unique(vector(x))
    if not np.isfinite(distinct).all():
        raise DataError("knots can only be placed among finite values")
    return _native.quantile_knots(distinct, count)
