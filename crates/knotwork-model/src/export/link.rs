//! From linear predictors to means.

use std::f64::consts::{PI, TAU};

use super::tree::{Function, Tree};
use super::{ExportError, Result};

/// The mean under the link of this name.
pub fn mean(link: &str, predictor: Tree) -> Result<Tree> {
    let one = Tree::from(1.0);
    Ok(match link {
        "identity" => predictor,
        "log" => predictor.call("exp"),
        "logit" => logistic(predictor),
        "probit" => predictor.apply(Function::Normal),
        "cloglog" => one - (-predictor.call("exp")).call("exp"),
        "cauchit" => predictor.call("atan") / PI + 0.5,
        "inverse" => one / predictor,
        "sqrt" => predictor.power(2.0),
        "inverse-square" => one / predictor.call("sqrt"),
        _ => {
            return Err(ExportError::inexpressible(
                format!("the link {link}"),
                "it is defined in Rust code",
            ));
        }
    })
}

pub fn logistic(log_odds: Tree) -> Tree {
    Tree::from(1.0) / ((-log_odds).call("exp") + 1.0)
}

/// Each class's probability, from the log odds of the others against the first. It is written as
/// 1 / Σ exp(ηⱼ − ηₖ), in which an overflow gives 0 and not ∞ / ∞.
pub fn probabilities(log_odds: Vec<Tree>) -> Vec<Tree> {
    let scores = [vec![Tree::from(0.0)], log_odds].concat();
    let probability = |(class, own): (usize, &Tree)| {
        let others = scores.iter().enumerate().filter(|&(other, _)| other != class);
        let odds = Tree::sum(others.map(|(_, other)| (other.clone() - own).call("exp")));
        Tree::from(1.0) / (odds + 1.0)
    };
    scores.iter().enumerate().map(probability).collect()
}

/// Φ(z) for languages that lack it, by the midpoint rule on
/// Φ(z) = −(z/π)·exp(−z²/2)·∫₀^∞ exp(−a²/2)/(z² + a²) da for z < 0, plus the residue of the
/// integrand's pole, which also carries it past zero. With steps of h the error is exp(−2π²/h²).
pub fn normal(z: &Tree) -> Tree {
    const STEP: f64 = 0.7;
    let square = z.clone() * z;
    let points = (0..13).map(|index| ((f64::from(index) + 0.5) * STEP).powi(2));
    let integral = Tree::sum(points.map(|a| Tree::from((-a / 2.0).exp()) / (square.clone() + a)));
    let pole = z.less(-TAU / STEP).choose(0.0, logistic(z.clone() * (TAU / STEP)));
    pole - z.clone() * (STEP / PI) * (square * -0.5).call("exp") * integral
}
