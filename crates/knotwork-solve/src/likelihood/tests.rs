//! The criteria's derivatives against finite differences, and fits against slow oracles.

use std::sync::Arc;

use knotwork_blocks::Analysis;
use knotwork_core::{Curvature, Family, Pass, Penalty, Request};
use knotwork_family::by_name;
use nalgebra::{DMatrix, DVector};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::working::{Position, Working};
use super::{Criterion, DesignPass, FitError, Inequalities, Problem, Smoothness, Stop};
use super::{fit, maximum_likelihood};

const ROWS: usize = 120;
const FAMILIES: [&str; 6] =
    ["gaussian", "binomial", "binomial(link=cloglog)", "gamma", "nb", "scaled-t"];

/// An intercept and two sets of four waves, with three penalties of which two overlap.
fn example(family: &str) -> (DMatrix<f64>, Vec<f64>, Arc<dyn Family>, Vec<Penalty>) {
    let mut rng = StdRng::seed_from_u64(4);
    let inputs = DMatrix::from_fn(ROWS, 2, |_, _| 3.0 * rng.random::<f64>());
    let wave = |row: usize, j: usize| (((j + 3) % 4 + 1) as f64 * inputs[(row, (j - 1) / 4)]).cos();
    let design = DMatrix::from_fn(ROWS, 9, |row, j| if j == 0 { 1.0 } else { wave(row, j) });
    let response = design.row_iter().map(|x| {
        let (eta, u) =
            (x[1] + 0.8 * x[2] - 0.7 * x[5] + 0.6 * x[6] + 0.5 * x[8], rng.random::<f64>());
        match family {
            "gaussian" | "scaled-t" => eta + (2.6 * (u - 0.5)).tan() / 2.0,
            "gamma" => -eta.exp() * u.ln(),
            "nb" => (-2.0 * eta.exp() * u.ln()).floor(),
            _ => f64::from(u < 1.0 / (1.0 + (-eta).exp())),
        }
    });
    let diagonal = |entries: &[(usize, f64)]| Penalty::Diagonal(entries.to_vec());
    let penalties = vec![
        diagonal(&[(2, 1.0), (3, 4.0), (4, 9.0)]),
        diagonal(&[(5, 1.0), (6, 1.0), (7, 20.0)]),
        diagonal(&[(6, 2.0), (7, 5.0), (8, 1.0)]),
    ];
    (design.clone(), response.collect(), by_name(family, None).unwrap(), penalties)
}

fn criteria(family: &dyn Family) -> Vec<Criterion> {
    let gcv = family.parameters().is_empty().then_some(Criterion::Gcv);
    [Criterion::Reml, Criterion::Ml].into_iter().chain(gcv).collect()
}

#[test]
fn working_criteria_have_the_derivatives_that_they_report() {
    for name in FAMILIES {
        let (design, response, family, penalties) = example(name);
        let pass = DesignPass::new(&design, &response, &*family).unwrap();
        for criterion in criteria(&*family) {
            let smoothness = [Smoothness::Estimated; 3];
            let problem = Problem {
                penalties: &penalties,
                smoothness: &smoothness,
                criterion,
                ..pass.problem().unwrap()
            };
            let probe = (DMatrix::identity(9, 9) / 50.0).into();
            let (coefficients, parameters) = (&problem.coefficients, &problem.parameters);
            let (saturated_at, curvature) = (Some(problem.scale), Curvature::Expected);
            let request = Request {
                coefficients,
                parameters,
                saturated_at,
                curvature,
                probe: Some(&probe),
                root: false,
                thinning: 1,
            };
            let sums = pass.sums(&request).unwrap();
            let settings = DVector::from_vec([&[0.3, 1.0, -0.5], &parameters[..]].concat());
            let origin = Position {
                coefficients: coefficients.clone(),
                settings: settings.clone(),
                scale: problem.scale,
            };
            let analysis = Analysis::new(&sums.gram.matrix, false).unwrap();
            let working =
                Working { problem: &problem, analysis: &analysis, origin, sums, expected: None };

            let here = settings.add_scalar(0.05);
            let at = |x: DVector<f64>| working.evaluate(&x).unwrap().criterion;
            let reported = at(here.clone());
            for j in 0..here.len() {
                let step = DVector::from_fn(here.len(), |i, _| if i == j { 1e-5 } else { 0.0 });
                let (above, below) = (at(&here + &step), at(&here - &step));
                let slope = (above.value - below.value) / 2e-5;
                assert!((slope - reported.gradient[j]).abs() < 1e-6, "{name} {criterion:?} {j}");
                let bend = (above.gradient - below.gradient) / 2e-5;
                assert!(
                    (bend - reported.hessian.column(j)).amax() < 1e-6,
                    "{name} {criterion:?} {j}"
                );
            }
        }
    }
}

/// With the smoothing parameters fixed, the criterion's value does not use the weights' tilt.
#[test]
fn the_chosen_smoothness_minimises_the_exact_criterion() {
    for name in FAMILIES {
        let (design, response, family, penalties) = example(name);
        let pass = DesignPass::new(&design, &response, &*family).unwrap();
        for criterion in criteria(&*family) {
            let with = |smoothness: &[Smoothness]| {
                fit(
                    &pass,
                    &Problem {
                        penalties: &penalties,
                        smoothness,
                        criterion,
                        ..pass.problem().unwrap()
                    },
                )
                .unwrap()
            };
            let best = with(&[Smoothness::Estimated; 3]);
            assert_eq!(best.stop, Stop::Converged, "{name} {criterion:?}");
            for (j, factor) in [(0, 1.02), (0, 0.98), (1, 1.02), (1, 0.98), (2, 1.02), (2, 0.98)] {
                let mut lambdas = best.smoothing_parameters.clone();
                lambdas[j] *= factor;
                let moved = with(&lambdas.into_iter().map(Smoothness::Fixed).collect::<Vec<_>>());
                assert!(
                    moved.criterion > best.criterion - 2e-5,
                    "{name} {criterion:?} {j} {factor}"
                );
            }
        }
    }
}

#[test]
fn reml_has_the_value_of_the_marginal_likelihood() {
    let (design, response, family, _) = example("gaussian");
    let pass = DesignPass::new(&design, &response, &*family).unwrap();
    let penalties = [Penalty::Diagonal((1..9).map(|i| (i, 1.0)).collect())];
    let y = DVector::from_vec(response.clone());
    // y is normal with covariance φ(I + ZZᵀ/λ) about a constant.
    let oracle = |lambda: f64| {
        let random = design.columns(1, 8);
        let covariance = DMatrix::identity(ROWS, ROWS) + random * random.transpose() / lambda;
        let inverse = covariance.clone().try_inverse().unwrap();
        let squares = y.dot(&(&inverse * &y)) - (&inverse * &y).sum().powi(2) / inverse.sum();
        ((ROWS - 1) as f64 * squares.ln() + covariance.determinant().ln() + inverse.sum().ln())
            / 2.0
    };
    let ours = |lambda: f64| {
        let smoothness = [Smoothness::Fixed(lambda)];
        let criterion = Criterion::Reml;
        fit(
            &pass,
            &Problem {
                penalties: &penalties,
                smoothness: &smoothness,
                criterion,
                ..pass.problem().unwrap()
            },
        )
        .unwrap()
        .criterion
    };
    assert!(((ours(0.5) - ours(40.0)) - (oracle(0.5) - oracle(40.0))).abs() < 1e-8);
}

#[test]
fn maximum_likelihood_zeroes_the_score_with_every_link() {
    let links = [
        ("binomial", "logit probit cloglog cauchit"),
        ("gamma", "log identity sqrt inverse inverse-square"),
    ];
    for (name, links) in links {
        let (design, mut response, ..) = example(name);
        response.iter_mut().for_each(|y| *y += if name == "gamma" { 20.0 } else { 0.0 });
        for link in links.split(' ') {
            let family = by_name(name, Some(link)).unwrap();
            let solution = maximum_likelihood(&design, &response, &*family).unwrap();
            let pulls = (&design * &solution.coefficients).map_with_location(|row, _, eta| {
                let [mean, slope, ..] = family.link().mean_derivatives(eta);
                (response[row] - mean) * slope
                    / family.variance(mean, &[])[0].max(f64::MIN_POSITIVE)
            });
            assert!(design.tr_mul(&pulls).amax() < 1e-8 * pulls.abs().sum(), "{link}");
        }
    }
}

#[test]
fn degrees_of_freedom_are_met_and_inequalities_hold() {
    let (design, response, family, penalties) = example("binomial");
    let pass = DesignPass::new(&design, &response, &*family).unwrap();
    let smoothness = [Smoothness::Degrees(1.7), Smoothness::Estimated, Smoothness::Estimated];
    let problem = Problem {
        penalties: &penalties,
        smoothness: &smoothness,
        criterion: Criterion::Reml,
        ..pass.problem().unwrap()
    };
    let free = fit(&pass, &problem).unwrap();
    assert!((free.degrees_of_freedom.rows(2, 3).sum() - 1.7).abs() < 1e-5);

    let limit = free.coefficients[1] / 2.0;
    let rows = DMatrix::from_fn(1, 9, |_, j| if j == 1 { -1.0 } else { 0.0 });
    let inequalities = Inequalities { rows, bounds: DVector::from_element(1, -limit) };
    let held = fit(&pass, &Problem { inequalities: Some(&inequalities), ..problem }).unwrap();
    assert!((held.coefficients[1] - limit).abs() < 1e-12 && held.deviance > free.deviance);
}

#[test]
fn redundant_columns_and_separation_are_reported() {
    let (mut design, _, family, _) = example("binomial");
    let separated: Vec<f64> = design.column(1).iter().map(|&x| f64::from(x > 0.0)).collect();
    let solution = maximum_likelihood(&design, &separated, &*family).unwrap();
    assert!(solution.divergence.is_some() && solution.deviance < 1e-6);

    design.set_column(6, &(design.column(0) - design.column(2) * 3.0));
    let refused = maximum_likelihood(&design, &separated, &*family);
    assert!(matches!(refused, Err(FitError::Redundant(columns)) if columns == [6]));
}

#[test]
fn misshapen_inequalities_and_impossible_smoothness_are_refused() {
    let (design, response, family, penalties) = example("gaussian");
    let pass = DesignPass::new(&design, &response, &*family).unwrap();
    let plain = pass.problem().unwrap();
    for (columns, bounds) in [(10, 2), (9, 1)] {
        let given =
            Inequalities { rows: DMatrix::zeros(2, columns), bounds: DVector::zeros(bounds) };
        let refused = fit(&pass, &Problem { inequalities: Some(&given), ..plain.clone() });
        assert!(matches!(refused, Err(FitError::Mismatch)));
    }
    let smoothness = [1.0, -1.0, 1.0].map(Smoothness::Fixed);
    let refused = fit(&pass, &Problem { penalties: &penalties, smoothness: &smoothness, ..plain });
    assert!(matches!(refused, Err(FitError::ImpossibleSmoothness(1))));
}

#[test]
fn a_start_that_is_the_answer_is_confirmed_at_once() {
    let family = by_name("binomial", None).unwrap();
    let solution = maximum_likelihood(&DMatrix::repeat(4, 1, 1.0), &[0., 1., 1., 0.], &*family);
    assert_eq!(solution.map(|found| (found.stop, found.passes)).unwrap(), (Stop::Converged, 2));
}
