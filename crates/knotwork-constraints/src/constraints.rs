//! The builder that collects constraints.

use knotwork_core::{Basis, Side};
use nalgebra::{DMatrix, DVector};

use crate::condition::{Condition, RowMaker};
use crate::null_space::solve;
use crate::row::Row;
use crate::{Constrained, ConstraintError};

/// Linear constraints on the functions that a basis spans.
///
/// Mistakes, such as a point that is not finite, are reported by [`apply`](Self::apply).
#[derive(Clone, Debug)]
#[must_use = "constraints do nothing until they are applied"]
pub struct Constraints<B> {
    basis: B,
    conditions: Vec<Condition>,
}

impl<B: Basis> Constraints<B> {
    /// No constraints yet, on a basis that is borrowed or owned.
    pub fn on(basis: B) -> Self {
        Self { basis, conditions: Vec::new() }
    }

    fn with(mut self, condition: Condition) -> Self {
        self.conditions.push(condition);
        self
    }

    fn with_ends(self, name: &'static str, add: impl FnOnce(Self, f64, f64) -> Self) -> Self {
        match self.basis.domain() {
            Some(domain) => add(self, *domain.start(), *domain.end()),
            None => self.with(Condition::NoDomain(name)),
        }
    }

    /// f(x) = value.
    pub fn value(self, x: f64, value: f64) -> Self {
        self.derivative(x, 0, Side::Right, value)
    }

    /// f(point) = value, for a basis of any number of inputs.
    pub fn value_at(self, point: &[f64], value: f64) -> Self {
        self.with(Condition::Point { point: point.to_vec(), value })
    }

    /// f′(x) = value.
    pub fn slope(self, x: f64, value: f64) -> Self {
        self.derivative(x, 1, Side::Right, value)
    }

    /// f″(x) = value.
    pub fn curvature(self, x: f64, value: f64) -> Self {
        self.derivative(x, 2, Side::Right, value)
    }

    /// Fixes a derivative of any order, from either side.
    pub fn derivative(self, x: f64, order: usize, side: Side, value: f64) -> Self {
        self.with(Condition::Derivative { x, order, side, value })
    }

    /// ∫f = value.
    pub fn integral(self, from: f64, to: f64, value: f64) -> Self {
        self.with(Condition::Integral { from, to, value })
    }

    /// The derivatives up to `order` are continuous at every break. Order 0 allows kinks.
    pub fn continuous(self, order: usize) -> Self {
        self.basis.breaks().into_iter().fold(self, |all, x| all.continuous_at(x, order))
    }

    /// The derivatives up to `order` are continuous at `x`.
    pub fn continuous_at(self, x: f64, order: usize) -> Self {
        self.with(Condition::Continuous { x, order })
    }

    /// No curvature at either end of the domain.
    pub fn natural(self) -> Self {
        self.with_ends("natural()", |all, from, to| {
            all.curvature(from, 0.0).derivative(to, 2, Side::Left, 0.0)
        })
    }

    /// Given slopes at the two ends of the domain.
    pub fn clamped(self, first_slope: f64, last_slope: f64) -> Self {
        self.with_ends("clamped()", |all, from, to| {
            all.slope(from, first_slope).derivative(to, 1, Side::Left, last_slope)
        })
    }

    /// The derivatives up to `order` are the same at both ends of the domain.
    pub fn periodic(self, order: usize) -> Self {
        self.with_ends("periodic()", |all, from, to| {
            all.with(Condition::Periodic { from, to, order })
        })
    }

    /// The function sums to zero over some points, given as one slice per input.
    pub fn sum_to_zero(self, inputs: &[&[f64]]) -> Self {
        self.with(Condition::SumToZero { inputs: inputs.iter().map(|x| x.to_vec()).collect() })
    }

    /// Σ entryⱼ βⱼ = value, with one entry per function.
    pub fn row(self, entries: &[f64], value: f64) -> Self {
        self.with(Condition::Raw { entries: entries.to_vec(), value })
    }

    /// The rows C and right-hand sides d of Cβ = d, in the order that they were asked for.
    ///
    /// A constraint that every function meets is a row of zeros, and an invalid one a row of NaN.
    pub fn matrix(&self) -> (DMatrix<f64>, DVector<f64>) {
        let (maker, columns) = (RowMaker::new(&self.basis), self.basis.dimension());
        let invalid = |_| vec![Row::new((0..columns).map(|column| (column, f64::NAN)), f64::NAN)];
        let groups = self.conditions.iter().map(|condition| maker.rows(condition));
        let rows: Vec<Row> = groups.flat_map(|rows| rows.unwrap_or_else(invalid)).collect();
        let mut matrix = DMatrix::zeros(rows.len(), columns);
        for (index, row) in rows.iter().enumerate() {
            row.entries.iter().for_each(|&(column, entry)| matrix[(index, column)] = entry);
        }
        (matrix, DVector::from_iterator(rows.len(), rows.iter().map(|row| row.right)))
    }

    /// The basis of the functions that meet the constraints.
    ///
    /// Local constraints, such as continuity, on n functions take O(n log n) time and memory.
    pub fn apply(self) -> Result<Constrained<B>, ConstraintError> {
        const WIDEST_LEAF: usize = 24;
        let maker = RowMaker::new(&self.basis);
        let rows_of = |condition: &Condition| {
            let invalid =
                |problem| ConstraintError::Invalid { name: condition.to_string(), problem };
            maker.rows(condition).map_err(invalid)
        };
        let groups = self.conditions.iter().map(rows_of).collect::<Result<Vec<_>, _>>()?;
        let name = |index: usize| self.conditions[index].to_string();
        let solutions = solve(&groups, self.basis.dimension(), WIDEST_LEAF, name)?;
        Ok(Constrained::new(self.basis, &groups.concat(), solutions))
    }
}
