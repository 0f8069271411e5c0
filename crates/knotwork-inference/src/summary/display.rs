//! The summary as a person reads it.

use std::fmt;

use super::Summary;
use crate::text::{count, fixed, p_value, paragraph, percent, significant, table};

impl Summary {
    fn write_heading(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        paragraph(f, "Formula  ", &self.formula)?;
        let mut family = format!("{}, {} link", self.family, self.link);
        for parameter in &self.family_parameters {
            family += &format!(", {} = {}", parameter.name, significant(parameter.estimate, 4));
        }
        if self.smooths.iter().any(|smooth| !smooth.lambda.is_empty()) {
            family += &format!("; smoothness by {}", self.method.to_uppercase());
        }
        paragraph(f, "Family   ", &family)?;
        write!(f, "Rows     {}", count(self.rows_used))?;
        if self.rows_dropped > 0 {
            write!(f, " ({} more dropped for missing values)", count(self.rows_dropped))?;
        }
        writeln!(f)?;
        if self.converged { Ok(()) } else { writeln!(f, "Status   NOT CONVERGED") }
    }

    fn write_tables(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (ratio, joint) = if self.scale_estimated { ("t", "F") } else { ("z", "Chi-sq") };
        let coefficients = self.coefficients.iter().map(|c| {
            let (estimate, se) = (significant(c.estimate, 5), significant(c.se, 4));
            [c.name.clone(), estimate, se, fixed(c.statistic, 2), p_value(c.p_value)]
        });
        table(f, ["Coefficient", "Estimate", "Std. error", ratio, "p-value"], coefficients)?;

        let terms = self.terms.iter().map(|term| {
            let (label, test) = (term.label.clone(), term.test);
            [label, fixed(test.df, 0), fixed(test.statistic, 2), p_value(test.p_value)]
        });
        table(f, ["Term", "df", joint, "p-value"], terms)?;

        let smooths = self.smooths.iter().map(|smooth| {
            let (basis, test) = (smooth.bases.join(","), smooth.test);
            let (k, edf, df) = (count(smooth.k), fixed(smooth.edf, 2), fixed(test.df, 2));
            let (statistic, p) = (fixed(test.statistic, 2), p_value(test.p_value));
            [smooth.label.clone(), basis, k, edf, df, statistic, p]
        });
        table(f, ["Smooth", "Basis", "k", "edf", "Test df", joint, "p-value"], smooths)?;

        let components = self.variance_components.iter().map(|component| {
            let numbers = [component.sd, component.lower, component.upper];
            let [sd, lower, upper] = numbers.map(|number| significant(number, 4));
            [component.label.clone(), sd, lower, upper]
        });
        table(f, ["Random effect", "Std. dev.", "Lower 95%", "Upper 95%"], components)
    }
}

/// The notes are left to the caller, which may send them elsewhere; `{:#}` includes them.
impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_heading(f)?;
        self.write_tables(f)?;
        writeln!(f)?;
        let (deviance, null) = (significant(self.deviance, 5), significant(self.null_deviance, 5));
        let explained = percent(self.deviance_explained);
        writeln!(f, "Deviance {deviance} of {null}: {explained} explained")?;
        writeln!(f, "edf      {}, leaving {}", fixed(self.edf, 2), fixed(self.residual_df, 2))?;
        if self.scale_estimated {
            write!(f, "Scale    {}", significant(self.scale, 4))?;
            if self.family == "gaussian" {
                write!(f, " (residual std. dev. {})", significant(self.scale.sqrt(), 4))?;
            }
            writeln!(f)?;
        }
        if let Some(aic) = self.aic {
            let likelihood = fixed(self.log_likelihood, 2);
            writeln!(f, "AIC      {} (log-likelihood {likelihood})", fixed(aic, 2))?;
        }
        if f.alternate() {
            self.notes.iter().try_for_each(|note| paragraph(f, "Note     ", note))?;
        }
        Ok(())
    }
}
