//! The columns of one factor of an unpenalized term.

use std::sync::Arc;

use knotwork_basis::{
    BSplines, Beyond, Fourier, Indicators, OrthogonalPolynomials, PenalizedBasis, Powers, Splines,
    knots, smooths, span,
};
use knotwork_model::Note;
use knotwork_model::anatomy::{Map, Margin, MarginBasis, Outside};
use nalgebra::DMatrix;

use super::equalities::Equalities;
use super::{Data, Drafting};
use crate::engine::Recurrence;
use crate::error::{InTerm, Result};
use crate::limits::MAX_LEVELS;
use crate::spec::{ExpansionKind, ExpansionSpec, InnerKnots};
use crate::{Constraint, Extrapolate, GamError};

/// A local basis, the combinations of it that are columns, and R's names for them.
pub(super) struct Columns {
    pub margin: Margin,
    pub map: Map,
    pub shift: Vec<f64>,
    pub names: Vec<String>,
}

/// How a factor of a term is to be coded.
#[derive(Clone, Copy)]
pub(super) struct Coding {
    /// Whether its columns must span the constant, since no earlier term stands in for that.
    pub with_constant: bool,
    pub standardize: bool,
}

pub(super) fn dense(map: &Map, columns: usize) -> DMatrix<f64> {
    match map {
        Map::Identity(size) => DMatrix::identity(columns, *size),
        Map::Columns(kept) => DMatrix::from_fn(columns, kept.len(), |i, j| f64::from(kept[j] == i)),
        Map::Matrix(matrix) => matrix.clone(),
    }
}

pub(super) fn outside(extrapolate: Option<Extrapolate>, usual: Outside) -> Outside {
    if extrapolate == Some(Extrapolate::Error) { Outside::Refuse } else { usual }
}

pub(super) fn with_extrapolation(
    splines: Splines,
    extrapolate: Option<Extrapolate>,
) -> MarginBasis {
    MarginBasis::Splines(Arc::new(match extrapolate {
        Some(Extrapolate::Linear) if splines.beyond() != Beyond::Linear => {
            splines.with_beyond(Beyond::Linear)
        }
        Some(Extrapolate::Constant) => splines.with_beyond(Beyond::Constant),
        _ => splines,
    }))
}

/// A variable as it stands: a column per level, or the number itself.
pub(super) fn plain(data: &Data<'_>, variable: usize) -> Margin {
    let basis = match data.levels(variable) {
        Some(levels) => MarginBasis::Indicators(Indicators::new(levels.len())),
        None => MarginBasis::Powers(Powers::new(1..=1)),
    };
    Margin { inputs: vec![variable], basis, outside: Outside::Ignore }
}

/// Refuses a fixed factor whose levels look like identifiers.
pub(super) fn check_levels(data: &Data<'_>, name: &str, levels: usize) -> Result<()> {
    let problem = match levels {
        _ if levels > MAX_LEVELS => {
            format!("has {levels} levels, past the limit of {MAX_LEVELS} for a factor")
        }
        100.. if levels == data.rows => {
            format!("has a different level in each of its {levels} rows")
        }
        _ => return Ok(()),
    };
    let advice = format!(
        "leave it out if it is an ID, or make it a random effect with s({name}, bs=\"re\")"
    );
    Err(GamError::term(&format!("`{name}`"), format!("{problem}; {advice}")))
}

/// The range of an input, which must have some.
pub(super) fn spread(data: &Data<'_>, variable: usize, term: &str) -> Result<(f64, f64)> {
    let (low, high) = data.numbers(variable).range();
    if low < high {
        return Ok((low, high));
    }
    let (name, value) =
        (data.frame().variables[variable].name(), knotwork_formula::format_number(low));
    Err(GamError::term(
        term,
        format!("needs an input that varies, but `{name}` is constant at {value}; leave it out"),
    ))
}

fn whole(basis: MarginBasis) -> (MarginBasis, Map) {
    let size = basis.get().dimension();
    (basis, Map::Identity(size))
}

fn powers(data: &Data<'_>, variable: usize, degree: usize, standardize: bool) -> MarginBasis {
    let (numbers, powers) = (data.numbers(variable), Powers::new(1..=degree));
    let (centre, (low, high)) = (numbers.centre(), numbers.range());
    let scale = if low < high { (high - centre).max(centre - low) } else { 1.0 };
    MarginBasis::Powers(if standardize { powers.standardized(centre, scale) } else { powers })
}

impl Columns {
    pub fn new(spec: &ExpansionSpec, coding: Coding, drafting: &mut Drafting<'_>) -> Result<Self> {
        let (data, label) = (drafting.data, &spec.label);
        if let ExpansionKind::Variable = spec.kind {
            return Self::of_variable(data, data.variable(&spec.inputs[0]), label, coding);
        }
        let inputs: Vec<usize> = spec.inputs.iter().map(|input| data.number(input)).collect();
        let sets_level = spec.constraints.iter().any(Constraint::sets_level);
        let as_splines = |basis: PenalizedBasis<Splines>, constant: bool| {
            // B-splines sum to one.
            let transform =
                if constant { basis.transform.insert_column(0, 1.0) } else { basis.transform };
            (with_extrapolation(basis.local, spec.extrapolate), Map::Matrix(transform))
        };
        let (basis, mut map) = match &spec.kind {
            ExpansionKind::Variable => whole(powers(data, inputs[0], 1, false)),
            ExpansionKind::Custom(basis) => whole(MarginBasis::Custom(basis.clone())),
            ExpansionKind::Fourier { order, period } => {
                whole(MarginBasis::Fourier(Fourier::new(*order, *period).in_term(label)?))
            }
            ExpansionKind::Polynomial { degree, raw } => {
                let range = spread(data, inputs[0], label)?;
                let is_plain = spec.constraints.is_empty()
                    && spec.extrapolate.is_none_or(|e| e == Extrapolate::Error);
                let basis = match raw {
                    true => powers(data, inputs[0], *degree, coding.standardize && is_plain),
                    false => MarginBasis::Orthogonal(orthogonal(data, inputs[0], *degree, label)?),
                };
                if is_plain {
                    whole(basis)
                } else {
                    as_splines(one_piece(&basis, range, *degree, label)?, sets_level)
                }
            }
            ExpansionKind::Splines { degree, knots, boundary, constant } => {
                let ends = boundary.map_or_else(|| spread(data, inputs[0], label), Ok)?;
                let inner = inner_knots(knots, inputs[0], ends, label, drafting)?;
                let basis = match degree {
                    Some(degree) => smooths::regression_splines(ends.0..=ends.1, &inner, *degree),
                    None => smooths::natural_splines(ends.0..=ends.1, &inner),
                };
                as_splines(basis.in_term(label)?, *constant || sets_level)
            }
            ExpansionKind::Piecewise { degree, knots } => {
                let (places, continuity): (Vec<f64>, Vec<i32>) = knots.iter().copied().unzip();
                let (low, mut high) = spread(data, inputs[0], label)?;
                // A knot belongs to the piece on its right, so one at the last value has data there.
                if places.last() == Some(&high) && continuity.last() == Some(&-1) {
                    high += (high - low) / 1000.0;
                }
                check_inside(&places, (low, high), label)?;
                let basis =
                    smooths::piecewise(low..=high, &places, *degree, &continuity).in_term(label)?;
                let first = usize::from(!coding.with_constant && !sets_level);
                let map = Map::Columns((first..basis.transform.ncols()).collect());
                (with_extrapolation(basis.local, spec.extrapolate), map)
            }
        };

        let mut shift = Vec::new();
        if !spec.constraints.is_empty() {
            let transform = dense(&map, basis.get().dimension());
            let space = Equalities::new(basis.get(), &spec.constraints).solve(&transform, label)?;
            if space.particular.iter().any(|&value| value != 0.0) {
                shift = (&transform * space.particular).data.into();
            }
            map = Map::Matrix(transform * space.basis);
        }
        let names = match map.coefficients() {
            1 => vec![label.clone()],
            count => (1..=count).map(|column| format!("{label}{column}")).collect(),
        };
        let usual =
            if matches!(basis, MarginBasis::Fourier(_)) { Outside::Ignore } else { Outside::Count };
        Ok(Self {
            margin: Margin { inputs, basis, outside: outside(spec.extrapolate, usual) },
            map,
            shift,
            names,
        })
    }

    fn of_variable(data: &Data<'_>, variable: usize, label: &str, coding: Coding) -> Result<Self> {
        let mut margin = plain(data, variable);
        let Some(levels) = data.levels(variable) else {
            margin.basis = powers(data, variable, 1, coding.standardize);
            return Ok(Self {
                margin,
                map: Map::Identity(1),
                shift: Vec::new(),
                names: vec![label.to_owned()],
            });
        };
        check_levels(data, label, levels.len())?;
        // A lone level keeps its column, which is then reported as redundant.
        let kept = usize::from(!coding.with_constant && levels.len() > 1)..levels.len();
        let names = levels[kept.clone()].iter().map(|level| format!("{label}{level}")).collect();
        Ok(Self { margin, map: Map::Columns(kept.collect()), shift: Vec::new(), names })
    }
}

fn orthogonal(
    data: &Data<'_>,
    variable: usize,
    degree: usize,
    label: &str,
) -> Result<OrthogonalPolynomials> {
    let numbers = data.numbers(variable);
    let (mut alphas, mut norms) = (vec![numbers.centre()], vec![data.rows as f64]);
    for done in 1..=degree {
        let sums =
            data.ask(Recurrence { variable, alphas: alphas.clone(), norms: norms.clone() })?;
        if sums[0] <= 1e-22 * norms[done - 1] * numbers.variance() {
            return Err(GamError::term(
                label,
                format!("has only {done} distinct values; lower its degree"),
            ));
        }
        norms.push(sums[0]);
        alphas.push(alphas[0] + sums[1] / sums[0]);
    }
    alphas.pop();
    OrthogonalPolynomials::from_recurrence(alphas, norms).in_term(label)
}

/// Polynomials as combinations of B-splines on one span, which hold the constant and can be
/// extrapolated in other ways.
fn one_piece(
    basis: &MarginBasis,
    (low, high): (f64, f64),
    degree: usize,
    label: &str,
) -> Result<PenalizedBasis<Splines>> {
    let local = Splines::new(
        BSplines::clamped(low..=high, &[], degree).in_term(label)?,
        Beyond::Polynomial,
    );
    let points = span::probes(&[&local], low..=high);
    let transform = span::conversion(basis.get(), &local, &[&points]).in_term(label)?;
    Ok(PenalizedBasis {
        root: DMatrix::zeros(0, transform.ncols()),
        local,
        transform,
        knots: Vec::new(),
    })
}

fn check_inside(places: &[f64], (low, high): (f64, f64), label: &str) -> Result<()> {
    let Some(&knot) = places.iter().find(|&&knot| knot <= low || knot >= high) else {
        return Ok(());
    };
    let [knot, low, high] = [knot, low, high].map(knotwork_formula::format_number);
    Err(GamError::term(
        label,
        format!("has no data beyond its knot at {knot}; put the knots between {low} and {high}"),
    ))
}

fn inner_knots(
    knots: &InnerKnots,
    variable: usize,
    (low, high): (f64, f64),
    label: &str,
    drafting: &mut Drafting<'_>,
) -> Result<Vec<f64>> {
    let count = match knots {
        InnerKnots::Given(places) => {
            return check_inside(places, (low, high), label).map(|()| places.clone());
        }
        InnerKnots::AtQuantiles(count) => *count,
    };
    let quantiles = drafting.data.row_quantiles(variable, (low, high), count)?;
    let all = [low].into_iter().chain(quantiles.iter().copied()).chain([high]);
    if quantiles.len() == count
        && count + 2 <= drafting.data.rows.max(2)
        && all.is_sorted_by(|a, b| b - a > 1e-9 * (high - low).min(a.abs() + b.abs()))
    {
        return Ok(quantiles);
    }
    let mut distinct = drafting.data.distinct_values(variable);
    distinct.retain(|value| (low..=high).contains(value));
    if distinct.len() < count + 2 {
        return Err(GamError::term(
            label,
            format!("has only {} distinct values; lower its df", distinct.len()),
        ));
    }
    drafting.notes.push(Note::KnotsFromDistinctValues(label.to_owned()));
    Ok(knots::quantiles(&distinct, count + 2)[1..=count].to_vec())
}
