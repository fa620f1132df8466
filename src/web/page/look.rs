//! What a plot's drawing depends on, besides the plot.

use crate::plot::palette::Palette;

/// How a plot is to look.
#[derive(Clone, Copy, PartialEq)]
pub struct Look {
    pub palette: &'static Palette,
    /// Device pixels for each CSS pixel, with any scaling by the host page.
    pub density: f64,
    pub animated: bool,
}
