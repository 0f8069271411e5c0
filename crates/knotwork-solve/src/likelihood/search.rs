//! The fitting loop: which passes to make, and when to stop.
//!
//! It first follows each working model straight to its minimum, one pass a step, which is all that
//! most fits need. If the steps do not shrink, it goes on carefully: the coefficients are settled
//! at each setting, so that the true criterion is known and can be made to fall.

use std::cell::Cell;

use knotwork_blocks::{Analysis, BlockError};
use knotwork_core::{BlockMatrix, Curvature, Gram, Pass, Penalty, Request, Scale, Sums};
use nalgebra::{DMatrix, DVector};

use super::newton::{Bounds, Minimum, Objective};
use super::working::{Position, Working};
use super::{Criterion, FitError, Problem, Solution, Stop, range, redundancy};

const MOST_PASSES: usize = 600;
const MOST_DIRECT_STEPS: usize = 16;
const MOST_HALVINGS: usize = 40;
/// The variance inflation past which sums of squares give way to QR.
const ILL_CONDITIONED: f64 = 1e9;

type Failure<P> = FitError<<P as Pass>::Error>;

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
    fn inflation(&self) -> f64 {
        let posterior = &self.point.evaluation.trial.posterior;
        let columns = posterior.factor.dense_root().column_iter().enumerate();
        columns.map(|(i, u)| u.norm_squared() * posterior.inverse.dense[(i, i)]).fold(1.0, f64::max)
    }
}

/// What stays the same through a fit, and the count of its passes.
pub(super) struct Search<'a, P> {
    pass: &'a P,
    pub problem: &'a Problem<'a>,
    analysis: &'a Analysis,
    bounds: Bounds,
    thinning: usize,
    pub passes: &'a Cell<usize>,
    by_root: Cell<bool>,
}

pub(super) fn run<P: Pass>(pass: &P, problem: &Problem<'_>) -> Result<Solution, Failure<P>> {
    let passes = Cell::new(0);
    let rough = match problem.thinning {
        thinning if thinning > 1 && !problem.family.is_least_squares() => {
            match first_sums(pass, problem, thinning, &passes) {
                Ok(sums) => Some((sums, thinning)),
                Err(FitError::Redundant(_)) => None,
                Err(error) => return Err(error),
            }
        }
        _ => None,
    };
    let (sums, thinning) = match rough {
        Some(rough) => rough,
        None => (first_sums(pass, problem, 1, &passes)?, 1),
    };
    let banded = problem.penalties.iter().any(|p| matches!(p, Penalty::Banded { .. }));
    let analysis = Analysis::new(&sums.gram.matrix, banded)?;
    let (settings, mut bounds) = range::settings(problem, &sums.gram.matrix);
    for j in 0..problem.penalties.len() {
        if bounds.lower[j] < bounds.upper[j] {
            bounds.upper[j] += (thinning as f64).ln();
        }
    }
    let origin =
        Position { coefficients: problem.coefficients.clone(), settings, scale: problem.scale };
    let (by_root, first) = (Cell::new(sums.gram.root.is_some()), sums.clone());
    let mut search =
        Search { pass, problem, analysis: &analysis, bounds, thinning, passes: &passes, by_root };

    let mut state = search.examine(origin.clone(), sums, None)?;
    if thinning > 1 {
        let (rough, stop) = search.follow(state, 1.0)?;
        search.thinning = 1;
        search.by_root.set(false);
        let start = match stop {
            Stop::Converged => search.visit(rough.destination(), None)?,
            _ => None,
        };
        state = match start {
            Some(state) => state,
            None => search.visit(origin, None)?.ok_or(FitError::ImpossibleStart)?,
        };
    }
    let (state, stop) = search.converge(state)?;
    search.conclude(state, stop, &first)
}

/// The sums at the start, once it is known that they determine the unpenalized coefficients.
fn first_sums<P: Pass>(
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
    fn examine(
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
            let point = Objective { working: &working, correction: None }
                .at(working.origin.settings.clone());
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
    /// penalized deviance has not risen.
    pub fn advance(&self, state: &State<'a>) -> Result<Option<State<'a>>, Failure<P>> {
        let (working, evaluation) = (&state.working, &state.point.evaluation);
        let lambdas = &evaluation.trial.smoothing_parameters;
        let objective = |sums: &Sums, at: &Position| {
            sums.deviance.value + working.roughness(lambdas, &at.coefficients)
        };
        // Deviances at different θ cannot be compared, so there the working model's stands in.
        let moved =
            super::taylor::Taylor::moved(&working.sums.deviance, &evaluation.trial.parameter_step);
        let change = moved.value - working.sums.deviance.value;
        let before = objective(&working.sums, &working.origin);
        let leeway = if evaluation.trial.parameter_step.amax() > 0.0 { before.abs() } else { 0.0 };
        let ceiling =
            before + 2.0 * change.abs() + leeway + 1e-10 * before.abs() + 1e-6 * evaluation.scale;

        let mut position = state.destination();
        for _ in 0..MOST_HALVINGS {
            let sums = self.sums_at(&position, Curvature::Observed, Some(evaluation.probe()))?;
            if is_finite(&sums) && objective(&sums, &position) <= ceiling {
                return match self.examine(position, sums, Some(evaluation.probe())) {
                    Err(FitError::Factorization(BlockError::NotPositiveDefinite)) => Ok(None),
                    state => state.map(Some),
                };
            }
            position.coefficients = (position.coefficients + &working.origin.coefficients) / 2.0;
        }
        Ok(None)
    }

    /// Moves a state to its working model's minimum, within `reach` of its origin in log λ.
    /// Returns the gain that the gradient promises too.
    fn improve(
        &self,
        state: State<'a>,
        reach: f64,
        correction: Option<&DMatrix<f64>>,
    ) -> Result<(State<'a>, f64), Failure<P>> {
        let State { working, point } = state;
        let origin = &working.origin.settings;
        let in_smoothing = |j: usize| working.smoothing().contains(&j);
        let reach =
            DVector::from_fn(origin.len(), |j, _| match working.problem.smoothness.get(j) {
                Some(super::Smoothness::Degrees(_)) => f64::INFINITY,
                _ if in_smoothing(j) => reach,
                _ => (reach / 2.0).min(1.0),
            });
        let gradient = point.evaluation.criterion.gradient.clone();
        let objective = Objective { working: &working, correction };
        let start = if correction.is_some() { objective.at(origin.clone())? } else { point };
        let point = objective.minimise(start, &self.bounds.near(origin, &reach))?;
        let gain =
            (0..origin.len()).map(|j| (gradient[j] * (point.settings[j] - origin[j])).abs()).sum();
        let state = State { working, point };
        if self.pass.offers_root() && state.inflation() > ILL_CONDITIONED {
            self.by_root.set(true);
        }
        Ok((state, gain))
    }

    /// Whether a state's pass was made by the route that has since been found necessary.
    fn is_accurate(&self, state: &State<'a>) -> bool {
        let Gram { root, .. } = &state.working.sums.gram;
        root.is_some() || !self.by_root.get()
    }

    fn converge(&self, state: State<'a>) -> Result<(State<'a>, Stop), Failure<P>> {
        if self.problem.family.is_least_squares() {
            return self.least_squares(state);
        }
        let tolerance = if self.problem.has_free_settings() { 1e-7 } else { 1e-12 };
        match self.follow(state, tolerance)? {
            (state, Stop::Converged) => Ok((state, Stop::Converged)),
            (state, _) => self.descend(state, tolerance),
        }
    }

    /// The working model of least squares is exact, so only rounding can call for another pass.
    fn least_squares(&self, mut state: State<'a>) -> Result<(State<'a>, Stop), Failure<P>> {
        for round in 0.. {
            (state, _) = self.improve(state, f64::INFINITY, None)?;
            let sums = &state.working.sums;
            let cancellation =
                sums.deviance.value / state.point.evaluation.trial.deviance.max(1e-300);
            let inflation = if sums.gram.root.is_some() { 1.0 } else { state.inflation().min(1e4) };
            // A small unpenalized fit is refined anyway: its coefficients are read to the last digit.
            let polish = round == 0 && self.problem.penalties.is_empty() && sums.rows <= 50_000;
            if round == 3 || (self.is_accurate(&state) && cancellation * inflation < 1e7 && !polish)
            {
                break;
            }
            match self.visit(state.destination(), None)? {
                Some(next) => state = next,
                None => break,
            }
        }
        let stop = if state.point.stationary { Stop::Converged } else { Stop::Stalled };
        Ok((state, stop))
    }

    /// Goes from each working model's minimum to the next, for as long as the steps shrink.
    fn follow(
        &self,
        mut state: State<'a>,
        tolerance: f64,
    ) -> Result<(State<'a>, Stop), Failure<P>> {
        let (mut previous, mut setbacks) = (f64::INFINITY, 0);
        for step in 0..MOST_DIRECT_STEPS {
            let gain;
            (state, gain) = self.improve(state, f64::INFINITY, None)?;
            let distance = state.distance() + gain;
            if step > 0
                && distance < tolerance
                && state.point.stationary
                && self.is_accurate(&state)
            {
                return Ok((state, Stop::Converged));
            }
            setbacks += usize::from(distance > 0.5 * previous);
            previous = distance;
            if setbacks > 3 {
                break;
            }
            match self.advance(&state)? {
                Some(next) => state = next,
                None => break,
            }
        }
        Ok((state, Stop::Stalled))
    }

    /// Reweights at a state's settings until the coefficients and the probe have stopped moving.
    fn settle(&self, from: &State<'a>, tolerance: f64) -> Result<Option<State<'a>>, Failure<P>> {
        let Some(mut state) = self.advance(from)? else { return Ok(None) };
        let mut last_step = from.distance();
        while (state.distance() > tolerance || last_step > 1e-4) && self.passes.get() < MOST_PASSES
        {
            last_step = state.distance();
            match self.advance(&state)? {
                Some(next) => state = next,
                None => return Ok(None),
            }
        }
        Ok(Some(state))
    }

    /// A trust region method on the true criterion. A secant correction learns what the working
    /// model's curvature lacks.
    fn descend(&self, state: State<'a>, tolerance: f64) -> Result<(State<'a>, Stop), Failure<P>> {
        let Some(mut best) = self.settle(&state, tolerance / 100.0)? else {
            return Ok((state, Stop::Stalled));
        };
        let size = best.point.settings.len();
        let (mut reach, mut correction) = (4.0, DMatrix::zeros(size, size));
        while self.passes.get() < MOST_PASSES {
            let here = best.point.clone();
            let (proposal, gain) = self.improve(best, reach, Some(&correction))?;
            let step = &proposal.point.settings - &here.settings;
            // With no deviance left the classes are separated, and smoothness has nothing to act on.
            let exact = self.problem.family.scale() == Scale::Known
                && self.problem.parameters.is_empty()
                && here.evaluation.trial.deviance < 1e-5;
            let small = gain < 10.0 * tolerance && proposal.distance() < 100.0 * tolerance;
            if exact || small || reach < 1e-4 {
                let slope = gain / step.amax().max(f64::MIN_POSITIVE);
                let stop =
                    if exact || small || slope < 1e-2 { Stop::Converged } else { Stop::Stalled };
                return Ok((State { point: here, ..proposal }, stop));
            }
            let next = self.settle(&proposal, tolerance / 100.0)?;
            if let Some(next) = next.as_ref().filter(|_| step.amax() < 3.0) {
                let missed = &next.point.corrected.gradient - &proposal.point.corrected.gradient;
                update_secant(&mut correction, &step, &missed);
            }
            best = match next.filter(|next| self.is_progress(&here, &next.point, gain)) {
                Some(next) => {
                    reach = (2.0 * reach).min(8.0);
                    next
                }
                None => {
                    reach = step.amax().min(reach) / 4.0;
                    State { point: here, ..proposal }
                }
            };
        }
        Ok((best, Stop::OutOfPasses))
    }

    /// Whether the criterion fell. A change too small to see in its value is read from its slopes.
    fn is_progress(&self, from: &Minimum, to: &Minimum, gain: f64) -> bool {
        let (before, after) = (&from.evaluation.criterion, &to.evaluation.criterion);
        let fixed_degrees =
            self.problem.smoothness.iter().any(|s| matches!(s, super::Smoothness::Degrees(_)));
        let by_slopes = (&before.gradient + &after.gradient).dot(&(&to.settings - &from.settings));
        fixed_degrees || after.value <= before.value || (gain < 1e-2 && by_slopes < 0.0)
    }
}

/// The symmetric rank-one update, after which `correction` accounts for the missed gradient too.
fn update_secant(correction: &mut DMatrix<f64>, step: &DVector<f64>, missed: &DVector<f64>) {
    let along = missed.dot(step);
    if along.abs() > 0.05 * missed.norm() * step.norm() {
        *correction += missed * missed.transpose() / along;
    }
}
