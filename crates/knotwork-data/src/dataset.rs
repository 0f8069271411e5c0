//! The wanted columns of an input, in parts.

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use knotwork_core::{DataError, Field, Kind, Source, Table, Wanted};

use crate::block::{Block, Values};
use crate::cells::{Conventions, Notation, Storage, Survey};
use crate::store::{Spilled, Store};
use crate::typed::{self, ParquetSlice};
use crate::{ReadError, budget::Budget};

/// Columns that have been read, or will be on demand. Its tables carry the wanted columns, in
/// the order and under the names that they were wanted by.
#[derive(Debug)]
pub struct Dataset {
    fields: Vec<Field>,
    parts: Vec<Part>,
    /// For each column, how to read the text that parts read on demand will hold.
    notations: Vec<Option<Notation>>,
    notes: Vec<String>,
}

/// A block, or the means to get it.
#[derive(Debug)]
pub(crate) enum Part {
    Held(Block),
    Spilled(Spilled),
    Parquet(ParquetSlice),
}

impl Part {
    fn rows(&self) -> usize {
        match self {
            Self::Held(block) => block.rows,
            Self::Spilled(spilled) => spilled.rows,
            Self::Parquet(slice) => slice.rows(),
        }
    }

    fn inspect(&self, look: impl FnOnce(&Block)) -> Result<(), ReadError> {
        match self {
            Self::Held(block) => look(block),
            Self::Spilled(spilled) => look(&spilled.read()?),
            Self::Parquet(slice) => look(&slice.read()?),
        }
        Ok(())
    }
}

/// What a reader has made of a column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outcome {
    Settled(Kind),
    /// Its blocks hold labels, whose meaning depends on all the rows.
    Text(Storage),
}

/// All that a reader hands over.
pub(crate) struct Draft {
    pub parts: Vec<Part>,
    pub outcomes: Vec<Outcome>,
    pub conventions: Conventions,
    pub notes: Vec<String>,
}

impl Draft {
    /// Decides what the columns of text hold, and converts those that are not labels.
    pub fn settle(mut self, wanted: &[Wanted], budget: Budget) -> Result<Dataset, ReadError> {
        let mut notes = std::mem::take(&mut self.notes);
        let surveys = self.survey()?;
        let (mut fields, mut notations) = (Vec::new(), Vec::new());
        for ((wanted, outcome), survey) in wanted.iter().zip(&self.outcomes).zip(&surveys) {
            let (kind, notation) = match *outcome {
                Outcome::Settled(kind) => (kind, None),
                Outcome::Text(storage) => match survey.verdict(wanted, storage)? {
                    Some(notation) => (notation.kind(), Some(notation)),
                    None => {
                        notes.extend(survey.doubt_about_labels(wanted));
                        (Kind::Label, None)
                    }
                },
            };
            fields.push(Field { name: wanted.name.clone(), kind });
            notations.push(notation);
        }
        let mut parts = self.parts;
        if notations.iter().any(Option::is_some) {
            let store = Store::new(budget);
            let convert = |part| match part {
                Part::Held(block) => store.keep(interpret(block, &notations)),
                Part::Spilled(spilled) => store.keep(interpret(spilled.read()?, &notations)),
                Part::Parquet(_) => Ok(part),
            };
            parts = parts.into_iter().map(convert).collect::<Result<_, _>>()?;
        }
        parts.retain(|part| part.rows() > 0);
        Ok(Dataset { fields, parts, notations, notes })
    }

    fn survey(&self) -> Result<Vec<Survey<'_>>, ReadError> {
        let mut surveys = vec![Survey::new(&self.conventions); self.outcomes.len()];
        let is_text = |column: &usize| matches!(self.outcomes[*column], Outcome::Text(_));
        let text_columns: Vec<usize> = (0..self.outcomes.len()).filter(is_text).collect();
        for part in self.parts.iter().filter(|_| !text_columns.is_empty()) {
            part.inspect(|block| {
                for &column in &text_columns {
                    if let Values::Labels(labels) = &block.columns[column] {
                        surveys[column].add(labels, &*block.origin);
                    }
                }
            })?;
        }
        Ok(surveys)
    }
}

fn interpret(mut block: Block, notations: &[Option<Notation>]) -> Block {
    for (values, notation) in block.columns.iter_mut().zip(notations) {
        if let (Values::Labels(labels), Some(notation)) = (&values, notation) {
            *values = Values::Floats(notation.read_labels(labels));
        }
    }
    block
}

impl Dataset {
    /// Takes columns from Arrow batches. Arrays of `f64` without nulls are shared, not copied.
    ///
    /// A dictionary keeps the order of its levels if its field is marked as ordered, or if the
    /// schema's pandas metadata calls it categorical.
    pub fn from_batches(
        schema: SchemaRef,
        batches: &[RecordBatch],
        wanted: &[Wanted],
    ) -> Result<Self, ReadError> {
        typed::read_batches(&schema, batches, wanted)?.settle(wanted, Budget::new(Some(u64::MAX)))
    }

    /// The number of rows in all parts.
    pub fn rows(&self) -> usize {
        self.parts.iter().map(Part::rows).sum()
    }

    /// What a user should be told about the reading, such as lines that were skipped.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    fn named<'a>(
        &self,
        table: Table<'a>,
        columns: impl Iterator<Item = knotwork_core::Column<'a>>,
    ) -> Result<Table<'a>, DataError> {
        let mut named = self.fields.iter().zip(columns);
        named.try_fold(table, |table, (field, column)| table.with(&field.name, column))
    }
}

impl Source for Dataset {
    fn fields(&self) -> Vec<Field> {
        self.fields.clone()
    }

    /// At least one, so that data with no rows still show their columns.
    fn parts(&self) -> usize {
        self.parts.len().max(1)
    }

    fn part(&self, index: usize) -> Result<Table<'_>, DataError> {
        let kinds = self.fields.iter().map(|field| field.kind);
        let frame = |block: &Block| Table::of_length(block.rows).with_origin(block.origin.clone());
        let block = match self.parts.get(index) {
            None => {
                let columns = kinds.map(|kind| Values::empty(kind).into_column(kind));
                return self.named(Table::of_length(0), columns);
            }
            Some(Part::Held(block)) => {
                let columns = block.columns.iter().zip(kinds);
                return self.named(frame(block), columns.map(|(values, kind)| values.lend(kind)));
            }
            Some(Part::Spilled(spilled)) => spilled.read()?,
            Some(Part::Parquet(slice)) => interpret(slice.read()?, &self.notations),
        };
        let table = frame(&block);
        let columns = block.columns.into_iter().zip(kinds);
        self.named(table, columns.map(|(values, kind)| values.into_column(kind)))
    }

    fn fits_in_memory(&self) -> bool {
        self.parts.iter().all(|part| matches!(part, Part::Held(_)))
    }
}
