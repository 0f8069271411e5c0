//! Factorizations on faer.

use faer::diag::DiagMut;
use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::linalg::cholesky::llt::factor as llt;
use faer::linalg::{evd, householder, svd as singular};
use faer::prelude::{Reborrow, ReborrowMut, default};
use faer::{ColRef, Conj, MatMut, MatRef, Par};
use nalgebra::DVector;

use crate::view::{whole, whole_mut};
use crate::{Eigen, Matrix, Svd};

/// Columns that are reflected one by one before a matrix product updates the rest.
const PANEL: usize = 8;

fn with_scratch<T>(size: StackReq, work: impl FnOnce(&mut MemStack) -> T) -> T {
    work(MemStack::new(&mut MemBuffer::new(size)))
}

/// L with LLᵀ = A, in the lower triangle.
pub(crate) fn lower_cholesky(mut a: Matrix) -> Option<Matrix> {
    let scratch = llt::cholesky_in_place_scratch::<f64>(a.nrows(), Par::Seq, default());
    with_scratch(scratch, |stack| {
        llt::cholesky_in_place(whole_mut(&mut a), default(), Par::Seq, stack, default()).ok()
    })?;
    Some(a)
}

/// R of A = QR, in the upper triangle.
///
/// faer's own unpivoted QR skips a column that is nearly dependent on earlier ones. That loses
/// small rows beside large ones and moves later pivots off the diagonal, so only its reflections
/// are used.
pub(crate) fn triangularize(mut a: Matrix) -> Matrix {
    let (rows, columns) = a.shape();
    let steps = rows.min(columns);
    let mut factors = Matrix::zeros(PANEL, PANEL);
    with_scratch(reflection_scratch(rows, PANEL, columns), |stack| {
        for first in (0..steps).step_by(PANEL) {
            let width = PANEL.min(steps - first);
            let (mut panel, rest) =
                whole_mut(&mut a).get_mut(first.., first..).split_at_col_mut(width);
            let mut factor = whole_mut(&mut factors).get_mut(..width, ..width);
            for step in 0..width {
                factor[(step, step)] = eliminate(panel.rb_mut(), step, stack);
            }
            if rest.ncols() > 0 {
                householder::upgrade_householder_factor(
                    factor.rb_mut(),
                    panel.rb(),
                    width,
                    1,
                    Par::Seq,
                );
                reflect(panel.rb(), factor.rb(), rest, stack);
            }
        }
    });
    a
}

/// Zeroes a column below the diagonal and reflects the later ones. Returns the reflection's factor.
fn eliminate(a: MatMut<f64>, step: usize, stack: &mut MemStack) -> f64 {
    let (mut column, rest) = a.get_mut(step.., step..).split_at_col_mut(1);
    let (mut head, tail) = column.rb_mut().col_mut(0).split_at_row_mut(1);
    let factor = householder::make_householder_in_place(&mut head[0], tail).tau;
    reflect(column.rb(), MatRef::from_ref(&factor), rest, stack);
    factor
}

fn reflect(vectors: MatRef<f64>, factor: MatRef<f64>, rhs: MatMut<f64>, stack: &mut MemStack) {
    householder::apply_block_householder_transpose_on_the_left_in_place_with_conj(
        vectors,
        factor,
        Conj::No,
        rhs,
        Par::Seq,
        stack,
    );
}

fn reflection_scratch(rows: usize, block: usize, columns: usize) -> StackReq {
    householder::apply_block_householder_sequence_on_the_left_in_place_scratch::<f64>(
        rows, block, columns,
    )
}

/// Q as a product of Householder reflections.
#[derive(Debug)]
pub(crate) struct Reflections {
    vectors: Matrix,
    factors: Matrix,
}

impl Reflections {
    pub(crate) fn apply(&self, rhs: &mut Matrix) {
        self.run(householder::apply_block_householder_sequence_on_the_left_in_place_with_conj, rhs);
    }

    pub(crate) fn apply_transposed(&self, rhs: &mut Matrix) {
        self.run(
            householder::apply_block_householder_sequence_transpose_on_the_left_in_place_with_conj,
            rhs,
        );
    }

    fn run(
        &self,
        sequence: impl Fn(MatRef<f64>, MatRef<f64>, Conj, MatMut<f64>, Par, &mut MemStack),
        rhs: &mut Matrix,
    ) {
        let vectors = whole(&self.vectors).get(.., ..self.factors.ncols());
        with_scratch(reflection_scratch(rhs.nrows(), self.factors.nrows(), rhs.ncols()), |stack| {
            sequence(vectors, whole(&self.factors), Conj::No, whole_mut(rhs), Par::Seq, stack);
        });
    }
}

/// Q, R and P of AP = QR.
///
/// faer's own pivoting trusts downdated norms until they are all rounding error, and may then take
/// a dependent column before an independent one. Here each norm is computed afresh once it has
/// lost half its digits (Drmač and Bujanović 2008).
pub(crate) fn pivoted_qr(mut a: Matrix) -> (Reflections, Matrix, Vec<usize>) {
    let (rows, columns) = a.shape();
    let steps = rows.min(columns);
    let mut factors = Matrix::zeros(PANEL.min(steps), steps);
    let mut order = Vec::from_iter(0..columns);
    let mut norms: Vec<_> = whole(&a).col_iter().map(ColumnNorm::of).collect();
    with_scratch(reflection_scratch(rows, 1, columns), |stack| {
        for step in 0..steps {
            let larger =
                |best: usize, j: usize| if norms[j].left > norms[best].left { j } else { best };
            let pivot = (step..columns).fold(step, larger);
            a.swap_columns(step, pivot);
            order.swap(step, pivot);
            norms.swap(step, pivot);
            factors[(step % PANEL, step)] = eliminate(whole_mut(&mut a), step, stack);
            for (norm, column) in norms.iter_mut().zip(whole(&a).col_iter()).skip(step + 1) {
                norm.drop_first(column.get(step..));
            }
        }
    });
    for first in (0..steps).step_by(PANEL) {
        let width = PANEL.min(steps - first);
        let factor = whole_mut(&mut factors).submatrix_mut(0, first, width, width);
        let panel = whole(&a).get(first.., first..first + width);
        householder::upgrade_householder_factor(factor, panel, width, 1, Par::Seq);
    }
    let triangle = a.rows(0, steps).upper_triangle();
    (Reflections { vectors: a, factors }, triangle, order)
}

/// The norm of the part of a column that no step has reached, and its last value computed in full.
struct ColumnNorm {
    left: f64,
    computed: f64,
}

impl ColumnNorm {
    fn of(column: ColRef<f64>) -> Self {
        let norm = column.norm_l2();
        Self { left: norm, computed: norm }
    }

    fn drop_first(&mut self, column: ColRef<f64>) {
        if self.left > 0.0 {
            self.left *= (1.0 - (column[0] / self.left).powi(2)).max(0.0).sqrt();
            if self.left <= 1e-4 * self.computed {
                *self = Self::of(column.get(1..));
            }
        }
    }
}

pub(crate) fn ascending_eigen(a: Matrix) -> Option<Eigen> {
    let size = a.nrows();
    let mut eigen = Eigen { values: DVector::zeros(size), vectors: Matrix::zeros(size, size) };
    let scratch = evd::self_adjoint_evd_scratch::<f64>(
        size,
        evd::ComputeEigenvectors::Yes,
        Par::Seq,
        default(),
    );
    with_scratch(scratch, |stack| {
        let values = DiagMut::from_slice_mut(eigen.values.as_mut_slice());
        let vectors = Some(whole_mut(&mut eigen.vectors));
        evd::self_adjoint_evd(whole(&a), values, vectors, Par::Seq, stack, default()).ok()
    })?;
    Some(eigen)
}

pub(crate) fn svd(a: Matrix) -> Option<Svd> {
    use singular::ComputeSvdVectors::{Full, Thin};
    let (rows, columns) = a.shape();
    let mut svd = Svd {
        left: Matrix::zeros(rows, rows.min(columns)),
        values: DVector::zeros(rows.min(columns)),
        right: Matrix::zeros(columns, columns),
    };
    let scratch = singular::svd_scratch::<f64>(rows, columns, Thin, Full, Par::Seq, default());
    with_scratch(scratch, |stack| {
        let values = DiagMut::from_slice_mut(svd.values.as_mut_slice());
        let (left, right) = (Some(whole_mut(&mut svd.left)), Some(whole_mut(&mut svd.right)));
        singular::svd(whole(&a), values, left, right, Par::Seq, stack, default()).ok()
    })?;
    Some(svd)
}
