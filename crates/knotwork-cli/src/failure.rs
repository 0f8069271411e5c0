//! Why a command did not succeed, and the exit status that says so.

use std::io;

/// Why a command did not succeed.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Library(knotwork::Error),
    #[error("{0}")]
    Usage(String),
    #[error("cannot write {file}: {reason}")]
    Write { file: String, reason: io::Error },
    #[error("cannot start the threads: {0}; ask for fewer with --threads")]
    Threads(rayon::ThreadPoolBuildError),
    #[error("the fit did not converge")]
    NotConverged,
    #[error("knotwork has a bug; please report it, with the command and this text:\n{0}")]
    Panic(String),
}

pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

impl<E: Into<knotwork::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Library(error.into())
    }
}

impl Failure {
    pub fn status(&self) -> u8 {
        match self {
            Self::Library(error) if error.is_usage() => 2,
            Self::Library(_) | Self::Write { .. } | Self::Threads(_) => 1,
            Self::Usage(_) => 2,
            Self::NotConverged => 3,
            Self::Panic(_) => 101,
        }
    }

    /// Whether the reader of the output has all that it wants, as `head` does.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Write { reason, .. } if reason.kind() == io::ErrorKind::BrokenPipe)
    }
}
