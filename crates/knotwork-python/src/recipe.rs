//! Bases from their descriptions, which are also what Python pickles.

use std::sync::Arc;

use knotwork::additive::limits::MAX_DEGREE;
use knotwork::basis::{
    BSplines, Basis, Constrained, Constraints, Curve, Fourier, Joined, OrthogonalPolynomials,
    Piecewise, PiecewisePolynomial, Powers, Side, Splines, TensorProduct, TruncatedPowers,
};
use serde::Deserialize;

use crate::failure::{Failure, Result};

type Domain = (f64, f64);
type Shared = Arc<dyn Basis>;
type CurveMaker = Arc<dyn Fn(&[f64]) -> Curve + Send + Sync>;

/// A constructor and its arguments.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Recipe {
    Pieces(Domain, Vec<f64>, usize),
    Bsplines(Vec<f64>, usize),
    Clamped(Domain, Vec<f64>, usize),
    Natural((Vec<f64>,)),
    Periodic(Vec<f64>, usize),
    MSplines(Domain, Vec<f64>, usize),
    ISplines(Domain, Vec<f64>, usize),
    TruncatedPowers(Vec<f64>, usize),
    Powers(usize, usize),
    Orthogonal(Vec<f64>, usize),
    Fourier(usize, f64),
    Joined(Box<Recipe>, Box<Recipe>),
    Tensor(Box<Recipe>, Box<Recipe>),
    Constrained(Box<Recipe>, Vec<Rule>),
}

/// A method of [`Constraints`] and its arguments.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    Value(Vec<f64>, f64),
    Derivative(f64, usize, bool, f64),
    Integral(f64, f64, f64),
    Continuous(usize, Option<f64>),
    Natural([(); 0]),
    Clamped(f64, f64),
    Periodic((usize,)),
    SumToZero(Vec<Vec<f64>>),
    Row(Vec<f64>, f64),
}

pub fn side(from_left: bool) -> Side {
    if from_left { Side::Left } else { Side::Right }
}

impl Rule {
    fn add_to(self, constraints: Constraints<Shared>) -> Constraints<Shared> {
        match self {
            Self::Value(point, value) => constraints.value_at(&point, value),
            Self::Derivative(x, order, left, value) => {
                constraints.derivative(x, order, side(left), value)
            }
            Self::Integral(from, to, value) => constraints.integral(from, to, value),
            Self::Continuous(order, None) => constraints.continuous(order),
            Self::Continuous(order, Some(x)) => constraints.continuous_at(x, order),
            Self::Natural([]) => constraints.natural(),
            Self::Clamped(first, last) => constraints.clamped(first, last),
            Self::Periodic((order,)) => constraints.periodic(order),
            Self::SumToZero(inputs) => {
                constraints.sum_to_zero(&inputs.iter().map(Vec::as_slice).collect::<Vec<_>>())
            }
            Self::Row(entries, value) => constraints.row(&entries, value),
        }
    }
}

/// A basis, with what only some kinds of basis can do.
pub struct Built {
    pub basis: Shared,
    pub curve: Option<CurveMaker>,
    pub constrained: Option<Arc<Constrained<Shared>>>,
}

impl Built {
    fn plain(basis: impl Basis + 'static) -> Self {
        Self { basis: Arc::new(basis), curve: None, constrained: None }
    }

    fn piecewise(basis: impl Piecewise + 'static) -> Self {
        let basis = Arc::new(basis);
        let own = basis.clone();
        Self { basis, curve: Some(Arc::new(move |beta| own.curve(beta))), constrained: None }
    }

    fn constrain(self, rules: Vec<Rule>) -> Result<Self> {
        let constraints =
            rules.into_iter().fold(Constraints::on(self.space()?), |c, r| r.add_to(c));
        let constrained = Arc::new(constraints.apply()?);
        let own = constrained.clone();
        let curve = self.curve.map(|parent| -> CurveMaker {
            Arc::new(move |beta| parent(own.expand(beta).as_slice()))
        });
        Ok(Self { basis: constrained.clone(), curve, constrained: Some(constrained) })
    }

    /// The constrained basis, if its functions are all shifted by an offset.
    pub fn shifted(&self) -> Option<&Constrained<Shared>> {
        self.constrained.as_deref().filter(|own| own.particular().iter().any(|&x| x != 0.0))
    }

    /// The basis as a part of another, which would lose an offset.
    fn space(&self) -> Result<Shared> {
        match self.shifted() {
            None => Ok(self.basis.clone()),
            Some(_) => Err(Failure::usage(
                "a basis whose constraints have a value other than 0 cannot be built upon; \
                 apply all the constraints together, last",
            )),
        }
    }
}

impl Recipe {
    pub fn build(self) -> Result<Built> {
        Ok(match self {
            Self::Pieces((low, high), knots, degree) => {
                Built::piecewise(PiecewisePolynomial::new(low..=high, knots, degree)?)
            }
            Self::Bsplines(knots, degree) => Built::piecewise(BSplines::new(knots, degree)?),
            Self::Clamped((low, high), knots, degree) => {
                Built::piecewise(BSplines::clamped(low..=high, &knots, degree)?)
            }
            Self::Natural((knots,)) => Built::piecewise(Splines::natural(&knots)?),
            Self::Periodic(knots, degree) => Built::piecewise(Splines::periodic(&knots, degree)?),
            Self::MSplines((low, high), knots, degree) => {
                Built::piecewise(Splines::m_splines(low..=high, &knots, degree)?)
            }
            Self::ISplines((low, high), knots, degree) => {
                Built::piecewise(Splines::i_splines(low..=high, &knots, degree)?)
            }
            Self::TruncatedPowers(knots, degree) => {
                Built::plain(TruncatedPowers::new(knots, degree)?)
            }
            Self::Powers(_, highest) if highest > MAX_DEGREE => {
                return Err(Failure::usage(format!(
                    "the degree is past the limit of {MAX_DEGREE}"
                )));
            }
            Self::Powers(lowest, highest) => Built::plain(Powers::new(lowest..=highest)),
            Self::Orthogonal(points, degree) => {
                Built::plain(OrthogonalPolynomials::new(&points, degree)?)
            }
            Self::Fourier(order, period) => Built::plain(Fourier::new(order, period)?),
            Self::Joined(first, second) => {
                Built::plain(Joined::new(first.build()?.space()?, second.build()?.space()?)?)
            }
            Self::Tensor(first, second) => {
                Built::plain(TensorProduct::new(first.build()?.space()?, second.build()?.space()?))
            }
            Self::Constrained(parent, rules) => parent.build()?.constrain(rules)?,
        })
    }
}
