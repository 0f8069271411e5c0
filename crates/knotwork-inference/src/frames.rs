//! Building the tables that results come in.

use std::ops::Range;

use knotwork_core::{Column, Reading, Table, Wanted, find_name};
use rayon::prelude::*;

use crate::error::Result;

/// Adds a column. A name that is taken gets underscores after it.
pub(crate) fn append(
    table: Table<'static>,
    name: &str,
    column: impl Into<Column<'static>>,
) -> Result<Table<'static>> {
    let mut name = name.to_owned();
    while table.names().contains(&name) {
        name.push('_');
    }
    Ok(table.with(name, column)?)
}

/// A table with a label and some numbers for each item. `None` is a missing value.
pub(crate) fn tabulate<const N: usize>(
    (label, names): (&str, [&str; N]),
    rows: impl IntoIterator<Item = (String, [Option<f64>; N])>,
) -> Result<Table<'static>> {
    let (labels, numbers): (Vec<String>, Vec<_>) = rows.into_iter().unzip();
    names.iter().enumerate().try_fold(Table::new().with(label, labels)?, |table, (index, name)| {
        let values = numbers.iter().map(|row| row[index].unwrap_or(f64::NAN));
        append(table, name, values.collect::<Vec<_>>())
    })
}

/// Adds the columns of `more` that are not there yet.
pub(crate) fn merged(
    mut wanted: Vec<Wanted>,
    more: impl IntoIterator<Item = Wanted>,
) -> Vec<Wanted> {
    for column in more {
        if wanted.iter().all(|other| !other.name.eq_ignore_ascii_case(&column.name)) {
            wanted.push(column);
        }
    }
    wanted
}

/// The columns, if all of them are among `names`, and otherwise none.
pub(crate) fn if_present(wanted: Vec<Wanted>, names: &[String]) -> Vec<Wanted> {
    let present = wanted.iter().all(|column| find_name(&column.name, names).is_ok());
    if present { wanted } else { Vec::new() }
}

/// Gives a value for each row, from runs of rows that threads share.
pub(crate) fn in_runs<T: Send>(rows: usize, run: impl Fn(Range<usize>) -> Vec<T> + Sync) -> Vec<T> {
    const RUN: usize = 2048;
    if rows <= RUN {
        return run(0..rows);
    }
    let starts = (0..rows.div_ceil(RUN)).into_par_iter().map(|index| index * RUN);
    starts.flat_map_iter(|start| run(start..rows.min(start + RUN))).collect()
}

pub(crate) fn from_columns<'n>(
    columns: impl IntoIterator<Item = (&'n str, Vec<f64>)>,
) -> Result<Table<'static>> {
    columns.into_iter().try_fold(Table::new(), |table, (name, column)| append(table, name, column))
}

/// Adds a column of any kind, if one is named and it is not there yet.
pub(crate) fn with_column(wanted: Vec<Wanted>, name: Option<&str>) -> Vec<Wanted> {
    merged(
        wanted,
        name.map(|name| Wanted { name: name.to_owned(), reading: Reading::DetectOrLabels }),
    )
}
