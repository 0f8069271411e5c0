//! Python's columns as Arrow arrays, so that data in memory are read by the rules for files.

use std::panic::AssertUnwindSafe;
use std::ptr::NonNull;
use std::sync::Arc;

use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::types::{Float64Type, Int32Type, Int64Type, UInt64Type};
use arrow_array::{
    ArrayRef, ArrowPrimitiveType, BooleanArray, DictionaryArray, Int32Array, Int64Array,
    LargeStringArray, NullArray, PrimitiveArray, RecordBatch, RecordBatchOptions,
    RecordBatchReader, make_array,
};
use arrow_buffer::{Buffer, ScalarBuffer};
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef, TimeUnit};
use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyList};

use crate::failure::{Failure, Result};

impl From<ArrowError> for Failure {
    fn from(error: ArrowError) -> Self {
        Self::data(format!("cannot read the data: {error}"))
    }
}

/// `knotwork._columns.Column`.
#[derive(FromPyObject)]
pub struct Column<'py>(
    String,
    Bound<'py, PyAny>,
    Option<(String, Option<String>)>,
    Option<PyReadonlyArray1<'py, i32>>,
    bool,
);

impl Column<'_> {
    fn into_arrow(self) -> Result<(Field, ArrayRef)> {
        let Self(name, values, clock, codes, ordered) = self;
        let mut array = match clock {
            Some((unit, zone)) => times(&values, &unit, zone)?,
            None => plain(&values)?,
        };
        if let Some(codes) = codes {
            let keys: Int32Array =
                codes.as_array().iter().map(|&c| (c >= 0).then_some(c)).collect();
            array = Arc::new(DictionaryArray::<Int32Type>::try_new(keys, array)?);
        }
        Ok((Field::new(name, array.data_type().clone(), true).with_dict_is_ordered(ordered), array))
    }
}

fn plain(values: &Bound<'_, PyAny>) -> Result<ArrayRef> {
    Ok(if let Ok(floats) = values.cast() {
        shared::<Float64Type>(floats)?
    } else if let Ok(integers) = values.cast() {
        shared::<Int64Type>(integers)?
    } else if let Ok(integers) = values.cast() {
        shared::<UInt64Type>(integers)?
    } else if values.is_instance_of::<PyList>() {
        Arc::new(LargeStringArray::from(values.extract::<Vec<Option<String>>>()?))
    } else if let Ok(nulls) = values.extract::<usize>() {
        Arc::new(NullArray::new(nulls))
    } else {
        let flags: PyReadonlyArray1<'_, bool> = values.extract()?;
        Arc::new(BooleanArray::from(flags.as_array().to_vec()))
    })
}

/// NumPy's dates or durations, from their ticks and their type, such as `M8[ns]`.
fn times(values: &Bound<'_, PyAny>, dtype: &str, zone: Option<String>) -> Result<ArrayRef> {
    const NOT_A_TIME: i64 = i64::MIN;
    let unit = match dtype.get(2..) {
        Some("[ns]") => TimeUnit::Nanosecond,
        Some("[us]") => TimeUnit::Microsecond,
        Some("[ms]") => TimeUnit::Millisecond,
        _ => TimeUnit::Second,
    };
    let data_type = match dtype.starts_with('M') {
        true => DataType::Timestamp(unit, zone.map(Into::into)),
        false => DataType::Duration(unit),
    };
    let ticks: PyReadonlyArray1<'_, i64> = values.extract()?;
    let ticks: Int64Array =
        ticks.as_array().iter().map(|&t| (t != NOT_A_TIME).then_some(t)).collect();
    Ok(make_array(
        arrow_array::Array::into_data(ticks).into_builder().data_type(data_type).build()?,
    ))
}

/// A contiguous NumPy array's own memory as an Arrow array.
#[allow(unsafe_code, reason = "a copy would cost as much as a pass over the rows")]
fn shared<T>(array: &Bound<'_, PyArray1<T::Native>>) -> Result<ArrayRef>
where
    T: ArrowPrimitiveType<Native: Element>,
{
    let borrowed = array.try_readonly().map_err(PyErr::from)?;
    let values = borrowed.as_slice().map_err(PyErr::from)?;
    let owner = Arc::new(AssertUnwindSafe(array.clone().into_any().unbind()));
    // SAFETY: the slice is the array's memory, and NumPy neither frees nor moves the memory of an
    // array while `owner` refers to it.
    let buffer = unsafe {
        Buffer::from_custom_allocation(NonNull::from(values).cast(), size_of_val(values), owner)
    };
    Ok(Arc::new(PrimitiveArray::<T>::new(ScalarBuffer::from(buffer), None)))
}

/// An Arrow stream that has been read to its end, since some can be read only once.
#[pyclass(frozen, module = "knotwork._native")]
pub struct Stream(pub Batches);

#[pymethods]
impl Stream {
    #[new]
    fn new(source: &Bound<'_, PyAny>) -> Result<Self> {
        Batches::from_stream(source).map(Self)
    }

    fn names(&self) -> Vec<String> {
        self.0.schema.fields().iter().map(|field| field.name().clone()).collect()
    }
}

/// Rows in memory.
#[derive(Clone)]
pub struct Batches {
    pub schema: SchemaRef,
    pub batches: Vec<RecordBatch>,
}

impl Batches {
    /// No columns yet, in this many rows.
    pub fn of_length(rows: usize) -> Result<Self> {
        let schema = Arc::new(Schema::empty());
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        let batch = RecordBatch::try_new_with_options(schema.clone(), Vec::new(), &options)?;
        Ok(Self { schema, batches: vec![batch] })
    }

    /// Takes all the batches of an object with the Arrow PyCapsule interface.
    #[allow(unsafe_code, reason = "the Arrow C stream interface passes a pointer")]
    pub fn from_stream(source: &Bound<'_, PyAny>) -> Result<Self> {
        let capsule = source.call_method0("__arrow_c_stream__")?;
        let capsule = capsule.cast::<PyCapsule>().map_err(PyErr::from)?;
        let pointer = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
        // SAFETY: a capsule of this name holds a valid stream, which its consumer may move out.
        let stream = unsafe { FFI_ArrowArrayStream::from_raw(pointer.cast().as_ptr()) };
        let reader = RecordBatchStreamReader::try_new(stream)?;
        let schema = reader.schema();
        Ok(Self { schema, batches: source.py().detach(|| reader.collect::<Result<_, _>>())? })
    }

    pub fn rows(&self) -> usize {
        self.batches.iter().map(RecordBatch::num_rows).sum()
    }

    /// Adds columns, each of which has a value for every row.
    pub fn with(self, columns: Vec<Column<'_>>) -> Result<Self> {
        let mut fields = self.schema.fields().to_vec();
        let mut arrays = Vec::new();
        for column in columns {
            let (field, array) = column.into_arrow()?;
            if array.len() != self.rows() {
                let (name, rows, expected) = (field.name().clone(), array.len(), self.rows());
                return Err(
                    knotwork::core::DataError::UnequalLengths { name, rows, expected }.into()
                );
            }
            fields.push(Arc::new(field));
            arrays.push(array);
        }
        let schema = Arc::new(Schema::new_with_metadata(fields, self.schema.metadata().clone()));
        let mut first = 0;
        let widen = |batch: &RecordBatch| {
            let rows = batch.num_rows();
            let added = arrays.iter().map(|array| array.slice(first, rows));
            let columns = batch.columns().iter().cloned().chain(added).collect();
            first += rows;
            let options = RecordBatchOptions::new().with_row_count(Some(rows));
            RecordBatch::try_new_with_options(schema.clone(), columns, &options)
        };
        let batches = self.batches.iter().map(widen).collect::<Result<_, _>>()?;
        Ok(Self { schema, batches })
    }
}
