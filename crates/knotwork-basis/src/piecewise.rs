//! A separate polynomial on each piece.

use std::ops::RangeInclusive;

use knotwork_core::Basis;
use serde::{Deserialize, Serialize};

use crate::bsplines::check_degree;
use crate::curve::one_each;
use crate::error::{BasisError, Result};
use crate::table::{Beyond, LazyTable, Table, evaluate_by_table};
use crate::{Curve, Piece, Piecewise, knots};

/// The powers 1, t, …, tᵈ on each piece between knots, and zero on the other pieces.
///
/// The coordinate t runs from 0 to 1 over its piece, so knots far from zero lose no digits. A knot
/// belongs to the piece on its right, and the end pieces go on outside the domain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved")]
pub struct PiecewisePolynomial {
    edges: Vec<f64>,
    degree: usize,
    #[serde(skip)]
    table: LazyTable,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    edges: Vec<f64>,
    degree: usize,
}

impl TryFrom<Saved> for PiecewisePolynomial {
    type Error = BasisError;

    fn try_from(saved: Saved) -> Result<Self> {
        Self::between(saved.edges, saved.degree)
    }
}

impl PiecewisePolynomial {
    /// Polynomials of a degree, on a domain that is cut at increasing knots.
    pub fn new(
        domain: RangeInclusive<f64>,
        knots: impl AsRef<[f64]>,
        degree: usize,
    ) -> Result<Self> {
        Self::between(knots::enclosed(&domain, knots.as_ref())?, degree)
    }

    fn between(edges: Vec<f64>, degree: usize) -> Result<Self> {
        check_degree(degree)?;
        knots::check(&edges, 2, f64::lt)?;
        Ok(Self { edges, degree, table: LazyTable::default() })
    }

    /// The degree of the pieces.
    pub fn degree(&self) -> usize {
        self.degree
    }

    /// Each piece's coefficients of 1, x, x² and so on, for a function of this basis.
    pub fn plain_coefficients<'a>(
        &self,
        coefficients: impl IntoIterator<Item = &'a f64>,
    ) -> Vec<Vec<f64>> {
        let pieces = self.curve(coefficients).pieces();
        pieces[1..self.edges.len()].iter().map(Piece::in_plain_powers).collect()
    }

    fn table(&self) -> &Table {
        let order = self.degree + 1;
        self.table.get_or_init(|| {
            Table::new(self.edges.clone(), (order, order), Beyond::Polynomial, |span, out| {
                out.iter_mut().step_by(order + 1).for_each(|diagonal| *diagonal = 1.0);
                span * order
            })
        })
    }
}

impl Basis for PiecewisePolynomial {
    fn dimension(&self) -> usize {
        (self.edges.len() - 1) * (self.degree + 1)
    }

    fn domain(&self) -> Option<RangeInclusive<f64>> {
        Some(self.edges[0]..=self.edges[self.edges.len() - 1])
    }

    fn breaks(&self) -> Vec<f64> {
        self.edges[1..self.edges.len() - 1].to_vec()
    }

    evaluate_by_table!();
}

impl Piecewise for PiecewisePolynomial {
    fn curve<'a>(&self, coefficients: impl IntoIterator<Item = &'a f64>) -> Curve {
        let (coefficients, order) = (one_each(coefficients, self.dimension()), self.degree + 1);
        Curve::new(Table::new(self.edges.clone(), (order, 1), Beyond::Polynomial, |span, out| {
            out.copy_from_slice(&coefficients[span * order..][..order]);
            0
        }))
    }
}
