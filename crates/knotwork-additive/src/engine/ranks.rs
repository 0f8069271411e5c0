//! The two passes that find exact quantiles of the rows: count between edges, then list the values
//! in the few bins that matter.

use knotwork_model::anatomy::Rows;
use serde::{Deserialize, Serialize};

use super::sweep::{Cost, sweep};
use super::{Merge, Setting};

/// Counts a variable's rows in bins. Bin i holds the values above edge i − 1 and at most edge i.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Counts {
    pub variable: usize,
    pub edges: Vec<f64>,
}

impl Counts {
    pub fn run(&self, _: &Setting, rows: &[Rows<'_>]) -> Vec<f64> {
        sweep(rows, 1, Cost { per_row: 60, storage: self.edges.len() }, |strips| {
            let mut counts = vec![0.0; self.edges.len() + 1];
            for value in strips.iter().flat_map(|strip| strip.input(self.variable)) {
                counts[self.edges.partition_point(|edge| edge < value)] += 1.0;
            }
            counts
        })
    }
}

/// Lists a variable's values that lie in some bins, each given as (above, at most).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Values {
    pub variable: usize,
    /// In increasing order.
    pub bins: Vec<(f64, f64)>,
}

/// Distinct values in increasing order, each with its number of rows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tally(pub Vec<(f64, usize)>);

impl Values {
    pub fn run(&self, _: &Setting, rows: &[Rows<'_>]) -> Tally {
        let is_wanted = |value: &&f64| {
            let bin = self.bins.partition_point(|(_, top)| top < value);
            self.bins.get(bin).is_some_and(|(bottom, _)| bottom < value)
        };
        sweep(rows, 1, Cost { per_row: 20, storage: 1 }, |strips| {
            let values =
                strips.iter().flat_map(|strip| strip.input(self.variable)).filter(is_wanted);
            let mut tally = Tally::default();
            tally.merge(Tally(values.map(|&value| (value, 1)).collect()));
            tally
        })
    }
}

impl Merge for Tally {
    fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
        self.0.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.0.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            kept.1 += if same { next.1 } else { 0 };
            same
        });
    }
}
