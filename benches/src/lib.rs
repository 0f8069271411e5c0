//! The simulated data of every benchmark.

use std::sync::Arc;

use anyhow::Result;
use knotwork::core::{Column, Labels, Table};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use rand_distr::{Beta, Gamma, InverseGaussian, Poisson, StandardNormal, StudentT};

/// How the inputs lie in the unit interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spread {
    /// Uniformly, in no order.
    Even,
    /// Crowded towards 0.
    Skewed,
    /// The first input rises from row to row.
    Sorted,
    /// On 50 values.
    Tied,
}

/// A recipe for a table with inputs `x0`, `x1`, … and a response `y` that depends smoothly on them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// The number of rows.
    pub rows: usize,
    /// The number of inputs.
    pub inputs: usize,
    /// How they lie.
    pub spread: Spread,
    /// The response's family, as `--family` names it.
    pub family: &'static str,
    /// If not 0, there are also factors `g` with this many levels and `h` with 4, and weights `w`.
    pub levels: usize,
    /// The seed.
    pub seed: u64,
}

impl Sample {
    /// Four even inputs.
    pub fn new(rows: usize, family: &'static str) -> Self {
        Self { rows, inputs: 4, spread: Spread::Even, family, levels: 0, seed: 1 }
    }

    /// The formula with one smooth of each input.
    pub fn smooths(&self, basis: &str, size: usize) -> String {
        let term = |input| format!(r#"s(x{input}, bs="{basis}", k={size})"#);
        format!("y ~ {}", (0..self.inputs).map(term).collect::<Vec<_>>().join(" + "))
    }

    /// Draws the table.
    pub fn table(&self) -> Result<Table<'static>> {
        let random = &mut SmallRng::seed_from_u64(self.seed);
        let mut table = Table::new();
        let mut signal = vec![0.0; self.rows];
        let strength = 2.0 / (self.inputs as f64).sqrt();
        for input in 0..self.inputs {
            let x = self.input(input, random);
            signal.iter_mut().zip(&x).for_each(|(sum, &x)| *sum += strength * effect(input, x));
            table = table.with(format!("x{input}"), x)?;
        }
        if self.levels > 0 {
            for (name, levels) in [("g", self.levels), ("h", 4)] {
                table = table.with(name, factor(levels, &mut signal, random))?;
            }
            let weights: Vec<f64> = signal.iter().map(|_| random.random_range(0.5..2.0)).collect();
            table = table.with("w", weights)?;
        }
        let response = signal.iter().map(|&signal| response(self.family, signal, random));
        Ok(table.with("y", response.collect::<Result<Vec<f64>>>()?)?)
    }

    fn input(&self, index: usize, random: &mut SmallRng) -> Vec<f64> {
        let mut x: Vec<f64> = (0..self.rows).map(|_| random.random()).collect();
        match self.spread {
            Spread::Skewed => x.iter_mut().for_each(|x| *x = x.powi(3)),
            Spread::Tied => x.iter_mut().for_each(|x| *x = (*x * 50.0).floor() / 49.0),
            Spread::Sorted if index == 0 => x.sort_unstable_by(f64::total_cmp),
            Spread::Even | Spread::Sorted => {}
        }
        x
    }
}

/// An input's effect, of mean near 0. The first rises, so that a shape can be asked of it.
fn effect(input: usize, x: f64) -> f64 {
    match input % 4 {
        0 => 0.7 * (8.0 * (x - 0.5)).tanh(),
        1 => 0.7 * (std::f64::consts::TAU * x).sin(),
        2 => 1.2 / (1.0 + (12.0 * (x - 0.3)).powi(2)) - 0.3,
        _ => 2.0 * (x - 0.4).powi(2) - 0.2,
    }
}

/// Draws a factor, and adds its levels' effects to the signal.
fn factor(count: usize, signal: &mut [f64], random: &mut SmallRng) -> Column<'static> {
    // The same effects for every seed, so that samples can be joined.
    let mut fixed = SmallRng::seed_from_u64(count as u64);
    let effects: Vec<f64> = (0..count).map(|_| fixed.random_range(-0.7..0.7)).collect();
    let codes: Vec<u32> = signal.iter().map(|_| random.random_range(0..count as u32)).collect();
    signal.iter_mut().zip(&codes).for_each(|(sum, &code)| *sum += effects[code as usize]);
    let levels: Arc<[String]> = (0..count).map(|level| format!("level{level}")).collect();
    Column::Labels(Labels { codes: codes.into(), levels, ordered: false })
}

fn response(family: &str, signal: f64, random: &mut SmallRng) -> Result<f64> {
    let (mean, share) = ((0.5 * signal).exp(), 1.0 / (1.0 + (-signal).exp()));
    Ok(match family {
        "gaussian" => signal + random.sample::<f64, _>(StandardNormal),
        "scaled-t" => signal + random.sample(StudentT::new(5.0)?),
        "binomial" | "quasibinomial" => f64::from(random.random_bool(share)),
        "beta" => random.sample(Beta::new(20.0 * share, 20.0 * (1.0 - share))?).clamp(1e-6, 0.999),
        "poisson" | "quasipoisson" => random.sample(Poisson::new(mean)?),
        "nb" => {
            let rate = random.sample(Gamma::new(3.0, mean)?);
            random.sample(Poisson::new(rate)?)
        }
        "gamma" => random.sample(Gamma::new(4.0, mean / 4.0)?),
        "inverse-gaussian" => random.sample(InverseGaussian::new(mean, 8.0)?),
        // A Poisson number of gamma claims, which has the power 1.5.
        "tweedie" => match random.sample(Poisson::new(2.0 * mean.sqrt())?) {
            0.0 => 0.0,
            claims => random.sample(Gamma::new(claims, mean.sqrt() / 2.0)?),
        },
        "multinomial" => f64::from((0..2).map(|_| u8::from(random.random_bool(share))).sum::<u8>()),
        _ => anyhow::bail!("no data can be drawn for the family {family}"),
    })
}

/// The numbers in a column of a sample.
pub fn numbers<'t>(table: &'t Table<'_>, name: &str) -> Result<&'t [f64]> {
    table.column(name)?.numbers().ok_or_else(|| anyhow::anyhow!("{name} is a factor"))
}

/// Cubic B-splines on even knots in the unit interval.
pub fn cubic_splines(count: usize) -> Result<knotwork::basis::BSplines> {
    let knots = knotwork::basis::knots::evenly(0.0, 1.0, count - 2);
    Ok(knotwork::basis::BSplines::clamped(0.0..=1.0, &knots[1..count - 3], 3)?)
}
