//! The first look at the data: ranges, distinct values and levels.

use foldhash::HashMap;
use knotwork_core::{Column, Labels};
use knotwork_model::anatomy::{Cases, Frame};
use serde::{Deserialize, Serialize};

use super::Merge;
use super::distinct::{DistinctPoints, DistinctValues};
use super::sweep::map_in_order;

/// Asks for a [`Survey`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Surveying {
    /// The variables whose distinct values are wanted.
    pub distinct: Vec<usize>,
    /// The sets of variables whose distinct points are wanted.
    pub points: Vec<Vec<usize>>,
    /// For each variable, the bound on hashes that other rows have already given.
    bounds: Vec<Option<u64>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Survey {
    pub rows: usize,
    pub dropped: usize,
    /// One per variable. The response's is weighted, and the others' are not.
    pub profiles: Vec<Profile>,
    pub points: Vec<DistinctPoints>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Profile {
    Numbers(Numbers),
    Levels(Levels),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Numbers {
    pub low: f64,
    pub high: f64,
    pub weight: f64,
    pub mean: f64,
    /// The weighted sum of squares about the mean.
    pub squares: f64,
    pub distinct: DistinctValues,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Levels {
    labels: Vec<String>,
    weights: Vec<f64>,
    ordered: bool,
}

impl Surveying {
    /// Saves work on further rows by what has been found so far. The merged result is the same.
    pub(super) fn learn(&mut self, found: &Survey) {
        let bound = |profile: &Profile| match profile {
            Profile::Numbers(numbers) => numbers.distinct.bound,
            Profile::Levels(_) => None,
        };
        self.bounds = found.profiles.iter().map(bound).collect();
    }

    pub fn run(&self, frame: &Frame, parts: &[Cases<'_>]) -> Survey {
        let rows: usize = parts.iter().map(|cases| cases.rows).sum();
        let profile = |variable: usize| {
            let weighted = frame.weights.filter(|_| frame.response == Some(variable));
            let columns = parts.iter().map(|cases| {
                (
                    &cases.columns[variable],
                    weighted.and_then(|index| cases.columns[index].numbers()),
                )
            });
            if frame.variables[variable].levels().is_some() {
                return Profile::Levels(Levels::of(columns));
            }
            let mut total = Numbers::of(&[], None);
            let mut slices = Vec::new();
            for (values, weights) in columns.filter_map(|(c, w)| Some((c.numbers()?, w))) {
                for (start, block) in (0..).step_by(BLOCK).zip(values.chunks(BLOCK)) {
                    total.merge(Numbers::of(block, weights.map(|weights| &weights[start..])));
                }
                slices.push(values);
            }
            if self.distinct.contains(&variable) {
                total.distinct =
                    DistinctValues::of(&slices, self.bounds.get(variable).copied().flatten());
            }
            Profile::Numbers(total)
        };
        let points = |variables: &Vec<usize>| {
            let mut points = DistinctPoints::default();
            for cases in parts {
                points.add(
                    &variables
                        .iter()
                        .filter_map(|&v| cases.columns[v].numbers())
                        .collect::<Vec<_>>(),
                );
            }
            points
        };
        let operations = 50 * rows * frame.variables.len();
        Survey {
            rows,
            dropped: parts.iter().map(|cases| cases.dropped).sum(),
            profiles: map_in_order((0..frame.variables.len()).collect(), operations, profile),
            points: map_in_order(self.points.iter().collect(), operations, points),
        }
    }
}

/// Numbers are summed in blocks that stay in the cache for their second reading.
const BLOCK: usize = 2048;

/// Folds with eight separate accumulators, which become vector code.
fn fold(
    values: &[f64],
    start: f64,
    map: impl Fn(f64) -> f64,
    join: impl Fn(f64, f64) -> f64,
) -> f64 {
    let (eights, rest) = values.as_chunks::<8>();
    let lanes = eights
        .iter()
        .fold([start; 8], |lanes, v| std::array::from_fn(|j| join(lanes[j], map(v[j]))));
    rest.iter().map(|&value| map(value)).chain(lanes).fold(start, join)
}

impl Numbers {
    fn of(values: &[f64], weights: Option<&[f64]>) -> Self {
        let sum = |map: &dyn Fn(f64) -> f64, weights: &[f64]| -> f64 {
            values.iter().zip(weights).map(|(&value, weight)| weight * map(value)).sum()
        };
        let add = |a, b| a + b;
        let weight = weights.map_or(values.len() as f64, |weights| sum(&|_| 1.0, weights));
        let total =
            weights.map_or_else(|| fold(values, 0.0, |v| v, add), |weights| sum(&|v| v, weights));
        let mean = if weight > 0.0 { total / weight } else { 0.0 };
        let square = |value: f64| (value - mean) * (value - mean);
        Self {
            low: fold(values, f64::INFINITY, |v| v, |a, b| if a < b { a } else { b }),
            high: fold(values, f64::NEG_INFINITY, |v| v, |a, b| if a > b { a } else { b }),
            weight,
            mean,
            squares: weights
                .map_or_else(|| fold(values, 0.0, square, add), |weights| sum(&square, weights)),
            distinct: DistinctValues::default(),
        }
    }

    pub fn range(&self) -> (f64, f64) {
        (self.low, self.high)
    }

    /// The mean, which for a constant is that constant exactly.
    pub fn centre(&self) -> f64 {
        self.mean.max(self.low).min(self.high)
    }

    pub fn variance(&self) -> f64 {
        self.squares / self.weight
    }
}

impl Merge for Numbers {
    fn merge(&mut self, other: Self) {
        let (weight, gap) = (self.weight + other.weight, other.mean - self.mean);
        if other.weight > 0.0 {
            self.squares += other.squares + self.weight / weight * other.weight * gap * gap;
            self.mean += other.weight / weight * gap;
        }
        (self.low, self.high, self.weight) =
            (self.low.min(other.low), self.high.max(other.high), weight);
        self.distinct.merge(other.distinct);
    }
}

impl Levels {
    fn of<'a>(parts: impl Iterator<Item = (&'a Column<'a>, Option<&'a [f64]>)>) -> Self {
        let tally = |(column, prior): (&'a Column<'a>, Option<&[f64]>)| {
            let Column::Labels(Labels { codes, levels, ordered }) = column else { return None };
            let mut weights = vec![0.0; levels.len()];
            for (row, &code) in codes.iter().enumerate() {
                weights[code as usize] += prior.map_or(1.0, |prior| prior[row]);
            }
            Some((&levels[..], weights, *ordered))
        };
        Self::union(parts.filter_map(tally).collect())
    }

    /// Joins lists of levels. Lists that were ordered but differ were each sorted from the values in
    /// one part, perhaps behind a reference level, so the whole is sorted in the same way.
    fn union(lists: Vec<(&[String], Vec<f64>, bool)>) -> Self {
        let mut positions: HashMap<&str, usize> = HashMap::default();
        let mut entries: Vec<(&str, f64)> = Vec::new();
        for (labels, weights, _) in &lists {
            for (label, weight) in labels.iter().zip(weights) {
                let position = *positions.entry(label).or_insert(entries.len());
                entries.resize(entries.len().max(position + 1), (label, 0.0));
                entries[position].1 += weight;
            }
        }
        let filled = || lists.iter().filter(|(labels, ..)| !labels.is_empty());
        let ordered = filled().all(|(.., ordered)| *ordered);
        if ordered && filled().next().is_some_and(|(first, ..)| first.len() < entries.len()) {
            let kept = usize::from(filled().all(|(labels, ..)| labels[0] == entries[0].0));
            let number = |label: &str| label.parse::<f64>().unwrap_or(f64::NAN);
            let rests = || filled().map(|(labels, ..)| &labels[kept..]);
            if rests().all(|rest| {
                rest.iter().all(|l| !number(l).is_nan()) && rest.is_sorted_by_key(|l| number(l))
            }) {
                entries[kept..].sort_by(|a, b| number(a.0).total_cmp(&number(b.0)));
            } else if rests().all(|rest| rest.is_sorted()) {
                entries[kept..].sort_by_key(|entry| entry.0);
            }
        }
        let (labels, weights) =
            entries.into_iter().map(|(label, weight)| (label.to_owned(), weight)).unzip();
        Self { labels, weights, ordered }
    }

    /// The first level of an ordered list, if no row has it.
    pub fn absent_reference(&self) -> Option<&str> {
        (self.ordered && self.weights.first() == Some(&0.0)).then(|| self.labels[0].as_str())
    }

    /// The levels that occur, in order, and the weight of each.
    pub fn into_sorted(self) -> (Vec<String>, Vec<f64>) {
        let mut entries: Vec<_> =
            self.labels.into_iter().zip(self.weights).filter(|(_, w)| *w > 0.0).collect();
        if !self.ordered {
            entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        }
        entries.into_iter().unzip()
    }
}

impl Merge for Survey {
    fn merge(&mut self, other: Self) {
        self.rows += other.rows;
        self.dropped += other.dropped;
        for pair in self.profiles.iter_mut().zip(other.profiles) {
            match pair {
                (Profile::Numbers(own), Profile::Numbers(other)) => own.merge(other),
                (Profile::Levels(own), Profile::Levels(other)) => {
                    *own = Levels::union(
                        [&*own, &other]
                            .map(|l| (&l.labels[..], l.weights.clone(), l.ordered))
                            .into(),
                    );
                }
                _ => {}
            }
        }
        self.points.iter_mut().zip(other.points).for_each(|(own, other)| own.merge(other));
    }
}
