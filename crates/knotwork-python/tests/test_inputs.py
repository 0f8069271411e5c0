"""Every kind of data gives the same model."""

import datetime
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

import knotwork

KINDS: dict[str, Callable[[pd.DataFrame], Any]] = {
    "polars": pl.from_pandas,
    "lazy": lambda frame: pl.from_pandas(frame).lazy(),
    "arrow": pa.Table.from_pandas,
    "stream": lambda frame: pa.Table.from_pandas(frame).to_reader(max_chunksize=70),
    "arrays": lambda frame: {name: frame[name].to_numpy() for name in frame},
    "lists": lambda frame: frame.to_dict("list"),
    "series": lambda frame: {name: frame[name] for name in frame},
    "records": lambda frame: frame.to_records(index=False),
    "objects": lambda frame: frame.astype(object),
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow-backed": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_data_gives_weighted_least_squares(frame: pd.DataFrame, kind: str) -> None:
    data = frame.assign(n=np.arange(400) % 7, day=pd.date_range("2020-01-01", periods=400), unused=None)
    for row, name in enumerate(["x", "g", "day", "n"]):
        data[name] = data[name].mask(data.index == row)
    weights = 1 + np.arange(400) % 3
    model = knotwork.fit("y ~ x + g + event + n + day", KINDS[kind](data), weights=weights)

    days = 18262 + np.arange(400)
    design = np.column_stack([np.ones(400), data.x, frame.g == "b", frame.g == "c", data.event, data.n, days])[4:]
    roots = np.sqrt(weights[4:])
    expected = np.linalg.lstsq(design * roots[:, None], data.y[4:] * roots)[0]
    assert_allclose(list(model.coefficients().values()), expected, rtol=1e-7)
    assert_allclose(model.predict(KINDS[kind](data)), [*[np.nan] * 4, *design @ expected], atol=1e-8)


def test_tables_come_back_in_the_kind_that_went_in(model: knotwork.Model, frame: pd.DataFrame) -> None:
    shuffled = frame.iloc[[7, 3, 5]]
    assert model.predict(shuffled, se=True).index.tolist() == [7, 3, 5]
    for kind, expected in [("polars", pl.DataFrame), ("arrow", pa.Table), ("lists", dict)]:
        table = model.predict(KINDS[kind](shuffled), se=True, keep="g")
        assert isinstance(table, expected)
        assert_allclose(np.asarray(table["fit"]), model.predict(shuffled))
        assert np.asarray(table["g"]).tolist() == shuffled.g.tolist()


def test_categories_keep_their_order(frame: pd.DataFrame) -> None:
    categorical = frame.assign(g=pd.Categorical(frame.g, ["c", "a", "b"]))
    enum = pl.from_pandas(frame).cast({"g": pl.Enum(["c", "a", "b"])})
    for data in [categorical, pa.Table.from_pandas(categorical), enum]:
        assert list(knotwork.fit("y ~ g", data).coefficients()) == ["(Intercept)", "ga", "gb"]


def test_dates_of_every_type_are_days_since_1970() -> None:
    for dates in [
        [datetime.date(1970, 1, 3)],
        np.array(["1970-01-03"], "M8[D]"),
        pd.DatetimeIndex(["1970-01-03"], tz="UTC"),
        [datetime.datetime(1970, 1, 3, 1, tzinfo=datetime.timezone(datetime.timedelta(hours=1)))],
        ["1970-01-03"],
    ]:
        assert knotwork.basis("~ 0 + day", {"day": dates})["day"].tolist() == [2]


def test_columns_of_floats_are_not_copied() -> None:
    x = np.arange(200_000.0)
    data = pd.DataFrame({"x": x, "y": x % 7})
    tracemalloc.start()
    knotwork.fit("y ~ x", data)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < x.nbytes / 10


def test_unused_columns_are_not_looked_at(frame: pd.DataFrame) -> None:
    odd = frame.assign(lists=[[1]] * 400, complex=1j)
    assert knotwork.fit("y ~ x", odd).coefficients() == knotwork.fit("y ~ x", frame).coefficients()
    for name in ["lists", "complex"]:
        with pytest.raises(knotwork.DataError, match=f"`{name}`.*cannot use"):
            knotwork.fit(f"y ~ {name}", odd)


@pytest.mark.parametrize("kind", ["polars", "lazy", "arrow", "lists"])
def test_a_model_that_reads_no_column_still_counts_rows(frame: pd.DataFrame, kind: str) -> None:
    assert_allclose(knotwork.fit("y ~ 1", frame).predict(KINDS[kind](frame)), np.full(400, frame.y.mean()))


def test_a_column_of_nothing_predicts_nothing(model: knotwork.Model) -> None:
    row = {"x": [None], "z": [0.5], "g": [None]}
    for data in [row, pd.DataFrame(row), pl.DataFrame(row), pa.table(row)]:
        assert np.isnan(model.predict(data)).tolist() == [True]


def test_files_take_options_and_a_condition(frame: pd.DataFrame, tmp_path: Path) -> None:
    frame.to_parquet(tmp_path / "rows.parquet")
    frame.assign(é=frame.x).to_csv(tmp_path / "rows.csv", sep="|", encoding="latin1", index=False)
    expected = list(knotwork.fit("y ~ s(x)", frame[frame.z < 0.5]).coefficients().values())
    for model in [
        knotwork.fit("y ~ s(x)", frame, where="z < 0.5", threads=1),
        knotwork.fit("y ~ s(x)", tmp_path / "rows.parquet", where="z < 0.5", memory="100MB"),
        knotwork.fit("y ~ s(é)", str(tmp_path / "*.csv"), where="z < 0.5", separator="|", encoding="latin1"),
    ]:
        assert_allclose(list(model.coefficients().values()), expected, atol=1e-8)


@pytest.mark.parametrize(
    ("data", "options", "error", "message"),
    [
        ({"x": [1, np.inf, 3], "y": [1, 2, 4]}, {}, knotwork.DataError, "row 2.*`x`.*not finite"),
        ({"x": [1, 2, 3], "y": [1, 2]}, {}, knotwork.DataError, "`y` has 2 rows"),
        ({"x": np.eye(3), "y": [1, 2, 4]}, {}, knotwork.DataError, "`x` has the shape"),
        ({"x": [], "y": []}, {}, knotwork.DataError, "no rows"),
        ({"xx": [1], "y": [1]}, {}, knotwork.UsageError, "did you mean `xx`"),
        ({"x": [1], "y": [1]}, {"family": "poison"}, knotwork.UsageError, "poisson"),
        ({"x": [1], "y": [1]}, {"separator": ";"}, knotwork.UsageError, "does not apply"),
        ({"x": [1], "y": [1]}, {"famly": "poisson"}, TypeError, "famly"),
        ({"x": [1], "y": [1]}, {"threads": 10**6}, knotwork.UsageError, "limit"),
        ("no-such-file.csv", {}, knotwork.DataError, "no-such-file.csv"),
        (np.eye(3), {}, TypeError, "not ndarray"),
    ],
)
def test_bad_input_is_named(data: Any, options: dict[str, Any], error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        knotwork.fit("y ~ x", data, **options)
