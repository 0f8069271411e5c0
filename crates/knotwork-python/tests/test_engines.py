"""Fits over partitions agree with the fit in one process."""

import functools
import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose

import knotwork
from knotwork import engine
from knotwork.dask import DaskEngine

EDGES = [0, 0, 3, 200, 200, 230, 260, 290, 320, 350, 380, 400]
LOGISTIC = 'event ~ s(x) + s(z, bs="cr") + g'


class Partitions:
    def __init__(self, partitions: list[Any]) -> None:
        self.partitions, self.columns = partitions, list(partitions[0])

    def run(self, job: bytes) -> bytes:
        return functools.reduce(engine.merge, (engine.run_job(job, partition) for partition in self.partitions))


def split(rows: pd.DataFrame) -> list[pd.DataFrame]:
    return [rows.iloc[start:end] for start, end in itertools.pairwise(EDGES)]


def distance(model: knotwork.Model, expected: knotwork.Model, rows: pd.DataFrame) -> float:
    """The largest difference in a prediction or its standard error, in standard errors."""
    own, other = (fitted.predict(rows, type="link", se=True) for fitted in (model, expected))
    return float(((own - other).abs().max(axis=1) / other.se).max())


@pytest.fixture(scope="module")
def rows(frame: pd.DataFrame) -> pd.DataFrame:
    """The level "rare" is in the last partition only."""
    return frame.assign(g=frame.g.mask(frame.index >= 385, "rare"), count=np.round(np.exp(frame.y)))


@pytest.fixture(scope="module")
def client() -> Iterator[Client]:
    options = {"n_workers": 2, "threads_per_worker": 1, "processes": True, "host": "127.0.0.1"}
    loopback = {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(**options, **loopback, dashboard_address=None) as cluster, Client(cluster) as client:
        yield client


def partitioned(rows: pd.DataFrame) -> Any:
    return dd.from_map(pd.DataFrame.copy, split(rows), meta=rows.iloc[:0])


@pytest.mark.parametrize(
    ("formula", "family"),
    [
        (LOGISTIC, "binomial"),
        ("y ~ ns(x, 4) + poly(z, 2) + g", "gaussian"),
        ('y ~ te(x, z) + s(g, bs="re")', "gaussian"),
        ('y ~ s(x, bs="ss") + factor(event)', "gaussian"),
        ("y ~ s(x, z, k=20)", "gaussian"),
        ('count ~ s(x, by=g, k=5) + g + s(z, shape="increasing")', "nb"),
    ],
)
@pytest.mark.filterwarnings("ignore::knotwork.KnotworkWarning")
def test_the_seam_needs_no_dask(rows: pd.DataFrame, formula: str, family: str) -> None:
    model = knotwork.fit(formula, Partitions(split(rows)), family)
    assert distance(model, knotwork.fit(formula, rows, family), rows) < 0.001


def test_partitions_of_missing_values_take_the_others_types(rows: pd.DataFrame) -> None:
    nothing = {name: [None] for name in rows}
    model = knotwork.fit("y ~ x + g", Partitions([nothing, *split(rows)]), where="z < 0.5")
    assert_allclose(model.predict(rows), knotwork.fit("y ~ x + g", rows[rows.z < 0.5]).predict(rows))


def test_partitions_that_disagree_and_stray_bytes_are_refused() -> None:
    with pytest.raises(knotwork.DataError, match="`x` holds numbers in one partition and text in another"):
        knotwork.fit("y ~ x", Partitions([{"x": [1], "y": [1]}, {"x": ["a"], "y": [2]}]))
    with pytest.raises(knotwork.UsageError, match="not a job"):
        engine.run_job(b"rubbish", {"x": [1]})


def test_an_engines_own_exception_reaches_the_caller(rows: pd.DataFrame) -> None:
    class Failing(Partitions):
        def run(self, job: bytes) -> bytes:
            if next(jobs) == 2:
                raise ConnectionError("lost")
            return super().run(job)

    jobs = itertools.count()
    with pytest.raises(ConnectionError, match="lost"):
        knotwork.fit("y ~ s(x)", Failing(split(rows)))


def test_dask_needs_no_cluster(rows: pd.DataFrame) -> None:
    model = knotwork.fit("y ~ s(x) + g", partitioned(rows))
    assert distance(model, knotwork.fit("y ~ s(x) + g", rows), rows) < 0.001


@pytest.mark.usefixtures("client")
def test_a_cluster_gives_the_one_process_fit(rows: pd.DataFrame) -> None:
    model = knotwork.fit(LOGISTIC, partitioned(rows), "binomial")
    assert "grare" in model.coefficients()
    assert distance(model, knotwork.fit(LOGISTIC, rows, "binomial"), rows) < 0.001
    with pytest.raises(knotwork.DataError, match=r"partition 2: .*row 2"):
        knotwork.fit(LOGISTIC, partitioned(rows.assign(x=rows.x.mask(rows.index == 4, np.inf))), "binomial")


def test_a_worker_killed_during_the_fit_changes_no_bit(client: Client, rows: pd.DataFrame, tmp_path: Path) -> None:
    last_words = tmp_path / "killed"

    def die_in_the_next_job() -> None:
        def die(*_: object) -> None:
            last_words.write_text(str(os.getpid()))
            os._exit(1)

        import knotwork.dask

        knotwork.dask.run_job = die

    class Sabotaged(DaskEngine):
        def run(self, job: bytes) -> bytes:
            if next(jobs) == 3:
                client.run(die_in_the_next_job, workers=[max(client.has_what().items(), key=lambda x: len(x[1]))[0]])
            return super().run(job)

    jobs, workers = itertools.count(), client.run(os.getpid).values()
    model = knotwork.fit(LOGISTIC, Sabotaged(partitioned(rows)), "binomial")
    assert int(last_words.read_text()) in workers
    assert model.to_json() == knotwork.fit(LOGISTIC, partitioned(rows), "binomial").to_json()
    assert distance(model, knotwork.fit(LOGISTIC, rows, "binomial"), rows) < 0.001


@pytest.mark.usefixtures("client")
def test_prediction_is_lazy(model: knotwork.Model, frame: pd.DataFrame, rows: pd.DataFrame) -> None:
    assert_allclose(model.predict(partitioned(frame)).compute(), model.predict(frame))
    lazy = model.predict(partitioned(frame), se=True, keep="g")
    pd.testing.assert_frame_equal(lazy.compute(), model.predict(frame, se=True, keep="g"))
    with_unseen_level = model.predict(partitioned(rows))
    with pytest.raises(knotwork.DataError, match="rare"):
        with_unseen_level.compute()
