//! Smooths: their margins multiplied out, centred or constrained, and given their penalties.

use std::sync::Arc;

use knotwork_basis::{Splines, smooths};
use knotwork_core::BandedRows;
use knotwork_model::Note;
use knotwork_model::anatomy::{
    self, Block, Contrast, Map, Margin, MarginBasis, Outside, Part, TermKind,
};
use knotwork_solve::likelihood::{Inequalities, Smoothness};
use nalgebra::{DMatrix, DVector};

use super::diagonal::{Diagonal, complement, side_by_side};
use super::equalities::Equalities;
use super::expansion::{check_levels, outside, plain, spread, with_extrapolation};
use super::margin::{PenalizedMargin, Sizing};
use super::terms::{Form, OwnPenalty};
use super::{Assembly, Built, Data, Drafting, Means, Ticket, part, shape};
use crate::error::{InTerm, Result};
use crate::limits::{MAX_BASIS_SIZE, MAX_COEFFICIENTS, MAX_RANDOM_COEFFICIENTS};
use crate::spec::{Product, SmoothSpec};
use crate::{Constraint, Extrapolate, GamError, SmoothBasis};

pub(super) struct Draft<'s> {
    spec: &'s SmoothSpec,
    sparse: bool,
    /// The `by` variable's margin.
    by: Option<Margin>,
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

/// A finished smooth, before `by` multiplies it.
struct Shaped {
    /// Each block, and the part on it.
    parts: Vec<(Block, Part)>,
    /// Each penalty, and the index of its part.
    penalties: Vec<(usize, Form)>,
    inequalities: Option<Inequalities>,
    info: anatomy::Smooth,
    can_grow: bool,
}

fn product_of(margins: &[PenalizedMargin]) -> Block {
    Block {
        margins: margins.iter().flat_map(|margin| margin.local.margins.clone()).collect(),
        sparse: false,
    }
}

fn alone(margin: &Margin) -> Block {
    Block { margins: vec![margin.clone()], sparse: false }
}

impl<'s> Draft<'s> {
    pub fn new(
        spec: &'s SmoothSpec,
        sparse: bool,
        doublings: u32,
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
                let mut margins = Self::margins(spec, doublings, drafting)?;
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
        Ok(Self { spec, sparse, by: by.map(|by| plain(data, by)), body })
    }

    fn margins(
        smooth: &SmoothSpec,
        doublings: u32,
        drafting: &mut Drafting<'_>,
    ) -> Result<Vec<PenalizedMargin>> {
        let growth = 2f64.powf(f64::from(doublings) / smooth.margins.len() as f64);
        let margins = smooth
            .margins
            .iter()
            .map(|spec| Sizing { smooth, spec, data: drafting.data, growth }.build());
        let margins = margins.collect::<Result<Vec<_>>>()?;
        let k = margins.iter().map(|margin| margin.k).fold(1, usize::saturating_mul);
        if k > MAX_BASIS_SIZE {
            return Err(GamError::term(
                &smooth.label,
                format!("has {k} basis functions, past the limit of {MAX_BASIS_SIZE}; lower k"),
            ));
        }
        if doublings == 0 && margins.iter().any(|margin| margin.shrank) {
            let term = smooth.label.clone();
            drafting.notes.push(match smooth.margins[0].basis() {
                Some(SmoothBasis::SmoothingSpline) if k > 2 => Note::FewerKnots { term, knots: k },
                _ => Note::BasisShrank { term, k },
            });
        }
        Ok(margins)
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
        let line = smooths::piecewise((knots[0], knots[knots.len() - 1]), &[], 1, &[])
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
        own.saturating_mul(self.by.as_ref().map_or(1, |by| by.basis.get().dimension()))
    }

    pub fn finish(
        self,
        data: &Data<'_>,
        means: &Means,
        select: bool,
        assembly: &mut Assembly,
    ) -> Result<()> {
        let spec = self.spec;
        let mut shaped = match self.body {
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
                Shaped::new(block, Map::Identity(size), penalties, size)
            }
            Body::PerGroup(curve, group, [first, second]) => {
                per_group(spec, &curve, group, &means[first], &means[second])?
            }
            Body::Banded { margins, root, knots, means: tickets } => {
                banded(margins, root, knots, tickets.map(|t| &means[t]))
            }
        };
        if let Some((block, _)) = shaped.parts.last_mut() {
            block.sparse = self.sparse;
        }
        let penalties = shaped.settle_penalties(spec, select)?;
        shaped.info.bases = match spec.product {
            Product::PerGroup => vec![SmoothBasis::CurvePerGroup.to_string()],
            _ => spec.margins.iter().map(|margin| margin.name()).collect(),
        };
        shaped.info.random = spec.product == Product::PerGroup
            || spec.margins.iter().any(|margin| margin.basis() == Some(SmoothBasis::RandomEffect));
        shaped.info.shapes = spec.shapes.iter().map(ToString::to_string).collect();
        shaped.add_to(
            assembly,
            spec,
            self.by.map(|by| (data.levels(by.inputs[0]), by)),
            &penalties,
        );
        Ok(())
    }
}

fn check_random(spec: &SmoothSpec, size: usize) -> Result<()> {
    if size <= MAX_RANDOM_COEFFICIENTS {
        return Ok(());
    }
    let advice = "for nested groups, use one column that names the inner group";
    Err(GamError::term(
        &spec.label,
        format!("has {size} coefficients, past the limit of {MAX_RANDOM_COEFFICIENTS}; {advice}"),
    ))
}

/// The product of some margins' local functions at a point.
fn values_at(block: &Block, point: &[f64]) -> DVector<f64> {
    let mut coordinates = point;
    block.margins.iter().fold(DVector::from_element(1, 1.0), |product, margin| {
        let mut values = DVector::zeros(margin.basis.get().dimension());
        let own;
        (own, coordinates) = coordinates.split_at(margin.inputs.len());
        margin.basis.get().values(own, values.as_mut_slice());
        product.kronecker(&values)
    })
}

fn single(
    spec: &SmoothSpec,
    margin: &PenalizedMargin,
    means: Option<&DVector<f64>>,
) -> Result<Shaped> {
    let mut equalities = Equalities::new(margin.basis(), &spec.constraints);
    if let Some(means) = means {
        equalities = equalities.with_zero(means, "centring");
    }
    if let Some(pin) = &spec.pin {
        equalities = equalities.with_zero(&values_at(&margin.local, pin), "pc");
    }
    let basis = Diagonal::new(&margin.transform, &margin.root, &equalities, &spec.label)?;
    let mut shaped = Shaped::of(margin.local.clone(), &basis, margin.k);
    if let MarginBasis::Splines(splines) = &margin.local.margins[0].basis {
        shaped.inequalities = (!spec.shapes.is_empty())
            .then(|| shape::inequalities(spec, splines, &basis))
            .transpose()?;
        shaped.info.contrasts = jumps(spec, splines, &basis);
    }
    shaped.info.knots = margin.knots.clone();
    shaped.info.knots.dedup();
    let is_sized =
        spec.margins[0].basis().is_some_and(|basis| basis != SmoothBasis::SmoothingSpline);
    shaped.can_grow = is_sized && margin.k < margin.most && !margin.shrank;
    Ok(shaped)
}

/// The jumps in value and slope that `continuity=` allows.
fn jumps(spec: &SmoothSpec, splines: &Splines, basis: &Diagonal) -> Vec<Contrast> {
    let mut contrasts = Vec::new();
    let breaks = knotwork_core::Basis::breaks(splines);
    for &(place, order) in
        spec.margins[0].knots.iter().filter(|(place, order)| *order < 1 && breaks.contains(place))
    {
        let changes = ["jump", "slope change"].into_iter().enumerate().skip((order + 1) as usize);
        for (derivative, name) in changes.filter(|_| order < splines.bsplines().degree() as i32 - 1)
        {
            let row = shape::jump(splines, place, derivative);
            contrasts.push(Contrast {
                name: format!("{name} at {}", knotwork_formula::format_number(place)),
                weights: basis.transform.tr_mul(&row).data.into(),
                constant: row.iter().zip(&basis.shift).map(|(a, b)| a * b).sum(),
            });
        }
    }
    contrasts
}

/// `means` centres the product, and `margin_means` each margin.
fn tensor(
    spec: &SmoothSpec,
    data: &Data<'_>,
    mut margins: Vec<PenalizedMargin>,
    means: Option<&DVector<f64>>,
    margin_means: &[&DVector<f64>],
) -> Result<Shaped> {
    let mut basis =
        Diagonal { transform: DMatrix::identity(1, 1), shift: Vec::new(), penalties: Vec::new() };
    for (index, (margin, own)) in margins.iter_mut().zip(&spec.margins).enumerate() {
        let mut equalities = Equalities::none(margin.local.dimension());
        if let Some(means) = margin_means.get(index) {
            equalities = equalities.with_zero(means, "centring");
        }
        use SmoothBasis::{BSplines, CyclicPSplines, PSplines, ThinPlate};
        if own.inputs.len() == 1
            && matches!(own.basis(), Some(PSplines | BSplines | CyclicPSplines | ThinPlate))
        {
            let centred = Diagonal::new(&margin.transform, &margin.root, &equalities, &spec.label)?;
            (margin.root, margin.transform) = (centred.root(), centred.transform);
            margin.convert_to_values(data.numbers(data.number(&own.inputs[0])).range());
            equalities = Equalities::none(margin.local.dimension());
        }
        basis = basis.kronecker(&Diagonal::new(
            &margin.transform,
            &margin.root,
            &equalities,
            &spec.label,
        )?);
    }
    let block = product_of(&margins);
    if let Some(pin) = &spec.pin {
        let pinned = basis.with_zero(&values_at(&block, pin));
        basis = pinned.ok_or_else(|| {
            GamError::term(&spec.label, "has no unpenalized constant for `pc` to set")
        })?;
    }
    // With no unpenalized constant, the penalties already tell the term from the intercept.
    let basis = means.and_then(|means| basis.with_zero(means)).unwrap_or(basis);
    let mut shaped = Shaped::of(block, &basis, margins.iter().map(|margin| margin.k).product());
    shaped.can_grow = margins.iter().any(|margin| margin.k < margin.most && !margin.shrank);
    Ok(shaped)
}

/// Each group gets the same basis. Its unpenalized directions, the constant first, are made
/// orthonormal over the rows and get a penalty each; the others are made orthogonal to them.
fn per_group(
    spec: &SmoothSpec,
    curve: &PenalizedMargin,
    group: Margin,
    means: &DVector<f64>,
    products: &DVector<f64>,
) -> Result<Shaped> {
    let (size, levels) = (curve.local.dimension(), group.basis.get().dimension());
    let basis = Diagonal::new(&curve.transform, &curve.root, &Equalities::none(size), &spec.label)?;
    let (free, penalized) = basis.split();
    let moments = DMatrix::from_column_slice(size, size, products.as_slice());
    let mut null = basis.transform.select_columns(&free);
    null *= knotwork_dense::invert_upper(
        &knotwork_dense::cholesky(&null.tr_mul(&(&moments * &null))).in_term(&spec.label)?,
    );
    if free.len() > 1 {
        let constant = DMatrix::from_columns(&[null.tr_mul(means).normalize()]);
        null *= side_by_side(&constant, &complement(constant.clone()));
    }
    let mut range = basis.transform.select_columns(&penalized);
    range -= &null * null.tr_mul(&(&moments * &range));
    let transform = side_by_side(&null, &range);

    let k = transform.ncols();
    check_random(spec, k * levels)?;
    let singles = free.iter().map(|&j| (0..k).map(|i| f64::from(i == j)).collect::<Vec<_>>());
    let penalties = basis
        .penalties
        .iter()
        .cloned()
        .chain(singles)
        .map(|weights| weights.repeat(levels))
        .collect();
    let mut margin = curve.local.margins[0].clone();
    let map = match &margin.basis {
        MarginBasis::Splines(splines) => {
            margin.basis =
                MarginBasis::Splines(Arc::new(splines.combined(&transform).in_term(&spec.label)?));
            Map::Identity(k * levels)
        }
        _ if k * levels > MAX_COEFFICIENTS => {
            return Err(GamError::term(
                &spec.label,
                format!("is past the limit of {MAX_COEFFICIENTS} coefficients"),
            ));
        }
        _ => Map::Matrix(DMatrix::<f64>::identity(levels, levels).kronecker(&transform)),
    };
    let mut shaped =
        Shaped::new(Block { margins: vec![group, margin], sparse: false }, map, penalties, curve.k);
    shaped.info.knots = curve.knots.clone();
    Ok(shaped)
}

fn banded(
    [line, curve]: [Margin; 2],
    root: BandedRows,
    knots: Vec<f64>,
    means: [&DVector<f64>; 2],
) -> Shaped {
    let centred_slope = DMatrix::from_column_slice(2, 1, &[-means[0][1], 1.0 - means[0][1]]);
    let mut shaped = Shaped::new(alone(&line), Map::Matrix(centred_slope), Vec::new(), knots.len());
    let wiggles =
        Part { means: means[1].as_slice().to_vec(), ..part(0, Map::Identity(means[1].len())) };
    shaped.parts.push((alone(&curve), wiggles));
    shaped.penalties.push((1, Form::Banded(root)));
    shaped.info.knots = knots;
    shaped
}

impl Shaped {
    fn new(block: Block, map: Map, penalties: Vec<Vec<f64>>, k: usize) -> Self {
        Self {
            parts: vec![(block, part(0, map))],
            penalties: penalties.into_iter().map(|weights| (0, Form::Weights(weights))).collect(),
            inequalities: None,
            info: anatomy::Smooth { k, ..Default::default() },
            can_grow: false,
        }
    }

    fn of(block: Block, basis: &Diagonal, k: usize) -> Self {
        let mut shaped =
            Self::new(block, Map::Matrix(basis.transform.clone()), basis.penalties.clone(), k);
        shaped.parts[0].1.shift = basis.shift.clone();
        shaped
    }

    /// Says how each penalty gets its smoothing parameter, and adds the one of `select`.
    fn settle_penalties(&mut self, spec: &SmoothSpec, select: bool) -> Result<Vec<OwnPenalty>> {
        let size: usize = self.parts.iter().map(|(_, part)| part.map.coefficients()).sum();
        let touches = |(part, form): &(usize, Form), i: usize| {
            *part == 0 && matches!(form, Form::Weights(w) if w[i] > 0.0)
        };
        let free: Vec<f64> = (0..self.parts[0].1.map.coefficients())
            .map(|i| f64::from(!self.penalties.iter().any(|p| touches(p, i))))
            .collect();
        let (unpenalized, given) = (free.iter().sum::<f64>(), &spec.smoothing_parameters);
        let is_estimated = spec.degrees.is_none() && given.is_empty();
        let is_selected = select && unpenalized > 0.0 && !self.penalties.is_empty();
        self.info.has_null_space = unpenalized > 0.0;
        if is_selected && (is_estimated || given.len() == self.penalties.len() + 1) {
            self.penalties.push((0, Form::Weights(free)));
            self.info.has_null_space = false;
        }

        let count = self.penalties.len();
        let rules = match (spec.degrees, &given[..]) {
            (Some(df), _)
                if df < unpenalized - 1e-9
                    || df > size as f64
                    || (count == 0 && df != unpenalized) =>
            {
                let problem = format!(
                    "can have df from {unpenalized} to {size}, not {df}; for more, raise k"
                );
                return Err(GamError::term(&spec.label, problem));
            }
            (Some(df), _) => vec![Smoothness::Degrees(df - unpenalized); count],
            (None, []) => vec![Smoothness::Estimated; count],
            (None, [lambda]) => vec![Smoothness::Fixed(*lambda); count],
            (None, _) if given.len() == count => {
                given.iter().copied().map(Smoothness::Fixed).collect()
            }
            _ => {
                return Err(GamError::term(
                    &spec.label,
                    format!("has {count} penalties, so give one lambda or {count}"),
                ));
            }
        };
        self.can_grow &= is_estimated && count > 0;
        let penalties = self.penalties.drain(..).zip(rules);
        Ok(penalties
            .map(|((part, form), smoothness)| OwnPenalty { part, form, smoothness })
            .collect())
    }

    /// Adds the term, or with a factor `by` one for each level, all on the same blocks.
    fn add_to(
        self,
        assembly: &mut Assembly,
        spec: &SmoothSpec,
        by: Option<(Option<&[String]>, Margin)>,
        penalties: &[OwnPenalty],
    ) {
        let placed = self.parts.into_iter().map(|(mut block, part)| {
            let size = block.dimension();
            block.margins.splice(..0, by.iter().map(|(_, margin)| margin.clone()));
            (Part { block: assembly.add_block(block), ..part }, size)
        });
        let placed: Vec<(Part, usize)> = placed.collect();
        let levels = by.as_ref().and_then(|(levels, _)| *levels);
        for level in 0..levels.map_or(1, <[_]>::len) {
            let label = match &spec.by {
                Some(name) => {
                    format!("{}:{name}{}", spec.label, levels.map_or("", |levels| &levels[level]))
                }
                None => spec.label.clone(),
            };
            let mut info = anatomy::Smooth {
                by: by.as_ref().map(|(_, m)| (m.inputs[0], levels.and(Some(level)))),
                ..self.info.clone()
            };
            info.contrasts
                .iter_mut()
                .for_each(|contrast| contrast.name = format!("{label} {}", contrast.name));
            let parts = placed
                .iter()
                .map(|(part, size)| Part { first_column: level * size, ..part.clone() });
            assembly.terms.push(Built {
                penalties: penalties.to_vec(),
                inequalities: self.inequalities.clone(),
                can_grow: self.can_grow,
                ..Built::new(label, TermKind::Smooth(info), parts.collect())
            });
        }
    }
}
