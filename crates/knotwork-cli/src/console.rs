//! Notes, errors and progress, which go to standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Work that ends sooner than this shows no bar.
const DELAY: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);
const STEPS: u64 = 1000;

/// Standard error. It has a progress bar only if it is a terminal.
#[derive(Clone)]
pub struct Console {
    bar: Option<ProgressBar>,
}

impl Console {
    pub fn new() -> Self {
        Self { bar: io::stderr().is_terminal().then(delayed_bar) }
    }

    /// Names work whose length is not known.
    pub fn begin(&self, work: &'static str) {
        if let Some(bar) = &self.bar {
            bar.set_style(style("{spinner} {msg} {elapsed}"));
            bar.set_message(work);
        }
    }

    /// Names work, and the share of it that is done.
    pub fn advance(&self, work: impl Display, done: f64) {
        if let Some(bar) = &self.bar {
            bar.set_style(style("{spinner} {msg} [{bar:24}] {elapsed}"));
            bar.set_message(work.to_string());
            bar.set_position((done * STEPS as f64) as u64);
        }
    }

    pub fn end_progress(&self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
            bar.set_draw_target(ProgressDrawTarget::hidden());
        }
    }

    pub fn notes(&self, notes: impl IntoIterator<Item = impl Display>) {
        notes.into_iter().for_each(|note| self.line(&format!("note: {note}\n")));
    }

    pub fn error(&self, error: impl Display) {
        self.line(&format!("error: {error}\n"));
    }

    fn line(&self, line: &str) {
        // If standard error fails, there is nowhere left to say so.
        let write = || drop(io::stderr().write_all(line.as_bytes()));
        self.bar.as_ref().map_or_else(write, |bar| bar.suspend(write));
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid").progress_chars("=> ")
}

fn delayed_bar() -> ProgressBar {
    let bar = ProgressBar::with_draw_target(Some(STEPS), ProgressDrawTarget::hidden());
    bar.set_style(style("{spinner} {elapsed}"));
    let shown = bar.clone();
    // Without its thread the bar stays hidden, and the work goes on.
    let _ = thread::Builder::new().spawn(move || {
        thread::sleep(DELAY);
        if !shown.is_finished() {
            shown.set_draw_target(ProgressDrawTarget::stderr());
            shown.enable_steady_tick(TICK);
        }
    });
    bar
}
