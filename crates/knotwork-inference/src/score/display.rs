//! A score as a person reads it.

use std::fmt;

use super::{Measures, Score};
use crate::text::{count, paragraph, percent, significant, table};

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = &self.overall;
        let [deviance, null, actual, expected] =
            [all.deviance, all.null_deviance, all.actual, all.expected].map(|x| significant(x, 5));
        let [rmse, mae, ratio] = [all.rmse, all.mae, all.ratio].map(|x| significant(x, 4));
        writeln!(f, "Rows      {}", count(all.rows))?;
        let explained = percent(all.deviance_explained);
        writeln!(
            f,
            "Deviance  {deviance}, and {null} for the constant model: {explained} explained"
        )?;
        if all.rmse.is_some() {
            writeln!(f, "Error     {rmse} root mean square, {mae} mean absolute")?;
            writeln!(f, "Total     {actual} actual, {expected} expected: a ratio of {ratio}")?;
        }
        if all.coverage.is_some() {
            let (coverage, level) = (percent(all.coverage), percent(self.level));
            writeln!(
                f,
                "Coverage  {coverage} of the rows lie in their {level} prediction interval"
            )?;
        }
        if all.accuracy.is_some() {
            writeln!(f, "Accuracy  {}", percent(all.accuracy))?;
        }
        self.notes.iter().try_for_each(|note| paragraph(f, "Note      ", note))?;
        let Some(by) = &self.by else { return Ok(()) };
        let line = |(label, m): (String, &Measures)| {
            let [deviance, rmse, actual, expected] =
                [m.deviance, m.rmse, m.actual, m.expected].map(|x| significant(x, 4));
            let [explained, covered, right] =
                [m.deviance_explained, m.coverage, m.accuracy].map(percent);
            [label, count(m.rows), deviance, explained, rmse, actual, expected, covered, right]
        };
        let header = [
            by,
            "Rows",
            "Deviance",
            "Explained",
            "RMSE",
            "Actual",
            "Expected",
            "Coverage",
            "Accuracy",
        ];
        table(f, header, self.lines().map(line))
    }
}
