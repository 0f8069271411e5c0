//! The commands, as Rust calls and as command lines.

use std::ffi::OsString;

use anyhow::Result;
use knotwork::inference::{Folds, check, compare, cross_validate, drop1, score};
use knotwork::model::export::Target;
use knotwork::prelude::*;

use crate::case::Case;
use crate::clock::best_of;
use crate::files::Files;

#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Fit,
    CrossValidate,
    Basis,
    Summary,
    Predict,
    StandardErrors,
    Terms,
    Effect,
    Score,
    Check,
    Drop1,
    Compare,
    Plot,
    Export,
}

impl Task {
    /// Every task but the plain fit.
    pub const COMMANDS: [Self; 13] = [
        Self::CrossValidate,
        Self::Basis,
        Self::Summary,
        Self::Predict,
        Self::StandardErrors,
        Self::Terms,
        Self::Effect,
        Self::Score,
        Self::Check,
        Self::Drop1,
        Self::Compare,
        Self::Plot,
        Self::Export,
    ];

    /// Its name in tables and in the peers' scripts.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fit => "fit",
            Self::CrossValidate => "fit --cv",
            Self::Basis => "basis",
            Self::Summary => "summary",
            Self::Predict => "predict",
            Self::StandardErrors => "predict --se",
            Self::Terms => "predict --type terms",
            Self::Effect => "effect",
            Self::Score => "score",
            Self::Check => "check",
            Self::Drop1 => "drop1",
            Self::Compare => "compare",
            Self::Plot => "plot",
            Self::Export => "export",
        }
    }

    /// Whether it starts from a fitted model.
    pub fn needs_model(self) -> bool {
        !matches!(self, Self::Fit | Self::CrossValidate | Self::Basis)
    }
}

impl Case {
    /// Times the task in this process, with the data in memory.
    pub fn time_in_rust(&self, data: &Table<'_>, budget: f64) -> Result<f64> {
        let gam = self.gam()?;
        let fit = || Ok::<_, anyhow::Error>(gam.fit(data)?);
        let model = &fit()?;
        anyhow::ensure!(model.converged(), "the fit did not converge");
        let predict = |kind, se| {
            let options = PredictOptions { kind, se, ..Default::default() };
            best_of(budget, || Ok(Predict::new(model, options.clone())?.apply(data)?))
        };
        match self.task {
            Task::Fit => best_of(budget, fit),
            Task::CrossValidate => {
                best_of(budget, || Ok((fit()?, cross_validate(&gam, data, Folds::default())?)))
            }
            Task::Basis => best_of(budget, || Ok(gam.basis(data)?.matrix(data)?)),
            Task::Summary => best_of(budget, || Ok(Summary::new(model).to_string())),
            Task::Predict => predict(PredictType::Response, false),
            Task::StandardErrors => predict(PredictType::Response, true),
            Task::Terms => predict(PredictType::Terms, false),
            Task::Effect => {
                best_of(budget, || Ok(Effect::new(model, "s(x0)", Default::default())?.on_grid()?))
            }
            Task::Score => best_of(budget, || Ok(score(model, data, &Default::default())?)),
            Task::Check => best_of(budget, || Ok(check(model, data, &Default::default())?)),
            Task::Drop1 => best_of(budget, || Ok(drop1(model, data)?)),
            Task::Compare => best_of(budget, || Ok(compare(&[("a", model), ("b", model)])?)),
            Task::Plot => best_of(budget, || Ok(knotwork::plot::effects(model, None)?.to_svg())),
            Task::Export => best_of(budget, || Ok(model.export(Target::Sql)?)),
        }
    }

    /// The task's command line, which reads Parquet and the `model.json` beside it.
    pub fn arguments(&self, files: &Files) -> Result<Vec<OsString>> {
        let (data, model) = (files.parquet()?, files.path("model.json"));
        let fit = self.fit_arguments(&data, &model);
        let template = match self.task {
            Task::Fit => return Ok(fit),
            Task::CrossValidate => return Ok([fit, vec!["--cv=5".into()]].concat()),
            Task::Basis => "basis DATA --formula TERMS",
            Task::Summary => "summary MODEL",
            Task::Predict => "predict MODEL DATA",
            Task::StandardErrors => "predict MODEL DATA --se",
            Task::Terms => "predict MODEL DATA --type terms",
            Task::Effect => "effect MODEL --term s(x0)",
            Task::Score => "score MODEL DATA",
            Task::Check => "check MODEL DATA",
            Task::Drop1 => "drop1 MODEL DATA",
            Task::Compare => "compare MODEL MODEL",
            Task::Plot => "plot MODEL --out PICTURE",
            Task::Export => "export MODEL --to sql",
        };
        let filled = template.split(' ').map(|word| match word {
            "DATA" => data.clone().into(),
            "MODEL" => model.clone().into(),
            "PICTURE" => files.path("effects.svg").into(),
            "TERMS" => self.formula.trim_start_matches("y ").into(),
            _ => word.into(),
        });
        Ok(filled.collect())
    }
}
