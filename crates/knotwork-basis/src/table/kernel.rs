//! Horner's rule over many points.

use multiversion::multiversion;

use super::{Frame, Table};

/// Points whose cells are found together, by vector instructions.
const BATCH: usize = 256;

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
    let pieces = Pieces::new(table, order * width);
    // Clearing a batch would cost more than one point does.
    if let ([x], [start]) = (points, &mut *starts) {
        let (piece, x) = table.locate(*x, knotwork_core::Side::Right);
        return pieces.write::<LANES>(piece, x, order, start, &mut values[..width]);
    }
    let mut batch = Batch::new();
    let outputs = starts.chunks_mut(BATCH).zip(values.chunks_mut(BATCH * width));
    for (points, (starts, values)) in points.chunks(BATCH).zip(outputs) {
        let (points, found) = batch.locate(table, points);
        let rows = starts.iter_mut().zip(values.chunks_exact_mut(width));
        for ((&x, &piece), (start, row)) in points.iter().zip(found).zip(rows) {
            pieces.write::<LANES>(piece as usize, x, order, start, row);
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
    let (mut batch, pieces) = (Batch::new(), Pieces::new(table, order));
    for (points, values) in points.chunks(BATCH).zip(values.chunks_mut(BATCH)) {
        let (points, found) = batch.locate(table, points);
        for ((&x, &piece), value) in points.iter().zip(found).zip(values) {
            *value = pieces.value(piece as usize, x);
        }
    }
}

/// The value of a table of one function at one point.
pub(crate) fn evaluate_one(table: &Table, x: f64) -> f64 {
    let (piece, x) = table.locate(x, knotwork_core::Side::Right);
    Pieces::new(table, table.order).value(piece, x)
}

/// Scratch space for finding the pieces of up to [`BATCH`] points.
struct Batch {
    wrapped: [f64; BATCH],
    pieces: [u32; BATCH],
}

impl Batch {
    #[inline(always)]
    fn new() -> Self {
        Self { wrapped: [0.0; BATCH], pieces: [0; BATCH] }
    }

    /// The points, moved into the period if there is one, and their pieces.
    #[inline(always)]
    fn locate<'a>(&'a mut self, table: &Table, mut points: &'a [f64]) -> (&'a [f64], &'a [u32]) {
        if let Some(period) = table.period
            && points.iter().fold(false, |any, &x| any | !period.holds(x))
        {
            self.wrapped.iter_mut().zip(points).for_each(|(wrapped, &x)| *wrapped = period.wrap(x));
            points = &self.wrapped[..points.len()];
        }
        table.finder.count_all(points, &mut self.pieces);
        (points, &self.pieces)
    }
}

/// A table's pieces, borrowed so that a loop keeps them in registers.
struct Pieces<'a> {
    frames: &'a [Frame],
    coefficients: &'a [f64],
    size: usize,
}

impl<'a> Pieces<'a> {
    #[inline(always)]
    fn new(table: &'a Table, size: usize) -> Self {
        let coefficients = &table.coefficients[..table.frames.len() * size];
        Self { frames: &table.frames, coefficients, size }
    }

    #[inline(always)]
    fn get(&self, piece: usize) -> (&Frame, &[f64]) {
        (&self.frames[piece], &self.coefficients[piece * self.size..][..self.size])
    }

    #[inline(always)]
    fn write<const LANES: usize>(
        &self,
        piece: usize,
        x: f64,
        order: usize,
        start: &mut u32,
        row: &mut [f64],
    ) {
        let ((frame, coefficients), width) = (self.get(piece), row.len());
        let t = frame.local(x);
        *start = frame.start;
        for group in 0..width.div_ceil(LANES) {
            // The last group overlaps the one before it, so no width leaves a remainder.
            let column = (group * LANES).min(width - LANES);
            let sums = horner::<LANES>(&coefficients[column..], order, width, t);
            row[column..][..LANES].copy_from_slice(&sums);
        }
    }

    #[inline(always)]
    fn value(&self, piece: usize, x: f64) -> f64 {
        let (frame, coefficients) = self.get(piece);
        let is_lost = self.size == 1 && x.is_nan();
        if is_lost { x } else { horner::<1>(coefficients, self.size, 1, frame.local(x))[0] }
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
