//! One function for each level of a factor.

use knotwork_core::{Basis, RowBlock, Side};
use serde::{Deserialize, Serialize};

use crate::error::{BasisError, Result, at_most};

/// The indicators of a factor's levels. The input is a level's index; any other input, NaN too,
/// gives a row of zeros.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Saved")]
pub struct Indicators {
    levels: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    levels: usize,
}

impl TryFrom<Saved> for Indicators {
    type Error = BasisError;

    fn try_from(Saved { levels }: Saved) -> Result<Self> {
        at_most("number of levels", levels, u32::MAX as usize).map(|()| Self::new(levels))
    }
}

impl Indicators {
    /// The indicators of the indices `0..levels`.
    pub fn new(levels: usize) -> Self {
        Self { levels }
    }

    /// A row's start and its one value.
    #[inline]
    fn entry(&self, index: f64) -> (u32, f64) {
        if index >= 0.0 && index < self.levels as f64 { (index as u32, 1.0) } else { (0, 0.0) }
    }
}

impl Basis for Indicators {
    fn dimension(&self) -> usize {
        self.levels
    }

    fn values(&self, point: &[f64], out: &mut [f64]) {
        self.derivatives(point[0], 0, Side::Right, out);
    }

    fn derivatives(&self, x: f64, order: usize, side: Side, out: &mut [f64]) {
        out.fill(0.0);
        let level = self.entry(x).0 as usize;
        self.local_derivatives(x, order, side, &mut out[level..]);
    }

    fn offsets(&self) -> Vec<usize> {
        (0..self.levels.min(1)).collect()
    }

    fn fill(&self, inputs: &[&[f64]], block: &mut RowBlock) {
        let indices = inputs.first().copied().unwrap_or_default();
        let (starts, values) = block.reshape(indices.len(), self.levels.min(1));
        starts.fill(0);
        for ((start, value), &index) in starts.iter_mut().zip(values).zip(indices) {
            (*start, *value) = self.entry(index);
        }
    }

    fn local_derivatives(&self, x: f64, order: usize, _: Side, out: &mut [f64]) -> usize {
        let (start, value) = self.entry(x);
        if let Some(out) = out.first_mut() {
            *out = if order == 0 { value } else { 0.0 };
        }
        start as usize
    }
}
