//! The rows that pictures show, and how they are thinned.

use knotwork_core::{ResponseKind, Source, Table};
use knotwork_inference::FittedRows;
use knotwork_model::Model;

use crate::PlotError;
use crate::html::count;

/// Rugs, histograms and the blanks of surfaces come from at most this many rows.
const MOST_ROWS: usize = 20_000;

/// More dots than this in one panel only darken it.
pub(crate) const MOST_DOTS: usize = 2500;

pub(crate) fn draw<'m>(model: &'m Model, data: &dyn Source) -> Result<FittedRows<'m>, PlotError> {
    Ok(FittedRows::new(model, data, MOST_ROWS)?)
}

/// About `most` of some items, or all if there are no more. Multiples of the golden ratio choose
/// them, since a fixed stride could fall in step with a season.
pub(crate) fn thinned<T>(
    items: impl ExactSizeIterator<Item = T>,
    most: usize,
) -> impl Iterator<Item = T> {
    const GOLDEN: f64 = 0.618_033_988_749_894_9;
    let share = most as f64 / items.len() as f64;
    items
        .enumerate()
        .filter(move |(index, _)| (*index as f64 * GOLDEN).fract() < share)
        .map(|(_, item)| item)
}

/// At most `most` of the indices below `count`, evenly spaced, with the first and the last.
pub(crate) fn spread(count: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    let kept = count.min(most);
    (0..kept).map(move |index| index * (count - 1) / (kept - 1).max(1))
}

/// A sentence that owns up to thinning, or nothing if every row is shown.
pub(crate) fn thinning_note(rows: &FittedRows<'_>, dots: usize) -> String {
    let total = rows.total_rows();
    if total <= dots {
        String::new()
    } else {
        format!(" Dots show a sample of the {} rows.", count(total))
    }
}

/// Whether the response in a [`FittedRows::table`] is of single trials.
pub(crate) fn is_yes_or_no(model: &Model, fitted: &Table<'_>) -> bool {
    let response = fitted.column("response").ok().and_then(|column| column.numbers());
    let is_whole = |&share: &f64| (share - share.round()).abs() < 1e-9;
    model.family().response_kind() == ResponseKind::Proportion
        && response.unwrap_or_default().iter().all(is_whole)
}

/// The means of at most `most` groups of points, in order of x and about equal in size. Ties stay
/// together, or data sorted by the response would give a false pattern.
pub(crate) fn group_means(mut points: Vec<(f64, f64)>, most: usize) -> Vec<(f64, f64)> {
    const FEWEST_IN_GROUP: usize = 25;
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let groups = (points.len() / FEWEST_IN_GROUP).clamp(1, most);
    let group_of = |x: f64| points.partition_point(|point| point.0 < x) * groups / points.len();
    let mean = |group: &[(f64, f64)]| {
        let (x, y) = group.iter().fold((0.0, 0.0), |sum, point| (sum.0 + point.0, sum.1 + point.1));
        (x / group.len() as f64, y / group.len() as f64)
    };
    points.chunk_by(|a, b| group_of(a.0) == group_of(b.0)).map(mean).collect()
}

/// The finite values, in order.
pub(crate) fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().filter(|value| value.is_finite()).collect();
    values.sort_by(f64::total_cmp);
    values
}

/// The value a share of the way through some sorted ones, or NaN if there are none.
pub(crate) fn quantile(sorted: &[f64], share: f64) -> f64 {
    let index = sorted.len().saturating_sub(1) as f64 * share;
    sorted.get(index as usize).copied().unwrap_or(f64::NAN)
}

/// The last columns of a result, which are numbers. They go by position, since an input may have
/// taken one of their names.
pub(crate) fn last_columns<'t, const N: usize>(table: &'t Table<'_>) -> [&'t [f64]; N] {
    let columns = &table.columns()[table.columns().len() - N..];
    std::array::from_fn(|index| columns[index].numbers().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_are_never_split_between_groups() {
        let sorted_by_y = (0..400).map(|row| (f64::from(row % 2), f64::from(row / 200)));
        assert_eq!(group_means(sorted_by_y.collect(), 20), [(0.0, 0.5), (1.0, 0.5)]);
    }
}
