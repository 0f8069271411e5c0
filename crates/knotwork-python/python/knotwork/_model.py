"""A fitted model."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._inputs import Flavour, ReadOptions, as_list, flavour_of, is_dask, open_if_given, open_input
from ._outputs import Floats, Table, aligned_table, table
from ._pictures import Figure, Page
from ._report import Report

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Model:
    """A fitted model, from `fit` or `load`. It holds no data, and pickles.

    A table comes back in the kind of the data that a method was given, or else of those that were fitted. If
    `fit` had an array of weights, give `score`, `check` and `drop1` the weights of their rows too.
    """

    def __init__(self, native: _native.Model, flavour: Flavour = "dict") -> None:
        self._native = native
        self._flavour = flavour

    def __reduce__(self) -> tuple[Any, ...]:
        return Model.from_json, (self.to_json(),), {"_flavour": self._flavour}

    def __repr__(self) -> str:
        return f"<knotwork.Model {self.formula} ({self.family})>"

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    @property
    def formula(self) -> str:
        """The formula, as it was written."""
        return self._native.formula()

    @property
    def family(self) -> str:
        """The family's name."""
        return self._native.family()

    @property
    def converged(self) -> bool:
        """Whether the fit met its tolerances."""
        return self._native.converged()

    @property
    def terms(self) -> list[str]:
        """The terms' labels."""
        return self._native.terms()

    @property
    def classes(self) -> list[str] | None:
        """The classes of a multinomial model, in the order of its probabilities."""
        return self._native.classes()

    def summary(self) -> Report:
        """The coefficients, the smooths, their tests and the statistics of the fit."""
        return Report(self._native.summary(), self._flavour)

    def coefficients(self) -> dict[str, float]:
        """The coefficients by name, in the order of `vcov`."""
        return dict(self._native.coefficients())

    def vcov(self) -> Floats:
        """The covariance of the coefficients."""
        return self._native.vcov()

    def posterior_draws(self, draws: int, *, seed: int = 1) -> Floats:
        """Draws of the coefficients, one in each row."""
        return self._native.posterior_draws(draws, seed).T

    def predict(
        self,
        data: Any,
        *,
        type: Literal["response", "link", "terms", "residuals", "design"] | None = None,
        se: bool = False,
        interval: Literal["confidence", "prediction"] | None = None,
        level: float = 0.95,
        exclude: str | Sequence[str] = (),
        keep: str | Sequence[str] = (),
        **reading: Unpack[ReadOptions],
    ) -> Any:
        """Predicts each row, with NaN where an input is missing.

        One number for each row comes back as a NumPy array, and anything more as a table. A multinomial model gives
        a matrix of probabilities, or with a `type` a table. The result for a Dask frame is lazy.

        Args:
            data: Rows of any kind that `fit` takes, but for an engine.
            type: What to predict; the response if unset.
            se: Adds the column `se`.
            interval: Adds the columns `lower` and `upper`, for the mean or for a new response.
            level: The interval's coverage.
            exclude: Labels of terms to leave out, such as a random effect's.
            keep: Input columns to copy before the results, as text unless the model reads them.
            reading: See `ReadOptions`.
        """
        request: dict[str, Any] = {"type": type or "response", "se": se, "interval": interval, "level": level}
        request |= {"exclude": as_list(exclude), "keep": as_list(keep)}
        if is_dask(data):
            from .dask import predict_lazily

            return predict_lazily(self._native, data, request, reading)
        columns = self._native.predict(open_input(data, reading), request)
        if [name for name, *_ in columns] == ["fit"]:
            return columns[0][2]
        if type is None and not (se or interval or keep):
            return np.column_stack([values for _, kind, values, _ in columns if kind == "numbers"])
        return aligned_table(columns, flavour_of(data), data, reading.get("where"))

    def effect(
        self,
        term: str,
        at: Any = None,
        *,
        derivative: int = 0,
        along: str | None = None,
        simultaneous: bool = False,
        reference: Mapping[str, object] | None = None,
        minus: str | None = None,
        exp: bool = False,
        level: float = 0.95,
        points: int | None = None,
        seed: int = 1,
        **reading: Unpack[ReadOptions],
    ) -> Table:
        """One term on the link scale: its inputs, then `fit`, `se`, `lower` and `upper`.

        Args:
            term: Its label, such as `"s(x)"`.
            at: The rows to evaluate it at; a grid if unset.
            derivative: The order of the derivative.
            along: The column to differentiate in, if not the term's first.
            simultaneous: Whether the band holds the whole curve at once.
            reference: A point, such as `{"age": 70}`, whose value is subtracted.
            minus: The label of a term to subtract.
            exp: Whether to give ratios in place of differences.
            level: The band's coverage.
            points: The grid's number of points along each input.
            seed: The seed of the simulation behind a simultaneous band.
            reading: See `ReadOptions`.
        """
        options = {
            "derivative": derivative,
            "along": along,
            "simultaneous": simultaneous,
            "reference": [(name, str(value)) for name, value in (reference or {}).items()],
            "minus": minus,
            "exp": exp,
            "level": level,
            "points": points,
            "seed": seed,
        }
        columns = self._native.effect(term, open_if_given(at, reading), options)
        if at is None:
            return table(columns, self._flavour)
        return aligned_table(columns, flavour_of(at), at, reading.get("where"))

    def score(
        self,
        data: Any,
        *,
        by: str | None = None,
        level: float = 0.95,
        weights: ArrayLike | None = None,
        **reading: Unpack[ReadOptions],
    ) -> Report:
        """Deviance, error and the coverage of prediction intervals on any rows, in all and for each value of `by`."""
        return Report(self._native.score(open_input(data, reading, weights), by, level), flavour_of(data))

    def check(
        self, data: Any, *, order: str | None = None, weights: ArrayLike | None = None, **reading: Unpack[ReadOptions]
    ) -> Report:
        """Checks basis sizes, concurvity, residuals, and autocorrelation in the order of a column or of the rows."""
        return Report(self._native.check(open_input(data, reading, weights), order), flavour_of(data))

    def drop1(self, data: Any, *, weights: ArrayLike | None = None, **reading: Unpack[ReadOptions]) -> Report:
        """Refits the model to its data without each term in turn, and tests the loss."""
        return Report(self._native.drop1(open_input(data, reading, weights)), flavour_of(data))

    def plot(self, data: Any = None, **reading: Unpack[ReadOptions]) -> Figure:
        """Each term's effect; given data, with rugs and partial residuals."""
        return Figure(self._native.plot(open_if_given(data, reading)))

    def plot_diagnostics(self, data: Any, **reading: Unpack[ReadOptions]) -> Figure:
        """Pictures of the residuals."""
        return Figure(self._native.plot_diagnostics(open_input(data, reading)))

    def report(self, data: Any = None, **reading: Unpack[ReadOptions]) -> Page:
        """One HTML page of the summary, the effects and, given data, the checks."""
        return Page(self._native.report(open_if_given(data, reading)))

    def export(self, to: Literal["pieces", "sql", "excel", "rust"]) -> str:
        """The model as polynomial pieces in JSON, an SQL expression, a spreadsheet formula or a Rust function."""
        return self._native.export(to)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file, which Rust and the command line read too."""
        self._native.save(path)

    def to_json(self) -> str:
        """The text of the model file."""
        return self._native.to_json()

    @staticmethod
    def from_json(text: str) -> Model:
        """Reads the text of a model file."""
        return Model(_native.Model.from_json(text))


def load(path: str | os.PathLike[str]) -> Model:
    """Reads a model file."""
    return Model(_native.Model.load(path))


def compare(*models: Model, **named: Model) -> Report:
    """Compares models of the same rows by AIC, and tests each against the one before it."""
    every = {**{str(number): model for number, model in enumerate(models, 1)}, **named}
    flavour: Flavour = next((model._flavour for model in every.values()), "dict")
    return Report(_native.compare([(name, model._native) for name, model in every.items()]), flavour)
