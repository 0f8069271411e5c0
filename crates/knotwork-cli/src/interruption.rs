//! Puts off Ctrl-C and termination while a scratch file exists, so that it can be removed.

use std::ffi::c_int;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// While it lives, the first signal only makes writes fail. Dropping it delivers that signal.
pub struct Deferral {
    /// The signal that has come, or 0.
    signal: Arc<AtomicUsize>,
    /// Whether the next signal ends the process at once.
    is_over: Arc<AtomicBool>,
}

impl Deferral {
    pub fn begin() -> io::Result<Self> {
        let deferral = Self { signal: Arc::default(), is_over: Arc::default() };
        for signal in [SIGINT, SIGTERM] {
            flag::register_usize(signal, deferral.signal.clone(), signal as usize)?;
            flag::register_conditional_default(signal, deferral.is_over.clone())?;
        }
        // A person who presses Ctrl-C again will not wait. `timeout` always sends SIGTERM twice.
        flag::register(SIGINT, deferral.is_over.clone())?;
        // With any handler, passing `ulimit -f` is a failed write and not the end of the process.
        #[cfg(unix)]
        flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
        Ok(deferral)
    }

    /// A writer that fails once a signal has come.
    pub fn watch<W: Write>(&self, out: W) -> impl Write {
        Watched { out, signal: &self.signal }
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::SeqCst);
        let signal = self.signal.load(Ordering::SeqCst);
        if signal != 0 {
            // It fails only for a signal that it does not know.
            let _ = low_level::emulate_default_handler(signal as c_int);
        }
    }
}

struct Watched<'a, W> {
    out: W,
    signal: &'a AtomicUsize,
}

impl<W: Write> Watched<'_, W> {
    fn out(&mut self) -> io::Result<&mut W> {
        match self.signal.load(Ordering::SeqCst) {
            0 => Ok(&mut self.out),
            _ => Err(io::Error::other("interrupted")),
        }
    }
}

impl<W: Write> Write for Watched<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out()?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out()?.flush()
    }
}
