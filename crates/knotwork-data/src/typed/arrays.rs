//! Arrow arrays as numbers or labels.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int32Type, Int64Type};
use arrow_array::{Array, ArrayRef, Float64Array, StringArray};
use arrow_buffer::ScalarBuffer;
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{ArrowError, DataType, TimeUnit};
use foldhash::HashMap;
use knotwork_core::{Labels, Origin, Reading};

use super::RowsOf;
use crate::ReadError;
use crate::block::{Floats, Values};
use crate::cells::{Conventions, Levels, NANOSECONDS_PER_DAY, days, tidy};
use crate::cells::{write_boolean, write_date, write_number};

/// How one wanted column is taken from its arrays.
#[derive(Clone, Debug)]
pub(super) struct Conversion {
    pub name: String,
    pub reading: Reading,
    pub as_labels: bool,
    pub ordered: bool,
    /// Whether a dictionary of numbers has lost its order, so that the best one is by value.
    pub sorts_numbers: bool,
    pub conventions: Arc<Conventions>,
}

impl Conversion {
    pub fn values(&self, array: &ArrayRef, origin: &RowsOf) -> Result<Values, ReadError> {
        Ok(match self.as_labels {
            true => Values::Labels(self.labels(array).map_err(|e| self.failure(e, origin))?),
            false => Values::Floats(Floats::Shared(self.floats(array, origin)?)),
        })
    }

    pub fn floats(
        &self,
        array: &ArrayRef,
        origin: &RowsOf,
    ) -> Result<ScalarBuffer<f64>, ReadError> {
        let values = floats(array).map_err(|reason| self.failure(reason, origin))?;
        // Past 2⁵³, whole numbers that name different levels can round to the same value.
        let are_codes = self.reading == Reading::DetectOrLabels && array.data_type().is_integer();
        let bound = if are_codes { 2f64.powi(53) } else { f64::INFINITY };
        let is_beyond = |value: &f64| value.abs() >= bound;
        // A fold has no early exit, so it is vectorised.
        let any_beyond = values.iter().fold(false, |any, value| any | is_beyond(value));
        let Some(row) = any_beyond.then(|| values.iter().position(is_beyond)).flatten() else {
            return Ok(values);
        };
        let (place, column) = (origin.place(row), self.name.clone());
        Err(match are_codes {
            true => ReadError::InexactCode { place, column },
            false => ReadError::Infinite { place, column, cell: values[row].to_string() },
        })
    }

    fn failure(&self, reason: ArrowError, origin: &RowsOf) -> ReadError {
        ReadError::damaged(&origin.file, format!("column `{}`: {reason}", self.name))
    }

    fn labels(&self, array: &ArrayRef) -> Result<Labels<'static>, ArrowError> {
        let dictionary = array.as_any_dictionary_opt();
        let texts = texts(dictionary.map_or(array, |dictionary| dictionary.values()))?;
        let (mut levels, mut known) = (Levels::default(), HashMap::default());
        let mut code = |raw: &str| match tidy(raw) {
            text if self.conventions.is_declared_missing(text.as_bytes()) => Labels::MISSING,
            text => levels.code(&text),
        };
        if let Some(numbers) = dictionary.map(|dictionary| dictionary.values())
            && self.sorts_numbers
            && numbers.data_type().is_numeric()
        {
            let numbers = floats(numbers)?;
            let mut sorted: Vec<_> = numbers.iter().zip(texts.iter()).collect();
            sorted.sort_by(|a, b| a.0.total_cmp(b.0));
            known.extend(sorted.into_iter().filter_map(|(_, raw)| Some((raw?, code(raw?)))));
        }
        let mut codes: Vec<u32> = texts
            .iter()
            .map(|raw| {
                raw.map_or(Labels::MISSING, |raw| *known.entry(raw).or_insert_with(|| code(raw)))
            })
            .collect();
        if let Some(dictionary) = dictionary {
            let keys = cast(dictionary.keys(), &DataType::Int32)?;
            let keys = keys.as_primitive::<Int32Type>().iter();
            let code = |key: Option<i32>| codes.get(key? as usize).copied();
            codes = keys.map(|key| code(key).unwrap_or(Labels::MISSING)).collect();
        }
        Ok(levels.labels(codes, self.ordered))
    }
}

/// A cast that fails where the default one would make a null.
fn cast(array: &dyn Array, to: &DataType) -> Result<ArrayRef, ArrowError> {
    cast_with_options(array, to, &CastOptions { safe: false, ..CastOptions::default() })
}

/// The ticks in a day, for types that count time.
fn ticks_per_day(data_type: &DataType) -> Option<i64> {
    use DataType::*;
    let unit = match data_type {
        Date32 => return Some(1),
        Date64 => &TimeUnit::Millisecond,
        Timestamp(unit, _) | Duration(unit) | Time32(unit) | Time64(unit) => unit,
        _ => return None,
    };
    Some(match unit {
        TimeUnit::Second => NANOSECONDS_PER_DAY / 1_000_000_000,
        TimeUnit::Millisecond => NANOSECONDS_PER_DAY / 1_000_000,
        TimeUnit::Microsecond => NANOSECONDS_PER_DAY / 1_000,
        TimeUnit::Nanosecond => NANOSECONDS_PER_DAY,
    })
}

/// An array's values, with NaN for nulls.
fn floats(array: &dyn Array) -> Result<ScalarBuffer<f64>, ArrowError> {
    let numbers: Float64Array = match (array.data_type(), ticks_per_day(array.data_type())) {
        (DataType::Dictionary(_, values), _) => return floats(&cast(array, values)?),
        (_, Some(per_day)) => {
            let ticks = cast(array, &DataType::Int64)?;
            ticks.as_primitive::<Int64Type>().unary(|ticks| days(ticks, per_day))
        }
        _ => cast(array, &DataType::Float64)?.as_primitive::<Float64Type>().clone(),
    };
    Ok(match numbers.null_count() {
        0 => numbers.into_parts().1,
        _ => numbers.iter().map(|value| value.unwrap_or(f64::NAN)).collect(),
    })
}

/// An array's values as text that reads back as the same values.
fn texts(array: &dyn Array) -> Result<StringArray, ArrowError> {
    use DataType::*;
    let write = match array.data_type() {
        Boolean => write_boolean,
        Date32 | Date64 | Timestamp(..) => write_date,
        Float16 | Float32 | Float64 | Duration(_) | Time32(_) | Time64(_) => write_number,
        _ => return Ok(cast(array, &Utf8)?.as_string::<i32>().clone()),
    };
    let text = |&value: &f64| {
        let mut text = Vec::new();
        write(value, &mut text);
        String::from_utf8(text).ok().filter(|_| !value.is_nan())
    };
    Ok(floats(array)?.iter().map(text).collect())
}
