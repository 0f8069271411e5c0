//! Cutting a stream of text into runs of whole rows, which threads can parse independently.

use std::io::Read;

use super::records::{count_lines, last_record_end};
use super::{TextFile, decoded};
use crate::{MAX_LINE_BYTES, ReadError, ReadOptions};

/// Text read beyond a chunk's end, so that a file's last lines stay with the rows above them.
const LOOKAHEAD: usize = 4096;

/// Whole rows of a file.
pub(super) struct Chunk {
    pub text: Vec<u8>,
    pub first_line: usize,
    pub line_ends: usize,
    pub is_last: bool,
}

/// The chunks of a file's body. They depend on the text and the size alone.
pub(super) struct Chunks<'a> {
    file: &'a TextFile,
    /// Until the end or an error.
    stream: Option<Box<dyn Read + Send>>,
    size: usize,
    carried: Vec<u8>,
    line: usize,
}

impl<'a> Chunks<'a> {
    pub fn new(file: &'a TextFile, size: usize, options: &ReadOptions) -> Result<Self, ReadError> {
        let mut stream = decoded(&file.content, options)?;
        let mut above = stream.by_ref().take(file.layout.body_start as u64);
        std::io::copy(&mut above, &mut std::io::sink())
            .map_err(ReadError::io(&file.content.name))?;
        let line = file.layout.body_line;
        Ok(Self { file, stream: Some(stream), size, carried: Vec::new(), line })
    }

    fn cut(&mut self, mut stream: Box<dyn Read + Send>) -> Result<Chunk, ReadError> {
        let mut text = std::mem::take(&mut self.carried);
        let mut size = self.size;
        loop {
            let lacking = (size + LOOKAHEAD).saturating_sub(text.len());
            text.reserve_exact(lacking.min(self.file.content.len() as usize));
            let read = stream.by_ref().take(lacking as u64).read_to_end(&mut text);
            if read.map_err(ReadError::io(&self.file.content.name))? < lacking {
                break;
            }
            if let Some(end) = last_record_end(&text, size, self.file.layout.separator) {
                self.carried = text.split_off(end);
                self.stream = Some(stream);
                break;
            }
            if size >= MAX_LINE_BYTES {
                return Err(super::line_too_long(self.file.place(self.line)));
            }
            size = MAX_LINE_BYTES.min(2 * size);
        }
        let (first_line, line_ends) = (self.line, count_lines(&text));
        self.line += line_ends;
        Ok(Chunk { text, first_line, line_ends, is_last: self.stream.is_none() })
    }
}

impl Iterator for Chunks<'_> {
    type Item = Result<Chunk, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let stream = self.stream.take()?;
        let file = self.file;
        Some(file.content.unchanged(|| self.cut(stream)))
    }
}
