//! The fitted equation, which is the JSON of the `pieces` target.

use knotwork_core::{Family, Field, ResponseKind};
use knotwork_formula::Expr;
use nalgebra::DMatrix;
use serde::Serialize;

use super::shape::{Shape, Shaper};
use super::{ExportError, Result};
use crate::Model;
use crate::design::Outside;
use crate::placement::Placement;

/// All that a prediction needs, with no basis left in it.
#[derive(Serialize)]
pub struct Equation<'m> {
    format: &'static str,
    version: u32,
    pub formula: &'m str,
    family: &'m str,
    pub link: &'m str,
    pub classes: Option<&'m [String]>,
    pub columns: Vec<&'m Field>,
    pub variables: Vec<Input<'m>>,
    /// One, or the log odds of each class after the first against the first.
    pub predictors: Vec<Sum<'m>>,
}

/// A variable, and the values for which the model has a prediction.
#[derive(Serialize)]
pub struct Input<'m> {
    pub expression: &'m Expr,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub levels: Option<&'m [String]>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub allows_new_levels: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only_within: Option<(f64, f64)>,
}

/// A linear predictor.
#[derive(Serialize)]
pub struct Sum<'m> {
    pub terms: Vec<Summand<'m>>,
}

#[derive(Serialize)]
pub struct Summand<'m> {
    pub label: String,
    pub function: Shape<'m>,
}

impl<'m> Equation<'m> {
    pub fn of(model: &'m Model) -> Result<Self> {
        let (frame, predictor) = (&model.record().frame, model.predictor());
        let variables =
            frame.variables.iter().zip(&predictor.reader.uses).filter_map(|(variable, used)| {
                used.map(|used| Input {
                    expression: &variable.expression,
                    levels: variable.levels(),
                    allows_new_levels: used.random && variable.levels().is_some(),
                    only_within: variable.range().filter(|_| used.outside == Outside::Refuse),
                })
            });
        let wanted = predictor.wanted();
        let is_wanted = |field: &&Field| wanted.iter().any(|column| column.name == field.name);
        Ok(Self {
            format: "knotwork-pieces",
            version: 1,
            formula: model.formula(),
            family: model.family().name(),
            link: model.family().link().name(),
            classes: model.classes(),
            columns: frame.fields.iter().filter(is_wanted).collect(),
            variables: variables.collect(),
            predictors: predictors(model, Shaper::new(frame, predictor.variables().collect()))?,
        })
    }

    pub fn to_json(&self) -> Result<String> {
        serde_json::to_string_pretty(self).map_err(|e| ExportError::inexpressible("the model", e))
    }
}

fn predictors<'m>(model: &'m Model, mut shaper: Shaper<'m>) -> Result<Vec<Sum<'m>>> {
    let (record, count) = (model.record(), model.family().predictors());
    if count > 1 && !record.family.is_registered() {
        let family = format!("the family {}", record.family.name());
        return Err(ExportError::inexpressible(family, "it is defined in Rust code"));
    }
    let contrasts = log_odds_contrasts(model.family());
    let mut sums: Vec<_> = (0..count).map(|_| Sum { terms: Vec::new() }).collect();
    for (index, term) in model.terms().iter().enumerate() {
        let placement = Placement::new(&record.design, |other| other == index);
        let local = placement.local_coefficients(model.coefficients(), count) * &contrasts;
        let mut blocks: Vec<usize> = term.parts.iter().map(|part| part.block).collect();
        blocks.sort_unstable();
        blocks.dedup();
        for (sum, local) in sums.iter_mut().zip(local.column_iter()) {
            let shapes = blocks.iter().enumerate().map(|(place, &block)| {
                let weights = &local.as_slice()[placement.layout.columns_of(place)];
                shaper.block(&term.label, &record.design.blocks[block], weights)
            });
            let function = Shape::sum(shapes.collect::<Result<_>>()?);
            sum.terms.push(Summand { label: term.label.clone(), function });
        }
    }
    for (sum, contrast) in sums.iter_mut().zip(contrasts.column_iter()) {
        sum.terms.extend(record.frame.offsets.iter().map(|&offset| Summand {
            label: format!("offset({})", record.frame.variables[offset].name()),
            function: Shape::polynomial(shaper.position(offset), 0.0, vec![0.0, contrast.sum()]),
        }));
    }
    Ok(sums)
}

/// Column j holds the weight of each linear predictor in the log odds of class j + 1 against the
/// first class. Without classes it is the identity.
fn log_odds_contrasts(family: &dyn Family) -> DMatrix<f64> {
    let count = family.predictors();
    let mut contrasts = DMatrix::identity(count, count);
    if family.response_kind() == ResponseKind::Class {
        let mut chances = vec![0.0; count + 1];
        for mut row in contrasts.row_iter_mut() {
            family.means(row.transpose().as_slice(), &mut chances);
            let log_odds = chances[1..].iter().map(|chance| (chance / chances[0]).ln());
            row.iter_mut().zip(log_odds).for_each(|(weight, log_odds)| *weight = log_odds);
        }
    }
    contrasts
}
