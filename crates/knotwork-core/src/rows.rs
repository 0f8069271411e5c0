//! A few rows of a design matrix, without their zeros.

use crate::AlignedBuffer;

/// Rows of a design matrix that all have the same pattern of non-zeros, each at its own start.
///
/// Value `j` of row `i` belongs to column `starts()[i] + offsets[j]`, with the offsets of
/// [`Basis::offsets`](crate::Basis::offsets). A block is scratch space, made once and refilled.
#[derive(Clone, Debug, Default)]
pub struct RowBlock {
    width: usize,
    starts: Vec<u32>,
    values: AlignedBuffer,
}

impl RowBlock {
    /// Sets the shape and lends the starts and the row-major values, all of which must be written.
    pub fn reshape(&mut self, rows: usize, width: usize) -> (&mut [u32], &mut [f64]) {
        self.width = width;
        self.starts.resize(rows, 0);
        self.values.set_len(rows * width);
        (&mut self.starts, &mut self.values)
    }

    /// The number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.starts.len()
    }

    /// The number of values in a row.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// Each row's first column.
    #[inline]
    pub fn starts(&self) -> &[u32] {
        &self.starts
    }

    /// The values, row after row.
    #[inline]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Each row's first column and values.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (usize, &[f64])> {
        let rows = self.values.chunks_exact(self.width.max(1));
        self.starts.iter().map(|&start| start as usize).zip(rows)
    }

    /// Becomes the row-wise Kronecker product of two blocks; `right`'s basis has `right_dimension`
    /// functions, and its index runs fastest.
    pub fn set_product(&mut self, left: &Self, right: &Self, right_dimension: usize) {
        let width = left.width * right.width;
        let (starts, values) = self.reshape(left.rows(), width);
        for ((start, a), b) in starts.iter_mut().zip(&left.starts).zip(&right.starts) {
            *start = a * right_dimension as u32 + b;
        }
        match right.width {
            0 => {}
            1 => outer_products::<1>(left, right, values),
            4 => outer_products::<4>(left, right, values),
            _ => {
                let mut runs = values.chunks_exact_mut(right.width);
                for ((_, a), (_, b)) in left.iter().zip(right.iter()) {
                    for (a, run) in a.iter().zip(runs.by_ref()) {
                        run.iter_mut().zip(b).for_each(|(out, b)| *out = a * b);
                    }
                }
            }
        }
    }

    /// The offsets that go with [`set_product`](Self::set_product).
    pub fn product_offsets(left: &[usize], right: &[usize], right_dimension: usize) -> Vec<usize> {
        left.iter().flat_map(|a| right.iter().map(move |b| a * right_dimension + b)).collect()
    }
}

/// The products for a right-hand width known at compile time, which unrolls into vector code.
fn outer_products<const WIDTH: usize>(left: &RowBlock, right: &RowBlock, values: &mut [f64]) {
    let mut runs = values.as_chunks_mut::<WIDTH>().0.iter_mut();
    for ((_, a), b) in left.iter().zip(right.values.as_chunks::<WIDTH>().0) {
        for (a, run) in a.iter().zip(runs.by_ref()) {
            *run = b.map(|b| a * b);
        }
    }
}
