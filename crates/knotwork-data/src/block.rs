//! A run of rows, as the readers produce them.

use std::borrow::Cow;
use std::ops::{Deref, Range};
use std::sync::Arc;

use arrow_buffer::ScalarBuffer;
use knotwork_core::{Column, Kind, Labels, Origin};
use memmap2::MmapMut;

/// The wanted columns over consecutive rows of one file.
#[derive(Debug)]
pub(crate) struct Block {
    pub rows: usize,
    pub columns: Vec<Values>,
    pub origin: Arc<dyn Origin>,
}

/// One column of a block.
#[derive(Debug)]
pub(crate) enum Values {
    Floats(Floats),
    Labels(Labels<'static>),
}

impl Values {
    pub fn empty(kind: Kind) -> Self {
        match kind {
            Kind::Label => Self::Labels(Labels::encode::<&str>([])),
            _ => Self::Floats(Floats::Owned(Vec::new())),
        }
    }

    /// The memory that the values take.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Floats(floats) => size_of_val(&**floats),
            Self::Labels(labels) => {
                let texts: usize = labels.levels.iter().map(String::len).sum();
                size_of_val(&*labels.codes) + size_of_val(&*labels.levels) + texts
            }
        }
    }

    pub fn lend(&self, kind: Kind) -> Column<'_> {
        match self {
            Self::Floats(floats) => column_of(kind, Cow::Borrowed(floats)),
            Self::Labels(labels) => Column::Labels(Labels {
                codes: Cow::Borrowed(&labels.codes),
                levels: labels.levels.clone(),
                ordered: labels.ordered,
            }),
        }
    }

    pub fn into_column(self, kind: Kind) -> Column<'static> {
        match self {
            Self::Floats(Floats::Owned(values)) => column_of(kind, values.into()),
            Self::Floats(floats) => column_of(kind, floats.to_vec().into()),
            Self::Labels(labels) => Column::Labels(labels),
        }
    }
}

fn column_of(kind: Kind, values: Cow<'_, [f64]>) -> Column<'_> {
    match kind {
        Kind::Date => Column::Dates(values),
        Kind::Boolean => Column::Booleans(values),
        Kind::Number | Kind::Label => Column::Numbers(values),
    }
}

/// Numbers, wherever they were cheapest to put.
#[derive(Debug)]
pub(crate) enum Floats {
    Owned(Vec<f64>),
    /// An Arrow array's own buffer.
    Shared(ScalarBuffer<f64>),
    /// The filled bytes of a mapping in huge pages.
    Mapped(MmapMut, Range<usize>),
}

impl Floats {
    /// Room for values that will be kept. Faulting in small pages costs more than reading a file
    /// into them, so long columns ask for huge ones.
    pub fn lasting(rows: usize) -> Self {
        const HUGE_PAGE: usize = 2 << 20;
        let bytes = rows * size_of::<f64>();
        let mapped = || MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE) + HUGE_PAGE).ok();
        let Some(map) = (bytes >= HUGE_PAGE / 4).then(mapped).flatten() else {
            return Self::Owned(Vec::with_capacity(rows));
        };
        // A system that declines the advice gives small pages, which serve as well.
        #[cfg(target_os = "linux")]
        map.advise(memmap2::Advice::HugePage).ok();
        let start = map.as_ptr().addr().next_multiple_of(HUGE_PAGE) - map.as_ptr().addr();
        Self::Mapped(map, start..start)
    }

    pub fn extend(&mut self, more: &[f64]) {
        match self {
            Self::Owned(values) => values.extend_from_slice(more),
            Self::Mapped(map, filled) if filled.end + size_of_val(more) <= map.len() => {
                map[filled.end..][..size_of_val(more)].copy_from_slice(bytemuck::cast_slice(more));
                filled.end += size_of_val(more);
            }
            _ => *self = Self::Owned([&**self, more].concat()),
        }
    }
}

impl Deref for Floats {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        match self {
            Self::Owned(values) => values,
            Self::Shared(values) => values,
            Self::Mapped(map, filled) => bytemuck::cast_slice(&map[filled.clone()]),
        }
    }
}
