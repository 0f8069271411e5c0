//! Thin plate splines of several inputs.

use knotwork_core::{Basis, RowBlock, matrix_format};
use knotwork_dense::add_product;
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};
use serde::{Deserialize, Serialize};

use crate::error::{BasisError, Result, at_least, at_most, exactly, finite, require};
use crate::radial::{self, Radial};

/// Combinations of radial functions about some knots, followed by the polynomials of degree below
/// the penalty's order in the standardized inputs, the constant first.
///
/// [`smooths::thin_plate`](crate::smooths::thin_plate) makes one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts", into = "Parts")]
pub struct ThinPlate {
    parts: Parts,
    /// For each polynomial after the constant, an earlier one and the input that multiplies it.
    monomials: Vec<(usize, usize)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Parts {
    /// One list per input.
    pub knots: Vec<Vec<f64>>,
    pub order: usize,
    pub means: Vec<f64>,
    pub deviations: Vec<f64>,
    /// A row for each combination, and a column for each knot.
    #[serde(with = "matrix_format")]
    pub weights: DMatrix<f64>,
}

impl From<ThinPlate> for Parts {
    fn from(basis: ThinPlate) -> Self {
        basis.parts
    }
}

impl TryFrom<Parts> for ThinPlate {
    type Error = BasisError;

    fn try_from(parts: Parts) -> Result<Self> {
        let (inputs, order) = (parts.knots.len(), parts.order);
        at_least("inputs", inputs, 1)?;
        at_most("number of inputs of a thin plate spline", inputs, 8)?;
        at_most("order of a thin plate penalty", order, 8)?;
        require(2 * order > inputs, || {
            format!("a penalty on {inputs} input(s) needs an order of {} or more", inputs / 2 + 1)
        })?;
        at_least("points", parts.weights.ncols(), 1)?;
        for knots in &parts.knots {
            exactly("points in each input", knots.len(), parts.weights.ncols())?;
            finite("points", knots)?;
        }
        for (what, numbers) in [("means", &parts.means), ("deviations", &parts.deviations)] {
            exactly(what, numbers.len(), inputs)?;
            finite(what, numbers)?;
        }
        require(parts.deviations.iter().all(|&d| d > 0.0), || "every input must vary".into())?;
        finite("weights", parts.weights.as_slice())?;

        let (mut monomials, mut latest) = (Vec::<(usize, usize)>::new(), 0..1);
        for _ in 1..order {
            for earlier in latest.clone() {
                let first = if earlier == 0 { 0 } else { monomials[earlier - 1].1 };
                monomials.extend((first..inputs).map(|input| (earlier, input)));
            }
            latest = latest.end..monomials.len() + 1;
        }
        Ok(Self { parts, monomials })
    }
}

impl ThinPlate {
    /// The knots, as one list per input.
    pub fn knots(&self) -> &[Vec<f64>] {
        &self.parts.knots
    }

    /// The order of the derivatives in the penalty.
    pub fn order(&self) -> usize {
        self.parts.order
    }
}

impl Basis for ThinPlate {
    fn dimension(&self) -> usize {
        self.parts.weights.nrows() + 1 + self.monomials.len()
    }

    fn inputs(&self) -> usize {
        self.parts.knots.len()
    }

    fn values(&self, point: &[f64], out: &mut [f64]) {
        let mut block = RowBlock::default();
        self.fill(&point.chunks(1).collect::<Vec<_>>(), &mut block);
        out.copy_from_slice(block.values());
    }

    fn fill(&self, inputs: &[&[f64]], block: &mut RowBlock) {
        /// With 2,000 knots, a tile of radial values stays in the second-level cache.
        const TILE: usize = 32;
        let Parts { knots, order, means, deviations, weights } = &self.parts;
        let (rows, width) = (inputs.first().map_or(0, |input| input.len()), self.dimension());
        let (starts, values) = block.reshape(rows, width);
        starts.fill(0);
        values.fill(0.0);
        let (radial, (curved, count)) = (Radial::new(knots.len(), *order), weights.shape());
        let (mut tile, mut point) = (vec![0.0; count * TILE.min(rows)], vec![0.0; knots.len()]);
        for (first, values) in (0..).step_by(TILE).zip(values.chunks_mut(TILE * width)) {
            let pairs = values.chunks_mut(width).zip(tile.chunks_mut(count));
            for (row, (out, radials)) in (first..).zip(pairs) {
                point.iter_mut().zip(inputs).for_each(|(x, input)| *x = input[row]);
                if curved > 0 {
                    radial::evaluate(radial, knots, &point, radials);
                }
                out[curved] = 1.0;
                for (column, &(earlier, j)) in (curved + 1..).zip(&self.monomials) {
                    out[column] = out[curved + earlier] * (point[j] - means[j]) / deviations[j];
                }
            }
            let rows = values.len() / width;
            let mut out = DMatrixViewMut::from_slice(values, width, rows);
            let radials = DMatrixView::from_slice(&tile, count, rows);
            add_product(out.rows_mut(0, curved), weights.as_view(), radials);
        }
    }
}
