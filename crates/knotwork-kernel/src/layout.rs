//! The columns of a local design matrix.

use std::ops::Range;

use knotwork_core::{Basis, RowBlock};

use crate::pairs::Pair;

/// A basis and the inputs that it reads.
#[derive(Clone, Copy)]
pub struct Factor<'a> {
    /// The basis.
    pub basis: &'a dyn Basis,
    /// The indices of its inputs.
    pub inputs: &'a [usize],
}

/// The row-wise Kronecker product of some bases, the last one's index running fastest. With no
/// factors it is a column of ones.
#[derive(Clone)]
pub struct Product<'a> {
    /// The bases.
    pub factors: Vec<Factor<'a>>,
    /// Whether its columns go in the sparse part of a [`BlockMatrix`](knotwork_core::BlockMatrix).
    pub sparse: bool,
}

/// Columns whose rows have one pattern of non-zeros. A row's *cell* is its start over the stride.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub products: Vec<usize>,
    pub columns: Range<usize>,
    pub offsets: Vec<usize>,
    /// Every start is a multiple of this.
    pub stride: usize,
    pub sparse: bool,
}

impl Group {
    fn of(index: usize, product: &Product<'_>) -> Self {
        let (mut offsets, mut dimension, mut stride) = (vec![0], 1, 1);
        for Factor { basis, .. } in &product.factors {
            let (own, size) = (basis.offsets(), basis.dimension());
            stride = if own.len() == size { stride * size } else { 1 };
            offsets = RowBlock::product_offsets(&offsets, &own, size);
            dimension *= size;
        }
        let stride = stride.max(1);
        Self {
            products: vec![index],
            columns: 0..dimension,
            offsets,
            stride,
            sparse: product.sparse,
        }
    }

    pub fn width(&self) -> usize {
        self.offsets.len()
    }

    pub fn cells(&self) -> usize {
        self.offsets.last().map_or(0, |last| (self.columns.len() - last - 1) / self.stride + 1)
    }

    /// Whether the offsets are 0, 1, 2 and so on.
    pub fn is_contiguous(&self) -> bool {
        self.offsets.last().is_none_or(|last| last + 1 == self.width())
    }

    /// Whether every row holds every column.
    pub fn is_full(&self) -> bool {
        self.width() == self.columns.len() && !self.sparse
    }

    /// The column of a cell's first value.
    pub fn start_of(&self, cell: usize) -> usize {
        self.columns.start + cell * self.stride
    }

    /// The columns of a cell's values.
    pub fn columns_of(&self, cell: usize) -> impl Iterator<Item = usize> + Clone {
        let start = self.start_of(cell);
        self.offsets.iter().map(move |offset| start + offset)
    }
}

/// Products side by side: first those with no zeros, then the local ones, then the sparse ones.
pub struct Layout<'a> {
    pub(crate) products: Vec<Product<'a>>,
    pub(crate) groups: Vec<Group>,
    pub(crate) pairs: Vec<Pair>,
    columns: Vec<Range<usize>>,
}

impl<'a> Layout<'a> {
    /// Lays out products, each of fewer than 2³² columns.
    pub fn new(products: Vec<Product<'a>>) -> Self {
        let mut own: Vec<Group> =
            products.iter().enumerate().map(|(i, p)| Group::of(i, p)).collect();
        own.sort_by_key(|group| (group.sparse, !group.is_full()));

        let mut columns = vec![0..0; products.len()];
        let (mut groups, mut next) = (Vec::<Group>::new(), 0);
        for mut group in own.into_iter().filter(|group| group.width() > 0) {
            group.columns = next..next + group.columns.len();
            next = group.columns.end;
            columns[group.products[0]] = group.columns.clone();
            match groups.last_mut() {
                // Full products share one group, which then goes through a matrix product.
                Some(last) if last.is_full() && group.is_full() => {
                    last.products.extend(group.products);
                    (last.columns.end, last.stride, last.offsets) =
                        (next, next, (0..next).collect());
                }
                _ => groups.push(group),
            }
        }
        Self { pairs: Pair::all(&groups), products, groups, columns }
    }

    /// A product's columns.
    pub fn columns_of(&self, product: usize) -> Range<usize> {
        self.columns[product].clone()
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.groups.last().map_or(0, |group| group.columns.end)
    }

    /// The number of columns before the sparse ones.
    pub fn dense_columns(&self) -> usize {
        self.groups.iter().find(|group| group.sparse).map_or(self.columns(), |g| g.columns.start)
    }

    /// The number of values that a row holds.
    pub fn row_width(&self) -> usize {
        self.groups.iter().map(Group::width).sum()
    }

    /// The number of values that a [`PairSums`](crate::PairSums) starts with.
    pub fn pair_storage(&self) -> usize {
        self.pairs.iter().map(|pair| pair.storage(&self.groups)).sum()
    }
}
