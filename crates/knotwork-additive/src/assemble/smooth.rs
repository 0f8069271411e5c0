//! Drafting a smooth: building its margins, and asking for the means that it needs.

use knotwork_basis::smooths;
use knotwork_core::BandedRows;
use knotwork_model::Note;
use knotwork_model::anatomy::{Block, Map, Margin, Outside};

use super::combine::{alone, banded, check_random, per_group, product_of, single, tensor};
use super::expansion::{check_levels, outside, plain, spread, with_extrapolation};
use super::finished::Finished;
use super::margin::{PenalizedMargin, Sizing};
use super::terms::OwnPenalty;
use super::{Data, Drafting, Means, Ticket};
use crate::error::{InTerm, Result};
use crate::limits::MAX_BASIS_SIZE;
use crate::spec::{Product, SmoothSpec};
use crate::{Constraint, Extrapolate, GamError, SmoothBasis};

pub(super) struct Draft<'s> {
    spec: &'s SmoothSpec,
    sparse: bool,
    /// The number of columns of the `by` variable.
    copies: usize,
    body: Body,
}

enum Body {
    /// `s()` and `te()`, with the means of the product if it is to be centred.
    Product(Vec<PenalizedMargin>, Option<Ticket>),
    /// `ti()`, with the means of each margin.
    Interaction(Vec<PenalizedMargin>, Vec<Ticket>),
    Random(Block),
    /// `fs`: the curve's basis, the group, and the means of the basis and of its products.
    PerGroup(PenalizedMargin, Margin, [Ticket; 2]),
    /// A large smoothing spline: a line, and the splines that are zero at both ends.
    Banded {
        margins: [Margin; 2],
        root: BandedRows,
        knots: Vec<f64>,
        means: [Ticket; 2],
    },
}

/// Builds the margins of a smooth that has any, which is the costly part of a draft.
pub(super) fn margins(
    smooth: &SmoothSpec,
    sparse: bool,
    doublings: u32,
    data: &Data<'_>,
) -> Result<Vec<PenalizedMargin>> {
    if smooth.product == Product::Random || (smooth.product == Product::Single && sparse) {
        return Ok(Vec::new());
    }
    let growth = 2f64.powf(f64::from(doublings) / smooth.margins.len() as f64);
    let margins = smooth.margins.iter().map(|spec| Sizing { smooth, spec, data, growth }.build());
    let margins = margins.collect::<Result<Vec<_>>>()?;
    match product_size(&margins) {
        k if k > MAX_BASIS_SIZE => Err(GamError::term(
            &smooth.label,
            format!("has {k} basis functions, past the limit of {MAX_BASIS_SIZE}; lower k"),
        )),
        _ => Ok(margins),
    }
}

fn product_size(margins: &[PenalizedMargin]) -> usize {
    margins.iter().map(|margin| margin.k).fold(1, usize::saturating_mul)
}

/// The note for margins that are smaller than was wanted.
pub(super) fn shrinking(smooth: &SmoothSpec, margins: &[PenalizedMargin]) -> Option<Note> {
    let (term, k) = (smooth.label.clone(), product_size(margins));
    margins.iter().any(|margin| margin.shrank).then(|| match smooth.margins[0].basis() {
        Some(SmoothBasis::SmoothingSpline) if k > 2 => Note::FewerKnots { term, knots: k },
        _ => Note::BasisShrank { term, k },
    })
}

impl<'s> Draft<'s> {
    pub fn new(
        spec: &'s SmoothSpec,
        sparse: bool,
        mut margins: Vec<PenalizedMargin>,
        drafting: &mut Drafting<'_>,
    ) -> Result<Self> {
        let data = drafting.data;
        let by = spec.by.as_ref().map(|by| data.variable(by));
        if let Some((by, levels)) = spec.by.as_ref().zip(by.and_then(|by| data.levels(by))) {
            check_levels(data, &by.to_string(), levels.len())?;
        }
        let body = match spec.product {
            Product::Random => Self::random(spec, drafting)?,
            Product::Single if sparse => Self::banded(spec, drafting)?,
            _ => {
                // A multiple of a number that varies has no constant for the intercept to confuse.
                let scaled = by.is_some_and(|by| {
                    data.levels(by).is_none() && data.numbers(by).low < data.numbers(by).high
                });
                let is_set = spec.pin.is_some()
                    || spec.is_positive()
                    || spec.constraints.iter().any(Constraint::sets_level);
                match (spec.product, &spec.group) {
                    (Product::Interaction, _) => {
                        let means = margins
                            .iter()
                            .map(|margin| drafting.wanted.of(margin.local.clone()))
                            .collect();
                        Body::Interaction(margins, means)
                    }
                    (_, Some(group)) => {
                        let curve = margins.remove(0);
                        let squared = Block {
                            margins: [&curve.local.margins[..]; 2].concat(),
                            sparse: false,
                        };
                        let means =
                            [curve.local.clone(), squared].map(|block| drafting.wanted.of(block));
                        Body::PerGroup(curve, plain(data, data.factor(group)), means)
                    }
                    _ => {
                        let means =
                            (!scaled && !is_set).then(|| drafting.wanted.of(product_of(&margins)));
                        Body::Product(margins, means)
                    }
                }
            }
        };
        let copies = by.and_then(|by| data.levels(by)).map_or(1, <[_]>::len);
        Ok(Self { spec, sparse, copies, body })
    }

    fn random(spec: &SmoothSpec, drafting: &mut Drafting<'_>) -> Result<Body> {
        let (data, inputs) = (drafting.data, &spec.margins[0].inputs);
        let variables: Vec<usize> = inputs.iter().map(|input| data.variable(input)).collect();
        let are_numbers = variables.iter().all(|&variable| data.levels(variable).is_none());
        let is_whole = |&variable: &usize| {
            data.distinct_values(variable).iter().all(|value| value.fract() == 0.0)
        };
        if let Some(position) = are_numbers.then(|| variables.iter().position(is_whole)).flatten() {
            let (term, variable) = (spec.label.clone(), inputs[position].to_string());
            drafting.notes.push(Note::NumericRandomEffect { term, variable });
        }
        let block = Block {
            margins: variables.iter().map(|&variable| plain(data, variable)).collect(),
            sparse: false,
        };
        check_random(spec, block.dimension())?;
        Ok(Body::Random(block))
    }

    fn banded(spec: &SmoothSpec, drafting: &mut Drafting<'_>) -> Result<Body> {
        let (data, margin) = (drafting.data, &spec.margins[0]);
        let variable = data.number(&margin.inputs[0]);
        spread(data, variable, &spec.label)?;
        let knots = match margin.knots.len() {
            0 => data.distinct_values(variable),
            _ => margin.knots.iter().map(|&(place, _)| place).collect(),
        };
        let line = smooths::piecewise(knots[0]..=knots[knots.len() - 1], &[], 1, &[])
            .in_term(&spec.label)?
            .local;
        let (curve, root) = smooths::smoothing_spline(&knots).in_term(&spec.label)?;
        let beyond = spec
            .extrapolate
            .filter(|&rule| rule == Extrapolate::Constant)
            .or(Some(Extrapolate::Linear));
        let margins = [line, curve].map(|splines| Margin {
            inputs: vec![variable],
            basis: with_extrapolation(splines, beyond),
            outside: outside(spec.extrapolate, Outside::Count),
        });
        let means = margins.each_ref().map(|margin| drafting.wanted.of(alone(margin)));
        Ok(Body::Banded { margins, root, knots, means })
    }

    /// The number of local columns that it adds to the dense part.
    pub fn dense_columns(&self) -> usize {
        let own = match &self.body {
            _ if self.sparse => 2,
            Body::Product(margins, _) | Body::Interaction(margins, _) => {
                product_of(margins).dimension()
            }
            Body::Random(block) => block.dimension(),
            Body::PerGroup(curve, group, _) => {
                curve.local.dimension() * group.basis.get().dimension()
            }
            Body::Banded { knots, .. } => knots.len(),
        };
        own.saturating_mul(self.copies)
    }

    pub fn finish(
        self,
        data: &Data<'_>,
        means: &Means,
        select: bool,
    ) -> Result<(Finished, Vec<OwnPenalty>)> {
        let spec = self.spec;
        let mut finished = match self.body {
            Body::Product(margins, ticket) if spec.product == Product::Single => {
                single(spec, &margins[0], ticket.map(|ticket| &means[ticket]))?
            }
            Body::Product(margins, ticket) => {
                tensor(spec, data, margins, ticket.map(|t| &means[t]), &[])?
            }
            Body::Interaction(margins, tickets) => tensor(
                spec,
                data,
                margins,
                None,
                &tickets.iter().map(|&t| &means[t]).collect::<Vec<_>>(),
            )?,
            Body::Random(block) => {
                let size = block.dimension();
                let penalties = Vec::from_iter(spec.margins[0].penalized.then(|| vec![1.0; size]));
                Finished::new(block, Map::Identity(size), penalties, size)
            }
            Body::PerGroup(curve, group, [first, second]) => {
                per_group(spec, &curve, group, &means[first], &means[second])?
            }
            Body::Banded { margins, root, knots, means: tickets } => {
                banded(margins, root, knots, tickets.map(|t| &means[t]))
            }
        };
        if let Some((block, _)) = finished.parts.last_mut() {
            block.sparse = self.sparse;
        }
        let penalties = finished.settle_penalties(spec, select)?;
        finished.info.bases = match spec.product {
            Product::PerGroup => vec![SmoothBasis::CurvePerGroup.to_string()],
            _ => spec.margins.iter().map(|margin| margin.name()).collect(),
        };
        finished.info.random = spec.product == Product::PerGroup
            || spec.margins.iter().any(|margin| margin.basis() == Some(SmoothBasis::RandomEffect));
        finished.info.shapes = spec.shapes.iter().map(ToString::to_string).collect();
        Ok((finished, penalties))
    }
}
