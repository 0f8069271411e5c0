//! What a fit must not depend on.

use knotwork_core::Table;
use knotwork_model::Model;
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;

use crate::data::{derived, simulated, with};
use crate::fitting::*;

const ROWS: usize = 130;

/// Fits each model to the rows and to changed ones, and compares the fitted means.
fn assert_unchanged(change: impl Fn(&Table<'_>) -> Table<'static>) {
    let rows = simulated(ROWS);
    let changed = change(&rows);
    for (formula, family) in MODELS {
        let [usual, other] = [&rows, &changed].map(|rows| fitted(&gam(formula, family), rows));
        assert_agree(&predicted(&other, &changed), &predicted(&usual, &rows), 1e-3, formula);
    }
}

#[test]
fn row_order() {
    let (rows, mut random) = (simulated(ROWS), StdRng::seed_from_u64(1));
    for (formula, family) in MODELS {
        let mut order: Vec<usize> = (0..ROWS).collect();
        order.shuffle(&mut random);
        let gam = gam(formula, family);
        assert_same_fit(&fitted(&gam, &rows.select(order)), &fitted(&gam, &rows), &rows);
    }
}

#[test]
fn large_units_of_x() {
    assert_unchanged(|rows| derived(rows, "x", "1.7e9 + 3e7 * x"));
}

#[test]
fn small_units_of_x() {
    assert_unchanged(|rows| derived(rows, "x", "1e-9 * x"));
}

#[test]
fn labels_of_levels() {
    assert_unchanged(|rows| {
        let renamed = derived(rows, "g", "ifelse(g == 'a', 'é', g)");
        derived(&renamed, "id", "ifelse(id == 'i03', 'z', id)")
    });
}

#[test]
fn units_of_y() {
    let rows = simulated(ROWS);
    for (formula, _) in MODELS.into_iter().filter(|(_, family)| *family == "gaussian") {
        let usual = predicted(&fit(formula, &rows), &rows);
        for (shift, factor) in [(1e9, 1e3), (0.0, 1e-30), (0.0, 1e30)] {
            let changed = derived(&rows, "y", &format!("{shift:e} + {factor:e} * y"));
            let [mut means, mut variances] = predicted(&fit(formula, &changed), &rows);
            means.iter_mut().for_each(|mean| *mean = (*mean - shift) / factor);
            variances.iter_mut().for_each(|variance| *variance /= factor * factor);
            assert_agree(&[means, variances], &usual, 1e-3, &format!("{formula}, {factor:e}"));
        }
    }
}

#[test]
fn a_common_factor_of_the_weights_where_the_scale_is_estimated() {
    let rows = simulated(ROWS);
    let others = [("size ~ s(x, bs='cr')", "gamma"), ("count ~ s(x, bs='cr')", "quasipoisson")];
    for (formula, family) in MODELS[..6].iter().chain(&others) {
        let gam = gam(formula, family).weights("prior");
        let weighted = |weights| fitted(&gam, &derived(&rows, "prior", weights));
        let usual = weighted("w");
        assert_same_fit(&weighted("w * 1e-12"), &usual, &rows);
        assert_same_fit(&weighted("w * 1e12"), &usual, &rows);
    }
}

#[test]
fn rows_with_no_weight_or_a_missing_value() {
    let all = simulated(ROWS + 10);
    let kept = all.slice(0..ROWS);
    let marked = |usual: f64, other: f64| [vec![usual; ROWS], vec![other; 10]].concat();
    for (formula, family) in MODELS {
        let usual = fitted(&gam(formula, family), &kept);
        for (mark, dropped) in [(0.0, 0), (f64::NAN, 10)] {
            let rows = with(&all, "prior", marked(1.0, mark));
            let rows = derived(&rows, "x", "ifelse(is.na(prior) | prior == 0, 1e6, x)");
            let model = fitted(&gam(formula, family).weights("prior"), &rows);
            assert_same_fit(&model, &usual, &kept);
            let statistics = &model.record().statistics;
            assert_eq!((statistics.rows_used, statistics.rows_dropped), (ROWS, dropped));
        }
    }
}

#[test]
fn the_batch_and_saving_change_no_bit() {
    let (rows, new) = (simulated(ROWS), simulated(300));
    for (formula, family) in MODELS {
        let model = fitted(&gam(formula, family), &rows);
        let whole = predicted(&model, &new);
        let pieces = [0..1, 1..4, 4..261, 261..300].map(|run| predicted(&model, &new.slice(run)));
        let joined = [0, 1].map(|which| pieces.each_ref().map(|p| &p[which][..]).concat());
        assert!(joined == whole, "{formula} in batches");

        let text = model.to_json().unwrap();
        let loaded = Model::from_json(&text).unwrap();
        assert!(predicted(&loaded, &new) == whole, "{formula} from a file");
        assert!(loaded.to_json().unwrap() == text, "{formula} saved again");
    }
}

#[test]
fn the_thread_count_changes_no_bit() {
    let rows = simulated(70_000);
    for (formula, family) in [
        ("y ~ s(x, bs='cr', k=5) + s(factor(floor(150 * z)), bs='re')", "gaussian"),
        ("yes ~ x", "binomial"),
    ] {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| fitted(&gam(formula, family), &rows).to_json().unwrap())
        });
        assert!(one == three, "{formula}");
    }
}
