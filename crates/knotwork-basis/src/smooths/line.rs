//! Thin plate regression splines of one input, as combinations of B-splines.

use knotwork_core::{BandedRows, Basis, RowBlock};
use knotwork_dense::{cross_product, product, qr_triangle, symmetric_eigen};
use nalgebra::DMatrix;

use super::PenalizedBasis;
use super::eigenbasis::Eigenbasis;
use super::roughness::{Ends, gram_factor};
use crate::combination::{Combination, banded_product};
use crate::error::{Result, at_least, at_most, finite, require};
use crate::powers::falling_factorial;
use crate::radial::Radial;
use crate::{BSplines, Beyond, Powers, Splines, design, knots};

const HIGHEST_ORDER: usize = 6;

/// A thin plate regression spline of `k` functions of one input: mgcv's `tp`.
///
/// `points` are sorted and distinct, and `order`, at most 6, is that of the penalized derivative.
/// The last `order` columns are the powers of (x − mean) / deviation from 0 up. The others are
/// orthogonal over the points, with mean square 1. Each product with the radial matrix takes time
/// in proportion to the number of points, and a far outlier costs no accuracy.
pub fn thin_plate_line(
    points: &[f64],
    k: usize,
    order: usize,
    mean: f64,
    deviation: f64,
) -> Result<PenalizedBasis<Splines>> {
    require(order > 0, || "the order of a thin plate penalty must be 1 or more".into())?;
    at_most("order of a thin plate penalty", order, HIGHEST_ORDER)?;
    at_least("distinct points", points.len(), k.max(order + 1))?;
    knots::check(points, 2, f64::lt)?;
    finite("mean and deviation", &[mean, deviation])?;
    require(deviation > 0.0, || "the deviation must be positive".into())?;

    let line = Line::new(points, order)?;
    let (coefficients, root) = line.curved_functions(k)?;
    let mut coefficients = coefficients.resize_horizontally(k, 0.0);
    let polynomials = power_coefficients(&line.bsplines, order, mean, deviation);
    coefficients.columns_mut(k - order, order).copy_from(&polynomials);
    let beyond = if order == 1 { Beyond::Constant } else { Beyond::Linear };
    let local = Splines::from_combination(line.bsplines, Combination::Dense(coefficients), beyond)?;
    PenalizedBasis::untransformed(local, root.resize_horizontally(k, 0.0), points)
}

/// The natural splines of degree 2m − 1 with a knot at every point.
struct Line<'a> {
    points: &'a [f64],
    order: usize,
    bsplines: BSplines,
    /// The median and the range, which put the bulk of the points near zero whatever the outliers.
    centre: f64,
    width: f64,
}

impl<'a> Line<'a> {
    fn new(points: &'a [f64], order: usize) -> Result<Self> {
        let last = points.len() - 1;
        let bsplines =
            BSplines::clamped(points[0]..=points[last], &points[1..last], 2 * order - 1)?;
        let (centre, width) = (points[last / 2], points[last] - points[0]);
        Ok(Self { points, order, bsplines, centre, width })
    }

    /// The B-spline coefficients of the penalized functions, and the root of their penalty.
    fn curved_functions(&self, k: usize) -> Result<(DMatrix<f64>, DMatrix<f64>)> {
        let (points, order) = (self.points, self.order);
        let powers = Powers::new(0..=order - 1).standardized(self.centre, self.width);
        let polynomials = design::dense(&powers, &[points])?;
        let gaps: Vec<f64> =
            points.windows(2).map(|pair| (pair[1] - pair[0]) / self.width).collect();
        let multiply = |vector: &[f64], out: &mut [f64]| radial_product(&gaps, order, vector, out);
        let Eigenbasis { pairs, free } = Eigenbasis::new(&polynomials, k, &multiply)?;
        let loads = product(&pairs.vectors, &free);

        let derivatives = self.penalized_derivatives(&loads);
        let mut factor = BandedRows::new(order);
        let band = gram_factor(self.knots(order - 1), order - 1, Ends::Free);
        band.chunks(order).enumerate().for_each(|(first, row)| factor.push(first, row));
        let root = qr_triangle(banded_product(&factor, &derivatives));
        let mut at_points = RowBlock::default();
        self.bsplines.fill(&[points], &mut at_points);
        let mut design = BandedRows::new(at_points.width());
        at_points.iter().for_each(|(first, row)| design.push(first, row));
        let functions = |coefficients, root| Functions::orthogonal(&design, coefficients, root);

        let mut curved = functions(self.integrate(&derivatives, Some(&loads)), root.clone());
        let flat = power_coefficients(&self.bsplines, order, self.centre, self.width);
        let flat = functions(flat, DMatrix::zeros(root.nrows(), order));
        if curved.nearly_meets(&flat) {
            // An outlier buries the curvature under a huge polynomial. The span needs none.
            curved = functions(self.integrate(&derivatives, None), root);
            curved.make_orthogonal_to(&flat);
        }
        Ok((curved.coefficients, curved.root))
    }

    /// The knots of the B-splines that hold the derivative of this degree.
    fn knots(&self, degree: usize) -> &[f64] {
        let (knots, taken) = (self.bsplines.knots(), self.bsplines.degree() - degree);
        &knots[taken..knots.len() - taken]
    }

    /// Coefficients of the antiderivative of a spline, equal to `value` at the index `anchor`.
    fn antiderivative(&self, spline: &[f64], (anchor, value): (usize, f64)) -> Vec<f64> {
        let order = spline.len() + 2 - self.points.len();
        let knots = self.knots(order - 1);
        let area = |j: usize| spline[j] * (knots[j + order] - knots[j]) / order as f64;
        let mut sums = vec![value; spline.len() + 1];
        (anchor..spline.len()).for_each(|j| sums[j + 1] = sums[j] + area(j));
        (0..anchor).rev().for_each(|j| sums[j] = sums[j + 1] - area(j));
        sums
    }

    /// For each column δ of `loads`, the m-th derivative of f = Σ δⱼ|x − xⱼ|²ᵐ⁻¹ / 2(2m − 1)!.
    ///
    /// The highest derivative jumps by δⱼ at xⱼ, and all from the m-th up are zero outside.
    fn penalized_derivatives(&self, loads: &DMatrix<f64>) -> DMatrix<f64> {
        let count = self.points.len();
        let derivative = |loads: &[f64]| {
            let running_total = |total: &mut f64, load: &f64| {
                *total += load;
                Some(*total)
            };
            let mut spline: Vec<f64> = loads[..count - 1].iter().scan(0.0, running_total).collect();
            for _ in 1..self.order {
                spline = self.antiderivative(&spline, (0, 0.0));
                spline[count - 1..].fill(0.0);
            }
            spline
        };
        let entries = loads.as_slice().chunks(count).flat_map(derivative).collect();
        DMatrix::from_vec(count + self.order - 2, loads.ncols(), entries)
    }

    /// Integrates m times outwards from the middle. The constants are those of f if there are
    /// `loads`, and otherwise zero.
    fn integrate(&self, derivatives: &DMatrix<f64>, loads: Option<&DMatrix<f64>>) -> DMatrix<f64> {
        let middle = self.points.len() / 2;
        let mut splines = derivatives.clone();
        for degree in self.order..2 * self.order {
            // On knots t, coefficient j of ±(x − u)ᵈ is ±(tⱼ₊₁ − u)…(tⱼ₊d − u).
            let anchor = middle + degree / 2;
            let knots = &self.knots(degree)[anchor + 1..][..degree];
            let coefficient = |row: usize, _| {
                let factors = knots.iter().map(|knot| knot - self.points[row]);
                let sign = if self.points[row] <= knots[0] { 0.5 } else { -0.5 };
                sign * factors.product::<f64>() / falling_factorial(degree, degree)
            };
            let radials = DMatrix::from_fn(self.points.len(), 1, coefficient);
            let constant = |j: usize| loads.map_or(0.0, |loads| loads.column(j).dot(&radials));
            let columns = splines.as_slice().chunks(splines.nrows()).enumerate();
            let integrals = columns.map(|(j, c)| self.antiderivative(c, (anchor, constant(j))));
            let entries = integrals.collect::<Vec<_>>().concat();
            splines = DMatrix::from_vec(splines.nrows() + 1, splines.ncols(), entries);
        }
        splines
    }
}

/// The product with the radial matrix of points with these gaps.
fn radial_product(gaps: &[f64], order: usize, vector: &[f64], out: &mut [f64]) {
    /// Sweeps up and down at once, carrying Σ vⱼ|x − xⱼ|ᵈ over the points passed as a polynomial in
    /// the distance from the latest. Nothing is subtracted, so far points swamp no near ones.
    #[inline(always)]
    fn sweep(gaps: &[f64], degree: usize, constant: f64, vector: &[f64], out: &mut [f64]) {
        let mut terms = [[0.0; 2]; 2 * HIGHEST_ORDER];
        out.fill(0.0);
        for (up, down) in (0..gaps.len()).zip((0..gaps.len()).rev()) {
            let (gap, load) = ([gaps[up], gaps[down]], [vector[up], vector[down + 1]]);
            terms[degree] = [0, 1].map(|side| terms[degree][side] + constant * load[side]);
            for done in 0..degree {
                for p in (done..degree).rev() {
                    terms[p] = [0, 1].map(|side| terms[p][side] + gap[side] * terms[p + 1][side]);
                }
            }
            out[up + 1] += terms[0][0];
            out[down] += terms[0][1];
        }
    }
    let constant = Radial::new(1, order).constant;
    match order {
        2 => sweep(gaps, 3, constant, vector, out),
        _ => sweep(gaps, 2 * order - 1, constant, vector, out),
    }
}

/// The B-spline coefficients of the first `count` powers of (x − centre) / scale, which are means
/// of products of knots (Marsden's identity).
fn power_coefficients(bsplines: &BSplines, count: usize, centre: f64, scale: f64) -> DMatrix<f64> {
    let degree = bsplines.degree();
    let choices = |power| falling_factorial(degree, power) / falling_factorial(power, power);
    let choices: Vec<f64> = (0..count).map(choices).collect();
    let mut coefficients = DMatrix::zeros(bsplines.dimension(), count);
    for (mut row, knots) in coefficients.row_iter_mut().zip(bsplines.knots()[1..].windows(degree)) {
        row[0] = 1.0;
        for knot in knots {
            (1..count)
                .rev()
                .for_each(|power| row[power] += row[power - 1] * (knot - centre) / scale);
        }
        row.iter_mut().zip(&choices).for_each(|(sum, choices)| *sum /= choices);
    }
    coefficients
}

/// Functions as columns of three matrices that change together.
struct Functions {
    at_points: DMatrix<f64>,
    coefficients: DMatrix<f64>,
    root: DMatrix<f64>,
}

impl Functions {
    /// Combinations of the given functions that are orthogonal over the points, with mean square 1.
    fn orthogonal(design: &BandedRows, coefficients: DMatrix<f64>, root: DMatrix<f64>) -> Self {
        let at_points = banded_product(design, &coefficients);
        let mut functions = Self { at_points, coefficients, root };
        functions.orthogonalize();
        functions
    }

    fn parts(&mut self) -> [&mut DMatrix<f64>; 3] {
        [&mut self.at_points, &mut self.coefficients, &mut self.root]
    }

    /// Gram-Schmidt, repeated where it cancels. Unlike a product with a triangle's inverse, it
    /// removes an outlier's huge value without disturbing the values at the other points.
    fn orthogonalize(&mut self) {
        let count = self.at_points.nrows() as f64;
        for j in 0..self.at_points.ncols() {
            let mut length = self.at_points.column(j).norm();
            for _ in 0..4 {
                let shares = self.at_points.columns(0, j).tr_mul(&self.at_points.column(j)) / count;
                for part in self.parts() {
                    let (earlier, mut column) = part.columns_range_pair_mut(..j, j);
                    column.gemv(-1.0, &earlier, &shares, 1.0);
                }
                let before = std::mem::replace(&mut length, self.at_points.column(j).norm());
                if length > 1e-4 * before {
                    break;
                }
            }
            self.parts()
                .into_iter()
                .for_each(|part| part.column_mut(j).scale_mut(count.sqrt() / length));
        }
    }

    fn cosines(&self, other: &Self) -> DMatrix<f64> {
        cross_product(&other.at_points, &self.at_points) / self.at_points.nrows() as f64
    }

    /// Whether the two spans have directions within an angle of 10⁻⁵ of each other.
    fn nearly_meets(&self, other: &Self) -> bool {
        let cosines = self.cosines(other);
        let squares = symmetric_eigen(&(&cosines * cosines.transpose()));
        !squares.is_ok_and(|squares| squares.values[0] < 1.0 - 1e-10)
    }

    /// Subtracts the projections on some unpenalized functions.
    fn make_orthogonal_to(&mut self, other: &Self) {
        for _ in 0..2 {
            let shares = self.cosines(other);
            self.at_points -= product(&other.at_points, &shares);
            self.coefficients -= product(&other.coefficients, &shares);
            self.orthogonalize();
        }
    }
}
