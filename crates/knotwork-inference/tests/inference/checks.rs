use knotwork_inference::{Check, CheckOptions, check};

use crate::{InParts, assert_close, assert_ratios, fit, sample};

fn checked(formula: &str, family: &str, order: Option<&str>) -> Check {
    let options = CheckOptions { order: order.map(str::to_owned) };
    check(&fit(formula, family), &InParts(sample(300)), &options).unwrap()
}

#[test]
fn concurvity_and_autocorrelation_are_rs() {
    let got = checked("y ~ s(x, bs='cr') + s(z, bs='cr') + g", "gaussian", None);
    assert_ratios(got.concurvity.iter().map(|own| own.worst), &[0.516093396, 0.513395975], 1e-6);
    assert_ratios(got.concurvity.iter().map(|own| own.observed), &[0.376996, 0.493262], 1e-3);
    assert_close(&got.autocorrelation.lags[..3], &[0.001195, 0.076686, 0.025142], 1e-4);
    assert_ratios([got.autocorrelation.p_value], &[0.485807], 0.01);
    assert!(!got.to_string().contains("LOOK"), "{got}");
}

#[test]
fn each_fault_gets_its_warning() {
    let stiff = checked("I(y + 2 * sin(40 * x)) ~ s(x, k=4) + s(w)", "gaussian", Some("day"));
    assert!(
        !stiff.basis[0].verdict.ok
            && stiff.basis[1].verdict.ok
            && !stiff.autocorrelation.verdict.ok
    );
    assert!(!checked("y ~ s(x) + s(day)", "gaussian", None).concurvity[0].verdict.ok);
    let advice = |formula, family| checked(formula, family, None).residuals.verdict.advice;
    assert!(advice("I(5 * count) ~ s(x)", "poisson").contains("nb"));
    assert!(advice("size ~ s(x)", "gaussian").contains("gamma"));
}

#[test]
fn the_division_into_parts_does_not_matter() {
    let (model, options) = (fit("count ~ te(x, z, k=3)", "poisson"), CheckOptions::default());
    let whole = check(&model, &sample(300), &options).unwrap();
    let parts = check(&model, &InParts(sample(300)), &options).unwrap();
    assert_eq!((whole.basis, whole.residuals), (parts.basis, parts.residuals));
}
