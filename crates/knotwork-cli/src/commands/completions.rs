//! `knotwork completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::Cli;
use crate::console::Console;
use crate::failure::Result;
use crate::output::Output;

const EXAMPLES: &str = "Examples:
  source <(knotwork completions bash)
  knotwork completions fish > ~/.config/fish/completions/knotwork.fish";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self, console: &Console) -> Result {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "knotwork", &mut script);
        Output::standard(console).bytes(&script)
    }
}
