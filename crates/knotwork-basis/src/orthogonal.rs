//! Orthogonal polynomials.

use knotwork_core::{Basis, RowBlock, Side};
use serde::{Deserialize, Serialize};

use crate::combination::dot;
use crate::error::{BasisError, Result, at_least, exactly, finite, require};
use crate::powers::fill_dense;

/// Polynomials of degree 1 and up that are orthonormal over some data, and orthogonal to the
/// constant: the columns of R's `poly`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved")]
pub struct OrthogonalPolynomials {
    alphas: Vec<f64>,
    norms: Vec<f64>,
    /// bⱼ = √(normⱼ / normⱼ₋₁), in bⱼ₊₁qⱼ₊₁ = (x − αⱼ)qⱼ − bⱼqⱼ₋₁.
    #[serde(skip)]
    couplings: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    alphas: Vec<f64>,
    norms: Vec<f64>,
}

impl TryFrom<Saved> for OrthogonalPolynomials {
    type Error = BasisError;

    fn try_from(saved: Saved) -> Result<Self> {
        Self::from_recurrence(saved.alphas, saved.norms)
    }
}

impl OrthogonalPolynomials {
    /// The polynomials of degree 1 to `degree` over some points, by Stieltjes's procedure.
    pub fn new(points: &[f64], degree: usize) -> Result<Self> {
        finite("points", points)?;
        let distinct = crate::knots::distinct(points.to_vec());
        at_least("distinct points", distinct.len(), degree.saturating_add(1))?;

        let centre = distinct[distinct.len() / 2];
        let (mut alphas, mut norms) = (Vec::new(), vec![points.len() as f64]);
        let (mut below, mut current) = (vec![0.0; points.len()], vec![1.0; points.len()]);
        for j in 0..degree {
            let moments = points.iter().zip(&current).map(|(x, p)| (x - centre) * p * p);
            let alpha = centre + moments.sum::<f64>() / norms[j];
            let ratio = norms[j] / norms[j.saturating_sub(1)];
            for ((below, p), x) in below.iter_mut().zip(&current).zip(points) {
                *below = (x - alpha) * p - ratio * *below;
            }
            (below, current) = (current, below);
            alphas.push(alpha);
            norms.push(dot(&current, &current));
        }
        Self::from_recurrence(alphas, norms)
    }

    /// From the recurrence pⱼ₊₁ = (x − αⱼ)pⱼ − (normⱼ / normⱼ₋₁)pⱼ₋₁ of the monic polynomials.
    ///
    /// There is one α per degree. `norms` holds the sums of squares of p₀ = 1, p₁ and so on.
    pub fn from_recurrence(alphas: Vec<f64>, norms: Vec<f64>) -> Result<Self> {
        exactly("norms", norms.len(), alphas.len() + 1)?;
        finite("recurrence's centres", &alphas)?;
        finite("recurrence's norms", &norms)?;
        require(norms.iter().all(|&norm| norm > 0.0), || "the norms must be positive".into())?;
        let ratios = norms.windows(2).map(|pair| (pair[1] / pair[0]).sqrt());
        let couplings = [0.0].into_iter().chain(ratios).collect();
        Ok(Self { alphas, norms, couplings })
    }

    /// Turns derivatives of one order lower, in `out`, into those of `order`, by Leibniz's rule.
    #[inline]
    fn recur(&self, x: f64, order: usize, out: &mut [f64]) {
        let constant = |order: usize| if order == 0 { self.norms[0].sqrt().recip() } else { 0.0 };
        let (mut below, mut current) = (0.0, constant(order));
        let mut lower = order.checked_sub(1).map_or(0.0, constant);
        for ((out, alpha), b) in out.iter_mut().zip(&self.alphas).zip(self.couplings.windows(2)) {
            let product =
                (x - alpha) * current + if order > 0 { order as f64 * lower } else { 0.0 };
            (below, current) = (current, (product - b[0] * below) / b[1]);
            lower = std::mem::replace(out, current);
        }
    }
}

impl Basis for OrthogonalPolynomials {
    fn dimension(&self) -> usize {
        self.alphas.len()
    }

    fn values(&self, point: &[f64], out: &mut [f64]) {
        self.recur(point[0], 0, out);
    }

    fn derivatives(&self, x: f64, order: usize, _: Side, out: &mut [f64]) {
        (0..=order.min(self.dimension() + 1)).for_each(|order| self.recur(x, order, out));
    }

    fn fill(&self, inputs: &[&[f64]], block: &mut RowBlock) {
        fill_dense(inputs, block, self.dimension(), |x, out| self.recur(x, 0, out));
    }
}
