use std::borrow::Cow;

use knotwork_core::{Column, Source, Table};
use knotwork_formula::{Expr, format_date, format_number};

fn table() -> Table<'static> {
    let days = Column::Dates(vec![15_645.0, 15_644.0 + 7.0 / 24.0, -1.0, f64::NAN].into());
    let table = Table::new().with("x", vec![10.0, -3.0, 2.0, f64::NAN]).unwrap();
    table.with("g", vec!["b", "a", "c", "b"]).unwrap().with("date", days).unwrap()
}

/// The rows' values, and for a factor its levels.
fn evaluate(text: &str) -> String {
    let (expr, table) = (Expr::parse(text).unwrap(), table());
    let column = expr.evaluate(&table).unwrap();
    assert_eq!(expr.kind(&table.fields()), Ok(column.kind()));
    let join = |x: &[f64], show: fn(f64) -> String| {
        x.iter().map(|&x| show(x)).collect::<Vec<_>>().join(" ")
    };
    match column {
        Column::Labels(labels) => {
            let rows: Vec<_> = (0..4).map(|row| labels.get(row).unwrap_or("NA")).collect();
            format!("{} | {}", rows.join(" "), labels.levels.join(" "))
        }
        Column::Dates(days) => join(&days, format_date),
        other => join(other.numbers().unwrap(), format_number),
    }
}

#[test]
fn numbers_and_booleans_follow_r() {
    for (text, expected) in [
        ("-2^2 + 2^-1 * 2^3^0", "-3 -3 -3 -3"),
        ("x %% 4", "2 1 2 NA"),
        ("x %/% 4", "2 -1 0 NA"),
        ("!x > 2", "0 1 1 NA"),
        ("x > 0 & g == 'a'", "0 0 0 0"),
        ("x < 0 | g != 'a'", "1 1 1 1"),
        ("x %in% 1:5", "0 0 1 0"),
        ("g %in% c('a', 'c', 'z')", "0 1 1 0"),
        ("factor(x) == 2", "0 0 1 NA"),
        ("max(0, 5 - x^2)", "0 0 1 NA"),
        ("pmin(x, 3, na.rm = T)", "3 -3 2 3"),
        ("ifelse(x > 0, log(x, 10) >= 1, 7)", "1 7 0 NA"),
        ("is.na(x)", "0 0 0 1"),
    ] {
        assert_eq!(evaluate(text), expected, "{text}");
    }
}

#[test]
fn factors_follow_r() {
    for (text, expected) in [
        ("factor(x)", "10 -3 2 NA | -3 2 10"),
        ("factor(g, c('c', 'b'), labels = c('C', 'B'))", "B NA C B | C B"),
        ("relevel(g, ref = 'c')", "b a c b | c a b"),
        ("ifelse(x > 2, 'big', g)", "big a c NA | a b big c"),
        ("cut(x, c(-3, 2, 10))", "(2,10] NA (-3,2] NA | (-3,2] (2,10]"),
        (
            "cut(x, c(0, 10, 2000), include.lowest = T, right = F)",
            "[10,2e+03] NA [0,10) NA | [0,10) [10,2e+03]",
        ),
        (
            "cut(NA, c(-Inf, 0.12345, 1000, 1001.5, Inf))",
            "NA NA NA NA | (-Inf,0.1235] (0.1235,1000] (1000,1002] (1002, Inf]",
        ),
    ] {
        assert_eq!(evaluate(text), expected, "{text}");
    }
    assert_ne!(format_number(0.1 + 0.2), format_number(0.3));
}

#[test]
fn dates_have_parts_and_compare_with_text() {
    for (text, expected) in [
        ("date + 1", "2012-11-02 2012-11-01 07:00:00 1970-01-01 NA"),
        ("date < '2012-11-01'", "0 1 1 NA"),
        ("date == '2012-10-31 07:00'", "0 1 0 NA"),
        ("as.Date(date) - as.Date('2012-10-30')", "2 1 -15644 NA"),
        ("year(date) * 100 + month(date)", "201211 201210 196912 NA"),
        ("yday(date)", "306 305 365 NA"),
        ("wday(date)", "5 4 4 NA"),
        ("hour(date)", "0 7 0 NA"),
    ] {
        assert_eq!(evaluate(text), expected, "{text}");
    }
}

#[test]
fn a_plain_column_is_borrowed() {
    let table = table();
    let column = Expr::parse("I(X)").unwrap().evaluate(&table).unwrap();
    assert!(matches!(column, Column::Numbers(Cow::Borrowed(_))));
    assert_eq!(Expr::parse("b + sin(pi * a, b)").unwrap().columns(), ["b", "a"]);
}

#[test]
fn faults_are_found_without_data() {
    for (text, advice) in [
        ("x - mean(x)", "other rows"),
        ("x / max(x)", "other rows"),
        ("cut(x, 4)", "list the breaks"),
        ("sqr(x)", "`sqrt`"),
        ("dat", "`date`"),
        ("log(g)", "`g` is text"),
        ("year(x)", "needs dates"),
        ("x + c(1, 2)", "2 values"),
        ("date < '11/01/2012'", "not a date"),
        ("x %in% seq(0, 1e12)", "limit"),
        ("x %in% rep(1:1000, 1e18)", "limit"),
    ] {
        let error = Expr::parse(text).unwrap().kind(&table().fields()).unwrap_err();
        assert!(error.message().contains(advice), "{text}: {error}");
    }
}

#[test]
fn constants_follow_r() {
    for (text, expected) in [
        ("c(-1:1 * 2, 3:2)", &[-2.0, 0.0, 2.0, 3.0, 2.0][..]),
        ("seq(0, 0.3, by = 0.1)", &[0.0, 0.1, 0.2, 0.3]),
        ("seq(1, 2, length = 3)", &[1.0, 1.5, 2.0]),
        ("rep(1:2, each = 2)", &[1.0, 1.0, 2.0, 2.0]),
        ("c('1970-01-03', '1970-01-01T12:00')", &[2.0, 0.5]),
        ("round(c(0.15, 0.25, 0.35), 1)", &[0.1, 0.2, 0.3]),
        ("1 %/% 0.1", &[9.0]),
    ] {
        assert_eq!(Expr::parse(text).unwrap().numbers().unwrap(), expected, "{text}");
    }
    for text in ["2.5", "-1", "NA", "1:2", "k", "'3'"] {
        assert!(Expr::parse(text).unwrap().count().is_err(), "{text}");
    }
}
