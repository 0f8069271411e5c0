//! Which terms go in the sparse part, and whether the rest is of a size that can be fitted.

use knotwork_model::anatomy::MAX_DENSE_COLUMNS;

use super::combine::check_random;
use super::{Assembly, Data};
use crate::error::Result;
use crate::limits::{MAX_BORDER, MAX_COEFFICIENTS, MAX_LEVELS};
use crate::spec::{Product, SmoothSpec, Spec};
use crate::{GamError, SmoothBasis};

/// Up to this many coefficients, a term is as quick in the dense part.
const SMALL: usize = 100;
/// Random effects up to this size stay dense to make room for a smoothing spline.
const MOVABLE: usize = 500;

/// For each smooth, whether it goes in the sparse part. That holds random effects, or else one
/// smoothing spline.
pub(super) fn choose_sparse(spec: &Spec, data: &Data<'_>) -> Vec<bool> {
    let random: Vec<usize> = spec.smooths.iter().map(|smooth| random_size(smooth, data)).collect();
    let total = random.iter().copied().fold(0, usize::saturating_add);
    let knots = spec
        .smooths
        .iter()
        .map(|smooth| if spec.intercept { banded_size(smooth, data) } else { 0 });
    let spline =
        knots.enumerate().max_by_key(|(_, knots)| *knots).filter(|(_, knots)| *knots > SMALL);
    match spline {
        _ if data.family().predictors() > 1 => vec![false; random.len()],
        Some((chosen, _)) if total <= MOVABLE => {
            (0..random.len()).map(|index| index == chosen).collect()
        }
        _ => random.iter().map(|&size| size > 0 && total > SMALL).collect(),
    }
}

fn is_penalized(smooth: &SmoothSpec) -> bool {
    smooth.margins[0].penalized && !smooth.smoothing_parameters.contains(&0.0)
}

/// Roughly the number of coefficients of a random effect that could be sparse, or else 0.
fn random_size(smooth: &SmoothSpec, data: &Data<'_>) -> usize {
    let levels = |variable: usize| data.levels(variable).map_or(1, <[_]>::len);
    let margin = &smooth.margins[0];
    let by_factor = smooth.by.as_ref().is_some_and(|by| data.levels(data.variable(by)).is_some());
    match (smooth.product, &smooth.group) {
        _ if by_factor || !is_penalized(smooth) => 0,
        (Product::Random, _) => {
            margin.inputs.iter().map(|i| levels(data.variable(i))).fold(1, usize::saturating_mul)
        }
        (_, Some(group)) if margin.inputs.len() == 1 && margin.basis().is_some() => {
            levels(data.factor(group)) * margin.k.unwrap_or(10)
        }
        _ => 0,
    }
}

/// The number of knots of a smoothing spline that could be banded, or else 0.
fn banded_size(smooth: &SmoothSpec, data: &Data<'_>) -> usize {
    let margin = &smooth.margins[0];
    let is_plain = smooth.by.is_none()
        && smooth.pin.is_none()
        && smooth.constraints.is_empty()
        && smooth.shapes.is_empty();
    match margin.knots.len() {
        _ if margin.basis() != Some(SmoothBasis::SmoothingSpline)
            || !is_plain
            || !is_penalized(smooth) =>
        {
            0
        }
        0 => data.distinct_values(data.number(&margin.inputs[0])).len(),
        given => given,
    }
}

fn too_large(what: String) -> GamError {
    GamError::term(
        "the model",
        format!("{what}; use smaller bases or fewer terms, or bs=\"re\" for many groups"),
    )
}

/// Refuses what the given `k` alone put past a limit, since large bases are slow to build.
pub(super) fn check_given_sizes(
    spec: &Spec,
    data: &Data<'_>,
    sparse: &[bool],
    unpenalized: usize,
) -> Result<()> {
    let mut least = unpenalized;
    for (smooth, &sparse) in spec.smooths.iter().zip(sparse) {
        if sparse {
            let size = random_size(smooth, data);
            check_random(smooth, size)?;
            // The coefficients of one group's curve are all joined to each other.
            check_pairs(size, smooth.group.as_ref().and(smooth.margins[0].k).unwrap_or(0))?;
        } else if smooth.product != Product::Random {
            // A cycle and centring may each take a function from a margin.
            let given = smooth.margins.iter().filter_map(|margin| margin.k);
            let own: usize = given.map(|k| k.saturating_sub(2)).product();
            let by = smooth.by.as_ref().and_then(|by| data.levels(data.variable(by)));
            let copies = by.map_or(1, <[_]>::len).min(MAX_LEVELS);
            least += own.saturating_sub(smooth.constraints.len()) * copies;
        }
    }
    check_coefficients(least * data.family().predictors())
}

fn check_coefficients(least: usize) -> Result<()> {
    if least <= MAX_COEFFICIENTS {
        return Ok(());
    }
    Err(too_large(format!(
        "has {least} coefficients or more, past the limit of {MAX_COEFFICIENTS}"
    )))
}

/// Checks the numbers of local columns of the dense blocks.
pub(super) fn check_columns(columns: &[usize]) -> Result<()> {
    match columns.iter().copied().fold(1, usize::saturating_add) {
        total if total > MAX_DENSE_COLUMNS / 2 => Err(too_large(format!(
            "has {total} basis functions or more, past the limit of {}",
            MAX_DENSE_COLUMNS / 2
        ))),
        _ => Ok(()),
    }
}

pub(super) fn check_size(assembly: &Assembly, predictors: usize) -> Result<()> {
    let (dense, all) = assembly.sizes();
    check_coefficients(dense * predictors)?;
    let columns: usize =
        assembly.blocks.iter().filter(|b| !b.sparse).map(|block| block.dimension()).sum();
    check_pairs(all - dense, columns)
}

fn check_pairs(sparse: usize, columns: usize) -> Result<()> {
    if sparse * columns > MAX_BORDER {
        return Err(too_large(format!(
            "joins {sparse} random coefficients to {columns} others, past the limit of {MAX_BORDER} pairs"
        )));
    }
    Ok(())
}
