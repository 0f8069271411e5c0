//! The solver's pass: requests go to local columns, and sums come back from them.

use std::sync::Arc;

use knotwork_core::{BlockMatrix, Curvature, Gram, ParameterSums, Pass, Request, Sums};
use knotwork_kernel::{ColumnSums, PairSums};
use knotwork_model::anatomy::{Design, Placement};
use nalgebra::{DMatrix, DVector};

use crate::GamError;
use crate::assemble::Data;
use crate::engine::{Form, Summation};
use crate::error::Result;

pub(super) struct DesignPass<'a> {
    data: &'a Data<'a>,
    design: &'a Arc<Design>,
    placement: Placement<'a>,
}

/// The pairs of linear predictors, in the order of a family's weights.
fn pairs(predictors: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..predictors).flat_map(|a| (0..=a).map(move |b| (a, b)))
}

impl<'a> DesignPass<'a> {
    pub fn new(data: &'a Data<'a>, design: &'a Arc<Design>) -> Self {
        Self { data, design, placement: Placement::for_fitting(design, data.frame()) }
    }

    /// Dense coefficients whose linear predictor is near a constant, to start a model that has no
    /// intercept.
    pub fn nearest_to(&self, level: f64) -> Result<DVector<f64>> {
        let (dense, size) = self.placement.sizes();
        let sums = self.data.ask(Summation {
            design: self.design.clone(),
            local_coefficients: self.placement.local_coefficients(&vec![0.0; size], 1),
            parameters: Vec::new(),
            saturated_at: None,
            curvature: Curvature::Expected,
            probes: Vec::new(),
            form: Form::Projection(level),
            thinning: 1,
        })?;
        let mut gram = self.gram(&sums.grams, 1).dense;
        // A slight ridge copes with redundant columns, and with those that hold only rounding error.
        let least = 1e-14 * gram.diagonal().max() + f64::MIN_POSITIVE;
        gram.set_diagonal(&gram.diagonal().map(|d| d.abs() * (1.0 + 1e-6) + least));
        let root = knotwork_dense::cholesky(&gram)
            .map_err(|error| GamError::Numerical(error.to_string()))?;
        let mut coefficients = self.columns(&sums.columns[..1]).rows(0, dense).into_owned();
        knotwork_dense::solve_upper_transposed(&root, &mut coefficients);
        knotwork_dense::solve_upper(&root, &mut coefficients);
        Ok(coefficients.column(0).into_owned())
    }

    /// Each Xᵀv, as a column.
    fn columns(&self, sums: &[ColumnSums]) -> DMatrix<f64> {
        let layout = &self.placement.layout;
        let values = sums.iter().flat_map(|sums| Vec::from(sums.to_vector(layout).data));
        self.placement.reduce(&DMatrix::from_iterator(layout.columns(), sums.len(), values))
    }

    fn gram(&self, sums: &[PairSums], predictors: usize) -> BlockMatrix {
        let (placement, p) = (&self.placement, self.placement.sizes().0);
        let mut blocks = sums.iter().map(|sums| {
            let BlockMatrix { dense, border, sparse } = sums.to_matrix(&placement.layout);
            BlockMatrix {
                dense: placement.reduce_square(&dense),
                border: placement.reduce(&border),
                sparse,
            }
        });
        if let Some(only) = (predictors == 1).then(|| blocks.next()).flatten() {
            return only;
        }
        let mut whole = DMatrix::zeros(predictors * p, predictors * p);
        for ((a, b), block) in pairs(predictors).zip(blocks) {
            whole.view_mut((a * p, b * p), (p, p)).copy_from(&block.dense);
        }
        whole.fill_upper_triangle_with_lower_triangle();
        whole.into()
    }

    fn local_probes(&self, probe: &BlockMatrix, predictors: usize) -> Vec<BlockMatrix> {
        let (placement, p) = (&self.placement, self.placement.sizes().0);
        let local = |(a, b): (usize, usize)| {
            let block = probe.dense.view((a * p, b * p), (p, p));
            let dense = placement.expand_square(&((block + block.transpose()) / 2.0));
            match probe.border.ncols() {
                0 => dense.into(),
                _ => BlockMatrix {
                    dense,
                    border: placement.expand(&probe.border),
                    sparse: probe.sparse.clone(),
                },
            }
        };
        pairs(predictors).map(local).collect()
    }
}

impl Pass for DesignPass<'_> {
    type Error = GamError;

    fn sums(&self, request: &Request<'_>) -> Result<Sums> {
        let (m, t) = (self.data.family().predictors(), request.parameters.len());
        let sums = *self.data.ask(Summation {
            design: self.design.clone(),
            local_coefficients: self
                .placement
                .local_coefficients(request.coefficients.as_slice(), m),
            parameters: request.parameters.to_vec(),
            saturated_at: request.saturated_at,
            curvature: request.curvature,
            probes: request.probe.map_or_else(Vec::new, |probe| self.local_probes(probe, m)),
            form: if request.root { Form::Root } else { Form::Squares },
            thinning: request.thinning,
        })?;

        let gram = if request.root {
            let root = knotwork_dense::qr_triangle(sums.root);
            Gram { matrix: knotwork_dense::cross_product(&root, &root).into(), root: Some(root) }
        } else {
            Gram { matrix: self.gram(&sums.grams, m), root: None }
        };
        // Stacked over the linear predictors: the score, its t slopes, and the tilt or else zeros.
        let size = request.coefficients.len();
        let columns = self
            .columns(&sums.columns)
            .reshape_generic(nalgebra::Dyn(size), nalgebra::Dyn(sums.columns.len() / m));
        let columns = columns.resize_horizontally(t + 2, 0.0);
        Ok(Sums {
            rows: sums.rows,
            weight: sums.weight,
            deviance: sums.deviance,
            saturated: request.saturated_at.and(Some(sums.saturated)),
            score: columns.column(0).into_owned(),
            gram,
            tilt: columns.column(t + 1).into_owned(),
            parameters: ParameterSums {
                score_slopes: columns.columns(1, t).into_owned(),
                tilts: DVector::from_vec(sums.parameter_tilts),
            },
        })
    }

    fn offers_root(&self) -> bool {
        let (dense, all) = self.placement.sizes();
        dense == all && self.data.family().predictors() == 1
    }
}
