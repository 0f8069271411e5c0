//! SQL, run by SQLite.

use knotwork_additive::Gam;
use knotwork_core::{Column, Table};
use knotwork_formula::format_date;
use knotwork_model::Model;
use knotwork_model::export::Target;
use rusqlite::functions::FunctionFlags;
use rusqlite::types::Value;
use rusqlite::{Connection, params_from_iter};

use crate::cases::{CASES, Case, ROWS};
use crate::data::training;

/// The bundled SQLite is built without its mathematical functions.
fn connect() -> Connection {
    type Function = fn(&[f64]) -> f64;
    let functions: [(&str, i32, Function); 17] = [
        ("exp", 1, |x| x[0].exp()),
        ("ln", 1, |x| x[0].ln()),
        ("log2", 1, |x| x[0].log2()),
        ("log10", 1, |x| x[0].log10()),
        ("sqrt", 1, |x| x[0].sqrt()),
        ("floor", 1, |x| x[0].floor()),
        ("sin", 1, |x| x[0].sin()),
        ("cos", 1, |x| x[0].cos()),
        ("tan", 1, |x| x[0].tan()),
        ("asin", 1, |x| x[0].asin()),
        ("acos", 1, |x| x[0].acos()),
        ("atan", 1, |x| x[0].atan()),
        ("sinh", 1, |x| x[0].sinh()),
        ("cosh", 1, |x| x[0].cosh()),
        ("tanh", 1, |x| x[0].tanh()),
        ("power", 2, |x| x[0].powf(x[1])),
        ("mod", 2, |x| x[0] % x[1]),
    ];
    let database = Connection::open_in_memory().unwrap();
    for (name, count, function) in functions {
        let created =
            database.create_scalar_function(name, count, FunctionFlags::default(), move |call| {
                let arguments: Option<Vec<f64>> =
                    (0..call.len()).map(|at| call.get(at).ok()).collect();
                Ok(arguments.map(|arguments| function(&arguments)))
            });
        created.unwrap();
    }
    database
}

/// Whole numbers are stored as integers, and dates as ISO text.
fn stored(table: &Table<'_>) -> Connection {
    let database = connect();
    let names: Vec<_> =
        table.names().iter().map(|n| format!("\"{}\"", n.replace('"', "\"\""))).collect();
    database.execute(&format!("CREATE TABLE t ({})", names.join(", ")), []).unwrap();
    for row in 0..table.rows() {
        let value = |column: &Column<'_>| match (column, column.numbers().map(|x| x[row])) {
            _ if column.is_missing(row) => Value::Null,
            (Column::Labels(labels), _) => labels.get(row).map(str::to_owned).into(),
            (Column::Dates(days), _) => format_date(days[row]).into(),
            (_, Some(x)) if x.fract() == 0.0 => Value::Integer(x as i64),
            (_, x) => x.into(),
        };
        let insert = format!("INSERT INTO t VALUES ({})", vec!["?"; names.len()].join(", "));
        database.execute(&insert, params_from_iter(table.columns().iter().map(value))).unwrap();
    }
    database
}

fn run(database: &Connection, model: &Model) -> Vec<f64> {
    let query = format!("SELECT {} FROM t", model.export(Target::Sql).unwrap());
    let mut statement = database.prepare(&query).unwrap();
    let width = statement.column_count();
    let read = |row: &rusqlite::Row<'_>| (0..width).map(|at| row.get(at)).collect();
    let rows =
        statement.query_map([], read).unwrap().flat_map(Result::<Vec<Option<f64>>, _>::unwrap);
    rows.map(|value| value.unwrap_or(f64::NAN)).collect()
}

#[test]
fn sql_predicts_the_same() {
    let database = stored(&ROWS);
    for case in CASES.iter() {
        case.check(&mut run(&database, &case.model).into_iter(), 1e-10);
    }
}

#[test]
fn thousands_of_levels_and_knots_stay_within_the_depth_limit() {
    let gam = Gam::formula("y ~ s(id, bs='re') + s(x) + fourier(z, 20, 6)").unwrap();
    let case = Case::new(gam.fit(&training(3600)).unwrap());
    case.check(&mut run(&stored(&ROWS), &case.model).into_iter(), 1e-10);
}

#[test]
fn text_is_read_as_a_number_only_if_it_is_one() {
    let model = Gam::formula("y ~ ns(x, 3) + flag + day").unwrap().fit(&training(100)).unwrap();
    let database = connect();
    let script = "CREATE TABLE t (x, flag, day); INSERT INTO t VALUES
        (0.25, 1, '1990-01-01'), ('0.25', 'TRUE', '1990-01-01T00:00:00'),
        ('', 1, '1990-01-01'), ('NA', 1, '1990-01-01'), (0.25, NULL, '1990-01-01'),
        (0.25, 'maybe', '1990-01-01'), (0.25, 1, 7305), (0.25, 1, '1990-13-01')";
    database.execute_batch(script).unwrap();
    let results = run(&database, &model);
    assert_eq!(results[0], results[1]);
    assert!(results[2..].iter().all(|result| result.is_nan()), "{results:?}");
}

#[test]
fn the_normal_distribution_keeps_its_digits_in_the_tail() {
    let probit = knotwork_family::by_name("binomial", Some("probit")).unwrap();
    let gam = Gam::formula("yes ~ offset(z)").unwrap().shared_family(probit);
    let model = gam.fit(&training(100)).unwrap();
    let z: Vec<f64> = (-300..100).map(|step| f64::from(step) / 10.0).collect();
    let table = Table::new().with("z", z).unwrap();
    for (got, want) in run(&stored(&table), &model).iter().zip(model.predict(&table).unwrap()) {
        assert!((got / want - 1.0).abs() < 1e-12, "{got} for {want}");
    }
}
