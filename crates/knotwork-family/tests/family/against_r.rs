use knotwork_family::{Beta, Binomial, Probit, by_name};

use crate::{Rows, assert_close};

/// A family; y, μ, the weight and the scale; its parameters; the log-likelihood and P(Y ≤ y).
type Case = (&'static str, [f64; 4], &'static [f64], [f64; 2]);

/// From R's density and distribution functions, and mgcv's `ldTweedie`.
#[rustfmt::skip]
const CASES: &[Case] = &[
    ("gaussian", [1.5, 2.0, 3.0, 0.7], &[], [-0.727009202615537, 0.150311494098453]),
    ("binomial", [0.25, 0.4, 12.0, 1.0], &[], [-1.95267526316402, 0.22533728256]),
    ("binomial", [0.0, 0.2, 1.0, 1.0], &[], [-0.22314355131421, 0.8]),
    ("binomial", [0.3, 0.3000004, 1e12, 1.0], &[], [-14.3350774044899, 0.191366941912949]),
    ("binomial", [0.25, 0.251, 40000.0, 1.0], &[], [-5.4867544094695, 0.324647616089947]),
    ("poisson", [0.0, 0.3, 2.0, 1.0], &[], [-0.6, 0.740818220681718]),
    ("poisson", [7.0, 4.5, 2.0, 1.0], &[], [-4.99323916726299, 0.913413528352644]),
    ("poisson", [5000.0, 5100.0, 2.0, 1.0], &[], [-12.3288306293617, 0.0814318286453948]),
    ("poisson", [1e12, 1.000001e12, 2.0, 1.0], &[], [-30.4688975156719, 0.158655495902222]),
    ("gamma", [1.5, 2.0, 3.0, 0.7], &[], [-0.777664305664147, 0.343483893093878]),
    ("gamma", [1e-20, 2.0, 1.0, 40.0], &[], [41.1159017001319, 0.287388389188929]),
    ("gamma", [2.0001, 2.0, 1.0, 1e-08], &[], [7.47320882513787, 0.69147126288937]),
    ("inverse-gaussian", [1.5, 2.0, 3.0, 0.7], &[], [-0.888778293349213, 0.44877170391617]),
    ("nb", [0.0, 2.0, 2.0, 1.0], &[0.5], [-2.61941175337784, 0.269899428425078]),
    ("nb", [7.0, 4.5, 2.0, 1.0], &[1.0], [-5.53087433310279, 0.828814432620625]),
    ("nb", [1e12, 3e12, 2.0, 1.0], &[1.0], [-58.5092655858346, 0.0942321277763719]),
    ("nb", [3.0, 4.0, 2.0, 1.0], &[12.0], [-3.2657650601489, 0.433472521085144]),
    ("beta", [0.2, 0.4, 2.0, 1.0], &[2.0], [0.782476413042699, 0.124610555589714]),
    ("beta", [0.999, 0.7, 2.0, 1.0], &[-1.0], [7.24502485090968, 0.661062337602318]),
    ("beta", [0.4001, 0.4, 2.0, 1.0], &[17.0], [15.5826722160358, 0.842123315367617]),
    ("scaled-t", [-4.0, 1.0, 2.0, 1.0], &[0.5, 0.3], [-10.306399878168, 0.00794334017876528]),
    ("scaled-t", [2.0, 1.0, 2.0, 1.0], &[9.0, 0.3], [-2.98679950850494, 0.7705874378974]),
    ("tweedie", [0.0, 2.0, 2.0, 1.5], &[0.0], [-3.77123616632825, 0.151735245439383]),
    ("tweedie", [3.0, 2.0, 2.0, 1.5], &[0.0], [-4.26673980967838, 0.751313900408399]),
    ("tweedie", [0.01, 2.0, 2.0, 0.5], &[3.0], [-8.10712566886934, 0.000108404566166297]),
    ("tweedie", [40.0, 38.0, 2.0, 0.2], &[-3.0], [-4.54754804093318, 0.746203315042796]),
    ("tweedie", [900.0, 905.0, 2.0, 0.01], &[0.0], [-7.52844238268153, 0.382514332379308]),
];

#[test]
fn densities_and_distribution_functions_agree() {
    for case @ &(name, [y, mean, weight, scale], parameters, [density, below]) in CASES {
        let family = by_name(name, None).unwrap();
        let rows = Rows::one(y, weight, family.link().predictor(mean), parameters);
        let saturated = family.saturated(rows.view(), scale).value;
        let deviance = rows.observed(&*family).deviance.value;
        // With a count of 1e12, rounding the mean's last bit moves the answers by 1e-9.
        let tolerance = if y.max(weight) < 1e9 { 1e-10 } else { 1e-8 };
        assert_close(saturated - deviance / (2.0 * scale), density, tolerance, case);
        let got = family.probabilities_below(rows.view(), scale).unwrap()[0];
        assert_close(got, below, tolerance, case);
    }
}

#[test]
fn probit_deviances_agree_in_the_tails() {
    for (eta, expected) in [
        (-700.0, 490_014.940_041_818),
        (-6.0, 41.473_537_899_949_4),
        (8.0, 1.244_192_114_854_36e-15),
    ] {
        let got = Rows::one(1.0, 1.0, eta, &[]).deviances(&Binomial::new(Probit))[0];
        assert_close(got / expected, 1.0, 1e-12, eta);
    }
}

#[test]
fn the_beta_deviance_is_measured_from_the_best_mean() {
    for (y, expected) in [(0.2, 0.846_836_236_457_703), (1e-9, 47.037_880_589_422_9)] {
        assert_close(
            Rows::one(y, 1.0, 0.0, &[1.0]).deviances(&Beta::logit())[0],
            expected,
            1e-12,
            y,
        );
    }
}
