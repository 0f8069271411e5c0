//! Numbering the different texts of a column.

use std::borrow::Cow;

use foldhash::HashMap;
use knotwork_core::Labels;
use unicode_normalization::UnicodeNormalization;

/// A name or label without its padding, and with accents composed, so that texts which look the
/// same are equal.
pub(crate) fn tidy(text: &str) -> Cow<'_, str> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\0' || c == '\u{feff}');
    if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
}

/// Texts, numbered in order of first appearance.
#[derive(Debug, Default)]
pub(crate) struct Levels(HashMap<String, u32>);

impl Levels {
    pub fn code(&mut self, text: &str) -> u32 {
        let next = self.0.len() as u32;
        self.0.get(text).copied().unwrap_or_else(|| *self.0.entry(text.to_owned()).or_insert(next))
    }

    pub fn labels(self, codes: Vec<u32>, ordered: bool) -> Labels<'static> {
        let mut levels = vec![String::new(); self.0.len()];
        for (text, code) in self.0 {
            levels[code as usize] = text;
        }
        Labels { codes: codes.into(), levels: levels.into(), ordered }
    }
}
