//! One of a term's inputs, as an axis.

use knotwork_core::{Column, Kind, Table};
use knotwork_formula::format_date;

use crate::drawing::Scale;
use crate::html::estimate;

/// Values whose greatest is fewer than this many times their least are plainer on an ordinary axis.
const LEAST_LOGARITHMIC_RATIO: f64 = 20.0;

/// An input, with the values that a lattice gives it.
pub(super) struct Input {
    pub name: String,
    /// The position of its column, in the lattice and among partial residuals.
    pub position: usize,
    values: Column<'static>,
    pub scale: Scale,
    /// The distance between the lattice's rows for one of its values and the next.
    pub stride: usize,
}

/// The number of values that a column can take, unless there is a continuum.
pub(super) fn choices(column: &Column<'_>) -> Option<usize> {
    match column {
        Column::Labels(labels) => Some(labels.levels.len()),
        Column::Booleans(_) => Some(2),
        _ => None,
    }
}

/// Whether values grow by a constant ratio, as a grid for `log(x)` does, and grow a lot.
fn is_geometric(values: &[f64]) -> bool {
    let &[first, second, .., last] = values else { return false };
    let expected = (second / first).powi(values.len() as i32 - 1);
    first > 0.0
        && last / first >= LEAST_LOGARITHMIC_RATIO
        && (last / first / expected - 1.0).abs() < 1e-3
}

impl Input {
    pub fn new(name: &str, position: usize, values: Column<'static>, stride: usize) -> Self {
        let scale = match values.kind() {
            Kind::Date => Scale::Dates,
            _ if values.numbers().is_some_and(is_geometric) => Scale::Logarithmic,
            _ => Scale::Numbers,
        };
        Self { name: name.to_owned(), position, values, scale, stride }
    }

    pub fn size(&self) -> usize {
        self.values.rows()
    }

    pub fn is_discrete(&self) -> bool {
        choices(&self.values).is_some()
    }

    /// Where its own values stand along its axis.
    pub fn places(&self) -> Vec<f64> {
        self.places_of(&self.values)
    }

    /// Where each row of some data stands along its axis. A level stands at its index.
    pub fn places_in(&self, data: &Table<'_>) -> Vec<f64> {
        self.places_of(&data.columns()[self.position])
    }

    fn places_of(&self, column: &Column<'_>) -> Vec<f64> {
        let place =
            |&value: &f64| if self.scale == Scale::Logarithmic { value.log10() } else { value };
        match column {
            Column::Labels(labels) => labels.codes.iter().copied().map(f64::from).collect(),
            _ => column.numbers().unwrap_or_default().iter().map(place).collect(),
        }
    }

    /// Which of its values a row of the lattice has.
    pub fn index_in(&self, row: usize) -> usize {
        row / self.stride % self.size()
    }

    /// Its value in a row of the lattice, in words.
    pub fn text_in(&self, row: usize) -> String {
        let index = self.index_in(row);
        match &self.values {
            Column::Labels(labels) => labels.get(index).unwrap_or_default().to_owned(),
            Column::Booleans(values) => {
                if values[index] == 0.0 { "FALSE" } else { "TRUE" }.to_owned()
            }
            Column::Dates(days) => format_date(days[index]),
            Column::Numbers(values) => estimate(values[index]),
        }
    }

    /// Which of its values is nearest to each row of some data.
    pub fn nearest_in(&self, data: &Table<'_>) -> Vec<usize> {
        let (own, rows) = (self.places(), self.places_in(data).into_iter());
        if self.is_discrete() {
            return rows.map(|index| index as usize).collect();
        }
        let nearest = |place: f64| {
            let distance = |index: &usize| (own[*index] - place).abs();
            (0..own.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
        };
        rows.map(nearest).collect()
    }
}
