//! Rows to fit, and awkward rows to predict.

use knotwork_core::{Column, Labels, Table};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

/// Levels that are code, or that only some comparisons tell apart.
pub fn awkward_levels() -> Vec<String> {
    let short =
        ["it's", "<b>", "=1+1", "*/", "two\nlines", "a\"b", "--", "a", "A", "a*", "é\\", "A2"];
    short.into_iter().map(String::from).chain(["long ".repeat(60) + "end"]).collect()
}

/// Names that are keywords, are not identifiers, or become the same identifier.
pub const AWKWARD_NAMES: [&str; 7] =
    ["type", "select", "2 \"a\" */ --", "größe", "is_valid", "Is.Valid", "piecewise"];

fn text(labels: impl Iterator<Item = Option<String>>) -> Column<'static> {
    Column::Labels(Labels::encode(labels))
}

pub fn training(rows: usize) -> Table<'static> {
    let mut random = StdRng::seed_from_u64(6);
    let mut draw = |low: f64, high: f64| -> Vec<f64> {
        (0..rows).map(|_| random.random_range(low..high)).collect()
    };
    let whole = |values: Vec<f64>| -> Vec<f64> { values.into_iter().map(f64::floor).collect() };
    let pick = |levels: &[String], draws: Vec<f64>| {
        text(draws.into_iter().map(|u| Some(levels[(u * levels.len() as f64) as usize].clone())))
    };
    let (x, z) = (draw(0.0, 1.0), draw(-2.0, 3.0));
    let signal = |row: usize| (5.0 * x[row]).sin() + x[row] * z[row].cos();
    let y: Vec<f64> = draw(4.0, 6.0).iter().enumerate().map(|(row, e)| signal(row) + e).collect();
    let classes = y.iter().zip(draw(0.0, 4.0)).map(|(y, e)| ((y + e) / 1.5) as usize % 3);
    let classes = text(classes.map(|class| Some(["it's", "\"b\"", "c\nd"][class].to_owned())));
    let yes: Vec<bool> = y.iter().zip(draw(2.0, 9.0)).map(|(y, e)| *y > e).collect();
    let far: Vec<f64> = x.iter().map(|x| 1e6 + (x * 1024.0).round() / 16.0).collect();

    let mut columns: Vec<(&str, Column<'static>)> = vec![
        ("count", whole(y.clone()).into()),
        ("y", y.into()),
        ("yes", yes.into()),
        ("class", classes),
        ("x", x.into()),
        ("z", z.into()),
        ("far", far.into()),
        ("n", whole(draw(-7.0, 8.0)).into()),
        ("e", draw(0.5, 2.0).into()),
        ("flag", Column::Booleans(whole(draw(0.0, 2.0)).into())),
        ("day", Column::Dates(whole(draw(-4e6, 2e7)).iter().map(|m| m / 1440.0).collect())),
        ("g", pick(&["a", "b", "c"].map(String::from), draw(0.0, 1.0))),
        ("label", pick(&awkward_levels(), draw(0.0, 1.0))),
        ("id", text((0..rows).map(|row| Some(format!("id{}", row / 3))))),
    ];
    columns.extend(AWKWARD_NAMES.map(|name| (name, draw(-1.0, 1.0).into())));
    columns.into_iter().fold(Table::new(), |table, (name, own)| table.with(name, own).unwrap())
}

/// Training rows, then rows on knots, beyond the range, with new levels and with gaps.
pub fn new_rows() -> Table<'static> {
    const ORDINARY: usize = 30;
    const GAP: f64 = f64::NAN;
    let special = |name: &str| -> &[f64] {
        match name {
            "x" => &[0.0, 0.25, 0.5, 1.0, -0.3, 1.4, -2.6, GAP, 0.125, 0.75],
            "z" => &[0.0, -1.0, 1.0, 0.5, 2.5, -3.0, 4.5, 1.5, GAP, -0.5],
            "far" => &[1e6 - 3.0, 1e6 + 70.0],
            "n" => &[-7.0, 0.0, 7.0, 2.0, -1.0, 3.0, 5.0, 6.0, -3.0, GAP, 11.0],
            "e" => &[1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, -1.0, 0.0, GAP],
            // The last days of 1999 and 2000, a leap day, and the turn of 1970.
            "day" => &[10_956.0, 11_322.75, 11_016.0, 11_017.0, -1.0 / 24.0, 0.0, GAP, 47_541.0],
            _ => &[],
        }
    };
    let base = training(ORDINARY + 20);
    let change = |name: &str, column: &Column<'_>| match column {
        Column::Labels(labels) => text((0..base.rows()).map(|row| match base.rows() - row {
            1 => None,
            2 => Some("B".to_owned()),
            3 => Some("new".to_owned()),
            _ => labels.get(row).map(str::to_owned),
        })),
        Column::Booleans(_) => column.to_static(),
        _ => {
            let mut values = column.numbers().unwrap().to_vec();
            values[ORDINARY..][..special(name).len()].copy_from_slice(special(name));
            if name == "day" { Column::Dates(values.into()) } else { values.into() }
        }
    };
    let columns = base.names().iter().zip(base.columns());
    columns.fold(Table::new(), |table, (name, own)| table.with(name, change(name, own)).unwrap())
}
