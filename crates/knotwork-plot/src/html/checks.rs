//! A model's checks as HTML.

use knotwork_inference::{Check, Verdict};

use super::elements::{element, notes, table};
use super::numbers::{count, decimal, p_value};

/// The warnings, then a paragraph on what was found sound.
pub(super) fn verdicts(check: &Check) -> String {
    let bases: Vec<&Verdict> = check.basis.iter().map(|basis| &basis.verdict).collect();
    let overlaps: Vec<&Verdict> = check.concurvity.iter().map(|overlap| &overlap.verdict).collect();
    let (residuals, serial) = (&check.residuals.verdict, &check.autocorrelation.verdict);
    let groups = [
        (bases, "No smooth leaves a pattern in the residuals."),
        (overlaps, "No fitted smooth is close to a sum of the others."),
        (vec![residuals], residuals.advice.as_str()),
        (vec![serial], serial.advice.as_str()),
    ];
    let warnings = groups.iter().flat_map(|(verdicts, _)| verdicts).filter(|verdict| !verdict.ok);
    let sound =
        groups.iter().filter(|(all, _)| !all.is_empty() && all.iter().all(|verdict| verdict.ok));
    let sound: String = sound.map(|(_, sentence)| format!(" {sentence}")).collect();
    notes(warnings.map(|verdict| &verdict.advice))
        + &element("p", format!("Checked on {} rows.{sound}", count(check.rows)))
}

pub(super) fn tables(check: &Check) -> String {
    let smooths = check.basis.iter().map(|basis| {
        let (edf, k_index) = (decimal(basis.edf, 2), decimal(basis.k_index, 2));
        [basis.label.clone(), count(basis.size), edf, k_index, p_value(basis.p_value)]
    });
    let overlaps = check.concurvity.iter().map(|overlap| {
        [overlap.label.clone(), decimal(overlap.worst, 2), decimal(overlap.observed, 2)]
    });
    let own = &check.residuals;
    let [skewness, kurtosis, dispersion, lag] = [
        own.skewness,
        own.excess_kurtosis,
        own.dispersion,
        check.autocorrelation.lags.first().copied(),
    ]
    .map(|number| decimal(number, 2));
    let residuals = [
        "Deviance".into(),
        skewness,
        kurtosis,
        dispersion,
        lag,
        p_value(check.autocorrelation.p_value),
    ];
    [
        table(["Basis size", "Most edf", "edf", "k-index", "p-value"], smooths),
        table(["Concurvity", "Worst", "Observed"], overlaps),
        table(
            [
                "Residuals",
                "Skewness",
                "Excess kurtosis",
                "Dispersion",
                "Lag 1 correlation",
                "Ljung–Box p",
            ],
            [residuals],
        ),
    ]
    .concat()
}
