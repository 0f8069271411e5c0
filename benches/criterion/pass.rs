//! The row kernel on one thread: from inputs to XᵀWX and Xᵀy.

use anyhow::Result;
use criterion::{Criterion, Throughput};
use knotwork_benches::{Sample, cubic_splines, numbers};
use knotwork_kernel::{ColumnSums, Factor, Layout, PairSums, Product, TILE_ROWS, Tile};

use crate::ROWS;

pub fn bench(criterion: &mut Criterion) -> Result<()> {
    let mut group = criterion.benchmark_group("pass");
    for (name, rows, terms, margins, size) in [
        ("4 cubic terms", ROWS, 4, 1, 20),
        ("24 cubic terms", ROWS / 10, 24, 1, 10),
        ("a tensor", ROWS / 5, 1, 2, 10),
    ] {
        let inputs = terms * margins;
        let table = Sample { inputs, ..Sample::new(rows, "gaussian") }.table()?;
        let x = (0..inputs).map(|input| numbers(&table, &format!("x{input}")));
        let (x, y) = (x.collect::<Result<Vec<_>>>()?, numbers(&table, "y")?);

        let (basis, indices) = (&cubic_splines(size)?, Vec::from_iter(0..inputs));
        let products = indices.chunks(margins).map(|term| Product {
            factors: term.chunks(1).map(|inputs| Factor { basis, inputs }).collect(),
            sparse: false,
        });
        let layout = Layout::new(products.collect());
        group.throughput(Throughput::Elements(rows as u64));
        group.bench_function(name, |bencher| bencher.iter(|| sums(&layout, &x, y)));
    }
    Ok(())
}

fn sums(layout: &Layout<'_>, x: &[&[f64]], y: &[f64]) -> (PairSums, ColumnSums) {
    let (mut pairs, mut columns) = (PairSums::zeros(layout), ColumnSums::zeros(layout));
    let (mut tile, weights) = (Tile::new(layout), [1.0; TILE_ROWS]);
    for (index, y) in y.chunks(TILE_ROWS).enumerate() {
        tile.fill(y.len(), |input| &x[input][index * TILE_ROWS..][..y.len()]);
        pairs.add(&mut tile, &weights[..y.len()]);
        columns.add(&tile, y);
    }
    (pairs, columns)
}
