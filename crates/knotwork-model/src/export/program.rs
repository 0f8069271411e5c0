//! An equation as trees: one for each result, behind one test of the inputs.

use std::f64::consts::TAU;

use knotwork_basis::Piece;
use knotwork_core::Field;

use super::equation::{Equation, Input};
use super::factor::Factor;
use super::shape::Shape;
use super::tree::{Node, Tree};
use super::variables::{MAX_DEPTH, MAX_SIZE, Scope};
use super::{ExportError, Result, link};

/// What a language prints.
pub struct Program<'e> {
    pub formula: &'e str,
    pub columns: &'e [&'e Field],
    pub classes: Option<&'e [String]>,
    /// Whether a row has a prediction.
    pub is_valid: Tree,
    /// The mean, or the probability of each class.
    pub results: Vec<Tree>,
    /// The label of the largest term.
    largest: &'e str,
}

impl<'e> Program<'e> {
    pub fn new(equation: &'e Equation<'_>) -> Result<Self> {
        let lowered = equation.variables.iter().map(|input| variable(input, &equation.columns));
        let (variables, tests): (Vec<_>, Vec<_>) = lowered.collect::<Result<_>>()?;
        let variables = Variables(variables);

        let (mut largest, mut predictors) = ((0, ""), Vec::new());
        for sum in &equation.predictors {
            let terms = sum.terms.iter().map(|term| {
                let tree = variables.lower(&term.function);
                largest = largest.max((tree.size(), term.label.as_str()));
                tree.named(format!("term {}", term.label))
            });
            predictors.push(Tree::sum(terms).named("linear predictor"));
        }
        let results = match equation.classes {
            Some(_) => link::probabilities(predictors),
            None => predictors
                .into_iter()
                .map(|eta| link::mean(equation.link, eta))
                .collect::<Result<_>>()?,
        };
        let program = Self {
            formula: equation.formula,
            columns: &equation.columns,
            classes: equation.classes,
            is_valid: Tree::all(tests),
            results,
            largest: largest.1,
        };
        let guarded = program.guarded_results();
        program.limit(
            guarded.iter().map(Tree::size).fold(0, usize::saturating_add),
            MAX_SIZE,
            "operations",
        )?;
        program.limit(guarded.iter().map(Tree::depth).fold(0, usize::max), MAX_DEPTH, "levels")?;
        Ok(program)
    }

    /// Each result, or the missing value for a row that has none.
    pub fn guarded_results(&self) -> Vec<Tree> {
        self.results.iter().map(|result| self.is_valid.choose(result, f64::NAN)).collect()
    }

    /// Refuses a count of something that is past its limit.
    pub fn limit(&self, count: usize, most: usize, unit: &str) -> Result<()> {
        if count <= most {
            return Ok(());
        }
        let limit = format!("{most} {unit} (it needs {count})");
        Err(ExportError::TooLarge { limit, largest: self.largest.to_owned() })
    }
}

/// A variable, and the test that the model has a prediction for its value.
fn variable(input: &Input<'_>, columns: &[&Field]) -> Result<(Variable, Tree)> {
    let scope = Scope { variable: input.expression, columns };
    if let Some(levels) = input.levels {
        let factor = scope.value(input.expression)?.into_factor();
        let is_valid =
            if input.allows_new_levels { factor.present() } else { factor.holds(levels) };
        return Ok((Variable::Factor(factor), is_valid));
    }
    let quantity = scope.quantity(input.expression)?;
    let x = quantity.value.named(input.expression);
    let bounds =
        input.only_within.map(|(low, high)| [Tree::from(low).at_most(&x), x.at_most(high)]);
    let is_valid = Tree::all([quantity.present].into_iter().chain(bounds.into_iter().flatten()));
    Ok((Variable::Number(x), is_valid))
}

enum Variable {
    Number(Tree),
    Factor(Factor),
}

/// A valid model reads each variable as what it is, so the other cases here do not arise.
struct Variables(Vec<Variable>);

impl Variables {
    fn number(&self, index: usize) -> Tree {
        if let Variable::Number(x) = &self.0[index] { x.clone() } else { f64::NAN.into() }
    }

    fn lower(&self, shape: &Shape<'_>) -> Tree {
        match shape {
            Shape::Constant { value } => (*value).into(),
            Shape::Pieces { variable, period, pieces } => {
                curve(self.number(*variable), *period, pieces)
            }
            Shape::Fourier { variable, period, harmonics } => {
                let x = self.number(*variable).wrapped(0.0, *period).named("place in period");
                Tree::sum(harmonics.iter().zip(1..).flat_map(|(&weights, harmonic)| {
                    let angle = x.clone() * (TAU * f64::from(harmonic) / period);
                    let waves = weights.into_iter().zip(["sin", "cos"]).filter(|(w, _)| *w != 0.0);
                    waves.map(move |(weight, wave)| Tree::from(weight) * angle.call(wave))
                }))
            }
            Shape::Levels { variable, levels } => {
                let Variable::Factor(factor) = &self.0[*variable] else { return f64::NAN.into() };
                factor.lookup(
                    levels.iter().map(|own| (own.level, self.lower(&own.function))).collect(),
                )
            }
            Shape::Radial { variables, knots } => Tree::sum(knots.iter().map(|knot| {
                let along = |axis: usize| (self.number(variables[axis]) - knot[axis]).power(2.0);
                let square = along(0) + along(1);
                // On a knot the product is 0, and the logarithm must not be of 0.
                Tree::from(knot[2]) * &square * (square + 1e-300).call("ln")
            })),
            Shape::Sum { of } => Tree::sum(of.iter().map(|shape| self.lower(shape))),
            Shape::Product { of: [left, right] } => self.lower(left) * self.lower(right),
        }
    }
}

fn curve(x: Tree, period: Option<[f64; 2]>, pieces: &[Piece]) -> Tree {
    let x = match period {
        None => x,
        Some([low, high]) => {
            let wrapped = x.wrapped(low, high - low);
            // The period's end belongs to its last piece, which matters only to a step function.
            let has_steps = pieces.iter().all(|piece| piece.coefficients.len() == 1);
            let place = if has_steps { x.equals(high).choose(high, wrapped) } else { wrapped };
            place.named("place in period")
        }
    };
    if pieces.len() == 1 { x.search(pieces) } else { Node::Pieces(x, pieces.to_vec()).into() }
}
