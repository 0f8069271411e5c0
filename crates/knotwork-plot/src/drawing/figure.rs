//! A grid of panels, as SVG or PNG.

use plotters::prelude::{IntoDrawingArea, SVGBackend, WHITE};
use plotters::style::text_anchor::HPos;

use super::panel::Margins;
use super::text::Lettering;
use super::{Area, Drawn, PIXEL, Panel, raster};
use crate::PlotError;
use crate::markup::Escaped;

const EDGE: i32 = 8 * PIXEL;

/// Panels in a grid, filled row by row.
#[derive(Clone, Debug)]
#[must_use]
pub struct Figure {
    panels: Vec<Panel>,
    title: String,
    caption: String,
    columns: Option<usize>,
    panel_size: Option<(i32, i32)>,
}

/// A panel's place in the grid.
struct Cell<'a> {
    panel: &'a Panel,
    column: i32,
    row: i32,
    size: (i32, i32),
    margins: Margins,
}

/// Where everything goes.
struct Page<'a> {
    size: (i32, i32),
    title: Vec<String>,
    caption: Vec<String>,
    cells: Vec<Cell<'a>>,
}

impl Figure {
    /// The panels, in a grid that suits their number.
    pub fn new(panels: impl IntoIterator<Item = Panel>) -> Self {
        let panels = panels.into_iter().collect();
        Self {
            panels,
            title: String::new(),
            caption: String::new(),
            columns: None,
            panel_size: None,
        }
    }

    /// Sets a title above the panels.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Sets a sentence or two in grey below the panels.
    pub fn caption(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    /// Sets the number of panels in a row, from 1 to 100.
    pub fn columns(self, columns: usize) -> Self {
        Self { columns: Some(columns.clamp(1, 100)), ..self }
    }

    /// Sets the size of each panel with its labels, in pixels of 1/96 inch from 200 to 4,000.
    pub fn panel_size(self, width: u32, height: u32) -> Self {
        let length = |pixels: u32| pixels.clamp(200, 4000) as i32 * PIXEL;
        Self { panel_size: Some((length(width), length(height))), ..self }
    }

    /// An SVG document, which can also stand inside HTML. Its labels are text.
    pub fn to_svg(&self) -> String {
        let page = self.page();
        let (width, height) = page.size;
        let mut drawing = String::new();
        let backend = SVGBackend::with_string(&mut drawing, (width as u32, height as u32));
        self.draw(&page, backend.into_drawing_area()).expect("drawing to a string cannot fail");

        // plotters' opening tag would make a pixel of each unit.
        let content = drawing.split_once('\n').map_or("", |(_, content)| content);
        let (pixels_across, pixels_down) = (width / PIXEL, height / PIXEL);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{pixels_across}\" height=\"{pixels_down}\" \
             viewBox=\"0 0 {width} {height}\" stroke-linejoin=\"round\" role=\"img\" \
             aria-label=\"{}\">\n{content}",
            Escaped(self.description()),
        )
    }

    /// A PNG with three pixels to each of the SVG's, or 288 to the inch; fewer if the figure is vast.
    pub fn to_png(&self) -> Result<Vec<u8>, PlotError> {
        let (width, height) = self.page().size;
        let zoom = raster::zoom((width / PIXEL) as u32, (height / PIXEL) as u32)?;
        raster::png(&self.to_svg(), zoom)
    }

    fn description(&self) -> String {
        let parts =
            [self.title.as_str()].into_iter().chain(self.panels.iter().map(Panel::description));
        parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ")
    }

    /// The number of columns, and the size of a cell.
    fn grid(&self) -> (usize, (i32, i32)) {
        let columns = self.columns.unwrap_or(match self.panels.len() {
            0 | 1 => 1,
            2 | 4 => 2,
            3 | 5..=12 => 3,
            _ => 4,
        });
        let (width, height) = match columns {
            1 => (560, 380),
            2 => (380, 290),
            3 => (320, 250),
            _ => (290, 230),
        };
        (columns, self.panel_size.unwrap_or((width * PIXEL, height * PIXEL)))
    }

    fn page(&self) -> Page<'_> {
        let (columns, (width, height)) = self.grid();
        let mut filled = vec![0; columns];
        let place = |panel| {
            // A long list of levels takes the cells below it too.
            let list = Panel::levels(panel).unwrap_or(0) as i32 * Lettering::TICK.height(1);
            let rows = 1 + (list + 60 * PIXEL) / height;
            let column = (0..columns).min_by_key(|&column| filled[column]).unwrap_or(0);
            let (row, size) = (filled[column], (width, rows * height));
            filled[column] += rows;
            Cell { panel, column: column as i32, row, size, margins: Margins::default() }
        };
        let mut cells: Vec<Cell<'_>> = self.panels.iter().map(place).collect();
        // Wider margins can make labels wrap, which widens the margins again.
        (0..3).for_each(|_| align(&mut cells));

        let across = width * columns as i32;
        let title = Lettering::HEADING.wrap(&self.title, across - 2 * EDGE, 2);
        let caption = Lettering::NOTE.wrap(&self.caption, across - 2 * EDGE, 4);
        let rows = filled.into_iter().max().unwrap_or(0).max(1);
        let text = with_edge(Lettering::HEADING, &title) + with_edge(Lettering::NOTE, &caption);
        Page { size: (across, rows * height + text), title, caption, cells }
    }

    fn draw(&self, page: &Page<'_>, area: Area<'_>) -> Drawn {
        let (width, height) = self.grid().1;
        area.fill(&WHITE)?;
        Lettering::HEADING.write(&area, &page.title, (EDGE, EDGE), HPos::Left)?;
        let top = with_edge(Lettering::HEADING, &page.title);
        for cell in &page.cells {
            let corner = (cell.column * width, top + cell.row * height);
            cell.panel.draw(&area.clone().shrink(corner, cell.size), cell.margins)?;
        }
        let bottom = page.size.1 - with_edge(Lettering::NOTE, &page.caption);
        Lettering::NOTE.write(&area, &page.caption, (EDGE, bottom), HPos::Left)?;
        area.present()
    }
}

/// The height of some lines at the edge of the page, in whole pixels.
fn with_edge(lettering: Lettering, lines: &[String]) -> i32 {
    if lines.is_empty() { 0 } else { (EDGE + lettering.height(lines.len())) / PIXEL * PIXEL }
}

/// Widens each cell's margins to what it needs, and to what its row and column need.
fn align(cells: &mut [Cell<'_>]) {
    let needs: Vec<Margins> =
        cells.iter().map(|cell| cell.panel.margins(cell.size, cell.margins)).collect();
    for index in 0..cells.len() {
        let mut margins = cells[index].margins;
        for (other, (neighbour, need)) in cells.iter().zip(&needs).enumerate() {
            if neighbour.row == cells[index].row {
                margins.top = margins.top.max(need.top);
                margins.bottom = margins.bottom.max(need.bottom);
            }
            let is_shared = neighbour.column == cells[index].column && need.left <= Margins::WIDE;
            if other == index || is_shared {
                margins.left = margins.left.max(need.left);
            }
        }
        cells[index].margins = margins;
    }
}
