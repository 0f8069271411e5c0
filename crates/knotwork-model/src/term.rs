//! Frozen terms: each is a local basis times a small matrix.

use std::ops::Range;

use knotwork_core::matrix_format;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

/// The small matrix that takes a part's coefficients to those of its local columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Map {
    /// Each of this many columns has a coefficient of its own.
    Identity(usize),
    /// The listed columns have a coefficient each, and the others none.
    Columns(Vec<usize>),
    /// A row per column, and a column per coefficient.
    Matrix(#[serde(with = "matrix_format")] DMatrix<f64>),
}

impl Map {
    /// The number of coefficients.
    pub fn coefficients(&self) -> usize {
        match self {
            Self::Identity(size) => *size,
            Self::Columns(columns) => columns.len(),
            Self::Matrix(matrix) => matrix.ncols(),
        }
    }

    /// The number of local columns, up to the last one used.
    pub fn columns(&self) -> usize {
        match self {
            Self::Identity(size) => *size,
            Self::Columns(columns) => columns.iter().max().map_or(0, |last| last.saturating_add(1)),
            Self::Matrix(matrix) => matrix.nrows(),
        }
    }
}

/// Some neighbouring columns of a block, and the coefficients that combine them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    /// The index of the block.
    pub block: usize,
    /// The first of the block's columns that the map covers.
    pub first_column: usize,
    /// The first coefficient, among those of one linear predictor.
    pub first_coefficient: usize,
    /// The small matrix.
    pub map: Map,
    /// Fixed local coefficients that are added, to meet constraints whose right side is not zero.
    /// Empty if there are none.
    pub shift: Vec<f64>,
    /// The mean of each coefficient's column over the training rows, which centres an effect.
    /// Empty if the term is shown as it stands.
    pub means: Vec<f64>,
}

impl Part {
    /// Its coefficients, among those of one linear predictor.
    pub fn coefficients(&self) -> Range<usize> {
        self.first_coefficient..self.first_coefficient + self.map.coefficients()
    }
}

/// A combination of a term's coefficients that a summary reports, such as a jump.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Contrast {
    /// Its name.
    pub name: String,
    /// A weight for each of the term's coefficients.
    pub weights: Vec<f64>,
    /// A constant that is added.
    pub constant: f64,
}

/// What is particular to a smooth.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Smooth {
    /// The basis of each margin, as `bs=` names it.
    pub bases: Vec<String>,
    /// The size of the basis before constraints.
    pub k: usize,
    /// For one input, the knots as `knots=` accepts them.
    pub knots: Vec<f64>,
    /// Whether it is a random effect, in which a new level takes the population's value.
    pub random: bool,
    /// Whether any of its directions is unpenalized.
    pub has_null_space: bool,
    /// The `by` variable, and for a factor the index of this term's level.
    pub by: Option<(usize, Option<usize>)>,
    /// The shapes that it was held to.
    pub shapes: Vec<String>,
    /// One λ per penalty.
    pub smoothing_parameters: Vec<f64>,
    /// Its jumps and kinks.
    pub contrasts: Vec<Contrast>,
}

/// The kinds of term.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TermKind {
    /// The constant.
    Intercept,
    /// Unpenalized columns, with R's name for each.
    Parametric(Vec<String>),
    /// A smooth or a random effect.
    Smooth(Smooth),
}

/// One term of a fitted model. A smooth with a factor `by` is a term per level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Term {
    /// R's label: `s(x)`, `ns(age, 4)`, `s(x):genderfemale`.
    pub label: String,
    /// What kind it is.
    pub kind: TermKind,
    /// The parts, which add up. Only a large smoothing spline has more than one.
    pub parts: Vec<Part>,
    /// Effective degrees of freedom, tr F, over all linear predictors.
    pub edf: f64,
    /// tr(2F − F²), the rank for a test of the term.
    pub test_edf: f64,
}

impl Term {
    /// Its coefficients, among those of one linear predictor.
    pub fn coefficients(&self) -> impl Iterator<Item = usize> {
        self.parts.iter().flat_map(Part::coefficients)
    }

    /// What is particular to a smooth, if it is one.
    pub fn smooth(&self) -> Option<&Smooth> {
        match &self.kind {
            TermKind::Smooth(smooth) => Some(smooth),
            _ => None,
        }
    }
}
