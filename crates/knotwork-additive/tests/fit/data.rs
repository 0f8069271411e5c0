//! Tables to fit.

use std::f64::consts::TAU;

use knotwork_core::{Column, Table};

pub fn table<N: Into<String>>(
    columns: impl IntoIterator<Item = (N, Column<'static>)>,
) -> Table<'static> {
    columns.into_iter().fold(Table::new(), |table, (name, own)| table.with(name, own).unwrap())
}

/// The generator of Park and Miller, which R follows exactly in doubles.
struct Draws {
    state: u64,
    rows: usize,
}

impl Draws {
    fn uniform(&mut self) -> Vec<f64> {
        const MODULUS: u64 = 2_147_483_647;
        let next = |_| {
            self.state = self.state * 48_271 % MODULUS;
            self.state as f64 / MODULUS as f64
        };
        (0..self.rows).map(next).collect()
    }

    fn normal(&mut self) -> Vec<f64> {
        let pairs = self.uniform().into_iter().zip(self.uniform());
        pairs.map(|(u, v)| (-2.0 * u.ln()).sqrt() * (TAU * v).cos()).collect()
    }

    fn level(&mut self, levels: f64) -> Vec<f64> {
        self.uniform().iter().map(|u| (levels * u).floor()).collect()
    }
}

/// Inputs `x`, `z` and `w`, factors `g`, `id` and `site`, and a response for every family. They are
/// the rows of `simulated` in mgcv.R.
pub fn simulated(rows: usize) -> Table<'static> {
    let mut draws = Draws { state: 20_240_229, rows };
    let each = |value: &dyn Fn(usize) -> f64| -> Vec<f64> { (0..rows).map(value).collect() };
    let named = |codes: &[f64], name: &dyn Fn(u8) -> String| {
        Column::from(codes.iter().map(|&code| name(code as u8)).collect::<Vec<_>>())
    };
    let logistic = |eta: f64| 1.0 / (1.0 + (-eta).exp());

    let [x, z, w] = [(); 3].map(|()| draws.uniform());
    let [g, id, site] = [3.0, 12.0, 5.0].map(|levels| draws.level(levels));
    let f = each(&|i| {
        let groups = 0.4 * (7.0 * id[i]).sin() + 0.3 * (5.0 * site[i]).cos();
        (TAU * x[i]).sin() + x[i] * (4.0 * z[i]).cos() + 0.3 * g[i] * x[i] + groups
    });
    let noise = draws.normal();
    let [coin, wait, a, b, c] = [(); 5].map(|()| draws.uniform());
    let (jitter, tail, divisor) = (draws.normal(), draws.normal(), draws.uniform());
    let yes = each(&|i| f64::from(coin[i] < logistic(f[i])));
    let size = each(&|i| -(f[i] / 2.0).exp() * (a[i] * b[i] * c[i]).ln() / 3.0);
    table([
        ("y", each(&|i| f[i] + 0.3 * noise[i]).into()),
        ("count", each(&|i| (-(1.0 + f[i] / 2.0).exp() * wait[i].ln()).floor()).into()),
        ("claim", each(&|i| yes[i] * size[i]).into()),
        ("share", each(&|i| logistic(f[i] + 0.5 * jitter[i])).into()),
        ("heavy", each(&|i| f[i] + 0.2 * tail[i] / divisor[i].powf(0.3)).into()),
        ("class", named(&each(&|i| yes[i] + f64::from(size[i] > 1.0)), &|k| format!("c{k}"))),
        ("noise", noise.into()),
        ("yes", yes.into()),
        ("size", size.into()),
        ("w", each(&|i| 0.5 + w[i]).into()),
        ("x", x.into()),
        ("z", z.into()),
        ("g", named(&g, &|k| char::from(b'a' + k).to_string())),
        ("id", named(&id, &|k| format!("i{k:02}"))),
        ("site", named(&site, &|k| format!("s{k}"))),
    ])
}

/// A file of the project's data folder. A cell that is not a number is missing.
pub fn file(name: &str) -> Table<'static> {
    let path = format!("{}/../../data/{name}.csv", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).unwrap();
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    let column = |at: usize| -> Vec<f64> {
        rows[1..].iter().map(|row| row[at].parse().unwrap_or(f64::NAN)).collect()
    };
    table(rows[0].iter().enumerate().map(|(at, &name)| (name, column(at).into())))
}

pub fn numbers<'t>(table: &'t Table<'_>, name: &str) -> &'t [f64] {
    table.column(name).unwrap().numbers().unwrap()
}

/// The table with a column added or replaced.
pub fn with(rows: &Table<'_>, name: &str, column: impl Into<Column<'static>>) -> Table<'static> {
    let others = rows.names().iter().zip(rows.columns()).filter(|(own, _)| *own != name);
    let others = others.map(|(name, column)| (name.as_str(), column.to_static()));
    table(others.chain([(name, column.into())]))
}

/// The table with a column set to an expression of the formula language.
pub fn derived(rows: &Table<'_>, name: &str, expression: &str) -> Table<'static> {
    let expression = knotwork_formula::Expr::parse(expression).unwrap();
    with(rows, name, expression.evaluate(rows).unwrap().to_static())
}

/// Rows at values of `x`, with `z` and `w` fixed and `g` at a level.
pub fn along(x: &[f64], level: &str) -> Table<'static> {
    let fixed = |value: f64| Column::from(vec![value; x.len()]);
    let g = vec![level; x.len()].into();
    table([("x", x.to_vec().into()), ("z", fixed(0.5)), ("w", fixed(1.0)), ("g", g)])
}
