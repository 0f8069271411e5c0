//! Making passes for the search, and turning each into a working model that can be trusted.

use std::cell::Cell;

use knotwork_blocks::{Analysis, BlockError};
use knotwork_core::{BlockMatrix, Curvature, Pass, Request, Scale, Sums};
use nalgebra::DVector;

use super::newton::{Bounds, Minimum, Objective};
use super::taylor::Taylor;
use super::working::{Position, Trial, Working};
use super::{Criterion, FitError, Problem, redundancy};

const MOST_HALVINGS: usize = 40;

pub(super) type Failure<P> = FitError<<P as Pass>::Error>;

/// A working model, and the point of it that the search has reached.
pub(super) struct State<'a> {
    pub working: Working<'a>,
    pub point: Minimum,
}

impl State<'_> {
    /// Where the working model puts the fit.
    pub fn destination(&self) -> Position {
        let Minimum { settings, evaluation, .. } = &self.point;
        let coefficients = evaluation.trial.coefficients.clone();
        Position { coefficients, settings: settings.clone(), scale: evaluation.scale }
    }

    /// The squared distance to the destination, in standard errors of the coefficients.
    pub fn distance(&self) -> f64 {
        let trial = &self.point.evaluation.trial;
        if trial.step.amax() <= 1e-14 * trial.coefficients.amax() {
            return 0.0;
        }
        self.working.step_length(trial) / self.point.evaluation.scale
    }

    /// The largest variance inflation factor of the dense coefficients.
    pub fn inflation(&self) -> f64 {
        let posterior = &self.point.evaluation.trial.posterior;
        let columns = posterior.factor.dense_root().column_iter().enumerate();
        columns.map(|(i, u)| u.norm_squared() * posterior.inverse.dense[(i, i)]).fold(1.0, f64::max)
    }
}

/// What stays the same through a fit, and the count of its passes.
pub(super) struct Search<'a, P> {
    pub pass: &'a P,
    pub problem: &'a Problem<'a>,
    pub analysis: &'a Analysis,
    pub start: Position,
    pub bounds: Bounds,
    pub thinning: usize,
    pub passes: &'a Cell<usize>,
    pub by_root: Cell<bool>,
}

/// The sums at the start, once it is known that they determine the unpenalized coefficients.
pub(super) fn first_sums<P: Pass>(
    pass: &P,
    problem: &Problem<'_>,
    thinning: usize,
    passes: &Cell<usize>,
) -> Result<Sums, Failure<P>> {
    let penalized = problem.penalized();
    let look = |root: bool| {
        passes.set(passes.get() + 1);
        let request = Request {
            coefficients: &problem.coefficients,
            parameters: &problem.parameters,
            saturated_at: varies_saturated(problem).then_some(problem.scale),
            curvature: Curvature::Expected,
            probe: None,
            root,
            thinning,
        };
        let sums = pass.sums(&request).map_err(FitError::Pass)?;
        if !is_finite(&sums) {
            return Err(FitError::ImpossibleStart);
        }
        Ok((redundancy::find(&sums.gram, &penalized), sums))
    };
    let (mut found, mut sums) = look(false)?;
    // A column that sums of squares take for redundant may not be, so check where that is cheap.
    let cheap = sums.rows.saturating_mul(penalized.len().pow(2)) < 1_000_000_000;
    if pass.offers_root() && (found.doubtful || (cheap && !found.columns.is_empty())) {
        (found, sums) = look(true)?;
    }
    if found.columns.is_empty() { Ok(sums) } else { Err(FitError::Redundant(found.columns)) }
}

/// Whether the saturated likelihood depends on anything that is estimated.
fn varies_saturated(problem: &Problem<'_>) -> bool {
    problem.family.scale() != Scale::Known || !problem.parameters.is_empty()
}

fn is_finite(sums: &Sums) -> bool {
    let diagonal = sums.gram.matrix.dense.diagonal();
    sums.deviance.value.is_finite() && sums.score.iter().chain(&diagonal).all(|v| v.is_finite())
}

impl<'a, P: Pass> Search<'a, P> {
    pub fn sums_at(
        &self,
        position: &Position,
        curvature: Curvature,
        probe: Option<&BlockMatrix>,
    ) -> Result<Sums, Failure<P>> {
        self.passes.set(self.passes.get() + 1);
        let tilts = self.problem.has_free_settings() && !self.problem.family.is_least_squares();
        let request = Request {
            coefficients: &position.coefficients,
            parameters: &position.settings.as_slice()[self.problem.penalties.len()..],
            saturated_at: varies_saturated(self.problem).then_some(position.scale),
            curvature: if self.by_root.get() { Curvature::Expected } else { curvature },
            probe: probe.filter(|_| tilts),
            root: self.by_root.get(),
            thinning: self.thinning,
        };
        self.pass.sums(&request).map_err(FitError::Pass)
    }

    /// Whether degrees of freedom need a pass of their own, with expected weights.
    fn counts_apart(&self) -> bool {
        self.problem.criterion == Criterion::Gcv && !self.problem.family.is_canonical()
    }

    /// Makes a pass and evaluates its working model there. `None` if the deviance is infinite.
    pub fn visit(
        &self,
        position: Position,
        probe: Option<&BlockMatrix>,
    ) -> Result<Option<State<'a>>, Failure<P>> {
        let sums = self.sums_at(&position, Curvature::Observed, probe)?;
        is_finite(&sums).then(|| self.examine(position, sums, probe)).transpose()
    }

    /// Evaluates a pass's working model at its origin. If that cannot be done accurately, the pass
    /// is made again with expected weights, which are never negative, and by QR.
    pub fn examine(
        &self,
        origin: Position,
        sums: Sums,
        probe: Option<&BlockMatrix>,
    ) -> Result<State<'a>, Failure<P>> {
        let expected =
            self.counts_apart().then(|| self.sums_at(&origin, Curvature::Expected, probe));
        let (problem, analysis) = (self.problem, self.analysis);
        let mut working =
            Working { problem, analysis, origin, sums, expected: expected.transpose()? };
        let mut may_be_indefinite = !problem.family.is_canonical();
        loop {
            let point = Objective::of(&working).at(working.origin.settings.clone());
            let could_refine = self.pass.offers_root() && working.sums.gram.root.is_none();
            match point {
                Ok(point) => return Ok(State { working, point }),
                Err(BlockError::NotPositiveDefinite) if may_be_indefinite => {
                    may_be_indefinite = false
                }
                Err(BlockError::NotPositiveDefinite) if could_refine => self.by_root.set(true),
                Err(error) => return Err(error.into()),
            }
            working.sums = self.sums_at(&working.origin, Curvature::Expected, probe)?;
        }
    }

    /// Visits a state's destination, or the first point on the way back from it at which the
    /// penalized likelihood has not fallen.
    pub fn advance(&self, state: &State<'a>) -> Result<Option<State<'a>>, Failure<P>> {
        let (working, evaluation) = (&state.working, &state.point.evaluation);
        let Trial { smoothing_parameters, parameter_step, .. } = &evaluation.trial;
        let moves_parameters = parameter_step.amax() > 0.0;
        // Twice the negative penalized log-likelihood, at the destination's λ and scale.
        let cost = |sums: &Sums, at: &Position| {
            let roughness = working.roughness(smoothing_parameters, &at.coefficients);
            let saturated =
                sums.saturated.as_ref().filter(|_| moves_parameters).map_or(0.0, |saturated| {
                    let mut step = DVector::zeros(saturated.gradient.len());
                    step[0] = (evaluation.scale / at.scale).ln();
                    Taylor::moved(saturated, &step).value
                });
            (sums.deviance.value + roughness) / evaluation.scale - 2.0 * saturated
        };
        // θ minimises the criterion, and may give up some likelihood for a smaller determinant.
        let traded = 2.0 * working.sums.parameters.tilts.dot(parameter_step).abs();
        let before = cost(&working.sums, &working.origin);
        let ceiling =
            before + 1e-10 * before.abs() + if moves_parameters { traded + 4.0 } else { 1e-6 };

        let mut position = state.destination();
        for _ in 0..MOST_HALVINGS {
            let sums = self.sums_at(&position, Curvature::Observed, Some(evaluation.probe()))?;
            if is_finite(&sums) && cost(&sums, &position) <= ceiling {
                return match self.examine(position, sums, Some(evaluation.probe())) {
                    Err(FitError::Factorization(BlockError::NotPositiveDefinite)) => Ok(None),
                    state => state.map(Some),
                };
            }
            position.coefficients = (position.coefficients + &working.origin.coefficients) / 2.0;
            for j in smoothing_parameters.len()..position.settings.len() {
                position.settings[j] = position.settings[j].midpoint(working.origin.settings[j]);
            }
        }
        Ok(None)
    }
}
