//! Inference against R 4 and mgcv 1.9 on generated data, against differences and against refits.

mod checks;
mod effects;
mod predictions;
mod scores;
mod summaries;

use std::f64::consts::TAU;

use knotwork_additive::Gam;
use knotwork_core::{Column, DataError, Field, Source, Table};
use knotwork_model::Model;

/// Lehmer's generator, which takes one line in R: `s <- (s * 16807) %% 2147483647`.
struct Lehmer(u64);

impl Lehmer {
    fn column(&mut self, rows: usize) -> Vec<f64> {
        let mut next = |_| {
            self.0 = self.0 * 16807 % 2_147_483_647;
            self.0 as f64 / 2_147_483_647.0
        };
        (0..rows).map(&mut next).collect()
    }
}

/// Responses of several kinds that depend on `x`, `z`, `g` and `id`, and not on `w`.
fn sample(rows: usize) -> Table<'static> {
    let mut random = Lehmer(1);
    let [x, other, w, group, member, radius, angle, chance] = [(); 8].map(|()| random.column(rows));
    let each = |value: &dyn Fn(usize) -> f64| (0..rows).map(value).collect::<Vec<_>>();
    let z = each(&|i| x[i].midpoint(other[i]));
    let (group, member) =
        (each(&|i| (3.0 * group[i]).floor()), each(&|i| (12.0 * member[i]).floor()));
    let noise = each(&|i| (-2.0 * radius[i].ln()).sqrt() * (TAU * angle[i]).cos());
    let eta = each(&|i| {
        let effects = 0.3 * f64::from(group[i] == 1.0) + 0.15 * member[i].powi(2).sin();
        (5.0 * x[i]).sin() + 0.6 * z[i] * z[i] + effects
    });
    let columns: [(&str, Column<'static>); 11] = [
        ("y", each(&|i| eta[i] + 0.5 * noise[i]).into()),
        ("yes", each(&|i| f64::from(chance[i] < 1.0 / (1.0 + (1.0 - 2.0 * eta[i]).exp()))).into()),
        ("count", each(&|i| (eta[i] + 0.4 * noise[i] + 1.0).exp().floor()).into()),
        ("size", each(&|i| (eta[i] + 0.4 * noise[i]).exp()).into()),
        ("day", Column::Dates(each(&|i| 15_000.0 + (1000.0 * x[i]).floor()).into())),
        ("g", group.iter().map(|&g| ["a", "b", "c"][g as usize]).collect::<Vec<_>>().into()),
        ("id", member.iter().map(|id| format!("i{id}")).collect::<Vec<_>>().into()),
        ("chance", chance.into()),
        ("x", x.into()),
        ("z", z.into()),
        ("w", w.into()),
    ];
    columns
        .into_iter()
        .fold(Table::new(), |table, (name, column)| table.with(name, column).unwrap())
}

fn gam(formula: &str, family: &str) -> Gam {
    Gam::formula(formula).unwrap().shared_family(knotwork_family::by_name(family, None).unwrap())
}

fn fit(formula: &str, family: &str) -> Model {
    gam(formula, family).fit(&sample(300)).unwrap()
}

fn numbers<'t>(table: &'t Table<'_>, name: &str) -> &'t [f64] {
    table.column(name).unwrap().numbers().unwrap()
}

/// Each value is within `tolerance` of the wanted one, as a share of it.
#[track_caller]
fn assert_ratios<T: Into<Option<f64>>>(
    got: impl IntoIterator<Item = T>,
    want: &[f64],
    tolerance: f64,
) {
    let got: Vec<f64> = got.into_iter().map(|value| value.into().unwrap_or(f64::NAN)).collect();
    let close = got.iter().zip(want).all(|(got, want)| (got / want - 1.0).abs() <= tolerance);
    assert!(close && got.len() == want.len(), "{got:?} against {want:?}");
}

#[track_caller]
fn assert_close(got: &[f64], want: &[f64], tolerance: f64) {
    assert_eq!(got.len(), want.len());
    for (row, (got, want)) in got.iter().zip(want).enumerate() {
        assert!(
            (got - want).abs() <= tolerance * (1.0 + want.abs()),
            "row {row}: {got} against {want}"
        );
    }
}

/// A table in parts of 70 rows.
struct InParts(Table<'static>);

impl Source for InParts {
    fn fields(&self) -> Vec<Field> {
        self.0.fields()
    }

    fn parts(&self) -> usize {
        self.0.rows().div_ceil(70)
    }

    fn part(&self, index: usize) -> Result<Table<'_>, DataError> {
        Ok(self.0.slice(70 * index..self.0.rows().min(70 * (index + 1))))
    }

    fn fits_in_memory(&self) -> bool {
        false
    }
}
