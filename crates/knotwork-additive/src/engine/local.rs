//! The engines that run in this process: on rows in memory, and on rows that are read again for
//! each pass.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use knotwork_core::{Field, Source, Table};
use knotwork_model::anatomy::{Cases, Rows};
use rayon::prelude::*;

use super::sweep::map_in_order;
use super::tabulated::{self, Tabulated};
use super::{AnyReply, AnyTask, Engine, Job, Observer, Progress, Reply};
use crate::GamError;
use crate::error::Result;

/// A longer table is cut into pieces, so that threads can share its expressions.
const LONGEST_PIECE: usize = 1 << 18;

/// A pass over a share of streamed rows still reads this many parts, in case the rows are sorted.
const LEAST_PARTS: usize = 8;

/// Gives `work` the engine that suits a source.
pub(crate) fn in_process<T>(
    source: &dyn Source,
    observer: Option<&Observer>,
    work: impl FnOnce(&dyn Engine) -> Result<T>,
) -> Result<T> {
    let watch = Watch { observer, passes: AtomicUsize::new(0) };
    if !source.fits_in_memory() && source.parts() > 0 {
        return work(&Streamed { source, watch });
    }
    let parts =
        (0..source.parts()).map(|index| source.part(index)).collect::<Result<Vec<_>, _>>()?;
    let pieces = parts.iter().flat_map(|part| {
        let starts = (0..part.rows()).step_by(LONGEST_PIECE);
        starts.map(|start| part.slice(start..part.rows().min(start + LONGEST_PIECE)))
    });
    let pieces: Vec<Table<'_>> = pieces.collect();
    work(&Resident { watch, ..Resident::new(&pieces, source.fields()) })
}

/// Counts passes, and tells the observer.
#[derive(Default)]
struct Watch<'a> {
    observer: Option<&'a Observer>,
    passes: AtomicUsize,
}

impl Watch<'_> {
    fn report(&self, done: f64) -> Result<()> {
        let begun = usize::from(done == 0.0);
        let pass = self.passes.fetch_add(begun, Ordering::Relaxed) + begun;
        let progress = Progress { pass, done };
        if self.observer.is_none_or(|observer| observer(progress)) {
            Ok(())
        } else {
            Err(GamError::Stopped)
        }
    }
}

/// Tables in memory. Their variables are evaluated once, so it serves one fit only.
pub(super) struct Resident<'a> {
    tables: &'a [Table<'a>],
    fields: Vec<Field>,
    /// Kept from the survey until the levels are known.
    surveyed: Mutex<Option<Vec<Cases<'a>>>>,
    rows: OnceLock<Vec<Rows<'a>>>,
    /// Set by a survey that finds surfaces, if the rows are few enough.
    tabulated: OnceLock<Mutex<Tabulated>>,
    watch: Watch<'a>,
}

impl<'a> Resident<'a> {
    pub fn new(tables: &'a [Table<'a>], fields: Vec<Field>) -> Self {
        Self {
            tables,
            fields,
            surveyed: Mutex::new(None),
            rows: OnceLock::new(),
            tabulated: OnceLock::new(),
            watch: Watch::default(),
        }
    }

    /// Roughly, the operations that it takes to evaluate or encode the variables.
    fn operations(&self) -> usize {
        100 * self.tables.iter().map(Table::rows).sum::<usize>()
    }

    fn cases(&self, job: &Job) -> Result<Vec<Cases<'a>>> {
        let (frame, family) = (&job.setting.frame, &*job.setting.family);
        let is_survey = matches!(job.task, AnyTask::Surveying(_));
        let evaluate = |table: &'a Table<'a>| {
            let cases = frame.cases(table)?;
            if is_survey {
                frame.check_response(family, &cases, table)?;
            }
            Ok(cases)
        };
        map_in_order(self.tables.iter().collect(), self.operations(), evaluate)
            .into_iter()
            .collect()
    }

    /// The encoded rows, which the first job after the survey makes.
    fn rows(&self, job: &Job) -> Result<&[Rows<'a>]> {
        if let Some(rows) = self.rows.get() {
            return Ok(rows);
        }
        let surveyed = locked(&self.surveyed).take();
        let cases = surveyed.map_or_else(|| self.cases(job), Ok)?;
        let mut rows =
            map_in_order(cases, self.operations(), |cases| job.setting.frame.rows(cases));
        if self.tabulated.get().is_some() {
            tabulated::number(&mut rows);
        }
        Ok(self.rows.get_or_init(|| rows))
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Engine for Resident<'_> {
    fn fields(&self) -> Vec<Field> {
        self.fields.clone()
    }

    fn run(&self, job: &Job) -> Result<Reply> {
        self.watch.report(0.0)?;
        let frame = &job.setting.frame;
        if let AnyTask::Surveying(task) = &job.task {
            let cases = self.cases(job)?;
            let survey = task.run(frame, &cases);
            *locked(&self.surveyed) = Some(cases);
            if !task.points.is_empty() && tabulated::has_room_for(survey.rows) {
                self.tabulated.get_or_init(Mutex::default);
            }
            return Ok(Reply(AnyReply::Surveying(survey)));
        }
        let rows = self.rows(job)?;
        let Some(tabulated) = self.tabulated.get() else { return job.run_on_rows(rows) };
        let mut job = job.clone();
        locked(tabulated).substitute(job.blocks_mut(), rows);
        job.run_on_rows(rows)
    }
}

/// A source with at least one part, of which each thread holds one at a time.
struct Streamed<'a> {
    source: &'a dyn Source,
    watch: Watch<'a>,
}

impl Engine for Streamed<'_> {
    fn fields(&self) -> Vec<Field> {
        self.source.fields()
    }

    fn run(&self, job: &Job) -> Result<Reply> {
        let (source, mut job) = (self.source, job.clone());
        // A share of the rows is best taken as whole parts, which leaves the others unread.
        let mut stride = 1;
        if let AnyTask::Summation(task) = &mut job.task {
            stride = task.thinning.min(source.parts() / LEAST_PARTS).max(1);
            task.thinning /= stride;
        }
        let parts: Vec<usize> = (0..source.parts()).step_by(stride).collect();
        let threads = rayon::current_num_threads();
        let mut total: Option<Reply> = None;
        for (index, wave) in parts.chunks(threads).enumerate() {
            self.watch.report((index * threads) as f64 / parts.len() as f64)?;
            if let (AnyTask::Surveying(task), Some(Reply(AnyReply::Surveying(found)))) =
                (&mut job.task, &total)
            {
                task.learn(found);
            }
            let replies: Vec<_> =
                wave.par_iter().map(|&part| job.run_on_tables(&[source.part(part)?])).collect();
            for reply in replies {
                total = Some(match total {
                    Some(total) => total.merge(reply?)?,
                    None => reply?,
                });
            }
        }
        total.map_or_else(|| job.run_on_tables(&[]), Ok)
    }
}
