"""A basis: functions whose combinations form a vector space."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _native
from .._outputs import Floats
from .._pictures import Figure
from ..errors import UsageError
from ._arrays import Side, is_left, vector
from ._curve import Curve
from ._least_squares import Fit

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Recipe = dict[str, list[Any]]
"""The name of a native constructor, and its arguments."""


class Basis:
    """Functions of one or more inputs, made by the functions of `knotwork.bases`.

    `a + b` has the functions of both, and `a * b` is their tensor product. Methods take an array for each input.
    """

    def __init__(self, recipe: Recipe) -> None:
        try:
            text = json.dumps(recipe, allow_nan=False, default=lambda numbers: np.asarray(numbers).item())
        except ValueError:
            raise UsageError("a basis's knots, domain and constraints must be finite numbers") from None
        self._recipe = recipe
        self._native = _native.Basis(text)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._recipe,)

    def __repr__(self) -> str:
        return f"<knotwork.bases.Basis {next(iter(self._recipe))}, {self.dimension} functions>"

    def __add__(self, other: Basis) -> Basis:
        return Basis({"joined": [self._recipe, other._recipe]})

    def __mul__(self, other: Basis) -> Basis:
        return Basis({"tensor": [self._recipe, other._recipe]})

    @property
    def dimension(self) -> int:
        """The number of functions."""
        return self._native.dimension()

    @property
    def inputs(self) -> int:
        """The number of inputs."""
        return self._native.inputs()

    @property
    def domain(self) -> tuple[float, float] | None:
        """The interval that a one-input basis was made for, if it has one."""
        return self._native.domain()

    def design(self, *inputs: ArrayLike) -> Floats:
        """The design matrix: a row for each point, and a column for each function."""
        return self._native.design([vector(values) for values in inputs])

    def sparse_design(self, *inputs: ArrayLike) -> csr_array[np.float64]:
        """The design matrix as a SciPy sparse array."""
        from scipy.sparse import csr_array

        values, columns, starts = self._native.sparse_design([vector(values) for values in inputs])
        return csr_array((values, columns.view(np.intp), starts.view(np.intp)), (len(starts) - 1, self.dimension))

    def derivatives(self, x: ArrayLike, order: int = 1, side: Side = "right") -> Floats:
        """The design matrix of a derivative. The side matters only at a knot."""
        return self._native.derivatives(vector(x), order, is_left(side))

    def integrals(self, start: float, end: float) -> Floats:
        """Each function's integral."""
        return self._native.integrals(start, end)

    def fit(self, *inputs: ArrayLike, y: ArrayLike, weights: ArrayLike | None = None) -> Fit:
        """Least squares without the design matrix, which for splines takes time in proportion to the rows alone."""
        columns = [vector(values) for values in inputs]
        return Fit(self._native.fit(columns, vector(y), None if weights is None else vector(weights)))

    def values(self, coefficients: ArrayLike, *inputs: ArrayLike) -> Floats:
        """The combination of the functions at some points."""
        return self._native.values(vector(coefficients), [vector(values) for values in inputs])

    def curve(self, coefficients: ArrayLike) -> Curve:
        """The combination of the functions, if they are splines or pieces."""
        return Curve(self, vector(coefficients).copy())

    def plot(self, *ranges: tuple[float, float]) -> Figure:
        """A picture of the functions, over the domain or over a range of each input."""
        return Figure(self._native.plot(list(ranges)))
