//! Where results go: standard output, or a file that is replaced whole or not at all.

use std::fmt::Display;
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use knotwork::core::{Source, Table};
use knotwork::data::{Data, TableWriter};
use knotwork::model::write_atomically;
use knotwork::stream::Stream;
use same_file::Handle;
use serde::Serialize;

use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::interruption::Deferral;

/// Standard output, or the file of `--out`.
pub struct Output<'a> {
    path: Option<&'a Path>,
    console: &'a Console,
}

/// What can go wrong while output is produced.
enum Stopped {
    Writing(io::Error),
    Computing(knotwork::Error),
}

impl From<io::Error> for Stopped {
    fn from(error: io::Error) -> Self {
        Self::Writing(error)
    }
}

impl From<knotwork::Error> for Stopped {
    fn from(error: knotwork::Error) -> Self {
        Self::Computing(error)
    }
}

impl<'a> Output<'a> {
    pub fn standard(console: &'a Console) -> Self {
        Self { path: None, console }
    }

    /// Checks, before any long work, that a file can be written. No path, or `-`, is standard output.
    pub fn new(path: Option<&'a Path>, console: &'a Console) -> Result<Self> {
        let output = Self { path: path.filter(|path| !names_standard_output(path)), console };
        output.path.map_or(Ok(()), check_writable).map_err(|reason| output.failure(reason))?;
        Ok(output)
    }

    pub fn is_standard(&self) -> bool {
        self.path.is_none()
    }

    pub fn is_terminal(&self) -> bool {
        self.is_standard() && io::stdout().is_terminal()
    }

    /// Refuses to replace an input, under whatever name.
    pub fn spare(&self, input: &Path) -> Result {
        self.spare_handle(input.display(), || identity(input))
    }

    /// Refuses to replace any file of the data.
    pub fn spare_data(&self, data: &Data) -> Result {
        if data.files().is_empty() {
            return self.spare_handle("on standard input", || Handle::stdin().ok());
        }
        data.files().iter().try_for_each(|file| self.spare(file))
    }

    fn spare_handle(&self, name: impl Display, input: impl Fn() -> Option<Handle>) -> Result {
        let Some(path) = self.path else { return Ok(()) };
        if identity(path).is_some_and(|own| Some(own) == input()) {
            let path = path.display();
            let message =
                format!("--out {path} would overwrite the input {name}; choose another name");
            return Err(Failure::Usage(message));
        }
        Ok(())
    }

    pub fn bytes(&self, bytes: &[u8]) -> Result {
        self.write(|out| Ok(out.write_all(bytes).and_then(|()| out.flush())?))
    }

    /// Writes text, which ends with one line break.
    pub fn text(&self, text: impl Display) -> Result {
        self.bytes(format!("{}\n", text.to_string().trim_end()).as_bytes())
    }

    pub fn json(&self, value: &impl Serialize) -> Result {
        self.text(serde_json::to_string_pretty(value).map_err(|error| self.failure(error.into()))?)
    }

    /// Writes a result for a person, or as JSON.
    pub fn report(&self, report: &(impl Display + Serialize), as_json: bool) -> Result {
        if as_json { self.json(report) } else { self.text(report) }
    }

    pub fn table(&self, table: &Table<'_>) -> Result {
        self.write(|out| Ok(TableWriter::new(out).write(table)?))
    }

    /// Writes a result for each row as it is computed, and then shows the notes.
    pub fn stream(&self, stream: Stream<'_>, source: &dyn Source) -> Result {
        let notes = self.write(|out| {
            let mut writer = TableWriter::new(out);
            stream.run(source, |batch| {
                self.console.advance("Writing", batch.done);
                Ok(writer.write(&batch.table)?)
            })
        })?;
        self.console.notes(notes);
        Ok(())
    }

    fn write<T>(&self, produce: impl FnOnce(&mut dyn Write) -> Result<T, Stopped>) -> Result<T> {
        // The bar would garble results that reach the terminal, directly or through a pipe.
        if self.is_standard() {
            self.console.end_progress();
        }
        let outcome = match self.path {
            None => produce(&mut io::stdout().lock()),
            Some(path) => write_file(path, produce),
        };
        outcome.map_err(|stopped| match stopped {
            Stopped::Writing(reason) => self.failure(reason),
            Stopped::Computing(error) => error.into(),
        })
    }

    fn failure(&self, reason: io::Error) -> Failure {
        let file = self.path.map_or("standard output".into(), |path| path.display().to_string());
        Failure::Write { file, reason }
    }
}

/// Replacing the file behind `/dev/stdout` would lose what `>>` was asked to keep.
fn names_standard_output(path: &Path) -> bool {
    path == Path::new("-") || identity(path).is_some_and(|own| Handle::stdout().ok() == Some(own))
}

/// What tells a regular file from all others. Opening a pipe to identify it could wait for ever.
fn identity(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

fn write_file<T>(
    path: &Path,
    produce: impl FnOnce(&mut dyn Write) -> Result<T, Stopped>,
) -> Result<T, Stopped> {
    // A device or a pipe needs no scratch file, and may block for as long as it likes.
    if path.exists() && !path.is_file() {
        return produce(&mut fs::File::options().write(true).open(path)?);
    }
    let deferral = Deferral::begin()?;
    let mut produced = None;
    write_atomically(path, |file| {
        produce(&mut deferral.watch(file)).map(|value| produced = Some(value))
    })?;
    Ok(produced.expect("a write that succeeds has run its function"))
}

fn check_writable(path: &Path) -> io::Result<()> {
    let names_a_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    let target = match fs::metadata(path) {
        _ if names_a_folder || path.is_dir() => {
            return Err(io::Error::other("it is a folder; give a file's name"));
        }
        Ok(metadata) if !metadata.is_file() => return Ok(()),
        Ok(metadata) if metadata.permissions().readonly() => {
            return Err(io::Error::other("it is read-only"));
        }
        Ok(_) => fs::canonicalize(path)?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => std::path::absolute(path)?,
        Err(error) => return Err(error),
    };
    match tempfile::tempfile_in(target.parent().unwrap_or(&target)) {
        Ok(_) => Ok(()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err(io::Error::other("its folder does not exist"))
        }
        // The kind alone, since the error's text names the file that was tried.
        Err(error) => Err(error.kind().into()),
    }
}
