//! Every loop against the design matrix written out in full.

use knotwork_core::{Basis, RowBlock};
use nalgebra::{DMatrix, DVector};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::{ColumnSums, Factor, Layout, PairSums, Product, QuadraticForm, Tile};

/// A made-up basis on [0, 1) with `width` neighbouring non-zeros.
struct Window {
    dimension: usize,
    width: usize,
}

impl Window {
    fn start(&self, x: f64) -> usize {
        (x * (self.dimension - self.width + 1) as f64) as usize
    }
}

impl Basis for Window {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn values(&self, point: &[f64], out: &mut [f64]) {
        out.fill(0.0);
        (0..self.width).for_each(|j| out[self.start(point[0]) + j] = (point[0] + j as f64).cos());
    }

    fn offsets(&self) -> Vec<usize> {
        (0..self.width).collect()
    }

    fn fill(&self, inputs: &[&[f64]], block: &mut RowBlock) {
        let (starts, values) = block.reshape(inputs[0].len(), self.width);
        for ((&x, start), row) in inputs[0].iter().zip(starts).zip(values.chunks_mut(self.width)) {
            *start = self.start(x) as u32;
            row.iter_mut().enumerate().for_each(|(j, value)| *value = (x + j as f64).cos());
        }
    }
}

fn full_design(layout: &Layout<'_>, inputs: &[Vec<f64>]) -> DMatrix<f64> {
    let mut design = DMatrix::zeros(inputs[0].len(), layout.columns());
    for (index, product) in layout.products.iter().enumerate() {
        for (row, mut out) in design.row_iter_mut().enumerate() {
            let mut values = DVector::from_element(1, 1.0);
            for Factor { basis, inputs: which } in &product.factors {
                let mut own = DVector::zeros(basis.dimension());
                basis.values(&[inputs[which[0]][row]], own.as_mut_slice());
                values = values.kronecker(&own);
            }
            out.columns_range_mut(layout.columns_of(index)).tr_copy_from(&values);
        }
    }
    design
}

#[test]
fn sums_and_products_match_the_full_matrix() {
    let shapes = [(7, 4), (5, 4), (4, 1), (6, 1), (3, 3), (1, 1), (4, 2), (5, 3), (8, 6)];
    let bases = shapes.map(|(dimension, width)| Window { dimension, width });
    let indices: Vec<[usize; 1]> = (0..bases.len()).map(|i| [i]).collect();
    let mut rng = StdRng::seed_from_u64(1);
    for _ in 0..40 {
        let products = (0..rng.random_range(1..6)).map(|_| {
            let chosen = (0..rng.random_range(0..3)).map(|_| rng.random_range(0..bases.len()));
            let factors =
                chosen.map(|i| Factor { basis: &bases[i], inputs: &indices[i] }).collect();
            Product { factors, sparse: rng.random_bool(0.3) }
        });
        let layout = Layout::new(products.collect());
        let mut draw = |n: usize| DVector::from_fn(n, |_, _| rng.random::<f64>());
        let inputs: Vec<Vec<f64>> = bases.iter().map(|_| draw(23).data.into()).collect();
        let (weights, beta) = (draw(23), draw(layout.columns()));
        let x = full_design(&layout, &inputs);
        let matrix = DMatrix::from_fn(x.ncols(), x.ncols(), |i, j| beta[i] + beta[j]);
        let form = QuadraticForm::new(&layout, |i, j| matrix[(i, j)]);

        let (mut pairs, mut columns) = (PairSums::zeros(&layout), ColumnSums::zeros(&layout));
        let (mut predictors, mut squares) = (vec![0.0; 23], vec![0.0; 23]);
        let mut tile = Tile::new(&layout);
        for rows in [0..14, 14..23] {
            let (mut more_pairs, mut more_columns) =
                (PairSums::zeros(&layout), ColumnSums::zeros(&layout));
            tile.fill(rows.len(), |input| &inputs[input][rows.clone()]);
            more_pairs.add(&mut tile, &weights.as_slice()[rows.clone()]);
            more_columns.add(&tile, &weights.as_slice()[rows.clone()]);
            tile.add_product(beta.as_slice(), &mut predictors[rows.clone()]);
            form.evaluate(&mut tile, &mut squares[rows]);
            pairs.merge(&more_pairs);
            columns.merge(&more_columns);
        }

        let gram = pairs.to_matrix(&layout);
        let gram = DMatrix::from_fn(x.ncols(), x.ncols(), |i, j| gram.get(i, j).unwrap_or(0.0));
        assert!((gram - x.tr_mul(&(DMatrix::from_diagonal(&weights) * &x))).amax() < 1e-12);
        assert!((columns.to_vector(&layout) - x.tr_mul(&weights)).amax() < 1e-12);
        assert!((DVector::from_vec(predictors) - &x * &beta).amax() < 1e-12);
        assert!(
            (DVector::from_vec(squares) - (&x * &matrix).component_mul(&x).column_sum()).amax()
                < 1e-10
        );
    }
}
