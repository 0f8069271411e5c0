"""Regression with basis functions, splines and generalized additive models.

>>> import knotwork
>>> model = knotwork.fit("y ~ x", {"x": [0, 1, 2, 3], "y": [1.1, 2.9, 4.9, 7.1]})
>>> model.predict({"x": [1.5]}).round(6)
array([4.])

`knotwork.bases` has the bases themselves, `knotwork.sklearn` the estimators, and `knotwork.engine` the seam for
rows on other machines.
"""

import importlib
from types import ModuleType

from . import bases, engine
from ._fitting import basis, cross_validate, fit
from ._inputs import ReadOptions
from ._model import Model, compare, load
from ._native import VERSION as __version__
from ._pictures import Figure, Page
from ._report import Report
from .errors import ConvergenceWarning, DataError, KnotworkError, KnotworkWarning, UsageError

__all__ = [
    "ConvergenceWarning",
    "DataError",
    "Figure",
    "KnotworkError",
    "KnotworkWarning",
    "Model",
    "Page",
    "ReadOptions",
    "Report",
    "UsageError",
    "__version__",
    "bases",
    "basis",
    "compare",
    "cross_validate",
    "engine",
    "fit",
    "load",
]


def __getattr__(name: str) -> ModuleType:
    """Imports the modules that need an optional package when they are first used."""
    if name in ("dask", "sklearn"):
        return importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
