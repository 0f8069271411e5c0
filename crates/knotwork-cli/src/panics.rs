//! Reports only the panics that nothing catches.
//!
//! The Parquet and Arrow libraries meet some damaged files with a panic, which the reader turns
//! into an error. The standard hook would print it all the same.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};

use crate::failure::{Failure, Result};

static LATEST: Mutex<String> = Mutex::new(String::new());

/// Runs a command, and turns a panic that escapes from it into a failure.
pub fn catch(command: impl FnOnce() -> Result) -> Result {
    let latest = || LATEST.lock().unwrap_or_else(PoisonError::into_inner);
    panic::set_hook(Box::new(move |panic| {
        let backtrace = Backtrace::capture();
        *latest() = match backtrace.status() {
            BacktraceStatus::Captured => format!("{panic}\n{backtrace}"),
            _ => panic.to_string(),
        };
    }));
    panic::catch_unwind(AssertUnwindSafe(command))
        .unwrap_or_else(|_| Err(Failure::Panic(latest().clone())))
}
