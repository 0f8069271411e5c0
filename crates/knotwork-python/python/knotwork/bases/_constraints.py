"""Exact linear constraints, which cut a smaller basis out of any other."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from .._outputs import Floats
from ._arrays import Side, is_left, vector
from ._basis import Basis, Recipe


class ConstrainedBasis(Basis):
    """The functions of a parent basis that meet some constraints.

    If a constraint has a value other than 0, each function is an offset plus a combination of this basis. `fit`,
    `values` and `curve` allow for the offset; `design` does not hold it.
    """

    def null_space(self) -> Floats:
        """Orthonormal columns, each of which gives one function in the parent's coefficients."""
        return self._native.solutions()[0]

    def particular(self) -> Floats:
        """The parent's coefficients of the offset."""
        return self._native.solutions()[1]


@dataclass(frozen=True)
class Constraints:
    """Constraints on a basis. Each method gives a longer list, and `apply` the basis that meets them."""

    basis: Basis
    _rules: tuple[Recipe, ...] = ()

    def _and(self, rule: str, *arguments: Any) -> Constraints:
        return Constraints(self.basis, (*self._rules, {rule: list(arguments)}))

    def value(self, at: ArrayLike, value: float = 0) -> Constraints:
        """Fixes the value at a point, which has a coordinate for each input."""
        return self._and("value", vector(at).tolist(), value)

    def slope(self, at: float, value: float = 0) -> Constraints:
        """Fixes the first derivative at a point."""
        return self.derivative(at, 1, value)

    def curvature(self, at: float, value: float = 0) -> Constraints:
        """Fixes the second derivative at a point."""
        return self.derivative(at, 2, value)

    def derivative(self, at: float, order: int, value: float = 0, side: Side = "right") -> Constraints:
        """Fixes a derivative of any order, from either side."""
        return self._and("derivative", at, order, is_left(side), value)

    def integral(self, start: float, end: float, value: float = 0) -> Constraints:
        """Fixes an integral."""
        return self._and("integral", start, end, value)

    def continuous(self, order: int = 0, *, at: float | None = None) -> Constraints:
        """The derivatives up to `order` are continuous at one knot, or at all. Order 0 allows kinks."""
        return self._and("continuous", order, at)

    def natural(self) -> Constraints:
        """No curvature at either end of the domain."""
        return self._and("natural")

    def clamped(self, first_slope: float, last_slope: float) -> Constraints:
        """Fixes the slopes at the two ends of the domain."""
        return self._and("clamped", first_slope, last_slope)

    def periodic(self, order: int = 0) -> Constraints:
        """The derivatives up to `order` are the same at both ends of the domain."""
        return self._and("periodic", order)

    def sum_to_zero(self, *inputs: ArrayLike) -> Constraints:
        """The function sums to zero over some points."""
        return self._and("sum_to_zero", *(vector(values).tolist() for values in inputs))

    def row(self, entries: ArrayLike, value: float = 0) -> Constraints:
        """Fixes a combination of the coefficients."""
        return self._and("row", vector(entries).tolist(), value)

    def apply(self) -> ConstrainedBasis:
        """The basis that meets the constraints. Redundant ones are harmless; contradictory ones are named."""
        return ConstrainedBasis({"constrained": [self.basis._recipe, self._rules]})
