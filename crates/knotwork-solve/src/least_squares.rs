//! Least squares on a design matrix, with weights, penalties and inequalities.

use knotwork_dense::symmetric_eigen;
use nalgebra::{DMatrix, DVector};

use crate::pivoted::{PivotedProblem, RANK_TOLERANCE};
use crate::{BlockwiseQr, Fit, SolveError, checks};

/// The β that minimises ‖y − Xβ‖², by QR. [`LeastSquares`] has the options.
///
/// # Errors
///
/// If the sizes disagree or a value is not finite.
pub fn least_squares(design: &DMatrix<f64>, response: &[f64]) -> Result<Fit, SolveError> {
    LeastSquares::new(design, response).solve()
}

/// The problem of minimising (y − Xβ)ᵀW(y − Xβ) + βᵀSβ, where S is the sum of the penalties given.
///
/// It is solved by QR with column scaling and pivoting, and never forms XᵀWX. Redundant columns are
/// [aliased](Fit::aliased).
///
/// ```
/// use knotwork_solve::LeastSquares;
/// use nalgebra::{DMatrix, DVector};
///
/// // Three means that must not fall.
/// let rises = DMatrix::from_row_slice(2, 3, &[-1.0, 1.0, 0.0, 0.0, -1.0, 1.0]);
/// let fit = LeastSquares::new(&DMatrix::identity(3, 3), &[1.0, 6.0, 2.0])
///     .weights(&[1.0, 1.0, 3.0])
///     .subject_to(&rises, &DVector::zeros(2))
///     .solve()?;
/// assert!((fit.coefficients() - DVector::from_vec(vec![1.0, 3.0, 3.0])).norm() < 1e-12);
/// assert_eq!(fit.active_constraints(), [1]);
/// # Ok::<(), knotwork_solve::SolveError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct LeastSquares<'a> {
    design: &'a DMatrix<f64>,
    response: &'a [f64],
    weights: Option<&'a [f64]>,
    penalties: Vec<(PenaltyForm<'a>, f64)>,
    inequalities: Option<(&'a DMatrix<f64>, &'a DVector<f64>)>,
}

#[derive(Clone, Copy, Debug)]
enum PenaltyForm<'a> {
    Ridge,
    Matrix(&'a DMatrix<f64>),
    Root(&'a DMatrix<f64>),
}

impl<'a> LeastSquares<'a> {
    /// The problem with equal weights and no penalty.
    pub fn new(design: &'a DMatrix<f64>, response: &'a [f64]) -> Self {
        Self { design, response, weights: None, penalties: Vec::new(), inequalities: None }
    }

    /// Sets one weight per row. A row of weight zero counts for nothing, whatever it holds.
    pub fn weights(self, weights: &'a [f64]) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// Adds the penalty λ‖β‖², on every coefficient.
    pub fn ridge(mut self, smoothing_parameter: f64) -> Self {
        self.penalties.push((PenaltyForm::Ridge, smoothing_parameter));
        self
    }

    /// Adds the penalty λβᵀ`matrix` β. The matrix must be positive semidefinite.
    pub fn penalty(mut self, matrix: &'a DMatrix<f64>, smoothing_parameter: f64) -> Self {
        self.penalties.push((PenaltyForm::Matrix(matrix), smoothing_parameter));
        self
    }

    /// Adds the penalty λ‖`root` β‖², which keeps twice the digits of its matrix.
    pub fn penalty_root(mut self, root: &'a DMatrix<f64>, smoothing_parameter: f64) -> Self {
        self.penalties.push((PenaltyForm::Root(root), smoothing_parameter));
        self
    }

    /// Sets the inequalities `rows` β ≥ `bounds`; see [`minimise_quadratic`](crate::minimise_quadratic).
    pub fn subject_to(self, rows: &'a DMatrix<f64>, bounds: &'a DVector<f64>) -> Self {
        Self { inequalities: Some((rows, bounds)), ..self }
    }

    /// Solves the problem.
    ///
    /// # Errors
    ///
    /// If the sizes disagree, a value is not finite, or a weight or penalty is negative. With
    /// inequalities, also [`SolveError::Infeasible`] and [`SolveError::Undetermined`].
    pub fn solve(&self) -> Result<Fit, SolveError> {
        let columns = self.design.ncols();
        let mut roots = Vec::new();
        for &(form, smoothing_parameter) in &self.penalties {
            let root = match form {
                PenaltyForm::Ridge => DMatrix::identity(columns, columns),
                PenaltyForm::Matrix(matrix) => square_root(matrix)?,
                PenaltyForm::Root(root) => root.clone(),
            };
            roots.push(root * checks::root_factor(smoothing_parameter)?);
        }
        let mut data = BlockwiseQr::new(columns);
        data.add_rows(self.design, self.response, self.weights)?;
        let problem = PivotedProblem::new(&data, &roots, RANK_TOLERANCE)?;
        match self.inequalities {
            Some((rows, bounds)) => problem.fit_subject_to(rows, bounds),
            None => problem.fit(),
        }
    }
}

/// E with EᵀE = S. Eigenvalues that are only rounding are dropped, so that no λ shrinks the null space.
fn square_root(matrix: &DMatrix<f64>) -> Result<DMatrix<f64>, SolveError> {
    let size = matrix.ncols();
    checks::count("rows of the penalty", matrix.nrows(), size)?;
    checks::finite_matrix("penalty", matrix)?;
    // With a unit diagonal, a small eigenvalue is rounding and not a coefficient in small units.
    let scales = matrix.map_diagonal(|entry| if entry > 0.0 { entry.sqrt() } else { 1.0 });
    let balanced = |i, j| 0.5 * (matrix[(i, j)] + matrix[(j, i)]) / scales[i] / scales[j];
    let eigen = symmetric_eigen(&DMatrix::from_fn(size, size, balanced))?;
    let largest = eigen.values.amax();
    if eigen.values.iter().any(|&value| value < -f64::EPSILON.sqrt() * largest) {
        return Err(SolveError::IndefinitePenalty);
    }
    let rounding = size as f64 * f64::EPSILON * largest;
    let rank = eigen.values.iter().take_while(|&&value| value > rounding).count();
    Ok(DMatrix::from_fn(rank, size, |i, j| {
        eigen.values[i].sqrt() * eigen.vectors[(j, i)] * scales[j]
    }))
}
