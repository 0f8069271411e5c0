//! Summaries of distinct values that merge, and that do not depend on the order of the rows.
//!
//! Each keeps the values with the smallest hashes: all of them up to its capacity, and past that a
//! fair sample.

use serde::{Deserialize, Serialize};

use super::Merge;
use crate::limits::{MAX_DISTINCT_POINTS, MAX_DISTINCT_VALUES};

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

/// Deals keys into buckets by their values' places in the range, which leaves little to compare.
/// That is twice as fast as a comparison sort, or than the radix sorts of libraries.
fn sorted(keys: &[u64]) -> Vec<u64> {
    const CROWD: usize = 16;
    let (low, high) = keys.iter().fold((u64::MAX, 0), |(a, b), &key| (a.min(key), b.max(key)));
    let (low, density) = (value(low), keys.len() as f64 / (value(high) - value(low)));
    let bucket = |&key: &u64| (((value(key) - low) * density) as u32).min(keys.len() as u32);
    let buckets: Vec<u32> = keys.iter().map(bucket).collect();
    let mut edges = vec![0u32; keys.len() + 3];
    buckets.iter().for_each(|&bucket| edges[bucket as usize + 2] += 1);
    (1..edges.len()).for_each(|index| edges[index] += edges[index - 1]);
    let mut dealt = vec![0; keys.len()];
    for (&key, &bucket) in keys.iter().zip(&buckets) {
        let next = &mut edges[bucket as usize + 1];
        (dealt[*next as usize], *next) = (key, *next + 1);
    }
    let runs = edges.windows(2).map(|pair| pair[0] as usize..pair[1] as usize);
    runs.filter(|run| run.len() > CROWD).for_each(|run| dealt[run].sort_unstable());
    for index in 1..dealt.len() {
        let (key, mut place) = (dealt[index], index);
        while place > 0 && dealt[place - 1] > key {
            (dealt[place], place) = (dealt[place - 1], place - 1);
        }
        dealt[place] = key;
    }
    dealt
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
            let keys: Vec<u64> = match (known_bound, rows) {
                (None, 0..=MAX_DISTINCT_VALUES) => parts.concat().into_iter().map(key).collect(),
                _ => keys_under(
                    parts,
                    known_bound.unwrap_or((share * u64::MAX as f64) as u64),
                    memory,
                ),
            };
            let mut keys = sorted(&keys);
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

/// The distinct points of several variables.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct DistinctPoints {
    /// In order, one per point.
    hashes: Vec<u64>,
    /// A list per variable.
    pub coordinates: Vec<Vec<f64>>,
}

impl DistinctPoints {
    /// Adds rows, given as a slice per coordinate.
    pub fn add(&mut self, coordinates: &[&[f64]]) {
        let rows = coordinates.first().map_or(0, |first| first.len());
        for first in (0..rows).step_by(4 * MAX_DISTINCT_POINTS) {
            let bound = self.hashes.get(MAX_DISTINCT_POINTS - 1).copied().unwrap_or(u64::MAX);
            let hash_of = |row: usize| {
                coordinates.iter().fold(1, |code, values| hash(code ^ hash(key(values[row]))))
            };
            let block = first..rows.min(first + 4 * MAX_DISTINCT_POINTS);
            let found = block.map(|row| (hash_of(row), row)).filter(|(code, _)| *code <= bound);
            self.merge(Self::least(found.collect(), coordinates));
        }
    }

    /// Of some rows and their hashes, those that are kept.
    fn least(mut found: Vec<(u64, usize)>, coordinates: &[impl AsRef<[f64]>]) -> Self {
        found.sort_unstable_by_key(|&(code, _)| code);
        found.dedup_by_key(|(code, _)| *code);
        found.truncate(MAX_DISTINCT_POINTS);
        let kept = |values: &[f64]| found.iter().map(|&(_, row)| values[row] + 0.0).collect();
        Self {
            hashes: found.iter().map(|&(code, _)| code).collect(),
            coordinates: coordinates.iter().map(|values| kept(values.as_ref())).collect(),
        }
    }
}

impl Merge for DistinctPoints {
    fn merge(&mut self, other: Self) {
        if self.hashes.is_empty() {
            *self = other;
        } else if !other.hashes.is_empty() {
            self.hashes.extend(other.hashes);
            self.coordinates.iter_mut().zip(other.coordinates).for_each(|(a, b)| a.extend(b));
            *self = Self::least(self.hashes.iter().copied().zip(0..).collect(), &self.coordinates);
        }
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

    #[test]
    fn the_sort_copes_with_crowds_and_extreme_ranges() {
        for outliers in [&[][..], &[1e30], &[f64::MIN, f64::MAX], &[5e-324]] {
            let waves = (0..3000).map(|row| f64::from(row).sin() * f64::from(row % 3));
            for values in [waves.chain(outliers.iter().copied()).collect(), outliers.to_vec()] {
                let mut keys: Vec<u64> = values.into_iter().map(key).collect();
                let found = sorted(&keys);
                keys.sort_unstable();
                assert!(found == keys, "{outliers:?}");
            }
        }
    }

    #[test]
    fn the_sample_of_points_does_not_depend_on_how_the_rows_are_split() {
        let x: Vec<f64> = (0..90_000).map(|row| f64::from(row % 301)).collect();
        let z: Vec<f64> = (0..90_000).map(|row| f64::from(row % 100)).collect();
        let of = |rows: std::ops::Range<usize>| {
            let mut points = DistinctPoints::default();
            points.add(&[&x[rows.clone()], &z[rows]]);
            points
        };
        let mut merged = of(20_000..90_000);
        merged.merge(of(0..20_000));
        assert_eq!(merged.hashes.len(), MAX_DISTINCT_POINTS);
        assert!(merged.coordinates == of(0..30_100).coordinates);
    }
}
