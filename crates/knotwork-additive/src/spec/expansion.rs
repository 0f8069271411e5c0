//! The factors of unpenalized terms.

use std::sync::Arc;

use knotwork_core::Basis;
use knotwork_formula::{Bound, Call, Expr};

use super::options::{finite, finite_numbers, knots_with_continuity, size};
use super::{Constraint, Custom, Extrapolate, Parsed, mistake};
use crate::limits::{MAX_BASIS_SIZE, MAX_DEGREE};

/// A variable, or a basis expansion of some.
#[derive(Clone)]
pub(crate) struct ExpansionSpec {
    pub label: String,
    pub inputs: Vec<Expr>,
    pub kind: ExpansionKind,
    pub constraints: Vec<Constraint>,
    pub extrapolate: Option<Extrapolate>,
}

#[derive(Clone)]
pub(crate) enum ExpansionKind {
    /// A number or a factor, as the data will say.
    Variable,
    Polynomial {
        degree: usize,
        raw: bool,
    },
    /// R's `bs()`, or with no degree its `ns()`.
    Splines {
        degree: Option<usize>,
        knots: InnerKnots,
        boundary: Option<(f64, f64)>,
        constant: bool,
    },
    Piecewise {
        degree: usize,
        knots: Vec<(f64, i32)>,
    },
    Fourier {
        order: usize,
        period: f64,
    },
    Custom(Arc<dyn Basis>),
}

#[derive(Clone)]
pub(crate) enum InnerKnots {
    AtQuantiles(usize),
    Given(Vec<f64>),
}

const COMMON: [&str; 2] = ["constrain", "extrapolate"];

impl ExpansionSpec {
    pub(super) fn new(factor: &Expr, customs: &[Custom]) -> Parsed<Self> {
        let label = factor.to_string();
        let Some((arguments, kind)) =
            factor.call().map(|call| kind(factor, call, customs)).transpose()?.flatten()
        else {
            let (inputs, kind) = (vec![factor.clone()], ExpansionKind::Variable);
            return Ok(Self { label, inputs, kind, constraints: Vec::new(), extrapolate: None });
        };
        let inputs: Vec<Expr> =
            arguments.get("x").iter().chain(arguments.rest()).map(|&e| e.clone()).collect();
        let needed = if let ExpansionKind::Custom(basis) = &kind { basis.inputs() } else { 1 };
        if inputs.len() != needed {
            return Err(mistake(
                factor,
                format!("this takes {needed} input, not {}", inputs.len()),
            ));
        }
        let (constraints, extrapolate) =
            (Constraint::given(&arguments)?, Extrapolate::given(&arguments)?);
        let has_ends = !matches!(kind, ExpansionKind::Fourier { .. } | ExpansionKind::Custom(_));
        if !has_ends && extrapolate.is_some_and(|rule| rule != Extrapolate::Error) {
            return Err(mistake(factor, "this basis has no ends to extrapolate from"));
        }
        if needed != 1 && !constraints.is_empty() {
            return Err(mistake(factor, "constraints need a term of one input"));
        }
        Ok(Self { label, inputs, kind, constraints, extrapolate })
    }
}

/// The kind of expansion that a call makes, unless it is an ordinary function of columns.
fn kind<'a>(
    factor: &Expr,
    call: &'a Call,
    customs: &[Custom],
) -> Parsed<Option<(Bound<'a>, ExpansionKind)>> {
    let custom =
        customs.iter().rfind(|custom| custom.name == call.name && custom.penalty.is_none());
    let positional: &[&str] = match call.name.as_str() {
        _ if custom.is_some() => &["..."],
        "poly" => &["x", "degree", "raw"],
        "bs" => &["x", "df", "knots", "degree", "intercept", "Boundary.knots"],
        "ns" => &["x", "df", "knots", "intercept", "Boundary.knots"],
        "piecewise" => &["x", "knots", "degree", "continuity"],
        "fourier" => &["x", "order", "period"],
        _ => return Ok(None),
    };
    let arguments = call.bind(positional, &COMMON)?;
    let second = call.arguments.get(1).filter(|second| second.name.is_none() && custom.is_none());
    if let Some(second) = second.filter(|second| !second.value.columns().is_empty()) {
        let message = format!("`{}` takes one input; for several, use `:` or te()", call.name);
        return Err(mistake(&second.value, message));
    }
    let whole = |name: &str, default: usize, least: usize, limit: usize| {
        arguments.get(name).map_or(Ok(default), |value| size(finite(value)?, value, least, limit))
    };
    let flag = |name: &str| arguments.get(name).map_or(Ok(false), Expr::boolean);
    let required = |name: &str| {
        arguments
            .get(name)
            .ok_or_else(|| mistake(factor, format!("`{}` needs `{name}=`", call.name)))
    };

    let kind = match (custom, call.name.as_str()) {
        (Some(custom), _) => ExpansionKind::Custom(custom.basis.clone()),
        (_, "poly") => ExpansionKind::Polynomial {
            degree: whole("degree", 1, 1, MAX_DEGREE)?,
            raw: flag("raw")?,
        },
        (_, "piecewise") => {
            let degree = whole("degree", 3, 0, MAX_DEGREE)?;
            let knots = knots_with_continuity(
                required("knots")?,
                arguments.get("continuity"),
                degree as i32 - 1,
            )?;
            let columns: i32 = knots.iter().map(|(_, continuity)| degree as i32 - continuity).sum();
            size(f64::from(columns) + degree as f64, factor, 0, MAX_BASIS_SIZE)?;
            ExpansionKind::Piecewise { degree, knots }
        }
        (_, "fourier") => {
            let period = required("period")?;
            let length = Some(finite(period)?).filter(|&length| length > 0.0);
            let period = length.ok_or_else(|| mistake(period, "the period must be positive"))?;
            ExpansionKind::Fourier { order: whole("order", 1, 1, MAX_BASIS_SIZE / 2)?, period }
        }
        (_, name) => {
            let degree = (name == "bs").then(|| whole("degree", 3, 1, MAX_DEGREE)).transpose()?;
            let constant = flag("intercept")?;
            let least = degree.unwrap_or(1) + usize::from(constant);
            let knots = match arguments.get("knots") {
                Some(knots) => {
                    let knots = knots_with_continuity(knots, None, 0)?;
                    size(knots.len() as f64, factor, 0, MAX_BASIS_SIZE)?;
                    InnerKnots::Given(knots.into_iter().map(|(knot, _)| knot).collect())
                }
                None => InnerKnots::AtQuantiles(whole("df", least, least, MAX_BASIS_SIZE)? - least),
            };
            let boundary =
                arguments.get("Boundary.knots").map(|ends| match finite_numbers(ends)?[..] {
                    [a, b] if a != b => Ok((a.min(b), a.max(b))),
                    _ => Err(mistake(ends, "give two different boundary knots")),
                });
            ExpansionKind::Splines { degree, knots, boundary: boundary.transpose()?, constant }
        }
    };
    Ok(Some((arguments, kind)))
}
