//! Entries of a banded block's inverse Σ.

use nalgebra::DMatrix;

use super::{BandedFactor, WIDTH};

impl BandedFactor {
    /// Σ within the band, column after column from the diagonal down.
    ///
    /// Σ is the covariance of the autoregression xⱼ = zⱼ/√w − u₁xⱼ₊₁ − u₂xⱼ₊₂ − u₃xⱼ₊₃. When the
    /// smoother spans N knots, neighbours differ by 1/N of their size, and a recurrence on their
    /// covariances loses N² in accuracy at each step. Carrying a square root loses only N.
    pub fn selected_inverse(&self) -> Vec<f64> {
        let mut inverse = vec![0.0; WIDTH * self.size()];
        // The next three x in terms of independent standard normals: a lower triangle.
        let (mut first, mut second, mut third) = (0.0, [0.0; 2], [0.0; 3]);
        for (&[weight, u1, u2, u3], out) in self.0.iter().zip(inverse.chunks_exact_mut(WIDTH)).rev()
        {
            let a = -(u1 * first + u2 * second[0] + u3 * third[0]);
            let b = -(u2 * second[1] + u3 * third[1]);
            let c = -(u3 * third[2]);
            // The new x is (a, b, c) and its own noise. Only it needs the last two from here on.
            let own = c * c + weight.recip();
            let across = b * b + own;
            let variance = a * a + across;
            out.copy_from_slice(&[
                variance,
                a * first,
                a * second[0] + b * second[1],
                a * third[0] + b * third[1] + c * third[2],
            ]);
            // Two rotations make the root of the new x, `first` and `second` triangular.
            let (length, rest) = (variance.sqrt(), across.sqrt());
            let (cosine, sine) = (a / length, rest / length);
            let (along, apart) = (second[1] * (b / rest), second[1] * (own / across).sqrt());
            third = [cosine * second[0] + sine * along, sine * second[0] - cosine * along, apart];
            second = [cosine * first, sine * first];
            first = length;
        }
        inverse
    }

    /// The entry of Σ for any two coefficients.
    pub fn inverse_entry(&self, selected: &[f64], i: usize, j: usize) -> f64 {
        if i.abs_diff(j) < WIDTH {
            return selected[WIDTH * i.min(j) + i.abs_diff(j)];
        }
        let mut panel = DMatrix::zeros(2, self.size());
        panel[(0, i)] = 1.0;
        panel[(1, j)] = 1.0;
        self.forward(&mut panel);
        panel.row(0).dot(&panel.row(1))
    }
}
