//! A term's values or derivatives as linear functions of the coefficients.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use knotwork_core::{Basis, RowBlock, Side};
use knotwork_model::Model;
use knotwork_model::anatomy::{Map, Margin, Part, Term};

/// A constant plus a weighted sum of one linear predictor's coefficients, which may repeat.
#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    pub weights: Vec<(usize, f64)>,
    pub constant: f64,
}

/// The points at which to differentiate a term.
pub(crate) struct Points<'a> {
    /// Each of the frame's variables, encoded.
    pub values: &'a [Cow<'a, [f64]>],
    /// The order of the derivative, which may be 0.
    pub order: usize,
    /// Each variable's Taylor coefficients of orders 1 to `order`. It has none if it stays fixed.
    pub series: &'a [Vec<Vec<f64>>],
}

/// Some local columns that are a summand of the Taylor coefficient of an order.
type Piece = (usize, RowBlock);

impl Points<'_> {
    /// Adds a multiple of a term to `out`, which has an entry for each of `rows`.
    pub fn add(
        &self,
        model: &Model,
        (term, sign): (&Term, f64),
        rows: Range<usize>,
        out: &mut [Row],
    ) {
        let multiple = sign * (1..=self.order).product::<usize>() as f64;
        for part in &term.parts {
            let mut constant = RowBlock::default();
            let (starts, values) = constant.reshape(rows.len(), 1);
            starts.fill(0);
            values.fill(multiple);
            // Leibniz's rule: the series of a product is the product of the series.
            let (mut pieces, mut offsets) = (vec![(0, constant)], vec![0]);
            for margin in &model.record().design.blocks[part.block].margins {
                let (basis, own) = (margin.basis.get(), self.pieces(model, margin, rows.clone()));
                let pairs =
                    pieces.iter().flat_map(|left| own.iter().map(move |right| (left, right)));
                let multiply = |((i, left), (j, right)): (&Piece, &Piece)| {
                    let mut product = RowBlock::default();
                    product.set_product(left, right, basis.dimension());
                    (i + j, product)
                };
                pieces = pairs.filter(|(a, b)| a.0 + b.0 <= self.order).map(multiply).collect();
                offsets = RowBlock::product_offsets(&offsets, &basis.offsets(), basis.dimension());
            }
            for (_, block) in pieces.iter().filter(|(order, _)| *order == self.order) {
                add_part(part, block, &offsets, out);
            }
        }
    }

    fn series(&self, variable: usize) -> Option<&[Vec<f64>]> {
        self.series.get(variable).map(Vec::as_slice).filter(|series| !series.is_empty())
    }

    /// The series of h(g(x)) is Σ h⁽ⁱ⁾/i! · (g − g₀)ⁱ.
    fn pieces(&self, model: &Model, margin: &Margin, rows: Range<usize>) -> Vec<Piece> {
        let basis = margin.basis.get();
        let inputs: Vec<_> = margin.inputs.iter().map(|&i| &self.values[i][rows.clone()]).collect();
        let mut values = RowBlock::default();
        basis.fill(&inputs, &mut values);
        let mut pieces = vec![(0, values)];
        let moving = |(axis, &input): (usize, &usize)| Some((axis, input, self.series(input)?));
        let Some((axis, input, series)) = margin.inputs.iter().enumerate().find_map(moving) else {
            return pieces;
        };
        let range = model.record().frame.variables[input].range().unwrap_or_default();
        let width = basis.offsets().len();
        for (power, order) in (1..=self.order).flat_map(|j| (1..=j).map(move |i| (i, j))) {
            let factorial = (1..=power).product::<usize>() as f64;
            let mut block = RowBlock::default();
            let (starts, values) = block.reshape(rows.len(), width);
            for (row, out) in values.chunks_exact_mut(width.max(1)).enumerate() {
                let x = inputs[axis][row];
                let weight = power_coefficient(series, rows.start + row, power, order) / factorial;
                // At the last training value, the slope that the data show is the one from below.
                let side = if x == range.1 { Side::Left } else { Side::Right };
                starts[row] = 0;
                if weight == 0.0 || !x.is_finite() {
                    out.fill(0.0);
                } else if inputs.len() == 1 {
                    starts[row] = basis.local_derivatives(x, power, side, out) as u32;
                } else {
                    let point = inputs.iter().map(|input| input[row]).collect();
                    Section { basis, point, axis, range }.derivatives(x, power, side, out);
                }
                out.iter_mut().for_each(|value| *value *= weight);
            }
            pieces.push((order, block));
        }
        pieces
    }
}

/// The coefficient of an order in a power of a series that has no constant.
fn power_coefficient(series: &[Vec<f64>], row: usize, power: usize, order: usize) -> f64 {
    let split = |first: usize| {
        series[first - 1][row] * power_coefficient(series, row, power - 1, order - first)
    };
    if power == 1 { series[order - 1][row] } else { (1..=order + 1 - power).map(split).sum() }
}

/// Takes a block's local columns through a part's small matrix.
fn add_part(part: &Part, block: &RowBlock, offsets: &[usize], out: &mut [Row]) {
    let columns = part.map.columns();
    for ((start, values), row) in block.iter().zip(out) {
        let own = |(offset, &value): (&usize, &f64)| {
            let column = (start + offset).checked_sub(part.first_column)?;
            (column < columns && value != 0.0).then_some((column, value))
        };
        let local = || offsets.iter().zip(values).filter_map(own);
        let shifts = local().filter_map(|(column, value)| Some(value * part.shift.get(column)?));
        row.constant += shifts.sum::<f64>();
        let first = part.first_coefficient;
        match &part.map {
            Map::Identity(_) => row.weights.extend(local().map(|(i, value)| (first + i, value))),
            Map::Columns(kept) => row.weights.extend(local().filter_map(|(column, value)| {
                Some((first + kept.iter().position(|&other| other == column)?, value))
            })),
            Map::Matrix(matrix) => {
                let before = row.weights.len();
                row.weights.extend(part.coefficients().map(|index| (index, 0.0)));
                for (column, value) in local() {
                    let sums = row.weights[before..].iter_mut().zip(matrix.row(column));
                    sums.for_each(|((_, sum), entry)| *sum += value * entry);
                }
            }
        }
    }
}

/// A basis of several inputs along a line parallel to one axis.
struct Section<'a> {
    basis: &'a dyn Basis,
    point: Vec<f64>,
    axis: usize,
    range: (f64, f64),
}

impl Basis for Section<'_> {
    fn dimension(&self) -> usize {
        self.basis.dimension()
    }

    fn values(&self, position: &[f64], out: &mut [f64]) {
        let mut point = self.point.clone();
        point[self.axis] = position[0];
        self.basis.values(&point, out);
    }

    /// The domain sets the reach of the interpolant, which must be short beside a radial function's knot.
    fn domain(&self) -> Option<RangeInclusive<f64>> {
        let (x, reach) = (self.point[self.axis], (self.range.1 - self.range.0) / 100.0);
        Some(x - reach..=x + reach)
    }
}
