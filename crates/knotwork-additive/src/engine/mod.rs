//! The seam between a fit and its rows: a [`Job`] goes in, and a [`Reply`] comes out.
//!
//! An engine holds the rows, in partitions. It runs each job on every partition with
//! [`Job::run`], and merges the replies in a fixed order with [`Reply::merge`]. Jobs and replies
//! serialize, and a reply's size does not grow with the number of rows.
//!
//! ```
//! use knotwork_additive::engine::{Engine, Job, Reply};
//! use knotwork_additive::{Gam, GamError};
//! use knotwork_core::{Field, Source, Table};
//!
//! /// Two partitions, which could as well be on two machines.
//! struct Pair([Table<'static>; 2]);
//!
//! impl Engine for Pair {
//!     fn fields(&self) -> Vec<Field> {
//!         self.0[0].fields()
//!     }
//!
//!     fn run(&self, job: &Job) -> Result<Reply, GamError> {
//!         job.run(&self.0[0])?.merge(job.run(&self.0[1])?)
//!     }
//! }
//!
//! let half = |x: Vec<f64>, y: Vec<f64>| Table::new().with("x", x)?.with("y", y);
//! let rows = Pair([half(vec![0.0, 1.0], vec![1.0, 3.0])?, half(vec![2.0], vec![5.0])?]);
//! let model = Gam::formula("y ~ x")?.fit_with(&rows)?;
//! assert!((model.coefficients()[1] - 2.0).abs() < 1e-12);
//! # Ok::<(), GamError>(())
//! ```

mod distinct;
mod local;
mod moments;
mod ranks;
mod sums;
mod survey;
mod sweep;
mod tabulated;

use std::sync::Arc;

use knotwork_core::{Field, Source, Table};
use knotwork_model::anatomy::{Block, Frame, NamedFamily, Rows};
use serde::{Deserialize, Serialize};

use crate::GamError;
use crate::error::Result;
pub(crate) use local::in_process;
pub(crate) use moments::{Recurrence, Residuals, Totals};
pub(crate) use ranks::{Counts, Values};
pub(crate) use sums::{Form, LocalSums, Summation};
pub(crate) use survey::{Numbers, Profile, Survey, Surveying};
pub(crate) use sweep::map_in_order;

/// Holds the rows of a fit.
pub trait Engine: Sync {
    /// The columns, which are the same in every partition.
    fn fields(&self) -> Vec<Field>;

    /// Runs a job on all the rows. The rows must be the same each time.
    fn run(&self, job: &Job) -> Result<Reply>;
}

/// How far a fit has come. The number of passes that it needs is not known beforehand.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The pass over the rows, from 1.
    pub pass: usize,
    /// The share of this pass that is done.
    pub done: f64,
}

pub(crate) type Observer = dyn Fn(Progress) -> bool + Send + Sync;

/// What every job of a fit shares.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Setting {
    pub frame: Arc<Frame>,
    pub family: NamedFamily,
}

/// Something to sum over rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    setting: Setting,
    task: AnyTask,
}

/// The sums that a job asked for, over some of the rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reply(AnyReply);

/// Sums over different rows, which add up to the sums over them all.
pub(crate) trait Merge {
    fn merge(&mut self, other: Self);
}

impl Merge for Vec<f64> {
    fn merge(&mut self, other: Self) {
        self.iter_mut().zip(other).for_each(|(own, other)| *own += other);
    }
}

/// A kind of job, and its reply.
pub(crate) trait Task: Into<AnyTask> {
    type Reply: Merge;

    fn unpack(reply: AnyReply) -> Option<Self::Reply>;
}

macro_rules! tasks {
    ($($task:ident => $reply:ty,)*) => {
        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub(crate) enum AnyTask {
            Surveying(Surveying),
            $($task($task),)*
        }

        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub(crate) enum AnyReply {
            Surveying(Survey),
            $($task($reply),)*
        }

        impl Job {
            /// Runs any task but the survey, which comes before rows can be encoded.
            fn run_on_rows(&self, rows: &[Rows<'_>]) -> Result<Reply> {
                match &self.task {
                    AnyTask::Surveying(_) => Err(mismatch()),
                    $(AnyTask::$task(task) => Ok(Reply(AnyReply::$task(task.run(&self.setting, rows)))),)*
                }
            }
        }

        tasks!(@each Surveying => Survey, $($task => $reply,)*);
    };
    (@each $($task:ident => $reply:ty,)*) => {
        impl Reply {
            /// The sums over the rows of both replies to one job.
            pub fn merge(mut self, other: Self) -> Result<Self> {
                match (&mut self.0, other.0) {
                    $((AnyReply::$task(own), AnyReply::$task(other)) => own.merge(other),)*
                    _ => return Err(mismatch()),
                }
                Ok(self)
            }
        }

        $(
            impl From<$task> for AnyTask {
                fn from(task: $task) -> Self {
                    Self::$task(task)
                }
            }

            impl Task for $task {
                type Reply = $reply;

                fn unpack(reply: AnyReply) -> Option<$reply> {
                    if let AnyReply::$task(reply) = reply { Some(reply) } else { None }
                }
            }
        )*
    };
}

tasks! {
    Counts => Vec<f64>,
    Values => ranks::Tally,
    Recurrence => Vec<f64>,
    Totals => Vec<f64>,
    Summation => Box<LocalSums>,
    Residuals => Vec<f64>,
}

fn mismatch() -> GamError {
    GamError::Engine("a reply does not belong to its job".into())
}

impl Job {
    /// Runs the job on one partition, with all of this process's threads.
    pub fn run(&self, partition: &dyn Source) -> Result<Reply> {
        in_process(partition, None, |engine| engine.run(self))
    }

    /// The local bases that the job evaluates.
    fn blocks_mut(&mut self) -> &mut [Block] {
        match &mut self.task {
            AnyTask::Totals(task) => &mut task.blocks,
            AnyTask::Summation(Summation { design, .. })
            | AnyTask::Residuals(Residuals { design, .. }) => &mut Arc::make_mut(design).blocks,
            _ => &mut [],
        }
    }

    fn run_on_tables(&self, tables: &[Table<'_>]) -> Result<Reply> {
        local::Resident::new(tables, Vec::new()).run(self)
    }
}

impl Setting {
    pub fn ask<T: Task>(&self, engine: &dyn Engine, task: T) -> Result<T::Reply> {
        let reply = engine.run(&Job { setting: self.clone(), task: task.into() })?;
        T::unpack(reply.0).ok_or_else(mismatch)
    }
}
