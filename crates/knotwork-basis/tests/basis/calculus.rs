//! Values, rows, derivatives and integrals agree with each other and with the definitions.

use knotwork_basis::prelude::*;
use knotwork_basis::*;
use nalgebra::DMatrix;
use proptest::prelude::*;

use crate::{GOLDEN, assert_close, scattered, seeded, sorted};

fn by_definition(knots: &[f64], degree: usize, x: f64) -> f64 {
    if degree == 0 {
        return f64::from(knots[0] <= x && x < knots[1]);
    }
    let ratio = |top: f64, bottom: f64| if bottom > 0.0 { top / bottom } else { 0.0 };
    let last = knots[degree + 1];
    ratio(x - knots[0], knots[degree] - knots[0]) * by_definition(knots, degree - 1, x)
        + ratio(last - x, last - knots[1]) * by_definition(&knots[1..], degree - 1, x)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn bsplines_match_their_recurrence(
        inner in prop::collection::vec(0.05..0.95f64, 1..12),
        degree in 0..7usize,
        skew in 1..9i32,
        far in prop::sample::select(vec![1.0, 999_999.0]),
    ) {
        let mut inner: Vec<f64> = inner.iter().map(|x| x.powi(skew)).collect();
        inner.extend(vec![inner[0]; degree / 2]);
        let basis = BSplines::clamped(0.0..=far, &sorted(inner.clone()), degree).unwrap();
        let below: Vec<f64> = inner.iter().map(|x| x.next_down()).collect();
        let points = [scattered(20, GOLDEN), inner, below, vec![0.0]].concat();
        let want = DMatrix::from_fn(points.len(), basis.dimension(), |row, column| {
            by_definition(&basis.knots()[column..], degree, points[row])
        });
        assert_close(basis.design(&points).unwrap().as_slice(), want.as_slice(), 1e-12);
        assert_close(&[basis.design(&[far]).unwrap()[basis.dimension() - 1]], &[1.0], 1e-12);
    }
}

fn one_of_each_kind() -> Vec<Box<dyn Basis>> {
    let (inner, all) = ([0.25, 0.5, 0.6], [0.0, 0.25, 0.5, 0.6, 0.8, 0.9, 1.0]);
    let cubics = BSplines::clamped(0.0..=1.0, &inner, 3).unwrap();
    let mixing = |width| DMatrix::from_fn(7, width, |i, j| ((i * 3 + j * j) as f64).sin());
    let pieces = PiecewisePolynomial::new(0.0..=1.0, inner, 2).unwrap();
    let mut bases: Vec<Box<dyn Basis>> = vec![
        Box::new(Powers::new(1..=1).standardized(0.5, 2.0)),
        Box::new(Powers::new(0..=4).standardized(0.5, 2.0)),
        Box::new(OrthogonalPolynomials::new(&all, 4).unwrap()),
        Box::new(Fourier::new(3, 1.7).unwrap()),
        Box::new(TruncatedPowers::new(inner, 2).unwrap()),
        Box::new(Splines::natural(&all).unwrap()),
        Box::new(Splines::periodic(&all, 2).unwrap()),
        Box::new(Splines::m_splines(0.0..=1.0, &inner, 2).unwrap()),
        Box::new(Splines::i_splines(0.0..=1.0, &inner, 2).unwrap()),
        Box::new(smooths::smoothing_spline(&all).unwrap().0),
        Box::new(Constraints::on(pieces.clone()).continuous(0).apply().unwrap()),
        Box::new(Joined::new(Constant::new(1), pieces).unwrap()),
        Box::new(Transformed::new(cubics.clone(), mixing(3)).unwrap()),
    ];
    let rules = [Beyond::Polynomial, Beyond::Linear, Beyond::Constant, Beyond::Periodic];
    for (beyond, width) in rules.into_iter().zip([1, 3, 6, 9]) {
        let splines = Splines::new(cubics.clone(), beyond);
        bases.push(Box::new(splines.combined(&mixing(width)).unwrap()));
        bases.push(Box::new(splines));
    }
    bases
}

fn row(basis: &dyn Basis, write: impl Fn(&mut [f64])) -> Vec<f64> {
    let mut row = vec![f64::NAN; basis.dimension()];
    write(&mut row);
    row
}

#[test]
fn matrices_derivatives_and_integrals_agree_with_values() {
    const STEP: f64 = 1e-6;
    for basis in one_of_each_kind() {
        let at = |x, order| row(&basis, |out| basis.derivatives(x, order, Side::Right, out));
        let area = |x| row(&basis, |out| basis.integrals(0.4, x, out));
        for x in [-1.3, 0.1, 0.55, 0.97, 2.2] {
            let rate = |f: &dyn Fn(f64) -> Vec<f64>| -> Vec<f64> {
                f(x + STEP).iter().zip(f(x - STEP)).map(|(a, b)| (a - b) / (2.0 * STEP)).collect()
            };
            let values = row(&basis, |out| basis.values(&[x], out));
            assert_close(basis.design(&[x]).unwrap().as_slice(), &values, 1e-13);
            let sparse = DMatrix::from(&basis.sparse_design(&[x]).unwrap());
            assert_close(sparse.as_slice(), &values, 1e-13);
            assert_close(&rate(&area), &values, 1e-6);
            for order in 0..5 {
                assert_close(&rate(&|x| at(x, order)), &at(x, order + 1), 1e-5);
            }
        }
        assert!(area(0.4).iter().all(|&area| area == 0.0));
    }
}

#[test]
fn rows_stay_inside_the_basis_for_any_input() {
    let mut block = knotwork_core::RowBlock::default();
    for basis in one_of_each_kind().into_iter().chain([Box::new(Indicators::new(3)) as _]) {
        basis.fill(&[&[f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e308, 1.0]], &mut block);
        let last = *basis.offsets().last().unwrap();
        assert!(block.iter().all(|(start, _)| start + last < basis.dimension()));
    }
    assert_eq!((block.starts(), block.values()), (&[0, 0, 0, 0, 1][..], &[0., 0., 0., 0., 1.][..]));
}

#[test]
fn parallel_matrices_hold_every_row_in_its_place() {
    let basis = BSplines::clamped(0.0..=1.0, &[0.3, 0.5], 3).unwrap();
    let (x, ramp) = (scattered(40_000, GOLDEN), [0.0, 0.1, 0.8 / 3.0, 0.6, 2.5 / 3.0, 1.0]);
    let beta = nalgebra::DVector::from_row_slice(&ramp);
    assert_close((basis.design(&x).unwrap() * &beta).as_slice(), &x, 1e-14);
    assert_close((basis.sparse_design(&x).unwrap() * &beta).as_slice(), &x, 1e-14);
    assert_close(&basis.curve(&ramp).values(&x), &x, 1e-14);
    assert_close(&Function::new(&basis, &ramp).unwrap().values(&[&x]).unwrap(), &x, 1e-14);
}

#[test]
fn a_tensor_product_multiplies_its_margins() {
    let first = BSplines::clamped(0.0..=1.0, &[0.3, 0.5], 2).unwrap();
    let second = BSplines::clamped(0.0..=2.0, &[1.0], 3).unwrap();
    let want = first.design(&[0.4]).unwrap().kronecker(&second.design(&[1.5]).unwrap());
    let product = TensorProduct::new(first, second);
    assert_close(product.design_of(&[&[0.4], &[1.5]]).unwrap().as_slice(), want.as_slice(), 1e-15);
    assert_close(&row(&product, |out| product.values(&[0.4, 1.5], out)), want.as_slice(), 1e-15);
}

#[test]
fn i_splines_integrate_m_splines_from_zero_to_one() {
    let m = Splines::m_splines(0.0..=2.0, &[0.5, 1.2], 2).unwrap();
    let i = Splines::i_splines(0.0..=2.0, &[0.5, 1.2], 2).unwrap();
    let areas = row(&m, |out| m.integrals(0.0, 0.9, out));
    assert_close(i.design(&[0.9]).unwrap().as_slice(), &areas, 1e-14);
    assert_close(i.design(&[5.0]).unwrap().as_slice(), &[1.0; 5], 1e-14);
}
