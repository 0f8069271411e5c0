//! Matching the names that people type.

use crate::DataError;

fn folded(name: &str) -> String {
    name.trim().to_lowercase()
}

/// The position of a column's name: an exact match, or else one that ignores case and padding.
/// Two matches that are equally good are an error.
pub fn find_name(name: &str, names: &[impl AsRef<str>]) -> Result<usize, DataError> {
    let positions = |matches: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..names.len()).filter(|&index| matches(names[index].as_ref())).collect()
    };
    let mut found = positions(&|other| other == name);
    if found.is_empty() {
        let wanted = folded(name);
        found = positions(&|other| folded(other) == wanted);
    }
    match found[..] {
        [index] => Ok(index),
        [] => Err(DataError::UnknownColumn {
            name: name.to_owned(),
            columns: names.iter().map(|name| name.as_ref().to_owned()).collect(),
        }),
        _ => Err(DataError::RepeatedColumn(name.to_owned())),
    }
}

/// The candidate that a mistyped word most likely meant, if any is close.
pub fn near_miss<'a>(word: &str, candidates: &'a [impl AsRef<str>]) -> Option<&'a str> {
    let word = folded(word);
    let scored = candidates.iter().map(|c| (strsim::jaro_winkler(&word, &folded(c.as_ref())), c));
    let best = scored.rev().max_by(|a, b| a.0.total_cmp(&b.0))?;
    (best.0 > 0.7).then_some(best.1.as_ref())
}
