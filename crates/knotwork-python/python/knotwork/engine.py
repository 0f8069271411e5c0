"""The seam between a fit and rows on other machines: a job goes out, and sums come back.

An engine holds the rows in partitions. It calls `run_job` on each, and combines the replies with `merge` in an order
that does not depend on which came first. Jobs and replies are opaque bytes, for one release of knotwork.

>>> import functools, knotwork
>>> class Partitions:
...     def __init__(self, *partitions):
...         self.partitions, self.columns = partitions, list(partitions[0])
...     def run(self, job):
...         return functools.reduce(merge, (run_job(job, partition) for partition in self.partitions))
>>> rows = Partitions({"x": [0, 1], "y": [1.1, 2.9]}, {"x": [2, 3], "y": [4.9, 7.1]})
>>> round(knotwork.fit("y ~ x", rows).coefficients()["x"], 6)
2.0
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from . import _native
from ._inputs import ReadOptions, open_input

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Engine", "columns_read", "merge", "run_job"]


@runtime_checkable
class Engine(Protocol):
    """Rows that `knotwork.fit` can ask for sums."""

    @property
    def columns(self) -> Sequence[str]:
        """The names of the columns, which are the same in every partition."""

    def run(self, job: bytes) -> bytes:
        """The merged replies of all partitions. The rows must be the same each time."""


def run_job(job: bytes, partition: Any, **reading: Unpack[ReadOptions]) -> bytes:
    """One partition's reply. A partition is a frame, an Arrow table, a dict of columns or a path, and may be empty."""
    return _native.run_job(job, open_input(partition, reading))


def merge(first: bytes, second: bytes) -> bytes:
    """The reply for the rows of two replies to one job."""
    return _native.merge_replies(first, second)


def columns_read(job: bytes, columns: Sequence[str]) -> list[str]:
    """Those of an engine's columns that a job reads. They are the same for all the jobs of a fit."""
    return _native.job_columns(job, list(columns))
