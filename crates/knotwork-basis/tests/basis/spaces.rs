//! Constraints cut out the spaces that theory says.

use knotwork_basis::prelude::*;
use knotwork_basis::*;
use nalgebra::DVector;
use proptest::prelude::*;

use crate::{GOLDEN, assert_close, scattered, seeded, sorted};

fn is_same(first: &dyn Basis, second: &dyn Basis) -> bool {
    let points = span::probes(&[first, second], first.domain().unwrap());
    span::is_same(first, second, &[&points]).unwrap()
}

#[test]
fn each_order_of_continuity_costs_a_dimension_per_knot() {
    let pieces = PiecewisePolynomial::new(0.0..=3.0, [1.0, 2.0], 3).unwrap();
    let joined = [0, 1, 2].map(|order| Constraints::on(&pieces).continuous(order).apply().unwrap());
    assert_eq!((pieces.dimension(), joined.each_ref().map(Basis::dimension)), (12, [10, 8, 6]));
    let truncated = TruncatedPowers::new([1.0, 2.0], 3).unwrap();
    assert!(is_same(&joined[2], &truncated) && !is_same(&joined[1], &truncated));

    let natural = Constraints::on(&joined[2]).natural().apply().unwrap();
    assert!(is_same(&natural, &Splines::natural(&[0.0, 1.0, 2.0, 3.0]).unwrap()));
    let periodic = Constraints::on(&joined[2]).periodic(2).apply().unwrap();
    assert!(is_same(&periodic, &Splines::periodic(&[0.0, 1.0, 2.0, 3.0], 3).unwrap()));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn joined_pieces_span_the_bsplines(
        joints in prop::collection::vec((0.01..1.0f64, 0..6i32), 1..8),
        degree in 0..5usize,
        origin in prop::sample::select(vec![0.0, 2000.0, 1.7e9]),
    ) {
        let mut edges = vec![origin];
        joints.iter().for_each(|(gap, _)| edges.push(edges[edges.len() - 1] + gap));
        let (inner, end) = (&edges[1..], edges[edges.len() - 1] + 0.5);
        let orders: Vec<i32> = joints.iter().map(|joint| joint.1 % (degree as i32 + 2) - 1).collect();
        let pieces = PiecewisePolynomial::new(origin..=end, inner, degree).unwrap();
        let required = inner.iter().zip(&orders).filter(|(_, order)| **order >= 0);
        let joined = required
            .fold(Constraints::on(&pieces), |all, (&x, &order)| all.continuous_at(x, order as usize))
            .apply()
            .unwrap();
        let splines = smooths::piecewise(origin..=end, inner, degree, &orders).unwrap().local;
        prop_assert_eq!(joined.dimension(), splines.dimension());
        prop_assert!(is_same(&joined, &splines));
    }
}

#[test]
fn constraints_that_already_hold_remove_nothing() {
    let natural = Splines::natural(&[0.0, 0.13, 0.4, 0.77, 1.1]).unwrap();
    assert_eq!(Constraints::on(&natural).natural().continuous(2).apply().unwrap().dimension(), 5);
    let message = Constraints::on(&natural).curvature(1.1, 1.0).apply().unwrap_err().to_string();
    assert!(message.contains("curvature(1.1) == 1"), "{message}");
}

#[test]
fn thousands_of_knots_keep_the_null_space_sparse_and_accurate() {
    let inner = sorted(scattered(2000, GOLDEN).iter().map(|x| x.powi(3)).collect());
    let pieces = PiecewisePolynomial::new(0.0..=1.0, &inner, 3).unwrap();
    let constraints =
        Constraints::on(&pieces).continuous(2).value(0.5, 2.0).integral(0.0, 1.0, 3.0);
    let joined = constraints.apply().unwrap();
    assert_eq!(joined.dimension(), 2002);
    assert!(joined.null_space().nnz() < 40 * pieces.dimension());

    let coefficients = DVector::from_vec(scattered(2002, GOLDEN));
    assert_close(&[(joined.null_space() * &coefficients).norm()], &[coefficients.norm()], 1e-12);
    let curve = joined.curve(&coefficients);
    assert_close(&[curve.value(0.5), curve.integral(0.0, 1.0)], &[2.0, 3.0], 1e-12);
    for ends in inner.windows(2) {
        for order in 0..3 {
            let unit = (ends[1] - ends[0]).powi(order as i32);
            let limit = |side| [curve.derivative(ends[1], order, side) * unit];
            assert_close(&limit(Side::Left), &limit(Side::Right), 1e-12);
        }
    }
}

#[test]
fn converted_coefficients_give_the_same_function() {
    let from = TruncatedPowers::new([0.4], 2).unwrap();
    let to = BSplines::clamped(0.0..=1.0, &[0.4, 0.7], 2).unwrap();
    let points = span::probes(&[&from, &to], 0.0..=1.0);
    let conversion = span::conversion(&from, &to, &[&points]).unwrap();
    let curve = to.curve(&(conversion * DVector::from_vec(vec![1.0, 0.0, 2.0, 4.0])));
    assert_close(&[curve.value(0.9)], &[1.0 + 2.0 * 0.81 + 4.0 * 0.25], 1e-12);
    assert!(span::conversion(&to, &from, &[&points]).is_err());
}
