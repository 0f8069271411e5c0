"""Estimators for scikit-learn's pipelines and searches."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d, validate_data

from . import bases
from ._columns import is_instance
from ._fitting import fit
from ._outputs import Floats
from .errors import DataError, UsageError

__all__ = ["BasisTransformer", "GAMClassifier", "GAMRegressor"]

_DEFAULT_SIZE = 10
_LEAST_SIZE = 4
_ROWS_PER_COEFFICIENT = 4


def _feature_names(estimator: Any) -> list[str]:
    """A frame's names, or else `x0`, `x1` and so on."""
    return list(getattr(estimator, "feature_names_in_", [f"x{index}" for index in range(estimator.n_features_in_)]))


def _quoted(name: str) -> str:
    return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"


def _numeric_columns(X: Any) -> list[bool]:
    """For each column of a data frame, whether it holds numbers; nothing for an array."""
    if is_instance(X, "pandas", "DataFrame"):
        return [dtype.kind in "fiu" for dtype in X.dtypes]
    return [dtype.is_numeric() for dtype in X.dtypes] if is_instance(X, "polars", "DataFrame") else []


class _GAM(BaseEstimator):
    terms: str | None
    link: str | None
    weights: str | None
    method: str
    select: bool

    def _columns(self, X: Any, *, reset: bool) -> dict[str, Any]:
        """The columns by name. A frame's text, categories and dates stay as they are."""
        numeric = _numeric_columns(X)
        if all(numeric):
            X = validate_data(self, X, reset=reset, dtype=np.float64, order="F", ensure_min_samples=1 + reset)
            return dict(zip(_feature_names(self), X.T, strict=True))
        validate_data(self, X, reset=reset, skip_check_array=True)
        columns = [X[name] for name in X.columns]
        columns = [
            check_array(values, ensure_2d=False, dtype=np.float64, input_name="X") if is_numeric else values
            for values, is_numeric in zip(columns, numeric, strict=True)
        ]
        return dict(zip(_feature_names(self), columns, strict=True))

    def _target(self, y: Any, dtype: Any) -> NDArray[Any]:
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        return np.asarray(column_or_1d(check_array(y, ensure_2d=False, dtype=dtype, input_name="y"), warn=True))

    def _default_terms(self, columns: dict[str, Any], rows: int) -> str:
        """A smooth of each column of numbers, as large as the rows allow, and a plain term of any other."""
        size = min(_DEFAULT_SIZE, rows // (_ROWS_PER_COEFFICIENT * len(columns)))

        def term(name: str) -> str:
            values = columns[name]
            is_smooth = isinstance(values, np.ndarray) and size >= _LEAST_SIZE and len(np.unique(values)) >= size
            return f"s({_quoted(name)}, k={size})" if is_smooth else _quoted(name)

        return " + ".join(term(name) for name in columns if name != self.weights) or "1"

    def _fit(self, columns: dict[str, Any], y: NDArray[Any], family: str, response: str = "{}") -> None:
        check_consistent_length(next(iter(columns.values())), y)
        if self.terms is not None and "~" in self.terms:
            raise UsageError("`terms` is the right side of a formula, without `~`; the response is y")
        name = "y"
        while name in map(str.lower, columns):
            name += "_"
        formula = f"{response.format(name)} ~ {self.terms or self._default_terms(columns, len(y))}"
        data = {**columns, name: y}
        self.model_ = fit(
            formula, data, family, link=self.link, weights=self.weights, method=self.method, select=self.select
        )

    def _predict(self, X: Any) -> Floats:
        check_is_fitted(self)
        predicted: Floats = self.model_.predict(self._columns(X, reset=False))
        if np.isnan(predicted).any():
            raise DataError("X has a missing value, or one outside the domain of a term's function")
        return predicted


class GAMRegressor(RegressorMixin, _GAM):
    """An additive model of a number. After `fit`, `model_` is its `knotwork.Model`.

    `terms` is the right side of a formula, over a frame's names or `x0`, `x1` and so on; by default each column of
    numbers gets a smooth. `weights` names a column of `X`. The rest is as in `knotwork.fit`.
    """

    def __init__(
        self,
        terms: str | None = None,
        *,
        family: str = "gaussian",
        link: str | None = None,
        weights: str | None = None,
        method: str = "reml",
        select: bool = False,
    ) -> None:
        self.terms = terms
        self.family = family
        self.link = link
        self.weights = weights
        self.method = method
        self.select = select

    def fit(self, X: Any, y: Any) -> GAMRegressor:
        """Fits the model."""
        self._fit(self._columns(X, reset=True), self._target(y, np.float64), self.family)
        return self

    def predict(self, X: Any) -> Floats:
        """Each row's mean."""
        return self._predict(X)


class GAMClassifier(ClassifierMixin, _GAM):
    """A binomial model of two classes, or a multinomial one of more. Its parameters are `GAMRegressor`'s."""

    def __init__(
        self,
        terms: str | None = None,
        *,
        link: str | None = None,
        weights: str | None = None,
        method: str = "reml",
        select: bool = False,
    ) -> None:
        self.terms = terms
        self.link = link
        self.weights = weights
        self.method = method
        self.select = select

    def fit(self, X: Any, y: Any) -> GAMClassifier:
        """Fits the model."""
        columns, y = self._columns(X, reset=True), self._target(y, None)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise DataError("y has only one class; a classifier needs two or more")
        if len(self.classes_) == 2:
            self._fit(columns, codes, "binomial")
        else:
            self._fit(columns, codes, "multinomial", "factor({})")
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each of `classes_`."""
        predicted = self._predict(X)
        if predicted.ndim == 1:
            return np.column_stack([1 - predicted, predicted])
        # A class whose rows all have weight zero is not in the model.
        probabilities = np.zeros((len(predicted), len(self.classes_)))
        probabilities[:, [int(code) for code in self.model_.classes or ()]] = predicted
        return probabilities

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's likeliest class."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])


_SPLINES: dict[str, Callable[[list[float], int], bases.Basis]] = {
    "bsplines": lambda knots, degree: bases.clamped_bsplines((knots[0], knots[-1]), knots[1:-1], degree),
    "natural": lambda knots, _: bases.natural_splines(knots),
    "m-splines": lambda knots, degree: bases.m_splines((knots[0], knots[-1]), knots[1:-1], degree),
    "i-splines": lambda knots, degree: bases.i_splines((knots[0], knots[-1]), knots[1:-1], degree),
}


class BasisTransformer(TransformerMixin, BaseEstimator):
    """Replaces each column by a basis's functions of it. After `fit`, `bases_` holds each column's basis.

    `basis` is "bsplines", "natural", "m-splines" or "i-splines", on up to `n_knots` quantiles of a column's distinct
    values, ends included. It may also be a `knotwork.bases.Basis`, or a function from a column to one.
    """

    def __init__(
        self,
        basis: str | bases.Basis | Callable[[Floats], bases.Basis] = "bsplines",
        *,
        n_knots: int = 5,
        degree: int = 3,
        sparse_output: bool = False,
    ) -> None:
        self.basis = basis
        self.n_knots = n_knots
        self.degree = degree
        self.sparse_output = sparse_output

    def _basis_of(self, values: Floats) -> bases.Basis:
        if isinstance(self.basis, bases.Basis):
            return self.basis
        if callable(self.basis):
            return self.basis(values)
        if self.basis not in _SPLINES:
            raise UsageError(f"there is no basis `{self.basis}`; use {', '.join(_SPLINES)}, or give a Basis")
        distinct = np.unique(values)
        if len(distinct) == 1:
            return bases.powers(0)
        return _SPLINES[self.basis](bases.quantile_knots(distinct, min(self.n_knots, len(distinct))), self.degree)

    def fit(self, X: Any, y: Any = None) -> BasisTransformer:
        """Places each column's knots."""
        self.bases_ = [self._basis_of(values) for values in validate_data(self, X, dtype=np.float64).T]
        return self

    def transform(self, X: Any) -> Any:
        """The columns' design matrices, side by side."""
        check_is_fitted(self)
        pairs = zip(self.bases_, validate_data(self, X, reset=False, dtype=np.float64).T, strict=True)
        if self.sparse_output:
            return scipy.sparse.hstack([basis.sparse_design(values) for basis, values in pairs], format="csr")
        return np.hstack([basis.design(values) for basis, values in pairs])

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Each column's name, with the number of a function after it."""
        check_is_fitted(self)
        names = _feature_names(self) if input_features is None else list(input_features)
        if hasattr(self, "feature_names_in_") and names != _feature_names(self):
            raise ValueError("input_features is not equal to feature_names_in_")
        if len(names) != self.n_features_in_:
            raise ValueError(f"input_features should have length equal to number of features ({self.n_features_in_})")
        pairs = zip(names, self.bases_, strict=True)
        return np.array([f"{name}_{index}" for name, basis in pairs for index in range(basis.dimension)], dtype=object)
