//! Figures 5.1 and 5.2 of The Elements of Statistical Learning (Hastie, Tibshirani and Friedman),
//! on simulated data. Give a folder to save them in.

use std::error::Error;
use std::path::PathBuf;

use knotwork::basis::{Side, knots::evenly};
use knotwork::plot::{Colour, Figure, Panel, Series};
use knotwork::prelude::*;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use rand_distr::StandardNormal;

const KNOTS: [f64; 2] = [2.0, 4.0];

fn main() -> Result<(), Box<dyn Error>> {
    let mut random = StdRng::seed_from_u64(5);
    let x = evenly(0.0, 6.0, 60);
    let y = x.iter().map(|x| x.cos() + 0.35 * random.sample::<f64, _>(StandardNormal)).collect();
    let data = Data { x, y };

    let hinge = evenly(0.0, 6.0, 61).into_iter().map(|x| (x, (x - KNOTS[0]).max(0.0)));
    let hinge = Panel::new().title("A basis function, max(0, x − 2)").with(Series::curve(hinge));
    let lines = Figure::new([
        data.fit("Piecewise constant", 0, None, 3)?,
        data.fit("Piecewise linear", 1, None, 6)?,
        data.fit("Continuous piecewise linear", 1, Some(0), 4)?,
        hinge.with(Series::verticals(KNOTS).dashed()),
    ]);
    // Each order of continuity costs one dimension at each knot.
    let cubics = Figure::new([
        data.fit("Discontinuous", 3, None, 12)?,
        data.fit("Continuous", 3, Some(0), 10)?,
        data.fit("Continuous first derivative", 3, Some(1), 8)?,
        data.fit("Continuous second derivative", 3, Some(2), 6)?,
    ]);

    if let Some(folder) = std::env::args_os().nth(1).map(PathBuf::from) {
        for (name, figure) in [("piecewise-linear.svg", lines), ("piecewise-cubic.svg", cubics)] {
            let caption = "Fits are blue, the true curve is orange, and the knots are dashed.";
            std::fs::write(folder.join(name), figure.columns(2).caption(caption).to_svg())?;
        }
    }
    Ok(())
}

struct Data {
    x: Vec<f64>,
    y: Vec<f64>,
}

impl Data {
    /// Fits pieces of a degree, with continuous derivatives up to an order, and draws them.
    fn fit(
        &self,
        title: &str,
        degree: usize,
        continuity: Option<usize>,
        dimension: usize,
    ) -> Result<Panel, Box<dyn Error>> {
        let pieces = PiecewisePolynomial::new(0.0..=6.0, KNOTS, degree)?;
        let basis = match continuity {
            Some(order) => Constraints::on(&pieces).continuous(order).apply()?,
            None => Constraints::on(&pieces).apply()?,
        };
        assert_eq!(basis.dimension(), dimension);

        let fit = least_squares(&basis.design(&self.x)?, &self.y)?;
        let curve = basis.curve(fit.coefficients());
        let squares = fit.residual_sum_of_squares();
        println!("{title}: {dimension} dimensions, residual sum of squares {squares:.2}");

        let truth = self.x.iter().map(|&x| (x, x.cos()));
        let mut panel = Panel::new()
            .title(format!("{title}: {dimension} dimensions"))
            .with(Series::verticals(KNOTS).dashed())
            .with(Series::points(self.x.iter().copied().zip(self.y.iter().copied())))
            .with(Series::curve(truth).colour(Colour::Orange).thin());
        // Piece by piece, so that a jump shows as a gap.
        for (from, to) in [(0.0, KNOTS[0]), (KNOTS[0], KNOTS[1]), (KNOTS[1], 6.0)] {
            let value = |x| curve.derivative(x, 0, if x < to { Side::Right } else { Side::Left });
            let points = evenly(from, to, 41).into_iter().map(|x| (x, value(x)));
            panel = panel.with(Series::curve(points).colour(Colour::Blue));
        }
        Ok(panel)
    }
}
