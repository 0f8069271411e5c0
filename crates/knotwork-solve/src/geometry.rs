//! Rotations, angles and lengths of vectors.

/// A rotation of the plane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rotation {
    cosine: f64,
    sine: f64,
}

impl Rotation {
    /// The rotation that moves all of a pair into `kept`; `None` if it is there already.
    #[inline]
    pub(crate) fn zeroing(kept: f64, zeroed: f64) -> Option<Self> {
        (zeroed != 0.0).then(|| {
            let square = kept * kept + zeroed * zeroed;
            // `hypot` is several times slower, and needed only where the squares leave the range.
            let length = if square.is_normal() { square.sqrt() } else { kept.hypot(zeroed) };
            Self { cosine: kept / length, sine: zeroed / length }
        })
    }

    #[inline]
    pub(crate) fn apply(self, kept: &mut f64, zeroed: &mut f64) {
        (*kept, *zeroed) =
            (self.cosine * *kept + self.sine * *zeroed, self.cosine * *zeroed - self.sine * *kept);
    }

    #[inline]
    pub(crate) fn apply_to_all(self, kept: &mut [f64], zeroed: &mut [f64]) {
        kept.iter_mut().zip(zeroed).for_each(|(kept, zeroed)| self.apply(kept, zeroed));
    }
}

/// The inner product over the length of the shorter slice.
#[inline]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The Euclidean length, also where the squares would overflow or vanish.
pub(crate) fn length(vector: &[f64]) -> f64 {
    let square = dot(vector, vector);
    if square.is_normal() { square.sqrt() } else { vector.iter().fold(0.0, |sum, v| v.hypot(sum)) }
}

pub(crate) fn absolute_sum(vector: &[f64]) -> f64 {
    vector.iter().map(|entry| entry.abs()).sum()
}
