"""From a formula and data to a model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from . import _native
from ._inputs import WEIGHTS, ReadOptions, check_options, flavour_of, is_dask, open_input
from ._model import Model
from ._outputs import Table, aligned_table
from ._report import Report
from .engine import Engine
from .errors import UsageError

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _weights(weights: str | ArrayLike | None) -> tuple[str | None, ArrayLike | None]:
    """The name of the weights, and their values if the data do not hold it."""
    return (weights, None) if weights is None or isinstance(weights, str) else (WEIGHTS, weights)


def fit(
    formula: str,
    data: Any,
    family: str = "gaussian",
    *,
    link: str | None = None,
    weights: str | ArrayLike | None = None,
    method: str = "reml",
    select: bool = False,
    **reading: Unpack[ReadOptions],
) -> Model:
    """Fits an additive model, such as `"chd ~ s(age) + famhist"`.

    Args:
        formula: The model, in R's syntax with mgcv's smooths.
        data: A pandas, Polars or Dask frame, an Arrow table or stream, a dict of columns, the path of a file, folder
            or glob, or an `Engine`.
        family: gaussian, binomial, poisson, gamma, inverse-gaussian, quasipoisson, quasibinomial, nb, tweedie, beta,
            scaled-t or multinomial.
        link: The link, if not the family's default.
        weights: Prior weights: the name of a column, or a value for each row.
        method: The criterion for smoothness: reml, ml or gcv.
        select: Whether a smooth may shrink to nothing.
        reading: See `ReadOptions`.
    """
    weights_name, weights_array = _weights(weights)
    gam = _native.Gam(formula, (family, link), weights_name, method, select)
    flavour = flavour_of(data)
    if is_dask(data):
        from .dask import DaskEngine

        data = DaskEngine(data)
    elif flavour != "dict" or isinstance(data, dict) or not isinstance(data, Engine):
        return Model(gam.fit(open_input(data, reading, weights_array)), flavour)
    check_options(reading, frozenset({"where"}))
    if weights_array is not None:
        raise UsageError("the weights of partitioned data must be one of their columns; give its name")
    return Model(_native.fit_on_engine(gam, list(data.columns), data.run, reading.get("where")), flavour)


def cross_validate(
    formula: str,
    data: Any,
    family: str = "gaussian",
    *,
    folds: int = 5,
    blocked: bool = False,
    seed: int = 1,
    link: str | None = None,
    weights: str | ArrayLike | None = None,
    method: str = "reml",
    select: bool = False,
    **reading: Unpack[ReadOptions],
) -> Report:
    """Fits a model without each fold in turn, and scores it on that fold.

    `blocked` makes each fold a run of neighbouring rows, as a time series needs. The rest is as in `fit`.
    """
    weights_name, weights_array = _weights(weights)
    gam = _native.Gam(formula, (family, link), weights_name, method, select)
    rows = open_input(data, reading, weights_array)
    return Report(gam.cross_validate(rows, (folds, blocked, seed)), flavour_of(data))


def basis(formula: str, data: Any, **reading: Unpack[ReadOptions]) -> Table:
    """The design matrix of a formula such as `"~ ns(x, 4)"`, with no fit."""
    columns = _native.design_matrix(formula, open_input(data, reading))
    return aligned_table(columns, flavour_of(data), data, reading.get("where"))
