//! Summaries of distinct values that merge, and that do not depend on the order of the rows.
//!
//! Each keeps the values with the smallest hashes: all of them up to its capacity, and past that a
//! fair sample.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Merge;
use crate::limits::{MAX_DISTINCT_VALUES, MAX_THIN_PLATE_POINTS};

/// An integer that sorts as the number does. Both zeros have one key.
fn key(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    bits ^ (((bits as i64 >> 63) as u64) | (1 << 63))
}

fn value(key: u64) -> f64 {
    f64::from_bits(if key >> 63 == 1 { key ^ (1 << 63) } else { !key })
}

/// A one-to-one scrambling, so that no two keys tie.
fn hash(key: u64) -> u64 {
    let mixed = (key ^ (key >> 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed ^ (mixed >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9)
}

/// A variable's distinct values.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct DistinctValues {
    /// In order. There may be some more than the capacity, since trimming is put off.
    keys: Vec<u64>,
    /// Once it is full, a hash above which no value can enter.
    pub bound: Option<u64>,
}

impl DistinctValues {
    /// Only the values whose hashes lie under a bound are collected. Unless other rows have given
    /// one, it starts where it would keep just enough if no value were repeated, and rises if too
    /// few turn up.
    pub fn of(parts: &[&[f64]], known_bound: Option<u64>) -> Self {
        let wanted = 1.03 * MAX_DISTINCT_VALUES as f64;
        let rows: usize = parts.iter().map(|part| part.len()).sum();
        let (mut share, mut memory) = (wanted / rows as f64, 1 << 10);
        loop {
            let mut keys = match (known_bound, rows) {
                (None, 0..=MAX_DISTINCT_VALUES) => {
                    parts.iter().copied().flatten().map(|&v| key(v)).collect()
                }
                _ => keys_under(
                    parts,
                    known_bound.unwrap_or((share * u64::MAX as f64) as u64),
                    memory,
                ),
            };
            keys.sort_unstable();
            keys.dedup();
            if keys.len() >= MAX_DISTINCT_VALUES || share >= 1.0 || known_bound.is_some() {
                return Self { keys, bound: None }.trimmed();
            }
            let distinct = (keys.len() + 1) as f64 / share;
            (share, memory) = (1.1 * wanted / distinct, (16.0 * distinct.min(wanted)) as usize);
        }
    }

    pub fn trimmed(mut self) -> Self {
        if self.keys.len() > MAX_DISTINCT_VALUES {
            let mut hashes: Vec<u64> = self.keys.iter().map(|&key| hash(key)).collect();
            let bound = *hashes.select_nth_unstable(MAX_DISTINCT_VALUES - 1).1;
            self.keys.retain(|&key| hash(key) <= bound);
            self.bound = Some(bound);
        }
        self
    }

    /// The values of a trimmed summary in increasing order, with the ends of the range, which a
    /// sample may lack.
    pub fn values(&self, (low, high): (f64, f64)) -> Vec<f64> {
        let mut values = vec![low];
        values.extend(self.keys.iter().map(|&key| value(key)).chain([high]));
        values.dedup();
        values
    }
}

/// The keys whose hashes are at most `bound`. A table of about `memory` recent ones keeps most
/// repeats out.
fn keys_under(parts: &[&[f64]], bound: u64, memory: usize) -> Vec<u64> {
    let mut recent = vec![key(f64::NAN); memory.max(1 << 10).next_power_of_two()];
    let mask = recent.len() - 1;
    let mut keys = Vec::with_capacity(MAX_DISTINCT_VALUES * 9 / 8);
    const BLOCK: usize = 256;
    let mut passed = [0; BLOCK];
    for block in parts.iter().flat_map(|part| part.chunks(BLOCK)) {
        // Written without a branch, which the processor could not predict.
        let mut count = 0;
        for key in block.iter().map(|&value| key(value)) {
            passed[count % BLOCK] = key;
            count += usize::from(hash(key) <= bound);
        }
        for &key in &passed[..count] {
            if std::mem::replace(&mut recent[(hash(key) >> 12) as usize & mask], key) != key {
                keys.push(key);
            }
        }
    }
    keys
}

impl Merge for DistinctValues {
    fn merge(&mut self, other: Self) {
        self.bound = self.bound.into_iter().chain(other.bound).min();
        self.keys.extend(other.keys);
        // The stable sort finds the two sorted runs and merges them.
        self.keys.sort();
        self.keys.dedup();
        if self.keys.len() > MAX_DISTINCT_VALUES * 9 / 8 {
            *self = std::mem::take(self).trimmed();
        }
    }
}

/// The distinct points of several variables, by their hashes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct DistinctPoints(BTreeMap<u64, Vec<f64>>);

impl DistinctPoints {
    /// Adds rows, given as a slice per coordinate.
    pub fn add(&mut self, coordinates: &[&[f64]]) {
        let mut bound = u64::MAX;
        for row in 0..coordinates.first().map_or(0, |first| first.len()) {
            let code =
                coordinates.iter().fold(1, |code, values| hash(code ^ hash(key(values[row]))));
            if code <= bound {
                self.0
                    .entry(code)
                    .or_insert_with(|| coordinates.iter().map(|values| values[row]).collect());
                bound = self.trim().unwrap_or(bound);
            }
        }
    }

    /// Drops the points past the capacity, and returns the least hash that was dropped.
    fn trim(&mut self) -> Option<u64> {
        let excess = self.0.len().saturating_sub(MAX_THIN_PLATE_POINTS);
        (0..excess).filter_map(|_| self.0.pop_last()).map(|(code, _)| code).min()
    }

    /// The points, as a vector per coordinate.
    pub fn coordinates(&self, dimension: usize) -> Vec<Vec<f64>> {
        (0..dimension).map(|axis| self.0.values().map(|point| point[axis]).collect()).collect()
    }
}

impl Merge for DistinctPoints {
    fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
        self.trim();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sample_is_the_values_of_least_hash_however_the_rows_are_split() {
        for distinct in [7, 60_000, 70_000, 200_000] {
            let values: Vec<f64> =
                (0..200_000).map(|row| f64::from(row % distinct) / 3.0 - 1.0).collect();
            let mut want: Vec<u64> = values[..distinct as usize].iter().map(|&v| key(v)).collect();
            want.sort_by_key(|&key| hash(key));
            want.truncate(MAX_DISTINCT_VALUES);
            want.sort_unstable();

            let mut merged = DistinctValues::of(&[&values[90_000..]], None);
            merged.merge(DistinctValues::of(&[&values[..90_000]], merged.bound));
            assert!(DistinctValues::of(&[&values], None).keys == want, "{distinct}");
            assert!(merged.trimmed().keys == want, "{distinct}");
            assert!(want.iter().map(|&key| value(key)).is_sorted());
        }
    }
}
