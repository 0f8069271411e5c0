//! `knotwork fit`.

use std::fmt;
use std::path::PathBuf;

use clap::{Args, value_parser};
use knotwork::FitOptions;
use knotwork::inference::{Folds, Score, Summary, cross_validate};
use serde::Serialize;

use super::score::with_notes_shown;
use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::input::{DATA_HELP, Reader, load_rows};
use crate::output::Output;

const EXAMPLES: &str = r#"Examples:
  knotwork fit co2.csv --formula 'co2 ~ s(time) + s(day, bs="cc", period=366)' --out co2.json
  knotwork fit heart.csv --formula 'chd ~ s(age) + famhist' --family binomial --cv 5
  knotwork fit 'claims/*.parquet' --formula 'n ~ s(age) + offset(log(years))' --family nb"#;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Fit {
    #[arg(help = DATA_HELP)]
    data: PathBuf,
    /// The model in R's syntax, as in 'y ~ s(x) + group'
    #[arg(long)]
    formula: String,
    /// gaussian, binomial, poisson, gamma, inverse-gaussian, quasipoisson, quasibinomial, nb,
    /// tweedie, beta, scaled-t or multinomial [default: gaussian]
    #[arg(long)]
    family: Option<String>,
    /// identity, log, logit, probit, cloglog, cauchit, inverse, sqrt or inverse-square [default:
    /// the family's own]
    #[arg(long)]
    link: Option<String>,
    /// The column of prior weights
    #[arg(long, value_name = "COLUMN")]
    weights: Option<String>,
    /// The criterion for smoothness: reml, ml or gcv [default: reml]
    #[arg(long)]
    method: Option<String>,
    /// Let the fit shrink whole smooths to zero
    #[arg(long)]
    select: bool,
    /// Also cross-validate, with this many folds
    #[arg(long, value_name = "FOLDS", value_parser = value_parser!(u32).range(2..))]
    cv: Option<u32>,
    /// Make each fold a run of neighbouring rows, as a time series needs
    #[arg(long, requires = "cv")]
    blocked: bool,
    /// Save the model to this file
    #[arg(long, value_name = "MODEL")]
    out: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reader: Reader,
}

/// The summary, and the cross-validation if one was asked for.
#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    summary: Summary,
    #[serde(skip_serializing_if = "Option::is_none")]
    cv: Option<Score>,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.summary)?;
        self.cv.iter().try_for_each(|score| write!(f, "\nCross-validation\n{score}"))
    }
}

impl Fit {
    pub fn run(self, console: &Console) -> Result {
        let Self { family, link, weights, method, select, .. } = self;
        let gam = FitOptions { family, link, weights, method, select }.gam(&self.formula)?;
        let saved = Output::new(self.out.as_deref(), console)?;
        if self.out.is_some() && saved.is_standard() {
            let message = "the summary goes to standard output; give --out a file's name";
            return Err(Failure::Usage(message.into()));
        }
        let data = self.reader.open(&self.data, console)?;
        saved.spare_data(&data)?;
        let rows = load_rows(&data, gam.wanted(data.names())?, &[], console)?;

        let shown = console.clone();
        let watched = gam.clone().on_progress(move |progress| {
            shown.advance(format_args!("Fitting, pass {}", progress.pass), progress.done);
            true
        });
        let model = watched.fit(rows)?;
        let save = || match self.out {
            Some(_) => saved.bytes(model.to_json()?.as_bytes()),
            None => Ok(()),
        };
        let (outcome, summary) = rayon::join(save, || Summary::new(&model));
        console.notes(&summary.notes);
        outcome?;

        let validate = |count: u32| {
            console.begin("Cross-validating");
            let (count, blocked) = (count as usize, self.blocked);
            cross_validate(&gam, rows, Folds { count, blocked, ..Folds::default() })
        };
        let cv = self.cv.map(validate).transpose()?;
        let cv = cv.map(|score| with_notes_shown(score, self.json, console));
        Output::standard(console).report(&Report { summary, cv }, self.json)?;
        if model.converged() { Ok(()) } else { Err(Failure::NotConverged) }
    }
}
