//! Calibrates a load cell whose output flattens under load, then turns its readings into loads.

use knotwork::basis::knots;
use knotwork::prelude::*;
use rand::{RngExt, SeedableRng, rngs::StdRng};

/// The cell's true response to a load in kilograms.
fn millivolts(load: f64) -> f64 {
    30.0 * (1.0 - (-load / 80.0).exp())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut random = StdRng::seed_from_u64(1);
    let loads = knots::evenly(0.0, 100.0, 51);
    let measure = |&load| millivolts(load) + random.random_range(-0.02..0.02);
    let readings: Vec<f64> = loads.iter().map(measure).collect();

    // The cell was zeroed, so the curve must pass through the origin exactly.
    let splines = BSplines::clamped(0.0..=100.0, &[30.0, 60.0], 3)?;
    let basis = Constraints::on(&splines).value(0.0, 0.0).apply()?;
    let fit = least_squares(&basis.design(&loads)?, &readings)?;
    let curve = basis.curve(fit.coefficients());
    assert!(curve.value(0.0).abs() < 1e-12);

    for true_load in [5.0, 42.0, 90.0] {
        let reading = millivolts(true_load);
        let load = curve.invert(reading).ok_or("the reading is beyond the calibration")?;
        println!("{reading:6.3} mV is {load:5.2} kg, at {:.3} mV per kg", curve.slope(load));
        assert!((load - true_load).abs() < 0.1);
    }
    Ok(())
}
