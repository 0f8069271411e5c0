//! Bad arguments and damaged files get errors.

use knotwork_basis::prelude::*;
use knotwork_basis::*;
use serde_json::{from_value, json, to_value};

#[track_caller]
fn assert_says<T>(result: Result<T, BasisError>, words: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn bad_arguments_are_named() {
    assert_says(BSplines::clamped(0.0..=1.0, &[0.6, 0.4], 3), "0.6 is followed by 0.4");
    assert_says(BSplines::clamped(0.0..=1.0, &[0.5; 3], 1), "at most 2 times");
    assert_says(BSplines::clamped(0.0..=1.0, &[], usize::MAX), "limit");
    assert_says(PiecewisePolynomial::new(0.0..=1.0, [1.0], 1), "not strictly inside");
    assert_says(smooths::cubic_regression(&[0.0, f64::NAN, 1.0]), "finite");
    assert_says(smooths::cyclic_cubic(&[]), "at least 3 knots");
    assert_says(smooths::p_splines(&[0.0, 1.0], 1, 2), "at least 3");
    assert_says(smooths::penalized_b_splines(&[0.0, 1.0], 1, 2), "no derivative of order 2");
    assert_says(smooths::piecewise(0.0..=1.0, &[0.5], 2, &[3]), "from -1 to 2");
    assert_says(smooths::thin_plate_line(&[0.0, 1.0, 2.0], 5, 2, 0.0, 1.0), "5 distinct points");
    assert_says(OrthogonalPolynomials::new(&[1.0, 1.0, 2.0], 2), "3 distinct points");
    assert_says(Fourier::new(2, 0.0), "period");
    assert_says(Linear::new(2).design(&[1.0]), "expected 2 inputs");
    assert_says(Linear::new(1).design(&[f64::NAN]), "finite");
    let line = knots::evenly(0.0, 1.0, 20);
    let collinear = smooths::thin_plate(&[line.clone(), line], 8, None, &[0.5; 2], &[1.0; 2]);
    assert_says(collinear, "collinear");
}

#[test]
fn saved_bases_come_back_equal() {
    fn round_trip<T>(value: T)
    where
        T: serde::Serialize + serde::de::DeserializeOwned + PartialEq + std::fmt::Debug,
    {
        assert_eq!(
            serde_json::from_str::<T>(&to_value(&value).unwrap().to_string()).unwrap(),
            value
        );
    }
    let points = [0.0, 0.1, 0.35, 0.6, 0.7, 1.0];
    let other = points.iter().map(|x| f64::sin(9.0 * x)).collect();
    round_trip(smooths::thin_plate(&[points.into(), other], 5, None, &[0.; 2], &[1.; 2]).unwrap());
    round_trip(smooths::thin_plate_line(&points, 4, 2, 0.5, 0.3).unwrap());
    round_trip(smooths::cyclic_cubic(&points).unwrap());
    round_trip(smooths::smoothing_spline(&points).unwrap());
    round_trip((OrthogonalPolynomials::new(&points, 3).unwrap(), Powers::new(1..=2)));
    round_trip((Fourier::new(2, 7.0).unwrap(), Indicators::new(4)));
}

#[test]
fn saved_splines_have_a_fixed_form_and_are_validated() {
    let lines = json!({"knots": [0.0, 0.0, 1.0, 1.0], "degree": 1});
    let saved = |rows: usize| {
        let matrix = json!({"rows": rows, "columns": 1, "values": vec![2.0; rows]});
        json!({"bsplines": lines, "combination": {"dense": matrix}, "beyond": "linear"})
    };
    assert_eq!(to_value(from_value::<Splines>(saved(2)).unwrap()).unwrap(), saved(2));
    assert!(from_value::<Splines>(saved(3)).is_err());
    let band = json!({"columns": 1, "rows": {"width": 1, "starts": [0, 1], "values": [1.0, 1.0]}});
    let outside = json!({"bsplines": lines, "combination": {"banded": band}, "beyond": "linear"});
    assert!(from_value::<Splines>(outside).is_err());
    assert!(from_value::<BSplines>(json!({"knots": [1.0, 0.0], "degree": 0})).is_err());
}
