//! How saved models write a dense matrix, for `#[serde(with = "matrix_format")]`.
//!
//! The form is `{"rows", "columns", "values"}` with the values column after column. It is spelled
//! out here so that saved files do not depend on nalgebra's own serialization.

use std::borrow::Cow;

use nalgebra::DMatrix;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored<'a> {
    rows: usize,
    columns: usize,
    values: Cow<'a, [f64]>,
}

/// Writes a matrix.
pub fn serialize<S: Serializer>(matrix: &DMatrix<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    let (rows, columns) = matrix.shape();
    Stored { rows, columns, values: matrix.as_slice().into() }.serialize(serializer)
}

/// Reads a matrix, and refuses one whose values do not fill its shape.
pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<DMatrix<f64>, D::Error> {
    let Stored { rows, columns, values } = Stored::deserialize(deserializer)?;
    if rows.checked_mul(columns) != Some(values.len()) {
        let count = values.len();
        return Err(D::Error::custom(format!("a {rows} by {columns} matrix has {count} values")));
    }
    Ok(DMatrix::from_vec(rows, columns, values.into_owned()))
}
