//! Entries of a sparse block's inverse Σ.

use std::collections::BTreeMap;

use knotwork_core::matrix_format::symmetric;

use super::SparseFactor;

impl SparseFactor {
    /// Σ on the factor's pattern, by the recurrences of Takahashi, Fagan and Chen (1973).
    ///
    /// If a column of the factor has the pivot d above the entries l, Σ has −Σl/d under its
    /// diagonal and (1 + lᵀΣl)/d² on it. Only later columns of Σ enter.
    pub fn selected_inverse(&self) -> Vec<f64> {
        let (structure, factor) = (&self.structure, &self.head);
        let corner = self.tail.inverse();
        let mut inverse = Vec::with_capacity(structure.entries());
        inverse.resize(factor.len(), 0.0);
        symmetric::entries(corner.nrows()).for_each(|entry| inverse.push(corner[entry]));
        for column in (0..structure.head_size()).rev() {
            structure.visit_pairs(column, |a, b, meeting| {
                let shared = inverse[meeting];
                inverse[b] += shared * factor[a];
                if a != b {
                    inverse[a] += shared * factor[b];
                }
            });
            let pivot = self.pivot(column);
            let mut variance = 1.0;
            for position in structure.below(column) {
                variance += factor[position] * inverse[position];
                inverse[position] /= -pivot;
            }
            inverse[structure.start(column)] = variance / (pivot * pivot);
        }
        inverse
    }

    /// The entry of Σ for any two coefficients.
    pub fn inverse_entry(&self, selected: &[f64], i: usize, j: usize) -> f64 {
        let (i, j) = (self.structure.rank(i), self.structure.rank(j));
        match self.structure.position(i, j) {
            Some(position) => selected[position],
            None => self.entry_off_pattern(selected, i, j),
        }
    }

    /// (L⁻¹eᵢ)ᵀ(L⁻¹eⱼ). The solves touch only the ancestors of i and j, and stop at the tail,
    /// whose share is a quadratic form in its known inverse.
    fn entry_off_pattern(&self, selected: &[f64], i: usize, j: usize) -> f64 {
        let head_size = self.structure.head_size();
        let mut residual = BTreeMap::from([(i, [1.0, 0.0]), (j, [0.0, 1.0])]);
        let mut sum = 0.0;
        while let Some(first) = residual.first_entry().filter(|first| *first.key() < head_size) {
            let (column, pair) = first.remove_entry();
            let [left, right] = pair.map(|value| value / self.pivot(column));
            sum += left * right;
            for (row, value) in self.below(column) {
                let pair = residual.entry(row).or_default();
                *pair = [pair[0] - value * left, pair[1] - value * right];
            }
        }
        for (&a, [left, _]) in residual.iter().filter(|(_, [left, _])| *left != 0.0) {
            for (&b, [_, right]) in &residual {
                sum += left * right * selected[self.structure.tail_position(a.max(b), a.min(b))];
            }
        }
        sum
    }
}
