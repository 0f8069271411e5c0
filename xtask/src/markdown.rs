//! Fenced code in Markdown.

/// A fenced block.
#[derive(Debug, PartialEq)]
pub struct Block<'a> {
    /// What follows the opening fence.
    pub language: &'a str,
    /// The opening fence's line, counted from 1.
    pub line: usize,
    pub code: String,
}

impl Block<'_> {
    /// Whether rustdoc takes it for Rust.
    pub fn is_rust(&self) -> bool {
        matches!(self.language, "" | "rust" | "no_run")
    }
}

#[derive(Debug, PartialEq)]
pub enum Passage<'a> {
    /// One line.
    Prose(&'a str),
    Code(Block<'a>),
}

pub fn passages(page: &str) -> impl Iterator<Item = Passage<'_>> {
    let mut lines = page.lines().zip(1..);
    std::iter::from_fn(move || {
        let (text, line) = lines.next()?;
        let Some(language) = text.trim().strip_prefix("```") else {
            return Some(Passage::Prose(text));
        };
        let inside = lines.by_ref().map(|(text, _)| text).take_while(|text| text.trim() != "```");
        let code = inside.flat_map(|text| [text, "\n"]).collect();
        Some(Passage::Code(Block { language, line, code }))
    })
}

pub fn blocks(page: &str) -> impl Iterator<Item = Block<'_>> {
    passages(page).filter_map(|passage| match passage {
        Passage::Code(block) => Some(block),
        Passage::Prose(_) => None,
    })
}
