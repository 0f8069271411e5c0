//! What to predict.

use std::str::FromStr;

use knotwork_model::Model;
use knotwork_model::anatomy::Variable;

use crate::error::{InferenceError, Result, check_level, require};

/// What a prediction holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PredictType {
    /// The mean, as `fit`. For classes, the likeliest as `class`, and `p_<level>`.
    #[default]
    Response,
    /// The linear predictor, as `fit`. For classes, `class` and the discriminants `fit_<level>`.
    Link,
    /// `(Intercept)`, each centred term and each offset, which add up to the linear predictor.
    Terms,
    /// `fit`, then the response less that as `residual`, then `deviance` and `pearson` residuals.
    Residuals,
    /// A column per coefficient.
    Design,
}

/// What an interval is meant to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interval {
    /// The true mean.
    Confidence,
    /// A new response.
    Prediction,
}

/// What to predict. Standard errors add the column `se`, and an interval `lower` and `upper`; where
/// there are several classes or terms, each name ends in `_` and the class or term.
#[derive(Clone, Debug, PartialEq)]
pub struct PredictOptions {
    /// What the prediction holds.
    pub kind: PredictType,
    /// Whether to give standard errors.
    pub se: bool,
    /// The labels of terms to leave out. `s(x)` stands for all levels of a factor `by` too, and
    /// `offset` for the offsets.
    pub exclude: Vec<String>,
    /// The kind of interval, if any.
    pub interval: Option<Interval>,
    /// Its coverage.
    pub level: f64,
}

impl Default for PredictOptions {
    fn default() -> Self {
        let kind = PredictType::default();
        Self { kind, se: false, exclude: Vec::new(), interval: None, level: 0.95 }
    }
}

impl PredictOptions {
    pub(super) fn check(&self) -> Result<()> {
        check_level(self.level)?;
        let is_exact = matches!(self.kind, PredictType::Residuals | PredictType::Design);
        let message = "residuals and the design matrix have no standard errors or intervals";
        require(!is_exact || (!self.se && self.interval.is_none()), message)?;
        let is_new = self.interval == Some(Interval::Prediction);
        let message =
            "a prediction interval is for the response; use that type, or a confidence interval";
        require(!is_new || self.kind == PredictType::Response, message)
    }
}

fn choose<T: Copy>(what: &str, text: &str, choices: &[(&str, T)]) -> Result<T> {
    choices.iter().find(|(name, _)| *name == text).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        InferenceError::Options(format!("`{text}` is no {what}; use one of {}", names.join(", ")))
    })
}

impl FromStr for PredictType {
    type Err = InferenceError;

    fn from_str(text: &str) -> Result<Self> {
        let choices = [
            ("response", Self::Response),
            ("link", Self::Link),
            ("terms", Self::Terms),
            ("residuals", Self::Residuals),
            ("design", Self::Design),
        ];
        choose("type of prediction", text, &choices)
    }
}

impl FromStr for Interval {
    type Err = InferenceError;

    fn from_str(text: &str) -> Result<Self> {
        let choices = [("confidence", Self::Confidence), ("prediction", Self::Prediction)];
        choose("kind of interval", text, &choices)
    }
}

/// What is left of a model after exclusions.
pub(super) struct Included {
    pub terms: Vec<bool>,
    pub offset: bool,
}

pub(super) fn offset_label(variable: &Variable) -> String {
    format!("offset({})", variable.name())
}

impl Included {
    pub fn new(model: &Model, excluded: &[String]) -> Result<Self> {
        let frame = &model.record().frame;
        let plain = |text: &str| text.replace(char::is_whitespace, "");
        let mut included = Self { terms: vec![true; model.terms().len()], offset: true };
        for label in excluded {
            let (wanted, prefix) = (plain(label), plain(label) + ":");
            let is_named = |&index: &usize| wanted == plain(&offset_label(&frame.variables[index]));
            if wanted == "offset" || matches!(&frame.offsets[..], [only] if is_named(only)) {
                included.offset = false;
                continue;
            }
            let is_level = |&index: &usize| {
                let term = &model.terms()[index];
                let by = term.smooth().and_then(|smooth| smooth.by);
                by.is_some_and(|(_, level)| level.is_some())
                    && plain(&term.label).starts_with(&prefix)
            };
            let mut found: Vec<_> = (0..model.terms().len()).filter(is_level).collect();
            match model.find_term(label) {
                Ok(index) => found.push(index),
                Err(unknown) if found.is_empty() => return Err(unknown.into()),
                Err(_) => {}
            }
            found.into_iter().for_each(|index| included.terms[index] = false);
        }
        Ok(included)
    }
}
