"""The native module's columns as a table of the user's kind."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._inputs import Flavour

Floats = NDArray[np.float64]

ResultColumn = tuple[str, str, Floats, list[str]]
"""A name, a kind, the values and the levels. Text is the index of its level; NaN is missing."""

Table = Any
"""A pandas or Polars frame, an Arrow table, or a dict of NumPy arrays."""

_MICROSECONDS_PER_DAY = 86_400e6


def _array(kind: str, values: Floats, levels: list[str]) -> NDArray[Any]:
    if kind == "numbers":
        return values
    if kind == "dates":
        return np.asarray(np.round(values * _MICROSECONDS_PER_DAY), dtype="M8[us]")
    if kind == "booleans" and not np.isnan(values).any():
        return values.astype(np.bool_)
    choices = np.array([*(levels if kind == "text" else [False, True]), None], dtype=object)
    return np.asarray(choices[np.nan_to_num(values, nan=-1).astype(np.intp)])


def table(columns: list[ResultColumn], flavour: Flavour, index: Any = None) -> Table:
    """Missing values are NaN or None in pandas and NumPy, and null in Polars and Arrow."""
    arrays = {name: _array(kind, values, levels) for name, kind, values, levels in columns}
    if flavour == "pandas":
        import pandas as pd

        frame = pd.DataFrame(arrays, index=index, copy=False)
        texts = {name: "string" for name, kind, _, _ in columns if kind == "text"}
        return frame.astype(texts) if texts else frame
    if flavour == "polars":
        import polars as pl

        return pl.DataFrame({name: x.tolist() if x.dtype == object else x for name, x in arrays.items()}).fill_nan(None)
    if flavour == "arrow":
        import pyarrow as pa

        return pa.table({name: pa.array(values, from_pandas=True) for name, values in arrays.items()})
    return arrays


def aligned_table(columns: list[ResultColumn], flavour: Flavour, data: Any, where: str | None) -> Table:
    """A result for each row of `data`, with pandas' index unless a condition has left rows out."""
    return table(columns, flavour, data.index if flavour == "pandas" and where is None else None)
