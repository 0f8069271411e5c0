//! The fitting loop: which passes to make, and when to stop.
//!
//! It first follows each working model straight to its minimum, one pass a step, which is all that
//! most fits need. If the steps do not shrink, it goes on carefully: the coefficients are settled
//! at each setting, so that the true criterion is known and can be made to fall.

use std::cell::Cell;

use knotwork_blocks::Analysis;
use knotwork_core::{Gram, Pass, Penalty, Scale};
use nalgebra::{DMatrix, DVector};

use super::newton::{Minimum, Objective};
use super::passes::{Failure, Search, State, first_sums};
use super::working::Position;
use super::{FitError, Problem, Smoothness, Solution, Stop, range};

const MOST_PASSES: usize = 600;
const MOST_DIRECT_STEPS: usize = 20;
/// How far log λ may move in a direct step, after each number of steps that did not shrink.
const REACHES: [f64; 4] = [f64::INFINITY, f64::INFINITY, 1.0, 0.5];
/// A squared distance to go, in standard errors.
const NEARLY_SETTLED: f64 = 0.1;
/// The variance inflation past which sums of squares give way to QR.
const ILL_CONDITIONED: f64 = 1e9;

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
    let mut search = Search {
        pass,
        problem,
        analysis: &analysis,
        start: origin.clone(),
        bounds,
        thinning,
        passes: &passes,
        by_root,
    };

    let mut state = search.examine(origin.clone(), sums, None)?;
    if thinning > 1 {
        let (rough, stop) = search.follow(state, 0.05)?;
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

impl<'a, P: Pass> Search<'a, P> {
    /// Moves a state to its working model's minimum, within `reach` of its origin in log λ.
    /// Returns the gain that the gradient promises too.
    fn improve(
        &self,
        state: State<'a>,
        reach: f64,
        correction: Option<&DMatrix<f64>>,
    ) -> Result<(State<'a>, f64), Failure<P>> {
        // The picture in θ holds only near the best coefficients for the θ that the pass had.
        let trust = (0.05 * state.working.sums.rows as f64 / state.distance()).min(1.0);
        let is_exact = self.problem.family.is_least_squares() || correction.is_some();
        let slack = if is_exact { 0.0 } else { (3e-4 * state.distance()).min(0.1) };
        let State { working, point } = state;
        let origin = &working.origin.settings;
        let in_smoothing = |j: usize| working.smoothing().contains(&j);
        let reach =
            DVector::from_fn(origin.len(), |j, _| match working.problem.smoothness.get(j) {
                Some(Smoothness::Degrees(_)) => f64::INFINITY,
                _ if in_smoothing(j) => reach,
                _ => (reach / 2.0).min(trust),
            });
        let gradient = point.evaluation.criterion.gradient.clone();
        let objective = Objective { working: &working, correction, slack };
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

    /// Moves a state to a lower valley of its working model, if there is one.
    fn look_around(&self, state: &mut State<'a>) -> bool {
        let objective = Objective::of(&state.working);
        objective
            .lower_valley(&state.point, &self.start.settings, &self.bounds)
            .map(|lower| state.point = lower)
            .is_some()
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
        let tolerance = if self.problem.has_free_settings() { 5e-7 } else { 1e-12 };
        match self.follow(state, tolerance)? {
            (state, Stop::Converged) => Ok((state, Stop::Converged)),
            (state, _) => self.descend(state, tolerance / 5.0),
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
        self.look_around(&mut state);
        let stop = if state.point.stationary { Stop::Converged } else { Stop::Stalled };
        Ok((state, stop))
    }

    /// The last step is taken in any case, so what is left is about the next one. This is the least
    /// share of the last that it is trusted to be. Where smoothness is not estimated, no flat
    /// criterion blurs the answer, and it is held to the step itself.
    fn least_shrinking(&self, state: &State<'a>, previous: f64) -> f64 {
        let step = &state.point.evaluation.trial.step;
        match step.amax() {
            _ if !self.problem.has_free_settings() || previous.is_infinite() => 1.0,
            // No weight moves by much, not even that of a rare level.
            ..1e-3 => (step.len() as f64 / state.working.sums.rows as f64).min(1e-3),
            _ => 1e-3,
        }
    }

    /// Goes from each working model's minimum to the next, for as long as the steps shrink.
    fn follow(
        &self,
        mut state: State<'a>,
        tolerance: f64,
    ) -> Result<(State<'a>, Stop), Failure<P>> {
        let (mut previous, mut setbacks) = (f64::INFINITY, 0);
        let mut has_looked = self.thinning > 1;
        for step in 0..MOST_DIRECT_STEPS {
            let gain;
            (state, gain) = self.improve(state, REACHES[setbacks], None)?;
            let mut distance = state.distance() + gain;
            // Once the weights have nearly settled, the working model can be trusted further afield.
            if !has_looked && step > 0 && distance < NEARLY_SETTLED {
                has_looked = true;
                if self.look_around(&mut state) {
                    (distance, previous) = (state.distance().max(NEARLY_SETTLED), f64::INFINITY);
                }
            }
            let shrinking = distance / previous.max(f64::MIN_POSITIVE);
            let left = distance * shrinking.clamp(self.least_shrinking(&state, previous), 1.0);
            if step > 0 && left < tolerance && state.point.stationary && self.is_accurate(&state) {
                return Ok((state, Stop::Converged));
            }
            setbacks += usize::from(distance > 0.5 * previous);
            previous = distance;
            match (setbacks < REACHES.len()).then(|| self.advance(&state)).transpose()?.flatten() {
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
        let mut settled = self.settle(&state, tolerance / 100.0)?;
        if settled.is_none() {
            let afresh = self.visit(self.start.clone(), None)?;
            settled =
                afresh.map(|afresh| self.settle(&afresh, tolerance / 100.0)).transpose()?.flatten();
        }
        let Some(mut best) = settled else { return Ok((state, Stop::Stalled)) };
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
            self.problem.smoothness.iter().any(|s| matches!(s, Smoothness::Degrees(_)));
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
