//! The elements that hold users' text. Each escapes what it is given.

use std::fmt::Display;

use crate::markup::Escaped;

/// An element that holds only text.
pub(super) fn element(tag: &'static str, text: impl Display) -> String {
    format!("<{tag}>{}</{tag}>", Escaped(text))
}

/// A table whose first column names its rows, or nothing if it has none.
pub(super) fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let row = |cells: [String; N]| {
        let tagged = cells
            .iter()
            .enumerate()
            .map(|(i, cell)| element(if i == 0 { "th" } else { "td" }, cell));
        format!("<tr>{}</tr>\n", tagged.collect::<String>())
    };
    let body: String = rows.into_iter().map(row).collect();
    if body.is_empty() {
        return body;
    }
    let header = header.map(|name| element("th", name)).concat();
    format!(
        "<div class=\"table\"><table>\n<thead><tr>{header}</tr></thead>\n<tbody>\n{body}</tbody></table></div>\n"
    )
}

/// Names with their values, side by side.
pub(super) fn facts(facts: impl IntoIterator<Item = (&'static str, String)>) -> String {
    let fact =
        |(name, value)| format!("<div>{}{}</div>\n", element("dt", name), element("dd", value));
    format!("<dl>\n{}</dl>\n", facts.into_iter().map(fact).collect::<String>())
}

/// Sentences that call for attention, or nothing if there are none.
pub(super) fn notes(notes: impl IntoIterator<Item = impl Display>) -> String {
    let items: String = notes.into_iter().map(|note| element("li", note) + "\n").collect();
    if items.is_empty() { items } else { format!("<ul class=\"notes\">\n{items}</ul>\n") }
}
