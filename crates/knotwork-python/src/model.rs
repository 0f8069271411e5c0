//! A fitted model, and the questions that it answers.

use std::path::PathBuf;
use std::sync::Arc;

use knotwork::core::Wanted;
use knotwork::inference::{
    self, CheckOptions, Effect, EffectOptions, Predict, PredictOptions, ScoreOptions, Summary,
};
use knotwork::model::{self, Note};
use knotwork::plot;
use knotwork::stream::{Stream, with_kept};
use pyo3::prelude::*;

use crate::arrays::{Matrix, to_numpy};
use crate::failure::{ConvergenceWarning, KnotworkWarning, Result, warn};
use crate::input::Input;
use crate::pictures::Figure;
use crate::report::Report;
use crate::results::{ResultColumn, Results};
use crate::running::briefly;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct PredictRequest {
    #[pyo3(item("type"))]
    kind: String,
    se: bool,
    exclude: Vec<String>,
    interval: Option<String>,
    level: f64,
    keep: Vec<String>,
}

impl PredictRequest {
    fn options(&self) -> Result<PredictOptions> {
        let interval = self.interval.as_deref().map(str::parse).transpose()?;
        let (se, exclude, level) = (self.se, self.exclude.clone(), self.level);
        Ok(PredictOptions { kind: self.kind.parse()?, se, exclude, interval, level })
    }

    fn wanted(&self, model: &model::Model, names: &[String]) -> Result<Vec<Wanted>> {
        Ok(with_kept(Predict::new(model, self.options()?)?.wanted(names), &self.keep, names))
    }
}

fn effect_options(options: &Bound<'_, PyAny>) -> PyResult<EffectOptions> {
    Ok(EffectOptions {
        derivative: options.get_item("derivative")?.extract()?,
        along: options.get_item("along")?.extract()?,
        simultaneous: options.get_item("simultaneous")?.extract()?,
        reference: options.get_item("reference")?.extract()?,
        minus: options.get_item("minus")?.extract()?,
        exp: options.get_item("exp")?.extract()?,
        level: options.get_item("level")?.extract()?,
        seed: options.get_item("seed")?.extract()?,
        points: options.get_item("points")?.extract()?,
    })
}

/// A fitted model.
#[pyclass(frozen, module = "knotwork._native")]
pub struct Model(Arc<model::Model>);

impl Model {
    /// Takes a model that has just been fitted, and warns of its notes.
    pub fn announce(py: Python<'_>, model: model::Model) -> Result<Self> {
        for note in model.notes() {
            match note {
                Note::NotConverged => warn::<ConvergenceWarning>(py, [note])?,
                _ => warn::<KnotworkWarning>(py, [note])?,
            }
        }
        Ok(Self(model.into()))
    }

    /// Does some work on the model alone.
    fn ask<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&model::Model) -> Result<T> + Send,
    ) -> Result<T> {
        briefly(py, 0, || work(&self.0))
    }

    /// Does some work on the model and, if there are any, the rows that it was fitted to.
    fn draw<T: Send + 'static>(
        &self,
        py: Python<'_>,
        data: Option<&Input>,
        work: impl FnOnce(&model::Model, Option<&dyn knotwork::core::Source>) -> Result<T>
        + Send
        + 'static,
    ) -> Result<T> {
        let Some(data) = data else { return self.ask(py, |model| work(model, None)) };
        let model = self.0.clone();
        let wanted = inference::observed_columns(&model, &data.names);
        data.read(py, wanted, move |rows| work(&model, Some(rows)))
    }
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> Result<Self> {
        briefly(py, 0, || Ok(Self(model::Model::load(path)?.into())))
    }

    #[staticmethod]
    fn from_json(py: Python<'_>, text: &str) -> Result<Self> {
        briefly(py, 0, || Ok(Self(model::Model::from_json(text)?.into())))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        self.ask(py, |model| Ok(model.save(path)?))
    }

    fn to_json(&self, py: Python<'_>) -> Result<String> {
        self.ask(py, |model| Ok(model.to_json()?))
    }

    fn export(&self, py: Python<'_>, target: &str) -> Result<String> {
        self.ask(py, |model| Ok(model.export(target.parse()?)?))
    }

    fn formula(&self) -> &str {
        self.0.formula()
    }

    fn family(&self) -> &str {
        self.0.family().name()
    }

    fn converged(&self) -> bool {
        self.0.converged()
    }

    fn classes(&self) -> Option<Vec<String>> {
        self.0.classes().map(<[String]>::to_vec)
    }

    fn terms(&self) -> Vec<String> {
        self.0.terms().iter().map(|term| term.label.clone()).collect()
    }

    fn summary(&self, py: Python<'_>) -> Result<Report> {
        self.ask(py, |model| {
            let summary = Summary::new(model);
            let mut report = Report::new(&summary, None)?;
            report.html = Some(plot::summary_html(model));
            Ok(report)
        })
    }

    fn coefficients(&self) -> Vec<(String, f64)> {
        inference::coefficients(&self.0)
    }

    fn vcov<'py>(&self, py: Python<'py>) -> Result<Matrix<'py>> {
        to_numpy(py, self.ask(py, |model| Ok(inference::vcov(model)?))?)
    }

    fn posterior_draws<'py>(
        &self,
        py: Python<'py>,
        draws: usize,
        seed: u64,
    ) -> Result<Matrix<'py>> {
        to_numpy(py, self.ask(py, |model| Ok(inference::posterior_draws(model, draws, seed)?))?)
    }

    fn prediction_columns(&self, data: &Input, request: PredictRequest) -> Result<Vec<usize>> {
        data.positions(request.wanted(&self.0, &data.names)?)
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        data: &Input,
        request: PredictRequest,
    ) -> Result<Vec<ResultColumn<'py>>> {
        let model = self.0.clone();
        let results = data.read(py, request.wanted(&model, &data.names)?, move |rows| {
            let predict = Predict::new(&model, request.options()?)?;
            Results::of_stream(Stream::predictions(&predict).keep(&request.keep), rows)
        })?;
        results.deliver(py)
    }

    fn effect<'py>(
        &self,
        py: Python<'py>,
        term: String,
        at: Option<&Input>,
        #[pyo3(from_py_with = effect_options)] options: EffectOptions,
    ) -> Result<Vec<ResultColumn<'py>>> {
        let effect = Effect::new(&self.0, &term, options.clone())?;
        let Some(data) = at else {
            return self.ask(py, |_| Ok(Results::of_table(&effect.on_grid()?)))?.deliver(py);
        };
        let model = self.0.clone();
        let results = data.read(py, effect.wanted(&data.names), move |rows| {
            Results::of_stream(Stream::effect(&Effect::new(&model, &term, options)?), rows)
        })?;
        results.deliver(py)
    }

    fn score(
        &self,
        py: Python<'_>,
        data: &Input,
        by: Option<String>,
        level: f64,
    ) -> Result<Report> {
        let (model, options) = (self.0.clone(), ScoreOptions { by, level });
        let wanted = options.wanted(&model, &data.names);
        let score =
            data.read(py, wanted, move |rows| Ok(inference::score(&model, rows, &options)?));
        Report::of_score(py, &score?)
    }

    fn check(&self, py: Python<'_>, data: &Input, order: Option<String>) -> Result<Report> {
        let (model, options) = (self.0.clone(), CheckOptions { order });
        data.read(py, options.wanted(&model, &data.names), move |rows| {
            Report::new(&inference::check(&model, rows, &options)?, None)
        })
    }

    fn drop1(&self, py: Python<'_>, data: &Input) -> Result<Report> {
        let model = self.0.clone();
        data.read(py, model.training_columns(), move |rows| {
            let deletions = inference::drop1(&model, rows)?;
            Report::new(&deletions, Some(deletions.to_table()?))
        })
    }

    fn plot(&self, py: Python<'_>, data: Option<&Input>) -> Result<Figure> {
        self.draw(py, data, |model, rows| Ok(Figure(plot::effects(model, rows)?)))
    }

    fn plot_diagnostics(&self, py: Python<'_>, data: &Input) -> Result<Figure> {
        let model = self.0.clone();
        let wanted = inference::observed_columns(&model, &data.names);
        data.read(py, wanted, move |rows| Ok(Figure(plot::diagnostics(&model, rows)?)))
    }

    fn report(&self, py: Python<'_>, data: Option<&Input>) -> Result<String> {
        self.draw(py, data, |model, rows| Ok(plot::report(model, rows)?))
    }
}

/// Compares named models.
#[pyfunction]
pub fn compare(py: Python<'_>, models: Vec<(String, Py<Model>)>) -> Result<Report> {
    let named: Vec<_> = models.iter().map(|(name, model)| (&**name, &*model.get().0)).collect();
    briefly(py, 0, || {
        let comparison = inference::compare(&named)?;
        Report::new(&comparison, Some(comparison.to_table()?))
    })
}
