//! Placing knots: among the distinct values, or at exact quantiles of the rows.

use super::Data;
use crate::engine::{Counts, Values};
use crate::error::Result;

/// The search for a quantile first narrows it to one of about this many bins.
const BINS: usize = 1024;

impl Data<'_> {
    /// A variable's distinct values in increasing order, with those that differ only by rounding
    /// taken as one.
    pub fn distinct_values(&self, variable: usize) -> Vec<f64> {
        let numbers = self.numbers(variable);
        without_near_ties(numbers.distinct.values(numbers.range()))
    }

    /// `count` evenly spaced quantiles, ends left out, of the rows that lie in a closed range. They
    /// interpolate as R's default does.
    pub fn row_quantiles(
        &self,
        variable: usize,
        (low, high): (f64, f64),
        count: usize,
    ) -> Result<Vec<f64>> {
        if count == 0 {
            return Ok(Vec::new());
        }
        let distinct = self.distinct_values(variable);
        let inside = distinct.iter().copied().filter(|&value| low <= value && value < high);
        let mut edges = vec![low.next_down()];
        edges.extend(inside.step_by(distinct.len().div_ceil(BINS)).chain([high]));
        let counts = self.ask(Counts { variable, edges: edges.clone() })?;
        // The number of rows in the range that lie at or below each edge.
        let mut below = vec![0; edges.len()];
        (1..edges.len()).for_each(|bin| below[bin] = below[bin - 1] + counts[bin] as usize);
        let Some(last) = below[edges.len() - 1].checked_sub(1) else { return Ok(Vec::new()) };

        let places = (1..=count).map(|j| last as f64 * (j as f64 / (count + 1) as f64));
        let ranks = |place: f64| [place as usize, (place as usize + 1).min(last)];
        let bin_of = |rank: usize| below.partition_point(|&rows| rows <= rank);
        let mut bins: Vec<usize> = places.clone().flat_map(ranks).map(bin_of).collect();
        bins.sort_unstable();
        bins.dedup();
        let tally = self
            .ask(Values {
                variable,
                bins: bins.iter().map(|&b| (edges[b - 1], edges[b])).collect(),
            })?
            .0;
        let value_at = |rank: usize| {
            let bin = bin_of(rank);
            let mut passed = below[bin - 1];
            let mut own =
                tally[tally.partition_point(|(value, _)| *value <= edges[bin - 1])..].iter();
            let found = own.find(|(_, rows)| {
                passed += rows;
                passed > rank
            });
            found.map_or(edges[bin], |(value, _)| *value)
        };
        let quantile = |place: f64| {
            let [under, over] = ranks(place).map(value_at);
            under + place.fract() * (over - under)
        };
        Ok(places.map(quantile).collect())
    }
}

/// Two values tie if single precision could have parted them, and their gap is tiny beside the
/// usual one. Timestamps a second apart meet the first test but not the second.
fn without_near_ties(mut values: Vec<f64>) -> Vec<f64> {
    let count = values.len();
    let (low, high) = (values[count / 4], values[(3 * count / 4).min(count - 1)]);
    let (usual_gap, usual_size) = ((high - low) / (count as f64 / 2.0), low.abs().max(high.abs()));
    let last = values[count - 1];
    values.dedup_by(|next, kept| {
        let (gap, size) = (*next - *kept, next.abs().max(usual_size));
        gap <= 4.0 * f64::EPSILON * next.abs() || (gap <= 2.5e-7 * size && gap <= 1e-4 * usual_gap)
    });
    // The last run of ties keeps its greatest value, so that the range is covered.
    if let [_, .., end] = &mut values[..] {
        *end = last;
    }
    values
}

#[cfg(test)]
mod tests {
    use super::without_near_ties;

    #[test]
    fn rounding_ties_and_real_neighbours_do_not() {
        let tenths = vec![0.0, 1e-17, 0.1, 0.2, 0.3, 0.1 + 0.2, f64::from(0.3f32), 0.4];
        assert_eq!(without_near_ties(tenths), [0.0, 0.1, 0.2, 0.3, 0.4]);
        let seconds: Vec<f64> = (0..100).map(|i| 1.7e9 + f64::from(i)).collect();
        assert_eq!(without_near_ties(seconds.clone()), seconds);
    }
}
