//! Holding a fit to linear inequalities.
//!
//! The exact criterion jumps when an inequality starts to bind. So smoothness is first chosen
//! without them. If that fit breaks one, it may owe its small λ to wiggles that are now forbidden,
//! and λ is revised a bounded number of times by the update of Wood and Fasiolo (2017), with the
//! roughness of the constrained fit and the degrees of freedom of the free one.

use knotwork_core::{Pass, Penalty};
use nalgebra::DVector;

use super::newton::Objective;
use super::passes::{Search, State};
use super::working::{Position, rank};
use super::{FitError, Inequalities, Smoothness, Stop};
use crate::{SolveError, minimise_quadratic};

const MOST_STEPS: usize = 100;
/// λ is revised with the free fit's weights and once more with the constrained fit's, up to this
/// many times each.
const MOST_REVISIONS: usize = 12;
/// A change of log λ too small to be worth making.
const SETTLED: f64 = 0.02;

impl Inequalities {
    fn hold_at(&self, coefficients: &DVector<f64>) -> bool {
        let values = &self.rows * coefficients.rows(0, self.rows.ncols());
        values.iter().zip(&self.bounds).all(|(value, bound)| value >= bound)
    }

    /// Moves a state's trial to the working model's minimum under the inequalities.
    fn impose(&self, state: &mut State<'_>) -> Result<(), SolveError> {
        let trial = &mut state.point.evaluation.trial;
        let (root, p) = (trial.posterior.factor.dense_root(), self.rows.ncols());
        let free = trial.coefficients.rows(0, p).into_owned();
        let held = minimise_quadratic(root, &free, &self.rows, &self.bounds)?.coefficients;
        if trial.coefficients.len() > p {
            // The sparse coefficients follow the force that moves the dense ones.
            let force = root.tr_mul(&(root * (&held - free)));
            let force = force.resize_vertically(trial.coefficients.len(), 0.0);
            trial.coefficients += trial.posterior.factor.solve_vector(&force);
        }
        trial.coefficients.rows_mut(0, p).copy_from(&held);
        trial.step = &trial.coefficients - &state.working.origin.coefficients;
        trial.deviance = state.working.deviance_after(&trial.step);
        Ok(())
    }
}

/// For each penalty, the log of its degrees of freedom over the roughness that it sees. REML's
/// minimum has them about equal.
fn imbalances(state: &State<'_>) -> Vec<f64> {
    let (working, evaluation) = (&state.working, &state.point.evaluation);
    let trial = &evaluation.trial;
    let penalty = working.total_penalty(&trial.smoothing_parameters);
    let shrunk =
        working.traces(trial, &trial.posterior, &working.sums.gram.matrix, &penalty).gradient;
    let imbalance = |(j, penalty): (usize, &Penalty)| {
        let roughness =
            trial.smoothing_parameters[j] * penalty.value(&trial.coefficients) / evaluation.scale;
        ((rank(penalty) as f64 - shrunk[j]) / roughness).ln()
    };
    working.problem.penalties.iter().enumerate().map(imbalance).collect()
}

impl<'a, P: Pass> Search<'a, P> {
    /// Imposes the inequalities, and moves the λ of the terms that they hold until each has the
    /// imbalance that it had in the free fit.
    fn revise(
        &self,
        inequalities: &Inequalities,
        state: &mut State<'a>,
        free: &[f64],
    ) -> Result<(), FitError<P::Error>> {
        let is_held = |&(index, _): &(usize, f64)| {
            index < inequalities.rows.ncols() && inequalities.rows.column(index).amax() > 0.0
        };
        let is_revised = |j: usize| {
            self.problem.smoothness[j] == Smoothness::Estimated
                && matches!(&self.problem.penalties[j], Penalty::Diagonal(entries) if entries.iter().any(is_held))
        };
        inequalities.impose(state).map_err(FitError::Inequalities)?;
        for _ in 0..MOST_REVISIONS {
            let mut settings = state.point.settings.clone();
            for (j, (now, free)) in imbalances(state).into_iter().zip(free).enumerate() {
                if is_revised(j) && free.abs() < 2.0 && (now - free).abs() > SETTLED {
                    settings[j] += (now - free).clamp(-1.0, 1.0);
                }
            }
            let settings = self.bounds.clamp(&settings);
            let objective = Objective::of(&state.working);
            match (settings != state.point.settings).then(|| objective.at(settings)) {
                Some(Ok(point)) => state.point = point,
                _ => break,
            }
            inequalities.impose(state).map_err(FitError::Inequalities)?;
        }
        Ok(())
    }

    /// Reweights under the inequalities. Every point after the first meets them, and the penalized
    /// deviance falls, so this ends. A fit that already meets them is returned as it is.
    pub fn hold_to(
        &self,
        inequalities: &Inequalities,
        mut state: State<'a>,
        stop: Stop,
    ) -> Result<(State<'a>, Stop), FitError<P::Error>> {
        if inequalities.hold_at(&state.point.evaluation.trial.coefficients) {
            return Ok((state, stop));
        }
        let free = imbalances(&state);
        self.revise(inequalities, &mut state, &free)?;
        if self.problem.family.is_least_squares() {
            return Ok((state, stop));
        }

        // The free fit's weights can be useless far from it, as when it separates the classes. So
        // its projection competes with that of the starting values.
        let near = self.visit(state.destination(), None)?;
        let cost = |state: &State<'_>| {
            let lambdas = &state.point.evaluation.trial.smoothing_parameters;
            let Position { coefficients, .. } = &state.working.origin;
            state.working.sums.deviance.value + state.working.roughness(lambdas, coefficients)
        };
        let promised = state.point.evaluation.trial.deviance;
        let plausible = |near: &State<'_>| near.working.sums.deviance.value < 1.5 * promised + 1.0;
        let mut candidates = Vec::from_iter(near);
        if !candidates.iter().any(plausible) {
            let start =
                Position { coefficients: self.problem.coefficients.clone(), ..state.destination() };
            if let Some(mut start) = self.visit(start, None)? {
                inequalities.impose(&mut start).map_err(FitError::Inequalities)?;
                candidates.extend(self.visit(start.destination(), None)?);
            }
        }
        let best = candidates.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b)));
        let mut state = best.ok_or(FitError::ImpossibleStart)?;

        for step in 0..MOST_STEPS {
            self.revise(inequalities, &mut state, if step == 0 { &free } else { &[] })?;
            if state.distance() < 1e-7 {
                return Ok((state, Stop::Converged));
            }
            match self.advance(&state)? {
                Some(next) => state = next,
                None => return Ok((state, Stop::Stalled)),
            }
        }
        inequalities.impose(&mut state).map_err(FitError::Inequalities)?;
        Ok((state, Stop::OutOfPasses))
    }
}
