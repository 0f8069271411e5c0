//! faer's views of nalgebra's storage, without copies.

use faer::{MatMut, MatRef};
use nalgebra::{DMatrixView, DMatrixViewMut};

use crate::Matrix;

pub(crate) fn whole(a: &Matrix) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(a.as_slice(), a.nrows(), a.ncols())
}

pub(crate) fn whole_mut(a: &mut Matrix) -> MatMut<'_, f64> {
    let (rows, columns) = a.shape();
    MatMut::from_column_major_slice_mut(a.as_mut_slice(), rows, columns)
}

#[expect(unsafe_code, reason = "a strided view is no slice, and a copy would slow every tile")]
pub(crate) fn part(a: DMatrixView<'_, f64>) -> MatRef<'_, f64> {
    let ((rows, columns), stride) = (a.shape(), a.strides().1 as isize);
    // SAFETY: the same entries as `a`, which stay borrowed for the same lifetime.
    unsafe { MatRef::from_raw_parts(a.as_ptr(), rows, columns, 1, stride) }
}

#[expect(unsafe_code, reason = "a strided view is no slice, and a copy would slow every tile")]
pub(crate) fn part_mut(mut a: DMatrixViewMut<'_, f64>) -> MatMut<'_, f64> {
    let ((rows, columns), stride) = (a.shape(), a.strides().1 as isize);
    // SAFETY: the same entries as `a`, whose exclusive borrow is given up here.
    unsafe { MatMut::from_raw_parts_mut(a.as_mut_ptr(), rows, columns, 1, stride) }
}
