//! Smooths against mgcv 1.9-4, R's splines and exact arithmetic.

use knotwork_basis::prelude::*;
use knotwork_basis::smooths::*;
use knotwork_basis::{Curve, OrthogonalPolynomials, Side, Splines, knots};
use nalgebra::{DMatrix, DVector};

use crate::{GOLDEN, assert_close, scattered, sorted};

fn inputs() -> Vec<Vec<f64>> {
    let x = scattered(60, GOLDEN).iter().map(|x| x * x).collect();
    vec![x, scattered(60, 0.7548776662), scattered(60, 0.5698402910)]
}

fn design<B: Basis>(smooth: &PenalizedBasis<B>, inputs: &[Vec<f64>]) -> DMatrix<f64> {
    let inputs: Vec<&[f64]> = inputs[..smooth.local.inputs()].iter().map(Vec::as_slice).collect();
    smooth.local.design_of(&inputs).unwrap() * &smooth.transform
}

/// Compares a fit's predictions with those from `smoothCon(scale.penalty = FALSE)` at the same λ,
/// which tests the span, the penalty and the extrapolation together. Returns the coefficients.
#[track_caller]
fn assert_fits<B: Basis>(smooth: &PenalizedBasis<B>, lambda: f64, want: [f64; 4]) -> DVector<f64> {
    let data = inputs();
    let y = DVector::from_fn(60, |i, _| (6.0 * data[0][i]).sin() + data[1][i] * data[2][i]);
    let (x, root) = (design(smooth, &data), &smooth.root);
    assert_eq!(root.rank(1e-10 * root.amax()), root.nrows());
    let beta = (x.tr_mul(&x) + lambda * root.tr_mul(root)).lu().solve(&x.tr_mul(&y)).unwrap();
    let new = [[-0.2, 0.13, 0.58, 1.3], [0.1, 0.9, 0.4, 0.5], [0.3, 0.3, 0.7, 0.2]].map(Vec::from);
    assert_close((design(smooth, &new) * &beta).as_slice(), &want, 1e-7);
    beta
}

#[test]
fn cubic_splines_match_mgcv() {
    let knots = knots::quantiles(&sorted(inputs().remove(0)), 10);
    let smooth = cubic_regression(&knots).unwrap();
    assert_fits(&smooth, 1e-3, [-0.7827962755, 0.9659373052, -0.1546093224, 1.6065027376]);
    assert!(design(&smooth, &[knots]).is_identity(1e-12));
    let smooth = cyclic_cubic(&[0.0, 0.1, 0.3, 0.4, 0.7, 1.0]).unwrap();
    assert_fits(&smooth, 1e-3, [-0.6904976118, 0.9690778031, -0.1604405070, 1.2162252939]);
    assert_eq!(smooth.root.shape(), (4, 5));
}

#[test]
fn penalized_bsplines_match_mgcv() {
    let x = sorted(inputs().remove(0));
    let margin = 0.001 * (x[59] - x[0]);
    let breaks = |count| knots::evenly(x[0] - margin, x[59] + margin, count);
    let smooth = p_splines(&breaks(8), 3, 2).unwrap();
    assert_fits(&smooth, 0.5, [-0.8806734312, 0.9546972403, -0.1391932690, 1.4563295044]);
    let smooth = penalized_b_splines(&breaks(8), 3, 2).unwrap();
    assert_fits(&smooth, 1e-3, [-0.7809831230, 0.9654025589, -0.1562233841, 1.4281936089]);
    let smooth = penalized_b_splines(&breaks(7), 4, 1).unwrap();
    assert_fits(&smooth, 0.1, [0.6658216522, 0.9852565394, -0.1434562384, -0.7399869111]);
    let smooth = cyclic_p_splines(&knots::evenly(0.0, 1.0, 9), 3, 2).unwrap();
    assert_fits(&smooth, 0.5, [-0.7068949084, 0.9630118351, -0.1509444789, 1.2210024751]);
}

#[test]
fn thin_plate_splines_match_mgcv() {
    let x = sorted(inputs().remove(0));
    let line = |order| thin_plate_line(&x, order + 8, order, 0.3, 1.0).unwrap();
    let want = [-0.8074684620, 0.9653820960, -0.1520335616, 1.4721204889];
    // The coefficient of x shows that the curved functions carry the same linear parts.
    assert_close(&[assert_fits(&line(2), 1e-3, want)[9]], &[5.0518956010], 1e-7);
    assert_fits(&line(1), 0.1, [0.3571309556, 0.9896336208, -0.1297222013, -0.1041588500]);

    let surface = |d: usize, k, order| {
        thin_plate(&inputs()[..d], k, order, &[0.5; 3][..d], &[0.3; 3][..d]).unwrap()
    };
    let want = [0.0809193357, 1.1418792282, 0.1233461130, -0.6294369810];
    assert_fits(&surface(2, 20, None), 1e-2, want);
    let want = [-0.9623738585, 0.9571515696, 0.0655424033, -1.7090684190];
    assert_fits(&surface(3, 25, None), 1e-4, want);

    // At order 3, mgcv goes on as a parabola. So does the general form, which stands in for it.
    let general = surface(1, 11, Some(3));
    assert_fits(&general, 1e-6, [-0.6875286719, 0.9799279206, -0.1707996110, 2.0904503239]);
    let hat = |smooth: DMatrix<f64>, root: &DMatrix<f64>| {
        let inverse = (smooth.tr_mul(&smooth) + 1e-6 * root.tr_mul(root)).try_inverse().unwrap();
        &smooth * inverse * smooth.transpose()
    };
    let want = hat(design(&general, &inputs()), &general.root);
    assert_close(hat(design(&line(3), &inputs()), &line(3).root).as_slice(), want.as_slice(), 1e-7);
}

#[test]
fn far_outliers_leave_the_span_of_exact_arithmetic() {
    // The projection of y at five points, from the definition in 90-digit arithmetic.
    let cases: [(&[f64], [f64; 5]); 5] = [
        (&[9999.0], [1.42233799, -0.38134069, -0.00422608, 0.43940432, 1.0]),
        (&[999999.0], [1.42234443, -0.38134217, -0.0042217, 0.4393978, 1.0]),
        (&[-999999.0], [1.0, -0.38746603, -0.02376153, 0.43230872, -1.52889243]),
        (&[-5e4, 999999.0], [1.0, -0.41015814, 0.01568257, 0.4261048, 1.0]),
        (&[999999.0, 1000000.5], [1.47802079, -0.39989783, 0.03576567, 0.43065217, 0.99999998]),
    ];
    for (far, want) in cases {
        let x = sorted([&scattered(200, GOLDEN), far].concat());
        let y = DVector::from_vec(x.clone())
            .map(|x| if x.abs() < 1.0 { (25.0 * x).sin() } else { 1.0 });
        let smooth = thin_plate_line(&x, 10, 2, far[0] / 200.0, far[0].abs() / 14.0).unwrap();
        let design = smooth.local.design(&x).unwrap();
        let fitted = &design * design.tr_mul(&design).lu().solve(&design.tr_mul(&y)).unwrap();
        assert_close(&[0, 30, 100, 170, x.len() - 1].map(|row| fitted[row]), &want, 1e-5);
        assert_measures_curvature(&smooth.local, &smooth.root, 1e-5);
    }
}

/// ∫f″² by Simpson's rule, which is exact on each piece.
fn curvature(curve: &Curve) -> f64 {
    let pieces = curve.pieces();
    let inner = pieces[1..pieces.len() - 1].iter().map(|piece| {
        let start = curve.derivative(piece.from, 2, Side::Right);
        let end = curve.derivative(piece.to, 2, Side::Left);
        (piece.to - piece.from) * (start * start + (start + end).powi(2) + end * end) / 6.0
    });
    inner.sum()
}

#[track_caller]
fn assert_measures_curvature(basis: &Splines, root: &DMatrix<f64>, tolerance: f64) {
    let beta = DVector::from_vec(scattered(basis.dimension(), GOLDEN));
    assert_close(&[(root * &beta).norm_squared()], &[curvature(&basis.curve(&beta))], tolerance);
}

#[test]
fn a_smoothing_spline_is_natural_and_zero_at_its_ends() {
    for count in [3, 4, 5, 6, 40] {
        let knots = sorted(scattered(count, GOLDEN));
        let (basis, root) = smoothing_spline(&knots).unwrap();
        assert_eq!((basis.dimension(), root.rows()), (count - 2, count - 2));
        assert_eq!(basis.offsets().len(), 4.min(count - 2));
        assert_measures_curvature(&basis, &root.to_dense(count - 2), 1e-10);
        let curve = basis.curve(&scattered(count - 2, 0.37));
        for end in [knots[0], knots[count - 1]] {
            assert_close(
                &[curve.value(end), curve.derivative(end, 2, Side::Right)],
                &[0.0; 2],
                1e-10,
            );
        }
    }
}

#[test]
fn jumps_and_kinks_at_repeated_knots_are_not_penalized() {
    for (repeats, free) in [(1, 2), (2, 2), (3, 3), (4, 4)] {
        let smooth =
            penalized_b_splines(&[&[0.0, 0.2], &vec![0.5; repeats][..], &[1.0]].concat(), 3, 2)
                .unwrap();
        let (rank, k) = smooth.root.shape();
        assert_eq!((smooth.root.rank(1e-9), k - rank), (rank, free));
        assert_measures_curvature(&smooth.local, &smooth.root, 1e-12);
    }
}

#[test]
fn as_many_functions_as_points_interpolate() {
    for (count, order) in [(2, 1), (3, 2), (4, 3), (9, 2), (60, 2)] {
        let x = knots::evenly(2000.0, 2001.0, count);
        let smooth = thin_plate_line(&x, count, order, 2000.5, 0.3).unwrap();
        assert_eq!(smooth.local.design(&x).unwrap().rank(1e-6), count);
    }
}

#[test]
fn unpenalized_bases_have_the_columns_of_r() {
    let check = |smooth: PenalizedBasis<Splines>, want: &[f64]| {
        assert_close(design(&smooth, &[vec![0.3, 1.2]]).as_slice(), want, 1e-9);
    };
    let natural = |inner: &[f64]| natural_splines(0.0..=1.0, inner).unwrap();
    check(natural(&[]), &[0.2405351177, 0.9621404709]);
    check(natural(&[0.37]), &[0.4521887220, 0.1363224911, -0.2326476988, 1.2844647294]);
    let first = [0.3979166667, 0.0, -0.1704429806, -0.8524590164];
    let last = [0.4069342063, 0.4180327869, -0.2260745591, 1.4344262295];
    check(natural(&[0.2, 0.5, 0.6]), &[first, last].concat());
    let want = [0.558, -0.016, 0.324, 0.304, 0.054, -2.032, 0.0, 2.744];
    check(regression_splines(0.0..=1.0, &[0.5], 3).unwrap(), &want);

    let poly = OrthogonalPolynomials::new(&inputs()[0], 3).unwrap().design(&[0.3, 1.2]).unwrap();
    let want =
        [-0.0141963968, 0.3760344554, -0.1377372199, 0.8422297833, 0.1258343637, 1.9166706349];
    assert_close(poly.as_slice(), &want, 1e-9);
}

/// The midpoints of a grid's cells, on a rectangle of width 1.
fn grid(across: u32, up: u32, height: f64) -> Vec<Vec<f64>> {
    let middle = |cell: u32, cells: u32| (f64::from(cell) + 0.5) / f64::from(cells);
    let cells = || 0..across * up;
    let x = cells().map(|cell| middle(cell / up, across)).collect();
    vec![x, cells().map(|cell| height * middle(cell % up, up)).collect()]
}

#[test]
fn a_surface_on_clusters_fits_as_one_on_every_point_of_a_coarser_grid() {
    let fine = grid(100, 63, 0.63);
    let y = DVector::from_fn(6300, |i, _| (7.0 * fine[0][i] * fine[1][i]).sin());
    let [(clustered, knots), (exact, _)] = [&fine, &grid(27, 17, 0.63)].map(|points| {
        let smooth = thin_plate(points, 12, None, &[0.5, 0.3], &[0.3, 0.2]).unwrap();
        let (x, root) = (design(&smooth, &fine), &smooth.root);
        let beta = (x.tr_mul(&x) + 10.0 * root.tr_mul(root)).lu().solve(&x.tr_mul(&y)).unwrap();
        (x * beta, smooth.local.knots()[0].len())
    });
    assert!(knots < 250);
    assert!((&clustered - &exact).norm() < 0.05 * (&y - &exact).norm());
}
