//! A term with its coefficients multiplied in: a function of the model's variables.

use knotwork_basis::prelude::Piecewise;
use knotwork_basis::{Piece, ThinPlate};
use knotwork_core::{Basis, Side, matrix_format};
use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize, Serializer};

use super::{ExportError, Result};
use crate::design::{Block, Margin, MarginBasis};
use crate::frame::Frame;

/// The most polynomial pieces, levels and knots in one export.
const MAX_PIECES: usize = 1_000_000;

/// Past this degree, one power series over the whole range loses digits.
const HIGHEST_UNDIVIDED_DEGREE: usize = 8;

/// A function of some variables, which are indices into the equation's.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Shape<'m> {
    Constant {
        value: f64,
    },
    Pieces {
        variable: usize,
        period: Option<[f64; 2]>,
        #[serde(serialize_with = "write_pieces")]
        pieces: Vec<Piece>,
    },
    Fourier {
        variable: usize,
        period: f64,
        /// The weights of the sine and the cosine of each harmonic.
        harmonics: Vec<[f64; 2]>,
    },
    /// Zero at any level that is not listed.
    Levels {
        variable: usize,
        levels: Vec<Level<'m>>,
    },
    /// Σ w·s·ln s, where s is the squared distance from a knot. Each knot is x, z and w.
    Radial {
        variables: [usize; 2],
        knots: Vec<[f64; 3]>,
    },
    Sum {
        of: Vec<Self>,
    },
    Product {
        of: [Box<Self>; 2],
    },
}

#[derive(Serialize)]
pub struct Level<'m> {
    pub level: &'m str,
    pub function: Shape<'m>,
}

/// JSON has no infinity, so an open end is `null`.
fn write_pieces<S: Serializer>(pieces: &[Piece], out: S) -> std::result::Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Written<'p> {
        from: f64,
        to: f64,
        origin: f64,
        coefficients: &'p [f64],
    }
    out.collect_seq(pieces.iter().map(|&Piece { from, to, origin, ref coefficients }| Written {
        from,
        to,
        origin,
        coefficients,
    }))
}

impl Shape<'_> {
    pub fn sum(of: Vec<Self>) -> Self {
        match <[Self; 1]>::try_from(of) {
            Ok([only]) => only,
            Err(of) if of.is_empty() => Self::Constant { value: 0.0 },
            Err(of) => Self::Sum { of },
        }
    }

    pub fn polynomial(variable: usize, origin: f64, coefficients: Vec<f64>) -> Self {
        let piece = Piece { from: f64::NEG_INFINITY, to: f64::INFINITY, origin, coefficients };
        Self::Pieces { variable, period: None, pieces: vec![piece] }
    }
}

/// Turns blocks and their local coefficients into shapes.
pub struct Shaper<'m> {
    frame: &'m Frame,
    /// The frame's index of each variable that is exported, in increasing order.
    variables: Vec<usize>,
    label: &'m str,
    pieces: usize,
}

impl<'m> Shaper<'m> {
    pub fn new(frame: &'m Frame, variables: Vec<usize>) -> Self {
        Self { frame, variables, label: "", pieces: 0 }
    }

    /// The exported index of one of the frame's variables.
    pub fn position(&self, variable: usize) -> usize {
        self.variables.partition_point(|&other| other < variable)
    }

    /// The shape of a block of the term with this label.
    pub fn block(&mut self, label: &'m str, block: &Block, weights: &[f64]) -> Result<Shape<'m>> {
        self.label = label;
        self.product(&block.margins.iter().collect::<Vec<_>>(), weights)
    }

    /// Takes one margin out of a product: Σ hⱼ·gⱼ, where gⱼ combines the other margins.
    fn product(&mut self, margins: &[&Margin], weights: &[f64]) -> Result<Shape<'m>> {
        let dimension = |margin: &Margin| margin.basis.get().dimension();
        let is_factor = |margin: &Margin| matches!(margin.basis, MarginBasis::Indicators(_));
        // Factors go first, so that a row meets one branch, and the largest basis is left for last.
        let cost = |&index: &usize| (!is_factor(margins[index]), dimension(margins[index]));
        let Some(chosen) = (0..margins.len()).min_by_key(cost) else {
            return Ok(Shape::Constant { value: weights[0] });
        };
        let (margin, mut others) = (margins[chosen], margins.to_vec());
        others.remove(chosen);
        if others.is_empty() && !is_factor(margin) {
            return self.margin(margin, weights);
        }

        let run: usize = others[chosen..].iter().map(|other| dimension(other)).product();
        let mut partners = Vec::new();
        for column in 0..dimension(margin) {
            let own = weights.chunks(run).skip(column).step_by(dimension(margin));
            let own: Vec<f64> = own.flatten().copied().collect();
            if own.iter().any(|&weight| weight != 0.0) {
                partners.push((column, self.product(&others, &own)?));
            }
        }
        self.count(partners.len())?;
        if let Some(names) = self.frame.variables[margin.inputs[0]].levels() {
            let level =
                |(index, function)| Level { level: String::as_str(&names[index]), function };
            let levels = partners.into_iter().map(level).collect();
            return Ok(Shape::Levels { variable: self.position(margin.inputs[0]), levels });
        }
        let products = partners.into_iter().map(|(column, partner)| {
            let unit: Vec<f64> = (0..dimension(margin)).map(|j| f64::from(j == column)).collect();
            Ok(Shape::Product { of: [self.margin(margin, &unit)?, partner].map(Box::new) })
        });
        products.collect::<Result<_>>().map(Shape::sum)
    }

    fn margin(&mut self, margin: &Margin, weights: &[f64]) -> Result<Shape<'m>> {
        let variable = self.position(margin.inputs.first().copied().unwrap_or_default());
        let mut period = None;
        let pieces = match &margin.basis {
            MarginBasis::Splines(splines) => {
                let curve = splines.curve(weights);
                period = curve.is_periodic().then(|| curve.domain().into_inner().into());
                curve.pieces()
            }
            MarginBasis::Powers(powers) => {
                vec![series(powers, weights, *powers.degrees().end(), powers.centre())]
            }
            MarginBasis::Orthogonal(basis) => {
                let range = self.frame.variables[margin.inputs[0]].range();
                divided_series(basis, weights, range.unwrap_or_default())
            }
            MarginBasis::Fourier(fourier) => {
                let harmonics = weights.as_chunks().0.to_vec();
                self.count(harmonics.len())?;
                return Ok(Shape::Fourier { variable, period: fourier.period(), harmonics });
            }
            MarginBasis::ThinPlate(basis) => return self.surface(basis, &margin.inputs, weights),
            MarginBasis::Indicators(_) | MarginBasis::Custom(_) => {
                return Err(self.refusal("its basis is defined in Rust code"));
            }
        };
        self.count(pieces.len())?;
        if !pieces.iter().flat_map(|piece| &piece.coefficients).all(|c| c.is_finite()) {
            return Err(self.refusal("its polynomial coefficients overflow; rescale its input"));
        }
        Ok(Shape::Pieces { variable, period, pieces: tidied(pieces) })
    }

    /// A thin plate spline of two inputs: r²·ln r / 8π about each knot, and a plane.
    fn surface(&mut self, basis: &ThinPlate, inputs: &[usize], of: &[f64]) -> Result<Shape<'m>> {
        #[derive(Deserialize)]
        struct Saved {
            means: [f64; 2],
            deviations: [f64; 2],
            #[serde(with = "matrix_format")]
            weights: DMatrix<f64>,
        }
        let ([xs, zs], 2, Some((curved, &[value, slopes @ ..]))) =
            (basis.knots(), basis.order(), of.split_last_chunk::<3>())
        else {
            return Err(
                self.refusal("a thin plate spline needs one or two inputs and m=2; use te()")
            );
        };
        let saved = serde_json::to_value(basis).and_then(Saved::deserialize);
        let Saved { means, deviations, weights } = saved.map_err(|error| self.refusal(error))?;
        self.count(xs.len())?;

        let variables = [0, 1].map(|j| self.position(inputs[j]));
        let weights =
            weights.tr_mul(&DVector::from_column_slice(curved)) / (16.0 * std::f64::consts::PI);
        let knots = (0..xs.len()).map(|knot| [xs[knot], zs[knot], weights[knot]]).collect();
        let line = |j: usize, at_mean| {
            Shape::polynomial(variables[j], means[j], vec![at_mean, slopes[j] / deviations[j]])
        };
        Ok(Shape::sum(vec![line(0, value), line(1, 0.0), Shape::Radial { variables, knots }]))
    }

    fn count(&mut self, pieces: usize) -> Result<()> {
        self.pieces += pieces;
        if self.pieces <= MAX_PIECES {
            return Ok(());
        }
        Err(self.refusal(format!("it takes the export past the limit of {MAX_PIECES} pieces")))
    }

    fn refusal(&self, reason: impl ToString) -> ExportError {
        ExportError::inexpressible(self.label, reason)
    }
}

/// The Taylor series of a combination of polynomials, which holds everywhere.
fn series(basis: &dyn Basis, weights: &[f64], degree: usize, origin: f64) -> Piece {
    let (mut derivatives, mut factorial) = (vec![0.0; weights.len()], 1.0);
    let coefficient = |power: usize| {
        factorial *= power.max(1) as f64;
        basis.derivatives(origin, power, Side::Right, &mut derivatives);
        derivatives.iter().zip(weights).map(|(d, weight)| d * weight).sum::<f64>() / factorial
    };
    let coefficients = (0..=degree).map(coefficient).collect();
    Piece { from: f64::NEG_INFINITY, to: f64::INFINITY, origin, coefficients }
}

/// Orthogonal polynomials as a series about the middle of each of some equal parts of a range.
fn divided_series(basis: &dyn Basis, weights: &[f64], (low, high): (f64, f64)) -> Vec<Piece> {
    let degree = weights.len();
    let parts = if degree <= HIGHEST_UNDIVIDED_DEGREE { 1 } else { degree };
    let edge = |part: usize| low + (high - low) * part as f64 / parts as f64;
    let piece = |part: usize| Piece {
        from: if part == 0 { f64::NEG_INFINITY } else { edge(part) },
        to: if part + 1 == parts { f64::INFINITY } else { edge(part + 1) },
        ..series(basis, weights, degree, edge(part).midpoint(edge(part + 1)))
    };
    (0..parts).map(piece).collect()
}

/// Drops leading powers that are zero, and joins neighbours that are the same constant.
fn tidied(mut pieces: Vec<Piece>) -> Vec<Piece> {
    for piece in &mut pieces {
        let degree = piece.coefficients.iter().rposition(|&c| c != 0.0).unwrap_or(0);
        piece.coefficients.truncate(degree + 1);
    }
    pieces.dedup_by(|next, kept| {
        let same = kept.coefficients.len() == 1 && kept.coefficients == next.coefficients;
        if same {
            kept.to = next.to;
        }
        same
    });
    pieces
}
