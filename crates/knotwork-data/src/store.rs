//! Where parsed blocks wait: in memory while the budget lasts, then in a scratch file.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::Pod;
use knotwork_core::{Labels, Origin};

use crate::ReadError;
use crate::block::{Block, Floats, Values};
use crate::budget::Budget;
use crate::content::Cursor;
use crate::dataset::Part;

/// Takes blocks from any thread.
pub(crate) struct Store {
    budget: Budget,
    offered_bytes: AtomicU64,
    /// It has no name, so the system removes it however the process ends.
    scratch: Mutex<Option<Arc<File>>>,
}

impl Store {
    pub fn new(budget: Budget) -> Self {
        Self { budget, offered_bytes: AtomicU64::new(0), scratch: Mutex::new(None) }
    }

    pub fn keep(&self, block: Block) -> Result<Part, ReadError> {
        let bytes = block.columns.iter().map(Values::bytes).sum::<usize>() as u64;
        if self.budget.holds(self.offered_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes) {
            return Ok(Part::Held(block));
        }
        self.spill(block).map(Part::Spilled).map_err(ReadError::Scratch)
    }

    fn spill(&self, block: Block) -> io::Result<Spilled> {
        let mut scratch = self.scratch.lock().unwrap_or_else(PoisonError::into_inner);
        let file = match &*scratch {
            Some(file) => file,
            None => scratch.insert(Arc::new(tempfile::tempfile()?)),
        };
        let mut out: &File = file;
        let start = out.stream_position()?;
        let shapes = block.columns.iter().map(|values| write_values(values, out));
        let shapes = shapes.collect::<io::Result<_>>()?;
        let start = Cursor::over_file(file.clone(), out.stream_position()?).at(start);
        Ok(Spilled { rows: block.rows, start, shapes, origin: block.origin })
    }
}

/// A block in the scratch file.
#[derive(Debug)]
pub(crate) struct Spilled {
    pub rows: usize,
    start: Cursor,
    shapes: Vec<Shape>,
    origin: Arc<dyn Origin>,
}

/// What must be known to read a column back.
#[derive(Debug)]
enum Shape {
    Floats,
    /// Codes, then the length of each level, then their texts.
    Labels {
        levels: usize,
        ordered: bool,
    },
}

impl Spilled {
    pub fn read(&self) -> Result<Block, ReadError> {
        let mut file = BufReader::new(self.start.clone());
        let columns = self.shapes.iter().map(|shape| read_values(shape, self.rows, &mut file));
        let columns = columns.collect::<io::Result<_>>().map_err(ReadError::Scratch)?;
        Ok(Block { rows: self.rows, columns, origin: self.origin.clone() })
    }
}

fn write_values(values: &Values, mut out: impl Write) -> io::Result<Shape> {
    match values {
        Values::Floats(floats) => {
            out.write_all(bytemuck::cast_slice(floats))?;
            Ok(Shape::Floats)
        }
        Values::Labels(labels) => {
            let lengths: Vec<usize> = labels.levels.iter().map(String::len).collect();
            out.write_all(bytemuck::cast_slice(&labels.codes))?;
            out.write_all(bytemuck::cast_slice(&lengths))?;
            out.write_all(labels.levels.concat().as_bytes())?;
            Ok(Shape::Labels { levels: lengths.len(), ordered: labels.ordered })
        }
    }
}

fn read_values(shape: &Shape, rows: usize, file: &mut impl Read) -> io::Result<Values> {
    let Shape::Labels { levels, ordered } = *shape else {
        return Ok(Values::Floats(Floats::Owned(read_array(rows, file)?)));
    };
    let codes = read_array::<u32>(rows, file)?.into();
    let lengths = read_array::<usize>(levels, file)?;
    let level = |length| String::from_utf8(read_array(length, file)?).map_err(io::Error::other);
    let levels = lengths.into_iter().map(level).collect::<io::Result<_>>()?;
    Ok(Values::Labels(Labels { codes, levels, ordered }))
}

fn read_array<T: Pod>(count: usize, file: &mut impl Read) -> io::Result<Vec<T>> {
    let mut array = vec![T::zeroed(); count];
    file.read_exact(bytemuck::cast_slice_mut(&mut array))?;
    Ok(array)
}
