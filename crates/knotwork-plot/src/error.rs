//! Why a picture could not be made.

use knotwork_inference::InferenceError;

/// Why a picture could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlotError {
    /// The model could not be applied to the data.
    #[error(transparent)]
    Inference(#[from] InferenceError),
    /// No format has this extension.
    #[error("cannot write a plot as `{0}`; end the file's name with .svg, .png or .html")]
    UnknownFormat(String),
    /// The model is only a constant.
    #[error("the model has no term but the intercept, so there is no effect to draw")]
    NoTerms,
    /// A basis has this many inputs, and not one or two.
    #[error("a basis of {0} inputs cannot be drawn; the limit is 2")]
    Inputs(usize),
    /// The ranges do not suit a basis of this many inputs.
    #[error("give a finite range with two different ends for each of the basis's {0} inputs")]
    Ranges(usize),
    /// A basis has too many functions to tell apart.
    #[error("the basis has {functions} functions, past the limit of {limit} for a picture")]
    TooManyFunctions {
        /// Its dimension.
        functions: usize,
        /// The most that are drawn.
        limit: usize,
    },
    /// A figure of this width and height has too many pixels for a PNG.
    #[error("the figure is {0} by {1} pixels, past the limit for a PNG; write it as SVG")]
    TooLarge(u32, u32),
    /// The drawing could not be turned into pixels.
    #[error("cannot make the PNG: {0}")]
    Raster(String),
}

impl PlotError {
    /// Whether the request is at fault, and not the data or a file.
    pub fn is_usage(&self) -> bool {
        match self {
            Self::Inference(error) => error.is_usage(),
            Self::Raster(_) => false,
            _ => true,
        }
    }
}
