//! The palette.

use plotters::style::RGBColor;

/// Text and axes.
pub(super) const INK: RGBColor = RGBColor(0x22, 0x22, 0x22);
/// Text that matters less.
pub(super) const FAINT_INK: RGBColor = RGBColor(0x5f, 0x63, 0x68);
/// The lines behind a plot.
pub(super) const GRID: RGBColor = RGBColor(0xec, 0xec, 0xec);

/// Okabe and Ito's colours, which readers with colour blindness can tell apart, and a grey.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    /// The default for curves and bands.
    Blue,
    /// Vermilion.
    Red,
    /// Bluish green.
    Green,
    /// Orange.
    Orange,
    /// Reddish purple.
    Purple,
    /// Sky blue.
    Sky,
    /// Black.
    Black,
    /// The default for points, rugs and guide lines.
    Grey,
}

impl Colour {
    /// The number of colours.
    pub(crate) const COUNT: usize = 8;

    /// The colours in turn, starting again after the last.
    pub fn nth(index: usize) -> Self {
        use Colour::{Black, Blue, Green, Grey, Orange, Purple, Red, Sky};
        [Blue, Red, Green, Orange, Purple, Sky, Black, Grey][index % Self::COUNT]
    }

    pub(super) fn rgb(self) -> RGBColor {
        match self {
            Self::Blue => RGBColor(0x00, 0x72, 0xb2),
            Self::Red => RGBColor(0xd5, 0x5e, 0x00),
            Self::Green => RGBColor(0x00, 0x9e, 0x73),
            Self::Orange => RGBColor(0xe6, 0x9f, 0x00),
            Self::Purple => RGBColor(0xcc, 0x79, 0xa7),
            Self::Sky => RGBColor(0x56, 0xb4, 0xe9),
            Self::Black => INK,
            Self::Grey => RGBColor(0x78, 0x78, 0x78),
        }
    }
}
