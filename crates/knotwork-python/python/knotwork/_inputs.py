"""Files and frames of any kind, as the native module's `Input`."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._columns import Column, column, is_instance
from .errors import UsageError

Flavour = Literal["pandas", "polars", "arrow", "dict"]
"""The kind of table that results come back in."""

Fetched = tuple[Any, list[Column]]
"""An Arrow stream, or else a number of rows; and more columns for those rows."""

Fetch = Callable[[list[int]], Fetched]

WEIGHTS = "(weights)"
"""The name of weights that were given as an array."""


class ReadOptions(TypedDict, total=False):
    """Keywords of every function that takes data. All but the first two are for files."""

    where: str
    """Keeps the rows that meet a condition, such as `date < "2012-11-01"`."""
    threads: int
    memory: str | int
    """Files that need more than this, such as `"500MB"`, are streamed."""
    encoding: str
    separator: str
    decimal: str
    date_order: str
    missing: Sequence[str]
    header_line: int


def check_options(options: ReadOptions, allowed: frozenset[str]) -> None:
    for name in options:
        if name not in ReadOptions.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {name!r}")
        if name not in allowed:
            raise UsageError(f"`{name}` does not apply to the data of this call")


def as_list(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def is_dask(data: object) -> bool:
    return is_instance(data, "dask.dataframe", "DataFrame")


def flavour_of(data: object) -> Flavour:
    if is_instance(data, "pandas", "DataFrame") or is_dask(data):
        return "pandas"
    if is_instance(data, "polars", "DataFrame", "LazyFrame"):
        return "polars"
    return "arrow" if is_instance(data, "pyarrow", "Table", "RecordBatch", "RecordBatchReader") else "dict"


def open_input(data: Any, options: ReadOptions, weights: ArrayLike | None = None) -> _native.Input:
    """Finds the columns' names. No column is converted until the native module asks for it."""
    where, threads = options.get("where"), options.get("threads")
    if isinstance(data, str | os.PathLike):
        check_options(options, ReadOptions.__optional_keys__)
        if weights is not None:
            raise UsageError("the weights of a file must be one of its columns; give its name")
        texts = {**options, "missing": as_list(options.get("missing", ()))}
        if options.get("memory") is not None:
            texts["memory"] = str(options["memory"])
        return _native.Input.files(data, texts, where, threads)
    if options:
        check_options(options, frozenset({"where", "threads"}))
    names, fetch = _reader(data)
    if weights is not None:
        names, fetch = [*names, WEIGHTS], _with_last(fetch, len(names), column(WEIGHTS, weights))
    return _native.Input.frame(names, fetch, where, threads)


def open_if_given(data: Any, options: ReadOptions) -> _native.Input | None:
    if data is not None:
        return open_input(data, options)
    check_options(options, frozenset())
    return None


def _with_last(fetch: Fetch, position: int, last: Column) -> Fetch:
    def fetch_all(positions: list[int]) -> Fetched:
        base, columns = fetch([own for own in positions if own != position])
        return base, [*columns, last]

    return fetch_all


def _reader(data: Any) -> tuple[list[str], Fetch]:
    if is_instance(data, "pandas", "DataFrame"):
        return _pandas_reader(data)
    if isinstance(data, Mapping):
        return _mapping_reader(data)
    if isinstance(data, np.ndarray) and data.dtype.names:
        return _mapping_reader({name: data[name] for name in data.dtype.names})
    if is_instance(data, "polars", "DataFrame", "LazyFrame"):
        return _polars_reader(data)
    if is_instance(data, "pyarrow", "Table", "RecordBatch"):
        return data.schema.names, lambda positions: (data.select(positions) if positions else len(data), [])
    if is_dask(data):
        raise UsageError("only fit and predict take a Dask DataFrame; give its files, or compute() a sample")
    if hasattr(data, "__arrow_c_stream__") and not is_instance(data, "pandas", "Series"):
        stream = _native.Stream(data)
        return stream.names(), lambda _: (stream, [])
    raise TypeError(
        f"data must be a data frame, an Arrow table, a dict of columns or a path, not {type(data).__name__}"
    )


def _pandas_reader(frame: Any) -> tuple[list[str], Fetch]:
    names = list(map(str, frame.columns.tolist()))
    # The public way builds a Series for each column, which takes a tenth as long as a small fit.
    values = getattr(frame, "_get_column_array", lambda position: frame.iloc[:, position])
    return names, lambda positions: (len(frame), [column(names[at], values(at)) for at in positions])


def _polars_reader(frame: Any) -> tuple[list[str], Fetch]:
    import polars as pl

    def fetch(positions: list[int]) -> Fetched:
        chosen = frame.select(pl.nth(positions) if positions else pl.len())
        chosen = chosen.collect() if isinstance(chosen, pl.LazyFrame) else chosen
        # Polars exports these types in ways that Arrow's format does not allow.
        portable: dict[Any, Any] = {pl.Null: pl.Float64, pl.Int128: pl.Int64}
        return chosen.cast(portable) if positions else chosen.item(), []

    return frame.collect_schema().names(), fetch


def _mapping_reader(mapping: Mapping[Any, Any]) -> tuple[list[str], Fetch]:
    names, values = list(map(str, mapping)), list(mapping.values())

    def fetch(positions: list[int]) -> Fetched:
        columns = [column(names[at], values[at]) for at in positions]
        return len(values[positions[0] if positions else 0]) if values else 0, columns

    return names, fetch
