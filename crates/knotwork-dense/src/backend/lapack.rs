//! Factorizations on LAPACK.

use nalgebra::Dyn;
use nalgebra_lapack::{Cholesky, ColPivQR, QR, QrDecomposition, SVD, SymmetricEigen};

use crate::{Eigen, Matrix, Svd, product};

#[link(name = "openblas")]
#[expect(unsafe_code, reason = "the empty block declares nothing and only names the library")]
unsafe extern "C" {}

/// LAPACK's QR routines fail on nothing but their arguments' shapes.
const SHAPES_FIT: &str = "the matrix is at least as tall as it is wide";

/// L with LLᵀ = A, in the lower triangle.
pub(crate) fn lower_cholesky(a: Matrix) -> Option<Matrix> {
    Cholesky::new(a).map(Cholesky::unpack_dirty)
}

/// nalgebra-lapack's QR takes no wide matrix. Rows of zeros change neither R nor the reflections.
fn padded(a: Matrix, least_rows: usize) -> Matrix {
    if a.nrows() < least_rows { a.resize_vertically(least_rows, 0.0) } else { a }
}

/// R of A = QR, in the upper triangle.
pub(crate) fn triangularize(a: Matrix) -> Matrix {
    let columns = a.ncols();
    QR::new(padded(a, columns)).expect(SHAPES_FIT).r()
}

/// Q as a product of Householder reflections.
#[derive(Debug)]
pub(crate) struct Reflections(ColPivQR<f64, Dyn, Dyn>);

impl Reflections {
    pub(crate) fn apply(&self, rhs: &mut Matrix) {
        self.on_padded(rhs, |rhs| self.0.q_mul_mut(rhs).expect(SHAPES_FIT));
    }

    pub(crate) fn apply_transposed(&self, rhs: &mut Matrix) {
        self.on_padded(rhs, |rhs| self.0.q_tr_mul_mut(rhs).expect(SHAPES_FIT));
    }

    fn on_padded(&self, rhs: &mut Matrix, reflect: impl FnOnce(&mut Matrix)) {
        let rows = rhs.nrows();
        let mut tall = padded(std::mem::take(rhs), self.0.nrows());
        reflect(&mut tall);
        *rhs = tall.resize_vertically(rows, 0.0);
    }
}

/// Q, R and P of AP = QR.
pub(crate) fn pivoted_qr(a: Matrix) -> (Reflections, Matrix, Vec<usize>) {
    let (rows, columns) = a.shape();
    let qr = ColPivQR::new(padded(a, columns)).expect(SHAPES_FIT);
    // The permutation can only be applied, so it is applied to the columns' numbers.
    let mut numbers = Matrix::from_fn(1, columns, |_, column| column as f64);
    qr.p().inv_permute_cols_mut(&mut numbers).expect(SHAPES_FIT);
    let triangle = qr.r().resize_vertically(rows.min(columns), 0.0);
    (Reflections(qr), triangle, numbers.iter().map(|&number| number as usize).collect())
}

pub(crate) fn ascending_eigen(a: Matrix) -> Option<Eigen> {
    SymmetricEigen::try_new(a).map(|e| Eigen { values: e.eigenvalues, vectors: e.eigenvectors })
}

pub(crate) fn svd(a: Matrix) -> Option<Svd> {
    if a.nrows() > a.ncols() {
        // nalgebra-lapack always forms the square U, so a tall matrix is reduced first.
        let qr = QR::new(a).expect(SHAPES_FIT);
        return svd(qr.r()).map(|inner| Svd { left: product(&qr.q(), &inner.left), ..inner });
    }
    SVD::new(a).map(|svd| Svd {
        left: svd.u,
        values: svd.singular_values,
        right: svd.vt.transpose(),
    })
}
