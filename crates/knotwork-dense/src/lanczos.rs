//! A few eigenpairs of a large symmetric operator.

use faer::linalg::matmul::matmul;
use faer::{Accum, ColMut, ColRef, MatRef, Par};
use nalgebra::{DMatrix, DVector};

use crate::error::all_finite;
use crate::products::multiply;
use crate::view::whole;
use crate::{DenseError, Eigen, symmetric_eigen};

/// A pair has converged when its residual is this share of its own eigenvalue.
const TOLERANCE: f64 = 1e-11;
/// The share of the operator's norm that a product cannot resolve.
const ROUNDING: f64 = f64::EPSILON;

/// The `count` eigenpairs largest in magnitude of a symmetric operator, in that order.
///
/// `multiply(x, out)` overwrites `out` with Ax. A `count` above `size` gives all the pairs.
///
/// The method is Lanczos's, with full reorthogonalisation and fixed starting vectors. One run sees
/// only one vector of a repeated eigenvalue, so converged pairs are locked and further runs search
/// their orthogonal complement, until one finds nothing larger (Parlett 1998, chapter 13).
///
/// # Errors
///
/// [`DenseError::NotFinite`] or [`DenseError::NotConverged`].
pub fn leading_eigenpairs(
    size: usize,
    count: usize,
    multiply: &dyn Fn(&[f64], &mut [f64]),
) -> Result<Eigen, DenseError> {
    let count = count.min(size);
    let mut search = Search {
        size,
        count,
        multiply,
        vectors: Vec::new(),
        locked: Vec::new(),
        norm: 0.0,
        seed: 1,
    };
    while count > 0 && search.locked.len() < size && search.run()? {}
    let vectors = DMatrix::from_vec(size, search.locked.len(), search.vectors);
    let pairs = Eigen { values: DVector::from_vec(search.locked), vectors };
    Ok(pairs.select(&by_magnitude(pairs.values.as_slice())[..count]))
}

struct Search<'a> {
    size: usize,
    count: usize,
    multiply: &'a dyn Fn(&[f64], &mut [f64]),
    /// Orthonormal columns: the locked eigenvectors, then the Lanczos vectors of the current run.
    vectors: Vec<f64>,
    locked: Vec<f64>,
    /// The largest product seen, which estimates the operator's norm.
    norm: f64,
    seed: u64,
}

impl Search<'_> {
    /// Runs Lanczos beside the locked vectors and locks what it finds. False if that was nothing.
    fn run(&mut self) -> Result<bool, DenseError> {
        let room = self.size - self.locked.len();
        let (mut diagonal, mut couplings) = (Vec::new(), Vec::new());
        // Each check is an eigenproblem, which costs more than a few products of a small operator.
        let mut next_check = self.count.saturating_sub(self.locked.len()) * 3 / 2 + 6;
        let mut residual = self.starting_vector();
        let mut length = self.orthogonalize(&mut residual);
        loop {
            self.vectors.extend(residual.iter().map(|entry| entry / length));
            let latest = &self.vectors[self.vectors.len() - self.size..];
            (self.multiply)(latest, &mut residual);
            if !all_finite(&residual) {
                return Err(DenseError::NotFinite);
            }
            let image = ColRef::from_slice(&residual);
            diagonal.push(image.transpose() * ColRef::from_slice(latest));
            self.norm = self.norm.max(image.norm_l2());
            length = self.orthogonalize(&mut residual);
            let steps = diagonal.len();
            let exhausted = steps == room || length <= ROUNDING * self.norm;
            if exhausted || steps >= next_check {
                let ritz = tridiagonal_eigen(&diagonal, &couplings)?;
                if let Some(found) = self.converged(&ritz, if exhausted { 0.0 } else { length }) {
                    self.lock(&ritz.select(&found));
                    return Ok(!found.is_empty());
                }
                next_check = steps + (steps / 4).max(4);
            }
            couplings.push(length);
        }
    }

    /// The Ritz pairs that belong among the leading ones, or `None` while that is in doubt.
    fn converged(&self, ritz: &Eigen, coupling: f64) -> Option<Vec<usize>> {
        let last_row = ritz.vectors.row(ritz.values.len() - 1);
        let mut found = Vec::new();
        for pair in by_magnitude(ritz.values.as_slice()) {
            let magnitude = ritz.values[pair].abs();
            let error = coupling * last_row[pair].abs();
            let slack = TOLERANCE * magnitude + ROUNDING * self.norm;
            let ahead = self.locked.iter().filter(|value| value.abs() + slack >= magnitude).count();
            if ahead + found.len() >= self.count {
                // The largest pair that is left out needs only enough digits to show that it is.
                return (!found.is_empty() || error <= slack.max(1e-3 * magnitude))
                    .then_some(found);
            }
            if error > slack {
                return None;
            }
            found.push(pair);
        }
        Some(found)
    }

    /// Replaces the run's Lanczos vectors by the given combinations of them.
    fn lock(&mut self, pairs: &Eigen) {
        let krylov = self.vectors.split_off(self.locked.len() * self.size);
        let krylov = MatRef::from_column_major_slice(&krylov, self.size, pairs.vectors.nrows());
        self.vectors.extend_from_slice(multiply(krylov, whole(&pairs.vectors)).as_slice());
        self.locked.extend(&pairs.values);
    }

    /// Removes from a vector its parts along all the columns, and returns the length that is left.
    ///
    /// Gram-Schmidt twice is enough, unless the second round still cancels much: then the vector
    /// was in the span, and the length is zero (Parlett 1998, section 6.9).
    fn orthogonalize(&self, vector: &mut [f64]) -> f64 {
        let count = self.vectors.len() / self.size;
        let columns = MatRef::from_column_major_slice(&self.vectors, self.size, count);
        let mut parts = faer::Col::<f64>::zeros(count);
        let [first, second] = [(); 2].map(|()| {
            let (old, par) = (ColRef::from_slice(vector), Par::Seq);
            matmul(&mut parts, Accum::Replace, columns.transpose(), old, 1.0, par);
            matmul(ColMut::from_slice_mut(vector), Accum::Add, columns, &parts, -1.0, par);
            ColRef::from_slice(vector).norm_l2()
        });
        if second > 0.5 * first { second } else { 0.0 }
    }

    /// Numbers with no pattern that an eigenvector could share, from Knuth's MMIX generator.
    fn starting_vector(&mut self) -> Vec<f64> {
        let draw = |_| {
            self.seed =
                self.seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            self.seed as f64 / u64::MAX as f64 - 0.5
        };
        (0..self.size).map(draw).collect()
    }
}

fn tridiagonal_eigen(diagonal: &[f64], couplings: &[f64]) -> Result<Eigen, DenseError> {
    let mut lower = DMatrix::from_diagonal(&DVector::from_column_slice(diagonal));
    couplings.iter().enumerate().for_each(|(i, &coupling)| lower[(i + 1, i)] = coupling);
    symmetric_eigen(&lower)
}

/// The positions of the values, largest magnitude first.
fn by_magnitude(values: &[f64]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..values.len());
    order.sort_by(|&a, &b| values[b].abs().total_cmp(&values[a].abs()));
    order
}
