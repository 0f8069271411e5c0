//! Any functions make a basis: here 1, x and max(0, 1 − x²).

use knotwork::basis::{Closures, knots, span};
use knotwork::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let line = || Closures::new(1).with(|_| 1.0).with(|x| x[0]);
    let bump = line().with(|x| (1.0 - x[0] * x[0]).max(0.0));

    // The curve is not linear in x, but it is linear in its coefficients.
    let x = knots::evenly(-2.0, 2.0, 41);
    let y: Vec<f64> = x.iter().map(|x| 2.0 + 0.5 * x + 3.0 * (1.0 - x * x).max(0.0)).collect();
    let fit = least_squares(&bump.design(&x)?, &y)?;
    println!("On 1, x, max(0, 1 - x²): {:.3?}", fit.coefficients().as_slice());
    assert!(is_close(fit.coefficients().as_slice(), &[2.0, 0.5, 3.0]));

    // max(1, 2 − x²) is the bump plus 1, so this is the same space in other coordinates.
    let raised = line().with(|x| (2.0 - x[0] * x[0]).max(1.0));
    assert!(span::is_same(&bump, &raised, &[&x])?);
    let converted = span::conversion(&bump, &raised, &[&x])? * fit.coefficients();
    println!("On 1, x, max(1, 2 - x²): {:.3?}", converted.as_slice());
    assert!(is_close(converted.as_slice(), &[-1.0, 0.5, 3.0]));
    Ok(())
}

fn is_close(found: &[f64], expected: &[f64]) -> bool {
    found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-10)
}
