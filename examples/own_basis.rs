//! A basis that knotwork does not know, as one term of an additive model.

use knotwork::prelude::*;
use rand::{RngExt, SeedableRng, rngs::StdRng};

/// Exponential decays with known half-lives.
struct Decays {
    half_lives: Vec<f64>,
}

impl Basis for Decays {
    fn dimension(&self) -> usize {
        self.half_lives.len()
    }

    fn values(&self, point: &[f64], out: &mut [f64]) {
        for (value, half_life) in out.iter_mut().zip(&self.half_lives) {
            *value = (-point[0] / half_life).exp2();
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Two isotopes decay, and the detector drifts with its temperature.
    let truth = |hours: f64, celsius: f64| {
        8.0 * (-hours).exp2() + 3.0 * (-hours / 6.0).exp2() + (celsius / 4.0).sin()
    };
    let mut random = StdRng::seed_from_u64(1);
    let hours: Vec<f64> = (0..500).map(|_| random.random_range(0.0..24.0)).collect();
    let celsius: Vec<f64> = (0..500).map(|_| random.random_range(10.0..30.0)).collect();
    let measure = |(&hours, &celsius)| truth(hours, celsius) + random.random_range(-0.1..0.1);
    let signal: Vec<f64> = hours.iter().zip(&celsius).map(measure).collect();
    let data =
        Table::new().with("hours", hours)?.with("celsius", celsius)?.with("signal", signal)?;

    let model = Gam::formula("signal ~ decays(hours) + s(celsius)")?
        .define("decays", Decays { half_lives: vec![1.0, 6.0] })
        .fit(&data)?;
    println!("{}", Summary::new(&model));

    // After the intercept come the amounts of the two isotopes.
    let amounts = &model.coefficients()[1..3];
    assert!((amounts[0] - 8.0).abs() < 0.1 && (amounts[1] - 3.0).abs() < 0.1);
    let predicted =
        model.predict(&Table::new().with("hours", &[2.0])?.with("celsius", &[20.0])?)?;
    assert!((predicted[0] - truth(2.0, 20.0)).abs() < 0.05);
    Ok(())
}
