//! Newton's method for the settings, in a box.

use knotwork_blocks::BlockError;
use nalgebra::{DMatrix, DVector};

use super::Smoothness;
use super::criteria::Evaluation;
use super::taylor::Taylor;
use super::working::{Working, rank};

const MOST_STEPS: usize = 200;
const LONGEST_STEP: f64 = 4.0;
/// A step that promises less than this is not taken.
const NEGLIGIBLE_GAIN: f64 = 1e-9;
/// Nor one that promises less than this for each coefficient, which the log-determinant of a long
/// band cannot resolve.
const NEGLIGIBLE_EACH: f64 = 2e-11;

/// The lowest and highest value of each setting. They are equal for one that must not move.
#[derive(Clone, Debug)]
pub(super) struct Bounds {
    pub lower: DVector<f64>,
    pub upper: DVector<f64>,
}

impl Bounds {
    pub fn clamp(&self, settings: &DVector<f64>) -> DVector<f64> {
        settings.sup(&self.lower).inf(&self.upper)
    }

    /// The part of the box within `reach` of a point.
    pub fn near(&self, settings: &DVector<f64>, reach: &DVector<f64>) -> Self {
        Self { lower: self.clamp(&(settings - reach)), upper: self.clamp(&(settings + reach)) }
    }
}

/// The lowest point found of a working model.
#[derive(Clone)]
pub(super) struct Minimum {
    pub settings: DVector<f64>,
    pub evaluation: Evaluation,
    /// The criterion with the secant correction.
    pub corrected: Taylor,
    /// Whether the gradient there is zero, within the box.
    pub stationary: bool,
}

/// The working criterion plus ½(x − x₀)ᵀ·correction·(x − x₀).
pub(super) struct Objective<'a> {
    pub working: &'a Working<'a>,
    pub correction: Option<&'a DMatrix<f64>>,
    /// A gain that is not worth a step, since the next pass will move the minimum by more.
    pub slack: f64,
}

impl<'a> Objective<'a> {
    /// The working criterion as it stands.
    pub fn of(working: &'a Working<'a>) -> Self {
        Self { working, correction: None, slack: 0.0 }
    }

    pub fn at(&self, settings: DVector<f64>) -> Result<Minimum, BlockError> {
        let evaluation = self.working.evaluate(&settings)?;
        let mut corrected = evaluation.criterion.clone();
        if let Some(correction) = self.correction {
            let step = &settings - &self.working.origin.settings;
            let gradient = correction * &step;
            let value = gradient.dot(&step) / 2.0;
            corrected = corrected + Taylor { value, gradient, hessian: correction.clone() };
        }
        Ok(Minimum { settings, evaluation, corrected, stationary: false })
    }

    /// Minimises over the estimated settings, and meets the degrees of freedom that are fixed.
    pub fn minimise(&self, mut current: Minimum, bounds: &Bounds) -> Result<Minimum, BlockError> {
        for round in 0..30 {
            let moved;
            (current, moved) = self.meet_degrees(current, bounds)?;
            if round > 0 && !moved {
                break;
            }
            let mut bounds = bounds.clone();
            for (j, _) in self.degrees() {
                (bounds.lower[j], bounds.upper[j]) = (current.settings[j], current.settings[j]);
            }
            current = self.descend(current, &bounds);
        }
        Ok(current)
    }

    /// The penalties whose degrees of freedom are fixed, with their targets.
    fn degrees(&self) -> impl Iterator<Item = (usize, f64)> {
        self.working.problem.smoothness.iter().enumerate().filter_map(|(j, rule)| match rule {
            Smoothness::Degrees(target) => Some((j, *target)),
            _ => None,
        })
    }

    fn meet_degrees(
        &self,
        mut current: Minimum,
        bounds: &Bounds,
    ) -> Result<(Minimum, bool), BlockError> {
        let working = self.working;
        let mut steps = 0;
        while steps < MOST_STEPS && self.degrees().next().is_some() {
            let trial = &current.evaluation.trial;
            let penalty = working.total_penalty(&trial.smoothing_parameters);
            let traces =
                working.traces(trial, &trial.posterior, &working.sums.gram.matrix, &penalty);
            let mut settings = current.settings.clone();
            for (j, target) in self.degrees() {
                let excess =
                    rank(&working.problem.penalties[j]) as f64 - traces.gradient[j] - target;
                if excess.abs() > 1e-7 * target.max(1.0) {
                    settings[j] += (excess / traces.hessian[(j, j)].max(1e-12)).clamp(-2.0, 2.0);
                }
            }
            settings = bounds.clamp(&settings);
            if settings == current.settings {
                break;
            }
            (current, steps) = (self.at(settings)?, steps + 1);
        }
        Ok((current, steps > 0))
    }

    fn descend(&self, mut current: Minimum, bounds: &Bounds) -> Minimum {
        let negligible =
            NEGLIGIBLE_GAIN.max(NEGLIGIBLE_EACH * self.working.sums.score.len() as f64);
        for _ in 0..MOST_STEPS {
            let Direction { step, gain, waking } = self.direction(&current, bounds);
            if gain < negligible.max(self.slack) && !waking {
                return Minimum { stationary: true, ..current };
            }
            let ceiling = current.corrected.value + 1e-13 * current.corrected.value.abs() + 1e-10;
            // A small gain can be lost in rounding, where shorter steps would not find it either.
            let lower = (0..if gain < 1e-5 { 2 } else { 14 })
                .filter_map(|halvings| {
                    self.at(bounds.clamp(&(&current.settings + &step * 0.5f64.powi(halvings)))).ok()
                })
                .find(|next| next.corrected.value <= ceiling);
            match lower {
                Some(next) => current = next,
                None => return Minimum { stationary: gain < 1e-3, ..current },
            }
        }
        current
    }

    fn direction(&self, current: &Minimum, bounds: &Bounds) -> Direction {
        let Taylor { gradient, hessian, .. } = &current.corrected;
        let can_move = |j: usize| match gradient[j] {
            slope if slope > 1e-10 => current.settings[j] > bounds.lower[j],
            slope if slope < -1e-10 => current.settings[j] < bounds.upper[j],
            _ => bounds.lower[j] < bounds.upper[j] && hessian[(j, j)] > 1e-6,
        };
        let free: Vec<usize> = (0..gradient.len()).filter(|&j| can_move(j)).collect();
        let newton = descent_step(
            &gradient.select_rows(&free),
            &hessian.select_rows(&free).select_columns(&free),
        );

        let mut direction = Direction { step: gradient * 0.0, gain: 0.0, waking: false };
        for (&j, &step) in free.iter().zip(&newton) {
            // Towards λ = ∞ the criterion is a + b/λ, on which Newton only takes steps of 1.
            let on_tail = self.working.smoothing().contains(&j)
                && gradient[j].abs() < 0.02
                && (hessian[(j, j)] / gradient[j] + 1.0).abs() < 0.1;
            direction.waking |= on_tail && gradient[j] > 0.0;
            direction.step[j] = if on_tail { -LONGEST_STEP * gradient[j].signum() } else { step };
            direction.gain -= gradient[j] * step;
        }
        // Cutting only the long components keeps the others' full steps, if that still descends.
        let cut = direction.step.map(|step| step.clamp(-LONGEST_STEP, LONGEST_STEP));
        let landing = bounds.clamp(&(&current.settings + &cut)) - &current.settings;
        direction.step = if landing.dot(gradient) < 0.0 {
            cut
        } else {
            &direction.step * (LONGEST_STEP / direction.step.amax().max(LONGEST_STEP))
        };
        direction
    }
}

struct Direction {
    step: DVector<f64>,
    /// The fall in the criterion that the gradient promises for Newton's step.
    gain: f64,
    /// Whether a smooth that is penalized away would do better with some freedom. The gain of the
    /// first steps back is tiny.
    waking: bool,
}

/// Newton's step, with the Hessian's eigenvalues made positive after scaling its diagonal to 1.
fn descent_step(gradient: &DVector<f64>, hessian: &DMatrix<f64>) -> DVector<f64> {
    let size = gradient.len();
    let units = DVector::from_fn(size, |j, _| {
        hessian[(j, j)].abs().max(gradient[j].abs() / (2.0 * LONGEST_STEP)).sqrt().recip()
    });
    let mut scaled = DMatrix::from_fn(size, size, |j, k| hessian[(j, k)] * units[j] * units[k]);
    // Raising a diagonal that is near zero to its unit bounds the step along a straight slope.
    (0..size).for_each(|j| scaled[(j, j)] = 1f64.copysign(scaled[(j, j)]));
    let mut step =
        DMatrix::from_iterator(size, 1, (-gradient.component_mul(&units)).iter().copied());
    match knotwork_dense::cholesky(&scaled) {
        Ok(root) if root.diagonal().iter().all(|&pivot| pivot > 1e-3) => {
            knotwork_dense::solve_upper_transposed(&root, &mut step);
            knotwork_dense::solve_upper(&root, &mut step);
        }
        _ => {
            if let Ok(eigen) = knotwork_dense::symmetric_eigen(&scaled) {
                let sizes = eigen.values.map(|value| value.abs().max(1e-6));
                let along = eigen.vectors.tr_mul(&step.column(0)).component_div(&sizes);
                step.set_column(0, &(eigen.vectors * along));
            }
        }
    }
    step.column(0).component_mul(&units)
}
