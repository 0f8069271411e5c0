//! The seam for engines, as bytes: jobs go out to partitions, and answers come back.
//!
//! The bytes are MessagePack, which keeps every bit of a number and, unlike more compact formats,
//! allows the optional fields of saved bases.

use std::collections::BTreeSet;

use knotwork::additive::GamError;
use knotwork::additive::engine::{Engine, Job, Reply};
use knotwork::core::{Field, Kind, Reading, Source, Wanted, find_name};
use knotwork::inference::{Condition, Filtered};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::failure::{Failure, KnotworkWarning, Result, warn};
use crate::fitting::Gam;
use crate::input::{Input, Rows};
use crate::model::Model;
use crate::running::briefly;

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn encode(message: &impl Serialize) -> Result<Vec<u8>> {
    rmp_serde::to_vec_named(&(VERSION, message)).map_err(Failure::data)
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    match rmp_serde::from_slice::<(String, T)>(bytes) {
        Ok((version, message)) if version == VERSION => Ok(message),
        _ => Err(Failure::usage(format!(
            "the bytes are not a job or a reply of knotwork {VERSION}; \
             run the same release on every machine"
        ))),
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Reading")]
enum SentReading {
    Detect,
    DetectOrLabels,
    As(Kind),
}

#[derive(Serialize, Deserialize)]
struct SentColumn {
    name: String,
    #[serde(with = "SentReading")]
    reading: Reading,
}

/// What a partition is asked. With no job, it is to say what its columns hold.
#[derive(Serialize, Deserialize)]
struct Question {
    columns: Vec<SentColumn>,
    condition: Option<String>,
    job: Option<Job>,
}

#[derive(Serialize, Deserialize)]
enum Answer {
    Contents(Contents),
    Sums(Reply),
}

/// What the columns hold: no kind for one with no values, which can be read as any.
#[derive(Serialize, Deserialize)]
struct Contents {
    kinds: Vec<(String, Option<Kind>)>,
    notes: BTreeSet<String>,
}

impl Contents {
    fn of(rows: &Rows<'_>) -> Result<Self> {
        let mut kinds: Vec<_> = rows.fields().into_iter().map(|field| (field.name, None)).collect();
        for index in 0..rows.parts() {
            for ((_, kind), column) in kinds.iter_mut().zip(rows.part(index)?.columns()) {
                if (0..column.rows()).any(|row| !column.is_missing(row)) {
                    *kind = Some(column.kind());
                }
            }
        }
        Ok(Self { kinds, notes: BTreeSet::new() })
    }

    fn merge(mut self, other: Self) -> Result<Self> {
        for ((name, own), (_, other)) in self.kinds.iter_mut().zip(other.kinds) {
            if let Some((own, other)) = own.zip(other).filter(|(own, other)| own != other) {
                return Err(Failure::data(format!(
                    "column `{name}` holds {own} in one partition and {other} in another; \
                     give it one type"
                )));
            }
            *own = own.or(other);
        }
        self.notes.extend(other.notes);
        Ok(self)
    }
}

fn mismatch() -> Failure {
    Failure::usage("a reply does not belong to its job")
}

/// Those of some columns' names that a job reads.
#[pyfunction]
pub fn job_columns(job: &[u8], names: Vec<String>) -> Result<Vec<String>> {
    let question: Question = decode(job)?;
    let positions = question.columns.iter().map(|column| find_name(&column.name, &names));
    let positions = positions.collect::<Result<BTreeSet<_>, _>>()?;
    Ok(positions.into_iter().map(|position| names[position].clone()).collect())
}

/// Runs a job on one partition.
#[pyfunction]
pub fn run_job(py: Python<'_>, job: &[u8], partition: &Input) -> Result<Vec<u8>> {
    let Question { columns, condition, job } = decode(job)?;
    let wanted = columns.into_iter().map(|SentColumn { name, reading }| Wanted { name, reading });
    let condition = condition.as_deref().map(Condition::parse).transpose()?;
    let (mut answer, notes) = partition.read_quietly(py, wanted.collect(), |rows| {
        Ok(match (job, condition) {
            (None, _) => Answer::Contents(Contents::of(rows)?),
            (Some(job), None) => Answer::Sums(job.run(rows)?),
            (Some(job), Some(kept)) => Answer::Sums(job.run(&Filtered::new(rows, kept)?)?),
        })
    })?;
    if let Answer::Contents(contents) = &mut answer {
        contents.notes.extend(notes);
    }
    encode(&answer)
}

/// The reply for the rows of both replies.
#[pyfunction]
pub fn merge_replies(py: Python<'_>, first: &[u8], second: &[u8]) -> Result<Vec<u8>> {
    briefly(py, 0, || {
        encode(&match (decode(first)?, decode(second)?) {
            (Answer::Contents(own), Answer::Contents(other)) => Answer::Contents(own.merge(other)?),
            (Answer::Sums(own), Answer::Sums(other)) => Answer::Sums(own.merge(other)?),
            _ => return Err(mismatch()),
        })
    })
}

/// An engine that is written in Python.
struct Remote {
    run: Py<PyAny>,
    condition: Option<String>,
    fields: Vec<Field>,
}

impl Remote {
    fn ask(&self, columns: Vec<SentColumn>, job: Option<Job>) -> Result<Answer> {
        let question = encode(&Question { columns, condition: self.condition.clone(), job })?;
        let answer = Python::attach(|py| -> PyResult<PyBackedBytes> {
            py.check_signals()?;
            Ok(self.run.bind(py).call1((PyBytes::new(py, &question),))?.extract()?)
        })?;
        decode(&answer)
    }
}

impl Engine for Remote {
    fn fields(&self) -> Vec<Field> {
        self.fields.clone()
    }

    fn run(&self, job: &Job) -> Result<Reply, GamError> {
        let settled = |field: &Field| SentColumn {
            name: field.name.clone(),
            reading: Reading::As(field.kind),
        };
        let failure = match self.ask(self.fields.iter().map(settled).collect(), Some(job.clone())) {
            Ok(Answer::Sums(reply)) => return Ok(reply),
            Ok(Answer::Contents(_)) => mismatch(),
            Err(failure) => failure,
        };
        Err(GamError::Engine(Box::new(PyErr::from(failure))))
    }
}

/// Fits a model to the rows of an engine, which are first asked what their columns hold.
#[pyfunction]
pub fn fit_on_engine(
    py: Python<'_>,
    gam: &Gam,
    names: Vec<String>,
    run: Py<PyAny>,
    condition: Option<String>,
) -> Result<Model> {
    let mut wanted = gam.0.wanted(&names)?;
    if let Some(condition) = &condition {
        wanted = Condition::parse(condition)?.wanted(wanted);
    }
    let sent = wanted.into_iter().map(|Wanted { name, reading }| SentColumn { name, reading });
    let mut engine = Remote { run, condition, fields: Vec::new() };
    let Answer::Contents(contents) = engine.ask(sent.collect(), None)? else {
        return Err(mismatch());
    };
    warn::<KnotworkWarning>(py, contents.notes)?;
    let field = |(name, kind): (_, Option<_>)| Field { name, kind: kind.unwrap_or(Kind::Number) };
    engine.fields = contents.kinds.into_iter().map(field).collect();
    Model::announce(py, briefly(py, 0, || Ok(gam.0.fit_with(&engine)?))?)
}
