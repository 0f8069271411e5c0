"""Bases, constraints and curves against SciPy and NumPy."""

import pickle
from collections.abc import Callable

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import BSpline, CubicSpline
from scipy.optimize import nnls

import knotwork
from knotwork import bases

X = np.linspace(0, 3, 61)
WIDE = np.linspace(-9, 12, 211)
Y = np.sin(2 * X) + np.random.default_rng(1).normal(0, 0.1, 61)
KNOTS = [0, 0.7, 2, 3]
PIECES = bases.piecewise_polynomial((0, 3), [1, 2], degree=2)


def test_bsplines_are_scipys() -> None:
    knots = np.array([0, 0, 0, *KNOTS, 3, 3, 3], dtype=float)
    expected = BSpline(knots, np.eye(6), 3)
    for basis in [bases.bsplines(knots), pickle.loads(pickle.dumps(bases.clamped_bsplines((0, 3), KNOTS[1:-1])))]:
        assert_allclose(basis.design(X), expected(X), atol=1e-13)
        assert_allclose(basis.sparse_design(X).toarray(), expected(X), atol=1e-13)
        assert basis.sparse_design(X).nnz <= 4 * len(X)
        assert_allclose(basis.derivatives(X, 2), expected(X, 2), atol=1e-11)
        assert_allclose(basis.integrals(0.2, 2.5), expected.integrate(0.2, 2.5), atol=1e-13)


def test_the_other_kinds_are_what_they_say() -> None:
    assert_allclose(
        bases.natural_splines(KNOTS).design(X), CubicSpline(KNOTS, np.eye(4), bc_type="natural")(X), 0, 1e-13
    )
    assert_allclose(bases.m_splines((0, 3), [1]).integrals(0, 3), 1)
    assert_allclose(
        bases.i_splines((0, 3), [1]).derivatives(X[:-1]), bases.m_splines((0, 3), [1]).design(X[:-1]), 0, 1e-13
    )
    assert_allclose(bases.truncated_powers([1], 1).design(3), [[1, 3, 2]])
    assert_allclose(bases.fourier(1, 4).design(1), [[1, 0]], atol=1e-15)
    orthogonal = bases.orthogonal_polynomials(X, np.int64(3)).design(X)
    assert_allclose(orthogonal.T @ orthogonal, np.eye(3), atol=1e-13)
    assert_allclose((bases.powers(1) + bases.powers(3, lowest=3)).design(2), [[1, 2, 8]])
    assert_allclose((bases.powers(1) * bases.powers(1)).design(2, 3), [[1, 3, 2, 6]])
    assert_allclose(bases.quantile_knots([5, 1, 1, 2], 3), [1, 2, 5])


def test_continuous_pieces_fit_like_truncated_powers() -> None:
    joined = bases.Constraints(PIECES).continuous(1).apply()
    design = np.column_stack([X**0, X, X**2, np.maximum(X - 1, 0) ** 2, np.maximum(X - 2, 0) ** 2])
    for fit in [bases.least_squares(joined.design(X), Y), joined.fit(X, y=Y)]:
        assert_allclose(joined.curve(fit.coefficients)(X), design @ np.linalg.lstsq(design, Y)[0], atol=1e-10)
    assert_allclose(PIECES.design(X) @ joined.null_space(), joined.design(X), atol=1e-13)


def test_constraints_with_values_hold_in_the_best_fit() -> None:
    basis = bases.Constraints(PIECES).continuous(at=1).value(0, 1).slope(3, -2).integral(0, 3, 4).apply()
    coefficients = basis.fit(X, y=Y).coefficients
    curve = pickle.loads(pickle.dumps(basis.curve(coefficients)))
    assert_allclose([curve(0), curve.derivative(3), curve.integral(0, 3)], [1, -2, 4])
    assert curve.derivative(1, 0, "left") == pytest.approx(curve(1))
    assert_allclose(basis.values(coefficients, X), curve(X), atol=1e-12)
    assert_allclose(basis.design(X).T @ (Y - curve(X)), 0, atol=1e-10)
    with pytest.raises(knotwork.UsageError, match="together"):
        bases.Constraints(basis).natural().apply()


def test_end_and_sum_constraints_hold() -> None:
    splines = bases.Constraints(bases.clamped_bsplines((0, 3), [0.5, 1, 1.5, 2, 2.5]))
    basis = splines.natural().clamped(1, 2).periodic().sum_to_zero(X).row(np.eye(9)[0], 5).apply()
    curve = basis.curve(np.ones(basis.dimension))
    assert_allclose([curve.derivative([0, 3], order) for order in range(3)], [[5, 5], [1, 2], [0, 0]], atol=1e-9)
    assert curve(X).sum() == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    "basis", [PIECES, bases.natural_splines(KNOTS), bases.periodic_splines(KNOTS), bases.i_splines((0, 3), [1])]
)
def test_a_curve_is_the_same_as_a_ppoly_beyond_its_domain_too(basis: bases.Basis) -> None:
    curve = basis.curve(np.cos(np.arange(basis.dimension)))
    assert_allclose(curve.to_ppoly()(WIDE), curve(WIDE), atol=1e-9)
    assert curve.to_ppoly().integrate(-1, 5) == pytest.approx(curve.integral(-1, 5))


def test_a_monotone_curve_inverts() -> None:
    curve = bases.i_splines((0, 3), [1]).curve(np.ones(5))
    assert curve.invert(float(curve(1.3))) == pytest.approx(1.3)
    assert curve.invert(9) is None


def test_least_squares_takes_weights_penalties_and_inequalities() -> None:
    design, weights, penalty = PIECES.design(X), 1 + X, np.diag(np.arange(9.0))
    fit = bases.least_squares(design, Y, weights=weights, ridge=0.5, penalty=penalty)
    normal = design.T * weights @ design + 0.5 * np.eye(9) + penalty
    assert_allclose(fit.coefficients, np.linalg.solve(normal, design.T * weights @ Y))
    assert_allclose(fit.covariance(), np.linalg.inv(normal) * fit.residual_sum_of_squares / (61 - fit.edf), atol=1e-12)
    positive = bases.least_squares(design, Y, subject_to=(np.eye(9), np.zeros(9)))
    assert_allclose(positive.coefficients, nnls(design, Y)[0], atol=1e-9)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: bases.natural_splines([2, 1, 3]),
        lambda: bases.natural_splines([0, np.nan, 3]),
        lambda: bases.powers(-1),
        lambda: bases.powers(10**9),
        lambda: PIECES.design([np.nan]),
        lambda: PIECES.design(X, X),
        lambda: PIECES.curve([1, 2]),
        lambda: PIECES.fit(X, y=Y[1:]),
        lambda: bases.fourier(1, 1).curve([1, 2]),
        lambda: (PIECES * PIECES).derivatives(X),
        lambda: bases.Constraints(PIECES).value(0, 1).value(0, 2).apply(),
    ],
)
def test_mistakes_are_errors(mistake: Callable[[], object]) -> None:
    with pytest.raises(knotwork.KnotworkError):
        mistake()
