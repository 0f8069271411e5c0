//! From a spec and an engine to a fitted model.

mod constant;
mod growth;
mod pass;
mod record;

use std::sync::Arc;

use knotwork_blocks::BlockError;
use knotwork_core::{Field, Kind, Start};
use knotwork_formula::FormulaError;
use knotwork_model::anatomy::Method;
use knotwork_model::{Model, Note};
use knotwork_solve::SolveError;
use knotwork_solve::likelihood::{self, Criterion, FitError, Problem, Solution};
use nalgebra::DVector;

use crate::assemble::{Assembly, Data, Options, assemble};
use crate::engine::Engine;
use crate::error::Result;
use crate::spec::{MarginKind, MarginSpec, Spec};
use crate::{Gam, GamError, SmoothBasis};
use pass::DesignPass;

/// A fit starts from a share of the rows if that leaves it this many, and some for each coefficient.
const LEAST_THINNED_ROWS: usize = 4_000;
const MOST_THINNING: usize = 16;
const ROUGH_KNOTS: usize = 80;

/// What stays the same while bases are tried.
struct Fitting<'a> {
    spec: &'a Spec,
    data: &'a Data<'a>,
    method: Method,
    start: Start,
}

/// A model's terms, and their fit.
struct Candidate {
    options: Options,
    assembly: Assembly,
    solution: Solution,
}

pub(crate) fn fit(gam: &Gam, spec: &Spec, engine: &dyn Engine, fields: &[Field]) -> Result<Model> {
    if spec.response.is_none() {
        return Err(FormulaError::new("a model needs a response before the ~", 0..1).into());
    }
    let spec = &with_groups_last(spec, fields);
    let data = &Data::survey(gam, spec, engine, fields)?;
    let family = data.family();
    if let Some(smooth) =
        spec.smooths.iter().find(|s| family.predictors() > 1 && !s.shapes.is_empty())
    {
        return Err(GamError::term(
            &smooth.label,
            "cannot have a shape in a model of several classes, which have no order",
        ));
    }
    let mut start = family.start(&data.response_moments());
    if !data.frame().offsets.is_empty() {
        start.predictors = constant::fit(data, &start, None)?.predictors;
    }
    let overruled = gam.method == Method::Gcv && !start.parameters.is_empty();
    let fitting =
        Fitting { spec, data, method: if overruled { Method::Reml } else { gam.method }, start };

    let options =
        Options { select: gam.select, standardize: true, doublings: vec![0; spec.smooths.len()] };
    let mut candidate = fitting.grow(fitting.candidate(options)?)?;
    candidate.assembly.notes.extend(overruled.then_some(Note::RemlInPlaceOfGcv));
    Ok(Model::new(fitting.record(gam, candidate)?)?)
}

/// In `s(g, x, bs="fs")` the factor may come first.
pub(crate) fn with_groups_last(spec: &Spec, fields: &[Field]) -> Spec {
    let mut spec = spec.clone();
    for smooth in &mut spec.smooths {
        let text = smooth.margins[0]
            .inputs
            .iter_mut()
            .find(|input| matches!(input.kind(fields), Ok(Kind::Label)));
        if let Some((group, input)) = smooth.group.as_mut().zip(text) {
            std::mem::swap(group, input);
        }
    }
    spec
}

impl Fitting<'_> {
    /// Builds the terms and fits them, dropping what is redundant.
    fn candidate(&self, options: Options) -> Result<Candidate> {
        let mut assembly = assemble(self.spec, self.data, &options)?;
        let rough = self.rough_smoothness(&assembly, &options)?;
        loop {
            let size = assembly.sizes().1;
            if size == 0 {
                return Err(GamError::term(
                    "the model",
                    "has nothing to estimate; add a term or the intercept",
                ));
            }
            match self.solve(&assembly, &rough) {
                Ok(solution) => return Ok(Candidate { options, assembly, solution }),
                Err(FitError::Redundant(columns)) => {
                    let mut columns: Vec<usize> =
                        columns.iter().map(|column| column % size).collect();
                    columns.sort_unstable();
                    columns.dedup();
                    assembly.drop_redundant(&columns, self.data)?;
                    if !assembly.can_unstandardize() {
                        return self.candidate(Options { standardize: false, ..options });
                    }
                }
                Err(FitError::Pass(error)) => return Err(error),
                Err(FitError::Inequalities(SolveError::Infeasible { .. })) => {
                    let shaped = assembly.terms.iter().filter(|built| built.inequalities.is_some());
                    let labels: Vec<&str> = shaped.map(|built| built.term.label.as_str()).collect();
                    return Err(GamError::term(
                        &labels.join(" and "),
                        "cannot keep its shape beside the terms that it overlaps",
                    ));
                }
                Err(error @ FitError::Factorization(BlockError::NotPositiveDefinite)) => {
                    let labels: Vec<&str> =
                        assembly.terms.iter().map(|built| built.term.label.as_str()).collect();
                    let advice = "use fewer terms or smaller bases";
                    return Err(GamError::Numerical(format!(
                        "{error} of {}; {advice}",
                        labels.join(" + ")
                    )));
                }
                Err(error) => return Err(GamError::Numerical(error.to_string())),
            }
        }
    }

    /// A smoothing spline of many knots starts from the smoothness of one with few. Their penalties
    /// are on the same scale, and the few cost next to nothing.
    fn rough_smoothness(&self, assembly: &Assembly, options: &Options) -> Result<Vec<f64>> {
        let long = assembly.terms.iter().find(|built| built.banded_size() > 50 * ROUGH_KNOTS);
        let Some(index) = long.and_then(|built| built.smooth) else { return Ok(Vec::new()) };
        let mut spec = self.spec.clone();
        let (kind, k) = (MarginKind::Named(SmoothBasis::CubicRegression), Some(ROUGH_KNOTS));
        let margin = &mut spec.smooths[index].margins[0];
        *margin = MarginSpec { kind, k, knots: Vec::new(), ..margin.clone() };
        match (Fitting { spec: &spec, start: self.start.clone(), ..*self })
            .candidate(options.clone())
        {
            Ok(rough) => Ok(rough.solution.smoothing_parameters),
            // Few knots cannot meet every `df`.
            Err(GamError::Term { .. }) => Ok(Vec::new()),
            Err(error) => Err(error),
        }
    }

    fn solve(&self, assembly: &Assembly, rough: &[f64]) -> Result<Solution, FitError<GamError>> {
        let (design, family) = (Arc::new(assembly.design()), self.data.family());
        let pass = DesignPass::new(self.data, &design);
        let ((dense, size), m) = (assembly.sizes(), family.predictors());
        let (penalties, smoothness) = assembly.penalties(m);
        let inequalities = assembly.inequalities();

        let mut coefficients = DVector::zeros(m * size);
        for (own, &level) in
            coefficients.as_mut_slice().chunks_mut(size).zip(&self.start.predictors)
        {
            match assembly.intercept() {
                Some(intercept) => own[intercept] = level,
                None if family.is_least_squares() => {}
                None => own[..dense]
                    .copy_from_slice(pass.nearest_to(level).map_err(FitError::Pass)?.as_slice()),
            }
        }
        let least_rows = LEAST_THINNED_ROWS.max(25 * m * size);
        let thinning = (self.data.rows / least_rows).min(MOST_THINNING);
        let problem = Problem {
            family,
            penalties: &penalties,
            smoothness: &smoothness,
            criterion: match self.method {
                Method::Reml => Criterion::Reml,
                Method::Ml => Criterion::Ml,
                Method::Gcv => Criterion::Gcv,
            },
            inequalities: inequalities.as_ref(),
            coefficients,
            smoothing_parameters: rough.to_vec(),
            parameters: self.start.parameters.clone(),
            scale: self.start.scale,
            thinning: if thinning >= 4 && dense == size { thinning } else { 1 },
        };
        likelihood::fit(&pass, &problem)
    }
}
