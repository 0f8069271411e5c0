//! Numbers that start on a cache line.

use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const PER_LINE: usize = 8;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f64; PER_LINE]);

/// A slice of numbers that starts on a cache line, so that no group of four straddles two.
#[derive(Clone, Debug, Default)]
pub struct AlignedBuffer {
    lines: Vec<Line>,
    len: usize,
}

impl AlignedBuffer {
    /// A buffer of `len` zeros.
    pub fn zeros(len: usize) -> Self {
        Self { lines: vec![Line::zeroed(); len.div_ceil(PER_LINE)], len }
    }

    /// Sets the length. Entries that the buffer never had are zero; the others keep their values.
    pub fn set_len(&mut self, len: usize) {
        if len > self.lines.len() * PER_LINE {
            self.lines.resize(len.div_ceil(PER_LINE), Line::zeroed());
        }
        self.len = len;
    }
}

impl Deref for AlignedBuffer {
    type Target = [f64];

    #[inline]
    fn deref(&self) -> &[f64] {
        &bytemuck::cast_slice(&self.lines)[..self.len]
    }
}

impl DerefMut for AlignedBuffer {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..self.len]
    }
}

impl Serialize for AlignedBuffer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for AlignedBuffer {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let values = Vec::<f64>::deserialize(deserializer)?;
        let mut buffer = Self::zeros(values.len());
        buffer.copy_from_slice(&values);
        Ok(buffer)
    }
}
