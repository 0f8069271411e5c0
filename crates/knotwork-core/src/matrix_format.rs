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

/// The form of a symmetric matrix: a list of its lower triangle's values, column after column.
pub mod symmetric {
    use super::*;

    /// The row and column of each value in the list.
    pub fn entries(size: usize) -> impl Iterator<Item = (usize, usize)> {
        (0..size).flat_map(move |column| (column..size).map(move |row| (row, column)))
    }

    /// Writes the lower triangle.
    pub fn serialize<S: Serializer>(
        matrix: &DMatrix<f64>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        Vec::from_iter(entries(matrix.nrows()).map(|at| matrix[at])).serialize(serializer)
    }

    /// Reads a triangle into both halves of a matrix, and refuses values that fill no triangle.
    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<DMatrix<f64>, D::Error> {
        let values = Vec::<f64>::deserialize(deserializer)?;
        let size = (2 * values.len()).isqrt();
        if size * (size + 1) / 2 != values.len() {
            return Err(D::Error::custom("a triangle has the wrong number of values"));
        }
        let mut matrix = DMatrix::zeros(size, size);
        for ((row, column), value) in entries(size).zip(values) {
            (matrix[(row, column)], matrix[(column, row)]) = (value, value);
        }
        Ok(matrix)
    }
}
