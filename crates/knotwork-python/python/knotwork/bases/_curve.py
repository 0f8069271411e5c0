"""One piecewise polynomial function."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .._outputs import Floats
from ._arrays import Side, is_left, vector

if TYPE_CHECKING:
    from scipy.interpolate import PPoly

    from ._basis import Basis


class Curve:
    """A combination of splines or pieces, from `Basis.curve`. Call it on a number or an array of any shape."""

    def __init__(self, basis: Basis, coefficients: Floats) -> None:
        self._parts = basis, coefficients
        self._native = basis._native.curve(coefficients)

    def __reduce__(self) -> tuple[Any, ...]:
        return Curve, self._parts

    def __call__(self, x: ArrayLike) -> Floats:
        return self.derivative(x, 0)

    def derivative(self, x: ArrayLike, order: int = 1, side: Side = "right") -> Floats:
        """A derivative of any order. The side matters only at a knot."""
        points = np.asarray(x)
        return self._native.derivatives(vector(points.ravel()), order, is_left(side)).reshape(points.shape)[()]

    def integral(self, start: float, end: float) -> float:
        """The integral between two points."""
        return self._native.integral(start, end)

    def invert(self, y: float) -> float | None:
        """A point where the curve has this value. For a monotone curve, None means that there is none."""
        return self._native.invert(y)

    def to_ppoly(self) -> PPoly[np.float64]:
        """The same function for SciPy. Unless it is periodic, a further piece at each end holds the extrapolation."""
        from scipy.interpolate import PPoly

        starts, rising = zip(*self._native.pieces(), strict=True)
        low, high = self._native.domain()
        falling = np.array(rising, dtype=np.float64).T[::-1]
        if self._native.is_periodic():
            return PPoly(falling, [*starts, high], extrapolate="periodic")
        return PPoly(falling, [*starts, high + (high - low)], extrapolate=True)
