//! Terms written in Rust. Each stands for a term of the formula language, so a model built from
//! them has a formula too, and the same checks.

use std::fmt::Display;

use knotwork_basis::PenalizedBasis;
use knotwork_core::Basis;
use knotwork_formula::{Expr, Node};

use crate::spec::Custom;
use crate::{Constraint, Extrapolate, Shape, SmoothBasis};

/// Any term that [`Gam::term`](crate::Gam::term) accepts.
#[derive(Clone)]
pub struct TypedTerm {
    pub(crate) text: String,
    pub(crate) customs: Vec<Custom>,
}

impl TypedTerm {
    /// An offset, which is added to the linear predictor as it stands.
    pub fn offset(input: impl Into<Expr>) -> Self {
        Invocation::new("offset", [input]).into()
    }

    /// Takes the intercept out.
    pub fn no_intercept() -> Self {
        Self { text: "0".to_owned(), customs: Vec::new() }
    }

    /// The interaction of unpenalized terms, as `a:b` in a formula.
    pub fn interaction(factors: impl IntoIterator<Item = Expansion>) -> Self {
        let (texts, customs): (Vec<_>, Vec<_>) =
            factors.into_iter().map(Self::from).map(|term| (term.text, term.customs)).unzip();
        Self { text: texts.join(":"), customs: customs.concat() }
    }
}

/// A call in a formula. With no function, it is its one input.
#[derive(Clone)]
struct Invocation {
    function: String,
    inputs: Vec<String>,
    /// Each named argument's values, which go in `c(...)` if there are several.
    arguments: Vec<(&'static str, Vec<String>)>,
    customs: Vec<Custom>,
}

fn literal(node: Node) -> String {
    Expr { node, span: 0..0 }.to_string()
}

pub(crate) fn number(value: f64) -> String {
    literal(Node::Number(value))
}

fn quoted(text: impl Display) -> String {
    literal(Node::Text(text.to_string()))
}

impl Invocation {
    fn new(function: &str, inputs: impl IntoIterator<Item = impl Into<Expr>>) -> Self {
        let inputs = inputs.into_iter().map(|input| input.into().to_string()).collect();
        Self { function: function.to_owned(), inputs, arguments: Vec::new(), customs: Vec::new() }
    }

    /// Adds values to an argument.
    fn with(mut self, name: &'static str, values: impl IntoIterator<Item = impl Display>) -> Self {
        let values = values.into_iter().map(|value| value.to_string());
        match self.arguments.iter_mut().find(|(own, _)| *own == name) {
            Some((_, own)) => own.extend(values),
            None => self.arguments.push((name, values.collect())),
        }
        self
    }

    fn with_numbers(self, name: &'static str, values: &[f64]) -> Self {
        self.with(name, values.iter().copied().map(number))
    }
}

impl From<Invocation> for TypedTerm {
    fn from(Invocation { function, mut inputs, arguments, customs }: Invocation) -> Self {
        inputs.extend(arguments.into_iter().map(|(name, values)| match &values[..] {
            [only] => format!("{name}={only}"),
            _ => format!("{name}=c({})", values.join(", ")),
        }));
        let inside = inputs.join(", ");
        let text = if function.is_empty() {
            inside
        } else {
            format!("{}({inside})", Expr::column(&function))
        };
        Self { text, customs }
    }
}

/// An unpenalized term: a variable, or a basis expansion of one.
#[derive(Clone)]
pub struct Expansion(Invocation);

impl Expansion {
    /// A column or expression as it stands: a line for numbers, a factor for text and booleans.
    pub fn linear(input: impl Into<Expr>) -> Self {
        let input = input.into();
        let plain = matches!(input.node, Node::Name(_) | Node::Call(_));
        Self(Invocation::new(if plain { "" } else { "I" }, [input]))
    }

    /// A column of any kind as a factor.
    pub fn factor(input: impl Into<Expr>) -> Self {
        Self(Invocation::new("factor", [input]))
    }

    /// Orthogonal polynomials.
    pub fn polynomial(input: impl Into<Expr>, degree: usize) -> Self {
        Self(Invocation::new("poly", [input]).with("degree", [degree]))
    }

    /// Cubic B-splines with `df` columns, as R's `bs()`.
    pub fn b_splines(input: impl Into<Expr>, df: usize) -> Self {
        Self(Invocation::new("bs", [input]).with("df", [df]))
    }

    /// Natural cubic splines with `df` columns, as R's `ns()`.
    pub fn natural_splines(input: impl Into<Expr>, df: usize) -> Self {
        Self(Invocation::new("ns", [input]).with("df", [df]))
    }

    /// A polynomial per piece. `continuity` is the highest continuous derivative: −1 allows a jump.
    pub fn piecewise(
        input: impl Into<Expr>,
        knots: &[f64],
        degree: usize,
        continuity: i32,
    ) -> Self {
        let call = Invocation::new("piecewise", [input]).with_numbers("knots", knots);
        Self(call.with("degree", [degree]).with("continuity", [continuity]))
    }

    /// Sine and cosine pairs.
    pub fn fourier(input: impl Into<Expr>, order: usize, period: f64) -> Self {
        Self(
            Invocation::new("fourier", [input])
                .with("order", [order])
                .with_numbers("period", &[period]),
        )
    }

    /// A basis of your own. `name` labels the term.
    pub fn custom(
        name: &str,
        inputs: impl IntoIterator<Item = impl Into<Expr>>,
        basis: impl Basis + 'static,
    ) -> Self {
        Self(Invocation {
            customs: vec![Custom::unpenalized(name, basis)],
            ..Invocation::new(name, inputs)
        })
    }

    /// Adds an exact constraint.
    pub fn constrain(self, constraint: Constraint) -> Self {
        Self(self.0.with("constrain", [constraint]))
    }

    /// Sets what happens beyond the training range.
    pub fn extrapolate(self, rule: Extrapolate) -> Self {
        Self(self.0.with("extrapolate", [quoted(rule)]))
    }
}

impl From<Expansion> for TypedTerm {
    fn from(term: Expansion) -> Self {
        term.0.into()
    }
}

/// A penalized smooth. For a tensor product, call [`basis`](Self::basis) and [`k`](Self::k) once
/// for all margins or once for each.
#[derive(Clone)]
pub struct Smooth(Invocation);

impl Smooth {
    /// A smooth of one or more inputs, as `s()`.
    pub fn new(inputs: impl IntoIterator<Item = impl Into<Expr>>) -> Self {
        Self(Invocation::new("s", inputs))
    }

    /// A tensor product, as `te()`.
    pub fn tensor(inputs: impl IntoIterator<Item = impl Into<Expr>>) -> Self {
        Self(Invocation::new("te", inputs))
    }

    /// A tensor product without its main effects, as `ti()`.
    pub fn interaction(inputs: impl IntoIterator<Item = impl Into<Expr>>) -> Self {
        Self(Invocation::new("ti", inputs))
    }

    /// Sets the basis.
    pub fn basis(self, basis: SmoothBasis) -> Self {
        Self(self.0.with("bs", [quoted(basis)]))
    }

    /// Sets a penalized basis of your own.
    pub fn custom<B: Basis + 'static>(mut self, name: &str, basis: PenalizedBasis<B>) -> Self {
        self.0.customs.push(Custom::penalized(name, basis));
        Self(self.0.with("bs", [quoted(name)]))
    }

    /// Sets the size of the basis.
    pub fn k(self, size: usize) -> Self {
        Self(self.0.with("k", [size]))
    }

    /// Lets the basis grow while the data ask for more.
    pub fn automatic_k(self) -> Self {
        Self(self.0.with("k", [quoted("auto")]))
    }

    /// Sets the orders of the basis and its penalty, as mgcv's `m`.
    pub fn orders(self, orders: &[usize]) -> Self {
        Self(self.0.with("m", orders))
    }

    /// Multiplies the smooth by a number, or gives each level of a factor a smooth of its own.
    pub fn by(self, input: impl Into<Expr>) -> Self {
        Self(self.0.with("by", [input.into()]))
    }

    /// Sets the ends of a cyclic smooth's period.
    pub fn period(self, from: f64, to: f64) -> Self {
        Self(self.0.with_numbers("period", &[from, to]))
    }

    /// Sets the knots.
    pub fn knots(self, knots: &[f64]) -> Self {
        Self(self.0.with_numbers("knots", knots))
    }

    /// Sets the highest continuous derivative at the knots, for all or for each: −1 allows a jump.
    pub fn continuity(self, orders: &[i32]) -> Self {
        Self(self.0.with("continuity", orders))
    }

    /// Takes the penalty off.
    pub fn unpenalized(self) -> Self {
        Self(self.0.with("fx", ["TRUE"]))
    }

    /// Fixes the smoothing parameters, on the scale that a summary reports.
    pub fn smoothing_parameters(self, lambdas: &[f64]) -> Self {
        Self(self.0.with_numbers("lambda", lambdas))
    }

    /// Fixes the effective degrees of freedom.
    pub fn degrees_of_freedom(self, df: f64) -> Self {
        Self(self.0.with_numbers("df", &[df]))
    }

    /// Adds an exact constraint.
    pub fn constrain(self, constraint: Constraint) -> Self {
        Self(self.0.with("constrain", [constraint]))
    }

    /// Adds a shape, which holds at every input.
    pub fn shape(self, shape: Shape) -> Self {
        Self(self.0.with("shape", [quoted(shape)]))
    }

    /// Keeps the slope at least this far from zero, so that the curve can be inverted.
    pub fn min_slope(self, slope: f64) -> Self {
        Self(self.0.with_numbers("min_slope", &[slope]))
    }

    /// Sets what happens beyond the training range.
    pub fn extrapolate(self, rule: Extrapolate) -> Self {
        Self(self.0.with("extrapolate", [quoted(rule)]))
    }
}

impl From<Smooth> for TypedTerm {
    fn from(term: Smooth) -> Self {
        term.0.into()
    }
}
