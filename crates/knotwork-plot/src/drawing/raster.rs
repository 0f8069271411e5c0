//! From SVG to PNG.

use png::{ColorType, Compression, Encoder, EncodingError, PixelDimensions, Unit};
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Options, Tree};

use super::text::font;
use crate::PlotError;

/// At four bytes each, these take 256 MB.
const MOST_PIXELS: u64 = 64_000_000;
const SVG_PIXELS_PER_METRE: u32 = 3780;

/// The most pixels of a PNG to one of the SVG's, up to three, that stay within the limit.
pub(super) fn zoom(width: u32, height: u32) -> Result<u32, PlotError> {
    let fits =
        |&zoom: &u32| u64::from(width) * u64::from(height) * u64::from(zoom * zoom) <= MOST_PIXELS;
    (1..=3).rev().find(fits).ok_or(PlotError::TooLarge(width, height))
}

pub(super) fn png(svg: &str, zoom: u32) -> Result<Vec<u8>, PlotError> {
    let failed = |problem: &dyn std::fmt::Display| PlotError::Raster(problem.to_string());
    let mut options = Options::default();
    options.fontdb_mut().load_font_data(font().to_vec());
    options.fontdb_mut().set_sans_serif_family("DejaVu Sans");
    let tree = Tree::from_str(svg, &options).map_err(|error| failed(&error))?;
    let size = tree.size().to_int_size();
    let pixmap = Pixmap::new(size.width() * zoom, size.height() * zoom);
    let mut pixmap = pixmap.ok_or_else(|| failed(&"it has no pixels"))?;
    resvg::render(&tree, Transform::from_scale(zoom as f32, zoom as f32), &mut pixmap.as_mut());
    encode(&pixmap, zoom).map_err(|error| failed(&error))
}

/// The file states its resolution, so that a document gives it the size of the SVG.
fn encode(pixmap: &Pixmap, zoom: u32) -> Result<Vec<u8>, EncodingError> {
    let (mut file, density) = (Vec::new(), zoom * SVG_PIXELS_PER_METRE);
    let mut encoder = Encoder::new(&mut file, pixmap.width(), pixmap.height());
    // The page is opaque, so the pixels' premultiplied alpha changes nothing.
    encoder.set_color(ColorType::Rgba);
    encoder.set_compression(Compression::Default);
    encoder.set_pixel_dims(Some(PixelDimensions {
        xppu: density,
        yppu: density,
        unit: Unit::Meter,
    }));
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixmap.data())?;
    writer.finish()?;
    Ok(file)
}
