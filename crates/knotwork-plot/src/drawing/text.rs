//! Measuring, fitting and writing labels.

use std::sync::LazyLock;

use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{FontTransform, IntoFont, RGBColor, TextStyle};
use ttf_parser::Face;

use super::colour::{FAINT_INK, INK};
use super::{Area, Drawn};

/// DejaVu Sans Condensed, © 2003 Bitstream, Inc., under the Bitstream Vera licence. It measures all
/// text and draws it in a PNG. It has the signs of science, such as ₂ and ≤.
pub(super) fn font() -> &'static [u8] {
    dejavu::sans_condensed::regular()
}

/// An SVG's viewer picks from these, which are about as wide as the font that fitted the labels.
const FAMILIES: &str = "Helvetica,Arial,sans-serif";

/// No label has room for more characters than this, so fitting never looks at more.
const MOST_CHARACTERS: usize = 400;

static FACE: LazyLock<Face<'static>> =
    LazyLock::new(|| Face::parse(font(), 0).expect("the embedded font is well formed"));

/// Text with escapes such as `\n` for the characters that XML forbids, that have no shape, or that
/// would reorder the text around them.
pub(crate) fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\0'..='\u{1f}'
            | '\u{7f}'..='\u{9f}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}'
            | '\u{fffe}'..='\u{ffff}' => printable.extend(character.escape_default()),
            _ => printable.push(character),
        }
    }
    printable
}

/// A size and colour of text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lettering {
    size: i32,
    colour: RGBColor,
}

impl Lettering {
    pub const HEADING: Self = Self { size: 150, colour: INK };
    pub const TITLE: Self = Self { size: 130, colour: INK };
    pub const LABEL: Self = Self { size: 115, colour: INK };
    pub const TICK: Self = Self { size: 105, colour: INK };
    pub const NOTE: Self = Self { size: 105, colour: FAINT_INK };

    /// The height of some lines.
    pub fn height(self, lines: usize) -> i32 {
        self.size * 13 / 10 * lines as i32
    }

    /// The width of a line. A character that the font lacks counts as a square, as in Chinese.
    pub fn width(self, text: &str) -> i32 {
        let em = FACE.units_per_em();
        let advance = |c| FACE.glyph_index(c).and_then(|g| FACE.glyph_hor_advance(g)).unwrap_or(em);
        let total: f64 = text.chars().map(|character| f64::from(advance(character))).sum();
        (total * f64::from(self.size) / f64::from(em)).ceil() as i32
    }

    /// One printable line no wider than `room`. It loses its middle, since labels that start alike
    /// tend to differ at the end.
    pub fn shorten(self, text: &str, room: i32) -> String {
        let text = printable(text);
        if self.width(&text) <= room {
            return text;
        }
        let characters: Vec<char> = text.chars().collect();
        let keeping = |kept: usize| -> String {
            let (head, tail) = (kept.div_ceil(2), characters.len() - kept / 2);
            characters[..head].iter().chain(&['…']).chain(&characters[tail..]).collect()
        };
        let counts: Vec<usize> = (1..characters.len().min(MOST_CHARACTERS)).collect();
        keeping(counts.partition_point(|&kept| self.width(&keeping(kept)) <= room))
    }

    /// Printable lines no wider than `room`, of which the last is shortened if need be.
    pub fn wrap(self, text: &str, room: i32, most_lines: usize) -> Vec<String> {
        let text = printable(text);
        let (mut lines, mut rest) = (Vec::new(), text.trim());
        while lines.len() + 1 < most_lines && self.width(rest) > room {
            let (line, after) = rest.split_at(self.line_break(rest, room));
            lines.push(line.trim_end().to_owned());
            rest = after.trim_start();
        }
        lines.extend((!rest.is_empty()).then(|| self.shorten(rest, room)));
        lines
    }

    /// Where the first line ends: after a separator in its later half, or else where it is full.
    fn line_break(self, text: &str, room: i32) -> usize {
        let starts = text.char_indices().map(|(start, _)| start);
        let ends: Vec<usize> = starts.skip(1).take(MOST_CHARACTERS).collect();
        let fitting = &ends[..ends.partition_point(|&end| self.width(&text[..end]) <= room)];
        let after_separator = |end: &&usize| text[..**end].ends_with([' ', ',', ':', '_', '/']);
        let natural = fitting[fitting.len() / 2..].iter().rfind(after_separator);
        natural.or(fitting.last()).copied().unwrap_or(0)
    }

    pub fn style(self) -> TextStyle<'static> {
        // plotters divides sizes by this to get ems.
        const LINE_PER_EM: f64 = 1.24;
        (FAMILIES, f64::from(self.size) * LINE_PER_EM).into_font().color(&self.colour)
    }

    /// Writes lines downwards from a point on their top edge.
    pub fn write(self, area: &Area<'_>, lines: &[String], at: (i32, i32), anchor: HPos) -> Drawn {
        let style = self.style().pos(Pos::new(anchor, VPos::Center));
        lines.iter().enumerate().try_for_each(|(index, line)| {
            area.draw_text(line, &style, (at.0, at.1 + self.middle_of_line(index)))
        })
    }

    /// Writes lines that read upwards, from the middle of their left edge.
    pub fn write_upwards(self, area: &Area<'_>, lines: &[String], at: (i32, i32)) -> Drawn {
        let centred = self.style().pos(Pos::new(HPos::Center, VPos::Center));
        let style = centred.transform(FontTransform::Rotate270);
        lines.iter().enumerate().try_for_each(|(index, line)| {
            area.draw_text(line, &style, (at.0 + self.middle_of_line(index), at.1))
        })
    }

    fn middle_of_line(self, index: usize) -> i32 {
        self.height(2 * index + 1) / 2
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fitted_labels_keep_both_ends_and_fit() {
        let label = format!("s(start{}end)", "é漢_w ".repeat(300));
        for room in [700, 1500, 4000] {
            let lines = Lettering::LABEL.wrap(&label, room, 2);
            assert_eq!(lines.len(), 2);
            assert!(lines.iter().all(|line| Lettering::LABEL.width(line) <= room));
            assert!(lines[0].starts_with("s(start") && lines[1].ends_with("end)"), "{lines:?}");
        }
    }

    #[test]
    fn the_font_has_the_signs_that_plots_use() {
        assert!("−…×⁻–βλ²₂≤µéЖ".chars().all(|sign| FACE.glyph_index(sign).is_some()));
    }
}
