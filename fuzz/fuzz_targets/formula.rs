//! Parses, expands and evaluates any text as a formula.

#![no_main]

use std::sync::LazyLock;

use knotwork_core::{Column, Table};
use knotwork_formula::{Expr, Formula};

static TABLE: LazyLock<Table<'static>> = LazyLock::new(|| {
    let columns: [(&str, Column<'static>); 5] = [
        ("y", vec![0.0, 1.0, 2.0, 3.0].into()),
        ("x", vec![-1e308, 0.5, f64::NAN, 1e308].into()),
        ("g", vec!["a", "b", "a", "é"].into()),
        ("b", vec![true, false, true, true].into()),
        ("d", Column::Dates(vec![-1e9, 0.25, f64::NAN, 19_000.0].into())),
    ];
    columns.into_iter().try_fold(Table::new(), |table, (name, c)| table.with(name, c)).unwrap()
});

fn exercise(expression: &Expr) {
    // A saved model holds its expressions as text.
    let printed = expression.to_string();
    if let Ok(again) = Expr::parse(&printed) {
        assert_eq!(again.to_string(), printed);
    }
    for part in expression.descendants().take(20) {
        match part.evaluate(&TABLE) {
            Ok(column) => assert_eq!(column.rows(), TABLE.rows()),
            Err(error) => drop(error.to_string()),
        }
        let _ = (part.numbers(), part.count(), part.texts(), part.boolean());
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let expanded = Formula::parse(text).and_then(|formula| {
        formula.response().inspect(|response| exercise(response));
        formula.expand(TABLE.names())
    });
    match expanded {
        Ok(terms) => terms.terms.iter().flatten().chain(&terms.offsets).take(20).for_each(exercise),
        Err(error) => drop(error.to_string()),
    }
});
