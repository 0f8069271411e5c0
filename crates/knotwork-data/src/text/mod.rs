//! Delimited text.
//!
//! Each column's notation is guessed from the first rows and tried on all of them in one parallel
//! pass. A column that refutes its guess is gathered again as text, to be judged on all its rows.

mod chunks;
mod columns;
mod layout;
mod records;
mod rows;

use std::io::Read;
use std::sync::atomic::{AtomicBool, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;
use knotwork_core::{Kind, Reading, Wanted};
use rayon::prelude::*;

use self::chunks::{Chunk, Chunks};
use self::columns::Guess;
use self::layout::{Layout, USUAL_SEPARATORS};
use self::records::{Record, Records, count_lines, last_record_end};
use self::rows::{Parsed, Plan};
use crate::block::Values;
use crate::budget::{Budget, encourage_buffer_reuse};
use crate::cells::{Conventions, Storage, Survey, tidy};
use crate::content::Content;
use crate::dataset::{Draft, Outcome, Part};
use crate::input::Header;
use crate::store::Store;
use crate::{MAX_COLUMNS, MAX_LINE_BYTES, ReadError, ReadOptions};

/// The text that the layout is found from, unless its lines are very long.
const HEAD_BYTES: usize = 1 << 16;
/// The text that notations are guessed from.
const SAMPLE_BYTES: usize = 1 << 12;
const MOST_NOTES: usize = 10;

/// A text file whose header has been found.
#[derive(Debug)]
pub(crate) struct TextFile {
    pub header: Header,
    content: Content,
    layout: Layout,
    /// The columns up to the last one with a name.
    named_width: usize,
    /// The first few rows.
    sample: Vec<u8>,
}

fn place(file: &str, line: usize) -> String {
    format!("{file}, line {line}")
}

fn line_too_long(place: String) -> ReadError {
    ReadError::Limit { place, limit: MAX_LINE_BYTES, unit: "bytes in a row; is a quote left open?" }
}

fn decoded(content: &Content, options: &ReadOptions) -> Result<Box<dyn Read + Send>, ReadError> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(options.encoding.map(|encoding| encoding.0));
    decoder.bom_override(true).strip_bom(true).utf8_passthru(true);
    Ok(Box::new(decoder.build(content.decompressed()?)))
}

/// A file's first whole lines.
fn read_head(content: &Content, options: &ReadOptions) -> Result<Vec<u8>, ReadError> {
    let enough_lines = options.header_line.map_or(0, usize::from).saturating_add(20);
    let (mut stream, mut head) = (decoded(content, options)?, Vec::with_capacity(HEAD_BYTES));
    loop {
        let more = head.len().max(HEAD_BYTES);
        let read = stream.by_ref().take(more as u64).read_to_end(&mut head);
        if read.map_err(ReadError::io(&content.name))? < more {
            return Ok(head);
        }
        if count_lines(&head) >= enough_lines || head.len() >= MAX_LINE_BYTES {
            let end = memchr::memrchr2(b'\n', b'\r', &head[..head.len() - 1]);
            let end = end.ok_or_else(|| line_too_long(place(&content.name, 1)))?;
            head.truncate(end + 1 + usize::from(head[end..].starts_with(b"\r\n")));
            return Ok(head);
        }
    }
}

impl TextFile {
    pub fn open(content: Content, options: &ReadOptions) -> Result<Self, ReadError> {
        let (name, head) = (&*content.name, read_head(&content, options)?);
        check_head(name, &head)?;
        let layout =
            Layout::find(&head, options).ok_or_else(|| ReadError::NoHeader(name.into()))?;
        let texts = layout.names.iter().map(|name| String::from_utf8_lossy(name));
        let names: Vec<String> = texts.map(|text| tidy(&text).into_owned()).collect();
        let named_width =
            names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let mut header = Header::new(name, names)?;
        if layout.names.iter().any(|name| str::from_utf8(name).is_err()) {
            header.advice = " (the header is not UTF-8; name its encoding with --encoding)".into();
        } else if layout.names.len() == 1 || !layout.notes.is_empty() {
            header.advice =
                " (if the header was misread, see --separator and --header-line)".into();
        }
        let body = &head[layout.body_start..];
        let end = match body.len() > SAMPLE_BYTES {
            true => [SAMPLE_BYTES, body.len() - 1]
                .into_iter()
                .find_map(|most| last_record_end(body, most, layout.separator)),
            false => Some(body.len()),
        };
        let sample = body[..end.unwrap_or(0)].to_vec();
        Ok(Self { header, content, layout, named_width, sample })
    }

    fn place(&self, line: usize) -> String {
        place(&self.content.name, line)
    }

    fn conventions(&self, options: &ReadOptions) -> Conventions {
        let separator = self.layout.separator;
        let (mut records, mut record) =
            (Records::new(&self.sample, separator, 1), Record::default());
        let mut cells = Vec::new();
        while records.read(&mut record).unwrap_or(false) {
            cells.extend(record.cells.iter().map(|cell| cell.bytes));
        }
        Conventions::new(options, separator == b';', cells.into_iter())
    }

    /// The notations that fit the first rows. Faults there are left for the full pass to report.
    fn guesses(
        &self,
        wanted: &[Wanted],
        conventions: &Conventions,
    ) -> Result<Vec<Option<Guess>>, ReadError> {
        let none = vec![None; wanted.len()];
        let plan = Plan {
            file: self,
            positions: self.header.locate(wanted)?,
            guesses: &none,
            conventions,
        };
        let text = self.sample.clone();
        let sample = Chunk { line_ends: count_lines(&text), text, first_line: 1, is_last: true };
        let Ok(Parsed { block: Ok(block), .. }) = plan.parse(&sample) else { return Ok(none) };
        let guess = |(wanted, values): (&Wanted, &Values)| {
            let Values::Labels(labels) = values else { return None };
            let mut survey = Survey::new(conventions);
            survey.add(labels, &*block.origin);
            let notation = survey.verdict(wanted, Storage::Untyped).ok()??;
            Some(Guess {
                notation,
                is_contested: survey.is_contested(notation),
                reading: wanted.reading,
            })
        };
        Ok(wanted.iter().zip(&block.columns).map(guess).collect())
    }
}

/// Refuses a start that no layout could make sense of.
fn check_head(name: &str, head: &[u8]) -> Result<(), ReadError> {
    let first_line = &head[..memchr::memchr2(b'\n', b'\r', head).unwrap_or(head.len())];
    let is_too_wide = |&mark| memchr::memchr_iter(mark, first_line).count() >= MAX_COLUMNS;
    if head.trim_ascii().is_empty() {
        Err(ReadError::Empty(name.to_owned()))
    } else if head.iter().take(4).any(|&byte| byte == 0) {
        Err(ReadError::Encoding { place: place(name, 1), likely: "utf-16le" })
    } else if USUAL_SEPARATORS.iter().any(is_too_wide) {
        Err(ReadError::Limit { place: place(name, 1), limit: MAX_COLUMNS, unit: "columns" })
    } else {
        Ok(())
    }
}

/// Reads the wanted columns of files with the same names. There is at least one.
pub(crate) fn read(
    files: &[TextFile],
    wanted: &[Wanted],
    options: &ReadOptions,
) -> Result<Draft, ReadError> {
    let conventions = files[0].conventions(options);
    let mut guesses = files[0].guesses(wanted, &conventions)?;
    loop {
        let store = Store::new(Budget::new(options.memory));
        let (mut parts, mut notes, mut refuted) = (Vec::new(), Vec::new(), Vec::new());
        for file in files {
            let positions = file.header.locate(wanted)?;
            let plan = Plan { file, positions, guesses: &guesses, conventions: &conventions };
            notes.extend(
                file.layout.notes.iter().map(|note| format!("{}: {note}", file.content.name)),
            );
            for kept in parse_file(&plan, &store, options)? {
                notes.extend(kept.notes);
                match kept.part {
                    Ok(part) => parts.push(part),
                    Err(columns) => refuted.extend(columns),
                }
            }
        }
        if refuted.is_empty() {
            if notes.len() > MOST_NOTES {
                notes.truncate(MOST_NOTES);
                notes.push("more lines were treated in these ways".to_owned());
            }
            let outcome = |(guess, wanted): (&Option<Guess>, &Wanted)| match (guess, wanted.reading)
            {
                (Some(guess), _) => Outcome::Settled(guess.notation.kind()),
                (None, Reading::As(Kind::Label)) => Outcome::Settled(Kind::Label),
                (None, _) => Outcome::Text(Storage::Untyped),
            };
            let outcomes = guesses.iter().zip(wanted).map(outcome).collect();
            return Ok(Draft { parts, outcomes, conventions, notes });
        }
        refuted.into_iter().for_each(|column| guesses[column] = None);
    }
}

/// A parsed chunk whose block has gone to the store.
struct Kept {
    part: Result<Part, Vec<usize>>,
    notes: Vec<String>,
}

/// Parses a file's chunks, one to a thread. The error, if any, is the first in the file.
fn parse_file(
    plan: &Plan<'_>,
    store: &Store,
    options: &ReadOptions,
) -> Result<Vec<Kept>, ReadError> {
    let keep = |chunk: Result<Chunk, ReadError>| {
        let Parsed { block, notes } = plan.parse(&chunk?)?;
        let part = match block {
            Ok(block) => Ok(store.keep(block)?),
            Err(refuted) => Err(refuted),
        };
        Ok(Kept { part, notes })
    };
    let size = Budget::new(options.memory).part_bytes(1 << 14, 4 << 20);
    let mut chunks = Chunks::new(plan.file, size, options)?.peekable();
    if matches!(chunks.peek(), Some(Ok(Chunk { is_last: true, .. }))) {
        return chunks.map(keep).collect();
    }
    encourage_buffer_reuse();
    let has_failed = AtomicBool::new(false);
    let numbered = chunks.take_while(|_| !has_failed.load(Ordering::Relaxed)).enumerate();
    let attempt = |(index, chunk)| {
        (index, keep(chunk).inspect_err(|_| has_failed.store(true, Ordering::Relaxed)))
    };
    let mut results: Vec<_> = numbered.par_bridge().map(attempt).collect();
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
