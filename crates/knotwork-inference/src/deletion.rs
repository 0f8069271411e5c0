//! What a model loses without each of its terms.

use std::fmt;

use knotwork_additive::Gam;
use knotwork_core::{Source, Table};
use knotwork_formula::{Expr, Formula};
use knotwork_model::Model;
use knotwork_model::anatomy::{Term, TermKind};
use serde::Serialize;

use crate::compare::RatioTest;
use crate::error::{InferenceError, Result};
use crate::frames::tabulate;
use crate::subset::Filtered;
use crate::summary::aic;
use crate::text::{count, fixed, paragraph, significant, table};

/// A model refitted without one term.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Deletion {
    /// The term's label, or `<none>` for the whole model.
    pub term: String,
    /// The deviance without it.
    pub deviance: f64,
    /// The corrected AIC without it.
    pub aic: Option<f64>,
    /// The test against the whole model.
    #[serde(flatten)]
    pub test: RatioTest,
    /// Whether the fit met its tolerances.
    pub converged: bool,
}

/// The whole model, and then the model without each term that can be dropped.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Deletions {
    /// The whole model's formula.
    pub formula: String,
    /// The fits.
    pub terms: Vec<Deletion>,
}

/// The factors of a parametric term: `a` and `b` for `a:b`.
fn factors(term: &Term) -> Vec<Expr> {
    let terms =
        Formula::parse(&format!("~ {}", term.label)).and_then(|formula| formula.expand(&[]));
    terms
        .ok()
        .filter(|_| term.smooth().is_none())
        .map(|terms| terms.terms.concat())
        .unwrap_or_default()
}

/// The terms that no interaction contains, each with its name. The first level of a factor `by`
/// stands for them all.
fn droppable(model: &Model) -> Vec<(&Term, String)> {
    let all: Vec<_> = model.terms().iter().map(factors).collect();
    let mut found: Vec<(&Term, String)> = Vec::new();
    for (term, own) in model.terms().iter().zip(&all) {
        let contains =
            |other: &Vec<Expr>| other.len() > own.len() && own.iter().all(|f| other.contains(f));
        let name = match &term.kind {
            TermKind::Intercept => continue,
            TermKind::Parametric(_) if !own.is_empty() && all.iter().any(contains) => continue,
            TermKind::Parametric(_) => &term.label,
            TermKind::Smooth(smooth) => {
                let variables = &model.record().frame.variables;
                let level = smooth.by.and_then(|(by, level)| variables[by].levels()?.get(level?));
                level.and_then(|level| term.label.strip_suffix(level)).unwrap_or(&term.label)
            }
        };
        if found.iter().all(|(_, other)| other != name) {
            found.push((term, name.to_owned()));
        }
    }
    // Without its only term, a model with no intercept has nothing to fit.
    let has_intercept = model.terms().iter().any(|term| term.kind == TermKind::Intercept);
    if found.len() == 1 && !has_intercept {
        found.clear();
    }
    found
}

/// Refits a model without each term in turn, on its training data, which need the columns of
/// [`Model::training_columns`]. Every fit uses the whole model's rows. As in R, a term stays while an
/// interaction contains it.
pub fn drop1(model: &Model, source: &dyn Source) -> Result<Deletions> {
    let (frame, statistics) = (&model.record().frame, &model.record().statistics);
    let complete = Filtered::by(source, |_, table| {
        Ok(frame.cases(table)?.kept.unwrap_or_else(|| (0..table.rows()).collect()))
    });
    let deletion = |term: String, fit: &Model, test| Deletion {
        term,
        deviance: fit.deviance(),
        aic: aic(fit),
        test,
        converged: fit.converged(),
    };
    let mut terms = vec![deletion("<none>".into(), model, RatioTest::default())];
    for (term, name) in droppable(model) {
        let smaller = Gam::like(model)?.without(&term.label).fit(&complete)?;
        let own = &smaller.record().statistics;
        // The constant model tells other responses apart, unless the family's parameters move it.
        let differs = model.family().parameters().is_empty()
            && (own.null_deviance - statistics.null_deviance).abs()
                > 1e-4 * statistics.null_deviance;
        if own.rows_used != statistics.rows_used || differs {
            return Err(InferenceError::Unsuitable(format!(
                "these {} rows are not the {} that the model was fitted to; give its training data",
                count(own.rows_used),
                count(statistics.rows_used)
            )));
        }
        terms.push(deletion(name, &smaller, RatioTest::new(&smaller, model)));
    }
    Ok(Deletions { formula: model.formula().to_owned(), terms })
}

impl Deletions {
    /// The columns `term`, `df`, `deviance`, `aic`, `lrt` and `p_value`.
    pub fn to_table(&self) -> Result<Table<'static>> {
        let row = |fit: &Deletion| {
            let RatioTest { df, lrt, p_value } = fit.test;
            (fit.term.clone(), [df, Some(fit.deviance), fit.aic, lrt, p_value])
        };
        tabulate(("term", ["df", "deviance", "aic", "lrt", "p_value"]), self.terms.iter().map(row))
    }
}

impl fmt::Display for Deletions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        paragraph(f, "Formula  ", &self.formula)?;
        let row = |fit: &Deletion| {
            let [df, lrt, p] = fit.test.cells();
            [fit.term.clone(), df, significant(fit.deviance, 5), fixed(fit.aic, 2), lrt, p]
        };
        table(
            f,
            ["Without", "df", "Deviance", "AIC", "LRT", "p-value"],
            self.terms.iter().map(row),
        )?;
        self.terms.iter().filter(|fit| !fit.converged).try_for_each(|fit| {
            paragraph(f, "Note     ", &format!("the fit without {} did not converge", fit.term))
        })
    }
}
