//! Data that know their columns' names, and give only the columns that are wanted.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use knotwork::core::{DataError, Field, Source, Table, Wanted, find_name};
use knotwork::data::{self, Dataset, ReadError, ReadOptions, parse_size};
use knotwork::inference::{Condition, Filtered};
use pyo3::prelude::*;

use crate::columns::{Batches, Column, Stream};
use crate::failure::{KnotworkWarning, Result, warn};
use crate::running::{Interruption, interruptibly};

/// The options for files, as text.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct FileOptions {
    #[pyo3(default)]
    encoding: Option<String>,
    #[pyo3(default)]
    separator: Option<String>,
    #[pyo3(default)]
    decimal: Option<String>,
    #[pyo3(default)]
    date_order: Option<String>,
    missing: Vec<String>,
    #[pyo3(default)]
    header_line: Option<NonZeroUsize>,
    #[pyo3(default)]
    memory: Option<String>,
}

impl FileOptions {
    fn parse(self) -> Result<ReadOptions, ReadError> {
        fn parsed<T: FromStr>(text: Option<String>) -> Result<Option<T>, T::Err> {
            text.as_deref().map(str::parse).transpose()
        }
        Ok(ReadOptions {
            encoding: parsed(self.encoding)?,
            separator: parsed(self.separator)?,
            decimal: parsed(self.decimal)?,
            date_order: parsed(self.date_order)?,
            missing: self.missing,
            header_line: self.header_line,
            memory: self.memory.as_deref().map(parse_size).transpose()?,
        })
    }
}

enum Holder {
    Files(Arc<data::Input>),
    /// A function from positions among the names to `knotwork._inputs.Fetched`.
    Frame(Py<PyAny>),
}

/// Files, or a frame in Python's memory.
#[pyclass(frozen, module = "knotwork._native")]
pub struct Input {
    pub names: Vec<String>,
    holder: Holder,
    condition: Option<Condition>,
    threads: Option<NonZeroUsize>,
}

#[pymethods]
impl Input {
    #[staticmethod]
    fn files(
        py: Python<'_>,
        location: PathBuf,
        options: FileOptions,
        condition: Option<&str>,
        threads: Option<NonZeroUsize>,
    ) -> Result<Self> {
        let options = options.parse()?;
        let open = move |_: &_| Ok(data::Input::open(&location, &options)?);
        let files = interruptibly(py, usize::MAX, threads, open)?;
        let condition = condition.map(Condition::parse).transpose()?;
        Ok(Self {
            names: files.names().to_vec(),
            holder: Holder::Files(files.into()),
            condition,
            threads,
        })
    }

    #[staticmethod]
    fn frame(
        names: Vec<String>,
        fetch: Py<PyAny>,
        condition: Option<&str>,
        threads: Option<NonZeroUsize>,
    ) -> Result<Self> {
        let condition = condition.map(Condition::parse).transpose()?;
        Ok(Self { names, holder: Holder::Frame(fetch), condition, threads })
    }
}

impl Input {
    /// The wanted columns, and those of the condition.
    fn widened(&self, wanted: Vec<Wanted>) -> Vec<Wanted> {
        self.condition.iter().fold(wanted, |wanted, condition| condition.wanted(wanted))
    }

    /// Where the columns that [`read`](Self::read) would take stand among the names.
    pub fn positions(&self, wanted: Vec<Wanted>) -> Result<Vec<usize>> {
        let position = |wanted: &Wanted| find_name(&wanted.name, &self.names);
        let found = self.widened(wanted).iter().map(position).collect::<Result<Vec<_>, _>>();
        let mut positions = found?;
        positions.sort_unstable();
        positions.dedup();
        Ok(positions)
    }

    /// Does some work on the wanted columns, and warns of the reader's notes.
    pub fn read<T: Send + 'static>(
        &self,
        py: Python<'_>,
        wanted: Vec<Wanted>,
        work: impl FnOnce(&Rows<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (outcome, notes) = self.read_quietly(py, wanted, work)?;
        warn::<KnotworkWarning>(py, notes)?;
        Ok(outcome)
    }

    /// The same, but it returns the notes.
    pub fn read_quietly<T: Send + 'static>(
        &self,
        py: Python<'_>,
        wanted: Vec<Wanted>,
        work: impl FnOnce(&Rows<'_>) -> Result<T> + Send + 'static,
    ) -> Result<(T, Vec<String>)> {
        type Load = Box<dyn FnOnce(&[Wanted]) -> Result<Dataset, ReadError> + Send>;
        let (size, load): (usize, Load) = match &self.holder {
            Holder::Files(files) => {
                let files = files.clone();
                (usize::MAX, Box::new(move |wanted| files.load(wanted)))
            }
            Holder::Frame(fetch) => {
                let frame = fetched(fetch.bind(py), self.positions(wanted.clone())?)?;
                let size = frame.rows();
                (size, Box::new(move |w| Dataset::from_batches(frame.schema, &frame.batches, w)))
            }
        };
        let (wanted, condition) = (self.widened(wanted), self.condition.clone());
        interruptibly(py, size, self.threads, move |interruption| {
            let dataset = load(&wanted)?;
            let filtered = condition.map(|kept| Filtered::new(&dataset, kept)).transpose()?;
            let source = filtered.as_ref().map_or(&dataset as &dyn Source, |rows| rows);
            Ok((work(&Rows { source, interruption })?, dataset.notes().to_vec()))
        })
    }
}

fn fetched(fetch: &Bound<'_, PyAny>, positions: Vec<usize>) -> Result<Batches> {
    let (base, columns): (Bound<'_, PyAny>, Vec<Column<'_>>) =
        fetch.call1((positions,))?.extract()?;
    let batches = match (base.extract(), base.cast::<Stream>()) {
        (Ok(rows), _) => Batches::of_length(rows)?,
        (_, Ok(stream)) => stream.get().0.clone(),
        _ => Batches::from_stream(&base)?,
    };
    batches.with(columns)
}

/// A source that gives no more parts after Ctrl-C, which ends whatever is reading it.
pub struct Rows<'a> {
    source: &'a dyn Source,
    pub interruption: &'a Arc<Interruption>,
}

impl Rows<'_> {
    pub fn unless_interrupted(&self) -> Result<(), DataError> {
        match self.interruption.is_requested() {
            true => Err(DataError::Reader("the work was interrupted".into())),
            false => Ok(()),
        }
    }
}

impl Source for Rows<'_> {
    fn fields(&self) -> Vec<Field> {
        self.source.fields()
    }

    fn parts(&self) -> usize {
        self.source.parts()
    }

    fn part(&self, index: usize) -> Result<Table<'_>, DataError> {
        self.unless_interrupted()?;
        self.source.part(index)
    }

    fn fits_in_memory(&self) -> bool {
        self.source.fits_in_memory()
    }
}
