"""NumPy, pandas and Python values in the few layouts that the native module reads."""

from __future__ import annotations

import datetime
import decimal
import numbers
import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import DataError

_PLAIN_TYPES = {"f": np.float64, "i": np.int64, "u": np.uint64, "b": np.bool_}


class Column(NamedTuple):
    """A column's values or, with `codes`, the values that its rows choose from."""

    name: str
    values: NDArray[Any] | list[str] | int
    """Numbers, booleans or ticks; texts; or a count of missing values."""
    clock: tuple[str, str | None] | None = None
    """For ticks, their NumPy type and their time zone."""
    codes: NDArray[np.int32] | None = None
    """Each row's index into `values`, or -1 if it is missing."""
    ordered: bool = False
    """Whether `values` are levels in a chosen order."""


def is_instance(value: object, module: str, *classes: str) -> bool:
    """`isinstance` for an optional package, which has been imported if the answer is yes."""
    loaded = sys.modules.get(module)
    return loaded is not None and any(isinstance(value, getattr(loaded, name, ())) for name in classes)


def column(name: str, values: Any) -> Column:
    """Any sequence as a column. A contiguous array of float64 is not copied."""
    if type(values) is np.ndarray:
        return _from_array(name, values)
    if is_instance(values, "pandas", "Series", "Index"):
        return _from_pandas(name, values.array)
    if is_instance(values, "pandas.api.extensions", "ExtensionArray"):
        return _from_pandas(name, values)
    if isinstance(values, np.ma.MaskedArray):
        return _from_array(name, np.where(np.ma.getmaskarray(values), np.array(None), values.data))
    array = np.asarray(values)
    # NumPy would turn a NaN among texts into the text "nan".
    return _from_array(name, np.asarray(values, dtype=object) if array.dtype.kind in "US" else array)


def _from_array(name: str, values: NDArray[Any]) -> Column:
    if values.ndim != 1:
        raise DataError(f"column `{name}` has the shape {values.shape}; give one value for each row")
    kind = values.dtype.kind
    if kind in _PLAIN_TYPES:
        plain: NDArray[Any] = np.ascontiguousarray(values, _PLAIN_TYPES[kind])
        return Column(name, plain if plain.flags.aligned else plain.copy())
    if kind in "Mm":
        return _from_times(name, values, None)
    if kind not in "OUST":
        raise DataError(f"column `{name}` has the type {values.dtype}, which a model cannot use")
    indices: dict[Any, int] = {}
    try:
        codes = [-1 if _is_missing(x) else indices.setdefault(x, len(indices)) for x in values.tolist()]
    except TypeError as error:
        raise DataError(f"column `{name}` has a value that a model cannot use: {error}") from None
    return _from_choices(name, list(indices), codes)


def _is_missing(value: object) -> bool:
    if isinstance(value, str):
        return False
    if isinstance(value, float | np.floating | np.datetime64 | datetime.date | decimal.Decimal):
        return bool(value != value)
    return value is None or value is getattr(sys.modules.get("pandas"), "NA", None)


def _from_times(name: str, values: NDArray[Any], zone: str | None) -> Column:
    unit, step = np.datetime_data(values.dtype)
    dtype = f"{values.dtype.kind}8[{unit if step == 1 and unit in ('ms', 'us', 'ns') else 's'}]"
    return Column(name, np.ascontiguousarray(values, dtype).view(np.int64), (dtype, zone))


def _from_choices(name: str, choices: list[Any], codes: Any, ordered: bool = False) -> Column:
    """Rows that each choose among some Python objects, none of which is missing."""

    def all_are(kind: Any) -> bool:
        return all(isinstance(choice, kind) for choice in choices)

    if not choices:
        return Column(name, len(codes))
    if all_are(numbers.Integral | np.bool_):
        integers = np.array(choices)
        chosen = _from_array(name, integers) if integers.dtype.kind in "biu" else Column(name, list(map(str, choices)))
    elif all_are(numbers.Real | decimal.Decimal):
        chosen = Column(name, np.array(choices, dtype=np.float64))
    elif all_are(datetime.date | np.datetime64):
        chosen = _from_times(name, np.array([_in_utc(choice) for choice in choices], dtype="M8[us]"), None)
    else:
        chosen = Column(name, [choice.decode() if isinstance(choice, bytes) else str(choice) for choice in choices])
    return chosen._replace(codes=np.asarray(codes, dtype=np.int32), ordered=ordered)


def _in_utc(moment: Any) -> Any:
    is_zoned = getattr(moment, "tzinfo", None) is not None
    return moment.astimezone(datetime.timezone.utc).replace(tzinfo=None) if is_zoned else moment


def _from_pandas(name: str, values: Any) -> Column:
    import pandas as pd

    if isinstance(values, pd.Categorical):
        return _from_choices(name, values.categories.tolist(), values.codes, ordered=True)
    if type(values) is pd.arrays.NumpyExtensionArray:
        return _from_array(name, np.asarray(values))
    kind = values.dtype.kind
    if kind == "f":
        return _from_array(name, values.to_numpy(np.float64, na_value=np.nan))
    if kind in "iub":
        codes = np.where(values.isna(), np.int32(-1), np.arange(len(values), dtype=np.int32))
        filled = values.to_numpy(_PLAIN_TYPES[kind], na_value=False if kind == "b" else 0)
        return _from_array(name, filled)._replace(codes=codes)
    if kind == "M":
        moments = pd.DatetimeIndex(values)
        zone = None if moments.tz is None else str(moments.tz)
        return _from_times(name, (moments.tz_convert(None) if zone else moments).to_numpy(), zone)
    if kind == "m":
        return _from_times(name, pd.TimedeltaIndex(values).to_numpy(), None)
    codes, choices = values.factorize()
    return _from_choices(name, list(choices), codes)
