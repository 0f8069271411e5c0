//! The contents of a file, by its extension.

use knotwork_core::Source;
use knotwork_model::Model;

use crate::{PlotError, effects, report};

/// A model's [`effects`] for the extension `svg` or `png`, or its [`report`] for `html`.
pub fn render(
    model: &Model,
    data: Option<&dyn Source>,
    extension: &str,
) -> Result<Vec<u8>, PlotError> {
    match extension.trim_start_matches('.').to_ascii_lowercase().as_str() {
        "svg" => Ok(effects(model, data)?.to_svg().into_bytes()),
        "png" => effects(model, data)?.to_png(),
        "html" | "htm" => Ok(report(model, data)?.into_bytes()),
        _ => Err(PlotError::UnknownFormat(extension.to_owned())),
    }
}
