//! The pass over a design matrix that is held in full.

use knotwork_core::{
    Derivatives, Family, Gram, Observations, ParameterSums, Pass, Request, ResponseKind,
    ResponseMoments, Sums,
};
use nalgebra::{DMatrix, DVector};

use super::{Criterion, FitError, Problem, Solution};
use crate::{SolveError, checks, least_squares};

/// Maximum likelihood on a design matrix, for any family and link.
///
/// For weights, offsets or penalties, give [`fit`](super::fit) a [`DesignPass`].
pub fn maximum_likelihood(
    design: &DMatrix<f64>,
    response: &[f64],
    family: &dyn Family,
) -> Result<Solution, FitError<SolveError>> {
    let pass = DesignPass::new(design, response, family).map_err(FitError::Pass)?;
    super::fit(&pass, &pass.problem().map_err(FitError::Pass)?)
}

/// A [`Pass`] over a design matrix. With m linear predictors there are m coefficients per column:
/// all of the first predictor's, then all of the next one's.
#[derive(Clone, Debug)]
pub struct DesignPass<'a> {
    design: &'a DMatrix<f64>,
    response: &'a [f64],
    family: &'a dyn Family,
    weights: Vec<f64>,
    offsets: Vec<f64>,
}

impl<'a> DesignPass<'a> {
    /// A pass with unit weights and no offset.
    pub fn new(
        design: &'a DMatrix<f64>,
        response: &'a [f64],
        family: &'a dyn Family,
    ) -> Result<Self, SolveError> {
        let rows = design.nrows();
        checks::count("responses", response.len(), rows)?;
        checks::finite("response", response)?;
        checks::finite_matrix("design", design)?;
        family
            .check(response)
            .map_err(|(row, problem)| SolveError::Observation { row, problem })?;
        Ok(Self { design, response, family, weights: vec![1.0; rows], offsets: vec![0.0; rows] })
    }

    /// Sets positive prior weights.
    pub fn weights(self, weights: &[f64]) -> Result<Self, SolveError> {
        checks::Weights::new(Some(weights), self.design.nrows())?;
        if let Some(row) = weights.iter().position(|&weight| weight == 0.0) {
            return Err(SolveError::Observation { row, problem: "has weight zero; leave it out" });
        }
        Ok(Self { weights: weights.to_vec(), ..self })
    }

    /// Sets an offset, which is added to each linear predictor.
    pub fn offsets(self, offsets: &[f64]) -> Result<Self, SolveError> {
        checks::count("offsets", offsets.len(), self.design.nrows())?;
        checks::finite("offsets", offsets)?;
        Ok(Self { offsets: offsets.to_vec(), ..self })
    }

    /// The problem with no penalties, started from the best constant.
    pub fn problem(&self) -> Result<Problem<'a>, SolveError> {
        let total: f64 = self.weights.iter().sum();
        let average = |f: &dyn Fn(f64) -> f64| {
            self.response.iter().zip(&self.weights).map(|(&y, w)| w * f(y)).sum::<f64>() / total
        };
        let mean = average(&|y| y);
        let classes = match self.family.response_kind() {
            ResponseKind::Class => self.family.predictors() + 1,
            _ => 0,
        };
        let start = self.family.start(&ResponseMoments {
            mean,
            variance: average(&|y| (y - mean).powi(2)),
            shares: (0..classes).map(|class| average(&|y| f64::from(y == class as f64))).collect(),
        });
        let mut coefficients = Vec::new();
        for level in start.predictors {
            let target: Vec<f64> = self.offsets.iter().map(|offset| level - offset).collect();
            coefficients.extend(least_squares(self.design, &target)?.coefficients().iter());
        }
        Ok(Problem {
            family: self.family,
            penalties: &[],
            smoothness: &[],
            criterion: Criterion::Ml,
            inequalities: None,
            coefficients: DVector::from_vec(coefficients),
            smoothing_parameters: Vec::new(),
            parameters: start.parameters,
            scale: start.scale,
            thinning: 1,
        })
    }

    /// The pairs of linear predictors, in the order of a family's weights.
    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.family.predictors()).flat_map(|a| (0..=a).map(move |b| (a, b)))
    }

    fn leverages(&self, probe: &DMatrix<f64>) -> Vec<f64> {
        let p = self.design.ncols();
        let of_pair = |(a, b): (usize, usize)| {
            let block = probe.view((a * p, b * p), (p, p)).into_owned();
            Vec::from(
                knotwork_dense::product(self.design, &block)
                    .component_mul(self.design)
                    .column_sum()
                    .data,
            )
        };
        self.pairs().flat_map(of_pair).collect()
    }

    /// The design with each row multiplied by a factor.
    fn scaled(&self, factor: impl Fn(usize) -> f64) -> DMatrix<f64> {
        self.design.map_with_location(|row, _, value| factor(row) * value)
    }

    /// Xᵀ times each run of a value per row, stacked; zeros if there are no values.
    fn transposed_times(&self, values: &[f64], runs: usize) -> DVector<f64> {
        let (rows, p) = self.design.shape();
        if values.len() < rows * runs {
            return DVector::zeros(p * runs);
        }
        let values = DMatrix::from_column_slice(rows, runs, &values[..rows * runs]);
        DVector::from_column_slice(knotwork_dense::cross_product(self.design, &values).as_slice())
    }
}

impl Pass for DesignPass<'_> {
    type Error = SolveError;

    fn sums(&self, request: &Request<'_>) -> Result<Sums, SolveError> {
        let ((rows, p), m) = (self.design.shape(), self.family.predictors());
        let t = request.parameters.len();
        let beta = request.coefficients.as_slice();
        checks::count("coefficients", beta.len(), m * p)?;
        let linear = knotwork_dense::product(self.design, &DMatrix::from_column_slice(p, m, beta));
        let predictors = linear.map_with_location(|row, _, eta| eta + self.offsets[row]);
        let observations = Observations {
            response: self.response,
            weights: &self.weights,
            predictors: predictors.as_slice(),
            parameters: request.parameters,
        };
        let leverages = request.probe.map(|probe| self.leverages(&probe.dense));
        let mut row_terms = Derivatives::default();
        self.family.derivatives(
            observations,
            request.curvature,
            leverages.as_deref(),
            &mut row_terms,
        );

        let mut gram = DMatrix::zeros(m * p, m * p);
        for (pair, (a, b)) in self.pairs().enumerate() {
            let weighted = self.scaled(|row| row_terms.weights[pair * rows + row]);
            let block = knotwork_dense::cross_product(&weighted, self.design);
            gram.view_mut((a * p, b * p), (p, p)).copy_from(&block);
        }
        gram.fill_upper_triangle_with_lower_triangle();
        let root = request
            .root
            .then(|| knotwork_dense::qr_triangle(self.scaled(|row| row_terms.weights[row].sqrt())));
        let score_slopes = self.transposed_times(&row_terms.score_slopes, m * t);
        Ok(Sums {
            rows,
            weight: row_terms.weights[..rows].iter().sum(),
            saturated: request.saturated_at.map(|scale| self.family.saturated(observations, scale)),
            score: self.transposed_times(&row_terms.scores, m),
            gram: Gram { matrix: gram.into(), root },
            tilt: self.transposed_times(&row_terms.tilts, m),
            parameters: ParameterSums {
                score_slopes: DMatrix::from_column_slice(m * p, t, score_slopes.as_slice()),
                tilts: DVector::from_vec(row_terms.parameter_tilts).resize_vertically(t, 0.0),
            },
            deviance: row_terms.deviance,
        })
    }

    fn offers_root(&self) -> bool {
        self.family.predictors() == 1
    }
}
