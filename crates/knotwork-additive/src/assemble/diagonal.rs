//! Rotating a basis so that its penalties are diagonal, with exact zeros.
//!
//! In these coordinates a smoothing parameter of 1e20 costs no accuracy, and a penalty's rank is
//! the count of its positive weights. The rotations are orthonormal, as the null space penalty of
//! `select` and the ML criterion need in order to agree with mgcv.

use knotwork_constraints::null_space;
use knotwork_dense::{PivotedQr, product};
use nalgebra::{DMatrix, DVector};

use super::equalities::Equalities;
use crate::GamError;
use crate::error::{InTerm, Result};

/// The functions local·(transform·β + shift), with the penalties Σ weightᵢ·βᵢ².
#[derive(Clone)]
pub(super) struct Diagonal {
    pub transform: DMatrix<f64>,
    /// Empty if it is zero.
    pub shift: Vec<f64>,
    pub penalties: Vec<Vec<f64>>,
}

/// An orthonormal basis of the directions at right angles to some independent columns.
pub(super) fn complement(mut columns: DMatrix<f64>) -> DMatrix<f64> {
    columns.column_iter_mut().for_each(|mut column| _ = column.normalize_mut());
    let count = columns.ncols().min(columns.nrows());
    PivotedQr::new(columns).full_q().remove_columns(0, count)
}

pub(super) fn side_by_side(left: &DMatrix<f64>, right: &DMatrix<f64>) -> DMatrix<f64> {
    let values = left.iter().chain(right).copied();
    DMatrix::from_iterator(left.nrows(), left.ncols() + right.ncols(), values)
}

impl Diagonal {
    /// Constrains a basis that has one penalty, given by a root of full row rank. The unpenalized
    /// directions come first.
    pub fn new(
        transform: &DMatrix<f64>,
        root: &DMatrix<f64>,
        equalities: &Equalities,
        term: &str,
    ) -> Result<Self> {
        let space = equalities.solve(transform, term)?;
        // The free directions that the constraints leave, found by counting rather than by the
        // size of an eigenvalue.
        let free = complement(root.transpose());
        let on_free = equalities.on(&product(transform, &free));
        let kept = null_space(&on_free, &DVector::zeros(on_free.nrows())).in_term(term)?.basis;
        let free = product(&free, &kept);

        let rest =
            product(&space.basis, &complement(knotwork_dense::cross_product(&space.basis, &free)));
        let svd = knotwork_dense::svd(&product(root, &rest)).in_term(term)?;
        let rotated = product(&rest, &svd.right);
        if svd.values.len() < rest.ncols()
            || svd.values.iter().any(|value| !(value * value).is_normal())
        {
            return Err(GamError::term(
                term,
                "has a penalty that rounding has made singular; rescale its input",
            ));
        }

        // Of the functions that meet the constraints, the shift is the smoothest, so that the
        // penalty has no linear part.
        let mut shift = Vec::new();
        if space.particular.iter().any(|&value| value != 0.0) {
            let excess = svd.left.tr_mul(&(root * &space.particular)).component_div(&svd.values);
            shift = (transform * (&space.particular - &rotated * excess)).data.into();
        }
        let weights = std::iter::repeat_n(0.0, free.ncols())
            .chain(svd.values.iter().map(|value| value * value));
        let penalties = Vec::from_iter((root.nrows() > 0).then(|| weights.collect()));
        Ok(Self { transform: product(transform, &side_by_side(&free, &rotated)), shift, penalties })
    }

    pub fn size(&self) -> usize {
        self.transform.ncols()
    }

    /// A root of its first penalty, of full row rank.
    pub fn root(&self) -> DMatrix<f64> {
        let penalized = self.split().1;
        let entry = |row: usize, column: usize| {
            if penalized[row] == column { self.penalties[0][column].sqrt() } else { 0.0 }
        };
        DMatrix::from_fn(penalized.len(), self.size(), entry)
    }

    /// The tensor product, whose penalties are those of the factors, each across the other.
    pub fn kronecker(&self, other: &Self) -> Self {
        let own = self.penalties.iter().map(|weights| {
            weights.iter().flat_map(|&weight| std::iter::repeat_n(weight, other.size())).collect()
        });
        let penalties =
            own.chain(other.penalties.iter().map(|weights| weights.repeat(self.size())));
        Self {
            transform: self.transform.kronecker(&other.transform),
            shift: Vec::new(),
            penalties: penalties.collect(),
        }
    }

    /// The directions that no penalty touches, and the others.
    pub fn split(&self) -> (Vec<usize>, Vec<usize>) {
        (0..self.size()).partition(|&i| self.penalties.iter().all(|weights| weights[i] == 0.0))
    }

    /// Imposes row·c = 0 on the local coefficients c by giving up an unpenalized direction, which
    /// keeps every penalty diagonal. `None` if no such direction can meet it.
    pub fn with_zero(&self, row: &DVector<f64>) -> Option<Self> {
        let (free, penalized) = self.split();
        let row = self.transform.tr_mul(row);
        let on_free = row.select_rows(&free);
        if on_free.norm() <= 1e-10 * row.norm() {
            return None;
        }
        let free_columns = self.transform.select_columns(&free);
        let spent = &free_columns * &on_free / on_free.norm_squared();
        let mut penalized_columns = self.transform.select_columns(&penalized);
        penalized_columns.ger(-1.0, &spent, &row.select_rows(&penalized), 1.0);
        let kept = product(&free_columns, &complement(DMatrix::from_columns(&[on_free])));
        let reorder = |weights: &Vec<f64>| {
            std::iter::repeat_n(0.0, kept.ncols())
                .chain(penalized.iter().map(|&i| weights[i]))
                .collect()
        };
        let penalties = self.penalties.iter().map(reorder).collect();
        Some(Self {
            transform: side_by_side(&kept, &penalized_columns),
            shift: Vec::new(),
            penalties,
        })
    }
}
