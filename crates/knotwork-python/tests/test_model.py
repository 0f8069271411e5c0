"""Each question reaches the library with its options, and its answer comes back whole."""

import json
import pickle
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import knotwork


def test_predictions_follow_from_the_design_and_the_covariance(model: knotwork.Model, frame: pd.DataFrame) -> None:
    design = model.predict(frame, type="design")
    assert list(design) == list(model.coefficients())
    predicted = model.predict(frame, se=True, interval="confidence", level=0.8)
    assert list(predicted) == ["fit", "se", "lower", "upper"]
    assert_allclose(predicted.fit, design @ list(model.coefficients().values()), atol=1e-10)
    assert_allclose(predicted.se**2, np.einsum("ij,jk,ik->i", design, model.vcov(), design))
    assert_allclose(predicted.upper - predicted.fit, stats.t.ppf(0.9, model.summary()["residual_df"]) * predicted.se)
    terms = model.predict(frame, type="terms")
    assert_allclose(model.predict(frame, exclude="s(x)"), predicted.fit - terms["s(x)"], atol=1e-10)
    assert_allclose(model.predict(frame, type="residuals").residual, frame.y - predicted.fit, atol=1e-10)


def test_the_family_and_link_are_used(frame: pd.DataFrame) -> None:
    model = knotwork.fit("event ~ s(x)", frame, "binomial", link="probit", method="ml")
    assert_allclose(model.predict(frame), stats.norm.cdf(model.predict(frame, type="link")))
    assert (model.family, model.converged, model.summary()["method"].lower()) == ("binomial", True, "ml")


def test_classes_come_as_a_matrix_or_a_table(frame: pd.DataFrame) -> None:
    model = knotwork.fit("g ~ y", frame, family="multinomial")
    assert model.classes == ["a", "b", "c"]
    assert_allclose(model.predict(frame).sum(axis=0), frame.g.value_counts().sort_index(), rtol=1e-5)
    assert list(model.predict(frame, type="response")) == ["class", "p_a", "p_b", "p_c"]


def test_a_summary_prints_shows_and_is_a_dict(model: knotwork.Model) -> None:
    summary = model.summary()
    assert "s(x)" in str(summary)
    assert "<table" in model._repr_html_()
    assert json.loads(json.dumps(summary)) == summary.to_dict() == pickle.loads(pickle.dumps(summary))
    assert summary["rows_used"] == 400


def test_effects_take_their_options(model: knotwork.Model) -> None:
    slope = model.effect("s(x)", {"x": [0.5]}, derivative=1)["fit"]
    assert_allclose(slope, np.diff(model.effect("s(x)", {"x": [0.4999, 0.5001]})["fit"]) / 0.0002, rtol=1e-5)
    assert_allclose(model.effect("s(x)", {"x": [0.5]}, reference={"x": 0.5}, exp=True)["fit"], 1)
    pointwise, whole = model.effect("s(x)", points=20), model.effect("s(x)", points=20, simultaneous=True)
    assert len(whole) == 20
    assert (whole.upper > pointwise.upper).all()
    with pytest.raises(TypeError, match="derivate"):
        model.effect("s(x)", derivate=1)
    assert model.effect("g").g.tolist() == ["a", "b", "c"]


def test_scores_checks_and_comparisons(model: knotwork.Model, frame: pd.DataFrame) -> None:
    score = model.score(frame, by="g")
    assert score["rmse"] == pytest.approx(np.sqrt(np.mean((frame.y - model.predict(frame)) ** 2)))
    assert score.to_table().group.tolist() == ["a", "b", "c", "all"]
    held_out = knotwork.cross_validate(model.formula, frame, folds=4, blocked=True)
    assert held_out["rmse"] > score["rmse"]
    assert [fold["rows"] for fold in held_out["groups"]] == [100] * 4
    assert model.check(frame, order="x")["autocorrelation"]["order"] == "x"
    smaller = knotwork.fit("y ~ s(x) + g", frame)
    compared = knotwork.compare(smaller, full=model).to_table()
    assert compared.model.tolist() == ["1", "full"]
    assert model.drop1(frame).to_table().set_index("term").deviance["z"] == pytest.approx(compared.deviance[0])


def test_draws_have_the_posterior_spread(model: knotwork.Model) -> None:
    assert_allclose(model.posterior_draws(4000, seed=2).std(axis=0), np.sqrt(np.diag(model.vcov())), rtol=0.06)


def test_a_model_survives_saving_pickling_and_export(
    model: knotwork.Model, frame: pd.DataFrame, tmp_path: Path
) -> None:
    model.save(tmp_path / "m.json")
    for again in [knotwork.load(tmp_path / "m.json"), pickle.loads(pickle.dumps(model))]:
        assert_array_equal(again.predict(frame), model.predict(frame))
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("data", database)
        exported = database.execute(f"SELECT {model.export('sql')}\nFROM data").fetchall()
    assert_allclose(np.ravel(exported), model.predict(frame), atol=1e-9)
    with pytest.raises(knotwork.DataError):
        knotwork.Model.from_json(model.to_json()[:-20])


def test_pictures_show_and_save(model: knotwork.Model, frame: pd.DataFrame, tmp_path: Path) -> None:
    assert "s(x)" in model.plot(frame)._repr_svg_()
    assert "<svg" in model.plot_diagnostics(frame).to_svg()
    knotwork.fit("y ~ s(x)", frame).plot().save(tmp_path / "m.png")
    assert (tmp_path / "m.png").read_bytes().startswith(b"\x89PNG")
    model.report(frame).save(tmp_path / "m.html")
    assert "Checks" in (tmp_path / "m.html").read_text(encoding="utf-8")
    with pytest.raises(knotwork.UsageError, match="svg"):
        model.plot().save(tmp_path / "m.pdf")


def test_notes_are_warnings_at_the_callers_line(model: knotwork.Model, frame: pd.DataFrame) -> None:
    with pytest.warns(knotwork.KnotworkWarning) as caught:
        redundant = knotwork.fit("y ~ x + I(2 * x)", frame)
    assert [str(warning.message) for warning in caught] == redundant.summary()["notes"]
    with pytest.warns(knotwork.KnotworkWarning, match="1 row has an input beyond") as beyond:
        model.predict({"x": [2], "z": [0.5], "g": ["a"]})
    assert caught[0].filename == beyond[0].filename == __file__


def test_an_array_of_weights_serves_as_a_column_does(frame: pd.DataFrame) -> None:
    named, given = (knotwork.fit("y ~ x + g", frame, weights=weights) for weights in ["z", frame.z])
    assert given.drop1(frame, weights=frame.z) == named.drop1(frame)
    assert given.score(frame, weights=frame.z) == named.score(frame) != given.score(frame)
