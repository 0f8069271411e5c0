//! Running work without the GIL, in a way that Ctrl-C can end and that survives a fork.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::failure::{Failure, Result};

/// How often Python's signal handlers get a turn.
const POLL: Duration = Duration::from_millis(50);
/// Up to this many rows, waking another thread would cost a fair share of the work.
const FEW_ROWS: usize = 4_000;
const MAX_THREADS: usize = 1_024;

/// The process that imported the module.
static IMPORTER: OnceLock<u32> = OnceLock::new();
/// The default pool, and the process that its threads are in. It is locked only with the GIL held.
static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);

pub fn remember_process() {
    IMPORTER.get_or_init(std::process::id);
}

/// A forked child has none of its parent's threads, so it must stay out of rayon's global pool.
fn stays_on_this_thread(rows: usize) -> bool {
    rows <= FEW_ROWS && IMPORTER.get() == Some(&std::process::id())
}

fn new_pool(threads: Option<NonZeroUsize>) -> Result<Arc<ThreadPool>> {
    let threads = threads.map_or(0, NonZeroUsize::get);
    if threads > MAX_THREADS {
        return Err(Failure::usage(format!("threads is past the limit of {MAX_THREADS}")));
    }
    Ok(Arc::new(ThreadPoolBuilder::new().num_threads(threads).build().map_err(Failure::usage)?))
}

fn default_pool(_gil: Python<'_>) -> Result<Arc<ThreadPool>> {
    let mut kept = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    let process = std::process::id();
    if let Some((_, pool)) = kept.as_ref().filter(|(owner, _)| *owner == process) {
        return Ok(pool.clone());
    }
    let pool = new_pool(None)?;
    // Dropping a parent's pool would signal threads that are not there.
    std::mem::forget(kept.replace((process, pool.clone())));
    Ok(pool)
}

/// Tells work whether its caller still wants it.
#[derive(Default)]
pub struct Interruption {
    is_requested: AtomicBool,
    /// For work on the caller's thread, when the signal handlers last ran.
    polled: Mutex<Option<Instant>>,
    raised: Mutex<Option<PyErr>>,
}

impl Interruption {
    pub fn is_requested(&self) -> bool {
        if self.is_time_to_poll()
            && let Err(raised) = Python::attach(|py| py.check_signals())
        {
            *self.raised.lock().unwrap_or_else(PoisonError::into_inner) = Some(raised);
            self.is_requested.store(true, Ordering::Relaxed);
        }
        self.is_requested.load(Ordering::Relaxed)
    }

    fn is_time_to_poll(&self) -> bool {
        let mut polled = self.polled.lock().unwrap_or_else(PoisonError::into_inner);
        let due = polled.as_mut().filter(|last| last.elapsed() >= POLL);
        due.map(|last| *last = Instant::now()).is_some()
    }
}

/// Runs work on about this many rows. After Ctrl-C it returns at once, and leaves work that is on
/// other threads to wind down when it next asks its [`Interruption`].
pub fn interruptibly<T: Send + 'static>(
    py: Python<'_>,
    rows: usize,
    threads: Option<NonZeroUsize>,
    work: impl FnOnce(&Arc<Interruption>) -> Result<T> + Send + 'static,
) -> Result<T> {
    if threads.is_none() && stays_on_this_thread(rows) {
        let polled = Mutex::new(Some(Instant::now()));
        let interruption = Arc::new(Interruption { polled, ..Interruption::default() });
        let outcome = py.detach(|| work(&interruption));
        let raised = interruption.raised.lock().unwrap_or_else(PoisonError::into_inner).take();
        return raised.map_or(outcome, |raised| Err(raised.into()));
    }
    let pool = if threads.is_some() { new_pool(threads)? } else { default_pool(py)? };
    let interruption = Arc::new(Interruption::default());
    let (shared, (sender, receiver)) = (interruption.clone(), mpsc::channel());
    pool.spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(|| work(&shared))))));
    let waited = py.detach(move || {
        loop {
            match receiver.recv_timeout(POLL) {
                Ok(outcome) => return Ok(outcome),
                Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())?,
                Err(lost) => return Err(Failure::data(lost)),
            }
        }
    });
    if waited.is_err() {
        interruption.is_requested.store(true, Ordering::Relaxed);
        // The next call must not queue behind work that is winding down.
        POOL.lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take_if(|(_, kept)| Arc::ptr_eq(kept, &pool));
    }
    waited?.unwrap_or_else(|panic| resume_unwind(panic))
}

/// Runs work on about this many rows that is soon over, and so may borrow.
pub fn briefly<T: Send>(
    py: Python<'_>,
    rows: usize,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    if stays_on_this_thread(rows) {
        return py.detach(work);
    }
    let pool = default_pool(py)?;
    py.detach(|| pool.install(work))
}
