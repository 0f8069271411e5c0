//! The same model by different engines and solvers.

use std::ops::Range;

use knotwork_additive::GamError;
use knotwork_additive::engine::{Engine, Job, Reply};
use knotwork_core::{Column, DataError, Field, Labels, Source, Table};
use knotwork_model::Model;

use crate::data::{derived, numbers, simulated, table};
use crate::fitting::*;

/// Uneven parts, one of them empty, each of which knows only its own levels.
struct Parts {
    tables: Vec<Table<'static>>,
    streamed: bool,
}

impl Parts {
    fn new(rows: &Table<'_>, streamed: bool) -> Self {
        let part = |run: Range<usize>| {
            let own = |column: &Column<'_>| match column {
                Column::Labels(all) => {
                    Column::Labels(Labels::encode(run.clone().map(|i| all.get(i))))
                }
                _ => column.slice(run.clone()).to_static(),
            };
            table(rows.names().iter().zip(rows.columns().iter().map(own)))
        };
        Self { tables: [0..1, 1..1, 1..40, 40..rows.rows()].map(part).into(), streamed }
    }
}

impl Source for Parts {
    fn fields(&self) -> Vec<Field> {
        self.tables[0].fields()
    }

    fn parts(&self) -> usize {
        self.tables.len()
    }

    fn part(&self, index: usize) -> Result<Table<'_>, DataError> {
        self.tables[index].part(0)
    }

    fn fits_in_memory(&self) -> bool {
        !self.streamed
    }
}

/// Workers that get their jobs and give their replies as bytes.
struct Workers(Parts);

impl Engine for Workers {
    fn fields(&self) -> Vec<Field> {
        self.0.fields()
    }

    fn run(&self, job: &Job) -> Result<Reply, GamError> {
        let job: Job = rmp_serde::from_slice(&rmp_serde::to_vec_named(job).unwrap()).unwrap();
        let reply = |rows: &Table<'_>| -> Result<Reply, GamError> {
            Ok(rmp_serde::from_slice(&rmp_serde::to_vec_named(&job.run(rows)?).unwrap()).unwrap())
        };
        let tables = &self.0.tables;
        tables[1..].iter().try_fold(reply(&tables[0])?, |total, rows| total.merge(reply(rows)?))
    }
}

#[test]
fn parts_streams_and_workers_give_the_fit_of_one_table() {
    let rows = simulated(130);
    for (formula, family) in MODELS {
        let gam = gam(formula, family).weights("w");
        let whole = fitted(&gam, &rows);
        for streamed in [false, true] {
            assert_same_fit(&gam.fit(&Parts::new(&rows, streamed)).unwrap(), &whole, &rows);
        }
        assert_same_fit(&gam.fit_with(&Workers(Parts::new(&rows, false))).unwrap(), &whole, &rows);
    }
}

fn is_sparse(model: &Model) -> bool {
    model.record().design.blocks.iter().any(|block| block.sparse)
}

#[test]
fn sparse_random_effects_equal_dense_ones() {
    let rows = derived(&simulated(330), "unit", "factor(floor(105 * (w - 0.5)))");
    let rows = derived(&derived(&rows, "y", "y + sin(floor(105 * (w - 0.5)))"), "all", "x > -1");
    // A factor `by`, here of one level, keeps a term in the dense part.
    for (response, family) in [("y", "gaussian"), ("count", "poisson")] {
        let [sparse, dense] = ["", ", by=all"].map(|by| {
            let formula = format!("{response} ~ x + s(unit, bs='re'{by}) + s(site, bs='re'{by})");
            fitted(&gam(&formula, family), &rows)
        });
        assert!(is_sparse(&sparse) && !is_sparse(&dense));
        assert_same_fit(&sparse, &dense, &rows);
    }
}

#[test]
fn a_banded_smoothing_spline_equals_a_knot_at_each_value() {
    let (rows, new) = (simulated(104), derived(&simulated(50), "x", "1.2 * x - 0.1"));
    for (response, family) in [("y", "gaussian"), ("count", "poisson")] {
        let [banded, dense] = ["bs='ss'", "bs='cr', k=104"]
            .map(|basis| fitted(&gam(&format!("{response} ~ z + s(x, {basis})"), family), &rows));
        assert!(is_sparse(&banded) && !is_sparse(&dense));
        assert_same_fit(&banded, &dense, &new);
    }
}

#[test]
fn an_ill_conditioned_basis_of_the_same_space_gives_the_same_fit() {
    let rows = derived(&simulated(130), "near", "z + 3e-6 * w");
    for (response, family) in [("y", "gaussian"), ("yes", "binomial")] {
        let [ill, well] = ["near", "w"].map(|other| {
            fitted(&gam(&format!("{response} ~ z + {other} + s(x, bs='cr')"), family), &rows)
        });
        assert_eq!(ill.coefficients().len(), well.coefficients().len());
        assert_same_fit(&ill, &well, &rows);
    }
}

#[test]
fn whole_weights_equal_repeated_rows_where_the_scale_is_known() {
    let rows = derived(&simulated(80), "times", "ceiling(3 * z)");
    let copies = |row: usize| vec![row; numbers(&rows, "times")[row] as usize];
    let repeated = rows.select((0..rows.rows()).flat_map(copies).collect());
    let gam = gam("count ~ s(x, bs='cr')", "poisson");
    assert_same_fit(&fitted(&gam, &repeated), &fitted(&gam.weights("times"), &rows), &rows);
}

#[test]
fn a_surface_whose_values_are_kept_equals_one_that_is_evaluated_at_each_pass() {
    let (rows, gam) = (simulated(6000), gam("count ~ s(x, z, k=8)", "poisson"));
    let [kept, streamed] = [false, true].map(|flag| gam.fit(&Parts::new(&rows, flag)).unwrap());
    assert_same_fit(&kept, &streamed, &rows);
}

#[test]
fn splines_far_outside_their_boundary_knots_fit_as_the_polynomial_that_they_are() {
    let rows = simulated(130);
    let splines =
        fitted(&gam("y ~ bs(x, degree=2, Boundary.knots=c(0.5, 0.5001))", "gaussian"), &rows);
    assert_same_fit(&splines, &fitted(&gam("y ~ poly(x, 2)", "gaussian"), &rows), &rows);
}
