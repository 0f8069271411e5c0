//! Holding a fit to linear inequalities, at the smoothness chosen without them.

use knotwork_core::Pass;
use nalgebra::DVector;

use super::passes::{Search, State};
use super::working::Position;
use super::{FitError, Inequalities, Stop};
use crate::{SolveError, minimise_quadratic};

const MOST_STEPS: usize = 100;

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

impl<'a, P: Pass> Search<'a, P> {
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
        inequalities.impose(&mut state).map_err(FitError::Inequalities)?;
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

        for _ in 0..MOST_STEPS {
            inequalities.impose(&mut state).map_err(FitError::Inequalities)?;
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
