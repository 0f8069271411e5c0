//! B-splines.

use std::ops::RangeInclusive;

use knotwork_core::Basis;
use serde::{Deserialize, Serialize};

use crate::error::{BasisError, Result, at_most, require};
use crate::knots;
use crate::table::{Beyond, LazyTable, Table, evaluate_by_table};

/// Past this, a piece's coefficients in powers would lose half their digits.
const HIGHEST_DEGREE: usize = 20;

pub(crate) fn check_degree(degree: usize) -> Result<()> {
    at_most("degree", degree, HIGHEST_DEGREE)
}

/// The B-splines of a degree, at most 20, on a sequence of knots.
///
/// Each repeat of a knot removes one continuous derivative there. A knot belongs to the piece on
/// its right, and the end of the domain to the last piece. The end polynomials go on outside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved")]
pub struct BSplines {
    knots: Vec<f64>,
    degree: usize,
    #[serde(skip)]
    table: LazyTable,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    knots: Vec<f64>,
    degree: usize,
}

impl TryFrom<Saved> for BSplines {
    type Error = BasisError;

    fn try_from(saved: Saved) -> Result<Self> {
        Self::new(saved.knots, saved.degree)
    }
}

impl BSplines {
    /// From the whole sequence, as in SciPy: `degree` knots lie at or beyond each end of the domain.
    pub fn new(knots: impl Into<Vec<f64>>, degree: usize) -> Result<Self> {
        let knots = knots.into();
        check_degree(degree)?;
        knots::check(&knots, 2 * degree + 2, f64::le)?;
        if let Some(run) = knots.windows(degree + 2).find(|run| run[0] == run[degree + 1]) {
            let (knot, most) = (run[0], degree + 1);
            let reason = format!("the knot {knot} may appear at most {most} times at this degree");
            return Err(BasisError::Invalid(reason));
        }
        let has_width = knots[degree] < knots[knots.len() - degree - 1];
        require(has_width, || "the knots leave a domain of no width".into())?;
        Ok(Self { knots, degree, table: LazyTable::default() })
    }

    /// From a domain and the knots inside it. The ends are repeated, so that the first and last
    /// coefficients are the values there.
    pub fn clamped(domain: RangeInclusive<f64>, inner: &[f64], degree: usize) -> Result<Self> {
        check_degree(degree)?;
        let (below, above) = (vec![*domain.start(); degree], vec![*domain.end(); degree]);
        Self::new([below, knots::enclosed(&domain, inner)?, above].concat(), degree)
    }

    /// The whole sequence of knots.
    pub fn knots(&self) -> &[f64] {
        &self.knots
    }

    /// The degree of the pieces.
    pub fn degree(&self) -> usize {
        self.degree
    }

    /// For each span of the domain that has any width, its first B-spline.
    pub(crate) fn span_starts(&self) -> impl Iterator<Item = usize> {
        let knots = &self.knots[self.degree..=self.dimension()];
        (0..knots.len() - 1).filter(move |&first| knots[first] < knots[first + 1])
    }

    /// The B-splines from `first` on the span that they share, as `out[power][function]` in a
    /// coordinate from 0 to 1: the Cox-de Boor recurrence, applied to polynomials.
    pub(crate) fn span_polynomials(&self, first: usize, out: &mut [f64]) {
        #[inline(always)]
        fn recur(knots: &[f64], degree: usize, out: &mut [f64]) {
            let order = degree + 1;
            let (knots, out) = (&knots[..2 * order], &mut out[..order * order]);
            let (origin, length) = (knots[degree], knots[order] - knots[degree]);
            out.fill(0.0);
            out[0] = 1.0;
            for level in 1..order {
                for function in (0..level).rev() {
                    let (low, high) = (knots[order + function - level], knots[order + function]);
                    let (risen, rise) = ((origin - low) / (high - low), length / (high - low));
                    let falling = (high - origin) / (high - low);
                    for power in (0..level).rev() {
                        let here = power * order + function;
                        let term = out[here];
                        out[here + order + 1] += rise * term;
                        out[here + order] -= rise * term;
                        out[here + 1] += risen * term;
                        out[here] = falling * term;
                    }
                }
            }
        }
        match self.degree {
            3 => recur(&self.knots[first..], 3, out),
            degree => recur(&self.knots[first..], degree, out),
        }
    }

    /// Tabulates `width` combinations on each span. `combine` gets the span's first B-spline, their
    /// polynomials and the zeroed table, and returns the first combination.
    pub(crate) fn tabulate(
        &self,
        width: usize,
        beyond: Beyond,
        combine: impl Fn(usize, &[f64], &mut [f64]) -> usize,
    ) -> Table {
        let order = self.degree + 1;
        let starts: Vec<usize> = self.span_starts().collect();
        let breaks = starts.iter().map(|first| self.knots[first + self.degree]);
        let breaks = breaks.chain([self.knots[self.dimension()]]).collect();
        let mut polynomials = vec![0.0; order * order];
        Table::new(breaks, (order, width), beyond, |span, out| {
            self.span_polynomials(starts[span], &mut polynomials);
            combine(starts[span], &polynomials, out)
        })
    }

    pub(crate) fn tabulate_alone(&self, beyond: Beyond) -> Table {
        self.tabulate(self.degree + 1, beyond, |first, polynomials, out| {
            out.copy_from_slice(polynomials);
            first
        })
    }

    fn table(&self) -> &Table {
        self.table.get_or_init(|| self.tabulate_alone(Beyond::Polynomial))
    }
}

impl Basis for BSplines {
    fn dimension(&self) -> usize {
        self.knots.len() - self.degree - 1
    }

    fn domain(&self) -> Option<RangeInclusive<f64>> {
        Some(self.knots[self.degree]..=self.knots[self.dimension()])
    }

    fn breaks(&self) -> Vec<f64> {
        self.span_starts().skip(1).map(|first| self.knots[first + self.degree]).collect()
    }

    evaluate_by_table!();
}
