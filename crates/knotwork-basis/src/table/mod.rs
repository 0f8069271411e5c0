//! Piecewise polynomials as tables of coefficients: the form in which all of them are evaluated.

mod finder;
mod kernel;

use knotwork_core::{AlignedBuffer, RowBlock, Side};
use serde::{Deserialize, Serialize};

use crate::powers::falling_factorial;
use finder::Finder;
pub(crate) use kernel::{evaluate, evaluate_one};

/// How functions go on outside their domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Beyond {
    /// As the polynomial of the end piece.
    Polynomial,
    /// As the tangent at the end.
    Linear,
    /// At the value of the end.
    Constant,
    /// Repeating, with the domain as one period.
    Periodic,
}

/// A piece's local coordinate, and the first function that is not zero on it.
#[derive(Clone, Copy, Debug, Default)]
struct Frame {
    origin: f64,
    scale: f64,
    start: u32,
}

impl Frame {
    #[inline(always)]
    fn local(&self, x: f64) -> f64 {
        (x - self.origin) * self.scale
    }
}

#[derive(Clone, Copy, Debug)]
struct Period {
    low: f64,
    high: f64,
}

impl Period {
    #[inline(always)]
    fn holds(self, x: f64) -> bool {
        (self.low <= x) & (x <= self.high)
    }

    fn wrap(self, x: f64) -> f64 {
        if self.holds(x) {
            return x;
        }
        (self.low + (x - self.low).rem_euclid(self.high - self.low)).clamp(self.low, self.high)
    }
}

/// `width` neighbouring functions on each piece, as polynomials of `order` terms.
///
/// Piece 0 lies below the domain and the last piece above it, so that extrapolation costs no
/// branch. Inside, the local coordinate runs from 0 to 1 over a piece.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    breaks: Vec<f64>,
    order: usize,
    width: usize,
    finder: Finder,
    period: Option<Period>,
    frames: Vec<Frame>,
    /// Indexed by piece, then power, then function.
    coefficients: AlignedBuffer,
}

impl Table {
    /// Tabulates functions between increasing breaks, ends included. `write` gets the index of a
    /// span and its zeroed coefficients, and returns the span's first function.
    pub fn new(
        breaks: Vec<f64>,
        (order, width): (usize, usize),
        beyond: Beyond,
        mut write: impl FnMut(usize, &mut [f64]) -> usize,
    ) -> Self {
        let (spans, size) = (breaks.len() - 1, order * width);
        let (low, high) = (breaks[0], breaks[spans]);
        let mut coefficients = AlignedBuffer::zeros((spans + 2) * size);
        let mut frames = vec![Frame::default(); spans + 2];
        for (span, ends) in breaks.windows(2).enumerate() {
            let start = write(span, &mut coefficients[(span + 1) * size..][..size]) as u32;
            frames[span + 1] = Frame { origin: ends[0], scale: 1.0 / (ends[1] - ends[0]), start };
        }
        // The domain's last point belongs to its last piece.
        let finder = Finder::new([&breaks[..spans], &[high.next_up()]].concat());
        let period = (beyond == Beyond::Periodic).then_some(Period { low, high });
        let mut table = Self { breaks, order, width, finder, period, frames, coefficients };
        let terms = match beyond {
            Beyond::Polynomial | Beyond::Periodic => order,
            Beyond::Linear => 2,
            Beyond::Constant => 1,
        };
        for (outer, inner, end) in [(0, 1, low), (spans + 1, spans, high)] {
            let (frame, mut series) = (table.frames[inner], vec![0.0; size]);
            for (power, out) in series.chunks_mut(width.max(1)).take(terms).enumerate() {
                table.taylor_term(inner, frame.local(end), power, out);
            }
            table.set_piece(outer, Frame { origin: end, ..frame }, &series);
        }
        table
    }

    fn set_piece(&mut self, piece: usize, frame: Frame, coefficients: &[f64]) {
        self.frames[piece] = frame;
        let size = coefficients.len();
        self.coefficients[piece * size..][..size].copy_from_slice(coefficients);
    }

    /// Replaces the polynomial of a table of one function on an outer piece by one in powers of
    /// the distance from the domain.
    pub fn set_outer(&mut self, side: Side, coefficients: &[f64]) {
        let piece = if side == Side::Left { 0 } else { self.breaks.len() };
        self.set_piece(piece, Frame { scale: 1.0, ..self.frames[piece] }, coefficients);
    }

    /// The ends of the spans.
    pub fn breaks(&self) -> &[f64] {
        &self.breaks
    }

    pub fn ends(&self) -> (f64, f64) {
        (self.breaks[0], self.breaks[self.breaks.len() - 1])
    }

    pub fn order(&self) -> usize {
        self.order
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn is_periodic(&self) -> bool {
        self.period.is_some()
    }

    pub fn scale(&mut self, factor: f64) {
        self.coefficients.iter_mut().for_each(|coefficient| *coefficient *= factor);
    }

    /// The piece that holds a point, and the point moved into the period if there is one.
    pub fn locate(&self, x: f64, side: Side) -> (usize, f64) {
        let x = match self.period {
            Some(period) if side == Side::Left && period.wrap(x) == period.low => period.high,
            Some(period) => period.wrap(x),
            None => x,
        };
        (self.finder.count(if side == Side::Left { x.next_down() } else { x }), x)
    }

    /// Σ weight(p) cₚ tᵖ⁻ˡᵒʷᵉˢᵗ over a piece's coefficients from the `lowest` power up.
    #[inline]
    fn weighted_sum(
        &self,
        (piece, t): (usize, f64),
        lowest: usize,
        weight: impl Fn(usize) -> f64,
        out: &mut [f64],
    ) {
        out.fill(if t.is_nan() { t } else { 0.0 });
        for power in (lowest..self.order).rev() {
            let terms = &self.coefficients[(piece * self.order + power) * self.width..];
            let weight = weight(power);
            out.iter_mut().zip(terms).for_each(|(sum, term)| *sum = *sum * t + weight * term);
        }
    }

    /// The coefficient of a power in the expansion about the local coordinate `t`.
    fn taylor_term(&self, piece: usize, t: f64, power: usize, out: &mut [f64]) {
        let binomial = |p| falling_factorial(p, power) / falling_factorial(power, power);
        self.weighted_sum((piece, t), power, binomial, out);
    }

    /// A derivative of one piece's polynomials, at any point.
    pub fn piece_derivatives(&self, piece: usize, x: f64, order: usize, out: &mut [f64]) {
        let frame = &self.frames[piece];
        let chain = frame.scale.powi(order.min(self.order) as i32);
        let weight = |power| chain * falling_factorial(power, order);
        self.weighted_sum((piece, frame.local(x)), order, weight, out);
    }

    pub fn local_derivatives(&self, x: f64, order: usize, side: Side, out: &mut [f64]) -> usize {
        let (piece, x) = self.locate(x, side);
        self.piece_derivatives(piece, x, order, out);
        self.frames[piece].start as usize
    }

    pub fn derivatives(&self, x: f64, order: usize, side: Side, out: &mut [f64]) {
        let (piece, x) = self.locate(x, side);
        out.fill(0.0);
        let start = self.frames[piece].start as usize;
        self.piece_derivatives(piece, x, order, &mut out[start..][..self.width]);
    }

    pub fn integrals(&self, from: f64, to: f64, out: &mut [f64]) {
        out.fill(0.0);
        if let Some(Period { low, high }) = self.period {
            let turns = |x: f64| ((x - self.locate(x, Side::Right).1) / (high - low)).round();
            self.add_integrals(low, high, turns(to) - turns(from), out);
        }
        self.add_integrals(from, to, 1.0, out);
    }

    fn add_integrals(&self, from: f64, to: f64, factor: f64, out: &mut [f64]) {
        let [(first, from), (last, to)] = [from, to].map(|x| self.locate(x, Side::Right));
        if from > to {
            return self.add_integrals(to, from, -factor, out);
        }
        let size = self.order * self.width;
        for piece in first.min(last)..=last {
            let frame = &self.frames[piece];
            let a = frame.local(if piece == first { from } else { self.breaks[piece - 1] });
            let b = frame.local(if piece == last { to } else { self.breaks[piece] });
            let rows = self.coefficients[piece * size..][..size].chunks(self.width.max(1));
            for (power, terms) in (1..).zip(rows) {
                let area = factor * (b.powi(power) - a.powi(power)) / (power as f64 * frame.scale);
                let sums = out[frame.start as usize..].iter_mut();
                sums.zip(terms).for_each(|(sum, term)| *sum += area * term);
            }
        }
    }

    pub fn fill(&self, inputs: &[&[f64]], block: &mut RowBlock) {
        let points = inputs.first().copied().unwrap_or_default();
        let (starts, values) = block.reshape(points.len(), self.width);
        kernel::fill(self, points, starts, values);
    }
}

/// The methods of `Basis` for a type that has a method `table`.
macro_rules! evaluate_by_table {
    () => {
        fn values(&self, point: &[f64], out: &mut [f64]) {
            self.table().derivatives(point[0], 0, $crate::Side::Right, out);
        }
        fn derivatives(&self, x: f64, order: usize, side: $crate::Side, out: &mut [f64]) {
            self.table().derivatives(x, order, side, out);
        }
        fn integrals(&self, from: f64, to: f64, out: &mut [f64]) {
            self.table().integrals(from, to, out);
        }
        fn offsets(&self) -> Vec<usize> {
            (0..self.table().width()).collect()
        }
        fn fill(&self, inputs: &[&[f64]], block: &mut knotwork_core::RowBlock) {
            self.table().fill(inputs, block);
        }
        fn local_derivatives(
            &self,
            x: f64,
            n: usize,
            side: $crate::Side,
            out: &mut [f64],
        ) -> usize {
            self.table().local_derivatives(x, n, side, out)
        }
    };
}
pub(crate) use evaluate_by_table;

/// A table that is built when it is first needed, and shared between clones.
#[derive(Clone, Default)]
pub(crate) struct LazyTable(std::sync::Arc<std::sync::OnceLock<Table>>);

impl LazyTable {
    pub fn get_or_init(&self, build: impl FnOnce() -> Table) -> &Table {
        self.0.get_or_init(build)
    }
}

/// A table follows from its owner's other fields, so it adds nothing to a comparison or a printout.
impl PartialEq for LazyTable {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for LazyTable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("..")
    }
}
