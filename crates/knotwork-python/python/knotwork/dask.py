"""Fitting and prediction on a Dask DataFrame, which `knotwork.fit` and `Model.predict` hand over to here."""

from __future__ import annotations

import functools
import sys
from typing import Any

from dask.delayed import delayed

from . import _native
from ._inputs import ReadOptions, open_input
from ._outputs import aligned_table
from .engine import columns_read, merge, run_job
from .errors import DataError

__all__ = ["DaskEngine"]

_REPLIES_PER_MERGE = 8


class DaskEngine:
    """Runs each job where the partitions are, and merges the replies up a fixed tree."""

    def __init__(self, frame: Any) -> None:
        self.columns = [str(name) for name in frame.columns]
        self._frame = frame
        self._read: list[str] | None = None
        self._partitions: list[Any] = []

    def run(self, job: bytes) -> bytes:
        """The merged replies of all partitions."""
        if (read := columns_read(job, self.columns)) != self._read:
            chosen = self._frame[[name for name in self._frame.columns if str(name) in read]]
            # A cluster's workers spill to disk and remake what they lose; one process would have to hold it all.
            self._read, self._partitions = read, (chosen.persist() if _has_cluster() else chosen).to_delayed()
        shared = delayed(job)
        replies = [delayed(_reply)(shared, partition, index) for index, partition in enumerate(self._partitions)]
        while len(replies) > 1:
            starts = range(0, len(replies), _REPLIES_PER_MERGE)
            replies = [delayed(functools.reduce)(merge, replies[at : at + _REPLIES_PER_MERGE]) for at in starts]
        return bytes(replies[0].compute())


def _has_cluster() -> bool:
    try:
        return "distributed" in sys.modules and sys.modules["distributed"].default_client() is not None
    except ValueError:
        return False


def _reply(job: bytes, partition: Any, index: int) -> bytes:
    try:
        return run_job(job, partition)
    except DataError as error:
        raise DataError(f"partition {index}: {error}") from None


def predict_lazily(model: _native.Model, frame: Any, request: dict[str, Any], reading: ReadOptions) -> Any:
    """A Dask Series of the fit, or a Dask DataFrame if there are more columns."""
    positions = model.prediction_columns(open_input(frame._meta, reading), request)
    chosen = frame[[frame.columns[position] for position in positions]]
    predict = functools.partial(_predict, model.to_json(), request, reading)
    return chosen.map_partitions(predict, meta=predict(chosen._meta), clear_divisions="where" in reading)


def _predict(model: str, request: dict[str, Any], reading: ReadOptions, partition: Any) -> Any:
    columns = _native.Model.from_json(model).predict(open_input(partition, reading), request)
    predicted = aligned_table(columns, "pandas", partition, reading.get("where"))
    return predicted["fit"] if list(predicted) == ["fit"] else predicted
