//! The bytes of one file, which can be read again and from any position.

use std::fs::{File, Metadata};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use bytes::Bytes;
use flate2::bufread::MultiGzDecoder;

use crate::ReadError;
use crate::budget::Budget;

/// A file's name and bytes.
#[derive(Clone, Debug)]
pub(crate) struct Content {
    pub name: Arc<str>,
    len: u64,
    home: Home,
}

#[derive(Clone, Debug)]
enum Home {
    /// Opened for each read, since a folder may hold more files than a process may keep open.
    Disk {
        path: PathBuf,
        modified: Option<SystemTime>,
    },
    Open(Handle),
}

#[derive(Clone, Debug)]
enum Handle {
    Memory(Bytes),
    File(Arc<File>),
}

impl Content {
    pub fn from_bytes(name: &str, bytes: Bytes) -> Self {
        Self { name: name.into(), len: bytes.len() as u64, home: Home::Open(Handle::Memory(bytes)) }
    }

    pub fn from_path(path: &Path, budget: Budget) -> Result<Self, ReadError> {
        let name = path.display().to_string();
        let metadata = path.metadata().map_err(ReadError::io(&name))?;
        if !metadata.is_file() {
            return Self::spool(&name, File::open(path).map_err(ReadError::io(&name))?, budget);
        }
        let home = Home::Disk { path: path.to_owned(), modified: metadata.modified().ok() };
        Ok(Self { name: name.into(), len: metadata.len(), home })
    }

    /// Keeps a stream that can be read only once: in memory, or if large in a scratch file.
    pub fn spool(name: &str, mut stream: impl Read, budget: Budget) -> Result<Self, ReadError> {
        let most = budget.part_bytes(1 << 16, 16 << 20);
        let mut buffer = Vec::new();
        let mut refill = |buffer: &mut Vec<u8>| {
            buffer.clear();
            stream.by_ref().take(most as u64).read_to_end(buffer).map_err(ReadError::io(name))
        };
        if refill(&mut buffer)? < most {
            return Ok(Self::from_bytes(name, buffer.into()));
        }
        let mut scratch = tempfile::tempfile().map_err(ReadError::Scratch)?;
        let mut len = 0;
        while !buffer.is_empty() {
            scratch.write_all(&buffer).map_err(ReadError::Scratch)?;
            len += buffer.len() as u64;
            refill(&mut buffer)?;
        }
        Ok(Self { name: name.into(), len, home: Home::Open(Handle::File(Arc::new(scratch))) })
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    /// A reader at the start of the bytes as they are stored.
    pub fn open(&self) -> Result<Cursor, ReadError> {
        let handle = match &self.home {
            Home::Open(handle) => handle.clone(),
            Home::Disk { path, .. } => {
                Handle::File(Arc::new(File::open(path).map_err(ReadError::io(&self.name))?))
            }
        };
        Ok(Cursor { handle, position: 0, len: self.len })
    }

    /// Runs a read, and fails if by its end the file is not the one first seen. A change also
    /// explains whatever error the read met.
    pub fn unchanged<T>(
        &self,
        read: impl FnOnce() -> Result<T, ReadError>,
    ) -> Result<T, ReadError> {
        let outcome = read();
        let Home::Disk { path, modified } = &self.home else { return outcome };
        let same = |now: Metadata| now.len() == self.len && now.modified().ok() == *modified;
        if path.metadata().is_ok_and(same) {
            outcome
        } else {
            Err(ReadError::Changed(self.name.to_string()))
        }
    }

    pub fn is_compressed(&self) -> Result<bool, ReadError> {
        Ok(first_bytes(self.open()?, &self.name)?.starts_with(b"\x1f\x8b"))
    }

    /// A reader of the bytes with any gzip undone.
    pub fn decompressed(&self) -> Result<Box<dyn Read + Send>, ReadError> {
        Ok(if self.is_compressed()? {
            Box::new(MultiGzDecoder::new(BufReader::with_capacity(1 << 16, self.open()?)))
        } else {
            Box::new(self.open()?)
        })
    }
}

/// Enough of a stream's start to tell its format.
pub(crate) fn first_bytes(stream: impl Read, name: &str) -> Result<Vec<u8>, ReadError> {
    let mut start = Vec::with_capacity(16);
    stream.take(16).read_to_end(&mut start).map_err(ReadError::io(name))?;
    Ok(start)
}

/// A position in open bytes. Clones move independently, so threads can share one file.
#[derive(Clone, Debug)]
pub(crate) struct Cursor {
    handle: Handle,
    position: u64,
    len: u64,
}

impl Cursor {
    pub fn over_file(file: Arc<File>, len: u64) -> Self {
        Self { handle: Handle::File(file), position: 0, len }
    }

    pub fn at(&self, position: u64) -> Self {
        Self { position, ..self.clone() }
    }

    pub fn len(&self) -> u64 {
        self.len
    }
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match &self.handle {
            Handle::Memory(bytes) => {
                bytes.get(self.position as usize..).unwrap_or_default().read(buffer)?
            }
            #[cfg(unix)]
            Handle::File(file) => {
                std::os::unix::fs::FileExt::read_at(&**file, buffer, self.position)?
            }
            #[cfg(windows)]
            Handle::File(file) => {
                std::os::windows::fs::FileExt::seek_read(&**file, buffer, self.position)?
            }
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Cursor {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.len.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(self.position)
    }
}
