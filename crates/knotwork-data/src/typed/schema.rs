//! Deciding from their types how wanted columns are read.

use std::sync::Arc;

use arrow_schema::{DataType, Field, SchemaRef};
use knotwork_core::{Kind, Reading, Wanted};

use super::arrays::Conversion;
use crate::cells::{Conventions, Storage, tidy};
use crate::dataset::{Draft, Outcome, Part};
use crate::input::Header;
use crate::{ReadError, ReadOptions};

/// The columns of one file.
#[derive(Debug)]
pub(crate) struct Columns {
    pub header: Header,
    pub(super) schema: SchemaRef,
    /// The fields from this one on are text taken from folders' names.
    pub(super) stored: usize,
}

/// What a column's type says about it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Nature {
    Values(Kind),
    /// Levels in an order that someone chose.
    Categories,
    Text(Storage),
    /// Only nulls, of no type.
    Nothing,
}

impl Columns {
    pub(super) fn new(file: &str, schema: SchemaRef) -> Result<Self, ReadError> {
        let names = schema.fields().iter().map(|field| tidy(field.name()).into_owned());
        let stored = schema.fields().len();
        Ok(Self { header: Header::new(file, names.collect())?, schema, stored })
    }

    fn nature(&self, position: usize) -> Result<Nature, ReadError> {
        let field = self.schema.field(position);
        if position >= self.stored {
            return Ok(Nature::Text(Storage::Untyped));
        }
        let nature = nature_of(field.data_type()).ok_or_else(|| ReadError::ColumnType {
            file: self.header.file().to_owned(),
            column: field.name().clone(),
            data_type: field.data_type().to_string(),
        })?;
        Ok(if self.is_categorical(field) { Nature::Categories } else { nature })
    }

    fn is_categorical(&self, field: &Field) -> bool {
        let pandas_says_so = || {
            let metadata = self.schema.metadata().get("pandas")?;
            let metadata: serde_json::Value = serde_json::from_str(metadata).ok()?;
            let mut columns = metadata["columns"].as_array()?.iter();
            let column = columns.find(|column| column["field_name"] == **field.name())?;
            Some(column["pandas_type"] == "categorical")
        };
        field.dict_is_ordered().is_some_and(|ordered| ordered || pandas_says_so() == Some(true))
    }
}

fn nature_of(data_type: &DataType) -> Option<Nature> {
    use DataType::*;
    Some(match data_type {
        Null => Nature::Nothing,
        Boolean => Nature::Values(Kind::Boolean),
        Date32 | Date64 | Timestamp(..) => Nature::Values(Kind::Date),
        Duration(_) | Time32(_) | Time64(_) => Nature::Values(Kind::Number),
        number if number.is_numeric() => Nature::Values(Kind::Number),
        Utf8 | LargeUtf8 | Utf8View | Binary | LargeBinary | BinaryView => {
            Nature::Text(Storage::Typed)
        }
        Dictionary(_, values) => return nature_of(values),
        _ => return None,
    })
}

/// The wanted columns of some files.
pub(super) struct Selection {
    pub conversions: Vec<Conversion>,
    /// For each file, where each wanted column stands.
    pub positions: Vec<Vec<usize>>,
    outcomes: Vec<Outcome>,
    conventions: Arc<Conventions>,
    notes: Vec<String>,
}

impl Selection {
    pub fn new(
        files: &[&Columns],
        wanted: &[Wanted],
        options: &ReadOptions,
    ) -> Result<Self, ReadError> {
        let positions = files.iter().map(|file| file.header.locate(wanted));
        let positions = positions.collect::<Result<Vec<_>, _>>()?;
        let conventions = Arc::new(Conventions::new(options, false, std::iter::empty()));
        let (mut conversions, mut outcomes, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        for (column, wanted) in wanted.iter().enumerate() {
            let stands = files.iter().zip(&positions).map(|(file, at)| (*file, at[column]));
            let nature = shared_nature(stands, &wanted.name)?;
            let outcome = outcome(nature, wanted.reading);
            conversions.push(Conversion {
                name: wanted.name.clone(),
                reading: wanted.reading,
                as_labels: matches!(outcome, Outcome::Text(_) | Outcome::Settled(Kind::Label)),
                ordered: nature == Nature::Categories,
                sorts_numbers: false,
                conventions: conventions.clone(),
            });
            outcomes.push(outcome);
            if let DataType::Timestamp(_, Some(zone)) =
                files[0].schema.field(positions[0][column]).data_type()
                && !["UTC", "Etc/UTC", "+00:00"].contains(&&**zone)
            {
                notes.push(format!("column `{}` is read in UTC, not in {zone} time", wanted.name));
            }
        }
        Ok(Self { conversions, positions, outcomes, conventions, notes })
    }

    pub fn draft(self, parts: Vec<Part>) -> Draft {
        let conventions = Arc::unwrap_or_clone(self.conventions);
        Draft { parts, outcomes: self.outcomes, conventions, notes: self.notes }
    }
}

/// The nature of a column in all the files that give it one.
fn shared_nature<'a>(
    stands: impl Iterator<Item = (&'a Columns, usize)>,
    name: &str,
) -> Result<Nature, ReadError> {
    let mut first: Option<(Nature, &Columns, usize)> = None;
    for (file, position) in stands {
        match (file.nature(position)?, first) {
            (Nature::Nothing, _) => {}
            (nature, None) => first = Some((nature, file, position)),
            (nature, Some((known, ..))) if nature == known => {}
            (_, Some((_, other, at))) => {
                let (here, there) = (file.schema.field(position), other.schema.field(at));
                let (here, there) = (here.data_type(), there.data_type());
                let difference = format!("`{name}` has the type {here}, not {there}");
                return Err(file.header.differs_from(&other.header, difference));
            }
        }
    }
    Ok(first.map_or(Nature::Nothing, |(nature, ..)| nature))
}

fn outcome(nature: Nature, reading: Reading) -> Outcome {
    match (nature, reading) {
        (_, Reading::As(Kind::Label)) => Outcome::Settled(Kind::Label),
        (Nature::Nothing, Reading::As(kind)) => Outcome::Settled(kind),
        (Nature::Values(own), Reading::As(kind)) if own == kind => Outcome::Settled(kind),
        (Nature::Values(Kind::Boolean), Reading::As(Kind::Number)) => {
            Outcome::Settled(Kind::Number)
        }
        // Any other change of kind goes by way of text, so that each cell is checked.
        (_, Reading::As(_)) => Outcome::Text(Storage::Untyped),
        (Nature::Nothing, _) => Outcome::Settled(Kind::Number),
        (Nature::Values(kind), _) => Outcome::Settled(kind),
        (Nature::Categories, _) => Outcome::Settled(Kind::Label),
        (Nature::Text(storage), _) => Outcome::Text(storage),
    }
}
