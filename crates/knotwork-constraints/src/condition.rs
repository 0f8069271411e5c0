//! What can be asked of a function, and the rows that say so.

use std::fmt;

use knotwork_core::{Basis, RowBlock, Side};

use crate::row::Row;

/// A derivative that is this small beside its size nearby is rounding error.
const NEGLIGIBLE: f64 = 1e-12;
/// How much each order of a basis's default, numerical derivatives magnifies the error in its
/// values, on a domain of width 1.
const MAGNIFICATION: f64 = 1000.0;

/// One constraint as a user states it.
#[derive(Clone, Debug)]
pub(crate) enum Condition {
    Derivative {
        x: f64,
        order: usize,
        side: Side,
        value: f64,
    },
    Point {
        point: Vec<f64>,
        value: f64,
    },
    Integral {
        from: f64,
        to: f64,
        value: f64,
    },
    Continuous {
        x: f64,
        order: usize,
    },
    Periodic {
        from: f64,
        to: f64,
        order: usize,
    },
    SumToZero {
        inputs: Vec<Vec<f64>>,
    },
    Raw {
        entries: Vec<f64>,
        value: f64,
    },
    /// A condition on the ends of a basis that has none.
    NoDomain(&'static str),
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Derivative { x, order, value, .. } => {
                match ["value", "slope", "curvature"].get(*order) {
                    Some(word) => write!(f, "{word}({x}) == {value}"),
                    None => write!(f, "derivative({x}, {order}) == {value}"),
                }
            }
            Self::Point { point, value } => write!(f, "value({point:?}) == {value}"),
            Self::Integral { from, to, value } => write!(f, "integral({from}, {to}) == {value}"),
            Self::Continuous { x, order } => write!(f, "continuous({order}) at {x}"),
            Self::Periodic { order, .. } => write!(f, "periodic({order})"),
            Self::SumToZero { .. } => f.write_str("sum to zero"),
            Self::Raw { value, .. } => write!(f, "row · coefficients == {value}"),
            Self::NoDomain(name) => f.write_str(name),
        }
    }
}

/// Turns conditions into rows on a basis.
pub(crate) struct RowMaker<'a> {
    basis: &'a dyn Basis,
    offsets: Vec<usize>,
    breaks: Vec<f64>,
}

impl<'a> RowMaker<'a> {
    pub fn new(basis: &'a dyn Basis) -> Self {
        Self { basis, offsets: basis.offsets(), breaks: basis.breaks() }
    }

    /// A condition's rows, or the rest of a sentence that says why it has none.
    pub fn rows(&self, condition: &Condition) -> Result<Vec<Row>, String> {
        self.check(condition)?;
        let dense = |value: f64, fill: &dyn Fn(&mut [f64])| {
            let mut entries = vec![0.0; self.basis.dimension()];
            fill(&mut entries);
            vec![Row::new(entries.into_iter().enumerate(), value)]
        };
        Ok(match *condition {
            Condition::Derivative { x, order, side, value } => {
                let row = Row { right: value, ..self.derivative(x, order, side) };
                vec![row.unless_within(self.noise(x, order))]
            }
            Condition::Point { ref point, value } => {
                dense(value, &|out| self.basis.values(point, out))
            }
            Condition::Integral { from, to, value } => {
                dense(value, &|out| self.basis.integrals(from, to, out))
            }
            Condition::Continuous { x, order } => (0..=order).map(|k| self.jump(x, x, k)).collect(),
            Condition::Periodic { from, to, order } => {
                (0..=order).map(|k| self.jump(to, from, k)).collect()
            }
            Condition::SumToZero { ref inputs } => vec![self.sums(inputs)],
            Condition::Raw { ref entries, value } => {
                dense(value, &|out| out.copy_from_slice(entries))
            }
            Condition::NoDomain(_) => Vec::new(),
        })
    }

    fn check(&self, condition: &Condition) -> Result<(), String> {
        const HIGHEST_ORDER: usize = 30;
        let (inputs, dimension) = (self.basis.inputs(), self.basis.dimension());
        let (given, order, places) = match *condition {
            Condition::Derivative { x, order, .. } | Condition::Continuous { x, order } => {
                (1, order, vec![x])
            }
            Condition::Periodic { from, to, order } => (1, order, vec![from, to]),
            Condition::Integral { from, to, .. } => (1, 0, vec![from, to]),
            Condition::Point { ref point, .. } => (point.len(), 0, point.clone()),
            Condition::SumToZero { ref inputs } => {
                if inputs.windows(2).any(|pair| pair[0].len() != pair[1].len()) {
                    return Err("has inputs of unequal lengths".into());
                }
                (inputs.len(), 0, inputs.concat())
            }
            Condition::Raw { ref entries, .. } if entries.len() != dimension => {
                return Err(format!("has {} entries for {dimension} functions", entries.len()));
            }
            Condition::Raw { .. } => return Ok(()),
            Condition::NoDomain(_) => return Err("needs a basis that has a domain".into()),
        };
        if given != inputs {
            Err(format!("is for {given} input(s), but the basis has {inputs}"))
        } else if order > HIGHEST_ORDER {
            Err(format!("is past the limit of {HIGHEST_ORDER} on a derivative's order"))
        } else if !places.iter().all(|x| x.is_finite()) {
            Err("is at a point that is not finite".into())
        } else {
            Ok(())
        }
    }

    fn derivative(&self, x: f64, order: usize, side: Side) -> Row {
        let mut values = vec![0.0; self.offsets.len()];
        let start = self.basis.local_derivatives(x, order, side, &mut values);
        Row::new(self.offsets.iter().map(|offset| start + offset).zip(values), 0.0)
    }

    /// The rounding error to expect in each column of a derivative at `x`. Scaling would turn the
    /// noise of a constraint that already holds into a new constraint; this tells the two apart.
    fn noise(&self, x: f64, order: usize) -> impl Fn(usize) -> f64 + use<> {
        let domain = self.basis.domain();
        let width = domain.as_ref().map_or(x.abs().max(1.0), |d| d.end() - d.start());
        let (low, high) = domain.map_or((x - width, x + width), |d| d.into_inner());
        let below = self.breaks[..self.breaks.partition_point(|&b| b < x)].last();
        let above = self.breaks.get(self.breaks.partition_point(|&b| b <= x));
        let probes = [below.unwrap_or(&low), above.unwrap_or(&high)].map(|b| x + 0.37 * (b - x));
        let size = |probe: f64| {
            let size = |order| self.derivative(probe, order, Side::Right).size();
            size(order).max(size(0) / width.powi(order as i32))
        };
        let nearby = probes.map(size).into_iter().filter(|s| s.is_finite()).fold(0.0, f64::max);
        let values = self.derivative(x, 0, Side::Right);
        let magnification = 0.1 * (MAGNIFICATION / width).powi(order as i32);
        move |column| NEGLIGIBLE * (nearby + magnification * values.get(column).abs())
    }

    /// A derivative's limit from the left at `end`, less its value at `start`.
    fn jump(&self, end: f64, start: f64, order: usize) -> Row {
        let left = self.derivative(end, order, Side::Left);
        let right = self.derivative(start, order, Side::Right);
        let negated = right.entries.iter().map(|&(column, entry)| (column, -entry));
        let jump = Row::new(left.entries.iter().copied().chain(negated), 0.0);
        let noises = [end, start].map(|x| self.noise(x, order));
        jump.unless_within(|column| noises.iter().map(|noise| noise(column)).sum())
    }

    fn sums(&self, inputs: &[Vec<f64>]) -> Row {
        const TILE: usize = 256;
        let rows = inputs.first().map_or(0, Vec::len);
        let (mut sums, mut magnitude) = (vec![0.0; self.basis.dimension()], 0.0);
        let mut block = RowBlock::default();
        for first in (0..rows).step_by(TILE) {
            let tile: Vec<_> = inputs.iter().map(|x| &x[first..rows.min(first + TILE)]).collect();
            self.basis.fill(&tile, &mut block);
            for (start, values) in block.iter() {
                for (offset, value) in self.offsets.iter().zip(values) {
                    sums[start + offset] += value;
                    magnitude += value.abs();
                }
            }
        }
        Row::new(sums.into_iter().enumerate(), 0.0).unless_within(|_| NEGLIGIBLE * magnitude)
    }
}
