//! The checks as a person reads them.

use std::fmt;

use super::{Check, Verdict};
use crate::text::{count, fixed, p_value, paragraph, significant, table};

/// Writes the warnings, or `fine` if there are verdicts and none is a warning.
fn conclude<'v>(
    f: &mut fmt::Formatter<'_>,
    verdicts: impl Iterator<Item = &'v Verdict> + Clone,
    fine: &str,
) -> fmt::Result {
    if verdicts.clone().map(|verdict| verdict.ok).min() == Some(true) {
        return paragraph(f, "ok    ", fine);
    }
    verdicts.filter(|verdict| !verdict.ok).try_for_each(|v| paragraph(f, "LOOK  ", &v.advice))
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Rows checked: {}", count(self.rows))?;
        let bases = self.basis.iter().map(|b| {
            [
                b.label.clone(),
                count(b.size),
                fixed(b.edf, 2),
                fixed(b.k_index, 2),
                p_value(b.p_value),
            ]
        });
        table(f, ["Basis size", "Most edf", "edf", "k-index", "p-value"], bases)?;
        let fine = "No smooth leaves a pattern in the residuals.";
        conclude(f, self.basis.iter().map(|basis| &basis.verdict), fine)?;

        let overlaps = self.concurvity.iter();
        let rows =
            overlaps.clone().map(|c| [c.label.clone(), fixed(c.worst, 2), fixed(c.observed, 2)]);
        table(f, ["Concurvity", "Worst", "Observed"], rows)?;
        conclude(
            f,
            overlaps.map(|c| &c.verdict),
            "No fitted smooth is close to a sum of the others.",
        )?;

        let own = &self.residuals;
        let [least, lower, median, upper, most] = own.quantiles.map(|x| significant(x, 3));
        let [skewness, kurtosis, dispersion] =
            [own.skewness, own.excess_kurtosis, own.dispersion].map(|x| fixed(x, 2));
        let header =
            ["Residuals", "Min", "25%", "50%", "75%", "Max", "Skew", "Kurtosis", "Dispersion"];
        let row =
            ["deviance".into(), least, lower, median, upper, most, skewness, kurtosis, dispersion];
        table(f, header, [row])?;
        conclude(f, [&own.verdict].into_iter(), &own.verdict.advice)?;

        let own = &self.autocorrelation;
        let lag = |lag: usize| fixed(own.lags.get(lag - 1).copied(), 2);
        let order = format!("by {}", own.order.as_deref().unwrap_or("row"));
        let row = [order, lag(1), lag(2), lag(3), lag(5), lag(10), p_value(own.p_value)];
        table(f, ["Autocorrelation", "Lag 1", "2", "3", "5", "10", "p-value"], [row])?;
        conclude(f, [&own.verdict].into_iter(), &own.verdict.advice)
    }
}
