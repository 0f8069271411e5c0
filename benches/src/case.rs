//! One row of a table: data, a model, and what to do with them.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use knotwork::FitOptions;
use knotwork::prelude::Gam;
use knotwork_benches::Sample;

use crate::interpreter::Request;
use crate::peers::GENERAL;
use crate::task::Task;

#[derive(Clone)]
pub struct Case {
    pub name: String,
    pub sample: Sample,
    pub formula: String,
    /// The same model as R writes it.
    pub peer_formula: String,
    pub options: FitOptions,
    pub task: Task,
    pub peers: &'static [&'static str],
}

impl Case {
    /// A fit in the sample's family.
    pub fn new(name: impl Into<String>, sample: Sample, formula: impl Into<String>) -> Self {
        let (name, formula) = (name.into(), formula.into());
        let options = FitOptions { family: Some(sample.family.into()), ..FitOptions::default() };
        let peer_formula = formula.clone();
        Self { name, sample, formula, peer_formula, options, task: Task::Fit, peers: GENERAL }
    }

    pub fn in_r(self, formula: impl Into<String>) -> Self {
        Self { peer_formula: formula.into(), ..self }
    }

    pub fn beside(self, peers: &'static [&'static str]) -> Self {
        Self { peers, ..self }
    }

    pub fn with(mut self, change: impl FnOnce(&mut FitOptions)) -> Self {
        change(&mut self.options);
        self
    }

    pub fn gam(&self) -> Result<Gam> {
        Ok(self.options.gam(&self.formula)?)
    }

    /// The arguments of `knotwork fit`.
    pub fn fit_arguments(&self, data: &Path, model: &Path) -> Vec<OsString> {
        let mut arguments = vec!["fit".into(), data.into(), "--out".into(), model.into()];
        arguments.extend(["--formula".into(), self.formula.clone().into()]);
        arguments
            .extend(self.named_options().map(|(key, value)| format!("--{key}={value}").into()));
        arguments.extend(self.options.select.then(|| "--select".into()));
        arguments
    }

    /// What a script needs to know, given the formula in its own dialect.
    pub fn request(&self, formula: &str) -> Request {
        let mut request = vec![("task", self.task.name().into()), ("formula", formula.into())];
        request.extend(self.named_options());
        request.extend(self.options.select.then(|| ("select", "yes".into())));
        request
    }

    fn named_options(&self) -> impl Iterator<Item = (&'static str, String)> {
        let FitOptions { family, link, weights, method, .. } = self.options.clone();
        let named = [("family", family), ("link", link), ("weights", weights), ("method", method)];
        named.into_iter().filter_map(|(key, value)| Some((key, value?)))
    }
}
