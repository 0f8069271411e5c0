//! One pair of axes and what is drawn between them.

use std::ops::RangeInclusive;

use plotters::prelude::ChartBuilder;
use plotters::style::Color;
use plotters::style::text_anchor::HPos;

use super::colour::{GRID, INK};
use super::heat_map::draw_bar;
use super::legend::Legend;
use super::text::Lettering;
use super::{Area, Axis, Drawn, Extent, HeatMap, PIXEL, Scale, Series};

const EDGE: i32 = 8 * PIXEL;
const RIGHT_EDGE: i32 = 16 * PIXEL;
const TICK: i32 = 3 * PIXEL;
const GAP: i32 = 4 * PIXEL;

/// Titles and the labels of axes wrap to this many lines.
const MOST_LINES: usize = 2;

/// One pair of axes, which span the series that are added. Later series are drawn over earlier ones.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Panel {
    title: String,
    note: String,
    x_label: String,
    y_label: String,
    x_scale: Scale,
    y_scale: Scale,
    x_range: Option<Extent>,
    y_range: Option<Extent>,
    series: Vec<Series>,
    heat_map: Option<HeatMap>,
}

/// The room around the axes. Neighbours take the larger of theirs, so that their axes line up.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Margins {
    pub left: i32,
    pub top: i32,
    pub bottom: i32,
}

impl Margins {
    /// A left margin past this holds long names, and is too wide to impose on other panels.
    pub const WIDE: i32 = 90 * PIXEL;

    /// Where the title starts: over the axis, unless that would leave it little room.
    fn title_left(self) -> i32 {
        if self.left <= Self::WIDE { self.left } else { EDGE }
    }
}

impl Panel {
    /// An empty panel.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the title. Like every label, it is wrapped or shortened to fit.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Sets a few words in grey at the right of the title.
    pub fn note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    /// Names the horizontal axis.
    pub fn x_label(self, label: impl Into<String>) -> Self {
        Self { x_label: label.into(), ..self }
    }

    /// Names the vertical axis.
    pub fn y_label(self, label: impl Into<String>) -> Self {
        Self { y_label: label.into(), ..self }
    }

    /// Reads x as days since 1970, and marks the axis with dates.
    pub fn dates(self) -> Self {
        Self { x_scale: Scale::Dates, ..self }
    }

    /// Makes the horizontal axis span these values, whatever the series hold.
    pub fn x_range(self, range: RangeInclusive<f64>) -> Self {
        Self { x_range: Some(Extent::of([*range.start(), *range.end()])), ..self }
    }

    /// Makes the vertical axis span these values. What lies beyond is drawn at the edge.
    pub fn y_range(self, range: RangeInclusive<f64>) -> Self {
        Self { y_range: Some(Extent::of([*range.start(), *range.end()])), ..self }
    }

    /// Adds a series.
    pub fn with(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    pub(crate) fn scales(self, x_scale: Scale, y_scale: Scale) -> Self {
        Self { x_scale, y_scale, ..self }
    }

    pub(crate) fn heat_map(self, heat_map: HeatMap) -> Self {
        Self { heat_map: Some(heat_map), ..self }
    }

    /// What a reader who cannot see it is told.
    pub(super) fn description(&self) -> &str {
        if self.title.is_empty() { &self.y_label } else { &self.title }
    }

    /// The number of levels down its side, if that axis is a factor's.
    pub(super) fn levels(&self) -> Option<usize> {
        match &self.y_scale {
            Scale::Levels(levels) => Some(levels.len()),
            _ => None,
        }
    }

    fn extents(&self) -> (Extent, Extent) {
        if let Some(map) = &self.heat_map {
            return [&map.x, &map.y]
                .map(|side| Extent::of(side.iter().copied()).padded(0.0))
                .into();
        }
        let none = (Extent::of([]), Extent::of([]));
        let (x, y) = self
            .series
            .iter()
            .map(Series::extents)
            .fold(none, |all, own| (all.0.union(own.0), all.1.union(own.1)));
        let y = match self.levels() {
            Some(levels) => Extent { low: -0.6, high: levels as f64 - 0.4 },
            None => self.y_range.unwrap_or(y).padded(0.05),
        };
        (self.x_range.unwrap_or(x).padded(0.03), y)
    }

    fn y_axis(&self, (width, height): (i32, i32)) -> Axis {
        Axis::upright(&self.y_scale, self.extents().1, height, width * 2 / 5)
    }

    fn title_lines(&self, room: i32) -> Vec<String> {
        let note = Lettering::NOTE.width(&self.note_line(room));
        Lettering::TITLE.wrap(
            &self.title,
            room - note - if note > 0 { EDGE } else { 0 },
            MOST_LINES,
        )
    }

    fn note_line(&self, room: i32) -> String {
        Lettering::NOTE.shorten(&self.note, room / 2)
    }

    /// The margins that it needs, in a cell of some size of which `taken` is known to be margin.
    pub(super) fn margins(&self, (width, height): (i32, i32), taken: Margins) -> Margins {
        let (across, down) = (width - taken.left - RIGHT_EDGE, height - taken.top - taken.bottom);
        let label = |text, room| match Lettering::LABEL.wrap(text, room, MOST_LINES).len() {
            0 => 0,
            lines => Lettering::LABEL.height(lines) + GAP,
        };
        let title = self.title_lines(width - taken.title_left() - RIGHT_EDGE).len();
        let heading = Lettering::TITLE.height(title.max(usize::from(!self.note.is_empty())));
        Margins {
            left: EDGE
                + label(&self.y_label, down)
                + self.y_axis((width, down)).widest_label()
                + 2 * TICK,
            top: EDGE + heading + GAP,
            bottom: EDGE + label(&self.x_label, across) + Lettering::TICK.height(1) + TICK,
        }
    }

    pub(super) fn draw(&self, area: &Area<'_>, margins: Margins) -> Drawn {
        let (width, height) = (area.dim_in_pixel().0 as i32, area.dim_in_pixel().1 as i32);
        let Margins { left, top, bottom } = margins;
        let title_left = margins.title_left();
        let legend = Legend::new(&self.series, width - title_left - RIGHT_EDGE);
        legend.draw(area, (title_left, top))?;
        self.draw_heading(area, title_left..width - RIGHT_EDGE, top - GAP)?;

        let top = top + legend.height();
        let down = height - top - bottom;
        let right = self.heat_map.as_ref().map_or(RIGHT_EDGE, |map| map.bar_width(down) + EDGE);
        let across = width - left - right;
        let x_axis = Axis::level(&self.x_scale, self.extents().0, across, right);
        let mut chart = ChartBuilder::on(area)
            .margin_top(top)
            .margin_right(right)
            .y_label_area_size(left)
            .x_label_area_size(bottom)
            .build_cartesian_2d(x_axis, self.y_axis((width, down)))?;
        let mut mesh = chart.configure_mesh();
        if self.heat_map.is_some() {
            mesh.disable_mesh();
        }
        mesh.bold_line_style(GRID.stroke_width(7))
            .axis_style(INK.stroke_width(8))
            .set_all_tick_mark_size(TICK)
            .label_style(Lettering::TICK.style())
            .draw()?;

        if let Some(map) = &self.heat_map {
            let bar = map.bar_axis(down);
            map.draw(chart.plotting_area(), &bar)?;
            draw_bar(area, &bar, (left + across, top), down)?;
        }
        self.series.iter().try_for_each(|series| series.draw(chart.plotting_area()))?;

        let x_label = Lettering::LABEL.wrap(&self.x_label, width - left - RIGHT_EDGE, MOST_LINES);
        let below = top + down + TICK + Lettering::TICK.height(1) + GAP;
        Lettering::LABEL.write(area, &x_label, (left + across / 2, below), HPos::Center)?;
        let y_label = Lettering::LABEL.wrap(&self.y_label, down + legend.height(), MOST_LINES);
        Lettering::LABEL.write_upwards(area, &y_label, (EDGE, top + down / 2))
    }

    fn draw_heading(&self, area: &Area<'_>, across: std::ops::Range<i32>, bottom: i32) -> Drawn {
        let room = across.end - across.start;
        let title = self.title_lines(room);
        let top = bottom - Lettering::TITLE.height(title.len());
        Lettering::TITLE.write(area, &title, (across.start, top), HPos::Left)?;
        let note = Lettering::NOTE.wrap(&self.note_line(room), room, 1);
        let top = bottom - Lettering::NOTE.height(1) - PIXEL;
        Lettering::NOTE.write(area, &note, (across.end, top), HPos::Right)
    }
}

/// Adds several series.
impl Extend<Series> for Panel {
    fn extend<I: IntoIterator<Item = Series>>(&mut self, series: I) {
        self.series.extend(series);
    }
}
