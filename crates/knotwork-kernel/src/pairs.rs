//! Where the products of two groups' values are kept.
//!
//! A row touches a few *lines* of a pair's storage: one for each of the left group's values, as
//! long as the right group's width. Each cell of the right group has lines of its own, so two rows
//! touch the same line or different ones, never overlapping parts. That lets the processor forward
//! one row's stores to the next row's loads, which a plain p × p matrix would not.

use crate::layout::Group;
use crate::tile::Tile;

/// Storage up to this many values stays in the second-level cache.
const CACHED: usize = 1 << 16;
/// Past this many values, only the pairs of cells that occur are stored.
const TABULATED: usize = 1 << 25;

/// How a row finds its lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Addressing {
    /// A full group with itself: one square matrix.
    Square,
    /// A local group with itself: a square per cell.
    Own,
    /// For each right cell, a line per left column.
    Across,
    /// A rectangle for each pair of cells that occurs.
    Listed,
}

#[derive(Clone, Debug)]
pub(crate) struct Pair {
    pub left: usize,
    pub right: usize,
    pub addressing: Addressing,
    /// The line of each left value, counted from the row's first.
    pub lines: Vec<usize>,
}

impl Pair {
    pub fn all(groups: &[Group]) -> Vec<Self> {
        let pairs = (0..groups.len()).flat_map(|a| (0..=a).map(move |b| (a, b)));
        pairs.map(|(a, b)| Self::new(groups, a, b)).collect()
    }

    fn new(groups: &[Group], a: usize, b: usize) -> Self {
        let packed = |addressing| Self {
            left: a,
            right: b,
            addressing,
            lines: (0..groups[a].width()).collect(),
        };
        if a == b {
            let square = groups[a].is_full() && groups[a].width() > 1;
            return packed(if square { Addressing::Square } else { Addressing::Own });
        }
        let across = |left: usize, right: usize| Self {
            left,
            right,
            addressing: Addressing::Across,
            lines: groups[left].offsets.clone(),
        };
        // Long lines use the vector units best, unless they make the storage large.
        let cost = |pair: &Self| (pair.storage(groups).max(CACHED), groups[pair.left].width());
        let best = std::cmp::min_by_key(across(a, b), across(b, a), cost);
        if (groups[a].sparse && groups[b].sparse) || best.storage(groups) > TABULATED {
            return packed(Addressing::Listed);
        }
        best
    }

    /// The number of values stored before any row is added.
    pub fn storage(&self, groups: &[Group]) -> usize {
        let (left, right) = (&groups[self.left], &groups[self.right]);
        let lines = match self.addressing {
            Addressing::Square | Addressing::Own => left.width(),
            Addressing::Across => left.columns.len(),
            Addressing::Listed => 0,
        };
        (right.cells() * right.width()).saturating_mul(lines)
    }

    /// Whether a row's lines follow each other.
    pub fn is_contiguous(&self) -> bool {
        self.lines.last().is_none_or(|last| last + 1 == self.lines.len())
    }

    /// Each row's first line, unless the addressing is by list.
    pub fn find_slots(&self, tile: &Tile<'_>, slots: &mut Vec<u32>) {
        let (left, cells) = (&tile.layout.groups[self.left], tile.cells(self.right));
        slots.resize(cells.len(), 0);
        // Within a group, a cell's lines begin at its number times the width.
        let (scale, starts) = match self.addressing {
            Addressing::Across => (left.columns.len(), tile.blocks[self.left].starts()),
            _ => (left.width() - 1, cells),
        };
        crate::loops::scale_and_add(cells, scale as u32, starts, slots);
    }

    /// Visits the left column and the first right column of each stored line, in order. `listed`
    /// holds the pairs of cells, if the addressing is by list.
    pub fn for_each_line(
        &self,
        groups: &[Group],
        listed: &[(u32, u32)],
        mut visit: impl FnMut(usize, usize),
    ) {
        let (left, right) = (&groups[self.left], &groups[self.right]);
        let mut line = |row: usize, cell: usize| visit(row, right.start_of(cell));
        match self.addressing {
            Addressing::Square | Addressing::Own => {
                for cell in 0..right.cells() {
                    left.columns_of(cell).for_each(|row| line(row, cell));
                }
            }
            Addressing::Across => {
                for cell in 0..right.cells() {
                    left.columns.clone().for_each(|row| line(row, cell));
                }
            }
            Addressing::Listed => {
                for &(a, b) in listed {
                    left.columns_of(a as usize).for_each(|row| line(row, b as usize));
                }
            }
        }
    }
}
