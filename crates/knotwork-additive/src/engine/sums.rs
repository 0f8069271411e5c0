//! The main pass: the deviance and its derivatives, summed in local columns.

use std::sync::Arc;

use knotwork_core::{BlockMatrix, Curvature, Derivatives, Family, Observations, SecondOrder};
use knotwork_family::Gaussian;
use knotwork_kernel::{ColumnSums, PairSums, QuadraticForm, TILE_ROWS, Tile};
use knotwork_model::anatomy::{Design, Placement, Rows};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::sweep::{Cost, Strip, sweep};
use super::{Merge, Setting};

/// How XᵀWX is gathered.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Form {
    /// As sums of products, in local columns.
    Squares,
    /// As a triangular root, in the coefficients' own columns.
    Root,
    /// As squares, for the least squares fit to this constant in place of the response.
    Projection(f64),
}

/// Asks for [`LocalSums`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Summation {
    pub design: Arc<Design>,
    /// A column per linear predictor.
    pub local_coefficients: DMatrix<f64>,
    pub parameters: Vec<f64>,
    pub saturated_at: Option<f64>,
    pub curvature: Curvature,
    /// A symmetric matrix in local columns for each pair of linear predictors, or none.
    pub probes: Vec<BlockMatrix>,
    pub form: Form,
    pub thinning: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LocalSums {
    pub rows: usize,
    pub weight: f64,
    pub deviance: SecondOrder,
    pub saturated: SecondOrder,
    /// Xᵀv for the scores, then their slopes in each parameter, then with a probe the tilts.
    pub columns: Vec<ColumnSums>,
    /// One per pair of linear predictors, unless the form is a root.
    pub grams: Vec<PairSums>,
    /// Rows whose QR factorization has the root as its triangle.
    pub root: DMatrix<f64>,
    pub parameter_tilts: Vec<f64>,
}

/// Writes the linear predictors of a filled tile, one after the other.
pub(super) fn linear_predictors(
    tile: &Tile<'_>,
    strip: &Strip<'_>,
    local_coefficients: &DMatrix<f64>,
    offsets: &[usize],
    out: &mut Vec<f64>,
) {
    out.clear();
    out.resize(tile.rows() * local_coefficients.ncols(), 0.0);
    for (out, coefficients) in
        out.chunks_exact_mut(tile.rows()).zip(local_coefficients.column_iter())
    {
        tile.add_product(coefficients.as_slice(), out);
        for &offset in offsets {
            out.iter_mut().zip(strip.input(offset)).for_each(|(out, offset)| *out += offset);
        }
    }
}

impl Summation {
    pub fn run(&self, setting: &Setting, rows: &[Rows<'_>]) -> Box<LocalSums> {
        let placement = Placement::for_fitting(&self.design, &setting.frame);
        let layout = &placement.layout;
        let forms: Vec<QuadraticForm<'_>> = self
            .probes
            .iter()
            .map(|probe| QuadraticForm::new(layout, |i, j| probe.get(i, j).unwrap_or(0.0)))
            .collect();
        let (m, p) = (self.local_coefficients.ncols(), placement.sizes().1);
        let (pairs, width) = (m * (m + 1) / 2, layout.row_width());
        let cost = match self.form {
            Form::Root => Cost { per_row: 50 + p * p, storage: p.pow(3) / 64 },
            _ => Cost {
                per_row: 40 + width * (10 + (pairs + forms.len()) * width / 2),
                storage: pairs * layout.pair_storage(),
            },
        };
        sweep(rows, self.thinning, cost, |strips| {
            Box::new(self.sum(setting, &placement, &forms, strips))
        })
    }

    fn sum(
        &self,
        setting: &Setting,
        placement: &Placement<'_>,
        forms: &[QuadraticForm<'_>],
        strips: &[Strip<'_>],
    ) -> LocalSums {
        let (least_squares, mut constant) = (Gaussian::identity(), Vec::new());
        let family: &dyn Family = match self.form {
            Form::Projection(level) => {
                constant = vec![level; TILE_ROWS];
                &least_squares
            }
            _ => &*setting.family,
        };
        let mut sums = self.zeros(placement);
        let (mut tile, mut derivatives) = (Tile::new(&placement.layout), Derivatives::default());
        let (mut predictors, mut leverages) = (Vec::new(), Vec::new());
        for strip in strips {
            strip.fill(&mut tile);
            let rows = tile.rows();
            linear_predictors(
                &tile,
                strip,
                &self.local_coefficients,
                &setting.frame.offsets,
                &mut predictors,
            );
            leverages.resize(rows * forms.len(), 0.0);
            forms
                .iter()
                .zip(leverages.chunks_exact_mut(rows))
                .for_each(|(form, out)| form.evaluate(&mut tile, out));

            let observations = Observations {
                response: constant.get(..rows).unwrap_or_else(|| strip.response()),
                weights: strip.weights(),
                predictors: &predictors,
                parameters: &self.parameters,
            };
            let leverages = Some(&leverages[..]).filter(|leverages| !leverages.is_empty());
            family.derivatives(observations, self.curvature, leverages, &mut derivatives);
            if let Some(scale) = self.saturated_at {
                sums.saturated.add(&family.saturated(observations, scale));
            }
            sums.add(&mut tile, &derivatives);
            if self.form == Form::Root {
                sums.add_to_root(placement, &tile, &derivatives.weights);
            }
        }
        sums
    }

    fn zeros(&self, placement: &Placement<'_>) -> LocalSums {
        let (m, t) = (self.local_coefficients.ncols(), self.parameters.len());
        let vectors = m * (1 + t + usize::from(!self.probes.is_empty()));
        let (grams, root) =
            if self.form == Form::Root { (0, placement.sizes().1) } else { (m * (m + 1) / 2, 0) };
        LocalSums {
            rows: 0,
            weight: 0.0,
            deviance: SecondOrder::zeros(t),
            saturated: SecondOrder::zeros(1 + t),
            columns: (0..vectors).map(|_| ColumnSums::zeros(&placement.layout)).collect(),
            grams: (0..grams).map(|_| PairSums::zeros(&placement.layout)).collect(),
            root: DMatrix::zeros(0, root),
            parameter_tilts: vec![0.0; t],
        }
    }
}

impl LocalSums {
    fn add(&mut self, tile: &mut Tile<'_>, derivatives: &Derivatives) {
        let Derivatives { deviance, scores, weights, score_slopes, tilts, parameter_tilts } =
            derivatives;
        let rows = tile.rows();
        self.rows += rows;
        // Only its size matters, so a few rows stand for the tile.
        self.weight +=
            weights[..rows.min(4)].iter().sum::<f64>() * rows as f64 / rows.min(4) as f64;
        self.deviance.add(deviance);
        let vectors =
            [scores, score_slopes, tilts].into_iter().flat_map(|values| values.chunks_exact(rows));
        self.columns.iter_mut().zip(vectors).for_each(|(sums, values)| sums.add(tile, values));
        self.grams
            .iter_mut()
            .zip(weights.chunks_exact(rows))
            .for_each(|(sums, weights)| sums.add(tile, weights));
        self.parameter_tilts.iter_mut().zip(parameter_tilts).for_each(|(sum, tilt)| *sum += tilt);
    }

    fn add_to_root(&mut self, placement: &Placement<'_>, tile: &Tile<'_>, weights: &[f64]) {
        let mut columns = placement.reduce(&tile.to_columns());
        columns
            .column_iter_mut()
            .zip(weights)
            .for_each(|(mut column, weight)| column *= weight.sqrt());
        self.stack(&columns.transpose());
    }

    /// Adds rows under the root, and folds them in once they are many.
    fn stack(&mut self, rows: &DMatrix<f64>) {
        let before = self.root.nrows();
        self.root.resize_vertically_mut(before + rows.nrows(), 0.0);
        self.root.rows_range_mut(before..).copy_from(rows);
        if self.root.nrows() > 3 * self.root.ncols() {
            self.root = knotwork_dense::qr_triangle(std::mem::take(&mut self.root));
        }
    }
}

impl Merge for Box<LocalSums> {
    fn merge(&mut self, other: Self) {
        self.rows += other.rows;
        self.weight += other.weight;
        self.deviance.add(&other.deviance);
        self.saturated.add(&other.saturated);
        self.columns.iter_mut().zip(&other.columns).for_each(|(own, other)| own.merge(other));
        self.grams.iter_mut().zip(&other.grams).for_each(|(own, other)| own.merge(other));
        if other.root.ncols() == self.root.ncols() {
            self.stack(&other.root);
        }
        self.parameter_tilts.merge(other.parameter_tilts);
    }
}
