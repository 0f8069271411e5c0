//! One piecewise polynomial function.

use std::ops::RangeInclusive;

use knotwork_core::Side;
use rayon::prelude::*;

use crate::error::{Result, require};
use crate::memory::untouched_zeros;
use crate::powers::falling_factorial;
use crate::table::{Beyond, Table, evaluate, evaluate_one};
use crate::{inverse, knots};

/// Points in one parallel task. Fewer than two tasks' worth stay on the calling thread.
const POINTS_PER_TASK: usize = 1 << 14;

/// A piecewise polynomial function, such as a fitted spline. No method on one point allocates.
#[derive(Clone, Debug)]
pub struct Curve {
    table: Table,
}

/// One polynomial of a [`Curve`].
#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    /// Where the piece starts: −∞ for the one below the domain.
    pub from: f64,
    /// Where the next one starts: ∞ for the one above the domain.
    pub to: f64,
    /// The point that the polynomial is expanded about.
    pub origin: f64,
    /// The coefficients of 1, (x − origin), (x − origin)² and so on.
    pub coefficients: Vec<f64>,
}

impl Piece {
    /// The coefficients of 1, x, x² and so on. These lose digits if the piece is far from zero.
    pub fn in_plain_powers(&self) -> Vec<f64> {
        let mut plain = self.coefficients.clone();
        for done in 1..plain.len() {
            for power in (done..plain.len()).rev() {
                plain[power - 1] -= self.origin * plain[power];
            }
        }
        plain
    }
}

/// The coefficients if there are `count` of them, and otherwise that many NaN.
pub(crate) fn one_each<'a>(given: impl IntoIterator<Item = &'a f64>, count: usize) -> Vec<f64> {
    let given: Vec<f64> = given.into_iter().copied().collect();
    if given.len() == count { given } else { vec![f64::NAN; count] }
}

impl Curve {
    pub(crate) fn new(table: Table) -> Self {
        Self { table }
    }

    /// The interval between the outermost breaks.
    pub fn domain(&self) -> RangeInclusive<f64> {
        let (low, high) = self.table.ends();
        low..=high
    }

    /// Whether the curve repeats, with its domain as one period.
    pub fn is_periodic(&self) -> bool {
        self.table.is_periodic()
    }

    /// f(x).
    pub fn value(&self, x: f64) -> f64 {
        evaluate_one(&self.table, x)
    }

    /// f′(x).
    pub fn slope(&self, x: f64) -> f64 {
        self.derivative(x, 1, Side::Right)
    }

    /// A derivative of any order, from either side.
    pub fn derivative(&self, x: f64, order: usize, side: Side) -> f64 {
        let mut out = [0.0];
        self.table.local_derivatives(x, order, side, &mut out);
        out[0]
    }

    /// ∫f from `from` to `to`.
    pub fn integral(&self, from: f64, to: f64) -> f64 {
        let mut out = [0.0];
        self.table.integrals(from, to, &mut out);
        out[0]
    }

    /// A point where the curve has the value `y`, inside the domain if one is found there.
    ///
    /// For a monotone curve, `None` means that there is no such point. Otherwise a root can be
    /// missed where the curve crosses `y` and returns between two breaks.
    pub fn invert(&self, y: f64) -> Option<f64> {
        let function = |x, order| self.derivative(x, order, Side::Right);
        inverse::search(function, y, self.table.breaks())
    }

    /// The values at many points, computed in parallel.
    pub fn values(&self, points: &[f64]) -> Vec<f64> {
        let mut values = untouched_zeros(points.len());
        if points.len() < 2 * POINTS_PER_TASK {
            evaluate(&self.table, points, &mut values);
        } else {
            let tasks =
                points.par_chunks(POINTS_PER_TASK).zip(values.par_chunks_mut(POINTS_PER_TASK));
            tasks.for_each(|(points, values)| evaluate(&self.table, points, values));
        }
        values
    }

    /// The polynomials from left to right, with the two outside the domain unless it is a period.
    pub fn pieces(&self) -> Vec<Piece> {
        let edges = [&[f64::NEG_INFINITY], self.table.breaks(), &[f64::INFINITY]].concat();
        let piece = |(index, ends): (usize, &[f64])| {
            let origin = if index == 0 { ends[1] } else { ends[0] };
            let terms = (0..self.table.order()).map(|power| self.term(index, origin, power));
            Piece { from: ends[0], to: ends[1], origin, coefficients: terms.collect() }
        };
        let exists = |piece: &Piece| !self.is_periodic() || (piece.to - piece.from).is_finite();
        edges.windows(2).enumerate().map(piece).filter(exists).collect()
    }

    /// The coefficient of (x − origin) to a power, in one piece's polynomial.
    fn term(&self, piece: usize, origin: f64, power: usize) -> f64 {
        let mut out = [0.0];
        self.table.piece_derivatives(piece, origin, power, &mut out);
        out[0] / falling_factorial(power, power)
    }

    /// The curve times a number.
    #[must_use]
    pub fn scaled(&self, factor: f64) -> Self {
        let mut scaled = self.clone();
        scaled.table.scale(factor);
        scaled
    }

    /// The sum of two curves, whatever their knots. A periodic one needs another of its period.
    pub fn plus(&self, other: &Self) -> Result<Self> {
        let period = |curve: &Self| curve.is_periodic().then(|| curve.domain());
        require(period(self) == period(other), || {
            "a periodic curve can only be added to one with the same domain as its period".into()
        })?;
        let breaks = knots::distinct([self.table.breaks(), other.table.breaks()].concat());
        let order = self.table.order().max(other.table.order());
        let expand = |origin: f64, side: Side, unit: f64, out: &mut [f64]| {
            for curve in [self, other] {
                let is_passed =
                    |&edge: &f64| edge < origin || (edge == origin && side == Side::Right);
                let piece = curve.table.breaks().partition_point(is_passed);
                for (power, sum) in out.iter_mut().enumerate() {
                    *sum += curve.term(piece, origin, power) * unit.powi(power as i32);
                }
            }
        };
        let beyond = if self.is_periodic() { Beyond::Periodic } else { Beyond::Polynomial };
        let mut table = Table::new(breaks.clone(), (order, 1), beyond, |span, out| {
            expand(breaks[span], Side::Right, breaks[span + 1] - breaks[span], out);
            0
        });
        let (low, high) = table.ends();
        for (end, side) in [(low, Side::Left), (high, Side::Right)] {
            let mut terms = vec![0.0; order];
            expand(end, side, 1.0, &mut terms);
            table.set_outer(side, &terms);
        }
        Ok(Self { table })
    }
}
