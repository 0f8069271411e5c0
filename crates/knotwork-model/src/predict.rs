//! Linear predictors for new rows.

use std::ops::Range;

use knotwork_core::{Family, ResponseKind, Table, Wanted};
use knotwork_kernel::{TILE_ROWS, Tile};
use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::frame::Variable;
use crate::inputs::{Inputs, Reader};
use crate::placement::Placement;
use crate::variance::Variance;
use crate::{Model, ModelError};

/// Rows are shared among threads in runs of this many.
const RUN: usize = 1 << 14;

/// Predictions on the scale of the linear predictor. Rows with a missing input hold NaN.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Prediction {
    /// Each row's linear predictors: one, except in a multinomial model.
    pub predictors: Vec<f64>,
    /// If asked for, each row's variance. With several linear predictors, the lower triangle of
    /// their covariance, row by row.
    pub variances: Vec<f64>,
    /// The number of rows with an input beyond its training range.
    pub rows_outside: usize,
    /// The number of rows with a new level of a random effect, which take the population's value.
    pub rows_with_new_levels: usize,
}

impl Prediction {
    /// The mean of each row; for classes, each row's probability of every class in turn.
    pub fn into_means(mut self, family: &dyn Family) -> Vec<f64> {
        let m = family.predictors();
        if family.response_kind() == ResponseKind::Class {
            let mut means = vec![f64::NAN; self.predictors.len() / m * (m + 1)];
            let rows = self.predictors.chunks_exact(m).zip(means.chunks_exact_mut(m + 1));
            rows.filter(|(eta, _)| !eta[0].is_nan()).for_each(|(eta, out)| family.means(eta, out));
            return means;
        }
        let convert = |run: &mut [f64]| {
            run.iter_mut()
                .filter(|eta| !eta.is_nan())
                .for_each(|eta| *eta = family.link().mean(*eta));
        };
        match self.predictors.len() {
            _ if family.is_least_squares() => {}
            0..=RUN => convert(&mut self.predictors),
            _ => self.predictors.par_chunks_mut(RUN).for_each(convert),
        }
        self.predictors
    }
}

/// Some or all of a model's terms, made ready to be evaluated on any number of tables.
pub struct Predictor<'m> {
    model: &'m Model,
    placement: Placement<'m>,
    /// A column per linear predictor.
    local: DMatrix<f64>,
    pub(crate) reader: Reader<'m>,
    variance: Option<Variance<'m>>,
}

impl<'m> Predictor<'m> {
    /// The sum of the terms for whose index `included` is true, with or without the offset. It
    /// needs only the columns that they read.
    pub fn new(model: &'m Model, included: impl Fn(usize) -> bool, with_offset: bool) -> Self {
        let (design, frame) = (&model.record().design, &model.record().frame);
        let reader = Reader::new(frame, design, &included, with_offset);
        let placement = Placement::new(design, included);
        let local = placement.local_coefficients(model.coefficients(), model.family().predictors());
        Self { model, placement, local, reader, variance: None }
    }

    /// Makes [`predict`](Self::predict) give variances too.
    pub fn with_variances(self) -> Self {
        Self { variance: Some(Variance::new(self.model, &self.placement)), ..self }
    }

    /// The indices of the frame's variables that it reads.
    pub fn variables(&self) -> impl Iterator<Item = usize> {
        self.reader.variables()
    }

    /// The columns that it needs from a reader.
    pub fn wanted(&self) -> Vec<Wanted> {
        self.model.record().frame.wanted(self.variables())
    }

    /// Predicts each row of a table. A row's result does not depend on the other rows.
    pub fn predict(&self, table: &Table<'_>) -> Result<Prediction, ModelError> {
        let inputs = self.reader.inputs(table)?;
        let (rows, m) = (table.rows(), self.local.ncols());
        let pairs = if self.variance.is_some() { m * (m + 1) / 2 } else { 0 };
        let (mut predictors, mut variances) = (vec![0.0; rows * m], vec![0.0; rows * pairs]);

        let variance_runs = variances
            .chunks_mut(RUN * pairs.max(1))
            .chain(std::iter::repeat_with(Default::default));
        let runs: Vec<_> = predictors.chunks_mut(RUN * m).zip(variance_runs).enumerate().collect();
        let predict_run = |(run, (predictors, variances)): (usize, (&mut [f64], &mut [f64]))| {
            self.predict_run(&inputs, run * RUN, predictors, variances);
        };
        if runs.len() > 1 {
            runs.into_par_iter().for_each(predict_run);
        } else {
            runs.into_iter().for_each(predict_run);
        }
        for row in (0..inputs.missing.len()).filter(|&row| inputs.missing[row]) {
            predictors[row * m..][..m].fill(f64::NAN);
            variances[row * pairs..][..pairs].fill(f64::NAN);
        }
        let Inputs { rows_outside, rows_with_new_levels, .. } = inputs;
        Ok(Prediction { predictors, variances, rows_outside, rows_with_new_levels })
    }

    fn predict_run(
        &self,
        inputs: &Inputs<'_>,
        first: usize,
        predictors: &mut [f64],
        variances: &mut [f64],
    ) {
        let m = self.local.ncols();
        let (mut tile, mut sums) = (Tile::new(&self.placement.layout), [0.0; TILE_ROWS]);
        let mut variances = variances.chunks_mut(TILE_ROWS * m * (m + 1) / 2);
        for (index, predictors) in predictors.chunks_mut(TILE_ROWS * m).enumerate() {
            let start = first + index * TILE_ROWS;
            let rows: Range<usize> = start..start + predictors.len() / m;
            tile.fill(rows.len(), |input| &inputs.values[input][rows.clone()]);
            for (which, local) in self.local.column_iter().enumerate() {
                let sums = &mut sums[..rows.len()];
                sums.fill(0.0);
                tile.add_product(local.as_slice(), sums);
                for &offset in self.reader.offsets {
                    sums.iter_mut()
                        .zip(&inputs.values[offset][rows.clone()])
                        .for_each(|(s, o)| *s += o);
                }
                predictors.chunks_exact_mut(m).zip(&*sums).for_each(|(row, sum)| row[which] = *sum);
            }
            if let Some((variance, out)) = self.variance.as_ref().zip(variances.next()) {
                variance.evaluate(&self.placement, &mut tile, out);
            }
        }
    }

    /// The design matrix: a column per coefficient of one linear predictor, zero for the terms that
    /// are not included, and a row of NaN where an input is missing.
    pub fn design_matrix(&self, table: &Table<'_>) -> Result<DMatrix<f64>, ModelError> {
        self.reader.design_matrix(&self.placement, table)
    }

    /// Gets ready to predict single rows.
    pub fn one_at_a_time(&self) -> RowPredictor<'_> {
        let mut positions = vec![0; self.reader.uses.len()];
        self.variables().enumerate().for_each(|(position, index)| positions[index] = position);
        let inputs = self.variables().count();
        RowPredictor { predictor: self, tile: Tile::new(&self.placement.layout), positions, inputs }
    }

    /// Evaluates, checks and encodes the frame's variables, or stand-ins with the same domains.
    #[doc(hidden)]
    pub fn encode<'t>(
        &self,
        variables: &[Variable],
        table: &'t Table<'_>,
    ) -> Result<Inputs<'t>, ModelError> {
        self.reader.encode(variables, table)
    }
}

/// Predicts one row at a time, and allocates nothing after the first.
pub struct RowPredictor<'p> {
    predictor: &'p Predictor<'p>,
    tile: Tile<'p>,
    /// Where each of the frame's variables stands in a row.
    positions: Vec<usize>,
    inputs: usize,
}

impl RowPredictor<'_> {
    /// The first linear predictor of a row, or NaN if the row has the wrong length.
    ///
    /// The row holds the value of each of [`Predictor::variables`], expressions already applied;
    /// for a factor, the index of its level. Nothing is checked against the training range.
    pub fn predict(&mut self, row: &[f64]) -> f64 {
        if row.len() != self.inputs || row.iter().any(|value| value.is_nan()) {
            return f64::NAN;
        }
        let Self { predictor, tile, positions, .. } = self;
        tile.fill(1, |input| std::slice::from_ref(&row[positions[input]]));
        let mut sum = [0.0];
        tile.add_product(predictor.local.column(0).as_slice(), &mut sum);
        predictor.reader.offsets.iter().fold(sum[0], |sum, &offset| sum + row[positions[offset]])
    }
}
