//! `knotwork effect`.

use std::path::PathBuf;

use clap::Args;
use knotwork::inference::{Effect, EffectOptions};
use knotwork::stream::Stream;

use crate::console::Console;
use crate::failure::Result;
use crate::input::{MODEL_HELP, Reader, load_model, load_rows};
use crate::output::Output;

const EXAMPLES: &str = "Examples:
  knotwork effect co2.json --term 's(time)' --derivative 1 --simultaneous
  knotwork effect heart.json --term 's(age)' --reference age=50 --exp
  knotwork effect growth.json --term 's(age):sexfemale' --minus 's(age):sexmale'";

#[derive(Args)]
#[command(after_help = EXAMPLES, mut_group("Reader", |group| group.requires("at")))]
pub struct TermEffect {
    #[arg(help = MODEL_HELP)]
    model: PathBuf,
    /// The term's label in the summary, such as 's(x)'
    #[arg(long)]
    term: String,
    /// Evaluate at the rows of these data [default: a grid over the training range]
    #[arg(long, value_name = "DATA")]
    at: Option<PathBuf>,
    /// The grid's points along each input [default: 200 for a curve, 40 for a surface]
    #[arg(long, value_name = "N", conflicts_with = "at")]
    points: Option<usize>,
    /// The order of the derivative
    #[arg(long, value_name = "N", default_value_t = 0)]
    derivative: usize,
    /// The column in which to differentiate [default: the term's first]
    #[arg(long, value_name = "COLUMN", requires = "derivative")]
    along: Option<String>,
    /// Make the band hold the whole curve at once
    #[arg(long)]
    simultaneous: bool,
    /// Subtract the term's value here, as in x=70; repeat it for each input
    #[arg(long, value_name = "COLUMN=VALUE", value_parser = assignment)]
    reference: Vec<(String, String)>,
    /// Subtract another term, such as another level's curve
    #[arg(long, value_name = "TERM")]
    minus: Option<String>,
    /// Exponentiate, for relative risks and odds ratios
    #[arg(long)]
    exp: bool,
    /// The band's coverage
    #[arg(long, default_value_t = EffectOptions::default().level)]
    level: f64,
    /// Write to this file [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    reader: Reader,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (column, value) = text.split_once('=').ok_or("give a column and a value, as in x=70")?;
    Ok((column.trim().to_owned(), value.trim().to_owned()))
}

impl TermEffect {
    pub fn run(self, console: &Console) -> Result {
        let output = Output::new(self.out.as_deref(), console)?;
        output.spare(&self.model)?;
        let model = load_model(&self.model, console)?;
        let options = EffectOptions {
            derivative: self.derivative,
            along: self.along,
            simultaneous: self.simultaneous,
            reference: self.reference,
            minus: self.minus,
            exp: self.exp,
            level: self.level,
            points: self.points,
            ..EffectOptions::default()
        };
        let effect = Effect::new(&model, &self.term, options)?;
        let Some(location) = &self.at else { return output.table(&effect.on_grid()?) };
        let data = self.reader.open(location, console)?;
        output.spare_data(&data)?;
        let rows = load_rows(&data, effect.wanted(data.names()), &[], console)?;
        output.stream(Stream::effect(&effect), rows)
    }
}
