//! The rows of keys above a plot.

use plotters::style::text_anchor::HPos;

use super::text::Lettering;
use super::{Area, Drawn, PIXEL, Series};

const KEY: i32 = 18 * PIXEL;
const AFTER_KEY: i32 = 4 * PIXEL;
const BETWEEN_ENTRIES: i32 = 11 * PIXEL;
const MOST_ROWS: usize = 4;

struct Entry<'a> {
    series: &'a Series,
    label: String,
    left: i32,
    row: usize,
}

/// The labelled series, flowed into rows like words. It stands outside the axes to hide no data.
pub(super) struct Legend<'a>(Vec<Entry<'a>>);

impl<'a> Legend<'a> {
    pub fn new(series: &'a [Series], room: i32) -> Self {
        let labelled: Vec<_> =
            series.iter().filter_map(|s| Some((s, s.label.as_deref()?))).collect();
        let per_row = labelled.len().div_ceil(MOST_ROWS).max(1) as i32;
        let widest = (room + BETWEEN_ENTRIES) / per_row - BETWEEN_ENTRIES - KEY - AFTER_KEY;
        let (mut left, mut row) = (0, 0);
        let entry = |(series, label): (&'a Series, &str)| {
            let label = Lettering::TICK.shorten(label, widest);
            let width = KEY + AFTER_KEY + Lettering::TICK.width(&label);
            if left + width > room {
                (left, row) = (0, row + 1);
            }
            let entry = Entry { series, label, left, row };
            left += width + BETWEEN_ENTRIES;
            entry
        };
        Self(labelled.into_iter().map(entry).take_while(|entry| entry.row < MOST_ROWS).collect())
    }

    pub fn height(&self) -> i32 {
        self.0.last().map_or(0, |last| Lettering::TICK.height(last.row + 1) + 3 * PIXEL)
    }

    pub fn draw(&self, area: &Area<'_>, (left, top): (i32, i32)) -> Drawn {
        self.0.iter().try_for_each(|entry| {
            let (x, y) = (left + entry.left, top + Lettering::TICK.height(entry.row));
            entry.series.draw_key(area, (x, y + Lettering::TICK.height(1) / 2), KEY)?;
            let label = std::slice::from_ref(&entry.label);
            Lettering::TICK.write(area, label, (x + KEY + AFTER_KEY, y), HPos::Left)
        })
    }
}
