//! What a formula asks for, before it meets the data.

mod compatibility;
mod expansion;
mod options;
mod smooth;

use std::sync::Arc;

use knotwork_basis::PenalizedBasis;
use knotwork_core::{Basis, Reading, ResponseKind, Wanted, find_name};
use knotwork_formula::{Expr, Formula, FormulaError, Node};
use nalgebra::DMatrix;

use crate::Gam;
use crate::error::Result;
use crate::limits::MAX_COEFFICIENTS;
pub(crate) use expansion::{ExpansionKind, ExpansionSpec, InnerKnots};
pub use options::{Constraint, Extrapolate, Shape, SmoothBasis};
pub(crate) use smooth::{MarginKind, MarginSpec, Product, SmoothSpec};

type Parsed<T> = Result<T, FormulaError>;

fn mistake(place: &Expr, message: impl Into<String>) -> FormulaError {
    FormulaError::new(message, place.span.clone())
}

/// A user's own basis, and the name that formulas know it by.
#[derive(Clone)]
pub(crate) struct Custom {
    pub name: String,
    pub basis: Arc<dyn Basis>,
    /// For a smooth, the small matrix and the root of the penalty.
    pub penalty: Option<(DMatrix<f64>, DMatrix<f64>)>,
}

impl Custom {
    pub fn unpenalized(name: &str, basis: impl Basis + 'static) -> Self {
        Self { name: name.to_owned(), basis: Arc::new(basis), penalty: None }
    }

    pub fn penalized<B: Basis + 'static>(name: &str, basis: PenalizedBasis<B>) -> Self {
        Self {
            penalty: Some((basis.transform, basis.root)),
            ..Self::unpenalized(name, basis.local)
        }
    }
}

/// A formula's parts, interpreted and checked.
#[derive(Clone)]
pub(crate) struct Spec {
    pub response: Option<Expr>,
    pub failures: Option<Expr>,
    pub offsets: Vec<Expr>,
    pub intercept: bool,
    /// Each unpenalized term's factors.
    pub parametric: Vec<Vec<ExpansionSpec>>,
    pub smooths: Vec<SmoothSpec>,
}

/// R's label of an unpenalized term.
pub(crate) fn label(factors: &[ExpansionSpec]) -> String {
    factors.iter().map(|factor| factor.label.as_str()).collect::<Vec<_>>().join(":")
}

impl Spec {
    pub fn new(gam: &Gam, names: &[String]) -> Result<Self> {
        let weights = gam.weights.iter().flat_map(Expr::columns).map(|name| find_name(name, names));
        let weights = weights.collect::<Result<Vec<_>, _>>()?;
        let others = (0..names.len()).filter(|index| !weights.contains(index));
        let others: Vec<String> = others.map(|index| names[index].clone()).collect();
        let spec = Self::interpret(gam, &others).and_then(|spec| {
            spec.expressions().try_for_each(|(expression, _)| check_names(expression, names))?;
            Ok(spec)
        });
        spec.map_err(|error| gam.locate(error.into()))
    }

    fn interpret(gam: &Gam, columns: &[String]) -> Parsed<Self> {
        let formula = match &gam.parsed {
            Some(parsed) => parsed,
            None => &Formula::parse(&gam.formula)?,
        };
        let terms = formula.expand(columns)?;
        if terms.terms.len() > MAX_COEFFICIENTS {
            let message =
                format!("the terms are past the limit of {MAX_COEFFICIENTS} coefficients");
            return Err(FormulaError::new(message, 0..gam.formula.len()));
        }
        let (response, failures) = match formula.response() {
            Some(response) => split_response(response, gam)?,
            None => (None, None),
        };
        let (mut parametric, mut smooths) = (Vec::new(), Vec::<SmoothSpec>::new());
        for factors in &terms.terms {
            match (factors.iter().find(|factor| SmoothSpec::is_smooth(factor)), factors.len()) {
                (Some(smooth), 1) => smooths.push(SmoothSpec::new(smooth, &gam.customs)?),
                (Some(smooth), _) => {
                    return Err(mistake(
                        smooth,
                        "a smooth cannot be in an interaction; use its `by=` argument, or te()",
                    ));
                }
                (None, _) => {
                    let factors =
                        factors.iter().map(|factor| ExpansionSpec::new(factor, &gam.customs));
                    parametric.push(factors.collect::<Parsed<Vec<_>>>()?);
                }
            }
        }
        smooth::tell_apart(&mut smooths);
        parametric.retain(|factors| !gam.left_out.contains(&label(factors)));
        let is_left_out = |smooth: &SmoothSpec| match &smooth.by {
            Some(by) => {
                gam.left_out.iter().any(|l| l.starts_with(&format!("{}:{by}", smooth.label)))
            }
            None => gam.left_out.contains(&smooth.label),
        };
        smooths.retain(|smooth| !is_left_out(smooth));
        Ok(Self {
            response,
            failures,
            offsets: terms.offsets,
            intercept: terms.intercept,
            parametric,
            smooths,
        })
    }

    /// Every expression over the columns, and whether it is certainly used as a factor.
    fn expressions(&self) -> impl Iterator<Item = (&Expr, bool)> {
        let plain = self.response.iter().chain(&self.failures).chain(&self.offsets);
        let plain = plain.chain(self.parametric.iter().flatten().flat_map(|factor| &factor.inputs));
        let in_smooths = self.smooths.iter().flat_map(|smooth| {
            let inputs = smooth.margins.iter().flat_map(|margin| &margin.inputs);
            let groups = smooth.group.iter().map(|group| (group, true));
            inputs.chain(&smooth.by).map(|input| (input, false)).chain(groups)
        });
        plain.map(|expression| (expression, false)).chain(in_smooths)
    }

    /// The columns to read.
    pub fn wanted(&self, gam: &Gam) -> Vec<Wanted> {
        let of_classes = gam.family.response_kind() == ResponseKind::Class;
        let mut wanted: Vec<Wanted> = Vec::new();
        for (expression, as_factor) in
            self.expressions().chain(gam.weights.iter().map(|w| (w, false)))
        {
            let as_factor = as_factor || (of_classes && Some(expression) == self.response.as_ref());
            let labelled = labelled_column(expression, as_factor);
            for name in expression.columns() {
                let reading =
                    if labelled == Some(name) { Reading::DetectOrLabels } else { Reading::Detect };
                match wanted.iter_mut().find(|other| other.name == name) {
                    Some(other) if reading == Reading::Detect => other.reading = reading,
                    Some(_) => {}
                    None => wanted.push(Wanted { name: name.to_owned(), reading }),
                }
            }
        }
        wanted
    }
}

/// The column that an expression only turns into a factor, if that is what it does.
fn labelled_column(expression: &Expr, as_factor: bool) -> Option<&str> {
    match &expression.node {
        Node::Name(name) if as_factor => Some(name),
        Node::Call(call) if ["factor", "as.factor", "relevel"].contains(&call.name.as_str()) => {
            labelled_column(&call.arguments.first()?.value, true)
        }
        _ => None,
    }
}

/// The response, and for `cbind(yes, no)` the failures.
fn split_response(response: &Expr, gam: &Gam) -> Parsed<(Option<Expr>, Option<Expr>)> {
    match response.call().filter(|call| call.name == "cbind").map(|call| &call.arguments[..]) {
        None => Ok((Some(response.clone()), None)),
        Some(_) if gam.family.response_kind() != ResponseKind::Proportion => {
            Err(mistake(response, "counts of successes and failures need the binomial family"))
        }
        Some([yes, no]) => Ok((Some(yes.value.clone()), Some(no.value.clone()))),
        Some(_) => Err(mistake(response, "cbind takes two columns: successes and failures")),
    }
}

/// Points at the first name in an expression that is no column.
fn check_names(expression: &Expr, names: &[String]) -> Parsed<()> {
    let Some((name, error)) = expression
        .columns()
        .into_iter()
        .find_map(|name| Some((name, find_name(name, names).err()?)))
    else {
        return Ok(());
    };
    let place =
        expression.descendants().find(|part| matches!(&part.node, Node::Name(own) if own == name));
    Err(mistake(place.unwrap_or(expression), error.to_string()))
}
