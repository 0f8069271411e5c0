//! Penalized Gram matrices of each structure, from random designs.

use std::ops::Range;

use knotwork_blocks::{Analysis, BlockError, BlockFactor};
use knotwork_core::{BandedRows, BlockMatrix, Penalty, TotalPenalty};
use nalgebra::{DMatrix, DVector};
use nalgebra_sparse::{CooMatrix, CscMatrix};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

pub struct Problem {
    pub gram: BlockMatrix,
    pub penalties: Vec<Penalty>,
    pub lambdas: Vec<f64>,
}

/// A design row: the dense values, and the sparse ones with their columns.
type Row = (DVector<f64>, Vec<(usize, f64)>);

pub fn random_matrix(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
    let mut random = StdRng::seed_from_u64(seed);
    DMatrix::from_fn(rows, columns, |_, _| random.random_range(-1.0..1.0))
}

fn gram(p: usize, q: usize, rows: impl Iterator<Item = Row>) -> BlockMatrix {
    let (mut dense, mut border) = (DMatrix::zeros(p, p), DMatrix::zeros(p, q));
    let mut sparse = CooMatrix::new(q, q);
    (0..q).for_each(|j| sparse.push(j, j, 0.0));
    for (values, entries) in rows {
        dense.ger(1.0, &values, &values, 1.0);
        for &(i, a) in &entries {
            border.column_mut(i).axpy(a, &values, 1.0);
            entries.iter().filter(|(j, _)| *j <= i).for_each(|&(j, b)| sparse.push(i, j, a * b));
        }
    }
    BlockMatrix { dense, border, sparse: CscMatrix::from(&sparse) }
}

impl Problem {
    /// Random effects, each given as its levels and its coefficients per level. They are crossed,
    /// or else each level lies within one level of every smaller effect.
    pub fn effects(p: usize, effects: &[(usize, usize)], crossed: bool, rows: usize) -> Self {
        let mut random = StdRng::seed_from_u64((p + rows) as u64);
        let q = effects.iter().map(|(levels, width)| levels * width).sum();
        let weights = (p / 2..p + q).map(|j| (j, random.random_range(0.1..3.0))).collect();
        let design = (0..rows).map(|_| {
            let (shared, mut first, mut entries) = (random.random::<f64>(), 0, Vec::new());
            for &(levels, width) in effects {
                let place = if crossed { random.random() } else { shared };
                let start = first + width * (place * levels as f64) as usize;
                entries.extend((start..start + width).map(|j| (j, random.random_range(0.2..1.5))));
                first += levels * width;
            }
            (DVector::from_fn(p, |_, _| random.random_range(-0.5..1.0)), entries)
        });
        let penalties = vec![Penalty::Diagonal(weights)];
        Self { gram: gram(p, q, design), penalties, lambdas: vec![0.7] }
    }

    /// A cubic smoothing spline with one row at each knot. The line is dense, so the first and last
    /// B-splines are left out; G is singular.
    pub fn spline(knots: &[f64], lambda: f64) -> Self {
        let n = knots.len();
        let knot = |i: usize, shift: isize| knots[i.saturating_add_signed(shift).min(n - 1)];
        let design = (0..n).map(|i| {
            let [a, b, x, c, d] = [-2, -1, 0, 1, 2].map(|shift| knot(i, shift));
            let (before, after) =
                ((c - x).powi(2) / (c - a) / (c - b), (x - b).powi(2) / (d - b) / (c - b));
            let entries = (i..).zip([before, 1.0 - before - after, after]);
            let kept = entries.filter(|(j, _)| (1..=n).contains(j)).map(|(j, v)| (j - 1, v));
            (DVector::from_vec(vec![1.0, x]), kept.collect())
        });
        let curvature = |i| {
            let [a, b, c, d] = [-2, -1, 1, 2].map(|shift| knot(i, shift));
            let (before, after) = (6.0 / (c - a) / (c - b), 6.0 / (d - b) / (c - b));
            [before, -before - after, after]
        };
        // On a span, ∫f″² = h(left + right)²/4 + h(left − right)²/12.
        let mut root = BandedRows::new(4);
        for i in 0..n - 1 {
            let (h, [a, b, c], [d, e, f]) =
                (knots[i + 1] - knots[i], curvature(i), curvature(i + 1));
            for (sign, share) in [(1.0, 4.0), (-1.0, 12.0)] {
                let row = [a, b + sign * d, c + sign * e, sign * f].map(|v| v * (h / share).sqrt());
                let kept = usize::from(i == 0)..if i == n - 2 { 3 } else { 4 };
                root.push(i.saturating_sub(1), &row[kept]);
            }
        }
        let penalties = vec![Penalty::Banded { coefficients: 2..n + 2, root }];
        Self { gram: gram(2, n, design), penalties, lambdas: vec![lambda] }
    }

    /// Two banded terms side by side, with fewer rows than coefficients and roots of two widths.
    pub fn two_bands(p: usize) -> Self {
        let mut random = StdRng::seed_from_u64(5);
        let design = [0, 0, 1, 2, 9, 10, 15, 15, 15, 16, 20, 26].into_iter().map(|start| {
            let entries = (start..start + 4).map(|j| (j, random.random::<f64>())).collect();
            (DVector::from_fn(p, |_, _| random.random()), entries)
        });
        let penalty = |coefficients: Range<usize>, row: &[f64]| {
            let mut root = BandedRows::new(row.len());
            (0..coefficients.len()).for_each(|start| root.push(start, row));
            Penalty::Banded { coefficients, root }
        };
        let penalties = vec![
            penalty(p + 14..p + 30, &[1.0, -0.5]),
            penalty(p..p + 14, &[2.0, -1.0, 0.3, 0.1]),
            Penalty::Diagonal(vec![(0, 1.0), (p + 5, 1.0)]),
        ];
        Self { gram: gram(p, 30, design), penalties, lambdas: vec![0.3, 2.0, 1.5] }
    }

    /// One small problem of each structure.
    pub fn gallery() -> Vec<(&'static str, Self)> {
        vec![
            ("empty", Self::effects(0, &[], true, 0)),
            ("dense", Self::effects(9, &[], true, 40)),
            ("diagonal", Self::effects(5, &[(20, 1)], true, 40)),
            ("one level", Self::effects(2, &[(1, 1)], true, 10)),
            ("slopes", Self::effects(4, &[(12, 2)], true, 60)),
            ("curves", Self::effects(3, &[(4, 10)], true, 60)),
            ("nested", Self::effects(3, &[(3, 1), (9, 1), (27, 1)], false, 90)),
            ("lightly crossed", Self::effects(3, &[(35, 1), (35, 1)], true, 70)),
            ("heavily crossed", Self::effects(4, &[(15, 1), (30, 1)], true, 200)),
            ("three crossed", Self::effects(2, &[(25, 1), (12, 2), (30, 1)], true, 35)),
            ("crossed alone", Self::effects(0, &[(10, 1), (20, 1)], true, 50)),
            ("spline", Self::spline(&[0.0, 0.1, 0.25, 0.3, 0.5, 0.55, 0.7, 0.9, 1.0], 0.01)),
            ("shortest spline", Self::spline(&[0.0, 1.0], 1.0)),
            ("two bands", Self::two_bands(3)),
            ("two bands alone", Self::two_bands(0)),
        ]
    }

    pub fn penalty(&self) -> TotalPenalty<'_> {
        TotalPenalty::new(self.gram.size(), &self.penalties, &self.lambdas)
    }

    pub fn analysis(&self) -> Result<Analysis, BlockError> {
        Analysis::new(&self.gram, !self.penalty().banded.is_empty())
    }

    pub fn factor(&self) -> Result<BlockFactor, BlockError> {
        BlockFactor::new(&self.analysis()?, &self.gram, &self.penalty())
    }
}
