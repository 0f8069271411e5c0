//! The multinomial distribution, in Helmert's orthonormal contrasts.
//!
//! Contrast a is sₐ for classes 0 to a, −(a + 1)sₐ for class a + 1 and zero beyond, with
//! sₐ = 1/√((a + 1)(a + 2)). The weights are the covariances of the contrasts over the classes.
//! Because the contrasts nest, each is a product of two sums of probabilities: a row costs K², not
//! K³, and nothing cancels when one class is nearly certain.

use knotwork_core::{
    Curvature, Derivatives, Family, Link, Observations, ResponseKind, ResponseMoments, Scale,
    SecondOrder, Start,
};

use crate::kernel::{prepare, settle};
use crate::special::elementary::{exp, ln_quotient};
use crate::{FamilyError, Logit};

/// One of K classes, given by its index.
///
/// The K − 1 linear predictors are coordinates in orthonormal contrasts that sum to zero, so that a
/// penalty which they share does not depend on the order of the classes.
#[derive(Clone, Debug)]
pub struct Multinomial {
    /// sₐ for each contrast.
    norms: Vec<f64>,
}

impl Multinomial {
    /// The most classes that a response may have.
    pub const MAX_CLASSES: usize = 100;

    /// The family for a number of classes.
    pub fn new(classes: usize) -> Result<Self, FamilyError> {
        if !(2..=Self::MAX_CLASSES).contains(&classes) {
            return Err(FamilyError::Classes(classes));
        }
        Ok(Self { norms: (1..classes).map(|a| 1.0 / ((a * (a + 1)) as f64).sqrt()).collect() })
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.norms.len() + 1
    }

    /// The K discriminant values for K − 1 predictors: the log-probabilities less their mean.
    pub fn discriminants(&self, predictors: &[f64], out: &mut [f64]) {
        let mut later = 0.0;
        for (class, out) in out.iter_mut().enumerate().take(self.classes()).rev() {
            let contrast =
                class.checked_sub(1).and_then(|a| Some(self.norms[a] * predictors.get(a)?));
            let own = contrast.unwrap_or(0.0);
            *out = later - class as f64 * own;
            later += own;
        }
    }

    /// The contrasts of a value for each class.
    fn contrasts(&self, values: &[f64]) -> impl Iterator<Item = f64> {
        self.norms.iter().enumerate().scan(0.0, |earlier, (a, norm)| {
            *earlier += values[a];
            Some(norm * (*earlier - (a + 1) as f64 * values[a + 1]))
        })
    }
}

/// Turns discriminants into probabilities, and gives minus the log of one class's.
fn normalise(values: &mut [f64], class: usize) -> f64 {
    let Some(top) = likeliest(values) else { return f64::NAN };
    let (largest, own) = (values[top], values.get(class).copied().unwrap_or(f64::NAN));
    values.iter_mut().for_each(|value| *value = exp(*value - largest));
    let others = sum_except(values, top);
    values.iter_mut().for_each(|value| *value /= 1.0 + others);
    largest - own + ln_quotient(1.0 + others, 1.0, others)
}

fn likeliest(values: &[f64]) -> Option<usize> {
    (0..values.len()).max_by(|&a, &b| values[a].total_cmp(&values[b]))
}

fn sum_except(values: &[f64], class: usize) -> f64 {
    values.iter().enumerate().filter(|&(other, _)| other != class).map(|(_, value)| value).sum()
}

/// The probabilities of the classes before, at and after the one that a contrast singles out.
#[derive(Clone, Copy, Default)]
struct Split {
    before: f64,
    at: f64,
    after: f64,
}

impl Split {
    /// The mean of contrast a over its norm, where `size` is a + 1.
    fn mean(self, size: f64) -> f64 {
        self.before - size * self.at
    }

    /// One less that mean.
    fn shortfall(self, size: f64) -> f64 {
        self.after + (size + 1.0) * self.at
    }

    /// The derivatives of the contrast's variance, which is a quadratic form in the three.
    fn variance_slopes(self, size: f64) -> Self {
        let (wide, narrow) = ((size + 1.0) * (size + 1.0), size * size);
        Self {
            before: wide * self.at + self.after,
            at: wide * self.before + narrow * self.after,
            after: self.before + narrow * self.at,
        }
    }

    fn variance(self, size: f64) -> f64 {
        let slopes = self.variance_slopes(size);
        0.5 * (self.before * slopes.before + self.at * slopes.at + self.after * slopes.after)
    }
}

/// Room for the work on one row.
struct Row<'a> {
    family: &'a Multinomial,
    predictors: Vec<f64>,
    probabilities: Vec<f64>,
    splits: Vec<Split>,
    /// The derivatives of Σ hₐᵦwₐᵦ in the fields of `splits`.
    split_slopes: Vec<Split>,
    by_class: Vec<f64>,
}

impl<'a> Row<'a> {
    fn new(family: &'a Multinomial) -> Self {
        let (contrasts, classes) = (family.predictors(), family.classes());
        Self {
            family,
            predictors: vec![0.0; contrasts],
            probabilities: vec![0.0; classes],
            splits: vec![Split::default(); contrasts],
            split_slopes: vec![Split::default(); contrasts],
            by_class: vec![0.0; classes],
        }
    }

    /// Moves to a row, and gives its deviance.
    fn load(&mut self, rows: Observations<'_>, row: usize) -> f64 {
        let own = rows.predictors[row..].iter().step_by(rows.response.len());
        self.predictors.iter_mut().zip(own).for_each(|(to, from)| *to = *from);
        self.family.discriminants(&self.predictors, &mut self.probabilities);
        let loss = normalise(&mut self.probabilities, rows.response[row] as usize);
        let (mut before, mut after) = (0.0, 0.0);
        for (split, probability) in self.splits.iter_mut().zip(&self.probabilities) {
            before += probability;
            split.before = before;
        }
        for (split, &at) in self.splits.iter_mut().zip(&self.probabilities[1..]).rev() {
            (split.at, split.after) = (at, after);
            after += at;
        }
        if loss.is_nan() { f64::INFINITY } else { 2.0 * rows.weights[row] * loss }
    }

    fn scores(&mut self, class: usize) -> impl Iterator<Item = f64> {
        for (other, (residual, p)) in self.by_class.iter_mut().zip(&self.probabilities).enumerate()
        {
            *residual = if other == class { sum_except(&self.probabilities, class) } else { -p };
        }
        self.family.contrasts(&self.by_class)
    }

    fn weights(&self) -> impl Iterator<Item = f64> {
        pairs(self.splits.len()).map(|(a, b)| {
            let (size, other) = ((a + 1) as f64, (b + 1) as f64);
            let (split, norms) = (self.splits[a], self.family.norms[a] * self.family.norms[b]);
            norms
                * if a == b {
                    split.variance(size)
                } else {
                    split.shortfall(size) * self.splits[b].mean(other)
                }
        })
    }

    /// Differentiates Σ hₐᵦwₐᵦ backwards: in the splits, the probabilities, then the predictors.
    fn tilts(&mut self, leverages: impl Iterator<Item = f64>) -> impl Iterator<Item = f64> {
        let (slopes, norms) = (&mut self.split_slopes, &self.family.norms);
        slopes.fill(Split::default());
        for ((a, b), leverage) in pairs(norms.len()).zip(leverages) {
            let (size, other, factor) =
                ((a + 1) as f64, (b + 1) as f64, leverage * norms[a] * norms[b]);
            if a == b {
                let own = self.splits[a].variance_slopes(size);
                slopes[a].before += factor * own.before;
                slopes[a].at += factor * own.at;
                slopes[a].after += factor * own.after;
            } else {
                let mean = 2.0 * factor * self.splits[b].mean(other);
                let shortfall = 2.0 * factor * self.splits[a].shortfall(size);
                slopes[a].after += mean;
                slopes[a].at += mean * (size + 1.0);
                slopes[b].before += shortfall;
                slopes[b].at -= shortfall * other;
            }
        }
        // A constant added to every class's slope changes nothing, so class 0 has none.
        let mut running = 0.0;
        self.by_class[0] = 0.0;
        for (slope, split) in self.by_class[1..].iter_mut().zip(slopes.iter()) {
            *slope = running + split.at - split.before;
            running += split.after - split.before;
        }
        let top = likeliest(&self.probabilities).map_or(0.0, |top| self.by_class[top]);
        let mean: f64 =
            self.by_class.iter().zip(&self.probabilities).map(|(x, p)| p * (x - top)).sum();
        self.by_class
            .iter_mut()
            .zip(&self.probabilities)
            .for_each(|(x, p)| *x = p * (*x - top - mean));
        self.family.contrasts(&self.by_class)
    }
}

fn pairs(predictors: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..predictors).flat_map(|a| (0..=a).map(move |b| (a, b)))
}

impl Family for Multinomial {
    fn name(&self) -> &str {
        "multinomial"
    }

    fn link(&self) -> &dyn Link {
        &Logit
    }

    fn scale(&self) -> Scale {
        Scale::Known
    }

    fn check(&self, response: &[f64]) -> Result<(), (usize, &'static str)> {
        let is_class = |y: f64| y == y as usize as f64 && y < self.classes() as f64;
        let fault = response.iter().position(|&y| !is_class(y));
        fault.map_or(Ok(()), |row| Err((row, "is not the index of a class")))
    }

    fn start(&self, moments: &ResponseMoments) -> Start {
        let share = |class| moments.shares.get(class).map_or(0.0, |&share: &f64| share).max(1e-10);
        let logs: Vec<_> = (0..self.classes()).map(|class| share(class).ln()).collect();
        Start { predictors: self.contrasts(&logs).collect(), parameters: Vec::new(), scale: 1.0 }
    }

    fn derivatives(
        &self,
        rows: Observations<'_>,
        _curvature: Curvature,
        leverages: Option<&[f64]>,
        out: &mut Derivatives,
    ) {
        fn scatter(out: &mut [f64], stride: usize, weight: f64, values: impl Iterator<Item = f64>) {
            values.enumerate().for_each(|(index, value)| out[index * stride] = weight * value);
        }
        let (length, mut work) = (rows.response.len(), Row::new(self));
        prepare(out, length, self.predictors(), 0, leverages.is_some());
        for (row, (&y, &weight)) in rows.response.iter().zip(rows.weights).enumerate() {
            out.deviance.value += work.load(rows, row);
            scatter(&mut out.scores[row..], length, weight, work.scores(y as usize));
            scatter(&mut out.weights[row..], length, weight, work.weights());
            if let Some(leverages) = leverages {
                let own = leverages[row..].iter().step_by(length).copied();
                scatter(&mut out.tilts[row..], length, weight, work.tilts(own));
            }
        }
        settle(out);
    }

    fn saturated(&self, _rows: Observations<'_>, _scale: f64) -> SecondOrder {
        SecondOrder::zeros(1)
    }

    fn deviances(&self, rows: Observations<'_>, out: &mut [f64]) {
        let mut work = Row::new(self);
        out.iter_mut()
            .zip(0..rows.response.len())
            .for_each(|(out, row)| *out = work.load(rows, row));
    }

    fn variance(&self, mean: f64, _parameters: &[f64]) -> [f64; 2] {
        [mean * (1.0 - mean), 1.0 - 2.0 * mean]
    }

    fn response_kind(&self) -> ResponseKind {
        ResponseKind::Class
    }

    fn predictors(&self) -> usize {
        self.norms.len()
    }

    fn is_canonical(&self) -> bool {
        true
    }

    fn means(&self, predictors: &[f64], out: &mut [f64]) {
        self.discriminants(predictors, out);
        normalise(out, 0);
    }
}
