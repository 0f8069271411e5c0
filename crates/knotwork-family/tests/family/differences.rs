use knotwork_core::{Curvature, Derivatives, Family, Scale};
use knotwork_family::{Multinomial, Tweedie};

use crate::{Rows, assert_close, families};

const TOLERANCE: f64 = 1e-7;

/// A central difference of the fourth order.
fn slope(f: impl Fn(f64) -> f64) -> f64 {
    let h = 1e-4;
    (8.0 * (f(h) - f(-h)) - (f(2.0 * h) - f(-2.0 * h))) / (12.0 * h)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn sample(family: &dyn Family, means: &[f64]) -> Rows {
    let allowed =
        [0.3, 0.0, 1.0, 0.85, 4.0, 0.05].into_iter().filter(|&y| family.check(&[y]).is_ok());
    Rows {
        response: allowed.cycle().take(means.len()).collect(),
        weights: (0..means.len()).map(|row| 0.5 + (row % 3) as f64).collect(),
        predictors: means.iter().map(|&mean| family.link().predictor(mean)).collect(),
        parameters: [0.8, -0.4][..family.parameters().len()].to_vec(),
    }
}

const MEANS: [f64; 6] = [0.31, 0.2, 0.6, 0.025, 0.9, 0.45];
const LEVERAGES: [f64; 6] = [0.3, 0.1, 0.7, 0.2, 0.5, 0.9];

#[test]
fn links_invert_and_differentiate() {
    assert_eq!(families().len(), 58);
    for family in families() {
        let link = family.link();
        for mean in [0.1, 0.5, 0.8] {
            let eta = link.predictor(mean);
            assert_close(link.mean(eta), mean, 1e-14, link);
            for order in 0..3 {
                let expected = slope(|h| link.mean_derivatives(eta + h)[order]);
                assert_close(link.mean_derivatives(eta)[order + 1], expected, TOLERANCE, link);
            }
        }
    }
}

#[test]
fn derivatives_in_the_predictor() {
    for family in families() {
        let rows = sample(&*family, &MEANS);
        for (row, curvature) in
            (0..6).flat_map(|row| [(row, Curvature::Observed), (row, Curvature::Expected)])
        {
            let at = |h: f64| {
                let mut rows = rows.clone();
                rows.predictors[row] += h;
                rows.derivatives(&*family, curvature, &LEVERAGES)
            };
            let (got, what) = (at(0.0), (&family, row, curvature));
            assert_close(got.scores[row], slope(|h| -0.5 * at(h).deviance.value), TOLERANCE, what);
            assert_close(
                got.tilts[row],
                slope(|h| LEVERAGES[row] * at(h).weights[row]),
                TOLERANCE,
                what,
            );
            if curvature == Curvature::Observed {
                assert_close(got.weights[row], slope(|h| -at(h).scores[row]), TOLERANCE, what);
            }
        }
    }
}

#[test]
fn derivatives_in_the_parameters() {
    for family in families() {
        let (rows, count) = (sample(&*family, &MEANS), family.parameters().len());
        for (own, curvature) in
            (0..count).flat_map(|own| [(own, Curvature::Observed), (own, Curvature::Expected)])
        {
            let at = |h: f64| {
                let mut rows = rows.clone();
                rows.parameters[own] += h;
                rows.derivatives(&*family, curvature, &LEVERAGES)
            };
            let got = at(0.0);
            let check = |value: f64, of: &dyn Fn(Derivatives) -> f64| {
                assert_close(value, slope(|h| of(at(h))), TOLERANCE, (&family, own, curvature));
            };
            check(got.deviance.gradient[own], &|d| d.deviance.value);
            check(got.parameter_tilts[own], &|d| dot(&d.weights, &LEVERAGES));
            (0..6).for_each(|row| check(got.score_slopes[own * 6 + row], &|d| d.scores[row]));
            for other in 0..count {
                check(got.deviance.hessian[own * count + other], &|d| d.deviance.gradient[other]);
            }
        }
    }
}

fn check_saturated(family: &dyn Family, rows: &Rows, scale: f64) {
    let count = rows.parameters.len() + 1;
    for own in 0..count {
        let at = |h: f64| {
            let mut point = [&[scale.ln()], &rows.parameters[..]].concat();
            point[own] += h;
            family.saturated(
                Rows { parameters: point[1..].to_vec(), ..rows.clone() }.view(),
                point[0].exp(),
            )
        };
        let (got, what) = (at(0.0), (family, scale, own));
        assert_close(got.gradient[own], slope(|h| at(h).value), TOLERANCE, what);
        for other in 0..count {
            assert_close(
                got.hessian[own * count + other],
                slope(|h| at(h).gradient[other]),
                TOLERANCE,
                what,
            );
        }
    }
}

#[test]
fn derivatives_of_the_saturated_likelihood() {
    for family in families() {
        check_saturated(&*family, &sample(&*family, &MEANS), 0.7);
    }
    for scale in [50.0, 1e-2, 1e-4, 1e-12] {
        check_saturated(&Tweedie::log(), &sample(&Tweedie::log(), &MEANS), scale);
    }
}

#[test]
fn expected_weights_follow_from_the_variance() {
    for family in families() {
        let (rows, variance) =
            (sample(&*family, &[0.4]), |mean| family.variance(mean, &[0.8, -0.4]));
        assert_close(variance(0.4)[1], slope(|h| variance(0.4 + h)[0]), TOLERANCE, &family);
        let got =
            rows.derivatives(&*family, Curvature::Expected, &[1.0]).weights[0] / rows.weights[0];
        let expected = match family.name() {
            "beta" | "scaled-t" => mean_square_score(&*family, &rows),
            _ => family.link().mean_derivatives(rows.predictors[0])[1].powi(2) / variance(0.4)[0],
        };
        assert_close(got, expected, 1e-6, &family);
    }
}

/// The information by quadrature, over a variable that stretches the family's tails.
fn mean_square_score(family: &dyn Family, rows: &Rows) -> f64 {
    assert_eq!(family.scale(), Scale::Known);
    let term = |step: i32| {
        let u = f64::from(step) * 0.2;
        let (y, jacobian) = match family.name() {
            "beta" => (1.0 / (1.0 + (-u).exp()), 0.25 / (u / 2.0).cosh().powi(2)),
            _ => ((u / 2.0).sinh(), 0.5 * (u / 2.0).cosh()),
        };
        let row = Rows::one(y, 1.0, rows.predictors[0], &rows.parameters);
        let at = row.observed(family);
        let density = (family.saturated(row.view(), 1.0).value - at.deviance.value / 2.0).exp();
        0.2 * jacobian * density * at.scores[0].powi(2)
    };
    (-175..=150).map(term).sum()
}

#[test]
fn many_rows_give_what_each_gives_alone() {
    let means: Vec<_> = MEANS.into_iter().cycle().take(300).collect();
    for family in families() {
        let (few, many) = (sample(&*family, &means[..60]), sample(&*family, &means));
        let (few, many) = (few.observed(&*family), many.observed(&*family));
        assert_close(many.deviance.value, 5.0 * few.deviance.value, 1e-12, &family);
        assert_eq!(many.weights, few.weights.repeat(5));
        let repeated: Vec<_> = few.score_slopes.chunks(60).flat_map(|own| own.repeat(5)).collect();
        assert_eq!(many.score_slopes, repeated);
    }
}

#[test]
fn multinomial_derivatives() {
    let family = Multinomial::new(5).unwrap();
    let wave = |length: i32| (0..length).map(|i| f64::from(7 * i + 1).sin()).collect::<Vec<_>>();
    let (response, weights) = (vec![0.0, 4.0, 2.0], vec![1.0, 2.5, 0.3]);
    let (rows, leverages) =
        (Rows { response, weights, predictors: wave(12), parameters: vec![] }, wave(30));
    let pair = |a: usize, b: usize, row| 3 * (a.max(b) * (a.max(b) + 1) / 2 + a.min(b)) + row;
    for (own, row) in (0..12).map(|index| (index / 3, index % 3)) {
        let at = |h: f64| {
            let mut rows = rows.clone();
            rows.predictors[3 * own + row] += h;
            rows.derivatives(&family, Curvature::Observed, &leverages)
        };
        let trace = |d: Derivatives| -> f64 {
            (0..16).map(|i| pair(i / 4, i % 4, row)).map(|i| leverages[i] * d.weights[i]).sum()
        };
        let got = at(0.0);
        assert_close(
            got.scores[3 * own + row],
            slope(|h| -0.5 * at(h).deviance.value),
            TOLERANCE,
            own,
        );
        assert_close(got.tilts[3 * own + row], slope(|h| trace(at(h))), TOLERANCE, own);
        for other in 0..4 {
            let expected = slope(|h| -at(h).scores[3 * other + row]);
            assert_close(got.weights[pair(own, other, row)], expected, TOLERANCE, own);
        }
    }
}

#[test]
fn multinomial_contrasts_are_orthonormal_and_start_at_the_shares() {
    let (family, shares) = (Multinomial::new(4).unwrap(), vec![0.1, 0.4, 0.2, 0.3]);
    let moments = knotwork_core::ResponseMoments { shares: shares.clone(), ..Default::default() };
    let (predictors, mut out) = (family.start(&moments).predictors, [0.0; 4]);
    family.discriminants(&predictors, &mut out);
    assert_close(out.iter().sum(), 0.0, 1e-14, "sum");
    assert_close(dot(&out, &out), dot(&predictors, &predictors), 1e-14, "norm");
    family.means(&predictors, &mut out);
    out.iter().zip(shares).for_each(|(&got, share)| assert_close(got, share, 1e-14, "share"));
}
