//! Combining a smooth's margins, once their means are known, into one basis with diagonal penalties.

use std::sync::Arc;

use knotwork_basis::Splines;
use knotwork_core::BandedRows;
use knotwork_model::anatomy::{Block, Contrast, Map, Margin, MarginBasis, Part};
use nalgebra::{DMatrix, DVector};

use super::diagonal::{Diagonal, complement, side_by_side};
use super::equalities::Equalities;
use super::finished::Finished;
use super::margin::PenalizedMargin;
use super::terms::Form;
use super::{Data, part, shape};
use crate::error::{InTerm, Result};
use crate::limits::{MAX_COEFFICIENTS, MAX_RANDOM_COEFFICIENTS};
use crate::spec::SmoothSpec;
use crate::{GamError, SmoothBasis};

pub(super) fn product_of(margins: &[PenalizedMargin]) -> Block {
    Block {
        margins: margins.iter().flat_map(|margin| margin.local.margins.clone()).collect(),
        sparse: false,
    }
}

pub(super) fn alone(margin: &Margin) -> Block {
    Block { margins: vec![margin.clone()], sparse: false }
}

pub(super) fn check_random(spec: &SmoothSpec, size: usize) -> Result<()> {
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

pub(super) fn single(
    spec: &SmoothSpec,
    margin: &PenalizedMargin,
    means: Option<&DVector<f64>>,
) -> Result<Finished> {
    let mut equalities = Equalities::new(margin.basis(), &spec.constraints);
    if let Some(means) = means {
        equalities = equalities.with_zero(means, "centring");
    }
    if let Some(pin) = &spec.pin {
        equalities = equalities.with_zero(&values_at(&margin.local, pin), "pc");
    }
    let basis = Diagonal::new(&margin.transform, &margin.root, &equalities, &spec.label)?;
    let mut finished = Finished::of(margin.local.clone(), &basis, margin.k);
    if let MarginBasis::Splines(splines) = &margin.local.margins[0].basis {
        finished.inequalities = (!spec.shapes.is_empty())
            .then(|| shape::inequalities(spec, splines, &basis))
            .transpose()?;
        finished.info.contrasts = jumps(spec, splines, &basis);
    }
    finished.info.knots = margin.knots.clone();
    finished.info.knots.dedup();
    let is_sized =
        spec.margins[0].basis().is_some_and(|basis| basis != SmoothBasis::SmoothingSpline);
    finished.can_grow = is_sized && margin.k < margin.most && !margin.shrank;
    Ok(finished)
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
pub(super) fn tensor(
    spec: &SmoothSpec,
    data: &Data<'_>,
    mut margins: Vec<PenalizedMargin>,
    means: Option<&DVector<f64>>,
    margin_means: &[&DVector<f64>],
) -> Result<Finished> {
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
    let mut finished = Finished::of(block, &basis, margins.iter().map(|margin| margin.k).product());
    finished.can_grow = margins.iter().any(|margin| margin.k < margin.most && !margin.shrank);
    Ok(finished)
}

/// Each group gets the same basis. Its unpenalized directions, the constant first, are made
/// orthonormal over the rows and get a penalty each; the others are made orthogonal to them.
pub(super) fn per_group(
    spec: &SmoothSpec,
    curve: &PenalizedMargin,
    group: Margin,
    means: &DVector<f64>,
    products: &DVector<f64>,
) -> Result<Finished> {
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
    let mut finished = Finished::new(
        Block { margins: vec![group, margin], sparse: false },
        map,
        penalties,
        curve.k,
    );
    finished.info.knots = curve.knots.clone();
    Ok(finished)
}

pub(super) fn banded(
    [line, curve]: [Margin; 2],
    root: BandedRows,
    knots: Vec<f64>,
    means: [&DVector<f64>; 2],
) -> Finished {
    let centred_slope = DMatrix::from_column_slice(2, 1, &[-means[0][1], 1.0 - means[0][1]]);
    let mut finished =
        Finished::new(alone(&line), Map::Matrix(centred_slope), Vec::new(), knots.len());
    let wiggles =
        Part { means: means[1].as_slice().to_vec(), ..part(0, Map::Identity(means[1].len())) };
    finished.parts.push((alone(&curve), wiggles));
    finished.penalties.push((1, Form::Banded(root)));
    finished.info.knots = knots;
    finished
}
