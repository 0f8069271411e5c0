//! Least squares under a set of equalities that changes one at a time.

use nalgebra::{DMatrix, DVector};

use crate::geometry::{Rotation, absolute_sum, dot, length};

/// A unit normal lies in the span of others if no more than this is left outside it.
const DEPENDENCE: f64 = 1e-13;

/// An inequality that is held as an equality.
#[derive(Clone, Debug)]
pub(super) struct Member {
    pub(super) row: usize,
    pub(super) bound: f64,
    pub(super) multiplier: f64,
}

/// The factorizations of the null-space method (Gill, Murray, Saunders and Wright 1984).
///
/// Coefficients are β = Qv for an orthogonal Q. The first coordinates of v are free, and the members
/// fix the others. Whether normals are independent, and how well the equalities hold, thus do not
/// depend on the condition of U.
pub(super) struct WorkingSet {
    /// The newest first. Member k belongs to coordinate `free() + k`.
    pub(super) members: Vec<Member>,
    /// Q.
    axes: DMatrix<f64>,
    /// Qᵀ times each member's normal, in the column of its coordinate: a lower triangle.
    normals: DMatrix<f64>,
    /// The transpose of [R c], for an upper triangle R with ‖Rv − c‖ = ‖U(β − β₀)‖.
    objective: DMatrix<f64>,
}

impl WorkingSet {
    pub(super) fn new(root: &DMatrix<f64>, unconstrained: &DVector<f64>) -> Self {
        let (size, root) = (root.nrows(), root.upper_triangle());
        let mut objective = root.transpose().resize_vertically(size + 1, 0.0);
        objective.set_row(size, &(root * unconstrained).transpose());
        let (axes, normals) = (DMatrix::identity(size, size), DMatrix::zeros(size, size));
        Self { members: Vec::new(), axes, normals, objective }
    }

    /// The weights that combine the members' normals into a unit `normal`, if any do.
    pub(super) fn combination(&self, normal: &[f64]) -> Option<Vec<f64>> {
        let mut outside = self.rotated(normal);
        let weights = self.express(outside.split_off(self.free()));
        let rounding = 8.0 * f64::EPSILON * absolute_sum(&weights);
        (length(&outside) <= DEPENDENCE + rounding).then_some(weights)
    }

    /// Makes a member, at the front, of a normal that is independent of the others.
    pub(super) fn insert(&mut self, member: Member, normal: &[f64]) {
        let last = self.free() - 1;
        let rotated = self.rotated(normal);
        self.normals.column_mut(last).copy_from_slice(&rotated);
        self.members.insert(0, member);
        (0..last).for_each(|coordinate| self.push_down(coordinate, last));
    }

    pub(super) fn remove(&mut self, member: usize) {
        let (free, vacant) = (self.free(), self.free() + member);
        let size = self.size();
        self.normals.as_mut_slice().copy_within(free * size..vacant * size, (free + 1) * size);
        self.members.remove(member);
        (free..vacant).rev().for_each(|coordinate| self.push_down(coordinate, coordinate + 1));
    }

    /// The members' multipliers at the minimum under their equalities.
    pub(super) fn multipliers(&self) -> Vec<f64> {
        let (free, size) = (self.free(), self.size());
        let fixed = self.fixed_coordinates();
        // The free coordinates zero their own rows' residuals, so only the others pull.
        let mut gradient = vec![0.0; size - free];
        for i in free..size {
            let row = &column(&self.objective, i)[i..];
            let residual = dot(row, &fixed[i..]) - row[size - i];
            gradient[i - free..]
                .iter_mut()
                .zip(row)
                .for_each(|(sum, entry)| *sum += residual * entry);
        }
        self.express(gradient)
    }

    /// The minimum under the members' equalities.
    pub(super) fn minimum(&self) -> DVector<f64> {
        let mut point = self.fixed_coordinates();
        for i in (0..self.free()).rev() {
            let row = column(&self.objective, i);
            point[i] = (row[self.size()] - dot(&row[i + 1..], &point[i + 1..])) / row[i];
        }
        &self.axes * DVector::from_vec(point)
    }

    fn size(&self) -> usize {
        self.axes.nrows()
    }

    fn free(&self) -> usize {
        self.size() - self.members.len()
    }

    fn rotated(&self, normal: &[f64]) -> Vec<f64> {
        (0..self.size()).map(|j| dot(column(&self.axes, j), normal)).collect()
    }

    /// The v that meets the equalities, with zeros for its free coordinates.
    fn fixed_coordinates(&self) -> Vec<f64> {
        let mut point = vec![0.0; self.size()];
        for (i, member) in (self.free()..self.size()).zip(&self.members).rev() {
            let normal = column(&self.normals, i);
            point[i] = (member.bound - dot(&normal[i + 1..], &point[i + 1..])) / normal[i];
        }
        point
    }

    /// Turns a vector's fixed coordinates into weights of the members' normals.
    fn express(&self, mut vector: Vec<f64>) -> Vec<f64> {
        for (k, i) in (self.free()..self.size()).enumerate() {
            let normal = &column(&self.normals, i)[i..];
            let weight = vector[k] / normal[0];
            vector[k..].iter_mut().zip(normal).for_each(|(entry, n)| *entry -= weight * n);
            vector[k] = weight;
        }
        vector
    }

    /// Rotates axes i and i + 1 so that one normal has no part along the first, and restores R.
    fn push_down(&mut self, i: usize, normal: usize) {
        let (kept, zeroed) = (self.normals[(i + 1, normal)], self.normals[(i, normal)]);
        let Some(rotation) = Rotation::zeroing(kept, zeroed) else { return };
        let (free, size) = (self.free(), self.size());
        let (first, second) = neighbours(&mut self.axes, i);
        rotation.apply_to_all(second, first);
        let normals =
            self.normals.as_mut_slice().chunks_exact_mut(size).take(normal + 1).skip(free);
        let rows = self.objective.as_mut_slice().chunks_exact_mut(size + 1).take(i + 2);
        for vector in normals.chain(rows) {
            let (head, tail) = vector.split_at_mut(i + 1);
            rotation.apply(&mut tail[0], &mut head[i]);
        }
        self.normals[(i, normal)] = 0.0;
        let (upper, lower) = neighbours(&mut self.objective, i);
        if let Some(rotation) = Rotation::zeroing(upper[i], lower[i]) {
            rotation.apply_to_all(&mut upper[i..], &mut lower[i..]);
            lower[i] = 0.0;
        }
    }
}

pub(super) fn column(matrix: &DMatrix<f64>, j: usize) -> &[f64] {
    &matrix.as_slice()[j * matrix.nrows()..][..matrix.nrows()]
}

/// Columns j and j + 1.
fn neighbours(matrix: &mut DMatrix<f64>, j: usize) -> (&mut [f64], &mut [f64]) {
    let rows = matrix.nrows();
    matrix.as_mut_slice()[j * rows..][..2 * rows].split_at_mut(rows)
}
