//! Errors as Python exceptions, and notes as warnings.

use std::ffi::CString;
use std::fmt::Display;

use knotwork::additive::GamError;
use pyo3::prelude::*;

pyo3::import_exception!(knotwork.errors, DataError);
pyo3::import_exception!(knotwork.errors, UsageError);
pyo3::import_exception!(knotwork.errors, KnotworkWarning);
pyo3::import_exception!(knotwork.errors, ConvergenceWarning);

/// An exception, which `?` makes of any of the library's errors.
#[derive(Debug)]
pub struct Failure(PyErr);

pub type Result<T, E = Failure> = std::result::Result<T, E>;

impl Failure {
    pub fn usage(message: impl Display) -> Self {
        Self(UsageError::new_err(message.to_string()))
    }

    pub fn data(message: impl Display) -> Self {
        Self(DataError::new_err(message.to_string()))
    }
}

impl From<knotwork::Error> for Failure {
    fn from(error: knotwork::Error) -> Self {
        match error {
            // What an engine raised in Python goes on as it was.
            knotwork::Error::Fit(GamError::Engine(cause)) => {
                cause.downcast::<PyErr>().map_or_else(Self::data, |raised| Self(*raised))
            }
            _ if error.is_usage() => Self::usage(error),
            _ => Self::data(error),
        }
    }
}

macro_rules! from_library {
    ($($error:ty),* $(,)?) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                knotwork::Error::from(error).into()
            }
        }
    )*};
}

from_library!(
    GamError,
    knotwork::basis::BasisError,
    knotwork::basis::ConstraintError,
    knotwork::core::DataError,
    knotwork::data::ReadError,
    knotwork::inference::InferenceError,
    knotwork::model::ModelError,
    knotwork::model::export::ExportError,
    knotwork::plot::PlotError,
    knotwork::solve::SolveError,
);

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

/// Issues warnings of a category, at the line that called the Python layer.
pub fn warn<Category: pyo3::PyTypeInfo>(
    py: Python<'_>,
    notes: impl IntoIterator<Item = impl Display>,
) -> PyResult<()> {
    notes.into_iter().try_for_each(|note| {
        let message = CString::new(note.to_string().replace('\0', "\\0"))?;
        PyErr::warn(py, &py.get_type::<Category>(), &message, 2)
    })
}
