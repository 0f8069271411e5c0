"""Arguments in the form that the native module takes."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from .._columns import is_instance
from .._outputs import Floats
from ..errors import UsageError

Side = Literal["left", "right"]


def vector(values: ArrayLike) -> Floats:
    array = np.atleast_1d(np.require(values, np.float64, ["C", "A", "E"]))
    if array.ndim != 1:
        raise UsageError(f"an array has the shape {array.shape} where one dimension is needed")
    return array


def matrix(values: ArrayLike) -> Floats:
    if is_instance(values, "scipy.sparse", "sparray", "spmatrix"):
        raise UsageError("a dense matrix is needed; Basis.fit takes advantage of a sparse design")
    array: Floats = np.require(values, np.float64, ["A", "E"])
    if array.ndim != 2:
        raise UsageError(f"an array has the shape {array.shape} where two dimensions are needed")
    return array


def is_left(side: Side) -> bool:
    if side not in ("left", "right"):
        raise UsageError(f"there is no side `{side}`; use left or right")
    return side == "left"
