//! Files that have been opened, and whose columns' names are known.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use knotwork_core::{DataError, Wanted, find_name};

use crate::budget::Budget;
use crate::content::{Content, first_bytes};
use crate::listing::{folder_columns, list_files};
use crate::text::{self, TextFile};
use crate::typed::{self, ArrowFile, ParquetFile};
use crate::{Dataset, MAX_COLUMNS, ReadError, ReadOptions};

/// A table in one file or several, from which columns can be loaded any number of times.
#[derive(Debug)]
pub struct Input {
    paths: Vec<PathBuf>,
    names: Vec<String>,
    files: Files,
    options: ReadOptions,
}

/// Files of one format.
#[derive(Debug, Default)]
struct Files {
    text: Vec<TextFile>,
    parquet: Vec<ParquetFile>,
    arrow: Vec<ArrowFile>,
}

/// The names of a file's columns.
#[derive(Clone, Debug)]
pub(crate) struct Header {
    file: String,
    /// The names that can be asked for, and where each stands among all the file's columns.
    names: Vec<String>,
    positions: Vec<usize>,
    /// Why a name might not be found.
    pub advice: String,
}

impl Header {
    pub fn new(file: &str, all_names: Vec<String>) -> Result<Self, ReadError> {
        if all_names.len() > MAX_COLUMNS {
            return Err(ReadError::Limit {
                place: file.into(),
                limit: MAX_COLUMNS,
                unit: "columns",
            });
        }
        let is_index = |name: &str| {
            name.is_empty() || name.starts_with("__index_level_") || name == "__null_dask_index__"
        };
        let named = all_names.into_iter().enumerate().filter(|(_, name)| !is_index(name));
        let (positions, names) = named.unzip();
        Ok(Self { file: file.to_owned(), names, positions, advice: String::new() })
    }

    /// The position of each wanted column.
    pub fn locate(&self, wanted: &[Wanted]) -> Result<Vec<usize>, ReadError> {
        let explained = |reason: DataError| ReadError::Column {
            file: self.file.clone(),
            reason,
            advice: self.advice.clone(),
        };
        let position = |name| find_name(name, &self.names).map(|found| self.positions[found]);
        wanted.iter().map(|wanted| position(&wanted.name).map_err(explained)).collect()
    }

    /// Fails unless the names are the first file's, in any order and letter case.
    fn agree_with(&self, first: &Self) -> Result<(), ReadError> {
        for (one, other, change) in [(first, self, "is missing"), (self, first, "is extra")] {
            let known: HashSet<_> = other.names.iter().map(|name| name.to_lowercase()).collect();
            if let Some(name) = one.names.iter().find(|n| !known.contains(&n.to_lowercase())) {
                return Err(self.differs_from(first, format!("`{name}` {change}")));
            }
        }
        Ok(())
    }

    pub fn differs_from(&self, first: &Self, difference: String) -> ReadError {
        let (file, first) = (self.file.clone(), first.file.clone());
        ReadError::DifferentColumns { file, first, difference }
    }

    pub fn file(&self) -> &str {
        &self.file
    }
}

/// A file's format, as its first bytes tell it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Format {
    Text,
    Parquet,
    Arrow,
}

impl Format {
    fn of(content: &Content) -> Result<Self, ReadError> {
        let format = match &first_bytes(content.decompressed()?, &content.name)?[..] {
            [b'P', b'A', b'R', b'1', next, ..] if next.is_ascii_control() => {
                return Ok(Self::Parquet);
            }
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] | [0xff, 0xff, 0xff, 0xff, ..] => {
                return Ok(Self::Arrow);
            }
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => "a workbook or a zip archive",
            [0x28, 0xb5, 0x2f, 0xfd, ..]
            | [0xfd, b'7', b'z', b'X', b'Z', ..]
            | [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => "compressed, but not with gzip",
            [b'X', b'\n', 0, 0, ..] | [b'R', b'D', b'X', _, b'\n', ..] => "an R data file",
            [b'{', b'"' | b'\n' | b'\r', ..] | [b'[', b'{' | b'\n' | b'\r', ..] => "JSON",
            _ => return Ok(Self::Text),
        };
        Err(ReadError::OtherFormat { file: content.name.to_string(), format })
    }
}

impl Files {
    fn add(
        &mut self,
        mut content: Content,
        folder_columns: Vec<(String, String)>,
        options: &ReadOptions,
    ) -> Result<(), ReadError> {
        let format = Format::of(&content)?;
        if format != Format::Text && content.is_compressed()? {
            let budget = Budget::new(options.memory);
            content = Content::spool(&content.name, content.decompressed()?, budget)?;
        }
        match format {
            Format::Text => self.text.push(TextFile::open(content, options)?),
            Format::Parquet => self.parquet.push(ParquetFile::open(content, folder_columns)?),
            Format::Arrow => self.arrow.push(ArrowFile::open(content)?),
        }
        Ok(())
    }

    /// The header that all the files share.
    fn header(&self) -> Result<Option<&Header>, ReadError> {
        let text = self.text.iter().map(|file| (Format::Text, &file.header));
        let parquet = self.parquet.iter().map(|file| (Format::Parquet, &file.columns.header));
        let arrow = self.arrow.iter().map(|file| (Format::Arrow, &file.columns.header));
        let mut headers = parquet.chain(arrow).chain(text);
        let Some((first_format, first)) = headers.next() else { return Ok(None) };
        for (format, header) in headers {
            if format != first_format {
                let difference = "it is in another format; choose the files with a glob";
                return Err(header.differs_from(first, difference.to_owned()));
            }
            header.agree_with(first)?;
        }
        Ok(Some(first))
    }
}

impl Input {
    /// Opens a file, a pipe, a folder, a glob, or standard input for `-`.
    pub fn open(location: &Path, options: &ReadOptions) -> Result<Self, ReadError> {
        let budget = Budget::new(options.memory);
        if location == Path::new("-") {
            return Self::of(
                Content::spool("standard input", io::stdin().lock(), budget)?,
                options,
            );
        }
        let paths = list_files(location)?;
        let mut files = Files::default();
        for path in &paths {
            let content = Content::from_path(path, budget)?;
            // Spark writes an empty file for a partition with no rows.
            if content.len() > 0 {
                let below = path.strip_prefix(location).unwrap_or(path);
                files.add(content, folder_columns(below), options)?;
            }
        }
        Self::new(&location.display().to_string(), paths, files, options)
    }

    /// Opens a file's bytes. The name stands for the file in messages.
    pub fn from_bytes(
        name: &str,
        bytes: impl Into<Vec<u8>>,
        options: &ReadOptions,
    ) -> Result<Self, ReadError> {
        Self::of(Content::from_bytes(name, bytes.into().into()), options)
    }

    fn of(content: Content, options: &ReadOptions) -> Result<Self, ReadError> {
        let (name, mut files) = (content.name.clone(), Files::default());
        files.add(content, Vec::new(), options)?;
        Self::new(&name, Vec::new(), files, options)
    }

    fn new(
        name: &str,
        paths: Vec<PathBuf>,
        files: Files,
        options: &ReadOptions,
    ) -> Result<Self, ReadError> {
        let names = files.header()?.ok_or_else(|| ReadError::Empty(name.into()))?.names.clone();
        Ok(Self { paths, names, files, options: options.clone() })
    }

    /// The columns' names, without unnamed columns and pandas' unnamed index.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The files that are read, in order; none for standard input.
    pub fn files(&self) -> &[PathBuf] {
        &self.paths
    }

    /// Reads the wanted columns, or if they do not fit in memory, prepares to stream them.
    pub fn load(&self, wanted: &[Wanted]) -> Result<Dataset, ReadError> {
        let Files { text, parquet, arrow } = &self.files;
        let draft = if !parquet.is_empty() {
            typed::read_parquet(parquet, wanted, &self.options)?
        } else if !arrow.is_empty() {
            typed::read_arrow(arrow, wanted, &self.options)?
        } else {
            text::read(text, wanted, &self.options)?
        };
        draft.settle(wanted, Budget::new(self.options.memory))
    }
}
