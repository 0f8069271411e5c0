//! Combinations of B-splines, with a rule for the outside.

use std::ops::RangeInclusive;

use knotwork_core::Basis;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::combination::Combination;
use crate::error::{BasisError, Result, exactly};
use crate::prelude::Piecewise;
use crate::table::{Beyond, LazyTable, Table, evaluate_by_table};
use crate::{BSplines, Curve};

/// B-splines or combinations of them, with a rule for points beyond the domain.
///
/// Every one-input piecewise polynomial basis has this form. Derivatives and integrals are exact
/// everywhere, and a row costs the same whatever the number of knots.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved")]
pub struct Splines {
    bsplines: BSplines,
    #[serde(skip_serializing_if = "Option::is_none")]
    combination: Option<Combination>,
    beyond: Beyond,
    #[serde(skip)]
    table: LazyTable,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    bsplines: BSplines,
    combination: Option<Combination>,
    beyond: Beyond,
}

impl TryFrom<Saved> for Splines {
    type Error = BasisError;

    fn try_from(Saved { bsplines, combination, beyond }: Saved) -> Result<Self> {
        match combination {
            Some(combination) => Self::from_combination(bsplines, combination, beyond),
            None => Ok(Self::new(bsplines, beyond)),
        }
    }
}

impl Splines {
    /// The B-splines themselves.
    pub fn new(bsplines: BSplines, beyond: Beyond) -> Self {
        Self { bsplines, combination: None, beyond, table: LazyTable::default() }
    }

    pub(crate) fn from_combination(
        bsplines: BSplines,
        combination: Combination,
        beyond: Beyond,
    ) -> Result<Self> {
        combination.check(bsplines.dimension())?;
        Ok(Self { combination: Some(combination), ..Self::new(bsplines, beyond) })
    }

    /// These functions times a matrix, which has a row for each of them.
    pub fn combined(&self, matrix: &DMatrix<f64>) -> Result<Self> {
        exactly("rows, one for each function", matrix.nrows(), self.dimension())?;
        let combination = Combination::Dense(self.in_bsplines(matrix));
        Self::from_combination(self.bsplines.clone(), combination, self.beyond)
    }

    /// The same functions with another rule for the outside.
    #[must_use]
    pub fn with_beyond(&self, beyond: Beyond) -> Self {
        Self { beyond, table: LazyTable::default(), ..self.clone() }
    }

    /// The rule for points beyond the domain.
    pub fn beyond(&self) -> Beyond {
        self.beyond
    }

    /// The B-splines that the functions are made of.
    pub fn bsplines(&self) -> &BSplines {
        &self.bsplines
    }

    /// Whether the functions are the B-splines themselves, and not combinations of them.
    pub fn is_plain(&self) -> bool {
        self.combination.is_none()
    }

    /// Converts columns of coefficients to the B-splines' own.
    fn in_bsplines(&self, matrix: &DMatrix<f64>) -> DMatrix<f64> {
        self.combination.as_ref().map_or_else(|| matrix.clone(), |own| own.times(matrix))
    }

    fn table(&self) -> &Table {
        self.table.get_or_init(|| match &self.combination {
            Some(combination) => combination.tabulate(&self.bsplines, self.beyond),
            None => self.bsplines.tabulate_alone(self.beyond),
        })
    }
}

impl Piecewise for Splines {
    fn curve<'a>(&self, coefficients: impl IntoIterator<Item = &'a f64>) -> Curve {
        let coefficients = crate::curve::one_each(coefficients, self.dimension());
        let weights = self.in_bsplines(&DMatrix::from_vec(self.dimension(), 1, coefficients));
        Curve::new(Combination::Dense(weights).tabulate(&self.bsplines, self.beyond))
    }
}

impl Basis for Splines {
    fn dimension(&self) -> usize {
        self.combination.as_ref().map_or(self.bsplines.dimension(), Combination::columns)
    }

    fn domain(&self) -> Option<RangeInclusive<f64>> {
        self.bsplines.domain()
    }

    fn breaks(&self) -> Vec<f64> {
        self.bsplines.breaks()
    }

    evaluate_by_table!();
}
