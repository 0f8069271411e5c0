//! Horner's rule over many points.

use multiversion::multiversion;

use super::Table;

/// Writes each point's row. Cubics get loops whose lengths are known to the compiler.
#[multiversion(targets("x86_64+avx2+fma"))]
pub(super) fn fill(table: &Table, points: &[f64], starts: &mut [u32], values: &mut [f64]) {
    match (table.order, table.width) {
        (4, 4) => fill_in_lanes::<4>(table, (4, 4), points, starts, values),
        (4, width @ 5..) => fill_in_lanes::<4>(table, (4, width), points, starts, values),
        shape @ (_, 4..) => fill_in_lanes::<4>(table, shape, points, starts, values),
        shape @ (_, 2..) => fill_in_lanes::<2>(table, shape, points, starts, values),
        (order, 1) => fill_in_lanes::<1>(table, (order, 1), points, starts, values),
        (_, 0) => starts.fill(0),
    }
}

#[inline(always)]
fn fill_in_lanes<const LANES: usize>(
    table: &Table,
    (order, width): (usize, usize),
    points: &[f64],
    starts: &mut [u32],
    values: &mut [f64],
) {
    let locate = locator(table, order * width);
    for ((&x, start), row) in points.iter().zip(starts).zip(values.chunks_exact_mut(width)) {
        let (first, t, coefficients) = locate(x);
        *start = first;
        for group in 0..width.div_ceil(LANES) {
            // The last group overlaps the one before it, so no width leaves a remainder.
            let column = (group * LANES).min(width - LANES);
            let sums = horner::<LANES>(&coefficients[column..], order, width, t);
            row[column..][..LANES].copy_from_slice(&sums);
        }
    }
}

/// Writes the values of a table of one function.
#[multiversion(targets("x86_64+avx2+fma"))]
pub(crate) fn evaluate(table: &Table, points: &[f64], values: &mut [f64]) {
    match table.order {
        4 => evaluate_order(table, 4, points, values),
        order => evaluate_order(table, order, points, values),
    }
}

#[inline(always)]
fn evaluate_order(table: &Table, order: usize, points: &[f64], values: &mut [f64]) {
    let locate = locator(table, order);
    for (&x, value) in points.iter().zip(values) {
        let (_, t, coefficients) = locate(x);
        [*value] = horner(coefficients, order, 1, t);
    }
}

/// Maps a point to its piece's first column, its local coordinate and the piece's coefficients.
#[inline(always)]
fn locator<'a>(table: &'a Table, size: usize) -> impl Fn(f64) -> (u32, f64, &'a [f64]) {
    let (count, period) = (table.finder.counter(), table.period);
    let (frames, coefficients) = (&table.frames[..], &table.coefficients[..]);
    #[inline(always)]
    move |x| {
        let x = period.map_or(x, |period| period.wrap(x));
        let piece = count(x);
        let frame = &frames[piece];
        (frame.start, frame.local(x), &coefficients[piece * size..][..size])
    }
}

#[inline(always)]
fn horner<const LANES: usize>(rows: &[f64], order: usize, width: usize, t: f64) -> [f64; LANES] {
    let mut sums = [0.0; LANES];
    sums.copy_from_slice(&rows[(order - 1) * width..][..LANES]);
    for power in (0..order - 1).rev() {
        let terms = &rows[power * width..][..LANES];
        for lane in 0..LANES {
            sums[lane] = sums[lane] * t + terms[lane];
        }
    }
    sums
}
