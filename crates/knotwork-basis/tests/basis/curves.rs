//! Fitted functions.

use knotwork_basis::prelude::*;
use knotwork_basis::*;

use crate::assert_close;

fn rising(beyond: Beyond) -> Curve {
    let bsplines = BSplines::clamped(0.0..=2.0, &[0.5, 1.2], 3).unwrap();
    Splines::new(bsplines, beyond).curve(&[0.0, 0.1, 0.1, 2.0, 2.1, 3.0])
}

#[test]
fn the_inverse_undoes_the_curve_inside_and_outside() {
    let curve = rising(Beyond::Linear);
    for x in [-40.0, 0.0, 0.3, 0.5, 1.7, 2.0, 9.0] {
        assert_close(&[curve.invert(curve.value(x)).unwrap()], &[x], 1e-12);
    }
    assert_eq!(rising(Beyond::Constant).invert(3.5), None);
    assert_eq!(curve.invert(f64::NAN), None);
    let step = PiecewisePolynomial::new(0.0..=2.0, [1.0], 0).unwrap().curve(&[0.0, 1.0]);
    assert_eq!(step.invert(0.5), None);
}

#[test]
fn curves_add_and_scale_whatever_their_knots() {
    let first = rising(Beyond::Linear);
    let second = PiecewisePolynomial::new(1.0..=3.0, [1.5], 1).unwrap().curve(&[1., 2., -1., 0.5]);
    let sum = first.scaled(-2.0).plus(&second).unwrap();
    for x in [-3.0, 0.0, 0.7, 1.0, 1.5, 2.0, 2.5, 3.0, 8.0] {
        assert_close(&[sum.value(x)], &[second.value(x) - 2.0 * first.value(x)], 1e-12);
    }
    assert!(first.plus(&rising(Beyond::Periodic)).is_err());
}

#[test]
fn pieces_reproduce_the_curve() {
    let curve = rising(Beyond::Linear);
    let pieces = curve.pieces();
    assert_eq!((pieces.len(), rising(Beyond::Periodic).pieces().len()), (5, 3));
    for (piece, x) in pieces.iter().zip([-1.0, 0.2, 0.9, 1.5, 4.0]) {
        assert!(piece.from <= x && x < piece.to);
        let value = piece.in_plain_powers().iter().rev().fold(0.0, |sum, term| sum * x + term);
        assert_close(&[value], &[curve.value(x)], 1e-12);
    }
    let lines = PiecewisePolynomial::new(1.0..=5.0, [3.0], 1).unwrap();
    assert_eq!(lines.plain_coefficients(&[0.0, 2.0, 1.0, 4.0]), [[-1.0, 1.0], [-5.0, 2.0]]);
}

#[test]
fn a_periodic_integral_counts_whole_periods() {
    let curve = rising(Beyond::Periodic);
    let want = 3.0 * curve.integral(0.0, 2.0) + curve.integral(0.3, 1.0);
    assert_close(&[curve.integral(-1.7, 5.0), -curve.integral(5.0, -1.7)], &[want; 2], 1e-13);
}

#[test]
fn functions_of_any_basis_add_scale_and_invert() {
    let growth = Function::new(Closures::new(1).with(|x| x[0].exp()), &[1.0]).unwrap();
    let sum = growth.scaled(2.0).plus(Function::new(Linear::new(1), &[3.0]).unwrap()).unwrap();
    let e = 1f64.exp();
    let got =
        [sum.slope(1.0), sum.integral(0.0, 1.0), sum.invert(2.0 * e + 3.0, 0.0..=0.1).unwrap()];
    assert_close(&got, &[2.0 * e + 3.0, 2.0 * e - 0.5, 1.0], 1e-9);
}
