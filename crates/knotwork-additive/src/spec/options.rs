//! The values that terms' arguments take.

use std::fmt;

use knotwork_core::near_miss;
use knotwork_formula::{BinaryOperator, Bound, Expr, Node};

use super::{Parsed, mistake};
use crate::limits::MAX_MAGNITUDE;
use crate::typed::number;

/// An enum whose variants have names in formulas.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident, $what:literal { $($(#[$about:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$about])* $variant,)*
        }

        impl $name {
            pub(super) fn parse(text: &str, place: &Expr) -> Parsed<Self> {
                match text {
                    $($text => Ok(Self::$variant),)*
                    _ => Err(unknown($what, text, &[$($text),*], place)),
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self {
                    $(Self::$variant => $text,)*
                })
            }
        }
    };
}

fn unknown(what: &str, text: &str, known: &[&str], place: &Expr) -> knotwork_formula::FormulaError {
    let advice = match near_miss(text, known) {
        _ if ["ts", "cs"].contains(&text) => {
            "for shrinkage, use \"tp\" or \"cr\" with the select option".to_owned()
        }
        Some(near) if text.len() > 2 => format!("did you mean \"{near}\"?"),
        _ => format!("the choices are {}", known.join(", ")),
    };
    mistake(place, format!("there is no {what} \"{text}\"; {advice}"))
}

named! {
    /// The basis of a smooth, or of one margin of a tensor product.
    SmoothBasis, "basis" {
        /// A thin plate regression spline.
        ThinPlate = "tp",
        /// A natural cubic spline with knots at quantiles.
        CubicRegression = "cr",
        /// A cubic spline whose ends meet.
        CyclicCubic = "cc",
        /// B-splines with a difference penalty.
        PSplines = "ps",
        /// P-splines whose ends meet.
        CyclicPSplines = "cp",
        /// B-splines with a derivative penalty.
        BSplines = "bs",
        /// The cubic smoothing spline, with a knot at every distinct value.
        SmoothingSpline = "ss",
        /// A random effect.
        RandomEffect = "re",
        /// A random curve for each level of a factor.
        CurvePerGroup = "fs",
    }
}

named! {
    /// A shape that a smooth keeps at every input.
    Shape, "shape" {
        /// It never falls.
        Increasing = "increasing",
        /// It never rises.
        Decreasing = "decreasing",
        /// Its slope never falls.
        Convex = "convex",
        /// Its slope never rises.
        Concave = "concave",
        /// It is never below zero. It then carries the model's constant.
        Positive = "positive",
    }
}

named! {
    /// What a one-input term does beyond its training range.
    Extrapolate, "way to extrapolate" {
        /// It goes on as a straight line.
        Linear = "linear",
        /// It stays at its last value.
        Constant = "constant",
        /// Prediction refuses the row.
        Error = "error",
    }
}

impl SmoothBasis {
    pub(crate) fn is_cyclic(self) -> bool {
        matches!(self, Self::CyclicCubic | Self::CyclicPSplines)
    }
}

impl Extrapolate {
    pub(super) fn given(arguments: &Bound<'_>) -> Parsed<Option<Self>> {
        arguments.get("extrapolate").map(|rule| Self::parse(&rule.text()?, rule)).transpose()
    }
}

/// An exact linear constraint on a one-input term f. The last field is the right-hand side.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Constraint {
    /// f(x).
    Value(f64, f64),
    /// f′(x).
    Slope(f64, f64),
    /// f″(x).
    Curvature(f64, f64),
    /// The integral of f between two points.
    Integral(f64, f64, f64),
}

impl Constraint {
    /// Whether it settles the term's constant, and so takes the place of centring.
    pub(crate) fn sets_level(&self) -> bool {
        matches!(self, Self::Value(..) | Self::Integral(..))
    }

    pub(super) fn given(arguments: &Bound<'_>) -> Parsed<Vec<Self>> {
        let Some(list) = arguments.get("constrain") else { return Ok(Vec::new()) };
        elements(list).into_iter().map(Self::parse).collect()
    }

    fn parse(equation: &Expr) -> Parsed<Self> {
        let malformed = || {
            mistake(
                equation,
                "write a constraint as value(0) == 1, slope(0) == 1, curvature(0) == 1 or integral(0, 2) == 1",
            )
        };
        let Node::Binary(BinaryOperator::Equal, left, right) = &equation.node else {
            return Err(malformed());
        };
        let call = left.call().ok_or_else(malformed)?;
        let at = call.arguments.iter().map(|argument| finite(&argument.value));
        let (at, right) = (at.collect::<Parsed<Vec<_>>>()?, finite(right)?);
        match (call.name.as_str(), &at[..]) {
            ("value", &[x]) => Ok(Self::Value(x, right)),
            ("slope", &[x]) => Ok(Self::Slope(x, right)),
            ("curvature", &[x]) => Ok(Self::Curvature(x, right)),
            ("integral", &[from, to]) => Ok(Self::Integral(from, to, right)),
            _ => Err(malformed()),
        }
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, at, right) = match *self {
            Self::Value(x, right) => ("value", number(x), right),
            Self::Slope(x, right) => ("slope", number(x), right),
            Self::Curvature(x, right) => ("curvature", number(x), right),
            Self::Integral(from, to, right) => {
                ("integral", format!("{}, {}", number(from), number(to)), right)
            }
        };
        write!(f, "{name}({at}) == {}", number(right))
    }
}

/// The elements of `c(...)` or `list(...)`; anything else is a list of one.
pub(super) fn elements(list: &Expr) -> Vec<&Expr> {
    match list.call().filter(|call| call.name == "c" || call.name == "list") {
        Some(call) => call.arguments.iter().map(|argument| &argument.value).collect(),
        None => vec![list],
    }
}

pub(super) fn finite_numbers(list: &Expr) -> Parsed<Vec<f64>> {
    let numbers = list.numbers()?;
    if numbers.iter().all(|number| number.abs() <= MAX_MAGNITUDE) {
        Ok(numbers)
    } else {
        Err(mistake(list, format!("this must be a number within the limit of ±{MAX_MAGNITUDE:e}")))
    }
}

pub(super) fn finite(value: &Expr) -> Parsed<f64> {
    match finite_numbers(value)?[..] {
        [only] => Ok(only),
        _ => Err(mistake(value, "this must be one number")),
    }
}

/// A whole number from `least` up to a limit.
pub(super) fn size(value: f64, place: &Expr, least: usize, limit: usize) -> Parsed<usize> {
    if value > limit as f64 {
        Err(mistake(place, format!("{} is past the limit of {limit}", number(value))))
    } else if value.fract() == 0.0 && value >= least as f64 {
        Ok(value as usize)
    } else {
        Err(mistake(place, format!("this must be a whole number, {least} or more")))
    }
}

/// Knots in increasing order, with the continuity at each: one given for all, or one for each.
pub(super) fn knots_with_continuity(
    knots: &Expr,
    continuity: Option<&Expr>,
    default: i32,
) -> Parsed<Vec<(f64, i32)>> {
    let places = finite_numbers(knots)?;
    size(places.len() as f64, knots, 0, crate::limits::MAX_DISTINCT_VALUES + 2)?;
    let orders = match continuity {
        None => vec![default],
        Some(orders) => {
            let values = finite_numbers(orders)?;
            if values.len() != 1 && values.len() != places.len() {
                return Err(mistake(
                    orders,
                    format!("give one continuity, or one for each of the {} knots", places.len()),
                ));
            }
            if values.iter().any(|&v| v.fract() != 0.0 || v < -1.0 || v > f64::from(default)) {
                return Err(mistake(
                    orders,
                    format!("continuity goes from -1, a jump, to {default}, the degree less 1"),
                ));
            }
            values.into_iter().map(|order| order as i32).collect()
        }
    };
    let mut paired: Vec<(f64, i32)> = places.into_iter().zip(orders.into_iter().cycle()).collect();
    paired.sort_by(|a, b| a.0.total_cmp(&b.0));
    match paired.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => Err(mistake(
            knots,
            format!(
                "the knot {} is given twice; for a kink or a jump, use continuity=",
                number(pair[0].0)
            ),
        )),
        None => Ok(paired),
    }
}
