"""The estimators keep scikit-learn's contract, and give knotwork's answers."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import knotwork
from knotwork.sklearn import BasisTransformer, GAMClassifier, GAMRegressor

pytestmark = pytest.mark.filterwarnings("ignore::knotwork.KnotworkWarning")


@parametrize_with_checks([GAMRegressor(), GAMClassifier(), BasisTransformer()])
def test_scikit_learns_own_checks(estimator: Any, check: Callable[[Any], None]) -> None:
    check(estimator)


def test_a_frame_keeps_its_names_and_its_text(model: knotwork.Model, frame: pd.DataFrame) -> None:
    inputs = frame[["x", "z", "g"]]
    assert_allclose(GAMRegressor("s(x) + z + g").fit(inputs, frame.y).predict(inputs), model.predict(frame))
    awkward = inputs.set_axis(["y", "a `b`\\ + c", "g"], axis=1)
    assert GAMRegressor().fit(awkward, frame.y).score(awkward, frame.y) > 0.85


def test_classes_keep_their_labels(frame: pd.DataFrame) -> None:
    classifier = GAMClassifier("y + x").fit(frame[["y", "x"]], frame.g)
    expected = knotwork.fit("g ~ y + x", frame, "multinomial").predict(frame, type="response")
    assert_allclose(classifier.predict_proba(frame[["y", "x"]]), expected[["p_a", "p_b", "p_c"]])
    assert classifier.predict(frame[["y", "x"]]).tolist() == expected["class"].tolist()


def test_a_search_over_a_pipeline_finds_the_smooth(frame: pd.DataFrame) -> None:
    pipeline = make_pipeline(StandardScaler(), GAMRegressor())
    search = GridSearchCV(pipeline, {"gamregressor__terms": ["x0 + x1", "s(x0) + x1"]}, cv=3)
    assert search.fit(frame[["x", "z"]], frame.y).best_params_ == {"gamregressor__terms": "s(x0) + x1"}


def test_the_transformer_spans_scikit_learns_splines(frame: pd.DataFrame) -> None:
    own = BasisTransformer(sparse_output=True).fit_transform(frame[["x"]]).toarray()
    theirs = SplineTransformer(knots="quantile").fit_transform(frame[["x"]])
    assert own.shape == theirs.shape
    assert_allclose(own @ np.linalg.lstsq(own, theirs)[0], theirs, atol=1e-10)


def test_the_transformer_takes_any_basis_in_a_search(frame: pd.DataFrame) -> None:
    columns = make_column_transformer((BasisTransformer(), ["x"])).set_output(transform="pandas")
    choices = [knotwork.bases.powers(1), knotwork.bases.fourier(1, np.pi / 3)]
    search = GridSearchCV(make_pipeline(columns, Ridge()), {"columntransformer__basistransformer__basis": choices})
    assert search.fit(frame, frame.y).best_index_ == 1
